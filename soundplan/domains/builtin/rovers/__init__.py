"""Rovers. The tracks form a tree around the base, and the battery just lasts the longest trip."""

from collections.abc import Iterator
from itertools import pairwise
from random import Random

from soundplan.domains.generator import Generator, ProblemParts, numbered, routes
from soundplan.pddl.formulas import Fact

OPTIMAL = {
    1: (5, 7, 5, 5, 7),
    2: (12, 11, 14, 12, 10),
    3: (18, 14, 14, 14, 18),
    4: (18, 22, 18, 18, 24),
}


def draw(random: Random, size: int, solvable: bool) -> ProblemParts:
    sites, samples = numbered("site", size + 3), numbered("sample", size)
    base, *others = order = random.sample(sites, len(sites))
    distances: dict[tuple[str, str], int] = {}
    for n, site in enumerate(others, 1):
        inner = random.choice(order[:n])
        distances[inner, site] = distances[site, inner] = random.randint(2, 6)
    ways = routes(distances, base)
    found = dict(zip(samples, random.sample(others, size), strict=True))
    farthest = max(sum(distances[leg] for leg in pairwise(ways[s])) for s in found.values())
    capacity = 2 * farthest + (random.randint(0, 2) if solvable else -random.randint(1, 2))
    charge = random.randrange(capacity)
    facts: list[Fact] = [("base", base), ("rover", base), *(("track", *leg) for leg in distances)]
    facts += [("lies", *pair) for pair in found.items()]
    values: dict[Fact, int] = {("charge",): charge, ("capacity",): capacity}
    values |= {("distance", *leg): distance for leg, distance in distances.items()}
    goals = [("delivered", sample) for sample in samples]
    plan = _plan({sample: ways[site] for sample, site in found.items()})
    return ProblemParts({"site": sites, "sample": samples}, facts, goals, plan, values)


def _plan(ways: dict[str, list[str]]) -> Iterator[Fact]:
    """One trip for each sample."""
    for sample, way in ways.items():
        yield "recharge", way[0]
        yield from (("drive", *leg) for leg in pairwise(way))
        yield "collect", sample, way[-1]
        yield from (("drive", *leg) for leg in pairwise(reversed(way)))
        yield "deliver", sample, way[0]


GENERATOR = Generator(
    draw, "samples", "a full battery does not last to the farthest sample and back", OPTIMAL
)
