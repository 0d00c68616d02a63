"""An Inspect AI task that asks any kind of question under a renaming, and its scorer."""

import json
import logging
from collections.abc import Mapping
from functools import partial
from typing import Any

from soundplan.evaluation.claims import checked
from soundplan.evaluation.grid import option_grid
from soundplan.evaluation.prompts import Prompter, question_in
from soundplan.integrations.extras import require
from soundplan.models.replies import Reply
from soundplan.pddl import InputError, write_plan
from soundplan.questions import Judgement, judge_reply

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
_log = logging.getLogger(__name__)


@task
def plans(
    suite: str = "blocksworld",
    naming: str | list[str] = "original",
    form: str = "pddl",
    shots: int = 0,
    seed: int = 0,
    strict: bool = False,
    question: str | list[str] = "plan",
    example_kind: str = "other",
) -> Task:
    """A sample for each problem of `suite`, a built-in name or a folder, each naming and each kind.

    A question that cannot be decided is left out, with a logged warning.
    """
    namings = [naming] if isinstance(naming, str) else list(dict.fromkeys(naming))
    if not (namings and question):
        raise InputError("give at least one naming and one kind of question")
    grid = option_grid(
        question=question,
        example_kind=example_kind,
        form=form,
        shots=shots,
        seed=seed,
        strict=strict,
    )
    prompter = Prompter(namings, grid, skipped=partial(_log.warning, "%s is not asked: %s"))
    records = [one.record() for one in prompter.prompts([str(suite)])]  # 2025 is read as a number
    if not records:
        raise InputError(f"no such question can be asked about any problem of {suite}")
    group = "naming" if len(grid) == 1 else "cell" if namings[1:] else "question"
    # The namings and questions of one problem are not independent samples.
    metrics: list[Any] = [grouped(accuracy(), group), stderr(cluster="problem")]
    return Task(
        dataset=MemoryDataset([*map(_sample, records)], name=records[0]["trial"]["suite"]),
        solver=generate(),
        scorer=plan_valid(),
        metrics=metrics if namings[1:] or grid[1:] else None,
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
        question = question_in(state.metadata)
        judgement, trial = judge_reply(question, reply), state.metadata["trial"]
        return _score(checked(question, judgement, lambda: trial["optimal"]), question.kind)

    return score


def _sample(record: Mapping[str, Any]) -> Sample:
    trial = json.loads(json.dumps(record["trial"]))  # as it will come back from a log
    name, naming, kind = trial["name"], trial["naming"], record["question"]
    return Sample(
        id=f"{name}/{naming}" + ("" if kind == "plan" else f"/{kind}"),
        input=[ChatMessageUser(content=message["content"]) for message in record["messages"]],
        metadata={
            "problem": name,
            "naming": naming,
            "question": kind,
            "cell": f"{kind}/{naming}",
            "phrasing": record["phrasing"],
            "trial": trial,
        },
    )


def _score(judgement: Judgement, kind: str) -> Score:
    if limit := judgement.undecided:
        return Score.unscored(answer=write_plan(judgement.plan), explanation=str(limit))
    if judgement.valid and judgement.answer.claims_unsolvable:
        explanation = "the answer says that no plan exists, and none does"
    else:
        right = "the plan is valid" if kind == "plan" else "the answer is right"
        explanation = "\n".join(map(str, judgement.original.flaws)) or right
    return Score(
        value=CORRECT if judgement.valid else INCORRECT,
        answer="\n".join(judgement.answer.items) or write_plan(judgement.plan),
        explanation=explanation,
        metadata={
            "flaw": next((flaw.kind for flaw in judgement.flaws), None),
            "reading": judgement.answer.reading,
        },
    )
