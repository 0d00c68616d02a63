"""How many pairs of tasks `compare` decides, and how quickly.

python benchmarks/comparing.py FOLDER [EVERY]

FOLDER has cases.jsonl, in which each pair may have an expected verdict. With EVERY, only one pair
in so many is tried. The time is CPU time, and includes grounding but not reading.
"""

import json
import sys
from collections import Counter
from pathlib import Path
from statistics import median
from time import process_time

from soundplan import load, parse
from soundplan.authoring import compare


def main(folder: Path, every: int) -> None:
    cases = [json.loads(line) for line in (folder / "cases.jsonl").read_text().splitlines()]
    outcomes, times, excess = Counter[tuple[str, str]](), [], []
    for case in cases[::every]:
        reference = load(folder / case["reference_domain"], folder / case["reference_problem"])
        task = parse(case["domain_text"], case["problem_text"])
        start = process_time()
        result = compare(reference, task)
        times.append(process_time() - start)
        outcomes[case["expect"] or "unlabelled", result.verdict] += 1
        if result.steps and case.get("shortest"):
            excess.append(len(result.steps) - len(case["steps"]))
        if result.verdict != case["expect"] or times[-1] > 1:
            print(f"{case['id']}, {times[-1]:.1f} s: {result.verdict}: {result.reason}", flush=True)
    for (expected, verdict), count in sorted(outcomes.items()):
        print(f"{expected}, judged {verdict}: {count}")
    print(f"median {median(times):.3f} s, longest {max(times):.1f} s, in all {sum(times):.0f} s")
    print(
        f"witnesses as short as can be: {excess.count(0)} of the {len(excess)} where that is known"
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 1)
