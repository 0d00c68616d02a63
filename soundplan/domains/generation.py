"""Fresh problems of the built-in domains."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from importlib import import_module
from itertools import islice
from pathlib import Path
from random import Random

from soundplan.domains.generator import Generator
from soundplan.domains.suite import Suite
from soundplan.pddl.errors import InputError, LimitError
from soundplan.pddl.source import Source, read_source
from soundplan.pddl.writer import write_problem
from soundplan.wording import counted, quote

GENERATORS: dict[str, Generator] = {
    path.parent.name: import_module(f"soundplan.domains.{path.parent.name}").GENERATOR
    for path in sorted(Path(__file__).parent.glob("*/domain.pddl"))
}
MOST_SIZE = 200
MOST_OBJECTS = 1_000_000  # size times count


def generate(
    domain: str,
    *,
    size: int,
    count: int = 10,
    seed: int = 0,
    unsolvable: bool = False,
    optimal: bool | None = None,
    seconds: float | None = 60,
) -> Suite:
    """`count` different problems. A larger count with the same seed begins with the same ones.

    With `optimal`, the planner gets `seconds` for the optimal length of each. By default it is
    asked only up to the sizes of the built-in suite, where it is quick.
    """
    if domain not in GENERATORS:
        raise InputError(f"no generator for {quote(domain)}; there are {', '.join(GENERATORS)}")
    if size < 1 or count < 1:
        raise InputError("the size and the count must each be 1 or more")
    if size > MOST_SIZE:
        raise LimitError(f"a size of {size:,} is past the size limit of {MOST_SIZE}")
    kind = "unsolvable problem" if unsolvable else "problem"
    generator = GENERATORS[domain]
    if size not in generator.sizes:
        raise InputError(f"{domain} has sizes {generator.sizes[0]} to {generator.sizes[-1]}")
    if generator.existing and count > (existing := generator.existing(size, not unsolvable)):
        raise InputError(
            f"{domain} has {counted(existing, f'different {kind}')} of size {size}, "
            f"not {count:,}; ask for {'fewer, or ' if existing else ''}a larger size"
        )
    if size * count > MOST_OBJECTS:
        raise LimitError(f"size times count is past the limit of {MOST_OBJECTS:,}")
    problems = dict(islice(_problems(domain, size, seed, not unsolvable), count))
    suite = Suite(
        domain, domain_of(domain), problems, {}, frozenset(problems if unsolvable else ())
    )
    if not unsolvable and (is_small(domain, size) if optimal is None else optimal):
        return with_lengths(suite, problems, seconds)
    return suite


def is_small(domain: str, size: int) -> bool:
    return size <= max(GENERATORS[domain].optimal)


def with_lengths(suite: Suite, names: Iterable[str], seconds: float | None) -> Suite:
    """`suite`, with the optimal length of each named problem that the planner solves in time."""
    from soundplan.planner import find_plan

    lengths = dict(suite.optimal)
    for name in names:
        if name not in lengths:
            plan = find_plan(
                replace(task := suite.task(name), problem=replace(task.problem, metric=None)),
                optimal=True,
                seconds=seconds,
            ).plan
            lengths |= {} if plan is None else {name: len(plan)}
    return replace(
        suite, optimal={name: lengths[name] for name in suite.problems if name in lengths}
    )


def domain_of(name: str) -> Source:
    return read_source(Path(__file__).parent / name / "domain.pddl")


def _problems(domain: str, size: int, seed: int, solvable: bool) -> Iterator[tuple[str, Source]]:
    random = Random(f"{domain} {size} {seed} {solvable}")
    seen = set()
    while True:
        problem = GENERATORS[domain].draw(random, size, solvable).problem(domain)
        if problem in seen:
            continue
        seen.add(problem)
        # Models see the name, so it must not say whether there is a plan.
        name = f"p{size}-{len(seen)}"
        yield name, Source(f"{domain}/{name}", write_problem(replace(problem, name=name)))
