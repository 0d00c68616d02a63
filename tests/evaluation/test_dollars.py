import json

import pytest

from soundplan import Budget, InputError, Reply, evaluate
from soundplan.models.prices import Price, Pricing
from tests.evaluation.lamps import Counted, counts, learner, reciter, run, served
from tests.evaluation.store.test_store import sql

CENT = (50, 500)  # a price at which each of `learner`'s replies costs one


def dollars(store):
    return [cost for (cost,) in sql(store, "SELECT round(dollars, 9) FROM trials ORDER BY id")]


@pytest.fixture
def command(suite, store, chat_server):
    chat_server.script = [served(reciter)]
    return ["eval", suite, "--base-url", chat_server.url, "--store", store]


def test_a_list_price_is_that_of_the_model_that_served_the_reply():
    # OpenAI's prices for GPT-4o: $2.50 in, $1.25 from the cache and $10 out.
    reply = Reply("", 1_000_000, 100_000, cached_tokens=400_000, model="gpt-4o-2024-08-06")
    assert Pricing("my-deployment").dollars([reply]) == pytest.approx(1.5 + 0.5 + 1)
    assert Pricing("gpt-4o", given=Price(1, 2, 0)).dollars([reply]) == pytest.approx(0.6 + 0.2)


def test_an_unknown_price_or_count_is_not_free():
    assert Pricing("my-deployment").dollars([Reply("", 10, 5)]) is None
    assert Pricing("gpt-4o").dollars([Reply("", 10, 5), Reply("")]) is None


def test_a_price_is_for_the_models_that_have_none(command, store):
    run(*command, "--model", "gpt-4", "--model", "mine", "--price", "100,200")
    assert dollars(store) == [0.0006, 0.002] * 3  # GPT-4 costs $30 in and $60 out


def test_a_later_price_is_kept_and_costs_no_call(command, store, chat_server):
    run(*command, "--model", "mine")
    assert dollars(store) == [None] * 3
    run(*command, "--model", "mine", "--price", "mine=$100,$200")
    run(*command, "--model", "mine", "--samples", 2)
    assert (dollars(store), len(chat_server.requests)) == ([0.002] * 6, 6)


@pytest.mark.parametrize("price", ["1", "1,x", "-1,2", "nan,2", "1,2,3,4,5", "other=1,2"])
def test_a_faulty_price_is_refused(command, store, price):
    assert "price" in run(*command, "--model", "mine", "--price", price, code=2).stderr
    assert not store.exists()


def test_a_dry_run_estimates_dollars_from_the_replies_so_far(command, chat_server):
    def forecast(*more):
        options = ["--model", "mine", "--price", "0,1000", "--max-calls", 4, *more]
        found = json.loads(run(*command, *options, "--dry-run", "--json").stdout)
        return pytest.approx((found["dollars"], found["most_dollars"]))

    assert forecast() == (3, 12)
    assert forecast("--max-tokens", 100) == (0.3, 1.2)
    run(*command, "--model", "mine", "--max-calls", 4)
    assert forecast("--samples", 2) == (0.015, 0.06)  # the server's replies have five tokens
    assert "--price" in run(*command, "--model", "other", "--dry-run").stderr
    assert len(chat_server.requests) == 3


@pytest.mark.parametrize("workers", [1, 16])
def test_a_total_of_dollars_is_passed_by_one_trial_at_most(suite, store, workers):
    model = Counted(learner)
    evaluate(suite, model, store=store, samples=20, price=CENT, total_dollars=0.15, workers=workers)
    assert (len(model.calls), dollars(store)) == (16, [0.02] * 8)


def test_a_spent_total_of_dollars_exits_1(command, store):
    options = ["--model", "mine", "--price", "100,200", "--total-dollars", 0.003]
    assert "2 calls for $0.004" in run(*command, *options, code=1).stderr
    assert counts(store) == [(2, 2, 0)]


def test_dollars_that_cannot_be_counted_are_not_spent(suite, store):
    model = Counted(reciter)
    with pytest.raises(InputError, match="needs the price of 'reciter'"):
        evaluate(suite, model, store=store, total_dollars=1)
    assert (model.calls, store.exists()) == ([], False)
    with pytest.raises(InputError, match="does not report its tokens"):
        evaluate(suite, model, store=store, total_dollars=1, price=CENT, budget=Budget(), workers=4)
    assert (len(model.calls), counts(store)) == (1, [(1, 1, 0)])


def test_a_baseline_needs_no_price(suite, store):
    evaluate(suite, "baseline:optimal", store=store, total_dollars=0)
    assert counts(store) == [(3, 3, 0)]
