"""Searches that take each step in both tasks, and stop where they part."""

from collections import Counter, deque
from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

from soundplan.authoring.comparing.costs import step_cost, weights_of
from soundplan.authoring.comparing.pair import Pair, Steps
from soundplan.pddl.numbers import Number
from soundplan.pddl.plans import Step
from soundplan.planner.resources import GaveUp, Resources
from soundplan.semantics.compiled import compile_task
from soundplan.space import StateSpace

_MOST_BYTES = 256 * 2**20
_LONGEST_WALK = 400

_Node = tuple[Any, Any]
_Path = tuple[Any, Step] | None  # the path before its last step, and that step


class LockStep:
    """With `priced` false, the two are already known to give each plan the same cost.

    Each search goes on from where it stopped, for some `work`, which counts successors.
    """

    def __init__(
        self, pair: Pair, spaces: Sequence[StateSpace], resources: Resources, priced: bool
    ) -> None:
        self._pair, self._spaces, self._resources, self.priced = pair, spaces, resources, priced
        self._start: _Node = spaces[0].start, spaces[1].start
        self._queue: deque[tuple[_Node, Number, _Path]] = deque([(self._start, 0, None)])
        # How far apart the costs are on arrival. Of any two gaps, one would show at a goal.
        self._gaps: dict[_Node, tuple[Number, ...]] = {self._start: (0,)}
        self._room, self._random, self._tried = _MOST_BYTES, Random(0), Counter[Step]()
        self.listed = self.walked = 0

    @property
    def exhausted(self) -> bool:
        """Whether every state has been listed, with no difference."""
        return not self._queue

    @property
    def proved(self) -> bool:
        return self.exhausted and not (self.priced and None in map(weights_of, self._pair.tasks))

    def breadth_first(self, work: int) -> Steps | None:
        """A shortest witness."""
        queue, gaps = self._queue, self._gaps
        while queue and work > 0 and self._room > 0:
            node, gap, path = queue[0]
            if isinstance(moves := self._expanded(node, path), tuple):
                return moves
            queue.popleft()
            self.listed, work = self.listed + 1, work - 1 - len(moves)
            for (step, after), extra in zip(moves, self._widening(node, moves), strict=True):
                if len(known := gaps.get(after, ())) < 2 and gap + extra not in known:
                    gaps[after] = (*known, gap + extra)
                    queue.append((after, gap + extra, (path, step)))
                    self._room -= 350 + _size(after[0]) + _size(after[1])
        return None

    def walks(self, work: int) -> Steps | None:
        """A witness from random walks, which favour the steps that they have taken least."""
        while work > 0:
            node, self.walked = self._start, self.walked + 1
            path: _Path = None
            for _ in range(_LONGEST_WALK):
                if isinstance(moves := self._expanded(node, path), tuple):
                    return moves
                work -= 1 + len(moves)
                if not moves or work <= 0:
                    break
                few = self._random.choices(moves, k=4)
                step, node = min(few, key=lambda move: self._tried[move[0]])
                self._tried[step] += 1
                path = path, step
        return None

    def _expanded(self, node: _Node, path: _Path) -> list[tuple[Step, _Node]] | Steps:
        """Each step with the node after it, or else a witness."""
        self._resources.check_time()
        (first, second), back = self._spaces, self._pair.back
        if (solved := first.is_goal(node[0])) != second.is_goal(node[1]):
            return _steps(path)
        if solved and self.priced and self._pair.replayed(_steps(path)) is not None:
            return _steps(path)
        try:
            ours = dict(first.successors(node[0]))
            theirs = {back(step): after for step, after in second.successors(node[1])}
        except GaveUp:  # where there are too many steps to list, one is easily hit by chance
            pair, steps = self._pair, _steps(path)
            if last := pair.disputed(steps, pair.drawn(self._random), self._resources):
                return steps + last
            raise
        if ours.keys() != theirs.keys():
            return _steps((path, min(ours.keys() - theirs.keys() or theirs.keys() - ours.keys())))
        return [(step, (after, theirs[step])) for step, after in ours.items()]

    def _widening(self, node: _Node, moves: list[tuple[Step, _Node]]) -> Iterator[Number]:
        """How much more each move costs in the reference."""
        if not self.priced:
            return (0 for _ in moves)
        (reference, task), forth = self._pair.tasks, self._pair.forth
        ours = compile_task(reference).start(self._spaces[0].state(node[0]))
        theirs = compile_task(task).start(self._spaces[1].state(node[1]))
        return (step_cost(reference, ours, s) - step_cost(task, theirs, forth(s)) for s, _ in moves)


def _steps(path: _Path) -> Steps:
    found = []
    while path:
        path, step = path
        found.append(step)
    return tuple(found[::-1])


def _size(node: Any) -> int:
    """Roughly the bytes that a node of any space takes."""
    if isinstance(node, bytes):
        return 40 + len(node)
    return sum(300 + len(part) * (1 if isinstance(part, bytes) else 80) for part in node)
