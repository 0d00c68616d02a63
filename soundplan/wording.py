"""Pieces of messages: counts, quotations and suggestions, safe for any text."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import islice


def printable(text: str) -> str:
    """`text` with nothing left in it that a terminal would act on."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c in "\n\t" else "\ufffd" for c in text)


def encodable(text: str) -> str:
    """`text` with a "?" for each lone surrogate, which could not be sent, written or stored.

    JSON can spell one, and so can a file name or an argument whose bytes are not UTF-8.
    """
    return text if text.isascii() else text.encode(errors="replace").decode()


def shorten(text: str, width: int = 80) -> str:
    return text if len(text) <= width else text[: width - 3] + "..."


def quote(text: str) -> str:
    """Someone's text, made safe and short enough to stand in a message."""
    return repr(shorten(text))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def nearest(word: str, names: Iterable[str]) -> str | None:
    """The name that `word` is most likely a slip for."""
    # Both bounds keep a suggestion cheap, whatever was typed and however large the task.
    return _nearest(word[:80], tuple(islice(names, 1000)))


@lru_cache(maxsize=256)
def _nearest(word: str, names: tuple[str, ...]) -> str | None:
    from difflib import get_close_matches

    return next(iter(get_close_matches(word, names, n=1)), None)


def did_you_mean(word: str, names: Iterable[str]) -> str:
    """The tail of a message about an unknown name; empty if no name is near."""
    name = nearest(word, names)
    return f"; did you mean {quote(name)}?" if name else ""


def install_hint(extra: str) -> str:
    """How to get an extra. The name soundplan on the package index is not this project's."""
    return f"in a clone of soundplan, run: pip install '.[{extra}]'"
