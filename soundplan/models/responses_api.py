"""OpenAI's Responses API, in the terms of chat completions, which all else here speaks."""

from collections.abc import Mapping
from typing import Any

_PLACES = {
    "messages": ("input",),
    "max_tokens": ("max_output_tokens",),
    "max_completion_tokens": ("max_output_tokens",),
    "reasoning_effort": ("reasoning", "effort"),
    "response_format": ("text", "format"),
    "verbosity": ("text", "verbosity"),
}


def request_of(chat: Mapping[str, Any]) -> dict[str, Any]:
    """A chat request's body as this API takes it. Fields in its own spelling pass unchanged."""
    body: dict[str, Any] = {"store": False}  # unlike a chat, a response is kept unless we decline
    body |= {name: value for name, value in chat.items() if name not in _PLACES}
    for name in filter(chat.__contains__, _PLACES):
        match _PLACES[name]:
            case [place]:
                body[place] = chat[name]
            case [place, part]:
                body[place] = {**_mapping(body.get(place)), part: _flat(chat[name])}
    if isinstance(body.get("tools"), list):
        body["tools"] = [_flat(tool) for tool in body["tools"]]
    if "tool_choice" in body:
        body["tool_choice"] = _flat(body["tool_choice"])
    return body


def completion_of(response: Mapping[str, Any]) -> dict[str, Any]:
    """A response as the chat completion that says the same."""
    status = response.get("status") or "completed"
    if response.get("error") or status not in ("completed", "incomplete"):
        return {"error": response.get("error") or f"the response's status is {status}"}
    items = _mappings(response.get("output"))

    def parts(kind: str, field: str) -> list[dict[str, Any]]:
        # Commentary is what a model says on its way to the answer.
        own = (i for i in items if i.get("type") == kind and i.get("phase") != "commentary")
        return [part for item in own for part in _mappings(item.get(field))]

    thoughts = parts("reasoning", "content") or parts("reasoning", "summary")
    message = {
        "content": parts("message", "content"),
        "tool_calls": [item for item in items if item.get("type") == "function_call"],
        "reasoning": "\n".join(str(part.get("text") or "") for part in thoughts),
    }
    reason = "stop"
    if status == "incomplete":
        cause = _mapping(response.get("incomplete_details")).get("reason")
        reason = "content_filter" if cause == "content_filter" else "length"
    usage = {
        name.replace("input", "prompt").replace("output", "completion"): count
        for name, count in _mapping(response.get("usage")).items()
    }
    return {**response, "choices": [{"message": message, "finish_reason": reason}], "usage": usage}


def _flat(value: Any) -> Any:
    """Chat nests the details of a tool or a format under the name of its type."""
    kind = str(_mapping(value).get("type"))
    return {"type": kind, **value[kind]} if _mapping(_mapping(value).get(kind)) else value


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _mappings(value: object) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []
