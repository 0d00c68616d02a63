"""A store's cells and comparisons."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from soundplan.evaluation.report.cells import Cell, cell_of
from soundplan.evaluation.report.comparisons import Comparison, comparisons_of
from soundplan.evaluation.report.tables import as_text, tables_of
from soundplan.evaluation.report.variants import variants_of
from soundplan.evaluation.store.file import reading
from soundplan.evaluation.store.reader import CellTrials, read_groups
from soundplan.pddl.source import PathLike


@dataclass(frozen=True, repr=False)
class Report:
    """A store's figures. `str(report)` is the table that `soundplan report` prints."""

    cells: tuple[Cell, ...]
    comparisons: tuple[Comparison, ...]

    def __repr__(self) -> str:
        return f"<Report of {len(self.cells)} cells>"

    def __str__(self) -> str:
        tables = tables_of(self.cells, self.comparisons)
        return "\n\n".join(map(as_text, tables)) or "The store holds no trials yet."

    def to_json(self) -> dict[str, Any]:
        return {
            "cells": [_cell_json(cell) for cell in self.cells],
            "comparisons": [
                asdict(c) | {"cells": list(c.cells), "interval": _rounded(c.interval)}
                for c in self.comparisons
            ],
        }


def read_report(store: PathLike, seed: int = 0) -> Report:
    """`seed` is that of the bootstrap. The store is only read."""
    with reading(store) as database:
        return summarise(read_groups(database), seed)


def summarise(groups: Sequence[CellTrials], seed: int) -> Report:
    cells = (cell_of(g, v, seed) for g, v in zip(groups, variants_of(groups), strict=True))
    return Report(tuple(cells), tuple(comparisons_of(groups, seed)))


def _cell_json(cell: Cell) -> dict[str, Any]:
    return asdict(cell) | {
        "interval": _rounded(cell.interval),
        "pass_at_k": {str(k): rate for k, rate in cell.pass_at_k.items()},
        "by_length": {str(n): {"solved": s[0], "total": s[1]} for n, s in cell.by_length.items()},
        "by_calls": {str(calls): rate for calls, rate in cell.by_calls.items()},
        "versions": list(cell.versions),
    }


def _rounded(interval: tuple[float, float]) -> list[float]:
    return [round(end, 3) for end in interval]
