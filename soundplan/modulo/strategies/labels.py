"""Replies that are not whole plans: numbered blocks of labelled lines.

State 2
Rating: 7
Option: (unstack c a)
"""

import re
from dataclasses import dataclass
from itertools import islice

from soundplan.models.replies import Reply
from soundplan.modulo.strategies.structured import data_of, steps_in
from soundplan.pddl import Step
from soundplan.pddl.plans import Plan, untimed
from soundplan.questions import Question

_MOST_STEPS = 100  # read from one block
_MARKUP = r"^[^\w\n]{0,12}+(?:[0-9]{1,3}[.)][^\w\n]{1,6}+)?"
_STEP = re.compile(rf"{_MARKUP}(?:action|option|step)[ 0-9*_]{{0,8}}+:[ \t*_]*+(\S.*)", re.I | re.M)
_RATING = re.compile(r"\brating\b[^\w\n]{0,8}?(-?[0-9]{1,3}(?:\.[0-9]{1,3})?|impossible)", re.I)


@dataclass(frozen=True, slots=True)
class Assessment:
    """One numbered block of a reply: the steps that it proposes, and its rating."""

    steps: Plan = ()
    rating: float | None = None  # from 0 to 1


def read_blocks(question: Question, reply: Reply, title: str, most: int) -> list[Assessment]:
    """The blocks headed `title` 1 to `most`. A reply with no such heading is the first block."""
    if question.view.structured and (data := data_of(reply)) is not None:
        if "plan" in data:
            return [_assessment(question, data), *[Assessment()] * (most - 1)]
        return [_assessment(question, data.get(key)) for key in block_keys(title, most)]
    heading = re.compile(rf"{_MARKUP}{title} #?([0-9]{{1,3}})\b[:.*]*+", re.I | re.M)
    before, *parts = heading.split(reply.visible)
    bodies = dict.fromkeys(range(1, most + 1), "") | ({} if parts else {1: before})
    for number, body in zip(map(int, parts[::2]), parts[1::2], strict=True):
        # A later block revises an earlier one, unless it is only a remark about it.
        if number in bodies and (not bodies[number] or _RATING.search(body) or _STEP.search(body)):
            bodies[number] = body
    return [Assessment(read_steps(question, body), _rating(body)) for body in bodies.values()]


def block_keys(title: str, count: int) -> list[str]:
    """The keys of the blocks in a structured reply."""
    return [f"{title}_{number}" for number in range(1, count + 1)]


def read_steps(question: Question, text: str) -> Plan:
    """The steps of the labelled lines or, if none has one, those that the text gives otherwise.

    `text` is a reply's visible text, or a part of it.
    """
    if question.view.structured and (data := data_of(Reply(text))) is not None:
        return _assessment(question, data).steps
    lines = (match[1] for match in islice(_STEP.finditer(text), _MOST_STEPS))
    steps = tuple(map(question.view.read_step, lines))
    if text and not any(isinstance(step, Step) for step in steps):
        steps = question.read(Reply(text)).steps or steps
    # Numbers before the steps would read as times once several replies are joined.
    return untimed(steps)


def _assessment(question: Question, block: object) -> Assessment:
    if not isinstance(block, dict):
        return Assessment()
    steps = steps_in(question, block.get("options", block.get("plan")))
    return Assessment(steps[:_MOST_STEPS], _rating(f"rating: {block.get('rating')}"))


def _rating(text: str) -> float | None:
    if not (ratings := _RATING.findall(text)):
        return None
    return 0.0 if ratings[-1].isalpha() else min(max(float(ratings[-1]) / 10, 0), 1)
