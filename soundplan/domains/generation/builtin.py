"""Problems from the generators of the built-in domains."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib import import_module
from itertools import islice
from pathlib import Path
from random import Random

from soundplan.domains.generation.drafts import Draft, Sieve, problem_name
from soundplan.domains.generator import Generator
from soundplan.pddl.errors import InputError
from soundplan.pddl.plans import Step
from soundplan.pddl.reader.texts import checked_domain
from soundplan.pddl.source import Source, read_source
from soundplan.pddl.task import Problem, Task
from soundplan.pddl.writer import write_problem
from soundplan.wording import counted

_FOLDERS = {
    path.parent.name: path for path in Path(__file__).parents[1].glob("builtin/*/domain.pddl")
}
GENERATORS: dict[str, Generator] = {
    name: import_module(f"soundplan.domains.builtin.{name}").GENERATOR for name in sorted(_FOLDERS)
}
_PATIENCE = 2000


def domain_of(name: str) -> Source:
    return read_source(_FOLDERS[name])


def first_problems(name: str, size: int, count: int) -> dict[str, Source]:
    """Those that seed 0 gives, without the time that checking them takes."""
    random, problems = _random(name, size, 0, True), dict[Problem, None]()
    while len(problems) < count:
        problems[GENERATORS[name].draw(random, size, True).problem(name)] = None
    named = [replace(one, name=problem_name(size, n)) for n, one in enumerate(problems, 1)]
    return {one.name: Source(f"{name}/{one.name}", write_problem(one)) for one in named}


def check_request(name: str, sizes: Sequence[int], count: int, solvable: bool) -> None:
    generator = GENERATORS[name]
    if any(size not in generator.sizes for size in sizes):
        raise InputError(f"{name} has sizes {generator.sizes[0]} to {generator.sizes[-1]}")
    if generator.existing and count > generator.existing(sizes[-1], solvable):
        existing = sum(generator.existing(size, solvable) for size in sizes)
        if count > existing:
            kind = "different problem" if solvable else "different unsolvable problem"
            which = f"size {sizes[0]}" if len(sizes) == 1 else "those sizes"
            raise InputError(
                f"{name} has {counted(existing, kind)} of {which}, "
                f"not {count:,}; ask for {'fewer, or ' if existing else ''}a larger size"
            )


def builtin_drafts(
    name: str, size: int, seed: int, solvable: bool, sieve: Sieve, alone: bool
) -> Iterator[Draft]:
    """`alone` says that no problems will be cut from these, and pass the sieve too.

    So every problem can be waited for, and each has its best plan.
    """
    generator, domain = GENERATORS[name], checked_domain(domain_of(name)).domain
    random = _random(name, size, seed, solvable)
    steps: dict[tuple[str, ...], Step] = {}  # shared, since long plans repeat few steps

    def tries() -> Iterator[Draft | None]:
        while True:
            parts = generator.draw(random, size, solvable)
            if not sieve.admits(task := Task(domain, parts.problem(name))):
                yield None
            elif solvable:
                taken = parts.best_plan() if alone else parts.plan
                plan = [steps.setdefault(step, Step(step[0], step[1:])) for step in taken]
                yield Draft(task, tuple(plan), is_rough=size in generator.rough)
            else:
                yield Draft(task, None)

    if not generator.existing:
        return sieve.until_dry(tries(), _PATIENCE)
    existing = min(generator.existing(size, solvable), 2**62)
    patient = alone and not sieve.minds_twins
    return islice(
        filter(None, tries()) if patient else sieve.until_dry(tries(), _PATIENCE), existing
    )


def _random(name: str, size: int, seed: int, solvable: bool) -> Random:
    """A seed must give the same problems in every release, so this text never changes."""
    return Random(f"{name} {size} {seed} {solvable}")
