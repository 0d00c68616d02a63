"""Slips of typing that have just one reading. Each is mended, with a warning."""

import re

from soundplan.pddl import sexpr
from soundplan.pddl.reader.reporter import Reporter
from soundplan.pddl.sexpr import Group, Item, made_group
from soundplan.wording import quote

# A title may hold anything, and a comma between digits may belong to a number.
_SLIP = (
    r"(?P<title>\(\s*+(?::?domain|problem)\s[^()]*+\))|\?(?P<gap>\s++)(?=\w)|(?<![0-9]),|,(?![0-9])"
)
_GAP = re.compile(r"\?\s")
_WITH_KEYWORDS = (":requirements", ":action", ":durative-action", ":process", ":event")


def parse_mended(report: Reporter) -> Group:
    """The file's s-expressions, with `? x` read as `?x` and commas as spaces."""

    def mend(slip: re.Match[str]) -> str:
        """Text of the same length, so that every offset stays true."""
        if slip["title"]:
            return slip[0]
        advice = "no space after '?'" if slip["gap"] else "spaces between names, not commas"
        report.warn(f"write {advice}", made_group([], slip.start()))
        return f"{slip['gap']}?" if slip["gap"] else " "

    text = sexpr.without_comments(report.source)
    if "," in text or _GAP.search(text):
        text = re.sub(_SLIP, mend, text)
    return sexpr.parse(report.source, text)


def with_keywords_detached(report: Reporter, section: Group) -> Group:
    """Splits a word such as `light:parameters`, as no name can hold a colon."""
    if not section.head.startswith(_WITH_KEYWORDS):
        return section
    items: list[Item] = []
    for item in section:
        if isinstance(item, str) and ":" in item[1:]:
            report.warn(f"write a space before the ':' in {quote(item)}", section, item)
            items += item.replace(":", " :").split()
        else:
            items.append(item)
    return section if len(items) == len(section) else made_group(items, section.offset)
