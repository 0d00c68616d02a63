"""A model behind an OpenAI-compatible chat endpoint."""

import json
import os
import re
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from soundplan.modulo.models.credentials import address, hide, secrets_in
from soundplan.modulo.models.protocol import ContextFull, ModelError
from soundplan.modulo.models.responses import PassingOutage, read_reply, refusal
from soundplan.pddl.errors import InputError
from soundplan.questions.replies import Message, Reply
from soundplan.wording import quote, shorten

if TYPE_CHECKING:
    from openai import OpenAI

_LONGEST_WAIT = 120  # seconds; an endpoint that asks for more is treated as down
_OURS = ("model", "messages", "stream")


@dataclass(frozen=True)
class Endpoint:
    """Holds settings only, never the key itself, so it can be stored or sent to a worker.

    Only what is set is sent. `params` adds fields to the request, such as `max_completion_tokens`.
    `timeout` limits one whole call, in seconds. With `key_env=None` no key is sent.
    """

    name: str
    base_url: str | None = None
    key_env: str | None = "OPENAI_API_KEY"
    temperature: float | None = None
    max_tokens: int | None = None
    timeout: float = 600
    retries: int = 3
    params: Mapping[str, Any] = field(default_factory=dict)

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

    def __call__(self, messages: list[Message]) -> Reply:
        url, key = url_of(self), api_key(self)
        try:
            reply = self._persist(_client(url, key), messages)
        except ModelError as error:
            reason = hide([key, *secrets_in(url or "", self.params)], str(error))
            kind = ContextFull if isinstance(error, ContextFull) else ModelError
            raise kind(shorten(f"{address(url or 'OpenAI')}: {reason}", 500), error.fatal) from None
        # A short placeholder such as "none" is no secret, and may be a word of the plan.
        return replace(reply, text=hide([key], reply.text)) if len(key) >= 8 else reply

    def _persist(self, client: "OpenAI", messages: list[Message]) -> Reply:
        failures = timeouts = 0
        while True:
            try:
                return _within(self.timeout, lambda: self._request(client, messages))
            except TimeoutError:
                timeouts += 1
                outage = PassingOutage(f"no reply within {self.timeout:g} seconds")
            except PassingOutage as error:
                outage = error
            wait = 0.5 * 2**failures if outage.wait is None else outage.wait
            failures += 1
            if failures > self.retries or timeouts > 1 or wait > _LONGEST_WAIT:
                raise outage
            time.sleep(wait)

    def _request(self, client: "OpenAI", messages: Any) -> Reply:
        import openai

        chosen = {"temperature": self.temperature, "max_tokens": self.max_tokens}
        fields = {key: value for key, value in chosen.items() if value is not None}
        try:
            response = client.chat.completions.with_raw_response.create(
                model=self.name,
                messages=messages,
                extra_body={**fields, **self.params},
                timeout=self.timeout,
            )
            body = json.loads(response.text)
        except openai.APITimeoutError:
            raise TimeoutError from None
        except openai.APIConnectionError as error:
            raise PassingOutage(f"cannot connect: {error.__cause__ or error}") from None
        except openai.APIStatusError as error:
            raise refusal(error.status_code, error.body, error.response.headers) from None
        except (ValueError, RecursionError):
            raise PassingOutage("the response is not JSON; does the base URL end in /v1?") from None
        return read_reply(body)


def url_of(endpoint: Endpoint) -> str | None:
    """Where calls go from this process. None is OpenAI."""
    if endpoint.base_url is None and (url := os.environ.get("OPENAI_BASE_URL")):
        _check_url(url, "OPENAI_BASE_URL")
        return url
    return endpoint.base_url


def api_key(endpoint: Endpoint) -> str:
    """Empty if none is set. Raises `ModelError` if every call would be refused."""
    key = os.environ.get(endpoint.key_env, "").strip() if endpoint.key_env else ""
    if not key and not url_of(endpoint):
        advice = (
            f"set {endpoint.key_env or 'a key'}, or give a base URL for a server that needs none"
        )
        raise ModelError(f"no API key for {quote(endpoint.name)}: {advice}", fatal=True)
    if not (key.isascii() and key.isprintable()):
        raise ModelError(f"{endpoint.key_env} holds characters that no key has", fatal=True)
    return key


@lru_cache(maxsize=32)
def _client(url: str | None, key: str) -> "OpenAI":
    import openai

    # The library would send the user's OpenAI account details to any server.
    ours = url is None or url.startswith("https://api.openai.com/")
    private: Any = (
        {} if ours else dict.fromkeys(("OpenAI-Organization", "OpenAI-Project"), openai.omit)
    )
    try:
        return openai.OpenAI(
            base_url=url, api_key=key or "none", max_retries=0, default_headers=private
        )
    except Exception as error:  # the HTTP library's own type, for a URL that it cannot parse
        raise ModelError(f"cannot use this URL: {error}", fatal=True) from None


def _within(seconds: float, call: Callable[[], Reply]) -> Reply:
    """The library's timeout is for each read, so a trickle could go on for ever."""
    outcome: Future[Reply] = Future()

    def work() -> None:
        try:
            outcome.set_result(call())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return outcome.result(timeout=seconds)


def _check_url(url: str, what: str) -> None:
    if not re.match(r"https?://[^/\s]+\S*$", url):
        raise InputError(f"{what} must look like http://127.0.0.1:8080/v1")
