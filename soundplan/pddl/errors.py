"""How faults in a user's input are reported."""

from dataclasses import dataclass
from typing import Literal, Self

from soundplan.wording import printable

_EXCERPT_WIDTH = 100


@dataclass(frozen=True, slots=True)
class Diagnostic:
    """One fault, and where it is. Lines and columns count from 1."""

    message: str
    file: str | None = None
    line: int | None = None
    column: int | None = None
    severity: Literal["error", "warning"] = "error"
    source_line: str = ""

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line, self.column) if part)
        label = "warning: " if self.severity == "warning" else ""
        return printable(f"{place}: {label}{self.message}" if place else label + self.message)

    def to_json(self) -> dict[str, str | int | None]:
        return {
            key: getattr(self, key) for key in ("severity", "file", "line", "column", "message")
        }

    def with_excerpt(self) -> str:
        """The message, then the source line with a caret under the fault."""
        if not self.source_line.strip() or self.column is None:
            return str(self)
        start = max(0, self.column - _EXCERPT_WIDTH + 20)
        shown = printable(self.source_line[start : start + _EXCERPT_WIDTH].replace("\t", " "))
        return f"{self}\n    {shown}\n    {' ' * (self.column - 1 - start)}^"


class InputError(ValueError):
    """The input cannot be used. `diagnostics` holds each fault that was found."""

    def __init__(self, *faults: Diagnostic | str) -> None:
        super().__init__(*faults)
        self.diagnostics = tuple(Diagnostic(f) if isinstance(f, str) else f for f in faults)

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))

    @classmethod
    def at(cls, file: object, message: str, line: int = 1, column: int = 1) -> Self:
        return cls(Diagnostic(message, str(file), line, column))


class LimitError(InputError):
    """The input is past one of the stated limits."""
