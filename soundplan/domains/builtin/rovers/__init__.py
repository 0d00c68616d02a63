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
    short = _short({sample: ways[site] for sample, site in found.items()}, distances, capacity)
    return ProblemParts({"site": sites, "sample": samples}, facts, goals, plan, values, short=short)


def _plan(ways: dict[str, list[str]]) -> Iterator[Fact]:
    """One trip for each sample."""
    for sample, way in ways.items():
        yield "recharge", way[0]
        yield from (("drive", *leg) for leg in pairwise(way))
        yield "collect", sample, way[-1]
        yield from (("drive", *leg) for leg in pairwise(reversed(way)))
        yield "deliver", sample, way[0]


def _short(
    ways: dict[str, list[str]], distances: dict[tuple[str, str], int], capacity: int
) -> Iterator[Fact]:
    """Each trip is for the sample that is most tracks away, and others that the battery allows."""
    left = {sample: [*pairwise(way)] for sample, way in ways.items()}
    while left:
        sample = max(left, key=lambda sample: len(left[sample]))
        base, tracks, aboard = ways[sample][0], dict[tuple[str, str], None](), {}
        while True:
            tracks |= dict.fromkeys(left.pop(sample))
            aboard[ways[sample][-1]] = sample
            spare = capacity // 2 - sum(distances[leg] for leg in tracks)
            extra = {s: sum(distances[leg] for leg in left[s] if leg not in tracks) for s in left}
            if not (near := [s for s in left if extra[s] <= spare]):
                break
            sample = max(near, key=lambda s: sum(leg in tracks for leg in left[s]))
        yield "recharge", base
        yield from _tour(base, [*tracks], aboard)
        yield from (("deliver", sample, base) for sample in aboard.values())


def _tour(site: str, tracks: list[tuple[str, str]], samples: dict[str, str]) -> Iterator[Fact]:
    if site in samples:
        yield "collect", samples[site], site
    for onward in [there for here, there in tracks if here == site]:
        yield "drive", site, onward
        yield from _tour(onward, tracks, samples)
        yield "drive", onward, site


GENERATOR = Generator(
    draw, "samples", "a full battery does not last to the farthest sample and back", OPTIMAL
)
