"""Adding cells, trials and calls to a store."""

import hashlib
import json
import sqlite3
from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import lru_cache
from itertools import groupby
from typing import Any

from soundplan.evaluation.claims import CLAIMED, PROVED
from soundplan.evaluation.trials import (
    OUTAGE,
    PaidCall,
    Setup,
    SuiteProblem,
    Trial,
    TrialResult,
    canonical,
)
from soundplan.models.credentials import without_header_values
from soundplan.models.prices import Price, Pricing
from soundplan.models.replies import Message, Reply
from soundplan.modulo.meter import Exchange
from soundplan.semantics.flaws import LIMIT
from soundplan.wording import encodable

_AS_THEY_ARE = (
    *("input_tokens", "output_tokens", "finish_reason"),
    *("reasoning_tokens", "cached_tokens", "model", "cache_write_tokens", "service_tier"),
)
"""The fields of a reply that are columns of a call. Its two texts are kept in `texts`."""


class Writer:
    """The methods that change the store are for use within a `transaction`."""

    def __init__(self, database: sqlite3.Connection, options: Mapping[str, Any]) -> None:
        self._database = database
        self._run_row = datetime.now(UTC).isoformat(timespec="seconds"), canonical(options)
        self._run: int | None = None
        # Each call repeats the messages of the one before.
        self._message = lru_cache(maxsize=4096)(self._add_message)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self._database.execute("BEGIN IMMEDIATE")
        try:
            with self._database:
                yield
        except BaseException:
            self._run = None
            self._message.cache_clear()
            raise

    def record_run(self) -> int:
        started, options = self._run_row
        self._run = self._run or self._insert("runs", started=started, options=options)
        return self._run

    def has_judged(self, trial: Trial) -> bool:
        query = "SELECT 1 FROM trials WHERE key = ? AND outcome != ?"
        return self._one(query, trial.key, OUTAGE) is not None

    def has(self, trial: Trial) -> bool:
        return self._one("SELECT 1 FROM trials WHERE key = ?", trial.key) is not None

    def last_sample(self, trial: Trial) -> int:
        """The highest number among the samples of the trial's setup and problem."""
        query = "SELECT max(sample) FROM trials WHERE setup = ? AND problem = ?"
        return self._one(query, self._setup(trial.setup), self._problem(trial.problem)) or 0

    def ending(self, key: str) -> tuple[str, str | None]:
        """The outcome of a trial of one call at most, and the call's finish reason."""
        query = """SELECT outcome, finish_reason FROM trials LEFT JOIN calls ON trial = id
            WHERE key = ?"""
        ((outcome, reason),) = self._database.execute(query, (key,)).fetchall()
        return outcome, reason

    def answers(self, trial: Trial) -> list[tuple[Any, ...]]:
        """Of the trial's setup and problem: each key, with its `source`, `name` and `text`."""
        query = """SELECT key, source, name, text FROM trials LEFT JOIN answers ON trial = key
            WHERE setup = ? AND problem = ? ORDER BY sample"""
        place = self._setup(trial.setup), self._problem(trial.problem)
        return self._database.execute(query, place).fetchall()

    def last_source(self) -> int:
        return self._one("SELECT max(source) FROM answers") or 0

    def set_source(self, key: str, source: int, name: str, text: str | None) -> None:
        self._insert("answers", trial=key, source=source, name=name, text=text)

    def join_sources(self, old: int, new: int) -> None:
        if old != new:
            self._database.execute("UPDATE answers SET source = ? WHERE source = ?", (new, old))

    def open_claims(self, setup: Setup) -> list[tuple[str, str]]:
        """The keys of each trial that failed for a claim of no plan, and of its problem."""
        query = """SELECT trials.key, problems.key FROM trials
            JOIN problems ON problems.id = problem
            WHERE setup = ?1 AND outcome = ?2 AND failure = ?2"""
        return self._database.execute(query, (self._setup(setup), CLAIMED)).fetchall()

    def settle_claim(self, key: str, proved: bool) -> None:
        """Mend a trial whose claim of no plan was failed unchecked: it is proved, or undecided."""
        update = "UPDATE trials SET outcome = ?, failure = ? WHERE key = ? AND outcome = ?"
        verdict = (PROVED, CLAIMED) if proved else (CLAIMED, LIMIT)
        self._database.execute(update, (*verdict, key, CLAIMED))

    def enrol(
        self,
        setups: Iterable[Setup],
        problems: Iterable[SuiteProblem],
        samples: int,
        undecided: Container[str] = (),
    ) -> list[tuple[int, str]]:
        """Put the problems into each setup's latest cell that has no other version of any.

        Those whose names are `undecided` are not to be asked. Returns the new members, each as its
        cell and its name.
        """
        rows, new = [], []
        for p in problems:
            known = p.optimal, p.unsolvable, (unasked := p.name in undecided), p.best
            rows.append((encodable(p.name), self._problem(p), 0 if unasked else samples, *known))
        clash = "SELECT 1 FROM members WHERE cell = ? AND name = ? AND problem != ?"
        member = "SELECT 1 FROM members WHERE cell = ? AND name = ?"
        query = "SELECT id FROM cells WHERE setup = ? ORDER BY id DESC"
        for setup in map(self._setup, setups):
            for (cell,) in self._database.execute(query, (setup,)).fetchall():
                if not any(self._one(clash, cell, name, problem) for name, problem, *_ in rows):
                    break
            else:
                cell = self._insert("cells", setup=setup)
            new += [(cell, name) for name, *_ in rows if not self._one(member, cell, name)]
            self._database.executemany(
                "INSERT OR REPLACE INTO members VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                [(cell, *row) for row in rows],
            )
        return new

    def dismiss(self, members: Iterable[tuple[int, str]]) -> None:
        """Take back members that `enrol` made, and the cells that this leaves empty."""
        self._database.executemany("DELETE FROM members WHERE cell = ? AND name = ?", members)
        self._database.execute("DELETE FROM cells WHERE id NOT IN (SELECT cell FROM members)")

    def add(self, trial: Trial, result: TrialResult) -> bool:
        """False if the trial is judged already: the first result stands."""
        if self.has_judged(trial):
            return False
        self.remove(trial.key)
        if result.outcome != OUTAGE:
            self._database.execute("DELETE FROM pending_calls WHERE trial = ?", (trial.key,))
        setup = self._setup(trial.setup)
        replies = [call.reply for call in result.transcript]
        trial_id = self._insert(
            "trials",
            key=trial.key,
            setup=setup,
            problem=self._problem(trial.problem),
            sample=trial.sample,
            run=self.record_run(),
            version=result.version,
            outcome=result.outcome,
            failure=result.failure,
            **result.used.to_json(),
            dollars=self._pricing(setup).dollars(replies),
            wording=result.wording,
            reason=result.reason,
            renaming=result.renaming and self._text(canonical(result.renaming)),
            plan=result.plan,
            rounds=json.dumps(result.rounds, separators=(",", ":")),
        )
        for number, call in enumerate(result.transcript, 1):
            self._insert("calls", trial=trial_id, number=number, **self._call(call))
        return True

    def remove(self, key: str) -> int:
        """Delete a trial, and return its sample's number, or 0 if there is none."""
        query = "SELECT id, sample FROM trials WHERE key = ?"
        for id_, sample in self._database.execute(query, (key,)).fetchall():
            self._database.execute("DELETE FROM answers WHERE trial = ?", (key,))
            self._database.execute("DELETE FROM calls WHERE trial = ?", (id_,))
            self._database.execute("DELETE FROM trials WHERE id = ?", (id_,))
            return int(sample)
        return 0

    def add_pending(self, trial: Trial, call: PaidCall) -> None:
        """Keep a call of a trial that is under way, unless another run has judged the trial."""
        if not self.has_judged(trial):
            stale = "DELETE FROM pending_calls WHERE trial = ? AND number >= ?"
            self._database.execute(stale, (trial.key, call.number))
            place = {"trial": trial.key, "number": call.number, "seconds": call.seconds}
            self._insert("pending_calls", **place, **self._call(call.exchange))

    def pending(self, trial: Trial) -> tuple[PaidCall, ...]:
        """The calls that earlier runs of an unjudged trial paid for."""
        conversations: dict[int, tuple[Message, ...]] = {0: ()}
        calls = []
        for number, seconds, prompt, text, reasoning, *rest in self._database.execute(
            f"""SELECT number, seconds, prompt, said.text, thought.text, {", ".join(_AS_THEY_ARE)}
            FROM pending_calls JOIN texts said ON said.id = reply
            LEFT JOIN texts thought ON thought.id = reasoning WHERE trial = ? ORDER BY number""",
            (trial.key,),
        ).fetchall():
            reply = _reply(text, rest, reasoning)
            messages = conversations[prompt] = self._conversation(prompt, conversations)
            calls.append(PaidCall(number, Exchange(messages, reply), seconds))
        return tuple(calls)

    def set_price(self, setup: Setup, price: Price) -> None:
        """Charge the setup's trials at `price`: those that are stored, and those to come."""
        update = "UPDATE setups SET price = ?1 WHERE id = ?2 AND price IS NOT ?1"
        if self._database.execute(update, (canonical(price), id_ := self._setup(setup))).rowcount:
            self.reprice(id_)

    def reprice(self, setup: int) -> None:
        pricing = self._pricing(setup)
        calls = self._database.execute(
            f"""SELECT trial, started, {", ".join(f"calls.{name}" for name in _AS_THEY_ARE)}
            FROM trials JOIN calls ON trial = trials.id JOIN runs ON runs.id = run
            WHERE setup = ? ORDER BY trial""",
            (setup,),
        )
        costs = []
        for (trial, started), rows in groupby(calls, key=lambda row: row[:2]):
            replies = [_reply("", row[2:]) for row in rows]
            costs.append((pricing.dollars(replies, datetime.fromisoformat(started)), trial))
        self._database.executemany("UPDATE trials SET dollars = ? WHERE id = ?", costs)

    def _pricing(self, setup: int) -> Pricing:
        query = "SELECT model, settings, price FROM setups WHERE id = ?"
        ((model, settings, price),) = self._database.execute(query, (setup,)).fetchall()
        return Pricing.of(model, json.loads(settings), price and Price(*json.loads(price)))

    def _call(self, call: Exchange) -> dict[str, object]:
        last, reply = 0, call.reply
        for message in call.messages:
            last = self._message(last, message["role"], message["content"])
        return {
            "prompt": last,
            "reply": self._text(reply.text),
            "reasoning": self._text(reply.reasoning) if reply.reasoning else None,
            **{name: getattr(reply, name) for name in _AS_THEY_ARE},
        }

    def _conversation(
        self, last: int, known: Mapping[int, tuple[Message, ...]]
    ) -> tuple[Message, ...]:
        query = """SELECT parent, role, texts.text
            FROM messages JOIN texts ON texts.id = messages.text WHERE messages.id = ?"""
        later = []
        while last not in known:
            ((last, role, content),) = self._database.execute(query, (last,)).fetchall()
            later.append({"role": role, "content": content})
        return (*known[last], *reversed(later))

    def _add_message(self, parent: int, role: str, content: str) -> int:
        text = self._text(content)
        query = "SELECT id FROM messages WHERE parent = ? AND role = ? AND text = ?"
        found = self._one(query, parent, encodable(role), text)
        return found or self._insert("messages", parent=parent, role=role, text=text)

    def _setup(self, setup: Setup) -> int:
        return self._one("SELECT id FROM setups WHERE key = ?", setup.key) or self._insert(
            "setups",
            key=setup.key,
            suite=setup.suite,
            naming=setup.naming,
            model=setup.model,
            strategy=setup.strategy,
            settings=canonical(without_header_values(setup.settings)),  # as old records have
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
        digest = hashlib.sha256(encodable(text).encode()).digest()[:16]
        found = self._one("SELECT id FROM texts WHERE digest = ?", digest)
        return found or self._insert("texts", digest=digest, text=text)

    def _one(self, query: str, *values: object) -> int | None:
        rows = self._database.execute(query, values).fetchall()
        return rows[0][0] if rows else None

    def _insert(self, table: str, **row: object) -> int:
        query = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
        values = [encodable(value) if isinstance(value, str) else value for value in row.values()]
        return self._database.execute(query, values).lastrowid or 0


def _reply(text: str, columns: Iterable[Any], reasoning: str | None = None) -> Reply:
    return Reply(text, reasoning=reasoning, **dict(zip(_AS_THEY_ARE, columns, strict=True)))
