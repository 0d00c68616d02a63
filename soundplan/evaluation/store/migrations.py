"""Bringing an older store up to the current format. The caller holds the transaction."""

import json
import sqlite3
from collections.abc import Callable, Mapping
from typing import Any

from soundplan.evaluation.store.writer import Writer
from soundplan.evaluation.trials import OUTAGE, canonical, key_of
from soundplan.models.credentials import without_header_values
from soundplan.models.prices import Pricing

_ADDED_IN_2 = {
    "setups": ["price TEXT"],
    "members": ["undecided INTEGER NOT NULL DEFAULT 0"],
    "trials": [
        "reasoning_tokens INTEGER",
        "cached_tokens INTEGER",
        "dollars REAL",
        "wording INTEGER",
    ],
    "calls": [
        "reasoning INTEGER REFERENCES texts",
        "reasoning_tokens INTEGER",
        "cached_tokens INTEGER",
        "model TEXT",
    ],
}
_ADDED_IN_3 = {
    table: ["cache_write_tokens INTEGER", "service_tier TEXT"]
    for table in ("calls", "pending_calls")
}
_RUN_BY_EVAL = "json_type(settings, '$.answers') IS NULL"


def _to_format_2(database: sqlite3.Connection) -> None:
    _add_columns(database, _ADDED_IN_2)
    _add_columns(database, _ADDED_IN_3)  # which pricing reads
    # Format 1 made the timeout part of a setup, so that a longer one paid for every trial again.
    _rekey(database, lambda settings: {k: v for k, v in settings.items() if k != "timeout"})
    database.execute(
        f"UPDATE trials SET wording = 1 WHERE setup IN (SELECT id FROM setups WHERE {_RUN_BY_EVAL})"
    )
    # Format 1 has no time for each call, so a trial's time is shared among its calls.
    database.execute(
        """INSERT INTO pending_calls
        (trial, number, seconds, prompt, reply, input_tokens, output_tokens, finish_reason)
        SELECT key, number, seconds / (trials.calls + 1), prompt, reply,
            calls.input_tokens, calls.output_tokens, finish_reason
        FROM trials JOIN calls ON trial = id WHERE outcome = ?""",
        (OUTAGE,),
    )
    writer = Writer(database, {})
    for (setup,) in database.execute("SELECT id FROM setups").fetchall():
        writer.reprice(setup)


def _to_format_3(database: sqlite3.Connection) -> None:
    """Earlier formats kept headers' values, and charged local models and tiers at list prices."""
    _add_columns(database, _ADDED_IN_3)
    _rekey(database, without_header_values)
    writer = Writer(database, {})
    query = "SELECT id, suite, naming, model, strategy, settings, price FROM setups"
    setups = database.execute(query).fetchall()
    seen = {tuple(row[1:6]) for row in setups}
    for setup, suite, naming, model, strategy, text, price in setups:
        settings = json.loads(text)
        if (public := without_header_values(settings)) != settings:  # it has to keep its key
            if (suite, naming, model, strategy, canonical(public)) in seen:
                public["earlier headers"] = setup
            update = "UPDATE setups SET settings = ? WHERE id = ?"
            database.execute(update, (canonical(public), setup))
            seen.add((suite, naming, model, strategy, canonical(public)))
        charged = "SELECT 1 FROM trials WHERE setup = ? AND dollars LIMIT 1"
        if not price and database.execute(charged, (setup,)).fetchall():
            pricing = Pricing.of(model, settings)
            if pricing.tier or not pricing.known:
                writer.reprice(setup)


def _to_format_4(database: sqlite3.Connection) -> None:
    _add_columns(database, {"members": ["best INTEGER"]})


def _add_columns(database: sqlite3.Connection, added: Mapping[str, list[str]]) -> None:
    """A table that is new to this store has them already."""
    for table, columns in added.items():
        present = {row[1] for row in database.execute(f"PRAGMA table_info({table})")}
        for column in columns:
            if column.split()[0] not in present:
                database.execute(f"ALTER TABLE {table} ADD COLUMN {column}")


def _rekey(database: sqlite3.Connection, change: Callable[[dict[str, Any]], object]) -> None:
    """Change the settings of `eval`'s setups, and with them the keys of their trials.

    Of setups that would become the same, only one can: that with the most trials.
    """
    for setup, old, *names, text, domain, phrasing in database.execute(
        f"""SELECT setups.id, key, suite, naming, model, strategy, settings, d.text, p.text
        FROM setups JOIN texts d ON d.id = domain JOIN texts p ON p.id = phrasing
        WHERE {_RUN_BY_EVAL}
        ORDER BY (SELECT -count(*) FROM trials WHERE setup = setups.id AND outcome != ?)""",
        (OUTAGE,),
    ).fetchall():
        if (settings := change(json.loads(text))) == json.loads(text):
            continue
        new = key_of(*names, settings, domain, phrasing)
        update = "UPDATE OR IGNORE setups SET key = ?, settings = ? WHERE id = ?"
        if database.execute(update, (new, canonical(settings), setup)).rowcount:
            # A trial that was under way has pending calls, and no row of its own.
            asked = database.execute(
                """SELECT problems.key, max(sample) FROM problems JOIN (
                    SELECT problem, sample FROM trials WHERE setup = ?1 UNION
                    SELECT problem, samples FROM members JOIN cells ON id = cell WHERE setup = ?1
                ) ON problem = id GROUP BY id""",
                (setup,),
            ).fetchall()
            keys = [
                (key_of(new, problem, sample), key_of(old, problem, sample))
                for problem, samples in asked
                for sample in range(1, samples + 1)
            ]
            database.executemany("UPDATE trials SET key = ? WHERE key = ?", keys)
            database.executemany("UPDATE pending_calls SET trial = ? WHERE trial = ?", keys)


MIGRATIONS: dict[int, Callable[[sqlite3.Connection], None]] = {
    1: _to_format_2,
    2: _to_format_3,
    3: _to_format_4,
    4: lambda database: None,  # it lacks only the table `answers`
}
"""By the format that each starts from. Tables that are new have been made before it runs."""
