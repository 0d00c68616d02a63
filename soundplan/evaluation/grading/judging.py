"""One record to its verdict."""

import os
from typing import Any, NamedTuple

from soundplan.domains.tasks import task_named
from soundplan.evaluation.grading.records import Record
from soundplan.pddl.errors import InputError, LimitError
from soundplan.pddl.plans import Plan, read_plan
from soundplan.pddl.task import Task
from soundplan.prose import Answer, Phrasing, judge_answer, phrasing_of, read_answer
from soundplan.prose.answers import past_limit, plan_lines
from soundplan.verifier.verdict import Verdict
from soundplan.wording import did_you_mean, quote

PLAN_FIELD = "plan"


class Grade(NamedTuple):
    """The verdict on a record, and the plan that was read from it."""

    id: Any
    plan: Plan
    verdict: Verdict

    def to_json(self) -> dict[str, Any]:
        return {"id": self.id, **self.verdict.to_json(), "plan": plan_lines(self.plan)}


def judge_record(record: Record, field: str = "response", phrasing: str | None = None) -> Grade:
    """Raises `InputError`, placed at the record, if it is broken; never for what a model wrote.

    The field `plan` is read as a plan file, and any other as a model's free text. `phrasing` is
    the path of a phrasing, for records that have none of their own.
    """
    try:
        task = record_task(record)
        value = _field(record, field)
        if field != PLAN_FIELD:
            words = record_phrasing(record, task, phrasing)
            answer = read_answer(task, _text(value, field), words)
        elif isinstance(value, str | list | None):
            try:
                answer = Answer(read_plan(value or ()), has_plan=value is not None)
            except LimitError as error:
                return Grade(record.id, (), past_limit(error))
        else:
            raise InputError(f"{quote(field)} must be text or a list of steps")
    except InputError as error:
        raise InputError(record.fault(str(error.diagnostics[0]))) from None
    return Grade(record.id, answer.steps, judge_answer(task, answer))


def record_task(record: Record) -> Task:
    return task_named(_pddl(record, "domain"), _pddl(record, "problem"), record.root)


def record_phrasing(record: Record, task: Task, path: str | None) -> Phrasing:
    own = record.fields.get("phrasing")
    return phrasing_for(task, own, record.root) if own else phrasing_of(task, path)


def phrasing_for(task: Task, given: object, root: str = "") -> Phrasing:
    """`given` is a phrasing, its JSON, its path, or None for the task's own."""
    if isinstance(given, Phrasing):
        return given
    if isinstance(given, str | os.PathLike):
        return phrasing_of(task, os.path.join(root, given))
    return phrasing_of(task) if given is None else Phrasing.from_json(given)


def reply_text(reply: object) -> str | None:
    """Text as it is, or of chat messages what the assistant said last. None for anything else."""
    match reply:
        case str() | None:
            return reply or ""
        case {"content": [*parts]}:
            texts = [part.get("text") if isinstance(part, dict) else part for part in parts]
            return "\n".join(text for text in texts if isinstance(text, str))
        case {"content": str(text)}:
            return text
        case {"role": _}:
            return ""
        case list() if all(isinstance(message, dict) for message in reply):
            own = [message for message in reply if message.get("role", "assistant") == "assistant"]
            return reply_text(own[-1]) if own else ""
    return None


def _text(value: object, field: str) -> str:
    if isinstance(value, list) and all(isinstance(line, str) for line in value):
        return "\n".join(value)
    text = reply_text(value)
    if text is None:
        raise InputError(f"{quote(field)} must be text or a list of chat messages")
    return text


def _field(record: Record, name: str) -> Any:
    if name not in record.fields:
        raise InputError(f"the record has no {quote(name)}{did_you_mean(name, record.fields)}")
    return record.fields[name]


def _pddl(record: Record, name: str) -> str:
    value = record.fields.get(name) or record.fields.get(f"{name}_text") or _field(record, name)
    if not value or not isinstance(value, str):
        raise InputError(f"{quote(name)} must be a path or PDDL text")
    return value
