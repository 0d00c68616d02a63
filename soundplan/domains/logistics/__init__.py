"""Logistics. The size is the number of packages.

Each city has an airport, a depot and a truck, and one airplane serves them all.
"""

from random import Random

from soundplan.domains.generator import ProblemParts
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
    return cities * (cities << cities - 1) * (errands - avoiding_a_depot)


def draw(random: Random, size: int, solvable: bool) -> ProblemParts:
    """Without a plan: one city has no truck, and a package must leave or reach its depot."""
    cities = range(1, _cities(size) + 1)
    cut_off = None if solvable else random.choice(cities)
    airports, depots = [f"airport{n}" for n in cities], [f"depot{n}" for n in cities]
    packages = [f"package{n + 1}" for n in range(size)]
    while True:
        errands = {package: random.sample(airports + depots, 2) for package in packages}
        if solvable or any(f"depot{cut_off}" in errand for errand in errands.values()):
            break
    trucks = []
    facts: list[Fact] = [("at", "airplane1", random.choice(airports))]
    for city, *places in zip(cities, airports, depots, strict=True):
        facts += [("in-city", place, f"city{city}") for place in places]
        if city != cut_off:
            trucks.append(f"truck{city}")
            facts.append(("at", trucks[-1], random.choice(places)))
    facts += [("at", package, origin) for package, (origin, _) in errands.items()]
    objects = {
        "city": [f"city{n}" for n in cities],
        "airport": airports,
        "place": depots,
        "truck": trucks,
        "airplane": ["airplane1"],
        "package": packages,
    }
    return ProblemParts(
        objects, facts, [("at", package, end) for package, (_, end) in errands.items()]
    )


def _cities(size: int) -> int:
    return 2 + size // 5
