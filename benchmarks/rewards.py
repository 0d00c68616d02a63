"""Strict rewards on groups of 8 completions, beside starting VAL for each.

    VAL=path/to/Validate python benchmarks/rewards.py

The rows are fresh six-block problems, each met for the first time. A group has the gold answer
and seven that are cut short or have two steps swapped, each after 300 characters of reasoning.
"""

import json
import subprocess
import tempfile
from pathlib import Path
from random import Random

from peers import SOUNDPLAN, VAL, timed, val

from soundplan.integrations.reward import reward

PROBLEMS, GROUP = 100, 8
REASONING = "<think>" + "First clear the blocks that are in the way. " * 7 + "</think>\n"


def groups(folder, seed):
    """Each row with its plans."""
    suite, rng = folder / str(seed), Random(seed)
    drawn = ["--size=6", f"--count={PROBLEMS}", f"--seed={seed}", "--out", suite]
    subprocess.run([*SOUNDPLAN, "generate", "blocksworld", *drawn], check=True, capture_output=True)
    for line in subprocess.check_output(
        [*SOUNDPLAN, "prompts", suite, "--dataset", "--gold"]
    ).splitlines():
        row = json.loads(line)
        plans = [row.pop("completion")[0]["content"].splitlines()[1:-1]]
        while len(plans) < GROUP:
            plan = plans[0][: rng.randint(1, len(plans[0]))]
            i, j = rng.randrange(len(plan)), rng.randrange(len(plan))
            plan[i], plan[j] = plan[j], plan[i]
            plans.append(plan)
        yield row, ["\n".join(plan) for plan in plans]


def rewarded(rows, **options):
    return [
        earned == 1
        for row, plans in rows
        for earned in reward(
            [f"{REASONING}[PLAN]\n{plan}\n[PLAN END]" for plan in plans],
            **{name: [value] * GROUP for name, value in row.items()},
            strict=True,
            **options,
        )
    ]


def val_verdicts(rows, folder):
    verdicts, total = [], 0
    for row, plans in rows:
        for plan in plans:
            texts = {"domain": row["domain"], "problem": row["problem"], "plan": plan}
            for name, text in texts.items():
                (folder / name).write_text(text)
            verdict, seconds = val(*(folder / name for name in texts))
            verdicts, total = verdicts + verdict, total + seconds
    return total, verdicts


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        rewarded([next(groups(Path(name), 0))], shaping="distance")  # for the imports
        for seed, options in enumerate([{}, {"shaping": "distance"}], 1):
            rows = list(groups(Path(name), seed))
            seconds, ours = timed(lambda rows=rows, options=options: rewarded(rows, **options), 1)
            line = f"{options.get('shaping', 'plain'):9}{len(ours) / seconds:7,.0f} a second"
            if VAL:
                peer, theirs = val_verdicts(rows, Path(name))
                assert ours == theirs
                line += f"; VAL {len(ours) / peer:,.0f}; {peer / seconds:.1f} times as fast"
            print(line)
