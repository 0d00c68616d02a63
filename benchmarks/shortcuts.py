"""What `baseline:random` and `baseline:shortcut` score on each kind of question.

    python benchmarks/shortcuts.py [KIND ...]

It asks every problem of the built-in suites, and prints the table of docs/questions.md. It fails if
a kind has too few questions, or a baseline is past its limit.
"""

import argparse
import sys
from contextlib import suppress

from soundplan.domains import load_suite
from soundplan.domains.generation.builtin import GENERATORS
from soundplan.models.replies import Reply
from soundplan.modulo import Baseline
from soundplan.questions import Unaskable, judge_reply
from soundplan.questions.options import Options
from soundplan.questions.posing import kinds, pose

FEWEST = 150
LIMITS = {"shorten": 0.25, "next": 0.35}
USUAL_LIMIT = 0.5


def passes(kind: str) -> list[list[bool]]:
    """For each question, whether each of the two baselines passes."""
    models, found = [Baseline("random"), Baseline("shortcut")], []
    for suite in map(load_suite, GENERATORS):
        for name in suite.problems:
            with suppress(Unaskable):
                question = pose(suite.task(name), Options(question=kind))
                replies = [Reply(model(question.messages())) for model in models]
                found.append([judge_reply(question, reply).valid for reply in replies])
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", default=[*kinds()], metavar="KIND")
    print("| Kind | Questions | `baseline:random` | `baseline:shortcut` |\n|---|--:|--:|--:|")
    missed = []
    for kind in parser.parse_args().kinds:
        rows = passes(kind)
        chance, shortcut = (sum(column) / len(rows) for column in zip(*rows, strict=True))
        print(f"| `{kind}` | {len(rows)} | {chance:.0%} | {shortcut:.0%} |", flush=True)
        if len(rows) < FEWEST or max(chance, shortcut) > LIMITS.get(kind, USUAL_LIMIT):
            missed.append(kind)
    if missed:
        sys.exit(f"too few questions, or too high a score: {', '.join(missed)}")


if __name__ == "__main__":
    main()
