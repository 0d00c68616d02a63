"""How many of PlanBench's answers `soundplan grade` judges in a second, on one core.

    python benchmarks/grading.py PLANBENCH_FOLDER [--against CHECKOUT]

Each run is a new process, so its CPU time includes start-up and loading every task. The reader's
growth is its time on 1 MB of repeated text over that on 250 kB: 4 if it is linear. With
`--against`, another checkout grades the same answers in turn with this one.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path

from soundplan import read_answer
from soundplan.domains.tasks import task_named

HERE = Path(__file__).resolve().parents[1]
REPEATED = [
    "(pick-up a)\n",
    "1. stack a on b, then ",
    "Plan:\n- pick up a\n",
    '["',
    "(",
    "no plan ",
]


def grading_seconds(folder: Path, field: str, checkout: Path = HERE) -> float:
    folder = folder.resolve()
    files = sorted((folder / "answers").glob("*.jsonl"))
    command = [sys.executable, "-m", "soundplan", "grade", *files, "--root", folder]
    before = os.times()
    # Python looks for the package in the working directory first.
    subprocess.run(
        [*command, "--field", field], stdout=subprocess.DEVNULL, check=True, cwd=checkout
    )
    after = os.times()
    return sum(after[2:4]) - sum(before[2:4])


def reading_seconds(piece: str, size: int) -> float:
    task, text = task_named("blocksworld", "sussman"), piece * (size // len(piece))
    start = time.process_time()
    read_answer(task, text)
    return time.process_time() - start


def measure(folder: Path, runs: int = 3, against: Path | None = None) -> dict[str, float]:
    """The best of `runs` for each figure."""
    answers = sum(len(path.read_bytes().splitlines()) for path in folder.glob("answers/*.jsonl"))
    figures = {"answers": float(answers)}
    for field in ("response", "plan"):
        checkouts = [HERE, against] if against else [HERE]
        rounds = [[grading_seconds(folder, field, c) for c in checkouts] for _ in range(runs)]
        seconds, *others = map(min, zip(*rounds, strict=True))
        figures[f"{field}: CPU seconds"] = seconds
        figures[f"{field}: answers a second"] = answers / seconds
        figures |= {f"{field}: times as fast": other / seconds for other in others}
    small, large = (sum(reading_seconds(p, size) for p in REPEATED) for size in (250_000, 10**6))
    return figures | {"reader's growth": large / small}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--against", type=Path)
    parser.add_argument("--runs", type=int, default=3)
    for name, figure in measure(**vars(parser.parse_args())).items():
        print(f"{name:30}{figure:10,.2f}")
