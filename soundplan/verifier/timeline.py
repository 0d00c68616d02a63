"""A plan as a sequence of happenings: the events that take place together, in order of time."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from math import lcm
from operator import attrgetter
from typing import NamedTuple

from soundplan.pddl.formulas import Formula
from soundplan.pddl.numbers import Number
from soundplan.pddl.plans import Plan, Step, Unreadable
from soundplan.verifier.durative import END, START
from soundplan.verifier.explain import malformed
from soundplan.verifier.flaws import Cause, Flaw
from soundplan.verifier.machine import Machine


class Event(NamedTuple):
    """A step, one end of a durative step, or a timed literal, whose `number` is 0."""

    tick: int
    number: int
    step: Step | Unreadable | None
    moment: str = ""
    literal: Formula | None = None


class Timeline(NamedTuple):
    """Times are whole numbers of ticks, which sort and subtract much faster than fractions."""

    happenings: Iterable[list[Event]]
    end: int  # of the last step
    per_unit: int | None = None  # None for a sequential plan, whose steps are a tick apart
    flaws: Iterable[list[Flaw]] = ()  # of the steps that could not be placed

    def time(self, tick: int) -> Number:
        return Fraction(tick, self.per_unit) if self.per_unit else tick

    def cause(self, event: Event) -> Cause:
        action = event.step if isinstance(event.step, Step) else None
        time = self.time(event.tick) if self.per_unit else None
        return Cause(event.number or None, action, event.moment, time)


def sequential(plan: Plan) -> Timeline:
    return Timeline(([Event(n, n, step)] for n, step in enumerate(plan, 1)), len(plan))


def timed(machine: Machine, plan: Plan, tolerance: Number) -> Timeline:
    literals = machine.task.problem.timed_literals
    numbers = [n for step in plan if isinstance(step, Step) for n in step[2:] if n is not None]
    numbers += [tolerance, *(time for time, _ in literals)]
    per_unit = 10 * lcm(*{number.denominator for number in numbers})

    def ticks(time: Number) -> int:
        return time.numerator * (per_unit // time.denominator)

    events: list[Event] = []
    unplaced: list[tuple[int, Step | Unreadable, str | None]] = []
    stamped = any(step.time is not None for step in plan)
    for number, step in enumerate(plan, 1):
        action = machine.action(step)
        if action is None or isinstance(step, Unreadable):
            unplaced.append((number, step, None))
        elif reason := _mistimed(step, action.duration is not None, stamped):
            unplaced.append((number, step, reason))
        else:
            start = ticks(number if step.time is None else step.time)
            if action.duration is None or step.duration is None:
                events.append(Event(start, number, step))
            else:
                events.append(Event(start, number, step, START))
                events.append(Event(start + ticks(step.duration), number, step, END))
    end = max((event.tick for event in events), default=0)
    events += [Event(ticks(time), 0, None, "", literal) for time, literal in literals]
    events.sort(key=attrgetter("tick"))
    flaws = (
        [Flaw("timing", reason, number, step)]
        if reason and isinstance(step, Step)
        else list(malformed(machine.task, step, number))
        for number, step, reason in unplaced
    )
    return Timeline(_grouped(events, ticks(tolerance) // 10), end, per_unit, flaws)


def _mistimed(step: Step, durative: bool, stamped: bool) -> str | None:
    if durative and (step.time is None or step.duration is None):
        return f"a durative step needs a start time and a duration: TIME: {step} [DURATION]"
    if step.time is None:
        return f"other steps have a time, so this needs one: TIME: {step}" if stamped else None
    if step.time < 0 or (step.duration or 0) < 0:
        return "a time or duration cannot be negative"
    return None


def _grouped(events: list[Event], slack: int) -> Iterator[list[Event]]:
    """As in VAL, events within a tenth of the tolerance are simultaneous: times get rounded."""
    index = 0
    while index < len(events):
        last = events[index].tick + slack
        group, brief, started = list[Event](), list[Event](), set[int]()
        literal_tick = None
        while index < len(events) and (event := events[index]).tick <= last:
            if event.literal is not None:  # their times are the task's own, and exact
                if literal_tick not in (None, event.tick):
                    break
                literal_tick = event.tick
            # A step that takes no time still starts before it ends.
            (brief if event.moment == END and event.number in started else group).append(event)
            if event.moment == START:
                started.add(event.number)
            index += 1
        yield group
        if brief:
            yield brief
