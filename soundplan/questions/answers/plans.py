"""What the kinds of question share whose answer is a plan."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import replace
from random import Random
from typing import Any, ClassVar

from soundplan.pddl import Step
from soundplan.prose import Answer, judge_answer
from soundplan.questions.judgement import Judgement
from soundplan.questions.looks import TOGETHER, UNMET, Looks
from soundplan.questions.question import Question
from soundplan.verifier import State, applicable_steps, initial_state, is_goal, successor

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
        return self._walk(lambda state, steps, taken: rng.choice(steps))

    def shortcut(self, rng: Random) -> str:
        """A walk by the steps that were taken least, and that name most of the unmet goal."""

        def choose(state: State, steps: list[Step], taken: list[Step]) -> Step:
            looks = Looks(self.task, state.facts)
            return min(
                rng.sample(steps, len(steps)),
                key=lambda s: (taken.count(s), -looks.of(s.name, s.arguments)[UNMET, TOGETHER]),
            )

        return self._walk(choose)

    def _walk(self, choose: Callable[[State, list[Step], list[Step]], Step]) -> str:
        """It chooses among the legal steps, and stops if it meets the goal."""
        task, state, taken = self.task, initial_state(self.task), list[Step]()
        while len(taken) < _WALK and not is_goal(task, state):
            if not (steps := applicable_steps(task, state)):
                break
            taken.append(choose(state, steps, taken))
            state = successor(task, state, taken[-1])
        return self.view.plan_reply(tuple(taken))
