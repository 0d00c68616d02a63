"""A model's text to the plan that it gives, and that plan to a verdict."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Literal, NamedTuple, overload

from soundplan.pddl.cache import Cache
from soundplan.pddl.errors import LimitError
from soundplan.pddl.numbers import Number, checked, read_number
from soundplan.pddl.plans import Plan, Step, Unreadable
from soundplan.pddl.task import Task
from soundplan.prose.blocks import find_blocks, is_sole_ending, not_declared
from soundplan.prose.choice import chosen
from soundplan.prose.claims import claims_empty, claims_unsolvable
from soundplan.prose.drafts import final_plan
from soundplan.prose.layout import lower_case, rows_of
from soundplan.prose.lines import TIME, LineReader
from soundplan.prose.outline import Node, outline
from soundplan.prose.phrasing import Phrasing, phrasing_of
from soundplan.prose.readings import Mention
from soundplan.prose.reasoning import blank_reasoning
from soundplan.prose.retractions import disclaimer, retraction
from soundplan.prose.vocabulary import Objects, Verbs
from soundplan.prose.wordings import Grammar
from soundplan.verifier.flaws import Flaw
from soundplan.verifier.validation import validate
from soundplan.verifier.verdict import Verdict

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

    `has_plan` tells a plan that is said to be empty from a text that gives none.
    """

    steps: Plan = ()
    places: tuple[Place, ...] = ()
    claims_unsolvable: bool = False
    has_plan: bool = True
    reading: Literal["declared", "inferred"] | None = None
    flaws: tuple[Flaw, ...] = ()  # why the reply gives nothing to judge, such as being cut off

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
    """The answer that a reply gives. Under `strict`, it must end with its only declaration."""
    visible = blank_reasoning(text)
    blocks = find_blocks(visible)
    claims = visible.strip().lower().endswith("no plan exists.")
    if strict and not (is_sole_ending(visible, blocks) or (claims and not blocks)):
        return Answer(has_plan=False, flaws=(not_declared(),))
    answer = _read(task, text, phrasing)
    if not (answer.has_plan or answer.claims_unsolvable):
        return answer
    return replace(answer, reading="declared" if blocks or claims else "inferred")


def read_step(task: Task, line: str, phrasing: Phrasing | None = None) -> Plan:
    """One line, read as a line of a declared plan."""
    return _read(task, line, phrasing).steps or (Unreadable(line.strip()),)


def _read(task: Task, text: str, phrasing: Phrasing | None) -> Answer:
    """The steps that `text` gives as its final plan, in PDDL or in the words of `phrasing`.

    It never simulates a step, and no text makes it raise.
    """
    visible = lower_case(blank_reasoning(text))
    reader = _reader_of(task, phrasing or phrasing_of(task))
    nodes = final_plan(list(outline(rows_of(visible, reader.lines), reader)))
    steps, places, line, counted_to = [], [], 1, 0
    temporal = task.temporal
    for node in nodes or ():
        for mention in node.mentions:
            start, end = node.start + mention.start, node.start + mention.end
            if node.end:
                start, end = node.start, node.end
            step = mention.steps[0] if len(mention.steps) == 1 else chosen(task, mention.steps)
            if temporal and step:
                step = _timed(step, node, mention)
            line += text.count("\n", counted_to, start)
            counted_to = start
            steps.append(step or Unreadable(text[start:end].strip()))
            places.append(Place(start, end, line))
    first, last = (places[0].start, places[-1].end) if places else (0, 0)
    if claims_unsolvable(visible[:first], visible[last:]):
        return Answer(claims_unsolvable=True, has_plan=False)
    # Words that disown the plan stand in it as a step that cannot be read, so no caller passes it.
    if steps and (span := retraction(visible, last)):
        steps.append(Unreadable(text[span[0] : span[1]].strip()))
        places.append(_place(text, *span))
    if steps and (span := disclaimer(visible, first)):
        steps.insert(0, Unreadable(text[span[0] : span[1]].strip()))
        places.insert(0, _place(text, *span))
    has_plan = nodes is not None or claims_empty(visible)
    return Answer(tuple(steps), tuple(places), False, has_plan)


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


def _place(text: str, start: int, end: int) -> Place:
    return Place(start, end, text.count("\n", 0, start) + 1)


def _reader_of(task: Task, phrasing: Phrasing) -> LineReader:
    """Problems with the same objects share one."""
    known = task.domain.memo.get("readers")
    if known is None or (known[0] is not phrasing and known[0] != phrasing):
        verbs = Verbs(task.domain, phrasing)

        def reader(key: tuple[frozenset[str], bool]) -> LineReader:
            return LineReader(Grammar(verbs, Objects(sorted(key[0]), phrasing)), key[1])

        known = task.domain.memo["readers"] = phrasing, Cache(reader, lambda _: 1, _READERS)
    if "reader key" not in task.memo:
        task.memo["reader key"] = frozenset(task.objects), task.temporal
    found: LineReader = known[1][task.memo["reader key"]]
    return found


def _timed(step: Step, node: Node, mention: Mention) -> Step | None:
    duration = _DURATION.match(node.line.text, mention.end)
    try:
        return Step(
            step.name, step.arguments, _number(node.line.time), _number(duration and duration[1])
        )
    except (LimitError, ZeroDivisionError):
        return None


def _number(text: str | None) -> Number | None:
    if text is None:
        return None
    numerator, _, denominator = text.partition("/")
    return checked(Fraction(read_number(numerator) or 0, read_number(denominator or "1")))
