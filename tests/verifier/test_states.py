"""States and steps from outside, as a guard for a live agent gets them."""

import pickle
from fractions import Fraction
from itertools import product
from random import Random

import pytest

from soundplan import InputError, parse, validate
from soundplan.domains import builtin_task
from soundplan.pddl import Step
from soundplan.verifier import (
    State,
    StepRefused,
    applicable_steps,
    initial_state,
    is_goal,
    restart,
    state_space,
    step_flaws,
    successor,
)
from tests.random_tasks import RICH, random_task
from tests.tasks import domain_text, problem_text, small

WAREHOUSE = """(:types bay crate) (:functions (charge) (total-cost))
  (:predicates (at ?b - bay) (blocked ?b - bay) (aisle ?x ?y - bay) (leaking ?b - bay) (shut ?b))
  (:derived (shut ?b) (blocked ?b))
  (:action block :parameters (?b - bay) :precondition (at ?b) :effect (blocked ?b))
  (:action move :parameters (?x ?y - bay)
   :precondition (and (at ?x) (aisle ?x ?y) (not (blocked ?y)) (>= (charge) 0.1)
                      (not (exists (?z - bay) (and (aisle ?y ?z) (leaking ?z)))))
   :effect (and (not (at ?x)) (at ?y) (decrease (charge) 0.1) (increase (total-cost) 1)))"""
SITE = "(:objects dock a b - bay box - crate) (:init (at dock) (aisle dock a) (= (charge) 1))"


@pytest.fixture
def task():
    return small(WAREHOUSE, f"{SITE} (:goal (at a))")


def with_facts(task, *facts):
    start = initial_state(task)
    return start._replace(facts=start.facts.union(facts))


def test_names_in_a_state_and_a_step_lose_their_case(task):
    with pytest.raises(StepRefused, match=r"\(not \(blocked a\)\)"):
        successor(task, with_facts(task, ("blocked", "A")), "(move dock a)")
    blocks = builtin_task("blocksworld", "sussman")
    steps = [Step("UNSTACK", ("C", "A")), ("unstack", "C", "a"), "unstack c a"]
    [after] = {successor(blocks, initial_state(blocks), step) for step in steps}
    assert ("holding", "c") in after.facts


@pytest.mark.parametrize(
    ("fact", "words"),
    [
        (("is_blocked", "a"), "did you mean 'blocked'"),
        (("blocked", "c"), "'c'"),
        (("blocked", "box"), "crate"),
        (("blocked", "a", "b"), "1 argument"),
        (("blocked", "a "), "'a '"),
        (("blocked", 7), "a tuple of names"),
        ("(blocked a)", "a tuple of names"),
        (("shut", "a"), "derived"),
    ],
)
def test_every_function_refuses_a_fact_that_the_task_does_not_have(task, fact, words):
    state = with_facts(task, fact)
    for ask in (applicable_steps, is_goal, restart):
        with pytest.raises(InputError, match=words):
            ask(task, state)
    for ask in (successor, step_flaws):
        with pytest.raises(InputError, match=words):
            ask(task, state, "(move dock a)")


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({(("chrage",), 1)}, "did you mean 'charge'"),
        ({(("charge",), float("nan"))}, "expected a number"),
        ({(("charge",), True)}, "expected a number"),
        ({(("charge",), 1), (("charge",), 0)}, "two different values"),
        ({1}, "values must map"),
    ],
)
def test_a_value_that_makes_no_sense_is_refused(task, values, words):
    values = frozenset(values | {(("total-cost",), 0)})
    with pytest.raises(InputError, match=words):
        successor(task, initial_state(task)._replace(values=values), "(move dock a)")


def test_a_float_is_the_decimal_that_it_shows_and_plain_collections_serve(task):
    state = State([("at", "dock"), ["aisle", "dock", "a"]], {("charge",): 0.3})
    after = successor(task, state, "(move dock a)")
    assert dict(after.values) == {("charge",): Fraction(1, 5), ("total-cost",): 1}


def test_a_state_that_is_changed_in_place_is_checked_again(task):
    state = State(set(initial_state(task).facts), initial_state(task).values)
    assert not step_flaws(task, state, "(move dock a)")
    state.facts.add(("Blocked", "a"))
    assert step_flaws(task, state, "(move dock a)")


def test_a_state_s_own_static_facts_count(task):
    leak = with_facts(task, ("aisle", "a", "b"), ("leaking", "b"))
    assert step_flaws(task, leak, "(move dock a)")
    assert Step("move", ("dock", "b")) in applicable_steps(
        task, with_facts(task, ("aisle", "dock", "b"))
    )
    assert not step_flaws(task, initial_state(task), "(move dock a)")


@pytest.mark.parametrize("step", ["", "(move dock a) (move a b)", "(fly)", "(move dock box)", None])
def test_what_is_not_one_well_formed_step_is_refused(task, step):
    assert step_flaws(task, initial_state(task), step)
    with pytest.raises(StepRefused):
        successor(task, initial_state(task), step)


def test_a_refusal_carries_its_flaws_even_from_another_process(task):
    with pytest.raises(ValueError, match="aisle dock b") as refusal:
        successor(task, initial_state(task), "(move dock b)")
    copy = pickle.loads(pickle.dumps(refusal.value))
    assert [*copy.flaws] == step_flaws(task, initial_state(task), "(move dock b)")
    assert copy.flaws[0].kind == "precondition"


@pytest.mark.parametrize("lenient", [False, True])
def test_a_state_that_the_task_s_own_steps_lead_to_is_taken(lenient):
    domain = """(:types bay) (:predicates (seen ?b - bay))
      (:action look :parameters (?x) :effect (seen ?x))"""
    problem = "(:objects a - bay box) (:init) (:goal (seen a))"
    task = parse(domain_text(domain), problem_text(problem), lenient=lenient)
    space = state_space(task)
    states = [space.state(node) for _, node in space.successors(space.initial)]
    assert [is_goal(task, state) for state in states] == [True, False]


@pytest.mark.parametrize("seed", range(12))
def test_in_any_state_successor_agrees_with_validate_on_the_restarted_task(seed):
    rng = Random(seed)
    task = random_task(rng, RICH)

    def ground(signatures):
        return [
            (name, *objects)
            for name, parameters in signatures
            if name not in task.domain.derived
            for objects in product(*(task.members(types) for _, types in parameters))
        ]

    steps = [Step(name, tuple(objects)) for name, *objects in ground(task.actions)]
    for _ in range(6):
        facts = {fact for fact in ground(task.predicates) if rng.random() < 0.5}
        values = {(f, rng.randint(0, 2)) for f in ground(task.functions) if rng.random() < 0.8}
        state = State(frozenset(facts), frozenset(values))
        other, allowed = restart(task, state), []
        assert set(other.problem.facts) == facts
        assert is_goal(task, state) == validate(other, ()).valid
        for step in steps:
            verdict = validate(other, [step], states=True)
            kinds = [flaw.kind for flaw in verdict.flaws if flaw.kind != "goal"]
            assert [flaw.kind for flaw in step_flaws(task, state, step)] == kinds
            if kinds:
                with pytest.raises(StepRefused):
                    successor(task, state, step)
            else:
                allowed.append(step)
                assert successor(task, state, step) == verdict.states[-1].state
        assert sorted(applicable_steps(task, state)) == sorted(allowed)


BANK = """(:functions (balance)) (:predicates (closed))
  (:action take :effect (decrease (balance) 80)) (:action give :effect (increase (balance) 80))
  (:action close :effect (closed))"""


def bank(constraint, balance=100):
    return small(BANK, f"(:init (= (balance) {balance})) (:goal (and)) (:constraints {constraint})")


def test_a_step_must_keep_an_always_constraint():
    task = bank("(always (>= (balance) 0))")
    low = successor(task, initial_state(task), "(take)")
    (flaw,) = step_flaws(task, low, "(take)")
    assert flaw.kind == "constraint"
    assert "(balance) is -60" in flaw.message
    with pytest.raises(StepRefused, match="always"):
        successor(task, low, "(take)")
    assert [step.name for step in applicable_steps(task, low)] == ["give", "close"]
    overdrawn = State(frozenset(), {("balance",): -5})
    assert not step_flaws(task, overdrawn, "(give)")
    assert not is_goal(task, overdrawn)


def test_a_state_space_ignores_hard_constraints_only_when_told_to():
    task = bank("(always (>= (balance) 50))")
    with pytest.raises(InputError, match="trajectory constraints"):
        state_space(task)
    for space in (
        state_space(task, ignore_constraints=True),
        state_space(bank("(preference p (always (>= (balance) 50)))")),
    ):
        assert "take" in [step.name for step, _ in space.successors(space.initial)]


def test_at_end_is_part_of_the_goal_and_a_preference_binds_nothing():
    task = bank("(and (at end (closed)) (preference p (at-most-once (closed))))")
    assert not is_goal(task, initial_state(task))
    assert is_goal(task, successor(task, initial_state(task), "(close)"))


@pytest.mark.parametrize(
    "constraint",
    [
        "(at-most-once (closed))",
        "(sometime-before (closed) (< (balance) 1))",
        "(within 2 (closed))",
    ],
)
def test_a_constraint_that_needs_a_history_is_refused(constraint):
    task = bank(constraint)
    for ask, *step in [
        (step_flaws, "(give)"),
        (successor, "(give)"),
        (applicable_steps,),
        (is_goal,),
    ]:
        with pytest.raises(InputError, match="needs the history"):
            ask(task, initial_state(task), *step)


def test_a_step_whose_rule_reads_a_missing_number_is_refused():
    domain = """(:functions (fuel)) (:predicates (low) (gone)) (:derived (low) (< (fuel) 5))
      (:action go :precondition (not (low)) :effect (gone))"""
    task = small(domain, "(:init (= (fuel) 9)) (:goal (gone))")
    assert not step_flaws(task, initial_state(task), "(go)")
    (flaw,) = step_flaws(task, State(frozenset()), "(go)")
    assert "(fuel) is undefined" in flaw.message
