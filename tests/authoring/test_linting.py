from dataclasses import replace

import pytest

from soundplan import InputError, parse
from soundplan.authoring import lint
from soundplan.domains.catalogue import builtin_suite, builtin_units
from soundplan.pddl.reader.texts import checked_domain
from soundplan.pddl.source import Source
from tests.commands.test_plan import run

DOMAIN = """(define (domain van) (:requirements :strips :typing)
  (:types place box)
  (:predicates (road ?a ?b - place) (van ?p - place) (at ?b - box ?p - place) (in ?b - box)
               (empty) (seen ?p - place) (licensed))
  (:action drive :parameters (?from ?to - place)
    :precondition (and (van ?from) (road ?from ?to))
    :effect (and (not (van ?from)) (van ?to)))
  (:action load :parameters (?b - box ?p - place)
    :precondition (and (van ?p) (at ?b ?p) (empty))
    :effect (and (not (at ?b ?p)) (not (empty)) (in ?b)))
  (:action unload :parameters (?b - box ?p - place)
    :precondition (and (in ?b) (van ?p))
    :effect (and (not (in ?b)) (at ?b ?p) (empty))))"""
PROBLEM = """(define (problem one) (:domain van) (:objects x y - place b - box)
  (:init (road x y) (van x) (at b x) (empty)) (:goal (at b y)))"""
IMPOSSIBLE = """(:action look :parameters (?b - box ?p - place)
  :precondition (and (in ?b) (at ?b ?p)) :effect (seen ?p))"""


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("(at ?b ?p) (empty))\n", "(empty))\n", 10, "'load' deletes (at ?b ?p) for (in ?b), but"),
        ("(not (empty)) ", "", 10, "'load' adds (in ?b) and leaves (empty) true"),
        ("(not (van ?from)) ", "", 7, "'drive' adds (van ?to) and leaves (van ?from) true"),
        (" (at ?b ?p) (empty))))", " (empty))))", 13, "'unload' deletes (in ?b) and adds nothing"),
        ("(van ?to)", "(van ?to) (road ?from ?to)", 7, "adds (road ?from ?to), which it already"),
        ("(van ?to)", "(van ?to) (van ?from)", 7, "both adds and deletes (van ?from)"),
        (" (van ?to)", "", 5, "'drive' only makes facts false"),
        ("(not (van ?from)) (van ?to)", "", 5, "'drive' changes nothing"),
        ("(?from ?to - place)", "(?from ?to ?by - place)", 5, "never uses its parameter ?by"),
        (" (road ?from ?to)", "", 5, "'drive' lets ?to be anything"),
        ("(van ?to)", "(van ?to) (seen ?to)", 7, "(seen ?to), which no condition or goal reads"),
        ("(road ?from ?to)", "(road ?from ?to) (licensed)", 5, "(licensed), which can never hold"),
        ("(:action unload", f"{IMPOSSIBLE} (:action unload", 11, "'look' requires both (in ?b)"),
        ("(and (in ?b)", "(and (in ?b) (not (in ?b))", 11, "'unload' can never apply"),
        (" (at ?b ?p) (empty))))", " (empty))))", 3, "no action can achieve the goal (at b y)"),
    ],
)
def test_a_slip_is_named_and_placed(old, new, line, words):
    assert DOMAIN.count(old) == 1
    found = lint(parse(DOMAIN.replace(old, new), PROBLEM))
    assert [(w.severity, w.line) for w in found if words in w.message] == [("warning", line)]


def test_sound_domains_get_no_warning():
    assert lint(parse(DOMAIN, PROBLEM)) == []
    for name in builtin_units():
        suite = builtin_suite(name)
        assert lint(suite.task(next(iter(suite.problems)))) == [], name
        assert lint(checked_domain(suite.domain)) == [], name


def test_a_fact_that_any_problem_reads_is_read():
    domain = DOMAIN.replace("(van ?to)", "(van ?to) (seen ?to)")
    tour = parse(domain, PROBLEM.replace("(at b y)", "(seen y)"))
    assert lint(parse(domain, PROBLEM), tour) == []
    assert lint(checked_domain(Source("d", domain))) == []
    with pytest.raises(InputError, match="one domain"):
        lint(tour, parse(DOMAIN, PROBLEM))


def test_a_durative_action_may_borrow_a_fact():
    domain = """(define (domain van) (:predicates (van ?p) (idle))
      (:durative-action drive :parameters (?from ?to) :duration (= ?duration 1)
        :condition (at start (and (idle) (van ?from)))
        :effect (and (at start (not (idle))) (at end (idle)) (at end (van ?to)) LEAVE)))"""
    sound, slipped = [domain.replace("LEAVE", x) for x in ("(at start (not (van ?from)))", "")]
    assert lint(checked_domain(Source("d", sound))) == []
    assert "leaves (van ?from)" in lint(checked_domain(Source("d", slipped)))[0].message


def test_a_task_without_its_text_gets_warnings_without_places():
    task = parse(DOMAIN.replace("(not (empty)) ", ""), PROBLEM)
    [placed], [bare] = lint(task), lint(replace(task, domain_text=DOMAIN))
    assert (bare.message, bare.line) == (placed.message, None)


@pytest.mark.parametrize("problem", ["", PROBLEM])
def test_check_shows_the_warnings_and_exits_with_zero(tmp_path, problem):
    (path := tmp_path / "van.pddl").write_text(DOMAIN.replace("(not (empty)) ", "") + problem)
    result = run("check", path)
    assert result.exit_code == 0
    assert f"{path}:10:35: warning: 'load' adds (in ?b)" in result.stderr
