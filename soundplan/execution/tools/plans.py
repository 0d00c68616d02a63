"""Checking a tool plan before anything runs, and running it."""

from collections.abc import Awaitable, Callable, Collection, Mapping
from functools import partial
from typing import Any

from soundplan.execution.clocks import SimulatedClock
from soundplan.execution.executor import check_limits, execute
from soundplan.execution.graph import Graph, Time
from soundplan.execution.records import Execution
from soundplan.execution.tools.calls import Call, check_result, fill
from soundplan.execution.tools.checking import graph_of, plan_flaws
from soundplan.execution.tools.history import History
from soundplan.execution.tools.journal import Journal, opened
from soundplan.execution.tools.notation import read_tool_plan
from soundplan.execution.tools.tool import Tools, by_name, copied
from soundplan.pddl.source import PathLike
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
    journal: PathLike | None = None,
    retry: Collection[str] = (),
    settled: Mapping[str, Any] | None = None,
) -> Execution[Call]:
    """Check the plan and run it. Raises `InputError`, with nothing run, if it has flaws.

    With a `journal`, the same call again goes on from where it stopped. An irreversible step that
    began and is not done runs again only if it is in `retry`. `settled` gives such steps' results.
    """
    check_limits(workers, timeout)
    history = History(by_name(tools))
    graph = graph_of(read_tool_plan(plan), history)
    limits = {"workers": workers, "timeout": timeout, "clock": clock}
    with opened(journal, None, retry, settled) as log:
        return run_graph(graph, history, confirm, log, **limits)


def run_graph(
    graph: Graph[Call],
    history: History,
    confirm: Confirm | None,
    journal: Journal | None,
    **limits: Any,
) -> Execution[Call]:
    """Run a checked plan, as far as the journal has not seen it run, and add it to `history`."""
    run, over, identities = journal.start(graph, history.tools) if journal else (None, False, {})
    kept = [record for record in run.records if record.status == "done"] if run is not None else []
    done = [record.step for record in kept]
    # A step that returns too late writes only to this copy.
    results = history.results | {record.step.name: record.value for record in kept}
    values: dict[str, dict[str, Any]] = {}

    def permit(call: Call) -> object:
        tool = history.tools[call.tool]
        if journal:
            journal.require_results(call)
        values[call.name] = given = fill(call, tool, results)
        if not tool.irreversible:
            return True
        values[call.name] = given = copied(given)  # a step that runs meanwhile may change a result
        identities[call.name] = identity = tool.identity(given)
        if objection := history.repeat(identity) or history.unguarded(call, done, results):
            raise ValueError(objection)
        return confirm is not None and confirm(tool.name, copied(given))

    def perform(call: Call) -> Any:
        result = history.tools[call.tool].call_with(values[call.name])
        check_result(call, result, results)
        return result

    def act(call: Call) -> Any:
        work, tool = partial(perform, call), history.tools[call.tool]
        result = journal.record(call, tool, values[call.name], work) if journal else work()
        results[call.name] = result
        done.append(call)
        return result

    if run is None or not over:
        run = execute(graph, act, permit=permit, resume=run, **limits)
        if journal:
            journal.stop(run)
    history.add(graph, run, identities)
    return run
