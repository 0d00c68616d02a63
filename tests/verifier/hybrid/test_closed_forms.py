"""Random PDDL+ tasks whose course is known in closed form."""

import math
from fractions import Fraction
from random import Random

import pytest

from soundplan import validate
from soundplan.pddl.numbers import write_number
from tests.verifier.hybrid.test_hybrid import event, guard, plant, process


def seeds(count):
    return pytest.mark.parametrize("seed", range(count))


def decimal(rng, low, high):
    return round(rng.uniform(low, high), 3)


def ending(parts, time, **values):
    """The fluents after waiting for `time`."""
    verdict = validate(plant(*parts, **values), f"{time}: (idle)", states=True)
    assert verdict.valid
    return {fluent[0]: float(value) for fluent, value in verdict.states[-1].state.values}


def close(number):
    return pytest.approx(number, rel=1e-9, abs=1e-9)


@seeds(60)
def test_an_invariant_on_a_cubic_fails_at_the_first_root_that_breaks_it(seed):
    rng = Random(seed)  # the roots often coincide with each other, and with an end of the step
    a, b, c = roots = sorted(Fraction(rng.randint(0, 6), 3) for _ in range(3))
    length, strict = rng.choice([1, 2, 3]), rng.random() < 0.5
    start = {"x": a * b * c, "y": -(a * b + b * c + a * c), "z": 2 * (a + b + c)}
    task = plant(  # x = (a - t)(b - t)(c - t)
        process("move", "()", x="(y)", y="(z)", z=-6),
        guard(f"({'>' if strict else '>='} (x) 0)"),
        **{name: write_number(value) for name, value in start.items()},
    )
    breaks = [r for r in roots if sum(other <= r for other in roots) % 2 or (strict and r)]
    flaws = validate(task, f"0: (guard) [{length}]").flaws
    assert [flaw.time for flaw in flaws] == [r for r in breaks if r < length][:1]


@seeds(15)
def test_a_ball_bounces_as_often_and_as_high_as_it_should(seed):
    rng = Random(seed)
    height, gravity, keeps = decimal(rng, 1, 50), decimal(rng, 1, 10), decimal(rng, 0.7, 0.99)
    speed = math.sqrt(2 * gravity * height)
    landing, bounces = speed / gravity, 0
    time = round(landing * (1 + keeps) / (1 - keeps) * rng.uniform(0.3, 0.95), 3)
    while landing < time:
        last, speed, bounces = landing, speed * keeps, bounces + 1
        landing += 2 * speed / gravity
    bounce = f"(and (assign (y) (* -{keeps} (y))) (increase (n) 1))"
    parts = process("fall", "()", x="(y)", y=-gravity), event("hit", _LANDS, bounce)
    found = ending(parts, time, x=height)
    assert found["n"] == bounces
    assert found["x"] == close(speed * (time - last) - gravity * (time - last) ** 2 / 2)


@seeds(10)
def test_a_thermostat_cycles_by_newtons_law_of_cooling(seed):
    rng = Random(seed)
    rate, low, high = decimal(rng, 0.05, 2), decimal(rng, 12, 19), decimal(rng, 20, 27)
    heating, cooling = math.log((30 - low) / (30 - high)) / rate, math.log(high / low) / rate
    time = round((heating + cooling) * rng.uniform(0, 15), 3)
    cycles, rest = divmod(time, heating + cooling)
    parts = [
        process("heat", "(not (p))", x=f"(* {rate} 30)"),
        process("cool", "()", x=f"(* -{rate} (x))"),
        event("off", f"(and (not (p)) (>= (x) {high}))", "(p)"),
        event("on", f"(and (p) (< (x) {low}))", "(and (not (p)) (increase (n) 1))"),
    ]
    warm = 30 - (30 - low) * math.exp(-rate * rest)
    found = ending(parts, time, x=low)
    assert found["n"] == cycles
    assert found["x"] == close(warm if rest < heating else high * math.exp(rate * (heating - rest)))


@seeds(10)
def test_no_brief_peak_of_an_oscillation_is_missed(seed):
    rng = Random(seed)
    speed, time, bar = decimal(rng, 0.5, 4), decimal(rng, 1, 15), f"0.{'9' * rng.randint(3, 14)}"
    parts = [
        process("swing", "()", x=f"(* {speed} (y))", y=f"(* -{speed} (x))"),
        event("peak", f"(and (> (x) {bar}) (not (p)))", "(and (p) (increase (n) 1))"),
        event("reset", "(and (< (x) 0) (p))", "(not (p))"),
    ]
    found = ending(parts, time, y=1)
    assert found["n"] == math.ceil((speed * time - math.asin(float(bar))) / math.tau)
    assert found["x"] == close(math.sin(speed * time))


@seeds(8)
def test_rates_that_multiply_and_divide_moving_fluents(seed):
    rng = Random(seed)
    drag, mass, time = decimal(rng, 0.01, 1), decimal(rng, 5, 20), decimal(rng, 0.1, 4.9)
    rates = {"x": f"(- 1 (* {drag} (* (x) (x))))", "y": "(/ 3 (z))", "z": -1}
    found = ending([process("fly", "()", **rates)], time, z=mass)
    assert found["x"] == close(math.tanh(time * math.sqrt(drag)) / math.sqrt(drag))
    assert found["y"] == close(3 * math.log(mass / (mass - time)))


_LANDS = "(and (<= (x) 0) (< (y) 0))"
