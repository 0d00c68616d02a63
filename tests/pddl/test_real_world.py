"""Files as people have them: slips of typing, doubtful PDDL, and PDDL+ through every tool."""

from contextlib import suppress
from random import Random

import pytest

import soundplan
from soundplan import InputError, validate
from soundplan.pddl import check
from tests.corpus import corpus, records
from tests.pddl.test_bad_input import mutate
from tests.pddl.test_object_fluents import DELIVERY, FREIGHT, PLAN
from tests.pddl.test_reader import rewritten
from tests.tasks import domain_text, problem_text, small

HEATER = """(:requirements :adl :fluents :time :durative-actions :timed-initial-fluents)
  (:types room) (:predicates (on ?r - room) (tripped)) (:functions (heat ?r - room) (power))
  (:action switch :parameters (?r - room) :effect (on ?r))
  (:durative-action air :parameters (?r - room) :duration (= ?duration 2)
    :effect (decrease (heat ?r) (* #t 0.5)))
  (:process warming :parameters (?r - room) :precondition (on ?r)
    :effect (increase (heat ?r) (* #t (power))))
  (:event trip :parameters (?r - room) :precondition (and (on ?r) (>= (heat ?r) 6))
    :effect (and (not (on ?r)) (tripped)))"""
WINTER = """(:objects hall - room) (:init (= (heat hall) 0) (= (power) 1) (at 2 (= (power) 2)))
  (:goal (and (tripped) (= (heat hall) 5)))"""
AIRING = "0: (switch hall)\n5: (air hall) [2]"


def test_every_real_world_case_is_right():
    for case in records(corpus("real-world.jsonl")):
        texts, lenient = (case["domain_text"], case["problem_text"]), bool(case.get("lenient"))
        if lenient or case["expect"] == "error":
            with pytest.raises(InputError, match="--lenient" if lenient else ":"):
                soundplan.parse(*texts)
        if case["expect"] != "error":
            verdict = validate(soundplan.parse(*texts, lenient=lenient), case["plan"])
            assert verdict.valid == (case["expect"] == "valid"), case["id"]
            assert case.get("value") in (None, verdict.value), case["id"]
            assert case.get("step") is None or case["step"] == verdict.flaws[0].step, case["id"]


CLEAN = """(:requirements :adl :derived-predicates) (:predicates (p ?x ?y) (same ?x ?y))
  (:derived (same ?x ?y) (= ?x ?y))
  (:action go :parameters (?x ?y) :precondition (same ?x ?y) :effect (p ?x ?y))"""
OBJECTS = "(:objects a b) (:init (p b b)) (:goal (p a a))"


@pytest.mark.parametrize(
    ("right", "slip", "warning"),
    [
        (":parameters (?x ?y)", ":parameters (? x ?y)", "no space after '?'"),
        (":effect (p ?x ?y)", ":effect (p ?x ?\n y)", "no space after '?'"),
        (":parameters (?x ?y)", ":parameters (?x,?y)", "not commas"),
        ("(:objects a b)", "(:objects a, b)", "not commas"),
        ("go :parameters", "go:parameters", "a space before the ':'"),
        (":adl :derived", ":adl:derived", "a space before the ':'"),
        ("(:action", CLEAN[CLEAN.index("(:action") :] + "(:action", "defined twice"),
        ("(same ?x ?y) (= ?x ?y)", "(same ?x ?x) (and)", "must be equal"),
        ("(p b b)", "(p b b) (= (fuel a) 3)", "its value is left out"),
    ],
)
def test_a_slip_with_one_reading_is_a_warning(right, slip, warning):
    task = small(CLEAN.replace(right, slip), OBJECTS.replace(right, slip))
    assert [warning in fault.message for fault in task.warnings] == [True]
    assert validate(task, "(go a a)")
    assert validate(task, "(go a b)").flaws[0].kind == "precondition"


def test_a_conjunction_in_init_needs_leniency():
    texts = domain_text(CLEAN), problem_text(OBJECTS.replace("(p b b)", "(and (p b b))"))
    with pytest.raises(InputError, match="--lenient"):
        soundplan.parse(*texts)
    assert soundplan.parse(*texts, lenient=True).problem.facts == (("p", "b", "b"),)


def test_a_comma_in_a_number_is_no_slip():
    with pytest.raises(InputError, match="1,5"):
        small("(:functions (f)) (:action go :precondition (< (f) (+ 1,5 2)))")


def test_pddl_plus_is_checked_written_and_renamed():
    assert check(domain_text(HEATER), [problem_text(WINTER)]) == []
    task = small(HEATER, WINTER)
    assert rewritten(task) == task
    renamed = soundplan.rename(task)
    assert "warming" not in soundplan.pddl.write_domain(renamed.task.domain)
    assert validate(task, AIRING)
    assert validate(rewritten(renamed.task), renamed.renaming.plan(AIRING))


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ("(* #t (power))", "(power)", "expected a continuous effect"),
        ("(* #t (power))", "(* #t #t)", "must be #t times a rate"),
        ("(>= (heat ?r) 6)", "(>= #t 6)", "#t"),
        ("(= (power) 1) (at 2 (= (power) 2))", "", "'warming' reads (power), which is never given"),
        ("(= (heat hall) 0)", "", "reads (heat hall), which is never given a value"),
    ],
)
def test_check_finds_the_faults_of_pddl_plus(right, wrong, words):
    domain, problem = (text.replace(right, wrong) for text in (HEATER, WINTER))
    (fault,) = check(domain_text(domain), [problem_text(problem)])
    assert words in fault.message


def test_damaged_files_in_the_newer_syntax_give_only_verdicts_and_input_errors():
    rng, judged = Random(0), 0
    samples = [(HEATER, WINTER, AIRING), (FREIGHT, DELIVERY, PLAN)] * 400
    for domain, problem, plan in samples:
        texts = [domain_text(domain), problem_text(problem), plan]
        part = rng.choice((0, 0, 1, 2))
        texts[part] = mutate(texts[part], rng)
        assert all(fault.with_excerpt() for fault in check(texts[0], [texts[1]], lenient=True))
        with suppress(InputError):
            task = soundplan.parse(*texts[:2], lenient=True)
            verdict = validate(task, texts[2], all_flaws=True)
            assert verdict.valid != bool(verdict.to_json()["flaws"])
            judged += 1
    assert len(samples) / 8 < judged < len(samples)
