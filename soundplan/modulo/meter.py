"""The one object through which all work goes: it enforces the budget and keeps the transcript."""

import logging
import math
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, fields, replace
from functools import partial
from typing import Any, Self

from soundplan.models import bridge
from soundplan.models.endpoint import Endpoint
from soundplan.models.protocol import ContextFull, Model, fields_for
from soundplan.models.replies import Message, Reply
from soundplan.pddl.errors import InputError
from soundplan.wording import counted, encodable

_CHARACTERS_PER_TOKEN = 4  # stands in where a model does not report its tokens
_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Budget:
    """Calls and simulated steps are hard ceilings, and tokens are checked before each call.

    `seconds` also ends a call that can be cancelled. None is no limit.
    """

    calls: int | None = 10
    steps: int | None = None
    tokens: int | None = None
    seconds: float | None = None

    def __post_init__(self) -> None:
        for name in (field.name for field in fields(self)):
            if (limit := getattr(self, name)) is not None and not limit >= 0:
                raise InputError(f"the budget of {name} must be 0 or more, not {limit}")


@dataclass(frozen=True, slots=True)
class Used:
    """A token count is None if any reply left it unknown."""

    calls: int = 0
    steps: int = 0
    input_tokens: int | None = 0
    output_tokens: int | None = 0
    seconds: float = 0.0
    reasoning_tokens: int | None = None  # among the output tokens
    cached_tokens: int | None = None  # among the input tokens

    @classmethod
    def of(cls, replies: Sequence[Reply], steps: int = 0, seconds: float = 0.0) -> Self:
        def total(name: str) -> int | None:
            counts = [getattr(reply, name) for reply in replies]
            return None if None in counts else sum(counts)

        tokens = {each.name: total(each.name) for each in fields(cls) if "tokens" in each.name}
        return cls(len(replies), steps, seconds=seconds, **tokens)

    def to_json(self) -> dict[str, Any]:
        return {**asdict(self), "seconds": round(self.seconds, 3)}


@dataclass(frozen=True, slots=True)
class Exchange:
    messages: tuple[Message, ...]
    reply: Reply

    def to_json(self) -> dict[str, Any]:
        return {"messages": list(self.messages), "reply": asdict(self.reply)}


class BudgetSpent(Exception):
    """Ends a strategy, from however deep inside it. The loop catches it."""


class Meter:
    def __init__(self, model: Model, budget: Budget) -> None:
        self.budget = budget
        self.transcript: list[Exchange] = []
        self.failure: Exception | None = None  # the latest that a call of the model raised
        self.limit = ""  # the first limit of ours at which a simulated step stopped
        self._model = model
        self._started = time.monotonic()
        self._steps = self._tokens = 0

    @property
    def used(self) -> Used:
        replies = [exchange.reply for exchange in self.transcript]
        return Used.of(replies, self._steps, time.monotonic() - self._started)

    @property
    def calls_left(self) -> float:
        return _left(self.budget.calls, len(self.transcript))

    @property
    def steps_left(self) -> float:
        return _left(self.budget.steps, self._steps)

    @property
    def seconds_left(self) -> float:
        return _left(self.budget.seconds, time.monotonic() - self._started)

    def ask(self, messages: Iterable[Message], **fields: Any) -> Reply:
        """One model call. Raises `BudgetSpent` in place of a call that is past the budget.

        `fields` of the request, such as `response_format`, go to a model that takes them.
        """
        self._check_call()
        sent, started = tuple(messages), time.monotonic()
        copies = [dict(message) for message in sent]
        call = partial(self._model, copies, **fields_for(self._model, fields))
        try:
            with self.deadline():
                # An endpoint does its own waiting over the bridge, which saves a thread.
                reply = _as_reply(call() if type(self._model) is Endpoint else bridge.call(call))
        except ContextFull as error:
            if not self.transcript:
                raise
            # The model's own replies filled it, so this is no outage.
            raise BudgetSpent(f"the model's context is full ({error})") from None
        except Exception as error:
            self.failure = error
            raise
        self.transcript.append(Exchange(sent, reply))
        self._tokens += tokens_of(self.transcript[-1])
        _log.info(
            "call %d took %.2f s: %s tokens in, %s out, finish reason %r",
            *(len(self.transcript), time.monotonic() - started),
            *(reply.input_tokens, reply.output_tokens, reply.finish_reason),
        )
        return reply

    @contextmanager
    def deadline(self) -> Iterator[None]:
        """Cancels what is awaited inside it when the seconds are spent."""
        try:
            with bridge.deadline(self.seconds_left):
                yield
        except bridge.DeadlinePassed:
            if self.seconds_left:  # the deadline of a run that this one is a part of
                raise
            raise self._out_of_time() from None

    def count_seconds(self, seconds: float) -> None:
        """Charge time that passed elsewhere, as in an earlier run whose call is replayed."""
        self._started -= seconds

    def simulate(self, steps: int = 1) -> None:
        """Pay for simulated steps, before they are taken."""
        bridge.check()
        if steps > self.steps_left:
            limit = counted(self.budget.steps or 0, "simulated step")
            raise BudgetSpent(f"the budget of {limit} is spent")
        self._steps += steps

    def _check_call(self) -> None:
        budget = self.budget
        if budget.calls is not None and len(self.transcript) + 1 > budget.calls:
            raise BudgetSpent(f"the budget of {counted(budget.calls, 'call')} is spent")
        if budget.tokens is not None and self._tokens >= budget.tokens:
            raise BudgetSpent(f"the budget of {counted(budget.tokens, 'token')} is spent")
        if not self.seconds_left:
            raise self._out_of_time()

    def _out_of_time(self) -> BudgetSpent:
        return BudgetSpent(f"the budget of {self.budget.seconds:g} seconds is spent")


def tokens_of(exchange: Exchange) -> int:
    """In and out, as a budget counts them."""
    reply, read = exchange.reply, sum(len(message["content"]) for message in exchange.messages)
    thought = len(reply.reasoning or "")
    sizes = (reply.input_tokens, read), (reply.output_tokens, len(reply.text) + thought)
    return sum(size // _CHARACTERS_PER_TOKEN if known is None else known for known, size in sizes)


def _as_reply(answer: object) -> Reply:
    reply = answer if isinstance(answer, Reply) else Reply(answer)  # type: ignore[arg-type]
    if not isinstance(text := reply.text or "", str):
        raise TypeError(f"a model must return text or a Reply, not {type(reply.text).__name__}")
    return replace(reply, text=encodable(text))


def _left(limit: float | None, used: float) -> float:
    return math.inf if limit is None else max(limit - used, 0)
