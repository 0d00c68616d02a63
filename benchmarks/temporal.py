"""Where soundplan and VAL differ on seeded random temporal plans.

    VAL=/path/to/Validate python benchmarks/temporal.py [COUNT]

It counts the differences by who passes the plan, and by the constraint or the flaw.
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path
from random import Random

from peers import val

import soundplan

ATOMS = ["(p)", "(q)", "(r)"]
REQUIREMENTS = (
    ":fluents :durative-actions :negative-preconditions :constraints :timed-initial-literals"
)
CONSTRAINTS = [
    *[""] * 8,
    "(hold-after {time} {a})",
    "(hold-during {time} {later} {a})",
    "(within {time} {a})",
    "(always {a})",
    "(sometime {a})",
    "(at-most-once {a})",
    "(sometime-after {a} {b})",
    "(sometime-before {a} {b})",
    "(always-within {time} {a} {b})",
]


def case(rng):
    """A domain, a problem and a plan, with the problem's constraint."""

    def literal():
        return rng.choice(["{}", "{}", "(not {})"]).format(rng.choice(ATOMS))

    def either(operators, numbers):
        numeric = f"({rng.choice(operators)} (x) {rng.choice(numbers)})"
        return literal() if rng.random() < 0.75 else numeric

    def parts(moments, share, *choices):
        return " ".join(f"({at} {either(*choices)})" for at in moments if rng.random() < share)

    tests, updates = (["<", ">="], [1.5, 2.5, 3.5]), (["increase", "decrease", "assign"], [1, 2])
    durations = [rng.choice([0, 1, 1, 2, 2, 3]) for _ in range(3)]
    actions = [
        f"(:durative-action d{n} :parameters () :duration (= ?duration {duration})"
        f" :condition (and {parts(['at start', 'over all', 'at end'], 0.25, *tests)})"
        f" :effect (and {parts(['at start', 'at end'], 0.7, *updates)}))"
        for n, duration in enumerate(durations)
    ]
    domain = (
        f"(define (domain d) (:requirements {REQUIREMENTS}) (:predicates {' '.join(ATOMS)})"
        f" (:functions (x)) {' '.join(actions)} (:action now :parameters ()"
        f" :precondition (and {either(*tests)}) :effect (and {either(*updates)})))"
    )
    time = rng.randint(0, 4)
    words = {"time": time, "later": time + rng.randint(1, 3), "a": literal(), "b": literal()}
    constraint = rng.choice(CONSTRAINTS).format(**words)
    init = [atom for atom in ATOMS if rng.random() < 0.5]
    init += [f"(at {rng.randint(1, 7)} {literal()})"] * (rng.random() < 0.25)
    problem = (
        f"(define (problem p) (:domain d) (:init (= (x) 2) {' '.join(init)})"
        f" (:goal (and {rng.choice(['', literal()])}))"
        f" {constraint and f'(:constraints {constraint})'})"
    )
    steps = ["(now)", *(f"(d{n}) [{duration}]" for n, duration in enumerate(durations))]
    times = sorted(rng.randint(2, 8) / 2 for _ in range(rng.randint(1, 3)))
    plan = "".join(f"{time}: {rng.choice(steps)}\n" for time in times)
    return domain, problem, plan, constraint[1:].partition(" ")[0]


def main(count=2500):
    found = Counter()
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, name) for name in ("domain", "problem", "plan")]
        for seed in range(int(count)):
            *texts, constraint = case(Random(seed))
            for file, text in zip(files, texts, strict=True):
                file.write_text(text)
            verdict = soundplan.validate(soundplan.parse(*texts[:2]), texts[2])
            if [verdict.valid] == val(*files)[0]:
                found[f"both {'pass' if verdict else 'fail'}"] += 1
            elif verdict:
                found[f"only soundplan passes: {constraint or 'no constraint'}"] += 1
            else:
                kind = verdict.flaws[0].kind
                found[f"only VAL passes: {constraint if kind == 'constraint' else kind}"] += 1
    for what, number in sorted(found.items()):
        print(f"{number:6,}  {what}")


if __name__ == "__main__":
    main(*sys.argv[1:])
