"""An audit: the tool calls of a recorded chat, held against a policy."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from soundplan.guard.data import listed
from soundplan.guard.decision import Decision, Unfit, refusal
from soundplan.guard.policy import Policy, PolicyLike
from soundplan.pddl.errors import InputError
from soundplan.verifier import State

_CALLS = ("tool_calls", "function_call")
_ABOUT_CALLS = re.compile(r"(tool|function)[_-]?(call|use|invocation)s?$", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class ToolCall:
    """`message` counts from 1. `arguments` is the model's text if that is no JSON object."""

    message: int
    id: str | None
    name: str
    arguments: dict[str, Any] | str
    result: str | None = None  # None if the record has none


@dataclass(frozen=True, slots=True)
class Finding:
    """A call that would have been refused."""

    call: ToolCall
    reasons: tuple[str, ...]
    error: Exception | None = None  # what kept it from being judged

    def to_json(self) -> dict[str, Any]:
        call = self.call
        shown = Decision(call.name, {"all": call.arguments}).to_json()["arguments"]["all"]
        found = {"message": call.message, "id": call.id, "name": call.name, "arguments": shown}
        return {**found, "reasons": list(self.reasons)}


StateAt = Callable[[str, dict[str, Any], tuple[ToolCall, ...]], State]
"""From a call's name and arguments, and the calls before it, to the state in which it was made."""


def audit(
    domain: PolicyLike,
    messages: Iterable[Any],
    state: State | StateAt,
    *,
    unchecked: Collection[str] = (),
    unguarded: Collection[str] = (),
) -> list[Finding]:
    """Each call in OpenAI's chat `messages` that the policy would have refused.

    A `State` is that of the start, and each allowed call changes it by its action's effects.
    `unguarded` names the tools that need no action. `unchecked` is as in `Guard`.
    """
    policy, calls, findings = Policy(domain, unchecked), tool_calls(messages), []
    now = None if callable(state) else policy.terms.state(state)
    for number, made in enumerate(calls):
        if made.name in listed(unguarded):
            continue
        try:
            if isinstance(made.arguments, str):
                raise Unfit("the arguments are not a JSON object")
            call = policy.terms.call(made.name, made.arguments)
            if callable(state):
                now = policy.terms.state(state(made.name, dict(made.arguments), calls[:number]))
            assert now is not None
            reasons, now = policy.judge(call, now)
            findings += [Finding(made, reasons)] if reasons else []
        except Exception as error:
            findings.append(Finding(made, refusal(made.name, {}, error).reasons, error))
    return findings


def tool_calls(messages: Iterable[Any]) -> tuple[ToolCall, ...]:
    """Raises `InputError` for another format, whose calls would otherwise pass unseen."""
    calls: list[ToolCall] = []
    open_calls: dict[object, int] = {}  # recorded runs use an id more than once
    for number, given in enumerate(messages, 1):
        message = given.model_dump() if hasattr(given, "model_dump") else given
        if not isinstance(message, Mapping) or "role" not in message or _is_foreign(message):
            raise InputError(f"message {number} is not in the format of OpenAI's chat messages")
        for call in _calls_in(message, number):
            open_calls[call.id] = len(calls)
            calls.append(call)
        if message["role"] in ("tool", "function"):
            place = open_calls.pop(_id(message.get("tool_call_id")), None)
            if place is not None:
                calls[place] = replace(calls[place], result=_text(message.get("content")))
    return tuple(calls)


def _is_foreign(message: Mapping[str, Any]) -> bool:
    content, items = message.get("content"), message.items()
    parts = [p for p in content if isinstance(p, Mapping)] if isinstance(content, list) else []
    extra = message.get("additional_kwargs")  # LangChain's
    if isinstance(extra, Mapping) and any(extra.get(k) and not message.get(k) for k in _CALLS):
        return True
    if any(value and key not in _CALLS and _ABOUT_CALLS.search(str(key)) for key, value in items):
        return True
    return "parts" in message or any("tool" in str(p.get("type", [*p])).lower() for p in parts)


def _calls_in(message: Mapping[str, Any], number: int) -> Iterator[ToolCall]:
    entries = message.get("tool_calls") or []
    entries = [*entries] if isinstance(entries, list | tuple) else [entries]
    entries += [{"function": old}] if (old := message.get("function_call")) else []
    for entry in entries:
        match entry:
            case {"function": {"name": str(name)} as function}:
                arguments = _decoded(function.get("arguments"))
                yield ToolCall(number, _id(entry.get("id")), name, arguments)
            case _:
                raise InputError(f"message {number} has a tool call with no function name")


def _decoded(arguments: Any) -> dict[str, Any] | str:
    found = arguments
    try:
        if isinstance(arguments, str | None):
            found = json.loads(arguments or "{}", object_pairs_hook=_each_once)
    except (ValueError, RecursionError):
        found = None
    return found if isinstance(found, dict) else str(arguments)


def _each_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Readers of JSON differ on which of two values of a key they keep."""
    if len(found := dict(pairs)) < len(pairs):
        raise ValueError("a key is given twice")
    return found


def _id(value: object) -> str | None:
    return None if value is None else str(value)


def _text(content: Any) -> str:
    if isinstance(content, list) and all(isinstance(p, Mapping) and "text" in p for p in content):
        return "".join(str(part["text"]) for part in content)
    return content if isinstance(content, str) else json.dumps(content, default=str)
