"""What `Guard.check` allows, and what it says when it does not."""

import enum
import json
import logging
import random
from decimal import Decimal
from fractions import Fraction
from itertools import product
from random import Random

import pytest

from soundplan import InputError
from soundplan.guard import Guard, State
from soundplan.pddl import write_domain
from soundplan.pddl.features import unconstrained
from soundplan.verifier import step_flaws
from tests.guard.shop import POLICY, TOO_MUCH, Shop
from tests.random_tasks import RICH, random_task
from tests.tasks import domain_text


def check(body, state, name="go", **arguments):
    return Guard(domain_text(body), lambda *_: state).check(name, **arguments)


@pytest.mark.parametrize("order", ["#W 1", 7, "", "?u", "paid", "a) (b", "ünï\n;", "-"])
def test_any_string_or_integer_is_an_id(order):
    guard = Shop(order).guard()
    assert guard.check("refund", order=order, amount=1).allowed
    assert guard.check("refund", order=order, amount=100).reasons == (TOO_MUCH,)


@pytest.mark.parametrize("other", ["ch_Ab3", "ch_ab3", "ch_aB3 ", "ch-aB3"])
def test_another_spelling_is_another_object(other):
    decision = Shop("ch_aB3").guard().check("refund", order=other, amount=1)
    assert decision.reasons[0] == "Only a paid order can be refunded."


def test_an_integer_is_the_id_that_its_digits_spell_whichever_table_it_is_from():
    shop = Shop(7)
    assert shop.guard().check("refund", order="7", amount=1)
    shop.facts.append(("disputed", "7", 7))
    assert shop.guard().check("refund", order=7, amount=1).reasons == (
        "A disputed order cannot be refunded.",
    )


@pytest.mark.parametrize("balance", [Decimal("0.30"), 0.3, Fraction(3, 10)])
def test_money_is_exact(balance):
    guard = Shop(balance=balance).guard()
    assert all(guard.check("refund", order="#W 1", amount=a) for a in (0.3, Decimal("0.3")))
    for more in (0.1 + 0.2, Decimal("0.300000000000000000000000000000000001")):
        assert not guard.check("refund", order="#W 1", amount=more)


def test_a_condition_without_a_sentence_is_shown_as_it_is():
    (reason,) = Shop().guard().check("refund", order="#W 1", amount=-5).reasons
    assert reason == "the call needs (> (amount) 0), but (amount) is -5"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"order": "#W 1"}, "(amount) is undefined"),
        ({"amount": 1}, "needs the argument 'order'"),
        *(({"order": bad, "amount": 1}, "an id is") for bad in (None, True, 1.0, ["#W 1"])),
        *(
            ({"order": "#W 1", "amount": bad}, "finite number")
            for bad in (None, True, "1", float("nan"), float("inf"), Decimal("sNaN"), 1j)
        ),
        ({"order": "#W 1", "amount": Decimal("1e999999999")}, "limit"),
        ({"order": "#W 1", "amount": 1, "force": 1}, "no argument 'force'"),
        ({"order": "#W 1", "amount": 1, "Amount": 1}, "given twice"),
        ({"order": "#W 1", "amount": 1, "daily_limit": 10**6}, "so a call cannot"),
        ({"order": "#W 1", "amount": 1, "name": 1, "self": 1}, "no argument"),
    ],
)
def test_a_bad_call_is_refused(arguments, words):
    decision = Shop().guard().check("refund", **arguments)
    assert not decision.allowed
    assert words in " ".join(decision.reasons)
    assert json.dumps(decision.to_json(), allow_nan=False)


@pytest.mark.parametrize("name", ["refnd", None, 3])
def test_an_unknown_action_is_refused(name):
    assert "has no action" in Shop().guard().check(name).reasons[0]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda shop: shop.values.pop("daily_limit"), "(daily-limit) is undefined"),
        (lambda shop: shop.values.update(daily_limit=None), "finite number"),
        (lambda shop: shop.values.update(daily_limit=float("nan")), "finite number"),
        (lambda shop: shop.values.update({"daily-limit": 1}), "two different values"),
        (lambda shop: shop.facts.append(("dispute", "#W 1", "u")), "did you mean 'disputed'"),
        (lambda shop: shop.facts.append(("disputed", "#W 1")), "takes 2 ids"),
        (lambda shop: shop.facts.append(("disputed", "#W 1", None)), "an id is"),
        (lambda shop: shop.facts.append(("is-large",)), "no basic predicate"),
        (lambda shop: shop.facts.append("paid"), "expected a tuple"),
        (lambda shop: setattr(shop, "facts", {("paid", "#W 1"): False}), "collection of tuples"),
        (lambda shop: setattr(shop, "values", None), "could not be checked"),
    ],
)
def test_the_state_is_read_afresh_and_a_bad_one_refuses(change, words):
    guard = (shop := Shop()).guard()
    assert guard.check("refund", order="#W 1", amount=1)
    change(shop)
    assert words in " ".join(guard.check("refund", order="#W 1", amount=1).reasons)


def test_a_state_that_raises_refuses_and_only_the_log_says_why(caplog):
    def state(name, arguments):
        raise ConnectionError("password=hunter2")

    seen = []
    with caplog.at_level(logging.INFO, "soundplan.guard"):
        decision = Guard(POLICY, state, on_decision=seen.append).check("refund", order=1, amount=1)
    assert decision.reasons == ("the call could not be checked (ConnectionError)",)
    assert (seen, type(decision.error)) == ([decision], ConnectionError)
    assert "hunter2" in caplog.text
    assert not Guard(POLICY, lambda *_: None).check("refund", order=1, amount=1)


def test_the_state_after_a_call_must_keep_the_constraints_and_have_its_numbers():
    body = """(:functions (balance) (amount) (fee))
      (:constraints
        ; No overdraft.
        (always (>= (balance) 0)))
      (:action go :effect (decrease (balance) (+ (amount) (fee))))"""
    state = State((), {"balance": 10, "fee": 1})
    assert check(body, state, amount=9)
    assert check(body, state, amount=10).reasons == ("No overdraft.",)
    assert "has no value" in check(body, State((), {"balance": 10}), amount=1).reasons[0]


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("(:predicates (p)) (:constraints (at-most-once (p)))", "history"),
        ("(:durative-action go :duration (= ?duration 1))", "durative"),
        ("(:action a-b) (:action a_b)", "differ only"),
    ],
)
def test_a_policy_that_cannot_be_held_is_refused(body, words):
    with pytest.raises(InputError, match=words):
        Guard(domain_text(body), print)


class Status(enum.StrEnum):
    OPEN = "Open"
    SHUT = "shut"


def test_a_constant_is_spelled_as_the_policy_spells_it():
    body = """(:types status) (:constants Open shut - status)
      (:functions (status ?x) - status (wanted) - status)
      (:action go :parameters (?x)
        :precondition (and (not (= (status ?x) Open)) (= (wanted) Open)))"""

    def reasons(status, wanted=Status.OPEN):
        values = {("status", 1): status} if status else {}
        return check(body, State((), values), x=1, wanted=wanted).reasons

    assert not reasons("shut")
    assert all(map(reasons, [Status.OPEN, None]))
    assert reasons("shut", "shut")
    assert "spells 'OPEN' as 'Open'" in reasons("OPEN")[0]


def test_an_object_whose_type_is_in_doubt_cannot_hide_from_a_quantifier():
    body = """(:types order user) (:predicates (flagged ?x) (known ?u - user) (open ?o - order))
      (:action go :precondition (not (exists (?o - order) (flagged ?o))))"""
    assert "does not tell" in check(body, State([("flagged", "x")])).reasons[0]
    assert check(body, State([("flagged", "x"), ("known", "x")]))
    assert not check(body, State([("flagged", "x"), ("open", "x")]))


def test_a_condition_borrows_the_sentences_of_its_alternatives_and_rules():
    body = """(:predicates (a) (b) (c))
      ; C needs A.
      (:derived (c) (a))
      (:action go :precondition
        (or
          ; B would do.
          (b)
          (c)))"""
    assert check(body, State(())).reasons == ("B would do. C needs A.",)


@pytest.mark.parametrize("seed", range(12))
def test_the_guard_allows_what_the_verifier_allows(seed):
    rng = Random(seed)
    task = unconstrained(random_task(rng, RICH))
    kinds = {types[0] for types in task.objects.values()}
    marks = "".join(f"(is-{kind} ?x - {kind})" for kind in kinds)
    text = write_domain(task.domain).replace("(:predicates", f"(:predicates {marks}")
    typed = {(f"is-{types[0]}", name) for name, types in task.objects.items()}

    def ground(signatures):
        return [
            (name, *objects)
            for name, parameters in signatures
            if name not in task.domain.derived
            for objects in product(*(task.members(types) for _, types in parameters))
        ]

    guard = Guard(text, lambda *_: State(state.facts | typed, state.values))
    for _ in range(4):
        facts = {fact for fact in ground(task.predicates) if rng.random() < 0.5}
        values = {(f, rng.randint(0, 2)) for f in ground(task.functions) if rng.random() < 0.8}
        state = State(frozenset(facts), frozenset(values))
        for name, *objects in ground(task.actions):
            keywords = [variable[1:] for variable, _ in dict(task.actions)[name]]
            decision = guard.check(name, **dict(zip(keywords, objects, strict=True)))
            if decision.error:  # facts cannot say that an object is of no narrower type
                assert "does not tell" in decision.reasons[0]
            else:
                assert decision.allowed == (not step_flaws(task, state, (name, *objects)))


def test_a_rule_that_reads_a_missing_object_refuses_even_when_negated():
    body = """(:constants c d) (:functions (f) - object) (:predicates (p) (q))
        (:derived (p) (= (f) c)) (:derived (q) (p)) (:action go :precondition (not (q)))"""
    assert not check(body, State([], {})).allowed
    assert check(body, State([], {("f",): "d"})).allowed


def test_a_guard_that_has_judged_other_calls_judges_as_a_new_one_does():
    policy = """(define (domain d) (:requirements :adl :fluents) (:types user)
      (:predicates (known ?u - user) (trusts ?u ?v - user)) (:functions (debt ?u - user))
      (:action pay :parameters (?to - user)
        :precondition (forall (?u - user) (and (known ?u) (not (trusts ?u ?to))))))"""
    rng, facts, values = random.Random(0), {("known", "a")}, {}

    def state(name, arguments):
        return State(facts, values)

    used, answers = Guard(policy, state), set()
    for _ in range(80):
        facts ^= rng.choice([set(), set(), {("known", "b")}, {("trusts", "a", "a")}])
        values = rng.choice([values, values, {}, {("debt", "b"): 1}])
        to = rng.choice("aab")
        answers.add(allowed := used.check("pay", to=to).allowed)
        assert allowed == Guard(policy, state).check("pay", to=to).allowed
    assert answers == {True, False}


LIMITED = "(:functions (amount) (limit)) (:action go :precondition (<= (amount) (limit)) {})"


def test_a_call_cannot_give_a_limit_that_has_gone_missing():
    values = {("limit",): 5}
    guard = Guard(domain_text(LIMITED.format("")), lambda *_: State([], values))
    assert guard.check("go", amount=5).allowed
    values.clear()
    (reason,) = guard.check("go", amount=6, limit=9).reasons
    assert "only the state may give (limit)" in reason


def test_a_call_cannot_give_a_value_that_an_effect_changes():
    body = LIMITED.format(":effect (decrease (limit) (amount))")
    assert check(body, State([], {("limit",): 9}), amount=6).allowed
    assert not check(body, State([], {}), amount=6, limit=9).allowed
