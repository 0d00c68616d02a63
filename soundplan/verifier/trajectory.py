"""PDDL 3 constraints and preferences, followed state by state (Gerevini and Long 2005).

A constraint under `forall` is never expanded. Its monitor keeps the set of bindings under which
each condition holds, and after a step looks again only at those that the step's writes bear on.
"""

from collections import Counter, OrderedDict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

from soundplan.pddl.formulas import TRUE, Fact, Modal, Preference, Typed
from soundplan.pddl.numbers import Number
from soundplan.pddl.task import Domain, Task, memoised
from soundplan.pddl.trees import quantified
from soundplan.semantics.compiled import CompiledTask, compile_task
from soundplan.semantics.compiler.conditions import Solver, compile_solver
from soundplan.semantics.compiler.scope import Scope
from soundplan.semantics.operators import Schema
from soundplan.semantics.world import World
from soundplan.verifier.incremental.mentions import Key, Readers
from soundplan.verifier.incremental.satisfiers import Binding, Query, Satisfiers

# These look for the bindings that fail, and the others for those that hold.
_UNIVERSAL = ("at end", "always", "hold-during", "hold-after")
_TIMED = ("hold-during", "hold-after", "always-within")  # time alone can break these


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


@dataclass(frozen=True, slots=True)
class Constraint:
    modal: Modal
    variables: tuple[Typed, ...]
    owner: Owner | None  # None if it is a hard one
    queries: tuple[Query, ...]  # for each condition, then for all bindings
    keys: list[Key]  # what it mentions, if it looks at any state but the last


class Monitor:
    """One constraint in one run. `broken` grows as bindings fail for good."""

    def __init__(self, constraint: Constraint) -> None:
        self.constraint = constraint
        self.broken: dict[Binding, None] = {}
        self._conditions = [Satisfiers(query) for query in constraint.queries[:-1]]
        self._marked: set[Binding] = set()  # what is marked depends on the modality
        self._open: OrderedDict[Binding, tuple[Number, bool]] = OrderedDict()

    def note(self, fact: Fact) -> None:
        for condition in self._conditions:
            condition.note(fact)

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
                entered = first.update(world)[0]
                self._break([b for b in entered if b in self._marked])
                self._marked.update(entered)
            case "sometime-before":
                self._break([b for b in first.update(world)[0] if b not in self._marked])
                self._marked.update(self._conditions[1].update(world)[0])
            case _:  # sometime-after is always-within without a deadline
                self._await(world, span)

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
        self._monitors = [*map(Monitor, constraints_of(compiled.task))]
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

    def observe(self, world: World, span: Span, most: int) -> list[tuple[Constraint, Binding]]:
        """Take in a state. Gives the hard constraints that it breaks, each `most` times a run."""
        due = range(len(self._monitors)) if span.until is None else sorted(self._due)
        self._due, found = set(self._clocked), []
        for monitor in map(self._monitors.__getitem__, due):
            before = len(monitor.broken)
            monitor.observe(world, span)
            if before < min(most, len(monitor.broken)) and not monitor.constraint.owner:
                found += [(monitor.constraint, b) for b in islice(monitor.broken, before, most)]
        return found

    def evaluate(self, world: World, fluents: Iterable[Fact]) -> None:
        """Make each comparison on which a constraint that reads one of `fluents` now rests."""
        for number in {number for fluent in fluents for number in self._readers.of(fluent)}:
            for query in self._monitors[number].constraint.queries[:-1]:
                query.solve(world)

    def violations(self) -> Counter[str]:
        broken = {
            (owner, binding[: owner.outer])
            for monitor in self._monitors
            if (owner := monitor.constraint.owner)
            for binding in monitor.broken
        }
        return Counter(owner.name for owner, _ in broken)


@memoised
def constraints_of(task: Task) -> list[Constraint]:
    """The hard constraints, and the preferences that the metric counts."""
    return list(_constraints(compile_task(task)))


@memoised
def violation_solvers(domain: Domain, schema: Schema) -> list[tuple[str, Scope, Solver]]:
    """For each preference in the schema's condition, a search for the bindings that violate it."""
    scope = Scope(domain).bind(schema.parameters)[0]
    return [
        (part.name, scope, compile_solver(variables, part.body, scope, satisfied=False))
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
            wanted = modal.operator not in _UNIVERSAL
            queries = [Query(compiled, variables, part, wanted) for part in (*modal.parts, TRUE)]
            keys = [key for query in queries for key in query.keys if modal.operator != "at end"]
            yield Constraint(modal, variables, owner, tuple(queries), keys)
