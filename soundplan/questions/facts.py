"""What the kinds of question share that ask for one fact with some property, or `none`."""

from abc import abstractmethod
from collections.abc import Iterable
from functools import cached_property
from random import Random
from typing import ClassVar

from soundplan.pddl import Task
from soundplan.pddl.formulas import Atom
from soundplan.pddl.writer import write_signature
from soundplan.prose import Answer
from soundplan.prose.items import NONE, FactReader, is_well_formed, literal_in, read_items
from soundplan.prose.statement import describe_signature
from soundplan.questions.given import Given
from soundplan.questions.question import Unaskable
from soundplan.questions.quiz import Quiz, answer_format, answer_reply

FORMS_HEADING = "Only facts of these forms count:"


class FactQuiz(Quiz):
    """`none` is right if no fact of a predicate that counts has the property.

    Unless `given` lists them, those are the predicates that actions change, and a fact of any
    other passes too if it has the property.
    """

    allows: ClassVar[tuple[str, ...]] = ("predicates",)
    about_facts = True

    @classmethod
    @abstractmethod
    def candidates(cls, task: Task, predicates: tuple[str, ...]) -> Iterable[Atom]:
        """Facts of `predicates`, among which is one with the property if any has it."""

    @classmethod
    @abstractmethod
    def refutation(cls, task: Task, atom: Atom) -> str | None:
        """Words to follow a fact that lacks the property. None if it has it."""

    @classmethod
    def draw(cls, task: Task, rng: Random) -> Given:
        predicates = changing(task)
        for atom in cls.candidates(task, predicates):
            cls.refutation(task, atom)
        return Given(predicates=predicates)

    def settle(self) -> None:
        _ = self._witness

    @property
    def request(self) -> str:
        counted = self.shown.predicates or changing(self.task)
        forms = [
            f"- {describe_signature(one, self.phrasing) if self.english else write_signature(one)}"
            for one in self.task.domain.predicates
            if one.name in counted
        ]
        written = "with the wording above" if self.english else "as (predicate object ...)"
        return (
            "\n".join([FORMS_HEADING, *forms])
            + f"\n\n{self.asks} {answer_format('that one fact')}, written {written}. "
            f'If there is no such fact, write "{NONE}" there.'
        )

    @property
    def solution(self) -> str:
        atom = self._witness
        if atom is None:
            return answer_reply([NONE])
        return answer_reply([self.say(self.renaming.atom(atom) if self.renaming else atom)])

    def guess(self, rng: Random) -> str:
        task, lines = self.task, [NONE]
        for name, parameters in task.domain.predicates:
            members = [task.members(types) for _, types in parameters]
            if name in changing(task) and all(members):
                lines.append(self.say(Atom(name, tuple(map(rng.choice, members)))))
        return answer_reply([rng.choice(lines)])

    def read_text(self, text: str) -> Answer:
        return read_items(text, FactReader(self.task, self.phrasing), strict=self.options.strict)

    def objection(self, answer: Answer) -> str | None:
        if len({*answer.items}) != 1:
            return f'the answer must be one fact, or "{NONE}"'
        if (item := answer.items[0]) == NONE:
            return "there is such a fact" if self._witness else None
        atom = literal_in(item)
        if not (isinstance(atom, Atom) and is_well_formed(self.task, atom)):
            return f"{item} is not a fact of this task"
        if self.shown.predicates is not None and atom.predicate not in self.shown.predicates:
            return f"{item} is not of a form that counts"
        own = self.renaming.inverse.atom(atom) if self.renaming else atom
        reason = self.refutation(self.original, own)
        return reason and f"{item} {reason}"

    @cached_property
    def _witness(self) -> Atom | None:
        """A fact with the property. None is a proof that there is none."""
        task, counted, undecided = self.original, self.given.predicates, None
        if task.domain.derived.intersection(counted or ()):
            raise Unaskable("it asks about a derived predicate")
        for atom in self.candidates(task, changing(task) if counted is None else counted):
            try:
                if not self.refutation(task, atom):
                    return atom
            except Unaskable as error:
                undecided = error
        if undecided:
            raise undecided
        return None


def changing(task: Task) -> tuple[str, ...]:
    """The predicates that actions add or delete."""
    others = task.domain.static | task.domain.derived
    return tuple(name for name, _ in task.domain.predicates if name not in others)
