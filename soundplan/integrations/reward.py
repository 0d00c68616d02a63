"""A reward function for reinforcement learning, with the signature of TRL's `GRPOTrainer`."""

import logging
import os
from collections.abc import Sequence
from typing import Any

from soundplan.domains.tasks import task_named
from soundplan.evaluation.grading.judging import phrasing_for
from soundplan.pddl.errors import InputError
from soundplan.prose import Answer
from soundplan.questions.options import Options
from soundplan.questions.plan import PlanQuestion
from soundplan.questions.question import Question, judge_reply
from soundplan.questions.replies import Reply, reply_of
from soundplan.verifier.verdict import Verdict

__all__ = ["reward"]

_MOST_PARTIAL = 0.5
_log = logging.getLogger(__name__)


def reward(
    completions: Sequence[Any],
    domain: Any,
    problem: Any,
    *,
    phrasing: Any = None,
    partial_credit: bool = False,
    strict: bool = False,
    **kwargs: Any,
) -> list[float | None]:
    """1.0 for each completion whose final plan is valid, else 0.0; None if its task is broken.

    `domain`, `problem` and `phrasing` are dataset columns, or one value for all completions.
    With `partial_credit`, a plan whose steps can all be taken earns up to 0.5 for the share of
    the open goals that it closes. With `strict`, a completion must end with its one declared plan.
    """
    columns = [
        column if isinstance(column, list | tuple) else [column] * len(completions)
        for column in (domain, problem, phrasing)
    ]
    options = Options(strict=strict)
    rewards: list[float | None] = []
    for completion, domain_name, problem_name, given in zip(completions, *columns, strict=True):
        try:
            task = task_named(_name(domain_name), _name(problem_name))
            question = PlanQuestion(task, phrasing_for(task, given), options)
        except InputError as error:
            _log.warning("cannot judge a completion: %s", error)
            rewards.append(None)
            continue
        judgement = judge_reply(question, reply_of(completion) or Reply(""))
        if partial_credit and not judgement.valid:
            rewards.append(_progress(question, judgement.verdict))
        else:
            rewards.append(float(judgement.valid))
    return rewards


def _name(value: object) -> str:
    if not isinstance(value, str | os.PathLike):
        raise InputError("a domain or a problem must be a path or PDDL text")
    return str(value)


def _progress(question: Question, verdict: Verdict) -> float:
    """The share of open goals closed. Only the last state counts, so padding earns nothing."""
    if any(flaw.kind != "goal" for flaw in verdict.flaws):
        return 0.0
    before, after = _open_goals(question.judge(Answer()).verdict), _open_goals(verdict)
    return _MOST_PARTIAL * max(0, before - after) / before if before else 0.0


def _open_goals(verdict: Verdict) -> int:
    return sum(len(flaw.unmet) for flaw in verdict.flaws if flaw.kind == "goal")
