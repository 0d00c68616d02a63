"""Which types lie under which."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from soundplan.pddl.formulas import Typed


class TypeHierarchy:
    """Only the types that are asked about are expanded, as a long chain's closure is quadratic."""

    def __init__(self, declared: Sequence[Typed]) -> None:
        self._children: defaultdict[str, list[str]] = defaultdict(list)
        self._under: dict[tuple[str, ...], set[str]] = {}
        for name, parents in declared:
            for parent in parents:
                self._children[parent].append(name)

    def fits(self, own: tuple[str, ...], wanted: tuple[str, ...]) -> bool:
        """Whether an object declared with the types `own` belongs to any of `wanted`."""
        return own == wanted or "object" in wanted or not self._subtypes(wanted).isdisjoint(own)

    def overlap(self, first: tuple[str, ...], second: tuple[str, ...]) -> bool:
        """Whether some type lies under one of `first` and under one of `second`."""
        if self.fits(first, second) or self.fits(second, first):
            return True
        return not self._subtypes(first).isdisjoint(self._subtypes(second))

    def _subtypes(self, types: tuple[str, ...]) -> set[str]:
        if (found := self._under.get(types)) is None:
            found = self._under[types] = _closure(types, self._children)
        return found


def _closure(types: tuple[str, ...], edges: Mapping[str, Sequence[str]]) -> set[str]:
    found, stack = set(types), list(types)
    while stack:
        new = set(edges.get(stack.pop(), ())) - found
        found |= new
        stack += new
    return found
