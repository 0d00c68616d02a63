"""Chat messages and a model's reply: what the reply shows, and whether it can hold an answer."""

import json
import re
from dataclasses import dataclass

from soundplan.prose.reading.reasoning import without_reasoning
from soundplan.semantics.flaws import Flaw

Message = dict[str, str]
"""A chat message, with its "role" and its "content"."""

# Finish reasons, as the providers spell them.
_CUT_OFF = ("length", "max_tokens", "max_output_tokens", "model_length")
_REFUSED = re.compile(r"filter|refus|safety|prohibited|block|recitation|guardrail|sensitive", re.I)
_TEXT_PARTS = (None, "text", "output_text")


@dataclass(frozen=True, slots=True)
class Reply:
    """A model's text, with what is known of its cost and of why it stopped.

    Of a tool call, `text` is its arguments. `reasoning` is what came apart from the text. Tokens
    read from a cache or written to it are among the input, and reasoning tokens among the output.
    """

    text: str
    input_tokens: int | None = None
    output_tokens: int | None = None
    finish_reason: str | None = None
    reasoning: str | None = None
    reasoning_tokens: int | None = None
    cached_tokens: int | None = None
    model: str | None = None  # that served it, by the endpoint's account
    cache_write_tokens: int | None = None
    service_tier: str | None = None  # that served it, such as "flex" or "batch"

    @property
    def truncated(self) -> bool:
        return str(self.finish_reason).lower() in _CUT_OFF

    @property
    def flaws(self) -> tuple[Flaw, ...]:
        """Why the reply holds no answer, whatever its text says. Empty if the model finished."""
        if self.finish_reason is None:
            return ()
        if self.truncated:
            reason = "the reply was cut off by the token limit; answer with less reasoning"
            return (Flaw("truncated", reason),)
        if _REFUSED.search(str(self.finish_reason)):
            return (Flaw("refused", "the provider refused or filtered the reply"),)
        if "malformed" in str(self.finish_reason).lower():
            reason = "the provider could not read the reply as the tool call or JSON it asked for"
            return (Flaw("unreadable", reason),)
        return ()

    @property
    def visible(self) -> str:
        """The text without hidden reasoning; empty if the model did not finish."""
        return "" if self.flaws else without_reasoning(self.text)

    @property
    def message(self) -> Message:
        """The reply as later rounds show it to the model, without its hidden reasoning."""
        text = without_reasoning(self.text)
        # Some endpoints refuse a message with no content.
        return {"role": "assistant", "content": text if text.strip() else "(no reply)"}


def user(content: str) -> Message:
    return {"role": "user", "content": content}


def reply_of(value: object, finish_reason: object = None) -> Reply | None:
    """Text as it is or, of chat messages, what the assistant said last. None for anything else."""
    reason = finish_reason if isinstance(finish_reason, str) else None
    match value:
        case str() | None:
            return Reply(value or "", finish_reason=reason)
        case dict() if value.keys() & {"role", "content", "tool_calls"}:
            return message_reply(value, reason or value.get("finish_reason"))
        case list() if all(isinstance(message, dict) for message in value):
            said = [message for message in value if message.get("role", "assistant") == "assistant"]
            return reply_of(said[-1] if said else None, reason)
    return None


def message_reply(message: dict[str, object], finish_reason: object, joint: str = "\n") -> Reply:
    """An assistant's message as a reply. `joint` goes between the parts of its text."""
    text, refusal = _message_text(message, joint), _refusal(message)
    reason = "refusal" if refusal else finish_reason if isinstance(finish_reason, str) else None
    return Reply(text or refusal, finish_reason=reason, reasoning=_reasoning(message) or None)


def token_count(value: object) -> int | None:
    """A count from someone else's JSON, or None if it is none."""
    return value if type(value) is int and 0 <= value < 2**40 else None


def _message_text(message: dict[str, object], joint: str = "\n") -> str:
    """The arguments of a message's last tool call or else its text, less any reasoning parts."""
    match message:
        case {"tool_calls": [*_, {"function": {"arguments": given}} | {"arguments": given}]}:
            return given if isinstance(given, str) else json.dumps(given, default=str)
        case {"content": [*_, {"type": "tool_use", "input": arguments}]}:
            return json.dumps(arguments, default=str)
        case {"content": [*parts]}:
            return joint.join(text for part in parts if isinstance(text := _part_text(part), str))
        case {"content": str(text)}:
            return text
    return ""


def _refusal(message: dict[str, object]) -> str:
    refusals = (each.get("refusal") for each in (message, *_parts(message)))
    return next((str(refusal) for refusal in refusals if refusal), "")


def _reasoning(message: dict[str, object]) -> str:
    for key in ("reasoning_content", "reasoning"):
        if isinstance(text := message.get(key), str) and text:
            return text
    hidden = [part for part in _parts(message) if _part_text(part) is None]
    texts = [part.get("thinking", part.get("text")) for part in hidden]
    # Mistral's thinking is itself a list of parts.
    texts = [_message_text({"content": text}) for text in texts]
    return "\n".join(filter(None, map(str, texts)))


def _parts(message: dict[str, object]) -> list[dict[str, object]]:
    content = message.get("content")
    return [part for part in content if isinstance(part, dict)] if isinstance(content, list) else []


def _part_text(part: object) -> object:
    if not isinstance(part, dict):
        return part
    return part.get("text") if part.get("type") in _TEXT_PARTS and not part.get("thought") else None
