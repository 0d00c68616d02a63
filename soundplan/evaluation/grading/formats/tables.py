"""Records as the rows of a table: CSV or Parquet."""

import ast
import csv
import io
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import Any, BinaryIO

from soundplan.evaluation.grading.formats.json_text import Values, decoder
from soundplan.pddl import limits
from soundplan.pddl.errors import Diagnostic, InputError
from soundplan.questions import GIVEN_FIELDS
from soundplan.wording import counted, install_hint, quote

_SEPARATORS = ",;\t"
_KNOWN = ("id", "domain", "problem", "response", "custom_id")
_WORDS = ("domain", "problem", "model", "question", "finish_reason")
_NESTED = ("trial", "messages", "prompt", "phrasing", "plan", *GIVEN_FIELDS)
_BOOLEANS = {"true": True, "1": True, "1.0": True, "false": False, "0": False, "0.0": False}
_WHOLE = re.compile(r"(0|[1-9][0-9]{0,17})(\.0+)?")
_CHAT = re.compile(r"""\[?\s*\{\s*["'](role|content)["']\s*:""")
_ROWS = 64  # of Parquet, in memory at once


def header_in(opening: str) -> tuple[int, str] | None:
    """If text begins a table of records: the lines above its header, and its separator."""
    for above, line in enumerate(opening.split("\n")):
        if line.lstrip().startswith(("{", "[")):
            break
        for separator in _SEPARATORS:
            names = [name.strip(' "').lower() for name in line.split(separator)]
            if names[1:] and any(name in _KNOWN for name in names):
                return above, separator
    return None


def csv_rows(pieces: Iterator[str], name: str, above: int, separator: str) -> Values:
    lines = _whole_lines(pieces, name)
    for _ in range(above):
        next(lines)
    reader, line = csv.reader(lines, delimiter=separator, strict=True), above + 1
    columns: list[str] = []
    try:
        while (cells := _next_row(reader)) is not None:
            if not columns:
                columns = _columns(cells, name, line)
            elif len(cells) >= len(columns) and not any(cells[len(columns) :]):
                named = [pair for pair in zip(columns, cells, strict=False) if pair[0]]
                if any(cells) and cells != columns:  # files that were joined repeat the header
                    yield line, {column: _cell(column, text) for column, text in named}
            elif "".join(cells).strip():
                fault = (
                    f"the row does not have the header's {counted(len(columns), 'cell')}; "
                    f"text with {separator!r} or a line break in it needs double quotes"
                )
                yield line, Diagnostic(fault, name, line, 1)
            line = above + reader.line_num + 1
    except csv.Error as error:
        raise InputError.at(name, f"not CSV: {error}; the rest was not read", line) from None


def parquet_rows(file: BinaryIO, name: str) -> Values:
    """A row's number stands for its line."""
    try:
        import pyarrow.parquet
    except ImportError:
        raise InputError.at(name, f"Parquet needs pyarrow; {install_hint('parquet')}") from None
    try:
        table = pyarrow.parquet.ParquetFile(file if file.seekable() else io.BytesIO(file.read()))
        rows = chain.from_iterable(batch.to_pylist() for batch in table.iter_batches(_ROWS))
        for number, row in enumerate(rows, 1):
            fields = decoder.decode(json.dumps(row, default=_text))
            texts = [name for name in _NESTED if isinstance(fields.get(name), str)]
            yield number, fields | {name: _nested(fields[name]) for name in texts}
    except pyarrow.ArrowException as error:
        raise InputError.at(name, f"cannot read it as Parquet: {error}") from None


def _text(value: object) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def _whole_lines(pieces: Iterator[str], name: str) -> Iterator[str]:
    for number, piece in enumerate(pieces, 1):
        parts, size = [piece], len(piece)
        while piece and piece[-1] != "\n":
            parts.append(piece := next(pieces, ""))
            if (size := size + len(piece)) > limits.PLAN_BYTES:
                raise InputError.at(name, "this line is past the record size limit", number)
        yield "".join(parts)


def _next_row(reader: Iterator[list[str]]) -> list[str] | None:
    before = csv.field_size_limit(limits.PLAN_BYTES)  # it is the whole interpreter's
    try:
        return next(reader, None)
    finally:
        csv.field_size_limit(before)


def _columns(cells: list[str], name: str, line: int) -> list[str]:
    names = [_field(cell.strip()) for cell in cells]
    for twice in (each for each in names if each and names.count(each) > 1):
        raise InputError.at(name, f"two columns are named {quote(twice)}", line)
    return names


def _field(heading: str) -> str:
    """Ours may be written as in "Finish Reason". Others stay, for --field and --against to name."""
    name = re.sub(r"[ -]", "_", heading.lower())
    is_ours = name in (*_KNOWN, *_WORDS, *_NESTED, "unsolvable") or name.endswith("_tokens")
    return name if is_ours else heading


def _nested(text: str) -> Any:
    """A list or a mapping that was written as JSON or, by a data frame, as Python."""
    for read in (decoder.decode, ast.literal_eval) if text.lstrip()[:1] in ("[", "{") else ():
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return json.loads(json.dumps(read(text.strip())))
    return text


def _cell(column: str, text: str) -> Any:
    """The value that JSON would have had in this field. An empty cell is null."""
    bare = text.strip()
    if not bare:
        return None
    if column == "unsolvable":
        return _BOOLEANS.get(bare.lower(), text)
    if column == "id" or column.endswith("_tokens"):
        whole = _WHOLE.fullmatch(bare)
        return int(whole[1]) if whole and not (whole[2] and column == "id") else bare
    if column in _NESTED or _CHAT.match(bare):
        return _nested(text)
    return bare if column in _WORDS else text
