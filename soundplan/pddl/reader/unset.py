"""Warnings of numeric fluents that are read and never given a value."""

from collections.abc import Iterator

from soundplan.pddl.formulas import TOTAL_COST, And, Fluent, Node, Update
from soundplan.pddl.reader.dead_ends import Choices, Reachability
from soundplan.pddl.reader.reporter import Reporter
from soundplan.pddl.trees import effect_leaves, walk
from soundplan.pddl.writer import write_fact
from soundplan.wording import counted


def warn_of_unset_fluents(report: Reporter, reach: Reachability) -> None:
    """Warn once for each function that no effect assigns and that :init leaves a gap in.

    A function of several objects, such as a distance, is often left partial on purpose. It counts
    only if it has no value at all, or if a formula names its objects outright.
    """
    domain, problem = reach.task.domain, reach.task.problem
    changes = [leaf for schema in domain.schemas for leaf in effect_leaves(schema.effect)]
    updates = [change for change in changes if isinstance(change, Update)]
    done = {update.fluent.function for update in updates if update.operator == "assign"}
    done.add(TOTAL_COST.function)
    given = {fluent for fluent, _ in problem.values}
    given |= {x.fluent.fact for _, x in problem.timed_literals if isinstance(x, Update)}
    valued = {fluent[0] for fluent in given}
    for reader, formula, choices in _readers(reach):
        for fluent in walk(formula):
            if not isinstance(fluent, Fluent) or fluent.function in done:
                continue
            if fluent.function not in valued or not any(term[0] == "?" for term in fluent.terms):
                read = [fluent.fact]
            else:
                objects = choices.get(fluent.terms[0], ()) if len(fluent.terms) == 1 else ()
                read = [(fluent.function, name) for name in sorted(objects)]
            if unset := [fact for fact in read if fact not in given]:
                done.add(fluent.function)
                more = f" (nor for {counted(len(unset) - 1, 'more object')})" if unset[1:] else ""
                message = f"{reader} reads {write_fact(unset[0])}, which is never given a value"
                report.warn(f"{message}{more}; set it in :init", report.places[":init"])


def _readers(reach: Reachability) -> Iterator[tuple[str, Node, Choices]]:
    domain, problem = reach.task.domain, reach.task.problem
    yield "the goal", problem.goal, {}
    for schema in domain.schemas:
        if not isinstance(choices := reach.obstacle(schema), str):
            whole = And((schema.precondition, schema.effect, schema.duration or And()))
            yield f"'{schema.name}'", whole, choices
    for rule in domain.rules:
        yield f"the rule for '{rule.predicate}'", rule.body, {}
    yield "a constraint", And((domain.constraints, problem.constraints)), {}
    if problem.metric:
        yield "the metric", problem.metric.expression, {}
