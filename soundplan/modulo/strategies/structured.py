"""The replies of the step-by-step strategies under a structured output: schemas, and reading."""

import json
from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any

from soundplan.models.replies import Reply
from soundplan.modulo.run import Run
from soundplan.pddl import Step
from soundplan.pddl.plans import Plan, untimed
from soundplan.prose import Answer
from soundplan.questions import Question
from soundplan.questions.schemas import Schema, array, or_null, record, request_fields
from soundplan.verifier import State

RATING: Schema = {"type": "string", "enum": [str(rating) for rating in range(11)]}
# Bounded, so that a model that rambles still closes the object. Strict mode has no `maxLength`.
REMARK: Schema = {"type": "string", "pattern": r'^[^"\\\x00-\x1f]{0,400}$'}


class ReplySchema:
    """The schema of one reply, built from parts. Under text output, nothing is built."""

    def __init__(self, run: Run) -> None:
        self._run, self._schemas = run, run.view.step_schemas()
        self._numbers = count(1)

    def choices(
        self,
        state: State,
        most: int | None,
        *,
        or_none: bool = True,
        among: Sequence[Step] | None = None,
    ) -> Schema:
        """Up to `most` steps, each to take in `state`. With hints, just the legal ones.

        Null, for "no plan exists", is then left for a state that has no legal step.
        """
        if not self._run.view.structured:
            return {}
        legal = among or self._run.states.legal(state)
        step = self._schemas.any_step() if legal is None else self._schemas.one_of(legal)
        if step is None:
            return {"type": "null"}
        steps = array(step, 1) if most is None else self._numbered(step, most)
        return or_null(steps) if or_none and legal is None else steps

    def _numbered(self, step: Schema, most: int) -> Schema:
        """Not a list, whose length a schema cannot bound: a small model would never end it."""
        if most > 1 and "$ref" not in step:
            step = self._schemas.define(f"choice{next(self._numbers)}", step)
        return record({f"step_{n + 1}": or_null(step) if n else step for n in range(most)})

    def shared(self, part: Schema) -> Schema:
        """A reference to `part`, for a reply that has it more than once."""
        return self._schemas.define("block", part)

    def fields(self, properties: Mapping[str, Schema]) -> dict[str, Any]:
        if not self._run.view.structured:
            return {}
        return request_fields(self._run.options.output, self._schemas.document(properties))


def data_of(reply: Reply) -> dict[str, Any] | None:
    """The JSON object that a reply is, bare or in a fence."""
    text = reply.visible.strip().removeprefix("```json").strip("`")
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return data if isinstance(data, dict) else None


def answer_in(question: Question, reply: Reply) -> Answer:
    """A reply as a whole. One whose every list of steps is null says that no plan exists."""
    data = data_of(reply) if question.view.structured else None
    blocks = [block for block in (data, *(data or {}).values()) if isinstance(block, dict)]
    lists = [block[key] for block in blocks for key in ("plan", "options") if key in block]
    is_claim = lists and all(steps is None for steps in lists)
    return question.read(Reply('{"plan": null}') if is_claim else reply)


def steps_in(question: Question, value: object) -> Plan:
    """Listed or numbered steps from a reply's data, read as any structured reply's plan is."""
    if isinstance(value, dict) and all(key.startswith("step_") for key in value):
        value = [step for step in value.values() if step is not None]
    if not isinstance(value, list):
        return ()
    return untimed(question.read(Reply(json.dumps({"plan": value}))).steps)
