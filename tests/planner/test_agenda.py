from soundplan import validate
from soundplan.domains import builtin_task
from soundplan.domains.catalogue import builtin_domain
from soundplan.domains.generation.builtin import first_problems
from soundplan.pddl.reader.texts import read_task
from soundplan.planner.agenda import by_agenda
from soundplan.planner.ground_task import GroundTask
from soundplan.planner.pruning import is_strips
from soundplan.planner.resources import Resources
from soundplan.space.choosing import small_grounding
from soundplan.space.groups import exclusive_sets
from tests.tasks import small
from tests.test_against_reference import cases


def plan_by_agenda(task):
    ground = GroundTask(small_grounding(task), None)
    path = Resources().race(by_agenda(ground))
    return None if path is None else [ground.steps[move] for move in path]


def test_a_block_is_in_one_place_and_under_one_thing():
    task = builtin_task("blocksworld", "sussman")
    sets = [{*facts} for facts in exclusive_sets(task, small_grounding(task).numbers)]
    assert {("holding", "a"), ("ontable", "a"), *(("on", "a", x) for x in "abc")} in sets
    assert {("holding", "a"), ("clear", "a"), *(("on", x, "a") for x in "abc")} in sets
    assert {("handempty",), *(("holding", x) for x in "abc")} in sets
    assert len(sets) == 7


def test_towers_are_built_from_the_bottom_so_each_block_moves_at_most_twice():
    (problem,) = first_problems("blocksworld", 25, 1).values()
    task = read_task(builtin_domain("blocksworld"), problem)
    plan = plan_by_agenda(task)
    assert validate(task, plan)
    assert len(plan) <= 4 * 25


def test_what_cannot_be_fetched_later_is_taken_along_and_what_is_spare_is_left():
    task = small(
        "(:predicates (at ?p) (path ?p ?q) (lies ?c ?p) (got ?c) (whole ?c) (open ?d) (shop ?p))"
        "(:action walk :parameters (?p ?q) :precondition (and (at ?p) (path ?p ?q))"
        " :effect (and (not (at ?p)) (at ?q)))"
        "(:action take :parameters (?c ?p) :precondition (and (at ?p) (lies ?c ?p))"
        " :effect (and (not (lies ?c ?p)) (got ?c)))"
        "(:action pay :parameters (?c ?d ?p) :precondition (and (at ?p) (shop ?p) (got ?c)"
        " (whole ?c)) :effect (and (not (whole ?c)) (open ?d)))",
        "(:objects p q r c d e) (:init (at p) (path p q) (path q r) (shop r) (lies c p) (lies d p)"
        " (lies e q) (whole c) (whole d) (whole e)) (:goal (and (open c) (open d)))",
    )
    plan = plan_by_agenda(task)
    assert validate(task, plan)
    assert len(plan) == 6


def test_every_path_on_a_random_task_is_a_valid_plan():
    found = 0
    for seed, _, task, plain in cases("classical", 60):
        grounding = small_grounding(task)
        if grounding.goal and is_strips(grounding) and (plan := plan_by_agenda(task)) is not None:
            assert plain.judge(plan)[0] is None, seed
            found += 1
    assert found > 10
