"""Reading a store: its cells with their trials, and each trial's conversation."""

import json
import sqlite3
from collections import defaultdict
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, NamedTuple

from soundplan.evaluation.claims import CLAIMED, PROVED
from soundplan.evaluation.trials import OUTAGE
from soundplan.semantics.flaws import LIMIT
from soundplan.wording import encodable

UNKNOWN = "unknown"
"""The reading of a trial that was stored without one."""

_READING = f"""CASE WHEN json_type(rounds, '$[#-1].reading') IS NULL THEN '{UNKNOWN}'
    ELSE json_extract(rounds, '$[#-1].reading') END"""


class Row(NamedTuple):
    """A trial, without its texts."""

    id: int
    problem: int
    sample: int
    version: str
    outcome: str
    failure: str | None
    calls: int
    steps: int
    input_tokens: int | None
    output_tokens: int | None
    seconds: float
    reasoning_tokens: int | None
    cached_tokens: int | None
    dollars: float | None
    wording: int | None
    renaming: int | None  # the id of its text
    reading: str | None  # of the last attempt


@dataclass(frozen=True, slots=True)
class Member:
    """A problem of a cell, with its trials. Each version of a problem has another `id`."""

    name: str
    id: int
    text: int
    samples: int
    optimal: int | None
    unsolvable: bool
    undecided: bool
    rows: tuple[Row, ...]
    length: int | None = None  # the optimal one, or else that of the best known plan

    @property
    def judged(self) -> list[Row]:
        return [row for row in self.rows if self.is_judged(row)]

    def is_judged(self, row: Row) -> bool:
        """Whether the trial counts. Earlier releases stored a limit of ours as a failure."""
        return row.outcome != OUTAGE and (row.failure != LIMIT or self.passes(row))

    @property
    def has_no_plan(self) -> bool:
        return self.unsolvable or any(row.outcome == PROVED for row in self.rows)

    def passes(self, row: Row) -> bool:
        """A claim that no plan exists is right only where that is proven."""
        return row.outcome in ("solved", PROVED) or (self.unsolvable and row.outcome == CLAIMED)


@dataclass(frozen=True, slots=True)
class CellTrials:
    """The trials of a cell. The `settings` include digests of the domain and the phrasing."""

    suite: str
    naming: str
    model: str
    strategy: str
    settings: dict[str, Any]
    members: dict[str, Member]
    domain: int  # the id of its text, like the next
    phrasing: int
    setup: str = ""  # its key


class StoredCall(NamedTuple):
    """`repeated` opening messages were shown before, and `messages` are the (role, text) after."""

    repeated: int
    messages: list[tuple[str, str]]
    reply: str
    finish_reason: str | None
    reasoning: str | None


class Transcript(NamedTuple):
    reason: str
    plan: str | None
    rounds: list[dict[str, Any]]
    calls: list[StoredCall]


def read_groups(database: sqlite3.Connection) -> list[CellTrials]:
    """The cells that have a trial, in the order of their first run."""
    rows: defaultdict[tuple[int, int], list[Row]] = defaultdict(list)
    names = ", ".join(_READING if name == "reading" else name for name in Row._fields)
    query = f"SELECT setup, {names} FROM trials ORDER BY setup, problem, sample"
    for setup, *columns in database.execute(query):
        row = Row(*columns)
        rows[setup, row.problem].append(row)
    groups = []
    for cell, setup, domain, phrasing, settings, *labels, d, p, key in database.execute(
        """SELECT cells.id, setup, domain, phrasing, settings,
            suite, naming, model, strategy, d.digest, p.digest, setups.key
        FROM cells JOIN setups ON setups.id = setup
        JOIN texts d ON d.id = domain JOIN texts p ON p.id = phrasing ORDER BY cells.id"""
    ).fetchall():
        members = {
            name: Member(
                name,
                id_,
                text,
                samples,
                optimal,
                bool(proof),
                bool(left),
                tuple(rows[setup, id_]),
                length,
            )
            for name, id_, text, samples, optimal, proof, left, length in database.execute(
                """SELECT members.name, problem, text, samples, optimal, unsolvable, undecided,
                    coalesce(optimal, best)
                FROM members JOIN problems ON id = problem WHERE cell = ? ORDER BY problem""",
                (cell,),
            )
        }
        if any(member.rows for member in members.values()):
            suite, naming, model, strategy = labels
            told = json.loads(settings) | {"domain": d[:4].hex(), "phrasing": p[:4].hex()}
            groups.append(
                CellTrials(suite, naming, model, strategy, told, members, domain, phrasing, key)
            )
    return groups


def read_text(database: sqlite3.Connection, id_: int) -> str:
    text: str = database.execute("SELECT text FROM texts WHERE id = ?", (id_,)).fetchone()[0]
    return text


def read_transcript(database: sqlite3.Connection, trial: int) -> Transcript:
    query = "SELECT reason, plan, rounds FROM trials WHERE id = ?"
    reason, plan, rounds = database.execute(query, (trial,)).fetchone()
    depths = {0: 0}
    calls: list[StoredCall] = []
    for last, reply, finish_reason, reasoning in database.execute(
        """SELECT prompt, said.text, finish_reason, thought.text
        FROM calls JOIN texts said ON said.id = reply
        LEFT JOIN texts thought ON thought.id = reasoning WHERE trial = ? ORDER BY number""",
        (trial,),
    ).fetchall():
        fresh = []
        while last not in depths:
            parent, role, text = database.execute(
                """SELECT parent, role, texts.text FROM messages
                JOIN texts ON texts.id = messages.text WHERE messages.id = ?""",
                (last,),
            ).fetchone()
            fresh.append((last, role, text))
            last = parent
        repeated = depths[last]
        depths.update({id_: repeated + n for n, (id_, _, _) in enumerate(reversed(fresh), 1)})
        messages = [(role, text) for _, role, text in reversed(fresh)]
        if calls and messages[:1] == [("assistant", calls[-1].reply)]:
            repeated, messages = repeated + 1, messages[1:]
        calls.append(StoredCall(repeated, messages, reply, finish_reason, reasoning))
    return Transcript(reason, plan, json.loads(rounds), calls)


def read_problems(database: sqlite3.Connection, suite: str) -> list[tuple[str, str, str]]:
    """The name, the domain and the text of each of a suite's problems that has a trial."""
    query = """SELECT DISTINCT problems.name, setups.domain, problems.text FROM trials
        JOIN setups ON setups.id = trials.setup JOIN problems ON problems.id = trials.problem
        WHERE suite = ? ORDER BY problems.id"""
    text = cache(partial(read_text, database))
    rows = database.execute(query, (encodable(suite),)).fetchall()
    return [(name, text(domain), text(problem)) for name, domain, problem in rows]
