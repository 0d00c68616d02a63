"""The report as one HTML page that needs no network."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from soundplan import __version__
from soundplan.evaluation.report.plots import plots_of
from soundplan.evaluation.report.summary import Report
from soundplan.evaluation.report.tables import tables_of
from soundplan.evaluation.store.reader import CellTrials, Member, Row, read_transcript

_BUNDLE = 200  # conversations; the browser parses a bundle only when one of them is opened


def page_of(
    report: Report, groups: Sequence[CellTrials], database: sqlite3.Connection, title: str
) -> str:
    import jinja2

    members = [(n, m) for n, group in enumerate(groups) for m in group.members.values()]
    transcripts = {row.id for _, member in members for row in member.rows}
    places = {trial: place for place, trial in enumerate(sorted(transcripts))}
    trials = [
        [
            cell,
            member.name,
            row.sample,
            _verdict(member, row),
            row.calls,
            places[row.id],
            row.reading,
        ]
        for cell, member in members
        for row in member.rows
    ]
    folder = jinja2.FileSystemLoader(Path(__file__).parent)
    templates = jinja2.Environment(loader=folder, autoescape=True, trim_blocks=True)
    return templates.get_template("page.html").render(
        title=title,
        version=__version__,
        cells=report.cells,
        count=len(places),
        tables=tables_of(report.cells, report.comparisons),
        plots=plots_of(report.cells),
        index=_embedded({"trials": trials, "bundle": _BUNDLE}),
        bundles=_bundles(database, list(places)),
    )


def _verdict(member: Member, row: Row) -> str:
    return "solved" if member.passes(row) else row.failure or "unjudged"


def _bundles(database: sqlite3.Connection, trials: Sequence[int]) -> Iterator[str]:
    for start in range(0, len(trials), _BUNDLE):
        yield _embedded(_bundle(database, trials[start : start + _BUNDLE]))


def _bundle(database: sqlite3.Connection, trials: Sequence[int]) -> dict[str, Any]:
    paragraphs: dict[str, int] = {}

    def packed(text: str) -> list[int]:
        """Prompts share most of their paragraphs, such as the domain."""
        return [paragraphs.setdefault(part, len(paragraphs)) for part in text.split("\n\n")]

    transcripts = []
    for trial in trials:
        transcript = read_transcript(database, trial)
        calls = [
            [call.repeated, [[role, packed(t)] for role, t in call.messages], packed(call.reply)]
            for call in transcript.calls
        ]
        rounds = [
            {
                "call": round_["used"]["calls"],
                "plan": packed("\n".join(round_["plan"])),
                "flaws": [[_blamed(flaw), packed(flaw["message"])] for flaw in round_["flaws"]],
                "mark": round_.get("mark"),
                "reading": round_.get("reading"),
            }
            for round_ in transcript.rounds
        ]
        transcripts.append({"reason": transcript.reason, "calls": calls, "rounds": rounds})
    return {"transcripts": transcripts, "paragraphs": list(paragraphs)}


def _blamed(flaw: dict[str, Any]) -> int | None:
    """The step that fails or, for an unmet goal, the first that undid a part of it."""
    causes = (unmet["cause"] for unmet in flaw.get("unmet", ()) if unmet["cause"])
    step: int | None = flaw["step"] or min(causes, default=None)
    return step


def _embedded(value: object) -> str:
    """With no "<" in it, nothing that a model wrote can end its script element."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")
