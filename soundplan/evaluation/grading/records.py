"""Records of answers, streamed from JSON, CSV, Parquet or a PlanBench result file."""

import gzip
import io
import json
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from itertools import chain
from typing import Any, BinaryIO, NamedTuple

from soundplan.evaluation.grading.formats import tables
from soundplan.evaluation.grading.formats.json_text import Document, Values, json_lines
from soundplan.evaluation.grading.planbench import results as planbench
from soundplan.models.replies import Message, user
from soundplan.pddl.errors import Diagnostic, InputError
from soundplan.pddl.source import PathLike
from soundplan.wording import did_you_mean, quote

_CHUNK = 2**16
_ARRAY = re.compile(r"\s*+\[\s*+[{\]]")
_FLAT = r"(?:\s*+(?:\{[^{}]*+\}|\[[^][]*+\]))?[^\[{,]*+"
_RESULTS = re.compile(rf'\s*+\{{(?:\s*+"\w++"\s*+:{_FLAT},)*?\s*+"instances"\s*+:\s*+\[')
_SPREAD_OBJECT = re.compile(r'\s*+\{[ \t]*+\n\s*+"')
_FORMS = "records are JSON Lines, a JSON array, CSV with a header, or Parquet, and may be gzipped"


class AnswerRecord(NamedTuple):
    """Plain data, so that another process can judge it. `fields` has all that the file gave."""

    fields: dict[str, Any]
    file: str = "<record>"
    line: int = 1
    root: str = ""  # where its paths start
    again: bool = False  # its file was named before

    @property
    def id(self) -> Any:
        return f"{self.file}:{self.line}" if (own := self.fields.get("id")) is None else own

    @property
    def messages(self) -> tuple[Message, ...]:
        """The prompt, if the record has it."""
        match self.fields.get("messages") or self.fields.get("prompt") or self.fields.get("query"):
            case str(prompt):
                return (user(prompt),)
            case [*some] if all(isinstance(message, dict) for message in some):
                return tuple({key: str(m.get(key)) for key in ("role", "content")} for m in some)
        return ()

    def field(self, name: str) -> Any:
        if name not in self.fields:
            raise InputError(f"the record has no {quote(name)}{did_you_mean(name, self.fields)}")
        return self.fields[name]

    def pddl(self, name: str) -> str:
        """The record's "domain" or "problem": a path, PDDL text or a built-in name."""
        value = self.fields.get(name) or self.fields.get(f"{name}_text") or self.field(name)
        if not value or not isinstance(value, str | os.PathLike):
            raise InputError(f"{quote(name)} must be a path or PDDL text")
        return str(value)

    def fault(self, error: InputError) -> Diagnostic:
        return Diagnostic(str(error.diagnostics[0]), self.file, self.line, 1)


def read_records(
    source: PathLike | BinaryIO, root: PathLike | None = None
) -> Iterator[AnswerRecord | Diagnostic]:
    """Each record in order, or what is wrong in its place. Memory holds a few at a time.

    Paths in the records start from `root`: by default the file's folder.
    """
    is_path = isinstance(source, str | os.PathLike)
    name, line = str(source) if is_path else "<stdin>", 1
    start = os.path.abspath(os.path.dirname(name) if root is None else root)
    try:
        with ExitStack() as stack:
            file = stack.enter_context(open(name, "rb")) if is_path else source
            for line, value in _values(file, stack, name, start):
                if isinstance(value, dict):
                    yield AnswerRecord(value, name, line, start)
                elif isinstance(value, Diagnostic):
                    yield value
                else:
                    yield Diagnostic("a record must be a JSON object", name, line, 1)
    except InputError as error:
        yield error.diagnostics[0]
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        yield Diagnostic(f"the gzip file is damaged after this line: {error}", name, line, 1)
    except OSError as error:
        yield Diagnostic(f"cannot read the file: {error.strerror or error}", name, line, 1)


def _values(file: Any, stack: ExitStack, name: str, root: str) -> Values:
    """The form is told from the content, so that any name will do, and standard input too."""
    if not isinstance(file, io.BufferedReader):
        file = io.BufferedReader(file)
        stack.callback(_let_go, file)
    if file.peek(2).startswith(b"\x1f\x8b"):
        file = stack.enter_context(gzip.GzipFile(fileobj=file))
    if file.peek(4).startswith(b"PAR1"):
        return tables.parquet_rows(file, name)
    text = io.TextIOWrapper(file, json.detect_encoding(file.peek(4)), errors="replace")
    stack.callback(_let_go, text)
    return _text_values(iter(partial(text.readline, _CHUNK), ""), name, root)


def _let_go(wrapper: io.BufferedReader | io.TextIOWrapper) -> None:
    if not wrapper.closed:  # the file is its owner's to close
        wrapper.detach()


def _text_values(pieces: Iterator[str], name: str, root: str) -> Values:
    opening, head = "", []
    while len(opening) <= 1000 and (piece := next(pieces, "")):
        head.append(piece)
        opening += piece
    pieces = chain(head, pieces)
    if _RESULTS.match(opening):
        header: dict[str, Any] = {}
        instances = Document(pieces, name).items_under("instances", header)
        return planbench.records(instances, header, name, root)
    if _ARRAY.match(opening) or _SPREAD_OBJECT.match(opening):
        return Document(pieces, name).values()
    if "\0" in opening[:100]:
        raise InputError.at(name, f"this is not text; {_FORMS}")
    if table := tables.header_in(opening):
        return tables.csv_rows(pieces, name, *table)
    if name.lower().removesuffix(".gz").endswith((".csv", ".tsv")) and opening.lstrip()[:1] != "{":
        raise InputError.at(name, "no header names the columns domain, problem and response")
    return json_lines(pieces, name)
