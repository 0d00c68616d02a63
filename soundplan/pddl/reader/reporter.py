"""Collecting the faults of one file, so that one pass finds all the independent ones."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Literal, NoReturn

from soundplan.pddl.errors import Diagnostic, InputError, LimitError
from soundplan.pddl.numbers import Number, read_number
from soundplan.pddl.sexpr import NOWHERE, Group, Item, without_comments, word_offsets
from soundplan.pddl.source import Source
from soundplan.wording import quote, shorten

_MOST = 100  # of each severity, in one file
_REPEATS = 4  # of one message, so that one undeclared name does not crowd out the other faults


class SkippedGroup(Exception):
    """The group being read has a fault, which is on record. Reading goes on after it."""


recovering = suppress(SkippedGroup)


class Reporter:
    """The faults of one file, each placed at a group or at an item directly inside it."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.errors: list[Diagnostic] = []
        self.warnings: list[Diagnostic] = []
        self.needs: dict[str, Group] = {}  # each requirement that the file uses, and where first
        self.places: dict[object, Group] = {}  # of actions, rules and goals, for later checks
        self._repeats: defaultdict[str, int] = defaultdict(int)

    def error(
        self, message: str, group: Group, item: Item | None = None, again: bool = False
    ) -> None:
        """With `again`, the place is that of the item's second occurrence."""
        self._repeats[message] += 1
        repeats = self._repeats[message]
        if repeats <= _REPEATS:
            tail = " (any further such fault is left out)" if repeats == _REPEATS else ""
            self.errors.append(self._diagnostic(message + tail, "error", group, item, again))
        if len(self.errors) >= _MOST or repeats > _MOST**2:
            raise InputError(*self.errors, replace(self.errors[-1], message="too many errors"))

    def warn(
        self, message: str, group: Group, item: Item | None = None, again: bool = False
    ) -> None:
        self._repeats[message] += 1
        if len(self.warnings) < _MOST and self._repeats[message] <= _REPEATS:
            self.warnings.append(self._diagnostic(message, "warning", group, item, again))

    def doubt(self, message: str, group: Group, item: Item | None = None) -> None:
        """A fault that leaves the meaning clear, but may hide a typo."""
        if self.source.lenient:
            self.warn(message, group, item)
        else:
            self.error(f"{message} (--lenient accepts this)", group, item)

    def fail(self, message: str, group: Group, item: Item | None = None) -> NoReturn:
        self.error(message, group, item)
        raise SkippedGroup

    def refuse(self, feature: str, group: Group, item: Item | None = None) -> NoReturn:
        self.fail(f"{feature} are not supported", group, item)

    def past_limit(self, message: str, group: Group, item: Item | None = None) -> NoReturn:
        raise LimitError(self._diagnostic(message, "error", group, item)) from None

    def group(self, item: Item, parent: Group, wanted: str) -> Group:
        if isinstance(item, str):
            self.fail(f"expected {wanted} in parentheses, found {quote(item)}", parent, item)
        return item

    def word(self, item: Item, parent: Group, wanted: str) -> str:
        if not isinstance(item, str):
            self.fail(f"expected {wanted}, found a '('", parent, item)
        return item

    def number(self, item: Item, parent: Group) -> Number | None:
        try:
            return read_number(item) if isinstance(item, str) else None
        except LimitError as error:
            self.past_limit(str(error), parent, item)

    def shape(self, group: Group, size: int, form: str) -> None:
        """Insist that `group` has `size` items, as in `form`."""
        if len(group) > size:
            hint = "; to join several, wrap them in (and ...)" if "CONDITION" in form else ""
            self.fail(f"too many parts: expected {form}{hint}", group, group[size])
        if len(group) < size:
            self.fail(f"too few parts: expected {form}", group)

    def close(self) -> tuple[Diagnostic, ...]:
        """The warnings of a file that must have no errors. Raises `InputError`."""
        if self.errors:
            raise InputError(*(fault for fault in self.diagnostics if fault.severity == "error"))
        return tuple(self.diagnostics) if self.warnings else ()

    @property
    def diagnostics(self) -> list[Diagnostic]:
        found = dict.fromkeys(self.errors + self.warnings)
        return sorted(found, key=lambda fault: (fault.line or 0, fault.column or 0))

    @cached_property
    def _text(self) -> str:
        return without_comments(self.source)

    def _diagnostic(
        self,
        message: str,
        severity: Literal["error", "warning"],
        group: Group,
        item: Item | None,
        again: bool = False,
    ) -> Diagnostic:
        if group.offset == NOWHERE:
            fact = group and all(isinstance(word, str) for word in group) and group.head[:1] != ":"
            where = f"in {shorten(repr(tuple(group)))}: " if fact else ""
            return Diagnostic(where + message, severity=severity)
        offset = max((item if isinstance(item, Group) else group).offset, 0)
        if isinstance(item, str):
            offsets = word_offsets(self._text, group, item)
            offset = next(offsets, offset)
            offset = next(offsets, offset) if again else offset
        return self.source.diagnostic(offset, message, severity)
