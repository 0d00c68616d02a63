"""Depots. There are two, and one more for every six crates. Each has a hoist and two pallets."""

from collections.abc import Iterator
from itertools import pairwise
from random import Random

from soundplan.domains.generator import Generator, ProblemParts, numbered
from soundplan.pddl.formulas import Fact

OPTIMAL = {2: (9, 4, 10, 10, 10, 2, 10), 3: (10, 9, 10, 14, 9, 6, 12), 4: (15, 18, 12, 16, 9, 16)}

_Stacks = list[list[str]]  # each from its pallet up; stacks 0 and 1 are at the first depot


def draw(random: Random, size: int, solvable: bool) -> ProblemParts:
    places = 2 + size // 6
    depots, hoists = numbered("depot", places), numbered("hoist", places)
    pallets, crates = numbered("pallet", 2 * places), numbered("crate", size)
    stacks = _stacks(random, pallets, crates)
    while (wanted := _stacks(random, pallets, crates)) == stacks:
        pass
    served = list(depots)
    if not solvable:
        bare = random.choice([n // 2 for n, stack in enumerate(stacks) if stack != wanted[n]])
        served[bare] = random.choice([depot for depot in depots if depot != depots[bare]])
    truck = random.choice(depots)
    facts: list[Fact] = [("truck-at", truck), *_positions(stacks)]
    for hoist, depot in zip(hoists, served, strict=True):
        facts += [("serves", hoist, depot), ("idle", hoist)]
    for n, stack in enumerate(stacks):
        facts += [("clear", stack[-1]), *(("stands", one, depots[n // 2]) for one in stack)]
    objects = {"depot": depots, "hoist": hoists, "pallet": pallets, "crate": crates}
    return ProblemParts(objects, facts, _positions(wanted), _plan(truck, stacks, wanted))


def _stacks(random: Random, pallets: list[str], crates: list[str]) -> _Stacks:
    stacks = [[pallet] for pallet in pallets]
    for crate in random.sample(crates, len(crates)):
        random.choice(stacks).append(crate)
    return stacks


def _positions(stacks: _Stacks) -> list[Fact]:
    return [("on", upper, lower) for stack in stacks for lower, upper in pairwise(stack)]


def _plan(truck: str, stacks: _Stacks, wanted: _Stacks) -> Iterator[Fact]:
    """Every crate goes into the truck, and then to its place."""
    for n, stack in (*enumerate(stacks), *enumerate(wanted)):
        hoist, depot = f"hoist{n // 2 + 1}", f"depot{n // 2 + 1}"
        if len(stack) > 1 and truck != depot:
            yield "drive", truck, (truck := depot)
        if stack is stacks[n]:
            for upper, lower in pairwise(reversed(stack)):
                yield from (("lift", upper, lower, hoist, depot), ("load", upper, hoist, depot))
        else:
            for lower, upper in pairwise(stack):
                yield from (("unload", upper, hoist, depot), ("lower", upper, lower, hoist, depot))


GENERATOR = Generator(
    draw, "crates", "a stack must change at a depot that has no hoist", OPTIMAL, range(2, 201)
)
