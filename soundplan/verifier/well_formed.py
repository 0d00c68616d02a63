"""The check of a state that comes from outside.

A misspelt fact would satisfy every negated condition on the right one, and a task's indexes hold
only its own static facts. So a state is read as an :init is, unless all its parts are known.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Set
from dataclasses import replace
from fractions import Fraction
from typing import Any

from soundplan.pddl.errors import InputError
from soundplan.pddl.formulas import TOTAL_COST, Atom, Fact, Fluent, Typed, Update
from soundplan.pddl.reader.data import with_init
from soundplan.pddl.task import Domain, Signature, Task, memoised
from soundplan.pddl.trees import branches
from soundplan.semantics.compiled import compile_task
from soundplan.semantics.world import State
from soundplan.wording import shorten

_MOST_KNOWN = 2**18  # facts, beyond those of the problem


class StateChecker:
    """What is known to be well formed in one task."""

    def __init__(self, task: Task) -> None:
        self.compiled = compiled = compile_task(task)
        self._static = self._static_part(compiled.initial.facts)
        self._facts = set(compiled.initial.facts)
        self._fluents = {fluent for fluent, _ in compiled.initial.values}
        self._required = self._fluents & {TOTAL_COST.fact}  # which is 0 unless it is given
        self._last = compiled.initial  # a search asks about one state many times in a row
        self._other: StateChecker | None = None  # for the latest static facts that were not ours

    def check(self, state: State) -> tuple["StateChecker", State]:
        """`state` as the verifier keeps states, and the checker whose task can run it."""
        if self._knows(state):
            return self, state
        if (other := self._other) and other._knows(state):
            return other, state
        read = StateChecker(_read(self.compiled.task, state))
        state = read.compiled.initial
        if read._static != self._static:
            if not other or read._static != other._static:
                self._other = other = read
        else:
            other = self
        other.trust(state.facts, read._fluents)
        return other, state

    def trust(self, facts: Iterable[Fact], fluents: Iterable[Fact]) -> None:
        """These came from a step, or were read."""
        if len(self._facts) > _MOST_KNOWN + len(self.compiled.initial.facts):
            self._facts = set(self.compiled.initial.facts)
        self._facts.update(facts)
        self._fluents.update(fluents)

    def _knows(self, state: Any) -> bool:
        if state is self._last:
            return True
        if not isinstance(state, State) or {*map(type, state)} != {frozenset}:
            return False
        if not self._static <= state.facts <= self._facts:
            return False
        if state.values or self._required:
            try:
                values = dict(state.values)
            except (TypeError, ValueError):
                return False
            if not (
                len(values) == len(state.values)
                and self._required <= values.keys() <= self._fluents
                and {*map(type, values.values())} <= {int, Fraction}
            ):
                return False
        if functions := self.compiled.domain.object_functions:
            terms = Counter(fact[:-1] for fact in state.facts if fact[0] in functions)
            if terms.total() > len(terms):
                return False
        self._last = state
        return True

    def _static_part(self, facts: Set[Fact]) -> frozenset[Fact]:
        static = self.compiled.domain.static
        return frozenset([fact for fact in facts if fact[0] in static])


@memoised
def state_checker(task: Task) -> StateChecker:
    return StateChecker(task)


def _read(task: Task, state: Any) -> Task:
    if not isinstance(state, State):
        raise InputError(f"expected a State, found {shorten(repr(state))}")
    read = with_init(replace(task, domain=_widened(task.domain)), state.facts, state.values)
    return replace(read, domain=task.domain)


@memoised
def _widened(domain: Domain) -> Domain:
    """A variable may have a wider type than its place in an effect, and states show that."""
    wider: dict[tuple[type, str, int], tuple[str, ...]] = defaultdict(tuple)
    for action in domain.actions:
        for variables, _, leaves in branches(action.effect, action.parameters + action.locals):
            types = dict(variables)
            assigned = [
                u.fluent for u in leaves if isinstance(u, Update) and u.operator == "assign"
            ]
            for node in (*leaves, *assigned):
                if isinstance(node, Atom | Fluent):
                    for place, term in enumerate(node.terms):
                        wider[type(node), node.fact[0], place] += types.get(term, ())

    def widened(signature: Signature, kind: type) -> Signature:
        parameters = []
        for place, (name, own) in enumerate(signature.parameters):
            used = wider[kind, signature.name, place]
            more = [one for one in used if not domain.hierarchy.fits((one,), own)]
            parameters.append(Typed(name, (*own, *dict.fromkeys(more))))
        return signature._replace(parameters=tuple(parameters))

    return replace(
        domain,
        predicates=tuple(widened(predicate, Atom) for predicate in domain.predicates),
        functions=tuple(widened(function, Fluent) for function in domain.functions),
    )
