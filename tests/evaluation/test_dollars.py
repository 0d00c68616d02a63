import json

import pytest

from soundplan import InputError, Reply, evaluate
from soundplan.models.prices import Price, Pricing
from tests.evaluation.lamps import Counted, counts, learner, reciter, run, served
from tests.evaluation.store.test_store import sql
from tests.server import Response, completion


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


def limited(model, max_tokens=10):
    counted = Counted(model)
    counted.max_tokens = max_tokens
    return counted


@pytest.mark.parametrize("workers", [1, 16])
def test_a_total_of_dollars_is_never_passed_and_the_next_run_goes_on(suite, store, workers):
    model = limited(learner)
    options = {"store": store, "samples": 5, "price": (0, 1000), "workers": workers}
    evaluate(suite, model, total_dollars=0.155, **options)
    assert (len(model.calls), dollars(store), counts(store)) == (15, [0.02] * 7, [(7, 7, 0)])
    evaluate(suite, model, total_dollars=1, **options)
    assert (len(model.calls), counts(store)) == (30, [(15, 15, 0)])


@pytest.mark.parametrize("workers", [1, 16])
def test_a_total_holds_when_cheap_trials_are_followed_by_dear_ones(command, chat_server, workers):
    charged = []

    def answer(request):
        cheap = len(chat_server.requests) < 3
        usage = len(json.dumps(request["messages"])) // 3, 5 if cheap else 2000
        charged.append((usage[0] * 4.25 + usage[1] * 17) / 1e6)  # GPT-4o's, with priority
        reply = completion(reciter(request["messages"]) if cheap else "(light dud)", usage=usage)
        return Response(reply.body | {"service_tier": "priority"})

    chat_server.script = [answer]
    options = ["--model=gpt-4o", "--samples=20", "--max-tokens=2000", "--workers", workers]
    assert "can cost up to $0.0" in run(*command, *options, "--total-dollars=0.4", code=1).stderr
    assert 0.33 < sum(charged) <= 0.4


def test_a_call_that_may_have_been_charged_is_counted_and_not_repeated(command, chat_server):
    chat_server.script = [completion("(light", "abort")]
    options = ["--model=mine", "--price=0,1000", "--max-tokens=100", "--total-dollars=0.25"]
    run(*command, *options, code=3)
    assert len(chat_server.requests) == 2


def test_a_run_is_refused_with_what_to_set_where_a_call_has_no_bound(command, store, chat_server):
    total = [*command, "--total-dollars", 1]
    assert "--price" in run(*total, "--model=deepseek-r1:1.5b", "--max-tokens=9", code=2).stderr
    assert "--max-tokens" in run(*total, "--model=gpt-4o", code=2).stderr
    assert (chat_server.requests, store.exists()) == ([], False)
    run(*total, "--model=gpt-4o", "--param=max_completion_tokens=9")
    run(*total, "--model=deepseek-r1:1.5b", "--price=0,0")
    run(*command, "--model=gpt-4o", "--total-dollars", 3)  # its context of 128,000 costs $2.18
    assert counts(store) == [(3, 3, 0)] * 3


def test_a_reply_with_no_counts_is_taken_to_cost_the_most_that_it_can(suite, store):
    evaluate(suite, model := limited(reciter), store=store, total_dollars=0.025, price=(0, 1000))
    assert (len(model.calls), dollars(store)) == (2, [None] * 2)


def test_a_model_that_passes_its_limit_stops_the_run(suite, store):
    with pytest.raises(InputError, match="cannot be kept"):
        evaluate(suite, model := limited(learner, 2), store=store, total_dollars=9, price=(0, 1000))
    assert len(model.calls) == 1


def test_a_tier_and_cache_writes_outlast_an_outage(command, store, chat_server):
    def answer(request):
        body = completion(learner(request["messages"]).text, usage=(1000, 0)).body
        body["usage"]["prompt_tokens_details"] = {"cache_write_tokens": 1000}
        return Response(body | {"service_tier": "priority"})

    chat_server.script = [answer, Response({"error": "no"}, 401), answer]
    run(*command, "--model=gpt-5.6-sol", code=3)
    run(*command, "--model=gpt-5.6-sol")
    plain = Pricing("gpt-5.6-sol").dollars([Reply("", 1000, 0)] * 2)
    assert dollars(store) == pytest.approx([plain * 2 * 1.25] * 3)


def test_a_batch_costs_half(suite, store, tmp_path):
    (questions := tmp_path / "q.jsonl").write_text(run("prompts", suite).stdout)
    body = completion("", usage=(400, 100)).body | {"model": "gpt-4o", "service_tier": "default"}
    lines = [
        json.dumps({"custom_id": json.loads(line)["id"], "response": {"body": body}})
        for line in questions.read_text().splitlines()
    ]
    (output := tmp_path / "out.jsonl").write_text("\n".join(lines))
    run("grade", questions, "--responses", output, "--store", store)
    assert dollars(store) == [0.001] * 3  # GPT-4o costs $2.50 in and $10 out


def test_a_baseline_needs_no_price(suite, store):
    evaluate(suite, "baseline:optimal", store=store, total_dollars=0)
    assert counts(store) == [(3, 3, 0)]
