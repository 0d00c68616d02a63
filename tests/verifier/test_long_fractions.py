"""Where exact fractions grow too long, a run goes on with error bounds."""

import operator
from decimal import Context, Decimal, localcontext
from fractions import Fraction
from random import Random

import pytest

from soundplan import InputError, validate
from soundplan.semantics.intervals import enclose
from tests.tasks import small

GROWTH = "(increase (x) (* 0.1 (x) (- 1 (x))))"
CHAOS = "(assign (x) (* 4 (x) (- 1 (x))))"


def task_of(effect, goal, more=""):
    return small(
        f"(:functions (x) (y)) (:action go :effect {effect}) {more}",
        f"(:init (= (x) 0.01) (= (y) 0)) (:goal {goal}) (:metric minimize (x))",
    )


def iterated(step, count):
    with localcontext(Context(prec=3000)):
        x = Decimal("0.01")
        for _ in range(count):
            x = step(x)
    return float(x)


@pytest.mark.parametrize("count", [20, 1000])
def test_logistic_growth_gets_a_verdict_and_a_value(count):
    plan, expected = "(go)\n" * count, iterated(lambda x: x + x * (1 - x) / 10, count)
    verdict = validate(task_of(GROWTH, "(>= (x) 0.04)"), plan)
    assert float(verdict.value) == pytest.approx(expected, rel=1e-13)
    failed = validate(task_of(GROWTH, "(>= (x) 1)"), plan, states=True)
    assert "(x) is about" in str(failed.flaws[0])
    assert dict(failed.states[-1].state.values)["x",] == verdict.value


def test_it_does_so_beside_a_process():
    process = "(:process p :effect (increase (y) (* #t (x))))"
    plan = "".join(f"{time}: (go)\n" for time in range(1, 21))
    assert validate(task_of(GROWTH, "(and (>= (x) 0.04) (> (y) 0.5))", process), plan)
    assert not validate(task_of(GROWTH, "(>= (x) 0.07)", process), plan)


@pytest.mark.parametrize("count", [150, 400])
def test_a_chaotic_map_is_followed_for_as_long_as_its_bounds_allow(count):
    expected = iterated(lambda x: 4 * x * (1 - x), count)
    goal = f"(and (> (x) {expected - 1e-9:.12f}) (< (x) {expected + 1e-9:.12f}))"
    assert validate(task_of(CHAOS, goal), "(go)\n" * count)


def test_a_number_that_is_lost_is_refused_only_if_it_is_compared():
    plan = "(go)\n" * 1800
    verdict = validate(task_of(CHAOS, "(= (y) 0)"), plan)
    assert (verdict.valid, verdict.value) == (True, None)
    with pytest.raises(InputError, match=r"cannot show \(x\)"):
        validate(task_of(CHAOS, "(= (y) 0)"), plan, states=True)
    with pytest.raises(InputError, match="too close to call"):
        validate(task_of(CHAOS, "(> (x) 0.5)"), plan)


def test_sides_that_agree_to_the_last_digit_are_too_close_to_call():
    copy = "(:action copy :effect (assign (y) (x)))"
    assert validate(task_of(GROWTH, "(= (x) (y))", copy), "(go)\n" * 20 + "(copy)")
    with pytest.raises(InputError, match="too close to call"):
        validate(task_of(GROWTH, "(< (x) (/ (* 3 (x)) 3))"), "(go)\n" * 20)


def test_the_bounds_hold_the_exact_result():
    rng = Random(0)
    for _ in range(40):
        bounds = enclose(exact := Fraction(rng.randint(1, 99), 101))
        for _ in range(8):
            other = Fraction(rng.choice([-1, 1]) * rng.randint(1, 99), 103)
            apply = rng.choice([operator.add, operator.sub, operator.mul, operator.truediv])
            order = rng.choice([1, -1])
            exact, bounds = (apply(*[one, other][::order]) for one in (exact, bounds))
            assert bounds.low <= exact <= bounds.high
            assert exact - Fraction(1, 10**900) < bounds < exact + Fraction(1, 10**900)
