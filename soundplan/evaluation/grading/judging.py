"""A record to its question and its reply, and these to the judge."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from soundplan.domains.tasks import task_named
from soundplan.evaluation.cluster import spread
from soundplan.evaluation.grading.records import AnswerRecord
from soundplan.evaluation.prompts import has_trial, question_in
from soundplan.pddl import write_domain, write_problem
from soundplan.pddl.errors import Diagnostic, InputError, LimitError
from soundplan.pddl.plans import read_plan
from soundplan.pddl.source import is_bare_name
from soundplan.pddl.task import Domain, Task, memoised
from soundplan.prose import Answer, Phrasing, phrasing_of
from soundplan.questions.options import Options
from soundplan.questions.plan import PlanQuestion
from soundplan.questions.question import Judgement, no_answer
from soundplan.questions.replies import Reply, reply_of
from soundplan.verifier import Flaw
from soundplan.wording import did_you_mean, quote

PLAN_FIELD = "plan"
_NO_ENGLISH = Phrasing()
_OPTIONS = {False: Options(), True: Options(strict=True)}

Graded = tuple[AnswerRecord, Judgement] | Diagnostic


def judge_records(
    records: Iterable[AnswerRecord | Diagnostic],
    field: str,
    phrasing: str | None = None,
    strict: bool = False,
    scheduler: str | None = None,
) -> Iterator[Graded]:
    """Each record in order with its judgement, or what is wrong with it."""
    judge = partial(_graded, field, phrasing and os.path.abspath(phrasing), strict)
    return map(judge, records) if scheduler is None else spread(judge, records, scheduler)


def judge_record(
    record: AnswerRecord, field: str = "response", phrasing: str | None = None, strict: bool = False
) -> Judgement:
    """Raises `InputError` if the record is broken; never for what a model wrote.

    The field `plan` is read as a plan file, and any other as a model's free text. `phrasing` is
    the path of a phrasing, for records that have none of their own.
    """
    question = record_question(record, _NO_ENGLISH if field == PLAN_FIELD else phrasing, strict)
    reply = record_reply(record, field)
    is_plan_file = field == PLAN_FIELD and not reply.flaws
    answer = _plan_file(record.fields[field]) if is_plan_file else question.read(reply)
    if answer.claims_unsolvable and not (question.unsolvable or has_trial(record.fields)):
        # Only for a claim, since it takes reading the whole suite.
        _, _, unsolvable = known_problem(record, question.task)
        question = replace(question, unsolvable=unsolvable)
    return question.judge(answer)


def record_question(
    record: AnswerRecord, phrasing: Phrasing | str | None, strict: bool
) -> PlanQuestion:
    fields = record.fields
    kind = fields.get("question")  # in other people's records, it is the text of the prompt
    if isinstance(kind, str) and is_bare_name(kind) and kind != PlanQuestion.kind:
        raise InputError(
            f"cannot judge the question {quote(kind)}, only {quote(PlanQuestion.kind)}"
        )
    task = task_named(_pddl(record, "domain"), _pddl(record, "problem"), record.root)
    if has_trial(fields):
        question = question_in(fields, strict)
        if written(question.task) != written(task):
            raise InputError("the record's domain and problem are not those of its 'trial'")
        return question
    own = fields.get("phrasing")
    words = phrasing_for(task, own, record.root) if own else phrasing_for(task, phrasing)
    return PlanQuestion(task, words, _OPTIONS[strict], unsolvable=fields.get("unsolvable") is True)


def record_reply(record: AnswerRecord, field: str) -> Reply:
    value, reason = _field(record, field), record.fields.get("finish_reason")
    if not isinstance(reason, str | None):
        raise InputError("'finish_reason' must be text or null")
    if field == PLAN_FIELD:
        if not isinstance(value, str | list | None):
            raise InputError(f"{quote(field)} must be text or a list of steps")
        value = "\n".join(map(str, value)) if isinstance(value, list) else value
    elif isinstance(value, list) and not any(map(_is_turn, value)):
        if len(value) > 1:
            raise InputError(
                f"{quote(field)} is a list of {len(value):,} responses; give each a record of its "
                f"own, or put a list of steps in {quote(PLAN_FIELD)} and use --field {PLAN_FIELD}"
            )
        value = value[0] if value else None
    reply = reply_of(value, reason)
    if reply is None:
        raise InputError(f"{quote(field)} must be text or a list of chat messages")
    return reply


def known_problem(record: AnswerRecord, task: Task) -> tuple[str | None, int | None, bool]:
    """The problem's name in its domain's folder, its optimal length, and whether it has no plan."""
    from soundplan.domains.catalogue import suite_beside

    name = _pddl(record, "problem")
    if task.domain_file and os.path.isfile(path := os.path.join(record.root, name)):
        name = os.path.splitext(os.path.relpath(path, os.path.dirname(task.domain_file)))[0]
    elif not is_bare_name(name):
        return None, None, False
    suite = suite_beside(task.domain_file) if task.domain_file else None
    if suite is None:
        return name, None, False
    # The proof is about the suite's own files, and the folder may hold others under like names.
    unsolvable = name in suite.unsolvable and written(suite.task(name)) == written(task)
    return name, suite.optimal.get(name), unsolvable


def written(task: Task) -> tuple[str, str]:
    """The domain and the problem, in one spelling whatever their files had."""
    return _domain_text(task.domain), _problem_text(task)


@memoised
def _domain_text(domain: Domain) -> str:
    return write_domain(domain)


@memoised
def _problem_text(task: Task) -> str:
    return write_problem(task.problem)


def phrasing_for(task: Task, given: object, root: str = "") -> Phrasing:
    """`given` is a phrasing, its JSON, its path, or None for the task's own."""
    if isinstance(given, Phrasing):
        return given
    if isinstance(given, str | os.PathLike):
        return phrasing_of(task, os.path.abspath(os.path.join(root, given)))
    return phrasing_of(task) if given is None else Phrasing.from_json(given)


def _graded(
    field: str, phrasing: str | None, strict: bool, record: AnswerRecord | Diagnostic
) -> Graded:
    if isinstance(record, Diagnostic):
        return record
    try:
        return record, judge_record(record, field, phrasing, strict)
    except InputError as error:
        return record.fault(error)


def _is_turn(item: object) -> bool:
    """Whether a list with `item` in it is a conversation, and not so many replies."""
    return isinstance(item, dict) and item.get("role", "assistant") != "assistant"


def _plan_file(plan: Any) -> Answer:
    try:
        return no_answer() if plan is None else Answer(read_plan(plan), reading="declared")
    except LimitError as error:
        return no_answer(Flaw("limit", str(error)))


def _field(record: AnswerRecord, name: str) -> Any:
    if name not in record.fields:
        raise InputError(f"the record has no {quote(name)}{did_you_mean(name, record.fields)}")
    return record.fields[name]


def _pddl(record: AnswerRecord, name: str) -> str:
    value = record.fields.get(name) or record.fields.get(f"{name}_text") or _field(record, name)
    if not value or not isinstance(value, str):
        raise InputError(f"{quote(name)} must be a path or PDDL text")
    return value
