"""Keeping a result small enough for a model's context, whatever the input was."""

from collections.abc import Iterable
from typing import TypeVar

from soundplan.pddl.errors import Diagnostic
from soundplan.wording import shorten

LIST_CHARACTERS = 20_000
MESSAGE_CHARACTERS = 2_000

T = TypeVar("T")


def fitting(items: Iterable[T]) -> list[T]:
    """As many of the first items as fit. None is cut, since part of a step is another step."""
    kept, room = [], LIST_CHARACTERS
    for item in items:
        room -= len(str(item)) + 4  # JSON's quotes, comma and space
        if room < 0:
            break
        kept.append(item)
    return kept


def brief(message: str) -> str:
    return shorten(message, MESSAGE_CHARACTERS)


def report(diagnostic: Diagnostic) -> str:
    return brief(diagnostic.with_excerpt())
