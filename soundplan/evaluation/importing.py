"""An answer that was given elsewhere, as a trial of the strategy `once`."""

import os
from collections.abc import Callable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from soundplan.domains import Suite, load_suite
from soundplan.domains.generation import GENERATORS
from soundplan.domains.tasks import task_named
from soundplan.evaluation.grading.judging import (
    Grade,
    record_phrasing,
    record_task,
    reply_text,
)
from soundplan.evaluation.grading.records import Record
from soundplan.evaluation.marks import marked
from soundplan.evaluation.posing import ORIGINAL
from soundplan.evaluation.prompts import Asked, read_asked
from soundplan.evaluation.trials import Account, Problem, Setup, key_of, phrasing_text
from soundplan.modulo import Reply, Round
from soundplan.modulo.meter import Exchange, Used
from soundplan.pddl import InputError, Task, write_domain, write_plan, write_problem
from soundplan.pddl.source import is_bare_name
from soundplan.prose import Answer, Phrasing, read_answer
from soundplan.questions.replies import Message, token_count, user
from soundplan.verifier import validate


class Entry(NamedTuple):
    """`origin` tells this answer from the others to its question."""

    setup: Setup
    problem: Problem
    origin: str
    account: Account


def entry_of(
    record: Record, grade: Grade, field: str, phrasing: str | None, model: str | None
) -> Entry:
    """`model` is the name to record, in place of the record's own or the file's."""
    fields = record.fields
    task = record_task(record)
    words = record_phrasing(record, task, phrasing)
    from_prompts = isinstance(fields.get("trial"), dict) and "format" in fields["trial"]
    asked = read_asked(fields["trial"]) if from_prompts else _plain(record, task, words)
    account = _account(fields, field, grade, asked, lambda text: read_answer(task, text, words))
    if from_prompts and account.plan is not None:
        original = task_named(asked.domain, asked.problem.text)
        if not validate(original, account.plan).valid:
            raise InputError("the record's domain and problem are not those of its 'trial'")
    origin = key_of(fields.get("id", record.line), fields[field])
    return Entry(_setup(record, asked, field, model, from_prompts), asked.problem, origin, account)


def _setup(record: Record, asked: Asked, field: str, model: str | None, known: bool) -> Setup:
    own = name if isinstance(name := record.fields.get("model"), str) else None
    if not (model or own) and record.file == "<stdin>":
        raise InputError("the record names no model; give one with --model")
    settings = {**asked.settings, "answers": field}
    if model and own and own != model:
        settings["served_as"] = own
    if not (known and (model or own)):
        # Nothing says that another file was made in the same way, so the two stay apart.
        settings["file"] = "/".join(Path(os.path.abspath(record.file)).parts[-2:])
    names = asked.suite, asked.naming, model or own or Path(record.file).stem, "once"
    return Setup(*names, settings, asked.domain, asked.phrasing)


def _account(
    fields: Mapping[str, Any], field: str, grade: Grade, asked: Asked, read: Callable[[str], Answer]
) -> Account:
    text = reply_text(fields[field])
    text = "\n".join(map(str, fields[field])) if text is None else text
    reply = Reply(
        text, token_count(fields.get("input_tokens")), token_count(fields.get("output_tokens"))
    )
    used = Used(1, len(grade.plan), reply.input_tokens, reply.output_tokens)
    flaws, renaming = grade.verdict.flaws, asked.renaming
    round_ = Round(1, grade.plan, flaws, used).to_json()
    claimed = flaws and flaws[0].kind == "claimed-unsolvable"
    return Account(
        "claimed-unsolvable" if claimed else "gave-up" if flaws else "solved",
        plan=None
        if flaws
        else write_plan(renaming.restore(grade.plan) if renaming else grade.plan),
        rounds=(marked(round_, grade.plan, lambda: read(text)),),
        used=used,
        transcript=(Exchange(_messages(fields), reply),),
        renaming=renaming.to_json() if renaming else None,
    )


def _plain(record: Record, task: Task, phrasing: Phrasing) -> Asked:
    """The suite is the domain's folder, and a problem is named by its path from there."""
    given = str(record.fields.get("problem"))
    text = write_problem(task.problem)
    folder = Path(task.domain_file).parent if task.domain_file else None
    if folder and os.path.isfile(path := os.path.join(record.root, given)):
        name = os.path.splitext(os.path.relpath(path, folder))[0]
    elif is_bare_name(given):
        name = given
    else:
        name = f"{task.problem.name}-{key_of(text)[:6]}"
    optimal, unsolvable = None, record.fields.get("unsolvable") is True
    suite = _suite(folder, record.fields.get("domain")) if folder else None
    if suite and name in suite.problems:
        optimal, unsolvable = suite.optimal.get(name), unsolvable or name in suite.unsolvable
    if "written" not in task.domain.memo:
        task.domain.memo["written"] = write_domain(task.domain)
    return Asked(
        folder.name if folder else task.domain.name,
        ORIGINAL,
        {},
        task.domain.memo["written"],
        phrasing_text(phrasing),
        Problem(name, text, (), optimal, unsolvable),
    )


def _suite(folder: Path, domain: object) -> Suite | None:
    """Where something is known of a domain's problems."""
    for manifest in (folder / "manifest.json", folder / "optimal.json"):
        if manifest.is_file():
            return _loaded(str(folder), manifest.stat().st_mtime_ns)
    return _loaded(domain, 0) if isinstance(domain, str) and domain in GENERATORS else None


@lru_cache(maxsize=16)
def _loaded(name: str, changed: int) -> Suite:
    return load_suite(name)


def _messages(fields: Mapping[str, Any]) -> tuple[Message, ...]:
    match fields.get("messages") or fields.get("prompt") or fields.get("query"):
        case str(prompt):
            return (user(prompt),)
        case [*messages] if all(isinstance(message, dict) for message in messages):
            return tuple({key: str(m.get(key)) for key in ("role", "content")} for m in messages)
    return ()
