import pytest
from hypothesis import given

import soundplan
from soundplan import InputError, validate
from soundplan.domains import builtin_task
from soundplan.pddl import write_domain, write_problem
from tests import random_tasks
from tests.tasks import domain_text, judged_plans, other_corpus_tasks, problem_text, small, summary

SUSSMAN = builtin_task("blocksworld", "sussman")
DOMAIN, PROBLEM = write_domain(SUSSMAN.domain), write_problem(SUSSMAN.problem)


def rewritten(task):
    return soundplan.parse(write_domain(task.domain), write_problem(task.problem))


@given(random_tasks.task_texts())
def test_a_random_task_reads_back_equal(texts):
    task = soundplan.parse(*texts)
    assert rewritten(task) == task


def test_every_corpus_task_reads_back_equal_and_gives_the_same_verdicts():
    for task, plans in judged_plans():
        assert (copy := rewritten(task)) == task
        assert summary(validate(copy, plans[0])) == summary(validate(task, plans[0]))
    for task in other_corpus_tasks():
        assert rewritten(task) == task


GO = "(:action go :parameters (?x) :effect (p ?x))"
HABITS = {
    "no requirements": (f"(:predicates (p ?x)) {GO}", "a"),
    "unusual requirements": (f"(:requirements :ucpop :made-up) (:predicates (p ?x)) {GO}", "a"),
    "sections out of order": (f"{GO} (:predicates (p ?x - t)) (:types t)", "a - t"),
    "one name for four things": (
        "(:types p) (:constants p - p) (:predicates (p ?x - p)) (:action p) " + GO,
        "a - p",
    ),
    "a type named number or object": (
        f"(:types object number) (:predicates (p ?x)) {GO}",
        "a - number",
    ),
    "several parents": (
        "(:types t - u t - v) (:predicates (p ?x - u)) " + GO.replace("(?x)", "(?x - v)"),
        "a - t",
    ),
    "an empty name list": (f"(:types t u) (:predicates (p ?x)) {GO}", "- u a - t"),
    "a dash touching its type": (
        "(:types t) (:predicates (p?x -t)) (:action go :parameters (?x -t) :effect (p?x))",
        "a -t",
    ),
    "a repeated placeholder": (f"(:predicates (p ?x) (q ?y ?y)) {GO}", "a"),
    "an object twice": (f"(:types t u) (:predicates (p ?x - t)) {GO}", "a - t a - u"),
    "an object that is a constant": (f"(:constants a) (:predicates (p ?x)) {GO}", "a"),
    "an object of the problem in the domain": (
        "(:predicates (p ?x)) (:action go :parameters (?x) :effect (p a))",
        "a",
    ),
    "keywords as predicates": (
        "(:constants start all) (:predicates (p ?x) (at ?x ?y) (over ?x ?y) (assign ?x ?y))"
        "(:action go :parameters (?x) :precondition (not (at start ?x))"
        " :effect (and (p ?x) (at start ?x) (over all ?x) (assign ?x ?x)))",
        "a",
    ),
    "many operands": (
        "(:predicates (p ?x)) (:action go :parameters (?x)"
        " :precondition (= (+ 1 2 3) (* 1 2 3)) :effect (p ?x))",
        "a",
    ),
    "vars": (
        "(:predicates (p ?x)) (:action go :parameters (?x) :vars (?y)"
        " :precondition (= ?x ?y) :effect (p ?y))",
        "a b",
    ),
}


@pytest.mark.parametrize("habit", HABITS)
def test_the_habits_of_competition_files_are_read(habit):
    domain, objects = HABITS[habit]
    problem = f"(:goal (p a)) (:init (not (p a))) (:objects {objects})"
    task = soundplan.parse(f'(in-package "PDDL")\n{domain_text(domain)}', problem_text(problem))
    assert validate(task, "(go a)").valid
    assert not validate(task, "").valid
    assert rewritten(task) == task


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.encode("utf-16-be"),
        lambda text: text.encode("latin-1"),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.upper().rstrip().replace(" ", "\t").encode(),
        lambda text: text.replace(" ", "\u00a0").encode(),
    ],
)
def test_files_mean_the_same_however_they_were_saved(save, tmp_path):
    for name, text in (("d", DOMAIN), ("p", PROBLEM)):
        (tmp_path / name).write_bytes(save(f"; caf\u00e9 (\n{text}"))
    assert soundplan.load(tmp_path / "d", tmp_path / "p") == SUSSMAN


def test_domain_and_problem_may_come_in_either_order_or_in_one_text():
    assert soundplan.parse(PROBLEM, DOMAIN) == soundplan.parse(DOMAIN + PROBLEM) == SUSSMAN
    with pytest.raises(InputError, match="expected a problem here, but this file defines 'domain'"):
        soundplan.parse(DOMAIN, DOMAIN)


def test_a_missing_requirement_and_another_domain_name_only_warn():
    task = soundplan.parse(
        domain_text("(:predicates (p)) (:action go :precondition (not (p)))"),
        "(define (problem q) (:domain other) (:init) (:goal (p)))",
    )
    assert [warning.severity for warning in task.warnings] == ["warning", "warning"]
    assert ":negative-preconditions" in task.warnings[0].message
    assert "'other'" in task.warnings[1].message


@pytest.mark.parametrize(
    ("domain", "name"),
    [
        ("(:task deliver)", "HTN"),
        ("(:action go :effect (probabilistic 0.5 (p)))", "probabilistic"),
        ("(:action go :effect (oneof (p) (not (p))))", "non-deterministic"),
        ("(:durative-action go :duration (= ?duration 1) :effect (oneof))", "non-deterministic"),
        ("(:action go :agent ?a :effect (p))", "multi-agent"),
        ("(:functions (:private (f)))", "multi-agent"),
        ("(:action go :observe (p))", "sensing"),
    ],
)
def test_what_is_not_supported_is_refused_by_name(domain, name):
    with pytest.raises(InputError, match=f"{name}.* not supported"):
        small(f"(:predicates (p)) {domain}")


@pytest.mark.parametrize(
    ("problem", "words"),
    [
        ("(:init)", "no (:goal"),
        ("(:init) (:goal (p) (p))", "wrap them in (and ...)"),
        ("(:init) (:goal (p)) (:goal (p))", "a second :goal"),
        ("(:init (p) (not (p))) (:goal (p))", "both (p) and its negation"),
        ("(:init (= (f) 1) (= (f) 2)) (:goal (p))", "two different values"),
        ("(:init (d)) (:goal (p))", "derived predicate"),
        ("(:init) (:goal (not (preference w (p))))", "a preference can stand only"),
        ("(:init) (:goal (p)) (:constraints (always (sometime (p))))", "cannot stand here"),
        ("(:init) (:goal (< (total-time) 3))", "only in the :metric"),
        ("(:objects (:private a b)) (:init) (:goal (p))", "(multi-agent PDDL) are not supported"),
        ("(:init (or (p) (not (p)))) (:goal (p))", "(conformant planning) are not supported"),
        ("(:htn :subtasks ()) (:init)", "(HTN) are not supported"),
    ],
)
def test_a_problem_whose_meaning_is_in_doubt_is_refused(problem, words):
    with pytest.raises(InputError) as caught:
        small("(:predicates (p) (d)) (:functions (f)) (:derived (d) (p))", problem)
    assert words in str(caught.value)
