"""Words for how cells differ when their suite, naming, model and strategy do not."""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from soundplan.evaluation.store.reader import CellTrials
from soundplan.evaluation.trials import key_of
from soundplan.wording import shorten

_MOST_NAMED = 3
_WIDTH = 40


def variants_of(groups: Sequence[CellTrials]) -> list[str]:
    namesakes: defaultdict[tuple[str, ...], list[CellTrials]] = defaultdict(list)
    for group in groups:
        namesakes[_names(group)].append(group)
    return [_variant(group, namesakes[_names(group)]) for group in groups]


def changed_problems(first: CellTrials, second: CellTrials) -> list[str]:
    """Those that both have, with another text or other worked examples."""
    return [n for n, m in second.members.items() if first.members.get(n, m).id != m.id]


def _names(group: CellTrials) -> tuple[str, ...]:
    return group.suite, group.naming, group.model, group.strategy


def _variant(group: CellTrials, namesakes: Sequence[CellTrials]) -> str:
    keys = sorted({key for other in namesakes for key in other.settings})
    parts = [
        f"{key}={_shown(group.settings.get(key))}"
        for key in keys
        if any(other.settings.get(key) != group.settings.get(key) for other in namesakes)
    ]
    editions = [other for other in namesakes if other.settings == group.settings]
    if len(editions) > 1:
        place = next(n for n, other in enumerate(editions) if other is group)
        change = f": {_change(editions[place - 1], group)}" if place else ""
        parts.append(f"problems v{place + 1}{change}")
    return ", ".join(parts)


def _change(before: CellTrials, after: CellTrials) -> str:
    changed = changed_problems(before, after)
    edited = [name for name in changed if before.members[name].text != after.members[name].text]
    names = edited or changed
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    what = "text" if edited else "examples"
    return f"other {what} in {', '.join(names[:_MOST_NAMED])}{more}"


def _shown(value: Any) -> str:
    if value is None:
        return "default"
    text = " ".join(value.split()) if isinstance(value, str) else json.dumps(value)
    # Two long values may begin alike.
    return text if len(text) <= _WIDTH else f"{shorten(text, _WIDTH - 7)}[{key_of(value)[:5]}]"
