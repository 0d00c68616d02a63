"""Functions whose values are objects, held to a direct reading of what they mean."""

import pickle
import re
from random import Random

import pytest

import soundplan
from soundplan import InputError, Step, validate
from soundplan.pddl import make_task
from soundplan.planner import find_plan
from soundplan.verifier import state_space
from tests.pddl.test_reader import rewritten
from tests.tasks import small, summary

FREIGHT = """(:requirements :typing :fluents :adl) (:types place truck box)
  (:constants depot - place)
  (:predicates (road ?a ?b - place))
  (:functions (at ?t - truck) - place (in ?b - box) - truck (toll ?p - place) (paid) - number)
  (:action drive :parameters (?t - truck ?to - place) :precondition (road (at ?t) ?to)
    :effect (and (assign (at ?t) ?to) (increase (paid) (toll (at ?t)))))
  (:action unload :parameters (?b - box) :precondition (= (at (in ?b)) depot)
    :effect (assign (in ?b) undefined))"""
DELIVERY = """(:objects a b - place t - truck x - box)
  (:init (= (at t) a) (= (in x) t) (road a b) (road b depot)
         (= (toll a) 1) (= (toll b) 2) (= (paid) 0))
  (:goal (= (in x) undefined)) (:metric minimize (paid))"""
PLAN = "(drive t b) (drive t depot) (unload x)"


def test_a_plan_is_judged_found_renamed_and_written_in_the_source_form():
    task = small(FREIGHT, DELIVERY)
    assert not task.warnings
    assert validate(task, PLAN).value == 3
    assert " ".join(map(str, find_plan(task).plan)) == PLAN
    assert "(= (at (in ?b)) depot)" in soundplan.pddl.write_domain(task.domain)
    assert rewritten(task) == pickle.loads(pickle.dumps(task)) == task
    renamed = soundplan.rename(task)
    assert validate(rewritten(renamed.task), renamed.renaming.plan(PLAN)).value == 3
    assert "?#" not in str(validate(task, "(unload x)").flaws[0])


def test_a_task_from_data_takes_objects_as_values():
    task = make_task(
        small(FREIGHT, DELIVERY),
        objects={"t": "truck", "x": "box"},
        facts=[],
        values={("at", "t"): "depot", ("in", "x"): "t"},
        goal="(= (in x) undefined)",
    )
    assert validate(task, "(unload x)")


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ("(= (in x) t)", "(= (in x) t) (= (at t) b)", "(at t) is given two different values"),
        ("(= (in x) t)", "(= (in x) a)", "'a' has type place, but 'in' needs type truck"),
        ("(assign (at ?t) ?to)", "(assign (at ?t) ?t)", "'?t' has type truck, but 'at' needs"),
        ("(assign (at ?t) ?to)", "(assign (at ?t) 3)", "declare it '- number'"),
        ("(assign (at ?t) ?to)", "(increase (at ?t) 3)", "'at' gives an object"),
        ("(assign (at ?t) ?to)", "(at ?t ?to)", "only 'assign' sets it"),
        ("(road (at ?t) ?to)", "(at ?t ?to)", "compare its value"),
        ("(road (at ?t) ?to)", "(road (paid) ?to)", "'paid' gives a number, not an object"),
    ],
)
def test_a_misused_function_is_refused(right, wrong, words):
    with pytest.raises(InputError) as caught:
        small(FREIGHT.replace(right, wrong), DELIVERY.replace(right, wrong))
    assert words in str(caught.value)


def test_two_steps_that_assign_one_function_at_one_time_clash():
    task = small(
        "(:functions (f) - object) (:durative-action set :parameters (?x)"
        " :duration (= ?duration 1) :effect (at end (assign (f) ?x)))",
        "(:objects a b) (:init) (:goal (= (f) a))",
    )
    assert validate(task, "0: (set b) [1]\n0.5: (set a) [1]")
    assert validate(task, "0: (set b) [1]\n0: (set a) [1]").flaws[0].kind == "mutex"


@pytest.mark.parametrize(
    ("needs", "rest"),
    [("(not (shut))", ""), ("(and)", "(:constraints (sometime-after (= (f) a) (p)))")],
)
def test_an_undefined_object_is_unknown_through_rules_and_constraints(needs, rest):
    domain = f"""(:constants a b) (:predicates (shut) (p) (g)) (:functions (f) - object)
        (:derived (shut) (= (f) a)) (:action go :precondition {needs} :effect (g))"""
    assert validate(small(domain, f"(:init (= (f) b)) (:goal (g)) {rest}"), "(go)")
    unset = small(domain, f"(:init) (:goal (g)) {rest}")
    assert re.search(r"\(f\)(, which)? is undefined", validate(unset, "(go)").flaws[0].message)
    assert rest or find_plan(unset).status == "unsolvable"


OBJECTS = ("a", "b", "c")


def term(rng, names, depth=2):
    if depth and rng.random() < 0.5:
        return ("f", term(rng, names, depth - 1))
    return rng.choice(names)


def condition(rng, names, depth=2):
    kind = rng.choice(["p", "=", "=", "unset"] + ["not", "not", "or", "and"] * bool(depth))
    if kind in ("not", "or", "and"):
        return (kind, *(condition(rng, names, depth - 1) for _ in range(1 + (kind != "not"))))
    if kind == "unset":
        return ("=", ("f", rng.choice(names)), "undefined")
    return (kind, *(term(rng, names) for _ in range(1 + (kind == "="))))


def effect(rng, names):
    kind = rng.choice(["assign", "assign", "p", "when", "forall"])
    if kind == "assign":
        value = term(rng, names) if rng.random() < 0.9 else "undefined"
        return (kind, ("f", term(rng, names, 1)), value)
    if kind == "forall" and "?z" not in names:
        return (kind, ("?z",), effect(rng, (*names, "?z")))
    if kind == "when":
        return (kind, condition(rng, names, 1), effect(rng, names))
    return ("p", term(rng, names))


def text(tree):
    return tree if isinstance(tree, str) else f"({' '.join(map(text, tree))})"


def value(tree, f, names):
    return names.get(tree, tree) if isinstance(tree, str) else f.get(value(tree[1], f, names))


def truth(tree, p, f, names):
    """True, False, or None where it turns on an undefined value."""
    kind, *parts = tree
    if kind in ("not", "or", "and"):
        truths = [truth(part, p, f, names) for part in parts]
        if kind == "not":
            return None if truths[0] is None else not truths[0]
        decisive = kind == "or"
        return decisive if decisive in truths else None if None in truths else not decisive
    values = [value(part, f, names) for part in parts]
    if parts[-1] == "undefined":
        return values[0] is None
    return None if None in values else values[0] in p if kind == "p" else values[0] == values[1]


def changes(tree, p, f, names):
    match tree:
        case ("when", given, body):
            if (holds := truth(given, p, f, names)) is None:
                return {("unknown", None)}
            return changes(body, p, f, names) if holds else set()
        case ("forall", _, body):
            return set().union(*(changes(body, p, f, {**names, "?z": z}) for z in OBJECTS))
        case ("assign", (_, argument), new):
            return {("f", value(argument, f, names), value(new, f, names))}
    return {("p", value(tree[1], f, names))}


def test_random_steps_do_what_a_direct_reading_says():
    rng, taken = Random(0), 0
    for _ in range(100):
        terms = ("?x", "?y", "a")
        needs, effects = condition(rng, terms), [effect(rng, terms), effect(rng, terms)]
        p = {name for name in OBJECTS if rng.random() < 0.6}
        f = {name: rng.choice(OBJECTS) for name in OBJECTS if rng.random() < 0.8}
        init = [f"(p {x})" for x in sorted(p)] + [f"(= (f {x}) {y})" for x, y in f.items()]
        task = small(
            "(:constants a b c) (:predicates (p ?x)) (:functions (f ?x) - object) (:action go"
            f" :parameters (?x ?y) :precondition {text(needs)} :effect {text(('and', *effects))})",
            f"(:init {' '.join(init)}) (:goal (and))",
        )
        names = {"?x": rng.choice(OBJECTS), "?y": rng.choice(OBJECTS)}
        made = set().union(*(changes(part, p, f, names) for part in effects))
        assigned = [change[1:] for change in made if change[0] == "f"]
        sound = len(dict(assigned)) == len(assigned) and not any(None in c for c in made)
        step = [("go", *names.values())]
        verdict = validate(task, step, states=True)
        assert verdict.valid == (bool(truth(needs, p, f, names)) and sound), (needs, effects)
        space = state_space(task)
        assert verdict.valid == (Step("go", step[0][1:]) in dict(space.successors(space.start)))
        assert summary(validate(rewritten(task), step)) == summary(verdict)
        if verdict.valid:
            taken += 1
            facts = {("f", x, y) for x, y in (f | dict(assigned)).items() if y != "undefined"}
            facts |= {("p", x) for x in p} | {change for change in made if change[0] == "p"}
            assert verdict.states[-1].state.facts == facts, (needs, effects)
    assert taken > 12
