"""A prompt to the question that it asks, from its words alone. The baselines answer by this."""

import re
from itertools import accumulate, takewhile

from soundplan.pddl import InputError, parse
from soundplan.prose import phrasing_of
from soundplan.prose.answers import read_step
from soundplan.prose.items import FactReader, Literal, literal_in
from soundplan.questions.given import Given
from soundplan.questions.kinds import kinds, question_of
from soundplan.questions.options import Options
from soundplan.questions.plan import PlanQuestion
from soundplan.questions.question import STEPS_HEADING, Question
from soundplan.questions.replan import CHANGE_HEADING

_PROBLEM = "Here is the problem to solve."


def question_asked(prompt: str) -> Question:
    """It is in the names of the prompt, so it has no renaming."""
    task = parse(
        _last_definition(prompt, "domain"), _last_definition(prompt, "problem"), lenient=True
    )
    phrasing, options = phrasing_of(task), Options()
    request = prompt.rpartition(_PROBLEM)[2]
    named = (name for name, kind in kinds().items() if kind.asks and kind.asks in request)
    steps, change = _listed(request, STEPS_HEADING), _listed(request, CHANGE_HEADING)
    given = Given(
        None if steps is None else sum((read_step(task, line, phrasing) for line in steps), ()),
        None if change is None else tuple(_literal(FactReader(task, phrasing), c) for c in change),
    )
    return question_of(next(named, PlanQuestion.kind), task, phrasing, options, given=given)


def _listed(text: str, heading: str) -> list[str] | None:
    """The items under `heading`, without their numbers or bullets."""
    _, found, rest = text.partition(f"{heading}\n")
    lines = takewhile(bool, rest.split("\n"))
    return [line.partition(" ")[2] for line in lines if " " in line] if found else None


def _literal(reader: FactReader, line: str) -> Literal:
    if literal := literal_in("".join(reader(line.lower()) or ())):
        return literal
    raise InputError(f"a baseline cannot read the fact {line!r}")


def _last_definition(text: str, kind: str) -> str:
    """Worked examples come first, so the last problem is the one asked."""
    start = text.rfind(f"(define ({kind} ")
    if start < 0:
        raise InputError("a baseline answers only requests for a whole plan, in PDDL form")
    text = re.sub(r";[^\n]*+", "", text[start:])
    parentheses = list(re.finditer(r"[()]", text))
    depths = accumulate(1 if p[0] == "(" else -1 for p in parentheses)
    ends = (p.end() for p, depth in zip(parentheses, depths, strict=True) if depth == 0)
    return text[: next(ends, None)]
