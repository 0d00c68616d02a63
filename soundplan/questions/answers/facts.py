"""What the kinds of question share that ask for one fact with some property, or `none`."""

from abc import abstractmethod
from collections.abc import Iterable
from functools import cached_property
from itertools import islice
from random import Random
from typing import ClassVar

from soundplan.pddl import Task
from soundplan.pddl.formulas import Atom
from soundplan.pddl.writer import write_signature
from soundplan.prose import Answer
from soundplan.prose.reading.items import NONE, is_well_formed, literal_in
from soundplan.prose.writing.statement import describe_signature
from soundplan.questions.answers.quiz import Quiz, answer_format, answer_reply
from soundplan.questions.askable import Unaskable
from soundplan.questions.given import Given, Steps

FORMS_HEADING = "Only facts of these forms count:"
ABOUT = "It must name {}, and may name no object twice."
_NONE_SHARE = 1 / 4
_GUESSES = 100


class FactQuiz(Quiz):
    """`none` is right if no fact of a predicate that counts has the property.

    Unless `given` lists them, those are the predicates that actions change, and a fact of any
    other passes too if it has the property.
    """

    allows: ClassVar[tuple[str, ...]] = ("predicates", "about")
    about_facts = True

    @classmethod
    @abstractmethod
    def candidates(cls, task: Task, predicates: tuple[str, ...]) -> Iterable[Atom]:
        """Facts of `predicates`, among which is one with the property if any has it."""

    @classmethod
    @abstractmethod
    def refutation(cls, task: Task, atom: Atom, patient: bool) -> str | None:
        """Words to follow a fact that lacks the property. None if it has it. See `plan_of`."""

    @classmethod
    def draw(cls, task: Task, rng: Random, known: Steps | None) -> Given:
        """The fact must be about a drawn object, since one fact often suits a whole suite.

        For a quarter of the questions that is an object of which `none` is right, if there is one.
        """
        predicates, having = changing(task), cls.facts_with_property(task)
        if not having:
            raise Unaskable(f'"{NONE}" would be right whichever object it were about')
        named = {name for atom in having for name in atom.terms}
        choices = sorted(named)
        if rng.random() < _NONE_SHARE:
            choices = sorted(objects_of(task, predicates) - named) or choices
        return Given(predicates=predicates, about=rng.choice(choices) if named else None)

    @classmethod
    def facts_with_property(cls, task: Task) -> list[Atom]:
        """All that a drawn question could count. Raises `Unaskable` unless each is decided."""
        candidates = filter(_has_no_repeat, cls.candidates(task, changing(task)))
        return [atom for atom in candidates if not cls.refutation(task, atom, patient=False)]

    def settle(self) -> None:
        _ = self._witness

    @property
    def request(self) -> str:
        view = self.view
        counted = view.given.predicates or changing(view.stated)
        forms = [
            f"- {describe_signature(one, view.phrasing) if view.english else write_signature(one)}"
            for one in view.stated.domain.predicates
            if one.name in counted
        ]
        written = "with the wording above" if self.view.english else "as (predicate object ...)"
        limit = ""
        if about := self.view.given.about:
            limit = " " + ABOUT.format(
                self.view.phrasing.term(about) if self.view.english else about
            )
        return (
            "\n".join([FORMS_HEADING, *forms])
            + f"\n\n{self.asks}{limit} {answer_format('that one fact')}, written {written}. "
            f'If there is no such fact, write "{NONE}" there.'
        )

    @property
    def solution(self) -> str:
        atom = self._witness
        if atom is None:
            return answer_reply([NONE])
        return answer_reply(
            [self.view.say(self.view.renaming.atom(atom) if self.view.renaming else atom)]
        )

    def guess(self, rng: Random) -> str:
        task, atoms = self.view.stated, list[Atom]()
        for name, parameters in task.domain.predicates:
            members = [task.members(types) for _, types in parameters]
            if name in (self.view.given.predicates or changing(task)) and all(members):
                tries = (Atom(name, tuple(map(rng.choice, members))) for _ in range(_GUESSES))
                atoms += islice(
                    (atom for atom in tries if _is_about(atom, self.view.given.about)), 1
                )
        return answer_reply([rng.choice([NONE, *map(self.view.say, atoms)])])

    def read_text(self, text: str) -> Answer:
        return self.view.read_facts(text)

    def objection(self, answer: Answer) -> str | None:
        if len({*answer.items}) != 1:
            return f'the answer must be one fact, or "{NONE}"'
        if (item := answer.items[0]) == NONE:
            return "there is such a fact" if self._witness else None
        atom = literal_in(item)
        if not (isinstance(atom, Atom) and is_well_formed(self.view.stated, atom)):
            return f"{item} is not a fact of this task"
        if (
            self.view.given.predicates is not None
            and atom.predicate not in self.view.given.predicates
        ):
            return f"{item} is not of a form that counts"
        if not _is_about(atom, self.view.given.about):
            return f"{item} does not name {self.view.given.about}, or names an object twice"
        own = self.view.renaming.inverse.atom(atom) if self.view.renaming else atom
        reason = self.refutation(self.task, own, patient=True)
        return reason and f"{item} {reason}"

    @cached_property
    def _witness(self) -> Atom | None:
        """A fact with the property. None is a proof that there is none."""
        task, counted, undecided = self.task, self.given.predicates, None
        if task.domain.derived.intersection(counted or ()):
            raise Unaskable("it asks about a derived predicate")
        for atom in self.candidates(task, changing(task) if counted is None else counted):
            try:
                if _is_about(atom, self.given.about) and not self.refutation(
                    task, atom, patient=True
                ):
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


def objects_of(task: Task, predicates: tuple[str, ...]) -> set[str]:
    """Those that a fact of one of `predicates` can name."""
    slots = (slot for name, own in task.domain.predicates if name in predicates for slot in own)
    return {name for _, types in slots for name in task.members(types)}


def _is_about(atom: Atom, about: str | None) -> bool:
    """A fact such as (on a a) is left out, since it needs no thought."""
    return about is None or (about in atom.terms and _has_no_repeat(atom))


def _has_no_repeat(atom: Atom) -> bool:
    return len({*atom.terms}) == len(atom.terms)
