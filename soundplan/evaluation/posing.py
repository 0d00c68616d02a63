"""Suites checked and turned into plain text, and that text turned into questions."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from soundplan.domains import Suite, load_suite
from soundplan.evaluation.trials import Problem, phrasing_text
from soundplan.mystery.schemes import SCHEMES
from soundplan.pddl import InputError, Task, parse, write_plan, write_problem
from soundplan.pddl.source import PathLike
from soundplan.prose import Phrasing, phrasing_of
from soundplan.questions.examples import ExampleLike, choose_examples
from soundplan.questions.options import Options, one_of
from soundplan.questions.plan import Question, pose
from soundplan.wording import quote

ORIGINAL = "original"
NAMINGS = (ORIGINAL, *SCHEMES)

SuiteLike = Suite | PathLike
ExamplesOf = Callable[[Suite], Sequence[ExampleLike]]


@dataclass(frozen=True)
class Paper:
    """A suite as it is set: text alone, so that it can be stored or sent to a worker."""

    name: str
    domain: str
    phrasing: str
    problems: tuple[Problem, ...]


def set_papers(
    suites: Iterable[SuiteLike],
    namings: Sequence[str],
    options: Options,
    examples_of: ExamplesOf | None = None,
    check: Callable[[Task], object] | None = None,
) -> list[Paper]:
    """Reads every problem, so that a faulty one is refused before anything is paid for."""
    for naming in namings:
        one_of("naming", naming, NAMINGS)
    papers: dict[str, Paper] = {}
    for given in suites:
        suite = given if isinstance(given, Suite) else load_suite(given)
        paper = _paper(suite, options, examples_of or _own_problems, check)
        if papers.setdefault(paper.name, paper) != paper:
            raise InputError(f"two different suites are named {quote(paper.name)}; rename a folder")
        for naming in namings:
            posed(paper.domain, paper.phrasing, paper.problems[0], naming, options)
    return list(papers.values())


@lru_cache(maxsize=32)
def posed(
    domain: str, phrasing: str, problem: Problem, naming: str, options: Options
) -> tuple[Task, Question]:
    """The original task, and the question that a model is shown."""
    task = parse(domain, problem.text)
    examples = [(parse(domain, text), plan) for text, plan in problem.examples]
    return task, pose(task, options, naming, examples, _phrasing(phrasing))


@lru_cache(maxsize=32)
def _phrasing(text: str) -> Phrasing:
    return Phrasing.from_json(json.loads(text))


def _own_problems(suite: Suite) -> list[ExampleLike]:
    return [suite.task(name) for name in suite.problems if name not in suite.unsolvable]


def _paper(
    suite: Suite, options: Options, examples_of: ExamplesOf, check: Callable[[Task], object] | None
) -> Paper:
    if not suite.problems:
        raise InputError(f"the suite {quote(suite.name)} has no problems")
    pool = examples_of(suite) if options.shots else ()
    problems = []
    for name, source in suite.problems.items():
        task = suite.task(name)
        if check:
            check(task)
        chosen = choose_examples(task, pool, options.shots, options.seed)
        examples = tuple((write_problem(e.task.problem), write_plan(e.plan)) for e in chosen)
        known = suite.optimal.get(name), name in suite.unsolvable
        problems.append(Problem(name, source.text, examples, *known))
    return Paper(suite.name, suite.domain.text, phrasing_text(phrasing_of(task)), tuple(problems))
