import json

import pyarrow
import pytest
from hypothesis import given
from hypothesis import strategies as st

from soundplan.integrations.reward import reward
from soundplan.integrations.verl import compute_score
from soundplan.pddl import InputError
from soundplan.questions.posing import kinds
from tests.evaluation.lamps import run
from tests.evaluation.test_answers_from_elsewhere import questions
from tests.tasks import SUSSMAN_PLAN

HALF = "(pick-up b)\n(stack b c)\n"  # one of the two goals
IDLE = "(pick-up b)\n(put-down b)\n"


def rewards(completions, **options):
    count = len(completions)
    columns = {"domain": ["blocksworld"] * count, "problem": ["sussman"] * count}
    return reward(prompts=[""] * count, completions=completions, **columns, **options)


def test_is_binary_by_default():
    assert rewards([SUSSMAN_PLAN, HALF, "", "No plan exists."], trainer_state=None) == [1, 0, 0, 0]


def test_reads_the_last_assistant_message():
    def said(role, content):
        return {"role": role, "content": content}

    chats = [
        [said("assistant", HALF), said("assistant", SUSSMAN_PLAN), said("tool", "ok")],
        [said("assistant", [{"type": "text", "text": SUSSMAN_PLAN}])],
        [said("tool", SUSSMAN_PLAN), {"role": "assistant"}],
    ]
    assert rewards(chats) == [1, 1, 0]


def test_partial_credit_is_for_goals_and_not_for_padding():
    completions = [SUSSMAN_PLAN, HALF, IDLE * 20 + HALF, IDLE, HALF + "(fly)", "[]"]
    assert rewards(completions, partial_credit=True) == [1, 0.25, 0.25, 0, 0, 0]


def test_only_a_broken_task_gets_none():
    assert reward([SUSSMAN_PLAN] * 2, "blocksworld", ["(define", "sussman"]) == [None, 1]


KEYS = st.sampled_from(["role", "content", "text"])
VALUES = st.none() | st.integers() | st.text() | st.just("assistant")


@given(st.recursive(VALUES, lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner)))
def test_no_completion_makes_it_raise(completion):
    assert rewards([completion], partial_credit=True) == [0]


STEPS = SUSSMAN_PLAN.splitlines()


def test_distance_pays_for_each_step_nearer_and_for_nothing_else():
    prefixes = ["\n".join(STEPS[:count]) for count in range(1, 7)]
    assert rewards(prefixes, shaping="distance") == pytest.approx(
        [*(n / 12 for n in range(1, 6)), 1]
    )
    padded, broken = IDLE * 9 + prefixes[1], prefixes[1] + "\n(stack a a)\n(pick-up b)"
    assert rewards([padded, broken, IDLE, HALF], shaping="distance") == pytest.approx(
        [1 / 6, 1 / 6, 0, 0]
    )
    assert rewards([SUSSMAN_PLAN + "\n(fly)"], shaping="distance") == [0.5]


def test_an_unfinished_or_undeclared_answer_earns_nothing():
    block = f"[PLAN]\n{STEPS[0]}\n[PLAN END]"
    given = [block, f"{block}\nOr not.", f"<think>{block}"]
    assert rewards(given, shaping="distance") == pytest.approx([1 / 12, 0, 0])


def test_length_costs_but_a_valid_plan_stays_above_any_other():
    plans = [SUSSMAN_PLAN, IDLE + SUSSMAN_PLAN]
    assert rewards(plans, length_cost=0.1) == pytest.approx([1, 0.5 + 0.5 * 0.9**2])


def test_free_text_is_read_only_on_request():
    chatty = f"My plan:\n{SUSSMAN_PLAN}"
    assert rewards([chatty]) + rewards([chatty], strict=False) == [0, 1]


DENSE = [{"shaping": "distance"}, {"partial_credit": True}]


@pytest.mark.parametrize("dense", [{}, *DENSE])
@pytest.mark.parametrize("length_cost", [0, 0.5, 0.999])
def test_every_valid_plan_earns_more_than_any_invalid_one(dense, length_cost):
    plans = [IDLE * 600 + SUSSMAN_PLAN, SUSSMAN_PLAN + "\n(fly)", "\n".join(STEPS[:5]), HALF]
    valid, *invalid = rewards(plans, length_cost=length_cost, **dense)
    assert valid > max(invalid) + 2**-8  # the gap between two 16-bit numbers near a half


@pytest.mark.parametrize("dense", DENSE)
def test_a_known_dead_end_earns_nothing(dense):
    """The bell and the horn need a charge each, and lamps make the states too many to search."""
    domain = """(define (domain d) (:predicates (lit ?x) (charge) (spare) (rung) (blown))
        (:action light :parameters (?x) :effect (lit ?x))
        (:action waste :precondition (spare) :effect (not (spare)))
        (:action blow-spare :precondition (spare) :effect (and (blown) (not (spare))))
        (:action blow :precondition (charge) :effect (and (blown) (not (charge))))
        (:action ring :precondition (charge) :effect (and (rung) (not (charge)))))"""
    lamps = [f"l{n}" for n in range(14)]
    problem = f"""(define (problem p) (:domain d) (:objects {" ".join(lamps)})
        (:init (charge) (spare)) (:goal (and (rung) (blown) (lit {") (lit ".join(lamps)}))))"""
    begun = "".join(f"(light {lamp})\n" for lamp in lamps[:3])
    earned = reward([begun, begun + "(waste)", begun + "(blow)"], domain, problem, **dense)
    assert earned == [0.5 * 3 / 16, 0, 0]


def test_a_claim_of_no_plan_is_paid_where_the_column_says_so():
    assert rewards(["No plan exists."] * 3, unsolvable=[True, False, None]) == [1, 0, 0]


def test_every_part_of_a_forall_goal_counts():
    domain = """(define (domain d) (:requirements :adl) (:predicates (lit ?x))
        (:action light :parameters (?x) :effect (lit ?x)))"""
    objects = " ".join(f"l{n}" for n in range(100))
    problem = f"""(define (problem p) (:domain d) (:objects {objects}) (:init)
        (:goal (forall (?x) (lit ?x))))"""
    plan = "\n".join(f"(light l{n})" for n in range(10))
    assert reward([plan], domain, problem, partial_credit=True) == pytest.approx([0.05])


@pytest.mark.parametrize("options", [{"shaping": "goals"}, {"length_cost": 1}])
def test_an_option_that_cannot_be_honoured_is_refused(options):
    with pytest.raises(InputError):
        rewards([""], **options)


@pytest.mark.parametrize("shape", [["--dataset"], []])
def test_gold_answers_earn_one_after_a_trip_through_arrow(shape, tmp_path):
    asked = [f"--question={kind}" for kind in kinds()]
    renamed = ["--form=english", "--naming=original", "--naming=random", "--fresh-names"]
    folder = str(tmp_path / "train")
    run("generate", "shopping", "--size=2", "--count=3", "--out", folder)
    rows = questions(folder, *asked, *renamed, "--gold", *shape)
    assert {row["question"] for row in rows} == set(kinds())
    assert len({row["domain"] for row in rows}) == 1 + sum("/random/" in row["id"] for row in rows)
    columns = pyarrow.Table.from_struct_array(pyarrow.array(rows)).to_pydict()
    gold = columns.pop("completion" if shape else "gold")
    assert any(columns["among"])  # without which its answers of several facts would be wrong
    assert reward(gold, **columns, strict=True) == [1] * len(rows)


def test_verl_gets_a_strict_score_from_a_mapping_or_its_json():
    truth = {"domain": "blocksworld", "problem": "sussman", "phrasing": None}
    assert compute_score("any", SUSSMAN_PLAN, json.dumps(truth)) == 1
    chatty = f"[PLAN]\n{SUSSMAN_PLAN}\n[PLAN END]\nOr else give up."
    assert [compute_score("", chatty, truth, None, strict=s) for s in (True, False)] == [0, 1]
    assert compute_score("", STEPS[0], truth, shaping="distance") == pytest.approx(1 / 12)
    with pytest.raises(InputError, match="cannot be judged"):
        compute_score("", "", truth | {"problem": "(define"})
