"""Telling credentials from settings, so that none is recorded or shown."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

_IN_QUERY = re.compile(
    r"(?:^|[-_]|api|access|auth)(?:key|token|secret|password|sig|signature|credentials?)$"
    r"|^(?:auth|authorization|code)$",
    re.IGNORECASE,
)
# Narrower, since a request has settings such as `stop_token` and `prompt_cache_key`.
_IN_REQUEST = re.compile(
    r"^(?:key|token)$|(?:api|access|auth)[-_]?(?:key|token)|secret|password|authorization",
    re.IGNORECASE,
)
_HEADERS = re.compile(r"(?:^|[-_ ])(?:headers|extra_query)$", re.IGNORECASE)
_IN_HEADER = re.compile(r"(?:key|token|jwt)$|secret|password|auth|cookie|signature|credent", re.I)


def same_place(url: str, other: str) -> bool:
    """The path counts, since a gateway passes a key on to the provider that the path names."""

    def place(url: str) -> tuple[object, ...]:
        parts = urlsplit(url)
        port = parts.port or {"http": 80, "https": 443}.get(parts.scheme)
        return parts.scheme, parts.hostname, port, parts.path.rstrip("/")

    try:
        return place(url) == place(other)
    except ValueError:
        return False


def address(url: str) -> str:
    """Without the user, the password and the query."""
    return re.split(r"[?#]", re.sub(r"//.*@", "//", url, count=1))[0]


def public_query(url: str) -> list[tuple[str, str]]:
    return sorted(pair for pair in query_of(url) if not _IN_QUERY.search(pair[0]))


def public_params(params: Mapping[str, Any]) -> dict[str, Any]:
    kept = {
        name: public_params(value) if isinstance(value, Mapping) else value
        for name, value in params.items()
        if not _IN_REQUEST.search(str(name))
    }
    return without_header_values(kept)


def without_header_values(settings: Mapping[str, Any]) -> dict[str, Any]:
    """A header that is named as a credential goes, so that a new key makes no new trial.

    Any other may choose the model or hold a key all the same, so it counts, but only by a digest.
    Settings that have been through this come through it again unchanged.
    """

    def public(name: object, value: Any) -> Any:
        if not _HEADERS.search(str(name)):
            return without_header_values(value) if isinstance(value, Mapping) else value
        if isinstance(value, Mapping):
            return {k: _digest(v) for k, v in value.items() if not _IN_HEADER.search(str(k))}
        return _digest(value) if isinstance(value, str | list | tuple) else value

    return {name: public(name, value) for name, value in settings.items()}


def _digest(value: object) -> str:
    if isinstance(value, str) and re.fullmatch(r"\[[0-9a-f]{6}\]", value):
        return value
    return f"[{hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:6]}]"


def secrets_in(url: str, params: Mapping[str, Any]) -> Iterator[str]:
    yield from map(unquote, re.findall(r"//[^:/]*:(.*)@", url))
    yield from (value for name, value in query_of(url) if _IN_QUERY.search(name))
    for name, value in params.items():
        if isinstance(value, Mapping) and _HEADERS.search(str(name)):
            for header, text in value.items():
                if len(text := str(text)) >= 8 or _IN_HEADER.search(str(header)):
                    yield from (text, text.rpartition(" ")[2])  # with and without "Bearer"
        elif isinstance(value, Mapping):
            yield from secrets_in("", value)
        elif isinstance(value, str) and _IN_REQUEST.search(str(name)):
            yield value


def hide(secrets: Iterable[str], text: str) -> str:
    """A short secret goes only where it is a whole word, or a key like "x" would garble it all."""
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        pattern = re.escape(secret) if len(secret) >= 8 else rf"(?<!\w){re.escape(secret)}(?!\w)"
        text = re.sub(pattern, "[key]", text)
    return text


def query_of(url: str) -> list[tuple[str, str]]:
    return parse_qsl(re.sub(r"//.*@", "//", url, count=1).partition("#")[0].partition("?")[2])
