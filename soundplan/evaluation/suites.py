"""Suites as text alone, with their worked examples, ready to be stored or sent to a worker."""

import logging
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from soundplan.domains import Suite
from soundplan.domains.catalogue import load_suite
from soundplan.domains.examples import examples_in, examples_of
from soundplan.domains.tasks import stored_task
from soundplan.evaluation.trials import (
    ORIGINAL,
    SuiteProblem,
    option_settings,
    phrasing_text,
    posed,
)
from soundplan.mystery.schemes import SCHEMES
from soundplan.pddl import InputError, Step, Task, write_plan, write_problem
from soundplan.pddl.formulas import And
from soundplan.pddl.source import PathLike
from soundplan.questions import Unaskable
from soundplan.questions.examples import ExampleLike, choose_examples
from soundplan.questions.options import Options, one_of
from soundplan.questions.posing import kind_named, suits_for, wording_settings
from soundplan.semantics.unknowns import may_be_unknown
from soundplan.verifier import validate
from soundplan.wording import counted, printable, quote

NAMINGS = (ORIGINAL, *SCHEMES)
_log = logging.getLogger(__name__)

T = TypeVar("T")
SuiteLike = Suite | PathLike
ExamplePlans = Mapping[tuple[str, str], str]
Examples = Sequence[ExampleLike] | Path | None
"""The pool of worked examples, or its folder. None is each suite's own problems."""


class SuiteText(NamedTuple):
    name: str
    domain: str
    phrasing: str
    problems: tuple[SuiteProblem, ...]

    def settings(self, naming: str, options: Options) -> dict[str, Any]:
        """The part of a trial's identity that its options and the words of its question make."""
        plain = posed(self.domain, self.phrasing, self.problems[0], ORIGINAL, Options())
        words = wording_settings(naming, options, plain.task, plain.view.phrasing)
        lenient = any(problem.lenient for problem in self.problems)
        # No first edition was drawn from the plans that a suite keeps.
        from_plans = any(problem.from_plan for problem in self.problems)
        if (edition := max(kind_named(options.question).edition, 1 + from_plans)) > 1:
            words |= {"edition": edition}
        return option_settings(options) | words | ({"lenient": True} if lenient else {})


def drawing(problems: Collection[T], suite: str, options: Options) -> Iterable[T]:
    """`problems`, with a bar on a terminal once drawing their questions has taken a second."""
    from tqdm import tqdm

    stage = f"Drawing {options.question} questions for {printable(suite)}"
    return tqdm(problems, stage, disable=None, leave=False, delay=1)


def load_suites(suites: Iterable[SuiteLike], lenient: bool = False) -> list[Suite]:
    """With `lenient`, the first warning about each suite is logged."""
    found = [given if isinstance(given, Suite) else load_suite(given) for given in suites]
    if not lenient:
        return found
    found = [replace(suite, domain=suite.domain.leniently()) for suite in found]
    for suite in found:
        warnings = (warning for name in suite.problems for warning in suite.task(name).warnings)
        if distinct := list(dict.fromkeys(warnings)):
            more = f"\nand {counted(len(distinct) - 1, 'more warning')}" if distinct[1:] else ""
            _log.warning("%s%s", distinct[0], more)
    return found


def read_suites(
    suites: Iterable[SuiteLike],
    namings: Sequence[str],
    options: Options,
    examples: Examples = None,
    check: Callable[[Task], object] = lambda task: None,
    lenient: bool = False,
    shown: ExamplePlans | None = None,
) -> list[SuiteText]:
    """Reads every problem, so that a faulty one is refused before anything is paid for.

    A worked example keeps the plan that it has been `shown` with, unless the user gives another.
    Were a newer planner's taken, the trials would count as new, and be paid for again.
    """
    for naming in namings:
        one_of("naming", naming, NAMINGS)
    found: dict[str, SuiteText] = {}
    for suite in load_suites(suites, lenient):
        text = _suite_text(suite, options, examples, check, shown or {})
        if found.setdefault(text.name, text) != text:
            raise InputError(f"two different suites are named {quote(text.name)}; rename a folder")
        for naming in namings:
            with suppress(Unaskable):
                posed(text.domain, text.phrasing, text.problems[0], naming, options)
    return list(found.values())


def _suite_text(
    suite: Suite,
    options: Options,
    examples: Examples,
    check: Callable[[Task], object],
    plans: ExamplePlans,
) -> SuiteText:
    if not suite.problems:
        raise InputError(f"the suite {quote(suite.name)} has no problems")
    first = suite.task(next(iter(suite.problems)))
    is_given = examples is not None
    if not options.shots:
        examples = ()
    elif examples is None:
        examples = examples_of(suite)
    elif isinstance(examples, Path):
        examples = examples_in(examples, first)
    if plans:
        examples = [_as_shown(entry, suite.domain.text, plans, is_given) for entry in examples]
    problems, from_plan = [], kind_named(options.question).from_plan
    entries = suite.problems.items()
    # Only a problem that can be asked gets examples, so with those its question is drawn here.
    for name, source in drawing(entries, suite.name, options) if options.shots else entries:
        check(task := suite.task(name))
        plan = _valid_plan(suite, name, task)
        suits = suits_for(options, plan)
        shots = options.shots if options.shots and suits(task, plan or ()) else 0
        try:
            chosen = choose_examples(task, examples, shots, options.seed, suits)
        except Unaskable:
            # Too small a pool is refused. If too few of it can be asked, nor is this problem.
            choose_examples(task, examples, shots, options.seed)
            chosen = []
        shown = tuple((write_problem(e.task.problem), write_plan(e.plan)) for e in chosen)
        known = suite.optimal.get(name), name in suite.unsolvable
        # A task that opens only leniently is read so again, with no need of a setting.
        lenient = task.lenient and _compares(task)
        lenient = lenient and not stored_task(suite.domain.text, source.text).lenient
        best = suite.optimal.get(name, len(plan) if plan else None)
        kept = (write_plan(plan), from_plan) if plan else (None, False)
        problems.append(SuiteProblem(name, source.text, shown, *known, lenient, best, *kept))
    phrasing = phrasing_text(kind_named(options.question).phrasing(first))
    return SuiteText(suite.name, suite.domain.text, phrasing, tuple(problems))


def _valid_plan(suite: Suite, name: str, task: Task) -> tuple[Step, ...] | None:
    """Anyone may have written the manifest, and its plan may be given out as a right answer."""
    if (plan := suite.plans.get(name)) and not (verdict := validate(task, plan)):
        place = f"{suite.name} keeps for {name}"
        _log.warning("the plan that %s is not used: %s", place, verdict.flaws[0])
        return None
    return plan or None


def _compares(task: Task) -> bool:
    domain, problem = task.domain, task.problem
    parts = [part for schema in domain.schemas for part in (schema.precondition, schema.effect)]
    return may_be_unknown(
        domain, And((*parts, domain.constraints, problem.goal, problem.constraints))
    )


def _as_shown(entry: ExampleLike, domain: str, plans: ExamplePlans, is_given: bool) -> ExampleLike:
    if is_given and not isinstance(entry, Task):
        return entry
    task = entry if isinstance(entry, Task) else entry[0]
    plan = plans.get((domain, write_problem(task.problem)))
    return entry if plan is None else (task, plan)
