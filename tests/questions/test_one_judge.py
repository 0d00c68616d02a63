"""A reply gets the same verdict at every door."""

import json

import pytest
from click.testing import CliRunner

from soundplan import Budget, Reply, evaluate, solve
from soundplan.cli import main
from soundplan.domains import Suite, load_suite
from soundplan.integrations.reward import reward
from soundplan.models.replies import reply_of
from soundplan.questions import judge_reply
from soundplan.questions.options import Options
from soundplan.questions.posing import pose
from tests.modulo.cast import BEST, RIGHT, SUSSMAN, WRONG, Scripted, answer, prompts

LISTED = "\n".join(f"{number}. {step}" for number, step in enumerate(BEST, 1))
INFERRED = f"I would do this:\n\n{LISTED}\n\nThat stacks them."
# The text, the finish reason, and whether it passes: by default, and under strict.
REPLIES = {
    "declared": (RIGHT, "stop", True, True),
    "wrong": (WRONG, "stop", False, False),
    "inferred": (INFERRED, "stop", True, False),
    "explained": (f"{RIGHT}\nWhy:\n1. c is in the way.\n2. b is next.", "stop", True, False),
    "doubt first": (
        f"There is no way to reach the goal without moving c.\n{RIGHT}",
        None,
        True,
        True,
    ),
    "cut off": (RIGHT, "length", False, False),
    "filtered": (RIGHT, "content_filter", False, False),
    "only thought": (f"<think>{RIGHT}", None, False, False),
    "false claim": ("No plan exists.", None, False, False),
}


def by_solve(reply, strict, folder):
    return solve(SUSSMAN, Scripted(reply), strategy="once", strict=strict).solved


def by_eval(reply, strict, folder):
    whole = load_suite("blocksworld")
    suite = Suite("one", whole.domain, {"sussman": whole.problems["sussman"]})
    report = evaluate(
        [suite],
        {"m": Scripted(reply)},
        strategies=["once"],
        store=folder / f"{strict}.db",
        strict=strict,
    )
    return report.cells[0].solved == 1


def by_grade(reply, strict, folder):
    record = {"domain": "blocksworld", "problem": "sussman", "response": reply.text}
    line = json.dumps({**record, "finish_reason": reply.finish_reason})
    arguments = ["grade", "-", "--json", *["--strict"] * strict]
    return json.loads(CliRunner().invoke(main, arguments, input=line).stdout)["valid"]


def by_reward(reply, strict, folder):
    message = {"role": "assistant", "content": reply.text, "finish_reason": reply.finish_reason}
    return reward([[message]], "blocksworld", "sussman", strict=strict) == [1]


@pytest.mark.parametrize("door", [by_solve, by_eval, by_grade, by_reward])
@pytest.mark.parametrize("name", REPLIES)
def test_every_door_gives_the_same_verdict(door, name, tmp_path):
    text, finish_reason, *expected = REPLIES[name]
    reply = Reply(text, finish_reason=finish_reason)
    assert [door(reply, strict, tmp_path) for strict in (False, True)] == expected


@pytest.mark.parametrize("known", [True, False])
def test_a_claim_of_no_plan_is_right_only_where_that_is_known(known):
    question = pose(SUSSMAN, Options(), unsolvable=known)
    assert judge_reply(question, Reply("No plan exists.")).valid is known
    assert not judge_reply(question, Reply("No plan exists.", finish_reason="length"))


def test_a_renamed_answer_is_judged_on_the_original_task():
    question = pose(SUSSMAN, Options(), "random")
    judgement = judge_reply(question, Reply(answer(question.view.renaming.plan(BEST))))
    assert judgement.valid
    assert [str(step) for step in judgement.plan] == BEST
    assert not judge_reply(question, Reply(RIGHT))


def test_a_tool_call_is_a_declared_plan():
    steps = [step.strip("()").split() for step in BEST]
    plan = {"plan": [{"action": name, "arguments": objects} for name, *objects in steps]}
    call = {"type": "function", "function": {"name": "submit_plan", "arguments": json.dumps(plan)}}
    reply = reply_of([{"role": "assistant", "content": None, "tool_calls": [call]}])
    judgement = judge_reply(pose(SUSSMAN, Options(strict=True)), reply)
    assert (judgement.valid, judgement.answer.reading) == (True, "declared")


def test_hidden_reasoning_is_kept_in_the_transcript_and_not_sent_back():
    result = solve(SUSSMAN, Scripted(f"<think>A secret.</think>{WRONG}", RIGHT))
    assert "A secret." in result.transcript[0].reply.text
    assert result.transcript[1].messages[1] == {"role": "assistant", "content": WRONG}


def test_react_does_not_act_on_a_step_in_hidden_reasoning():
    model = Scripted("[THINK]\nAction: (pick-up b)\n[/THINK]\nAction: (unstack c a)")
    result = solve(SUSSMAN, model, strategy="react", budget=Budget(calls=2))
    assert "(holding c)" in prompts(result)[1]


def test_a_model_is_shown_a_plan_that_was_not_plainly_declared():
    loose = "I would do this:\n\n1. (pick-up b)\n2. (stack b c)\n\nThat is all."
    result = solve(SUSSMAN, Scripted(loose, answer(["(pick-up b)", "now juggle"]), WRONG, RIGHT))
    _, inferred, unreadable, declared = prompts(result)
    assert inferred.startswith(
        "Your reply was read as this plan:\n1. (pick-up b)\n2. (stack b c)\n"
    )
    assert "\n2. (?) now juggle\n" in unreadable
    assert "was read as" not in declared


def test_a_round_knows_where_in_the_reply_its_plan_fails():
    text = f"Let me see.\n{WRONG}"
    round_ = solve(SUSSMAN, Scripted(text), strategy="once").rounds[0].to_json()
    assert (round_["reading"], text[slice(*round_["mark"])]) == ("declared", "(pick-up a)")
