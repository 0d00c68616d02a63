"""The protocol of a question, and the one way from a reply to its judgement."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from random import Random
from typing import Any, ClassVar, NamedTuple

from soundplan.models.replies import Message, Reply
from soundplan.pddl import InputError, Step, Task
from soundplan.pddl.plans import Plan
from soundplan.pddl.writer import write_formula
from soundplan.prose.reading.answers import Answer, Place, plan_lines
from soundplan.prose.reading.items import Literal
from soundplan.prose.writing.clauses import clause
from soundplan.questions.given import Given
from soundplan.questions.view import View
from soundplan.questions.walks import random_walk
from soundplan.verifier import Flaw, Verdict, initial_state, is_goal
from soundplan.verifier.trajectory import has_hard_constraints

_WALK = 30  # steps

STEPS_HEADING = "Consider these steps, taken in order from the initial state:"

RETRIES = ("once", "resample", "backprompt", "reflexion")
"""The strategies that ask for nothing but whole answers to the question."""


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
            **({"answer": list(self.answer.items)} if self.answer.items else {}),
            "reading": self.answer.reading,
        }


class Unaskable(InputError):
    """The question cannot be decided within the limit, or makes no sense for the problem."""


def require_states(task: Task, facts: bool) -> None:
    """With `facts`, a state must be one that atoms of the task's own predicates describe."""
    if facts and task.domain.object_functions:
        raise Unaskable("it is about facts, and the task has functions whose values are objects")
    if task.temporal or has_hard_constraints(task):
        raise Unaskable("it needs the states of a task that has neither time nor constraints")


@dataclass(frozen=True)
class Question(View, ABC):
    """A kind of question says what it requests, how it reads a reply's text, and what is right.

    `given` is in the original names. `worked` are solved questions of the same kind.
    """

    kind: ClassVar[str]
    asks: ClassVar[str] = ""  # the sentence by which its request is known
    needs: ClassVar[tuple[str, ...]] = ()  # the fields of `Given` that a record must have
    allows: ClassVar[tuple[str, ...]] = ()  # and those that it may have
    strategies: ClassVar[tuple[str, ...] | None] = None  # None for all
    outputs: ClassVar[tuple[str, ...] | None] = None
    hints: ClassVar[bool] = True
    about_facts: ClassVar[bool] = False  # whether it or its answer names the facts of a state

    given: Given = field(default=Given(), kw_only=True)
    worked: tuple["Question", ...] = field(default=(), kw_only=True)

    @classmethod
    def draw(cls, task: Task, rng: Random) -> Given:
        """What to show about `task`. Raises `Unaskable` unless every reply can then be judged."""
        return Given()

    @classmethod
    def subject(cls, task: Task, given: Given) -> Task:
        """The task that the question states."""
        return task

    def settle(self) -> None:
        """Raises `Unaskable` unless a right answer is known, and `InputError` for a bad `given`."""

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

    @property
    def solution(self) -> str:
        """One right reply. Unless the kind says otherwise, it is a cheapest plan."""
        from soundplan.questions.searches import plan_of  # grading starts sooner without

        return self.plan_reply(plan_of(self.to_plan, optimal=True))

    def guess(self, rng: Random) -> str:
        """A reply of the right shape, by chance: here a walk, which stops if it meets the goal."""
        task = self.to_plan
        state, steps = initial_state(task), list[Step]()
        while len(steps) < _WALK and not is_goal(task, state):
            taken, state = random_walk(task, state, 1, rng)
            if not taken:
                break
            steps += taken
        return self.plan_reply(tuple(steps))

    @property
    def to_plan(self) -> Task:
        """The task, in the original names, for which a plan would be made."""
        return self.original

    @cached_property
    def shown(self) -> Given:
        """`given` in the names that the model sees."""
        return self.given.renamed(self.renaming) if self.renaming else self.given

    @property
    def plan_format(self) -> str:
        return (
            "End your answer with the whole plan between [PLAN] and [PLAN END], one step per "
            f"line, written {self.step_form}."
        )

    @property
    def statement(self) -> str:
        before, heading, problem = super().statement.rpartition("Here is the problem to solve.")
        return before + "\n\n".join([*self.worked_examples(), heading + problem])

    def worked_examples(self) -> Iterator[str]:
        for other in self.worked:
            yield f"Here is an example problem.\n\n{self._problem(other.task)}"
            yield other.request
            yield f"This is a right answer:\n{other.solution}"

    def plan_reply(self, steps: Plan | None) -> str:
        """The reply that gives `steps`, which are in the original names."""
        if steps is None:
            return "No plan exists."
        lines = [self.write(self.renaming.plan(steps) if self.renaming else steps)] if steps else []
        return "\n".join(["[PLAN]", *lines, "[PLAN END]"])

    def say(self, literal: Literal) -> str:
        """A literal that is in the model's names, in the question's form."""
        return clause(literal, self.phrasing) if self.english else write_formula(literal)

    @property
    def given_steps(self) -> str:
        """The paragraph that shows `given.steps`."""
        lines = [f"{n}. {self.write([step])}" for n, step in enumerate(self.shown.steps or (), 1)]
        return "\n".join([STEPS_HEADING, *(lines or ["(nothing)"])])

    def judged(self, answer: Answer, flaws: Sequence[Flaw]) -> Judgement:
        """The judgement of an answer that has just `flaws`, which use the model's names."""
        verdict = Verdict(len(answer.steps), flaws)
        return Judgement(not flaws, answer, verdict, self.restore(answer.steps), verdict)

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
