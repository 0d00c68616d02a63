"""How many of PlanBench's answers `soundplan grade` judges in a second, on one core.

    python benchmarks/grading.py PLANBENCH_FOLDER

Each run is a new process, so its CPU time includes start-up and loading every task. The reader's
growth is its time on 1 MB of repeated text over that on 250 kB: 4 if it is linear.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path

from soundplan import read_answer
from soundplan.domains.tasks import task_named

REPEATED = [
    "(pick-up a)\n",
    "1. stack a on b, then ",
    "Plan:\n- pick up a\n",
    '["',
    "(",
    "no plan ",
]


def grading_seconds(folder: Path, field: str) -> float:
    files = sorted((folder / "answers").glob("*.jsonl"))
    command = [sys.executable, "-m", "soundplan", "grade", *files, "--root", folder]
    before = os.times()
    subprocess.run([*command, "--field", field], stdout=subprocess.DEVNULL, check=True)
    after = os.times()
    return sum(after[2:4]) - sum(before[2:4])


def reading_seconds(piece: str, size: int) -> float:
    task, text = task_named("blocksworld", "sussman"), piece * (size // len(piece))
    start = time.process_time()
    read_answer(task, text)
    return time.process_time() - start


def measure(folder: Path, runs: int = 3) -> dict[str, float]:
    """The best of `runs` for each figure."""
    answers = sum(len(path.read_bytes().splitlines()) for path in folder.glob("answers/*.jsonl"))
    figures = {"answers": float(answers)}
    for field in ("response", "plan"):
        seconds = min(grading_seconds(folder, field) for _ in range(runs))
        figures[f"{field}: CPU seconds"] = seconds
        figures[f"{field}: answers a second"] = answers / seconds
    small, large = (sum(reading_seconds(p, size) for p in REPEATED) for size in (250_000, 10**6))
    return figures | {"reader's growth": large / small}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    for name, figure in measure(parser.parse_args().folder).items():
        print(f"{name:30}{figure:10,.1f}")
