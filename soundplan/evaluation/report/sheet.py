"""Every trial as a row of CSV."""

import csv
import io
import sqlite3
from collections.abc import Sequence

from soundplan.evaluation.report.summary import Report
from soundplan.evaluation.store.reader import CellTrials, read_transcript
from soundplan.evaluation.trials import OUTAGE
from soundplan.wording import printable

_CELL = ("suite", "naming", "model", "strategy", "variant")
_TRIAL = ("outcome", "calls", "steps", "input_tokens", "output_tokens", "seconds", "version")
_HEADER = (*_CELL, "problem", "sample", "optimal", "solved", "failure", *_TRIAL)
_LONGEST = 32_000  # characters; past 32,767 a spreadsheet spills a field into other rows


def sheet_of(report: Report, groups: Sequence[CellTrials], database: sqlite3.Connection) -> str:
    sheet = io.StringIO()
    # With every text quoted, a reader that splits at semicolons finds no formula inside one.
    writer = csv.writer(sheet, quoting=csv.QUOTE_NONNUMERIC)
    csv.writer(sheet).writerow([*_HEADER, "reason", "plan", "last_reply", "reading"])
    for cell, group in zip(report.cells, groups, strict=True):
        for member in group.members.values():
            for row in member.rows:
                transcript, passes = read_transcript(database, row.id), member.passes(row)
                values = [
                    *(getattr(cell, name) for name in _CELL),
                    *(member.name, row.sample, member.optimal),
                    None if row.outcome == OUTAGE else int(passes),
                    None if passes else row.failure,
                    *(getattr(row, name) for name in _TRIAL),
                    transcript.rounds[-1]["flaws"][0]["message"]
                    if row.failure and transcript.rounds
                    else transcript.reason,
                    transcript.plan,
                    transcript.calls[-1].reply if transcript.calls else None,
                    row.reading if transcript.rounds else None,
                ]
                writer.writerow([_inert(v) if isinstance(v, str) else v for v in values])
    return sheet.getvalue()


def _inert(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the text as a formula."""
    text = printable(text[:_LONGEST].replace("\r\n", "\n")) + " [cut]" * (len(text) > _LONGEST)
    return (
        f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) or text[:1] == "\t" else text
    )
