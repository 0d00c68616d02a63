"""Telling credentials from settings, so that none is recorded or shown."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any
from urllib.parse import parse_qsl, unquote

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


def address(url: str) -> str:
    """Without the user, the password and the query."""
    return re.split(r"[?#]", re.sub(r"//.*@", "//", url, count=1))[0]


def public_query(url: str) -> list[tuple[str, str]]:
    return sorted(pair for pair in query_of(url) if not _IN_QUERY.search(pair[0]))


def public_params(params: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: public_params(value) if isinstance(value, Mapping) else value
        for name, value in params.items()
        if not _IN_REQUEST.search(str(name))
    }


def secrets_in(url: str, params: Mapping[str, Any]) -> Iterator[str]:
    yield from map(unquote, re.findall(r"//[^:/]*:(.*)@", url))
    yield from (value for name, value in query_of(url) if _IN_QUERY.search(name))
    for name, value in params.items():
        if isinstance(value, Mapping):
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
