"""States and single steps, for searches and for guarding an agent.

Each function checks the state that it is given, and raises `InputError` for an ill-formed one.
A step must keep every `always` constraint. A task with time, or with a constraint that needs the
earlier states, is refused.
"""

from dataclasses import replace

from soundplan import space
from soundplan.pddl.errors import InputError
from soundplan.pddl.features import has_hard_constraints
from soundplan.pddl.plans import Step, Unreadable, read_plan
from soundplan.pddl.task import Task
from soundplan.semantics.compiled import compile_untimed, transitions
from soundplan.semantics.flaws import Flaw, Unmet
from soundplan.semantics.operators import Operator
from soundplan.semantics.world import EffectError, State, World
from soundplan.verifier.explain.failures import Explainer
from soundplan.verifier.explain.history import History
from soundplan.verifier.simulation import Simulation
from soundplan.verifier.state_constraints import state_constraints
from soundplan.verifier.time import timeline
from soundplan.verifier.well_formed import StateChecker, state_checker

StepLike = Step | Unreadable | str | tuple[str, ...] | list[str]


class StepRefused(ValueError):
    """A step cannot be taken in a state, because of `flaws`."""

    def __init__(self, *flaws: Flaw) -> None:
        super().__init__(*flaws)
        self.flaws = flaws

    def __str__(self) -> str:
        return "; ".join(map(str, self.flaws))


def state_space(
    task: Task, *, tallies: bool = True, ignore_constraints: bool = False
) -> space.StateSpace:
    """For loops that visit very many states. Every path from its start to a goal is a valid plan.

    It cannot keep trajectory constraints, so a task with hard ones needs `ignore_constraints`.
    Without `tallies`, a fluent such as total-cost that is only added to keeps its first value.
    """
    if has_hard_constraints(task) and not ignore_constraints:
        raise InputError(
            "a state space cannot keep this task's trajectory constraints; "
            "pass ignore_constraints=True, and validate each plan that you find"
        )
    return space.state_space(task, tallies=tallies)


def initial_state(task: Task) -> State:
    return compile_untimed(task).initial


def applicable_steps(task: Task, state: State) -> list[Step]:
    """Every step that can be taken in `state`, in a fixed order."""
    checker, state = _checked(task, state)
    steps = [step for step, _, _ in transitions(checker.compiled, checker.compiled.start(state))]
    if state_constraints(task).always:
        return [step for step in steps if not step_flaws(task, state, step)]
    return steps


def successor(task: Task, state: State, step: StepLike) -> State:
    """The state after `step`. Raises `StepRefused`, a `ValueError`, if it cannot be taken."""
    checker, state = _checked(task, state)
    compiled = checker.compiled
    operator, world = compiled.operators[_only_step(task, step)], compiled.start(state)
    always = state_constraints(task).always
    try:
        if operator.allowed(world):
            world.apply(change := operator.change(world))
            if not always or always.allowed(world):
                checker.trust(change.adds, world.values if change.assignments else ())
                values = frozenset(world.values.items()) if change.assignments else state.values
                return State(frozenset(world.facts), values)
    except EffectError:
        pass
    raise StepRefused(*step_flaws(task, state, step))


def is_goal(task: Task, state: State) -> bool:
    checker, state = _checked(task, state)
    world, at_end = checker.compiled.start(state), state_constraints(task).at_end
    return checker.compiled.goal.allowed(world) and (not at_end or at_end.allowed(world))


def step_flaws(task: Task, state: State, step: StepLike) -> list[Flaw]:
    """Why `step` cannot be taken in `state`; empty if it can."""
    checker, state = _checked(task, state)
    simulation = Simulation(checker.compiled, timeline.sequential(()), state=state)
    change, flaws = simulation.attempt(timeline.Event(0, 0, only := _only_step(task, step)))
    if flaws or isinstance(only, Unreadable) or not (always := state_constraints(task).always):
        return flaws
    simulation.world.apply(change)
    if always.allowed(simulation.world):
        return []
    reason = "would break an always constraint: the state after it needs"
    return [Flaw("constraint", reason, None, only, unmet_in(task, simulation.world, always))]


def unmet_in(task: Task, world: World, test: Operator) -> tuple[Unmet, ...]:
    """Why the condition of `test` fails in a state that has no history."""
    return Explainer(compile_untimed(task), world, History(timeline.sequential(()))).unmet_by(test)


def restart(task: Task, state: State) -> Task:
    """The same task from another initial state, which may differ even in its static facts."""
    _, state = state_checker(task).check(state)
    facts, values = tuple(sorted(state.facts)), tuple(sorted(state.values))
    return replace(task, problem=replace(task.problem, facts=facts, values=values))


def _checked(task: Task, state: State) -> tuple[StateChecker, State]:
    compile_untimed(task)
    state_constraints(task)
    return state_checker(task).check(state)


def _only_step(task: Task, step: StepLike) -> Step | Unreadable:
    steps = read_plan((step,), task)
    return steps[0] if len(steps) == 1 else Unreadable(str(step))
