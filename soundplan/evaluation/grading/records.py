"""Records of answers, streamed from JSON Lines, a JSON array or a PlanBench result file."""

import io
import json
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from itertools import chain
from typing import Any, BinaryIO, NamedTuple

from soundplan.evaluation.grading import planbench
from soundplan.pddl import limits
from soundplan.pddl.errors import Diagnostic, InputError
from soundplan.pddl.source import PathLike
from soundplan.wording import did_you_mean, quote, shorten

_CHUNK = 2**16
_ARRAY = re.compile(r"\s*+\[\s*+[{\]]")
_RESULTS = re.compile(r'\s*+\{(?:\s*+"\w++"\s*+:[^\[{,]*+,)*?\s*+"instances"\s*+:\s*+\[')
_SPREAD_OBJECT = re.compile(r'\s*+\{[ \t]*+\n\s*+"')


class AnswerRecord(NamedTuple):
    """Plain data, so that another process can judge it. `fields` has all that the file gave."""

    fields: dict[str, Any]
    file: str = "<record>"
    line: int = 1
    root: str = ""  # where its paths start

    @property
    def id(self) -> Any:
        return self.fields.get("id", f"{self.file}:{self.line}")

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
    """Each record in order, or what is wrong in its place. Memory holds one at a time.

    Paths in the records start from `root`: by default the file's folder.
    """
    is_path = isinstance(source, str | os.PathLike)
    name = str(source) if is_path else "<stdin>"
    start = os.path.abspath(os.path.dirname(name) if root is None else root)
    try:
        with ExitStack() as stack:
            file = stack.enter_context(open(name, "rb")) if is_path else source
            for line, value in _values(_pieces(file), name, start):  # type: ignore[arg-type]
                if isinstance(value, dict):
                    yield AnswerRecord(value, name, line, start)
                elif isinstance(value, Diagnostic):
                    yield value
                else:
                    yield Diagnostic("a record must be a JSON object", name, line, 1)
    except OSError as error:
        yield Diagnostic(f"cannot read the file: {error.strerror}", name, 1, 1)


def _pieces(file: BinaryIO) -> Iterator[str]:
    """The lines of a file, and a long line in several pieces."""
    buffered = file if isinstance(file, io.BufferedReader) else io.BufferedReader(file)  # type: ignore[type-var]
    text = io.TextIOWrapper(buffered, json.detect_encoding(buffered.peek(4)), errors="replace")
    try:
        yield from iter(partial(text.readline, _CHUNK), "")
    finally:
        if not text.closed:  # the file is its owner's to close
            text.detach()
            if buffered is not file:
                buffered.detach()


def _values(pieces: Iterator[str], name: str, root: str) -> Iterator[tuple[int, Any]]:
    head: list[str] = []
    size = 0
    for piece in pieces:
        head.append(piece)
        size += len(piece)
        if size > 1000:
            break
    opening, pieces = "".join(head), chain(head, pieces)
    if _RESULTS.match(opening):
        header: dict[str, Any] = {}
        return planbench.records(
            _nested(pieces, name, "instances.item", header), header, name, root
        )
    if _ARRAY.match(opening) or _SPREAD_OBJECT.match(opening):
        return _nested(pieces, name, "item" if _ARRAY.match(opening) else "", {})
    return _lines(pieces, name)


def _lines(pieces: Iterator[str], name: str) -> Iterator[tuple[int, Any]]:
    for number, text in enumerate(pieces, 1):
        parts, size = [text], len(text)
        while text and text[-1] != "\n":
            text = next(pieces, "")
            size += len(text)
            parts += [text] if size <= limits.PLAN_BYTES else []
        if size > limits.PLAN_BYTES:
            message = f"past the record size limit of {limits.PLAN_BYTES // 2**20} MiB"
            yield number, Diagnostic(message, name, number, 1)
        # Files that were joined may each have brought a byte order mark.
        elif line := "".join(parts).lstrip("\ufeff").rstrip():
            try:
                yield number, json.loads(line)
            except json.JSONDecodeError as error:
                yield number, Diagnostic(f"not JSON: {error.msg}", name, number, error.colno)
            except (ValueError, RecursionError):
                yield number, Diagnostic("a value is too long or too deep", name, number, 1)


def _nested(
    pieces: Iterator[str], name: str, path: str, header: dict[str, Any]
) -> Iterator[tuple[int, Any]]:
    """The values at `path` in a JSON document. The others go into `header` as they are met.

    The parser is fed by the line, to know the line.
    """
    import ijson

    events = ijson.sendable_list()
    parser = ijson.parse_coro(events, use_float=True, multiple_values=True)
    builder, depth, first, line = ijson.ObjectBuilder(), 0, 1, 1
    for piece in chain(pieces, [""]):
        fault = None
        try:
            parser.send(piece.encode()) if piece else parser.close()
        except (ijson.JSONError, ValueError) as error:
            reason = shorten(str(error).partition("\n")[0].rstrip("."))
            fault = Diagnostic(f"not JSON: {reason}; the rest was not read", name, line, 1)
        for prefix, event, value in events:
            if not depth and prefix != path:
                header[prefix] = value
                continue
            if not depth:
                builder, first = ijson.ObjectBuilder(), line
            builder.event(event, value)
            depth += event.startswith("start_") - event.startswith("end_")
            if not depth:
                yield first, builder.value
        if fault:
            yield line, fault
            return
        events.clear()
        line += piece.endswith("\n")
