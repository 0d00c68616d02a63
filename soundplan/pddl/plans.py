"""Plan files, as people type them and as planners print them."""

import re
from collections.abc import Iterable
from itertools import chain, pairwise
from typing import NamedTuple

from soundplan.pddl import limits
from soundplan.pddl.cache import Cache
from soundplan.pddl.errors import LimitError
from soundplan.pddl.numbers import UNSIGNED, Number, exact, read_number, write_number
from soundplan.pddl.source import plain_lines, too_large


class Step(NamedTuple):
    """An action with its objects, in lower case; in a temporal plan, with its timing too."""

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
_FF_STEP = re.compile(rf"(?:step\s*+)?(?P<time>[0-9]++)\s*+:\s*+(?P<words>{_WORDS})")
_DOWNWARD_STEP = re.compile(rf"(?P<words>{_WORDS})\s++\([0-9]++\)")
_COMMENT = re.compile(r";(?! c:[0-9.]++\])[^\n]*+", re.I)
_BROKEN_STEP = re.compile(r"\([^()\n]*+\n[^()]*+\)")
_OPENS = re.compile(r"^[ \t0-9.:]*+\(", re.M)
_LOGS = (  # the lines between which a planner's whole output has the plan
    (r"ff: found legal plan as follows", r"time spent:|plan cost:"),
    (r"found plan:|problem solved", r"plan-length:"),
)


def read_plan(plan: PlanLike) -> Plan:
    """The steps of a plan file's text, or of a sequence of steps, lines or word lists."""
    if not isinstance(plan, str):
        return tuple(chain.from_iterable(map(_read_item, plan)))
    if len(plan) > limits.PLAN_STEPS:
        _check_size(plan)
    steps = _read_lines(plan)
    if Unreadable in map(type, steps):
        # Rare forms, which are not worth a look at every plan.
        text = _COMMENT.sub("", _without_log(plain_lines(plan)))
        steps = _read_lines(_BROKEN_STEP.sub(lambda step: " ".join(step[0].split()), text))
    return steps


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
    name, *arguments = words.split()
    start = read_number(time) if time else None
    return Step(name, tuple(arguments), start, read_number(duration) if duration else None)


def _without_log(text: str) -> str:
    """The plan in the whole output of FF or ENHSP, if no step stands outside its marks."""
    for opening, closing in _LOGS:
        starts = list(re.finditer(rf"^[ \t]*+(?:{opening})[ \t]*+$", text, re.I | re.M))
        start = starts[-1].end() if starts else len(text)
        if end := re.compile(rf"^[ \t]*+(?:{closing})", re.I | re.M).search(text, start):
            outside = text[:start] + text[end.start() :]
            if Step not in map(type, _read_lines(outside)) and not _OPENS.search(outside):
                return text[start : end.start()]
    return text


_lines: Cache[str, Plan] = Cache(_read_line, weight=lambda line: 100 + len(line), capacity=2**22)
_steps: Cache[Step, Plan] = Cache(_normal, weight=lambda step: 100 + len(str(step)), capacity=2**22)
