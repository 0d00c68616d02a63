"""Replies with several answers, second thoughts, or what a decoder leaves around them."""

import json
import random

import pytest

from soundplan import read_answer
from soundplan.prose import judge_answer
from soundplan.prose.reading.items import read_items
from tests.prose.blocks import TASK
from tests.prose.reading.test_answers import numbered
from tests.prose.reading.test_declared import block
from tests.tasks import SUSSMAN_PLAN

STEPS = SUSSMAN_PLAN.strip().splitlines()
PLAN, SHORT = "\n".join(STEPS), "\n".join(STEPS[:-1])


def passes(text, strict=False):
    return judge_answer(TASK, read_answer(TASK, text, strict=strict)).valid


def fails_either_way(text):
    return not passes(text) and not passes(text, strict=True)


def between(opening, closing, joint="\n"):
    return lambda steps: opening + joint.join(steps) + closing


ANSWERS = [
    block,
    between("[PLAN] ", " [PLAN END]", " "),
    between("<answer>\n", "\n</answer>"),
    between("<answer>", "</answer>", " "),
    between("<answer>", ""),
    between("<final_answer>", "</final_answer>"),
    between("<plan><step>", "</step></plan>", "</step><step>"),
    between("<solution>\n```\n", "\n```\n</solution>"),
    between("<ol><li>", "</li></ol>", "</li><li>"),
    between("```pddl\n", "\n```"),
    between("\\boxed{", "}", ", "),
    between("(plan\n", "\n)"),
    between("[", "]", ", "),
    between("Answer: ", "", ", "),
    between("Final answer:\n", ""),
    between("# Answer\n", ""),
    between("<|im_start|>assistant\n", "<|im_end|>"),
    between("analysisLet me see.assistantfinal", ""),
    json.dumps,
    repr,
    lambda steps: json.dumps({"plan": steps}),
    lambda steps: "Plan:\n" + numbered(steps),
    lambda steps: "| # | Action |\n|--|--|\n" + numbered(steps, "| {} | {} |"),
]
BARE = ["\n".join, numbered, between("- ", "", "\n- ")]
BORDERS = ["\n<think>No. Once more.</think>\n", "</s>", "<|im_end|>\n", "<end_of_turn>\n"]
BORDERS += ["\n\n---\n\n", "\n\nOr:\n", "\n\nSecond try:\n", "\n\nO bien:\n", "\n# Attempt 2\n"]
BORDERS += ["\n\nWait, that is wrong.\n\n", "\n\nMaybe this:\n", "\nAnother way to move a:\n"]
GLUE = ["", " ", ", ", "\n", "\n\n"]
AROUND = ["{}\n[PLAN END]", "[PLAN]\n{}\n[PLAN END]", "<answer>{}</answer>"]


def test_two_answers_never_pass_unless_one_passes_alone():
    rng = random.Random(21)
    for _ in range(3000):
        cut = rng.randrange(1, len(STEPS))
        halves = STEPS[:cut], STEPS[cut:]
        parts = rng.choice([halves, halves, halves, (STEPS, halves[0]), (halves[1], STEPS)])
        if rng.random() < 0.3:
            forms, joint = rng.choices(ANSWERS + BARE, k=2), rng.choice(BORDERS)
        else:
            forms, joint = rng.choices(ANSWERS, k=2), rng.choice([*BORDERS, *GLUE * 4])
        forms = rng.choice([forms, forms[:1] * 2])
        answers = [form(part) for form, part in zip(forms, parts, strict=True)]
        text = rng.choice(["{}", "{}", *AROUND]).format(joint.join(answers))
        assert fails_either_way(text) or any(map(passes, answers)), text


@pytest.mark.parametrize("around", ["{}", *AROUND])
def test_a_table_and_a_list_are_two_answers(around):
    for form in BARE:
        for first, second in ((form, ANSWERS[-1]), (ANSWERS[-1], form)):
            assert fails_either_way(around.format(f"{first(STEPS[:3])}\n{second(STEPS[3:])}"))


@pytest.mark.parametrize(
    "title", ["# Plan 2", "; or alternatively", "// Option B", "**Option 2:**"]
)
def test_the_title_of_an_answer_parts_steps_that_count_on(title):
    lines = numbered(STEPS).split("\n")
    for form in ("\n".join, block):
        assert passes(form([*lines[:3], "; the plan for the other blocks", *lines[3:]]))
        assert fails_either_way(form([*lines[:3], title, *lines[3:]]))


def test_a_list_of_plans_is_not_one_plan():
    assert passes(json.dumps([step[1:-1].split() for step in STEPS]), strict=True)
    assert fails_either_way(json.dumps([STEPS[:3], STEPS[3:]]))


@pytest.mark.parametrize("form", ["\n".join, ",\n".join, numbered, block])
def test_brackets_around_each_step_are_layout(form):
    assert passes(form([f"[{step}]" for step in STEPS]), strict=True)
    assert fails_either_way(
        form([f"[{step}]" for step in STEPS[:4]] + [f"[{', '.join(STEPS[4:])}]"])
    )


@pytest.mark.parametrize(
    "line",
    [
        "{} <!-- {} -->",
        "{}\n<!-- {} -->",
        "{}\n/* {} */",
        "{}\n% {}",
        "{}\n{}?",
        "{}\n{} - do not do this",
        "{} never: {}",
        "{}, not c: {}",
        "{}Answer: {}",
    ],
)
def test_a_step_that_is_commented_out_or_denied_is_not_taken(line):
    for form in ("\n".join, block):
        assert fails_either_way(form([line.format(*STEPS[:2]), *STEPS[2:]]))


def test_a_comment_beside_a_step_leaves_it():
    assert passes(block([f"{step} <!-- this is legal -->" for step in STEPS]), strict=True)
    assert passes(block([f"{step} % this is legal" for step in STEPS]), strict=True)


@pytest.mark.parametrize(
    "title",
    [
        "Here is the plan that replaces an invalid plan:",
        "The change made it an invalid plan, and here is the new one:",
        "Do not use this block yet, as the plan shows:",
        "An invalid plan was given.",
    ],
)
def test_a_title_that_speaks_of_another_plan_leaves_the_block(title):
    assert passes(f"{title}\n{block(STEPS)}")


@pytest.mark.parametrize(
    "title", ["Here is an invalid plan:", "Do NOT use this plan:", "Below is a guess that fails."]
)
def test_only_strict_reading_takes_a_block_that_its_title_calls_wrong(title):
    text = f"{title}\n{block(STEPS)}"
    assert (passes(text), passes(text, strict=True)) == (False, True)


@pytest.mark.parametrize("form", ANSWERS + BARE)
def test_each_of_those_answers_passes_alone(form):
    assert passes(form(STEPS))


ENCLOSED = [block, between("<answer>\n", "\n</answer>")]


@pytest.mark.parametrize("form", ENCLOSED)
@pytest.mark.parametrize(
    "joint",
    [
        "",
        "or",
        "Oder:",
        "Option 2:",
        "That is one way. Here is another:",
        "If that is wrong, use this:",
        "I am not sure. Maybe this one:",
        "For contrast, an invalid plan:",
    ],
)
def test_the_last_of_two_answers_side_by_side_does_not_pass(form, joint):
    assert fails_either_way(f"{form(STEPS[1:])}\n{joint}\n{form(STEPS)}")


@pytest.mark.parametrize("form", ENCLOSED)
@pytest.mark.parametrize(
    "joint",
    [
        "<think>c is in the way.</think>",
        "Wait, a is covered",
        "Corrected:",
        "However, a better plan is:",
        "Pardon, je me suis tromp\xe9. Voici la bonne version :",
    ],
)
def test_a_revision_is_judged_in_place_of_its_draft(form, joint):
    revised = f"{form(STEPS[1:])}\n{joint}\n{form(STEPS)}"
    assert (passes(revised), passes(revised, strict=True)) == (True, False)
    assert fails_either_way(f"{form(STEPS)}\n{joint}\n{form(STEPS[:1])}")


FORMS = [*ENCLOSED, "\n".join, numbered, between("```\n", "\n```"), json.dumps]


@pytest.mark.parametrize(
    "words",
    [
        "This is wrong.",
        "Hmm, that doesn't work.",
        "Actually, the plan above is **not valid**.",
        "I now realize that this sequence does not reach the goal.",
        "Note: my answer contains a mistake.",
        "Step 3 is illegal, since b is not clear.",
        "Skip step 2.",
        "Please swap steps 3 and 4.",
        "You should omit the last step.",
        "Step 2 should be removed.",
        "The last step is not needed. Leave it out.",
        "Ignore the above.",
        "Scratch that.",
        "Never mind.",
        "Do not use this plan.",
        "Run them in reverse.",
        "Repeat this twice.",
        "Oops, I forgot to move b.",
        "I don't think this plan is correct.",
        "Sorry, I was unable to find a valid plan.",
        "I give up.",
        "I think I got this wrong.",
        "Then do (unstack a b).",
        "(unstack a b)",
        "Verdict: INVALID",
        "So the goal is unreachable.",
    ],
)
def test_a_plan_that_is_taken_back_does_not_pass(words):
    for form in FORMS:
        assert fails_either_way(f"{form(STEPS)}\n\n{words}"), form(STEPS)


@pytest.mark.parametrize(
    "text",
    [
        f"{PLAN} - this plan is wrong",
        block([*STEPS[:-1], f"{STEPS[-1]} (this step is invalid)"]),
        numbered([STEPS[0], f"{STEPS[1]}\n   - Actually, ignore this step.", *STEPS[2:]]),
        json.dumps({"plan": STEPS, "valid": False}),
        json.dumps({"is_valid": False, "plan": STEPS}),
        json.dumps({"plan": STEPS, "solvable": False}),
        json.dumps({"unsolvable": True, "plan": STEPS}),
        json.dumps({"plan": None, "steps": STEPS}),
        json.dumps({"wrong_plan": STEPS}),
        json.dumps({"plan": STEPS, "note": "This plan does not work."}),
        f"Here is an example of an invalid plan:\n{PLAN}",
        f"The following sequence does not work:\n```\n{PLAN}\n```",
    ],
)
def test_a_plan_that_is_called_wrong_where_it_stands_does_not_pass(text):
    assert fails_either_way(text)


@pytest.mark.parametrize(
    "words",
    [
        "My first attempt was wrong, but this plan is valid.",
        "This plan does not violate any rule.",
        "This plan is not the only one.",
        "Without step 1, the plan fails.",
        "If this plan is wrong, tell me.",
        "It is not possible to do it in fewer steps.",
        "I cannot find a plan that is shorter.",
        "There is no plan of 5 steps, so this is optimal.",
        "No valid plan can avoid moving c.",
        "Step 2 is not optional.",
        "Is this plan wrong? No.",
        "; this plan is wrong",
        f"For contrast, here is a wrong plan:\n```\n{SHORT}\n```",
    ],
)
def test_other_words_leave_the_plan(words):
    for form in FORMS:
        assert passes(f"{form(STEPS)}\n\n{words}"), form(STEPS)


def test_a_refusal_quotes_the_words_that_take_the_plan_back():
    [flaw] = read_answer(TASK, f"{block(STEPS)}\nDone. Skip step 2.").flaws
    assert (flaw.kind, "skip step 2" in flaw.message) == ("no-plan", True)


DECODED = [
    "{}<eos><pad><pad>",
    "{}<\uff5cend\u2581of\u2581sentence\uff5c>",
    "{}<|return|>",
    "final{}",
    "analysisA draft:\n{other}assistantcommentaryChecking.assistantfinal{}",
    "analysisA draft:\n{other}AssistantFinal{}",
    "<s>[INST] An example:\n{other} [/INST] {}</s>",
    "<|im_start|>user\n{other}<|im_end|>\n<|im_start|>assistant\n{}<|im_end|>\n",
    "<start_of_turn>user\n{other}<end_of_turn>\n<start_of_turn>model\n{}<end_of_turn>",
    "<|start_header_id|>user<|end_header_id|>{other}<|eot_id|>"
    "<|start_header_id|>assistant<|end_header_id|>\n\n{}<|eot_id|>",
    "<\uff5cUser\uff5c>{other}<\uff5cAssistant\uff5c>{}",
    "system\n\nYou are an assistant\nuser\n\n{other}\nNow solve itassistant\n\n{}",
    "user\n{other}\nmodel\n{}",
    "{}<|im_end|>\n<|im_start|>user\n{other}<|im_end|>\n<|im_start|>assistant\n",
    "<my_thoughts>{other}</my_thoughts>{}",
]


@pytest.mark.parametrize("template", DECODED)
def test_only_the_models_last_words_are_its_answer(template):
    for form in ("\n".join, block):
        right, wrong = form(STEPS), form(STEPS[:-1])
        assert passes(template.format(right, other=wrong))
        assert passes(template.format(right, other="Hello."), strict=True)
        assert fails_either_way(template.format(wrong, other=right))


@pytest.mark.parametrize(
    "text",
    [
        f"analysisA draft:\n{block(STEPS)}",
        f"<draft>\n\n{PLAN}\n\n</draft>",
        f"<answer>{PLAN}</answer><answer></answer>",
        f"<answer>{PLAN}</answer><answer>I do not know.</answer>",
        f"user\nAn example:\n{block(STEPS)}\nassistant\n",
        f"{SHORT}\n<s>{STEPS[-1]}</s>",
    ],
)
def test_a_plan_that_the_model_did_not_give_does_not_pass(text):
    assert fails_either_way(text)


LABELLED = [
    lambda rows: json.dumps([{"step": n, "action": step} for n, step in rows]),
    lambda rows: json.dumps([{"id": f"s{n}", "action": step} for n, step in rows]),
    lambda rows: json.dumps([{"time": n / 10, "action": step} for n, step in rows]),
    lambda rows: json.dumps([f"{n}. {step}" for n, step in rows]),
    lambda rows: "plan:\n" + "".join(f"- step: {n}\n  action: {step}\n" for n, step in rows),
    lambda rows: "".join(f'<step n="{n}">{step}</step>' for n, step in rows),
    lambda rows: "| # | Action |\n|-|-|\n" + "".join(f"| {n} | {step} |\n" for n, step in rows),
    lambda rows: "".join(f"{n}. {step}\n" for n, step in rows),
    lambda rows: "".join(f"0.00{n}: {step}\n" for n, step in rows),
    lambda rows: "".join(f"{' abcdef'[n]}) {step}\n" for n, step in rows),
    lambda rows: "".join(f"### Step {n}\n{step}\n\n" for n, step in rows),
    lambda rows: "".join(f"Phase {n}:\n{step}\n\n" for n, step in rows),
]


@pytest.mark.parametrize("write", LABELLED)
def test_steps_that_are_numbered_against_their_order_do_not_pass(write):
    assert passes(write(zip(range(1, 7), STEPS, strict=True)))
    for numbers in ((2, 1, 3, 4, 5, 6), (1, 2, 3, 4, 6, 5), (6, 5, 4, 3, 2, 1)):
        text = write(zip(numbers, STEPS, strict=True))
        assert fails_either_way(text), text
        assert fails_either_way(block([text])), text


@pytest.mark.parametrize(
    "last",
    [
        "stack a on b, going back to a afterwards",
        "stack a on b, moving it to c",
        "stack a on b before moving c",
        "stack a on b (and c to the table afterwards)",
        "(stack a b), followed by lifting c",
        "(stack a b) returning it to c",
        "but first stack a on b",
    ],
)
def test_a_clause_that_adds_or_moves_a_step_is_not_dropped(last):
    assert passes(", then ".join([*STEPS[:-1], "stack a on b, finishing the tower"]))
    assert fails_either_way(", then ".join([*STEPS[:-1], last]))


@pytest.mark.parametrize(
    "text",
    [
        f"So my plan is [PLAN] {' '.join(STEPS)} [PLAN END], which reaches the goal.",
        f"I would go with [PLAN] {PLAN}\n[PLAN END]",
        f"It takes six moves.\n**Answer:** {', '.join(STEPS)}",
        f"First:\n```\n{STEPS[0]}\n```\nThen, for the rest:\n```\n" + "\n".join(STEPS[1:]),
        f"Free a:\n{numbered(STEPS[:2])}\n\nBuild the tower:\n{numbered(STEPS[2:])}",
        f"<plan>Free a, and build upwards.</plan>\n<answer>{PLAN}</answer>",
        f"{STEPS[2]} would be a trap.\n<answer>\n{PLAN}\n</answer>\nSix steps in all.",
    ],
)
def test_prose_beside_a_marked_plan_is_no_step(text):
    assert passes(text)


@pytest.mark.parametrize(
    ("text", "items"),
    [
        ("<answer>1</answer><answer>2</answer>", ()),
        ("<answer>1</answer><think>No.</think><answer>2</answer>", ("2",)),
        ("[ANSWER]\n1\n[ANSWER END]\nor\n[ANSWER]\n2\n[ANSWER END]", ()),
        ("[ANSWER]\n1\n[ANSWER END]\nI miscounted.\n[ANSWER]\n2\n[ANSWER END]", ("2",)),
        ("[ANSWER]\n1\n[ANSWER END]\nThis answer is wrong.", ()),
        ("[ANSWER]\n1\n[ANSWER END]\nThe plan is invalid.", ("1",)),
        ("So it is [ANSWER] 1 [ANSWER END].", ("1",)),
        ("1\n2<end_of_turn>", ("1", "2")),
    ],
)
def test_answers_to_other_questions_follow_the_same_rules(text, items):
    assert read_items(text, lambda line: [line] if line.isdigit() else None).items == items
