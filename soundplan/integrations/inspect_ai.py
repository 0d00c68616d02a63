"""An Inspect AI task that asks for plans under a renaming, and its scorer."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from soundplan.evaluation.grading.tasks import task_named
from soundplan.evaluation.posing import ORIGINAL, set_papers
from soundplan.evaluation.prompts import Asked, prompt_records, read_asked
from soundplan.integrations.extras import require
from soundplan.pddl import InputError, write_plan
from soundplan.prose import Phrasing, judge_answer, read_answer
from soundplan.questions.options import Options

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

_CUT_OFF = ("max_tokens", "model_length", "content_filter")


@task
def plans(
    suite: str = "blocksworld",
    naming: str | list[str] = ORIGINAL,
    form: str = "pddl",
    shots: int = 0,
    seed: int = 0,
) -> Task:
    """One sample for each problem of `suite`, a built-in name or a folder, under each naming."""
    namings = [naming] if isinstance(naming, str) else list(dict.fromkeys(naming))
    if not namings:
        raise InputError("give at least one naming")
    options = Options(form=form, shots=shots, seed=seed)
    papers = set_papers([str(suite)], namings, options)  # Inspect reads a folder 2025 as a number
    samples = [*map(_sample, prompt_records(papers, namings, options, 1, {}))]
    return Task(
        dataset=MemoryDataset(samples, name=papers[0].name),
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
        if state.output.choices and state.output.stop_reason in _CUT_OFF:
            explanation = f"the reply was cut off ({state.output.stop_reason})"
            return Score(value=INCORRECT, explanation=explanation, metadata={"flaw": "truncated"})
        asked = read_asked(state.metadata["trial"])
        return _score(
            asked, Phrasing.from_json(state.metadata["phrasing"]), state.output.completion
        )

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


def _score(asked: Asked, shown: Phrasing, reply: str) -> Score:
    original, renaming = task_named(asked.domain, asked.problem.text), asked.renaming
    answer = read_answer(renaming.task(original) if renaming else original, reply, shown)
    if renaming:
        answer = replace(answer, steps=renaming.restore(answer.steps))
    if answer.claims_unsolvable and asked.problem.unsolvable:
        explanation = "the answer says that no plan exists, and none does"
        return Score(value=CORRECT, explanation=explanation, metadata={"flaw": None})
    flaws = judge_answer(original, answer).flaws
    return Score(
        value=INCORRECT if flaws else CORRECT,
        answer=write_plan(answer.steps),
        explanation="\n".join(map(str, flaws)) or "the plan is valid",
        metadata={"flaw": flaws[0].kind if flaws else None},
    )
