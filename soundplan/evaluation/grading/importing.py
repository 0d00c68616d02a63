"""Answers that were given elsewhere, going into a store as trials of the strategy `once`."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from soundplan.evaluation.claims import CLAIMED, PROVED
from soundplan.evaluation.grading.judging import Graded, Grader, Unjudged
from soundplan.evaluation.grading.labels import AnswerLabels, ShapeNames
from soundplan.evaluation.grading.records import AnswerRecord
from soundplan.evaluation.store.file import is_store, reading, writing
from soundplan.evaluation.store.reader import read_problems
from soundplan.evaluation.store.writer import Writer
from soundplan.evaluation.trials import OUTAGE, Setup, SuiteProblem, Trial, TrialResult, key_of
from soundplan.models.prices import Price
from soundplan.modulo import Reply, Result, Round
from soundplan.modulo.loop import Outcome
from soundplan.modulo.meter import Exchange, Used
from soundplan.pddl import Diagnostic, InputError
from soundplan.pddl.plans import Plan
from soundplan.pddl.source import PathLike
from soundplan.questions import Judgement

_BATCH = 200  # answers in one transaction
_FAILED = object()


class _Entry(NamedTuple):
    """`text` is `_FAILED` for a request that failed. The `trial` has no origin or sample yet."""

    trial: Trial
    name: object
    text: object
    result: TrialResult

    def numbered(self, repeat: int, failed: bool = False) -> Trial:
        """The trial of the `repeat`th record with this id and text, or with this id that failed."""
        parts = [self.name] if failed else [self.name, self.text]
        return replace(self.trial, origin=key_of(*parts, *([repeat] if repeat > 1 else [])))


class Importer:
    """Each record is a sample, even if it repeats another. Those of an earlier import are passed
    over: the store holds an id with a text as often as the import that had it most often.

    A request that failed is an unjudged trial, until a later import answers it.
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
        self._repeats: Counter[str] = Counter()  # by the key of the first
        self._early: list[tuple[int, str]] = []  # members of cells, until the last answer is in
        # By the setup's key. There are several editions where one name has several texts.
        self._editions: dict[str, tuple[Setup, list[dict[str, SuiteProblem]]]] = {}

    def store(self, graded: Iterable[Graded]) -> Iterator[Graded]:
        """Pass on each answer as it is taken in, or else why it cannot be."""
        for item in graded:
            yield item if isinstance(item, Diagnostic) else self._take(*item)
            if len(self._waiting) >= _BATCH:
                self._flush()

    def close(self) -> None:
        """Cells are made anew at last, as any one problem may show that the suite has changed."""
        with self._files:
            self._flush()
            if self._writer:
                with self._writer.transaction():
                    self._writer.dismiss(self._early)
                    for setup, editions in self._editions.values():
                        for problems in editions:
                            self._writer.enrol([setup], problems.values(), samples=0)

    def _take(self, record: AnswerRecord, outcome: Judgement | Unjudged) -> Graded:
        if isinstance(outcome, Unjudged) and outcome.undecided:
            return record, outcome
        try:
            question = self._grader.question(record)
            place = self._labels.place(record, question, self._grader, self._shapes)
        except InputError as error:
            return record.fault(error)
        if record.again:
            self.known += 1
            return record, outcome
        name, text = record.fields.get("id", record.line), _FAILED
        if isinstance(outcome, Judgement) or outcome.answered:
            value = record.fields[self._grader.field]
            text = value.text if isinstance(value, Reply) else value
        if isinstance(outcome, Unjudged):
            result = TrialResult(OUTAGE, outcome.reason)
        else:
            call = Exchange(record.messages, self._grader.reply(record))
            result = TrialResult.of(_one_attempt(call, outcome), question)
            if result.outcome == CLAIMED and outcome.valid and not place[1].unsolvable:
                result = replace(result, outcome=PROVED)
        self._waiting.append(_Entry(Trial(*place, sample=0), name, text, result))
        return record, outcome

    def _flush(self) -> None:
        """Each transaction leaves its answers in cells, so a report has them even after a kill."""
        waiting, self._waiting = self._waiting, []
        if not waiting:
            return  # so the store is created only with its first answer
        writer = self._writer or Writer(self._files.enter_context(writing(self._store)), {})
        self._writer, early = writer, []
        with writer.transaction():
            for entry in waiting:
                early += self._enrol(writer, entry.trial)
            stored = [self._write(writer, entry) for entry in waiting]
        self._early += early
        for entry, is_new in zip(waiting, stored, strict=True):
            self.added += is_new and entry.result.outcome != OUTAGE
            self.unanswered += is_new and entry.result.outcome == OUTAGE
            self.known += not is_new

    def _enrol(self, writer: Writer, trial: Trial) -> list[tuple[int, str]]:
        setup, problem = trial.setup, trial.problem
        if setup.key not in self._editions and (price := self._price(setup.model)):
            writer.set_price(setup, price)
        _, editions = self._editions.setdefault(setup.key, (setup, []))
        if any(edition.get(problem.name) == problem for edition in editions):
            return []
        if not any(edition.setdefault(problem.name, problem) == problem for edition in editions):
            editions.append({problem.name: problem})
        return writer.enrol([setup], [problem], samples=0)

    def _write(self, writer: Writer, entry: _Entry) -> bool:
        place, failed = (entry.trial.setup.key, entry.trial.problem.key), entry.text is _FAILED
        self._asked[place] += 1
        self._repeats[first := entry.numbered(1, failed).key] += 1
        trial = entry.numbered(self._repeats[first], failed)
        last, unjudged = writer.samples(trial)
        # The output of a retry lacks the lines that the first batch answered.
        is_retry = last >= self._asked[place]
        if failed:
            if is_retry:
                return False
            trials = (entry.numbered(repeat, failed) for repeat in count(1))
            trial = next(each for each in trials if each.key not in unjudged)
        elif writer.has_judged(trial):
            if entry.result.outcome in (PROVED, OUTAGE):  # a release may have failed it unchecked
                writer.settle_claim(trial.key, proved=entry.result.outcome == PROVED)
            return False
        elif trial.key in unjudged and entry.result.outcome == OUTAGE:
            return False
        sample = writer.withdraw(trial)
        if is_retry and unjudged and not sample:
            failures = (entry.numbered(repeat, failed=True) for repeat in range(1, last + 1))
            sample = next((writer.withdraw(f) for f in failures if f.key in unjudged), None)
        return writer.add(replace(trial, sample=sample or last + 1), entry.result)


def _one_attempt(call: Exchange, judgement: Judgement) -> Result[Plan]:
    """The result that the loop would have given. Even a right claim of no plan is no solution."""
    answer, flaws = judgement.answer, judgement.verdict.flaws
    used = Used.of([call.reply], len(answer.steps), 0)
    failed: Outcome = "claimed-unsolvable" if answer.claims_unsolvable else "gave-up"
    rounds = (Round(1, answer.steps, flaws, used, answer),)
    return Result(
        failed if flaws else "solved", None if flaws else judgement.plan, rounds, used, (call,)
    )
