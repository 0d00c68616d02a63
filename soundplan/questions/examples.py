"""Worked examples: other problems of the domain, each with a plan."""

from collections.abc import Callable, Sequence
from random import Random
from typing import NamedTuple

from soundplan.pddl import InputError, Task
from soundplan.pddl.plans import Plan, PlanLike, read_plan
from soundplan.pddl.reader.data import folded
from soundplan.pddl.task import memoised
from soundplan.pddl.trees import conjuncts
from soundplan.questions.askable import Unaskable
from soundplan.verifier import validate
from soundplan.wording import counted

_EXPANSIONS = 2000  # not seconds, so that every machine chooses the same examples

ExampleLike = Task | tuple[Task, PlanLike]
"""A task, for the planner to solve, or a task with its plan."""


class Example(NamedTuple):
    task: Task
    plan: Plan


def choose_examples(
    task: Task,
    pool: Sequence[ExampleLike],
    shots: int,
    seed: int,
    suits: Callable[[Task, Plan], bool] = lambda task, plan: True,
) -> list[Example]:
    """`shots` examples from `pool`, none of which is `task` under any name."""
    chosen: list[Example] = []
    for index in Random(seed).sample(range(len(pool)), len(pool)) if shots else ():
        entry = pool[index]
        other, plan = (entry, None) if isinstance(entry, Task) else entry
        other = folded(other)
        if other.domain != task.domain:
            raise InputError(f"the example {other.problem.name} belongs to another domain")
        if all(_gist(other) != _gist(seen) for seen in (task, *(e.task for e in chosen))):
            steps = _planned(other) if plan is None else _checked(other, read_plan(plan))
            if steps and suits(other, steps):
                chosen.append(Example(other, steps))
            if len(chosen) == shots:
                break
    if len(chosen) < shots:
        raise Unaskable(
            f"{counted(shots, 'worked example')} wanted, but only {len(chosen)} found; "
            "give more problems of the domain as examples (--examples DIR), small or with plans"
        )
    return chosen


def _gist(task: Task) -> object:
    problem = task.problem
    return set(problem.facts), set(problem.values), set(conjuncts(problem.goal))


def _checked(task: Task, plan: Plan) -> Plan:
    if not (verdict := validate(task, plan)).valid:
        raise InputError(f"the plan of the example {task.problem.name} fails: {verdict.flaws[0]}")
    return plan


@memoised
def _planned(task: Task) -> Plan | None:
    from soundplan.planner import find_plan  # grading shows no examples, and starts sooner without

    try:
        result = find_plan(task, optimal=True, expansions=_EXPANSIONS // 10)
        if result.status == "gave-up":
            result = find_plan(task, expansions=_EXPANSIONS)
    except InputError:  # beyond the planner, so it serves only with a plan of its own
        return None
    return result.plan
