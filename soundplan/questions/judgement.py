"""An answer with its verdict."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from soundplan.pddl.plans import Plan
from soundplan.prose.reading.answers import Answer, Place, plan_lines
from soundplan.verifier import Flaw, Verdict


class Judgement(NamedTuple):
    """An answer, and whether it is right.

    `answer` and `verdict` are in the names that the model saw; `plan` and `original` are the same
    in the task's own names. A right claim of no plan is `valid`, though its verdict is not.
    """

    valid: bool
    answer: Answer
    verdict: Verdict
    plan: Plan
    original: Verdict

    def __bool__(self) -> bool:
        return self.valid

    @property
    def undecided(self) -> Flaw | None:
        """The limit of ours that judging met. Such an answer counts neither as right nor wrong."""
        return None if self.valid else self.original.undecided

    @property
    def flaws(self) -> tuple[Flaw, ...]:
        return () if self.valid else self.verdict.flaws

    def to_json(self) -> dict[str, Any]:
        right_claim = {"valid": True, "flaws": [], "claims_unsolvable": True}
        return {
            **self.verdict.to_json(),
            **(right_claim if self.valid and self.answer.claims_unsolvable else {}),
            "plan": plan_lines(self.answer.steps),
            **({"answer": list(self.answer.items)} if self.answer.items else {}),
            "reading": self.answer.reading,
        }


def no_answer(*flaws: Flaw) -> Answer:
    """The answer of a reply that gives nothing to judge, so that it still counts as an attempt."""
    return Answer(has_plan=False, flaws=flaws)


def failing_place(answer: Answer, flaws: Sequence[Flaw]) -> Place | None:
    """Where the reply has the step that fails or, for an unmet goal, the first that undid it."""
    if not flaws:
        return None
    causes = (unmet.cause.step for unmet in flaws[0].unmet if unmet.cause and unmet.cause.step)
    step = flaws[0].step or min(causes, default=0)
    return answer.places[step - 1] if 0 < step <= len(answer.places) else None
