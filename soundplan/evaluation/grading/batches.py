"""OpenAI's batch files, which vLLM's offline runner shares: reading their replies."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from soundplan.evaluation.grading.judging import Unjudged
from soundplan.evaluation.grading.records import AnswerRecord
from soundplan.models.advice import advice_for
from soundplan.models.prices import BATCH
from soundplan.models.protocol import ModelError
from soundplan.models.replies import Reply
from soundplan.models.responses import read_response
from soundplan.pddl.errors import Diagnostic, InputError
from soundplan.wording import counted, quote

Records = Iterable[AnswerRecord | Diagnostic]


def with_responses(
    questions: Records, responses: Records, field: str
) -> Iterator[AnswerRecord | Diagnostic]:
    """Each question with its reply in `field`, or with why it has none.

    A reply stands over a failure, so the output of a retry may be given beside the first.
    Several replies to one question are several samples.
    """
    replies: defaultdict[str, dict[object, Reply]] = defaultdict(dict)
    failures: dict[str, Unjudged] = {}
    unclaimed: dict[str, Diagnostic] = {}
    for line in responses:
        try:
            if isinstance(line, Diagnostic):
                raise InputError(line)
            name, outcome = _outcome(line)
        except InputError as error:
            yield line if isinstance(line, Diagnostic) else line.fault(error)
            continue
        unclaimed[name] = line.fault(InputError(f"no question has the id {quote(name)}"))
        if isinstance(outcome, Reply):
            # Two samples may be word for word the same, and only a line's own id tells a copy.
            place = str(line.fields.get("id") or (os.path.realpath(line.file), line.line))
            replies[name][place, outcome] = outcome
        else:
            failures[name] = outcome
    models = _models([*some.values()] for some in replies.values())
    missing, seen = Unjudged("the batch's output has no line for it"), set[str]()
    for record in questions:
        if isinstance(record, Diagnostic):
            yield record
        elif "custom_id" in record.fields and "id" not in record.fields:
            yield record.fault(InputError(_NOT_QUESTIONS))
            return
        elif (name := str(record.id)) in seen:
            yield record.fault(InputError(f"an earlier question has the id {quote(name)} too"))
        else:
            seen.add(name)
            unclaimed.pop(name, None)
            for model, reply in _by_model([*replies[name].values()], models):
                said = {field: reply or failures.get(name, missing)}
                named = {"model": model} if model else {}
                yield record._replace(fields=record.fields | said | named)
    if unclaimed:
        first, *others = unclaimed.values()
        more = f", nor that of {counted(len(others), 'later line')}" if others else ""
        yield Diagnostic(first.message + more, first.file, first.line, first.column)


def _models(replies: Iterable[list[Reply]]) -> list[str | None]:
    """Those that were asked every question.

    If no question has the replies of two, there was one batch, whichever versions served it.
    """
    named = [dict.fromkeys(reply.model for reply in some if reply.model) for some in replies]
    counts: Counter[str | None] = Counter(model for some in named for model in some)
    if any(len(some) > 1 for some in named):
        return [*counts]
    return [max(counts, key=counts.__getitem__, default=None)]


def _by_model(
    replies: list[Reply], models: list[str | None]
) -> Iterator[tuple[str | None, Reply | None]]:
    """An error names no model, and belongs to one that has no reply to the question."""
    answered = {reply.model for reply in replies if reply.model}
    silent = [] if answered and not models[1:] else [m for m in models if m not in answered]
    for reply in replies:
        yield reply.model or (silent.pop(0) if silent else models[0]), reply
    yield from ((model, None) for model in silent)


_NOT_QUESTIONS = (
    "this is a batch's input; give `grade` the records that the same `prompts` prints "
    "without --batch"
)


def _outcome(line: AnswerRecord) -> tuple[str, Reply | Unjudged]:
    name, response, error = map(line.fields.get, ("custom_id", "response", "error"))
    if not isinstance(name, str) or not (isinstance(response, dict) or error):
        raise InputError("a line of a batch's output needs 'custom_id', and 'response' or 'error'")
    response = response if isinstance(response, dict) else {}
    status, body = response.get("status_code"), response.get("body")
    if error:
        is_body = isinstance(error, dict) and "error" in error
        status, body = 500, error if is_body else {"error": error}
    if isinstance(body, dict) and isinstance(choices := body.get("choices"), list) and choices[1:]:
        raise InputError("the reply has several choices; ask for samples with `prompts --samples`")
    try:
        reply = read_response(status if isinstance(status, int) else 200, body)
    except ModelError as failure:
        reasons = str(failure), advice_for(str(failure), {})
        return name, Unjudged("; ".join(filter(None, reasons)))
    return name, replace(reply, service_tier=BATCH)
