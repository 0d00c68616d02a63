"""Hidden reasoning and other turns of a chat: the parts of a text that are never its answer."""

import re
from collections.abc import Iterator

BORDER = "\f"
"""It stands where one answer ends and another may begin. To all else it is white space."""

_THOUGHT = (
    r"\w{0,20}?(?:think|thinking|thoughts?|reasoning|scratch(?:pad)?|reflection|analysis|monologue"
    r"|draft)"
    r"(?:[_-]\w++)?"
)
# A group takes part in the match of a closing tag, and of no opening one.
_TAG = re.compile(
    rf"<(/?)(?:\w++:)?{_THOUGHT}(?: [^<>\n]{{0,80}}+)?>|\[(/?)think\]|\u25c1(/?)think\u25b7"
    r"|<\|(?:begin|(end))_of_thought\|>|<\|(?:start|(end))_thinking\|>"
    r"|(?:<\|start\|>assistant)?<\|channel\|>(?:analysis|commentary|(final))(?:<\|message\|>)?"
    r"|<\|channel>thought|<(channel)\|>"
    # These are the channels of gpt-oss, where a decoder has left out the special tokens.
    r"|assistant(?:analysis|commentary|(final))|\A\s*+"
    r"(?-i:analysis(?=[A-Z])|(final)(?=[A-Z(\[`{0-9]))",
    re.IGNORECASE,
)
_TAG_START = re.compile(r"<|\[|\u25c1|a(?i:ssistant)|A(?i:ssistant)")
_ROLES = "system|developer|user|human|tool|assistant|model"
_TURN = re.compile(
    rf"(?:<\|im_start\|>|<start_of_turn>|<\|start_header_id\|>)({_ROLES})(?:<\|\w++\|>)?"
    rf"|<[|\uff5c]({_ROLES})[|\uff5c]>|\[(/?inst)\]",
    re.IGNORECASE,
)
# Without special tokens a role ends a line, and may touch the last word of the turn before.
_BARE_TURN = re.compile(r"(?<![ \t])(user|assistant|(?<!.)(?:system|model))\r?$", re.MULTILINE)
_TRANSCRIPT = re.compile(r"\s*+(?:system|user|assistant|model)\r?\n")
_MODEL = ("assistant", "model", "/inst")


def without_reasoning(text: str) -> str:
    """The visible text of a reply. It is empty if the reply ends inside its reasoning."""
    parts = [text[start:end] for start, end in _visible_spans(text)]
    return text if parts == [text] else "\n".join(filter(None, map(str.strip, parts)))


def blank_reasoning(text: str) -> str:
    """The visible text with every offset kept: reasoning becomes a blank line with a `BORDER`."""
    parts, at = [], 0
    for start, end in _visible_spans(text):
        parts += [f"{BORDER}\n".rjust(start - at) if start > at else "", text[start:end]]
        at = end
    return "".join(parts)


def _visible_spans(text: str) -> list[tuple[int, int]]:
    first, end = _last_turn(text)
    turn = text[first:end]
    spans: list[tuple[int, int]] = []
    start: int | None = 0  # None inside reasoning
    for tag in _tags(turn) if _may_have_tag(turn) else ():
        if any(tag.groups()):
            if start is not None:  # a chat template put the opening tag in the prompt
                spans.clear()
            start = tag.end()
        elif start is not None:
            spans.append((start, tag.start()))
            start = None
    # A reply that ends while it still reasons has not settled on anything.
    return (
        [] if start is None else [(first + a, first + b) for a, b in (*spans, (start, len(turn)))]
    )


def _tags(text: str) -> Iterator[re.Match[str]]:
    """A plain search would try every branch at each character of a long reasoning."""
    end = 0
    for start in (0, *map(re.Match.start, _TAG_START.finditer(text))):
        if start >= end and (tag := _TAG.match(text, start)):
            end = tag.end()
            yield tag


def _may_have_tag(text: str) -> bool:
    is_channel = "assistant" in text or text.lstrip().startswith(("analysis", "final"))
    return is_channel or "<" in text or "\u25c1" in text or "NK]" in text or "nk]" in text


def _last_turn(text: str) -> tuple[int, int]:
    """Where the model spoke last, in a text that includes its prompt or runs past its end."""
    turns = list(_TURN.finditer(text)) if "<" in text or "INST]" in text else []
    if not turns and (_TRANSCRIPT.match(text) or ("\nuser\n" in text and "\nassistant" in text)):
        turns = list(_BARE_TURN.finditer(text))
    if not turns:
        return 0, len(text)
    ends = [*(turn.start() for turn in turns), len(text)]
    own = [(0, ends[0])] + [
        (turn.end(), end)
        for turn, end in zip(turns, ends[1:], strict=True)
        if turn[turn.lastindex or 0].lower() in _MODEL and text[turn.end() : end].strip()
    ]
    return own[-1]
