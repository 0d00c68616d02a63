"""What an irreversible step had to wait for and did not get. A later plan cannot leave it out."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from soundplan.execution.graph import Graph
from soundplan.execution.records import Execution
from soundplan.execution.tools.calls import Call, bind
from soundplan.execution.tools.references import as_text, filled, placeholders
from soundplan.execution.tools.tool import Tool

_Words = dict[str, frozenset[str] | None]
"""The words in each argument of a call. None stands for an argument that is not known yet."""


@dataclass(frozen=True, slots=True)
class Safeguard:
    """`subject` has the words that its arguments shared with the step that waited for it.

    One that `failed` holds back every irreversible tool, as another may do the same harm. One that
    was skipped holds back only the tool that waited, since it may itself need such a step.
    """

    call: Call
    subject: Mapping[str, frozenset[str]]
    failed: bool

    def is_like(self, call: Call, tool: Tool, results: Mapping[str, Any]) -> bool:
        """As far as `results` tell: the same tool, on the same subject, that expects the same."""
        if call.tool != self.call.tool:
            return False
        if self.call.expectation and not _expect_alike(self.call, call, results):
            return False
        words = _words(call, tool, results)
        found = ((wanted, words.get(name, frozenset())) for name, wanted in self.subject.items())
        return all(has is None or wanted <= has for wanted, has in found)


def unmet_safeguards(
    graph: Graph[Call], run: Execution[Call], tools: Mapping[str, Tool], results: Mapping[str, Any]
) -> Iterator[tuple[str, Safeguard]]:
    """Each irreversible tool that was held back, with each step that it waited for in vain."""
    held = defaultdict(list)
    for record in run.records:
        if record.status == "skipped" and tools[record.step.tool].irreversible:
            held[record.step.tool].append(record)
    for name, records in held.items():
        arguments = {w for r in records for w in _words(r.step, tools[name], results).values() if w}
        waited, stack = set[int](), [record.number for record in records]
        while stack:
            undone = {p for p in graph.parents[stack.pop()] if run.records[p - 1].status != "done"}
            stack += undone - waited
            waited |= undone
        for record in (run.records[number - 1] for number in sorted(waited)):
            own = _words(record.step, tools[record.step.tool], results).items()
            subject = {key: _shared(words, arguments) for key, words in own if words}
            yield name, Safeguard(record.step, subject, record.status != "skipped")


def _shared(words: frozenset[str], arguments: set[frozenset[str]]) -> frozenset[str]:
    """Where one argument stands whole in the other, as `orders` does in `drop table orders`."""
    whole = (words & other for other in arguments if words <= other or other <= words)
    return frozenset[str]().union(*whole)


def _words(call: Call, tool: Tool, results: Mapping[str, Any]) -> _Words:
    words: _Words = {}
    given = {name: _known(value, results) for name, value in bind(call, tool).items()}
    defaults = {name: (True, value) for name, value in tool.defaults.items()}
    for name, (known, value) in (defaults | given).items():
        is_flag = isinstance(value, bool | None)
        text = "" if is_flag else as_text(value)
        words[name] = frozenset(re.findall(r"\w+", text)) if known else None
    return words


def _expect_alike(first: Call, second: Call, results: Mapping[str, Any]) -> bool:
    if not (first.expectation and second.expectation):
        return False
    (test, one), (other_test, other) = first.expectation, second.expectation
    known, one = _known(one, results)
    other_known, other = _known(other, results)
    return test == other_test and (not (known and other_known) or one == other)


def _known(value: Any, results: Mapping[str, Any]) -> tuple[bool, Any]:
    try:
        if all(name in results for name in placeholders(value)):
            return True, filled(value, results)
    except ValueError:  # a part that its result lacks
        pass
    return False, None
