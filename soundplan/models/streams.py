"""A stream of server-sent events, put together into the body that would have come whole."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from soundplan.models.protocol import LostReply

_END = "[DONE]"
_TEXTS = ("refusal", "reasoning", "reasoning_content")


def is_stream(text: str) -> bool:
    return bool(re.match(r"\s*(data|event|id|retry|):", text))


def body_of(stream: str) -> Any:
    """Raises `LostReply` if the stream stops short, so that half an answer is never judged."""
    chat, items = _Chat(), []
    for event in _events(stream):
        match event:
            case {"type": "response.output_item.done", "item": item}:
                items.append(item)
            case {
                "type": "response.completed" | "response.incomplete" | "response.failed",
                "response": dict(response),
            }:
                return response | {"output": response.get("output") or items}
            case {"error": error} | {"choices": [{"error": error}, *_]} if error:
                return {"error": error}
            case {"type": "error"} | {"object": "error"}:
                return {"error": event}
            case dict():
                chat.add(event)
            case _ if event == _END and chat.has_begun and chat.is_counted:
                return chat.completion()  # a gateway also sends the bare end after a break
    if not chat.finish_reason:
        raise LostReply("the stream ended before the reply did")
    return chat.completion()


def _events(stream: str) -> Iterator[Any]:
    # Not `splitlines`, which also breaks at characters that a JSON string may hold.
    for event in re.sub(r"\r\n?", "\n", stream).split("\n\n"):
        lines = [line[5:] for line in event.split("\n") if line.startswith("data:")]
        if data := "\n".join(lines).strip():
            try:
                yield data if data == _END else json.loads(data)
            except (ValueError, RecursionError):
                raise LostReply("the stream holds an event that is not JSON") from None


class _Chat:
    """The chunks of a chat completion so far, of its first choice."""

    def __init__(self) -> None:
        self.has_begun = False
        self.finish_reason: object = None
        self._about: dict[str, Any] = {}
        self._content: list[Any] = []
        self._texts: defaultdict[str, list[str]] = defaultdict(list)
        self._arguments: defaultdict[str, list[str]] = defaultdict(list)  # by the call's index

    @property
    def is_counted(self) -> bool:
        return "usage" in self._about

    def add(self, chunk: dict[str, Any]) -> None:
        self._about |= {name: value for name, value in chunk.items() if value}
        match chunk:
            case {"x_groq": {"usage": usage}}:
                self._about["usage"] = usage
        match chunk:
            case {"choices": [dict(choice), *_]} if not choice.get("index"):
                self.has_begun = True
                self.finish_reason = choice.get("finish_reason") or self.finish_reason
                if isinstance(delta := choice.get("delta"), dict):
                    self._add_delta(delta)

    def _add_delta(self, delta: dict[str, Any]) -> None:
        content, calls = delta.get("content"), delta.get("tool_calls")
        self._content += content if isinstance(content, list) else [content]
        for name in _TEXTS:
            if isinstance(text := delta.get(name), str):
                self._texts[name].append(text)
        for call in calls if isinstance(calls, list) else ():
            match call:
                case {"function": {"arguments": str(piece)}}:
                    self._arguments[str(call.get("index"))].append(piece)

    def completion(self) -> dict[str, Any]:
        message = {
            **{name: "".join(pieces) for name, pieces in self._texts.items()},
            "content": self._content,
            "tool_calls": [{"arguments": "".join(each)} for each in self._arguments.values()],
        }
        choice = {"message": message, "finish_reason": self.finish_reason}
        return self._about | {"choices": [choice]}
