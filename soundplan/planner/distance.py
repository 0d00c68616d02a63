"""How far a state is from the goal."""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

from soundplan.pddl.cache import Cache
from soundplan.pddl.errors import InputError
from soundplan.pddl.numbers import Number, exact
from soundplan.pddl.plans import Step
from soundplan.pddl.task import Task, memoised
from soundplan.planner.coverage import require_classical, step_costs
from soundplan.planner.ground_task import GroundTask
from soundplan.planner.lifted import unmet_goals
from soundplan.planner.optimal import CheapestPath
from soundplan.planner.pruning import relevant
from soundplan.planner.resources import GaveUp, Resources
from soundplan.space.choosing import small_grounding
from soundplan.space.grounding.ground import Grounding
from soundplan.space.packed import PackedSpace
from soundplan.space.pairs import Pairs
from soundplan.verifier import State, initial_state, is_goal, restart
from soundplan.verifier.well_formed import state_checker

_TABLE_WORK = 40_000  # once for a task; enough for all the states of six blocks
_SEARCH_WORK = 30_000  # for each state


@dataclass(frozen=True, slots=True)
class Distance:
    """Unless it is `exact`, `value` is an estimate. It is infinite only at a proven dead end."""

    value: Number | float
    exact: bool

    @property
    def dead_end(self) -> bool:
        return self.value == math.inf


_DEAD_END = Distance(math.inf, True)


def distance(
    task: Task, state: State | None = None, by_metric: bool = False, effort: float = 1
) -> Distance:
    """The fewest steps from `state`, or the start, to the goal; `by_metric`, their least cost.

    It is exact if a search finds it within a limit on work, which grows with `effort` and is the
    same on every machine. The task keeps what was found, and the order of calls changes no result.
    Raises `UnsupportedTask`, an `InputError`, for a task beyond the built-in planner.
    """
    if not effort > 0:
        raise InputError(f"the effort must be a number above 0, not {effort}")
    distances = _distances(task, bool(by_metric), float(effort))
    if distances is None:
        state = initial_state(task) if state is None else state
        if is_goal(task, state):
            return Distance(0, True)
        return Distance(max(1, unmet_goals(task, state)), False)
    if state is None:
        return distances.known[distances.space.start]
    _, state = state_checker(task).check(state)
    if (node := distances.space.node(state)) is None:  # no steps lead there from the start
        return distance(restart(task, state), None, by_metric, effort)
    return distances.known[node]


class _Distances:
    """It searches from each node, until a table of them all is the cheaper way or the only one."""

    def __init__(
        self, grounding: Grounding, cost: Callable[[Step], Number] | None, effort: float
    ) -> None:
        self._grounding, self._effort, self._searched = grounding, effort, 0
        prices = [cost(move.step) if cost else 1 for move in grounding.moves]
        self.space = PackedSpace(grounding, prices, tallies=False)
        self._task = GroundTask(relevant(grounding), cost)
        self.known = Cache(self._measure, lambda node: 1, capacity=10_000)

    @cached_property
    def _table(self) -> dict[Any, Number | float]:
        return _all_distances(self.space, _TABLE_WORK * self._effort)

    def _measure(self, node: Any) -> Distance:
        if self._searched > _TABLE_WORK * self._effort and node in self._table:
            return Distance(self._table[node], True)
        task, resources = self._task, Resources(work=_SEARCH_WORK * self._effort)
        search = CheapestPath(task, task.space.node(self.space.state(node)), resources)
        try:
            path = search.find()
        except GaveUp:
            if node in self._table:
                return Distance(self._table[node], True)
            if self._goals_clash(node):
                return _DEAD_END
            return Distance(exact(Fraction(search.bound, task.scale)), False)
        finally:
            self._searched += resources.work
        if path is None:
            return _DEAD_END
        return Distance(exact(Fraction(sum(task.costs[move] for move in path), task.scale)), True)

    def _goals_clash(self, node: Any) -> bool:
        """Whether two of the goals can never hold together after `node`."""
        task, goal = self._grounding.task, self._grounding.goal
        onward = replace(self._grounding, task=restart(task, self.space.state(node)))
        return bool(goal and Pairs(onward).clash(goal))


@memoised
def _distances(task: Task, by_metric: bool, effort: float) -> _Distances | None:
    """None for a task that is too large to ground."""
    require_classical(task)
    grounding, cost = small_grounding(task), step_costs(task) if by_metric else None
    return _Distances(grounding, cost, effort) if grounding else None


def _all_distances(space: PackedSpace[Number], work: float) -> dict[Any, Number | float]:
    """The distance of every node that the start leads to; of none, if they are too many."""
    nodes = [space.start]
    ways_in: dict[Any, list[tuple[Number, Any]]] = {space.start: []}
    for node in nodes:
        successors = space.successors(node)
        if (work := work - space.work * (1 + len(successors))) < 0:
            return {}
        for price, after in successors:
            if after in ways_in:
                ways_in[after].append((price, node))
            else:
                ways_in[after] = [(price, node)]
                nodes.append(after)
    table: dict[Any, Number | float] = dict.fromkeys(nodes, math.inf)
    layers: dict[Number, list[Any]] = defaultdict(list, {0: [*filter(space.is_goal, nodes)]})
    while layers:
        left = min(layers)
        for node in layers[left]:
            if node in ways_in:
                table[node] = left
                for price, before in ways_in.pop(node):
                    if before in ways_in:
                        layers[left + price].append(before)
        del layers[left]
    return table
