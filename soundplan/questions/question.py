"""The protocol of a question, and the one way from a reply to its judgement."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple

from soundplan.pddl.plans import Plan
from soundplan.prose.answers import Answer, Place, plan_lines
from soundplan.questions.replies import Message, Reply
from soundplan.questions.view import View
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
    def flaws(self) -> tuple[Flaw, ...]:
        return () if self.valid else self.verdict.flaws

    def to_json(self) -> dict[str, Any]:
        right_claim = {"valid": True, "flaws": [], "claims_unsolvable": True}
        return {
            **self.verdict.to_json(),
            **(right_claim if self.valid and self.answer.claims_unsolvable else {}),
            "plan": plan_lines(self.answer.steps),
            "reading": self.answer.reading,
        }


class Question(View, ABC):
    """A kind of question says what it requests, how it reads a reply's text, and what is right."""

    kind: ClassVar[str]

    @property
    @abstractmethod
    def request(self) -> str:
        """The words that follow the statement of the task."""

    @abstractmethod
    def read_text(self, text: str) -> Answer:
        """The answer that a finished reply gives. Reading never simulates, and never raises."""

    @abstractmethod
    def judge(self, answer: Answer, **options: Any) -> Judgement:
        """The original task decides. `options` are those of `validate`."""

    def messages(self, request: str | None = None) -> list[Message]:
        """The opening of a conversation, with `request` in place of the question's own."""
        return self.opening(request or self.request)

    def read(self, reply: Reply) -> Answer:
        """A reply that was cut off or refused has no answer, whatever its text says."""
        return no_answer(*flaws) if (flaws := reply.flaws) else self.read_text(reply.text)


def judge_reply(question: Question, reply: Reply, **options: Any) -> Judgement:
    return question.judge(question.read(reply), **options)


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
