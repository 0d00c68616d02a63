"""What becomes of LLM+P's recorded translations: do they parse, have a plan, and is it valid?

    python benchmarks/translations.py LLM_P_FOLDER [--engine fast-downward]

Each recorded response is one attempt, with no repair. Its plan is judged against the reference.
The built-in planner goes first, and the engine takes the problems on which that gives up.
"""

import argparse
import json
import sys
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path

from soundplan import InputError, load, parse, validate
from soundplan.planner import EngineError, find_plan
from soundplan.prose.reading.definitions import last_definition

COLUMNS = ("recorded", "parse", "solvable", "unsolvable", "gave up", "valid")
EXPANSIONS, ENGINE_SECONDS = 1000, 30


def fate(folder: Path, record: dict[str, str], engine: str | None = None) -> list[str]:
    """The columns in which the record counts."""
    domain = folder / record["domain"]
    try:
        written = parse(
            domain.read_text(encoding="utf-8"), last_definition(record["response"], "problem")
        )
    except InputError:
        return ["recorded"]
    result = find_plan(written, expansions=EXPANSIONS, seconds=None)
    if result.status == "gave-up" and engine:
        with suppress(EngineError):  # it cannot read every domain, so this one stays given up
            result = find_plan(written, engine=engine, seconds=ENGINE_SECONDS)
    if result.plan is None:
        return ["recorded", "parse", result.status.replace("-", " ")]
    valid = validate(load(domain, folder / record["reference"]), result.plan).valid
    return ["recorded", "parse", "solvable", *(["valid"] if valid else [])]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--engine", help="a unified-planning engine")
    given = parser.parse_args()

    table: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for line in (given.folder / "translations.jsonl").read_text(encoding="utf-8").splitlines():
        record = json.loads(line)
        domain, prompt, _ = record["id"].split("/")
        columns = fate(given.folder, record, given.engine)
        print(record["id"], columns[-1], file=sys.stderr)
        for row in (f"{domain}, {prompt}", f"all, {prompt}", "all"):
            table[row].update(columns)
    print(f"{'':30}", *(f"{column:>10}" for column in COLUMNS))
    for row in sorted(table, key=lambda row: (row.startswith("all"), row == "all", row)):
        print(f"{row:30}", *(f"{table[row][column]:10}" for column in COLUMNS))


if __name__ == "__main__":
    main()
