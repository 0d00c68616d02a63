"""The states near a start, nearest first."""

from collections.abc import Iterator
from typing import Any

from soundplan.pddl.plans import Step
from soundplan.space import StateSpace


class Reach:
    """Iterating gives each node with its distance. It searches only as far as it is read."""

    def __init__(self, space: StateSpace, start: Any) -> None:
        self._space, self._start = space, start
        self._parents: dict[Any, tuple[Step, Any] | None] = {start: None}

    def __iter__(self) -> Iterator[tuple[Any, int]]:
        queue = [(self._start, 0)]
        yield queue[0]
        for node, depth in queue:
            for step, after in self._space.successors(node):
                if after not in self._parents:
                    self._parents[after] = step, node
                    queue.append((after, depth + 1))
                    yield queue[-1]

    def way_to(self, node: Any) -> tuple[Step, ...]:
        steps = []
        while parent := self._parents[node]:
            step, node = parent
            steps.append(step)
        return tuple(reversed(steps))
