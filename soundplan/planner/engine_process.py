"""The program that runs one engine: request.json in, answer.json out, in the current folder."""

import json
import os
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any


def main() -> None:
    threading.Thread(target=_end_with_input, args=[_take_input()], daemon=True).start()
    request = json.loads(Path("request.json").read_text("utf-8"))
    try:
        answer = _answer(**request)
    except Exception as error:  # an engine may raise anything
        answer = {"detail": f"{type(error).__name__}: {error}"}
    Path("answer.json").write_text(json.dumps(answer), "utf-8")
    _end(0)


def _answer(
    engine: str, optimal: bool, domain: str, problem: str, seconds: float
) -> dict[str, Any]:
    from unified_planning.engines import OptimalityGuarantee
    from unified_planning.environment import get_environment
    from unified_planning.io import PDDLReader
    from unified_planning.model.metrics import MinimizeSequentialPlanLength

    environment = get_environment()
    environment.credits_stream = None
    environment.error_used_name = False
    factory = environment.factory
    planners = [name for name in factory.engines if factory.engine(name).is_oneshot_planner()]
    plain = [name for name in planners if "[" not in name]  # the rest wrap one of these
    if engine not in planners:
        return {"status": "NO_SUCH_ENGINE", "engines": plain}
    best = OptimalityGuarantee.SOLVED_OPTIMALLY
    if optimal and not factory.engine(engine).satisfies(best):
        able = [name for name in plain if factory.engine(name).satisfies(best)]
        return {"status": "NOT_OPTIMAL", "engines": able}
    try:
        task = PDDLReader().parse_problem_string(domain, problem)
    except Exception as error:  # pyparsing's, or a bare assertion
        lacking = "derived predicates, preferences, `either` and some metrics"
        return {"detail": f"unified-planning cannot read this task (it lacks {lacking}): {error}"}
    if optimal and not task.quality_metrics:
        task.add_quality_metric(MinimizeSequentialPlanLength())
    with factory.OneshotPlanner(name=engine) as planner:
        # An engine that is opened by name only warns of this, and might then "prove" anything.
        if not planner.supports(task.kind):
            missing = sorted(task.kind.features - planner.supported_kind().features)
            return {"detail": f"it does not handle {', '.join(missing).lower().replace('_', ' ')}"}
        result = planner.solve(task, timeout=seconds)
    log = " ".join(entry.message for entry in result.log_messages or ())
    return {
        "status": result.status.name,
        "plan": None if result.plan is None else _steps(task, result.plan),
        "detail": f"{result.status.name.lower().replace('_', ' ')}. {log[-300:]}",
    }


def _steps(task: Any, plan: Any) -> list[list[Any]]:
    from unified_planning.plans import PlanKind

    if plan.kind is PlanKind.TIME_TRIGGERED_PLAN:
        timed = sorted(plan.timed_actions, key=lambda entry: entry[0])
    else:
        actions = plan.convert_to(PlanKind.SEQUENTIAL_PLAN, task).actions
        timed = [(None, action, None) for action in actions]
    return [
        [
            step.action.name,
            [*map(str, step.actual_parameters)],
            *(None if number is None else str(number) for number in (start, duration)),
        ]
        for start, step, duration in timed
    ]


def _take_input() -> int:
    """Move the parent's pipe off standard input.

    On Windows a library that looks at standard input as it loads, as numpy's do, would hang for
    as long as a thread waits to read there.
    """
    pipe = os.dup(0)
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    return pipe


def _end_with_input(pipe: int) -> None:
    os.read(pipe, 1)
    _end(1)


def _end(code: int) -> None:
    """Planners run in sessions of their own, and would outlive this process."""
    import psutil

    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            child.kill()
    os._exit(code)


if __name__ == "__main__":
    main()
