"""The rules that events obey: none fires twice in a cascade, and none clashes with another."""

from collections.abc import Sequence

from soundplan.pddl.errors import LimitError
from soundplan.pddl.plans import Step
from soundplan.pddl.writer import write_fact
from soundplan.verifier.hybrid.dynamics import Instance
from soundplan.verifier.machine import Machine
from soundplan.verifier.mutexes import MutexWindow, read_keys
from soundplan.verifier.timeline import Event
from soundplan.verifier.world import Change


def check_firing(
    machine: Machine, due: Sequence[tuple[Instance, Change]], cascade: set[Step]
) -> None:
    """Add events that fire together to `cascade`, unless PDDL+ gives that no meaning."""
    window = MutexWindow(0, machine.static) if len(due) > 1 else None
    for event, change in due:
        if (step := event.step) in cascade:
            raise LimitError(
                f"the event {step} would fire again at the same instant, so events may never end; "
                "an event must leave its own precondition false"
            )
        cascade.add(step)
        if window is None:
            continue
        read = read_keys(machine.domain, event.law.action, event.binding, "event")
        if clash := window.enter(Event(0, 0, step), read, change):
            raise LimitError(
                f"the events {step} and {clash.other.step} fire together and clash: the first "
                f"{clash.verb} {write_fact(clash.fact)}, which the second {clash.other_verb}"
            )
