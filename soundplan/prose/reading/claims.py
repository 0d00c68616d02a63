"""Answers that say there is no plan, or that none is needed."""

import re

_PLAN = (
    r"(?:(?:valid|feasible|possible|such|legal) )*(?:plan|solution|sequence of (?:\w+ )?actions)"
)
_ACHIEVE = r"(?:achieve|reach|satisfy|solve|attain|accomplish)"
_UNSOLVABLE = re.compile(
    rf"\bno {_PLAN}s?(?: \([a-z ]+\))?"
    r"(?: (?:exists?|(?:is )?possible|can\b|could\b|(?:was )?found"
    r"|that\b|to\b|for\b|achieves|will\b)"
    r"|(?= ?(?:[.!\]}\n]|$)))"
    rf"|\bthere (?:is|exists) no {_PLAN}(?! (?:needed|required|shorter|with))"
    rf"|\b{_PLAN} (?:does not|doesn't|cannot) (?:exist|be (?:found|made|constructed|generated))"
    r"|\b(?:goal|problem|task|instance|it|this)(?: \w+){0,2}(?: is|'s) (?:\w+ly )?"
    r"(?:unsolvable|unreachable|unachievable|unattainable|infeasible"
    r"|out of reach|not (?:solvable|reachable|achievable))"
    r"|\b(?:goal|problem|task)(?: \w+){0,2} (?:is impossible|(?:cannot|can't) be "
    r"(?:achieved|reached|satisfied|solved))"
    rf"|\b(?:impossible|not possible|no way) to (?:{_ACHIEVE} (?:the|this|your) (?:\w+ )?"
    rf"(?:goal|problem|task)|(?:find|construct|generate|create|produce) a {_PLAN})"
    r"|\b(?:achiev|reach|satisfy)ing the goal(?: \w+)? (?:is|seems) (?:impossible|not possible)"
    rf"|\bthere (?:isn't|is not) (?:a|any) {_PLAN}"
    rf"|(?:n't|not) (?:think|believe) (?:that )?(?:(?:a|any) {_PLAN} exists|there is a {_PLAN})"
    r"""|\bsolvable["']?: *+(?:false|no\b)|\bunsolvable["']?: *+(?:true|yes)"""
    r"""|(?:^|(?:answer|result|verdict|status|plan)"?:)[^\w\n]{0,9}(?:unsolvable|impossible)"""
    r"[^\w\n]{0,9}$",
    re.MULTILINE,
)
# A claim with one of these in its sentence is about something less than every plan.
_HEDGE = re.compile(
    r"\b(?:(?:if|unless)(?! i\b)|whether|otherwise|fewer|shorter|less than|directly|yet|without"
    r"|avoids?|cheaper|(?:of|in|with|under) (?:only |just )?\w++ (?:steps|moves))\b"
)
_EMPTY_PLAN = re.compile(
    r"\bempty plan\b|\bplan is (?:therefore |simply )?empty\b|^[ \t]*+(?:\[ ?\]|\( ?\))[ \t]*+$"
    r"|\bno (?:plan|actions?|steps?) (?:is |are )?(?:needed|required|necessary)\b",
    re.MULTILINE,
)
_EMPTY_LIST = re.compile(r'(?:```\w*+)?(?:\[\]|\{"plan":\[\]\})(?:```)?')
_NULL_PLAN = re.compile(r'(?:```\w*+)?\{"plan":null\}(?:```)?')
_DECLARED = re.compile(r"[\W_]*+no plan exists[\W_]*+")
_SENTENCE_END = re.compile(r"[.!\n]")
# Every claim has one of these, and they are far quicker to look for.
_SIGN = re.compile(
    r"n(?:o (?:plan|sol|seq|val|feas|poss|such|legal|way)|ot (?:exist|be|solv|reach|achiev|poss)"
    r"|'t (?:exist|be)|(?:'t|ot) (?:think|a(?:ny)? (?:plan|sol|seq|val|feas|poss|such|legal))"
    r"|solv|reach|achiev|attain|feasible)"
)


def declares_unsolvable(text: str) -> bool:
    """Whether a plain text ends with the line "No plan exists.", or is `{"plan": null}`."""
    if "null" in text and _NULL_PLAN.fullmatch("".join(text.split())):
        return True
    last = text.rstrip("` \t\n").rpartition("\n")[2]
    return "?" not in last and bool(_DECLARED.fullmatch(last))


def declares_empty(text: str) -> bool:
    """Whether a plain text is nothing but an empty list in JSON."""
    return "[" in text and bool(_EMPTY_LIST.fullmatch("".join(text.split())))


def claims_unsolvable(text: str) -> bool:
    """Whether some sentence says, without a hedge, that there is no plan."""
    lines = text.replace("*", "").split("\n") if _may_claim(text) else ()
    claims = (claim for line in filter(_may_claim, lines) for claim in _UNSOLVABLE.finditer(line))
    return not all(map(_is_hedged, claims))


def claims_empty(text: str) -> bool:
    return bool(_EMPTY_PLAN.search(text))


def _is_hedged(claim: re.Match[str]) -> bool:
    before = _SENTENCE_END.split(claim.string[max(0, claim.start() - 200) : claim.start()])[-1]
    after = _SENTENCE_END.split(claim.string[claim.end() : claim.end() + 200])[0]
    return bool(_HEDGE.search(f"{before} {after}"))


def _may_claim(text: str) -> bool:
    return (
        "impossible" in text or "solvable" in text or "of reach" in text or bool(_SIGN.search(text))
    )
