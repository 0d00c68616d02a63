"""The flaws of a tool plan, and the graph of one that has none."""

from collections.abc import Collection, Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import Any

from soundplan.execution.graph import Graph
from soundplan.execution.tools.calls import Call, ToolPlan, UnreadableCall, bind, fill
from soundplan.execution.tools.history import History
from soundplan.execution.tools.references import PLACEHOLDER, REFERENCE, placeholders
from soundplan.execution.tools.tool import Tool
from soundplan.pddl.errors import InputError
from soundplan.verifier import Flaw
from soundplan.wording import did_you_mean, quote, shorten

# What can be judged of a value before the results in it are known.
_SHAPE = ("type", "required", "additionalProperties", "minItems", "maxItems")
_MOST_HINTS = 20  # each one compares a name with every tool's


def plan_flaws(plan: ToolPlan, history: History) -> list[Flaw]:
    if not plan:
        return [Flaw("no-plan", "there is no step of the form #E1 = tool[text]")]
    numbers: dict[str, int] = {}
    for number, step in enumerate(plan, 1):
        if name := PLACEHOLDER.match(step.line):  # even an unreadable step defines one
            numbers.setdefault(name[0].upper(), number)
    flaws: list[Flaw] = []
    before: list[Call] = []  # the steps so far that fit their tools
    for number, step in enumerate(plan, 1):
        if isinstance(step, UnreadableCall):
            flaws.append(Flaw("unreadable", step.reason, number if step.line else None))
            continue
        faults = [*_misuses(step, history.tools, len(flaws) < _MOST_HINTS)]
        faults += _gaps(step, numbers, history)
        if not faults:
            faults += _faults_of_values(step, before, history)
            before.append(step)
        if step.name in history.spent:
            faults.append(("repeated-placeholder", "it has run already; use a new placeholder"))
        elif (first := numbers[step.name]) < number:
            faults.append(("repeated-placeholder", f"step {first} defines it already"))
        flaws += [Flaw(kind, f"{shorten(step.name)}: {why}", number) for kind, why in faults]
    return flaws + _cycles(plan, _waits(plan, numbers, history.tools), numbers)


def graph_of(plan: ToolPlan, history: History) -> Graph[Call]:
    if flaws := plan_flaws(plan, history):
        raise InputError(*map(str, flaws))
    calls = [step for step in plan if isinstance(step, Call)]
    numbers = {call.name: number for number, call in enumerate(calls, 1)}
    waits = _waits(plan, numbers, history.tools).items()
    edges = [(numbers[n], numbers[name]) for name, needs in waits for n in needs if n in numbers]
    return Graph(calls, edges, [history.tools[call.tool].seconds for call in calls])


def _waits(
    plan: ToolPlan, numbers: Mapping[str, int], tools: Mapping[str, Tool]
) -> dict[str, list[str]]:
    """What each step uses or names; for an irreversible one, all that is written before it."""
    waits: dict[str, list[str]] = {}
    earlier: list[str] = []  # from the last irreversible step on, which stands for the rest
    for name, number in numbers.items():
        if isinstance(call := plan[number - 1], Call):
            waits[name] = call.needs
            if call.tool in tools and tools[call.tool].irreversible:
                waits[name], earlier = [*dict.fromkeys(call.needs + earlier)], []
            earlier.append(name)
    return waits


def _faults_of_values(
    call: Call, before: list[Call], history: History
) -> Iterator[tuple[str, str]]:
    """As far as the results that its arguments use are known already."""
    tool = history.tools[call.tool]
    if unguarded := history.unguarded(call, before, history.results):
        yield "missing-safeguard", unguarded
    if all(name in history.results for name in placeholders(bind(call, tool))):
        try:
            values = fill(call, tool, history.results)
        except ValueError as error:
            yield "arguments", str(error)
        else:
            if tool.irreversible and (repeat := history.repeat(tool.identity(values))):
                yield "repeated-call", repeat


def _misuses(call: Call, tools: Mapping[str, Tool], hint: bool) -> Iterator[tuple[str, str]]:
    tool = tools.get(call.tool)
    if tool is None:
        tail = did_you_mean(call.tool, tools) if hint else ""
        tail = tail or f"; the tools are {shorten(', '.join(tools), 300)}"
        yield "unknown-tool", f"there is no tool {quote(call.tool)}{tail}"
        return
    try:
        for error in tool.errors(bind(call, tool)):
            if not _may_pass(error.instance, str(error.validator)):
                yield "arguments", tool.complaint(error.json_path, error.message)
    except ValueError as error:
        yield "arguments", str(error)


def _gaps(call: Call, defined: Collection[str], history: History) -> Iterator[tuple[str, str]]:
    for name in call.needs:
        if name not in defined and name not in history.results:
            why = "gave no usable result" if name in history.spent else "no step defines"
            yield "undefined-placeholder", f"it uses {shorten(name)}, which {why}"


def _may_pass(value: Any, keyword: str) -> bool:
    """Whether the schema's objection may vanish once results stand in for placeholders."""
    if isinstance(value, str) and REFERENCE.fullmatch(value):
        return True
    return keyword not in _SHAPE and any(placeholders(value))


def _cycles(
    plan: ToolPlan, waits: Mapping[str, list[str]], numbers: Mapping[str, int]
) -> list[Flaw]:
    try:
        TopologicalSorter(waits).prepare()
    except CycleError as error:
        cycle = error.args[1][::-1]
        reason = f"a cycle, so none of these can start: {shorten(' needs '.join(cycle), 300)}"
        named = {step.name: step.needs for step in plan if isinstance(step, Call)}
        if any(second not in named[first] for first, second in pairwise(cycle)):
            reason += "; an irreversible step waits for every step that is written before it"
        return [Flaw("cycle", reason, min(numbers[name] for name in cycle))]
    return []
