"""One HTTP request to an endpoint, through the async openai client."""

import asyncio
import json
import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from itertools import count
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from soundplan.models.backoff import NoReply
from soundplan.models.credentials import query_of
from soundplan.models.protocol import LostReply, ModelError, PassingOutage
from soundplan.models.replies import Reply
from soundplan.models.responses import read_response
from soundplan.models.streams import body_of, is_stream

if TYPE_CHECKING:
    from openai import AsyncOpenAI

_CONNECT_SECONDS = 30
# Each request scans all of its client's connections, so many calls at once need several clients.
_MOST_CALLS = 32
_calls = Counter[int]()  # in flight, by the client's number; only the network's thread counts


@contextmanager
def client_for(url: str | None, key: str, custom_headers: bool) -> Iterator["AsyncOpenAI"]:
    """`custom_headers` lets OPENAI_CUSTOM_HEADERS through, which often holds a key."""
    lines = os.environ.get("OPENAI_CUSTOM_HEADERS", "").split("\n")
    withheld = [] if custom_headers else [line.partition(":")[0].strip() for line in lines]
    if not is_openai(url):  # the library would send the user's account details to any server
        withheld += ["OpenAI-Organization", "OpenAI-Project"]
    number = next(n for n in count() if _calls[n] < _MOST_CALLS)
    _calls[number] += 1
    try:
        yield _client(url, key, tuple(filter(None, withheld)), (number, os.getpid(), *lines))
    finally:
        _calls[number] -= 1


def is_openai(url: str | None) -> bool:
    return url is None or bool(re.match(r"https://(\w+\.)?api\.openai\.com(:443)?(/|$)", url))


async def post(
    client: "AsyncOpenAI",
    path: str,
    body: Mapping[str, Any],
    headers: Mapping[str, str],
    timeout: float,
) -> Reply:
    import openai

    try:
        # The library's timeout is for each read, so a trickle could go on for ever.
        async with asyncio.timeout(timeout):
            content = await client.post(
                path, body=body, cast_to=bytes, options={"headers": headers}
            )
    except TimeoutError:
        raise NoReply(f"no reply within {timeout:g} seconds") from None
    except openai.APIConnectionError as error:
        if isinstance(error.__cause__, ModelError):
            raise error.__cause__ from None
        reason = str(error.__cause__ or "") or str(error)
        if type(error.__cause__).__name__.startswith(("Read", "RemoteProtocol")):
            raise LostReply(f"the connection broke: {reason}", general=True) from None
        raise PassingOutage(f"cannot connect: {reason}", general=True) from None
    except openai.APIStatusError as error:
        return read_response(error.status_code, error.body, error.response.headers)
    text = content.decode("utf-8-sig", "replace")
    try:
        return read_response(200, body_of(text) if is_stream(text) else json.loads(text))
    except (ValueError, RecursionError):
        raise PassingOutage("the response is not JSON; does the base URL end in /v1?") from None


async def _stay_at_server(response: Any) -> None:
    """The library would follow a redirect anywhere, with every header but Authorization."""
    if not response.has_redirect_location:
        return
    old = response.request.url
    new = old.join(response.headers["location"])
    if (new.host, new.port) != (old.host, old.port) or new.scheme not in (old.scheme, "https"):
        server = f"{new.scheme}://{new.netloc.decode()}"
        raise ModelError(
            f"it redirects to another server, {server}; if you trust that one, give it in the URL",
            fatal=True,
        )


@lru_cache(maxsize=128)
def _client(
    url: str | None, key: str, withheld: tuple[str, ...], identity: object
) -> "AsyncOpenAI":
    """`identity` tells clients apart: one serves a single process, and reads the variables once."""
    import openai

    headers: dict[str, Any] = {
        name: f"Bearer {key or 'none'}" if name.lower() == "authorization" else openai.omit
        for name in withheld
    }
    try:
        return openai.AsyncOpenAI(
            # The library appends the path as text, so a query has to go apart.
            base_url=url and urlsplit(url)._replace(query="", fragment="").geturl(),
            default_query=dict(query_of(url or "")),
            api_key=key or "none",
            default_headers=headers,
            max_retries=0,
            # The library's own has a `__del__`, which prints a traceback if it was left half made.
            http_client=openai.DefaultAsyncHttpxClient(event_hooks={"response": [_stay_at_server]}),
            timeout=openai.Timeout(None, connect=_CONNECT_SECONDS),
        )
    except Exception as error:  # the HTTP library's own types
        reason = f"cannot use this URL, or the environment's proxy or certificates: {error}"
        raise ModelError(reason, fatal=True) from None
