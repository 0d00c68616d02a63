"""What a reply says of its own plans: that one is wrong, replaces another, or is one of several.

Each function takes plain text, in lower case.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

from soundplan.pddl.cache import Cache

_PLAN = r"(?:plan|answer|solution|sequence|list|steps|response|attempt)"
_NTH = r"(?:first|second|third|\w++(?<=th)|last|final)"
_STEP = (
    rf"(?:(?:steps?|actions?|lines?|moves?) #?[0-9]++(?:(?:-|,? and |, | to )[0-9]++)*+"
    rf"|(?:the {_NTH}(?: two| three)?|this|that) (?:step|action|line|move)s?)"
)
# "My previous plan" and "a greedy plan" are other plans than the one that was just given.
_THIS_PLAN = (
    rf"(?:(?:th(?:is|at|ese|ose|e)|my|our)(?: above| whole| entire| final| last| proposed)? "
    rf"{_PLAN}(?: above| i (?:just )?(?:gave|wrote))?|(?:the|everything|all of the) above)"
)
_ADVERBS = r"(?: (?:\w+ly|still|also|just|quite|even|all|in fact))*"
_BAD = (
    r"(?:wrong|incorrect|invalid|illegal|inapplicable|infeasible|impossible|incomplete|broken"
    r"|flawed|faulty|bad|bogus|fake|nonsense|mistaken?|errors?|withdrawn|retracted|out of order)"
)
_GOOD = (
    r"(?:valid|correct|right|legal|applicable|feasible|possible|executable|allowed|complete"
    rf"|going to work|(?:a|my|the)(?: valid| correct| right| real| final)? {_PLAN}(?! (?:with|of)))"
)
_NOT = r"(?:n't| not|not| never)"
_IS = r"(?: (?:is|are|was|were|seems|looks|(?:appears|seems|turns out) to be)|'s)"
_FAILS = (
    rf"{_ADVERBS}(?:{_IS}{_ADVERBS}(?: an?)? {_BAD}|{_IS}{_ADVERBS}{_NOT}{_ADVERBS} {_GOOD}"
    rf"| (?:do|does|did|will|wo|can|ca){_NOT}{_ADVERBS} (?:work|succeed"
    r"|(?:reach|achieve|solve|satisfy|meet) (?:the|this|your|all|both)"
    r"|be (?:executed|applied|taken|done|right|correct|trusted|used))"
    r"| (?:will )?(?:fail|violate)s?(?! (?:no|none))"
    r"| (?:has|have|contains?) (?:an? )?(?:error|mistake|flaw|bug)s?"
    r"| (?:should|must|needs? to|has to) (?:be (?:skipped|removed|omitted|deleted|dropped|ignored"
    r"|replaced|swapped|reversed|repeated)|(?:be|read) [`(]|come (?:before|after|first|last)))\b"
)
_ASIDE = (
    r"(?:(?:wait|actually|no|sorry|but|however|hmm+|oops|oh|so|unfortunately|please|just|now"
    r"|on (?:reflection|second thoughts?)|edit|note|update|correction)\W++)*+"
)
_DISCARD = r"(?:ignore|disregard|discard|scratch|scrap|forget|skip|omit|retract|withdraw)"
_EDIT = r"(?:remove|delete|drop|replace|swap|switch|change|reverse|repeat|undo|leave out)"
# Each of these is looked for where a clause begins.
_CLAUSES = (
    rf"(?:{_THIS_PLAN}|{_STEP})(?: \([^()]{{0,80}}\))?{_FAILS}",
    rf"(?:i |(?:you|we) (?:should|must|need to) )?(?:{_DISCARD}|{_EDIT}"
    rf"|do{_NOT} (?:use|follow|trust|rely on|run|execute|do|take|perform))"
    rf" (?:{_THIS_PLAN}|{_STEP})\b",
    rf"(?:leave|take) (?:it|that|{_STEP}) (?:out|back)\W*+$",
    rf"(?:add|insert|do) .{{1,80}} (?:before|after|instead of) {_STEP}",
    rf"(?:execute|run|read|do|take) (?:them|it|{_THIS_PLAN}) (?:in reverse|backwards)",
    rf"i{_ADVERBS} (?:(?:can|ca|could|did|do|am|was){_NOT}|am unable to|was unable to|failed to)"
    rf"{_ADVERBS} (?:able to )?(?:solve|(?:find|give|provide|have|know) (?:a|an|any|the)"
    rf"(?: valid| correct| working)? {_PLAN})(?!.*\b(?:shorter|fewer|cheaper|better)\b)",
    rf"i (?:give up|have no (?:valid )?{_PLAN}|take (?:it|that|this) back|(?:was"
    r"|got (?:it|this|that)) wrong"
    r"|(?:have )?made (?:a mistake|an error))\W*+$",
    rf"i do{_NOT} (?:think|believe) (?:that )?(?:{_THIS_PLAN}|this|that|it) (?:is {_GOOD}|works)",
    rf"there(?: is|'s) an? (?:error|mistake|flaw|bug) in (?:{_THIS_PLAN}|{_STEP})",
    rf"my (?:real|actual|true) {_PLAN}",
    r"i forgot (?:to|an?|one|the) ",
    r"repeat (?:it|this|that|them|these) (?:twice|again|once more|\w++ times)",
)
# A bare pronoun means the plan only where it opens a sentence, and has no "to ..." after it.
_SENTENCES = (
    rf"(?:this|that|it|these){_FAILS}(?! (?:to|for|that)\b)",
    rf"(?:{_DISCARD}|do{_NOT} (?:use|follow|trust|rely on)) (?:it|this|that)\b(?! \w)",
    rf"(?:(?:verdict|result|status|conclusion)\W++)?(?:wrong|incorrect|invalid|never ?mind|kidding)"
    rf"(?: {_PLAN})?\W*+$",
)
_CLAUSE_START = r"(?:^|[,;:(\u2013\u2014-]|\b(?:but|so|and|because|that|think|reali[sz]ed?|afraid))"
_RETRACTION = (
    rf"^\W*+{_ASIDE}(?:{'|'.join(_SENTENCES)})|{_CLAUSE_START}\W*+{_ASIDE}(?:{'|'.join(_CLAUSES)})"
    r"""|\b(?:is_)?(?:valid|correct)["']?: *+false"""
)
_SUPPOSITION = re.compile(r"\b(?:if|unless|whether|without|otherwise|when|in case|suppose)\b")
_SENTENCE = re.compile(r"[^.!?]++[.!?]?")
_LONGEST_SENTENCE = 400
# Every retraction has a word that begins so, and these are far quicker to look for.
_SIGN = re.compile(
    r"[^a-z](?:t\b|not\b(?! clear| on\b| hold)|cannot|never|wrong|in(?:cor|val|app|fea|com)"
    r"|broken|flaw|fault|bad|bogus|fake|nonsense|kidding|mistake|error|bug|withdraw"
    r"|retract|out of order|illegal|impossible"
    r"|fail|violate|should|must|needs? to (?:be|come|read)|has to|ignore|dis[rc]|scra|forg|skip"
    r"|omit|(?:leave|take) (?:it|th|step|action|line|move)"
    r"|reverse|backwards|unable|give up|have no|false|my (?:real|actual|true)"
    r"|(?:remove|delete|drop|replace|swap|switch|change|repeat|undo|before|after|instead of)"
    r" (?:th|it|step|action|line|move|my|our|every|all))"
)

_CORRECTION = re.compile(
    r"\b(?:correct(?:ed|ion)?|revised|mistake|wrong|incorrect|error|oops|try again|updated|redo"
    r"|scratch that|(?:not|n't) work|final (?:\w++ )?(?:plan|answer|sequence|solution))\b"
    r"|\b(?:real|actual) (?:one|plan|answer)\b|\[plan\]\W*+$|^\W*+wait\b"
)
_ALTERNATIVE = re.compile(
    r"\b(?:alternativ\w++|another|reject\w++|discard\w++|if (?:that|this) fails|either|otherwise"
    r"|maybe|perhaps|possibility|the other|option|candidate|guess|variant|backup"
    r"|fallback|also works?)\b"
    r"|^\W*+or\b|^\W*+(?!phase|part|stage|step|goal|subgoal)[a-z]++ [b2]\W*+$"
)
_MARK = re.compile(r"```\w*+|\[[a-z _]++\]")
_CONDITION = re.compile(r"\W*+(?:or|if|in case|should)\b")
# A whole sentence, an objection, an improvement, or a turn from a worked example to the problem.
_REVISION = re.compile(
    r"\w[.!?]|\b(?:however|but|actually|instead|better|shorter|simpl\w++|more efficient"
    r"|problem|scenario)\b"
)
_DISOWNING = (
    rf"(?:\ban? |^\W*+)(?:{_BAD}|failing|failed) (?:\w++ )?(?:{_PLAN}|example|order|way|one)\b"
    rf"|\b(?:the following(?: \w++)?|{_PLAN} below|(?:this|an?) (?:\w++ )?\w++ (?:that|which))"
    rf"(?:{_FAILS}| would (?:fail|be {_BAD}|not work))|\bnot to do\b|\bcounter-?example\b"
    rf"|\bdo{_NOT} (?:use|follow|run|execute) (?:this|these|the following)(?: {_PLAN})?\W*+$"
)
_PRESENTING = re.compile(r"\W*+(?:here|below)(?: is|'s) (?:an example of )?")
# A comment or a line that is nothing but the name of an answer, or "or".
_ANSWER_TITLE = re.compile(
    r"[\n;#/|][ \t*_]*+(?:or|(?:or,? )?alternatively"
    r"|(?:(?:or|an?|the|another|alternative|second|other) ){0,3}"
    r"(?:plan|answer|solution|attempt|try|option|alternative|candidate)(?: #?\w)?)[ \t*_:]*+\n"
)

_compiled = cache(re.compile)  # for the long patterns, which most runs never need


def retractions(text: str) -> Iterator[tuple[int, str]]:
    """Each sentence that takes back the plan before it, with the offset of its line."""
    lines, start = text.split("\n"), 0
    for line in lines if any(map(_RETRACTIONS.__getitem__, lines)) else ():
        yield from ((start, sentence) for sentence in _RETRACTIONS[line])
        start += len(line) + 1


def _line_retractions(line: str) -> tuple[str, ...]:
    line = line.replace("*", "")
    if not _SIGN.search(f" {line}"):
        return ()
    return tuple(
        sentence.strip()
        for sentence in _SENTENCE.findall(line)
        if _SIGN.search(f" {sentence}")
        and _compiled(_RETRACTION).search(sentence[:_LONGEST_SENTENCE])
        if not (sentence.endswith("?") or _SUPPOSITION.search(sentence))
    )


_RETRACTIONS = Cache(_line_retractions, lambda line: 30 + len(line), 2**21)  # replies repeat lines


def corrects(text: str) -> bool:
    return bool(_CORRECTION.search(text))


def offers_alternative(title: str) -> bool:
    return bool(_ALTERNATIVE.search(title))


@lru_cache(maxsize=2**10)
def disowns(title: str) -> bool:
    """Whether a title calls what it heads wrong, as "For contrast, an invalid plan:" does."""
    last = re.split(r"[.!?]\s", title.rstrip("*_ "))[-1]
    found = _compiled(_DISOWNING).search(last) if last.endswith(":") or "#" in last else None
    return bool(found and not re.search(r"\b(?:correct|fix|revis|so\b)", last))


@lru_cache(maxsize=2**10)
def renounces(title: str) -> bool:
    """Whether a title does nothing but call what it heads wrong, as "Invalid plan:" does."""
    last = re.split(r"[.!?]\s", title.rstrip("*_ "))[-1]
    if presenting := _PRESENTING.match(last):
        last = last[presenting.end() :].rstrip(".:") + ":"
    return "," not in last and disowns(last) and bool(_compiled(_DISOWNING).match(last))


def titles_answer(text: str) -> bool:
    """Whether some line or comment heads an answer of its own, as "# Attempt 2" does."""
    return bool(_ANSWER_TITLE.search(text))


def revises(between: str, has_reasoning: bool) -> bool:
    """Whether the text between two answers puts the second in the place of the first.

    It must argue for that. A label or a conjunction, in any language, sets them side by side.
    """
    between = _MARK.sub("", between)
    title = title_of(between)
    if _CONDITION.match(re.split(r"[.!?]\s", title)[-1]):
        return False
    if corrects(between.strip()):
        return True
    return not offers_alternative(title) and (has_reasoning or bool(_REVISION.search(between)))


def title_of(text: str) -> str:
    """The last line of a text that has any words, less a fence or a mark that it ends with."""
    lines = _MARK.sub("", text[-_LONGEST_SENTENCE:]).split("\n")
    return next((line.strip() for line in reversed(lines) if re.search(r"\w", line)), "")
