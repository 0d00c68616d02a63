"""Stored trials run again, for what the store does not keep: states, costs and names."""

import json
import sqlite3
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from soundplan.domains.tasks import stored_task
from soundplan.evaluation.report.facets import FROM_THE_START, PLAN
from soundplan.evaluation.store.reader import CellTrials, Member, Row, read_text
from soundplan.mystery.renaming import Renaming
from soundplan.pddl import InputError, Task
from soundplan.pddl.formulas import Fact
from soundplan.pddl.writer import write_fact
from soundplan.semantics.flaws import show_number
from soundplan.verifier import validate
from soundplan.verifier.validation import failing_state

_NO_STEP = "(?)"


class NameKey(NamedTuple):
    """Pairs of a name that the model saw and the task's own name for it."""

    english: list[tuple[str, str]]
    renamed: list[tuple[str, str]]


class TrialReplay:
    """It is quickest where the trials of one problem come together."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self.text = lru_cache(maxsize=256)(partial(read_text, database))
        self._renaming = lru_cache(maxsize=64)(lambda id_: Renaming.parse(self.text(id_)))
        self._english = lru_cache(maxsize=64)(lambda id_: json.loads(self.text(id_)))
        self._state = lru_cache(maxsize=256)(self._failing_state)

    def key(self, cell: CellTrials, member: Member, row: Row) -> NameKey:
        if row.renaming:
            names = self._renaming(row.renaming).names
            kinds = ("actions", "predicates", "functions", "types", "objects")
            pairs = [(new, old) for kind in kinds for old, new in names.get(kind, {}).items()]
            return NameKey([], [pair for pair in pairs if pair[0] != pair[1]])
        task, words = self._task(cell.domain, member.text), self._english(cell.phrasing)
        if not task or cell.settings.get("form") == "pddl":
            return NameKey([], [])
        called = words.get("objects", {})
        objects = (typed.name for typed in (*task.domain.constants, *task.problem.objects))
        return NameKey([(called[name], name) for name in objects if called.get(name)], [])

    def state(
        self, cell: CellTrials, member: Member, row: Row, plan: Sequence[str], step: int | None
    ) -> list[str]:
        """What can change, and holds before `step` or else at the end, in the names shown."""
        task = self._task(cell.domain, member.text)
        if not task or cell.settings.get("question", PLAN) not in FROM_THE_START:
            return []
        if step and not task.temporal:
            # The step may be a line that could not be read, or one that only a critic refused.
            plan = [*plan[: step - 1], _NO_STEP]
        return self._state(cell.domain, member.text, row.renaming, tuple(plan))

    def measure(self, cell: CellTrials, member: Member, plan: str) -> tuple[int, float] | None:
        """The length of a valid plan, and its value: the metric, or else its length."""
        task = self._task(cell.domain, member.text)
        if not task or cell.settings.get("question", PLAN) not in FROM_THE_START:
            return None
        try:
            verdict = validate(task, plan)
        except InputError:
            return None
        return None if verdict.value is None else (verdict.steps, verdict.to_json()["value"])

    def _task(self, domain: int, problem: int) -> Task | None:
        """None for a task that an earlier release took, and this one refuses."""
        try:
            return stored_task(self.text(domain), self.text(problem), most=64)
        except InputError:
            return None

    def _failing_state(
        self, domain: int, problem: int, renaming_id: int | None, plan: tuple[str, ...]
    ) -> list[str]:
        if not (task := self._task(domain, problem)):
            return []
        renaming = self._renaming(renaming_id) if renaming_id else None
        try:
            state = failing_state(task, renaming.restore(plan) if renaming else plan)
        except InputError:
            return []
        if state is None:
            return []

        def said(kind: str, fact: Fact) -> str:
            if renaming:
                own, objects = renaming.names[kind], renaming.names["objects"]
                fact = (own.get(fact[0], fact[0]), *(objects.get(o, o) for o in fact[1:]))
            return write_fact(fact)

        facts = (said("predicates", f) for f in state.facts if f[0] not in task.domain.static)
        values = (f"{said('functions', f)} = {show_number(value)}" for f, value in state.values)
        return [*sorted(facts), *sorted(values)]
