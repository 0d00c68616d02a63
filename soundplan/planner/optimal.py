"""Searches for a cheapest plan."""

import math
from collections import defaultdict
from heapq import heappop, heappush
from itertools import count
from typing import Any

from soundplan.planner.ground_task import GroundTask, path_to
from soundplan.planner.landmark_cut import Landmark, landmark_cut
from soundplan.planner.resources import Resources, Search


class CheapestPath:
    """A race of A* with LM-cut and a blind search, whose expansions are far cheaper."""

    def __init__(self, task: GroundTask, start: Any, resources: Resources) -> None:
        self._task, self._start, self._resources = task, start, resources
        self.bound = 0  # no plan costs less, as far as A* has come

    def find(self) -> list[int] | None:
        return self._resources.race(self._a_star(), self._blind())

    def _a_star(self) -> Search[int]:
        """A node keeps those landmarks of its parent that the move to it is not in.

        It waits under their sum, and more are looked for only when its turn comes.
        """
        task, arrival = self._task, count()
        space, costs, relaxation = task.space, task.costs, task.relaxation
        origins: dict[Any, tuple[Any, int, int]] = {self._start: (None, -1, 0)}
        frontier: list[tuple[int, int, int, Any, int | None, list[Landmark]]]
        frontier = [(0, 0, 0, self._start, -1, [])]
        work = size = 0
        while frontier:
            total, left, _, node, last, landmarks = heappop(frontier)
            spent = total - left
            if spent > origins[node][2]:
                continue
            if space.is_goal(node):
                return path_to(node, origins)
            self.bound = max(self.bound, total)
            if last is not None:
                landmarks = [landmark for landmark in landmarks if last not in landmark.moves]
                more = landmark_cut(
                    relaxation, costs, space.atoms(node), landmarks, self._resources
                )
                work += relaxation.work * (2 + len(more or ())) // 2
                if more is None:
                    origins[node] = (None, -1, -1)  # so that no way to it is tried again
                    continue
                landmarks += more
                size += 8 * len(landmarks) + sum(300 + 60 * len(moves) for _, moves in more)
                left = sum([cost for cost, _ in landmarks])
                if frontier and (spent + left, left) > frontier[0][:2]:
                    heappush(frontier, (spent + left, left, -next(arrival), node, None, landmarks))
                    continue
                self.bound = max(self.bound, spent + left)
            yield work, size
            successors = space.successors(node)
            work, size = 3 * len(successors), 0
            for move, after in successors:
                reached = spent + costs[move]
                if after not in origins or reached < origins[after][2]:
                    origins[after] = node, move, reached
                    rest = left - sum([cost for cost, moves in landmarks if move in moves])
                    heappush(
                        frontier, (reached + rest, rest, -next(arrival), after, move, landmarks)
                    )
                    size += 350 + space.node_size
        return None

    def _blind(self) -> Search[int]:
        space, costs = self._task.space, self._task.costs
        origins: dict[Any, tuple[Any, int, float]] = {self._start: (None, -1, 0)}
        layers, unseen = defaultdict(list, {0: [self._start]}), (None, -1, math.inf)
        work, size, node_size = 0, 0, 200 + space.node_size
        while layers:
            spent = min(layers)
            for node in layers[spent]:
                if spent > origins[node][2]:
                    continue
                if space.is_goal(node):
                    return path_to(node, origins)
                yield work, size
                successors = space.successors(node)
                work, size = space.work * (2 + len(successors)), 0
                for move, after in successors:
                    if (reached := spent + costs[move]) < origins.get(after, unseen)[2]:
                        origins[after] = node, move, reached
                        layers[reached].append(after)
                        size += node_size
            del layers[spent]
        return None
