"""What every state space offers."""

from typing import Any, Protocol

from soundplan.pddl.plans import Step
from soundplan.semantics.world import State


class StateSpace(Protocol):
    """Nodes are opaque and hashable, and equal nodes are one state. It is also a `search.Space`."""

    initial: Any
    start: Any  # the same node, by the name that `soundplan.search` asks for

    def successors(self, node: Any, /) -> list[tuple[Step, Any]]:
        """Each step that can be taken, with the node that it leads to, in a fixed order."""

    def is_goal(self, node: Any, /) -> bool: ...

    def state(self, node: Any, /) -> State: ...
