"""Worked examples that are made from the problem itself, after three of PlanBench's tasks."""

from collections.abc import Callable
from dataclasses import replace
from random import Random

from soundplan.pddl import Step, Task
from soundplan.pddl.formulas import And, Formula
from soundplan.pddl.trees import conjuncts
from soundplan.questions.askable import Unaskable, require_states
from soundplan.questions.examples import Example
from soundplan.questions.searches import needed_plan, plan_of, with_goal
from soundplan.questions.walks import atom, random_walk, states_along
from soundplan.verifier import State, is_goal, validate

_TRIES = 40
_FURTHER = (2, 6)  # steps


def related_example(kind: str, task: Task, seed: int) -> Example:
    require_states(task, facts=True)
    return _MAKERS[kind](task, Random(seed))


def _reuse(task: Task, rng: Random) -> Example:
    """The same start with a goal further on, so that the example's plan begins with an answer."""
    plan = needed_plan(task)
    end = states_along(task, plan)[-1]
    walks = [random_walk(task, end, rng.randint(*_FURTHER), rng) for _ in range(_TRIES)]

    def faults(walk: tuple[list[Step], State]) -> tuple[bool, bool, int]:
        """Best is to undo the goal, so that a copy fails, and to seldom come back to a state."""
        *before, last = (state.facts for state in states_along(task, (*plan, *walk[0])))
        return is_goal(task, walk[1]), last in before, len(before) - len({*before})

    if onward := [walk for walk in walks if walk[1].facts - end.facts]:
        further, last = min(onward, key=faults)
        return _example(task, _described(task, last), (*plan, *further))
    raise Unaskable("no step leads on from the goal, so no longer plan can be shown")


def _generalisation(task: Task, rng: Random) -> Example:
    """A smaller case of the same problem: the parts of the goal that a plan achieves first."""
    plan, goals = needed_plan(task), conjuncts(task.problem.goal)
    states = states_along(task, plan)

    def settled(goal: Formula) -> int:
        """The number of steps after which it holds for good."""
        part = with_goal(task, goal)
        return max((n + 1 for n, state in enumerate(states) if not is_goal(part, state)), default=0)

    times = [*map(settled, goals)]
    earlier = [goal for goal, time in zip(goals, times, strict=True) if time < max(times)]
    steps = plan_of(with_goal(task, And(tuple(earlier))), like=task)
    if steps and not validate(task, steps):
        return _example(task, earlier, steps)
    raise Unaskable("its goal has no smaller part that needs steps of its own")


def _reformulation(task: Task, rng: Random) -> Example:
    """The same start and plan, with the goal given as the whole last state, in another order."""
    plan = needed_plan(task)
    last = _described(task, states_along(task, plan)[-1])
    goals = list(dict.fromkeys([*conjuncts(task.problem.goal), *last]))
    return _example(task, rng.sample(goals, len(goals)), plan)


def _described(task: Task, state: State) -> list[Formula]:
    return [atom(fact) for fact in sorted(state.facts) if fact[0] not in task.domain.static]


def _example(task: Task, goals: list[Formula], plan: tuple[Step, ...]) -> Example:
    problem = replace(task.problem, name=f"{task.problem.name}-example", goal=And(tuple(goals)))
    return Example(replace(task, problem=problem), plan)


_MAKERS: dict[str, Callable[[Task, Random], Example]] = {
    "reuse": _reuse,
    "generalisation": _generalisation,
    "reformulation": _reformulation,
}
