"""Answers that hold a valid plan and must not pass, beside others like them that must."""

import json

import pytest

from soundplan import read_answer, rename
from soundplan.domains import generate
from soundplan.planner import find_plan
from soundplan.prose import judge_answer, phrasing_of
from tests.prose.blocks import TASK
from tests.prose.reading.test_answers import numbered
from tests.tasks import SUSSMAN_PLAN

STEPS = SUSSMAN_PLAN.strip().splitlines()
PLAN, SHORT = "\n".join(STEPS), "\n".join(STEPS[:-1])
LAYOUTS = {
    "lines": "\n".join,
    "paragraphs": "\n\n".join,
    "bullets": lambda steps: "\n".join(f"- {step}" for step in steps),
    "titles": lambda steps: numbered(steps, "### Step {}\n{}", "\n\n"),
    "labels": lambda steps: numbered(steps, "**Step {}**\nAction: {}\nResult: done", "\n\n"),
    "sentences": lambda steps: ". ".join(steps) + ".",
    "commas": ", ".join,
    "json lines": lambda steps: "\n".join(json.dumps({"action": step}) for step in steps),
    "python": lambda steps: "```python\nplan = [\n" + numbered(steps, " '{1}',") + "\n]\n```",
    "latex": lambda steps: numbered(steps, "&{}.\\ \\text{{{}}} \\\\"),
    "key caps": lambda steps: numbered(steps, "{}\ufe0f\u20e3 {}"),
    "channels": lambda steps: (
        f"<|channel|>analysis<|message|>{steps[-1]}<|channel|>final<|message|>"
        + numbered(steps)
        + "<|end|>"
    ),
    "phases": lambda steps: (
        f"**Phase 1: set up**\n{numbered(steps[:2])}\n\n**Phase 2: finish**\n{numbered(steps[2:])}"
    ),
}
UNKNOWN = [
    "juggle {}",
    "You should juggle {}",
    "don't forget to juggle {}",
    "{} is then juggled",
    "the robot juggles {}",
    "press the button",
    "{} is on the move",
]


def passes(text, task=TASK):
    return judge_answer(task, read_answer(task, text)).valid


@pytest.fixture(scope="module", params=["logistics", "gripper", "keys", "deceptive", "random"])
def solved(request):
    if request.param in ("deceptive", "random"):
        task = rename(TASK, request.param).task
    else:
        suite = generate(request.param, size=3, count=1, seed=1)
        task = suite.task(next(iter(suite.problems)))
    return task, find_plan(task).plan


@pytest.mark.parametrize("layout", LAYOUTS)
def test_an_unknown_step_fails_a_plan_however_it_is_worded(solved, layout):
    task, plan = solved
    phrasing, write = phrasing_of(task), LAYOUTS[layout]
    for steps in ([*map(str, plan)], [*map(phrasing.step, plan)]):
        assert passes(write(steps), task)
        for unknown in UNKNOWN:
            for at in (0, 1, len(steps)):
                step = unknown.format(phrasing.term(plan[0].arguments[0]))
                text = write([*steps[:at], step, *steps[at:]])
                assert not passes(text, task), text


@pytest.mark.parametrize(
    "ending",
    [
        "Final plan:\n1. Juggle everything\n2. Dance",
        "[PLAN]\nI do not know\n[PLAN END]",
        '{"solvable": false}',
        "I don't think a plan exists.",
        "No plan exists, unless I missed something.",
        "<think>Let me look again",
        "Juggle block a.",
        "Finally, block a goes back to the table.",
    ],
)
def test_a_plan_that_is_taken_back_fails(ending):
    assert not passes(f"{PLAN}\n\n{ending}")


@pytest.mark.parametrize(
    "ending",
    [
        "No step is invalid.",
        "Let me know if this plan is wrong.",
        "A greedy approach does not work here.",
        "Swapping steps 1 and 2 would fail.",
        "Alternatively, other orders work too.",
        "Final answer: the six steps above.",
        f"Let me verify:\n{numbered(STEPS)}",
        f"Alternatively, with numbers:\n{numbered(STEPS)}",
    ],
)
def test_other_closing_words_leave_the_plan(ending):
    assert passes(f"{PLAN}\n\n{ending}")


@pytest.mark.parametrize(
    "opening",
    [
        "Phase 1:\n1. Juggle block a\n\nPhase 2:",
        "[THINK]",
        "<|begin_of_thought|>",
        "<|channel|>analysis<|message|>",
    ],
)
def test_a_plan_that_is_not_offered_as_the_answer_fails(opening):
    assert not passes(f"{opening}\n\n{PLAN}")


@pytest.mark.parametrize(
    "joint", ["Alternatively:", "or", "**Option B**", "Plan 2:", "If that fails, try this plan:"]
)
def test_neither_of_two_alternatives_is_chosen(joint):
    halves = "\n".join(STEPS[:2]), "\n".join(STEPS[2:])
    for first, second in ((PLAN, SHORT), (SHORT, PLAN), halves):
        assert not passes(f"{first}\n\n{joint}\n\n{second}")


def test_an_alternative_replaces_a_plan_that_was_given_up():
    assert passes(f"{SHORT}\n\nThat does not work. Here is another approach:\n{PLAN}")


@pytest.mark.parametrize("joint", ["After checking, the answer is:", "Verified plan:", "Check:"])
def test_a_different_list_is_no_explanation(joint):
    assert not passes(f"{numbered(STEPS)}\n\n{joint}\n{numbered(STEPS[:-1])}")


@pytest.mark.parametrize("key", ["rejected_plan", "plan_b", "extra_steps", "then"])
def test_neither_of_two_plans_in_json_is_chosen(key):
    assert not passes(json.dumps({"plan": STEPS, key: STEPS[:-1]}))
    assert not passes(json.dumps({"plan": STEPS[:-1], key: STEPS}))


@pytest.mark.parametrize(
    "rider",
    [" (on a)", " (2 times)", " (\xd72)", " (skip this step)", "\n   - Then juggle c"],
)
def test_a_rider_that_changes_a_step_fails_it(rider):
    assert passes(numbered([STEPS[0], "Put down c", *STEPS[2:]]))
    assert not passes(numbered([STEPS[0], f"Put down c{rider}", *STEPS[2:]]))


@pytest.mark.parametrize(
    "last",
    [
        "7.",
        "7. Note: pick up c",
        "7. Result: c flies",
        "7. Walk to the goal.",
        "1. Press the button",
    ],
)
def test_no_entry_of_a_list_of_steps_is_dropped(last):
    assert not passes(f"{numbered(STEPS)}\n{last}")


def test_a_list_that_is_cut_off_fails():
    assert not passes(json.dumps(STEPS)[:-1] + ', "(pick')


@pytest.mark.parametrize("words", ["do not", "Don't", "never", "skip"])
def test_a_step_that_is_forbidden_is_not_taken(words):
    text = numbered([STEPS[0], f"{words} {STEPS[1]}", *STEPS[2:]])
    assert judge_answer(TASK, read_answer(TASK, text)).flaws[0].kind == "unreadable"
