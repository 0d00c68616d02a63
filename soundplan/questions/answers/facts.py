"""What the kinds of question share that ask which facts have some property."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice, product
from random import Random
from typing import ClassVar

from soundplan.pddl import Task
from soundplan.pddl.formulas import Atom
from soundplan.pddl.writer import write_formula
from soundplan.prose import Answer
from soundplan.prose.reading.items import NONE, Literal, is_well_formed, literal_in
from soundplan.questions.answers.quiz import Quiz, answer_format, answer_reply
from soundplan.questions.askable import Unaskable
from soundplan.questions.given import Given, Steps
from soundplan.questions.looks import Looks, unlikeness
from soundplan.questions.searches import Effort, require_small
from soundplan.questions.walks import restated, with_change

AMONG_HEADING = "Consider these facts:"
_LISTED = 6
_PAIRS = range(2, 6)
_TRIED = 16  # facts of each sort, for one start


class FactQuiz(Quiz):
    """A drawn question lists facts, and the answer is all of those that have the property.

    A record that lists none asks for any one fact with it, or `none` if no fact of a predicate that
    counts has it. Unless `given` names them, those are the predicates that actions change, and a
    fact of any other passes too if it has the property.
    """

    allows: ClassVar[tuple[str, ...]] = ("among", "change", "predicates", "about")
    about_facts = True
    edition = 2

    @classmethod
    @abstractmethod
    def starts(cls, task: Task, rng: Random) -> Iterable[tuple[Literal, ...]]:
        """Changes to the initial facts, of which a drawn question has one."""

    @classmethod
    @abstractmethod
    def suspects(cls, task: Task, effort: Effort) -> tuple[Sequence[Atom], Sequence[Atom]]:
        """Facts that may well have the property, and facts that are known to lack it."""

    @classmethod
    @abstractmethod
    def candidates(cls, task: Task, predicates: tuple[str, ...]) -> Iterable[Atom]:
        """Facts of `predicates`, among which is one with the property if any has it."""

    @classmethod
    @abstractmethod
    def refutation(cls, task: Task, atom: Atom, effort: Effort | None = None) -> str | None:
        """Words to follow a fact that lacks the property. None if it has it. See `plan_of`."""

    @abstractmethod
    def seems_so(self, atoms: Sequence[Atom], looks: Looks) -> Iterable[Atom]:
        """Those that look as if they had the property. All is in the model's names."""

    @classmethod
    def draw(cls, task: Task, rng: Random, known: Steps | None) -> Given:
        """It lists some of the facts of pairs that look alike, though just one has the property.

        Of the starts that are tried, it has the one whose pairs look most alike.
        """
        require_small(task)
        effort, found = Effort(), []
        for change in cls.starts(task, rng):
            with suppress(Unaskable):
                pairs = [*islice(cls._pairs(with_change(task, change), rng, effort), max(_PAIRS))]
                if len(pairs) in _PAIRS:
                    found.append((change, pairs))
            if effort.left <= 0 or (found and not effort.is_ample):
                break
        if not found:
            raise Unaskable(
                "too few facts were found, within the limit, that look alike and differ"
            )
        change, pairs = max(found, key=lambda one: sum(1000 // (1 + gap) for gap, *_ in one[1]))
        atoms = [atom for _, *pair in pairs for atom in pair]
        among = rng.sample(atoms, min(_LISTED, len(atoms)))
        return Given(change=change or None, among=tuple(among))

    @classmethod
    def _pairs(cls, task: Task, rng: Random, effort: Effort) -> Iterator[tuple[int, Atom, Atom]]:
        """A fact with the property and one without, after their unlikeness. The least is first."""
        suspects, lacking = (
            [atom for atom in atoms if _has_no_repeat(atom)] for atoms in cls.suspects(task, effort)
        )
        having = list[Atom]()
        lacking = rng.sample(lacking, min(len(lacking), 4 * _TRIED))
        for atom in rng.sample(suspects, min(len(suspects), _TRIED)):
            with suppress(Unaskable):
                (lacking if cls.refutation(task, atom, effort) else having).append(atom)
        looks, used = Looks(task), set[Atom]()
        look = {atom: looks.of(atom.predicate, atom.terms) for atom in (*having, *lacking)}
        alike = ((a, b) for a, b in product(having, lacking) if a.predicate == b.predicate)
        pairs = [(unlikeness(look[a], look[b]), a, b) for a, b in alike]
        for gap, one, other in sorted(pairs, key=lambda pair: pair[0]):
            if used.isdisjoint((one, other)):
                used |= {one, other}
                yield gap, one, other

    @classmethod
    def task_to_state(cls, task: Task, given: Given) -> Task:
        return restated(task, given.change)

    def settle(self) -> None:
        _ = self._right

    @property
    def request(self) -> str:
        view = self.view
        if not view.given.among:
            raise Unaskable("a record that lists no facts in 'among' can be graded, but not asked")
        lines = [AMONG_HEADING, *(f"- {view.say(atom)}" for atom in view.given.among)]
        written = "with the wording above" if view.english else "as (predicate object ...)"
        return "\n".join(lines) + (
            f"\n\nName each of them that {self.asks}. {answer_format('all that you name')}, one "
            f'per line, written {written}. If there is no such fact, write "{NONE}" there.'
        )

    @property
    def solution(self) -> str:
        renaming = self.view.renaming
        return self._reply(map(renaming.atom, self._right) if renaming else self._right)

    def guess(self, rng: Random) -> str:
        return self._reply(atom for atom in self.view.given.among or () if rng.getrandbits(1))

    def shortcut(self, rng: Random) -> str:
        return self._reply(self.seems_so(self.view.given.among or (), Looks(self.view.stated)))

    def _reply(self, atoms: Iterable[Atom]) -> str:
        return answer_reply([*map(self.view.say, atoms)] or [NONE])

    def read_text(self, text: str) -> Answer:
        return self.view.read_facts(text)

    def objection(self, answer: Answer) -> str | None:
        if self.given.among:
            return self._objection_to_list(answer.items)
        if len({*answer.items}) != 1:
            return f'the answer must be one fact, or "{NONE}"'
        if (item := answer.items[0]) == NONE:
            return "there is such a fact" if self._right else None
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
        reason = self.refutation(self.task, own)
        return reason and f"{item} {reason}"

    def _objection_to_list(self, items: Sequence[str]) -> str | None:
        if not items:
            return f'the answer must be facts, or "{NONE}"'
        said = () if {*items} == {NONE} else items
        shown = map(write_formula, self.view.given.among or ())
        listed = dict(zip(shown, self.given.among or (), strict=True))
        for item in said:
            if item not in listed:
                return f"{item} is not among the facts that are listed"
            if listed[item] not in self._right:
                return f"{item} {self.refutation(self.task, listed[item])}"
        missing = (item for item, own in listed.items() if own in self._right and item not in said)
        return next((f"{item} is missing" for item in missing), None)

    @cached_property
    def _right(self) -> tuple[Atom, ...]:
        """The listed facts that have the property or, with no list, one fact if any has it."""
        if among := self.given.among:
            return tuple(atom for atom in among if not self.refutation(self.task, atom))
        task, counted, undecided = self.task, self.given.predicates, None
        if task.domain.derived.intersection(counted or ()):
            raise Unaskable("it asks about a derived predicate")
        for atom in self.candidates(task, changing(task) if counted is None else counted):
            try:
                if _is_about(atom, self.given.about) and not self.refutation(task, atom):
                    return (atom,)
            except Unaskable as error:
                undecided = error
        if undecided:
            raise undecided
        return ()


def changing(task: Task) -> tuple[str, ...]:
    """The predicates that actions add or delete."""
    others = task.domain.static | task.domain.derived
    return tuple(name for name, _ in task.domain.predicates if name not in others)


def _is_about(atom: Atom, about: str | None) -> bool:
    """A fact such as (on a a) is left out, since it needs no thought."""
    return about is None or (about in atom.terms and _has_no_repeat(atom))


def _has_no_repeat(atom: Atom) -> bool:
    return len({*atom.terms}) == len(atom.terms)
