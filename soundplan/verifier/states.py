"""The state space of a task, for searches.

Its states know nothing of trajectory constraints or time: `validate` has the last word on a plan.
"""

from collections.abc import Iterator
from dataclasses import replace

from soundplan.pddl.errors import InputError
from soundplan.pddl.formulas import Fact
from soundplan.pddl.numbers import Number
from soundplan.pddl.plans import Step, Unreadable, read_plan
from soundplan.pddl.task import Task
from soundplan.verifier import timeline
from soundplan.verifier.flaws import Flaw
from soundplan.verifier.machine import Machine, machine_of
from soundplan.verifier.simulation import Simulation
from soundplan.verifier.world import Change, EffectError, State, World


def initial_state(task: Task) -> State:
    return untimed_machine(task).initial


def applicable_steps(task: Task, state: State) -> list[Step]:
    """Every step that can be taken in `state`, in a fixed order."""
    machine = untimed_machine(task)
    return [step for step, _, _ in transitions(machine, machine.start(state))]


def successor(task: Task, state: State, step: Step | str) -> State:
    """The state after `step`. Raises `ValueError`, with the reason, if it cannot be taken."""
    machine = untimed_machine(task)
    one = step if isinstance(step, Step) else _only_step(step)
    operator, world = machine.operators[one], machine.start(state)
    try:
        if operator.allowed(world):
            world.apply(operator.change(world))
            return world.freeze()
    except EffectError:
        pass
    raise ValueError("; ".join(map(str, step_flaws(task, state, one))))


def is_goal(task: Task, state: State) -> bool:
    machine = untimed_machine(task)
    return machine.goal.allowed(machine.start(state))


def step_flaws(task: Task, state: State, step: Step | Unreadable) -> list[Flaw]:
    """Why `step` cannot be taken in `state`; empty if it can."""
    simulation = Simulation(untimed_machine(task), timeline.sequential(()), state=state)
    return simulation.attempt(timeline.Event(0, 0, step))[1]


def restart(task: Task, state: State) -> Task:
    """The same task from another initial state, which may differ even in its static facts."""
    facts, values = tuple(sorted(state.facts)), tuple(sorted(state.values))
    return replace(task, problem=replace(task.problem, facts=facts, values=values))


def untimed_machine(task: Task) -> Machine:
    if task.temporal:
        raise InputError(
            "a task with durative actions or timed literals has no step-by-step states"
        )
    return machine_of(task)


def _only_step(text: str) -> Step | Unreadable:
    steps = read_plan([text])
    return steps[0] if len(steps) == 1 else Unreadable(text)


def transitions(
    machine: Machine, world: World
) -> Iterator[tuple[Step, Change, dict[Fact, Number]]]:
    """Each step that can be taken, with its change and the new values of its fluents."""
    for action in machine.domain.actions:
        world.work = 0
        for arguments in sorted(machine.schema(action).candidates(world)):
            step, world.work = Step(action.name, arguments), 0
            try:
                change = machine.operators[step].change(world)
                yield step, change, world.settle(change.assignments)
            except EffectError:
                continue
