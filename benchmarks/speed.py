"""soundplan beside VAL and unified-planning, in one run.

    VAL=/path/to/Validate python benchmarks/speed.py [plans planbench reading startup scaling]

Without VAL or the corpora, the rows that need them are left out. Exits with 1 if a verdict differs
from a peer's in a way that the corpus does not record.
"""

import json
import sys
import tempfile
from functools import partial
from pathlib import Path
from random import Random
from statistics import mean

from peers import CORPUS, SOUNDPLAN, VAL, row, run_process, timed, val

import soundplan
from soundplan.domains.catalogue import builtin_domain
from soundplan.pddl.reader import texts as reader
from soundplan.verifier import applicable_steps, initial_state, successor

DOMAIN = builtin_domain("blocksworld")
disagreements = []


def agree(work, ours, theirs):
    if differing := sum(a != b for a, b in zip(ours, theirs, strict=False)):
        disagreements.append(f"{work}: {differing} verdicts differ")


def blocks_problem(count, height=5):
    """Towers of `height`. The goal is to have the first two blocks trade places."""
    names = [f"b{i}" for i in range(count)]
    init = ["(handempty)"]
    for i, name in enumerate(names):
        init.append(
            f"(on {name} b{i + 1})" if (i + 1) % height and i + 1 < count else f"(ontable {name})"
        )
        init += [f"(clear {name})"] * (i % height == 0)
    return (
        f"(define (problem towers) (:domain blocksworld) (:objects {' '.join(names)})\n"
        f"(:init {' '.join(init)})\n(:goal (and (on b1 b0) (ontable b0))))"
    )


def distinct_plans(task, count, rng):
    """Plans of 20 steps: 4 that reach the goal, then a walk that spares it. Half are damaged."""
    opening = ["(unstack b0 b1)", "(put-down b0)", "(unstack b1 b2)", "(stack b1 b0)"]
    start, plans = initial_state(task), {}
    for step in opening:
        start = successor(task, start, step)
    while len(plans) < count:
        state, steps = start, list(opening)
        while len(steps) < 20:
            step = rng.choice([s for s in applicable_steps(task, state) if s.arguments[0] != "b1"])
            state = successor(task, state, step)
            steps.append(str(step))
        if len(plans) % 2:
            steps[rng.randrange(20)] = rng.choice(steps)
        plans["\n".join(steps) + "\n"] = None
    return list(plans)


def plans(folder):
    from unified_planning.engines import SequentialPlanValidator
    from unified_planning.io import PDDLReader

    problem = blocks_problem(10)
    texts = distinct_plans(soundplan.parse(DOMAIN.text, problem), 4000, Random(0))

    files = [write(folder / f"{number}.plan", text) for number, text in enumerate(texts)]
    task_files = DOMAIN.path, write(folder / "towers.pddl", problem)
    up_reader, validator = PDDLReader(), SequentialPlanValidator()
    up_task = up_reader.parse_problem_string(DOMAIN.text, problem)

    def judge(ask):
        task = soundplan.load(*task_files)
        return [ask(soundplan.validate(task, text)) for text in texts]

    def judge_with_up():
        parsed = [up_reader.parse_plan_string(up_task, text) for text in texts[:30]]
        return [bool(validator.validate(up_task, plan)) for plan in parsed]

    ours, explained, up, batch = [], [], [], []
    for _ in range(7):  # in turns, so that all meet the same load on the machine
        seconds, verdicts = timed(partial(judge, lambda verdict: verdict.valid), 1)
        ours.append(seconds / len(texts))
        seconds, _ = timed(partial(judge, lambda verdict: [*map(str, verdict.flaws)]), 1)
        explained.append(seconds / len(texts))
        seconds, theirs = timed(judge_with_up, 1)
        up.append(seconds / len(theirs))
        agree("unified-planning", verdicts, theirs)
        if VAL:
            theirs, seconds = val(*task_files, *files)
            batch.append(seconds / len(texts))
            agree("VAL", verdicts, theirs)
    row("20-step plans", min(ours), "unified-planning", min(up), "us")
    if VAL:
        row("20-step plans", min(ours), "VAL, one batch", min(batch), "us")
        row("  with every flaw's message", min(explained), "VAL, one batch", min(batch), "us")


def planbench(folder):
    files = sorted((CORPUS / "planbench" / "answers").glob("*.jsonl"))
    if not VAL or not files:
        return
    root = CORPUS / "planbench"
    command = [*SOUNDPLAN, "grade", *files, "--field", "plan", "--root", root]
    # First, since a child's peak includes its parent's.
    output, _, memory = run_process([*command, "--json"])
    records = [json.loads(line) for file in files for line in file.read_bytes().splitlines()]
    verdicts = [json.loads(line)["valid"] for line in output.splitlines()]
    plain, as_json, theirs, differing = [], [], [], 0
    for turn in range(3):  # in turns, so that all meet the same load on the machine
        plain.append(run_process(command)[1])
        for record, valid in zip(records[turn::30], verdicts[turn::30], strict=True):
            plan = write(folder / "plan", record["plan"])
            (verdict,), used = val(root / record["domain"], root / record["problem"], plan)
            theirs.append(used * len(records))
            differing += verdict != valid
        as_json.append(run_process([*command, "--json"])[1])
    peer = "VAL, once a plan", mean(theirs), "s"
    row(f"grade, {len(records):,} PlanBench plans", mean(plain), *peer)
    row("  with --json", mean(as_json), *peer)
    wrong = sum(record["valid"] != valid for record, valid in zip(records, verdicts, strict=True))
    print(f"  peak memory {memory:.0f} MiB")
    print(f"  verdicts that differ: {differing} of {len(theirs):,} from VAL's")
    print(f"  and {wrong} from the corpus's")
    if wrong > 2:  # two of its plans are not clean plan files
        disagreements.append(f"PlanBench: {wrong} verdicts differ")


def reading(folder):
    from unified_planning.io import PDDLReader

    problem = blocks_problem(250)
    ours, _ = timed(lambda: fresh(soundplan.parse, DOMAIN.text, problem), 20)
    theirs, _ = timed(lambda: PDDLReader().parse_problem_string(DOMAIN.text, problem))
    row("reading a 250-block problem", ours, "unified-planning", theirs)


def startup(folder):
    files = write(folder / "small.pddl", blocks_problem(5)), write(folder / "one", "(pick-up b4)")
    runs = [
        (run_process([*SOUNDPLAN, "validate", DOMAIN.path, *files]),
         run_process([sys.executable, "-c", "import click, lark"]))
        for _ in range(20)
    ]  # fmt: skip
    ours, theirs = (min(run[1] for run in side) for side in zip(*runs, strict=True))
    row("soundplan validate, whole process", ours, "importing two", theirs)


def scaling(folder):
    def validate(blocks, steps):
        moves = [f"(pick-up b{i % blocks})\n(put-down b{i % blocks})\n" for i in range(steps // 2)]
        problem = write(folder / "large.pddl", blocks_problem(blocks, height=1))
        plan = write(folder / "long", "".join(moves) + "(pick-up b1)\n(stack b1 b0)\n")
        runs = [run_process([*SOUNDPLAN, "validate", DOMAIN.path, problem, plan]) for _ in range(3)]
        assert runs[0][0].startswith("valid"), runs[0][0]
        return min(run[1] for run in runs), runs[0][2]

    idle, _ = validate(2, 0)
    for work, small, large in (
        ("a plan of 1,000,000 steps", (1000, 100_000), (1000, 1_000_000)),
        ("an :init of 400,000 facts", (20_000, 0), (200_000, 0)),
    ):
        (before, _), (after, memory) = validate(*small), validate(*large)
        growth = (after - idle) / (before - idle)
        print(f"{work:44}{after:9.2f} s   {growth:.1f}x a tenth of it, {memory:.0f} MiB")


def fresh(read, *arguments):
    """Read a task without the help of a domain that has been read before."""
    reader._domains.clear()
    return read(*arguments)


def write(path, text):
    path.write_text(text, encoding="utf-8")
    return path


if __name__ == "__main__":
    parts = {part.__name__: part for part in (startup, scaling, planbench, plans, reading)}
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or parts:
            parts[name](Path(scratch))
    sys.exit("\n".join(disagreements) or 0)
