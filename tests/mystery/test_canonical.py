from itertools import combinations
from random import Random

import pytest

from soundplan.mystery import canonical


def shuffled(colours, edges, random):
    order = random.sample(range(len(colours)), len(colours))
    moved = [(order.index(a), order.index(b)) for a, b in edges]
    return [colours[vertex] for vertex in order], random.sample(moved, len(moved))


def test_the_way_for_large_graphs_groups_small_ones_as_canonaut_alone_does(monkeypatch):
    random, pairs = Random(0), [*combinations(range(6), 2)]
    graphs = [
        (random.choices("aaaaaaaab", k=6), random.sample(pairs, random.randint(3, 7)))
        for _ in range(600)
    ]
    graphs += [shuffled(*graph, random) for graph in graphs]
    direct = [repr(canonical.canonical_form(*graph)) for graph in graphs]
    monkeypatch.setattr(canonical, "_QUICK", 1)
    refined = [repr(canonical.canonical_form(*graph)) for graph in graphs]
    assert direct[:600] == direct[600:]
    assert len({*direct}) == len({*refined}) == len({*zip(direct, refined, strict=True)}) > 50


@pytest.mark.parametrize("marked", [0, 1, 15 * 31 + 15])
def test_a_large_grid_has_one_form_however_symmetric_it_is(marked):
    edges = [(v, v + 1) for v in range(961) if v % 31 < 30] + [(v, v + 31) for v in range(930)]
    colours, other = (["x" if v == m else "o" for v in range(961)] for m in (marked, marked + 1))
    form = canonical.canonical_form(colours, edges)
    assert canonical.canonical_form(*shuffled(colours, edges, Random(1))) == form
    assert canonical.canonical_form(other, edges) != form
