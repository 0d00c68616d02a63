"""The cost of each way of running a plan, worked out before running it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from soundplan.execution.graph import Graph, Time
from soundplan.execution.scheduling import Schedule
from soundplan.pddl.errors import InputError


@dataclass(frozen=True, slots=True)
class Cost:
    calls: int
    seconds: Time
    input_tokens: int


@dataclass(frozen=True, slots=True)
class Estimate:
    """With a model call before every step, every layer, or the whole graph; and one at the end."""

    step_by_step: Cost
    layer_by_layer: Cost
    as_graph: Cost


def estimate(
    graph: Graph[Any],
    *,
    call_seconds: Time,
    prompt_tokens: int,
    step_tokens: int,
    workers: int | None = None,
) -> Estimate:
    """A call reads the prompt, and `step_tokens` more for each step that has run by then."""
    if not all(figure >= 0 for figure in (call_seconds, prompt_tokens, step_tokens)):
        raise InputError("seconds and tokens must be 0 or more")

    def cost(batches: Sequence[int], tool_seconds: Time) -> Cost:
        reads = [prompt_tokens + step_tokens * done for done in accumulate(batches, initial=0)]
        return Cost(len(reads), len(reads) * call_seconds + tool_seconds, sum(reads))

    layers = [Graph(layer, (), [graph.durations[n - 1] for n in layer]) for layer in graph.layers]
    return Estimate(
        cost([1] * len(graph.steps), graph.work),
        cost(
            [len(layer.steps) for layer in layers],
            sum(Schedule(layer, workers).makespan for layer in layers),
        ),
        cost([len(graph.steps)], Schedule(graph, workers).makespan),
    )


def best_check_interval(
    steps: int, *, stale: float, fatal: float, replan: float, check_cost: float
) -> int:
    """The k for which a check every k steps, and one at the end, pays best.

    Each step makes the plan stale with probability `stale`, and each later step before the next
    check ends the run with probability `fatal`. A check finds a stale plan, and the run goes on
    with probability `replan`. The pay is the chance of success, less `check_cost` for each check.
    """
    if not all(0 <= chance <= 1 for chance in (stale, fatal, replan)):
        raise InputError("a probability must be from 0 to 1")
    if steps < 1 or not check_cost >= 0:
        raise InputError("there must be 1 step or more, and a check must cost 0 or more")
    fresh, lost = 1.0, 0.0  # the chances of being alive with a good plan, and with a stale one
    passes = [1.0]  # the chance of getting through that many steps and the check after them
    for _ in range(steps):
        fresh, lost = fresh * (1 - stale), lost * (1 - fatal) + fresh * stale
        passes.append(fresh + lost * replan)

    def pay(k: int) -> float:
        return passes[k] ** (steps // k) * passes[steps % k] - check_cost * math.ceil(steps / k)

    return max(range(steps, 0, -1), key=pay)
