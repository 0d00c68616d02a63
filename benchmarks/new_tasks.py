"""Reading and judging tasks that are met once, beside Kairos and VAL.

    VAL=/path/to/Validate LEARNING=/path/to/benchmarks python benchmarks/new_tasks.py [LEVEL ...]

LEARNING is a clone of github.com/ipc2023-learning/benchmarks, and needs `kairos-planner`. A LEVEL
is one of the corpus's, or `learning`. Each round has a process of its own, so that no cache has
seen a task before. Exits with 1 if a verdict differs in a way that the corpus does not record.
"""

import gc
import json
import os
import sys
import tempfile
from collections import defaultdict
from functools import partial
from itertools import groupby, zip_longest
from multiprocessing import get_context
from operator import itemgetter
from pathlib import Path
from statistics import mean

from peers import CORPUS, VAL, row, timed, val

import soundplan
from soundplan.domains.catalogue import builtin_domain
from soundplan.pddl.reader import texts as reader

LEARNING = os.environ.get("LEARNING")
IPC = CORPUS / "ipc"


def alone(work, *arguments):
    with get_context("spawn").Pool(1) as pool:
        return pool.apply(work, arguments)


def learning_round():
    """Our seconds and Kairos's for each easy problem but a domain's first, which makes it known."""
    import kairos

    def ours(domain, cases):
        return [soundplan.validate(soundplan.parse(domain, p), plan).valid for p, plan in cases]

    def theirs(domain, cases):
        read = ((kairos.parse_problem(p, domain), kairos.parse_plan(plan)) for p, plan in cases)
        return [kairos.validate(*case).valid for case in read]

    seconds, count = [0, 0], 0
    for plans in sorted(Path(LEARNING).glob("solutions/*/testing/easy")):
        folder = Path(LEARNING, plans.parts[-3])
        first, *cases = [
            ((folder / "testing" / "easy" / f"{plan.stem}.pddl").read_text(), plan.read_text())
            for plan in sorted(plans.glob("*.plan"))
        ]
        text = (folder / "domain.pddl").read_text()
        for side, (judge, domain) in enumerate([(ours, text), (theirs, kairos.parse_domain(text))]):
            judge(domain, [first])
            used, verdicts = timed(partial(judge, domain, cases), 1)
            assert all(verdicts), folder
            seconds[side] += used
        count += len(cases)
    return count, *seconds


def learning():
    count, ours, theirs = map(sum, zip(*[alone(learning_round) for _ in range(5)], strict=True))
    row(f"{count // 5} new problems of known domains", ours / count, "Kairos", theirs / count)


def competition_round(cases):
    """For each case: its level, our seconds, VAL's seconds, and its id if the verdicts differ."""

    def judge(case):
        reader._domains.clear()  # some tasks share a domain
        task = soundplan.load(IPC / case["domain"], IPC / case["problem"])
        return soundplan.validate(task, case["plan"]).valid

    soundplan.validate(soundplan.parse(builtin_domain("ferry").text, WARM_UP), "")  # for imports
    results, level_of = [], itemgetter("level")
    with tempfile.TemporaryDirectory() as scratch:
        for level, (*alike,) in groupby(sorted(cases, key=level_of), level_of):
            gc.collect()  # so that each level pays for its own garbage
            ours = [timed(partial(judge, case), 1) for case in alike]
            for case, (seconds, valid) in zip(alike, ours, strict=True):
                (plan := Path(scratch, "plan")).write_text(case["plan"])
                (verdict,), used = val(IPC / case["domain"], IPC / case["problem"], plan)
                results.append((level, seconds, used, valid != verdict and case["id"]))
    return results


def competition(levels):
    """A task has several plans. The first round takes the first of each task, and so on."""
    tasks, results = defaultdict(list), defaultdict(list)
    for case in map(json.loads, (IPC / "cases.jsonl").read_text().splitlines()):
        if case["level"] in levels or not levels:
            tasks[case["problem"]].append(case)
    for cases in zip_longest(*tasks.values()):
        for level, *result in alone(competition_round, [*filter(None, cases)]):
            results[level].append(result)
    for level, found in sorted(results.items()):
        ours, theirs, _ = zip(*found, strict=True)
        work = f"{len(found)} {level} cases, each in a new domain"
        row(work, mean(ours), "VAL, once a plan", mean(theirs))
    return [differs for found in results.values() for *_, differs in found if differs]


WARM_UP = "(define (problem empty) (:domain ferry) (:init) (:goal (and)))"

if __name__ == "__main__":
    levels = sys.argv[1:]
    if LEARNING and ("learning" in levels or not levels):
        learning()
    if VAL and IPC.is_dir():
        differing = competition(levels)
        print(f"verdicts that differ from VAL's: {', '.join(differing) or 'none'}")
        sys.exit(len(differing) > 1)  # VAL passes one plan in which it takes 1 < 1 to be true
