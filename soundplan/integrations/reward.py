"""A reward function for reinforcement learning, with the signature of TRL's `GRPOTrainer`."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from soundplan.evaluation.grading.judging import Grader, judged
from soundplan.evaluation.grading.records import AnswerRecord
from soundplan.models.replies import Reply, reply_of
from soundplan.pddl.errors import InputError, LimitError
from soundplan.pddl.task import Task
from soundplan.planner.coverage import UnsupportedTask
from soundplan.planner.distance import distance
from soundplan.questions import GIVEN_FIELDS, Judgement
from soundplan.questions.options import one_of
from soundplan.verifier import Verdict, validate
from soundplan.verifier.validation import failing_state

__all__ = ["reward"]

_MOST_PARTIAL = 0.5
_LEAST_VALID = 0.51  # still above that in the 16-bit numbers of a trainer
_log = logging.getLogger(__name__)


def reward(
    completions: Sequence[Any],
    domain: Any,
    problem: Any,
    *,
    phrasing: Any = None,
    partial_credit: bool = False,
    strict: bool = True,
    shaping: str | None = None,
    unsolvable: Any = None,
    length_cost: float = 0.0,
    lenient: bool = False,
    **kwargs: Any,
) -> list[float | None]:
    """1.0 for each completion whose answer is right, else 0.0; None if it cannot be judged.

    `domain`, `problem`, `phrasing` and `unsolvable` are dataset columns, or one value for all
    completions; so are `question` and what it shows, as in a record for `grade`.

    An invalid plan earns up to 0.5: with `shaping="distance"` for how much nearer to the goal its
    valid prefix ends, and with `partial_credit` for the goals that it closes. A known dead end
    earns nothing. Each step over the optimum takes the share `length_cost` of what a valid plan
    earns above 0.5, down to 0.51. A completion must end with its one declared answer, unless
    `strict` is false.
    """
    scale = _Scale(partial_credit, shaping, length_cost)
    grader = Grader(strict=strict, lenient=lenient)
    columns = {"domain": domain, "problem": problem, "phrasing": phrasing, "unsolvable": unsolvable}
    columns |= {name: kwargs[name] for name in ("question", *GIVEN_FIELDS) if name in kwargs}
    rewards: list[float | None] = []
    record = None
    for completion, row in zip(completions, _rows(columns, len(completions)), strict=True):
        try:
            if record is None or row != record.fields:  # a group of completions shares its row
                record, question = None, grader.question(AnswerRecord(row))
                if shaping or length_cost:
                    distance(question.task)  # a task beyond the planner fails as a whole
                record = AnswerRecord(row)
            answer = question.read(reply_of(completion) or Reply(""))
            judgement = judged(record, question, answer)
            if limit := judgement.undecided:
                raise LimitError(str(limit))
            asks_plan = question.kind in ("plan", "optimal")
            rewards.append(float(scale(question.task, judgement) if asks_plan else judgement.valid))
        except InputError as error:
            _log.warning("cannot judge a completion: %s", error)
            rewards.append(None)
    return rewards


def _rows(columns: Mapping[str, Any], count: int) -> list[dict[str, Any]]:
    lists = [
        column if isinstance(column, list | tuple) else [column] * count
        for column in columns.values()
    ]
    return [dict(zip(columns, row, strict=True)) for row in zip(*lists, strict=True)]


@dataclass(frozen=True)
class _Scale:
    """What a plan earns. Only the state in which it ends counts, so padding earns nothing."""

    partial_credit: bool
    shaping: str | None
    length_cost: float

    def __post_init__(self) -> None:
        if self.shaping is not None:
            one_of("shaping", self.shaping, ("distance",))
            if self.partial_credit:
                raise InputError("choose one of shaping and partial_credit")
        if not 0 <= self.length_cost < 1:
            raise InputError(f"length_cost must be 0 or more and under 1, not {self.length_cost}")

    def __call__(self, task: Task, judgement: Judgement) -> float:
        if judgement.valid:
            if not self.length_cost or judgement.answer.claims_unsolvable:
                return 1.0
            excess = max(0, len(judgement.plan) - distance(task).value)
            kept = float((1 - self.length_cost) ** excess)
            return max(_LEAST_VALID, _MOST_PARTIAL + (1 - _MOST_PARTIAL) * kept)
        if judgement.answer.flaws or not judgement.plan:
            return 0.0
        if self.shaping:
            return _MOST_PARTIAL * _distance_closed(task, judgement)
        share = _goals_closed(task, judgement.original) if self.partial_credit else 0.0
        return 0.0 if share and _is_dead_end(task, judgement) else _MOST_PARTIAL * share


def _distance_closed(task: Task, judgement: Judgement) -> float:
    start = distance(task)
    if start.dead_end or not start.value:
        return 0.0
    state = failing_state(task, judgement.plan)
    left = 0 if state is None else distance(task, state).value
    return float(max(0, start.value - left) / start.value)


def _is_dead_end(task: Task, judgement: Judgement) -> bool:
    try:
        return distance(task, failing_state(task, judgement.plan)).dead_end
    except UnsupportedTask:  # so no dead end is known
        return False


def _goals_closed(task: Task, verdict: Verdict) -> float:
    if any(flaw.kind != "goal" for flaw in verdict.flaws):
        return 0.0
    before, after = _open_goals(validate(task, ())), _open_goals(verdict)
    return max(0, before - after) / before if before else 0.0


def _open_goals(verdict: Verdict) -> int:
    return sum(flaw.unmet_count for flaw in verdict.flaws if flaw.kind == "goal")
