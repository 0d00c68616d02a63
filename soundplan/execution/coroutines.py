"""Running plans, as coroutines.

An async function runs on the caller's event loop, and so does a plain `permit`, `confirm` or
critic. Any other plain function would block that loop, and runs in a thread. Cancelling stops the
async steps in flight and starts no other.
"""

from collections.abc import Awaitable, Callable, Iterable
from functools import partial
from typing import Any

from soundplan.execution import executor, replanning
from soundplan.execution.environment import Environment
from soundplan.execution.graph import Graph, T
from soundplan.execution.records import Execution
from soundplan.execution.replanning import Episode
from soundplan.execution.tools import answering, plans
from soundplan.execution.tools.answering import ToolAnswer
from soundplan.execution.tools.calls import Call
from soundplan.execution.tools.tool import Tools
from soundplan.models.bridge import Bridge
from soundplan.models.replies import Message
from soundplan.modulo import Reply
from soundplan.pddl import Step, Task

_CALLBACKS = ("permit", "confirm")


async def execute(graph: Graph[T], act: Callable[[T], object], **options: Any) -> Execution[T]:
    """`soundplan.execution.execute`, with its options."""
    return await _over(Bridge(), partial(executor.execute, graph, act), options)


async def run_tool_plan(plan: str, tools: Tools, **options: Any) -> Execution[Call]:
    """`soundplan.execution.run_tool_plan`, with its options."""
    return await _over(Bridge(), partial(plans.run_tool_plan, plan, tools), options)


async def answer_with_tools(
    question: str,
    model: Callable[[list[Message]], str | Reply | Awaitable[str | Reply]],
    tools: Tools,
    *,
    critics: Iterable[Callable[[tuple[Call, ...]], object]] = (),
    **options: Any,
) -> ToolAnswer:
    """`soundplan.execution.answer_with_tools`, with its options."""
    bridge = Bridge()
    any_model: Any = model  # the meter awaits it over the bridge
    work = partial(answering.answer_with_tools, question, any_model, tools)
    return await _over(bridge, work, {"critics": [*map(bridge.on_loop, critics)], **options})


async def pursue(task: Task, environment: Environment[Any, Step], **options: Any) -> Episode:
    """`soundplan.execution.pursue`, with its options."""
    return await _over(Bridge(), partial(replanning.pursue, task, environment), options)


async def _over(bridge: Bridge, work: Callable[..., T], options: dict[str, Any]) -> T:
    callbacks = {name: bridge.on_loop(options[name]) for name in _CALLBACKS if options.get(name)}
    return await bridge.run(partial(work, **options | callbacks))
