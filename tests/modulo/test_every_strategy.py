import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from soundplan import Budget, InputError, ModelError, Reply, parse, solve, validate
from soundplan.modulo import Endpoint
from soundplan.modulo.critics import max_length
from soundplan.modulo.strategies import STEP_BY_STEP, STRATEGIES
from soundplan.mystery.tree import names_in
from soundplan.pddl import write_plan
from tests.modulo.cast import (
    BEST,
    DOMAIN,
    PROBLEM,
    RIGHT,
    SUSSMAN,
    TEMPORAL,
    Pupil,
    Scripted,
    prompts,
    with_goal,
)
from tests.tasks import SUSSMAN_PLAN

every = pytest.mark.parametrize("strategy", STRATEGIES)
retrying = pytest.mark.parametrize("strategy", [name for name in STRATEGIES if name != "once"])
both_forms = pytest.mark.parametrize("form", ["pddl", "english"])


def solves_sussman(plan):
    """The blocks world once more, so that the verifier is not its own witness."""
    under, held = {"c": "a", "a": None, "b": None}, None
    for name, (block, *rest), *_ in plan:
        other = rest[0] if rest else None
        if len(rest) != (name in ("stack", "unstack")):
            return False
        if name in ("pick-up", "unstack"):
            if held or under.get(block, "?") != other or block in under.values():
                return False
            held = block
            del under[block]
        elif name in ("put-down", "stack") and held == block:
            if other and (other not in under or other in under.values()):
                return False
            under[block], held = other, None
        else:
            return False
    return under.get("a") == "b" and under.get("b") == "c"


@retrying
@both_forms
def test_solves_sussman_within_the_default_budget_after_an_error(strategy, form):
    result = solve(SUSSMAN, Pupil(form=form), strategy=strategy, form=form)
    assert result.solved, result.reason
    assert solves_sussman(result.plan)
    flawless = solve(SUSSMAN, Pupil(errors=0, form=form), strategy=strategy, form=form)
    assert flawless.solved
    assert flawless.used.calls < result.used.calls


def test_once_takes_a_right_answer_and_does_not_ask_twice():
    assert solve(SUSSMAN, Pupil(errors=0), strategy="once").solved
    result = solve(SUSSMAN, Pupil(), strategy="once")
    assert (result.outcome, result.used.calls) == ("gave-up", 1)


FRAGMENTS = [
    *BEST,
    *(f"{label}: {step}" for label in ("Action", "Option", "Step") for step in BEST),
    *("Rating: " + rating for rating in ("0", "9", "-4", "nan", "1e999", "9" * 5000, "٣")),
    *("State 1", "State 2", "State 0", "State 999", "Rollout 1", "Rollout 2", "Option:"),
    *("[PLAN]", "[PLAN END]", "```", "<think>", "</think>", "No plan exists.", "valid: true"),
    *("(stack a a)", "(stack a)", "(fly a)", "(pick-up z)", "0: (pick-up b)", "(" * 400, ")"),
    *("\x00\x1b[2J\ud800", "{}{0}%s", "; comment", ""),
    RIGHT,
    RIGHT.replace("(put-down c)\n", ""),
    PROBLEM,
    PROBLEM[:-10],
    PROBLEM.replace("(on c a)", "(ontable c) (clear a)"),
    PROBLEM.replace("(on a b)", "(on a a)"),
    PROBLEM.replace("(:goal", "(:constraints (always (clear b))) (:goal"),
    PROBLEM.replace("(:init", "(:init (at 5 (clear a))"),
    "(define (problem p) (:domain blocksworld) (:init) (:goal (and)))",
    "(define (problem p) (:goal " + "(not " * 400,
    DOMAIN,
]
texts = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=20), max_size=8).map("\n".join)
replies = texts | st.none() | st.builds(Reply, texts, finish_reason=st.just("length"))


@every
@settings(max_examples=40)
@given(
    script=st.lists(st.just("pupil") | replies, min_size=1, max_size=10),
    calls=st.integers(0, 12),
    steps=st.none() | st.integers(0, 60),
    options=st.fixed_dictionaries(
        {
            "form": st.sampled_from(["pddl", "english"]),
            "feedback": st.sampled_from(["bare", "first", "all"]),
            "mystery": st.sampled_from([None, None, "swap", "classic"]),
            "hints": st.booleans(),
            "patience": st.none() | st.just(2),
            "depth": st.none() | st.integers(1, 7),
            "width": st.integers(1, 3),
        }
    ),
)
def test_hostile_replies_give_no_invalid_plan_no_crash_and_no_overspending(
    strategy, script, calls, steps, options
):
    # Good answers among the bad ones lead a strategy deep into its attempt.
    pupil, asked = Pupil(errors=0, **options), []

    def model(messages):
        asked.append(messages)
        reply = script[(len(asked) - 1) % len(script)]
        return pupil(messages) if reply == "pupil" else reply

    result = solve(SUSSMAN, model, budget=Budget(calls, steps), strategy=strategy, **options)
    assert len(asked) == result.used.calls <= calls
    assert steps is None or result.used.steps <= steps
    assert solves_sussman(result.plan) if result.solved else result.plan is None
    assert result.outcome != "model-error"
    json.dumps([result.to_json(), asked], allow_nan=False, ensure_ascii=False).encode()


@every
@pytest.mark.parametrize("piece", ["Option: (pick-up b)\n", "State 1\n", "(define (problem ", "*"])
def test_a_huge_reply_is_one_failed_attempt(strategy, piece):
    result = solve(SUSSMAN, Scripted(piece * 3000), budget=Budget(calls=1), strategy=strategy)
    assert (result.solved, result.used.calls) == (False, 1)


@every
@both_forms
@pytest.mark.parametrize("scheme", ["classic", "deceptive", "random"])
def test_under_mystery_no_message_holds_an_original_name(strategy, form, scheme):
    # The objects get names that are not also English words, as "a" is.
    names = {"a": "ruby", "b": "jade", "c": "opal"}
    task = parse(DOMAIN, re.sub(r"\b[abc]\b", lambda name: names[name[0]], PROBLEM))
    options = {"form": form, "mystery": scheme, "hints": True, "feedback": "all"}
    objections = iter(["do not stack ruby so soon: it is not clear"])

    def critic(plan):
        return next(objections, None) if validate(task, plan) else None

    model = Pupil(task, errors=strategy != "once", **options)
    result = solve(
        task, model, budget=Budget(calls=25), strategy=strategy, critics=[critic], **options
    )
    assert result.solved != (strategy == "once")
    assert result.plan is None or validate(task, write_plan(result.plan))
    said = " ".join(
        m["content"] for e in result.transcript for m in e.messages if m["role"] == "user"
    )
    originals = {name for kind in names_in([task]).values() for name in kind}
    assert {"on", "ruby", "pick-up", "blocksworld", "sussman", "?block"} <= originals
    assert not originals & set(re.findall(r"\??\w[\w-]*", said.lower()))


@retrying
def test_goes_on_when_a_critic_rejects_a_plan_that_reaches_the_goal(strategy):
    objections = iter(["the crane was being serviced"])

    def critic(plan):
        return next(objections, None) if solves_sussman(plan) else None

    result = solve(
        SUSSMAN, Pupil(errors=0), budget=Budget(calls=20), strategy=strategy, critics=[critic]
    )
    assert result.solved
    assert any("being serviced" in text for text in prompts(result)) == (strategy != "resample")


@every
def test_no_plan_gets_past_a_critic_that_no_plan_can_please(strategy):
    result = solve(SUSSMAN, Pupil(errors=0), strategy=strategy, critics=[max_length(5)])
    assert result.outcome in ("budget", "gave-up")


@every
def test_a_goal_that_holds_at_first_needs_no_step(strategy):
    task = with_goal("(on c a)")
    assert solve(task, Pupil(task, errors=0), strategy=strategy).plan == ()


@every
def test_a_rejected_empty_plan_is_not_proposed_again_without_a_call(strategy):
    task = with_goal("(on c a)")

    def watch(round_):
        assert round_.number <= round_.used.calls + 1

    model, critics = Pupil(task, errors=0), [lambda plan: "no"]
    assert not solve(task, model, strategy=strategy, critics=critics, on_round=watch)


@every
def test_the_step_budget_ends_the_run(strategy):
    result = solve(SUSSMAN, Pupil(errors=0), strategy=strategy, budget=Budget(steps=5))
    assert (result.outcome, result.reason) == ("budget", "the budget of 5 simulated steps is spent")


@every
def test_an_outage_is_not_the_models_failure(strategy):
    result = solve(SUSSMAN, Scripted(ModelError("down")), strategy=strategy)
    assert (result.outcome, result.rounds, result.used.calls) == ("model-error", (), 0)


@pytest.mark.parametrize("strategy", [name for name in STRATEGIES if name != "translate"])
def test_a_claim_that_no_plan_exists_ends_the_run(strategy):
    result = solve(SUSSMAN, Scripted("No plan exists."), strategy=strategy)
    assert (result.outcome, result.used.calls) == ("claimed-unsolvable", 1)


@pytest.mark.parametrize(
    "settings", [*({"strategy": name} for name in (*STEP_BY_STEP, "translate")), {"hints": True}]
)
def test_what_needs_states_refuses_a_temporal_task_before_any_call(settings):
    model = Scripted("")
    with pytest.raises(InputError, match="durative actions"):
        solve(TEMPORAL, model, **settings)
    assert model.calls == 0


@pytest.mark.parametrize("strategy", ["once", "resample", "backprompt", "reflexion"])
def test_whole_plan_strategies_take_a_temporal_task(strategy):
    result = solve(TEMPORAL, Scripted("[PLAN]\n0: (fire) [2]\n[PLAN END]"), strategy=strategy)
    assert [step.line for step in result.plan] == ["0: (fire) [2]"]


@every
def test_runs_against_a_real_server(strategy, real_model_url):
    model = Endpoint("tiny", real_model_url, max_tokens=24, temperature=0)
    # The server spends most of its time reading, so the task is as short as can be.
    task = parse(
        "(define (domain lamp) (:predicates (lit)) (:action press :effect (lit)))",
        "(define (problem dusk) (:domain lamp) (:init) (:goal (lit)))",
    )
    result = solve(task, model, strategy=strategy, budget=Budget(calls=2))
    assert result.outcome != "model-error", result.reason
    assert result.used.calls in (1, 2)
    assert 0 < result.used.output_tokens <= 48 < result.used.input_tokens


@pytest.mark.parametrize(
    ("replies", "outcome"),
    [
        (["(fly)", "No plan exists.", SUSSMAN_PLAN], "solved"),
        (["(fly)", "No plan exists.", "No plan exists.", SUSSMAN_PLAN], "claimed-unsolvable"),
        (["(fly)"] * 3 + ["No plan exists."], "claimed-unsolvable"),
    ],
)
def test_a_claim_after_failed_attempts_is_queried_once(replies, outcome):
    script = iter(replies)
    assert solve(SUSSMAN, lambda _: next(script), budget=Budget(calls=4)).outcome == outcome
