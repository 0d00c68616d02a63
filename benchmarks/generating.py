"""The figures of docs/generating.md.

python benchmarks/generating.py distinct        the time and memory of --distinct
python benchmarks/generating.py folders [COUNT] fresh problems from each competition task
python benchmarks/generating.py novel           the baselines on made-up domains
"""

import json
import sys
import tracemalloc
from pathlib import Path
from statistics import median
from time import process_time

from soundplan import Budget, InputError, solve, validate
from soundplan.domains import generate, load_suite
from soundplan.modulo import Baseline
from soundplan.pddl.trees import conjuncts

IPC = Path(__file__).resolve().parents[2] / "shared" / "corpus" / "ipc"


def distinct():
    def blocks(count, distinct):
        return generate("blocksworld", size=8, count=count, distinct=distinct, optimal=False)

    blocks(10, True)  # imports and compiles
    seconds = {}
    for flag in (False, True):
        began = process_time()
        blocks(10_000, flag)
        seconds[flag] = process_time() - began
    print(f"10,000 problems: {seconds[False]:.1f} s, and {seconds[True]:.1f} s with --distinct")
    print(f"ratio {seconds[True] / seconds[False]:.2f} (target: at most 5)")
    each = []
    for count in (1_000, 10_000):
        tracemalloc.start()
        blocks(count, True)
        each.append(tracemalloc.get_traced_memory()[1] / count)
        tracemalloc.stop()
        print(f"{count:,} distinct problems: {each[-1] / 1000:.1f} kB each at the peak")
    return seconds[True] <= 5 * seconds[False] and each[1] <= 1.25 * each[0]


def folders(count="5", *only):
    cases = map(json.loads, (IPC / "cases.jsonl").read_text().splitlines())
    paths = {
        (IPC / c["domain"]).parent for c in cases if c["level"] not in ("temporal", "constraints")
    }
    paths = sorted(path for path in paths if not only or any(word in path.name for word in only))
    seconds, whole = [], 0
    for path in paths:
        began = process_time()
        try:
            suite = generate(path, count=int(count), optimal=False)
        except InputError as error:
            print(f"{path.name:50} {process_time() - began:5.1f} s  {error}", flush=True)
            continue
        seconds.append(process_time() - began)
        tasks = {name: suite.task(name) for name in suite.problems}
        assert all(validate(task, suite.plans[name]) for name, task in tasks.items())
        own = len(conjuncts(load_suite(path).task("problem").problem.goal))
        parts = [len(conjuncts(task.problem.goal)) for task in tasks.values()]
        whole += parts.count(own)
        steps = [len(plan) for plan in suite.plans.values()]
        print(
            f"{path.name:50} {seconds[-1]:5.1f} s  goals of {own}: {parts}, steps {steps}",
            flush=True,
        )
    print(f"{len(seconds)} of {len(paths)} tasks gave {count} problems (target: 90%)")
    print(f"median {median(seconds):.1f} s, at most {max(seconds):.0f} s")
    print(f"{whole} of {len(seconds) * int(count)} goals have as many parts as the task's own")
    return len(seconds) >= 0.9 * len(paths)


def novel():
    runs = {(name, calls): 0 for name in ("subgoal", "random") for calls in (1, 10)}
    seconds = []
    for seed in range(20):
        began = process_time()
        suite = generate("novel", seed=seed, count=14)
        seconds.append(process_time() - began)
        for problem in suite.problems:
            for name, calls in runs:
                result = solve(suite.task(problem), Baseline(name), budget=Budget(calls=calls))
                runs[name, calls] += result.outcome == "solved"
    print(f"a domain and 14 problems: median {median(seconds):.1f} s, at most {max(seconds):.1f} s")
    for (name, calls), solved in runs.items():
        print(f"baseline:{name}, {calls} calls: {solved} of {20 * 14}")
    return True


if __name__ == "__main__":
    figures = {"distinct": distinct, "folders": folders, "novel": novel}
    if len(sys.argv) < 2 or sys.argv[1] not in figures:
        sys.exit(__doc__)
    sys.exit(not figures[sys.argv[1]](*sys.argv[2:]))
