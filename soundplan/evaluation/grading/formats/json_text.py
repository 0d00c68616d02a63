"""JSON Lines and JSON documents as Python writes them, read one value at a time."""

import json
import re
from collections.abc import Iterator
from typing import Any

from soundplan.pddl import limits
from soundplan.pddl.errors import Diagnostic, InputError

Values = Iterator[tuple[int, Any]]

# A data frame writes NaN for a value that is missing.
decoder = json.JSONDecoder(parse_constant=lambda name: None if name == "NaN" else float(name))

_SPACE = re.compile(r"[\s\ufeff]*")
_LOOKAHEAD = 100  # characters, since a number that is cut short is still a number
_TOO_LARGE = f"past the record size limit of {limits.PLAN_BYTES // 2**20} MiB"
_TOO_DEEP = "a value is too long or too deep"


def json_lines(pieces: Iterator[str], name: str) -> Values:
    """A piece is a line, or a part of a long one."""
    for number, text in enumerate(pieces, 1):
        parts, size = [text], len(text)
        while text and text[-1] != "\n":
            text = next(pieces, "")
            size += len(text)
            parts += [text] if size <= limits.PLAN_BYTES else []
        if size > limits.PLAN_BYTES:
            yield number, Diagnostic(_TOO_LARGE, name, number, 1)
        # Files that were joined may each have brought a byte order mark.
        elif line := "".join(parts).lstrip("\ufeff").rstrip():
            try:
                yield number, decoder.decode(line)
            except json.JSONDecodeError as error:
                yield number, Diagnostic(f"not JSON: {error.msg}", name, number, error.colno)
            except (ValueError, RecursionError):
                yield number, Diagnostic(_TOO_DEEP, name, number, 1)


class Document:
    """JSON that is spread over lines in any way. A fault raises `InputError`, and ends it."""

    def __init__(self, pieces: Iterator[str], name: str) -> None:
        self._pieces, self._name = pieces, name
        self._text, self._place, self._line = "", 0, 1

    def values(self) -> Values:
        """Those that follow each other, with the items of an array in its place."""
        while first := self._peek():
            yield from self._items() if first == "[" else [self._value()]

    def items_under(self, key: str, others: dict[str, Any]) -> Values:
        """The items of the array that an object has under `key`. `others` gets its other values."""
        while self._peek():
            for _ in self._members("{}"):
                _, name = self._value()
                self._take(":")
                if name == key and self._peek() == "[":
                    yield from self._items()
                else:
                    others[str(name)] = self._value()[1]

    def _items(self) -> Values:
        return (self._value() for _ in self._members("[]"))

    def _members(self, brackets: str) -> Iterator[None]:
        """Stops before each member, for the caller to read it."""
        opening, closing = brackets[0], brackets[1]
        self._take(opening)
        while self._peek() != closing:
            yield
            if self._peek() != closing:
                self._take(",")
        self._take(closing)

    def _value(self) -> tuple[int, Any]:
        self._peek()
        while True:
            try:
                value, end = decoder.raw_decode(self._text, self._place)
            except json.JSONDecodeError as error:
                near_end = len(self._text) - error.pos < _LOOKAHEAD
                if (near_end or error.msg.startswith("Unterminated")) and self._read():
                    continue
                self._move(error.pos)
                raise self._fault(f"not JSON: {error.msg.removesuffix(' at')}") from None
            except (ValueError, RecursionError):
                raise self._fault(_TOO_DEEP) from None
            if len(self._text) - end >= _LOOKAHEAD or not self._read():
                line = self._line
                self._move(end)
                return line, value

    def _take(self, mark: str) -> None:
        if self._peek() != mark:
            raise self._fault(f"not JSON: Expecting {mark!r}")
        self._place += 1

    def _peek(self) -> str:
        """The next character that is not a space, or nothing at the end."""
        while True:
            self._move(_SPACE.match(self._text, self._place).end())  # type: ignore[union-attr]
            if self._place < len(self._text) or not self._read():
                return self._text[self._place : self._place + 1]

    def _move(self, place: int) -> None:
        self._line += self._text.count("\n", self._place, place)
        self._place = place

    def _read(self) -> bool:
        """Double what is held, so that trying a long value again takes linear time in all."""
        held = len(self._text) - self._place
        if held > limits.PLAN_BYTES:
            raise self._fault(_TOO_LARGE)
        more, size = [], 0
        for piece in self._pieces:
            more.append(piece)
            if (size := size + len(piece)) > max(held, 2**15):
                break
        if more:
            self._text, self._place = self._text[self._place :] + "".join(more), 0
        return bool(more)

    def _fault(self, reason: str) -> InputError:
        return InputError.at(self._name, f"{reason}; the rest was not read", self._line)
