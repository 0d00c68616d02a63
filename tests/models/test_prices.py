"""List prices. GPT-4o costs $2.50 in and $10 out, and $4.25 and $17 with priority."""

from datetime import UTC, datetime

import pytest

from soundplan import Reply
from soundplan.models.prices import Pricing, checked_price
from soundplan.models.responses import read_response
from tests.server import completion

MILLION = Reply("", 10**6, 10**6)
LOCAL = "http://127.0.0.1:11434/v1"
WHEN = datetime(2026, 12, 15, tzinfo=UTC)


def answered(usage=None, **about):
    body = completion("", usage=(100_000, 100_000)).body | about
    body["usage"] |= usage or {}
    return read_response(200, body)


@pytest.mark.parametrize(
    ("asked", "served", "dollars"),
    [
        (None, None, 3.5),  # GPT-5.6 Sol costs $5 in and $30 out
        (None, "priority", 7),
        (None, "flex", 1.75),
        (None, "batch", 1.75),
        ("flex", None, 1.75),
        ("priority", "default", 3.5),
        (None, "scale", None),
    ],
)
def test_a_reply_is_charged_at_the_tier_that_served_it(asked, served, dollars):
    pricing = Pricing.of("gpt-5.6-sol", {"param service_tier": asked})
    assert pricing.dollars([answered(service_tier=served)], WHEN) == pytest.approx(dollars)


def test_tokens_written_to_a_cache_cost_a_quarter_more():
    reply = answered({"prompt_tokens_details": {"cache_write_tokens": 80_000}})
    assert Pricing("gpt-5.6-sol").dollars([reply], WHEN) == pytest.approx(0.1 + 0.5 + 3)
    given = [Pricing("m", given=checked_price(price)) for price in [(5, 30), (5, 30, 1, 10)]]
    assert [each.dollars([reply]) for each in given] == pytest.approx([3.5, 0.1 + 0.8 + 3])


@pytest.mark.parametrize("url", [LOCAL, "http://gpu12:8000/v1", None])
@pytest.mark.parametrize(
    "model", ["deepseek-r1:1.5b", "deepseek-r1", "mistral-small", "gpt-oss-120b", "gemma-3-27b-it"]
)
def test_a_model_that_anyone_can_host_has_no_price_at_an_unknown_url(model, url):
    assert Pricing(model, url).dollars([MILLION]) is None


def test_a_proxy_leads_to_the_maker_unless_the_reply_names_local_weights():
    assert Pricing("gpt-4o", LOCAL).dollars([MILLION]) == 12.5
    assert Pricing("gpt-4o", LOCAL).dollars([answered(model="qwen3-8b-q4.gguf")]) is None
    assert Pricing("deepseek-r1", "https://api.deepseek.com/v1").known


def test_the_most_that_a_call_can_cost_allows_for_priority_unless_a_tier_is_chosen():
    most = [Pricing("gpt-4o", tier=tier).most_dollars(10**6, 10**6) for tier in (None, "default")]
    assert most == [21.25, 12.5]
