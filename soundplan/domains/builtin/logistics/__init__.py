"""Logistics. The size is the number of packages.

Each city has an airport, a depot and a truck, and one airplane serves them all.
"""

from collections.abc import Iterator
from random import Random
from string import ascii_lowercase

from soundplan.domains.generator import Generator, ProblemParts, numbered
from soundplan.pddl.formulas import Fact

OPTIMAL = {
    1: (7, 4, 6, 3, 9),
    2: (6, 6, 16, 9, 6),
    3: (12, 21, 16, 16, 19),
    4: (21, 19, 16, 15, 20),
}


def count(size: int, solvable: bool) -> int:
    cities = _cities(size)
    places = 2 * cities
    errands: int = (places * (places - 1)) ** size
    if solvable:
        return (cities << cities) * errands
    avoiding_a_depot: int = ((places - 1) * (places - 2)) ** size
    return cities * (cities << cities) * (cities - 1) * (errands - avoiding_a_depot)


def draw(random: Random, size: int, solvable: bool) -> ProblemParts:
    cities = range(1, _cities(size) + 1)
    cut_off = None if solvable else random.choice(cities)
    airports, depots = [f"airport{n}" for n in cities], [f"depot{n}" for n in cities]
    packages = numbered("package", size)
    while True:
        errands = {package: random.sample(airports + depots, 2) for package in packages}
        if solvable or any(f"depot{cut_off}" in errand for errand in errands.values()):
            break
    where = {"airplane1": random.choice(airports)}
    facts: list[Fact] = []
    for city, *places in zip(cities, airports, depots, strict=True):
        facts += [("in-city", place, f"city{city}") for place in places]
        if city == cut_off:
            places = [place for place in airports + depots if place not in places]
        where[f"truck{city}"] = random.choice(places)
    facts += [("at", vehicle, place) for vehicle, place in where.items()]
    facts += [("at", package, origin) for package, (origin, _) in errands.items()]
    objects = {
        "city": [f"city{n}" for n in cities],
        "airport": airports,
        "place": depots,
        "truck": [f"truck{n}" for n in cities],
        "airplane": ["airplane1"],
        "package": packages,
    }
    goals = [("at", package, end) for package, (_, end) in errands.items()]
    plan, short = _plan(errands, dict(where)), _short(errands, where, [*map(str, cities)])
    return ProblemParts(objects, facts, goals, plan, short=short)


def _plan(errands: dict[str, list[str]], where: dict[str, str]) -> Iterator[Fact]:
    """One package at a time."""

    def carry(package: str, start: str, end: str, city: str | None = None) -> Iterator[Fact]:
        kind = "truck" if city else "airplane"
        vehicle = kind + (city or "1")
        for place, verb in ((start, "load"), (end, "unload")) if start != end else ():
            if where[vehicle] != place:
                move = (vehicle, where[vehicle], place)
                yield ("drive-truck", *move, f"city{city}") if city else ("fly-airplane", *move)
                where[vehicle] = place
            yield f"{verb}-{kind}", package, vehicle, place

    for package, (origin, end) in errands.items():
        first, last = (place.lstrip(ascii_lowercase) for place in (origin, end))
        yield from carry(package, origin, f"airport{first}", first)
        yield from carry(package, f"airport{first}", f"airport{last}")
        yield from carry(package, f"airport{last}", end, last)


def _short(
    errands: dict[str, list[str]], where: dict[str, str], cities: list[str]
) -> Iterator[Fact]:
    """All packages go to airports, then on two rounds of flights, and then to depots."""
    ways = {
        package: [origin, *(f"airport{p.lstrip(ascii_lowercase)}" for p in (origin, end)), end]
        for package, (origin, end) in errands.items()
    }

    def tour(leg: int, stops: list[str], city: str | None = None) -> Iterator[Fact]:
        kind = "truck" if city else "airplane"
        vehicle, aboard = kind + (city or "1"), list[str]()
        waiting = [p for p, way in ways.items() if way[leg] != way[leg + 1]]
        for place in stops:
            off = [p for p in aboard if ways[p][leg + 1] == place]
            on = [p for p in waiting if ways[p][leg] == place]
            if (off or on) and where[vehicle] != place:
                move = (vehicle, where[vehicle], place)
                yield ("drive-truck", *move, f"city{city}") if city else ("fly-airplane", *move)
                where[vehicle] = place
            yield from ((f"unload-{kind}", package, vehicle, place) for package in off)
            yield from ((f"load-{kind}", package, vehicle, place) for package in on)
            aboard = [p for p in aboard if p not in off] + on
            waiting = [p for p in waiting if p not in on]

    for city in cities:
        yield from tour(0, [f"depot{city}", f"airport{city}"], city)
    yield from tour(1, [where["airplane1"], *(f"airport{city}" for city in cities * 2)])
    for city in cities:
        yield from tour(2, [f"airport{city}", f"depot{city}"], city)


def _cities(size: int) -> int:
    return 2 + size // 5


GENERATOR = Generator(
    draw,
    "packages",
    "a package must leave or reach the depot of a city that no truck is in",
    OPTIMAL,
    existing=count,
)
