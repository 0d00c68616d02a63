"""A model's text to the plan that it gives, and that plan to a verdict."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal, NamedTuple, overload

from soundplan.pddl.cache import Cache
from soundplan.pddl.errors import LimitError
from soundplan.pddl.numbers import Number, checked, read_number
from soundplan.pddl.plans import Plan, Step, Unreadable
from soundplan.pddl.task import Domain, Task, memoised
from soundplan.prose.reading.blocks import (
    Block,
    find_blocks,
    is_sole_ending,
    not_declared,
    without_marks,
)
from soundplan.prose.reading.claims import (
    claims_empty,
    claims_unsolvable,
    declares_empty,
    declares_unsolvable,
)
from soundplan.prose.reading.declared import declared_items, is_annotated, only_steps
from soundplan.prose.reading.inference import inferred_plan, later_plan
from soundplan.prose.reading.lines import TIME, LineReader
from soundplan.prose.reading.lists import Item
from soundplan.prose.reading.markup import plain_text, rows_of
from soundplan.prose.reading.reasoning import blank_reasoning
from soundplan.prose.reading.steps.binding import best_fit
from soundplan.prose.reading.steps.grammar import Grammar
from soundplan.prose.reading.steps.vocabulary import Objects, Verbs
from soundplan.prose.writing.phrasing import Phrasing, phrasing_of
from soundplan.semantics.flaws import Flaw
from soundplan.verifier import Verdict, validate

Reading = Literal["declared", "inferred"]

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
    plain = plain_text(blank_reasoning(text))
    reader = _reader_of(task, phrasing or phrasing_of(task))
    blocks = find_blocks(plain)
    refusal = Answer(has_plan=False, flaws=(not_declared(),)) if strict else None
    if declares_unsolvable(plain):
        claim = Answer(claims_unsolvable=True, has_plan=False, reading="declared")
        return refusal if refusal and blocks else claim
    if blocks and (answer := _read_block(task, text, plain, blocks[-1], reader, strict)):
        return refusal if refusal and not is_sole_ending(plain, blocks) else answer
    unmarked = without_marks(plain)
    rows = rows_of(unmarked, reader)
    if unmarked == plain and (items := only_steps(rows)):
        # Where a stray tag hides a block, the steps after it are not the only declaration.
        return refusal if refusal and find_blocks(text) else _answer(task, text, items, "declared")
    if declares_empty(plain):
        return Answer(reading="declared")
    if refusal:
        return refusal
    items = inferred_plan(rows, reader.grammar)
    # A claim that a plan follows was only a thought on the way to it.
    is_plan = items and sum(bool(item.mention.steps) for item in items) * 2 > len(items)
    if claims_unsolvable(plain[items[-1].start :] if items and is_plan else plain):
        return Answer(claims_unsolvable=True, has_plan=False, reading="inferred")
    if items or claims_empty(plain):
        return _answer(task, text, items or [], "inferred")
    return Answer(has_plan=False)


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
        verdict = validate(task, answer.steps, **options)
    except LimitError as error:
        return past_limit(error, len(answer.steps))

    def flaws() -> tuple[Flaw, ...]:
        try:  # they are worked out when first asked for, and that too can meet a limit
            return verdict.flaws
        except LimitError as error:
            return past_limit(error).flaws

    return verdict if verdict.valid else Verdict(verdict.steps, flaws, None, verdict.states)


def past_limit(error: LimitError, steps: int = 0) -> Verdict:
    return Verdict(steps, [Flaw("limit", str(error))])


def plan_lines(plan: Plan) -> list[str]:
    """Each step as a plan file has it, and each unreadable one as it was written."""
    return [step.line if isinstance(step, Step) else step.text for step in plan]


def _read_block(
    task: Task, text: str, plain: str, block: Block, reader: LineReader, strict: bool
) -> Answer | None:
    """None if a closing mark alone ends a reply that does not begin with a step."""
    inside = plain[block.start : block.end]
    rows = rows_of(inside, reader, block.start)
    items = declared_items(rows)
    if len(items) == 1 and declares_unsolvable(inside):
        return Answer(claims_unsolvable=True, has_plan=False, reading="declared")
    if not (block.opened or (items and items[0].mention.steps)):
        return None
    inferred = None
    if not strict:
        if not all(item.mention.steps for item in items) and is_annotated(rows):
            inferred = inferred_plan(rows, reader.grammar)
        if plain[block.after :].strip():
            after = rows_of(plain[block.after :], reader, block.after)
            inferred = later_plan(inferred or items, after, reader.grammar) or inferred
    return _answer(task, text, inferred or items, "inferred" if inferred else "declared")


def _answer(task: Task, text: str, items: list[Item], reading: Reading) -> Answer:
    steps, places, line, counted_to = [], [], 1, 0
    temporal = task.temporal
    for item in items:
        found, body = item.mention.steps, item.start + item.line.body
        start, end = body + item.mention.start, body + item.mention.end
        step = found[0] if len(found) == 1 else best_fit(task, found)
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
