"""The objects of a state that declares none. Each has the types of the places where it stands."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Set
from itertools import chain
from operator import itemgetter
from typing import NamedTuple

from soundplan.guard.decision import Unfit
from soundplan.pddl.formulas import Atom, Exists, Fact, Fluent, Forall, Node, Typed
from soundplan.pddl.task import Domain, Problem, Task
from soundplan.pddl.trees import children
from soundplan.pddl.writer import write_type
from soundplan.semantics.world import Lookup, StaticIndexes

Types = tuple[str, ...]
_Place = tuple[str, int]  # a predicate or function, and a position in its facts


class _Indexed(NamedTuple):
    """Indexes that hold for these facts and fluents, if a call's objects stand among them."""

    facts: frozenset[Fact]
    fluents: frozenset[Fact]
    standing: Mapping[Types, set[str]]
    indexes: StaticIndexes


class Ranges:
    """Which objects the quantifiers and rules of a policy range over."""

    def __init__(self, domain: Domain) -> None:
        self._domain = domain
        self._places = {
            (name, place): types
            for name, parameters in (*domain.predicates, *domain.functions)
            for place, (_, types) in enumerate(parameters, 1)
        }
        self._ranges: set[Types] = set()
        self._last: _Indexed | None = None  # numbers change between calls more often than facts do
        # The places in which a variable stands whose type is not one that the place tells.
        self._narrowed: dict[_Place, set[Types]] = defaultdict(set)
        for action in domain.actions:
            self._note(action.precondition, action.locals)
            self._note(action.effect, action.locals)
        for rule in domain.rules:
            self._note(rule.body, rule.parameters)
        self._note(domain.constraints, ())

    def indexes(self, facts: Set[Fact], fluents: Set[Fact], called: list[Typed]) -> StaticIndexes:
        """With the objects of each range, among those of the facts and fluents, and of the call."""
        last = self._last
        is_same = last and last.facts == facts and last.fluents == fluents
        if last and is_same and _all_stand(called, last.standing):
            return last.indexes
        indexes = StaticIndexes(Task(self._domain, Problem("", "", facts=tuple(facts))))
        if not self._ranges:
            return indexes
        by_name, standing = defaultdict(list), defaultdict[Types, set[str]](set)
        for atom in chain(facts, fluents):
            by_name[atom[0]].append(atom)
        for (name, place), types in self._places.items():
            standing[types].update(map(itemgetter(place), by_name[name]))
        for name, types in self._domain.constants:
            for one in types:
                standing[one,].add(name)
        standing["object",].update(self._domain.borrowed)
        is_of_state_alone = _all_stand(called, standing)
        for name, types in called:
            standing[types].add(name)
        members = {
            wanted: {*chain(*(v for types, v in standing.items() if self._is(types, wanted)))}
            for wanted in self._ranges
        }
        for name, wanted in self._in_doubt(by_name, standing, members):
            raise Unfit(f"the state does not tell whether {name!r} is of type {write_type(wanted)}")
        for types, names in members.items():
            indexes[Lookup(types)] = {(): dict.fromkeys(sorted(names))}
        if is_of_state_alone:
            self._last = _Indexed(frozenset(facts), frozenset(fluents), standing, indexes)
        return indexes

    def _in_doubt(
        self,
        by_name: Mapping[str, list[Fact]],
        standing: Mapping[Types, set[str]],
        members: Mapping[Types, set[str]],
    ) -> Iterator[tuple[str, Types]]:
        """Left out of a quantifier, such an object could hide the fact that forbids a call."""
        overlap = self._domain.hierarchy.overlap
        for (name, place), ranges in self._narrowed.items():
            for wanted in ranges:
                others = (v for types, v in standing.items() if not overlap(types, wanted))
                unsure = {atom[place] for atom in by_name[name]} - members[wanted]
                yield from ((one, wanted) for one in sorted(unsure.difference(*others)))

    def _is(self, place: Types, wanted: Types) -> bool:
        """Whether whatever can stand in `place` is of the `wanted` types."""
        return all(self._domain.hierarchy.fits((one,), wanted) for one in place)

    def _note(self, node: Node, variables: tuple[Typed, ...]) -> None:
        variables += node.variables if isinstance(node, Forall | Exists) else ()
        self._ranges.update(types for _, types in variables)
        if isinstance(node, Atom | Fluent) and node.fact[0] not in self._domain.derived:
            for place, wanted in enumerate(map(dict(variables).get, node.terms), 1):
                if wanted and not self._is(self._places[node.fact[0], place], wanted):
                    self._narrowed[node.fact[0], place].add(wanted)
        for child in children(node):
            self._note(child, variables)


def _all_stand(called: Iterable[Typed], standing: Mapping[Types, set[str]]) -> bool:
    return all(name in standing.get(types, ()) for name, types in called)
