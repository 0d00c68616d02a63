"""What 4,000 trials cost soundplan itself.

Run it as `python benchmarks/evaluation.py`. It needs Linux or macOS.
"""

import json
import re
import resource
import sys
import tempfile
import time
from pathlib import Path

from soundplan import Budget, evaluate
from soundplan.domains import generate

MIB = 2**20


def instant(messages):
    """Twelve steps in the question's own names, which lift a block and put it down again."""
    question = messages[0]["content"]
    lift, drop = re.findall(r"\(:action (\S+)", question)[:2]
    block = re.search(r"\(:init\s+\(\S+ ([^\s)]+)", question)[1]
    return "Here it is.\n[PLAN]\n" + f"({lift} {block})\n({drop} {block})\n" * 6 + "[PLAN END]"


def measure(trials=4_000):
    """Times are CPU times, and include the table that `evaluate` returns."""
    with tempfile.TemporaryDirectory() as folder:
        store = Path(folder, "runs.db")
        figures = _run(store, trials) | {"store_mib": store.stat().st_size / MIB}
    return {name: round(value, 2) for name, value in figures.items()}


def _run(store, trials):
    suite = generate("blocksworld", size=6, count=trials // 4, optimal=False)
    cells = {"namings": ["original", "deceptive"], "strategies": ["once", "backprompt"]}

    def timed():
        started = time.process_time()
        report = evaluate(suite, instant, store=store, budget=Budget(calls=2), **cells)
        return report, time.process_time() - started

    report, seconds = timed()
    judged = sum(cell.total for cell in report.cells)
    return {
        "trials": judged,
        "calls": sum(cell.used["calls"] for cell in report.cells),
        "ms_per_trial": 1000 * seconds / judged,
        "eval_peak_mib": _peak(),
        "resume_seconds": timed()[1],
    }


def _peak():
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / MIB if sys.platform == "darwin" else peak / 1024


if __name__ == "__main__":
    print(json.dumps(measure(), indent=1))
