"""An Inspect AI task that asks for plans under a renaming, and its scorer."""

import json
from collections.abc import Mapping
from typing import Any

from soundplan.evaluation.prompts import prompt_records, question_in
from soundplan.evaluation.trials import ORIGINAL
from soundplan.integrations.extras import require
from soundplan.pddl import InputError, write_plan
from soundplan.questions.options import Options
from soundplan.questions.question import Judgement, judge_reply
from soundplan.questions.replies import Reply

require("inspect_ai", "inspect")

from inspect_ai import Task, task  # noqa: E402
from inspect_ai.dataset import MemoryDataset, Sample  # noqa: E402
from inspect_ai.model import ChatMessageUser  # noqa: E402
from inspect_ai.scorer import (  # noqa: E402
    CORRECT,
    INCORRECT,
    Score,
    Scorer,
    Target,
    accuracy,
    grouped,
    scorer,
    stderr,
)
from inspect_ai.solver import TaskState, generate  # noqa: E402

__all__ = ["plan_valid", "plans"]


@task
def plans(
    suite: str = "blocksworld",
    naming: str | list[str] = ORIGINAL,
    form: str = "pddl",
    shots: int = 0,
    seed: int = 0,
    strict: bool = False,
) -> Task:
    """One sample for each problem of `suite`, a built-in name or a folder, under each naming."""
    namings = [naming] if isinstance(naming, str) else list(dict.fromkeys(naming))
    if not namings:
        raise InputError("give at least one naming")
    options = Options(form=form, shots=shots, seed=seed, strict=strict)
    records = list(prompt_records([str(suite)], namings, options))  # Inspect reads 2025 as a number
    return Task(
        dataset=MemoryDataset([*map(_sample, records)], name=records[0]["trial"]["suite"]),
        solver=generate(),
        scorer=plan_valid(),
        # The namings of one problem are not independent samples.
        metrics=[grouped(accuracy(), "naming"), stderr(cluster="problem")] if namings[1:] else None,
    )


@scorer(metrics=[accuracy(), stderr()])
def plan_valid() -> Scorer:
    """Scores the samples of `plans`, from their metadata alone, so a log can be scored again."""

    async def score(state: TaskState, target: Target) -> Score:
        if "trial" not in state.metadata:
            raise InputError("plan_valid scores only the samples of the task soundplan/plans")
        output = state.output
        reply = Reply(
            output.completion, finish_reason=output.stop_reason if output.choices else None
        )
        return _score(judge_reply(question_in(state.metadata), reply))

    return score


def _sample(record: Mapping[str, Any]) -> Sample:
    trial = json.loads(json.dumps(record["trial"]))  # as it will come back from a log
    name, naming = trial["name"], trial["naming"]
    return Sample(
        id=f"{name}/{naming}",
        input=[ChatMessageUser(content=message["content"]) for message in record["messages"]],
        metadata={
            "problem": name,
            "naming": naming,
            "phrasing": record["phrasing"],
            "trial": trial,
        },
    )


def _score(judgement: Judgement) -> Score:
    if judgement.valid and judgement.answer.claims_unsolvable:
        explanation = "the answer says that no plan exists, and none does"
    else:
        explanation = "\n".join(map(str, judgement.original.flaws)) or "the plan is valid"
    return Score(
        value=CORRECT if judgement.valid else INCORRECT,
        answer=write_plan(judgement.plan),
        explanation=explanation,
        metadata={
            "flaw": next((flaw.kind for flaw in judgement.flaws), None),
            "reading": judgement.answer.reading,
        },
    )
