"""A task's processes and events, and those of them that apply in the state of a run."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from soundplan.pddl.formulas import (
    TRUE,
    And,
    Compare,
    Continuous,
    Fact,
    Forall,
    Formula,
    Typed,
    When,
)
from soundplan.pddl.plans import Step
from soundplan.pddl.task import Action, Task, memoised
from soundplan.pddl.trees import conjuncts, substitute, walk
from soundplan.semantics.compiled import compile_task
from soundplan.semantics.mentions import Readers
from soundplan.semantics.operators import Schema
from soundplan.semantics.satisfiers import Binding, Query, Satisfiers
from soundplan.semantics.world import World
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


class Applying:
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
    return [
        EventOrProcess(
            process,
            _query(task, variables, condition),
            Schema(task.domain, variables, TRUE, as_updates(effect)),
        )
        for process in task.domain.processes
        for variables, condition, effect in _parts(
            process.parameters + process.locals, process.precondition, process.effect
        )
    ]


def _query(task: Task, variables: tuple[Typed, ...], condition: Formula) -> Query:
    """Comparisons go last, so that none is followed while a fact rules the whole condition out."""
    parts = sorted(conjuncts(condition), key=lambda part: Compare in map(type, walk(part)))
    return Query(compile_task(task), variables, And(tuple(parts)), True)


def _parts(
    variables: tuple[Typed, ...], condition: Formula, effect: Formula
) -> Iterator[tuple[tuple[Typed, ...], Formula, Formula]]:
    """The continuous effects, with the variables and conditions above them."""
    parts = conjuncts(effect)
    if own := [part for part in parts if isinstance(part, Continuous)]:
        yield variables, condition, And(tuple(own))
    for part in parts:
        if isinstance(part, When):
            yield from _parts(variables, And((condition, part.condition)), part.body)
        elif isinstance(part, Forall):
            # Each gets a name that no file can have, lest it hide a variable of the condition.
            names = {name: f"{name} {len(variables)}" for name, _ in part.variables}
            inner = tuple(Typed(names[name], types) for name, types in part.variables)
            yield from _parts(variables + inner, condition, substitute(part.body, names))
