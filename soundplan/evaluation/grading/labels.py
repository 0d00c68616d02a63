"""The cell and the problem under which an answer from elsewhere is stored."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from soundplan.domains import fingerprint
from soundplan.evaluation.grading.judging import Grader
from soundplan.evaluation.grading.planbench import results as planbench
from soundplan.evaluation.grading.problems import known_problem, written
from soundplan.evaluation.grading.records import AnswerRecord
from soundplan.evaluation.prompts import has_trial, phrasing_in, unpadded
from soundplan.evaluation.trials import (
    ORIGINAL,
    Setup,
    SuiteProblem,
    canonical,
    key_of,
    option_settings,
    phrasing_text,
)
from soundplan.pddl import InputError, Task, parse
from soundplan.pddl.task import memoised
from soundplan.questions import Question
from soundplan.questions.options import Options
from soundplan.wording import quote


class ShapeNames:
    """Names problems by their shape, which is what renaming leaves alike, as in "p1-3fa2c4".

    Fingerprints differ between installations. So those of the `stored` problems, each a name with
    its domain and text, are worked out again, and a shape keeps the name that it has there.
    """

    def __init__(self, stored: Iterable[tuple[str, str, str]]) -> None:
        self._unread: dict[str, list[tuple[str, str, str]]] = defaultdict(list)
        self._names: dict[tuple[str, str], str] = {}
        for name, domain, text in stored:
            # A second digest may follow, of what the question gives.
            for rest in ("", "-[0-9a-f]{6}"):
                if found := re.fullmatch(f"((.*)-[0-9a-f]{{6}}){rest}", name, re.DOTALL):
                    self._unread[found[2]].append((found[1], domain, text))

    def name(self, stem: str, task: Task) -> str:
        for name, domain, text in self._unread.pop(stem, ()):
            with suppress(InputError):
                self._names.setdefault((stem, _shape(parse(domain, text, lenient=True))), name)
        return self._names.get((stem, _shape(task)), f"{stem}-{_shape(task)[:6]}")


@memoised
def _shape(task: Task) -> str:
    return fingerprint(task, names=False)


@dataclass(frozen=True)
class AnswerLabels:
    """What the user says of the answers. The rest comes from the records and their files."""

    model: str | None = None
    suite: str | None = None
    naming: str | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)

    def place(
        self, record: AnswerRecord, question: Question, grader: Grader, shapes: ShapeNames
    ) -> tuple[Setup, SuiteProblem]:
        fields, header = record.fields, planbench.header_of(record.fields)
        own = name if isinstance(name := fields.get("model"), str) else header and header.model
        model = self.model or own
        if not model and record.file == "<stdin>":
            raise InputError("the record names no model; give one with --model")
        settings: dict[str, Any] = {"answers": grader.field}
        if question.view.options.strict:
            settings["strict"] = True
        if own and own != model:
            settings["served_as"] = own
        if header and header.prompt:
            settings["prompt"] = header.prompt
        named = self.suite or self.naming or (header and header.model)
        if not (named or (has_trial(fields) and model)):
            # Nothing says that another file was made in the same way, so the two stay apart.
            settings["file"] = "/".join(Path(os.path.abspath(record.file)).parts[-2:])
        setup, problem = (
            self._prompted(record) if has_trial(fields) else self._plain(record, question, shapes)
        )
        for key, value in self.settings.items():
            if (known := {**setup.settings, **settings}.get(key, value)) != value:
                raise InputError(
                    f"the record's {quote(key)} is {canonical(known)}, unlike --setting"
                )
        settings = {**setup.settings, **settings, **self.settings}
        stem = Path(record.file.removesuffix(".gz")).stem
        return replace(setup, model=model or stem, settings=settings), problem

    def _prompted(self, record: AnswerRecord) -> tuple[Setup, SuiteProblem]:
        trial = record.fields["trial"]
        if self.naming not in (None, trial["naming"]):
            raise InputError(
                f"the question has the naming {quote(trial['naming'])}, unlike --naming"
            )
        names = self.suite or trial["suite"], trial["naming"], "", "once"
        phrasing = canonical(unpadded(trial["phrasing"]))
        examples = tuple(map(tuple, trial["examples"]))
        name = self._within(trial["suite"], trial["name"])
        # Parquet gives each row the settings of all the others, as nulls.
        always = option_settings(Options())
        settings = {k: v for k, v in trial["settings"].items() if v is not None or k in always}
        known, plan = (trial["optimal"], trial["unsolvable"]), trial.get("drawn_from")
        problem = SuiteProblem(name, trial["problem"], examples, *known)
        return (
            Setup(*names, settings, trial["domain"], phrasing),
            replace(problem, best=trial.get("best_length"), plan=plan, from_plan=bool(plan)),
        )

    def _plain(
        self, record: AnswerRecord, question: Question, shapes: ShapeNames
    ) -> tuple[Setup, SuiteProblem]:
        task = question.view.stated
        domain, problem = written(task)
        known = known_problem(record, task)
        if known.naming and known.name:
            name = self._within(known.suite, known.name)
        elif self.suite:
            # The folders' names say nothing, so a problem is told by what renaming leaves alike.
            name = shapes.name(known.name or "problem", task)
        else:
            name = known.name or f"{task.problem.name}-{key_of(problem)[:6]}"
        if any((given := question.given.to_json()).values()):
            name += f"-{key_of(given)[:6]}"
        names = self.suite or known.suite, self.naming or known.naming or ORIGINAL, "", "once"
        settings = {} if question.kind == "plan" else {"question": question.kind}
        kind = _PooledSetup if self.suite or known.naming else Setup
        unsolvable = known.unsolvable or record.fields.get("unsolvable") is True
        return (
            kind(*names, settings, domain, phrasing_text(question.view.phrasing)),
            SuiteProblem(name, problem, (), known.optimal, unsolvable, best=known.best),
        )

    def _within(self, suite: str, name: str) -> str:
        """A problem that joins another suite keeps the name of its own, so that none collide."""
        return name if self.suite in (None, suite) else f"{suite}/{name}"


class _PooledSetup(Setup):
    """A setup of several folders, each with the English names of its own objects."""

    @cached_property
    def key(self) -> str:
        words = phrasing_text(replace(phrasing_in(self.phrasing), objects={}))
        names = self.suite, self.naming, self.model, self.strategy
        return Setup(*names, self.settings, self.domain, words).key
