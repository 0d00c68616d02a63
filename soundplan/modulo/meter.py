"""The one object through which all work goes: it enforces the budget and keeps the transcript."""

import math
import time
from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields, replace
from typing import Any

from soundplan.modulo.models.protocol import ContextFull, Model
from soundplan.pddl.errors import InputError
from soundplan.questions.replies import Message, Reply
from soundplan.wording import counted

_CHARACTERS_PER_TOKEN = 4  # stands in where a model does not report its tokens


@dataclass(frozen=True, slots=True)
class Budget:
    """Calls and simulated steps are hard ceilings; tokens and seconds are checked before each call.

    None is no limit.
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
        self._model = model
        self._started = time.monotonic()
        self._steps = self._tokens = 0

    @property
    def used(self) -> Used:
        replies = [exchange.reply for exchange in self.transcript]
        return Used(
            len(replies),
            self._steps,
            _total([reply.input_tokens for reply in replies]),
            _total([reply.output_tokens for reply in replies]),
            time.monotonic() - self._started,
        )

    @property
    def calls_left(self) -> float:
        return _left(self.budget.calls, len(self.transcript))

    @property
    def steps_left(self) -> float:
        return _left(self.budget.steps, self._steps)

    @property
    def seconds_left(self) -> float:
        return _left(self.budget.seconds, time.monotonic() - self._started)

    def ask(self, messages: Iterable[Message]) -> Reply:
        """One model call. Raises `BudgetSpent` in place of a call that is past the budget."""
        self._check_call()
        sent = tuple(messages)
        try:
            reply = _as_reply(self._model([dict(message) for message in sent]))
        except ContextFull as error:
            if not self.transcript:
                raise
            # The model's own replies filled it, so this is no outage.
            raise BudgetSpent(f"the model's context is full ({error})") from None
        self.transcript.append(Exchange(sent, reply))
        self._tokens += tokens_of(self.transcript[-1])
        return reply

    def simulate(self, steps: int = 1) -> None:
        """Pay for simulated steps, before they are taken."""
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
        if budget.seconds is not None and time.monotonic() - self._started >= budget.seconds:
            raise BudgetSpent(f"the budget of {budget.seconds:g} seconds is spent")


def tokens_of(exchange: Exchange) -> int:
    """In and out, as a budget counts them."""
    reply, read = exchange.reply, sum(len(message["content"]) for message in exchange.messages)
    sizes = (reply.input_tokens, read), (reply.output_tokens, len(reply.text))
    return sum(size // _CHARACTERS_PER_TOKEN if known is None else known for known, size in sizes)


def _as_reply(answer: object) -> Reply:
    reply = answer if isinstance(answer, Reply) else Reply(answer)  # type: ignore[arg-type]
    if not isinstance(text := reply.text or "", str):
        raise TypeError(f"a model must return text or a Reply, not {type(reply.text).__name__}")
    # Half of a surrogate pair could not be sent back, printed or stored.
    return replace(reply, text=text.encode("utf-8", "replace").decode("utf-8"))


def _left(limit: float | None, used: float) -> float:
    return math.inf if limit is None else max(limit - used, 0)


def _total(counts: list[int | None]) -> int | None:
    return None if None in counts else sum(count or 0 for count in counts)
