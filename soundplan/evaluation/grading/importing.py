"""Answers that were given elsewhere, going into a store as trials of the strategy `once`."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import replace
from typing import Any, NamedTuple

from soundplan.evaluation.grading.judging import PLAN_FIELD, Graded, Grader, Unjudged
from soundplan.evaluation.grading.labels import AnswerLabels, ShapeNames
from soundplan.evaluation.grading.records import AnswerRecord
from soundplan.evaluation.store.file import is_store, reading, writing
from soundplan.evaluation.store.reader import read_problems
from soundplan.evaluation.store.writer import Writer
from soundplan.evaluation.trials import OUTAGE, Setup, SuiteProblem, Trial, TrialResult, key_of
from soundplan.models.prices import Price
from soundplan.models.replies import Message, token_count, user
from soundplan.modulo import Reply, Result, Round
from soundplan.modulo.loop import Outcome
from soundplan.modulo.meter import Exchange, Used
from soundplan.pddl import Diagnostic, InputError
from soundplan.pddl.plans import Plan
from soundplan.pddl.source import PathLike
from soundplan.questions import Judgement

_BATCH = 200  # answers in one transaction
_COUNTS = ("input_tokens", "output_tokens", "reasoning_tokens", "cached_tokens")


class _Entry(NamedTuple):
    """`failed` is the trial that stands for the record while it has no answer."""

    trial: Trial
    failed: Trial
    result: TrialResult


class Importer:
    """An answer that the store has is passed over. Another to its question is the next sample.

    A request that failed is an unjudged trial, until an answer with its id takes its place.
    `price` gives the user's own price for a model, if there is one.
    """

    def __init__(
        self,
        store: PathLike,
        grader: Grader,
        labels: AnswerLabels,
        price: Callable[[str], Price | None] = lambda model: None,
    ) -> None:
        self._shapes = ShapeNames(())
        if is_store(store) and labels.suite:
            with reading(store) as database:
                self._shapes = ShapeNames(read_problems(database, labels.suite))
        self.added = self.known = self.unanswered = 0
        self._store, self._grader, self._labels, self._price = store, grader, labels, price
        self._files = ExitStack()
        self._writer: Writer | None = None
        self._waiting: list[_Entry] = []
        self._asked: Counter[tuple[str, str]] = Counter()  # by the keys of a setup and a problem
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
                        if price := self._price(setup.model):
                            self._writer.set_price(setup, price)

    def _take(self, record: AnswerRecord, outcome: Judgement | Unjudged) -> Graded:
        if isinstance(outcome, Unjudged) and outcome.undecided:
            return record, outcome
        try:
            question = self._grader.question(record)
            place = self._labels.place(record, question, self._grader, self._shapes)
        except InputError as error:
            return record.fault(error)
        name, value = record.fields.get("id", record.line), record.fields[self._grader.field]
        trial = failed = Trial(*place, sample=0, origin=key_of(name))  # the store numbers it
        if isinstance(outcome, Unjudged):
            result = TrialResult(OUTAGE, outcome.reason)
        elif (reply := self._grader.reply(record)).flaws or value is not None or self._is_plan:
            trial = replace(failed, origin=key_of(name, reply.text if value is reply else value))
            result = TrialResult.of(_one_attempt(record.fields, reply, outcome), question)
        else:  # a request that failed: an outage, and not the model's failure
            result = TrialResult(OUTAGE, "the response is null")
        self._waiting.append(_Entry(trial, failed, result))
        return record, outcome

    @property
    def _is_plan(self) -> bool:
        return self._grader.field == PLAN_FIELD

    def _flush(self) -> None:
        waiting, self._waiting = self._waiting, []
        if not waiting:
            return  # so the store is created only with its first answer
        writer = self._writer or Writer(self._files.enter_context(writing(self._store)), {})
        self._writer = writer
        with writer.transaction():
            stored = [self._write(writer, entry) for entry in waiting]
        for (trial, _, result), is_new in zip(waiting, stored, strict=True):
            self.added += is_new and result.outcome != OUTAGE
            self.unanswered += is_new and result.outcome == OUTAGE
            self.known += not is_new
            _, editions = self._editions.setdefault(trial.setup.key, (trial.setup, []))
            name, problem = trial.problem.name, trial.problem
            if not any(edition.setdefault(name, problem) == problem for edition in editions):
                editions.append({name: problem})

    def _write(self, writer: Writer, entry: _Entry) -> bool:
        trial, failed, result = entry
        self._asked[place := (trial.setup.key, trial.problem.key)] += 1
        if writer.has_judged(trial):
            return False
        sample = writer.withdraw(failed)
        if sample is None:
            sample = writer.next_sample(trial)
            # The output of a retry lacks the lines that the first batch answered.
            if result.outcome == OUTAGE and sample > self._asked[place]:
                return False
        return writer.add(replace(trial, sample=sample), result)


def _one_attempt(fields: Mapping[str, Any], reply: Reply, judgement: Judgement) -> Result[Plan]:
    """The result that the loop would have given. Even a right claim of no plan is no solution."""
    counts: dict[str, Any] = {name: token_count(fields[name]) for name in _COUNTS if name in fields}
    call = Exchange(_messages(fields), replace(reply, **counts))
    answer, flaws = judgement.answer, judgement.verdict.flaws
    used = Used.of([call.reply], len(answer.steps), 0)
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
