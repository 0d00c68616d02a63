"""Blocks world. The size is the number of blocks."""

from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from math import comb, factorial, perm
from random import Random
from string import ascii_lowercase

from soundplan.domains.generator import Generator, ProblemParts, numbered
from soundplan.pddl.formulas import Fact

OPTIMAL = {3: (6, 6, 4, 4, 6), 4: (8, 6, 6, 6, 12), 5: (14, 12, 8, 10, 10), 6: (10, 14, 16, 14, 12)}


def count(size: int, solvable: bool) -> int:
    states = _states(size)
    return states * (states - 1 if solvable else sum(_goals_by_ring(size).values()))


def draw(random: Random, size: int, solvable: bool) -> ProblemParts:
    blocks = list(ascii_lowercase[:size]) if size <= 26 else numbered("b", size)
    towers = draw_towers(random, blocks)
    facts = [*_positions(towers), *(("clear", tower[0]) for tower in towers), ("handempty",)]
    if solvable:
        while (wanted := draw_towers(random, blocks)) == towers:
            pass
        plan, short = _plan(towers, wanted), _short(towers, wanted)
        return ProblemParts({"object": blocks}, facts, _positions(wanted), plan, short=short)
    # Every tower stands on the table, so blocks never stand on each other in a ring.
    ring = random.sample(blocks, _weighted(random, _goals_by_ring(size)))
    rest = draw_towers(random, [block for block in blocks if block not in ring])
    goals = [("on", *pair) for pair in pairwise([*ring, ring[0]])] + _positions(rest)
    return ProblemParts({"object": blocks}, facts, goals)


def draw_towers(random: Random, blocks: list[str]) -> list[list[str]]:
    """Towers, each from its top down. Every state is equally likely.

    Cutting a shuffled row into k towers gives each state of k towers in k! ways.
    """
    if not blocks:
        return []
    row = random.sample(blocks, len(blocks))
    cuts = random.sample(range(1, len(row)), _weighted(random, _states_by_towers(len(row))) - 1)
    return sorted(row[start:end] for start, end in pairwise([0, *sorted(cuts), len(row)]))


def _plan(towers: list[list[str]], wanted: list[list[str]]) -> Iterator[Fact]:
    """Every block goes to the table, and then to its place."""
    for tower in towers:
        for upper, lower in pairwise(tower):
            yield from (("unstack", upper, lower), ("put-down", upper))
    for tower in wanted:
        for lower, upper in pairwise(reversed(tower)):
            yield from (("pick-up", upper), ("stack", upper, lower))


def _short(towers: list[list[str]], wanted: list[list[str]]) -> Iterator[Fact]:
    """A block goes to the table only when none can go straight to its place."""
    below = {tower[n]: tower[n + 1 :] for tower in wanted for n in range(len(tower))}
    stacks = {tower[0]: tower[1:] for tower in towers}  # what is under each clear block
    while astray := [top for top, under in stacks.items() if under != below[top]]:
        ready = [b for b in astray if not below[b] or stacks.get(below[b][0]) == below[b][1:]]
        # One that covers a block of its own tower has to wait on the table in any plan.
        block = (
            ready[0]
            if ready
            else max(
                (b for b in astray if stacks[b]),
                key=lambda b: not {*stacks[b]}.isdisjoint(below[b]),
            )
        )
        under, stacks[block] = stacks[block], below[block] if ready else []
        yield ("unstack", block, under[0]) if under else ("pick-up", block)
        if under:
            stacks[under[0]] = under[1:]
        if stacks[block]:
            del stacks[below[block][0]]
        yield ("stack", block, below[block][0]) if stacks[block] else ("put-down", block)


def _positions(towers: list[list[str]]) -> list[Fact]:
    stacked: list[Fact] = [("on", *pair) for tower in towers for pair in pairwise(tower)]
    return stacked + [("ontable", tower[-1]) for tower in towers]


@cache
def _states_by_towers(size: int) -> dict[int, int]:
    """The Lah numbers."""
    return {k: comb(size - 1, k - 1) * factorial(size) // factorial(k) for k in range(1, size + 1)}


@cache
def _goals_by_ring(size: int) -> dict[int, int]:
    return {k: perm(size, k) // k * _states(size - k) for k in range(2, size + 1)}


def _states(size: int) -> int:
    return sum(_states_by_towers(size).values()) if size else 1


def _weighted(random: Random, weights: dict[int, int]) -> int:
    """Exact, where `Random.choices` would round the weights to floats."""
    ticket = random.randrange(sum(weights.values()))
    return next(choice for choice, weight in weights.items() if (ticket := ticket - weight) < 0)


GENERATOR = Generator(
    draw,
    "blocks",
    "the goal has blocks that stand on each other in a ring",
    OPTIMAL,
    existing=count,
)
