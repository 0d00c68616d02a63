"""A record to its question and its reply, and these to the judge."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial
from typing import Any, NamedTuple, cast

from soundplan.domains.tasks import task_named
from soundplan.evaluation.claims import checked
from soundplan.evaluation.cluster import spread
from soundplan.evaluation.grading.planbench import results as planbench
from soundplan.evaluation.grading.problems import known_problem, written
from soundplan.evaluation.grading.records import AnswerRecord
from soundplan.evaluation.prompts import has_trial, phrasing_in, question_in
from soundplan.models.protocol import ModelError
from soundplan.models.replies import Reply, reply_of, token_count
from soundplan.models.responses import check_prompt_was_read, read_response, without_placeholders
from soundplan.pddl.errors import Diagnostic, InputError, LimitError
from soundplan.pddl.plans import read_plan
from soundplan.pddl.source import is_bare_name
from soundplan.pddl.task import Task, memoised
from soundplan.prose import Answer, Phrasing, phrasing_of
from soundplan.questions import Given, Judgement, Question, Unaskable, no_answer
from soundplan.questions.options import Options
from soundplan.questions.posing import question_of
from soundplan.semantics.flaws import LIMIT, Flaw
from soundplan.wording import quote

PLAN_FIELD = "plan"
_COUNTS = [f"{kind}_tokens" for kind in ("input", "output", "reasoning", "cached", "cache_write")]
_NO_ENGLISH = Phrasing()
_NOTHING = Given()
_options = cache(Options)


class Unjudged(NamedTuple):
    """Why a sound record has no verdict.

    Its request failed; or it was `answered`, and judging that met a limit of ours; or its whole
    question is `undecided`.
    """

    reason: str
    undecided: bool = False
    answered: bool = False


NULL = Unjudged("the response is null")

Graded = tuple[AnswerRecord, Judgement | Unjudged] | Diagnostic


@dataclass(frozen=True, slots=True)
class Grader:
    """How records are judged. The field `plan` is read as a plan file, and any other as free text.

    `phrasing` is the path of a phrasing, for records that have none of their own.
    """

    field: str = "response"
    phrasing: str | None = None
    strict: bool = False
    lenient: bool = False

    def judge_all(
        self, records: Iterable[AnswerRecord | Diagnostic], scheduler: str | None = None
    ) -> Iterator[Graded]:
        """Each record in order with its judgement, or what is wrong with it."""
        judge = replace(self, phrasing=self.phrasing and os.path.abspath(self.phrasing))._graded
        return map(judge, records) if scheduler is None else spread(judge, records, scheduler)

    def judge(self, record: AnswerRecord) -> Judgement:
        """Raises `InputError` if the record is broken; never for what a model wrote."""
        question = self.question(record, english=self.field != PLAN_FIELD)
        if self._is_bare_plan(record) and question.wants_plan:
            return question.judge(_plan_file(record.fields[PLAN_FIELD]))
        reply = self.reply(record)
        if self.field != PLAN_FIELD or reply.flaws or not question.wants_plan:
            answer, length = question.read(reply), partial(_best_length, record, question)
            is_trusted = answer.claims_unsolvable and question.unsolvable
            if is_trusted and question.kind == "plan" and length() is not None:
                raise InputError("'unsolvable' is true, but the problem's suite knows a plan")
            return checked(question, judged(record, question, answer), length)
        return question.judge(_plan_file(record.fields[PLAN_FIELD]))

    def question(self, record: AnswerRecord, english: bool = True) -> Question:
        fields = record.fields
        if has_trial(fields):
            question = question_in(fields, self.strict)
            shown = task_named(record.pddl("domain"), record.pddl("problem"), None, lenient=True)
            if written(question.view.stated) != written(shown):
                raise InputError("the record's domain and problem are not those of its 'trial'")
            return question
        names = record.pddl("domain"), record.pddl("problem"), record.root
        task = task_named(*names, lenient=self.lenient)
        words = self._phrasing(record, task) if english else _NO_ENGLISH
        kind = fields.get("question")  # in other people's records, it is the text of the prompt
        if not (isinstance(kind, str) and is_bare_name(kind)):
            kind = "plan"
        unsolvable = fields.get("unsolvable") is True
        if kind == "plan" and not english:
            return _plan_question(task, self.strict, unsolvable)
        options = _options(strict=self.strict, question=kind)
        given = _NOTHING if kind == "plan" else Given.from_json(fields)
        return question_of(kind, task, words, options, None, given, unsolvable)

    def reply(self, record: AnswerRecord) -> Reply:
        field, reason = self.field, record.fields.get("finish_reason")
        if isinstance(value := record.field(field), Reply):
            return value
        if not isinstance(reason, str | None):
            raise InputError("'finish_reason' must be text or null")
        if field == PLAN_FIELD:
            if not isinstance(value, str | list | None):
                raise InputError(f"{quote(field)} must be text or a list of steps")
            value = "\n".join(map(str, value)) if isinstance(value, list) else value
        elif isinstance(value, list) and not any(map(_is_turn, value)):
            if len(value) > 1:
                raise InputError(
                    f"{quote(field)} is a list of {len(value):,} responses; give each a record of "
                    f"its own, or put a list of steps in {quote(PLAN_FIELD)} and use "
                    f"--field {PLAN_FIELD}"
                )
            value = value[0] if value else None
        reply = reply_of(value, reason)
        if reply is None:
            raise InputError(f"{quote(field)} must be text or a list of chat messages")
        counts = without_placeholders(
            {n: _count(record.fields[n]) for n in _COUNTS if n in record.fields}
        )
        if isinstance(tier := record.fields.get("service_tier"), str) and tier:
            counts["service_tier"] = tier
        return replace(reply, **counts) if counts else reply

    def _graded(self, record: AnswerRecord | Diagnostic) -> Graded:
        if isinstance(record, Diagnostic):
            return record
        if isinstance(failure := record.fields.get(self.field), Unjudged):
            return record, failure
        try:
            if not self._is_bare_plan(record) and (outage := self._outage(record)):
                self.question(record, english=False)  # a broken record is still broken
                return record, outage
            judgement = self.judge(record)
        except Unaskable as error:
            return record, Unjudged(str(error), undecided=True)
        except InputError as error:
            return record.fault(error)
        limit = judgement.undecided
        return record, Unjudged(str(limit), answered=True) if limit else judgement

    def _is_bare_plan(self, record: AnswerRecord) -> bool:
        """Whether it has a plan file's text, and no word on how the reply ended or was read."""
        is_text = self.field == PLAN_FIELD and isinstance(record.fields.get(PLAN_FIELD), str)
        return is_text and record.fields.keys().isdisjoint(("finish_reason", "input_tokens"))

    def _outage(self, record: AnswerRecord) -> Unjudged | None:
        """Why the reply is no fault of the model's, by the rules for an endpoint's replies."""
        # A null plan is a reply in which none was found, unless there was no reply.
        names = (PLAN_FIELD, "response") if self.field == PLAN_FIELD else (self.field,)
        is_null = all(record.fields.get(name, "") is None for name in names)
        if is_null and not record.fields.get("finish_reason"):
            return NULL
        if self.field not in record.fields:
            return None
        try:
            reply = self.reply(record)
            if reply.finish_reason:
                _check_finished(reply.finish_reason)
            if reply.input_tokens:
                check_prompt_was_read(record.messages, reply)
        except ModelError as error:
            return Unjudged(str(error))
        return None

    def _phrasing(self, record: AnswerRecord, task: Task) -> Phrasing:
        if own := record.fields.get("phrasing"):
            if isinstance(own, dict) or str(own).lstrip().startswith("{"):
                return phrasing_in(own)
            if isinstance(own, str | os.PathLike):
                return phrasing_of(task, os.path.abspath(os.path.join(record.root, own)))
            return own if isinstance(own, Phrasing) else Phrasing.from_json(own)
        header = None if self.phrasing else planbench.header_of(record.fields)
        return (header and planbench.english_of(header, task)) or phrasing_of(task, self.phrasing)


def judged(record: AnswerRecord, question: Question, answer: Answer) -> Judgement:
    """The question's judgement, with all that is known of whether the problem has a plan."""
    if (
        answer.claims_unsolvable  # only for a claim, since it takes reading the whole suite
        and question.kind == "plan"
        and not (question.unsolvable or has_trial(record.fields))
    ):
        question = replace(question, unsolvable=known_problem(record, question.task).unsolvable)
    return question.judge(answer)


def _best_length(record: AnswerRecord, question: Question) -> int | None:
    if has_trial(record.fields):
        trial = record.fields["trial"]
        return cast(int | None, trial.get("best_length") or trial["optimal"])
    return known_problem(record, question.task).best


@memoised
def _plan_question(task: Task, strict: bool, unsolvable: bool) -> Question:
    """All the plan files for a task answer one question."""
    options = _options(strict=strict, question="plan")
    return question_of("plan", task, _NO_ENGLISH, options, None, _NOTHING, unsolvable)


@lru_cache(maxsize=64)
def _check_finished(reason: str) -> None:
    read_response(200, {"choices": [{"message": {}, "finish_reason": reason}]})


def _count(value: object) -> int | None:
    """A data frame's column of counts holds floats once one is missing."""
    return token_count(int(value) if isinstance(value, float) and value.is_integer() else value)


def _is_turn(item: object) -> bool:
    """Whether a list with `item` in it is a conversation, and not so many replies."""
    return isinstance(item, dict) and item.get("role", "assistant") != "assistant"


def _plan_file(plan: Any) -> Answer:
    try:
        return no_answer() if plan is None else Answer(read_plan(plan), reading="declared")
    except LimitError as error:
        return no_answer(Flaw(LIMIT, str(error)))
