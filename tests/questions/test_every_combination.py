"""Every kind of question against every form, output, naming, feedback and number of shots."""

import json
import re
from functools import cache
from itertools import product

import pytest

from soundplan import Budget, InputError, solve
from soundplan.domains import load_suite
from soundplan.evaluation.suites import NAMINGS
from soundplan.models.replies import Reply, user
from soundplan.modulo import Baseline
from soundplan.questions import judge_reply
from soundplan.questions.options import FEEDBACK_LEVELS, FORMS, OUTPUTS, Options
from soundplan.questions.posing import kinds, pose
from tests.modulo.cast import Scripted, prompts

SUITE = load_suite("blocksworld")
TASK, POOL = SUITE.task("p4-5"), [SUITE.task("p4-2")]
EXAMPLE = re.compile(
    r"(?:This plan solves it|This is a right answer):\n(.*?)\n\nHere is (?:an example|the) problem",
    re.S,
)


def without_last_step(question, right):
    return question.view.plan_reply(right.plan[:-1])


def items(*lines):
    return "\n".join(["[ANSWER]", *lines, "[ANSWER END]"])


def other_verdict(question, right):
    return items("goal" if right.answer.items == ("valid",) else "valid")


def true_fact(question, right):
    """One that holds at the start is no landmark, is within reach, and is no change to true."""
    return items("({})".format(" ".join(question.view.stated.problem.facts[0])))


def without_first_fact(question, right):
    return re.sub(r"\(:init\s+\([^()]*\)", "(:init", question.solution)


# For each kind: its outputs, the mark of an answer in text, and a right answer to a wrong one.
KINDS = {
    "plan": (OUTPUTS, "PLAN", without_last_step),
    "optimal": (OUTPUTS, "PLAN", without_last_step),
    "replan": (OUTPUTS, "PLAN", without_last_step),
    "shorten": (OUTPUTS, "PLAN", without_last_step),
    "applicable": (["text"], "PLAN", without_last_step),
    "next": (["text"], "PLAN", lambda question, right: question.view.plan_reply(right.plan * 2)),
    "verify": (["text"], "ANSWER", other_verdict),
    "execute": (["text"], "ANSWER", true_fact),
    "landmark": (["text"], "ANSWER", true_fact),
    "unreachable": (["text"], "ANSWER", true_fact),
    "problem": (["text"], None, without_first_fact),
    "domain": (["text"], None, without_first_fact),
}


@cache
def control(prompt):
    return Baseline("optimal")([user(prompt)])


@pytest.mark.parametrize("output", OUTPUTS)
@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("kind", kinds())
def test_a_combination_is_refused_before_any_call_or_else_is_judged_rightly(kind, form, output):
    outputs, mark, spoil = KINDS[kind]
    for naming, shots in product(NAMINGS, (0, 1)):
        options = {"question": kind, "form": form, "output": output, "shots": shots}
        if output not in outputs:
            for feedback in FEEDBACK_LEVELS:
                with pytest.raises(InputError, match=f"the output {output} makes no sense"):
                    run(pytest.fail, naming, feedback=feedback, **options)
            continue
        if shots and kind == "domain":
            with pytest.raises(InputError, match="would give away the answer"):
                run(pytest.fail, naming, **options)
            continue
        question = pose(TASK, Options(**options), naming, POOL)
        prompt = question.messages()[0]["content"]
        right = judge_reply(question, Reply(control(prompt)))
        assert right.valid, (naming, shots)

        shown = EXAMPLE.findall(prompt)
        assert len(shown) == shots
        solved = [*zip((other for other, _ in question.examples), shown, strict=True)]
        for asked, text in [*solved, (question, question.solution)]:
            assert judge_reply(asked, Reply(text)).valid, (naming, shots)
            if mark is None:
                assert f"(define ({kind} " in text
                assert f"(define ({kind} NAME)" in asked.request
            elif output == "text":
                assert text.startswith(f"[{mark}]\n")
                assert f"between [{mark}] and [{mark} END]" in asked.request
            else:
                assert [*json.loads(text)] == ["plan"]
                assert f"[{mark}]" not in prompt

        wrong = spoil(question, right)
        for feedback in FEEDBACK_LEVELS:
            result = run(Scripted(wrong, control(prompt)), naming, feedback=feedback, **options)
            case = naming, shots, feedback
            assert prompts(result)[0] == prompt, case
            assert result.rounds[0].flaws[0].kind in ("goal", "wrong-answer"), case
            if not question.wants_plan:  # it is asked once
                assert (result.solved, len(result.rounds)) == (False, 1), case
                assert run(Scripted(control(prompt)), naming, feedback=feedback, **options), case
                continue
            assert (result.solved, result.plan) == (True, right.plan), case
            told = prompts(result)[1]
            assert ("\n- " in told.partition("These facts")[0]) == (feedback != "bare"), case
            assert ("were true at its end" in told) == (feedback == "state"), case
            assert ("[PLAN]" in told) == (output == "text"), case


def run(model, naming, **options):
    return solve(TASK, model, budget=Budget(calls=2), mystery=naming, examples=POOL, **options)
