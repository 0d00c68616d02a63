"""What is known of a record's problem: its suite, its optimal length, and if it has a plan."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from soundplan.evaluation.grading.planbench import results as planbench
from soundplan.evaluation.grading.records import AnswerRecord
from soundplan.pddl import write_domain, write_problem
from soundplan.pddl.source import is_bare_name
from soundplan.pddl.task import Domain, Task, memoised


class KnownProblem(NamedTuple):
    """`name` is None for PDDL text. `naming` is None unless the suite says how it is renamed."""

    suite: str
    naming: str | None
    name: str | None
    optimal: int | None = None
    unsolvable: bool = False
    best: int | None = None  # the optimal length, or else that of the best known plan


def known_problem(record: AnswerRecord, task: Task) -> KnownProblem:
    """The suite is the domain's folder, or the one that PlanBench's files name."""
    from soundplan.domains.catalogue import suite_beside

    name, is_other_file = _name(record, task)
    folder = Path(os.path.abspath(task.domain_file)).parent.name if task.domain_file else None
    known = KnownProblem(folder or task.domain.name, None, name)
    # Proofs and lengths are about the suite's own files, and the folder may hold edited copies.
    suite = suite_beside(task.domain_file) if name and task.domain_file else None
    if name and suite and not is_other_file and suite.domain.text == task.domain_text:
        optimal, best = suite.optimal.get(name), suite.best_length(name)
        known = known._replace(optimal=optimal, unsolvable=name in suite.unsolvable, best=best)
    if header := planbench.header_of(record.fields):
        known = known._replace(suite=header.suite, naming="original", name=header.problem)
    elif not re.fullmatch(r"instance-\d+", name or ""):
        return known
    if theirs := planbench.renamed_suite(known.suite):
        known = known._replace(suite=theirs.suite, naming=theirs.naming)
    return known


def written(task: Task) -> tuple[str, str]:
    """The domain and the problem, in one spelling whatever their files had."""
    return _domain_text(task.domain), _problem_text(task)


def _name(record: AnswerRecord, task: Task) -> tuple[str | None, bool]:
    """And whether it is that of a file such as p1.old, which is not a suite's p1."""
    name = record.pddl("problem")
    if task.domain_file and os.path.isfile(path := os.path.join(record.root, name)):
        stem, suffix = os.path.splitext(os.path.relpath(path, os.path.dirname(task.domain_file)))
        return stem, suffix != ".pddl"
    return name if is_bare_name(name) else None, False


@memoised
def _domain_text(domain: Domain) -> str:
    return write_domain(domain)


@memoised
def _problem_text(task: Task) -> str:
    return write_problem(task.problem)
