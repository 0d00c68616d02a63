"""How well `soundplan horizon` finds the horizons of simulated models, and o1-preview's.

    python benchmarks/horizon.py coverage    the rule that chooses lengths, and the fit, many times
    python benchmarks/horizon.py command     the command itself, against a local server
    python benchmarks/horizon.py planbench   o1-preview's answers in ../shared/corpus/planbench

`coverage` fails if an interval holds the truth in under 94% of runs, and `command` if the mean
error is over a quarter.
"""

import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from math import exp
from pathlib import Path
from random import Random
from statistics import fmean, median
from tempfile import TemporaryDirectory

from soundplan.domains.ladder import Ladder
from soundplan.evaluation.fitting import Outcome, horizon_of
from soundplan.evaluation.horizon.allocation import next_lengths
from soundplan.evaluation.horizon.search import LONGEST, TRIALS
from soundplan.questions.readback import question_asked

HORIZONS = (10, 60, 200)
RUNS = 1000
SEEDS = (1, 2, 3)
# The chance of a pass, by the length over the horizon. Only the second is of the fitted family.
CURVES = {
    "slips": lambda x: 0.5**x,
    "logistic": lambda x: 1 / (1 + x**3),
    "cliff": lambda x: 0.95 / (1 + 0.9 * min(x, 10) ** 8),
}
ANSWERS = Path(__file__).resolve().parents[2] / "shared" / "corpus" / "planbench"


def simulated(curve, truth, rng):
    """A problem's length is off what was asked for by about a tenth, as in the generators."""
    outcomes = []
    while lengths := next_lengths(outcomes, LONGEST)[: TRIALS - len(outcomes)]:
        for length in (max(2, round(one * exp(rng.gauss(0, 0.1)))) for one in lengths):
            outcomes.append(Outcome(length, rng.random() < curve(length / truth)))
    return horizon_of(outcomes)


def holds(interval, truth):
    return (interval[0] or 0) <= truth <= (interval[1] or truth)


def coverage():
    print("| Model | Horizon | Covered | Within 25% | Median error |")
    lowest = 1
    for name, curve in CURVES.items():
        for truth in HORIZONS:
            runs = [simulated(curve, truth, Random(f"{name} {truth} {n}")) for n in range(RUNS)]
            found = [run for run in runs if not isinstance(run, str)]  # the others are misses
            covered = sum(holds(run.interval, truth) for run in found) / RUNS
            errors = [abs(run.steps / truth - 1) for run in found]
            near = sum(error <= 0.25 for error in errors) / RUNS
            print(f"| {name} | {truth} | {covered:.1%} | {near:.1%} | {median(errors):.1%} |")
            lowest = min(lowest, covered)
    return lowest >= 0.94


def server_of(truth, seed):
    """It knows the generator's plans, and leaves out the last step if it has slipped anywhere."""
    ladder = Ladder("blocksworld", seed, "known")

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            question = question_asked(request["messages"][-1]["content"])
            name = question.task.problem.name
            plan = ladder.suite([name]).plans[name]
            is_right = Random(f"{seed} {name}").random() < CURVES["slips"](len(plan) / truth)
            message = {"content": question.view.plan_reply(plan if is_right else plan[:-1])}
            body = json.dumps({"choices": [{"message": message, "finish_reason": "stop"}]})
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *arguments):
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


def soundplan(*arguments):
    program = [sys.executable, "-m", "soundplan", *map(str, arguments)]
    return subprocess.run(program, capture_output=True, text=True).stdout


def command():
    print("| Horizon | Seed | Trials | Found | Interval |")
    errors = []
    for truth in HORIZONS:
        for seed in SEEDS:
            with server_of(truth, seed) as server, TemporaryDirectory() as folder:
                model = "--model", "slips", "--base-url", f"http://127.0.0.1:{server.server_port}"
                rest = "--problem-seed", seed, "--store", f"{folder}/s.db", "--json"
                (cell,) = json.loads(soundplan("horizon", "blocksworld", *model, *rest))["cells"]
                server.shutdown()
            steps, (low, high) = cell["horizon"]["steps"], cell["horizon"]["interval"]
            print(f"| {truth} | {seed} | {cell['total']} | {steps} | {low} to {high} |")
            errors.append(abs(steps / truth - 1))
    print(f"mean error {fmean(errors):.1%}, greatest {max(errors):.1%}")
    return fmean(errors) <= 0.25


def planbench():
    with TemporaryDirectory() as folder:
        store = "--store", f"{folder}/s.db", "--model", "o1-preview", "--root", ANSWERS
        for suite, pattern in (
            ("blocksworld", "*blocksworld*--o1-preview--zero-shot.jsonl"),
            ("logistics", "logistics--o1-preview--*.jsonl"),
            ("sokoban", "sokoban--o1-preview--*.jsonl"),
        ):
            soundplan(
                "grade", *sorted(ANSWERS.glob(f"answers/{pattern}")), "--suite", suite, *store
            )
        print(soundplan("report", f"{folder}/s.db"))
    return True


if __name__ == "__main__":
    parts = {part.__name__: part for part in (coverage, command, planbench)}
    results = [parts[name]() for name in sys.argv[1:] or parts]
    sys.exit(not all(results))
