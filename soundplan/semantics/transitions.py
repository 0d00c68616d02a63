"""The steps that can be taken in a state, in a task that has no time."""

from collections.abc import Iterator

from soundplan.pddl.errors import InputError
from soundplan.pddl.formulas import Continuous, Fact, Update
from soundplan.pddl.numbers import Number
from soundplan.pddl.plans import Step
from soundplan.pddl.task import Task
from soundplan.pddl.trees import effect_leaves
from soundplan.semantics.compiled import CompiledTask, compile_task
from soundplan.semantics.world import Change, EffectError, World


def transitions(
    compiled: CompiledTask, world: World
) -> Iterator[tuple[Step, Change, dict[Fact, Number]]]:
    """Each step that can be taken, with its change and the new values of its fluents."""
    for action in compiled.domain.actions:
        world.work = 0
        for arguments in sorted(compiled.schema(action).candidates(world)):
            step, world.work = Step(action.name, arguments), 0
            try:
                change = compiled.operators[step].change(world)
                yield step, change, world.settle(change.assignments)
            except EffectError:
                continue


def compile_untimed(task: Task) -> CompiledTask:
    if task.temporal:
        raise InputError(f"a task with {timed_parts(task)} has no step-by-step states")
    return compile_task(task)


def timed_parts(task: Task) -> str:
    """What makes a task temporal, in words for a refusal: "processes and events", say."""
    domain, literals = task.domain, [literal for _, literal in task.problem.timed_literals]
    effects = [leaf for action in domain.actions for leaf in effect_leaves(action.effect)]
    parts = {
        "durative actions": any(action.duration is not None for action in domain.actions),
        "continuous effects": Continuous in map(type, effects),
        "processes": domain.processes,
        "events": domain.events,
        "timed literals": any(not isinstance(literal, Update) for literal in literals),
        "timed initial fluents": Update in map(type, literals),
    }
    return " and ".join(name for name, present in parts.items() if present)
