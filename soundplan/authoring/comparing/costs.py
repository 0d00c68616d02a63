"""What a step adds to the cost of a plan, beyond what the state after it tells."""

from soundplan.pddl.formulas import (
    TOTAL_TIME,
    And,
    Arithmetic,
    Expression,
    Fact,
    Fluent,
    Measure,
    Node,
    Preference,
)
from soundplan.pddl.numbers import Number, quotient
from soundplan.pddl.plans import Step
from soundplan.pddl.task import Task, memoised
from soundplan.pddl.trees import walk
from soundplan.semantics.compiled import compile_task
from soundplan.semantics.constancy import is_constant, tallies_of
from soundplan.semantics.world import World

Weights = dict[Fact, Number]
"""How much each tally counts in a cost. The empty fact stands for the number of steps."""


@memoised
def weights_of(task: Task) -> Weights | None:
    """None unless the cost is a sum of such multiples, and of something that the state fixes."""
    if (metric := task.problem.metric) is None:
        return {(): 1}
    return _weights(task, metric.expression, 1 if metric.direction == "minimize" else -1)


def step_cost(task: Task, world: World, step: Step) -> Number:
    """May raise `EffectError` for a step that cannot be taken in `world`."""
    weights, world.work = weights_of(task) or {}, 0
    updates = compile_task(task).operators[step].change(world).assignments
    return weights.get((), 0) + sum(
        weights.get(fluent, 0) * (amount if operator == "increase" else -amount)
        for operator, fluent, amount in updates
    )


def _weights(task: Task, expression: Expression, scale: Number) -> Weights | None:
    def counts(part: Expression) -> bool:
        return any(_is_counter(task, node) for node in walk(part))

    if not counts(expression):
        return {}
    match expression:
        case Fluent():
            return {expression.fact: scale}
        case Arithmetic("+" | "-" as operator, operands):
            total: Weights = {}
            for place, operand in enumerate(operands):
                sign = -1 if operator == "-" and (place or len(operands) == 1) else 1
                if (weights := _weights(task, operand, sign * scale)) is None:
                    return None
                total |= {key: total.get(key, 0) + weight for key, weight in weights.items()}
            return total
        case Arithmetic("*" | "/" as operator, operands):
            first, *rest = sorted(operands, key=lambda o: operator == "*" and not counts(o))
            compiled = compile_task(task)
            for factor in rest:
                measured = any(isinstance(node, Measure) for node in walk(factor))
                known = not measured and is_constant(task.domain, factor)
                value = compiled.evaluate(factor, compiled.start()) if known else None
                if value is None or (operator == "/" and not value):
                    return None
                scale = scale * value if operator == "*" else quotient(scale, value)
            return _weights(task, first, scale)
    return {(): scale} if expression == TOTAL_TIME else None


def _is_counter(task: Task, node: Node) -> bool:
    """Whether it depends on the way to a state. A preference in the goal does not."""
    if isinstance(node, Measure) and node.preference:
        parts = walk(And(tuple(action.precondition for action in task.domain.actions)))
        return any(isinstance(p, Preference) and p.name == node.preference for p in parts)
    return isinstance(node, Measure) or (
        isinstance(node, Fluent) and node.function in tallies_of(task)
    )
