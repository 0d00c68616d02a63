"""A model behind an OpenAI-compatible endpoint."""

import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from types import EllipsisType
from typing import Any
from uuid import uuid4

from soundplan.models import bridge, responses_api
from soundplan.models.advice import advice_for
from soundplan.models.backoff import BackOff
from soundplan.models.client import client_for, is_openai, post
from soundplan.models.credentials import (
    address,
    hide,
    public_params,
    public_query,
    same_place,
    secrets_in,
)
from soundplan.models.protocol import ContextFull, ModelError
from soundplan.models.replies import Message, Reply, token_count
from soundplan.models.responses import check_prompt_was_read
from soundplan.pddl.errors import InputError
from soundplan.wording import quote, shorten

APIS = {"chat": "chat/completions", "responses": "responses"}
"""The path of each of OpenAI's two interfaces."""

_OURS = ("model", "messages", "input", "stream")
_OVERRIDABLE = ("tool_choice", "response_format", "stream_options")
_HEADERS = "extra_headers"
_OPENAI_KEY = "OPENAI_API_KEY"
_OLD_LIMIT, _NEW_LIMIT = "max_tokens", "max_completion_tokens"


@dataclass
class _Findings:
    """What the calls to an endpoint have found out about it."""

    back_off: BackOff = field(default_factory=BackOff)
    wants_new_limit: bool = False


@dataclass(frozen=True)
class Endpoint:
    """The settings of a model. Threads, async tasks and workers can share one, and its back-off.

    Only what is set is sent. `params` adds fields to the request, and its `extra_headers` headers.
    `timeout` limits one whole call, in seconds. The key is `api_key`, or else is read from
    `key_env`; with `key_env=None` none is. By default that is OPENAI_API_KEY for OpenAI and for
    OPENAI_BASE_URL, and any other URL gets no key.
    """

    name: str
    base_url: str | None = None
    key_env: str | EllipsisType | None = ...
    temperature: float | None = None
    max_tokens: int | None = None
    timeout: float = 600
    retries: int = 3
    params: Mapping[str, Any] = field(default_factory=dict, repr=False)
    api_key: str | None = field(default=None, repr=False, kw_only=True)
    api: str = field(default="chat", kw_only=True)
    stream: bool = field(default=False, kw_only=True)

    def __post_init__(self) -> None:
        if self.base_url is not None:
            _check_url(self.base_url, "the base URL")
        if isinstance(self.key_env, str) and not re.fullmatch(r"([A-Za-z_]\w*)?", self.key_env):
            # Not quoted: people put the key itself here by mistake.
            raise InputError("give the name of the variable that holds the key, not the key")
        if reserved := [key for key in _OURS if key in self.params]:
            advice = "; pass --stream" if reserved[0] == "stream" else ""
            raise InputError(f"the parameter '{reserved[0]}' cannot be set{advice}")
        if self.api not in APIS:
            raise InputError(f"the API must be {' or '.join(APIS)}, not {quote(str(self.api))}")
        _check_headers(self.params.get(_HEADERS, {}))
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
            reply = bridge.in_background(partial(self._persist, url, key, body, messages))
        except ModelError as error:
            reason = shorten(f"{address(url or 'OpenAI')}: {self._hide(url, key, str(error))}", 500)
            if isinstance(error, ContextFull):
                raise ContextFull(reason) from None
            if advice := self._key_advice(str(error), key) or advice_for(str(error), body):
                raise ModelError(f"{reason}; {advice}", fatal=True) from None
            raise ModelError(reason, error.fatal) from None
        # A placeholder such as "none" is no secret, and may be a word of the plan.
        keys = [each for each in _keys(key) if len(each) >= 8]
        reasoning = reply.reasoning and hide(keys, reply.reasoning)
        return replace(reply, text=hide(keys, reply.text), reasoning=reasoning)

    async def _persist(
        self, url: str | None, key: str, body: dict[str, Any], messages: list[Message]
    ) -> Reply:
        found = _findings(vars(self)["_identity"])

        async def send(body: dict[str, Any]) -> Reply:
            with client_for(url, key, _takes_custom_headers(self)) as client:
                headers = self.params.get(_HEADERS, {})
                return await post(client, APIS[self.api], body, headers, self.timeout)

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
        check_prompt_was_read(messages, reply)
        return reply

    def _key_advice(self, refusal: str, key: str) -> str:
        if not re.match(r"HTTP 401|HTTP 40[03].*(api.?key|authori[sz]ation|authenticat)", refusal):
            return ""
        if self.api_key is not None:
            return "check api_key"
        if variable := key_variable(self):
            state = "was refused" if key else "is not set"
            # Only the usual name is quoted: people put the key itself there by mistake.
            name = variable if variable == _OPENAI_KEY or key else "the variable that was named"
            return f"{name} {state}; --key-env NAME says which variable holds this server's key"
        return (
            f"no key was sent; name its variable, as in --key-env {_OPENAI_KEY} "
            "(beside --model-url, --model-key-env MODEL=NAME; in Python, key_env=NAME)"
        )

    def _hide(self, url: str | None, key: str, text: str) -> str:
        return hide([*_keys(key), *secrets_in(url or "", self.params)], text)


def request_body(endpoint: Endpoint, messages: list[Message], **fields: Any) -> dict[str, Any]:
    """The JSON body of a request. `fields` are spelled as for chat, whichever the API."""
    chosen = {"temperature": endpoint.temperature, _OLD_LIMIT: endpoint.max_tokens}
    body: dict[str, Any] = {"model": endpoint.name, "messages": messages}
    body |= {name: value for name, value in chosen.items() if value is not None}
    if is_openai(url_of(endpoint)):  # whose reasoning models refuse the old name
        body = _with_new_limit(body)
    if endpoint.stream:
        body["stream"] = True
        if endpoint.api == "chat":  # which otherwise streams no counts of tokens
            body["stream_options"] = {"include_usage": True}
    if twice := sorted(fields.keys() & endpoint.params.keys() - set(_OVERRIDABLE)):
        raise InputError(f"the parameter '{twice[0]}' cannot be set with a structured output")
    body = {
        name: value
        for name, value in {**body, **fields, **endpoint.params}.items()
        if name != _HEADERS and not (name in _OVERRIDABLE and value is None)
    }
    return responses_api.request_of(body) if endpoint.api == "responses" else body


def most_output_tokens(model: object) -> int | None:
    """The most that one call can write, by an endpoint's settings or a callable's `max_tokens`."""
    params = model.params if isinstance(model, Endpoint) else {}
    limits = [params.get(name) for name in (_OLD_LIMIT, _NEW_LIMIT, "max_output_tokens")]
    limits.append(getattr(model, "max_tokens", None))
    most = max(filter(None, map(token_count, limits)), default=None)
    return most and most * (token_count(params.get("n")) or 1)


def settled(endpoint: Endpoint) -> Endpoint:
    """With its URL and its key's variable as they are here, whatever a worker's environment."""
    return replace(endpoint, base_url=url_of(endpoint), key_env=key_variable(endpoint))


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
        "api": endpoint.api,
        "stream": endpoint.stream,
    }


def public_url(url: str) -> tuple[str, list[tuple[str, str]]]:
    """The address and the query, with no credential."""
    return address(url), public_query(url)


def key_variable(endpoint: Endpoint) -> str | None:
    """The environment variable that its key is read from, if any."""
    if endpoint.key_env is ...:
        return _OPENAI_KEY if _is_usual(endpoint.base_url) else None
    return endpoint.key_env or None


def api_key(endpoint: Endpoint) -> str:
    """Empty if none is set. Raises `ModelError` if every call would be refused."""
    given, variable = endpoint.api_key, key_variable(endpoint)
    key = (os.environ.get(variable or "", "") if given is None else given).strip()
    if not key and not url_of(endpoint):
        advice = f"set {variable or 'a key'}, or give a base URL for a server that needs none"
        raise ModelError(f"no API key for {quote(endpoint.name)}: {advice}", fatal=True)
    if not (key.isascii() and key.isprintable()):
        source = variable if given is None else "api_key"
        raise ModelError(f"{source} holds characters that no key has", fatal=True)
    return key


def _keys(sent: str) -> list[str]:
    """Those to hide. A proxy may hold the usual key, and repeat it, though we did not send it."""
    return [sent, os.environ.get(_OPENAI_KEY, "").strip()]


def _is_usual(url: str | None) -> bool:
    """Whether the environment's credentials are meant for `url`."""
    return is_openai(url) or same_place(url or "", os.environ.get("OPENAI_BASE_URL", ""))


def _takes_custom_headers(endpoint: Endpoint) -> bool:
    variable = key_variable(endpoint) if endpoint.api_key is None else None
    return variable == _OPENAI_KEY or bool(variable and _is_usual(endpoint.base_url))


@lru_cache(maxsize=256)
def _findings(identity: str) -> _Findings:
    return _Findings()


def _with_new_limit(body: dict[str, Any]) -> dict[str, Any]:
    return {_NEW_LIMIT if name == _OLD_LIMIT else name: value for name, value in body.items()}


def _check_headers(headers: object) -> None:
    """Nothing is quoted, as any part may be a key."""
    if not isinstance(headers, Mapping) or not all(
        isinstance(value, str)
        and re.fullmatch(r"[\w.-]+", str(name), re.ASCII)
        and re.fullmatch(r"([!-~]([ -~]*[!-~])?)?", value)
        for name, value in headers.items()
    ):
        raise InputError(f'{_HEADERS} must look like {{"Name": "value"}}, in printable ASCII')


def _check_url(url: str, what: str) -> None:
    if not re.match(r"https?://[^/\s]+\S*$", url):
        raise InputError(f"{what} must look like http://127.0.0.1:8080/v1")
