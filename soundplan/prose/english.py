"""The English that the reader knows. No word here belongs to one domain or one model."""

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ARTICLES = _words("the an")
# Each preposition, under the one that stands for its sense.
PREPOSITIONS = {
    word: sense
    for sense, words in {
        "on": "on onto upon atop over",
        "from": "from off out",
        "in": "in into inside within aboard",
        "to": "to towards toward",
        "at": "at",
        "with": "with using by via",
        "under": "under underneath beneath below",
    }.items()
    for word in words.split()
}
# The senses that may stand for a template's own, as in "load it onto" for "load it into".
NEAR_SENSES = {"in": _words("on to"), "at": _words("in"), "on": _words("to"), "to": _words("in")}
PADDING = ARTICLES | _words("of top back now action")
PARTICLES = _words("up down on off out away back")
PLACING_VERBS = ("put", "place", "set")

SEQUENCERS = _words("then next finally lastly afterwards also")
# Beside a step, these tell of something that is done at another time.
OTHER_TIMES = _words("afterwards afterward subsequently thereafter beforehand followed preceded")
MODALS = _words("can could will would should must need needs have to")
# These may stand before the verb of a step.
LEAD_INS = SEQUENCERS | _words(
    "and now first second so simply i we you let's perform execute apply"
)
ADVERBS = _words("again first next now back aside temporarily directly")

# After these, the rest of a clause gives a reason and no longer the step.
REASONS = _words("to so since because which as for where that")
GLOSS_MARKS = _words(": ( [ - \u2013 \u2014 | = \uff1a")
ARROWS = _words("-> => \u2192 \u21d2 >")
BOUNDARIES = GLOSS_MARKS | ARROWS | _words("and then so but . ! ? , ; ) ] # /")

STATIVES = _words("is are was were be been has have becomes remains holds it's you're")
# A clause that opens with one of these speaks of the plan, and gives no order.
OPENERS = REASONS | _words(
    """this these it there here your no all both after once when with by at given note now let
    hope sure however therefore thus cost total"""
)
STATE_WORDS = PADDING | STATIVES | ADVERBS | PREPOSITIONS.keys() | _words("and not no it")

REMARK_LABEL = re.compile(
    r"\b(?:reason(?:ing|s)?|explanations?|justification|rationale|why|purpose|notes?|comment"
    r"|(?:pre|post)?-?conditions?|effects?|results?|outcome|states?|status|goals?|facts?"
    r"|requires|requirements?|adds?|deletes?|removes?|thought|observation|description)\W*+$"
)
# Beside a step, these change how often it is taken or whether it is.
DOUBT = re.compile(
    r"[(\[,:\u2013\u2014-]\W*+(?:or|twice|repeat|optional|skip|omit|oops|wait\W++no|x[0-9]"
    r"|[0-9]++ ?(?:x|times)|not (?:needed|possible)"
    r"|(?:do not|don't|never) (?:do|use|run|execute|perform))\b"
    r"|[\xd7\u274c\u2717]|\?\?|(?<=\))\?"
)
PROHIBITION = re.compile(r"\b(?:not|don't|never|skip|avoid|omit)\b")
WITHDRAWAL = re.compile(r"\bis not (?:possible|needed|allowed|correct)\b(?!.*\bbut\b)")

LONGEST_VERB = 5  # words
