import pickle
from decimal import Decimal
from fractions import Fraction

import pytest

from soundplan import validate
from soundplan.pddl import InputError, make_task, parse, write_domain, write_problem
from soundplan.pddl.reader.data import folded

DOMAIN = """; A van delivers crates.
(define (domain yard) (:requirements :typing :fluents)
  (:types crate bay) (:predicates (in ?c - crate ?b - bay)) (:functions (fuel) (weight ?c - crate))
  (:action move :parameters (?c - crate ?from ?to - bay)
    :precondition (and (in ?c ?from) (>= (fuel) (weight ?c)))
    :effect (and (not (in ?c ?from)) (in ?c ?to) (decrease (fuel) (weight ?c)))))"""
DATA = {
    "objects": {"SKU-77": "crate", "a": "bay", "b": "Bay"},
    "facts": [("IN", "SKU-77", "a")],
    "values": {("fuel",): 0.3, ("weight", "SKU-77"): Decimal("0.1")},
    "goal": [("in", "SKU-77", "b")],
}


def test_data_gives_the_task_that_its_text_gives(tmp_path):
    written = parse(
        DOMAIN,
        """(define (problem problem) (:domain yard) (:objects sku-77 - crate a b - bay)
        (:init (in sku-77 a) (= (fuel) 0.3) (= (weight sku-77) 0.1))
        (:goal (and (in sku-77 b))) (:metric maximize (fuel)))""",
    )
    path = tmp_path / "yard (1).pddl"
    path.write_text(DOMAIN)
    for domain in (DOMAIN, path, str(path), written):
        for goal in (DATA["goal"], "(and (in SKU-77 b))"):
            task = make_task(domain, **DATA | {"goal": goal}, metric="maximize (fuel)")
            assert folded(task) == written
            assert task.domain_text == DOMAIN
    assert validate(task, "(move sku-77 a b)").value == Fraction(1, 5)


def test_a_task_lists_its_actions_and_objects():
    task = make_task(DOMAIN, **DATA)
    ((name, parameters),) = task.actions
    assert name == "move"
    assert [(p.name, task.members(p.types)) for p in parameters] == [
        ("?c", ("SKU-77",)),
        ("?from", ("a", "b")),
        ("?to", ("a", "b")),
    ]
    assert task.objects["a"] == ("bay",)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"objects": {"SKU 77": "crate"}}, "found 'sku 77'; a name cannot hold a space"),
        ({"objects": {"a) (b": "bay"}}, "expected an object's name"),
        ({"objects": {"": "bay"}}, "expected an object's name"),
        ({"objects": {"-": "bay"}}, "expected an object's name"),
        ({"objects": {77: "bay"}}, "as a string, found 77"),
        ({"objects": {"a": "bay", "A": "bay"}}, "are one name in PDDL"),
        ({"objects": {"a": "bays"}}, "did you mean 'bay'"),
        ({"facts": [("in", "sku-77", "a")]}, "object 'sku-77' is not declared"),
        ({"goal": [("in", "SKU-77", "B")]}, "object 'B' is not declared"),
        ({"objects": "abc"}, "objects must be a collection"),
        ({"facts": [("inn", "SKU-77", "a")]}, "in .'inn', 'SKU-77', 'a'.: predicate 'inn' is not"),
        ({"facts": [("in", "a", "a")]}, "'a' has type bay, but 'in' needs type crate"),
        ({"facts": [("in", "sku-77")]}, "takes 2 arguments"),
        ({"facts": [("in", "SKU-77", "")]}, "object '' is not declared"),
        ({"facts": [("in", "sku-77", ["a"])]}, "expected a tuple of names"),
        ({"facts": ["(in sku-77 a)"]}, "expected a tuple of names"),
        ({"facts": [("=", "fuel", "3")]}, "predicate '=' is not declared"),
        ({"facts": {("in", "sku-77", "a"): False}}, "facts must be a collection"),
        ({"values": {("fuell",): 1}}, "did you mean 'fuel'"),
        ({"values": {("fuel",): float("nan")}}, "expected a number"),
        ({"values": {("fuel",): True}}, "expected a number"),
        ({"values": {("fuel",): None}}, "expected a number"),
        ({"values": [1]}, "values must map"),
        ({"goal": [()]}, "expected a tuple of names"),
        ({"goal": [("and",)]}, "predicate 'and' is not declared"),
        ({"goal": ("in", "sku-77", "b")}, "expected a tuple of names"),
        ({"goal": ""}, "too few parts"),
        ({"goal": "(in sku-77 b)) (:init"}, "unbalanced"),
        ({"goal": "(and\n (in sku-77 c))"}, "<goal>:2:13: object 'c' is not declared"),
        ({"metric": "shrink (fuel)"}, "<metric>:1:1: expected 'minimize'"),
    ],
)
def test_data_that_pddl_cannot_hold_is_refused(change, message):
    with pytest.raises(InputError, match=message):
        make_task(DOMAIN, **DATA | change)


def test_leniency_lasts_through_pickling_writing_and_new_problems():
    odd = DATA | {"facts": [("in", "a", "a")]}
    task = pickle.loads(pickle.dumps(make_task(DOMAIN, **odd, lenient=True)))
    assert "needs type crate" in task.warnings[0].message
    assert make_task(task, **odd) == task
    assert parse(write_domain(task.domain), write_problem(task.problem), lenient=True) == folded(
        task
    )
