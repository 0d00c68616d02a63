"""What the kinds of question share whose answer is a plan."""

from abc import abstractmethod
from dataclasses import replace
from random import Random
from typing import Any, ClassVar

from soundplan.pddl import Step
from soundplan.prose import Answer, judge_answer
from soundplan.questions.judgement import Judgement
from soundplan.questions.question import Question
from soundplan.questions.walks import random_walk
from soundplan.verifier import initial_state, is_goal

_WALK = 30  # steps


class Planning(Question):
    """Unless the kind says otherwise, it takes only the strategies that ask for whole answers."""

    strategies: ClassVar[tuple[str, ...] | None] = ("once", "resample", "backprompt", "reflexion")
    wants_plan = True

    @abstractmethod
    def has_no_plan(self) -> bool:
        """Whether a claim that there is none is right."""

    @property
    def plan_format(self) -> str:
        place, form = self.view.plan_place, self.view.step_form
        if self.view.structured:
            return f"Give the whole plan {place}, each step written {form}."
        return f"End your answer with the whole plan {place}, one step per line, written {form}."

    def read_text(self, text: str) -> Answer:
        return self.view.read_plan(text)

    def judge(self, answer: Answer, **options: Any) -> Judgement:
        renaming = self.view.renaming
        restored = replace(answer, steps=renaming.restore(answer.steps)) if renaming else answer
        verdict = original = judge_answer(self.task, restored, **options)
        if renaming and not original.valid:
            # The renamed task only words the reasons for the model; it cannot pass the plan.
            worded = judge_answer(self.renamed_task, answer, **options)
            verdict = original if worded.valid else worded
        right_claim = answer.claims_unsolvable and not answer.flaws and self.has_no_plan()
        return Judgement(original.valid or right_claim, answer, verdict, restored.steps, original)

    def guess(self, rng: Random) -> str:
        """A walk, which stops if it meets the goal."""
        state, steps = initial_state(self.task), list[Step]()
        while len(steps) < _WALK and not is_goal(self.task, state):
            taken, state = random_walk(self.task, state, 1, rng)
            if not taken:
                break
            steps += taken
        return self.view.plan_reply(tuple(steps))
