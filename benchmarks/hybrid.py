"""PDDL+ plans beside VAL: how long a verdict takes, and where the verdicts differ.

    VAL=/path/to/Validate python benchmarks/hybrid.py
    VAL=/path/to/Validate python benchmarks/hybrid.py DOMAIN PROBLEM PLAN [DOMAIN PROBLEM PLAN]...

The first form times the corpus: reading a task afresh and judging one plan, beside a process of VAL
that does the same. It exits with 1 if that takes more than 3 times as long over all. The second
compares verdicts on plans of your own, which may be the whole output of ENHSP.
"""

import json
import sys
import tempfile
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path

from peers import CORPUS, VAL, timed, val

import soundplan
from soundplan.pddl.plans import read_plan, write_plan
from soundplan.pddl.reader import texts


def judge(domain, problem, plan):
    texts._domains.clear()
    return soundplan.validate(soundplan.load(domain, problem), plan)


def speed(scratch):
    folder, times = CORPUS / "pddl-plus", defaultdict(list)
    for case in map(json.loads, (folder / "cases.jsonl").read_text("utf-8").splitlines()):
        task = folder / case["domain"], folder / case["problem"]
        scratch.write_text(case["plan"], encoding="utf-8")
        ours, _ = timed(partial(judge, *task, case["plan"]))
        theirs = min(val(*task, scratch)[1] for _ in range(3))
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
    if not VAL:
        sys.exit("set VAL to the path of VAL's Validate program")
    with tempfile.TemporaryDirectory() as temporary:
        file = Path(temporary, "plan")
        sys.exit(verdicts(file, sys.argv[1:]) if sys.argv[1:] else speed(file))
