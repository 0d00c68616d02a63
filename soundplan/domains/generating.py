"""A request to a suite, every problem of which has passed the verifier."""

import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import islice
from random import Random
from typing import NamedTuple

from soundplan.domains.catalogue import load_suite
from soundplan.domains.generation.builtin import GENERATORS
from soundplan.domains.generation.drafts import Draft, Supply, problem_name
from soundplan.domains.generation.spread import mingled, spread
from soundplan.domains.generation.supplies import (
    Numbers,
    Request,
    completed,
    numbers,
    source_named,
    supply_of,
)
from soundplan.domains.manifest import Finding, checksum, with_findings
from soundplan.domains.suite import Suite
from soundplan.domains.survey import Effort, open_problems, shortest_plan, survey
from soundplan.pddl.errors import InputError
from soundplan.pddl.plans import Step
from soundplan.pddl.reader.texts import read_task
from soundplan.pddl.source import PathLike, Source
from soundplan.pddl.writer import write_problem
from soundplan.planner.shortening import bettered, shortened
from soundplan.verifier import validate
from soundplan.wording import counted

MOST_KEPT_STEPS = 2_000_000  # in all the plans of a suite, so that its manifest stays readable
QUICK_SECONDS = 5


class Generated(NamedTuple):
    suite: Suite
    findings: dict[str, Finding]
    counts: dict[int | None, int]  # of the problems of each size


def generate(
    domain: PathLike | Suite,
    *,
    size: Numbers = None,
    length: Numbers = None,
    count: int = 10,
    seed: int = 0,
    unsolvable: bool = False,
    unsolvable_share: float | None = None,
    distinct: bool = False,
    exclude: PathLike | Suite | Iterable[PathLike | Suite] = (),
    optimal: bool | None = None,
    seconds: float | None = 60,
    engine: str | None = None,
) -> Suite:
    """`count` different problems. A larger count with the same seed only adds to them.

    `domain` is a built-in name, "novel", or a suite or its folder. `size` and `length`, the optimal
    one, are each a number or several to spread the problems over. With `distinct`, no two problems
    are the same but for their objects' names; nor is any the same so as one in `exclude`.
    `unsolvable_share` is the share of the problems that have no plan.

    With `optimal`, the planner gets `seconds` for the optimal length of each. By default it is
    asked only where it is quick.
    """
    several = [exclude] if isinstance(exclude, str | os.PathLike | Suite) else exclude
    excluded = [one if isinstance(one, Suite) else load_suite(one) for one in several]
    sizes, lengths = numbers(size, "size"), numbers(length, "length")
    source = source_named(domain, bool(sizes))
    request = Request(
        sizes,
        lengths,
        count,
        seed,
        unsolvable,
        distinct,
        excluded,
        Effort(engine, seconds),
        unsolvable_share,
    )
    suite, findings, _ = drawn(source, request)
    if effort := effort_for(source, request, suite, optimal):
        findings |= survey(suite, open_problems(suite, findings, effort), effort)
    return with_findings(suite, findings)


def drawn(
    source: str | Suite, request: Request, tick: Callable[[], object] = lambda: None
) -> Generated:
    """The problems, with what drawing them has shown. `tick` is called for each."""
    request = completed(source, request)
    supplies = [(share, supply_of(source, part)) for share, part in request.parts]
    parts = [(share, spread(one.streams, request.lengths or [None])) for share, one in supplies]
    supply = supplies[-1][1]  # which has the proof, if any has
    by_size: dict[int | None, dict[str, Source]] = {size: {} for size in supply.streams}
    findings, room = dict[str, Finding](), MOST_KEPT_STEPS
    for size, draft in islice(mingled(parts, Random(f"share {request.seed}")), request.count):
        name = problem_name(size, len(by_size[size]) + 1)
        by_size[size][name], plan = written(supply.name, supply.domain, name, draft)
        if plan is None:
            findings[name] = Finding(unsolvable=True, proof=supply.proof)
        else:
            room -= len(plan)
            length = len(plan) if draft.is_shortest else None
            findings[name] = Finding(length, plan if room >= 0 else None)
        tick()
    if len(findings) < request.count:
        raise InputError(_shortfall(source, supply, request, len(findings)))
    problems = {name: text for group in by_size.values() for name, text in group.items()}
    suite = Suite(supply.name, supply.domain, problems)
    findings = {name: findings[name]._replace(checksum=checksum(suite, name)) for name in problems}
    counts = {size: len(group) for size, group in by_size.items()}
    return Generated(with_findings(suite, findings), findings, counts)


def effort_for(
    source: str | Suite, request: Request, suite: Suite, optimal: bool | None
) -> Effort | None:
    """What to spend on the optimal lengths that are still unknown, if anything."""
    effort = request.effort
    if optimal is False or len(suite.optimal) + len(suite.unsolvable) == len(suite.problems):
        return None
    if optimal or effort.engine:
        return effort
    if isinstance(source, str):
        return effort if request.sizes[-1] <= max(GENERATORS[source].optimal) else None
    limit = QUICK_SECONDS if effort.seconds is None else min(effort.seconds, QUICK_SECONDS)
    first = suite.task(next(iter(suite.problems)))
    return Effort(None, limit) if shortest_plan(first, Effort(None, limit / 5)).plan else None


def written(
    suite: str, domain: Source, name: str, draft: Draft
) -> tuple[Source, tuple[Step, ...] | None]:
    """The problem's text, and its plan less any needless steps.

    The text is read back, so that the verifier judges what the user gets.
    """
    source = Source(f"{suite}/{name}", write_problem(replace(draft.task.problem, name=name)))
    task = read_task(domain, source)
    if validate(task, ()) or (draft.plan is not None and not validate(task, draft.plan)):
        raise RuntimeError(f"the verifier rejects the generated problem {source.name}")
    if draft.plan is None or draft.is_shortest:
        return source, draft.plan
    plan = shortened(task, draft.plan)
    return source, bettered(task, plan) if draft.is_rough else plan


def _shortfall(source: str | Suite, supply: Supply, request: Request, found: int) -> str:
    kind = f"{'distinct' if request.distinct else 'new'} problem"
    advice = ["ask for fewer"] * bool(found)
    if request.lengths:
        advice += ["ask for other lengths", "give the planner more time"]
    advice.append("add larger problems to it" if isinstance(source, Suite) else "raise the size")
    return (
        f"{supply.name} gave {'only ' * bool(found)}{counted(found, kind)}"
        f"{' of the lengths asked for' * bool(request.lengths)}"
        f"{' outside the excluded suites' * bool(request.exclude)}, not {request.count:,}; "
        f"{', or '.join(advice)}"
    )
