from dataclasses import replace
from itertools import permutations

import pytest

from soundplan import parse, rename
from soundplan.domains import fingerprint, generate, load_suite
from soundplan.domains.generation.builtin import GENERATORS
from soundplan.mystery.isomorphism import problem_fingerprint
from soundplan.pddl.trees import conjuncts
from tests.corpus import corpus

DOMAIN = """(define (domain d) (:requirements :adl :fluents) (:types a b) (:constants home - a)
  (:predicates (p ?x ?y) (q ?x)) (:functions (f ?x))
  (:action go :parameters (?x ?y) :precondition (and (p ?x ?y) (q home))
    :effect (and (q ?y) (increase (f ?x) 1))))"""
PROBLEM = """(define (problem one) (:domain d) (:objects m n - a k - b)
  (:init (p m n) (p home k) (= (f m) 2))
  (:goal (and (q n) (forall (?z - a) (imply (q ?z) (< (f ?z) 3))))) (:metric minimize (f m)))"""


def least_renaming(task):
    """A canonical form by brute force."""
    goals = [goal.fact for goal in conjuncts(task.problem.goal)]
    return min(
        repr([sorted((p, *map(to.get, terms)) for p, *terms in part) for part in (facts, goals)])
        for order in permutations(task.objects)
        for to, facts in [(dict(zip(task.objects, order, strict=True)), task.problem.facts)]
    )


@pytest.mark.parametrize("function", [fingerprint, problem_fingerprint])
def test_it_groups_problems_as_trying_every_renaming_does(function):
    suite = generate("blocksworld", size=4, count=300, optimal=False)
    pairs = {(function(task), least_renaming(task)) for task in map(suite.task, suite.problems)}
    assert len(pairs) == len(dict(pairs)) == len({form for _, form in pairs}) < 200


@pytest.mark.parametrize(
    ("old", "new", "same"),
    [
        ("home", "away", True),
        ("?x ?y) :pre", "?y ?x) :pre", False),
        ("?z", "?w", True),
        ("problem one", "problem two", True),
        ("m n - a k - b", "k - b n m - a", True),
        ("(p m n) (p home k)", "(p home k) (p m n) (p m n)", True),
        ("(and (q n)", "(and (and (q n) (q n))", True),
        ("(p m n)", "(p n m)", False),
        ("(p home k)", "(p n k)", False),
        ("k - b", "k - a", False),
        ("k - b", "k j - b", False),
        ("(f m) 2", "(f m) 2.5", False),
        ("(< (f", "(<= (f", False),
        ("forall", "exists", False),
        ("?z - a", "?z - b", False),
        ("minimize", "maximize", False),
        ("(increase (f ?x) 1)", "(increase (f ?x) 1) (increase (f ?x) 1)", False),
        ("(and (q ?y)", "(and (q ?x)", False),
    ],
)
@pytest.mark.parametrize("names", [True, False])
def test_only_a_change_of_meaning_changes_it(old, new, same, names):
    changed = parse(DOMAIN.replace(old, new), PROBLEM.replace(old, new))
    before = fingerprint(parse(DOMAIN, PROBLEM), names=names)
    assert (fingerprint(changed, names=names) == before) == same


@pytest.mark.parametrize("domain", GENERATORS)
def test_a_renamed_task_is_the_same_only_if_names_do_not_count(domain):
    suite = load_suite(domain)
    task = suite.task(list(suite.problems)[-1])
    renamed = rename(task, "random").task
    assert fingerprint(renamed) != fingerprint(task)
    assert fingerprint(renamed, names=False) == fingerprint(task, names=False)


def test_planbench_s_mystery_problems_are_its_blocksworld_problems():
    plain, mystery = (
        [fingerprint(suite.task(f"instance-{n}"), names=False) for n in range(2, 12)]
        for name in ("blocksworld", "mystery_blocksworld")
        for suite in [load_suite(corpus("planbench", "tasks", name))]
    )
    assert plain == mystery
    assert len(set(plain)) > 5


def small(declarations, action, rest):
    return parse(
        f"""(define (domain d) (:requirements :adl :fluents :preferences :object-fluents)
        {declarations} (:action go {action}))""",
        f"(define (problem p) (:domain d) {rest})",
    )


def test_an_unset_total_cost_is_zero_and_no_other_unset_function_is():
    def counting(name, init=""):
        declarations = f"(:predicates (p)) (:functions ({name}))"
        action = f":effect (and (p) (increase ({name}) 1))"
        return fingerprint(small(declarations, action, f"(:init {init}) (:goal (p))"), names=False)

    assert counting("total-cost") == counting("spent", "(= (spent) 0)") != counting("spent")


@pytest.mark.parametrize("names", [True, False])
def test_a_preference_counts_as_often_as_it_is_stated(names):
    goals = [f"(:goal (and {'(preference w (p))' * times}))" for times in (1, 2, 3)]
    metric = "(:metric minimize (is-violated w))"
    tasks = [small("(:predicates (p))", ":effect (p)", f"(:init) {g} {metric}") for g in goals]
    assert len({fingerprint(task, names=names) for task in tasks}) == 3


@pytest.mark.parametrize("names", [True, False])
def test_the_order_of_assignments_of_objects_does_not_count(names):
    def assigning(*effects):
        declarations = "(:types t) (:predicates (p) (q ?x - t)) (:functions (f ?x - t) - t)"
        action = f":parameters (?x ?y - t) :effect (and {' '.join(effects)})"
        task = small(declarations, action, "(:objects a b - t) (:init) (:goal (p))")
        return fingerprint(task, names=names)

    first, second = "(when (p) (assign (f ?x) ?y))", "(when (q ?x) (assign (f ?y) ?x))"
    assert assigning(first, second) == assigning(second, first) != assigning(first)


def test_an_unused_local_variable_belongs_to_its_action():
    def with_local(first, second):
        actions = f"{first} :effect (p)) (:action stop {second} :effect (not (p))"
        return fingerprint(small("(:predicates (p))", actions, "(:init) (:goal (p))"))

    assert with_local(":vars (?x)", "") != with_local("", ":vars (?x)")


@pytest.mark.parametrize("domain", GENERATORS)
def test_the_order_of_objects_and_facts_does_not_count(domain):
    suite = load_suite(domain)
    task = suite.task(list(suite.problems)[-1])
    backwards = {part: getattr(task.problem, part)[::-1] for part in ("objects", "facts", "values")}
    other = replace(task, problem=replace(task.problem, **backwards))
    assert fingerprint(other, names=False) == fingerprint(task, names=False)
