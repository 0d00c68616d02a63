"""Domains, problems and tasks, as immutable values."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property, wraps
from typing import Any, NamedTuple, TypeVar, TypeVarTuple

from soundplan.pddl.errors import Diagnostic
from soundplan.pddl.formulas import (
    TRUE,
    And,
    Atom,
    Continuous,
    Expression,
    Fact,
    Formula,
    Not,
    Timed,
    Typed,
    Update,
)
from soundplan.pddl.hierarchy import TypeHierarchy
from soundplan.pddl.numbers import Number
from soundplan.pddl.trees import conjuncts, effect_leaves


class Signature(NamedTuple):
    """The name and parameters of a predicate, a function or an action."""

    name: str
    parameters: tuple[Typed, ...] = ()


class Rule(NamedTuple):
    """One way for a derived predicate to hold."""

    predicate: str
    parameters: tuple[Typed, ...]
    body: Formula


class TimedLiteral(NamedTuple):
    """A change that the problem fixes in time. An `Update` assigns a number to a fluent."""

    time: Number
    literal: Atom | Not | Update


class Metric(NamedTuple):
    direction: str  # "minimize" or "maximize"
    expression: Expression


@dataclass(frozen=True, slots=True)
class Action:
    """The schema of an action, a process or an event.

    An action is durative if it has a `duration`, a condition on ?duration.
    """

    name: str
    parameters: tuple[Typed, ...] = ()
    precondition: Formula = TRUE
    effect: Formula = TRUE
    duration: Formula | None = None
    locals: tuple[Typed, ...] = ()  # PDDL 1.2's :vars, which the precondition binds

    @property
    def key(self) -> tuple[str, int]:
        """What tells it from other actions. In a lenient task, the name alone may not."""
        return self.name, len(self.parameters)


class Memoised:
    @cached_property
    def _memo(self) -> dict[Any, Any]:
        """The results of `memoised` functions of this value. It is never pickled."""
        return {}

    def __getstate__(self: Any) -> dict[str, Any]:
        return {f.name: getattr(self, f.name) for f in fields(self)}


M = TypeVar("M", bound=Memoised)
A = TypeVarTuple("A")
V = TypeVar("V")
_ABSENT = object()


def memoised(compute: Callable[[M, *A], V]) -> Callable[[M, *A], V]:
    """Keeps a function's results for as long as its first argument, such as a task, lives.

    Further arguments are positional and hashable. Threads that race all get the same result.
    """

    @wraps(compute)
    def cached(owner: M, *arguments: *A) -> V:
        key = (compute, *arguments) if arguments else compute
        value: V = owner._memo.get(key, _ABSENT)
        if value is _ABSENT:
            value = owner._memo.setdefault(key, compute(owner, *arguments))
        return value

    return cached


@dataclass(frozen=True)
class Domain(Memoised):
    name: str
    requirements: tuple[str, ...] = ()
    types: tuple[Typed, ...] = ()  # each with its parents
    constants: tuple[Typed, ...] = ()
    predicates: tuple[Signature, ...] = ()
    functions: tuple[Signature, ...] = ()
    actions: tuple[Action, ...] = ()
    rules: tuple[Rule, ...] = ()
    constraints: Formula = TRUE
    borrowed: tuple[str, ...] = ()  # objects that it uses, and that each problem must declare
    processes: tuple[Action, ...] = ()  # their effects are continuous
    events: tuple[Action, ...] = ()
    object_functions: frozenset[str] = frozenset()  # each is a predicate, with the value last

    @cached_property
    def schemas(self) -> tuple[Action, ...]:
        """Everything that has an effect: the actions, processes and events."""
        return self.actions + self.processes + self.events

    @cached_property
    def hybrid(self) -> bool:
        """Whether the domain is PDDL+: it has processes, events or continuous effects."""
        effects = [action.effect for action in self.actions if action.duration is not None]
        lasting = [part for part in conjuncts(And(tuple(effects))) if not isinstance(part, Timed)]
        leaves = effect_leaves(And(tuple(lasting)))
        return bool(self.processes or self.events) or Continuous in map(type, leaves)

    @cached_property
    def temporal(self) -> bool:
        return any(action.duration is not None for action in self.actions) or self.hybrid

    @cached_property
    def actions_by_name(self) -> dict[str, Action]:
        return {action.name: action for action in self.actions}

    @cached_property
    def actions_by_key(self) -> dict[tuple[str, int], Action]:
        return {action.key: action for action in self.actions}

    @cached_property
    def type_names(self) -> dict[str, None]:
        """The declared types, in their order."""
        return dict.fromkeys(["object", *(name for name, _ in self.types)])

    @cached_property
    def hierarchy(self) -> TypeHierarchy:
        return TypeHierarchy(self.types)

    @cached_property
    def derived(self) -> frozenset[str]:
        return frozenset(rule.predicate for rule in self.rules)

    @cached_property
    def static(self) -> frozenset[str]:
        """The predicates that no action or event changes and no rule derives."""
        leaves = [leaf for schema in self.schemas for leaf in effect_leaves(schema.effect)]
        atoms = [leaf.body if isinstance(leaf, Not) else leaf for leaf in leaves]
        changed = {atom.predicate for atom in atoms if isinstance(atom, Atom)}
        return frozenset(name for name, _ in self.predicates) - changed - self.derived


@dataclass(frozen=True)
class Problem:
    name: str
    domain_name: str
    objects: tuple[Typed, ...] = ()
    facts: tuple[Fact, ...] = ()
    values: tuple[tuple[Fact, Number], ...] = ()
    goal: Formula = TRUE
    timed_literals: tuple[TimedLiteral, ...] = ()
    constraints: Formula = TRUE
    metric: Metric | None = None
    requirements: tuple[str, ...] = ()
    object_functions: frozenset[str] = frozenset()  # the domain's, for writing their values

    @property
    def given_facts(self) -> tuple[Fact, ...]:
        """The facts that hold at first, and those that a timed literal adds."""
        timed = [atom.fact for _, atom in self.timed_literals if isinstance(atom, Atom)]
        return (*self.facts, *timed)


@dataclass(frozen=True)
class Task(Memoised):
    """A domain with one of its problems. Threads can share it."""

    domain: Domain
    problem: Problem
    warnings: tuple[Diagnostic, ...] = field(default=(), compare=False)
    domain_file: str | None = field(default=None, compare=False)  # its phrasing lies beside it
    domain_text: str | None = field(default=None, compare=False)  # as written, comments and all
    lenient: bool = field(default=False, compare=False)  # what is made from it is read so too
    spellings: Mapping[str, str] = field(default_factory=dict, compare=False)  # see spelling.py

    def __repr__(self) -> str:
        return f"<Task {self.problem.name} of {self.domain.name}>"

    @cached_property
    def actions(self) -> tuple[Signature, ...]:
        """The name and the parameters of each action."""
        return tuple(Signature(action.name, action.parameters) for action in self.domain.actions)

    @property
    def predicates(self) -> tuple[Signature, ...]:
        return self.domain.predicates

    @property
    def functions(self) -> tuple[Signature, ...]:
        return self.domain.functions

    @cached_property
    def objects(self) -> dict[str, tuple[str, ...]]:
        """Every constant and object, with its declared types."""
        return merge_declarations(self.domain.constants + self.problem.objects)

    @property
    def temporal(self) -> bool:
        """Whether the task's plans say when each step starts."""
        return self.domain.temporal or bool(self.problem.timed_literals)

    def members(self, types: str | tuple[str, ...]) -> tuple[str, ...]:
        """The objects that belong to any of `types`, in the order of their declaration."""
        wanted, fits = (types,) if isinstance(types, str) else types, self.domain.hierarchy.fits
        return tuple([name for name, own in self.objects.items() if fits(own, wanted)])


def merge_declarations(declarations: tuple[Typed, ...] | list[Typed]) -> dict[str, tuple[str, ...]]:
    """Names with their types. A name that is declared twice has the types of both."""
    merged = dict(declarations)
    if len(merged) < len(declarations):
        merged = {}
        for name, types in declarations:
            merged[name] = tuple(dict.fromkeys(merged.get(name, ()) + types))
    return merged
