"""Ferry. Three ports lie above some rapids and three below, and the ferry cannot sail back up."""

from collections.abc import Iterator
from itertools import pairwise
from random import Random

from soundplan.domains.generator import Generator, ProblemParts, numbered, routes
from soundplan.pddl.formulas import Fact

OPTIMAL = {
    2: (10, 10, 11, 9, 9),
    3: (15, 13, 11, 12, 12),
    4: (17, 18, 19, 23, 19),
    5: (19, 19, 26, 18, 24),
}


def draw(random: Random, size: int, solvable: bool) -> ProblemParts:
    ports, cars = numbered("port", 6), numbered("car", size)
    river = random.sample(ports, 6)
    upper, lower = river[:3], river[3:]
    links = [(random.choice(upper), random.choice(lower))]
    links += [
        link for side in (upper, lower) for a, b in pairwise(side) for link in ((a, b), (b, a))
    ]
    crossing = 1 if solvable else 2
    above = random.randint(0, size - crossing)
    trips = [
        *(random.sample(upper, 2) for _ in range(above)),
        *([random.choice(upper), random.choice(lower)] for _ in range(crossing)),
        *(random.sample(lower, 2) for _ in range(size - crossing - above)),
    ]
    errands = dict(zip(random.sample(cars, size), trips, strict=True))
    ferry = random.choice(upper)
    facts: list[Fact] = [("moored", ferry), ("deck-free",), *(("route", *link) for link in links)]
    facts += [("parked", car, origin) for car, (origin, _) in errands.items()]
    goals = [("parked", car, end) for car, (_, end) in errands.items()]
    plan, short = _plan(links, ferry, errands), _short(links, ferry, errands, upper)
    return ProblemParts({"port": ports, "car": cars}, facts, goals, plan, short=short)


def _plan(
    links: list[tuple[str, str]], ferry: str, errands: dict[str, list[str]]
) -> Iterator[Fact]:
    for car, trip in errands.items():
        for verb, port in zip(("board", "land"), trip, strict=True):
            yield from (("sail", *leg) for leg in pairwise(routes(links, ferry)[port]))
            yield verb, car, (ferry := port)


def _short(
    links: list[tuple[str, str]], ferry: str, errands: dict[str, list[str]], upper: list[str]
) -> Iterator[Fact]:
    """The nearest car comes next, and rather one for a port where another waits."""
    ways, left = {port: routes(links, port) for port, _ in links}, dict(errands)
    while left:
        origins = {origin for origin, _ in left.values()}
        *_, car = min(
            (
                origin not in upper,
                end not in upper,
                len(ways[ferry].get(origin, ())),
                end not in origins,
                car,
            )
            for car, (origin, end) in left.items()
        )
        yield from _plan(links, ferry, {car: left.pop(car)})
        ferry = errands[car][1]


GENERATOR = Generator(
    draw, "cars", "two cars need a route that the ferry can sail only once", OPTIMAL, range(2, 201)
)
