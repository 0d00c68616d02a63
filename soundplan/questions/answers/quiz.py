"""What the kinds of question share whose answer is no plan."""

from abc import abstractmethod
from collections.abc import Iterable
from typing import Any

from soundplan.pddl import Step, Unreadable
from soundplan.prose import Answer
from soundplan.prose.reading.items import MARK
from soundplan.questions.judgement import Judgement
from soundplan.questions.question import Question
from soundplan.verifier import Flaw
from soundplan.wording import quote


class Quiz(Question):
    """It is asked once: a model that is told of each wrong answer could try them all."""

    strategies = ("once",)
    outputs = ("text",)

    @abstractmethod
    def objection(self, answer: Answer) -> str | None:
        """Why an answer that could be read is wrong, in the model's names. None if it is right."""

    def judge(self, answer: Answer, **options: Any) -> Judgement:
        if answer.flaws:
            return self.judged(answer, answer.flaws)
        reason = self.objection(answer)
        return self.judged(answer, [Flaw("wrong-answer", reason)] if reason else [])


class StepQuiz(Quiz):
    """It is answered with steps."""

    def read_text(self, text: str) -> Answer:
        return self.view.read_plan(text)

    def judge(self, answer: Answer, **options: Any) -> Judgement:
        if not (answer.flaws or answer.has_plan):
            return self.judged(answer, [Flaw("no-answer", "no steps were found in the answer")])
        for number, step in enumerate(answer.steps, 1):
            if isinstance(step, Unreadable):
                reason = f"{quote(step.text)} cannot be read as a step"
                return self.judged(answer, [Flaw("unreadable", reason, number)])
        return super().judge(answer)

    def steps_of(self, answer: Answer) -> dict[Step, str]:
        """Each step that the answer has, in the original names, with the model's words for it."""
        pairs = zip(self.view.restore(answer.steps), answer.steps, strict=True)
        return {own: self.view.write([said]) for own, said in pairs if isinstance(own, Step)}


def answer_format(what: str) -> str:
    return f"End your reply with {what} between [{MARK}] and [{MARK} END]"


def answer_reply(lines: Iterable[str]) -> str:
    return "\n".join([f"[{MARK}]", *lines, f"[{MARK} END]"])
