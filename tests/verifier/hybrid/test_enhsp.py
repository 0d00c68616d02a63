"""Plans as ENHSP prints them: dependent steps at one time, and events among the steps."""

import pytest

import soundplan
from soundplan import validate
from tests.corpus import corpus, records
from tests.verifier.hybrid.test_hybrid import RISE, event, first, guard, plant

HIT = event("hit", "(and (>= (x) 2) (not (p)))", "(p)")
UNSET = "(:action unset :effect (not (p)))"


def test_the_reported_plans_are_valid():
    kinds = ("enhsp-prints-events", "numeric-operator-refused")
    cases = [case for case in records(corpus("reported.jsonl")) if case["kind"] in kinds]
    assert len(cases) == 4
    for case in cases:
        assert validate(soundplan.parse(case["domain_text"], case["problem_text"]), case["plan"])


@pytest.mark.parametrize("parts", [[], [RISE]])
def test_steps_at_one_time_are_taken_as_printed_only_on_request(parts):
    task = plant(*parts)
    assert "--in-order" in validate(task, "1: (set)\n1: (use)").flaws[0].message
    assert validate(task, "1: (set)\n1: (use)", in_order=True)
    [flaw] = validate(task, "1: (use)\n1: (set)", in_order=True).flaws
    assert (flaw.kind, flaw.step) == ("precondition", 1)


def test_events_fire_between_steps_that_are_taken_in_order():
    task = plant(event("undo", "(p)", "(not (p))"))
    assert validate(task, "1: (set)\n1: (use)", in_order=True).flaws[0].step == 2


@pytest.mark.parametrize("parts", [[], [RISE]])
def test_the_states_between_steps_in_order_must_keep_invariants_and_constraints(parts):
    task = plant(*parts, UNSET, guard("(p)"))
    start = "0: (set)\n0: (guard) [2]\n"
    assert validate(task, f"2: (unset)\n{start}", in_order=True)
    flaws = validate(task, f"{start}1: (unset)\n1: (set)", in_order=True).flaws
    assert flaws[0].kind == "invariant"
    task = plant(*parts, UNSET, more="(:constraints (always (not (p))))")
    assert validate(task, "1: (set)\n1: (unset)", in_order=True).flaws[0].kind == "constraint"


def test_a_timed_literal_has_no_place_in_the_order():
    task = plant(timed="(p) (at 1 (not (p)))")
    assert validate(task, "1: (use)\n2: (idle)", in_order=True).flaws[0].kind == "mutex"


def test_a_printed_event_is_no_step():
    verdict = validate(plant(RISE, HIT), "2.0: (hit)\n2.0: (use)")
    assert (verdict.valid, verdict.steps) == (True, 1)
    assert validate(plant(RISE, HIT, goal="(p)"), "2.0004: (hit)")


@pytest.mark.parametrize(
    ("plan", "step", "words"),
    [
        ("3: (hit)\n3: (use)", 1, "does not fire at time 3, but at time 2"),
        ("1: (hit)\n1: (use)", 2, "needs (p)"),
        ("1: (hit)\n3: (use)", 1, "does not fire at time 1"),
        ("2: (hit)\n2: (hit)\n3: (use)", 2, "does not fire at time 2"),
        ("1: (set)\n2: (hit)", 2, "does not fire at time 2"),
        ("(hit)", 1, "no action is named"),
    ],
)
def test_a_printed_event_must_really_fire_then(plan, step, words):
    assert first(plant(RISE, HIT), plan)[1] == step
    assert words in validate(plant(RISE, HIT), plan).flaws[0].message
