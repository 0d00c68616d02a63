"""Problems of a made-up domain, and the search for a made-up domain that has good ones."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, repeat
from random import Random
from typing import Any

from soundplan.domains.generation.drafts import Draft, Sieve
from soundplan.domains.generation.reach import Reach
from soundplan.domains.generation.schemas import Invention, invent
from soundplan.pddl.errors import InputError
from soundplan.pddl.formulas import And, Atom, Fact
from soundplan.pddl.plans import Step
from soundplan.pddl.task import Task
from soundplan.space import StateSpace
from soundplan.verifier import state_space

SIZES = range(2, 7)
SIZE = 4
LENGTHS = range(6, 13)
LONGEST = 30

_MOST_STATES = 10_000
_MOST_INVENTIONS = 2000
_AUDITION = 6  # problems that a domain must give, with no more misses than that
_PATIENCE = 100


def novel_domain(seed: int, size: int, longest: int) -> Invention:
    """The seed's first domain that readily gives long problems, whose plans use every action."""
    rng = Random(f"novel {seed}")
    for number in range(_MOST_INVENTIONS):
        invention, trials = invent(rng), Random(f"novel {seed} {number}")
        plans, misses = list[Sequence[Step]](), 0
        while len(plans) < _AUDITION and misses <= len(plans) + 1:
            draft = _draw(invention, size, longest, trials)
            plans += [draft.plan] if draft and draft.plan else []
            misses += not draft
        used = {step.name for plan in plans for step in plan}
        if len(plans) == _AUDITION and len(used) == len(invention.domain.actions):
            return invention
    raise InputError(f"found no domain with plans of {longest} steps; ask for shorter ones")


def novel_drafts(
    invention: Invention, size: int, seed: int, sieve: Sieve, length: int | None
) -> Iterator[Draft]:
    assert length is not None
    rng = Random(f"novel {seed} {size} {length}")
    drawn = (_draw(invention, size, length, rng) for _ in repeat(None))
    return sieve.until_dry((d if d and sieve.admits(d.task) else None for d in drawn), _PATIENCE)


def _draw(invention: Invention, size: int, length: int, rng: Random) -> Draft | None:
    """A random start and a goal that is `length` steps from it, by exhaustive search."""
    task = Task(invention.domain, invention.problem(size, rng))
    space = state_space(task)
    reach = Reach(space, space.initial)
    nearer, ends = list[Hashable](), list[Hashable]()
    for node, depth in islice(reach, _MOST_STATES):
        if depth > length:
            break
        (ends if depth == length else nearer).append(node)
    if not ends:
        return None
    holders = _holders(space, nearer)
    for end in rng.sample(ends, min(len(ends), 10)):
        facts = sorted(f for f in space.state(end).facts if f[0] not in task.domain.static)
        goal = _fewest(rng.sample(facts, len(facts)), holders)
        if 2 <= len(goal) <= size + 2 and _interact(space, rng.sample(goal, len(goal))):
            atoms = tuple(Atom(fact[0], fact[1:]) for fact in sorted(goal))
            problem = replace(task.problem, goal=And(atoms))
            return Draft(Task(task.domain, problem), reach.way_to(end), True)
    return None


def _holders(space: StateSpace, nodes: Sequence[Any]) -> dict[Fact, set[int]]:
    found: dict[Fact, set[int]] = {}
    for number, node in enumerate(nodes):
        for fact in space.state(node).facts:
            found.setdefault(fact, set()).add(number)
    return found


def _fewest(facts: list[Fact], holders: dict[Fact, set[int]]) -> list[Fact]:
    """Two or more of a state's facts that no nearer state has all of, with none to spare."""
    for fact in list(facts):
        rest = [other for other in facts if other != fact]
        if len(rest) > 1 and not set.intersection(*(holders.get(f, set()) for f in rest)):
            facts = rest
    return facts


def _interact(space: StateSpace, goal: list[Fact]) -> bool:
    """Whether taking the shortest way to each goal in turn undoes one, or meets a dead end."""
    node = space.initial
    for fact in goal:
        for seen, (near, _) in enumerate(Reach(space, node)):
            if fact in space.state(near).facts:
                node = near
                break
            if seen > _MOST_STATES:
                return False
        else:
            return True
    return not space.state(node).facts.issuperset(goal)
