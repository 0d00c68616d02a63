"""PDDL names for the parts of a problem, whose own may be any text and differ by case alone."""

import re
from collections.abc import Collection, Iterable
from itertools import chain, count
from typing import Any

from soundplan.pddl.errors import InputError
from soundplan.pddl.formulas import NESTING_WORDS, TOTAL_COST, TOTAL_TIME
from soundplan.wording import quote

_SPECIAL_FLUENTS = {*NESTING_WORDS - {"at"}, TOTAL_COST.function, TOTAL_TIME.name, "is-violated"}
_SPECIAL_TYPES = {"object", "number", "either"}


class PddlNames(dict[Any, str]):
    """The PDDL name of each type, fluent and object, and of each schema by its own name."""

    def __init__(self, problem: Any) -> None:
        roots = [kind for kind in problem.user_types if kind.father is None]
        if [root.name for root in roots] == ["object"]:  # only then does it mean PDDL's `object`
            self[roots[0]] = "object"
        self._add(((kind, kind.name) for kind in problem.user_types), _SPECIAL_TYPES)
        self._add(((fluent, fluent.name) for fluent in problem.fluents), _SPECIAL_FLUENTS)
        self._add((one, one.name) for one in problem.all_objects)
        schemas = chain(problem.actions, problem.processes, problem.events)
        self._add((schema.name, schema.name) for schema in schemas)

    def __missing__(self, part: Any) -> str:
        raise InputError(f"{quote(part.name)} is used, but was never added to the problem")

    def _add(self, parts: Iterable[tuple[Any, str]], reserved: Collection[str] = ()) -> None:
        taken = set(reserved)
        # Names that are fit for PDDL go first, so that they are kept.
        for part, name in sorted(parts, key=lambda pair: legal(pair[1]) != pair[1]):
            if part not in self:
                self[part] = fresh(legal(name), taken)
                taken.add(self[part])


def legal(name: str) -> str:
    word = re.sub(r"[^\w-]+", "_", name.lower())
    return word if word[:1].isalpha() else f"x{word}"


def fresh(word: str, taken: Collection[str]) -> str:
    return next(w for w in chain([word], (f"{word}-{n}" for n in count(2))) if w not in taken)
