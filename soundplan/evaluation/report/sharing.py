"""The problems that cells share. Rates on different problems say nothing about which is better."""

from collections.abc import Iterable, Sequence
from itertools import combinations, pairwise
from math import fsum

from soundplan.evaluation.report.cells import Cell
from soundplan.evaluation.report.pooling import ProblemKey
from soundplan.evaluation.statistics import Score

DIFFERENT = "The cells have different problems, so their own rates and costs cannot be compared."


def asked_in_all(cells: Sequence[Cell]) -> set[ProblemKey]:
    shared = set(cells[0].results)
    for one, other in pairwise(sorted(cells, key=lambda cell: cell.naming)):
        shared = {key for key in shared if _in_both(key, one, other)}
    return shared


def judged_in_all(cells: Sequence[Cell]) -> set[ProblemKey]:
    return {k for k in asked_in_all(cells) if all(c.results[k].score.samples for c in cells)}


def differ(cells: Iterable[Cell]) -> bool:
    """Whether their rates are over different problems."""
    rated = [cell for cell in cells if cell.total]
    return len(rated) > 1 and len(judged_in_all(rated)) < max(cell.problems for cell in rated)


def caution_of(*groups: Iterable[Cell]) -> str:
    """What to say wherever the cells of each group stand side by side."""
    return DIFFERENT if any(map(differ, groups)) else ""


def shared_scores(cells: Sequence[Cell]) -> dict[tuple[int, ...], Score]:
    """By `Cell.cells`, each score on the problems that all cells of its naming have judged.

    It has nothing for a naming whose cells have the same problems, or none in common.
    """
    found = {}
    for naming in {cell.naming for cell in cells}:
        own = [cell for cell in cells if cell.naming == naming and cell.total]
        if differ(own) and (shared := judged_in_all(own)):
            for cell in own:
                scores = (cell.results[key].score for key in shared)
                found[cell.cells] = Score(*map(sum, zip(*scores, strict=True)))
    return found


def merits_of(cells: Sequence[Cell]) -> list[float]:
    """The better a cell, the higher. Unjudged trials count as failed, so that they lift none.

    Where problems differ, each pair meets on those that it shares, and merit is wins less losses.
    """
    if len(asked_in_all(cells)) == max(len(cell.results) for cell in cells):
        return [cell.rate_range[0] for cell in cells]
    merits = [0.0] * len(cells)
    lows = [{key: result.extremes[0] for key, result in c.results.items()} for c in cells]
    for i, j in combinations(range(len(cells)), 2):
        shared = asked_in_all([cells[i], cells[j]])
        lead = round(fsum(lows[i][key] - lows[j][key] for key in shared), 9)
        merits[i] += (lead > 0) - (lead < 0)
        merits[j] -= (lead > 0) - (lead < 0)
    return merits


def _in_both(key: ProblemKey, one: Cell, other: Cell) -> bool:
    """Answers from elsewhere may come with texts in other names, and then a name must do."""
    if key not in one.results or key not in other.results:
        return False
    (domain, problem), (other_domain, other_problem) = (c.results[key].texts for c in (one, other))
    if problem == other_problem:
        return True
    imported = "answers" in one.settings and "answers" in other.settings
    return imported and (domain != other_domain or one.naming != other.naming)
