"""Every trial as a row of CSV."""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from pathlib import Path

from soundplan.evaluation.report.cells import Cell
from soundplan.evaluation.report.replay import TrialReplay
from soundplan.evaluation.report.summary import Report
from soundplan.evaluation.report.table import csv_of
from soundplan.evaluation.store.reader import CellTrials, read_transcript

_CELL = ("suite", "naming", "model", "strategy", "variant")
_TRIAL = ("outcome", "calls", "steps", "input_tokens", "output_tokens", "seconds", "version")
_SPENT = ("dollars", "reasoning_tokens", "cached_tokens", "wording")
_HEADER = (
    *(*_CELL, "problem", "sample", "optimal", "solved", "failure", *_TRIAL),
    *("reason", "plan", "last_reply", "reading"),
    *("question", "answer", "plan_length", "plan_cost", "excess", *_SPENT),
)
_FIRST_LINE = ",".join(_HEADER) + "\r\n"


def sheet_of(report: Report, groups: Sequence[CellTrials], database: sqlite3.Connection) -> str:
    replay = TrialReplay(database)
    cells = zip(report.cells, groups, strict=True)
    rows = (row for cell, group in cells for row in _rows(cell, group, database, replay))
    return _FIRST_LINE + csv_of(rows)


def is_sheet(path: Path) -> bool:
    """CSV has no comments to sign it with, so a sheet is known by its columns."""
    if not (path.is_file() and os.access(path, os.R_OK)):
        return False
    with path.open("rb") as file:
        return file.read(len(_FIRST_LINE)) == _FIRST_LINE.encode()


def _rows(
    cell: Cell, group: CellTrials, database: sqlite3.Connection, replay: TrialReplay
) -> Iterator[list[object]]:
    for member in group.members.values():
        for row in member.rows:
            transcript, passes = read_transcript(database, row.id), member.passes(row)
            last, plan = transcript.rounds[-1] if transcript.rounds else {}, transcript.plan
            measured = None if plan is None else replay.measure(group, member, plan)
            length, cost = measured or (None, None)
            yield [
                *(getattr(cell, name) for name in _CELL),
                *(member.name, row.sample, member.optimal),
                int(passes) if member.is_judged(row) else None,
                None if passes else row.failure,
                *(getattr(row, name) for name in _TRIAL),
                last["flaws"][0]["message"] if row.failure and last else transcript.reason,
                plan,
                transcript.calls[-1].reply if transcript.calls else None,
                row.reading if last else None,
                cell.question,
                "\n".join(last.get("answer") or last.get("plan") or ()),
                *(length, cost),
                None if length is None or member.optimal is None else length - member.optimal,
                *(getattr(row, name) for name in _SPENT),
            ]
