"""States and single steps, for searches and for guarding an agent.

Each function checks the state that it is given, and raises `InputError` for an ill-formed one.
States know nothing of trajectory constraints or time: `validate` has the last word on a plan.
"""

from collections.abc import Iterator
from dataclasses import replace

from soundplan.pddl.errors import InputError
from soundplan.pddl.formulas import Fact
from soundplan.pddl.numbers import Number
from soundplan.pddl.plans import Step, Unreadable, read_plan
from soundplan.pddl.task import Task
from soundplan.verifier import timeline
from soundplan.verifier.admission import Admission, admission_of
from soundplan.verifier.flaws import Flaw
from soundplan.verifier.machine import Machine, machine_of
from soundplan.verifier.simulation import Simulation
from soundplan.verifier.world import Change, EffectError, State, World

StepLike = Step | Unreadable | str | tuple[str, ...] | list[str]


class StepRefused(ValueError):
    """A step cannot be taken in a state, because of `flaws`."""

    def __init__(self, *flaws: Flaw) -> None:
        super().__init__(*flaws)
        self.flaws = flaws

    def __str__(self) -> str:
        return "; ".join(map(str, self.flaws))


def initial_state(task: Task) -> State:
    return untimed_machine(task).initial


def applicable_steps(task: Task, state: State) -> list[Step]:
    """Every step that can be taken in `state`, in a fixed order."""
    admission, state = _admit(task, state)
    return [step for step, _, _ in transitions(admission.machine, admission.machine.start(state))]


def successor(task: Task, state: State, step: StepLike) -> State:
    """The state after `step`. Raises `StepRefused`, a `ValueError`, if it cannot be taken."""
    admission, state = _admit(task, state)
    machine = admission.machine
    operator, world = machine.operators[_only_step(step)], machine.start(state)
    try:
        if operator.allowed(world):
            world.apply(change := operator.change(world))
            admission.trust(change.adds, world.values if change.assignments else ())
            values = frozenset(world.values.items()) if change.assignments else state.values
            return State(frozenset(world.facts), values)
    except EffectError:
        pass
    raise StepRefused(*step_flaws(task, state, step))


def is_goal(task: Task, state: State) -> bool:
    admission, state = _admit(task, state)
    return admission.machine.goal.allowed(admission.machine.start(state))


def step_flaws(task: Task, state: State, step: StepLike) -> list[Flaw]:
    """Why `step` cannot be taken in `state`; empty if it can."""
    admission, state = _admit(task, state)
    simulation = Simulation(admission.machine, timeline.sequential(()), state=state)
    return simulation.attempt(timeline.Event(0, 0, _only_step(step)))[1]


def restart(task: Task, state: State) -> Task:
    """The same task from another initial state, which may differ even in its static facts."""
    _, state = admission_of(task).admit(state)
    facts, values = tuple(sorted(state.facts)), tuple(sorted(state.values))
    return replace(task, problem=replace(task.problem, facts=facts, values=values))


def untimed_machine(task: Task) -> Machine:
    if task.temporal:
        raise InputError(f"a task with {timeline.timed_parts(task)} has no step-by-step states")
    return machine_of(task)


def _admit(task: Task, state: State) -> tuple[Admission, State]:
    untimed_machine(task)
    return admission_of(task).admit(state)


def _only_step(step: StepLike) -> Step | Unreadable:
    steps = read_plan((step,))
    return steps[0] if len(steps) == 1 else Unreadable(str(step))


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
