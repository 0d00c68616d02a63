"""Declared blocks, such as `[PLAN]` ... `[PLAN END]`, found by syntax alone.

Each function takes a reply whose hidden reasoning is gone already.
"""

import re
from bisect import bisect
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from soundplan.semantics.flaws import Flaw

_DECORATION = " \t\r\f*_`#>\"'"
_NOTHING_SAID = re.compile(r"(?:[\s*_`.\"'-]|</\w++>|<\|\w++\|>)*+")
_MARGIN = 200  # how much of its line is looked at on each side of a mark
_OPENING_TAG = r"<(answer|final[_-]answer|plan|solution)(?: [^<>\n]{0,80}+)?>"
_TAGGED = re.compile(rf"{_OPENING_TAG}((?:[^<]++|<(?!/?\1\b))*+)(?:</\1>)?", re.IGNORECASE)


class Block(NamedTuple):
    """`text[start:end]` stands between the marks, and the closing mark ends at `after`."""

    start: int
    end: int
    after: int
    opened: bool = True  # false if it began with the reply, and has a closing mark alone
    tagged: bool = False  # its marks are tags, such as <answer>


def find_blocks(
    text: str, mark: str = "PLAN", is_item: Callable[[str], object] = lambda _: False
) -> list[Block]:
    """Each closed block, in order. Marks inside a sentence make one only around items."""
    blocks: list[Block] = []
    start = None
    for found in _marks(mark).finditer(text) if "[" in text else ():
        before = text[max(0, found.start() - _MARGIN) : found.start()].rpartition("\n")[2]
        after = text[found.end() : found.end() + _MARGIN].partition("\n")[0]
        before, after = before.strip(_DECORATION), after.strip(_DECORATION)
        ends_line = bool(_NOTHING_SAID.fullmatch(after))
        if not found["closing"]:
            stands_apart = not after or not before or before.endswith((":", ">", "."))
            stands_apart = stands_apart or bool(is_item(after.partition("[")[0].strip()))
            # A second opening mark inside a block must not hide the lines before it.
            if stands_apart and (start is None or _names_mark(text, start, found.start())):
                start = found.end()
        elif start is not None:
            inside = text[max(start, found.start() - _MARGIN) : found.start()].rpartition("\n")[2]
            ends_line = ends_line or bool(is_item(inside.strip(_DECORATION)))
            if ends_line or not before:
                blocks.append(Block(start, found.start(), found.end()))
            if ends_line or not before or "\n" not in text[start : found.start()]:
                start = None
        elif not blocks and (not before or not after) and "[" not in before and ends_line:
            blocks.append(Block(0, found.start(), found.end(), opened=False))
    return blocks


def tagged_blocks(text: str, marked: list[Block]) -> list[Block]:
    """What tags such as `<answer>` hold, away from `marked` blocks. The last may be unclosed."""
    if "<" not in text:
        return []
    starts = [block.start for block in marked]
    blocks = []
    for found in _TAGGED.finditer(text):
        last = bisect(starts, found.end()) - 1
        if last < 0 or marked[last].after <= found.start():
            blocks.append(Block(*found.span(2), found.end(), tagged=True))
    return blocks


def without_marks(text: str, mark: str = "PLAN") -> str:
    """The text with an opening mark as a mere title, and no closing one. Offsets are kept."""

    def title(found: re.Match[str]) -> str:
        name = "" if found["closing"] else f"{mark.lower()}:"
        return name.ljust(len(found[0]) - 1) + "\n"

    return _marks(mark).sub(title, text) if "[" in text else text


def is_sole_ending(text: str, blocks: list[Block]) -> bool:
    """Whether the reply has one block, and says nothing after it: the rule of strict reading."""
    return len(blocks) == 1 and bool(_NOTHING_SAID.fullmatch(text, blocks[0].after))


def block_items(text: str, block: Block) -> list[str]:
    """The lines of a block that are no comment, fence or blank, without bullets and emphasis."""
    lines = (line.strip(" \t\r\f*`") for line in text[block.start : block.end].split("\n"))
    fences = re.findall(r"^\s*+```(\w++)\s*?$", text[block.start : block.end], re.MULTILINE)
    kept = [line for line in lines if line and line not in fences and not line.startswith(";")]
    return [re.sub(r"^(?:[-+\u2022]|[0-9]++[.)])\s++[*`]*+", "", line) for line in kept]


def not_declared(mark: str = "PLAN", item: str = "step") -> Flaw:
    """Why strict reading refuses a reply, in words that tell a model how to answer."""
    return Flaw(
        "no-plan",
        f"the reply must end with its only answer, between a line [{mark}] and a line "
        f"[{mark} END], one {item} per line, with nothing after it",
    )


def _names_mark(text: str, start: int, end: int) -> bool:
    """Whether the mark that ends at `start` only began a sentence, or has nothing under it."""
    first, _, rest = text[start : min(end, start + _MARGIN)].partition("\n")
    return first.rstrip().endswith((".", ":")) or not (first + rest).strip(_DECORATION + "\n")


@cache
def _marks(mark: str) -> re.Pattern[str]:
    name = rf"(?:[a-z]++[ _])??{re.escape(mark)}"  # also "[FINAL PLAN]"
    closing = rf"/{name}|{name}[ _-]end|end[ _](?:of )?{name}"
    return re.compile(rf"\[(?:(?P<closing>{closing})|{name}(?:[ _]start)?)\]", re.IGNORECASE)
