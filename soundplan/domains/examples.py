"""Finding other problems of a domain, from which worked examples are chosen."""

import os
from collections.abc import Mapping
from pathlib import Path

from soundplan.domains.catalogue import builtin_suite
from soundplan.domains.folder import MANIFEST, read_folder
from soundplan.domains.suite import Suite
from soundplan.domains.tasks import is_builtin
from soundplan.pddl import InputError, Task, write_domain
from soundplan.pddl.plans import Plan
from soundplan.pddl.reader.layout import defines
from soundplan.pddl.reader.texts import checked_domain, read_task
from soundplan.pddl.source import Source, read_source, read_text
from soundplan.questions.examples import ExampleLike


def examples_for(task: Task, domain: str, problem: str, folder: Path | None) -> list[ExampleLike]:
    """The problems in `folder`, or else in the built-in suite or beside the problem's file."""
    if folder:
        return examples_in(folder, task)
    if is_builtin(domain):
        return examples_of(builtin_suite(domain))
    # The two files may have been given either way round.
    own = domain if os.path.abspath(problem) == task.domain_file else problem
    return examples_in(Path(own).parent, task, skip_faulty=True)


def examples_of(suite: Suite) -> list[ExampleLike]:
    return [
        (suite.task(name), suite.plans[name]) if name in suite.plans else suite.task(name)
        for name in suite.problems
        if name not in suite.unsolvable
    ]


def examples_in(folder: Path, task: Task, skip_faulty: bool = False) -> list[ExampleLike]:
    """The problems in `folder` for the domain of `task`, each with any plan that is kept.

    That is its NAME.plan, or else the one in the folder's manifest.
    """
    domain = Source(task.domain_file or "<domain>", write_domain(task.domain), lenient=task.lenient)
    examples: list[ExampleLike] = []
    kept = _kept_plans(folder, task, skip_faulty)
    for path in sorted(folder.glob("*.pddl")):
        try:
            if defines(source := read_source(path), "problem"):
                other, file = read_task(domain, source), path.with_suffix(".plan")
                plan = read_text(file) if file.is_file() else kept.get(path.stem)
                examples.append(other if plan is None else (other, plan))
        except InputError:
            if not skip_faulty:
                raise
    return examples


def _kept_plans(folder: Path, task: Task, skip_faulty: bool) -> Mapping[str, Plan]:
    if not (folder / MANIFEST).is_file() or not (folder / "domain.pddl").is_file():
        return {}
    try:
        suite = read_folder(folder, task.lenient)
        return suite.plans if checked_domain(suite.domain).domain == task.domain else {}
    except InputError:
        if skip_faulty:
            return {}
        raise
