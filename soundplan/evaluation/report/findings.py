"""The sentences at the top of a page. They name a winner only where paired data support it."""

from collections.abc import Iterator, Sequence
from itertools import chain
from statistics import fmean
from typing import NamedTuple

from soundplan.evaluation.report import numbers
from soundplan.evaluation.report.cells import Cell
from soundplan.evaluation.report.overview import Ranking, Standing
from soundplan.evaluation.report.sharing import asked_in_all, differ, judged_in_all, merits_of
from soundplan.evaluation.report.table import one_line
from soundplan.evaluation.trials import ORIGINAL
from soundplan.modulo.baselines import PREFIX

_MOST_GAPS_SAID = 3
_SIGNIFICANT = 0.05
_ON_DIFFERENT = " These figures are on different problems."


class _Entrant(NamedTuple):
    label: str
    cell: Cell

    @property
    def rate(self) -> str:
        return one_line(numbers.rate_of(self.cell, numbers.count_of(self.cell)))


def findings_of(ranking: Ranking) -> list[str]:
    """Sentences on which model is best, what renaming takes from it, and which is cheapest."""
    models = [s for s in ranking.standings if not s.label.startswith(PREFIX)]
    standings = models or ranking.standings
    leaders = (_leader(ranking, standings, naming) for naming in ranking.namings)
    others = (said(ranking, standings) for said in (_losses, _horizons, _cheapest))
    return [*filter(None, leaders), *chain(*others)]


def _entrants(standings: Sequence[Standing], naming: str) -> list[_Entrant]:
    return [_Entrant(s.label, c) for s in standings if (c := s.cells.get(naming)) and c.total]


def _leader(ranking: Ranking, standings: Sequence[Standing], naming: str) -> str:
    if not (entrants := _entrants(standings, naming)):
        return ""
    merits = merits_of(cells := [entrant.cell for entrant in entrants])
    best, *rest = (entrants[n] for n in sorted(range(len(cells)), key=lambda n: -merits[n]))
    start = f"With {naming} names,"
    if not rest:
        return f"{start} {best.label} solves {best.rate}."
    if not any(cell.solved for cell in cells):
        return f"{start} no judged trial is solved."
    rivals = [entrant for entrant in rest if entrant.cell.model != best.cell.model] or rest
    doubts = {entrant.label: _doubt(ranking, best.cell, entrant.cell) for entrant in rest}
    rival = next((entrant for entrant in rivals if doubts[entrant.label]), rivals[0])
    if doubts[rival.label]:
        claim = f"there is no clear winner: {best.label} solves {best.rate}, and {rival.label}"
    else:
        place = "ahead of every other model" if any(doubts.values()) else "best"
        claim = f"{best.label} is {place}, at {best.rate}; next is {rival.label}, at"
    others = "Other cells have different problems." if differ(cells) else ""
    parts = f"{start} {claim} {rival.rate}.", _on_shared(best, rival) or others, doubts[rival.label]
    return " ".join(filter(None, parts))


def _lead(one: Cell, other: Cell) -> float:
    scores = ((one.results[k].score, other.results[k].score) for k in judged_in_all([one, other]))
    return round(fmean(a.solved / a.samples - b.solved / b.samples for a, b in scores), 9)


def _on_shared(one: _Entrant, other: _Entrant) -> str:
    if not differ(cells := [one.cell, other.cell]) or not (shared := judged_in_all(cells)):
        return ""
    lead = _lead(*cells)
    ahead = f"{(one if lead > 0 else other).label} leads by {abs(100 * lead):.1f} points"
    result = ahead if lead else "they are level"
    return f"They have different problems, and on the {len(shared):,} in common {result}."


def _doubt(ranking: Ranking, best: Cell, rival: Cell) -> str:
    """Why `best` is not shown to be the better of the two, or nothing if it is."""
    if not judged_in_all(pair := [best, rival]):
        return "They have different problems, and none in common."
    ends = [(best.results[k].extremes, rival.results[k].extremes) for k in asked_in_all(pair)]
    least, most = (round(fmean(a[n] - b[1 - n] for a, b in ends), 9) for n in (0, 1))
    if least < most and least <= 0 <= most:
        return "The unjudged trials could change that order."
    if (lead := _lead(best, rival)) <= 0 or least <= 0:
        return "No cell leads all others." if lead else "Neither is ahead."
    if comparison := ranking.between(best, rival):
        chance = f"That lead may be chance (Holm p {numbers.p_value(comparison.p_holm)})."
        return chance if comparison.p_holm >= _SIGNIFICANT else ""
    if differ(pair) or best.interval[0] <= rival.interval[1]:
        return "They differ in more than one thing, so that lead was not tested."
    return ""


def _losses(ranking: Ranking, standings: Sequence[Standing]) -> Iterator[str]:
    for naming in ranking.namings:
        having = [standing for standing in standings if ranking.gap(standing, naming)]
        chosen = _each_model_once(having, naming)[:_MOST_GAPS_SAID]
        said = "; ".join(f"{s.label} {_change(ranking, s, naming)}" for s in chosen)
        more = "; the table has the rest" if len(having) > len(chosen) else ""
        mixed = len(chosen) > 1 and differ(s.cells[n] for s in chosen for n in (ORIGINAL, naming))
        if said:
            yield f"From original to {naming} names, {said}{more}.{_ON_DIFFERENT * mixed}"


def _each_model_once(standings: list[Standing], naming: str) -> list[Standing]:
    """The first of each model, unless all are of one."""
    firsts: dict[str, Standing] = {}
    for standing in standings:
        firsts.setdefault(standing.cells[naming].model, standing)
    return list(firsts.values()) if len(firsts) > 1 else standings


def _change(ranking: Ranking, standing: Standing, naming: str) -> str:
    gap = ranking.gap(standing, naming)
    assert gap
    size = f"{abs(100 * gap.difference):.1f} points"
    words = f"{'loses' if gap.difference < 0 else 'gains'} {size}" if gap.difference else "is level"
    shared = numbers.shared_of(gap, standing.cells[ORIGINAL], standing.cells[naming])
    _, *details = numbers.difference_of(gap, *shared).split("\n")
    return one_line("\n".join([words, *details]))


def _horizons(ranking: Ranking, standings: Sequence[Standing]) -> Iterator[str]:
    for naming in ranking.namings:
        entrants = _entrants(standings, naming)
        if fitted := [entrant for entrant in entrants if entrant.cell.horizon][:_MOST_GAPS_SAID]:
            said = "; ".join(f"{numbers.horizon_of(e.cell)} for {e.label}" for e in fitted)
            more = "; the table has the rest" if len(entrants) > len(fitted) else ""
            cut = " Replies that were cut off are left out." * any(e.cell.cut_off for e in fitted)
            caution = _ON_DIFFERENT * differ(entrant.cell for entrant in fitted)
            yield f"With {naming} names, the horizon is {said}{more}.{cut}{caution}"


def _cheapest(ranking: Ranking, standings: Sequence[Standing]) -> Iterator[str]:
    for naming in ranking.namings:
        priced = [e for e in _entrants(standings, naming) if e.cell.dollars_per_solved is not None]
        if known := [(entrant.cell.dollars_per_solved or 0, entrant.label) for entrant in priced]:
            (low, cheap), (high, dear) = min(known), max(known)
            upper = f", and up to {numbers.dollars(high)} with {dear}" if high > low else ""
            costs = f"{numbers.dollars(low)} with {cheap}{upper}"
            caution = _ON_DIFFERENT * differ(entrant.cell for entrant in priced)
            yield f"With {naming} names, a solved problem costs {costs}.{caution}"
