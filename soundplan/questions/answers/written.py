"""What the kinds of question share whose answer is PDDL, which `compare` judges."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from random import Random
from typing import Any, ClassVar

from soundplan.authoring import compare
from soundplan.authoring.comparing.inputs import OTHER, REFERENCE, require_comparable
from soundplan.pddl import InputError, Task, write_domain, write_problem
from soundplan.pddl.formulas import And, Preference
from soundplan.pddl.plans import Plan
from soundplan.pddl.reader.texts import read_task
from soundplan.pddl.source import Source
from soundplan.pddl.task import Problem
from soundplan.pddl.trees import conjuncts, walk
from soundplan.prose import Answer, Phrasing
from soundplan.prose.reading.definitions import read_definitions, reading_flaws
from soundplan.prose.reading.reasoning import without_reasoning
from soundplan.prose.writing.statement import describe_problem, paragraphs
from soundplan.prose.writing.templates import unambiguous
from soundplan.questions.askable import Unaskable
from soundplan.questions.judgement import Judgement, no_answer
from soundplan.questions.looks import Looks
from soundplan.questions.options import Options
from soundplan.questions.question import EXAMPLE_HEADING, PROBLEM_HEADING, Question
from soundplan.semantics.flaws import LIMIT, Flaw

OBJECTS_HEADING = "These objects have shorter names for PDDL, given before the colon:"
STANDARD = (
    "The answer is right if it allows exactly the same sequences of steps as what is described, "
    "and the same sequences reach the goal. Name the objects as above, and add no others. If the "
    "statement says what a better plan would do, give that as the metric; otherwise give none. Use "
    "no durations, timed literals or trajectory constraints. Do not solve the problem."
)

_WORK = 200_000  # so that every machine gives up on the same answers
_SECONDS = 120  # for an answer that makes even that little work slow
_ANSWER = "the answer"


class Writing(Question):
    """The problem is stated in English. The answer's `items` are the texts of its `parts`."""

    parts: ClassVar[tuple[str, ...]]
    strategies = ("once",)
    outputs = ("text",)
    about_facts = True

    @classmethod
    def suited(cls, options: Options) -> Options:
        if options.comments:
            raise InputError(f"comments make no sense for the question {cls.kind}")
        return replace(options, form="english")

    @classmethod
    def require(cls, task: Task) -> None:
        super().require(task)
        domain, problem = task.domain, task.problem
        conditions = [problem.goal, problem.constraints, domain.constraints]
        conditions += [action.precondition for action in domain.actions]
        if Preference in map(type, walk(And(tuple(conditions)))):
            raise Unaskable("it needs a task without preferences")

    @property
    @abstractmethod
    def domain_text(self) -> str:
        """All that is said of the domain."""

    @property
    def statement(self) -> str:
        return paragraphs(
            f"Here is the planning domain.\n\n{self.domain_text}",
            *(other.as_example(plan) for other, plan in self.examples),
            f"{PROBLEM_HEADING}\n\n{self._problem_text}",
        )

    def as_example(self, plan: Plan) -> str:
        return paragraphs(
            f"{EXAMPLE_HEADING}\n\n{self._problem_text}",
            f"This is a right answer:\n{self.solution}",
        )

    @property
    def solution(self) -> str:
        return self._reply(self.view.stated.problem)

    def guess(self, rng: Random) -> str:
        """A coin decides whether each initial fact and each goal is written."""
        problem = self.view.stated.problem
        facts = tuple(fact for fact in problem.facts if rng.random() < 0.5)
        goals = tuple(goal for goal in conjuncts(problem.goal) if rng.random() < 0.5)
        return self._reply(replace(problem, facts=facts, goal=And(goals)))

    def shortcut(self, rng: Random) -> str:
        """A start that meets the goal, which would pass a judge that only looked for a plan."""
        problem = self.view.stated.problem
        if not (unmet := Looks(self.view.stated).unmet):
            return self.guess(rng)
        return self._reply(replace(problem, facts=(*problem.facts, *unmet)))

    def read_text(self, text: str) -> Answer:
        strict = self.view.options.strict
        found = read_definitions(without_reasoning(text), *self.parts, strict=strict)
        if isinstance(found, Flaw):
            return no_answer(found)
        return Answer(has_plan=False, reading="declared", items=found)

    def judge(self, answer: Answer, **options: Any) -> Judgement:
        return self.judged(answer, answer.flaws or self._flaws(answer))

    @cached_property
    def words(self) -> Phrasing:
        """A fact that a phrasing leaves unsaid still has to be written."""
        return unambiguous(self.view.stated.domain, self.view.phrasing)

    @property
    def _problem_text(self) -> str:
        task, term = self.view.stated, self.words.term
        others = [(name, term(name)) for name in task.objects if term(name) != name]
        return paragraphs(describe_problem(task, self.words), glossary(OBJECTS_HEADING, others))

    def _reply(self, problem: Problem) -> str:
        texts = {"domain": write_domain(self.view.stated.domain), "problem": write_problem(problem)}
        return "```pddl\n{}```".format("\n".join(texts[part] for part in self.parts))

    def _flaws(self, answer: Answer) -> Sequence[Flaw]:
        """The task is compared in the names that the model saw, so the witness has those."""
        reference = self.view.stated
        texts = dict(zip(self.parts, answer.items, strict=True))
        domain = texts.get("domain") or write_domain(reference.domain)
        try:
            task = read_task(
                Source("domain", domain, None, self.task.lenient),
                Source("problem", texts["problem"]),
            )
            require_comparable(task, _ANSWER)
        except InputError as error:
            return reading_flaws(error)
        found = compare(reference, task, seconds=_SECONDS, work=_WORK)
        if found.verdict == "unknown":
            return [Flaw(LIMIT, f"{_ANSWER} was not proved right or wrong: {found.reason}")]
        reason = found.reason.replace(OTHER, _ANSWER).replace(REFERENCE, "the statement")
        witness = ": ".join(filter(None, [reason, " ".join(found.steps or ())]))
        words = f"{witness}; {found.flaw}" if found.flaw else witness
        return [] if found else [Flaw("wrong-answer", words)]


def glossary(heading: str, entries: Iterable[tuple[str, str]]) -> str:
    """Each entry is some PDDL and its English. It is empty if there are none."""
    lines = [f"- {pddl}: {english}" for pddl, english in entries]
    return "\n".join([heading, *lines]) if lines else ""
