"""How many slips `lint` finds, and how often it warns of domains that are in use.

python benchmarks/linting.py PAIRS TASKS

PAIRS has cases.jsonl, in which a slip in a domain names the action that was edited. TASKS has a
folder for each task, with domain.pddl and problem.pddl. The first warning of each is printed.
"""

import json
import sys
from collections import Counter
from pathlib import Path

from soundplan import Task, load, parse
from soundplan.authoring import lint
from soundplan.pddl.reader.texts import checked_domain
from soundplan.pddl.source import Source


def alone(task: Task) -> Task:
    return checked_domain(Source("<domain>", task.domain_text or ""))


def main(pairs: Path, tasks: Path) -> None:
    cases = [json.loads(line) for line in (pairs / "cases.jsonl").read_text().splitlines()]
    slips = [case for case in cases if case["expect"] == "differs"]
    edits = [case for case in slips if case.get("action")]
    named, warned = Counter[str](), Counter[str]()
    for case in edits:
        task = parse(case["domain_text"], case["problem_text"])
        before = load(pairs / case["reference_domain"], pairs / case["reference_problem"])
        for way, view in (("with the problem", lambda task: task), ("alone", alone)):
            new = {w.message for w in lint(view(task))} - {w.message for w in lint(view(before))}
            named[way] += any(f"'{case['action']}'" in text.split()[:2] for text in new)
    folders = sorted(tasks.iterdir())
    for folder in folders:
        task = load(folder / "domain.pddl", folder / "problem.pddl")
        if warnings := lint(task):
            print(f"{folder.name}, 1 of {len(warnings)}: {warnings[0].message}")
        warned.update({"with the problem": bool(warnings), "alone": bool(lint(alone(task)))})
    print(f"{len(slips)} slips change behaviour, and {len(edits)} of them edit an action")
    for way, count in named.items():
        print(
            f"{way}: names {count} edited actions; warns of {warned[way]} of {len(folders)} tasks"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
