"""A task's processes and events, and those of them that apply in the state of a run."""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from soundplan.pddl.formulas import (
    TRUE,
    And,
    Atom,
    Compare,
    Continuous,
    Fact,
    Formula,
    Not,
)
from soundplan.pddl.plans import Step
from soundplan.pddl.strata import rules_by_predicate
from soundplan.pddl.task import Action, Task, memoised
from soundplan.pddl.trees import branches, conjuncts, effect_leaves, walk
from soundplan.semantics.compiled import compile_task
from soundplan.semantics.flaws import Cause, Flaw
from soundplan.semantics.operators import Schema
from soundplan.semantics.unknowns import known, may_be_unknown, why_unknown
from soundplan.semantics.world import World
from soundplan.verifier.incremental.mentions import Readers
from soundplan.verifier.incremental.satisfiers import Binding, Query, Satisfiers
from soundplan.verifier.time.durative import as_updates


class EventOrProcess(NamedTuple):
    """An event, or those effects of a process that go on under one condition."""

    action: Action
    query: Query  # for the bindings under which it applies
    schema: Schema  # a process's has, for each continuous effect, an update by its rate
    unknown: Query | None  # for those under which that is unknown, if it matters


class UnknownCondition(Exception):
    """It is unknown whether an event fires or a process runs, and so how the run goes on."""

    def __init__(self, cause: Cause, why: str) -> None:
        self.flaw = Flaw("effect", f"whether {cause.describe()} happens depends on {why}")


class Instance(NamedTuple):
    lifted: EventOrProcess
    binding: Binding

    @property
    def step(self) -> Step:
        action = self.lifted.action
        return Step(action.name, self.binding[: len(action.parameters)])


class Applicable:
    """The events or processes that apply, looked at again only after a write that they read."""

    def __init__(self, task: Task, schemas: list[EventOrProcess]) -> None:
        self._schemas, self._found = schemas, [Satisfiers(lifted.query) for lifted in schemas]
        self._task = task
        self._unknown = {n: Satisfiers(one.unknown) for n, one in enumerate(schemas) if one.unknown}
        self._readers = Readers[int](compile_task(task).static)
        for number, lifted in enumerate(schemas):
            self._readers.add(number, lifted.query.keys)

    def note(self, written: Iterable[Fact]) -> None:
        for fact in written if self._readers else ():
            for number in self._readers.of(fact):
                self._found[number].note(fact)
                if number in self._unknown:
                    self._unknown[number].note(fact)

    def now(self, world: World) -> list[Instance]:
        instances = []
        for lifted, found in zip(self._schemas, self._found, strict=True):
            found.update(world)
            instances += [Instance(lifted, binding) for binding in sorted(found.holding)]
        if world.met_undefined:
            self._require_known(world)
        return instances

    def _require_known(self, world: World) -> None:
        for number, unknown in self._unknown.items():
            for binding in unknown.update(world)[0]:
                lifted, domain = self._schemas[number], self._task.domain
                kind = "event" if lifted.action in domain.events else "process"
                why = why_unknown(domain, lifted.query.ground(binding), world)
                raise UnknownCondition(Cause(None, Instance(lifted, binding).step, kind), why)


@memoised
def events_of(task: Task) -> list[EventOrProcess]:
    schemas = []
    for event in task.domain.events:
        schema = Schema(
            task.domain, event.parameters, event.precondition, event.effect, event.locals
        )
        schemas.append(_lifted(task, event, schema, schema.condition))
    return schemas


@memoised
def processes_of(task: Task) -> list[EventOrProcess]:
    found = []
    for process in task.domain.processes:
        outer = process.parameters + process.locals
        for variables, condition, leaves in branches(
            process.effect, outer, (process.precondition,)
        ):
            if own := tuple(leaf for leaf in leaves if isinstance(leaf, Continuous)):
                schema = Schema(task.domain, variables, TRUE, as_updates(And(own)))
                found.append(_lifted(task, process, schema, condition))
    return found


def _lifted(task: Task, action: Action, schema: Schema, condition: Formula) -> EventOrProcess:
    # Comparisons go last, so that none is followed while a fact rules the whole condition out.
    parts = sorted(conjuncts(condition), key=lambda part: Compare in map(type, walk(part)))
    query, whole = partial(Query, compile_task(task), tuple(schema.parameters)), And(tuple(parts))
    matters = may_be_unknown(task.domain, whole) and not _only_watches(task, action)
    unknown = query(known(whole), False) if matters else None
    return EventOrProcess(action, query(whole, True), schema, unknown)


def _only_watches(task: Task, action: Action) -> bool:
    """Whether all its effects are on facts that nothing else mentions."""
    domain, problem = task.domain, task.problem
    others = [problem.goal, problem.constraints, domain.constraints]
    others += [literal for _, literal in problem.timed_literals]
    others += [And((o.precondition, o.effect)) for o in domain.schemas if o is not action]
    mentioned, rules = set[str](), rules_by_predicate(domain)
    for formula in others:
        new = {node.predicate for node in walk(formula) if isinstance(node, Atom)} - mentioned
        mentioned |= new
        others += [rule.body for name in new for rule in rules.get(name, ())]
    facts = [one.body if isinstance(one, Not) else one for one in effect_leaves(action.effect)]
    return all(isinstance(fact, Atom) and fact.predicate not in mentioned for fact in facts)
