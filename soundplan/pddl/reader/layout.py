"""The outline that domains and problems share: (define (KIND name) (:section ...) ...)."""

import re
from collections import defaultdict
from collections.abc import Collection

from soundplan.pddl import sexpr
from soundplan.pddl.errors import InputError
from soundplan.pddl.reader.dialects import refuse_dialect
from soundplan.pddl.reader.reporter import Reporter, SkippedGroup, recovering
from soundplan.pddl.reader.slips import parse_mended, with_keywords_detached
from soundplan.pddl.sexpr import Group
from soundplan.pddl.source import Source
from soundplan.wording import did_you_mean, quote

Sections = defaultdict[str, list[Group]]

_REPEATABLE = (":action", ":durative-action", ":process", ":event", ":derived")


def defines(source: Source, kind: str) -> bool:
    """Whether `source` seems to define a `kind`, without reading it."""
    pattern = rf"\(\s*+define\s*+\(\s*+{kind}\b"
    return kind in source.text.lower() and bool(re.search(pattern, sexpr.without_comments(source)))


def read_layout(report: Reporter, kind: str, known: Collection[str]) -> tuple[str, Group, Sections]:
    """The name, the whole and the sections of the one domain or problem in a file."""
    try:
        define, title = _find_definition(report, kind)
        report.shape(title, 2, f"({kind} NAME)")
        name = report.word(title[1], title, f"the {kind}'s name")
    except SkippedGroup:
        raise InputError(*report.errors) from None
    sections: Sections = defaultdict(list)
    for item in define[2:]:
        with recovering:
            section = with_keywords_detached(report, report.group(item, define, "a section"))
            keyword = section.head
            if keyword == ":constraint" and ":condition" in section:
                standard = "(:constraints (always (forall (VARIABLES) CONDITION)))"
                report.fail(
                    f"ENHSP's (:constraint ...) is not supported; write {standard}", section
                )
            if keyword not in known:
                refuse_dialect(report, section)
                hint = did_you_mean(keyword, known) or "; check the parentheses before it"
                report.fail(f"{quote(keyword)} is not a section of a {kind}{hint}", section)
            if sections[keyword] and keyword not in _REPEATABLE:
                report.error(f"a second {keyword} section; join it to the first", section)
            sections[keyword].append(section)
    return name, define, sections


def _find_definition(report: Reporter, kind: str) -> tuple[Group, Group]:
    top = parse_mended(report)
    wanted = f"(define ({kind} NAME) ...)"
    found: dict[str, tuple[Group, Group]] = {}
    stray = []
    for item in top:
        if isinstance(item, Group) and item.head == "in-package":
            continue
        title = item[1] if isinstance(item, Group) and item[:1] == ["define"] and item[1:] else ""
        if isinstance(item, Group) and isinstance(title, Group) and title.head not in found:
            found[title.head] = item, title
        else:
            stray.append(item)
    if stray:
        item = stray[0]
        if isinstance(item, str) and item.startswith("```"):
            message = "a Markdown code fence is not PDDL; remove it"
        elif found and (item is top[-1] or item is not top[0]):
            message = "text after the definition's closing parenthesis; is there a ')' too many?"
        else:
            shown = quote(item if isinstance(item, str) else f"({item.head}")
            message = f"expected {wanted}, found {shown}"
        report.error(message, top, item)
    if kind in found:
        for other in found.keys() - {"domain", "problem"}:
            report.error("expected (domain NAME) or (problem NAME)", found[other][1])
        return found[kind]
    for other, (_, title) in found.items():
        report.fail(f"expected a {kind} here, but this file defines {quote(other)}", title)
    if not stray:
        report.error(f"the file holds no PDDL; expected {wanted}", top)
    raise SkippedGroup
