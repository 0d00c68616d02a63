"""PDDL+ plans: how long a verdict takes, and where the verdicts differ from VAL's.

    python benchmarks/hybrid.py
    VAL=/path/to/Validate python benchmarks/hybrid.py DOMAIN PROBLEM PLAN [DOMAIN PROBLEM PLAN]...

The first form times long waits, and exits with 1 if ten times the wait costs more than ten times
the time. With VAL set it also times the corpus: reading a task afresh and judging one plan, beside
a process of VAL that does the same. It exits with 1 if that takes more than 3 times as long over
all. The second form compares verdicts on plans of your own, which may be ENHSP's whole output.
"""

import json
import math
import sys
import tempfile
from collections import Counter, defaultdict
from functools import partial
from itertools import pairwise
from pathlib import Path

from peers import CORPUS, VAL, timed, val

import soundplan
from soundplan.pddl.plans import read_plan, write_plan
from soundplan.pddl.reader import texts


def judge(domain, problem, plan):
    texts._domains.clear()
    return soundplan.validate(soundplan.load(domain, problem), plan)


def tanks(count):
    """Each tank drains into the next at half its level, and the last drains away."""
    names = [f"t{number}" for number in range(count)]
    flow = "(* #t (/ (level ?a) 2))"
    domain = f"""(define (domain tanks) (:requirements :fluents :time)
      (:predicates (feeds ?a ?b)) (:functions (level ?a))
      (:process drain :parameters (?a) :effect (decrease (level ?a) {flow}))
      (:process fill :parameters (?a ?b) :precondition (feeds ?a ?b)
        :effect (increase (level ?b) {flow})))"""
    levels = [f"(= (level {name}) {90 * (name == 't0')})" for name in names]
    pipes = [f"(feeds {a} {b})" for a, b in pairwise(names)]
    problem = f"""(define (problem chain) (:domain tanks) (:objects {" ".join(names)})
      (:init {" ".join(levels + pipes)})
      (:goal (> (level {names[-1]}) 0)) (:metric minimize (level {names[-1]})))"""
    return soundplan.parse(domain, problem)


def waits():
    """The last level is 90 times a probability of Poisson's, which each verdict must give."""
    too_slow = False
    for name, count, ends in (
        ("decay", 1, (864, 8640, 86400)),
        ("100 tanks", 100, (2, 20, 200, 2000)),
    ):
        times = []
        for end in ends:
            seconds, verdict = timed(partial(soundplan.validate, tanks(count), f"{end}: @PlanEND"))
            level = 90 * math.exp((count - 1) * math.log(end / 2) - end / 2 - math.lgamma(count))
            assert math.isclose(verdict.value, level), (verdict, level)
            print(f"{name:14}wait {end:6,} {1000 * seconds:8.1f} ms")
            times.append(seconds)
        too_slow |= any(longer > 10 * shorter for shorter, longer in pairwise(times))
    return too_slow


def speed(scratch):
    folder, times = CORPUS / "pddl-plus", defaultdict(list)
    for case in map(json.loads, (folder / "cases.jsonl").read_text("utf-8").splitlines()):
        task = folder / case["domain"], folder / case["problem"]
        scratch.write_text(case["plan"], encoding="utf-8")
        ours, _ = timed(partial(judge, *task, case["plan"]), 1)
        theirs = val(*task, scratch)[1]
        for name in (case["id"].partition("/")[0], "all"):
            times[name].append((ours, theirs))
    for name in sorted(times, key="all".__eq__):
        ours, theirs = (1000 * sum(side) / len(side) for side in zip(*times[name], strict=True))
        print(f"{name:14}{len(times[name]):3} plans {ours:6.1f} ms, VAL {theirs:5.1f} ms", end="")
        print(f"{ours / theirs:6.2f} times as long")
    return ours > 3 * theirs


def verdicts(scratch, paths):
    """VAL gets the steps alone, since it reads neither ENHSP's log nor its waiting lines."""
    counts = Counter()
    for domain, problem, plan in zip(paths[::3], paths[1::3], paths[2::3], strict=True):
        text = Path(plan).read_text("utf-8")
        scratch.write_text(write_plan(read_plan(text)), encoding="utf-8")
        theirs = "valid" if val(domain, problem, scratch)[0][0] else "invalid"
        try:
            flaws = judge(domain, problem, text).flaws
            ours, why = ("invalid", flaws[0]) if flaws else ("valid", "")
        except soundplan.InputError as error:
            ours, why = "refused", error
        counts[ours, theirs] += 1
        if ours != theirs:
            print(f"{plan}: {ours}, but {theirs} for VAL. {why}")
    for (ours, theirs), count in sorted(counts.items()):
        print(f"{count:4} {ours} here and {theirs} for VAL")


if __name__ == "__main__":
    if sys.argv[1:] and not VAL:
        sys.exit("set VAL to the path of VAL's Validate program")
    with tempfile.TemporaryDirectory() as temporary:
        file = Path(temporary, "plan")
        if sys.argv[1:]:
            sys.exit(verdicts(file, sys.argv[1:]))
        sys.exit(waits() | bool(VAL and speed(file)))
