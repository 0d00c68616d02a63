"""Derived predicates: the least fixpoint, computed only around the fact that is asked for.

Within a stratum, a fact not yet settled counts as false, and whoever read it is tried again if it
turns out true (Liu and Smolka's local algorithm). Nothing in a stratum negates that stratum, so
this is exact, and a long chain of facts needs no deep recursion.

A fact is unknown if it does not follow for sure, and would if unknown conditions held. That is a
second fixpoint, over the facts that `possibly` names.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

from soundplan.pddl.formulas import Fact, Formula
from soundplan.pddl.strata import rules_by_predicate, stratify
from soundplan.pddl.task import Domain, Rule
from soundplan.pddl.trees import walk
from soundplan.semantics.compiler.scope import Scope, Test
from soundplan.semantics.world import Lookup, World

Compile = Callable[[Formula, Scope, bool], Test]
"""The compiler of conditions. It is an argument, because conditions call on rules in turn."""

POSSIBLY = "("  # before the name of a derived predicate; no predicate starts so


def possibly(fact: Fact) -> Fact:
    """The fact that holds unless the derived `fact` is surely false."""
    return (POSSIBLY + fact[0], *fact[1:])


@dataclass(slots=True)
class _Query:
    stratum: int
    current: Fact
    agenda: list[Fact]
    readers: dict[Fact, dict[Fact, None]] = field(default_factory=dict)


class _CompiledRule:
    def __init__(
        self, rule: Rule, domain: Domain, compile_condition: Compile, surely: bool
    ) -> None:
        self._scope, _ = Scope(domain).bind(rule.parameters)
        self._test = compile_condition(rule.body, self._scope, surely)
        self._weight = 4 + sum(1 for _ in walk(rule.body)) // 4
        types = enumerate((types for _, types in rule.parameters), 1)
        self._typed = [(place, Lookup(names)) for place, names in types if names != ("object",)]

    def proves(self, world: World, fact: Fact) -> bool:
        world.spend(self._weight)
        for place, lookup in self._typed:
            if fact[place] not in world.static[lookup][()]:
                return False
        return bool(self._test(world, self._scope.frame(fact[1:])))


class Derivation:
    """Callable with a world and a derived fact: whether the fact holds there."""

    def __init__(self, domain: Domain, compile_condition: Compile) -> None:
        self._domain, self._compile = domain, compile_condition
        self._strata = stratify(domain.rules)
        self._strata |= {POSSIBLY + name: ~stratum for name, stratum in self._strata.items()}
        self._compiled: dict[str, list[_CompiledRule]] = {}

    def __call__(self, world: World, fact: Fact) -> bool:
        if (known := world.derived.get(fact)) is not None:
            return known
        outer: _Query | None = world.query
        stratum = self._strata[fact[0]]
        if outer is not None and outer.stratum == stratum:
            if fact not in outer.readers:
                outer.readers[fact] = {}
                outer.agenda.append(fact)
            outer.readers[fact][outer.current] = None
            return False
        world.query = query = _Query(stratum, fact, [fact], {fact: {}})
        try:
            return self._settle(world, query, fact)
        finally:
            world.query = outer

    def _settle(self, world: World, query: _Query, asked: Fact) -> bool:
        while query.agenda:
            query.current = fact = query.agenda.pop()
            if fact not in world.derived and self._proves(world, fact):
                world.derived[fact] = True
                if fact == asked:
                    return True
                query.agenda += query.readers[fact]
        for fact in query.readers:
            world.derived.setdefault(fact, False)
        return False

    def _proves(self, world: World, fact: Fact) -> bool:
        if (rules := self._compiled.get(fact[0])) is None:
            name = fact[0].removeprefix(POSSIBLY)
            own, surely = rules_by_predicate(self._domain)[name], name == fact[0]
            rules = [_CompiledRule(rule, self._domain, self._compile, surely) for rule in own]
            self._compiled[fact[0]] = rules
        return any(rule.proves(world, fact) for rule in rules)
