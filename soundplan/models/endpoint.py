"""A model behind an OpenAI-compatible chat endpoint."""

import json
import logging
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from typing import Any
from uuid import uuid4

from soundplan.models import bridge
from soundplan.models.backoff import BackOff
from soundplan.models.client import client_for, is_openai, post
from soundplan.models.credentials import address, hide, public_params, public_query, secrets_in
from soundplan.models.protocol import ContextFull, ModelError
from soundplan.models.replies import Message, Reply
from soundplan.pddl.errors import InputError
from soundplan.wording import quote, shorten

_OURS = ("model", "messages", "stream")
_OLD_LIMIT, _NEW_LIMIT = "max_tokens", "max_completion_tokens"
_MOST_CHARACTERS_PER_TOKEN = 8  # twice what English takes
_log = logging.getLogger(__name__)


@dataclass
class _Findings:
    """What the calls to an endpoint have found out about it."""

    back_off: BackOff = field(default_factory=BackOff)
    wants_new_limit: bool = False
    cuts_prompts: bool = False


@dataclass(frozen=True)
class Endpoint:
    """The settings of a model. Threads, async tasks and workers can share one, and its back-off.

    Only what is set is sent. `params` adds fields to the request. `timeout` limits one whole call,
    in seconds. The key is `api_key`, or else is read from `key_env`; with `key_env=None` none is.
    """

    name: str
    base_url: str | None = None
    key_env: str | None = "OPENAI_API_KEY"
    temperature: float | None = None
    max_tokens: int | None = None
    timeout: float = 600
    retries: int = 3
    params: Mapping[str, Any] = field(default_factory=dict)
    api_key: str | None = field(default=None, repr=False, kw_only=True)

    def __post_init__(self) -> None:
        if self.base_url is not None:
            _check_url(self.base_url, "the base URL")
        if self.key_env and not re.fullmatch(r"[A-Za-z_]\w*", self.key_env):
            # Not quoted: people put the key itself here by mistake.
            raise InputError("give the name of the variable that holds the key, not the key")
        if reserved := [key for key in _OURS if key in self.params]:
            raise InputError(f"the parameter '{reserved[0]}' cannot be set")
        if not 0 < self.timeout < 1e9:
            raise InputError("the timeout must be a number of seconds above 0")
        try:
            request = [self.name, self.temperature, dict(self.params)]
            json.dumps(request, allow_nan=False, ensure_ascii=False).encode()
        except (TypeError, ValueError) as error:
            raise InputError(f"the model's name or a parameter cannot be sent: {error}") from None
        # Not a field, since it is no setting. A copy on a worker has the same one.
        vars(self)["_identity"] = uuid4().hex

    def __call__(self, messages: list[Message], **fields: Any) -> Reply:
        """`fields`, such as `response_format`, are added to this request."""
        url, key = url_of(self), api_key(self)
        body = request_body(self, messages, **fields)
        try:
            reply = bridge.in_background(partial(self._persist, url, key, body))
        except ModelError as error:
            reason = self._hide(url, key, str(error))
            kind = ContextFull if isinstance(error, ContextFull) else ModelError
            raise kind(shorten(f"{address(url or 'OpenAI')}: {reason}", 500), error.fatal) from None
        if len(key) < 8:  # a placeholder such as "none" is no secret, and may be a word of the plan
            return reply
        reasoning = reply.reasoning and hide([key], reply.reasoning)
        return replace(reply, text=hide([key], reply.text), reasoning=reasoning)

    async def _persist(self, url: str | None, key: str, body: dict[str, Any]) -> Reply:
        found = _findings(vars(self)["_identity"])

        async def send(body: dict[str, Any]) -> Reply:
            with client_for(url, key, bool(self.key_env) and self.api_key is None) as client:
                return await post(client, body, self.timeout)

        async def request() -> Reply:
            if not found.wants_new_limit:
                try:
                    return await send(body)
                except ModelError as error:
                    if not (error.fatal and _NEW_LIMIT in str(error) and _OLD_LIMIT in body):
                        raise
            reply = await send(_with_new_limit(body))
            found.wants_new_limit = True
            return reply

        reply = await found.back_off.persist(request, self.retries, partial(self._hide, url, key))
        sent = sum(len(" ".join(str(each.get("content")).split())) for each in body["messages"])
        read = (reply.input_tokens or 0) + (reply.cached_tokens or 0)
        if 0 < read < sent / _MOST_CHARACTERS_PER_TOKEN and not found.cuts_prompts:
            found.cuts_prompts = True
            _log.warning(
                "%s reports reading %d tokens of a prompt of %d characters; "
                "if the server cuts long prompts, as Ollama does, raise its context size",
                *(self.name, reply.input_tokens, sent),
            )
        return reply

    def _hide(self, url: str | None, key: str, text: str) -> str:
        return hide([key, *secrets_in(url or "", self.params)], text)


def request_body(endpoint: Endpoint, messages: list[Message], **fields: Any) -> dict[str, Any]:
    """The JSON body of a chat request."""
    chosen = {"temperature": endpoint.temperature, _OLD_LIMIT: endpoint.max_tokens}
    body: dict[str, Any] = {"model": endpoint.name, "messages": messages}
    body |= {name: value for name, value in chosen.items() if value is not None}
    if is_openai(url_of(endpoint)):  # whose reasoning models refuse the old name
        body = _with_new_limit(body)
    if twice := sorted(fields.keys() & endpoint.params.keys()):
        raise InputError(f"the parameter '{twice[0]}' cannot be set with a structured output")
    return {**body, **fields, **endpoint.params}


def url_of(endpoint: Endpoint) -> str | None:
    """Where calls go from this process. None is OpenAI."""
    if endpoint.base_url is None and (url := os.environ.get("OPENAI_BASE_URL")):
        _check_url(url, "OPENAI_BASE_URL")
        return url
    return endpoint.base_url


def public_settings(endpoint: Endpoint) -> dict[str, Any]:
    """The settings as results record them, with no credential."""
    url = url_of(endpoint)
    return {
        "base_url": url and address(url),
        "temperature": endpoint.temperature,
        "max_tokens": endpoint.max_tokens,
        "timeout": endpoint.timeout,
        "params": public_params(endpoint.params),
    }


def public_url(url: str) -> tuple[str, list[tuple[str, str]]]:
    """The address and the query, with no credential."""
    return address(url), public_query(url)


def api_key(endpoint: Endpoint) -> str:
    """Empty if none is set. Raises `ModelError` if every call would be refused."""
    given = endpoint.api_key
    key = (os.environ.get(endpoint.key_env or "", "") if given is None else given).strip()
    if not key and not url_of(endpoint):
        advice = (
            f"set {endpoint.key_env or 'a key'}, or give a base URL for a server that needs none"
        )
        raise ModelError(f"no API key for {quote(endpoint.name)}: {advice}", fatal=True)
    if not (key.isascii() and key.isprintable()):
        source = endpoint.key_env if given is None else "api_key"
        raise ModelError(f"{source} holds characters that no key has", fatal=True)
    return key


@lru_cache(maxsize=256)
def _findings(identity: str) -> _Findings:
    return _Findings()


def _with_new_limit(body: dict[str, Any]) -> dict[str, Any]:
    return {_NEW_LIMIT if name == _OLD_LIMIT else name: value for name, value in body.items()}


def _check_url(url: str, what: str) -> None:
    if not re.match(r"https?://[^/\s]+\S*$", url):
        raise InputError(f"{what} must look like http://127.0.0.1:8080/v1")
