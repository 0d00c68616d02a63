"""Singular rates, late terms, limits and chains, each beside its closed form."""

import math
from fractions import Fraction
from random import Random

import pytest

from soundplan import InputError, validate
from tests.tasks import small
from tests.verifier.hybrid.test_closed_forms import decimal, ending, seeds
from tests.verifier.hybrid.test_hybrid import event, first, guard, plant, process


def close(number):
    return pytest.approx(number, rel=1e-10, abs=0)


def watcher(condition):
    return event("watch", f"(and (not (q)) {condition})", "(and (q) (assign (z) (n)))")


CLOCK = process("tick", "()", n=1)


@pytest.mark.parametrize(
    "rate", ["(/ (- (y)) (x))", "(/ 0 (x))", "(* 0 (/ 1 (x)))", "(/ (* (x) (x)) (* (x) (x)))"]
)
def test_no_wait_goes_past_an_instant_at_which_a_rate_has_no_value(rate):
    task = plant(process("burn", "()", x=-1, y=rate), x=10, y=10)
    assert validate(task, "10: (idle)")
    assert first(task, "20: (idle)") == ("effect", None, 10)


@pytest.mark.parametrize("power", [27, 28, 29, 60])
def test_a_polynomial_whose_first_terms_vanish_is_exact(power):
    rate = f"(* {'(n) ' * power} (- 1 (n)))"
    verdict = validate(plant(CLOCK, process("late", "()", x=rate)), "1: (idle)")
    assert verdict.value == Fraction(1, (power + 1) * (power + 2))


@pytest.mark.parametrize("factor", ["(+ 1 (x))", "(/ (* (y) (+ 1 (x))) (y))"])
def test_a_series_whose_first_terms_vanish_is_not_taken_for_zero(factor):
    rate = f"(* {'(n) ' * 28} (- 1 (n)) {factor})"
    found = ending([CLOCK, process("late", "()", x=rate, y="(y)")], 1, y=1)
    assert found["x"] == close(math.expm1(1 / 870))


def test_a_rate_that_is_tiny_at_both_ends_of_a_wait_is_followed_in_between():
    bump = process("bump", "()", x="(^ 2 (- (^ (- (n) 11) 2)))")
    assert ending([CLOCK, bump], 22, x=1)["x"] == close(1 + math.sqrt(math.pi / math.log(2)))


def test_two_series_that_differ_only_late_are_not_taken_for_one():
    rates = {"x": f"(- (* {'(n) ' * 40}) (x))", "y": "(- (y))"}
    task = plant(CLOCK, process("fade", "()", **rates), x=1, y=1, goal="(<= (x) (y))")
    with pytest.raises(InputError, match="too close to call"):
        validate(task, "0.1: (idle)")  # x - y is about 1e-43


@pytest.mark.parametrize("wait", [100, 86400, 10**9])
@pytest.mark.parametrize(
    ("start", "limit", "side"), [(90, 0, ">"), (90, 20, ">"), (1, 293.15, "<")]
)
def test_a_decay_stays_on_its_side_of_its_limit(wait, start, limit, side):
    cool = process("cool", "()", x=f"(/ (- {limit} (x)) 2)")
    task = plant(cool, guard(f"({side} (x) {limit})"), x=start, goal=f"({side} (x) {limit})")
    assert validate(task, f"0: (guard) [{wait}]")
    assert not validate(plant(cool, x=start, goal=f"(= (x) {limit})"), f"{wait}: (idle)")


def test_the_distance_from_a_limit_keeps_its_digits_through_many_steps():
    task = plant(process("cool", "()", x="(- 20.125 (x))"), x=90, metric="(- (x) 20.125)")
    plan = "\n".join(f"{time}: (idle)" for time in range(101))
    assert validate(task, plan).value == close(69.875 * math.exp(-100))


@pytest.mark.parametrize("wait", [40, 86400])
def test_two_tanks_level_out_and_never_meet(wait):
    flow = process("level", "()", x="(* 2 (- (y) (x)))", y="(- (x) (y))")
    task = plant(flow, x=10, y=31, goal="(< (x) (y))", metric="(- (y) 24)")
    assert validate(task, f"{wait}: (idle)").value == close(7 * math.exp(-3 * wait))


def test_a_limit_is_found_for_change_that_is_not_linear_or_that_swings():
    grow = process("grow", "()", x="(* (x) (- 1 (x)))")
    value = validate(plant(grow, x=0.01, metric="(- 1 (x))"), "70: (idle)").value
    assert value == close(99 * math.exp(-70))
    swing, speed = process("swing", "()", x="(y)", y="(- (- 5 (x)) (y))"), math.sqrt(3) / 2
    value = validate(plant(swing, x=10, metric="(- (x) 5)"), "120: (idle)").value
    phase = math.cos(120 * speed) + math.sin(120 * speed) / (2 * speed)
    assert value == pytest.approx(5 * math.exp(-60) * phase, rel=1e-7, abs=0)


@seeds(8)
def test_a_long_wait_misses_no_event(seed):
    rng = Random(seed)
    rate, exponent = decimal(rng, 0.1, 3), rng.randint(5, 300)
    parts = CLOCK, process("fade", "()", x=f"(* -{rate} (x))"), watcher(f"(< (x) 1e-{exponent})")
    assert ending(parts, 86400, x=1)["z"] == close(exponent * math.log(10) / rate)


def test_a_long_wait_misses_no_peak_of_a_sum_of_decays():
    # y = e^(-t/100) - e^(-t/50) peaks at 1/4, and x only makes the strides short.
    flow = process("fade", "()", x="(- (x))", y="(/ (- (z) (* 2 (y))) 100)", z="(/ (z) -100)")
    task = plant(flow, guard("(< (y) 0.2499)"), x=1, z=1)
    assert first(task, "0: (guard) [86400]")[2] == close(-100 * math.log(0.51))


def test_a_fall_with_drag_reaches_a_distance_when_it_should():
    parts = CLOCK, process("fall", "()", x="(- 10 (x))", y="(x)"), watcher("(> (y) 50000)")
    assert ending(parts, 86400)["z"] == close(5001)


def test_a_leap_is_drawn_as_the_curve_that_it_is():
    task = plant(process("fade", "()", x="(/ (x) -2)"), x=90)
    course = validate(task, "100: (idle)", states=True).states.course(("x",))
    assert len(course) > 20
    assert all(x == pytest.approx(90 * math.exp(-t / 2), abs=1) for t, x in course)


def tanks(count, condition=""):
    names = [f"t{number}" for number in range(count)]
    return small(
        "(:predicates (feeds ?a ?b)) (:functions (level ?a)) (:action idle :effect ())"
        f"(:process drain :parameters (?a ?b) :precondition (and (feeds ?a ?b) {condition})"
        " :effect (and (decrease (level ?a) (* #t (level ?a)))"
        "              (increase (level ?b) (* #t (level ?a)))))",
        f"(:objects {' '.join(names)}) (:init"
        + "".join(f"(= (level {name}) {int(name == 't0')})" for name in names)
        + "".join(f"(feeds t{number} t{number + 1})" for number in range(count - 1))
        + f") (:goal (> (level {names[-1]}) 0)) (:metric minimize (level {names[-2]}))",
    )


@pytest.mark.parametrize(
    ("count", "wait", "condition"), [(31, 1, "(> (level ?a) 0)"), (100, 100, "")]
)
def test_a_chain_of_tanks_holds_poissons_distribution(count, wait, condition):
    verdict = validate(tanks(count, condition), f"{wait}: (idle)")
    assert verdict.value == close(wait ** (count - 2) / math.factorial(count - 2) * math.exp(-wait))


_RATES = ["1", "-1", "(y)", "(- (x))", "(- 2 (y))", "(n)", "(/ (- 3 (x)) 2)"]
_RATES += ["(/ (- (n) 2) (- (n) 2))", "(* (^ (n) 30) (- 1 (n)) 1e-20)"]
_RATES += ["(abs (- (n) 2))", "(cos (n))"]


def _comparison(rng):
    side = rng.choice(["(x)", "(y)", "(- (x) (y))", "(n)"])
    return f"({rng.choice(['<', '<=', '>=', '>'])} {side} {rng.randint(-1, 4)})"


def _outcome(task, plan):
    try:
        verdict = validate(task, plan)
    except InputError:
        return None
    return [(flaw.kind, flaw.step) for flaw in verdict.flaws]


def test_an_event_that_only_watches_never_changes_a_verdict():
    outcomes = []
    for rng in map(Random, range(40)):
        parts = [CLOCK, process("move", "()", x=rng.choice(_RATES), y=rng.choice(_RATES))]
        parts.append(guard(rng.choice(["(and)", _comparison(rng)])))
        start = {"x": rng.randint(1, 3), "y": rng.randint(1, 3), "goal": _comparison(rng)}
        watch = event("watch", f"(and (not (q)) {_comparison(rng)})", "(q)")
        plan = f"0: (guard) [{rng.choice([1, 2, 3, 7])}]"
        pair = [_outcome(plant(*parts, *more, **start), plan) for more in ([], [watch])]
        if None not in pair:
            assert pair[0] == pair[1], (parts, start, watch, plan)
            outcomes.append(bool(pair[0]))
    assert min(outcomes.count(True), outcomes.count(False)) >= 8
