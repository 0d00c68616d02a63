"""The towers of Hanoi, from any position to any other in which the largest disc has moved.

`disc1` is the smallest. A plan can take twice as long with each further disc.
"""

from collections.abc import Iterator
from itertools import combinations, pairwise
from random import Random

from soundplan.domains.generator import Generator, ProblemParts, numbered
from soundplan.pddl.formulas import Fact

OPTIMAL = {
    3: (3, 4, 6, 7, 4),
    4: (9, 11, 9, 8, 8),
    5: (16, 28, 22, 21, 24),
    6: (31, 62, 23, 57, 52),
}

_PEGS = numbered("peg", 3)


def draw(random: Random, size: int, solvable: bool) -> ProblemParts:
    discs = numbered("disc", size)
    while True:
        start, end = ([random.randrange(3) for _ in discs] for _ in range(2))
        if start[-1] != end[-1] and (solvable or len(set(end)) < size):
            break
    towers, wanted = _towers(discs, start), _towers(discs, end)
    if not solvable:
        tower = random.choice([tower for tower in wanted if len(tower) > 2])
        n = random.randrange(1, len(tower) - 1)
        tower[n], tower[n + 1] = tower[n + 1], tower[n]
    facts = [*_positions(towers), *(("clear", tower[-1]) for tower in towers)]
    facts += [("fits", *pair) for pair in combinations(discs + _PEGS, 2) if pair[0] in discs]
    plan = _plan(discs, towers, start, end)
    return ProblemParts({"peg": _PEGS, "disc": discs}, facts, _positions(wanted), plan)


def _towers(discs: list[str], pegs: list[int]) -> list[list[str]]:
    """Each peg with its discs, from the bottom up."""
    placed = list(zip(discs, pegs, strict=True))[::-1]
    return [[peg, *(disc for disc, on in placed if on == n)] for n, peg in enumerate(_PEGS)]


def _positions(towers: list[list[str]]) -> list[Fact]:
    return [("on", upper, lower) for tower in towers for lower, upper in pairwise(tower)]


def _plan(
    discs: list[str], towers: list[list[str]], pegs: list[int], end: list[int]
) -> Iterator[Fact]:
    """From the largest disc down, each goes to its peg once all smaller ones are out of its way."""
    for n in reversed(range(len(end))):
        here, there = pegs[n], end[n]
        if here != there:
            yield from _plan(discs, towers, pegs, [3 - here - there] * n)
            yield "move", towers[here].pop(), towers[here][-1], towers[there][-1]
            towers[there].append(discs[n])
            pegs[n] = there


GENERATOR = Generator(draw, "discs", "the goal has a disc on a smaller one", OPTIMAL, range(2, 13))
