"""Tables as LaTeX, in type that can be read. A name stays text."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence

from soundplan.evaluation.report.file_names import FileNames
from soundplan.evaluation.report.table import Table, tidy

# Widths are in digits at \footnotesize. The text of the class `article` is 81 wide.
_ACROSS = 80
_BETWEEN = 2
_WIDEST_NAME = 28
_WIDEST_HEADING = 12
_LINES_ON_A_PAGE = 44
_ESCAPES = str.maketrans(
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

Column = list[list[str]]
"""The lines of its heading, and then those of each entry."""


def latex_of(tables: Iterable[Table], notes: Iterable[str] = ()) -> str:
    """A fragment for `\\input`. No two of its tables have one label."""
    labels = FileNames()
    floats = (text for table in tables for text in _floats(table.narrowed(), labels))
    preamble = "% These tables need \\usepackage{booktabs,graphicx}.\n"
    return "\n".join([preamble, *floats, *(f"{_escaped(note)}\n" for note in notes)])


def _floats(table: Table, labels: FileNames) -> Iterator[str]:
    """A table that is too wide or too long continues in another, with its names and headings."""
    rows = [table.header, *table.rows]
    joined = (" · ".join(filter(None, row[: table.labels])) for row in rows)
    names = [textwrap.wrap(name, _WIDEST_NAME) or [""] for name in joined]
    figures = [
        [
            textwrap.wrap(heading, _WIDEST_HEADING),
            *([part for line in text.split("\n") for part in _parts(line)] for text in texts),
        ]
        for heading, *texts in [*zip(*rows, strict=True)][table.labels :]
    ]
    pieces = [piece for group in _groups(names, figures) for piece in _pages([names, *group])]
    title = f"{table.title} ({table.subject})" if table.subject else table.title
    for n, (header, *body) in enumerate(pieces):
        caption = f"{title}{', continued' * (n > 0)}. {table.about * (n == 0)} {table.caution}"
        is_stacked = any(lines[1:] for row in body for lines in row)
        between = "\n\\addlinespace[2pt]\n" if is_stacked else "\n"
        yield from (
            r"\begin{table*}[tp]",
            r"\centering",
            rf"\caption{{{_escaped(caption)}}}",
            rf"\label{{tab:{labels.new(title)}}}",
            r"\footnotesize\setlength{\tabcolsep}{4pt}",
            # This acts only where the text is narrower than usual, or the font wider.
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{@{{}}l{'r' * (len(header) - 1)}@{{}}}}",
            *(r"\toprule", _row(header), r"\midrule", between.join(map(_row, body))),
            *(r"\bottomrule", r"\end{tabular}}", r"\end{table*}"),
            # LaTeX holds only so many tables that wait for a page.
            r"\clearpage" * (2 * len(body) > _LINES_ON_A_PAGE or n % 4 == 3),
        )


def _parts(line: str) -> list[str]:
    return re.split(r"(?<=:) ", line)


def _width(column: Column) -> int:
    return _BETWEEN + max((len(line) for lines in column for line in lines), default=0)


def _groups(names: Column, figures: Sequence[Column]) -> list[list[Column]]:
    groups: list[list[Column]] = [[]]
    for column in figures:
        if groups[-1] and sum(map(_width, [names, *groups[-1], column])) > _ACROSS + _BETWEEN:
            groups.append([])
        groups[-1].append(column)
    return groups


def _pages(columns: Sequence[Column]) -> Iterator[list[Sequence[list[str]]]]:
    header, *rows = zip(*columns, strict=True)
    page: list[Sequence[list[str]]] = [header]
    for row in rows:
        if page[1:] and sum(max(map(len, each)) for each in (*page, row)) > _LINES_ON_A_PAGE:
            yield page
            page = [header]
        page.append(row)
    yield page


def _row(entries: Sequence[list[str]]) -> str:
    return (
        " & ".join(_stacked(lines, "r" if n else "l") for n, lines in enumerate(entries)) + r" \\"
    )


def _stacked(lines: Sequence[str], side: str) -> str:
    text = r"\\".join(map(_escaped, lines))
    return rf"\begin{{tabular}}[t]{{@{{}}{side}@{{}}}}{text}\end{{tabular}}" if lines[1:] else text


def _escaped(text: str) -> str:
    return _MINUS.sub("$-$", _LEFT_AS_IT_IS.sub(r"\1", tidy(text).translate(_ESCAPES)))
