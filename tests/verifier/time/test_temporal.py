"""PDDL 2.1 (Fox and Long 2003) and timed literals (Edelkamp and Hoffmann 2004)."""

from fractions import Fraction

import pytest

from soundplan import InputError, validate
from soundplan.domains import builtin_task
from soundplan.verifier import initial_state
from tests.tasks import small


def durative(name, condition="()", effect="()", duration="(= ?duration 2)"):
    return f"(:durative-action {name} :duration {duration} :condition {condition} :effect {effect})"


def workshop(*actions, init="", goal="(and)", metric="(total-time)"):
    return small(
        f"(:constants a b) (:predicates (p) (q) (done ?x)) (:functions (x)) {' '.join(actions)}",
        f"(:init (= (x) 1) {init}) (:goal {goal}) (:metric minimize {metric})",
    )


def kinds(task, plan, **options):
    return [(flaw.kind, flaw.step) for flaw in validate(task, plan, **options).flaws]


CHAIN = workshop(durative("make", effect="(at end (p))"), durative("use", "(at start (p))"))


@pytest.mark.parametrize(
    ("start", "tolerance", "valid"),
    [
        ("2.001", 0.001, True),
        ("2.0009", 0.001, False),
        ("2", 0.001, False),
        ("2.001", 0.01, False),
        ("2.0003", 0.0001, True),
        ("2.000001", 0, True),
        ("2", 0, False),
    ],
)
def test_a_step_must_start_a_tolerance_after_the_effect_that_it_needs(start, tolerance, valid):
    verdict = validate(CHAIN, f"0: (make) [2]\n{start}: (use) [2]", tolerance=tolerance)
    assert verdict.valid == valid
    assert [(f.kind, f.step, f.other) for f in verdict.flaws[:1]] == [("mutex", 2, 1)][valid:]


def test_steps_are_judged_in_order_of_time_and_numbered_in_order_of_the_file():
    assert validate(CHAIN, "3: (use) [2]\n0: (make) [2]").value == 5
    assert kinds(CHAIN, "3: (make) [2]\n0: (use) [2]") == [("precondition", 2)]


@pytest.mark.parametrize(
    ("first", "second", "clash"),
    [
        ("(p)", "(p)", False),
        ("(p)", "(not (p))", True),
        ("(increase (x) 1)", "(decrease (x) 2)", False),
        ("(increase (x) 1)", "(assign (x) 2)", True),
        ("(assign (x) 2)", "(assign (x) 2)", True),
        ("(increase (x) 1)", "(increase (x) (x))", True),
        ("(p)", "(when (p) (q))", True),
        ("(done a)", "(forall (?y) (when (done ?y) (q)))", True),
    ],
)
def test_simultaneous_effects_clash_as_the_paper_defines(first, second, clash):
    task = workshop(
        durative("one", effect=f"(at end {first})"), durative("two", effect=f"(at end {second})")
    )
    assert kinds(task, "0: (one) [2]\n0: (two) [2]") == [("mutex", 2)] * clash


def test_a_condition_clashes_by_what_it_mentions_even_if_the_outcome_is_safe():
    task = workshop(
        durative("one", "(at start (or (p) (q)))"),
        durative("two", effect="(at start (q))"),
        init="(p)",
    )
    assert kinds(task, "0: (one) [2]\n0: (two) [2]") == [("mutex", 2)]


def test_an_invariant_is_free_at_both_ends_of_its_interval():
    task = workshop(
        durative("hold", effect="(and (at start (p)) (at end (not (p))))"),
        durative("need", "(over all (p))"),
    )
    assert validate(task, "0: (hold) [2]\n0: (need) [2]")
    assert kinds(task, "0: (hold) [2]\n0.01: (need) [2]") == [("invariant", 2)]


@pytest.mark.parametrize(
    ("given", "valid"), [("0.3333", True), ("0.34", False), ("5", False), ("0", False)]
)
def test_a_duration_may_be_rounded_within_the_tolerance(given, valid):
    task = workshop(durative("go", duration="(= ?duration (/ (x) 3))"))
    assert kinds(task, f"0: (go) [{given}]") == [("duration", 1)][valid:]


def test_a_chosen_duration_is_bounded_and_reaches_the_effects():
    bounds = "(and (>= ?duration 1) (<= ?duration 4))"
    task = workshop(durative("go", "()", "(at end (increase (x) ?duration))", bounds), metric="(x)")
    assert validate(task, "0: (go) [2.5]\n1: (go) [4]").value == Fraction(15, 2)
    assert "the plan gives 5 where the bound is 4" in validate(task, "0: (go) [5]").flaws[0].message


@pytest.mark.parametrize("plan", ["(make)", "0: (make)", "(make) [2]"])
def test_a_durative_step_needs_its_time_and_duration(plan):
    assert kinds(CHAIN, plan) == [("timing", 1)]


@pytest.mark.parametrize(
    ("condition", "drop_at", "fires"),
    [("at start", 1, True), ("over all", 1, False), ("at end", 1, False), ("over all", 3, True)],
)
def test_an_effect_at_the_end_remembers_an_earlier_condition(condition, drop_at, fires):
    effect = f"(forall (?y) (when ({condition} (p)) (at end (done ?y))))"
    task = workshop(
        durative("go", effect=effect),
        "(:action drop :effect (not (p)))",
        init="(p)",
        goal="(and (done a) (done b))",
    )
    assert validate(task, f"0: (go) [2]\n{drop_at}: (drop)").valid == fires


def test_a_preference_of_a_durative_step_counts_once():
    task = workshop(
        durative("go", "(preference calm (and (at start (p)) (over all (p))))"),
        metric="(is-violated calm)",
    )
    assert validate(task, "0: (go) [2]\n1: (go) [2]").value == 2


def test_timed_literals_take_part_in_clashes_but_not_in_total_time():
    task = workshop(durative("use", "(over all (p))"), durative("peek", "(at start (p))"),
                    init="(at 1 (p)) (at 9 (not (p)))")  # fmt: skip
    assert validate(task, "1: (use) [2]").value == 3
    assert "a timed literal at time 9 made false" in validate(task, "8: (use) [2]").flaws[0].message
    assert kinds(task, "1: (peek) [2]")[0] == ("mutex", 1)


def test_the_goal_must_outlast_the_timed_literals():
    task = workshop(durative("make", effect="(at end (p))"), init="(at 9 (not (p)))", goal="(p)")
    assert kinds(task, "0: (make) [2]") == [("goal", None)]
    assert validate(task, "8: (make) [2]")


def test_equal_numbers_on_plain_steps_mean_that_they_are_taken_together():
    sussman = builtin_task("blocksworld", "sussman")
    assert kinds(sussman, "0: (pick-up b)\n0: (unstack c a)") == [("mutex", 2)]
    task = workshop("(:action mark :parameters (?y) :effect (done ?y))", goal="(done b)")
    assert validate(task, "0: (mark a) [1]\n0: (mark b) [1]")


def test_a_temporal_task_has_no_step_by_step_states():
    with pytest.raises(InputError, match="durative"):
        initial_state(CHAIN)


def test_timed_literals_keep_their_order_however_close_they_are():
    use = durative("use", "(over all (p))")
    assert not validate(workshop(use, init="(at 1 (p)) (at 1.00005 (not (p)))"), "2: (use) [2]")
    assert not validate(workshop(use, init="(p) (at 1 (not (p))) (at 1.00005 (p))"), "0: (use) [2]")
    with pytest.raises(InputError, match="says the opposite"):
        workshop(use, init="(at 1 (p)) (at 1 (not (p)))")


def test_the_tolerance_does_not_let_a_step_shrink_out_of_its_invariant():
    task = workshop(durative("go", "(over all (p))", duration="(>= ?duration 0.001)"))
    assert kinds(task, "0: (go) [0]") == [("duration", 1)]


def test_an_invariant_is_still_guarded_after_a_write_that_kept_it():
    task = workshop(
        durative("go", "(over all (and (p) (not (q))))"),
        "(:action renew :effect (and (not (p)) (p))) (:action drop :effect (not (p)))",
        "(:action spoil :effect (q))",
        init="(p)",
    )
    assert validate(task, "0: (go) [2]\n1: (renew)\n3: (drop)")
    for spoiler in ("drop", "spoil"):
        assert kinds(task, f"0: (go) [2]\n1: (renew)\n1.5: ({spoiler})") == [("invariant", 1)]


def test_a_step_of_no_duration_cannot_feed_its_own_end():
    task = workshop(durative("go", "(at end (p))", "(at start (p))", "(<= ?duration 1)"))
    assert validate(task, "1: (go) [1]")
    assert ("precondition", 1) in kinds(task, "1: (go) [0]")


def test_a_timed_literal_after_the_plan_does_not_reach_its_goal():
    task = workshop(durative("go"), init="(at 5 (p))", goal="(p)")
    assert [validate(task, f"{start}: (go) [2]").valid for start in (0, 4)] == [False, True]
