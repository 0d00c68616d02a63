"""Shopping. Each item is sold in two towns, and the shopper must come home.

Most towns lie on a ring with some short cuts. Two lie beyond it, and no road leads back from them.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from random import Random

from soundplan.domains.generator import Generator, ProblemParts, numbered, routes
from soundplan.pddl.formulas import TOTAL_COST, Fact
from soundplan.pddl.task import Metric

OPTIMAL = {2: (6, 6, 6, 6, 7), 3: (8, 9, 7, 7, 8), 4: (11, 11, 11, 11, 8), 5: (11, 12, 13, 13, 13)}


def draw(random: Random, size: int, solvable: bool) -> ProblemParts:
    towns, items = numbered("town", size + 5), numbered("item", size)
    order = random.sample(towns, len(towns))
    ring, beyond = order[:-2], order[-2:]
    tour = list(pairwise([*ring, home := ring[0]]))
    roads = {*tour, (beyond[0], beyond[1]), (beyond[1], beyond[0])}
    roads |= {(random.choice(ring), town) for town in beyond}
    while len(roads) < len(tour) + 4 + len(ring) // 2:
        here, there = random.sample(ring, 2)
        roads.add((here, there))
    shops = {item: [random.choice(ring[1:])] for item in items}
    for sellers in shops.values():
        sellers.append(random.choice([town for town in order[1:] if town not in sellers]))
    if not solvable:
        shops[random.choice(items)] = beyond
    offers = [(item, town) for item in items for town in shops[item]]
    facts: list[Fact] = [("shopper", home), *(("road", *road) for road in roads)]
    facts += [("sells", town, item) for item, town in offers]
    values: dict[Fact, int] = {("toll", *road): random.randint(1, 9) for road in sorted(roads)}
    values |= {("price", *offer): random.randint(1, 20) for offer in offers} | {TOTAL_COST.fact: 0}
    plan: list[Fact] = []
    for here, there in tour:
        plan += [("buy", item, here) for item in items if shops[item][0] == here]
        plan.append(("drive", here, there))
    goals = [("shopper", home), *(("bought", item) for item in items)]
    objects = {"town": towns, "item": items}
    short = _short([road for road in sorted(roads) if road[1] not in beyond], home, shops)
    return ProblemParts(objects, facts, goals, plan, values, Metric("minimize", TOTAL_COST), short)


def _short(roads: list[tuple[str, str]], home: str, shops: dict[str, list[str]]) -> Iterator[Fact]:
    """The next stop is the one with the most to buy for each road on the way."""
    left, here = dict(shops), home
    while left or here != home:
        ways, offers = routes(roads, here), Counter(t for towns in left.values() for t in towns)
        gains = [(n / len(ways[town]) ** 2, town) for town, n in offers.items() if town in ways]
        for leg in pairwise(ways[max(gains)[1] if left else home]):
            yield "drive", leg[0], (here := leg[1])
            for item in [item for item in left if here in left[item]]:
                del left[item]
                yield "buy", item, here


GENERATOR = Generator(
    draw, "items", "an item is sold only in towns from which no road leads home", OPTIMAL
)
