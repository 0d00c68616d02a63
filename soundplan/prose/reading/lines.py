"""One line of a reply: its indentation, its number, bullet or time, and the steps that it gives."""

import re
from bisect import bisect
from dataclasses import dataclass
from typing import Literal

from soundplan.pddl.cache import Cache
from soundplan.pddl.numbers import UNSIGNED
from soundplan.prose import english
from soundplan.prose.reading.steps.grammar import Grammar
from soundplan.prose.reading.steps.sentences import Sentence, StepSpan, read_sentence

TIME = rf"{UNSIGNED}(?:/[0-9]++)?"
Kind = Literal["blank", "rule", "fence", "comment", "heading", "plain", "bullet", "entry"]

_PREFIX = re.compile(
    r"""
    ([\s>]*+) (\#++\s*+)? ([-*+\u2022\u2013\u25e6]\s++(?:\[[ x]\]\s)?)? [*_`\s]*+
    (?:
        (?: (?:step|action|move)\s*+\#?([0-9]{1,6})
            (?: [*_]*+\s*+[-:.)\u2013\u2014] | [*_]*+\s*+$ | \*++\s )
          | [(\[]?([0-9]{1,6}) (?: \.[0-9]++[.:]?(?=\s) | [*_]*+\s*+[.):\]](?![0-9]) | \s++(?=[-(]))
          | \(?(?:[a-z]|[ivx]{2,4})[.)](\s)
        ) [*_\s]*+
    )?
    ( action[*_]*+:[*_\s]*+(?=\S) )?
    """,
    re.VERBOSE,
)
_TIMED = re.compile(
    rf"""
    [\s>*`|-]*+
    (?: (?:step\s*+)?[0-9]++[.):]\s++ (?=[*`]*+(?:[0-9.]++:|at\s(?:time\s)?[0-9])) )? [*`]*+
    (?:at\s++)? (?:time\s*+|t\s*+=\s*+)? (?P<time>{TIME}) [*`]*+ \s*+ [:,|] \s*+
    """,
    re.VERBOSE,
)
_LABEL = re.compile(r"([a-z][a-z0-9 -]{2,40}+)[*_]*+:(?![\s*]*+(?:also|then|you must)\b)")
_PUNCTUATION = re.compile(r"[-\s=*_|:,()\[\]{}$]*+|\s*+(?:\(:?plan|\w++ ?= ?\[)\s*+")
_RULE = re.compile(r"\s*+([-=*_])\1{2,}+\s*+")
_RANK = re.compile(r"[0-9]{1,9}(?:\.[0-9]++(?=:|$))?")
_ORDINALS = {"first": 1, "second": 2, "then": 2, "next": 2, "finally": 2, "lastly": 2}
_EMPHASIS = re.compile(r"(?<![\w\\])_++|(?<=[^\W_])_++$")
_OPENS_STEP = re.compile(rf"[\W_]|[\w-]++\(|(?:{'|'.join(sorted(english.LEAD_INS))})\b")
_TITLE_END = re.compile(r"[:\u2013\u2014]")
_STRUCK = re.compile(r"~~|<(?:s|del|strike)>")
_COMMENT = re.compile(r"<!--.*?(?:-->|$)|/\*.*?(?:\*/|$)|%(?<![0-9]%).*+")
_NO_STEPS = Sentence()
_CAPACITY = 2**20  # characters


@dataclass(slots=True)
class Line:
    """An "entry" has a number or a time, or is an item of a table, of JSON or the like.

    Caches share lines, so nothing may change one. To freeze them would triple their cost.
    """

    kind: Kind
    text: str = ""
    indent: int = 0
    body: int = 0  # where the text goes on after its number or bullet; mentions count from here
    sentence: Sentence = _NO_STEPS
    readable: bool = False  # it gives some step
    number: int | None = None
    worded: bool = False  # numbered as "Step 2" or in a heading, and so above a plain "2."
    labelled: bool = False  # as a remark: "State: ..."
    time: str | None = None
    rank: float | None = None  # the place that it claims in its list, by a number, letter or word

    @property
    def is_title(self) -> bool:
        text = self.text.strip()
        is_bold = text.endswith("**") and "**" in text[: self.body]
        return self.kind == "heading" or is_bold or text.rstrip("*_ ").endswith(":")


def rank_of(label: object) -> float | None:
    """The number in a label such as "2", "step_2" or "0.5:"."""
    found = _RANK.search(str(label))
    return float(found[0]) if found else None


def _claimed_rank(label: str, body: str) -> float | None:
    if (rank := rank_of(label) if label else None) is not None:
        return rank
    if len(letter := label.strip("-*_`().# ")) == 1 and letter.isalpha() and letter not in "ivx":
        return ord(letter)
    return _ORDINALS.get(body[:8].partition(" ")[0].rstrip(",:"))


def _is_commented_out(body: str, starts: list[int]) -> bool:
    """Whether a step begins inside a comment of HTML, C or LaTeX. The offsets are in order."""
    spans = (found.span() for found in _COMMENT.finditer(body))
    return any(bisect(starts, start) < bisect(starts, end - 1) for start, end in spans)


class LineReader:
    """Reads the lines of one task's replies, and remembers them, since replies repeat them."""

    def __init__(self, grammar: Grammar, temporal: bool) -> None:
        self.grammar, self.temporal = grammar, temporal
        self.lines = Cache(self._line, len, _CAPACITY)
        self._remark_labels = Cache(self._is_remark_label, len, _CAPACITY)
        self.sentences = Cache(self._sentence, len, _CAPACITY)

    def _line(self, text: str) -> Line:
        if _PUNCTUATION.fullmatch(text):
            return Line("rule" if _RULE.fullmatch(text) else "blank")
        prefix = _PREFIX.match(text)
        assert prefix
        margin, hashes, bullet, step, number, letter, action = prefix.groups()
        indent, start, time = len(margin.expandtabs(4)), prefix.end(), None
        if text.startswith((";", "//"), len(margin)):
            return Line("comment", text, indent)
        number = step or number
        if self.temporal and (timed := _TIMED.match(text)):
            start, time, number = timed.end(), timed["time"], None
        kind: Kind = "heading" if hashes else "bullet" if bullet else "plain"
        kind = "entry" if number or time or letter else kind
        label = _LABEL.match(text, start) if ":" in text else None
        labelled = label is not None and self._remark_labels[label[1]]
        body = text[start:].rstrip()
        is_remark = labelled or (kind == "bullet" and not self._may_open_step(body))
        sentence = _NO_STEPS if is_remark else self.sentences[body]
        if action and not sentence.mentions:
            sentence = Sentence((StepSpan((), 0, len(body)),))
        readable = bool(sentence.mentions) and any(mention.steps for mention in sentence.mentions)
        count, worded = int(number) if number else None, bool(step or hashes)
        rank = _claimed_rank(text[len(margin) : start], body) if readable and not time else None
        return Line(
            kind, text, indent, start, sentence, readable, count, worded, labelled, time, rank
        )

    def opens_with_step(self, text: str) -> bool:
        line = self.lines[text]
        return line.readable and line.sentence.direct and not line.sentence.titled

    def _may_open_step(self, body: str) -> bool:
        """A quick test for the bullets that fill long replies, of which most only remark."""
        opens = _OPENS_STEP.match(body) or self.grammar.verbs.signs.match(body)
        return bool(opens or " then " in body or " - " in body or _TITLE_END.search(body))

    def _is_remark_label(self, label: str) -> bool:
        is_remark = english.REMARK_LABEL.search(label)
        return bool(is_remark) and not self.grammar.verbs_at(tuple(label.split()), 0)

    def _sentence(self, body: str) -> Sentence:
        sentence = read_sentence(body, self.grammar)
        starts = [mention.start for mention in sentence.mentions]
        # Struck or commented out, which may or may not mean that it is left out.
        if _STRUCK.search(body) or (starts and _is_commented_out(body, starts)):
            return Sentence((StepSpan((), 0, len(body)),))
        if "_" in body and not (sentence.mentions and sentence.mentions[-1].steps):
            plain = _EMPHASIS.sub(lambda found: " " * len(found[0]), body)
            return sentence if plain == body else read_sentence(plain, self.grammar)
        return sentence
