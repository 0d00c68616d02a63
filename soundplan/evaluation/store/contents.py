"""What a store holds already, as far as that shapes the next run."""

import json
from collections import defaultdict
from collections.abc import Mapping, Set
from dataclasses import dataclass, field

from soundplan.evaluation.store.file import is_store, reading
from soundplan.evaluation.trials import OUTAGE
from soundplan.models.prices import Price
from soundplan.pddl.source import PathLike


@dataclass(frozen=True)
class StoreContents:
    """`judged` and `unjudged` are keys of trials, and `prices` are by the key of a setup.

    By the name of each model that `eval` ran, `endpoints` has where (None is OpenAI), and
    `reply_tokens` the mean length of its replies. `example_plans` has the plan last shown for each
    worked example, by the texts of its domain and problem. `code` has the versions of each of the
    user's callables, by its role and name.
    """

    judged: Set[str] = frozenset()
    unjudged: Set[str] = frozenset()
    prices: Mapping[str, Price] = field(default_factory=dict)
    endpoints: Mapping[str, Set[str | None]] = field(default_factory=dict)
    reply_tokens: Mapping[str, int] = field(default_factory=dict)
    example_plans: Mapping[tuple[str, str], str] = field(default_factory=dict)
    code: Mapping[str, Mapping[str, str | None]] = field(default_factory=dict)


def contents_of(store: PathLike) -> StoreContents:
    if not is_store(store):
        return StoreContents()
    keys: dict[bool, set[str]] = {False: set(), True: set()}
    endpoints: defaultdict[str, set[str | None]] = defaultdict(set)
    code: defaultdict[str, dict[str, str | None]] = defaultdict(dict)
    with reading(store) as database:
        for key, outcome in database.execute("SELECT key, outcome FROM trials"):
            keys[outcome == OUTAGE].add(key)
        prices = database.execute(
            "SELECT key, price FROM setups WHERE price IS NOT NULL"
        ).fetchall()
        for model, endpoint in database.execute(
            """SELECT model, json_extract(settings, '$.endpoint') FROM setups
            WHERE json_type(settings, '$.answers') IS NULL AND NOT EXISTS (
                SELECT 1 FROM trials WHERE setup = setups.id
                GROUP BY setup HAVING max(calls) = 0)"""
        ):
            endpoints[model].add(endpoint)
        lengths = database.execute(
            """SELECT model, sum(output_tokens) / sum(calls)
            FROM trials JOIN setups ON setups.id = setup
            WHERE output_tokens IS NOT NULL AND calls GROUP BY model"""
        ).fetchall()
        examples = database.execute(
            """SELECT d.text, e.text FROM (
                SELECT domain, examples, max(cell) AS latest FROM members
                JOIN problems ON problems.id = problem JOIN cells ON cells.id = cell
                JOIN setups ON setups.id = setup GROUP BY domain, examples
            ) JOIN texts d ON d.id = domain JOIN texts e ON e.id = examples ORDER BY latest"""
        ).fetchall()
        # Code that only ever met an outage has left nothing to mix up.
        for (recorded,) in database.execute(
            """SELECT json_extract(options, '$.code') AS code FROM runs
            WHERE code IS NOT NULL AND id NOT IN (
                SELECT run FROM trials GROUP BY run HAVING min(outcome = ?)) ORDER BY id""",
            (OUTAGE,),
        ):
            for name, version in json.loads(recorded).items():
                code[name] |= version
    plans = {(d, problem): plan for d, shown in examples for problem, plan in json.loads(shown)}
    given = {key: Price(*json.loads(price)) for key, price in prices}
    by_name = dict(endpoints), dict(lengths)
    return StoreContents(keys[False], keys[True], given, *by_name, plans, dict(code))
