import itertools
import pickle
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from functools import partial

import pytest

from soundplan import InputError, Step, parse, validate
from soundplan.domains import builtin_task
from soundplan.prose import Phrasing
from soundplan.verifier import applicable_steps, initial_state, is_goal, successor
from soundplan.verifier.validation import failing_state
from tests.tasks import SUSSMAN_PLAN, small

SUSSMAN = builtin_task("blocksworld", "sussman")


def messages(task, plan, **options):
    return [flaw.message for flaw in validate(task, plan, **options).flaws]


def test_a_valid_plan_has_its_length_as_its_value():
    verdict = validate(SUSSMAN, SUSSMAN_PLAN)
    assert verdict.to_json() == {"valid": True, "steps": 6, "value": 6, "flaws": []}


def test_every_unmet_precondition_is_given_with_the_step_that_made_it_false():
    assert messages(SUSSMAN, "(pick-up b)\n(unstack a c)") == [
        "step 2, (unstack a c): needs (on a c), which never held, while (clear c) holds;"
        " and (clear a), which never held, while (on c a) holds;"
        " and (handempty), which step 1, (pick-up b), made false"
    ]


def test_deleting_a_false_fact_again_does_not_take_the_blame():
    task = small(
        "(:predicates (p)) (:action off :effect (not (p))) (:action use :precondition (p))",
        "(:init (p)) (:goal (and))",
    )
    assert validate(task, "(off)\n(off)\n(use)").flaws[0].unmet[0].cause.step == 1


@pytest.mark.parametrize(
    ("step", "kind", "words"),
    [
        ("(pickup a)", "unknown-action", "did you mean 'pick-up'?"),
        ("(stack a)", "wrong-arity", "stack takes 2 arguments, not 1"),
        ("(pick-up bb)", "unknown-object", "did you mean 'b'?"),
        ("then lift it", "unreadable", "'then lift it'"),
        ("(pick-up ?block)", "unknown-object", "'?block'"),
        ("(pick-up a)", "precondition", "(clear a)"),
    ],
)
def test_each_kind_of_fault_is_told_apart(step, kind, words):
    (flaw,) = validate(SUSSMAN, f"(pick-up b)\n(put-down b)\n{step}").flaws
    assert (flaw.kind, flaw.step) == (kind, 3)
    assert words in flaw.message


def test_a_fault_after_the_goal_is_reached_still_spoils_the_plan():
    assert not validate(SUSSMAN, SUSSMAN_PLAN + "done!")


def test_all_flaws_goes_on_as_if_a_faulty_step_had_been_taken():
    plan = "(pick-up a)\n(fly)\n(stack a b)"
    flaws = validate(SUSSMAN, plan, all_flaws=True).flaws
    assert [(f.kind, f.step) for f in flaws] == [
        ("precondition", 1),
        ("unknown-action", 2),
        ("goal", None),
    ]
    assert flaws[2].message == "the goal needs (on b c), which never held, while (clear c) holds"


def test_a_message_holds_no_terminal_escape_and_stays_short():
    for line in ("\x1b[2J(", "(a\x1b[2J)", "(" + "x" * 100_000 + ")", "y" * 100_000):
        (message,) = messages(SUSSMAN, line)
        assert "\x1b" not in message
        assert len(message) < 700


@pytest.mark.parametrize(
    ("condition", "reason"),
    [
        ("(forall (?x) (imply (big ?x) (red ?x)))", "(red b) (for ?x = b), which never held"),
        ("(not (exists (?x) (big ?x)))", "(not (big a)) (for ?x = a), which never held; and"),
        ("(exists (?x) (and (red ?x) (not (big ?x))))", "which no choice satisfies"),
        ("(or (red b) (> (size a) 2))", "[(red b), which never held; (> (size a) 2), but (size a)"),
        ("(< (/ (size a) 4.5) 0.25)", "but (size a) is 1.5, so the left side is 1/3"),
        ("(not (< (size b) 1))", "but (size b) is undefined"),
    ],
)
def test_a_formula_is_explained_down_to_its_failing_part(condition, reason):
    task = small(
        "(:constants a b) (:predicates (big ?x) (red ?x)) (:functions (size ?x))",
        f"(:init (big a) (big b) (red a) (= (size a) 1.5)) (:goal {condition})",
    )
    assert reason in messages(task, "")[0]


@pytest.mark.parametrize(
    ("effects", "value"),
    [
        ("(increase (x) 1) (decrease (x) 0.25)", Fraction(19, 4)),
        ("(scale-up (x) 2) (scale-down (x) 3)", Fraction(8, 3)),
        ("(assign (x) (+ 1 (* 2 (x) 3) (- (x))))", 21),
        ("(increase (x) 1) (scale-up (x) 2)", None),
        ("(assign (x) 1) (increase (x) 1)", None),
        ("(scale-down (x) 0)", None),
        ("(assign (x) (unset))", None),
    ],
)
def test_updates_of_one_fluent_combine_only_where_their_order_cannot_matter(effects, value):
    task = small(
        f"(:functions (x) (unset)) (:action go :effect (and {effects}))",
        "(:init (= (x) 4)) (:goal (and)) (:metric minimize (x))",
    )
    verdict = validate(task, "(go)")
    assert verdict.value == value
    assert [flaw.kind for flaw in verdict.flaws] == ["effect"] * (value is None)


def test_an_unset_total_cost_starts_at_zero_and_total_time_counts_steps():
    task = small(
        "(:functions (total-cost)) (:action go :effect (increase (total-cost) 10))",
        "(:init) (:goal (and)) (:metric minimize (+ (total-cost) (total-time)))",
    )
    assert validate(task, "(go)\n(go)").value == validate(task, "0: (go)\n7: (go)").value == 22


def test_local_variables_must_be_bound_in_just_one_way():
    domain = """(:predicates (at ?x) (left ?x))
        (:action leave :vars (?x) :precondition (at ?x) :effect (and (not (at ?x)) (left ?x)))"""
    assert validate(small(domain, "(:objects a b) (:init (at a)) (:goal (left a))"), "(leave)")
    both = small(domain, "(:objects a b) (:init (at a) (at b)) (:goal (left a))")
    assert "ambiguous" in messages(both, "(leave)")[0]


def test_a_long_chain_of_derived_facts_needs_no_deep_recursion():
    names = [f"n{i}" for i in range(3000)]
    edges = " ".join(f"(edge {a} {b})" for a, b in itertools.pairwise(names))
    task = small(
        """(:predicates (edge ?x ?y) (exit ?x) (safe ?x))
        (:derived (safe ?x) (or (exit ?x) (exists (?y) (and (edge ?x ?y) (safe ?y)))))""",
        f"(:objects {' '.join(names)}) (:init {edges} (exit n2999)) (:goal (safe n0))",
    )
    assert validate(task, "")


def test_a_plan_may_be_text_or_a_sequence_of_steps_lines_or_words():
    lines = SUSSMAN_PLAN.splitlines()
    words = [line.strip("()").upper().split() for line in lines]
    steps = [Step(name, tuple(objects)) for name, *objects in words]
    for plan in (lines, words, steps, iter(steps), map(" ".join, words)):
        assert validate(SUSSMAN, plan).valid
    assert validate(SUSSMAN, [*steps, None]).flaws[0].kind == "unreadable"


def test_tasks_and_verdicts_survive_pickling():
    verdict = validate(SUSSMAN, "(pick-up a)")
    task, copy = pickle.loads(pickle.dumps((SUSSMAN, verdict)))
    assert copy == verdict == validate(task, "(pick-up a)")


def test_threads_share_a_task():
    task = small(
        """(:predicates (lit ?x))
        (:action on :parameters (?x)
          :precondition (forall (?y) (not (lit ?y))) :effect (lit ?x))""",
        f"(:objects {' '.join(f'o{i}' for i in range(2000))}) (:init) (:goal (and))",
    )
    plans = ["(on o1999)", "(on o1999)\n(on o1999)"] * 50
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda plan: validate(task, plan).valid, plans)) == [True, False] * 50


def test_the_blocks_world_of_three_has_22_states_and_one_is_the_goal():
    # 13 with an empty hand, and 3 for each block held.
    seen, stack = {initial_state(SUSSMAN)}, [initial_state(SUSSMAN)]
    while stack:
        state = stack.pop()
        new = {successor(SUSSMAN, state, s) for s in applicable_steps(SUSSMAN, state)} - seen
        seen |= new
        stack += new
    assert (len(seen), sum(is_goal(SUSSMAN, state) for state in seen)) == (22, 1)


def test_the_successor_of_a_faulty_step_is_refused_with_the_reason():
    with pytest.raises(ValueError, match=r"\(pick-up a\): needs \(clear a\)"):
        successor(SUSSMAN, initial_state(SUSSMAN), "(pick-up a)")


@pytest.mark.parametrize(
    ("effect", "conflict"),
    [("(and (assign (f) 1) (increase (f) 1))", ("f",)), ("(scale-down (f) 0)", None)],
)
def test_a_flaw_names_the_fluent_that_is_given_two_values(effect, conflict):
    domain = f"(define (domain d) (:functions (f)) (:action a :parameters () :effect {effect}))"
    task = parse(domain, "(define (problem p) (:domain d) (:init (= (f) 0)) (:goal (and)))")
    (flaw,) = validate(task, "(a)").flaws
    assert (flaw.kind, flaw.conflict) == ("effect", conflict)


ROVER = small(
    """(:constants r1 r2 dock pack shelf) (:predicates (at ?r ?p)) (:functions (battery ?r))
    (:action look :parameters (?r ?p) :precondition (at ?r ?p))
    (:action drill :parameters (?r)
      :precondition (>= (battery ?r) 2) :effect (decrease (battery ?r) 2))""",
    "(:init (at r1 dock) (at r2 pack) (= (battery r1) 5) (= (battery r2) 41)) (:goal (and))",
)


def test_a_numeric_flaw_names_its_fluents_and_the_steps_that_changed_them():
    plan = "(drill r1)\n(drill r2)\n(look r1 dock)\n(drill r1)\n(drill r1)"
    (flaw,) = validate(ROVER, plan).flaws
    assert flaw.message.endswith("but (battery r1) is 1, after steps 1 and 4")
    assert flaw.to_json()["unmet"][0]["fluents"] == [
        {"fluent": "(battery r1)", "value": 1, "steps": [1, 4]}
    ]
    english = Phrasing(functions={"battery": "the charge of {}"})
    assert "but the charge of r1 is 1, after steps 1 and 4" in flaw.describe(english)
    (long,) = messages(ROVER, ["(drill r2)"] * 21)
    assert "after 12 earlier changes and steps 13, 14, 15, 16, 17, 18, 19 and 20" in long


def test_a_fact_that_never_held_comes_with_the_one_that_holds_instead():
    (flaw,) = validate(ROVER, "(look r1 pack)").flaws
    assert flaw.message.endswith("needs (at r1 pack), which never held, while (at r1 dock) holds")
    english = Phrasing(predicates={"at": "{} is at {}"})
    assert 'while "r1 is at dock" holds' in flaw.describe(english)


@pytest.mark.parametrize(
    ("goal", "count"),
    [
        ("(forall (?x) (p ?x))", 98),
        ("(and (q o0) (forall (?x) (and (p ?x) (q ?x))))", 1 + 98 + 100),
        ("(forall (?x) (imply (p ?x) (forall (?y) (q ?y))))", 2 * 100),
        ("(not (exists (?x) (not (q ?x))))", 100),
    ],
)
def test_the_cap_on_listed_parts_does_not_change_their_count(goal, count):
    objects = " ".join(f"o{i}" for i in range(100))
    task = small(
        "(:predicates (p ?x) (q ?x))", f"(:objects {objects}) (:init (p o0) (p o1)) (:goal {goal})"
    )
    (flaw,) = validate(task, "").flaws
    assert len(flaw.unmet) < flaw.unmet_count == flaw.to_json()["unmet_count"] == count
    assert flaw.message.endswith(f"{count - len(flaw.unmet)} more")


def test_the_failing_state_is_the_one_before_the_faulty_step():
    held = successor(SUSSMAN, initial_state(SUSSMAN), "(pick-up b)")
    assert failing_state(SUSSMAN, "(pick-up b)\n(unstack c a)\n(put-down b)") == held
    assert failing_state(SUSSMAN, "(pick-up b)") == held
    assert failing_state(SUSSMAN, SUSSMAN_PLAN) is None


def test_the_states_of_a_verdict_read_like_a_tuple():
    plan = ["(pick-up b)", "(stack b c)", "(unstack b c)", "(put-down b)"] * 30
    expected = list(
        itertools.accumulate(plan, partial(successor, SUSSMAN), initial=initial_state(SUSSMAN))
    )
    verdict = validate(SUSSMAN, plan, states=True)
    states = verdict.states
    assert [state for _, state in states] == expected
    assert [states[n].state for n in range(-len(states), 0)] == expected
    assert states[1:3] == tuple(states)[1:3]
    assert pickle.loads(pickle.dumps(verdict)) == verdict


@pytest.mark.parametrize("effect", ["(assign (x) (* (x) (x)))", "(scale-up (x) (x))"])
def test_a_limit_names_the_step_and_the_fluent(effect):
    task = small(
        f"(:functions (x) (y)) (:action go :effect (and (increase (y) 1) {effect}))",
        "(:init (= (x) 10) (= (y) 0)) (:goal (and))",
    )
    with pytest.raises(InputError, match=r"step 10, \(go\): for \(x\), .* number size limit"):
        validate(task, ["(go)"] * 20)
