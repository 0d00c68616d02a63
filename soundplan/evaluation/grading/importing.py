"""Answers that were given elsewhere, going into a store as trials of the strategy `once`."""

import pickle
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property
from itertools import count
from tempfile import TemporaryFile
from typing import IO, NamedTuple

from soundplan.evaluation.claims import CLAIMED, PROVED
from soundplan.evaluation.grading.judging import Graded, Grader, Unjudged
from soundplan.evaluation.grading.labels import AnswerLabels, ShapeNames
from soundplan.evaluation.grading.records import AnswerRecord
from soundplan.evaluation.grading.repeats import Sample, StoredSample, counterparts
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


class _Entry(NamedTuple):
    """`said` is the id and the text, or the id alone if the request failed.

    The `trial` has no origin or sample yet.
    """

    trial: Trial
    file: str
    said: tuple[object, ...]
    result: TrialResult

    @property
    def sample(self) -> Sample:
        name, *text = self.said
        return Sample(key_of(self.trial.problem.key, name), key_of(*text) if text else None)

    def numbered(self, repeat: int, failed: bool = False) -> Trial:
        """The trial of the `repeat`th record with this id and text, or with this id that failed."""
        parts = self.said[:1] if failed else self.said
        return replace(self.trial, origin=key_of(*parts, *([repeat] if repeat > 1 else [])))


class Importer:
    """Each record is a sample, even if it repeats another, unless an earlier import stored it.

    That takes a whole file to tell, so answers to problems that the store has wait until the end.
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
        self.further = 0  # of the added, those to problems that an earlier import had answered
        self._store, self._grader, self._labels, self._price = store, grader, labels, price
        self._files = ExitStack()
        self._writer: Writer | None = None
        self._waiting: list[_Entry] = []
        self._is_new: dict[tuple[str, str], bool] = {}  # by the keys of a setup and a problem
        self._repeats: Counter[str] = Counter()  # by the key of the first
        # These two are by a file and a setup's key. An entry is held as its place in the spool.
        self._sources: dict[tuple[str, str], int] = {}
        self._held: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
        self._taken: set[str] = set()  # the keys of the trials that records so far stand for
        self._early: list[tuple[int, str]] = []  # members of cells, until the last answer is in
        # By the setup's key. There are several editions where one name has several texts.
        self._editions: dict[str, tuple[Setup, list[dict[str, SuiteProblem]]]] = {}

    def store(self, graded: Iterable[Graded]) -> Iterator[Graded]:
        """Pass on each answer as it is taken in, or else why it cannot be."""
        for item in graded:
            yield item if isinstance(item, Diagnostic) else self._take(*item)
            if len(self._waiting) >= _BATCH:
                self._flush()
        self._flush()
        if writer := self._writer:
            for origin, places in self._held.items():
                with writer.transaction():
                    self._merge(writer, origin, places)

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
        said: tuple[object, ...] = (record.fields.get("id", record.line),)
        if isinstance(outcome, Judgement) or outcome.answered:
            value = record.fields[self._grader.field]
            said += (value.text if isinstance(value, Reply) else value,)
        if isinstance(outcome, Unjudged):
            result = TrialResult(OUTAGE, outcome.reason)
        else:
            call = Exchange(record.messages, self._grader.reply(record))
            result = TrialResult.of(_one_attempt(call, outcome), question)
            if result.outcome == CLAIMED and outcome.valid and not place[1].unsolvable:
                result = replace(result, outcome=PROVED)
        self._waiting.append(_Entry(Trial(*place, sample=0), record.file, said, result))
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
            for entry in waiting:
                self._write(writer, entry)
        self._early += early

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

    def _write(self, writer: Writer, entry: _Entry) -> None:
        place = entry.trial.setup.key, entry.trial.problem.key
        if place not in self._is_new:
            self._is_new[place] = not writer.last_sample(entry.trial)
        if not self._is_new[place]:
            self._held[entry.file, place[0]].append(self._spool.tell())
            pickle.dump(entry, self._spool)
        elif writer.has(trial := self._next_repeat(entry)):  # another process has the same file
            self.known += 1
        else:
            self._add(writer, entry, trial)

    def _merge(self, writer: Writer, origin: tuple[str, str], places: list[int]) -> None:
        """Store those of one file's held answers that the store lacks."""
        samples: list[Sample] = []
        stored: dict[str, StoredSample] = {}
        older: dict[str, set[str]] = {}  # by a problem's key, those of its trials with no source
        for entry in self._spooled(places):
            samples.append(entry.sample)
            if (problem := entry.trial.problem.key) not in older:
                older[problem] = set()
                for key, source, name, text in writer.answers(entry.trial):
                    if source:
                        stored[key] = StoredSample(key, source, Sample(name, text))
                    else:
                        older[problem].add(key)
            if older[problem]:
                _recognise(entry, older[problem], stored)
        found = counterparts(samples, stored.values(), self._taken)
        if earlier := Counter(each.source for each in found if each and each.source):
            ((source, _),) = earlier.most_common(1)
            # A file that joins several and adds to them does not show which of them it adds to.
            for other in (self._sources.get(origin, source), *(earlier if None in found else ())):
                writer.join_sources(other, source)
            self._sources[origin] = source
        for entry, same in zip(self._spooled(places), found, strict=True):
            if same:
                self._update(writer, entry, same)
            elif not entry.said[1:] and (unnamed := older[entry.trial.problem.key]):
                unnamed.pop()  # its id is unknown, so it may be the answer that a retry lacks
                self.known += 1
            else:
                self._add(writer, entry, self._unused(writer, entry))
                self.further += entry.result.outcome != OUTAGE

    def _update(self, writer: Writer, entry: _Entry, stored: StoredSample) -> None:
        """A record replaces its trial if it tells more: a verdict, or why the model stopped."""
        outcome, reason = writer.ending(stored.key)
        now = [call.reply.finish_reason for call in entry.result.transcript]
        if outcome == OUTAGE:
            tells_more = entry.result.outcome != OUTAGE or not stored.sample.text
        else:
            tells_more = any(new and new != reason for new in now)
        if tells_more and entry.said[1:]:
            sample = writer.remove(stored.key)
            self._add(writer, entry, self._unused(writer, entry), sample)
            return
        self.known += 1
        if entry.said[1:] and entry.result.outcome in (PROVED, OUTAGE):
            # A release may have failed the claim unchecked.
            writer.settle_claim(stored.key, proved=entry.result.outcome == PROVED)
        if stored.source is None:
            writer.set_source(stored.key, self._source(writer, entry), *stored.sample)

    def _add(self, writer: Writer, entry: _Entry, trial: Trial, sample: int = 0) -> None:
        writer.add(replace(trial, sample=sample or writer.last_sample(trial) + 1), entry.result)
        writer.set_source(trial.key, self._source(writer, entry), *entry.sample)
        self._taken.add(trial.key)
        self.added += entry.result.outcome != OUTAGE
        self.unanswered += entry.result.outcome == OUTAGE

    def _source(self, writer: Writer, entry: _Entry) -> int:
        if (origin := (entry.file, entry.trial.setup.key)) not in self._sources:
            self._sources[origin] = writer.last_source() + 1
        return self._sources[origin]

    def _next_repeat(self, entry: _Entry) -> Trial:
        self._repeats[first := entry.numbered(1).key] += 1
        return entry.numbered(self._repeats[first])

    def _unused(self, writer: Writer, entry: _Entry) -> Trial:
        while writer.has(trial := self._next_repeat(entry)):
            pass
        return trial

    @cached_property
    def _spool(self) -> IO[bytes]:
        return self._files.enter_context(TemporaryFile())

    def _spooled(self, places: Iterable[int]) -> Iterator[_Entry]:
        for place in places:
            self._spool.seek(place)
            yield pickle.load(self._spool)


def _recognise(entry: _Entry, older: set[str], stored: dict[str, StoredSample]) -> None:
    """Move from `older` to `stored` the trials with the entry's id, which only their keys show."""
    for sample in (entry.sample, entry.sample._replace(text=None)):
        for repeat in count(1):
            if (key := entry.numbered(repeat, failed=not sample.text).key) not in older:
                break
            older.remove(key)
            stored[key] = StoredSample(key, None, sample)


def _one_attempt(call: Exchange, judgement: Judgement) -> Result[Plan]:
    """The result that the loop would have given. Even a right claim of no plan is no solution."""
    answer, flaws = judgement.answer, judgement.verdict.flaws
    used = Used.of([call.reply], len(answer.steps), 0)
    failed: Outcome = "claimed-unsolvable" if answer.claims_unsolvable else "gave-up"
    rounds = (Round(1, answer.steps, flaws, used, answer),)
    return Result(
        failed if flaws else "solved", None if flaws else judgement.plan, rounds, used, (call,)
    )
