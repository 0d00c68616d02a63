"""A reply as lines, seen through its Markdown, LaTeX, HTML and data. Every offset is kept.

markdown-it parses only tables. Lists are read by their numbers and indentation, since models nest
them more loosely than CommonMark allows.
"""

import re
from collections.abc import Iterator
from functools import cache
from itertools import accumulate, pairwise
from typing import Any

from soundplan.prose.reading.lines import Line, LineReader, rank_of
from soundplan.prose.reading.reasoning import BORDER
from soundplan.prose.reading.steps.sentences import Sentence, StepSpan
from soundplan.prose.reading.structured import data_lists, datum_line

Row = tuple[Line, int]
"""A line, and the offset at which it starts."""

_PLAIN = {0x130: "i", 0x2019: "'", 0xFEFF: " ", 0x200B: " ", 0xA0: " ", 0x2011: "-", 0x2028: "\n"}
_PLAIN |= {0xFE0F: " ", 0x20E3: "."} | {0x2080 + digit: str(digit) for digit in range(10)}
_UNPLAIN = re.compile(f"[{''.join(map(chr, _PLAIN))}]")
# Each branch opens with a fixed character, which lets the search skip all others.
_STYLING = re.compile(
    r"</?(?:b|i|strong|em|code)>|:action\b(?<=\(:action)(?=[^()]{0,200}+\))"
    r"|&nbsp;|&(?=[\\0-9(])|\x1b\[[0-9;]*+m"
    r"|\\(?:begin|end)\{\w++\*?\}(?:\{[lcr]++\})?|\\(?:text\w*+|math\w++|boxed|q?quad|[ ,;()\[\]])"
)
_BREAK = re.compile(r"\\\\|\\item|<(?:br ?/?|/?(?:li|p))>")
# These hold a whole answer, or are the special tokens that a decoder leaves around one.
_ENCLOSURE = re.compile(
    r"</?(?:plan|(?:final[_-])?answer|solution|steps|actions|ol|ul|pre)(?: [^<>\n]{0,80}+)?>"
    r"|<(?:[|\uff5c][\w\u2581]++[|\uff5c]|\w++\||/s|[be]os|eot|pad|(?:start|end)_of_\w++)>"
    r"|\[(?:eos|pad|\|\w++\|)\]"
)
_BRACED = r"\{(?:[^{}]++|\{(?:[^{}]++|\{[^{}]*+\})*+\})*+"
_LATEX_ENCLOSURE = re.compile(
    rf"\\(?:boxed({_BRACED})?\}}?|end\{{(?:enumerate|itemize|verbatim)\}})"
)
_TABLE_RULE = re.compile(r"\| ?:?-")
_MOST_MARKDOWN = 200_000  # characters
_SECOND = re.compile(r"2(?<=.{5}2)(?<![a-z_1-9]2)[.):]\**\s")  # in mid-line
_NEXT_NUMBER = re.compile(r"(?<=[\s,;])\**(?:step )?([0-9]{1,6})[.):]\**\s")
_FENCE_MARK = re.compile(r"\s*+(?:```++|~~~++)[\w-]*+\s*+")
_FENCE, _REMARK = Line("fence"), Line("blank")


def plain_text(text: str) -> str:
    """In lower case, with plain spaces and line ends, and without styling."""
    if not text.isascii():
        text = _UNPLAIN.sub(lambda found: _PLAIN[ord(found[0])], text)
    text = text.lower().replace("\r\n", " \n").replace("\r", "\n")
    if "<" in text or "[" in text:
        text = _ENCLOSURE.sub(lambda found: f"{BORDER}\n".rjust(len(found[0])), text)
    if "<" in text or "\\" in text or "&" in text or "\x1b" in text or "(:" in text:
        text = _BREAK.sub(lambda found: " " * (len(found[0]) - 1) + "\n", text)
        text = _LATEX_ENCLOSURE.sub(_bordered, text)
        text = _STYLING.sub(lambda found: " " * len(found[0]), text)
    return text


def _bordered(found: re.Match[str]) -> str:
    inside = found[1] or ""
    return (BORDER.rjust(len("\\boxed")) + inside).ljust(len(found[0]), BORDER)


def rows_of(text: str, reader: LineReader, offset: int = 0) -> list[Row]:
    """The lines of a plain text, with each step of any data as a line of its own."""
    rows: list[Row] = []
    at = 0
    for data in data_lists(text):
        items = [
            (datum_line(item.value, item.end - item.start, reader), offset + item.start)
            for item in data.items
        ]
        edge = [(_FENCE, offset + data.start)] * data.whole
        rows += _text_rows(text[at : data.start], reader, offset + at) + edge + items + edge
        at = data.end
    return rows + _text_rows(text[at:], reader, offset + at)


def _text_rows(text: str, reader: LineReader, offset: int) -> list[Row]:
    texts = text.split("\n")
    starts = accumulate([len(line) + 1 for line in texts], initial=offset)
    lines = _read_lines(texts, reader)
    if "```" in text or "~~~" in text:
        lines = [_FENCE if _FENCE_MARK.fullmatch(line.text) else line for line in lines]
    if "|" in text and len(text) < _MOST_MARKDOWN and _TABLE_RULE.search(text):
        for index, line in _table_lines(text, texts, reader):
            lines[index] = line
    rows = [row for row in zip(lines, starts, strict=False) if row[0] is not _REMARK]
    if not _SECOND.search(text):
        return rows
    return [part for row in rows for part in _split_at_numbers(row, reader)]


def _read_lines(texts: list[str], reader: LineReader) -> list[Line]:
    """Text that is indented under a bullet such as "- Effects:" is part of that remark."""
    lines, known, margin = [], reader.lines, None
    for text in texts:
        if margin and text.startswith(margin):
            line = _REMARK
        else:
            line = known[text]
            margin = " " * (line.indent + 1) if line.labelled and line.kind == "bullet" else None
        lines.append(line)
    return lines


def _table_lines(text: str, texts: list[str], reader: LineReader) -> Iterator[tuple[int, Line]]:
    """Each row of a table as an entry, by the index of its line. A header parts it off."""
    header: list[str] = []
    cells: list[str] = []
    index = 0
    for token in _markdown().parse(text):
        if token.type == "tr_open":
            index, cells = token.map[0], []
        elif token.type == "inline":
            cells.append(token.content)
        elif token.type == "table_open":
            header = []
        elif token.type == "tr_close":
            line = _table_row(header, cells, texts[index], reader)
            yield index, line if header or line.readable else _FENCE
            header = header or [cell.strip("*` ") for cell in cells]


def _table_row(header: list[str], cells: list[str], text: str, reader: LineReader) -> Line:
    """The step in a row's first cell that holds one; else its cells, named by the header."""
    time = reader.lines[text].time
    for cell in cells:
        if reader.lines[cell].readable:
            start = max(0, text.find(cell)) + reader.lines[cell].body
            sentence = reader.sentences[text[start:].rstrip("| ")]
            rank = (
                rank_of(cells[0]) if cells[0].strip("*`. ").isdigit() else reader.lines[cell].rank
            )
            return Line("entry", text, 0, start, sentence, True, time=time, rank=rank)
        if cell.strip("*`.0123456789 ") and reader.lines[cell].sentence.mentions:
            break
    if not header:
        return Line("entry", text, sentence=Sentence((StepSpan((), 0, len(text)),)))
    named = {key: cell.strip("*` ") for key, cell in zip(header, cells, strict=False)}
    return datum_line({k: cell for k, cell in named.items() if cell.strip("-")}, len(text), reader)


@cache
def _markdown() -> Any:
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("table").disable(["inline", "fence", "code"])


def _split_at_numbers(row: Row, reader: LineReader) -> list[Row]:
    """A list that is numbered 1, 2, ... on one line, as its entries."""
    text, start = row[0].text, row[1]
    cuts: list[int] = []
    for found in _NEXT_NUMBER.finditer(" " + text) if _SECOND.search(text) else ():
        if int(found[1]) == len(cuts) + 1:
            cuts.append(found.start() - 1)
    if len(cuts) < 2:
        return [row]
    return [(reader.lines[text[a:b]], start + a) for a, b in pairwise([0, *cuts, len(text)])]
