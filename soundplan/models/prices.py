"""What a model's replies cost in dollars. List prices are those that genai-prices ships with."""

import math
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import lru_cache, partial
from itertools import product
from typing import Any, NamedTuple, Self

from soundplan.models.replies import Reply
from soundplan.pddl.errors import InputError

BATCH = "batch"
"""The service tier of a reply that came in a batch's output."""

_UNCHOSEN = (None, "auto")
_STANDARD = (*_UNCHOSEN, "default", "standard", "on_demand")
# Models whose weights are not published, so that whatever answers is a way to their maker.
_ONLY_HOSTED = re.compile(
    r"(ft:)?(gpt-(?!oss)|chatgpt|codex|o\d|claude|gemini|grok|deepseek-(chat|reasoner)$)", re.I
)
_WEIGHTS = re.compile(r"\.gguf$|[-:]\d+(\.\d+)?b\b|:latest$", re.I)


class Price(NamedTuple):
    """Dollars for a million tokens: read, written, read from a cache, and written to it."""

    input: float
    output: float
    cached: float
    cache_write: float | None = None


def checked_price(amounts: Iterable[float | str]) -> Price:
    """Without prices of their own, a cache's tokens cost as much as any others that are read."""
    with suppress(TypeError, ValueError):
        numbers = [] if isinstance(amounts, str) else [float(amount) for amount in amounts]
        if len(numbers) in (2, 3, 4) and all(0 <= number < math.inf for number in numbers):
            return Price(*(numbers if numbers[2:] else [*numbers, numbers[0]]))
    raise InputError(
        "a price is the dollars for a million tokens in, out and, if you wish, read from a cache "
        "and written to it, such as 2.5,10 or 2.5,10,1.25"
    )


@dataclass(frozen=True, slots=True)
class Pricing:
    """How one model is charged: at the `given` price, or else at its list price.

    `tier` is the service tier that was asked for, which holds where a reply names none.
    """

    model: str
    url: str | None = None
    given: Price | None = None
    tier: str | None = None

    @classmethod
    def of(cls, model: str, settings: Mapping[str, Any], given: Price | None = None) -> Self:
        """The pricing of a setup, from the model's recorded name and settings."""
        url, tier = settings.get("endpoint"), settings.get("param service_tier")
        name = str(settings.get("served_as", model))
        return cls(name, url and str(url), given, tier and str(tier))

    @property
    def known(self) -> bool:
        return self.dollars([Reply("", 1, 1)]) is not None

    @property
    def context_window(self) -> int | None:
        """The listed size of the model's context, which no reply can pass."""
        from genai_prices.data_snapshot import get_snapshot

        if not (listing := _listing(self.model, self.url)):
            return None
        provider, model = listing
        return get_snapshot().find_provider_model(model, None, provider, None)[1].context_window

    def dollars(self, replies: Iterable[Reply], when: datetime | None = None) -> float | None:
        """None if the price or any count of tokens is unknown. `when` chooses among list prices."""
        costs = [self._cost(reply, when) for reply in replies]
        return None if None in costs else math.fsum(cost or 0 for cost in costs)

    def most_dollars(self, read: int, written: int) -> float:
        """What a call of so many tokens can cost if it is made now. The price must be known."""
        # An account can make priority its default, and some prices change with the hour.
        tiers = ("default", "priority") if self.tier in _UNCHOSEN else ("default", self.tier)
        times = (now := datetime.now(UTC), now + timedelta(hours=1))
        return max(
            self._cost(Reply("", read, written, cache_write_tokens=kept, service_tier=tier), when)
            or 0
            for tier, kept, when in product(tiers, (0, read), times)
        )

    def _cost(self, reply: Reply, when: datetime | None) -> float | None:
        read, written = reply.input_tokens, reply.output_tokens
        if self.given and not any(self.given):
            return 0
        if read is None or written is None:
            return None
        cached = min(reply.cached_tokens or 0, read)
        kept = min(reply.cache_write_tokens or 0, read - cached)
        if price := self.given:
            keeping = price.input if price.cache_write is None else price.cache_write
            reading = (read - cached - kept) * price.input + cached * price.cached + kept * keeping
            return (reading + written * price.output) / 1e6
        if not (listing := self._listing(reply.model)):
            return None
        from genai_prices import Usage, calc_price

        provider, model = listing
        usage = Usage(
            input_tokens=read,
            output_tokens=written,
            cache_read_tokens=cached,
            cache_write_tokens=kept,
        )
        listed = partial(
            calc_price, usage, model, provider_id=provider, genai_request_timestamp=when
        )
        standard, tier = listed().total_price, reply.service_tier or self.tier
        if tier in _STANDARD or not standard:
            return float(standard)
        context = {"processing" if tier == BATCH else "service_tier": str(tier)}
        # The library gives the standard price for a tier that it does not know.
        tiered = listed(price_context=context).total_price
        return None if tiered == standard else float(tiered)

    def _listing(self, served: str | None) -> tuple[str, str] | None:
        """The name in a reply is the more exact: the other may be an alias or a deployment."""
        if served and (listing := _listing(served, self.url)):
            return listing
        # A local server may answer to any name.
        is_local = served and _WEIGHTS.search(served) and not _provider(self.url)
        return None if is_local else _listing(self.model, self.url)


@lru_cache(maxsize=256)
def _provider(url: str | None) -> Any:
    from genai_prices.data_snapshot import get_snapshot

    try:
        return get_snapshot().find_provider(None, None, url)
    except LookupError:
        return None


@lru_cache(maxsize=256)
def _listing(model: str, url: str | None) -> tuple[str, str] | None:
    """The provider at `url` and the model or, if only its maker can serve the model, that maker."""
    from genai_prices.data_snapshot import get_snapshot

    provider = _provider(url)
    if provider or (_ONLY_HOSTED.match(model) and not _WEIGHTS.search(model)):
        with suppress(LookupError):
            return get_snapshot().find_provider_model(model, provider, None, None)[0].id, model
    return None
