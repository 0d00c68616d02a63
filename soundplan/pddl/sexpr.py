"""Text to s-expressions: nested groups of lower-case words, with no meaning yet."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, Any, cast

from soundplan.pddl.parentheses import TOKEN, check_nesting
from soundplan.pddl.source import Source

if TYPE_CHECKING:
    from lark import Lark, Token

# Lark's cost is per token, so each terminal takes as much as it can: a parenthesis, and the whole
# run of words and shallow groups after it. `_items` splits that run.
_SHALLOW = 6  # as deep as (:durative-action ... (and (at end (increase (f) (* 2 (g))))))
_RUN = r"[^()]*+(?:\(" * _SHALLOW + r"[^()]*+" + r"\)[^()]*+)*+" * _SHALLOW
_GRAMMAR = rf"""
    start: OPEN group*
    group: OPEN group* CLOSE
    OPEN:  /\({_RUN}/
    CLOSE: /\){_RUN}/
"""
_COMMENT = re.compile(r";[^\n]*")


class Group(list["Group | str"]):
    """The items between two parentheses."""

    __slots__ = ("head", "offset")
    __hash__ = object.__hash__  # type: ignore[assignment]  # so that any item can be looked up
    head: str  # the first word, or "" if the group does not start with one
    offset: int  # the place of the opening parenthesis


Item = Group | str
NOWHERE = -2  # the offset of a group that no text holds


def made_group(items: list[Item], offset: int = NOWHERE) -> Group:
    group = Group(items)
    group.head = items[0] if items and isinstance(items[0], str) else ""
    group.offset = offset
    return group


def parse(source: Source, text: str | None = None) -> Group:
    """Everything at the top level of `source`, as one group whose offset is -1.

    `text` is the source without its comments, where the caller has that already.
    """
    text = without_comments(source) if text is None else text
    check_nesting(source, text)
    return cast(Group, _parser().parse(f"({text}"))


def without_comments(source: Source) -> str:
    """The text in lower case, with comments blanked so that offsets stay as they are."""
    return _COMMENT.sub(lambda comment: " " * len(comment[0]), source.text).lower()


def word_offsets(text: str, group: Group, word: str) -> Iterator[int]:
    """Where `word` stands directly in `group`. Only a fault needs this, so it is not stored."""
    depth = 0
    for token in TOKEN.finditer(text, group.offset + 1):
        depth += (token[0] == "(") - (token[0] == ")")
        if depth < 0:
            return
        if depth == 0 and token[0].removeprefix("-") == word.removeprefix("-"):
            yield token.start()


def _items(token: "Token") -> list[Item]:
    """The words and shallow groups after a token's first character."""
    head, *pieces = token[1:].split("(")
    items: list[Item] = [*head.replace("?", " ?").split()]
    around = []
    # The "(" before the text makes a token's position that of its second character in the source.
    offset = (token.start_pos or 0) + len(head)
    for piece in pieces:
        inside, closed, after = (piece.replace("?", " ?") if "?" in piece else piece).partition(")")
        words = inside.split()
        group = Group(words)
        group.head = words[0] if words else ""
        group.offset = offset
        offset += 1 + len(piece)
        items.append(group)
        if not closed:
            around.append(items)
            items = group
        elif not after.isspace():
            while ")" in after:
                inside, _, after = after.partition(")")
                items += inside.split()
                items = around.pop()
            items += after.split()
    return items


def _group(opening: "Token", inside: list[list[Item]]) -> Group:
    group = made_group(_items(opening), (opening.start_pos or 0) - 1)
    for items in inside:
        group += items
    return group


class _Builder:
    """Lark's callbacks."""

    def start(self, children: list[Any]) -> Group:
        return _group(children[0], children[1:])

    def group(self, children: list[Any]) -> list[Item]:
        """The group, and what follows it in the enclosing one."""
        return [_group(children[0], children[1:-1]), *_items(children[-1])]


@cache
def _parser() -> "Lark":
    from lark import Lark

    return Lark(_GRAMMAR, parser="lalr", lexer="basic", transformer=_Builder())
