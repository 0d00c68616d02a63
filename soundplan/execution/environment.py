"""The world that a plan acts on."""

from collections.abc import Callable, Collection
from typing import Any, Protocol, TypeVar

from soundplan.pddl.errors import InputError
from soundplan.pddl.formulas import Fact
from soundplan.pddl.numbers import exact
from soundplan.pddl.task import Task
from soundplan.verifier import State
from soundplan.wording import counted, did_you_mean, quote, shorten

S_co = TypeVar("S_co", covariant=True)
A_contra = TypeVar("A_contra", contravariant=True)

Irreversible = Collection[str] | Callable[[Any], bool]
"""The names of the actions that cannot be undone, or a test of a step."""


class Environment(Protocol[S_co, A_contra]):
    def observe(self) -> S_co: ...

    def act(self, step: A_contra, /) -> object:
        """Take the step, or raise."""


class Resettable(Environment[S_co, A_contra], Protocol):
    def reset(self) -> object:
        """Go back to the start."""


def irreversibility_test(
    irreversible: Irreversible, known: Collection[str] = ()
) -> Callable[[Any], bool]:
    """Whether a step is irreversible. A misspelt name must not leave an action unguarded."""
    if callable(irreversible):
        return irreversible
    given = [irreversible] if isinstance(irreversible, str) else irreversible
    names = {name.lower() for name in given}
    for name in sorted(names.difference(known)) if known else ():
        hint = did_you_mean(name, known)
        raise InputError(f"{quote(name)} is marked irreversible, but is no action{hint}")

    def is_marked(step: Any) -> bool:
        name = step[0] if isinstance(step, tuple) and step else getattr(step, "name", step)
        if names and not isinstance(name, str):
            raise InputError(f"{shorten(repr(step))} has no name, so mark actions with a function")
        return bool(names) and not names.isdisjoint([name.lower(), *name.lower().split()[:1]])

    return is_marked


def checked_state(task: Task, observation: object, trusted: State) -> State:
    """The observation in the task's own terms: a fact it cannot hold would just count as false."""
    if not isinstance(observation, State):
        kind = type(observation).__name__
        raise InputError(f"observe() must return a soundplan.verifier.State, not a {kind}")
    domain = task.domain
    predicates = {name: len(p) for name, p in domain.predicates if name not in domain.derived}
    functions = {name: len(parameters) for name, parameters in domain.functions}
    facts = frozenset(observation.facts)
    new = {_checked_fact(task, fact, predicates) for fact in facts - trusted.facts}
    values = {
        _checked_fact(task, f, functions): exact(v) for f, v in dict(observation.values).items()
    }
    if len(values) < len(observation.values):
        raise InputError("the observation gives one fluent two values")
    return State((facts & trusted.facts) | new, frozenset(values.items()))


def _checked_fact(task: Task, given: object, arities: dict[str, int]) -> Fact:
    shown = f"the observation has {shorten(repr(given))}"
    if not (isinstance(given, tuple) and given and all(isinstance(word, str) for word in given)):
        raise InputError(f"{shown}, but a fact is a tuple of names, such as ('on', 'a', 'b')")
    name, *objects = fact = tuple(word.lower() for word in given)
    if name not in arities:
        why = "derived by rules" if name in task.domain.derived else "not declared"
        raise InputError(f"{shown}, but {quote(name)} is {why}{did_you_mean(name, arities)}")
    if len(objects) != arities[name]:
        raise InputError(f"{shown}, but {quote(name)} takes {counted(arities[name], 'argument')}")
    for word in objects:
        if word not in task.objects:
            hint = did_you_mean(word, task.objects)
            raise InputError(f"{shown}, but the task has no object {quote(word)}{hint}")
    return fact
