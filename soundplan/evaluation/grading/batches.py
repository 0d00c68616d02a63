"""OpenAI's batch files, which vLLM's offline runner shares: reading their replies."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from soundplan.evaluation.grading.judging import Unjudged
from soundplan.evaluation.grading.records import AnswerRecord
from soundplan.models.protocol import ContextFull, ModelError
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
    replies: defaultdict[str, dict[Reply, None]] = defaultdict(dict)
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
            replies[name][outcome] = None
        else:
            failures[name] = outcome
    # A failure names no model, and belongs in the cell of the replies.
    models = [*dict.fromkeys(reply.model for some in replies.values() for reply in some)]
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
            for model in models or [None]:
                own: list[Reply | Unjudged] = [r for r in replies.get(name, ()) if r.model == model]
                for outcome in own or [failures.get(name, missing)]:
                    said = {field: outcome} | ({"model": model} if model else {})
                    yield record._replace(fields=record.fields | said)
    if unclaimed:
        first, *others = unclaimed.values()
        more = f", nor that of {counted(len(others), 'later line')}" if others else ""
        yield Diagnostic(first.message + more, first.file, first.line, first.column)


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
        return name, read_response(status if isinstance(status, int) else 200, body)
    except (ModelError, ContextFull) as failure:
        return name, Unjudged(str(failure))
