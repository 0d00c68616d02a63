"""Declared plans, strict reading, hidden reasoning and arguments that are named."""

import json
import random

import pytest

from soundplan import read_answer
from soundplan.pddl import Step, Unreadable
from soundplan.prose import judge_answer
from soundplan.prose.reading.answers import read_step
from soundplan.prose.reading.blocks import block_items, find_blocks, is_sole_ending
from soundplan.prose.reading.reasoning import blank_reasoning, without_reasoning
from tests.prose.blocks import COLOURS, TASK
from tests.prose.reading.test_answers import numbered
from tests.tasks import SUSSMAN_PLAN, small

STEPS = SUSSMAN_PLAN.strip().splitlines()
PLAN = "\n".join(STEPS)


def block(steps):
    return "[PLAN]\n" + "\n".join(steps) + "\n[PLAN END]"


def outcome(text, **options):
    answer = read_answer(TASK, text, **options)
    return judge_answer(TASK, answer).valid, answer.reading


@pytest.mark.parametrize(
    "text",
    [
        PLAN,
        f"```pddl\n{PLAN}\n```",
        json.dumps({"plan": STEPS}),
        f"{PLAN}\n[PLAN END]",
        f"Here it is: [PLAN] {' '.join(STEPS)} [PLAN END]",
        f"I will answer between [PLAN] and [PLAN END].\n{block(STEPS)}",
        f"There is no way to reach the goal without moving c.\n{block(STEPS)}",
        f"<think>{block(STEPS[1:])}</think>{block(STEPS)}",
        block(["; first, free a", *STEPS[:2], "", *STEPS[2:]]),
    ],
)
def test_a_reply_that_ends_with_its_only_declaration_passes_either_way(text):
    assert outcome(text) == outcome(text, strict=True) == (True, "declared")


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        (f"{block(STEPS)}\nThe plan is between [PLAN] and [PLAN END].", "declared"),
        (f"{block(STEPS)}\nWhy:\n1. {STEPS[0]} frees a\n2. The hand is empty", "declared"),
        (f"{block(STEPS[1:])}\nI left out a step.\n{block(STEPS)}", "declared"),
        (f"My plan:\n{PLAN}", "inferred"),
        (f"[PLAN]\n{PLAN}", "inferred"),
        (f"{block(STEPS[1:])}\nThat is wrong. The corrected plan:\n{PLAN}", "inferred"),
        (block([numbered(STEPS, "{}. {}\n   - Effect: the hand changes")]), "inferred"),
    ],
)
def test_any_other_reply_passes_only_by_default(text, reading):
    assert outcome(text) == (True, reading)
    assert not outcome(text, strict=True)[0]


def test_a_strict_refusal_says_how_to_answer():
    answer = read_answer(TASK, f"My plan:\n{PLAN}", strict=True)
    [flaw] = judge_answer(TASK, answer).flaws
    assert (answer.has_plan, answer.reading, flaw.kind) == (False, None, "no-plan")
    assert "[PLAN END]" in flaw.message


@pytest.mark.parametrize(
    "line",
    ["c is on the table", "(clear a)", "State: c is held", "...", "Now the rest:", "~~(noop)~~"],
)
def test_a_line_of_a_block_that_is_no_step_is_a_flaw(line):
    answer = read_answer(TASK, block([*STEPS[:2], line, *STEPS[2:]]))
    assert (answer[2], answer.places[2].line, len(answer)) == (Unreadable(line), 4, 7)


@pytest.mark.parametrize("after", ["For reference:", "Another way:", "Check:", ""])
def test_neither_a_block_nor_a_different_list_after_it_is_chosen(after):
    wrong = [STEPS[1], STEPS[0], *STEPS[2:]]
    for first, second in ((STEPS, wrong), (wrong, STEPS)):
        assert outcome(f"{block(first)}\n\n{after}\n{numbered(second)}") == (False, "inferred")


def test_a_correction_that_is_cut_off_does_not_leave_the_draft():
    assert not outcome(f"{block(STEPS)}\nWait.\n[PLAN]\n{STEPS[0]}")[0]


OUTSIDE = [PLAN, *STEPS, "[PLAN]", "[PLAN END]", "<think>", "</think>", "```", "<answer>", ";"]
OUTSIDE += [
    "Final plan:",
    "No plan exists.",
    "This plan is valid.",
    json.dumps(STEPS),
    "<!--",
    "1.",
]


def test_no_text_outside_a_block_makes_a_strict_verdict_valid():
    rng = random.Random(11)

    def outside():
        pieces = rng.choices(OUTSIDE, k=rng.randrange(5))
        return "".join(piece + rng.choice(["\n", "\n", "\n\n", " "]) for piece in pieces)

    for _ in range(3000):
        at = rng.randrange(len(STEPS))
        wrong = block(
            [*STEPS[:at], *rng.choice([[], ["c moves"], [STEPS[at]] * 2]), *STEPS[at + 1 :]]
        )
        before, after = outside(), outside()
        # After a closing tag, the block is hidden reasoning, and a later one may be the answer.
        if not ("</think>" in after and "[PLAN END]" in after):
            text = f"{before}\n{wrong}\n{after}"
            assert not outcome(text, strict=True)[0], text


def test_a_last_line_of_no_plan_is_a_declaration():
    claim = read_answer(TASK, "The blocks are stuck.\n**No plan exists.**", strict=True)
    assert (claim.claims_unsolvable, claim.reading) == (True, "declared")
    both = f"{block(STEPS)}\nNo plan exists."
    assert read_answer(TASK, both).claims_unsolvable
    assert not read_answer(TASK, both, strict=True).claims_unsolvable


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        ("<think>", "</think>"),
        ('<thinking mode="deep">', "</thinking>"),
        ("<thought>", "</thought>"),
        ("[THINK]", "[/THINK]"),
        ("<|channel>thought", "<channel|>"),
    ],
)
def test_reasoning_is_hidden(opening, closing):
    for text in (f"{opening}Secret{closing}\nAnswer", f"Secret{closing}\nAnswer"):
        assert without_reasoning(text) == "Answer"
        assert blank_reasoning(text).lstrip() == "Answer"
        assert len(blank_reasoning(text)) == len(text)
    assert without_reasoning(f"Answer {opening}Secret") == ""


def test_a_block_may_have_another_name():
    text = (
        "Between [ANSWER] and [ANSWER END]:\n[ANSWER]\n```text\n- (on a b)\n\n3\n```\n[ANSWER END]"
    )
    blocks = find_blocks(text, "ANSWER")
    assert [block_items(text, found) for found in blocks] == [["(on a b)", "3"]]
    assert is_sole_ending(text, blocks)
    assert not is_sole_ending(text + "\nOr not.", blocks)
    assert find_blocks(text) == []


def test_one_line_is_read_as_in_a_block():
    assert read_step(TASK, "Pick up the red block.", COLOURS) == (Step("pick-up", ("a",)),)
    assert read_step(TASK, "we could pick up a") == (Unreadable("we could pick up a"),)


def test_an_answer_is_a_sequence_of_steps_and_always_true():
    answer = read_answer(TASK, PLAN)
    assert [*map(str, answer)] == STEPS
    assert (len(answer), str(answer[-1]), answer.to_json()["reading"]) == (6, STEPS[-1], "declared")
    assert read_answer(TASK, "")


BANK = small(
    "(:predicates (paid ?x ?y)) (:action transfer :parameters (?payer ?payee)"
    " :effect (paid ?payer ?payee))",
    "(:objects north south) (:init) (:goal (paid north south))",
)


@pytest.mark.parametrize(
    "text",
    [
        '[{"action": "transfer", "payee": "south", "payer": "north"}]',
        '{"plan": [{"action": "transfer", "arguments": {"payee": "south", "?payer": "north"}}]}',
        '{"plan": [{"action": "transfer", "arguments": ["north", "south"]}]}',
        '{"action": "transfer", "payee": "south", "payer": "north", "reason": "it is owed"}',
        "transfer(payee=south, payer=north)",
        "1. transfer(payee='south', payer='north')",
        "transfer(payee: south, payer: north)",
        "(transfer payee=south payer=north)",
        "transfer payee=south payer=north",
        "plan:\n- action: transfer\n  payee: south\n  payer: north",
        '<step action="transfer" payee="south" payer="north"/>',
        "<step><action>transfer</action><payee>south</payee><payer>north</payer></step>",
        "| Step | Action | Payee | Payer |\n|---|---|---|---|\n| 1 | transfer | south | north |",
    ],
)
def test_named_arguments_are_bound_by_name(text):
    assert read_answer(BANK, text).steps == (Step("transfer", ("north", "south")),)


@pytest.mark.parametrize(
    "text",
    [
        '[{"action": "transfer", "to": "north", "from": "south"}]',
        '[{"action": "transfer", "payer": "south", "payer": "north", "payee": "south"}]',
        '[{"action": "transfer", "arguments": ["north", "south"], "repeat": 2}]',
        "transfer(target=north, source=south)",
        "transfer(north, payer=south)",
        "transfer payee north payer south",
        "(transfer :payee north :payer south)",
        "transfer to north from south",
    ],
)
def test_names_that_do_not_fit_are_never_bound_by_position(text):
    assert not judge_answer(BANK, read_answer(BANK, text)).valid
