"""Bulk grading, experiments, their store, and the statistics of a report."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from soundplan.evaluation.experiment import evaluate
    from soundplan.evaluation.horizon.search import find_horizon
    from soundplan.evaluation.report.summary import Report, read_report

__all__ = ["Report", "evaluate", "find_horizon", "read_report"]


def __getattr__(name: str) -> Any:
    # On first use, so that grading does not pay for importing the loop and the planner.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    home = {"evaluate": "experiment", "find_horizon": "horizon.search"}.get(name, "report.summary")
    return getattr(import_module(f"{__name__}.{home}"), name)
