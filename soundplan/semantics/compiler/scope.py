"""Where compiled code finds its objects.

A closure takes the world and a frame: a list with a slot for each variable and each name that
the formula uses. An atom is then one `itemgetter` away from its fact.
"""

from collections.abc import Callable, Iterable, Mapping
from operator import itemgetter
from typing import Any, Self

from soundplan.pddl.formulas import Fact, Typed
from soundplan.pddl.task import Domain
from soundplan.semantics.world import World

Frame = list[Any]
Test = Callable[[World, Frame], object]
"""A compiled formula, whose result counts as true or false."""


class Scope:
    __slots__ = ("domain", "names", "template", "variables")

    def __init__(self, domain: Domain) -> None:
        self.domain = domain
        self.variables: Mapping[str, int] = {}
        self.template: Frame = []  # this and `names` grow as compiling goes on
        self.names: dict[str, int] = {}

    def bind(self, variables: Iterable[Typed]) -> tuple[Self, range]:
        """A scope with new slots for `variables`, and those slots."""
        inner, template, first = type(self)(self.domain), self.template, len(self.template)
        slots = {**self.variables}
        for name, _ in variables:
            slots[name] = len(template)
            template.append(name)
        inner.variables, inner.template, inner.names = slots, template, self.names
        return inner, range(first, len(template))

    def slot(self, term: str) -> int:
        if term in self.variables:
            return self.variables[term]
        if term not in self.names:
            self.names[term] = len(self.template)
            self.template.append(term)
        return self.names[term]

    def fact(self, fact: Fact) -> Callable[[Frame], Fact]:
        """A function that grounds `fact`, which may hold variables, in a frame."""
        if self.variables.keys().isdisjoint(fact):
            return lambda frame: fact
        return itemgetter(*map(self.slot, fact))

    def frame(self, arguments: tuple[str, ...] = ()) -> Frame:
        """A frame in which the variables that were bound first stand for `arguments`."""
        return [*arguments, *self.template[len(arguments) :]]
