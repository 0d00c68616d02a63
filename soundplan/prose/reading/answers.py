"""A model's text to the plan that it gives, and that plan to a verdict."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple, overload

from soundplan.pddl.cache import Cache
from soundplan.pddl.errors import LimitError
from soundplan.pddl.numbers import Number, checked, read_number
from soundplan.pddl.plans import Plan, Step, Unreadable
from soundplan.pddl.spelling import is_misspelt
from soundplan.pddl.task import Domain, Task, memoised
from soundplan.prose.reading.declared import declared_items
from soundplan.prose.reading.final_plan import FinalPlan, Reading, Unsolvable, final_plan
from soundplan.prose.reading.lines import TIME, LineReader
from soundplan.prose.reading.lists import Item
from soundplan.prose.reading.markup import plain_text, rows_of
from soundplan.prose.reading.steps.binding import best_fit
from soundplan.prose.reading.steps.grammar import Grammar
from soundplan.prose.reading.steps.vocabulary import Objects, Verbs
from soundplan.prose.writing.phrasing import Phrasing, phrasing_of
from soundplan.semantics.flaws import Flaw
from soundplan.verifier import Verdict, validate

_READERS = 128
_DURATION = re.compile(rf"[\s*`,]*+(?:[\[|]\s*+(?:d:)?|[(\[]?duration[\s:=]*+)\s*+({TIME})")


class Place(NamedTuple):
    """Where a step stands: `text[start:end]`, on a line counted from 1."""

    start: int
    end: int
    line: int


@dataclass(frozen=True, slots=True)
class Answer:
    """The final plan of a text, with one place for each step.

    `has_plan` tells a plan that is said to be empty from a text that gives none. An answer
    is a sequence of its steps, and is true even if it has none.
    """

    steps: Plan = ()
    places: tuple[Place, ...] = ()
    claims_unsolvable: bool = False
    has_plan: bool = True
    reading: Reading | None = None
    flaws: tuple[Flaw, ...] = ()  # why the reply gives nothing to judge, such as being cut off
    items: tuple[str, ...] = ()  # of an answer that is no plan: facts, numbers or words

    def to_json(self) -> dict[str, Any]:
        places = [place._asdict() for place in self.places]
        return {"plan": plan_lines(self.steps), "places": places, "reading": self.reading}

    def __iter__(self) -> Iterator[Step | Unreadable]:
        return iter(self.steps)

    def __len__(self) -> int:
        return len(self.steps)

    def __bool__(self) -> bool:
        return True

    @overload
    def __getitem__(self, index: int) -> Step | Unreadable: ...
    @overload
    def __getitem__(self, index: slice) -> Plan: ...
    def __getitem__(self, index: int | slice) -> Step | Unreadable | Plan:
        return self.steps[index]


def read_answer(
    task: Task, text: str, phrasing: Phrasing | None = None, *, strict: bool = False
) -> Answer:
    """The plan that a reply gives, in PDDL or in the words of `phrasing`.

    Under `strict`, the reply must end with its only declaration. The reader never simulates a
    step, and no text makes it raise.
    """
    match final_plan(text, _reader_of(task, phrasing or phrasing_of(task)), strict):
        case FinalPlan(items, reading):
            return _answer(task, text, items, reading)
        case Unsolvable(reading):
            return Answer(claims_unsolvable=True, has_plan=False, reading=reading)
        case flaw:
            return Answer(has_plan=False, flaws=(flaw,) if flaw else ())


def read_step(task: Task, line: str, phrasing: Phrasing | None = None) -> Plan:
    """One line, read as a line of a declared plan: steps, or nothing if it is blank."""
    rows = rows_of(plain_text(line), _reader_of(task, phrasing or phrasing_of(task)))
    return _answer(task, line, declared_items(rows), "declared").steps


def judge_answer(task: Task, answer: Answer, **options: Any) -> Verdict:
    """`validate`, with its options, for which whatever a model wrote is a verdict."""
    if answer.flaws:
        return Verdict(0, answer.flaws)
    if answer.claims_unsolvable:
        return Verdict(0, [Flaw("claimed-unsolvable", "the answer says that no plan exists")])
    if not answer.has_plan:
        return Verdict(0, [Flaw("no-plan", "no plan was found in the answer")])
    try:
        return validate(task, answer.steps, **options)
    except LimitError as error:
        return Verdict(len(answer.steps), [Flaw("limit", str(error))])


def plan_lines(plan: Plan) -> list[str]:
    """Each step as a plan file has it, and each unreadable one as it was written."""
    return [step.line if isinstance(step, Step) else step.text for step in plan]


def _answer(task: Task, text: str, items: list[Item], reading: Reading) -> Answer:
    steps, places, line, counted_to = [], [], 1, 0
    temporal = task.temporal
    for item in items:
        found, (start, end) = item.mention.steps, item.span
        step = found[0] if len(found) == 1 else best_fit(task, found)
        if task.spellings and is_misspelt(text[start:end], task.spellings):
            step = None
        if temporal and step:
            step = _timed(step, item)
        if start < counted_to:
            line, counted_to = line - text.count("\n", start, counted_to), start
        line += text.count("\n", counted_to, start)
        counted_to = start
        steps.append(step or Unreadable(text[start:end].strip()))
        places.append(Place(start, end, line))
    return Answer(tuple(steps), tuple(places), reading=reading)


def _reader_of(task: Task, phrasing: Phrasing) -> LineReader:
    """Problems with the same objects share one."""
    return _readers(task.domain)[phrasing][_reader_key(task)]


@memoised
def _readers(domain: Domain) -> Cache[Phrasing, Cache[tuple[frozenset[str], bool], LineReader]]:
    def readers(phrasing: Phrasing) -> Cache[tuple[frozenset[str], bool], LineReader]:
        verbs = Verbs(domain, phrasing)

        def reader(key: tuple[frozenset[str], bool]) -> LineReader:
            return LineReader(Grammar(verbs, Objects(sorted(key[0]), phrasing)), key[1])

        return Cache(reader, lambda _: 1, _READERS)

    return Cache(readers, lambda _: 1, capacity=1)


@memoised
def _reader_key(task: Task) -> tuple[frozenset[str], bool]:
    return frozenset(task.objects), task.temporal


def _timed(step: Step, item: Item) -> Step | None:
    duration = _DURATION.match(item.line.text, item.line.body + item.mention.end)
    try:
        return Step(
            step.name, step.arguments, _number(item.line.time), _number(duration and duration[1])
        )
    except (LimitError, ZeroDivisionError):
        return None


def _number(text: str | None) -> Number | None:
    if text is None:
        return None
    numerator, _, denominator = text.partition("/")
    return checked(Fraction(read_number(numerator) or 0, read_number(denominator or "1")))
