from random import Random

import pytest

from soundplan.domains import builtin_task, generate
from soundplan.pddl import make_task
from soundplan.planner import find_plan
from soundplan.verifier import State, initial_state, restart
from tests.random_tasks import RICH, random_task
from tests.tasks import small

DELIVERY = """(:types van place parcel)
  (:predicates (at ?v - van ?p - place) (road ?a ?b - place) (in ?x - parcel ?v - van)
    (lies ?x - parcel ?p - place) (closed ?p - place) (safe ?p - place) (lit ?p - place))
  (:functions (fuel ?v - van) (length ?a ?b - place) (room ?v - van) (size ?x - parcel))
  (:derived (safe ?p - place) (or (lit ?p) (exists (?q - place) (and (road ?q ?p) (lit ?q)))))
  (:action drive :parameters (?v - van ?a ?b - place)
   :precondition (and (at ?v ?a) (road ?a ?b) (not (closed ?b)) (>= (fuel ?v) (length ?a ?b)))
   :effect (and (not (at ?v ?a)) (at ?v ?b) (decrease (fuel ?v) (length ?a ?b))))
  (:action load :parameters (?x - parcel ?v - van ?p - place)
   :precondition (and (at ?v ?p) (lies ?x ?p) (>= (room ?v) (size ?x)))
   :effect (and (in ?x ?v) (not (lies ?x ?p))))
  (:action unload :parameters (?x - parcel ?v - van ?p - place)
   :precondition (and (at ?v ?p) (in ?x ?v) (safe ?p))
   :effect (and (not (in ?x ?v)) (lies ?x ?p)))"""
ROUND = """(:objects v - van a b c - place x - parcel)
  (:init (at v a) (lies x a) (road a b) (road b c) (lit c) (= (fuel v) 5) (= (length a b) 2)
         (= (length b c) 2) (= (room v) 3) (= (size x) 1))
  (:goal (lies x c))"""


def reason(old, new=""):
    result = find_plan(small(DELIVERY, ROUND.replace(old, new)))
    assert result.status == "unsolvable"
    return result.reason


def test_it_goes_from_the_goal_back_to_the_missing_fact():
    assert reason("(road a b)").split("\n  ") == [
        "the goal is out of reach",
        "the goal needs (lies x c), which can never hold",
        "(unload x v c) would give (lies x c), but needs (at v c), which can never hold",
        "(drive v b c) would give (at v c), but needs (at v b), which can never hold",
        "(drive v a b) would give (at v b), but needs (road a b), "
        "which is not in the initial state and which no action adds",
    ]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("(= (fuel v) 5)", "", "a value for (fuel v), which has none at first"),
        ("(= (length b c) 2)", "", "(drive v b c) would give (at v c), but needs a value for"),
        ("(size x) 1", "(size x) 9", "(>= (room v) (size x)), which is false and cannot change"),
        ("(lit c)", "", "a rule would give (safe c), but needs (lit c)"),
        ("(lit c)", "(lit c) (closed b)", "(closed b) holds at first and no action deletes it"),
        ("(at v a)", "", "(at v a) does not hold at first"),
        ("(lies x c)", "(forall (?p - place) (lit ?p))", "the goal needs (lit b), which is not"),
        ("(lies x c)", "(and (at v a) (at v b))", "(at v a) and (at v b), which never hold at"),
        ("(lies x c)", "(and (at v b) (not (at v b)))", "which never hold at once"),
        ("(fuel v) 5", "(fuel v) 3", "(lies x c), which holds in none of the 4 states"),
    ],
)
def test_each_kind_of_cause_is_named(old, new, words):
    assert words in reason(old, new)


def test_a_type_with_no_object_is_named():
    task = small(DELIVERY, "(:objects a - place x - parcel) (:init) (:goal (lies x a))")
    assert "'unload' would give (lies x a), but there is no object of type van" in (
        find_plan(task).reason
    )


def test_needs_that_exclude_each_other_are_named():
    blocks = builtin_task("blocksworld", "sussman")
    facts = initial_state(blocks).facts
    task = make_task(blocks, objects=blocks.objects, facts=facts, goal=[("on", "a", "a")])
    assert "(stack a a) would give (on a a), but needs" in find_plan(task).reason
    assert find_plan(task, explain=False).reason == "the goal is out of reach"


def test_a_long_chain_is_cut_short_and_keeps_its_end():
    places = [f"p{n}" for n in range(60)]
    roads = " ".join(f"(road p{n} p{n + 1})" for n in range(1, 59))
    task = small(
        "(:predicates (at ?x) (road ?x ?y)) (:action go :parameters (?x ?y)"
        " :precondition (and (at ?x) (road ?x ?y)) :effect (and (not (at ?x)) (at ?y)))",
        f"(:objects {' '.join(places)}) (:init (at p0) {roads}) (:goal (at p59))",
    )
    lines = find_plan(task).reason.splitlines()
    assert len(lines) < 20
    assert "needs (road p0 p1)" in lines[-1]


def test_every_proof_names_a_part_of_the_goal():
    proofs = [find_plan(generate("keys", size=4, count=1, unsolvable=True).task("p4-1"))]
    for seed in range(40):
        task = random_task(Random(seed), RICH)
        proofs.append(find_plan(restart(task, State(frozenset()))))
    reasons = [proof.reason for proof in proofs if proof.status == "unsolvable"]
    assert len(reasons) > 10
    assert all("the goal" in reason.splitlines()[1] for reason in reasons)
