"""A plan as a sequence of happenings: the events that take place together, in order of time."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import chain
from math import lcm
from typing import NamedTuple, cast

from soundplan.pddl.formulas import TRUE, Formula
from soundplan.pddl.numbers import Number
from soundplan.pddl.plans import Plan, Step, Unreadable
from soundplan.semantics.compiled import CompiledTask
from soundplan.semantics.flaws import Cause, Flaw

START, DURING, END = "at start", "over all", "at end"


NEEDS = {START: "at its start, needs", END: "at its end, needs"}


class Tolerance(NamedTuple):
    """How strictly the times of a plan are taken."""

    slack: Number = 0  # by which a duration may miss its bound
    gap: Number = 0  # the least time between events that clash
    in_order: bool = False  # steps are taken one after another, however close, and never clash
    always_times: bool = False  # as for VAL, rising numbers do more than count the steps

    @property
    def instant(self) -> Number:
        """Events that are at most this far apart are simultaneous: times get rounded."""
        return Fraction(self.slack, 10)


EXACT = Tolerance()


class Event(NamedTuple):
    """A step, one end of a durative step, or a timed literal, whose `number` is 0.

    The end of a wait after the last step is a timed literal that changes nothing.
    """

    tick: int
    number: int
    step: Step | Unreadable | None
    moment: str = ""
    literal: Formula | None = None


class Timeline(NamedTuple):
    """Times are whole numbers of ticks, which sort and subtract much faster than fractions."""

    happenings: Iterable[list[Event]]
    end: int  # of the last step, or of the wait after it
    per_unit: int | None = None  # None for a sequential plan, whose steps are a tick apart
    # Each step that has no place in time, with the fault of its timing unless it is malformed.
    unplaced: Iterable[tuple[int, Step | Unreadable, str | None]] = ()
    printed_events: Sequence[tuple[int, Step]] = ()  # lines that say when a PDDL+ event fires

    def time(self, tick: int) -> Number:
        return Fraction(tick, self.per_unit) if self.per_unit else tick

    def cause(self, event: Event | Cause) -> Cause:
        if isinstance(event, Cause):
            return event
        action = event.step if isinstance(event.step, Step) else None
        time = self.time(event.tick) if self.per_unit else None
        return Cause(
            event.number or None, action, "wait" if event.literal is TRUE else event.moment, time
        )


def sequential(plan: Plan) -> Timeline:
    return Timeline(([Event(n, n, step)] for n, step in enumerate(plan, 1)), len(plan))


def timed(
    compiled: CompiledTask, plan: Plan, tolerance: Tolerance, until: Number | None = None
) -> Timeline:
    """`until` is the time to which the plan waits, if that is after its last step."""
    literals: list[tuple[Number, Formula]] = [*compiled.task.problem.timed_literals]
    given = (n for step in plan if isinstance(step, Step) for n in step[2:] if n is not None)
    numbers = chain(
        given, [tolerance.slack, tolerance.gap, until or 0], (time for time, _ in literals)
    )
    per_unit = 10 * lcm(*{number.denominator for number in numbers})

    def ticks(time: Number) -> int:
        numerator, denominator = time.as_integer_ratio()
        return numerator * (per_unit // denominator)

    # Until its turn comes, an event is one integer that sorts by time and then by its slot. Step n
    # has the slots 2n and 2n + 1, and the timed literals have those after the steps'.
    first_literal = 2 * len(plan) + 2
    slots = first_literal + len(literals) + 1
    keys: list[int] = []
    unplaced: list[tuple[int, Step | Unreadable, str | None]] = []
    printed: list[tuple[int, Step]] = []
    stamped = any(step.time is not None for step in plan)
    for number, step in enumerate(plan, 1):
        action = compiled.action(step)
        if action is None and isinstance(step, Step) and _is_printed_event(compiled, step):
            printed.append((number, step))
            until = max(until or 0, step.time or 0)
            continue
        if action is None or isinstance(step, Unreadable):
            unplaced.append((number, step, None))
            continue
        start = ticks(number if step.time is None else step.time)
        length = 0 if step.duration is None else ticks(step.duration)
        if reason := _mistimed(step, action.duration is not None, stamped, min(start, length)):
            unplaced.append((number, step, reason))
            continue
        keys.append(start * slots + 2 * number)
        if action.duration is not None:
            keys.append((start + length) * slots + 2 * number + 1)
    end = max(keys, default=0) // slots
    if until is not None and ticks(until) > end:
        end = ticks(until)
        literals.append((until, TRUE))
    keys += [ticks(time) * slots + slot for slot, (time, _) in enumerate(literals, first_literal)]
    keys.sort(reverse=True)
    durative = {action.key for action in compiled.domain.actions if action.duration is not None}

    def events() -> Iterator[Event]:
        while keys:
            tick, slot = divmod(keys.pop(), slots)
            if slot >= first_literal:
                yield Event(tick, 0, None, "", literals[slot - first_literal][1])
            else:
                step = cast(Step, plan[slot // 2 - 1])
                lasts = slot % 2 or (step.name, len(step.arguments)) in durative
                moment = END if slot % 2 else START if lasts else ""
                yield Event(tick, slot // 2, step, moment, None)

    # Under continuous change, moving an event by however little would change the numbers.
    slack = 0 if compiled.domain.hybrid else ticks(tolerance.instant)
    happenings = _grouped(events(), slack, tolerance.in_order)
    return Timeline(happenings, end, per_unit, unplaced, printed)


def _is_printed_event(compiled: CompiledTask, step: Step) -> bool:
    """ENHSP's -pe puts the events among the steps."""
    key, domain = (step.name, len(step.arguments)), compiled.domain
    is_instant = step.time is not None and step.duration is None
    return is_instant and key not in domain.actions_by_key and key in (e.key for e in domain.events)


def _mistimed(step: Step, durative: bool, stamped: bool, least: int) -> str | None:
    if durative and (step.time is None or step.duration is None):
        return f"a durative step needs a start time and a duration: TIME: {step} [DURATION]"
    if step.time is None:
        return f"other steps have a time, so this needs one: TIME: {step}" if stamped else None
    if least < 0:
        return "a time or duration cannot be negative"
    return None


def _grouped(events: Iterable[Event], slack: int, in_order: bool) -> Iterator[list[Event]]:
    """As in VAL, events within `slack` ticks of each other are one happening."""
    group, last, literal_tick = list[Event](), -1, None
    started = set[int]()
    for event in events:
        if event.literal is not None:  # the times of timed literals are the task's own, and exact
            apart = literal_tick not in (None, event.tick)
        else:  # a step that takes any time at all has a state inside it, for its invariant
            apart = event.number in started and bool(cast(Step, event.step).duration)
        if apart or event.tick > last or (in_order and (event.number or group[-1].number)):
            if group:
                yield group
            group, last, literal_tick = [], event.tick + slack, None
            started.clear()
        if event.literal is not None:
            literal_tick = event.tick
        started.add(event.number)
        group.append(event)
    if group:
        yield group


def moment_of(flaw: Flaw) -> str:
    """The end of a durative step at which `flaw` arises, or "" if it is at neither."""
    ends = {reason: moment for moment, reason in NEEDS.items()}
    return START if flaw.kind == "duration" else ends.get(flaw.reason, "")


def with_timing(flaw: Flaw, plan: Plan) -> Flaw:
    """With its step as the plan has it. An instantaneous one is judged without its time."""
    step = plan[flaw.step - 1] if flaw.step and flaw.action else None
    return replace(flaw, action=step) if isinstance(step, Step) else flaw


def time_of(flaw: Flaw) -> Number | None:
    """When the flaw of a step arises, where that is known. Without times, step n is at time n."""
    step = flaw.action
    if flaw.time is not None or step is None or step.time is None:
        return flaw.step if flaw.time is None else flaw.time
    if flaw.kind == "invariant":
        causes = [cause for unmet in flaw.unmet for cause in unmet.causes]
        return max([step.time, *(cause.time for cause in causes if cause.time is not None)])
    if flaw.kind in ("mutex", "effect") and step.duration:
        return None
    return step.time + (step.duration or 0) * (moment_of(flaw) == END)
