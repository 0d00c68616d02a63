"""Checking a tool plan before anything runs, and running it."""

from collections.abc import Awaitable, Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import Any

from soundplan.execution.clocks import SimulatedClock
from soundplan.execution.executor import execute
from soundplan.execution.graph import Graph, Time
from soundplan.execution.records import Execution
from soundplan.execution.tools.calls import Call, ToolPlan, UnreadableCall, bind, check_result, fill
from soundplan.execution.tools.notation import read_tool_plan
from soundplan.execution.tools.references import PLACEHOLDER, REFERENCE, placeholders
from soundplan.execution.tools.tool import Tool, Tools, by_name
from soundplan.pddl.errors import InputError
from soundplan.verifier import Flaw
from soundplan.wording import did_you_mean, quote, shorten

Confirm = Callable[[str, dict[str, Any]], bool | Awaitable[bool]]
"""From a tool's name and its arguments, with results filled in, to whether it may be called."""

# What can be judged of a value before the results in it are known.
_SHAPE = ("type", "required", "additionalProperties", "minItems", "maxItems")
_MOST_HINTS = 20  # each one compares a name with every tool's


def check_tool_plan(plan: str, tools: Tools) -> list[Flaw]:
    """The flaws of a tool plan; none, if it can run."""
    return ToolRunner(by_name(tools)).flaws(read_tool_plan(plan))


def tool_graph(plan: str, tools: Tools) -> Graph[Call]:
    """The steps, and those that each waits for. Raises `InputError` if there are flaws."""
    return ToolRunner(by_name(tools)).graph(read_tool_plan(plan))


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
    return ToolRunner(by_name(tools)).run(read_tool_plan(plan), workers, timeout, confirm, clock)


@dataclass(frozen=True, slots=True)
class ToolRunner:
    """The tools, and what earlier plans left for later ones to use."""

    tools: Mapping[str, Tool]
    results: dict[str, Any] = field(default_factory=dict)
    spent: set[str] = field(default_factory=set)  # the placeholders of the steps that ran
    irreversible: list[tuple[object, str]] = field(default_factory=list)  # those calls, and theirs

    def flaws(self, plan: ToolPlan) -> list[Flaw]:
        if not plan:
            return [Flaw("no-plan", "there is no step of the form #E1 = tool[text]")]
        numbers: dict[str, int] = {}
        for number, step in enumerate(plan, 1):
            if name := PLACEHOLDER.match(step.line):  # even an unreadable step defines one
                numbers.setdefault(name[0].upper(), number)
        flaws = []
        for number, step in enumerate(plan, 1):
            if isinstance(step, UnreadableCall):
                flaws.append(Flaw("unreadable", step.reason, number if step.line else None))
                continue
            faults = [*self._misuses(step, len(flaws) < _MOST_HINTS), *self._gaps(step, numbers)]
            faults = faults or [*self._faults_of_values(step)]
            if step.name in self.spent:
                faults.append(("repeated-placeholder", "it has run already; use a new placeholder"))
            elif (first := numbers[step.name]) < number:
                faults.append(("repeated-placeholder", f"step {first} defines it already"))
            flaws += [Flaw(kind, f"{shorten(step.name)}: {why}", number) for kind, why in faults]
        return flaws + _cycles(plan, self._waits(plan, numbers), numbers)

    def graph(self, plan: ToolPlan) -> Graph[Call]:
        if flaws := self.flaws(plan):
            raise InputError(*map(str, flaws))
        calls = [step for step in plan if isinstance(step, Call)]
        numbers = {call.name: number for number, call in enumerate(calls, 1)}
        waits = self._waits(plan, numbers).items()
        edges = [
            (numbers[n], numbers[name]) for name, needs in waits for n in needs if n in numbers
        ]
        return Graph(calls, edges, [self.tools[call.tool].seconds for call in calls])

    def run(
        self,
        plan: ToolPlan,
        workers: int,
        timeout: Time | None,
        confirm: Confirm | None,
        clock: SimulatedClock | None,
    ) -> Execution[Call]:
        results = dict(self.results)  # a step that returns too late writes only to this copy
        arguments: dict[str, dict[str, Any]] = {}
        identities: dict[str, object] = {}

        def permit(call: Call) -> object:
            tool = self.tools[call.tool]
            arguments[call.name] = filled = fill(call, tool, results)
            if not tool.irreversible:
                return True
            identities[call.name] = identity = tool.identity(filled)
            if repeat := self._repeat(identity):
                raise ValueError(repeat)
            return confirm is not None and confirm(tool.name, filled)

        def act(call: Call) -> Any:
            result = self.tools[call.tool].call(arguments[call.name])
            check_result(call, result, results)
            results[call.name] = result
            return result

        graph = self.graph(plan)
        run = execute(graph, act, workers=workers, timeout=timeout, permit=permit, clock=clock)
        self.results.update({r.step.name: r.value for r in run.records if r.status == "done"})
        ran = [record.step.name for record in run.records if record.ran]
        self.spent.update(ran)
        self.irreversible.extend((identities[name], name) for name in ran if name in identities)
        return run

    def _waits(self, plan: ToolPlan, numbers: Mapping[str, int]) -> dict[str, list[str]]:
        """What each step uses or names; for an irreversible one, all that is written before it."""
        waits: dict[str, list[str]] = {}
        earlier: list[str] = []  # from the last irreversible step on, which stands for the rest
        for name, number in numbers.items():
            if isinstance(call := plan[number - 1], Call):
                waits[name] = call.needs
                if call.tool in self.tools and self.tools[call.tool].irreversible:
                    waits[name], earlier = [*dict.fromkeys(call.needs + earlier)], []
                earlier.append(name)
        return waits

    def _faults_of_values(self, call: Call) -> Iterator[tuple[str, str]]:
        """Where every result that its arguments use is known already."""
        tool = self.tools[call.tool]
        if all(name in self.results for name in placeholders(bind(call, tool))):
            try:
                arguments = fill(call, tool, self.results)
            except ValueError as error:
                yield "arguments", str(error)
            else:
                if tool.irreversible and (repeat := self._repeat(tool.identity(arguments))):
                    yield "repeated-call", repeat

    def _repeat(self, identity: object) -> str:
        """Even a call that failed may have had its effect."""
        for earlier, name in self.irreversible:
            if earlier == identity:
                return f"this irreversible call has run already, as {name}; do not make it again"
        return ""

    def _misuses(self, call: Call, hint: bool) -> Iterator[tuple[str, str]]:
        tool = self.tools.get(call.tool)
        if tool is None:
            tail = did_you_mean(call.tool, self.tools) if hint else ""
            tail = tail or f"; the tools are {shorten(', '.join(self.tools), 300)}"
            yield "unknown-tool", f"there is no tool {quote(call.tool)}{tail}"
            return
        try:
            for error in tool.errors(bind(call, tool)):
                if not _may_pass(error.instance, str(error.validator)):
                    yield "arguments", tool.complaint(error.json_path, error.message)
        except ValueError as error:
            yield "arguments", str(error)

    def _gaps(self, call: Call, defined: Collection[str]) -> Iterator[tuple[str, str]]:
        for name in call.needs:
            if name not in defined and name not in self.results:
                why = "gave no usable result" if name in self.spent else "no step defines"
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
