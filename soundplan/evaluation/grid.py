"""Options with several values each, multiplied out."""

from collections.abc import Iterable
from dataclasses import asdict
from itertools import product
from typing import Any

from soundplan.pddl.errors import InputError
from soundplan.questions.options import Options
from soundplan.questions.posing import kind_named, kinds

REPEATABLE = ("question", "form", "shots", "feedback", "seed", "example_kind")
EVERY_KIND = "all"


def option_grid(**options: Any) -> list[Options]:
    """Every combination, in the order given. Each of `REPEATABLE` is one value, or several.

    `EVERY_KIND` leaves out a kind that cannot be asked under the other options.
    """
    axes = {name: _values(name, value) for name, value in options.items()}
    named = [kind for kind in axes.get("question", ()) if kind != EVERY_KIND]
    if EVERY_KIND in axes.get("question", ()):
        axes["question"] = [*kinds(), *named]
    grid = []
    for values in product(*axes.values()):
        one = Options(**dict(zip(axes, values, strict=True)))
        try:
            grid.append(kind_named(one.question).suited(one))
        except InputError:
            if one.question in named:
                raise
    return list(dict.fromkeys(grid))


def _values(name: str, value: Any) -> list[Any]:
    if isinstance(value, str) or not isinstance(value, Iterable):
        return [value]
    if name not in REPEATABLE:
        raise InputError(f"{name} takes one value; only {', '.join(REPEATABLE)} take several")
    if not (values := list(value)):
        raise InputError(f"{name} needs at least one value")
    return values


def grid_settings(grid: Iterable[Options]) -> dict[str, Any]:
    """Each option's value, or the list of its values if it has several."""
    rows = [asdict(options) for options in dict.fromkeys(grid)]
    values = {name: list(dict.fromkeys(row[name] for row in rows)) for name in rows[0]}
    return {name: some if len(some) > 1 else some[0] for name, some in values.items()}
