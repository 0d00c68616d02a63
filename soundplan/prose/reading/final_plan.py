"""Which part of a reply is its final plan. Two answers are never joined into one."""

import re
from itertools import dropwhile, pairwise
from typing import Literal, NamedTuple

from soundplan.prose.reading.blocks import (
    Block,
    find_blocks,
    is_sole_ending,
    not_declared,
    tagged_blocks,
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
from soundplan.prose.reading.lines import LineReader
from soundplan.prose.reading.lists import Item
from soundplan.prose.reading.markup import Row, plain_text, rows_of
from soundplan.prose.reading.reasoning import BORDER, blank_reasoning
from soundplan.prose.reading.retractions import (
    disowns,
    renounces,
    retractions,
    revises,
    title_of,
    titles_answer,
)
from soundplan.semantics.flaws import Flaw
from soundplan.wording import quote

Reading = Literal["declared", "inferred"]

SEVERAL = Flaw("no-plan", "the reply offers several different plans; give one plan only")
RENOUNCED = Flaw("no-plan", "the reply calls its own plan wrong; end with the plan that you mean")
# The text between two steps may close a list in brackets, or open one.
_BRACKET = re.compile(r"""\A'?\s*+[\])]|\[\s*+['"]?\Z|\(:?plan\b""")
_BRACKET_A_LINE = re.compile(r"\][^\w\n\f]*+\n[^\w\f]*+(?:[0-9]++[.):] *+\[|(?<=\[))")


class FinalPlan(NamedTuple):
    items: list[Item]
    reading: Reading


class Unsolvable(NamedTuple):
    """A claim that no plan exists."""

    reading: Reading


Found = FinalPlan | Unsolvable | Flaw | None


def final_plan(text: str, reader: LineReader, strict: bool) -> Found:
    """A reply's plan or claim, or why it cannot be taken. None if it gives neither."""
    return _Reply(text, reader, strict).read()


class _Reply:
    def __init__(self, text: str, reader: LineReader, strict: bool) -> None:
        self.text, self.reader, self.strict = text, reader, strict
        self.visible = blank_reasoning(text)
        self.plain = plain_text(self.visible)

    def read(self) -> Found:
        plain = self.plain
        blocks = find_blocks(plain, is_item=self.reader.opens_with_step)
        if declares_unsolvable(plain):
            return not_declared() if self.strict and blocks else Unsolvable("declared")
        # Where a stray tag hides a block, the steps after it are not the only declaration.
        if self.strict and not blocks and self.visible != self.text and find_blocks(self.text):
            return not_declared()
        # Tags hold answers from the first that has steps. After that, even an empty one counts.
        if tagged := [*dropwhile(self._lacks_steps, tagged_blocks(self.visible, blocks))]:
            blocks += [b for b in tagged if b.after > b.end or not self._lacks_steps(b)]
            blocks.sort()
        if self.strict and blocks and not is_sole_ending(plain, blocks):
            return not_declared()
        if len(blocks) > 1:
            blocks = [block for block in blocks if not disowns(self._title(block))] or blocks
        if blocks and (found := self._block(blocks[-1])):
            if self._has_rival(blocks):
                return SEVERAL
            if not self.strict and self._is_renounced(blocks[-1], found):
                return RENOUNCED
        else:
            found = self._unmarked()
        if self.strict and not (isinstance(found, Flaw) or (found and found.reading == "declared")):
            return not_declared()
        return self._standing(found) if isinstance(found, FinalPlan) and found.items else found

    def _rows(self, start: int, end: int | None = None) -> list[Row]:
        return rows_of(self.plain[start:end], self.reader, start)

    def _lacks_steps(self, block: Block) -> bool:
        return not any(line.readable for line, _ in self._rows(block.start, block.end))

    def _title(self, block: Block) -> str:
        return title_of(self.plain[max(0, block.start - 400) : block.start])

    def _is_renounced(self, block: Block, found: Found) -> bool:
        is_own = isinstance(found, FinalPlan) and all(i.start < block.after for i in found.items)
        return is_own and renounces(self._title(block))

    def _block(self, block: Block) -> Found:
        """None if a closing mark alone ends a reply that does not begin with a step."""
        rows, grammar = self._rows(block.start, block.end), self.reader.grammar
        items, inferred = declared_items(rows), None
        is_read = all(item.mention.steps for item in items)
        is_claim = len(items) == 1 and not is_read
        if is_claim and declares_unsolvable(self.plain[block.start : block.end]):
            return Unsolvable("declared")
        if not (block.opened or (items and items[0].mention.steps)):
            return None
        after = self.plain[block.after :].strip()
        if block.tagged:  # a tag may hold a whole reply, with its prose
            if after or self.plain[: block.start].strip() or not only_steps(rows):
                inferred = inferred_plan(rows, grammar)
        elif not (self.strict or is_read) and is_annotated(rows):
            inferred = inferred_plan(rows, grammar)
        if after and not self.strict:
            inferred = later_plan(inferred or items, self._rows(block.after), grammar) or inferred
        plan = inferred or items
        end = block.end if plan is items else 0  # a comment in the block claims nothing
        if claims_unsolvable(self.plain[max(end, plan[-1].start) if plan else block.after :]):
            return Unsolvable("inferred")
        return FinalPlan(plan, "inferred" if inferred else "declared")

    def _unmarked(self) -> Found:
        plain = self.plain
        unmarked = without_marks(plain)
        rows = rows_of(unmarked, self.reader)
        if unmarked == plain and (items := only_steps(rows)):
            return FinalPlan(items, "declared")
        if declares_empty(plain):
            return FinalPlan([], "declared")
        if self.strict:
            return None
        items = inferred_plan(rows, self.reader.grammar)
        # A claim that a plan follows was only a thought on the way to it.
        is_plan = items and _is_plan(items)
        if claims_unsolvable(plain[items[-1].start :] if items and is_plan else plain):
            return Unsolvable("inferred")
        return FinalPlan(items or [], "inferred") if items or claims_empty(plain) else None

    def _has_rival(self, blocks: list[Block]) -> bool:
        """Whether the last block stands beside a different plan, which it does not replace."""
        if len(blocks) == 1:
            return False
        plans = ((b, declared_items(self._rows(b.start, b.end))) for b in reversed(blocks))
        last, own = next(plans)
        for block, items in plans:
            if _is_plan(items) and _steps(items) != _steps(own):
                return not self._revises(block.after, last.start)
        return False

    def _revises(self, start: int, end: int) -> bool:
        return revises(self.plain[start:end], self.visible[start:end] != self.text[start:end])

    def _standing(self, plan: FinalPlan) -> Found:
        """The plan, unless it is made of several answers or the reply takes it back."""
        if parts := self._answers_in(plan.items):
            *_, before, last = parts
            is_same = all(_steps(part) == _steps(last) for part in parts)
            is_new = self._revises(before[-1].span[1], last[0].span[0])
            if self.strict or (last[0].line.number or 0) > 1 or not (is_same or is_new):
                return not_declared() if self.strict else SEVERAL
            plan = FinalPlan(last, "inferred")
        start, end = plan.items[0].span[1], plan.items[-1].start
        for line, sentence in retractions(self.plain[start:]):
            opening = self.plain[start + line : start + line + 80].lstrip()
            if not opening.startswith((";", "//", "# ") if start + line < end else (";", "//")):
                reason = f"the reply takes its plan back, with {quote(sentence)}"
                return Flaw("no-plan", f"{reason}; end with the whole plan that you mean")
        return plan

    def _answers_in(self, items: list[Item]) -> list[list[Item]]:
        """The items between each two borders; nothing if no border runs through them."""
        plain = self.plain
        region = plain[items[0].start : items[-1].span[1]]
        has_mark = any(mark in region for mark in (BORDER, "[", "]", "|", "```"))
        if not (has_mark or "(plan" in plain or titles_answer(region)):
            return []
        gaps = [plain[before.span[1] : item.span[0]] for before, item in pairwise(items)]
        # Two lines in brackets may be two answers. More are a layout, as in "[(stack a b)]".
        if len(gaps) > 1 and all(map(_BRACKET_A_LINE.fullmatch, gaps)):
            return []
        parts = [[items[0]]]
        for (before, item), gap in zip(pairwise(items), gaps, strict=True):
            if gap != "\n" and _is_border(before, gap, item):
                parts.append([])
            parts[-1].append(item)
        return parts if len(parts) > 1 else []


def _is_border(before: Item, gap: str, item: Item) -> bool:
    """Whether the text between two steps ends one answer or begins another."""
    is_listed = before.mention.formal or item.mention.formal or "'" in gap
    if BORDER in gap or "[plan]" in gap or (is_listed and _BRACKET.search(gap)):
        return True
    is_table_edge = "|" in gap and _is_table_row(before) != _is_table_row(item)
    is_fence_edge = "```" in gap and item.line.text.count("```") == 1
    return is_table_edge or is_fence_edge or titles_answer(gap)


def _is_table_row(item: Item) -> bool:
    return "|" in item.line.text[: item.line.body] or item.line.text.isspace()


def _steps(items: list[Item]) -> list[object]:
    return [(item.mention.steps, item.line.time) for item in items]


def _is_plan(items: list[Item]) -> bool:
    return sum(bool(item.mention.steps) for item in items) * 2 > len(items)
