"""Lights. Every lamp is to be lit, with as many switches as lamps along a row of rooms.

Each switch is wired to an even number of lamps in a hidden group. So the number of dark lamps in
that group stays even or stays odd, and there is no plan if it is odd.
"""

from collections.abc import Iterator
from itertools import pairwise
from random import Random

from soundplan.domains.generator import Generator, ProblemParts, numbered, routes
from soundplan.pddl.formulas import Atom, Fact, Forall, Typed

OPTIMAL = {4: (5, 4, 3, 4, 2), 6: (4, 4, 2, 2, 4), 8: (5, 3, 5, 6, 7), 10: (6, 6, 10, 7, 9)}

_ALL_LIT = Forall((Typed("?lamp", ("lamp",)),), Atom("lit", ("?lamp",)))


def draw(random: Random, size: int, solvable: bool) -> ProblemParts:
    lamps, switches = numbered("lamp", size), numbered("switch", size)
    rooms = numbered("room", 1 + size // 2)
    while True:
        group = set(random.sample(lamps, random.randint(2, size - 1)))
        wiring = {switch: _wires(random, lamps, group) for switch in switches}
        flipped = random.sample(switches, (size + 1) // 2)
        dark = {lamp for lamp in lamps if sum(lamp in wiring[s] for s in flipped) % 2}
        swaps = [
            {off, on} for off in sorted(dark) for on in lamps
            if on not in dark and (on in group) != (off in group)
        ]  # fmt: skip
        if swaps and all(dark != wires for wires in wiring.values()):
            break
    if not solvable:
        dark ^= random.choice(swaps)
    doors = [link for a, b in pairwise(rooms) for link in ((a, b), (b, a))]
    start, places = random.choice(rooms), {switch: random.choice(rooms) for switch in switches}
    facts: list[Fact] = [("caretaker", start), *(("door", *link) for link in doors)]
    facts += [("mounted", *pair) for pair in places.items()]
    facts += [("wired", switch, lamp) for switch in switches for lamp in wiring[switch]]
    facts += [("lit", lamp) for lamp in lamps if lamp not in dark]
    stops = [(switch, room) for room in rooms for switch in flipped if places[switch] == room]
    objects = {"room": rooms, "switch": switches, "lamp": lamps}
    short = _short(rooms, doors, start, places, wiring, {*flipped})
    return ProblemParts(objects, facts, _ALL_LIT, _plan(doors, start, stops), short=short)


def _wires(random: Random, lamps: list[str], group: set[str]) -> set[str]:
    while len((wires := set(random.sample(lamps, random.randint(2, 3)))) & group) % 2:
        pass
    return wires


def _plan(doors: list[tuple[str, str]], here: str, stops: list[tuple[str, str]]) -> Iterator[Fact]:
    for switch, room in stops:
        yield from (("walk", *leg) for leg in pairwise(routes(doors, here)[room]))
        yield "flip", switch, (here := room)


def _short(
    rooms: list[str],
    doors: list[tuple[str, str]],
    start: str,
    places: dict[str, str],
    wiring: dict[str, set[str]],
    flipped: set[str],
) -> Iterator[Fact]:
    """Flips are traded for others that do the same, and the walk begins with its nearer end."""
    number = {room: n - rooms.index(start) for n, room in enumerate(rooms)}

    def steps(switches: set[str]) -> tuple[int, bool]:
        low, high = (end(number[places[s]] for s in switches) for end in (min, max))
        return len(switches) + high - low + min(abs(low), abs(high)), abs(high) < abs(low)

    idle = [*_idle(wiring)]
    while steps(best := min([flipped, *(flipped ^ one for one in idle)], key=steps)) < steps(
        flipped
    ):
        flipped = best
    stops = sorted((number[places[s]], s) for s in flipped)[:: -1 if steps(flipped)[1] else 1]
    yield from _plan(doors, start, [(switch, places[switch]) for _, switch in stops])


def _idle(wiring: dict[str, set[str]]) -> Iterator[set[str]]:
    """Sets of switches that together change no lamp, by Gaussian elimination."""
    rows: dict[str, tuple[set[str], set[str]]] = {}
    for switch, lamps in wiring.items():
        switches = {switch}
        while lamps and (row := rows.get(min(lamps))):
            lamps, switches = lamps ^ row[0], switches ^ row[1]
        if lamps:
            rows[min(lamps)] = lamps, switches
        else:
            yield switches


GENERATOR = Generator(
    draw,
    "lamps",
    "a group of lamps has an odd number dark, and every switch changes an even number of them",
    OPTIMAL,
    range(4, 201),
)
