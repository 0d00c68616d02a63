"""A journal lets the same call go on after a crash, by replaying what it has recorded.

Its events, each written before what follows from it is done:

    job     the question, or null for a given plan
    reply   a reply of the model
    plan    the `steps` of a plan that is to run, each with whether it is irreversible
    begin   the `step` whose tool is about to be called, and the `call`
    end     that `step` with its `result` or its `failure`
    stop    how each step of the plan of that `number` stood when its run was over
"""

from collections import deque
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import asdict, replace
from typing import Any, NamedTuple

from soundplan.execution.graph import Graph
from soundplan.execution.records import Execution, Record
from soundplan.execution.tools.calls import Call
from soundplan.execution.tools.database import EventFile
from soundplan.execution.tools.references import as_data
from soundplan.execution.tools.stored import restore, store
from soundplan.execution.tools.tool import Tool
from soundplan.models.protocol import Model
from soundplan.models.replies import Reply
from soundplan.pddl.errors import InputError
from soundplan.pddl.source import PathLike
from soundplan.wording import quote

_IN_DOUBT = (
    "it began in an earlier run and has no recorded end, so it may have had its effect; "
    "find out, and name it in retry or in settled"
)


class Replay(NamedTuple):
    """What a plan had come to. If it is `over`, the model has been told, so nothing may change."""

    run: Execution[Call]
    over: bool
    identities: dict[str, object]  # of the irreversible calls that ran


class Journal:
    def __init__(self, file: EventFile, path: PathLike, question: str | None) -> None:
        self._file, self._path = file, path
        self._replies = deque[Reply]()
        self._plans: list[Any] = []
        self._stops: dict[int, Any] = {}
        self._calls: dict[str, dict[str, Any]] = {}  # a step that ran keeps its placeholder
        self._retry: Collection[str] = ()
        self._settled: dict[str, Any] = {}
        self._number = -1  # of the plan that is running
        self._lost: set[str] = set()  # the steps whose results could not be read back
        for kind, data in file.events:
            match kind:
                case "job" if data["question"] != question:
                    raise self._foreign()
                case "reply":
                    self._replies.append(Reply(**data))
                case "plan":
                    self._plans.append(data["steps"])
                case "begin":
                    self._calls[data["step"]] = data
                case "end":
                    self._calls[data["step"]] |= data
                case "stop":
                    self._stops[data["number"]] = data["fates"]
        if not file.events:
            file.add("job", question=question)

    def decide(self, retry: Collection[str], settled: Mapping[str, Any]) -> None:
        self._retry, self._settled = {*retry}, dict(settled)
        for name in (*retry, *settled):
            if name not in self._calls:
                raise InputError(f"{self._path}: no step {quote(str(name))} has begun")
            if name in retry and name in settled:
                raise InputError(f"{name} cannot be both retried and settled")

    def replaying(self, model: Model) -> Model:
        """`model`, but for the replies that it has given already. A meter then counts those too."""
        return lambda messages: self._replies[0] if self._replies else model(messages)

    def note(self, reply: Reply) -> None:
        """Takes in each reply of the `replaying` model."""
        if self._replies:
            self._replies.popleft()
        else:
            self._file.add("reply", **asdict(reply))

    def start(self, graph: Graph[Call], tools: Mapping[str, Tool]) -> Replay:
        self._number += 1
        steps = [[call.line, tools[call.tool].irreversible] for call in graph.steps]
        over = bool(self._replies)
        if self._number == len(self._plans) and not over:
            self._plans.append(steps)
            self._file.add("plan", steps=steps)
        elif self._plans[self._number : self._number + 1] != [steps]:
            raise self._foreign()
        records, identities = [], {}
        for number, call in enumerate(graph.steps, 1):
            tool = tools[call.tool]
            fate = self._stops[self._number][number - 1] if over else self._fate(call, tool)
            status, reason, ran = fate
            value = self._result(call.name, tool) if status == "done" else None
            record = Record(number, call, status, reason, value=value)
            end = None if status == "interrupted" else 0
            records.append(replace(record, worker=1, start=0, end=end) if ran else record)
            if ran and tool.irreversible:
                identities[call.name] = self._calls.get(call.name, {}).get("call")
        return Replay(Execution(tuple(records), 0), over, identities)

    def require_results(self, call: Call) -> None:
        if lost := self._lost.intersection(replace(call, after=()).needs):
            raise ValueError(
                f"the journal could not keep the result of {min(lost)}; give it in settled"
            )

    def record(self, call: Call, tool: Tool, values: dict[str, Any], act: Callable[[], Any]) -> Any:
        self._file.add("begin", step=call.name, call=as_data(tool.identity(values)))
        try:
            result = act()
        except Exception as error:
            self._file.add("end", step=call.name, failure=f"{type(error).__name__}: {error}")
            raise
        self._file.add("end", step=call.name, result=store(result, tool))
        return result

    def stop(self, run: Execution[Call]) -> None:
        fates = [[record.status, record.reason, record.ran] for record in run.records]
        if self._stops.get(self._number) != fates:
            self._file.add("stop", number=self._number, fates=fates)

    def _fate(self, call: Call, tool: Tool) -> tuple[Any, str, bool]:
        """The status of a step that is not to run again, its reason, and whether it ran."""
        known = self._calls.get(call.name)
        if known and call.name in self._settled and "result" not in known:
            known["result"] = store(self._settled[call.name], tool)
            self._file.add("end", step=call.name, result=known["result"])
        if known and "result" in known:
            return "done", "", True
        if not known or not tool.irreversible or call.name in self._retry:
            return "skipped", "", False
        if "failure" in known:
            return "failed", known["failure"], True
        return "interrupted", _IN_DOUBT, True

    def _result(self, name: str, tool: Tool) -> Any:
        exact, value = restore(self._calls[name]["result"], tool)
        if not exact and name not in self._settled:
            self._lost.add(name)
        return value if exact else self._settled.get(name, value)

    def _foreign(self) -> InputError:
        return InputError(f"{self._path}: this is the journal of another plan; give a new path")


@contextmanager
def opened(
    path: PathLike | None,
    question: str | None,
    retry: Collection[str],
    settled: Mapping[str, Any] | None,
) -> Iterator[Journal | None]:
    if path is None:
        if retry or settled:
            raise InputError("retry and settled name steps of a journal, so they need one")
        yield None
        return
    with closing(EventFile(path)) as file:
        journal = Journal(file, path, question)
        journal.decide([retry] if isinstance(retry, str) else retry, settled or {})
        yield journal
