"""Adding cells and trials to a store."""

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

from soundplan.evaluation.trials import OUTAGE, Setup, SuiteProblem, Trial, TrialResult, canonical
from soundplan.modulo.meter import Exchange


class Writer:
    """Every method but `has_judged` is for use within a `transaction`."""

    def __init__(self, database: sqlite3.Connection, options: Mapping[str, Any]) -> None:
        self._database = database
        self._run_row = datetime.now(UTC).isoformat(timespec="seconds"), canonical(options)
        self._run: int | None = None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self._database.execute("BEGIN IMMEDIATE")
        with self._database:
            yield

    def has_judged(self, trial: Trial) -> bool:
        query = "SELECT 1 FROM trials WHERE key = ? AND outcome != ?"
        return self._one(query, trial.key, OUTAGE) is not None

    def next_sample(self, trial: Trial) -> int:
        query = "SELECT max(sample) FROM trials WHERE setup = ? AND problem = ?"
        return (self._one(query, self._setup(trial.setup), self._problem(trial.problem)) or 0) + 1

    def enrol(
        self, setups: Iterable[Setup], problems: Iterable[SuiteProblem], samples: int
    ) -> None:
        """Put the problems into each setup's latest cell that has no other version of any."""
        rows = [
            (_plain(p.name), self._problem(p), samples, p.optimal, p.unsolvable) for p in problems
        ]
        clash = "SELECT 1 FROM members WHERE cell = ? AND name = ? AND problem != ?"
        query = "SELECT id FROM cells WHERE setup = ? ORDER BY id DESC"
        for setup in map(self._setup, setups):
            for (cell,) in self._database.execute(query, (setup,)).fetchall():
                if not any(self._one(clash, cell, name, problem) for name, problem, *_ in rows):
                    break
            else:
                cell = self._insert("cells", setup=setup)
            self._database.executemany(
                "INSERT OR REPLACE INTO members VALUES (?, ?, ?, ?, ?, ?)",
                [(cell, *row) for row in rows],
            )

    def add(self, trial: Trial, result: TrialResult) -> bool:
        """False if the trial is judged already: the first result stands."""
        if self.has_judged(trial):
            return False
        if unjudged := self._one("SELECT id FROM trials WHERE key = ?", trial.key):
            self._database.execute("DELETE FROM calls WHERE trial = ?", (unjudged,))
            self._database.execute("DELETE FROM trials WHERE id = ?", (unjudged,))
        started, options = self._run_row
        self._run = self._run or self._insert("runs", started=started, options=options)
        trial_id = self._insert(
            "trials",
            key=trial.key,
            setup=self._setup(trial.setup),
            problem=self._problem(trial.problem),
            sample=trial.sample,
            run=self._run,
            version=result.version,
            outcome=result.outcome,
            failure=result.failure,
            **result.used.to_json(),
            reason=result.reason,
            renaming=result.renaming and self._text(canonical(result.renaming)),
            plan=result.plan,
            rounds=json.dumps(result.rounds, separators=(",", ":")),
        )
        self._add_calls(trial_id, result.transcript)
        return True

    def _add_calls(self, trial: int, transcript: Iterable[Exchange]) -> None:
        known: dict[tuple[int, str, str], int] = {}
        for number, call in enumerate(transcript, 1):
            last = 0
            for message in call.messages:
                if (edge := (last, message["role"], message["content"])) not in known:
                    known[edge] = self._message(*edge)
                last = known[edge]
            self._insert(
                "calls",
                trial=trial,
                number=number,
                prompt=last,
                reply=self._text(call.reply.text),
                input_tokens=call.reply.input_tokens,
                output_tokens=call.reply.output_tokens,
                finish_reason=call.reply.finish_reason,
            )

    def _message(self, parent: int, role: str, content: str) -> int:
        text = self._text(content)
        query = "SELECT id FROM messages WHERE parent = ? AND role = ? AND text = ?"
        found = self._one(query, parent, _plain(role), text)
        return found or self._insert("messages", parent=parent, role=role, text=text)

    def _setup(self, setup: Setup) -> int:
        return self._one("SELECT id FROM setups WHERE key = ?", setup.key) or self._insert(
            "setups",
            key=setup.key,
            suite=setup.suite,
            naming=setup.naming,
            model=setup.model,
            strategy=setup.strategy,
            settings=canonical(setup.settings),
            domain=self._text(setup.domain),
            phrasing=self._text(setup.phrasing),
        )

    def _problem(self, problem: SuiteProblem) -> int:
        return self._one("SELECT id FROM problems WHERE key = ?", problem.key) or self._insert(
            "problems",
            key=problem.key,
            name=problem.name,
            text=self._text(problem.text),
            examples=self._text(canonical(problem.examples)),
        )

    def _text(self, text: str) -> int:
        digest = hashlib.sha256(text.encode("utf-8", "replace")).digest()[:16]
        found = self._one("SELECT id FROM texts WHERE digest = ?", digest)
        return found or self._insert("texts", digest=digest, text=text)

    def _one(self, query: str, *values: object) -> int | None:
        rows = self._database.execute(query, values).fetchall()
        return rows[0][0] if rows else None

    def _insert(self, table: str, **row: object) -> int:
        query = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
        values = [_plain(value) if isinstance(value, str) else value for value in row.values()]
        return self._database.execute(query, values).lastrowid or 0


def _plain(text: str) -> str:
    """A file name or an argument may hold bytes that are not UTF-8."""
    return text if text.isascii() else text.encode("utf-8", "replace").decode()
