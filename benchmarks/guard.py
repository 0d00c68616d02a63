"""The CPU time of `Guard.check` beside that of `step_flaws`, on the same states and step.

    python benchmarks/guard.py

`fresh` gives each a state in plain collections with floats, as data that is read afresh comes,
and one fact differs from the last call's. `frozen` gives each the same facts every time, in frozen
sets with exact numbers.
It exits with 1 if a check on 100 facts takes more than 3 times as long as `step_flaws`, or
if its time per fact is over 3 times as long on 100,000.
"""

import sys
import time
import timeit
from fractions import Fraction
from itertools import cycle, product

from soundplan.guard import Guard
from soundplan.pddl import make_task
from soundplan.verifier import State, step_flaws

POLICY = """(define (domain shop) (:requirements :adl :fluents) (:types order user)
  (:predicates (paid ?o - order) (owns ?u - user ?o - order) (banned ?u - user))
  (:functions (balance ?o - order) (amount))
  (:action refund :parameters (?order - order)
    :precondition (and (paid ?order) (<= (amount) (balance ?order)) {})
    :effect (decrease (balance ?order) (amount))))"""
RULES = {
    "plain": "",
    "quantified": "(forall (?u - user) (imply (owns ?u ?order) (not (banned ?u))))",
}


def seconds(work, size):
    number = max(10_000 // size, 1)
    return min(timeit.repeat(work, timer=time.process_time, number=number, repeat=5)) / number


def measure(rule, size, frozen):
    """A state of `size` facts has a number for each tenth of them."""
    orders, domain = range(size // 2), POLICY.format(rule)
    facts = [fact for n in orders for fact in (("paid", f"o{n}"), ("owns", f"u{n}", f"o{n}"))]
    values = {("balance", f"o{n}"): 99.99 for n in range(size // 10)}
    objects = {f"o{n}": "order" for n in orders} | {f"u{n}": "user" for n in orders}
    task = make_task(domain, objects=objects, facts=facts, goal=[])
    exact = {(fluent, Fraction(str(value))) for fluent, value in values.items()}
    changing = cycle([facts, facts[:-1]])

    def state(*more):
        if frozen:
            return State(frozenset(facts), frozenset(exact.union(more)))
        return State(next(changing), values | dict(more))

    guard = Guard(domain, lambda name, arguments: state())

    def check():
        assert guard.check("refund", order="o1", amount=80)

    def step():
        assert not step_flaws(task, state((("amount",), 80)), ("refund", "o1"))

    return seconds(check, size), seconds(step, size)


def main():
    missed = False
    print("policy      state     facts   check µs  step_flaws µs  ratio")
    for (name, rule), kind in product(RULES.items(), ("fresh", "frozen")):
        times = {n: measure(rule, n, kind == "frozen") for n in (100, 1_000, 10_000, 100_000)}
        for size, (check, step) in times.items():
            figures = f"{check * 1e6:10,.0f} {step * 1e6:14,.0f} {check / step:6.2f}"
            print(f"{name:11} {kind:7} {size:7,} {figures}")
        (small, step), (large, _) = times[100], times[100_000]
        missed |= small > 3 * step or large > 3000 * small
    return missed


if __name__ == "__main__":
    sys.exit(main())
