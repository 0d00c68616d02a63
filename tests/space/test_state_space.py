from random import Random

import pytest

from soundplan import InputError, load, parse
from soundplan.domains import builtin_task
from soundplan.planner import find_plan
from soundplan.search import breadth_first
from soundplan.space import choosing
from soundplan.space.lifted import LiftedSpace
from soundplan.verifier import applicable_steps, initial_state, is_goal, state_space, successor
from tests.corpus import corpus, records
from tests.tasks import small


def walk(task, space, length=8, sample=40):
    """Holds `space` to the verifier along a seeded walk."""
    rng, node = Random(0), space.initial
    assert space.state(node) == initial_state(task)
    for _ in range(length):
        state, found = space.state(node), space.successors(node)
        assert space.is_goal(node) == is_goal(task, state)
        assert sorted(step for step, _ in found) == sorted(applicable_steps(task, state))
        some = rng.sample(found, min(sample, len(found)))
        states = [space.state(after) for _, after in some]
        assert states == [successor(task, state, step) for step, _ in some]
        assert len({after for _, after in some}) == len(set(states))
        node = some[0][1] if some else space.initial


@pytest.mark.parametrize(
    "name",
    [
        "1998-assembly-round-1-adl",
        "2002-rovers-numeric-automatic",
        "2004-psr-middle-derived-predicates-strips",
        "2008-sokoban-sequential-optimal-strips",
    ],
)
def test_it_agrees_with_successor_on_competition_tasks(name):
    case = next(c for c in records(corpus("ipc", "cases.jsonl")) if f"/{name}/" in c["problem"])
    task = load(corpus("ipc", case["domain"]), corpus("ipc", case["problem"]))
    walk(task, state_space(task), 20, sample=3)


@pytest.mark.parametrize(
    "effect",
    [
        "(increase (total-cost) 0.25)",
        "(decrease (total-cost) 1)",
        "(increase (total-cost) 1e30)",
        "(increase (total-cost) (f ?x))",  # which has no value for b
        "(increase (total-cost) (/ 1 (f ?x)))",
        "(when (p ?x) (increase (total-cost) (f ?x)))",
        "(forall (?x) (when (p ?x) (and (not (p ?x)) (increase (total-cost) 2))))",
        "(assign (f ?x) (total-cost))",
        "(forall (?y) (when (p ?y) (assign (f ?x) 1)))",  # two values at once
        "(increase (f ?x) 1) (increase (total-cost) 1)",
        "(when (< (f c) 2) (increase (f c) 0.2)) (decrease (f c) 0.05) (increase (f a) (/ 1 3))",
    ],
)
def test_it_agrees_with_successor_on_every_kind_of_update(effect):
    task = small(
        "(:predicates (p ?x)) (:functions (total-cost) (f ?x))"
        f"(:action do :parameters (?x) :effect (and (p ?x) {effect}))",
        "(:objects a b c) (:init (= (f a) 0) (= (f c) 1.5) (= (total-cost) 7)) (:goal (p b))",
    )
    walk(task, state_space(task))


def test_a_step_whose_vars_are_ambiguous_is_left_out():
    task = small(
        "(:predicates (p ?x) (q ?x)) (:action mark :parameters (?x) :effect (p ?x))"
        "(:action take :vars (?y) :precondition (p ?y) :effect (and (not (p ?y)) (q ?y)))",
        "(:objects a b) (:init (p a)) (:goal (q b))",
    )
    walk(task, state_space(task), 20)


@pytest.mark.parametrize("tallies", [True, False])
@pytest.mark.parametrize("effect", ["(increase (total-cost) (toll ?y))", "(increase (toll ?y) 1)"])
def test_a_binding_of_vars_whose_effect_has_no_value_still_makes_a_step_ambiguous(effect, tallies):
    task = small(
        "(:predicates (p ?x) (g)) (:functions (total-cost) (toll ?x))"
        "(:action drop :parameters (?x) :precondition (p ?x) :effect (not (p ?x)))"
        f"(:action take :vars (?y) :precondition (p ?y) :effect (and (g) {effect}))",
        "(:objects a b) (:init (p a) (p b) (= (toll a) 1)) (:goal (g))",
    )
    for path in breadth_first(state_space(task, tallies=tallies)).path, find_plan(task).plan:
        assert [*map(str, path)] == ["(drop b)", "(take)"]


@pytest.mark.parametrize("most_bytes", [choosing.MOST_BYTES, 0])
def test_without_tallies_states_recur_whatever_they_cost(most_bytes, monkeypatch):
    monkeypatch.setattr(choosing, "MOST_BYTES", most_bytes)
    task = small(
        "(:predicates (p) (g)) (:functions (total-cost))"
        "(:action do :effect (and (p) (increase (total-cost) 1)))",
        "(:init) (:goal (g))",
    )
    space = state_space(task, tallies=False)
    assert isinstance(space, LiftedSpace) == (most_bytes == 0)
    found = breadth_first(space)
    assert (found.status, found.used.expansions) == ("exhausted", 2)


def test_a_task_too_large_to_ground_is_searched_lifted():
    task = small(
        "(:predicates (p ?x) (q ?a ?b ?c ?d ?e)) (:action mark :parameters (?x) :effect (p ?x))"
        "(:action join :parameters (?a ?b ?c ?d ?e) :effect (q ?a ?b ?c ?d ?e)"
        " :precondition (and (p ?a) (p ?b) (p ?c) (p ?d) (p ?e)))",
        f"(:objects {' '.join(f'o{n}' for n in range(40))}) (:init) (:goal (q o1 o1 o1 o1 o1))",
    )
    path = breadth_first(state_space(task)).path
    assert [*map(str, path)] == ["(mark o1)", "(join o1 o1 o1 o1 o1)"]


def test_the_sussman_anomaly_has_22_states():
    space = state_space(builtin_task("blocksworld", "sussman"))
    seen = [space.initial]
    for node in seen:
        seen += {after for _, after in space.successors(node)}.difference(seen)
    assert len(seen) == 22  # 13 arrangements, and 9 with a block in the hand


@pytest.mark.parametrize(
    "schema",
    [
        "(:process grow :parameters () :precondition (p) :effect (increase (n) (* #t 1)))",
        "(:event fall :parameters () :precondition (p) :effect (not (p)))",
        "(:durative-action wait :parameters () :duration (= ?duration 1) :effect (at end (p)))",
    ],
)
def test_a_task_in_which_time_passes_has_no_space_and_no_successors(schema):
    task = small(
        f"(:predicates (p)) (:functions (n)) (:action do :effect (p)) {schema}",
        "(:init (= (n) 0)) (:goal (p))",
    )
    with pytest.raises(InputError):
        state_space(task)
    with pytest.raises(InputError):
        successor(task, initial_state(builtin_task("blocksworld", "sussman")), "(do)")


def test_one_name_may_stand_for_actions_of_two_arities():
    task = parse(
        "(define (domain d) (:predicates (p ?x) (g))"
        "(:action do :parameters (?x) :effect (p ?x)) (:action do :effect (g)))",
        "(define (problem p) (:domain d) (:objects a) (:init) (:goal (and (g) (p a))))",
        lenient=True,
    )
    walk(task, state_space(task))
    assert sorted(map(str, breadth_first(state_space(task)).path)) == ["(do a)", "(do)"]
