"""Finding other problems of a domain, from which worked examples are chosen."""

import os
from pathlib import Path

from soundplan.domains.catalogue import builtin_suite
from soundplan.domains.suite import Suite
from soundplan.domains.tasks import is_builtin
from soundplan.pddl import InputError, Task, write_domain
from soundplan.pddl.reader import read_task
from soundplan.pddl.reader.layout import defines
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
    return [suite.task(name) for name in suite.problems if name not in suite.unsolvable]


def examples_in(folder: Path, task: Task, skip_faulty: bool = False) -> list[ExampleLike]:
    """The problems in `folder` for the domain of `task`, each with its NAME.plan if it has one."""
    domain = Source(task.domain_file or "<domain>", write_domain(task.domain), lenient=task.lenient)
    examples: list[ExampleLike] = []
    for path in sorted(folder.glob("*.pddl")):
        try:
            if defines(source := read_source(path), "problem"):
                other, plan = read_task(domain, source), path.with_suffix(".plan")
                examples.append((other, read_text(plan)) if plan.is_file() else other)
        except InputError:
            if not skip_faulty:
                raise
    return examples
