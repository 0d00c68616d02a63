"""The lists of steps among a reply's lines. Each item of a list is a step, or cannot be read."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from soundplan.pddl.plans import Step
from soundplan.prose.english import MODALS, OPENERS, SEQUENCERS
from soundplan.prose.reading.lines import Line
from soundplan.prose.reading.markup import Row
from soundplan.prose.reading.steps.grammar import Grammar
from soundplan.prose.reading.steps.sentences import StepSpan, is_remark
from soundplan.prose.reading.steps.vocabulary import Words, tokens

_DEEPEST = 4
_SEQUENCERS = tuple(SEQUENCERS)
_OF_THE_PLAN = re.compile(r"\b(?:plan|goals?|states?|solution|answer|sequence|done|conditions)\b")
SILENT = ("blank", "rule", "fence", "comment")


class Item(NamedTuple):
    """A mention, with its line and the offset at which that starts."""

    mention: StepSpan
    line: Line
    start: int

    @property
    def span(self) -> tuple[int, int]:
        mention, line, start = self
        return start + line.body + mention.start, start + line.body + mention.end


@dataclass(slots=True)
class StepList:
    lead: list[Row]  # the lines between it and the list before
    first: Line
    last: Line
    items: list[Item] = field(default_factory=list)

    @property
    def is_bare(self) -> bool:
        """Whether its steps stand one under the other, with nothing said of them."""
        ends = [item.span[1] for item in self.items]
        starts = [item.start + item.line.body for item in self.items[1:]]
        starts.append(self.items[-1].start + len(self.items[-1].line.text))
        return all(self.steps) and all(a - b < 16 for a, b in zip(starts, ends, strict=True))

    @property
    def steps(self) -> list[tuple[Step, ...]]:
        return [item.mention.steps for item in self.items]


def items_of(row: Row) -> list[Item]:
    """The steps of a line that stands as one. If it gives none, it is one that cannot be read."""
    line, start = row
    return [Item(mention, line, start) for mention in line.sentence.mentions] or [unreadable(row)]


def unreadable(row: Row) -> Item:
    line, start = row
    size = len(line.text.rstrip()) - line.body
    return Item(StepSpan((), 0 if size > 0 else -line.body, max(size, 0)), line, start)


def is_aside(line: Line) -> bool:
    """Whether a line is set apart from steps by its form: a comment, a title, a labelled remark."""
    return line.kind in SILENT or line.labelled or line.is_title or _is_withdrawn(line)


def is_note_on_step(line: Line) -> bool:
    """Whether a line under a step speaks of it, as "This frees a" and "Goal achieved." do."""
    words = _words(line, 200)
    is_result = line.text.rstrip(" .!*").endswith("ed") and _OF_THE_PLAN.search(line.text)
    return line.labelled or bool(is_result) or is_remark(words) or not MODALS.isdisjoint(words)


def is_sequel(line: Line) -> bool:
    """Whether a line opens with "then" or the like, and gives an order that cannot be read."""
    words = tuple(word for word in _words(line, 80) if word != ",")
    return bool(words) and words[0] in SEQUENCERS and not (is_remark(words[1:]) or line.is_title)


def is_order(line: Line, grammar: Grammar) -> bool:
    """Whether a line opens with some verb and its object, as "Juggle the red block" does."""
    words = _words(line, 200)
    if is_remark(words) or line.is_title or words[0].endswith(("ing", "ly")):
        return False
    named = [word for word in words[:5] if word != "the" and not grammar.is_noun(word)]
    return named[:1] == [words[0]] and bool(grammar.objects_in(tuple(named[1:2])))


def step_lists(rows: list[Row], grammar: Grammar, depth: int = 0) -> tuple[list[StepList], int]:
    """The lists in order, and the index of the row after the last."""
    lists: list[StepList] = []
    following = _next_entries(rows)
    at = taken = 0
    while at < len(rows):
        line = rows[at][0]
        sentence = line.sentence
        if line.kind == "entry":
            end = _entry_end(rows, at, following.get(at))
            items = _entry_items(rows[at], rows[at + 1 : end], grammar, depth)
        elif sentence.mentions and sentence.direct and (line.readable or not line.is_title):
            end = _nested_end(rows, at) if line.kind == "bullet" else at + 1
            items = _entry_items(rows[at], rows[at + 1 : end], grammar, depth)
        else:
            at = _nested_end(rows, at) if line.labelled and line.kind == "bullet" else at + 1
            continue
        if not items:
            at += 1
            continue
        lead = rows[taken:at]
        if not (lists and _goes_on(lists[-1], lead, line)):
            lists.append(StepList(lead, line, line))
        if line.rank is not None and line.rank < (lists[-1].last.rank or 0):
            items = [unreadable(rows[at])]
        lists[-1].items += items
        lists[-1].last = line
        at = taken = end
    return lists, taken


def stray_items(rows: list[Row], beside: Line, spaced: bool, grammar: Grammar) -> list[Item]:
    """Those of `rows`, which lead away from a list's end, that stand as more items of it."""
    items = []
    for line, start in rows:
        if _is_note(line) or (spaced and line.kind in ("blank", "rule")):
            continue
        if line.kind == "blank" or is_aside(line) or line.kind != beside.kind:
            break
        if _speaks_of_plan(line, grammar) if line.kind == "plain" else _is_heading(line, grammar):
            break
        items.append(unreadable((line, start)))
    return items


def _is_withdrawn(line: Line) -> bool:
    return line.sentence.withdraws and not line.sentence.mentions


def _is_note(line: Line) -> bool:
    """Whether a line says something between two steps without parting them."""
    return line.kind == "comment" or (line.labelled and not line.is_title and line.kind != "entry")


def _speaks_of_plan(line: Line, grammar: Grammar) -> bool:
    words = _words(line, 400)
    is_chat = bool(words) and words[0] in OPENERS and not grammar.objects_in(words)
    return is_chat or bool(_OF_THE_PLAN.search(line.text))


def _words(line: Line, size: int) -> Words:
    return tokens(line.text[line.body : line.body + size])


def _goes_on(current: StepList, lead: list[Row], line: Line) -> bool:
    last = current.last
    if line.kind != last.kind or (line.sentence.titled and line.kind == "plain"):
        return False
    if line.number is not None and last.number is not None:
        if line.number == last.number + 1 and line.worded == last.worded:
            return all(row[0].kind in SILENT for row in lead)
        if line.number < last.number or line.number == 1 != current.first.number:
            return False
    return all(row[0].kind == "blank" or _is_note(row[0]) for row in lead)


def _next_entries(rows: list[Row]) -> dict[int, int]:
    """For each numbered entry, the one that counts on from it."""
    following, latest = {}, dict[tuple[bool, int], tuple[int, int]]()
    for at, (line, _) in enumerate(rows):
        if line.number is not None:
            style = line.worded, line.indent // 2
            if style in latest and latest[style][1] + 1 == line.number:
                following[latest[style][0]] = at
            latest[style] = at, line.number
    return following


def _nested_end(rows: list[Row], at: int) -> int:
    """The end of the lines that are indented under a line, or are bullets under its number."""
    head, end, is_ruled = rows[at][0], at + 1, False
    for index in range(at + 1, len(rows)):
        line = rows[index][0]
        if line.kind in SILENT:
            is_ruled |= line.kind == "rule"
            continue
        is_flush = line.kind == "bullet" and head.number is not None and not is_ruled
        if not is_flush and line.indent <= head.indent + (line.kind != "bullet"):
            break
        end = index + 1
    return end


def _entry_end(rows: list[Row], at: int, following: int | None) -> int:
    """An entry runs to the next. The last runs as far as lines are plainly its own."""
    head = rows[at][0]
    if following is not None:
        return following
    if head.number is None and not head.text[:1].strip() and not head.body:
        return at + 1  # data
    end = _nested_end(rows, at)
    lacks_step = head.is_title and not any(line.readable for line, _ in rows[at:end])
    for index in range(end, len(rows)):
        line = rows[index][0]
        if line.kind in SILENT and (head.worded or lacks_step):
            continue
        is_step = line.kind == "plain" and line.sentence.mentions and not line.sentence.titled
        if not (is_step or (head.worded and (line.labelled or line.kind == "bullet"))):
            break
        if line.is_title and not line.labelled and line.kind == "plain":
            break
        end, lacks_step = index + 1, False
    return end


def _entry_items(head: Row, body: list[Row], grammar: Grammar, depth: int) -> list[Item]:
    """The steps of an entry and of the lines under it, which restate it or spell it out."""
    line, nested = head[0], []
    if not body and line.readable:
        return items_of(head)
    if depth == _DEEPEST:
        nested = [unreadable(row) for row in body if row[0].sentence.mentions]
    elif any(row[0].sentence.mentions for row in body):
        lists, end = step_lists(body, grammar, depth + 1)
        for index, found in enumerate(lists):
            if not line.readable:
                nested += _orders(found.lead, found.first)
            if not line.readable or any(found.steps) or found.first.kind != "entry":
                nested += found.items
            if not line.readable and index == len(lists) - 1:
                nested += _orders(body[end:], found.last)
    sequels = [unreadable(r) for r in body if _may_be_sequel(r[0]) and is_sequel(r[0])]
    if not line.readable:
        if _is_heading(line, grammar) or (_is_withdrawn(line) and not nested):
            return []
        return nested + sequels if any(item.mention.steps for item in nested) else items_of(head)
    own = items_of(head)
    more = [item for item in nested if not any(item.mention.restates(o.mention) for o in own[:8])]
    spells_out = len(own) == 1 and any(own[0].mention.restates(item.mention) for item in nested)
    return (nested if more and spells_out else own + more) + sequels


def _may_be_sequel(line: Line) -> bool:
    return not line.sentence.mentions and line.text.startswith(_SEQUENCERS, line.body)


def _orders(rows: list[Row], beside: Line) -> list[Item]:
    """Under a title, the bullets beside its steps that are no remarks."""
    return [
        unreadable((line, start))
        for line, start in rows
        if line.kind == beside.kind and line.indent == beside.indent and not is_aside(line)
        if not is_remark(_words(line, 200))
    ]


def _is_heading(line: Line, grammar: Grammar) -> bool:
    """Whether a numbered line heads a part of the reply, as "1. Initial state:" does."""
    title = line.text[line.body :].partition(":")[0]
    if line.sentence.mentions or len(title) > 60 or grammar.objects_in(tokens(title)):
        return False
    rest = line.text[line.body + len(title) :]
    if _OF_THE_PLAN.search(title):
        words = tokens(title)
        is_order = len(words) > 3 and not (line.is_title or line.worded or rest or is_remark(words))
        return not is_order and not grammar.verbs.signs.search(rest)
    return line.labelled and not grammar.objects_in(tokens(rest))
