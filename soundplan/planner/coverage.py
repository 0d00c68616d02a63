"""Which tasks the built-in planner takes, and what a step costs in a search for the best plan."""

from collections.abc import Callable

from soundplan.pddl.errors import InputError
from soundplan.pddl.features import has_hard_constraints, timed_parts
from soundplan.pddl.formulas import TOTAL_TIME, TRUE, And, Fluent, Update
from soundplan.pddl.numbers import Number
from soundplan.pddl.plans import Step
from soundplan.pddl.task import Action, Metric, Task
from soundplan.pddl.trees import conjuncts, effect_leaves
from soundplan.semantics.compiled import compile_task
from soundplan.semantics.constancy import is_constant
from soundplan.semantics.operators import Operator, Schema
from soundplan.semantics.world import EffectError


class UnsupportedTask(InputError):
    """`reason` is the message without its advice, for callers that have no --engine."""

    def __init__(self, what: str) -> None:
        self.reason = f"the built-in planner does not handle {what}"
        super().__init__(f"{self.reason}; name an external one with --engine")
        self.args = (what,)  # so that it survives the trip from a worker


def reason_of(error: InputError) -> str:
    return error.reason if isinstance(error, UnsupportedTask) else str(error)


def require_classical(task: Task) -> None:
    if task.temporal:
        raise UnsupportedTask(timed_parts(task))
    if has_hard_constraints(task):
        raise UnsupportedTask("trajectory constraints")


def step_costs(task: Task) -> Callable[[Step], Number]:
    """Each step's cost under the metric. Refuses a metric that is not a sum of fixed costs."""
    match task.problem.metric:
        case None:
            return lambda step: 1
        case Metric("minimize", measure) if measure == TOTAL_TIME:
            return lambda step: 1
        case Metric("minimize", Fluent() as total):
            schemas = {
                action.key: _cost_schema(task, action, total) for action in task.domain.actions
            }
        case _:
            raise UnsupportedTask("optimal plans under a metric that is not a sum of action costs")
    world = compile_task(task).start()

    def cost(step: Step) -> Number:
        try:
            change = Operator(schemas[step.name, len(step.arguments)], step.arguments).change(world)
        except EffectError:  # the step can never be taken
            return 0
        amount = sum(value for _, fluent, value in change.assignments if fluent == total.fact)
        if amount < 0:
            raise UnsupportedTask(f"optimal plans with a negative cost, as {step} has")
        return amount

    return cost


def _cost_schema(task: Task, action: Action, total: Fluent) -> Schema:
    """The part of `action` that raises `total`."""
    updates = []
    for part in conjuncts(action.effect):
        for leaf in effect_leaves(part):
            if isinstance(leaf, Update) and leaf.fluent.function == total.function:
                always = leaf is part and leaf.operator == "increase" and not action.locals
                if not always or not is_constant(task.domain, leaf.value):
                    raise UnsupportedTask(f"optimal plans where '{action.name}' has no fixed cost")
                updates.append(leaf)
    return Schema(task.domain, action.parameters, TRUE, And(tuple(updates)))
