"""Claims that no plan exists, about problems of which nothing is known: the planner decides."""

from collections.abc import Callable
from dataclasses import replace

from soundplan.pddl import InputError, Task
from soundplan.questions import Judgement, Question
from soundplan.semantics.flaws import LIMIT, Flaw

CLAIMED = "claimed-unsolvable"
PROVED = "proved-unsolvable"
"""The outcome of a trial whose claim the planner has proved."""


def has_no_plan(task: Task) -> bool | Flaw:
    """Or else the limit that the planner met. It counts work, so every machine agrees."""
    # Grading starts sooner without these.
    from soundplan.planner.coverage import reason_of, require_classical
    from soundplan.questions.searches import plan_of

    try:
        require_classical(task)
        return plan_of(task, patient=True) is None
    except InputError as error:
        return Flaw(
            LIMIT,
            f"the answer says that no plan exists, which cannot be checked: {reason_of(error)}",
        )


def checked(
    question: Question, judgement: Judgement, length: Callable[[], int | None]
) -> Judgement:
    """A failed claim becomes right or undecided, unless the length of a plan is known."""
    is_claim = [flaw.kind for flaw in judgement.flaws] == [CLAIMED]
    # Other kinds of question search for themselves.
    if not is_claim or question.kind != "plan" or length() is not None:
        return judgement
    found = has_no_plan(question.task)
    if isinstance(found, Flaw):
        return question.judged(judgement.answer, [found])
    return replace(question, unsolvable=found).judge(judgement.answer)
