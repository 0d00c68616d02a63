"""Floor tiles. The floor has three rows, and a column for every two tiles to be painted."""

from collections.abc import Iterator
from itertools import pairwise
from random import Random

from soundplan.domains.generator import Generator, ProblemParts
from soundplan.pddl.formulas import Fact

OPTIMAL = {
    3: (7, 7, 7, 6, 6),
    4: (11, 9, 8, 10, 8),
    5: (12, 9, 14, 13, 15),
    6: (13, 13, 13, 13, 12),
}

_COLOURS = ("black", "white")


def draw(random: Random, size: int, solvable: bool) -> ProblemParts:
    columns = [[f"r{r}c{c + 1}" for r in (1, 2, 3)] for c in range((size + 1) // 2)]
    tiles = [tile for column in columns for tile in column]
    spared = [random.choice(column) for column in columns]
    full = [] if solvable else random.choice(columns)
    others = [tile for tile in tiles if tile not in spared and tile not in full]
    wanted = {t: random.choice(_COLOURS) for t in full + random.sample(others, size - len(full))}
    row, brush = random.randrange(3), random.choice(_COLOURS)
    start = random.randrange(len(columns))
    facts: list[Fact] = [("robot", columns[start][row]), ("brush", brush)]
    facts += [("bare", tile) for tile in tiles]
    for name, lines in (("column", columns), ("row", zip(*columns, strict=True))):
        for one, other in (pair for line in lines for pair in pairwise(line)):
            facts += [(name, one, other), (name, other, one)]
    goals = [("painted", *wish) for wish in wanted.items()]
    plan = _plan(columns, spared, wanted, start, row, brush)
    mirrored = _plan(columns[::-1], spared[::-1], wanted, len(columns) - 1 - start, row, brush)
    return ProblemParts({"tile": tiles, "colour": _COLOURS}, facts, goals, plan, short=mirrored)


def _plan(
    columns: list[list[str]],
    spared: list[str],
    wanted: dict[str, str],
    start: int,
    row: int,
    brush: str,
) -> Iterator[Fact]:
    """Column by column, each from its ends to the tile that is spared."""
    for c in range(start, 0, -1):
        yield "slide", columns[c][row], columns[c - 1][row]
    for c, column in enumerate(columns):
        if c:
            yield "slide", columns[c - 1][row], column[row]
        last = column.index(spared[c])
        for target in (*range(last), *range(2, last, -1)):
            if (colour := wanted.get(column[target])) is None:
                continue
            beside = target + (1 if target < last else -1)
            while row != beside:
                yield "roll", column[row], column[row := row + (1 if row < beside else -1)]
            if colour != brush:
                yield "change", brush, (brush := colour)
            yield "paint", column[target], colour, column[row]


GENERATOR = Generator(
    draw,
    "tiles to paint",
    "a whole column is to be painted, and its last tile has no bare tile to be painted from",
    OPTIMAL,
    range(3, 201),
)
