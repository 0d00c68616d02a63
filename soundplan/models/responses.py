"""An endpoint's response as a `Reply` or an outage. The client library checks none of it."""

import json
import re
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import UTC
from email.utils import parsedate_to_datetime
from typing import Any

from soundplan.models.protocol import ContextFull, LostReply, ModelError, PassingOutage
from soundplan.models.replies import Message, Reply, message_reply, token_count
from soundplan.models.responses_api import completion_of

# Providers have no codes in common, so these go by what a message speaks of.
_INTERRUPTED = re.compile(
    r"error|^fail|abort|cancel|insufficient|interrupt|overload|time.?out", re.I
)
_ACCOUNT = re.compile(
    r"insufficient.(quota|balance|credit|funds)|invalid.api.key|credit balance|per.?day", re.I
)
_RATE = re.compile(r"rate.?limit|per.?min|too many requests|overloaded", re.I)
_TOO_LONG = re.compile(
    r"context.(length|size|window|limit)|max(imum)?.(model|prompt|input|sequence).len"
    r"|too many (\w+ )?tokens|reduce the length|(prompt|input|request|messages?).(is.)?too.l"
    r"|(prompt|input)\b.{0,80}\b(exceed|longer than|must be <|must have less)",
    re.I,
)
_FILTERED = re.compile(
    r"content.?(filter|polic|management)|moderation|flagged|prohibited|inappropriate"
    r"|usage polic|safety (system|filter|reason|polic)|content exists risk",
    re.I,
)
_OUT_OF_TOKENS = re.compile(r"(max\w*_tokens|output limit)\b.{0,60}\b(was |been )?reached", re.I)

_MOST_CHARACTERS_PER_TOKEN = 8  # twice what English takes
_LEAST_CONTEXT = 32  # tokens; a smaller count is a server's placeholder


def read_response(status: int, body: Any, headers: Mapping[str, str] | None = None) -> Reply:
    """The reply in the JSON `body` of either API, or else its outage as a `ModelError`.

    An error that is the model's own doing is a reply, which fails: one that was refused or
    filtered, that met the token limit, or that the provider could not parse.
    """
    if isinstance(body, list) and len(body) == 1:  # Gemini wraps an error in a list
        body = body[0]
    headers = {name.lower(): value for name, value in (headers or {}).items()}
    match body:
        case _ if not 200 <= status < 300:
            return _read_error(status, body, headers)
        case {"object": "response"} | {"output": list()} if "choices" not in body:
            return read_response(status, completion_of(body), headers)
        case {"choices": [{"error": error}, *_]} if error:
            return _read_error(_status(error), error, headers)
        case {"choices": [dict(choice), *_]} if reply := _read_choice(choice):
            named = {name: body.get(name) for name in ("model", "service_tier")}
            about: dict[str, Any] = {k: v for k, v in named.items() if isinstance(v, str) and v}
            return replace(reply, **(about | _usage(body.get("usage"))))
        case {"error": error} if error:
            return _read_error(_status(error), body, headers)
        case {"promptFeedback": {"blockReason": str()}}:
            return Reply("", finish_reason="content_filter")
    raise PassingOutage("the response holds no chat completion; does the base URL end in /v1?")


def check_prompt_was_read(messages: Iterable[Message], reply: Reply) -> None:
    """Raises `ContextFull` if the server counts too few tokens to have read all of `messages`."""
    words = [word for message in messages for word in str(message.get("content")).split()]
    size, read = len(" ".join(words)), reply.input_tokens or 0
    if read < _LEAST_CONTEXT:
        return
    # A word takes a token or more, and a context's size is mostly a power of two.
    at_a_limit = read.bit_count() == 1 and 512 <= read < len(words)
    if at_a_limit or read + (reply.cached_tokens or 0) < size / _MOST_CHARACTERS_PER_TOKEN:
        raise ContextFull(
            f"the server read {read:,} tokens of a prompt of {size:,} characters, so it cut the "
            "prompt; raise its context size (for Ollama, OLLAMA_CONTEXT_LENGTH)"
        )


def _read_choice(choice: dict[str, Any]) -> Reply | None:
    reason, message = choice.get("finish_reason"), choice.get("message")
    if isinstance(reason, str) and _INTERRUPTED.search(reason):
        raise LostReply(f"the server broke off its reply ({reason})")
    if isinstance(message, dict):
        reply = message_reply(message, reason, joint="")
        if message.get("content") is None and not (reply.text or reply.finish_reason):
            raise LostReply("the reply is null, and has no finish reason")
        return reply
    reply = message_reply({}, reason)
    return reply if reply.flaws else None


def _read_error(status: int, body: Any, headers: Mapping[str, str]) -> Reply:
    error = body.get("error", body) if isinstance(body, dict) else body
    detail = error.get("message", error) if isinstance(error, dict) else error
    message = f"HTTP {status}: {' '.join(str(detail or 'no details').split())}"
    said = json.dumps(error, default=str)[:20_000]
    wait = _wait(headers, said)
    match error:  # first, since the model's own words are among what is said
        case {"failed_generation": text} if status < 500:
            return Reply(text if isinstance(text, str) else "", finish_reason="malformed")
        case {"code": "tool_use_failed"}:
            return Reply("", finish_reason="malformed")
    if status in (401, 402) or _ACCOUNT.search(said):
        raise ModelError(message, fatal=True)
    if status == 429 or _RATE.search(said):
        raise PassingOutage(message, wait, general=status != 413)  # 413 is about this request
    if status == 413 or _TOO_LONG.search(said):
        raise ContextFull(message)
    if status < 500 and _OUT_OF_TOKENS.search(said):
        return Reply("", finish_reason="length")
    if status < 500 and _FILTERED.search(said):
        return Reply("", finish_reason="content_filter")
    if status in (200, 504, 524):  # the model had begun, or a gateway gave up waiting for it
        raise LostReply(message, wait)
    if status in (408, 409) or status >= 500:
        raise PassingOutage(message, wait, general=status in (502, 503, 529))
    # A wrong model name or parameter fails every call. A complaint about one prompt may not.
    raise ModelError(message, fatal=not re.search("content|prompt", said))


def _status(error: Any) -> int:
    """The status that an error inside a successful response gives itself."""
    code = str(error.get("code")) if isinstance(error, dict) else ""
    return int(code) if re.fullmatch(r"[45][0-9][0-9]", code) else 200


def _usage(usage: Any) -> dict[str, Any]:
    def count(*path: str) -> int | None:
        value = usage
        for key in path:
            value = value.get(key) if isinstance(value, dict) else None
        return token_count(value)

    read, written, total = count("prompt_tokens"), count("completion_tokens"), count("total_tokens")
    reasoning = count("completion_tokens_details", "reasoning_tokens")
    if read is not None and total is not None and total - read > (written or 0):
        # Gemini and xAI leave thinking out of the completion's count.
        if written is not None:
            reasoning = reasoning or total - read - written
        written = total - read
    cached = count("prompt_tokens_details", "cached_tokens")
    kept = count("prompt_tokens_details", "cache_write_tokens")
    counts = {
        "input_tokens": read,
        "output_tokens": written,
        "reasoning_tokens": reasoning,
        "cached_tokens": count("prompt_cache_hit_tokens") if cached is None else cached,
        "cache_write_tokens": count("cache_creation_input_tokens") if kept is None else kept,
    }
    return without_placeholders(counts)


def without_placeholders(counts: dict[str, Any]) -> dict[str, Any]:
    """No prompt has no tokens, so whoever says so writes zeros for what they did not count."""
    return {k: n or None for k, n in counts.items()} if counts.get("input_tokens") == 0 else counts


def _wait(headers: Mapping[str, str], said: str) -> float | None:
    """The seconds that the endpoint asks us to wait."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        with suppress(KeyError, ValueError):
            if (seconds := float(headers[name]) * unit) >= 0:
                return seconds
    with suppress(KeyError, ValueError, OverflowError):
        date = parsedate_to_datetime(headers["retry-after"])
        return max(date.replace(tzinfo=date.tzinfo or UTC).timestamp() - time.time(), 0)
    delay = re.search(r'"retryDelay\\?": \\?"([0-9]+(?:\.[0-9]+)?)s', said)
    return float(delay[1]) if delay else None
