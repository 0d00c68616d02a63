"""Bringing an older store up to the current format. The caller holds the transaction."""

import json
import sqlite3
from collections.abc import Callable

from soundplan.evaluation.store.writer import Writer
from soundplan.evaluation.trials import OUTAGE, canonical, key_of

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
_RUN_BY_EVAL = "json_type(settings, '$.answers') IS NULL"


def _to_format_2(database: sqlite3.Connection) -> None:
    for table, columns in _ADDED_IN_2.items():
        for column in columns:
            database.execute(f"ALTER TABLE {table} ADD COLUMN {column}")
    _forget_timeouts(database)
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


def _forget_timeouts(database: sqlite3.Connection) -> None:
    """Format 1 made the timeout part of a setup, so that a longer one paid for every trial again.

    Of setups that differ in nothing else, only one can lose it: that with the most trials.
    """
    for setup, *names, text, domain, phrasing in database.execute(
        f"""SELECT setups.id, suite, naming, model, strategy, settings, d.text, p.text
        FROM setups JOIN texts d ON d.id = domain JOIN texts p ON p.id = phrasing
        WHERE json_type(settings, '$.timeout') IS NOT NULL AND {_RUN_BY_EVAL}
        ORDER BY (SELECT -count(*) FROM trials WHERE setup = setups.id AND outcome != ?)""",
        (OUTAGE,),
    ).fetchall():
        settings = json.loads(text)
        del settings["timeout"]
        key = key_of(*names, settings, domain, phrasing)
        update = "UPDATE OR IGNORE setups SET key = ?, settings = ? WHERE id = ?"
        if database.execute(update, (key, canonical(settings), setup)).rowcount:
            trials = database.execute(
                """SELECT trials.id, problems.key, sample
                FROM trials JOIN problems ON problems.id = problem WHERE setup = ?""",
                (setup,),
            ).fetchall()
            database.executemany(
                "UPDATE trials SET key = ? WHERE id = ?",
                [(key_of(key, problem, sample), trial) for trial, problem, sample in trials],
            )


MIGRATIONS: dict[int, Callable[[sqlite3.Connection], None]] = {1: _to_format_2}
"""By the format that each starts from. Tables that are new have been made before it runs."""
