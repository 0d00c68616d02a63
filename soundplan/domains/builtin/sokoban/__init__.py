"""Sokoban. A problem is played backwards from its goal, by pulling the boxes.

The floor is a square with some cells walled off. The cell `r2c3` is in row 2 and column 3.
"""

from collections.abc import Iterator
from itertools import islice, pairwise, product
from math import isqrt
from random import Random

from soundplan.domains.generator import Generator, ProblemParts, routes
from soundplan.pddl.formulas import Fact

OPTIMAL = {1: (11, 10, 10, 9, 14, 5, 6), 2: (13, 10, 13, 3, 6, 16, 6), 3: (9, 17, 10, 23, 14, 8)}

_WAYS = {"north": (-1, 0), "south": (1, 0), "west": (0, -1), "east": (0, 1)}
_Exits = dict[str, dict[str, str]]  # from each cell, by direction


def draw(random: Random, size: int, solvable: bool) -> ProblemParts:
    while True:
        exits = _floor(random, 2 + isqrt(4 * size))
        keeper, *targets = random.sample(list(exits), size + 1)
        keeper, boxes, plan = _pulled(random, exits, keeper, targets)
        astray = [box for box in boxes if box not in targets]
        corners = [
            cell
            for cell, ways in exits.items()
            if not ({"north", "south"} <= ways.keys() or {"west", "east"} <= ways.keys())
            and cell not in (keeper, *boxes, *targets)
        ]
        far = any({*exits[box].values()}.isdisjoint(targets) for box in astray)
        if 2 * len(astray) > size and far and corners:
            break
    if not solvable:
        boxes[boxes.index(random.choice(astray))] = random.choice(corners)
    facts: list[Fact] = [("box" if cell in boxes else "vacant", cell) for cell in exits]
    facts += [("leads", cell, *way) for cell in exits for way in exits[cell].items()]
    objects = {"cell": list(exits), "direction": list(_WAYS)}
    goals, short = [("box", target) for target in targets], _short(exits, keeper, boxes, plan)
    return ProblemParts(objects, [("keeper", keeper), *facts], goals, plan, short=short)


def _floor(random: Random, side: int) -> _Exits:
    square = list(product(range(1, side + 1), repeat=2))
    cells = {(r, c): f"r{r}c{c}" for r, c in sorted(random.sample(square, len(square) * 7 // 8))}
    return {
        name: {
            w: cells[r + dr, c + dc] for w, (dr, dc) in _WAYS.items() if (r + dr, c + dc) in cells
        }
        for (r, c), name in cells.items()
    }


def _pulled(
    random: Random, exits: _Exits, keeper: str, targets: list[str]
) -> tuple[str, list[str], list[Fact]]:
    """The keeper and the boxes after some pulls, and the plan that undoes those."""
    boxes, backwards = list(targets), list[Fact]()
    heading = {(cell, beside): way for cell in exits for way, beside in exits[cell].items()}
    visited = set(enumerate(boxes))
    while True:
        taken = set(boxes)
        ways = routes((link for link in heading if link[1] not in taken), keeper)
        pulls = [
            (n, beside, exits[beside][way])
            for n, box in enumerate(boxes)
            for way, beside in exits[box].items()
            if beside in ways and exits[beside].get(way) in ways and (n, beside) not in visited
        ]
        pull = random.choice(pulls) if pulls and len(visited) <= 4 * len(boxes) else None
        way = ways[pull[1] if pull else random.choice(list(ways))]
        backwards += [("walk", heading[b, a], b, a) for a, b in pairwise(way)]
        if pull is None:
            return way[-1], boxes, backwards[::-1]
        n, beside, keeper = pull
        backwards.append(("push", heading[keeper, beside], keeper, beside, boxes[n]))
        boxes[n] = beside
        visited.add((n, beside))


def _short(exits: _Exits, keeper: str, boxes: list[str], plan: list[Fact]) -> Iterator[Fact]:
    """The same pushes with less walking.

    A push that is made early can shut the keeper out of another. Then the way that `plan` takes to
    that one is kept clear or, if that is not enough, pushes stay nearer to their order.
    """
    places = [place for place, step in enumerate(plan) if step[0] == "push"]
    walks = {
        end: {step[2] for step in plan[last + 1 : end]} for last, end in pairwise([-1, *places])
    }
    kept_clear, reach = dict[int, set[str]](), len(places)
    while True:
        left = {place: plan[place] for place in places}
        steps = [*_nearest_first(exits, keeper, {*boxes}, left, kept_clear, reach)]
        if not left:
            break
        if (stuck := min(left)) in kept_clear:
            reach = reach * 2 // 3
        kept_clear[stuck] = walks[stuck]
    yield from steps


def _nearest_first(
    exits: _Exits,
    keeper: str,
    boxes: set[str],
    left: dict[int, Fact],
    kept_clear: dict[int, set[str]],
    reach: int,
) -> Iterator[Fact]:
    """Takes pushes out of `left`: one of the next `reach`, if it disturbs none before it."""
    heading = {(cell, beside): way for cell in exits for way, beside in exits[cell].items()}
    while left:
        ways = routes((link for link in heading if link[1] not in boxes), keeper)
        ready, moved, needed = [], set[str](), set[str]()
        for place, (_, _, stand, *cells) in islice(left.items(), reach):
            if stand in ways and stand not in moved and needed.isdisjoint(cells):
                ready.append((len(ways[stand]), place))
            moved.update(cells)
            needed.update((stand, *cells), kept_clear.get(place, ()))
        if not ready:
            return
        _, _, stand, keeper, end = push = left.pop(min(ready)[1])
        yield from (*(("walk", heading[leg], *leg) for leg in pairwise(ways[stand])), push)
        boxes ^= {keeper, end}


GENERATOR = Generator(
    draw,
    "boxes",
    "a box is in a corner where none is wanted",
    OPTIMAL,
    range(1, 51),
    rough=range(1, 7),
)
