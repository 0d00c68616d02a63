"""Answers that were given elsewhere, going into a store as trials of the strategy `once`."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from soundplan.evaluation.grading.judging import (
    PLAN_FIELD,
    Graded,
    known_problem,
    record_question,
    record_reply,
    written,
)
from soundplan.evaluation.grading.records import AnswerRecord
from soundplan.evaluation.prompts import has_trial
from soundplan.evaluation.store.file import is_store, writing
from soundplan.evaluation.store.writer import Writer
from soundplan.evaluation.trials import (
    ORIGINAL,
    Setup,
    SuiteProblem,
    Trial,
    TrialResult,
    canonical,
    key_of,
    phrasing_text,
)
from soundplan.modulo import Reply, Result, Round
from soundplan.modulo.loop import Outcome
from soundplan.modulo.meter import Exchange, Used
from soundplan.pddl import Diagnostic, InputError
from soundplan.pddl.plans import Plan
from soundplan.pddl.source import PathLike
from soundplan.questions.plan import PlanQuestion
from soundplan.questions.question import Judgement
from soundplan.questions.replies import Message, token_count, user

_BATCH = 200  # answers in one transaction


class Importer:
    """An answer that the store has is passed over. Another to its question is the next sample.

    `model` is the name to record, in place of each record's own or its file's. The other
    arguments are those that the records were judged with.
    """

    def __init__(
        self, store: PathLike, model: str | None, field: str, phrasing: str | None, strict: bool
    ) -> None:
        is_store(store)
        self.added = self.known = self.unanswered = 0
        self._store, self._model = store, model
        self._field, self._phrasing, self._strict = field, phrasing, strict
        self._files = ExitStack()
        self._writer: Writer | None = None
        self._waiting: list[tuple[Trial, TrialResult]] = []
        # By the setup's key. There are several editions where one name has several texts.
        self._editions: dict[str, tuple[Setup, list[dict[str, SuiteProblem]]]] = {}

    def store(self, graded: Iterable[Graded]) -> Iterator[Graded]:
        """Pass on each answer as it is taken in, or else why it cannot be."""
        for item in graded:
            yield item if isinstance(item, Diagnostic) else self._take(*item)
            if len(self._waiting) >= _BATCH:
                self._flush()

    def close(self) -> None:
        """Cells come last, as any one problem may show that the suite has changed."""
        with self._files:
            self._flush()
            if self._writer:
                with self._writer.transaction():
                    for setup, editions in self._editions.values():
                        for problems in editions:
                            self._writer.enrol([setup], problems.values(), samples=0)

    def _take(self, record: AnswerRecord, judgement: Judgement) -> Graded:
        reply = record_reply(record, self._field)
        # A null response is a request that failed: an outage, and not the model's failure.
        if record.fields[self._field] is None and self._field != PLAN_FIELD and not reply.flaws:
            self.unanswered += 1
            return record, judgement
        try:
            question = record_question(record, self._phrasing, self._strict)
            trial = self._trial(record, question)
        except InputError as error:
            return record.fault(error)
        result = TrialResult.of(_one_attempt(record.fields, reply, judgement), question)
        self._waiting.append((trial, result))
        return record, judgement

    def _trial(self, record: AnswerRecord, question: PlanQuestion) -> Trial:
        fields, prompted = record.fields, has_trial(record.fields)
        asked = fields["trial"] if prompted else _plain_trial(record, question)
        own = name if isinstance(name := fields.get("model"), str) else None
        model = self._model or own
        if not model and record.file == "<stdin>":
            raise InputError("the record names no model; give one with --model")
        settings = {**asked["settings"], "answers": self._field}
        if question.options.strict:
            settings["strict"] = True
        if own and own != model:
            settings["served_as"] = own
        if not (prompted and model):
            # Nothing says that another file was made in the same way, so the two stay apart.
            settings["file"] = "/".join(Path(os.path.abspath(record.file)).parts[-2:])
        names = asked["suite"], asked["naming"], model or Path(record.file).stem, "once"
        phrasing = canonical(asked["phrasing"]) if prompted else phrasing_text(question.phrasing)
        examples = tuple(map(tuple, asked["examples"]))
        known = asked["optimal"], asked["unsolvable"]
        return Trial(
            Setup(*names, settings, asked["domain"], phrasing),
            SuiteProblem(asked["name"], asked["problem"], examples, *known),
            sample=0,  # the store numbers it
            origin=key_of(fields.get("id", record.line), fields[self._field]),
        )

    def _flush(self) -> None:
        waiting, self._waiting = self._waiting, []
        if not waiting:
            return  # so the store is created only with its first answer
        writer = self._writer or Writer(self._files.enter_context(writing(self._store)), {})
        self._writer, added = writer, 0
        with writer.transaction():
            for trial, result in waiting:
                added += writer.add(replace(trial, sample=writer.next_sample(trial)), result)
        self.added += added
        self.known += len(waiting) - added
        for trial, _ in waiting:
            _, editions = self._editions.setdefault(trial.setup.key, (trial.setup, []))
            name, problem = trial.problem.name, trial.problem
            if not any(edition.setdefault(name, problem) == problem for edition in editions):
                editions.append({name: problem})


def _plain_trial(record: AnswerRecord, question: PlanQuestion) -> dict[str, Any]:
    """The `trial` that `prompts` would have written. The suite is the domain's folder."""
    task = question.task
    domain, problem = written(task)
    name, optimal, unsolvable = known_problem(record, task)
    return {
        "suite": Path(task.domain_file).parent.name if task.domain_file else task.domain.name,
        "name": name or f"{task.problem.name}-{key_of(problem)[:6]}",
        "naming": ORIGINAL,
        "settings": {},
        "optimal": optimal,
        "unsolvable": unsolvable or question.unsolvable,
        "domain": domain,
        "problem": problem,
        "examples": (),
    }


def _one_attempt(fields: Mapping[str, Any], reply: Reply, judgement: Judgement) -> Result[Plan]:
    """The result that the loop would have given. Even a right claim of no plan is no solution."""
    tokens = token_count(fields.get("input_tokens")), token_count(fields.get("output_tokens"))
    call = Exchange(_messages(fields), Reply(reply.text, *tokens, reply.finish_reason))
    answer, flaws = judgement.answer, judgement.verdict.flaws
    used = Used(1, len(answer.steps), *tokens)
    failed: Outcome = "claimed-unsolvable" if answer.claims_unsolvable else "gave-up"
    rounds = (Round(1, answer.steps, flaws, used, answer),)
    return Result(
        failed if flaws else "solved", None if flaws else judgement.plan, rounds, used, (call,)
    )


def _messages(fields: Mapping[str, Any]) -> tuple[Message, ...]:
    match fields.get("messages") or fields.get("prompt") or fields.get("query"):
        case str(prompt):
            return (user(prompt),)
        case [*messages] if all(isinstance(message, dict) for message in messages):
            return tuple({key: str(m.get(key)) for key in ("role", "content")} for m in messages)
    return ()
