"""A store's cells and comparisons."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from soundplan.evaluation.report.cells import Cell, cell_of
from soundplan.evaluation.report.comparisons import Comparison, comparisons_of
from soundplan.evaluation.report.facets import variants_of
from soundplan.evaluation.report.pooling import CellPool, pools_of
from soundplan.evaluation.report.results import Results
from soundplan.evaluation.report.tables import cautions_of, tables_of
from soundplan.evaluation.store.file import reading
from soundplan.evaluation.store.reader import CellTrials, read_groups
from soundplan.pddl.source import PathLike


class Report(Results):
    """A store's figures. `str(report)` is the table that `soundplan report` prints."""

    def __repr__(self) -> str:
        return f"<Report of {len(self.cells)} cells>"

    def __str__(self) -> str:
        parts = [*(table.text() for table in tables_of(self)), *cautions_of(self)]
        return "\n\n".join(parts) or "The store holds no trials yet."

    def to_json(self) -> dict[str, Any]:
        return {
            "cells": [*map(_cell_json, self.cells)],
            "comparisons": [*map(_comparison_json, self.comparisons)],
            "pooled": [*map(_cell_json, self.pooled)],
            "pooled_comparisons": [*map(_comparison_json, self.pooled_comparisons)],
        }


def read_report(store: PathLike, seed: int = 0) -> Report:
    """`seed` is that of the bootstrap. The store is only read."""
    with reading(store) as database:
        return summarise(read_groups(database), seed)


def summarise(groups: Sequence[CellTrials], seed: int) -> Report:
    singles = [CellPool({place: group}) for place, group in enumerate(groups)]
    variants, pools = variants_of(groups), pools_of(groups)
    return Report(
        tuple(cell_of(pool, words, seed) for pool, words in zip(singles, variants, strict=True)),
        tuple(comparisons_of(singles, seed)),
        tuple(cell_of(pool, _shared_variant(pool, variants), seed) for pool in pools),
        tuple(comparisons_of(pools, seed)),
    )


def _shared_variant(pool: CellPool, variants: Sequence[str]) -> str:
    first, *others = (variants[place].split(", ") for place in pool.cells)
    return ", ".join(part for part in first if all(part in other for other in others))


def _cell_json(cell: Cell) -> dict[str, Any]:
    figures = asdict(replace(cell, results={}))
    del figures["results"]
    return figures | {
        "interval": _rounded(cell.interval),
        "pass_at_k": {str(k): rate for k, rate in cell.pass_at_k.items()},
        "by_length": {str(n): {"solved": s[0], "total": s[1]} for n, s in cell.by_length.items()},
        "by_calls": {str(calls): rate for calls, rate in cell.by_calls.items()},
        **{n: [*getattr(cell, n)] for n in ("versions", "rate_range", "wordings", "cells")},
        "pooled_over": [*cell.pooled_over],
        **{
            name: horizon | {"interval": [*horizon["interval"]]}
            for name in ("horizon", "horizon_with_cut_off")
            if (horizon := figures[name])
        },
    }


def _comparison_json(comparison: Comparison) -> dict[str, Any]:
    return asdict(comparison) | {
        "cells": [*comparison.cells],
        "interval": _rounded(comparison.interval),
        "difference_range": [*comparison.difference_range],
    }


def _rounded(interval: tuple[float, float]) -> list[float]:
    return [round(end, 3) for end in interval]
