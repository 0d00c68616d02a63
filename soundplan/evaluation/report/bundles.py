"""The trials of a page as JSON: one index, and bundles that are parsed only when one is opened."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from soundplan.evaluation.report.replay import TrialReplay
from soundplan.evaluation.report.summary import Report
from soundplan.evaluation.store.reader import CellTrials, Member, Row, read_transcript

_BUNDLE = 200  # trials
_MOST_FACTS = 300


class _Entry(NamedTuple):
    place: int
    cell: CellTrials
    member: Member
    row: Row


class TrialBundles:
    def __init__(self, groups: Sequence[CellTrials], database: sqlite3.Connection) -> None:
        self._database, self._replay, self._groups = database, TrialReplay(database), groups
        self._entries = [
            _Entry(place, group, member, row)
            for place, group in enumerate(groups)
            for member in group.members.values()
            for row in member.rows
        ]
        # Versions of a cell share trials. Those of one problem go together, and share its texts.
        distinct = {entry.row.id: entry for entry in self._entries}.values()
        self.trials = sorted(distinct, key=lambda entry: (entry.member.text, entry.row.id))

    def index(self, report: Report) -> str:
        places = {entry.row.id: place for place, entry in enumerate(self.trials)}
        words, text = _Texts(), self._replay.text
        trials = [
            [
                *(cell, words.place(member.name), row.sample),
                words.place("solved" if member.passes(row) else row.failure or "unjudged"),
                *(row.calls, int(row.reading == "inferred"), row.id, places[row.id]),
            ]
            for cell, _, member, row in self._entries
        ]
        cells = [
            [cell.label, cell.suite, cell.model, cell.question, words.place(text(group.domain))]
            for cell, group in zip(report.cells, self._groups, strict=True)
        ]
        return embedded({"trials": trials, "cells": cells, "words": [*words], "bundle": _BUNDLE})

    def __iter__(self) -> Iterator[str]:
        for start in range(0, len(self.trials), _BUNDLE):
            texts = _Texts()
            trials = [self._trial(entry, texts) for entry in self.trials[start : start + _BUNDLE]]
            yield embedded({"trials": trials, "texts": [*texts]})

    def _trial(self, entry: _Entry, texts: "_Texts") -> dict[str, Any]:
        _, cell, member, row = entry
        transcript = read_transcript(self._database, row.id)
        key = self._replay.key(cell, member, row)
        calls = [
            [
                call.repeated,
                [[role, texts.packed(text)] for role, text in call.messages],
                texts.packed(call.reply),
                texts.packed(call.reasoning or ""),
            ]
            for call in transcript.calls
        ]
        return {
            "problem": texts.packed(self._replay.text(member.text)),
            "english": texts.place(json.dumps(key.english)),
            "renamed": texts.place(json.dumps(key.renamed)),
            "reason": texts.place(transcript.reason),
            "calls": calls,
            "rounds": [self._round(entry, round_, texts) for round_ in transcript.rounds],
        }

    def _round(self, entry: _Entry, round_: dict[str, Any], texts: "_Texts") -> list[Any]:
        plan, flaws = round_["plan"] or [], round_["flaws"]
        state = []
        if flaws and ((step := flaws[0]["step"]) or flaws[0]["kind"] == "goal"):
            state = self._replay.state(entry.cell, entry.member, entry.row, plan, step)
        if len(state) > _MOST_FACTS:
            state = [*state[:_MOST_FACTS], f"and {len(state) - _MOST_FACTS:,} more"]
        return [
            round_["used"]["calls"],
            texts.place("\n".join(plan)),
            texts.place("\n".join(round_.get("answer") or ())),
            [[flaw["step"], texts.place(flaw["message"])] for flaw in flaws],
            round_.get("mark"),
            round_.get("reading"),
            _blamed(flaws[0]) if flaws else None,
            texts.place("\n".join(state)),
        ]


def _blamed(flaw: dict[str, Any]) -> int | None:
    """The step that is marked in the reply: the one that fails, or the first to undo a goal."""
    causes = (unmet["cause"] for unmet in flaw.get("unmet", ()))
    return flaw["step"] or min(filter(None, causes), default=None)


class _Texts(dict[str, int]):
    """Each distinct text once, with its place."""

    def place(self, text: str) -> int:
        return self.setdefault(text, len(self))

    def packed(self, text: str) -> list[int]:
        """Prompts share most of their paragraphs, such as the domain."""
        return [*map(self.place, text.split("\n\n"))] if text else []


def embedded(value: object) -> str:
    """With no "<" in it, nothing that a model wrote can end its script element."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")
