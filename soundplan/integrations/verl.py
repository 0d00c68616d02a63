"""A reward function with the signature that verl calls. It does not import verl."""

from collections.abc import Mapping
from typing import Any

from soundplan.integrations.reward import reward
from soundplan.pddl.errors import InputError
from soundplan.pddl.source import parse_json
from soundplan.questions import GIVEN_FIELDS

__all__ = ["compute_score"]

_COLUMNS = ("domain", "problem", "phrasing", "unsolvable", "question", *GIVEN_FIELDS)


def compute_score(
    data_source: object,
    solution_str: str,
    ground_truth: Mapping[str, Any] | str,
    extra_info: object = None,
    *,
    strict: bool = True,
    **options: Any,
) -> float:
    """The `reward` of one completion, strict by default. `options` are those of `reward`.

    `ground_truth` is a mapping, or its JSON, with the columns that `reward` takes. verl cannot
    leave a sample out, so a broken task raises `InputError`, and an undecided answer earns 0.
    """
    row = (
        parse_json(ground_truth, "ground_truth") if isinstance(ground_truth, str) else ground_truth
    )
    if not isinstance(row, Mapping) or not row.keys() >= {"domain", "problem"}:
        raise InputError("ground_truth must be a mapping, or its JSON, with 'domain' and 'problem'")
    columns: dict[str, Any] = {name: [row[name]] for name in _COLUMNS if name in row}
    columns |= {"strict": strict, **options}
    (score,) = reward([solution_str], **columns)
    # Only with a broken task can an empty reply not be judged.
    if score is None and reward([""], **columns) == [None]:
        raise InputError("the task in ground_truth cannot be judged; the log has the reason")
    return score or 0.0
