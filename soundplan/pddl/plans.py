"""Plan files, as people type them and as planners print them."""

import re
from collections.abc import Iterable
from itertools import chain, pairwise
from sys import intern
from typing import NamedTuple

from soundplan.pddl import limits
from soundplan.pddl.cache import Cache
from soundplan.pddl.errors import LimitError
from soundplan.pddl.numbers import UNSIGNED, Number, exact, read_number, write_number
from soundplan.pddl.source import plain_lines, too_large
from soundplan.pddl.spelling import object_name, respelled, spellings_in
from soundplan.pddl.task import Task


class Step(NamedTuple):
    """An action with its objects; in a temporal plan, with its timing too."""

    name: str
    arguments: tuple[str, ...] = ()
    time: Number | None = None
    duration: Number | None = None

    def __str__(self) -> str:
        return f"({' '.join((self.name, *self.arguments))})"

    @property
    def line(self) -> str:
        """The step as a plan file has it, with any time and duration."""
        name, arguments, time, duration = self
        text = f"({' '.join((name, *arguments))})"
        text = text if time is None else f"{write_number(time)}: {text}"
        return text if duration is None else f"{text} [{write_number(duration)}]"


class Unreadable(NamedTuple):
    """Text that stands where a step should. It keeps its place, and makes the plan invalid."""

    text: str

    def __str__(self) -> str:
        return self.text

    @property
    def time(self) -> None:
        return None

    @property
    def line(self) -> str:
        # The mark keeps it unreadable when read back, whatever the text is.
        return "(?) " + " ".join(self.text.split()).removeprefix("(?) ")


Plan = tuple[Step | Unreadable, ...]
PlanLike = str | Iterable[Step | Unreadable | str | tuple[str, ...] | list[str]]

_WORDS = r"\w[^\s()\[\],;]*+(?:\s++[^\s()\[\],;]++)*+"
_STEP = re.compile(
    rf"""
    (?: (?:step\s*+)? (?: (?P<time>{UNSIGNED}) \s*+ : | [0-9]++ [.)] ) \s*+ )?
    \( \s*+ (?P<words>{_WORDS}) \s*+ \) \s*+
    # LPG may add a cost, and a stray parenthesis.
    (?: \[ \s*+ (?:d:)? (?P<duration>{UNSIGNED}) (?:\s*+ ,?\s*+ c:{UNSIGNED})? \s*+ \] \)? \s*+ )?
    """,
    re.VERBOSE,
)
_PLAIN_STEP = re.compile(r"\([a-z][a-z0-9_ -]*+\)")  # the commonest form, and the quickest to read
_FF_STEP = re.compile(rf"(?:step\s*+)?(?P<time>[0-9]++)\s*+:\s*+(?P<words>{_WORDS})")
_DOWNWARD_STEP = re.compile(rf"(?P<words>{_WORDS})\s++\([0-9]++\)")
_COMMENT = re.compile(r";(?! c:[0-9.]++\])[^\n]*+", re.I)
_BROKEN_STEP = re.compile(r"\([^()\n]*+\n[^()]*+\)")
_REACH_GOAL = re.compile(r"^[^(\n]*?[0-9]: *+REACH-GOAL", re.M)


def read_plan(plan: PlanLike, task: Task | None = None) -> Plan:
    """The steps of a plan file's text, or of a sequence of steps, lines or word lists.

    The REACH-GOAL with which FF ends some plans is left out, unless `task` has such an action.
    Names lose their letter case, but for those that `task` has from data.
    """
    if task is not None and task.spellings:
        return _as_spelled(plan, task)
    return _read(plan, task)


def _as_spelled(plan: PlanLike, task: Task) -> Plan:
    if isinstance(plan, str):
        return respelled(_read(plan, task), spellings_in(plan, task.spellings, printed=True))
    steps: list[Step | Unreadable] = []
    for item in plan:
        read = _read_item(item)
        if isinstance(item, str):
            steps += respelled(read, spellings_in(item, task.spellings, printed=False))
        elif isinstance(item, Unreadable) or isinstance(step := read[0], Unreadable):
            steps += read
        else:
            words = item.arguments if isinstance(item, Step) else item[1:]
            names = tuple([object_name(word, task.spellings) for word in words])
            steps.append(step._replace(arguments=names))
    return tuple(steps)


def _read(plan: PlanLike, task: Task | None) -> Plan:
    if not isinstance(plan, str):
        return tuple(chain.from_iterable(map(_read_item, plan)))
    if len(plan) > limits.PLAN_STEPS:
        _check_size(plan)
    steps = _read_lines(plan)
    # OPTIC's marks between its plans are comments.
    if Unreadable in map(type, steps) or plan.count("; Plan found with metric") > 1:
        steps = _read_output(plain_lines(plan))
    if steps and steps[-1][:2] == ("reach-goal", ()) and _REACH_GOAL.search(plan):
        is_real = task is not None and ("reach-goal", 0) in task.domain.actions_by_key
        return steps if is_real else steps[:-1]
    return steps


def waits_until(plan: PlanLike) -> Number | None:
    """The latest time that ENHSP's waiting lines or its @PlanEND name, if a plan's text has any."""
    if not isinstance(plan, str) or not ("@" in plan or "--" in plan):
        return None
    from soundplan.pddl.planner_output import last_plan, split_waits

    _, times = split_waits(last_plan(plain_lines(plan))[0])
    return max((read_number(time.lower()) or 0 for time in times), default=None)


def write_wait(text: str) -> str:
    """A line that makes a rewritten plan wait as long as the plan in `text` does; or nothing."""
    return "" if (time := waits_until(text)) is None else f"{write_number(time)}: @PlanEND\n"


def write_plan(plan: Iterable[Step | Unreadable]) -> str:
    return "".join(f"{step.line}\n" for step in plan)


def untimed(plan: Plan) -> Plan:
    return tuple([Step(*step[:2]) if isinstance(step, Step) else step for step in plan])


def times_rise(plan: Plan) -> bool:
    """Whether the plan's times could be mere step numbers. Equal or falling ones cannot."""
    times = [step.time for step in plan if step.time is not None]
    return all(first < second for first, second in pairwise(times))


def _check_size(text: str) -> None:
    if len(text) > limits.PLAN_BYTES:
        raise too_large("plan", limits.PLAN_BYTES)
    lines = text.count("\n") or text.count("\r")
    if max(text.count("("), lines // 2) > limits.PLAN_STEPS:
        raise LimitError(f"past the plan length limit of {limits.PLAN_STEPS:,} steps")


def _read_lines(text: str) -> Plan:
    # Not splitlines(): a form feed or a Unicode separator must not end a comment.
    lines = (plain_lines(text) if "\r" in text else text).split("\n")
    return tuple(chain.from_iterable(map(_lines.__getitem__, lines)))


def _read_item(item: object) -> Plan:
    if isinstance(item, Step):
        return _steps[item] if isinstance(item.arguments, tuple) else _normal(item)
    if isinstance(item, Unreadable):
        return (item,)
    if isinstance(item, str):
        steps = _read_lines(item)
        bare = len(steps) == 1 and isinstance(steps[0], Unreadable)
        if not bare or not re.fullmatch(_WORDS, item.strip()):
            return steps
        item = item.split()
    if isinstance(item, tuple | list) and item and all(isinstance(word, str) for word in item):
        return (Step(item[0].lower(), _lower(item[1:])),)
    return (Unreadable(str(item)),)


def _normal(step: Step) -> Plan:
    timing = [None if number is None else exact(number) for number in step[2:]]
    return (Step(step.name.lower(), _lower(step.arguments), *timing),)


def _lower(words: Iterable[str]) -> tuple[str, ...]:
    return tuple(map(str.lower, words))


def _read_line(line: str) -> Plan:
    text = line.lower()
    if _PLAIN_STEP.fullmatch(text):
        name, *arguments = map(intern, text[1:-1].split())
        return (Step(name, tuple(arguments)),)
    text = (_COMMENT.sub("", text).replace("; c:", " c:") if ";" in text else text).strip()
    steps, end = [], 0
    while match := _STEP.match(text, end):
        steps.append(_step(match["words"], match["time"], match["duration"]))
        end = match.end()
        if end == len(text):
            return tuple(steps)
    if match := _FF_STEP.fullmatch(text) or _DOWNWARD_STEP.fullmatch(text):
        return (_step(match["words"], match.groupdict().get("time"), None),)
    return (Unreadable(line.strip()),) if text else ()


def _step(words: str, time: str | None, duration: str | None) -> Step:
    # The steps of a long plan share their words and durations, which saves half its memory.
    name, *arguments = map(intern, words.split())
    start = read_number(time) if time else None
    return Step(name, tuple(arguments), start, _durations[duration] if duration else None)


def _read_output(text: str) -> Plan:
    """The rare forms, which are not worth a look at every plan."""
    from soundplan.pddl.planner_output import last_plan, split_waits

    text, strays = last_plan(text)
    text = _COMMENT.sub("", split_waits(text)[0])
    steps = _read_lines(_BROKEN_STEP.sub(lambda step: " ".join(step[0].split()), text))
    return steps + tuple(Unreadable(f"{line} <- outside the planner's plan") for line in strays)


_durations = Cache(read_number, weight=lambda word: 100 + len(word), capacity=2**16)
_lines: Cache[str, Plan] = Cache(_read_line, weight=lambda line: 100 + len(line), capacity=2**22)
_steps: Cache[Step, Plan] = Cache(_normal, weight=lambda step: 100 + len(str(step)), capacity=2**22)
