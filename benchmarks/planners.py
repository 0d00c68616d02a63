"""How many competition tasks the built-in planner solves in equal time, beside its peers.

    pip install pyperplan up-fast-downward
    python benchmarks/planners.py [SECONDS [OTHER_CHECKOUT]]
    python benchmarks/planners.py learning BENCHMARKS [SECONDS [PROBLEM ...]]

Each run has that much processor time (2 s by default), from reading the files to the plan.
pyperplan runs A* with LM-cut and greedy search with FF. Another checkout of soundplan, such as a
release, runs as a third planner. Exits with 1 if two optimal plans differ in cost.

`learning` takes a checkout of ipc2023-learning/benchmarks. It gives 5 s for each of 50 tasks to the
built-in planner and to Fast Downward's `lama-first`, and counts a process's start-up and children.
"""

import json
import os
import signal
import subprocess
import sys
import tempfile
from collections import Counter
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from peers import CORPUS, SOUNDPLAN, timed

LEVELS = ("strips", "costs", "adl", "derived", "numeric")


def soundplan_planner():
    import soundplan
    from soundplan.planner import find_plan

    def plan(domain, problem, optimal):
        task = soundplan.load(domain, problem)
        steps = find_plan(task, optimal=optimal, seconds=None).plan
        return steps and float(soundplan.validate(task, steps).value)

    return plan


def pyperplan_planner():
    from pyperplan.planner import HEURISTICS, SEARCHES, search_plan

    def plan(domain, problem, optimal):
        search, heuristic = ("astar", "lmcut") if optimal else ("gbf", "hff")
        steps = search_plan(domain, problem, SEARCHES[search], HEURISTICS[heuristic])
        return steps and len(steps)

    return plan


def serve(plan, seconds):
    """Answer each line of input with the plan's cost, or null, from a fresh process."""
    for line in sys.stdin:
        if not os.fork():
            signal.setitimer(signal.ITIMER_PROF, seconds)
            try:
                cost = plan(*json.loads(line))
                signal.setitimer(signal.ITIMER_PROF, 0)
                print(json.dumps(cost), flush=True)
                os._exit(0)
            finally:  # a task that the planner does not take
                os._exit(1)
        if os.wait()[1]:
            print("null", flush=True)


def start(kind, seconds, checkout):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    return subprocess.Popen([sys.executable, __file__, kind, seconds], env=environment, **pipes)


def compare(seconds="2", other=None):
    here, root = Path(__file__).resolve().parents[1], CORPUS / "ipc"
    planners = {name: start(name, seconds, here) for name in ("soundplan", "pyperplan")}
    planners |= {"other": start("soundplan", seconds, other)} if other else {}
    cases = map(json.loads, (root / "cases.jsonl").read_text().splitlines())
    tasks = {(c["domain"], c["problem"]): c["level"] for c in cases if c["level"] in LEVELS}
    solved, differing = Counter(), []
    for files, level in tasks.items():
        for optimal in (False, True):
            costs = {}
            for name, process in planners.items():
                request = [*(str(root / file) for file in files), optimal]
                print(json.dumps(request), file=process.stdin, flush=True)
                costs[name] = json.loads(process.stdout.readline())
                solved[name, optimal, level] += costs[name] is not None
            print(files[1], "optimal" if optimal else "greedy", costs, file=sys.stderr, flush=True)
            differing += [files[1]] * (optimal and len({*costs.values()} - {None}) > 1)
    counts = Counter(tasks.values())
    print(f"{'':19}", *(f"{f'{level} ({counts[level]})':>13}" for level in LEVELS), "  all")
    for optimal in (False, True):
        for name in planners:
            row = [solved[name, optimal, level] for level in LEVELS]
            label = f"{'optimal' if optimal else 'greedy':9}{name:10}"
            print(label, *(f"{count:13}" for count in row), f"{sum(row):5}")
    return f"optimal costs differ on {', '.join(differing)}" if differing else 0


def learning(root, seconds="5", *names):
    downward = Path(find_spec("up_fast_downward").origin).with_name("downward") / "fast-downward.py"
    planners = {
        "soundplan": [*SOUNDPLAN, "plan", "--max-seconds", "inf"],
        "lama-first": [sys.executable, downward, "--alias", "lama-first"],
    }
    names = names or ("easy/p10", "easy/p20", "easy/p30", "medium/p02", "medium/p10")
    solved = Counter()
    for domain in sorted(Path(root).resolve().glob("*/domain.pddl")):
        for name in names:
            for planner, command in planners.items():
                limited = ["sh", "-c", f'ulimit -c 0; ulimit -t {seconds}; exec "$@"', "-"]
                words = [*limited, *command, domain, domain.parent / f"testing/{name}.pddl"]
                with tempfile.TemporaryDirectory() as folder:
                    run = partial(subprocess.run, words, cwd=folder, capture_output=True)
                    used, done = timed(run, repeats=1)
                solved[planner] += (won := not done.returncode and used <= int(seconds))
                print(
                    domain.parent.name, name, planner, f"{used:.1f} s" if won else "-", flush=True
                )
    print(*(f"{planner} solved {count}" for planner, count in solved.items()), sep="\n")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["learning", *arguments]:
            learning(*arguments)
        case ["soundplan", seconds]:
            serve(soundplan_planner(), float(seconds))
        case ["pyperplan", seconds]:
            serve(pyperplan_planner(), float(seconds))
        case arguments:
            sys.exit(compare(*arguments))
