"""Search in a real environment, where the only way back is to reset and replay."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Generic

from soundplan.execution.awaiting import awaited
from soundplan.execution.environment import Irreversible, Resettable, irreversibility_test
from soundplan.execution.records import Interrupted
from soundplan.pddl.errors import InputError
from soundplan.search import Limits, Status, best_first, breadth_first
from soundplan.search.space import UNLIMITED, A, S
from soundplan.wording import counted


@dataclass(frozen=True, slots=True)
class Exploration(Generic[A]):
    """`path` is None unless a goal was observed, and the environment is then left at the goal."""

    status: Status | None  # None if interrupted
    path: tuple[A, ...] | None
    expansions: int
    resets: int
    tried: int  # actions taken to see what they do
    replayed: int  # actions taken again, to get back to a state
    withheld: tuple[A, ...]  # the irreversible actions that it could have tried
    failures: tuple[tuple[tuple[A, ...], Exception], ...]  # each path whose last action raised

    def __bool__(self) -> bool:
        return self.path is not None


def explore(
    environment: Resettable[S, A],
    actions: Callable[[S], Iterable[A]],
    is_goal: Callable[[S], bool],
    *,
    rate: Callable[[S, A], float] | None = None,
    irreversible: Irreversible = (),
    limits: Limits = UNLIMITED,
) -> Exploration[A]:
    """Try actions breadth first, or the best by `rate(observation, action)` first.

    An expansion tries one action and lists those that can follow, so it costs one reset at most.
    Observations are hashable, and equal ones are one state.
    """
    if not callable(getattr(environment, "reset", None)):
        raise InputError("the environment has no reset(), so a search could not go back")
    deepest = math.inf if limits.depth is None else limits.depth
    space = _Replay(environment, actions, is_goal, irreversibility_test(irreversible), deepest)
    limits = replace(limits, depth=None)

    def rating(attempt: _Attempt) -> float | None:
        return rate(attempt.parent.seen, attempt.action) if rate and attempt.parent else None

    try:
        search = best_first(space, rating, limits=limits) if rate else None
        status = (search or breadth_first(space, limits=limits)).status
    except KeyboardInterrupt:
        raise Interrupted(space.report(None)) from None
    left_out = space.cut_off or space.withheld or space.failures
    return space.report(Status.PRUNED if status is Status.EXHAUSTED and left_out else status)


@dataclass(eq=False, slots=True)
class _Attempt:
    """An action to try after those of `parent`. What it leads to is `seen` once it is tried."""

    parent: "_Attempt | None" = None
    action: Any = None
    seen: Any = None

    def lineage(self) -> "list[_Attempt]":
        attempts = [self]
        while parent := attempts[-1].parent:
            attempts.append(parent)
        return attempts[::-1]


_ARRIVED = _Attempt()


@dataclass(slots=True)
class _Replay:
    """A space of untried actions: a space of states would try every action to expand one."""

    environment: Resettable[Any, Any]
    actions: Callable[[Any], Iterable[Any]]
    reached: Callable[[Any], bool]
    is_marked: Callable[[Any], bool]
    deepest: float
    start: _Attempt = field(default_factory=_Attempt)
    here: _Attempt | None = None
    path: tuple[Any, ...] | None = None
    depths: dict[Any, int] = field(default_factory=dict)
    cut_off: bool = False
    expansions: int = 0
    resets: int = 0
    tried: int = 0
    replayed: int = 0
    withheld: list[Any] = field(default_factory=list)
    failures: list[tuple[tuple[Any, ...], Exception]] = field(default_factory=list)

    def is_goal(self, attempt: _Attempt) -> bool:
        return attempt is _ARRIVED

    def successors(self, attempt: _Attempt) -> list[tuple[None, _Attempt]]:
        self.expansions += 1
        lineage = attempt.lineage()
        path = tuple(each.action for each in lineage[1:])
        if attempt.parent is None or self.here is not attempt.parent:
            self._go_back(lineage[:-1])
        self.here = None
        if attempt.parent:
            self.tried += 1
            try:
                awaited(self.environment.act(attempt.action))
            except Exception as error:
                self.failures.append((path, error))
                return []
        self.here, attempt.seen = attempt, awaited(self.environment.observe())
        if self.reached(attempt.seen):
            self.path = path
            return [(None, _ARRIVED)]
        return [
            (None, _Attempt(attempt, action)) for action in self._worth_trying(attempt, len(path))
        ]

    def report(self, status: Status | None) -> Exploration[Any]:
        counts = self.expansions, self.resets, self.tried, self.replayed
        return Exploration(status, self.path, *counts, tuple(self.withheld), tuple(self.failures))

    def _go_back(self, lineage: list[_Attempt]) -> None:
        self.resets += 1
        awaited(self.environment.reset())
        for depth, attempt in enumerate(lineage):
            if attempt.parent:
                self.replayed += 1
                awaited(self.environment.act(attempt.action))
            if awaited(self.environment.observe()) != attempt.seen:
                raise InputError(
                    f"after a reset and {counted(depth, 'action')} the environment is not as it "
                    "was before, so replaying cannot go back"
                )

    def _worth_trying(self, attempt: _Attempt, depth: int) -> Iterable[Any]:
        known = self.depths.get(attempt.seen)
        # Under a depth limit, a shorter way to a state brings more within reach.
        if known is not None and (known <= depth or self.deepest == math.inf):
            return
        self.depths[attempt.seen] = depth
        for action in self.actions(attempt.seen):
            if self.is_marked(action):
                self.withheld += [] if action in self.withheld else [action]
            elif depth >= self.deepest:
                self.cut_off = True
            else:
                yield action
