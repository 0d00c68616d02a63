"""Finding other problems of a domain, from which worked examples are chosen."""

from pathlib import Path

from soundplan.domains.suite import Suite
from soundplan.pddl import InputError, Task, write_domain
from soundplan.pddl.reader import read_task
from soundplan.pddl.reader.layout import defines
from soundplan.pddl.source import Source, read_source, read_text
from soundplan.questions.examples import ExampleLike


def examples_of(suite: Suite) -> list[ExampleLike]:
    return [suite.task(name) for name in suite.problems if name not in suite.unsolvable]


def examples_in(folder: Path, task: Task, skip_faulty: bool = False) -> list[ExampleLike]:
    """The problems in `folder` for the domain of `task`, each with its NAME.plan if it has one."""
    domain = Source(task.domain_file or "<domain>", write_domain(task.domain))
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
