"""Sentences for a renamed task, so that it loses its words and keeps its grammar."""

import re
from collections.abc import Iterator
from itertools import cycle
from typing import Any

from soundplan.mystery.classic import SENTENCES
from soundplan.mystery.renaming import Renaming
from soundplan.pddl.task import Domain

_LINKS = ("from", "with", "toward", "via", "beneath", "upon", "using", "aboard")
_OWNING = ("has", "bears", "harbours")


def renamed_phrasing(domain: Domain, renaming: Renaming) -> dict[str, Any]:
    """The content of a phrasing.json for `domain`, which is in the new names."""
    names = renaming.names
    own = (name for kind in names.keys() - {"objects", "problems"} for name in names[kind])
    taken = {word for name in own for word in re.split(r"[-_?]", name)}
    links = [word for word in _LINKS if word not in taken] or list(_LINKS)
    has = next((word for word in _OWNING if word not in taken), _OWNING[0])

    def slots(count: int) -> Iterator[str]:
        """Those after a first one, each with a word before it."""
        return (f" {link} {{}}" for link, _ in zip(cycle(links), range(count - 1)))

    def step(name: str, arity: int) -> str:
        return f"{name} {{}}{''.join(slots(arity))}" if arity else name

    def fact(name: str, arity: int) -> str:
        if arity < 2:
            return f"{{}} {has} {name}" if arity else f"there is {name}"
        return f"{{}} is the {name} of {{}}{''.join(slots(arity - 1))}"

    fixed = SENTENCES if renaming.scheme == "classic" else {}
    return {
        "actions": {
            action.name: fixed.get(action.name) or step(*action.key)
            for action in domain.actions
            if domain.actions_by_name[action.name] is action
        },
        "predicates": {
            name: fixed.get(name) or fact(name, len(terms)) for name, terms in domain.predicates
        },
        "objects": {name: f"object {name}" for name in names["objects"].values()},
    }
