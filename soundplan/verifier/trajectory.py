"""PDDL 3 constraints and preferences, followed state by state (Gerevini and Long 2005).

A constraint under `forall` is never expanded. Its monitor keeps the set of bindings under which
each condition holds, and after a step looks again only at those that the step's writes bear on.

An unknown condition is read in the way that is worst for the plan. A preference that may rest on
one has a second monitor, which reads it in the best way. If they differ, its count is unknown.
"""

from collections import Counter, OrderedDict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice, starmap
from typing import Any, NamedTuple

from soundplan.pddl.formulas import TRUE, Fact, Modal, Not, Preference, Typed
from soundplan.pddl.numbers import Number
from soundplan.pddl.task import Domain, memoised
from soundplan.pddl.trees import binding_of, quantified, substitute
from soundplan.semantics.compiled import CompiledTask
from soundplan.semantics.compiler.conditions import Solver, compile_solver
from soundplan.semantics.compiler.scope import Scope
from soundplan.semantics.operators import Schema
from soundplan.semantics.unknowns import known, may_be_unknown, why_unknown
from soundplan.semantics.world import World
from soundplan.verifier.incremental.mentions import Key, Readers
from soundplan.verifier.incremental.satisfiers import Binding, Query, Satisfiers

# These look for the bindings that fail, and the others for those that hold.
_UNIVERSAL = ("at end", "always", "hold-during", "hold-after")
_TIMED = ("hold-during", "hold-after", "always-within")  # time alone can break these
_TRIGGERED = ("at-most-once", "sometime-before", "sometime-after", "always-within")

Violations = dict[tuple[str, bool], int]
"""How often each preference is violated: by its name, and whether that is for sure."""


class Span(NamedTuple):
    """How long a state lasts. In PDDL+ that may be an instant, or an open interval."""

    time: Any  # a number, which in PDDL+ may be inexact
    until: Any  # None for the last state
    opens: bool = False  # whether it begins just after `time`
    passing: bool = False  # whether another state takes its place at the same instant


@dataclass(frozen=True, slots=True)
class Owner:
    """The preference that a constraint is part of. It counts once for each `outer` binding."""

    name: str
    number: int
    outer: int  # how many of the variables are quantified outside it


class Breach(NamedTuple):
    modal: Modal  # with objects for its variables
    doubt: str  # if one of its conditions was unknown, why


@dataclass(frozen=True, slots=True)
class Constraint:
    modal: Modal
    variables: tuple[Typed, ...]
    owner: Owner | None  # None if it is a hard one
    queries: tuple[Query, ...]  # for each condition, then for all bindings
    keys: list[Key]  # what it mentions, if it looks at any state but the last
    hopeful: bool = False  # whether no reading of its unknowns is better for the plan
    unknown: tuple[Query, ...] = ()  # for each condition, the bindings under which it is unknown


class Monitor:
    """One constraint in one run. `broken` grows as bindings fail for good."""

    def __init__(self, constraint: Constraint) -> None:
        self.constraint = constraint
        self.broken: dict[Binding, None] = {}
        self._conditions = [Satisfiers(query) for query in constraint.queries[:-1]]
        self._unknown = [Satisfiers(query) for query in constraint.unknown]
        self._doubts: dict[Binding, str] = {}
        self._marked: set[Binding] = set()  # what is marked depends on the modality
        self._ended: set[Binding] = set()  # for at-most-once
        self._open: OrderedDict[Binding, tuple[Number, bool]] = OrderedDict()

    def note(self, fact: Fact) -> None:
        for condition in self._conditions + self._unknown:
            condition.note(fact)

    def breach(self, objects: Binding) -> Breach:
        modal = substitute(self.constraint.modal, binding_of(self.constraint.variables, objects))
        return Breach(modal, self._doubts.get(objects, ""))

    def note_doubts(self, domain: Domain, world: World) -> None:
        """Keep why a condition is unknown, since it may be known by the time of a breach."""
        for place, unknown in enumerate(self._unknown):
            for objects in unknown.update(world)[0]:
                if objects not in self._doubts:
                    condition = self.breach(objects).modal.parts[place]
                    self._doubts[objects] = why_unknown(domain, condition, world)

    def observe(self, world: World, span: Span) -> None:
        modal, first = self.constraint.modal, self._conditions[0]
        time, until, opens, _ = span
        match modal.operator:
            case "at end" | "always" | "hold-during" | "hold-after":
                if _is_bound(modal, span):
                    self._break(first.update(world)[0])
            case "sometime" | "within":
                if not modal.times or (time, opens) <= (modal.times[0], False):
                    self._marked.update(first.update(world)[0])
                if until is None:
                    every = self.constraint.queries[-1].solve(world)
                    self._break([b for b in every if b not in self._marked])
            case "at-most-once":
                self._count_runs(world)
            case "sometime-before":
                self._break([b for b in first.update(world)[0] if b not in self._marked])
                self._marked.update(self._conditions[1].update(world)[0])
            case _:  # sometime-after is always-within without a deadline
                self._await(world, span)

    def _count_runs(self, world: World) -> None:
        """An unknown condition may change unseen, so at worst it has held twice at once."""
        starts, ends = self._conditions[0], self._conditions[-1]
        entered, left = starts.update(world)
        if ends is not starts:
            left = ends.update(world)[1]
            self._break(
                [b for b in entered + left if b in starts.holding and b not in ends.holding]
            )
        self._break([b for b in entered if b in self._ended])
        self._marked.update(entered)
        self._ended.update(self._marked.intersection(left))

    def _await(self, world: World, span: Span) -> None:
        (trigger, response), now = self._conditions, (span.time, span.opens)
        triggered, (answered, lapsed) = trigger.update(world)[0], response.update(world)
        for binding in (*triggered, *lapsed):
            if binding in trigger.holding and binding not in response.holding:
                self._open.setdefault(binding, now)
        for patience in self.constraint.modal.times:
            cutoff = span.time - patience, span.opens
            while self._open and next(iter(self._open.values())) < cutoff:
                self.broken[self._open.popitem(last=False)[0]] = None
        for binding in answered:
            self._open.pop(binding, None)
        if span.until is None:
            self._break([*self._open])

    def _break(self, bindings: list[Binding]) -> None:
        if bindings:
            self.broken.update(dict.fromkeys(bindings))


def _is_bound(modal: Modal, span: Span) -> bool:
    """Whether a constraint that asks for its condition in some states asks for it in this one."""
    time, until, _, passing = span
    if not modal.times:
        return until is None or modal.operator == "always"
    # Accounts of hold-after differ. Needing every state from its time on satisfies them all.
    start, *end = modal.times
    if time < start:
        return until is None or start < until
    return not passing if time == start else not end or time < end[0]


class Trajectory:
    """The monitors of one run."""

    def __init__(self, compiled: CompiledTask) -> None:
        self._domain = compiled.domain
        self._monitors = [*map(Monitor, constraints_of(compiled))]
        self._readers = Readers[int](compiled.static)
        self._clocked = []
        for number, monitor in enumerate(self._monitors):
            self._readers.add(number, monitor.constraint.keys)
            if monitor.constraint.modal.operator in _TIMED:
                self._clocked.append(number)
        self._due = set(range(len(self._monitors)))

    def note(self, written: Iterable[Fact]) -> None:
        for fact in written if self._readers else ():
            for number in self._readers.of(fact):
                self._monitors[number].note(fact)
                self._due.add(number)

    def observe(self, world: World, span: Span, most: int) -> list[Breach]:
        """Take in a state. Gives the hard constraints that it breaks, each `most` times a run."""
        due = range(len(self._monitors)) if span.until is None else sorted(self._due)
        self._due, found = set(self._clocked), list[Breach]()
        for monitor in map(self._monitors.__getitem__, due):
            before = len(monitor.broken)
            monitor.observe(world, span)
            if world.met_undefined:
                monitor.note_doubts(self._domain, world)
            if before < min(most, len(monitor.broken)) and not monitor.constraint.owner:
                found += map(monitor.breach, islice(monitor.broken, before, most))
        return found

    def evaluate(self, world: World, fluents: Iterable[Fact]) -> None:
        """Make each comparison on which a constraint that reads one of `fluents` now rests."""
        for number in {number for fluent in fluents for number in self._readers.of(fluent)}:
            for query in self._monitors[number].constraint.queries[:-1]:
                query.solve(world)

    def violations(self) -> Violations:
        surely: dict[tuple[Owner, Binding], bool] = {}
        for monitor in self._monitors:
            if owner := monitor.constraint.owner:
                for binding in monitor.broken:
                    key = owner, binding[: owner.outer]
                    surely[key] = surely.get(key) or monitor.constraint.hopeful
        return Counter((owner.name, sure) for (owner, _), sure in surely.items())


@memoised
def constraints_of(compiled: CompiledTask) -> list[Constraint]:
    """The hard constraints, and the preferences that the metric counts."""
    return list(_constraints(compiled))


@memoised
def violation_solvers(domain: Domain, schema: Schema) -> list[tuple[str, Scope, Solver, Solver]]:
    """For each preference in the condition: searches for where it fails, and is unknown."""
    scope = Scope(domain).bind(schema.parameters)[0]
    return [
        (
            part.name,
            scope,
            compile_solver(variables, part.body, scope, satisfied=False),
            compile_solver(variables, known(part.body), scope, satisfied=False),
        )
        for variables, part in quantified(schema.condition)
        if isinstance(part, Preference)
    ]


def _constraints(compiled: CompiledTask) -> Iterator[Constraint]:
    problem = compiled.task.problem
    soft_goals = [
        (outer, Preference(part.name, Modal("at end", (), (part.body,))))
        for outer, part in quantified(problem.goal)
        if isinstance(part, Preference)
    ]
    parts = [
        *quantified(compiled.domain.constraints),
        *quantified(problem.constraints),
        *soft_goals,
    ]
    for number, (outer, part) in enumerate(parts):
        owner = Owner(part.name, number, len(outer)) if isinstance(part, Preference) else None
        if owner and owner.name not in compiled.preferences:
            continue
        body = part.body if isinstance(part, Preference) else part
        for variables, modal in quantified(body, outer):
            assert isinstance(modal, Modal), "the reader allows nothing else here"
            yield from _readings(compiled, modal, variables, owner)


def _readings(
    compiled: CompiledTask, modal: Modal, variables: tuple[Typed, ...], owner: Owner | None
) -> Iterator[Constraint]:
    """The worst reading of a constraint and, for a preference that has another, the best."""
    query, kind = partial(Query, compiled, variables), modal.operator
    doubtful = not compiled.task.lenient and may_be_unknown(compiled.domain, modal)
    # The bindings under which a condition is not satisfied include those where it is unknown.
    worst = [(part, kind not in _UNIVERSAL) for part in modal.parts]
    if doubtful and kind in _TRIGGERED:
        worst = [(Not(modal.parts[0]), False), worst[-1]]
    queries = (*starmap(query, worst), query(TRUE, True))
    keys = [key for one in queries for key in one.keys if kind != "at end"]
    if not owner:
        named = modal.parts if doubtful and kind not in _UNIVERSAL else ()
        unknown = tuple(query(known(part), False) for part in named)
        yield Constraint(modal, variables, None, queries, keys, unknown=unknown)
        return
    yield Constraint(modal, variables, owner, queries, keys, hopeful=not doubtful)
    if doubtful:
        best = [query(Not(part), not satisfied) for part, satisfied in worst]
        yield Constraint(modal, variables, owner, (*best, queries[-1]), keys, hopeful=True)
