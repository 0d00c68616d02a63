"""The rules that events obey: none fires twice in a cascade or clashes, and time advances."""

from collections import deque
from collections.abc import Sequence
from decimal import localcontext

from soundplan.pddl import limits
from soundplan.pddl.errors import LimitError
from soundplan.pddl.plans import Step
from soundplan.pddl.writer import write_fact
from soundplan.semantics.compiled import CompiledTask
from soundplan.semantics.inexact import DIGITS, Real, digits
from soundplan.semantics.world import Change
from soundplan.verifier.hybrid.dynamics import Instance
from soundplan.verifier.time.mutexes import MutexWindow, read_keys
from soundplan.verifier.time.timeline import Event

_CONVERGING = 50  # so many stops in a billionth of the time waited are taken to converge
_WINDOW = 2000  # so many stops in a row must cover their share of the wait


def check_firing(
    compiled: CompiledTask, due: Sequence[tuple[Instance, Change]], cascade: set[Step]
) -> None:
    """Add events that fire together to `cascade`, unless PDDL+ gives that no meaning."""
    window = MutexWindow(0, compiled.static) if len(due) > 1 else None
    for event, change in due:
        if (step := event.step) in cascade:
            raise LimitError(
                f"the event {step} would fire again at the same instant, so events may never end; "
                "an event must leave its own precondition false"
            )
        cascade.add(step)
        if window is None:
            continue
        read = read_keys(compiled.domain, event.lifted.action, event.binding, "event")
        if clash := window.enter(Event(0, 0, step), read, change):
            raise LimitError(
                f"the events {step} and {clash.other.step} fire together and clash: the first "
                f"{clash.verb} {write_fact(clash.fact)}, which the second {clash.other_verb}"
            )


class Pace:
    """Refuses a wait whose stops are so frequent that it would not end in good time, if ever."""

    def __init__(self, start: Real, end: Real) -> None:
        self._start, self._end = digits(start), digits(end)
        self._stops = deque([self._start], maxlen=_WINDOW + 1)

    def check(self, now: Real, event: Step | None) -> None:
        """Take in a stop. `event` is the latest one of this wait."""
        stops = self._stops
        stops.append(time := digits(now))
        if len(stops) <= _CONVERGING:
            return
        with localcontext(DIGITS):
            converges = (time - stops[-_CONVERGING]) * 10**9 < time - self._start
            share = (self._end - self._start) * _WINDOW / limits.STOPS
            too_slow = len(stops) > _WINDOW and time - stops[0] < share
        what = f"events such as {event} come" if event else "the fluents change"
        if converges:
            raise LimitError(f"{what} ever faster, so time never gets past this point")
        if too_slow:
            raise LimitError(
                f"{what} so fast that the wait for the plan's next happening would go past the "
                f"pace limit of {limits.STOPS:,} stops"
            )
