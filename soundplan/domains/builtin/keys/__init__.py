"""Keys. The size is the number of locked rooms, which form a tree around the open room0.

A room can be opened once the room before it and the room with its key are open. So there is a
plan exactly if the rooms have an order in which both always come earlier.
"""

from collections.abc import Iterable, Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from math import comb
from random import Random

from soundplan.domains.generator import Generator, ProblemParts, routes
from soundplan.pddl.formulas import Fact

OPTIMAL = {
    2: (4, 6, 5, 5, 6),
    4: (11, 14, 15, 11, 12),
    6: (17, 17, 21, 24, 20),
    8: (31, 34, 23, 25, 23),
}


def count(size: int, solvable: bool) -> int:
    # By inclusion and exclusion, over the sets of k rooms that no other room waits for.
    ordered = [1]
    for n in range(1, size + 1):
        terms = [comb(n, k) * (n - k + 1) ** (2 * k) * ordered[n - k] for k in range(1, n + 1)]
        ordered.append(sum(terms[::2]) - sum(terms[1::2]))
    trees, hiding_places = (size + 1) ** (size - 1), (size + 1) ** size
    return ordered[size] if solvable else trees * hiding_places - ordered[size]


def draw(random: Random, size: int, solvable: bool) -> ProblemParts:
    """Without a plan: some rooms wait for each other, as when one holds its own key."""
    rooms = [0, *random.sample(range(1, size + 1), size)]
    before = {rooms[n]: random.choice(rooms[:n]) for n in range(1, size + 1)}
    while True:
        hidden = {
            rooms[n]: random.choice(rooms[: n if solvable else None]) for n in range(1, size + 1)
        }
        if _has_order(before, hidden) == solvable:
            break
    facts: list[Fact] = [("at-robot", "room0"), ("open", "room0"), ("handempty",)]
    for n in before:
        room, neighbour, key = f"room{n}", f"room{before[n]}", f"key{n}"
        facts += [("door", neighbour, room), ("door", room, neighbour)]
        facts += [("fits", key, room), ("lies", key, f"room{hidden[n]}")]
    objects = {
        "room": [f"room{n}" for n in range(size + 1)],
        "key": [f"key{n + 1}" for n in range(size)],
    }
    goals = [("open", f"room{n}") for n in before]
    plan, short = _plan(before, hidden, before), _plan(before, hidden, _nearest(before, hidden))
    return ProblemParts(objects, facts, goals, plan, short=short)


def _plan(before: dict[int, int], hidden: dict[int, int], order: Iterable[int]) -> Iterator[Fact]:
    from_entrance = routes(((neighbour, n) for n, neighbour in before.items()), 0)

    def walk(start: int, end: int) -> Iterator[Fact]:
        back, on = from_entrance[start], from_entrance[end]
        shared = len({*back} & {*on})
        way = [*reversed(back[shared:]), *on[shared - 1 :]]
        return (("walk", f"room{here}", f"room{there}") for here, there in pairwise(way))

    robot = 0
    for n in order:
        yield from walk(robot, hidden[n])
        yield "take", f"key{n}", f"room{hidden[n]}"
        yield from walk(hidden[n], robot := before[n])
        yield "unlock", f"room{n}", f"room{robot}", f"key{n}"


def _nearest(before: dict[int, int], hidden: dict[int, int]) -> Iterator[int]:
    """Of the rooms that can be opened, always the one whose key is nearest."""
    ways = {n: {*way} for n, way in routes(((b, n) for n, b in before.items()), 0).items()}
    opened, robot = {0}, 0
    for _ in before:
        ready = [n for n in before if n not in opened and {before[n], hidden[n]} <= opened]
        _, room = min((len(ways[robot] ^ ways[hidden[n]]), n) for n in ready)
        opened.add(room)
        robot = before[room]
        yield room


def _has_order(before: dict[int, int], hidden: dict[int, int]) -> bool:
    try:
        TopologicalSorter({room: (before[room], hidden[room]) for room in before}).prepare()
    except CycleError:
        return False
    return True


GENERATOR = Generator(
    draw,
    "locked rooms",
    "a key lies behind its own lock, directly or by way of other keys",
    OPTIMAL,
    existing=count,
)
