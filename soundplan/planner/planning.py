"""A task to a validated plan."""

import math

from soundplan.pddl.errors import InputError
from soundplan.pddl.task import Task
from soundplan.planner.builtin import search
from soundplan.planner.result import EngineError, PlanResult
from soundplan.verifier import validate


def find_plan(
    task: Task,
    *,
    optimal: bool = False,
    engine: str | None = None,
    seconds: float | None = 60,
    expansions: int | None = None,
    explain: bool = True,
) -> PlanResult:
    """Plan with the built-in planner, or with the unified-planning engine of that name.

    With `optimal`, the plan has the least cost under the problem's metric or, without one, the
    fewest steps. A limit on `expansions` gives the same result on every machine. Without
    `explain`, the reason for "unsolvable" is only its first line, which saves time. Raises
    `InputError` for a task beyond the built-in planner, and `EngineError` if an engine fails.
    """
    if seconds is not None and not seconds >= 0:
        raise InputError("the time limit must be a number of seconds, 0 or more")
    if expansions is not None and not expansions >= 0:
        raise InputError("the limit on expansions must be 0 or more")
    if engine is None:
        result = search(task, optimal, seconds, expansions, explain)
    elif expansions is not None:
        raise InputError("only the built-in planner takes a limit on expansions")
    else:
        from soundplan.planner.external import run_engine

        result = run_engine(task, engine, optimal, None if seconds == math.inf else seconds)
    if result.plan is not None and not (verdict := validate(task, result.plan)):
        failure = RuntimeError if engine is None else EngineError
        raise failure(f"{engine or 'the planner'} gave an invalid plan: {verdict.flaws[0]}")
    return result
