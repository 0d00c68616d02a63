"""A problem of unified-planning as a task with the same plans, or a refusal.

It avoids that library's PDDL writer, which rounds numbers and drops the bounds of types.
"""

from collections.abc import Collection, Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import product
from math import prod
from typing import Any

from unified_planning.model import Problem as TheirProblem

from soundplan.integrations.unified_planning.actions import schema
from soundplan.integrations.unified_planning.formulas import Translator, inexact
from soundplan.integrations.unified_planning.kinds import require_defined, require_supported
from soundplan.integrations.unified_planning.names import PddlNames, legal
from soundplan.pddl.errors import Diagnostic, LimitError
from soundplan.pddl.formulas import (
    TOTAL_COST,
    TOTAL_TIME,
    And,
    Arithmetic,
    Atom,
    Compare,
    Equal,
    Fact,
    Fluent,
    Forall,
    Formula,
    Measure,
    Modal,
    Not,
    Preference,
    Typed,
    Update,
)
from soundplan.pddl.numbers import Number, exact
from soundplan.pddl.task import Domain, Metric, Problem, Signature, Task, TimedLiteral
from soundplan.pddl.trees import children, walk

MOST_DEFAULTS = 1_000_000  # for one fluent


def to_task(problem: Any) -> Task:
    """Raises `InputError` for what has no exact counterpart. A metric that has none only warns."""
    if type(problem) is not TheirProblem:
        raise inexact(f"a {type(problem).__name__}")
    require_supported(problem)
    scope = Translator(PddlNames(problem))
    names, name = scope.names, legal(problem.name or "problem")
    metric, costs, soft_goals, warnings = _metric(problem, scope)
    facts, values, partial = _initial_state(problem, names)
    signatures = {f: Signature(names[f], scope.bind(f.signature)[1]) for f in problem.fluents}
    functions = [signature for f, signature in signatures.items() if not f.type.is_bool_type()]
    if costs is not None:
        functions.append(Signature(TOTAL_COST.function))
        values.append((TOTAL_COST.fact, 0))
    actions = tuple(schema(one, scope, costs and costs[one.name]) for one in problem.actions)
    processes = tuple(schema(one, scope) for one in problem.processes)
    events = tuple(schema(one, scope) for one in problem.events)
    constraints = And(
        (*map(scope.constraint, problem.trajectory_constraints), *_bounds(signatures, partial))
    )
    goal = And((*map(scope.condition, problem.goals), *soft_goals))
    schemas = actions + processes + events
    parts = [part for a in schemas for part in (a.precondition, a.effect, a.duration) if part]
    require_defined(And((*parts, goal, constraints)), partial)
    require_defined(And(tuple(one.precondition for one in processes + events)), partial, True)
    mentioned = set(_terms(And(tuple(parts))))
    objects = [Typed(names[one], (names[one.type],)) for one in problem.all_objects]
    domain = Domain(
        name,
        types=tuple(
            Typed(names[kind], ("object" if kind.father is None else names[kind.father],))
            for kind in problem.user_types
            if names[kind] != "object"
        ),
        constants=tuple(one for one in objects if one.name in mentioned),
        predicates=tuple(signature for f, signature in signatures.items() if f.type.is_bool_type()),
        functions=tuple(functions),
        actions=actions,
        processes=processes,
        events=events,
    )
    own = tuple(one for one in objects if one.name not in mentioned)
    literals = tuple(_timed_literals(problem, scope))
    ours = Problem(
        name, name, own, tuple(facts), tuple(values), goal, literals, constraints, metric
    )
    task = Task(domain, ours, warnings)
    return replace(task, domain=replace(domain, requirements=_requirements(task)))


def _initial_state(
    problem: Any, names: PddlNames
) -> tuple[list[Fact], list[tuple[Fact, Number]], set[str]]:
    """The facts, the values, and the functions that lack a value somewhere."""
    # Not `initial_values`, which grounds every fluent and writes the result into the problem.
    given: dict[Any, dict[tuple[str, ...], Any]] = {fluent: {} for fluent in problem.fluents}
    for node, value in problem.explicit_initial_values.items():
        if node.fluent() in given:
            given[node.fluent()][tuple(names[one.object()] for one in node.args)] = value
    facts, values, partial = [], [], set()
    for fluent, known in given.items():
        members = [[names[one] for one in problem.objects(p.type)] for p in fluent.signature]
        size, default = prod(map(len, members)), problem.fluents_defaults.get(fluent)
        if default is None and len(known) < size:
            if fluent.type.is_bool_type():
                raise inexact(f"{fluent.name}, which is neither true nor false at the start")
            partial.add(names[fluent])
        elif default is not None and not default.is_false():
            if size > MOST_DEFAULTS:
                raise LimitError(f"{fluent.name} is past the limit of {MOST_DEFAULTS:,} defaults")
            known = dict.fromkeys(product(*members), default) | known
        for arguments, value in known.items():
            if not value.is_constant() or value.is_bool_constant() != fluent.type.is_bool_type():
                raise inexact(f"the initial value {value} of {fluent.name}")
            if value.is_true():
                facts.append((names[fluent], *arguments))
            elif not value.is_false():
                values.append(((names[fluent], *arguments), exact(value.constant_value())))
    return facts, values, partial


def _bounds(signatures: dict[Any, Signature], partial: Collection[str]) -> Iterator[Formula]:
    """The bounds of a numeric type hold in every state."""
    for fluent, (name, parameters) in signatures.items():
        if fluent.type.is_bool_type():
            continue
        value = Fluent(name, tuple(variable for variable, _ in parameters))
        for operator, bound in ((">=", fluent.type.lower_bound), ("<=", fluent.type.upper_bound)):
            if bound is not None:
                if name in partial:
                    raise inexact(f"{fluent.name}, which has bounds but lacks an initial value")
                always = Modal("always", (), (Compare(operator, value, exact(bound)),))
                yield Forall(parameters, always) if parameters else always


def _timed_literals(problem: Any, scope: Translator) -> Iterator[TimedLiteral]:
    for timing, effects in problem.timed_effects.items():
        for effect in effects:
            literal = scope.effect(effect)
            match literal:
                case Atom() | Not() | Update("assign", _, int() | Fraction()) if (
                    timing.is_from_start() and timing.delay >= 0
                ):
                    yield TimedLiteral(exact(timing.delay), literal)
                case _:
                    raise inexact(f"the timed effect {effect} at {timing}")


def _metric(
    problem: Any, scope: Translator
) -> tuple[Metric | None, dict[str, Any] | None, list[Preference], tuple[Diagnostic, ...]]:
    """With the cost of each action, the preferences that it counts, and any warning."""
    match problem.quality_metrics:
        case []:
            return None, None, [], ()
        case [one] if one.is_minimize_sequential_plan_length():
            return None, None, [], ()
        case [one] if one.is_minimize_makespan():
            return Metric("minimize", TOTAL_TIME), None, [], ()
        case [one] if one.is_minimize_expression_on_final_state():
            return Metric("minimize", scope.expression(one.expression)), None, [], ()
        case [one] if one.is_maximize_expression_on_final_state():
            return Metric("maximize", scope.expression(one.expression)), None, [], ()
        case [one] if one.is_minimize_action_costs():
            costs = {action.name: one.get_action_cost(action) for action in problem.actions}
            if None not in costs.values():
                return Metric("minimize", TOTAL_COST), costs, [], ()
        case [one] if one.is_oversubscription():
            soft_goals = [
                Preference(f"goal-{n}", scope.condition(g)) for n, g in enumerate(one.goals)
            ]
            gains = [
                Arithmetic("*", (exact(gain), Arithmetic("-", (1, Measure("is-violated", w.name)))))
                for w, gain in zip(soft_goals, one.goals.values(), strict=True)
            ]
            return (
                Metric("maximize", Arithmetic("+", (0, *gains)) if gains else 0),
                None,
                soft_goals,
                (),
            )
    message = "the metric is left out: it must be a single one, with every cost set and no deadline"
    return None, None, [], (Diagnostic(message, severity="warning"),)


def _terms(formula: Formula) -> Iterator[str]:
    for node in walk(formula):
        if isinstance(node, Atom | Fluent):
            yield from node.terms
        elif isinstance(node, Equal):
            yield from (node.left, node.right)


def _requirements(task: Task) -> tuple[str, ...]:
    flags = {
        ":adl": True,
        ":numeric-fluents": task.domain.functions,
        ":durative-actions": task.temporal,
        ":continuous-effects": task.domain.hybrid,
        ":time": task.domain.processes or task.domain.events,
        ":duration-inequalities": any(isinstance(a.duration, And) for a in task.domain.actions),
        ":timed-initial-literals": task.problem.timed_literals,
        ":constraints": children(task.problem.constraints),
        ":preferences": any(isinstance(part, Preference) for part in children(task.problem.goal)),
    }
    return tuple(flag for flag, needed in flags.items() if needed)
