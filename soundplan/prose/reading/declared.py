"""Plans that a reply declares, which are read by syntax alone."""

import re

from soundplan.prose.reading.lines import Line
from soundplan.prose.reading.lists import SILENT, Item, is_note_on_step, items_of, unreadable
from soundplan.prose.reading.markup import Row
from soundplan.prose.reading.retractions import corrects, offers_alternative


def declared_items(rows: list[Row]) -> list[Item]:
    """Each line is steps, a comment or blank. Any other is a step that cannot be read."""
    items: list[Item] = []
    rank, parted = None, False
    for row in rows:
        line = row[0]
        if _is_silent(line):
            parted |= bool(items) and line.kind in ("fence", "rule")
            continue
        # After a fence or a rule comes a second answer, unless its numbers count on.
        in_order = not parted if line.rank is None or rank is None else line.rank >= rank + parted
        in_order &= not (items and rank is None and line.number == 1)  # or where numbers begin
        items += items_of(row) if in_order and _is_plain(line) else [unreadable(row)]
        rank, parted = rank if line.rank is None else line.rank, False
    return items


def only_steps(rows: list[Row]) -> list[Item] | None:
    """The plan of a reply that is nothing but steps, bare or in one fence; else None."""
    last, parted, is_fenced = None, False, False
    for line, _ in rows:
        if _is_silent(line):
            is_fenced |= line.kind == "fence"
            parted |= last is not None and _parts(line, last, is_fenced)
            continue
        if parted or not (line.readable and _is_plain(line)):
            return None
        is_alike = last is None or (line.kind == last.kind and line.indent <= last.indent + 1)
        if not is_alike or (last and (line.number or 0) < (last.number or 0)):
            return None
        last = line
    return declared_items(rows) if last else None


def is_annotated(rows: list[Row]) -> bool:
    """Whether a block is a list of steps with headings, titles or notes, and no other text."""
    entry, has_note = None, False
    for line, _ in rows:
        if line.kind in SILENT or line.kind == "heading" or line.sentence.withdraws:
            continue
        if entry and (line.indent > entry.indent + 1 or line.kind == "bullet"):
            has_note = has_note or is_note_on_step(line)
            if not (has_note or line.readable):
                return False
        elif line.number is not None or (line.readable and line.sentence.direct):
            entry, has_note = line if line.number is not None else None, False
        else:
            return False
    return True


def _parts(line: Line, last: Line, is_fenced: bool) -> bool:
    """Whether a line that gives no step may stand between two answers."""
    if line.kind == "heading":  # which is a comment in a fence, unless it heads another plan
        is_plan = not is_fenced and re.search(r"\b(?:plan|answer|solution|attempt)\b", line.text)
        return bool(is_plan) or corrects(line.text) or offers_alternative(line.text)
    return line.kind == "fence" or (line.kind == "rule" and last.number is None)


def _is_plain(line: Line) -> bool:
    """Whether nothing but a number or a bullet stands before the line's first step."""
    sentence = line.sentence
    return sentence.direct and not (sentence.titled or sentence.withdraws)


def _is_silent(line: Line) -> bool:
    """One "#" opens a comment, unless a step follows it."""
    if line.kind == "heading":
        return not line.sentence.mentions and "##" not in line.text
    return line.kind in SILENT
