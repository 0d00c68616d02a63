"""A task made ready to run, and the steps that it allows. A step is grounded when it is needed."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from itertools import count, product
from math import prod
from typing import Any

from soundplan.pddl.cache import Cache
from soundplan.pddl.errors import InputError
from soundplan.pddl.features import timed_parts
from soundplan.pddl.formulas import (
    TOTAL_COST,
    TRUE,
    And,
    Expression,
    Fact,
    Formula,
    Measure,
    Modal,
    Or,
    Typed,
)
from soundplan.pddl.numbers import Number
from soundplan.pddl.plans import Step, Unreadable
from soundplan.pddl.task import Action, Domain, Memoised, Task, memoised
from soundplan.pddl.trees import binding_of, walk
from soundplan.semantics.compiler.conditions import compile_condition
from soundplan.semantics.compiler.expressions import Value, compile_expression
from soundplan.semantics.compiler.scope import Scope
from soundplan.semantics.operators import Operator, Schema, grounding
from soundplan.semantics.world import Change, EffectError, Lookup, State, StaticIndexes, World

NEVER = Operator(Schema(Domain(""), (), Or()))
"""The operator of a malformed step, which is never allowed."""

_Call = tuple[Any, ...]
"""The name in a step, and then the types of each argument: None for what is no object."""


class CompiledTask(Memoised):
    def __init__(self, task: Task, once: bool = False) -> None:
        self.task, self.domain, self.once = task, task.domain, once  # for a single plan
        self.static = StaticIndexes(task)
        self.grounded = grounding(task.domain)
        self.schema_of = partial(_schema_of, _schemas(task.domain), task.objects)
        ground = partial(_operator, self.grounded, self.schema_of)
        self.operators = Cache(ground, weight=_weight, capacity=2**20)
        self.goal = Operator(Schema(task.domain, (), task.problem.goal))
        values = dict(task.problem.values)
        if (TOTAL_COST.function, ()) in task.domain.functions:
            values.setdefault(TOTAL_COST.fact, 0)
        self.initial = State(frozenset(task.problem.facts), frozenset(values.items()))
        metric = task.problem.metric
        measures = [n for n in walk(metric.expression) if isinstance(n, Measure)] if metric else []
        self.preferences = {measure.preference for measure in measures} - {""}  # those that count
        constrained = task.domain.constraints != TRUE or task.problem.constraints != TRUE
        self.temporal = task.temporal
        self.plain = not (constrained or self.preferences or self.temporal)

    def start(self, state: State | None = None) -> World:
        return World(state or self.initial, self.static)

    def action(self, step: Step | Unreadable) -> Action | None:
        """The action that `step` names, if it gives it objects of the right number and types."""
        if isinstance(step, Unreadable):
            return None
        return _action(self.domain, (step.name, *map(self.task.objects.get, step.arguments)))

    def schema(self, action: Action) -> Schema:
        """The compiled schema of an action that takes no time."""
        return _schema(self.domain, action.key)

    def holds(self, formula: Formula, world: World) -> bool:
        """Whether a ground formula holds. It is compiled each time, so ask only once."""
        scope = Scope(self.domain)
        return bool(compile_condition(formula, scope)(world, scope.frame()))

    def evaluate(self, expression: Expression, world: World) -> Number | None:
        scope = Scope(self.domain)
        return compile_expression(expression, scope)(world, scope.frame())

    def bindings(
        self, variables: Sequence[Typed], outer: Mapping[str, str], world: World
    ) -> Iterator[dict[str, str]]:
        """`outer` extended in every way that the types of `variables` allow."""
        members = [self.static[Lookup(types)][()] for _, types in variables]
        world.spend(10 * prod(map(len, members)))  # walking a formula is slower than running it
        return ({**outer, **binding_of(variables, objects)} for objects in product(*members))

    @cached_property
    def has_deadlines(self) -> bool:
        constraints = And((self.domain.constraints, self.task.problem.constraints))
        return any(isinstance(node, Modal) and node.times for node in walk(constraints))

    @cached_property
    def metric(self) -> Value | None:
        """The compiled metric, which is ground and so needs no frame."""
        metric = self.task.problem.metric
        return compile_expression(metric.expression, Scope(self.domain)) if metric else None


@memoised
def compile_task(task: Task) -> CompiledTask:
    return CompiledTask(task)


def compile_for_plan(task: Task) -> CompiledTask:
    """Most tasks meet one plan only, so nothing is kept until a second comes.

    A task and its kept `CompiledTask` refer to each other, so freeing them takes the collector.
    """
    return compile_task(task) if next(_plans_met(task)) else CompiledTask(task, once=True)


@memoised
def _plans_met(task: Task) -> Iterator[int]:
    return count()


def transitions(
    compiled: CompiledTask, world: World
) -> Iterator[tuple[Step, Change, dict[Fact, Number]]]:
    """Each step that can be taken, with its change and the new values of its fluents."""
    for action in compiled.domain.actions:
        world.work = 0
        for arguments in sorted(compiled.schema(action).candidates(world)):
            step, world.work = Step(action.name, arguments), 0
            try:
                change = compiled.operators[step].change(world)
                yield step, change, world.settle(change.assignments)
            except EffectError:
                continue


def compile_untimed(task: Task) -> CompiledTask:
    if task.temporal:
        raise InputError(f"a task with {timed_parts(task)} has no step-by-step states")
    return compile_task(task)


def _schema_of(
    schemas: Mapping[_Call, Schema | None], objects: Mapping[str, object], step: Step | Unreadable
) -> Schema | None:
    """That of a well-formed step which takes no time."""
    return schemas[step.name, *map(objects.get, step.arguments)] if isinstance(step, Step) else None


def _operator(
    grounded: Mapping[tuple[Schema, tuple[str, ...]], Operator],
    schema_of: Callable[[Step | Unreadable], Schema | None],
    step: Step | Unreadable,
) -> Operator:
    schema = schema_of(step)
    return grounded[schema, step.arguments] if schema and isinstance(step, Step) else NEVER


def _action(domain: Domain, call: _Call) -> Action | None:
    action = domain.actions_by_key.get((call[0], len(call) - 1))
    for place, (_, types) in enumerate(action.parameters if action else (), 1):
        own = call[place]
        if own != types and (own is None or not domain.hierarchy.fits(own, types)):
            return None
    return action


@memoised
def _schemas(domain: Domain) -> Cache[_Call, Schema | None]:
    """Whether a step is well formed depends only on its types, which a domain's problems share."""

    def schema(call: _Call) -> Schema | None:
        action = _action(domain, call)
        return _schema(domain, action.key) if action and action.duration is None else None

    return Cache(schema, weight=lambda call: 32 + len(call) + len(call[0]), capacity=2**18)


@memoised
def _schema(domain: Domain, key: tuple[str, int]) -> Schema:
    """By its key, since hashing an action would walk all its formulas."""
    action = domain.actions_by_key[key]
    return Schema(domain, action.parameters, action.precondition, action.effect, action.locals)


def _weight(step: Step | Unreadable) -> int:
    """A step's rough size in units of 32 bytes, so that no plan's steps can fill the memory."""
    words = (step.text,) if isinstance(step, Unreadable) else (step.name, *step.arguments)
    return 32 + sum(map(len, words))
