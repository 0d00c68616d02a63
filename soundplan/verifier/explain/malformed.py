"""Why a step names no action, or gives it objects that do not fit."""

import re
from collections.abc import Iterator

from soundplan.pddl.plans import Step, Unreadable
from soundplan.pddl.task import Signature, Task
from soundplan.pddl.writer import write_signature, write_type
from soundplan.semantics.flaws import Flaw
from soundplan.wording import counted, did_you_mean, quote

_NEGATIVE = re.compile(r"^\s*+-[0-9.]++\s*+:\s*+\(|\)\s*+\[\s*+-[0-9.]")


def malformed(task: Task, step: Step | Unreadable, number: int | None) -> Iterator[Flaw]:
    """Each way in which `step` fails to name an action with fitting objects."""
    if isinstance(step, Unreadable):
        is_negative = _NEGATIVE.search(step.text)
        hint = "no time or duration can be negative" if is_negative else "write (action object ...)"
        yield Flaw("unreadable", f"cannot read {quote(step.text)} as a step; {hint}", number)
        return
    actions = task.domain.actions_by_name
    if step.name not in actions:
        known = f"; the actions are {', '.join(actions)}" if 0 < len(actions) <= 12 else ""
        hint = did_you_mean(step.name, actions) or known
        yield Flaw("unknown-action", f"no action is named {quote(step.name)}{hint}", number, step)
        return
    action = task.domain.actions_by_key.get((step.name, len(step.arguments)), actions[step.name])
    parameters = action.parameters
    if len(parameters) != len(step.arguments):
        takes, form = counted(len(parameters), "argument"), Signature(step.name, parameters)
        reason = f"{step.name} takes {takes}, not {len(step.arguments)}: {write_signature(form)}"
        yield Flaw("wrong-arity", reason, number, step)
        return
    for name, (variable, types) in zip(step.arguments, parameters, strict=True):
        if name not in task.objects:
            hint = did_you_mean(name, task.members(types))
            yield Flaw("unknown-object", f"no object is named {quote(name)}{hint}", number, step)
        elif not task.domain.hierarchy.fits(task.objects[name], types):
            has, needs = write_type(task.objects[name]), write_type(types)
            reason = f"{name} has type {has}, but {variable} needs type {needs}"
            yield Flaw("wrong-type", reason, number, step)
