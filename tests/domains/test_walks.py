"""Fresh problems from a suite's own."""

from collections import Counter

import pytest

from soundplan import InputError, validate
from soundplan.domains import Suite, fingerprint, generate, load_suite
from soundplan.pddl.source import Source
from soundplan.pddl.trees import conjuncts
from tests.corpus import corpus
from tests.verifier.reference import least_cost

TANKS = """(define (domain tanks) (:requirements :typing :numeric-fluents :negative-preconditions)
  (:types tank) (:predicates (shut ?t - tank)) (:functions (level ?t - tank) (total-cost))
  (:action open :parameters (?t - tank) :precondition (shut ?t) :effect (not (shut ?t)))
  (:action fill :parameters (?t - tank) :precondition (and (not (shut ?t)) (< (level ?t) 6))
    :effect (and (increase (level ?t) 0.5) (increase (total-cost) 2))))"""


def tanks(goal, more=""):
    problem = f"""(define (problem mine) (:domain tanks) (:objects a b c - tank)
      (:init (shut a) (shut b) (shut c) (= (level a) 0) (= (level b) 1) (= (level c) 0)
        (= (total-cost) 0))
      (:goal {goal}) {more})"""
    return Suite("tanks", Source("domain.pddl", TANKS), {"mine": Source("mine.pddl", problem)})


def tasks(suite):
    return [suite.task(name) for name in suite.problems]


def shape(task):
    return Counter(atom.predicate for atom in conjuncts(task.problem.goal))


@pytest.mark.parametrize(("domain", "size"), [("blocksworld", 5), ("sokoban", 2), ("rovers", 3)])
def test_problems_are_new_solvable_not_trivial_and_of_the_same_shape(domain, size):
    source = generate(domain, size=size, count=2, optimal=False)
    suite = generate(source, count=6, distinct=True, optimal=False)
    assert len({*map(fingerprint, tasks(suite) + tasks(source))}) == 8
    for name, task in zip(suite.problems, tasks(suite), strict=True):
        assert validate(task, suite.plans[name])
        assert least_cost(task) > 3
        assert shape(task) in map(shape, tasks(source))


def test_a_bound_moves_to_a_value_that_was_reached_and_costs_start_afresh():
    suite = generate(tanks("(and (>= (level a) 3) (not (shut b)))"), count=8, optimal=False)
    assert len({task.problem.goal for task in tasks(suite)}) > 3
    for task in tasks(suite):
        kinds = sorted(type(part).__name__ for part in conjuncts(task.problem.goal))
        assert (kinds, dict(task.problem.values)[("total-cost",)]) == (["Compare", "Not"], 0)


def test_lengths_can_be_asked_of_a_suite_and_a_size_picks_among_its_problems():
    suite = generate(load_suite("blocksworld"), size=5, length=[5, 8], count=4)
    assert sorted(map(least_cost, tasks(suite))) == [5, 5, 8, 8]
    assert {len(task.objects) for task in tasks(suite)} == {5}


def test_the_seed_decides_the_problems_and_the_count_only_how_many():
    def texts(count, seed):
        suite = generate(load_suite("ferry"), count=count, seed=seed, optimal=False)
        return [source.text for source in suite.problems.values()]

    assert texts(4, 1)[:2] == texts(2, 1) != texts(2, 2)


def test_in_an_untyped_domain_a_goal_keeps_to_its_kinds_of_object():
    folder = corpus("ipc", "tasks", "2000-logistics-strips-untyped")
    for task in tasks(generate(folder, count=5, optimal=False)):
        assert all(
            ("package", goal.terms[0]) in task.problem.facts for goal in task.problem.goal.parts
        )


@pytest.mark.parametrize(
    ("suite", "more", "cause"),
    [
        (tanks("(and)"), {}, "no goal in tanks requires anything"),
        (tanks("(not (shut a))"), {}, "gave 0 new problems"),
        (tanks("(shut a)", "(:constraints (always (shut b)))"), {}, "mine.pddl.*constraints"),
        (tanks("(>= (level a) 3)"), {"size": 4}, "those of tanks have 3"),
        (tanks("(>= (level a) 3)"), {"unsolvable": True}, "only the built-in"),
    ],
)
def test_what_a_suite_cannot_give_is_refused(suite, more, cause):
    with pytest.raises(InputError, match=cause):
        generate(suite, **more)
