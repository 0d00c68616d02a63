"""Options with several values each, multiplied out."""

from collections.abc import Iterable
from itertools import product
from typing import Any

from soundplan.pddl.errors import InputError
from soundplan.questions.options import Options

REPEATABLE = ("question", "form", "shots", "feedback", "seed")


def option_grid(**options: Any) -> list[Options]:
    """Every combination, in the order given. Each of `REPEATABLE` is one value, or several."""
    axes = {name: _values(name, value) for name, value in options.items()}
    grid = (Options(**dict(zip(axes, values, strict=True))) for values in product(*axes.values()))
    return list(dict.fromkeys(grid))


def _values(name: str, value: Any) -> list[Any]:
    if isinstance(value, str) or not isinstance(value, Iterable):
        return [value]
    if name not in REPEATABLE:
        raise InputError(f"{name} takes one value; only {', '.join(REPEATABLE)} take several")
    if not (values := list(value)):
        raise InputError(f"{name} needs at least one value")
    return values
