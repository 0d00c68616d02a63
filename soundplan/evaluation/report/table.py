"""A table of strings, and its forms for a terminal, a spreadsheet and LaTeX. Text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

from soundplan.wording import printable

_LONGEST = 32_000  # characters; past 32,767 a spreadsheet spills a field into other rows
_LINES_ON_A_PAGE = 42
_LATEX = str.maketrans(
    {
        **{mark: f"\\{mark}" for mark in "{}$&#%_"},
        # Alone in braces, these start no ligature, no optional argument and no shorthand.
        **{mark: f"{{{mark}}}" for mark in "[]*-,!?:;"},
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        "'": r"\textquotesingle{}",
        '"': r"\texttt{\char34}",
        "·": r"\textperiodcentered{}",
        "\ufffd": "{?}",
    }
)
_LEFT_AS_IT_IS = re.compile(r"(?<=\w)\{([-,:;])\}(?=[\w ])")
_MINUS = re.compile(r"(?<![\w}])\{-\}(?=\d)")


@dataclass(frozen=True, slots=True)
class Table:
    """The first `labels` columns hold names, and the others figures.

    The later lines of a figure qualify its first. `links` has each row's place among the cells.
    """

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    labels: int
    links: Sequence[int] = ()
    most: int | None = None  # rows in a terminal
    subject: str = ""

    @classmethod
    def of(
        cls,
        title: str,
        labels: Mapping[str, Sequence[str]],
        figures: Sequence[tuple[str, Sequence[str]]],
        links: Sequence[int] = (),
    ) -> Self:
        """From its columns. One with nothing in it is left out."""
        names = [(name, [*map(tidy, texts)]) for name, texts in labels.items() if any(texts)]
        columns = [*names, *(column for column in figures if any(column[1]))]
        rows = list(zip(*(texts for _, texts in columns), strict=True))
        return cls(tidy(title), [tidy(name) for name, _ in columns], rows, len(names), links)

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
        return "\n".join([self.title, *lines])

    def csv(self) -> str:
        return csv_of([*map(_number_or_text, row)] for row in self._flat())

    def latex(self) -> str:
        return "\n".join(self.narrowed()._floats())

    def _floats(self) -> Iterator[str]:
        header, *rows = (
            " & ".join(map(_stacked, row)) + r" \\" for row in (self.header, *self.rows)
        )
        columns = "l" * self.labels + "r" * (len(self.header) - self.labels)
        title = f"{self.title} ({self.subject})" if self.subject else self.title
        on_a_page = _LINES_ON_A_PAGE // max(t.count("\n") + 1 for row in self.rows for t in row)
        for start in range(0, len(rows), on_a_page):
            yield from (
                r"\begin{table}[htbp]",
                r"\centering",
                rf"\caption{{{_escaped(title)}{', continued' if start else ''}}}",
                r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
                rf"\begin{{tabular}}{{{columns}}}",
                *(r"\toprule", header, r"\midrule"),
                *rows[start : start + on_a_page],
                *(r"\bottomrule", r"\end{tabular}}", r"\end{table}"),
                # LaTeX holds only so many tables that wait for a page.
                r"\clearpage" * (len(rows) > on_a_page),
            )

    def _flat(self) -> list[list[str]]:
        return [[*map(one_line, row)] for row in (self.header, *self.rows)]


def latex_of(tables: Iterable[Table], notes: Iterable[str] = ()) -> str:
    """A fragment for `\\input`."""
    preamble = "% These tables need \\usepackage{booktabs,graphicx}.\n"
    return "\n".join([preamble, *(t.latex() for t in tables), *(f"{_escaped(n)}\n" for n in notes)])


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


def _stacked(figure: str) -> str:
    first, *rest = map(_escaped, figure.split("\n"))
    notes = "".join(rf"\\\scriptsize {line}" for line in rest)
    return rf"\begin{{tabular}}[t]{{@{{}}r@{{}}}}{first}{notes}\end{{tabular}}" if rest else first


def _escaped(text: str) -> str:
    return _MINUS.sub("$-$", _LEFT_AS_IT_IS.sub(r"\1", tidy(text).translate(_LATEX)))


def _number_or_text(text: str) -> float | str:
    return float(text) if re.fullmatch(r"[+-]?[0-9]+\.[0-9]", text) else text


def _inert(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the text as a formula."""
    text = printable(text[:_LONGEST].replace("\r\n", "\n")) + " [cut]" * (len(text) > _LONGEST)
    return (
        f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) or text[:1] == "\t" else text
    )
