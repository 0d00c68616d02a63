"""PDDL 3 (Gerevini and Long 2005). A trace spells the state after each step: p, q, both or -."""

import pytest

from soundplan import validate
from tests.tasks import small

SETTERS = """(:predicates (p) (q))
    (:action p :effect (and (p) (not (q)))) (:action q :effect (and (q) (not (p))))
    (:action both :effect (and (p) (q))) (:action none :effect (and (not (p)) (not (q))))"""


@pytest.mark.parametrize(
    ("constraint", "kept", "broken"),
    [
        ("(at end (p))", ["p", "q p"], ["", "p q"]),
        ("(always (not (p)))", ["", "q q"], ["p none"]),
        ("(sometime (p))", ["p none"], ["", "q"]),
        ("(within 2 (p))", ["none p none"], ["none none p", "q"]),
        ("(at-most-once (p))", ["", "p both none"], ["p none p"]),
        ("(sometime-after (p) (q))", ["", "both", "p none q"], ["q p", "p q p"]),
        ("(sometime-before (p) (q))", ["", "q none p"], ["both", "p q"]),
        ("(always-within 2 (p) (q))", ["p none q", "both"], ["p p p q", "p"]),
        ("(hold-during 2 4 (p))", ["none p p none", "p"], ["none p none p", "p none p p", "none"]),
        ("(hold-during 1.5 3 (p))", ["p p none"], ["none p p"]),
        ("(hold-after 2 (p))", ["none p", "p", "p p p"], ["none none p", "none", "p p p none p"]),
    ],
)
def test_each_modality_accepts_and_rejects_the_right_traces(constraint, kept, broken):
    hard = small(SETTERS, f"(:init) (:goal (and)) (:constraints {constraint})")
    soft = small(
        SETTERS,
        f"(:init) (:goal (and)) (:constraints (preference wish {constraint}))"
        "(:metric minimize (is-violated wish))",
    )
    for trace in (*kept, *broken):
        flaws = validate(hard, trace.split()).flaws
        assert [flaw.kind for flaw in flaws] == ["constraint"] * (trace in broken), trace
        assert all(constraint in flaw.message for flaw in flaws)
        assert validate(soft, trace.split()).value == (trace in broken), trace


LAMPS = """(:predicates (lit ?x))
    (:action light :parameters (?x)
      :precondition (forall (?y) (preference dark (not (lit ?y)))) :effect (lit ?x))"""


@pytest.mark.parametrize(
    ("sections", "count"),
    [
        ("(:goal (forall (?x) (preference w (lit ?x))))", 2),
        ("(:goal (preference w (forall (?x) (lit ?x))))", 1),
        ("(:goal (and (preference w (lit b)) (preference w (lit c)) (preference (lit c))))", 2),
        ("(:goal (and)) (:constraints (forall (?x) (preference w (sometime (lit ?x)))))", 2),
        ("(:goal (and)) (:constraints (preference w (forall (?x) (sometime (lit ?x)))))", 1),
    ],
)
def test_a_preference_counts_once_for_each_binding_outside_it(sections, count):
    task = small(LAMPS, f"(:objects a b c) (:init) {sections} (:metric minimize (is-violated w))")
    assert validate(task, "(light a)").value == count


def test_a_preference_in_a_precondition_counts_at_each_step():
    task = small(
        LAMPS, "(:objects a b c) (:init) (:goal (and)) (:metric minimize (is-violated dark))"
    )
    assert validate(task, "(light a)\n(light b)\n(light c)").value == 0 + 1 + 2


def test_a_broken_constraint_names_its_objects_and_the_step_that_broke_it():
    rule = "(forall (?x) (always (not (lit ?x))))"
    task = small(LAMPS, f"(:objects a b) (:init) (:goal (and)) (:constraints {rule})")
    (flaw,) = validate(task, "(light b)").flaws
    assert (flaw.step, flaw.other) == (None, 1)
    assert "(always (not (lit b))) is broken after step 1, (light b)" in flaw.message


def test_a_deadline_reads_the_numbers_of_plain_steps_as_times():
    task = small(
        SETTERS,
        "(:init) (:goal (and)) (:constraints (within 5 (p))) (:metric minimize (total-time))",
    )
    assert validate(task, "1: (q)\n4: (p)").value == 2
    assert not validate(task, "1: (q)\n100: (p)")
