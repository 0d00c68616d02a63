"""The space of a ground task, in which a state's facts are the bits of one number.

A node is that number as bytes, since an `int` with few bits set has a poor hash. In a numeric task
it is a pair of those bytes and the values of the fluents.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from soundplan.pddl.formulas import Fact
from soundplan.semantics.compiled import compile_task
from soundplan.semantics.constancy import tallies_of
from soundplan.semantics.world import State, World
from soundplan.space.derivation import Stratum
from soundplan.space.grounding.ground import Effect, Grounding, atoms_of, bits_of
from soundplan.space.matching import Check, Matcher, check_of, rest_of
from soundplan.space.numbers import TOTAL_BYTES, Numbers, Updates, Values

L = TypeVar("L")
_unpack = int.from_bytes


class _PackedEffect(NamedTuple):
    rest: Check | None  # of its condition
    adds: int
    deletes: int
    cost: int
    updates: Updates


class PackedSpace(Generic[L]):
    """`labels` stand for the grounding's moves among a node's successors."""

    def __init__(self, grounding: Grounding, labels: Sequence[L], tallies: bool) -> None:
        self._grounding, self._labels = grounding, labels
        self._facts = list(grounding.numbers)
        initial = compile_task(grounding.task).initial
        self._static = initial.facts.difference(self._facts)
        self._numbers = numbers = Numbers(grounding, tallies)
        self._rank = _rarity(grounding)
        self._strata = [Stratum(rules, self._rank) for rules in grounding.strata if rules]
        self._goal: Check = check_of(grounding.goal) if grounding.goal else lambda *_: False
        self._ambiguous = any(action.locals for action in grounding.task.domain.actions)
        self._size = grounding.atoms // 8 + 1 if tallies else len(self._facts) // 8 + 1
        self._size += TOTAL_BYTES if numbers.costs_only and numbers.fluents else 0
        self.initial = self.start = self._node(bits_of(grounding.start), numbers.start)
        conditions = [move.effect.condition for move in grounding.moves]
        self._is_strips = (
            numbers.costs_only
            and not (self._strata or self._ambiguous)
            and not any(move.conditional for move in grounding.moves)
            and not any(condition.choices for condition in conditions)
        )
        # What a node takes, roughly: its bytes, and the work to make it beside that in STRIPS.
        self.node_size = self._size + (0 if numbers.costs_only else 100 + 16 * len(numbers.fluents))
        self.work = 1 if self._is_strips else 4 + sum(map(len, grounding.strata)) // 50
        make = self._strips_move if self._is_strips else self._move
        self._matching = Matcher[Any](conditions, make, self._rank).matching

    def successors(self, node: Any) -> list[tuple[L, Any]]:
        if not self._is_strips:
            return self._successors(node)
        bits, size = _unpack(node), self._size
        return [
            (label, ((bits | touched) + shift).to_bytes(size))
            for label, touched, shift in self._matching(bits)
        ]

    def is_goal(self, node: Any) -> bool:
        if self._is_strips:
            return self._goal(_unpack(node), self._numbers.first_world)
        _, _, known, world = self._open(node)
        return self._goal(known, world)

    def state(self, node: Any) -> State:
        numbers = self._numbers
        facts = self._static.union(map(self._facts.__getitem__, self.atoms(node)))
        if not numbers.costs_only:
            return State(facts, numbers.of_state(node[1]))
        total = _unpack(node) >> self._grounding.atoms
        return State(facts, numbers.of_state(numbers.with_total(total)))

    def atoms(self, node: Any) -> list[int]:
        """The numbers of the facts that hold, derived ones aside."""
        return atoms_of(self.bits(node) & (1 << len(self._facts)) - 1)

    def bits(self, node: Any) -> int:
        """A bit for each fact that holds; above those, any tally."""
        return _unpack(node if self._numbers.costs_only else node[0])

    def node(self, state: State) -> Any:
        """The node of `state` in a space without tallies, or None if the grounding lacks it."""
        numbers, changing = self._grounding.numbers, state.facts - self._static
        if len(changing) + len(self._static) != len(state.facts) or not numbers.keys() >= changing:
            return None
        bits = bits_of(map(numbers.__getitem__, changing))
        values = self._numbers.packed(state.values, tallies_of(self._grounding.task))
        return None if values is None else self._node(bits, values)

    def _node(self, bits: int, values: Values) -> Any:
        packed = bits.to_bytes(self._size)
        return packed if self._numbers.costs_only else (packed, values)

    def _open(self, node: Any) -> tuple[int, Values, int, World]:
        """The node's bits and values, those bits with the derived facts, and a world of values."""
        numbers = self._numbers
        if numbers.costs_only:
            bits, values, world = _unpack(node), numbers.start, numbers.first_world
        else:
            bits, values, world = _unpack(node[0]), node[1], numbers.world(node[1])
        known = bits
        for stratum in self._strata:
            known = stratum.derive(known, world)
        return bits, values, known, world

    def _successors(self, node: Any) -> list[tuple[L, Any]]:
        bits, values, known, world = self._open(node)
        allowed = [m for m in self._matching(known) if not m[2].rest or m[2].rest(known, world)]
        if self._ambiguous:
            bindings = Counter(move[1] for move in allowed)
            allowed = [move for move in allowed if bindings[move[1]] == 1]
        found: list[tuple[L, Any]] = []
        numbers, size = self._numbers, self._size
        for label, _, (_, adds, deletes, cost, updates), conditional in allowed:
            for rest, more, fewer, extra, others in conditional(known) if conditional else ():
                if not rest or rest(known, world):
                    adds |= more
                    deletes |= fewer
                    cost += extra
                    updates += others
            # Adds win over deletes, so they go last.
            after = (((bits | deletes) ^ deletes | adds) + cost).to_bytes(size)
            if numbers.costs_only:
                found.append((label, after))
            elif (new := numbers.after(world, values, updates) if updates else values) is not None:
                found.append((label, (after, new)))
        return found

    def _strips_move(self, number: int) -> tuple[L, int, int]:
        """Setting the bits that a step touches, and then one addition, makes its successor."""
        effect = self._effect(self._grounding.moves[number].effect)
        return self._labels[number], effect.adds | effect.deletes, effect.cost - effect.deletes

    def _move(self, number: int) -> tuple[L, object, _PackedEffect, object]:
        step, effect, others = self._grounding.moves[number]
        conditional = None
        if others:
            conditions = [other.condition for other in others]
            conditional = Matcher(
                conditions, lambda n: self._effect(others[n]), self._rank
            ).matching
        return self._labels[number], step, self._effect(effect), conditional

    def _effect(self, effect: Effect) -> _PackedEffect:
        cost = self._numbers.cost(effect.updates) << self._grounding.atoms
        changes = bits_of(effect.adds), bits_of(effect.deletes)
        updates = self._numbers.prepared(effect.updates)
        return _PackedEffect(rest_of(effect.condition), *changes, cost, updates)


def _rarity(grounding: Grounding) -> list[float]:
    """For each atom, a guess at how often it holds: as often as those of its predicate at first."""
    facts: list[Fact] = list(grounding.numbers)
    possible = Counter(fact[0] for fact in facts)
    held = Counter(facts[number][0] for number in grounding.start)
    share = {name: (held[name] + 0.5) / count for name, count in possible.items()}
    # The last term breaks ties the same way in every condition, so that they share their forks.
    guesses = [share[fact[0]] for fact in facts] + [0.5] * (grounding.atoms - len(facts))
    return [guess + number * 1e-15 for number, guess in enumerate(guesses)]
