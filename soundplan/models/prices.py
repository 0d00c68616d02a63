"""What a model's replies cost in dollars. List prices are those that genai-prices ships with."""

import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple, Self

from soundplan.models.replies import Reply
from soundplan.pddl.errors import InputError


class Price(NamedTuple):
    """Dollars for a million tokens: read, written, and read from the provider's cache."""

    input: float
    output: float
    cached: float


def checked_price(amounts: Iterable[float | str]) -> Price:
    """Without a price of their own, cached tokens cost as much as any others that are read."""
    with suppress(TypeError, ValueError):
        numbers = [] if isinstance(amounts, str) else [float(amount) for amount in amounts]
        if len(numbers) in (2, 3) and all(0 <= number < math.inf for number in numbers):
            return Price(*(numbers * 2)[:3])
    raise InputError(
        "a price is the dollars for a million tokens in, out and, if you wish, cached, "
        "such as 2.5,10 or 2.5,10,1.25"
    )


@dataclass(frozen=True, slots=True)
class Pricing:
    """How one model is charged: at the `given` price, or else at its list price."""

    model: str
    url: str | None = None
    given: Price | None = None

    @classmethod
    def of(cls, model: str, settings: Mapping[str, Any], given: Price | None = None) -> Self:
        """The pricing of a setup, from the model's recorded name and settings."""
        url = settings.get("endpoint")
        return cls(str(settings.get("served_as", model)), url and str(url), given)

    @property
    def known(self) -> bool:
        return self.dollars([Reply("", 1, 1)]) is not None

    def dollars(self, replies: Iterable[Reply], when: datetime | None = None) -> float | None:
        """None if the price or any count of tokens is unknown. `when` chooses among list prices."""
        costs = [self._cost(reply, when) for reply in replies]
        return None if None in costs else math.fsum(cost or 0 for cost in costs)

    def _cost(self, reply: Reply, when: datetime | None) -> float | None:
        read, written = reply.input_tokens, reply.output_tokens
        if read is None or written is None:
            return None
        cached = min(reply.cached_tokens or 0, read)
        if price := self.given:
            fresh = read - cached
            return (fresh * price.input + written * price.output + cached * price.cached) / 1e6
        # The name in the reply is the more exact: the other may be an alias or a deployment.
        listing = (reply.model and _listing(reply.model, self.url)) or _listing(
            self.model, self.url
        )
        if not listing:
            return None
        from genai_prices import Usage, calc_price

        usage = Usage(input_tokens=read, output_tokens=written, cache_read_tokens=cached)
        provider, model = listing
        listed = calc_price(usage, model, provider_id=provider, genai_request_timestamp=when)
        return float(listed.total_price)


@lru_cache(maxsize=256)
def _listing(model: str, url: str | None) -> tuple[str, str] | None:
    """The provider at `url` and the model, or at any other URL the model's maker and the model."""
    from genai_prices.data_snapshot import get_snapshot

    prices = get_snapshot()
    provider = None
    with suppress(LookupError):
        provider = prices.find_provider(None, None, url)
    try:
        return prices.find_provider_model(model, provider, None, None)[0].id, model
    except LookupError:
        return None
