"""What the plans that have run leave for later ones: results to use, and calls not to make."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from soundplan.execution.graph import Graph
from soundplan.execution.records import Execution
from soundplan.execution.tools.calls import Call
from soundplan.execution.tools.references import as_data
from soundplan.execution.tools.safeguards import Safeguard, unmet_safeguards
from soundplan.execution.tools.tool import Tool
from soundplan.wording import shorten


@dataclass(slots=True)
class History:
    tools: Mapping[str, Tool]
    results: dict[str, Any] = field(default_factory=dict)
    spent: set[str] = field(default_factory=set)  # the placeholders of the steps that ran
    _irreversible: list[tuple[object, str]] = field(default_factory=list)  # those calls, and theirs
    _safeguards: list[tuple[str, Safeguard]] = field(default_factory=list)  # each after its tool

    def add(self, graph: Graph[Call], run: Execution[Call], identities: dict[str, object]) -> None:
        done = [record for record in run.records if record.status == "done"]
        self.results.update({record.step.name: record.value for record in done})
        ran = [record.step.name for record in run.records if record.ran]
        self.spent.update(ran)
        self._irreversible += [(identities[name], name) for name in ran if name in identities]
        calls = [record.step for record in done]
        kept = [pair for pair in self._safeguards if not self._meet(pair[1], calls, self.results)]
        self._safeguards = [*kept, *unmet_safeguards(graph, run, self.tools, self.results)]

    def repeat(self, identity: object) -> str:
        """Why an irreversible call cannot be made again. Even a failure may have had its effect."""
        recorded = as_data(identity)  # as a journal has it
        for earlier, name in self._irreversible:
            if earlier in (identity, recorded):
                return f"this irreversible call has run already, as {name}; do not make it again"
        return ""

    def unguarded(self, call: Call, before: list[Call], results: Mapping[str, Any]) -> str:
        """Why `call` cannot follow the steps `before` it. It may be the one that is awaited."""
        for tool, safeguard in self._safeguards:
            holds = self.tools[call.tool].irreversible if safeguard.failed else tool == call.tool
            if holds and not self._meet(safeguard, [call, *before], results):
                return (
                    f"{tool} had to wait for a step that is not done: "
                    f"{shorten(safeguard.call.line, 300)}; write a step like that before it"
                )
        return ""

    def _meet(self, wanted: Safeguard, calls: Iterable[Call], results: Mapping[str, Any]) -> bool:
        return any(wanted.is_like(call, self.tools[call.tool], results) for call in calls)
