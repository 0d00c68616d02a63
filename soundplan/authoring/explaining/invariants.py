"""What holds in every state that steps can reach, proved by induction on the ground moves.

Conditions on numbers, derived facts and trajectory constraints are taken to be met. That can only
add states, so what is proved holds without them too.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from soundplan.pddl.formulas import Atom, Fact
from soundplan.pddl.task import Task
from soundplan.planner.resources import GaveUp, Resources
from soundplan.space.choosing import small_grounding
from soundplan.space.grounding.ground import Condition, Grounding, Move
from soundplan.space.groups import Group, Key, balanced_groups, keys_of
from soundplan.space.pairs import Pairs


class Exclusion(NamedTuple):
    """`facts` are all that `group` may ever have at `key`, and no two of them hold at once."""

    group: Group
    key: Key
    facts: frozenset[Fact]
    exact: bool  # whether one always holds


@dataclass(frozen=True)
class Proved:
    exclusions: list[Exclusion]
    possible: set[Fact]  # no other fact that steps may change ever holds
    permanent: list[Fact]  # true at first, and never deleted
    taken: set[tuple[str, int]]  # the keys of actions; no other is ever taken
    goal_is_out_of_reach: bool


def prove(task: Task, resources: Resources) -> Proved:
    """Raises `GaveUp` at a limit."""
    resources.check_time()
    if (grounding := small_grounding(task, resources.reserve)) is None:
        raise GaveUp("would have too many steps to go through")
    pairs, names = Pairs(grounding, resources.check_time), [*grounding.numbers]
    induction = _Induction(pairs.possible(), resources)
    candidates = dict(_candidates(task, names, induction.possible()))
    induction.prove({*candidates.values()})
    possible, start = induction.possible(), induction.start
    exclusions = [
        Exclusion(*place, frozenset(names[n] for n in facts & possible), induction.is_exact(facts))
        for place, facts in candidates.items()
        if facts in induction.proved and facts & possible
    ]
    goal = grounding.goal
    lacking = goal and {number for number in goal.needs if number < len(names)} - possible
    return Proved(
        exclusions,
        {names[number] for number in possible},
        [names[number] for number in sorted(start) if not any(induction.deleters([number]))],
        {(move.step.name, len(move.step.arguments)) for move in induction.moves()},
        bool(not goal or lacking or pairs.clash(goal) or induction.rules_out(goal)),
    )


def _candidates(
    task: Task, names: list[Fact], possible: set[int]
) -> Iterator[tuple[tuple[Group, Key], frozenset[int]]]:
    atoms = defaultdict[str, list[tuple[int, Atom]]](list)
    for number in sorted(possible):
        atoms[names[number][0]].append((number, Atom(names[number][0], names[number][1:])))
    for group in balanced_groups(task.domain):
        members = [member for predicate, _ in sorted(group) for member in atoms[predicate]]
        sets = defaultdict[Key, set[int]](set)
        for key, (number, _) in zip(keys_of(group, (a for _, a in members)), members, strict=True):
            sets[key].add(number)
        yield from (((group, key), frozenset(facts)) for key, facts in sets.items())


class _Induction:
    def __init__(self, grounding: Grounding, resources: Resources) -> None:
        self.start, self.proved = set(grounding.start), set[frozenset[int]]()
        self._check, self._moves = resources.check_time, grounding.moves
        self._live = set(range(len(self._moves)))
        self._sets = defaultdict[int, list[frozenset[int]]](list)  # the proved ones, by fact
        self._adding = defaultdict[int, list[int]](list)
        self._deleting = defaultdict[int, list[int]](list)
        for number, move in enumerate(self._moves):
            for effect in (move.effect, *move.conditional):
                for fact in effect.adds:
                    self._adding[fact].append(number)
                for fact in set(effect.deletes) - set(move.effect.adds):
                    self._deleting[fact].append(number)

    def moves(self) -> Iterator[Move]:
        return (self._moves[number] for number in self._live)

    def possible(self) -> set[int]:
        return self.start | {f for f, moves in self._adding.items() if self._live & {*moves}}

    def deleters(self, facts: Iterable[int]) -> Iterator[Move]:
        return self._among(self._deleting, facts)

    def prove(self, candidates: set[frozenset[int]]) -> None:
        """Each set that is proved rules out moves, and that may let another be proved."""
        while new := {facts for facts in candidates - self.proved if self._is_exclusive(facts)}:
            self.proved |= new
            for facts in new:
                for fact in facts:
                    self._sets[fact].append(facts)
            self._live -= {n for n in self._live if self.rules_out(self._moves[n].effect.condition)}

    def rules_out(self, condition: Condition) -> bool:
        sets = [facts for fact in set(condition.needs) for facts in self._sets[fact]]
        return len(set(sets)) < len(sets)

    def is_exact(self, facts: frozenset[int]) -> bool:
        """For an exclusive set: whether each effect that may delete its true fact adds another."""
        self._check()
        for move in self.deleters(facts):
            for effect in (move.effect, *move.conditional):
                held = facts & {*move.effect.condition.needs, *effect.condition.needs}
                may_empty = (held or facts).intersection(effect.deletes)
                if may_empty and facts.isdisjoint((*move.effect.adds, *effect.adds)):
                    return False
        return bool(facts & self.start)

    def _is_exclusive(self, facts: frozenset[int]) -> bool:
        """Whether a move adds just one of `facts`, and only where no other stays true."""
        self._check()
        for move in self._among(self._adding, facts):
            effects = (move.effect, *move.conditional)
            added = facts.intersection(fact for effect in effects for fact in effect.adds)
            for effect in effects:
                conditions = move.effect.condition, effect.condition
                held = facts.intersection(fact for one in conditions for fact in one.needs)
                if facts.isdisjoint(effect.adds) or len(held) > 1:
                    continue
                gone = {*move.effect.deletes, *effect.deletes}
                gone.update(fact for one in conditions for fact in one.forbids)
                if len(added) > 1 or not (held or facts) <= gone | added:
                    return False
        return len(facts & self.start) <= 1

    def _among(self, index: dict[int, list[int]], facts: Iterable[int]) -> Iterator[Move]:
        numbers = {number for fact in facts for number in index[fact]}
        return (self._moves[number] for number in numbers & self._live)
