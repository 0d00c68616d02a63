"""A table, and its forms for a terminal and a spreadsheet. Text stays text."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from soundplan.wording import printable

_LONGEST = 32_000  # characters; past 32,767 a spreadsheet spills a field into other rows


class Entry(NamedTuple):
    """A figure in words, whose later lines qualify its first, and the `numbers` in those words.

    Each number has a column of its own in a sheet. In its name, `{}` stands for the heading.
    """

    text: str
    numbers: Mapping[str, float | None] = {}


@dataclass(frozen=True, slots=True)
class Table:
    """The first `labels` columns hold names, and the others figures.

    `about` says what it shows, and `caution` what a reader must know before comparing its rows.
    `links` has each row's place among the cells.
    """

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    labels: int
    sheet: Mapping[str, Sequence[object]]  # by column
    about: str = ""
    caution: str = ""
    links: Sequence[int] = ()
    most: int | None = None  # rows in a terminal
    subject: str = ""

    @classmethod
    def of(
        cls,
        title: str,
        labels: Mapping[str, Sequence[str]],
        figures: Sequence[tuple[str, Sequence[Entry]]],
        about: str = "",
        caution: str = "",
        links: Sequence[int] = (),
    ) -> Self:
        """From its columns. One with nothing in it is left out."""
        names = [(name, [*map(tidy, texts)]) for name, texts in labels.items() if any(texts)]
        filled = [(tidy(name), some) for name, some in figures if any(e.text for e in some)]
        columns = [*names, *((name, [entry.text for entry in some]) for name, some in filled)]
        rows = list(zip(*(texts for _, texts in columns), strict=True))
        sheet: dict[str, Sequence[object]] = dict(names)
        for name, some in filled:
            sheet |= _numbers(name, some) or {name: [entry.text for entry in some]}
        sheet |= {"caution": [caution] * len(rows)} if caution else {}
        header = [tidy(name) for name, _ in columns]
        return cls(tidy(title), header, rows, len(names), sheet, about, caution, links)

    def narrowed(self) -> Self:
        """With the names that all rows share moved into `subject`. One column of names stays."""
        shared = [n for n in range(self.labels) if len({row[n] for row in self.rows}) == 1]
        if shared and len(shared) == self.labels:
            shared.remove(self.header.index("model") if "model" in self.header else shared[-1])
        header, *rows = (
            [text for n, text in enumerate(row) if n not in shared]
            for row in (self.header, *self.rows)
        )
        subject = " · ".join(self.rows[0][n] for n in shared)
        labels = self.labels - len(shared)
        return replace(self, subject=subject, header=header, rows=rows, labels=labels)

    def text(self) -> str:
        header, *body = self._flat()
        rows = [header, *body[: self.most]]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = [
            "  ".join(
                text.ljust(width) if place < self.labels else text.rjust(width)
                for place, (text, width) in enumerate(zip(row, widths, strict=True))
            ).rstrip()
            for row in rows
        ]
        if more := len(body) + 1 - len(rows):
            lines.append(f"and {more:,} more, which --json, --html and --latex have")
        return "\n".join([self.title, *lines, *filter(None, [self.caution])])

    def csv(self) -> str:
        return csv_of([self.sheet, *zip(*self.sheet.values(), strict=True)])

    def _flat(self) -> list[list[str]]:
        return [[*map(one_line, row)] for row in (self.header, *self.rows)]


def csv_of(rows: Iterable[Iterable[object]]) -> str:
    sheet = io.StringIO()
    # With every text quoted, a reader that splits at semicolons finds no formula inside one.
    csv.writer(sheet, quoting=csv.QUOTE_NONNUMERIC).writerows(
        [_inert(value) if isinstance(value, str) else value for value in row] for row in rows
    )
    return sheet.getvalue()


def tidy(name: str) -> str:
    return " ".join(printable(name).split())


def one_line(figure: str) -> str:
    first, *rest = figure.split("\n")
    return f"{first} ({'; '.join(rest)})".strip() if rest else first


def _numbers(heading: str, entries: Sequence[Entry]) -> dict[str, Sequence[object]]:
    keys = dict.fromkeys(k for entry in entries for k, n in entry.numbers.items() if n is not None)
    return {key.format(heading): [_rounded(e.numbers.get(key)) for e in entries] for key in keys}


def _rounded(number: float | None) -> float | None:
    return float(f"{number:.6g}") if isinstance(number, float) else number


def _inert(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the text as a formula."""
    text = printable(text[:_LONGEST].replace("\r\n", "\n")) + " [cut]" * (len(text) > _LONGEST)
    return (
        f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) or text[:1] == "\t" else text
    )
