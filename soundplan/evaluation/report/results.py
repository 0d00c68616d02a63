"""The figures of a store, from which every table and plot is made."""

from dataclasses import dataclass

from soundplan.evaluation.report.cells import Cell
from soundplan.evaluation.report.comparisons import Comparison


@dataclass(frozen=True, repr=False)
class Results:
    """`pooled` takes cells together over seeds or suites, and `pooled_comparisons` refers to it."""

    cells: tuple[Cell, ...]
    comparisons: tuple[Comparison, ...]
    pooled: tuple[Cell, ...] = ()
    pooled_comparisons: tuple[Comparison, ...] = ()
