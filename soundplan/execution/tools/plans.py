"""Checking a tool plan before anything runs, and running it."""

from collections.abc import Awaitable, Callable
from typing import Any

from soundplan.execution.clocks import SimulatedClock
from soundplan.execution.executor import execute
from soundplan.execution.graph import Graph, Time
from soundplan.execution.records import Execution
from soundplan.execution.tools.calls import Call, check_result, fill
from soundplan.execution.tools.checking import graph_of, plan_flaws
from soundplan.execution.tools.history import History
from soundplan.execution.tools.notation import read_tool_plan
from soundplan.execution.tools.tool import Tools, by_name, copied
from soundplan.verifier import Flaw

Confirm = Callable[[str, dict[str, Any]], bool | Awaitable[bool]]
"""From a tool's name and all that its function will be given, to whether it may be called."""


def check_tool_plan(plan: str, tools: Tools) -> list[Flaw]:
    """The flaws of a tool plan; none, if it can run."""
    return plan_flaws(read_tool_plan(plan), History(by_name(tools)))


def tool_graph(plan: str, tools: Tools) -> Graph[Call]:
    """The steps, and those that each waits for. Raises `InputError` if there are flaws."""
    return graph_of(read_tool_plan(plan), History(by_name(tools)))


def run_tool_plan(
    plan: str,
    tools: Tools,
    *,
    workers: int = 4,
    timeout: Time | None = None,
    confirm: Confirm | None = None,
    clock: SimulatedClock | None = None,
) -> Execution[Call]:
    """Check the plan and run it. Raises `InputError`, with nothing run, if it has flaws."""
    history = History(by_name(tools))
    graph = graph_of(read_tool_plan(plan), history)
    return run_graph(graph, history, confirm, workers=workers, timeout=timeout, clock=clock)


def run_graph(
    graph: Graph[Call], history: History, confirm: Confirm | None, **limits: Any
) -> Execution[Call]:
    """Run a checked plan, and add it to `history`."""
    results = dict(history.results)  # a step that returns too late writes only to this copy
    values: dict[str, dict[str, Any]] = {}
    identities: dict[str, object] = {}
    done: list[Call] = []

    def permit(call: Call) -> object:
        tool = history.tools[call.tool]
        values[call.name] = given = fill(call, tool, results)
        if not tool.irreversible:
            return True
        values[call.name] = given = copied(given)  # a step that runs meanwhile may change a result
        identities[call.name] = identity = tool.identity(given)
        if objection := history.repeat(identity) or history.unguarded(call, done, results):
            raise ValueError(objection)
        return confirm is not None and confirm(tool.name, copied(given))

    def act(call: Call) -> Any:
        result = history.tools[call.tool].call(values[call.name])
        check_result(call, result, results)
        results[call.name] = result
        done.append(call)
        return result

    run = execute(graph, act, permit=permit, **limits)
    history.add(graph, run, identities)
    return run
