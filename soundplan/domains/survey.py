"""Asking planners for the shortest plans of a suite's problems, or proofs that there are none."""

import math
import os
import signal
import threading
from collections.abc import Generator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from soundplan.domains.manifest import Finding
from soundplan.domains.suite import Suite
from soundplan.pddl.errors import InputError
from soundplan.pddl.reader.texts import read_task
from soundplan.pddl.source import Source
from soundplan.pddl.task import Task
from soundplan.planner import EngineError, PlanResult, find_plan
from soundplan.planner.shortening import shortened
from soundplan.verifier import validate

_MOST_WORKERS = 61 if os.name == "nt" else 4096  # Windows waits for no more at once


class Effort(NamedTuple):
    """The planner to ask, and the time that it has for one search."""

    engine: str | None = None
    seconds: float | None = 60

    @property
    def planner(self) -> str:
        return self.engine or "built-in"

    def may_add_to(self, finding: Finding) -> bool:
        spent = (finding.gave_up or {}).get(self.planner, -1)
        return not finding.is_complete and (self.seconds is None or self.seconds > spent)


def open_problems(
    suite: Suite, findings: Mapping[str, Finding], effort: Effort
) -> dict[str, Finding]:
    """What is known of each problem about which `effort` may find out more."""
    known = {name: findings.get(name, Finding()) for name in suite.problems}
    return {name: finding for name, finding in known.items() if effort.may_add_to(finding)}


def survey(
    suite: Suite, known: Mapping[str, Finding], effort: Effort, workers: int = 1
) -> Generator[tuple[str, Finding], None, None]:
    """Each problem in `known` with what is known after the planner's turn, as the results come."""
    jobs = [(name, suite.domain, suite.problems[name], known[name], effort) for name in known]
    if min(workers, len(jobs)) <= 1:
        yield from (_examine(*job) for job in jobs)
        return
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed
    from multiprocessing import get_context

    context = get_context("spawn")
    listening, held = context.Pipe(duplex=False)
    workers = min(workers, len(jobs), _MOST_WORKERS)
    pool = ProcessPoolExecutor(workers, context, _end_with, (listening,))
    try:
        for done in as_completed([pool.submit(_examine, *job) for job in jobs]):
            yield done.result()
    except BrokenExecutor:
        raise EngineError("a planner's process was killed, perhaps for lack of memory") from None
    finally:
        held.close()
        pool.shutdown()
        listening.close()


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _end_with(pipe: Any) -> None:
    """Ends a worker, even in a search, once its parent closes `pipe` or is killed."""

    def wait() -> None:
        with suppress(EOFError, OSError):
            pipe.recv()
        os._exit(0)

    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the parent to act on
    threading.Thread(target=wait, daemon=True).start()


def shortest_plan(task: Task, effort: Effort) -> PlanResult:
    """A plan of the fewest steps, whatever the problem's metric."""
    plain = replace(task, problem=replace(task.problem, metric=None))
    return find_plan(plain, optimal=True, engine=effort.engine, seconds=effort.seconds)


def _examine(
    name: str, domain: Source, problem: Source, known: Finding, effort: Effort
) -> tuple[str, Finding]:
    task = read_task(domain, problem)
    if known.plan is not None and not validate(task, known.plan):
        known = Finding()
    try:
        shortest, other = _searches(task, effort)
    except EngineError as error:
        raise EngineError(f"{problem.name}: {error}") from None
    if shortest.plan is not None:
        return name, Finding(len(shortest.plan), shortest.plan)
    plans = [shortened(task, plan) for plan in (known.plan, other.plan) if plan is not None]
    plan = min(plans, key=len, default=None)
    if plan is None and (
        proofs := [r.reason for r in (shortest, other) if r.status == "unsolvable"]
    ):
        return name, Finding(unsolvable=True, proof=proofs[0])
    if plan is not None:  # it refutes whatever was taken on trust against it
        length = known.length if len(plan) >= (known.length or 0) else None
        known = Finding(length, plan, gave_up=known.gave_up)
    if effort.seconds in (None, math.inf):
        return name, known
    return name, known._replace(gave_up={**(known.gave_up or {}), effort.planner: effort.seconds})


def _searches(task: Task, effort: Effort) -> tuple[PlanResult, PlanResult]:
    """The search for a shortest plan and, if that gives up, the one for any plan.

    An engine does the first if it promises optimal plans, and else the second. The built-in planner
    does the other, where it takes the task.
    """
    shortest = other = PlanResult("gave-up")
    if task.temporal:  # what an engine minimises there is time, and not steps
        return shortest, find_plan(task, engine=effort.engine, seconds=effort.seconds)
    try:
        shortest = shortest_plan(task, effort)
    except InputError:
        other = find_plan(task, engine=effort.engine, seconds=effort.seconds)
        if other.status != "unsolvable":
            with suppress(InputError):
                shortest = shortest_plan(task, effort._replace(engine=None))
    else:
        if shortest.status == "gave-up":
            with suppress(InputError):
                other = find_plan(task, seconds=effort.seconds)
    return shortest, other
