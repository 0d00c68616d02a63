"""PDDL ignores letter case, but an id in a caller's data does not: `ch_aB3` is not `ch_Ab3`.

A task holds the objects that came from data as they were spelled, and lists them in `spellings`.
"""

import re
from collections import ChainMap
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

S = TypeVar("S")

_ARGUMENT = re.compile(r"(?<=[^\s(])\s++([^\s()\[\],;]++)")
_NAME = re.compile(r"[\w-]+")


def object_name(word: str, spellings: Mapping[str, str]) -> str:
    """The name that a caller's `word` stands for. A misspelt one stays so, and is no object."""
    return word if word.lower() in spellings else word.lower()


def spellings_in(text: str, spellings: Mapping[str, str], printed: bool) -> Mapping[str, str]:
    """`spellings`, but for the names that the steps in `text` spell another way.

    If it may be `printed` by a planner, a line that is all in one case says nothing of spelling.
    """
    lines = [line.partition(";")[0] for line in text.splitlines()]
    lines = [line for line in lines if not (printed and (line.islower() or line.isupper()))]
    words = (word for line in lines for word in _ARGUMENT.findall(line))
    misspelt = {word.lower(): word for word in words if spellings.get(word.lower(), word) != word}
    return ChainMap(misspelt, spellings)  # type: ignore[arg-type]


def is_misspelt(prose: str, spellings: Mapping[str, str]) -> bool:
    """Whether a name has a case that only another id explains.

    A model is shown names in lower case, and may shout one or begin a sentence with it.
    """
    for word in _NAME.findall(prose) if spellings else ():
        own = spellings.get(word.lower(), word)
        if word not in (own, own.lower(), own.upper(), own[:1].upper() + own[1:]):
            return True
    return False


def respelled(steps: Iterable[S], spellings: Mapping[str, str]) -> tuple[S, ...]:
    """Steps that were read as PDDL, in lower case, with their objects as `spellings` has them."""

    def spell(step: Any) -> Any:
        names = [spellings.get(name, name) for name in getattr(step, "arguments", ())]
        return step._replace(arguments=tuple(names)) if names else step

    return tuple(map(spell, steps) if spellings else steps)
