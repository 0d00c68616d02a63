"""An endpoint's response as a `Reply` or an outage. The client library checks none of it."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from soundplan.modulo.models.protocol import ContextFull, ModelError
from soundplan.questions.replies import Reply, token_count

_TOO_LONG = re.compile(r"context[ _](length|size|window)|too many tokens|prompt is too long", re.I)


class PassingOutage(ModelError):
    """Worth another try, after `wait` seconds if the endpoint has said how long."""

    def __init__(self, message: str, wait: float | None = None) -> None:
        super().__init__(message)
        self.wait = wait


def read_reply(body: Any) -> Reply:
    """The reply in the JSON body of a successful response."""
    match body:
        case {"choices": [{"message": dict(message)} as choice, *_]}:
            reason = choice.get("finish_reason")
            if reason != "error":
                usage = body.get("usage")
                return Reply(
                    _text(message.get("content")),
                    _count(usage, "prompt_tokens"),
                    _count(usage, "completion_tokens"),
                    reason if isinstance(reason, str) else None,
                )
        case {"error": {"code": int(status)}} if 400 <= status < 600:
            raise refusal(status, body, {})
        case {"error": error} if error:
            raise refusal(200, body, {})
    raise PassingOutage("the response holds no chat completion; does the base URL end in /v1?")


def refusal(status: int, body: Any, headers: Mapping[str, str]) -> ModelError:
    """The outage that an error response amounts to."""
    error = body.get("error", body) if isinstance(body, dict) else body
    detail = error.get("message", error) if isinstance(error, dict) else error
    message = f"HTTP {status}: {' '.join(str(detail or 'no details').split())}"
    if re.search(r"insufficient_quota|invalid_api_key", str(error)):
        return ModelError(message, fatal=True)
    if status == 413 or (status != 429 and _TOO_LONG.search(str(error))):
        return ContextFull(message)
    if status in (200, 408, 409, 429) or status >= 500:
        return PassingOutage(message, _wait(headers))
    # A wrong key, model name or parameter fails every call. A content filter may not.
    return ModelError(message, fatal=not re.search("content|prompt", str(error)))


def _text(content: Any) -> str:
    if isinstance(content, list):
        parts = [part.get("text") if isinstance(part, dict) else part for part in content]
        return "".join(part for part in parts if isinstance(part, str))
    return content if isinstance(content, str) else ""


def _count(usage: Any, key: str) -> int | None:
    return token_count(usage.get(key)) if isinstance(usage, dict) else None


def _wait(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        with suppress(KeyError, ValueError):
            if (seconds := float(headers[name]) * unit) >= 0:
                return seconds
    return None
