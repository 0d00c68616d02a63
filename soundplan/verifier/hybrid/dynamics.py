"""A task's processes and events, and those of them that apply in the state of a run."""

from collections.abc import Iterable
from typing import NamedTuple

from soundplan.pddl.formulas import (
    TRUE,
    And,
    Compare,
    Continuous,
    Fact,
    Formula,
    Typed,
)
from soundplan.pddl.plans import Step
from soundplan.pddl.task import Action, Task, memoised
from soundplan.pddl.trees import branches, conjuncts, walk
from soundplan.semantics.compiled import compile_task
from soundplan.semantics.operators import Schema
from soundplan.semantics.world import World
from soundplan.verifier.incremental.mentions import Readers
from soundplan.verifier.incremental.satisfiers import Binding, Query, Satisfiers
from soundplan.verifier.time.durative import as_updates


class EventOrProcess(NamedTuple):
    """An event, or those effects of a process that go on under one condition."""

    action: Action
    query: Query  # for the bindings under which it applies
    schema: Schema  # a process's has, for each continuous effect, an update by its rate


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
        self._readers = Readers[int](compile_task(task).static)
        for number, lifted in enumerate(schemas):
            self._readers.add(number, lifted.query.keys)

    def note(self, written: Iterable[Fact]) -> None:
        for fact in written if self._readers else ():
            for number in self._readers.of(fact):
                self._found[number].note(fact)

    def now(self, world: World) -> list[Instance]:
        instances = []
        for lifted, found in zip(self._schemas, self._found, strict=True):
            found.update(world)
            instances += [Instance(lifted, binding) for binding in sorted(found.holding)]
        return instances


@memoised
def events_of(task: Task) -> list[EventOrProcess]:
    schemas = []
    for event in task.domain.events:
        schema = Schema(
            task.domain, event.parameters, event.precondition, event.effect, event.locals
        )
        schemas.append(
            EventOrProcess(event, _query(task, event.parameters, schema.condition), schema)
        )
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
                found.append(EventOrProcess(process, _query(task, variables, condition), schema))
    return found


def _query(task: Task, variables: tuple[Typed, ...], condition: Formula) -> Query:
    """Comparisons go last, so that none is followed while a fact rules the whole condition out."""
    parts = sorted(conjuncts(condition), key=lambda part: Compare in map(type, walk(part)))
    return Query(compile_task(task), variables, And(tuple(parts)), True)
