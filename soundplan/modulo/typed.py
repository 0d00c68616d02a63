"""The loop for a value of any pydantic type. The type is its first critic."""

import json
import re
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from soundplan.models.bridge import require_plain
from soundplan.models.protocol import Model
from soundplan.models.replies import Message, Reply, user
from soundplan.modulo.conversation import converse, objections
from soundplan.modulo.critics import description_of
from soundplan.modulo.loop import Critic, Result, Round, consult, refine
from soundplan.modulo.meter import Budget, Meter
from soundplan.pddl.errors import InputError
from soundplan.verifier import Flaw
from soundplan.wording import shorten

if TYPE_CHECKING:
    from pydantic import TypeAdapter

T = TypeVar("T")

_BLOCK = re.compile(r"^ *```\w*\s*?\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
_FORM = "Answer with one JSON value, alone or in one fenced block that ends your reply."


@dataclass(slots=True)
class _Candidate:
    reply: Reply
    value: Any = None
    fits: bool = False


def solve_for(
    kind: type[T],
    prompt: str | Sequence[Message],
    model: Model,
    *,
    critics: Iterable[Critic[T]] = (),
    budget: Budget = Budget(),  # noqa: B008 - it is frozen
    on_round: Callable[[Round[T | None]], object] | None = None,
) -> Result[T]:
    """Ask `model` for a value of `kind` until `critics` pass one, or the budget ends.

    The value is the result's `plan`. Critics see only values that fit the type.
    """
    from pydantic import PydanticUserError, TypeAdapter

    guests = list(critics)
    if not all(map(callable, (model, *guests))):
        raise TypeError("the model and each critic must be a callable")
    require_plain(*guests, on_round)
    try:
        adapter = TypeAdapter(kind)
        schema = json.dumps(adapter.json_schema(), ensure_ascii=False)
    except PydanticUserError as error:
        raise InputError(f"{kind!r} cannot be asked for as JSON: {error.message}") from None
    rules = [f"- {rule}" for rule in map(description_of, guests) if rule]
    request = "\n".join([*rules, f"{_FORM} It must fit this JSON Schema:", schema])
    if isinstance(prompt, str):
        messages = [user(f"{prompt}\n\n{request}")]
    else:
        messages = [*prompt, user(request)]
    meter = Meter(model, budget)
    proposals: Any = converse(meter, messages, _turn)  # candidates go in, and values come out
    panel: list[Any] = [partial(_read, adapter), *(partial(_consult, one) for one in guests)]
    result: Result[Any] = refine(
        proposals,
        panel,
        meter,
        on_round=on_round,
        new_round=lambda number, candidate, *rest: Round(number, _value(candidate), *rest),
    )
    return result


def _turn(reply: Reply) -> Generator[_Candidate, Round[Any], Message]:
    rejected = yield _Candidate(reply)
    reasons = objections("That answer is not accepted", rejected.flaws)
    return user(f"{reasons}\nGive the whole corrected answer.")


def _value(candidate: Any) -> Any:
    return candidate.value


def _read(adapter: "TypeAdapter[Any]", candidate: _Candidate) -> Sequence[Flaw]:
    """The reader does not choose among several answers, or take one that more text may disown."""
    from pydantic import ValidationError

    if candidate.reply.flaws:
        return candidate.reply.flaws
    text = candidate.reply.visible.strip()
    if block := _BLOCK.search(text):
        if block.end() < len(text):
            return [Flaw("unreadable", f"there is more after the first block. {_FORM}")]
        text = block[1]
    try:
        value = adapter.validate_json(text)
    except ValidationError as error:
        return [_flaw(fault) for fault in error.errors()]
    if fault := next(_misreadings(text, adapter.dump_python(value, warnings=False)), None):
        return [Flaw("type", shorten(fault, 400))]
    candidate.value, candidate.fits = value, True
    return []


def _flaw(fault: Any) -> Flaw:
    if fault["type"] == "json_invalid":
        return Flaw("unreadable", f"{fault['msg']}. {_FORM}")
    return Flaw("type", shorten(f"{'.'.join(['$', *map(str, fault['loc'])])}: {fault['msg']}", 400))


def _misreadings(text: str, value: Any) -> Iterator[str]:
    """Where the value that pydantic has read is not the one that the JSON `text` gives."""
    objects: list[list[tuple[str, Any]]] = []
    numbers: list[str] = []
    json.loads(text, object_pairs_hook=objects.append, parse_float=numbers.append, parse_int=str)
    for pairs in objects:
        counts = Counter(key for key, _ in pairs)
        yield from (f"the key {key!r} is given twice" for key, n in counts.items() if n > 1)
    leaves = [*_leaves(value)]
    if any(isinstance(leaf, float) and leaf != leaf for leaf in leaves):
        yield "a number is NaN"  # it passes `if cost > limit`
    exact = {leaf for leaf in leaves if isinstance(leaf, Decimal) and leaf.is_finite()}
    for digits in numbers:  # it reads even a Decimal by way of a float
        read = Decimal(repr(float(digits)))
        if read.is_infinite():
            yield f"the number {digits} is too large"
        elif read and read in exact and read != Decimal(digits):
            yield f"the number {digits} would lose digits; write it as a string"


def _leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, dict | list | tuple | set | frozenset):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _leaves(part)
    else:
        yield value


def _consult(critic: Critic[Any], candidate: _Candidate) -> list[Flaw]:
    """Each gets a copy, so that none can change what another has passed."""
    return consult(critic, deepcopy(candidate.value)) if candidate.fits else []
