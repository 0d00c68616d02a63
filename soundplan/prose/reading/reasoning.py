"""Hidden reasoning: what a model wrote for itself, which is never its answer."""

import re

_THOUGHT = "think|thinking|thoughts?|reasoning|scratchpad|reflection|analysis|inner_monologue"
# A group takes part in the match of a closing tag, and of no opening one.
_TAG = re.compile(
    rf"<(/?)(?:\w++:)?(?:{_THOUGHT})(?: [^<>\n]{{0,80}}+)?>|\[(/?)think\]|\u25c1(/?)think\u25b7"
    r"|<\|(?:begin|(end))_of_thought\|>|<\|channel\|>(?:analysis|(final))(?:<\|message\|>)?"
    r"|<\|channel>thought|<(channel)\|>",
    re.IGNORECASE,
)


def without_reasoning(text: str) -> str:
    """The visible text of a reply. It is empty if the reply ends inside its reasoning."""
    parts = [text[start:end] for start, end in _visible_spans(text)]
    return text if parts == [text] else "\n".join(filter(None, map(str.strip, parts)))


def blank_reasoning(text: str) -> str:
    """The visible text with every offset kept: reasoning becomes a blank line."""
    parts, at = [], 0
    for start, end in _visible_spans(text):
        parts += [" " * (start - at - 1) + "\n" * (start > at), text[start:end]]
        at = end
    return "".join(parts)


def _visible_spans(text: str) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    start: int | None = 0  # None inside reasoning
    for tag in _TAG.finditer(text) if "<" in text or "[" in text or "\u25c1" in text else ():
        if any(tag.groups()):
            if start is not None:  # a chat template put the opening tag in the prompt
                spans.clear()
            start = tag.end()
        elif start is not None:
            spans.append((start, tag.start()))
            start = None
    # A reply that ends while it still reasons has not settled on anything.
    return [] if start is None else [*spans, (start, len(text))]
