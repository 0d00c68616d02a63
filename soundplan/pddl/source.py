"""Files as people save them, turned into text."""

import json
import os
from dataclasses import dataclass, replace
from typing import Any, BinaryIO, Literal, Self

from soundplan.pddl import limits
from soundplan.pddl.errors import Diagnostic, InputError, LimitError

PathLike = str | os.PathLike[str]


@dataclass(frozen=True, slots=True)
class Source:
    """PDDL text, and the name under which its faults are reported."""

    name: str
    text: str
    path: str | None = None  # absolute, if it came from a file
    lenient: bool = False  # whether faults that may hide a typo are mere warnings

    def __post_init__(self) -> None:
        if len(self.text) > limits.PDDL_BYTES:
            raise too_large(self.name, limits.PDDL_BYTES)
        object.__setattr__(self, "text", plain_lines(self.text))

    def leniently(self, lenient: bool = True) -> Self:
        return replace(self, lenient=True) if lenient and not self.lenient else self

    def diagnostic(
        self, offset: int, message: str, severity: Literal["error", "warning"] = "error"
    ) -> Diagnostic:
        start = self.text.rfind("\n", 0, offset) + 1
        end = self.text.find("\n", offset)
        source_line = self.text[start : end if end >= 0 else None]
        line = self.text.count("\n", 0, start) + 1
        return Diagnostic(message, self.name, line, offset - start + 1, severity, source_line)


def is_bare_name(argument: str) -> bool:
    """Whether `argument` could name something built in, such as `blocksworld` or `p4-2`."""
    return argument.replace("-", "_").isidentifier()


def read_source(path: PathLike) -> Source:
    return Source(os.fspath(path), read_text(path), os.path.abspath(path))


def read_text(path: PathLike, limit: int = limits.PDDL_BYTES) -> str:
    try:
        with open(path, "rb") as file:
            return read_stream(file, os.fspath(path), limit)
    except (OSError, UnicodeError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError.at(path, f"cannot read the file: {reason}") from None
    except ValueError as error:
        if isinstance(error, InputError):
            raise
        raise InputError.at(path, "cannot read the file: its name is not a path") from None


def read_stream(file: BinaryIO, name: str, limit: int) -> str:
    """UTF-8, or UTF-16 or -32 by its first bytes. Other bytes are harmless only in comments."""
    # Asking for `limit` bytes at once would allocate them all, however small the file.
    data = bytearray(piece := file.read(2**16))
    while len(piece) == 2**16 and len(data) <= limit:
        data += (piece := file.read(2**16))
    if len(data) > limit:
        raise too_large(name, limit)
    return plain_lines(data.decode(json.detect_encoding(data), errors="replace"))


def parse_json(text: str, file: object, **hooks: Any) -> Any:
    """`json.loads`, with each fault as an `InputError` placed in `file`."""
    try:
        return json.loads(text, **hooks)
    except InputError:  # a hook's own
        raise
    except json.JSONDecodeError as error:
        raise InputError.at(file, f"not JSON: {error.msg}", error.lineno, error.colno) from None
    except (ValueError, RecursionError):
        raise InputError.at(file, "has a number too long or nesting too deep to read") from None


def plain_lines(text: str) -> str:
    """`text` without a byte order mark, and with every line ended by a line feed."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.removeprefix("\ufeff")


def too_large(name: str, limit: int) -> LimitError:
    return LimitError.at(name, f"past the file size limit of {limit // 2**20} MiB")
