"""The protocol of a question, and the one way from a reply to its judgement."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import Any, ClassVar

from soundplan.models.replies import Message, Reply
from soundplan.pddl import Task
from soundplan.pddl.plans import Plan
from soundplan.prose import Phrasing, phrasing_of
from soundplan.prose.reading.answers import Answer
from soundplan.prose.writing.statement import paragraphs
from soundplan.questions.askable import require_states
from soundplan.questions.given import Given, Steps
from soundplan.questions.judgement import Judgement, no_answer
from soundplan.questions.options import Options
from soundplan.questions.view import View
from soundplan.semantics.flaws import show_number
from soundplan.verifier import Flaw, Verdict
from soundplan.verifier.validation import TOLERANCE

EXAMPLE_HEADING = "Here is an example problem."
PROBLEM_HEADING = "Here is the problem to solve."

_GAP = (
    "Two happenings of which one needs or changes what the other changes must be at least "
    f"{show_number(TOLERANCE)} apart. So a step that needs the result of another cannot begin at "
    "the very instant when that result comes about."
)


@dataclass(frozen=True)
class Question(ABC):
    """A kind of question says what it requests, how it reads a reply's text, and what is right.

    `view` is what the model is shown, in the names that it sees. `task` is what the answer is
    judged by: it has the original names, as `given` does, and starts where the answer starts.
    """

    kind: ClassVar[str]
    asks: ClassVar[str] = ""  # the sentence by which its request is known
    needs: ClassVar[tuple[str, ...]] = ()  # the fields of `Given` that a record must have
    allows: ClassVar[tuple[str, ...]] = ()  # and those that it may have
    strategies: ClassVar[tuple[str, ...] | None] = None  # None for all
    outputs: ClassVar[tuple[str, ...] | None] = None
    hints: ClassVar[bool] = False
    about_facts: ClassVar[bool] = False  # whether it or its answer names the facts of a state
    wants_plan: ClassVar[bool] = False  # whether its answer is a plan, which critics can judge
    from_plan: ClassVar[bool] = False  # whether what it shows is drawn from the known plan
    edition: ClassVar[int] = 1  # goes up when it draws other questions, which then get a new cell

    view: View
    task: Task
    given: Given
    unsolvable: bool = False  # the problem that it was made from is known to have no plan
    known: Steps | None = None  # the best known plan for that problem, in the original names
    examples: tuple[tuple["Question", Plan], ...] = ()  # each with a plan for its problem
    rules: tuple[str, ...] = ()  # the critics', in the names that the model sees

    @classmethod
    def suited(cls, options: Options) -> Options:
        """The options under which it is asked. Raises `InputError` for one that it cannot keep."""
        return options

    @classmethod
    def phrasing(cls, task: Task) -> Phrasing:
        """The English for `task`, from the files beside its domain."""
        return phrasing_of(task)

    @classmethod
    def require(cls, task: Task) -> None:
        """Raises `Unaskable` if the kind makes no sense for such a task."""
        require_states(task, cls.about_facts)

    @classmethod
    def draw(cls, task: Task, rng: Random, known: Steps | None) -> Given:
        """What to show about `task`. Raises `Unaskable` unless every reply can then be judged.

        `known` is the best plan that the suite keeps, if it keeps one and the kind is `from_plan`.
        """
        return Given()

    @classmethod
    def task_to_state(cls, task: Task, given: Given) -> Task:
        """The task that the view shows, if the question alters the problem."""
        return task

    @classmethod
    def task_to_judge(cls, stated: Task, given: Given) -> Task:
        """The task that the answer is judged by, if that is not the one stated."""
        return stated

    def settle(self) -> None:  # noqa: B027 - some kinds have nothing to settle
        """Raises `Unaskable` unless a right answer is known, and `InputError` for a bad `given`."""

    @property
    @abstractmethod
    def request(self) -> str:
        """The words that follow the statement."""

    @abstractmethod
    def read_text(self, text: str) -> Answer:
        """The answer that a finished reply gives. Reading never simulates, and never raises."""

    @abstractmethod
    def judge(self, answer: Answer, **options: Any) -> Judgement:
        """`task` decides. `options` are those of `validate`."""

    @property
    @abstractmethod
    def solution(self) -> str:
        """One right reply, in the output that is asked for."""

    @abstractmethod
    def guess(self, rng: Random) -> str:
        """A reply of the right shape, by chance."""

    @abstractmethod
    def shortcut(self, rng: Random) -> str:
        """A reply by the best rule that is known to need little or nothing of the domain."""

    @property
    def statement(self) -> str:
        return paragraphs(
            f"Here is the planning domain.\n\n{self.view.domain_text}",
            *(other.as_example(plan) for other, plan in self.examples),
            f"{PROBLEM_HEADING}\n\n{self.view.problem_text}",
            self.further_rules,
        )

    def as_example(self, plan: Plan) -> str:
        """The question with its answer, to go before another. `plan` solves its problem."""
        return paragraphs(
            f"{EXAMPLE_HEADING}\n\n{self.view.problem_text}",
            self.request,
            f"This is a right answer:\n{self.solution}",
        )

    @property
    def further_rules(self) -> str:
        """What a plan is judged by, besides the domain and the problem."""
        rules = [*self.rules, *([_GAP] if self.task.temporal else [])]
        lines = [f"- {rule}" for rule in rules]
        return "\n".join(["The plan must also keep these rules:", *lines]) if rules else ""

    def messages(self, request: str | None = None) -> list[Message]:
        """The opening of a conversation, with `request` in place of the question's own."""
        return self.view.options.opening(f"{self.statement}\n\n{request or self.request}")

    def read(self, reply: Reply) -> Answer:
        """A reply that was cut off or refused has no answer, whatever its text says."""
        return no_answer(*flaws) if (flaws := reply.flaws) else self.read_text(reply.text)

    def judged(self, answer: Answer, flaws: Sequence[Flaw]) -> Judgement:
        """The judgement of an answer that has just `flaws`, which use the model's names."""
        verdict = Verdict(len(answer.steps), flaws)
        return Judgement(not flaws, answer, verdict, self.view.restore(answer.steps), verdict)

    @cached_property
    def renamed_task(self) -> Task:
        """`task` in the model's names, in which to take its steps and word what went wrong."""
        return self.view.renaming.task(self.task) if self.view.renaming else self.task


def judge_reply(question: Question, reply: Reply, **options: Any) -> Judgement:
    return question.judge(question.read(reply), **options)
