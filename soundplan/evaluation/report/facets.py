"""What tells cells apart: their four names and their settings, and words for the differences."""

import json
from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from typing import Any, Protocol

from soundplan.evaluation.store.reader import CellTrials
from soundplan.evaluation.trials import key_of
from soundplan.wording import shorten

Facets = Mapping[str, Any]

NAMES = ("suite", "naming", "model", "strategy")
PLAN = "plan"
"""The question of a cell whose settings name none."""

FROM_THE_START = (PLAN, "optimal", "shorten")
"""The questions whose answer is a plan from the problem's own initial state."""

OF_SUITE = frozenset({"domain", "phrasing"})
OF_MODEL = frozenset({"endpoint", "served_as", "code", "planner"})
OF_NAMING = frozenset({"sentences"})
OF_QUESTION = frozenset({"edition"})
INCIDENTAL = OF_SUITE | OF_MODEL | OF_NAMING | {"file"}
"""Settings that come with a name, so that a label need not repeat them."""

_MOST_NAMED = 3
_WIDTH = 40
_ABSENT = {"question": PLAN}


class Named(Protocol):
    """A cell, or its trials."""

    @property
    def settings(self) -> Mapping[str, Any]: ...


def facets_of(cell: Named) -> dict[str, Any]:
    return {**cell.settings, **{name: getattr(cell, name) for name in NAMES}}


def differing(some: Sequence[Facets]) -> list[str]:
    """The facets in which not all agree: the names first, then the settings."""
    keys = [*NAMES, *sorted({key for facets in some for key in facets}.difference(NAMES))]
    return [key for key in keys if any(facets.get(key) != some[0].get(key) for facets in some)]


def labels_of(some: Sequence[Facets], without: Container[str] = ()) -> list[str]:
    """For each, the facets that tell it from the others."""
    keys = [key for key in differing(some) if key not in without and key not in INCIDENTAL]
    keys.sort(key=lambda key: key == "naming")
    return [" · ".join(_said(key, facets) for key in keys if key in facets) for facets in some]


def shown(key: str, facets: Facets) -> str:
    """A facet's value, short enough for a table."""
    value = facets.get(key, _ABSENT.get(key))
    if key in NAMES or value is None:
        return value or "default"
    text = " ".join(value.split()) if isinstance(value, str) else json.dumps(value)
    # Two long values may begin alike.
    return text if len(text) <= _WIDTH else f"{shorten(text, _WIDTH - 7)}[{key_of(value)[:5]}]"


def variants_of(groups: Sequence[CellTrials]) -> list[str]:
    """For each cell, how it differs from those with the same four names."""
    namesakes: defaultdict[tuple[str, ...], list[CellTrials]] = defaultdict(list)
    for group in groups:
        namesakes[_names(group)].append(group)
    keys = {names: _telling([g.settings for g in some]) for names, some in namesakes.items()}
    return [_variant(group, namesakes[_names(group)], keys[_names(group)]) for group in groups]


def _telling(some: Sequence[Facets]) -> list[str]:
    """A setting tells nothing where another tells the same.

    Only English has sentences. A question that asks for PDDL is always in English, and the question
    domain alone has a description in its phrasing. Each question has its own edition.
    """
    english = [settings for settings in some if settings.get("form") == "english"]
    implied = OF_NAMING.difference(differing(english))
    for key, kinds in (("form", ("problem", "domain")), ("phrasing", ("domain",))):
        inside = [settings for settings in some if settings.get("question") in kinds]
        outside = [settings for settings in some if settings.get("question") not in kinds]
        implied |= {key}.difference(differing(inside), differing(outside))
    editions = {(settings.get("question"), settings.get("edition")) for settings in some}
    if len(editions) == len(dict(editions)):
        implied |= OF_QUESTION
    return [key for key in differing(some) if key not in implied]


def _names(group: CellTrials) -> tuple[str, ...]:
    return group.suite, group.naming, group.model, group.strategy


def _said(key: str, facets: Facets) -> str:
    return shown(key, facets) if key in NAMES else f"{key}={shown(key, facets)}"


def _variant(group: CellTrials, namesakes: Sequence[CellTrials], keys: Sequence[str]) -> str:
    if "question" in group.settings and "question" not in keys:
        keys = ["question", *keys]
    parts = [_said(key, group.settings) for key in keys]
    editions = [other for other in namesakes if other.settings == group.settings]
    if len(editions) > 1:
        place = next(n for n, other in enumerate(editions) if other is group)
        change = f": {_change(editions[place - 1], group)}" if place else ""
        parts.append(f"problems v{place + 1}{change}")
    return ", ".join(parts)


def _change(before: CellTrials, after: CellTrials) -> str:
    changed = [n for n, m in after.members.items() if before.members.get(n, m).id != m.id]
    edited = [name for name in changed if before.members[name].text != after.members[name].text]
    names = edited or changed
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    what = "text" if edited else "examples" if after.settings.get("shots") else "questions"
    return f"other {what} in {', '.join(names[:_MOST_NAMED])}{more}"
