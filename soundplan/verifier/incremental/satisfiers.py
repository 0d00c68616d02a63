"""The bindings that satisfy a condition, kept up to date from state to state."""

from collections.abc import Iterator
from functools import cached_property
from math import prod

from soundplan.pddl.formulas import Fact, Forall, Formula, Typed
from soundplan.pddl.trees import binding_of, substitute
from soundplan.semantics.compiled import CompiledTask
from soundplan.semantics.compiler.conditions import Solver, compile_solver
from soundplan.semantics.compiler.scope import Scope
from soundplan.semantics.world import World
from soundplan.verifier.incremental.mentions import Key, Mention, Pattern, mentions

Binding = tuple[str, ...]
Places = tuple[int, ...]  # some of a query's variables, by number
_FEW = 32  # bindings, which are as quickly solved afresh


class Query:
    """The bindings of `variables` under which `condition` is, or is not, `satisfied`."""

    def __init__(
        self,
        compiled: CompiledTask,
        variables: tuple[Typed, ...],
        condition: Formula,
        satisfied: bool,
    ) -> None:
        self._compiled, self._variables = compiled, variables
        self._condition, self._satisfied = condition, satisfied
        self._places = {name: place for place, (name, _) in enumerate(variables)}
        self._solvers: dict[Places, tuple[Scope, Solver]] = {}

    def solve(self, world: World, places: Places = (), objects: Binding = ()) -> list[Binding]:
        """Those that have `objects` in `places`."""
        rest = [place for place in range(len(self._variables)) if place not in places]
        if places not in self._solvers:
            scope = Scope(self._compiled.domain).bind([self._variables[p] for p in places])[0]
            variables = [self._variables[place] for place in rest]
            solver = compile_solver(variables, self._condition, scope, self._satisfied)
            self._solvers[places] = scope, solver
        scope, solver = self._solvers[places]
        world.work = 0  # the limit is for one formula
        found = solver(world, scope.frame(objects))
        if not places:
            return found
        order = [(*places, *rest).index(place) for place in range(len(self._variables))]
        return [tuple([(*objects, *others)[index] for index in order]) for others in found]

    def ground(self, objects: Binding) -> Formula:
        return substitute(self._condition, binding_of(self._variables, objects))

    @cached_property
    def is_small(self) -> bool:
        """Whether it is best solved whole, as it must be if one variable hides another."""
        size = prod(len(self._members(place)) for place in range(len(self._variables)))
        return size <= _FEW or len(self._places) < len(self._variables)

    @cached_property
    def keys(self) -> list[Key]:
        """All that the condition mentions, under any binding."""
        whole = Forall(self._variables, self._condition)
        return [mention.key({}) for mention in mentions(self._compiled.domain, [whole])]

    def touched(self, fact: Fact) -> Iterator[tuple[Places, Binding]]:
        """The partial bindings under which the condition mentions `fact`."""
        for _, head, terms in self._mentions.get(fact[0], ()):
            key = head.key(fact, self._compiled.static) if isinstance(head, Pattern) else fact
            if key is not None and (chosen := self._match(terms, key[1:])) is not None:
                places = tuple(sorted(chosen))
                yield places, tuple([chosen[place] for place in places])

    def _match(self, terms: tuple[str, ...], objects: Binding) -> dict[int, str] | None:
        chosen: dict[int, str] = {}
        for term, name in zip(terms, objects, strict=False):
            if (place := self._places.get(term)) is None:
                if term != name:
                    return None
            elif chosen.setdefault(place, name) != name or name not in self._members(place):
                return None
        return chosen

    def _members(self, place: int) -> dict[str, None]:
        return self._compiled.static.members(self._variables[place].types)

    @cached_property
    def _mentions(self) -> dict[str, list[Mention]]:
        found: dict[str, list[Mention]] = {}
        for mention in mentions(self._compiled.domain, [self._condition]):
            head = mention.head
            found.setdefault(head.name if isinstance(head, Pattern) else head, []).append(mention)
        return found


class Satisfiers:
    """The answer to a query in one run, as of the last `update`."""

    def __init__(self, query: Query) -> None:
        self._query = query
        self.holding: dict[Binding, None] = {}
        self._stale: set[tuple[Places, Binding]] = {_ALL}
        self._indexes: dict[Places, dict[Binding, dict[Binding, None]]] = {}

    def note(self, fact: Fact) -> None:
        """Take in a write."""
        if _ALL not in self._stale:
            self._stale.update([_ALL] if self._query.is_small else self._query.touched(fact))

    def update(self, world: World) -> tuple[list[Binding], list[Binding]]:
        """The bindings that have come to hold since the last time, and those that no longer do."""
        entered, left = [], []
        for places, objects in [_ALL] if _ALL in self._stale else sorted(self._stale):
            now = dict.fromkeys(self._query.solve(world, places, objects))
            new = [binding for binding in now if binding not in self.holding]
            gone = [binding for binding in self._held(places, objects) if binding not in now]
            for binding in gone:
                del self.holding[binding]
            self.holding.update(dict.fromkeys(new))
            for indexed, index in self._indexes.items():
                for binding in gone:
                    del index[_part(binding, indexed)][binding]
                for binding in new:
                    index.setdefault(_part(binding, indexed), {})[binding] = None
            entered += new
            left += gone
        self._stale.clear()
        return entered, left

    def _held(self, places: Places, objects: Binding) -> dict[Binding, None]:
        if not places:
            return self.holding
        if places not in self._indexes:
            index = self._indexes[places] = {}
            for binding in self.holding:
                index.setdefault(_part(binding, places), {})[binding] = None
        return self._indexes[places].get(objects, {})


_ALL: tuple[Places, Binding] = ((), ())


def _part(binding: Binding, places: Places) -> Binding:
    return tuple([binding[place] for place in places])
