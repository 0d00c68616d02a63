"""What no reachable state of a joint task can be like.

Three things are known, each by induction on the steps: pairs of literals that never hold together,
groups of which one always holds, and traps, which are sets of literals that no step can complete.
A set of literals is the bits of a number.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

from soundplan.authoring.comparing.proof.joint import Joint
from soundplan.authoring.comparing.proof.logic import (
    TRUE,
    Junction,
    Proposition,
    both,
    conjuncts,
    negated,
)
from soundplan.space.grounding.ground import atoms_of, bits_of
from soundplan.space.pairs import Transition, partners_of

_MOST_FACTS = 5000  # the time and the memory of their pairs grow as the square
_MOST_CASES = 2000  # that one condition is split into
_MOST_TRIES = 200  # at a group, from one fact


class _Way(NamedTuple):
    """A way for a literal to come true."""

    needs: int
    surely: int  # given beside it
    perhaps: int


class Invariants:
    """`check` is called as the work goes on, and may raise to stop it."""

    def __init__(self, joint: Joint, check: Callable[[], None]) -> None:
        self._joint, self._check = joint, check
        self._facts = (1 << 2 * len(joint.start)) - 1
        self._all = (1 << 2 * joint.size) - 1
        self._even = self._all // 3
        self._start = bits_of(2 * fact + (not holds) for fact, holds in enumerate(joint.start))
        self._clauses: list[int] = []  # of each, one literal holds
        self._partners = self._pairs()
        self._reached = self._all & ~bits_of(n for n, p in enumerate(self._partners) if not p)

    def clash(self, condition: Proposition) -> bool:
        """A quick test: whether the pairs alone rule out the literals of `condition`."""
        literals, allowed = self._literals(condition), self._reached
        for literal in literals:
            allowed &= self._partners[literal]
        return bool(bits_of(literals) & ~allowed)

    def rules_out(self, condition: Proposition, *, traps: bool) -> bool:
        """Whether it is proved that no reachable state meets `condition`."""
        if self.clash(condition):
            return True
        if traps and not self._clauses:
            self._clauses += self._groups
        cases: list[tuple[int, list[Proposition]]] = [(0, [condition])]
        for _ in range(_MOST_CASES):
            self._check()
            if case := self._narrowed(*cases.pop()):
                known, choices = case
                if choices:
                    first, *rest = sorted(choices, key=lambda choice: len(choice.parts))
                    cases += [(known, [part, *rest]) for part in first.parts]
                elif not (traps and self._trapped(known & self._facts)):
                    return False
            if not cases:
                return True
        return False

    def _pairs(self) -> list[int]:
        """The literals that may hold beside each. Nothing is known of those that are no facts."""
        joint, size = self._joint, 2 * len(self._joint.start)
        found = []
        if len(joint.start) <= _MOST_FACTS:
            found = partners_of(size, atoms_of(self._start), self._transitions(), self._check)
            found = [partners and partners | self._all & ~self._facts for partners in found]
        return found + [self._all] * (2 * joint.size - len(found))

    def _transitions(self) -> Iterator[Transition]:
        for move in self._joint.moves:
            self._check()
            takes = [literal ^ 1 for literal, when in move.gives.items() if when == TRUE]
            yield Transition(self._literals(both(*move.allowed)), [*move.gives], takes)

    def _literals(self, condition: Proposition) -> list[int]:
        """The literals of facts that it plainly needs."""
        size = 2 * len(self._joint.start)
        return [part for part in conjuncts(condition) if isinstance(part, int) and part < size]

    def _opposites(self, literals: int) -> int:
        return (literals & self._even) << 1 | literals >> 1 & self._even

    def _closure(self, known: int) -> int | None:
        """`known` with the literals that follow from it; None if they cannot all hold."""
        allowed, done = self._reached, 0
        while True:
            for literal in atoms_of(known & ~done):
                allowed &= self._partners[literal]
            allowed &= ~self._opposites(known)
            if known & ~allowed:
                return None
            done = known
            known |= self._opposites(self._all & ~allowed)
            for clause in self._clauses:
                if not (rest := clause & allowed):
                    return None
                if not rest & rest - 1:
                    known |= rest
            if known == done:
                return known

    def _narrowed(self, old: int, parts: list[Proposition]) -> tuple[int, list[Junction]] | None:
        """The literals of a case, and the choices that are still open in it."""
        known, choices, rules = old, [], self._joint.rules
        for part in parts:
            if isinstance(part, int):
                rule = part // 2 - len(self._joint.start)
                if 0 <= rule < len(rules) and not known >> part & 1:
                    parts.append(negated(rules[rule][1]) if part & 1 else rules[rule][1])
                known |= 1 << part
            elif part.every:
                parts += part.parts
            else:
                choices.append(part)
        if (closed := self._closure(known)) is None:
            return None

        def fails(option: Proposition) -> bool:
            return any(isinstance(p, int) and closed >> (p ^ 1) & 1 for p in conjuncts(option))

        return closed, [
            Junction(False, frozenset(option for option in choice.parts if not fails(option)))
            for choice in choices
            if not any(isinstance(option, int) and closed >> option & 1 for option in choice.parts)
        ]

    @cached_property
    def _ways(self) -> dict[int, list[_Way]]:
        found = defaultdict(list)
        for move in self._joint.moves:
            self._check()
            if not self.clash(allowed := both(*move.allowed)):
                needs, perhaps = bits_of(self._literals(allowed)), bits_of(move.gives)
                surely = bits_of(literal for literal, when in move.gives.items() if when == TRUE)
                for literal, when in move.gives.items():
                    more = 0 if when == TRUE else bits_of(self._literals(when))
                    if not (needs | more) >> literal & 1:
                        found[literal].append(_Way(needs | more, surely, perhaps))
        return found

    @cached_property
    def _groups(self) -> list[int]:
        """Sets of literals that exclude each other, and of which one always holds."""
        found: set[int] = set()
        for seed in (2 * fact for fact, holds in enumerate(self._joint.start) if holds):
            tries = [(1 << seed, self._facts & ~self._partners[seed] & ~(2 << seed), [seed])]
            for _ in range(_MOST_TRIES):
                if tries:
                    self._check()
                    found.update(self._grown(*tries.pop(), tries))
        return sorted(found)

    def _grown(
        self, group: int, rivals: int, members: list[int], tries: list[tuple[int, int, list[int]]]
    ) -> list[int]:
        """Whatever takes a member away must give another. A choice of that goes into `tries`."""
        for place, member in enumerate(members):
            for way in self._ways[member ^ 1]:
                if not way.surely & group:
                    options = [
                        (group | 1 << new, rivals & ~self._partners[new], new)
                        for new in atoms_of(way.surely & rivals)
                    ]
                    if len(options) != 1:
                        tries += [(g, r, [*members[place:], new]) for g, r, new in options]
                        return []
                    [(group, rivals, new)] = options
                    members.append(new)
        return [group]

    def _trapped(self, literals: int) -> bool:
        """Whether some of `literals` never all hold: at first they do not, and no step completes
        them. A cycle of blocks is one such set, though each pair of its facts is possible.
        """
        before = None
        while literals != before and literals & ~self._start:
            before = literals
            for literal in atoms_of(literals):
                if any(self._completes(way, literal, literals) for way in self._ways[literal]):
                    literals &= ~(1 << literal)
        if trapped := bool(literals & ~self._start):
            self._clauses.append(self._opposites(literals))
        return trapped

    def _completes(self, way: _Way, literal: int, literals: int) -> bool:
        if self._opposites(way.surely) & literals:
            return False
        self._check()
        return self._closure(way.needs | 1 << (literal ^ 1) | literals & ~way.perhaps) is not None
