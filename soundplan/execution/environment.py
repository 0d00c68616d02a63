"""The world that a plan acts on."""

from collections.abc import Callable, Collection
from typing import Any, Protocol, TypeVar

from soundplan.execution.awaiting import awaited
from soundplan.pddl.errors import InputError
from soundplan.wording import did_you_mean, quote, shorten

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
        return lambda step: bool(awaited(irreversible(step)))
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
