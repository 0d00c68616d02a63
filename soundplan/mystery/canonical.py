"""The canonical form of a coloured graph, which two graphs share exactly if they are isomorphic.

The time of canonaut grows as the cube of the vertices. So a large graph's vertices are first told
apart by their neighbours, and canonaut gets only those that are still tied.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

Edges = Sequence[tuple[int, int]]
_Neighbours = Sequence[Sequence[int]]

_QUICK = 500  # vertices that canonaut orders sooner than we could refine them
_MOST_BRANCHES = 8  # the symmetries of a square grid


def canonical_form(colours: Sequence[str], edges: Edges) -> tuple[list[str], Edges]:
    """The colours and the undirected edges, with the vertices numbered canonically."""
    ranks = {colour: rank for rank, colour in enumerate(sorted(set(colours)))}
    cells = [ranks[colour] for colour in colours]
    if len(cells) <= _QUICK:
        return sorted(colours), _renumbered(_order(range(len(cells)), cells, edges), edges)
    neighbours = _neighbours(len(colours), edges)
    order = _large_order(_refined(cells, neighbours, range(len(ranks))), neighbours, edges)
    return [colours[vertex] for vertex in order], _renumbered(order, edges)


def twins(colours: Sequence[str], edges: Edges, check: Callable[[], None]) -> list[int] | None:
    """For each vertex in the first half of a graph, its image in the second, if they are alike.

    No edge may join the halves. Unlike canonaut this can be stopped, by `check` raising.
    """
    ranks = {colour: rank for rank, colour in enumerate(dict.fromkeys(colours))}
    half, neighbours = len(colours) // 2, _neighbours(len(colours), edges)

    def guesses(cells: list[int], vertex: int) -> Iterator[list[int]]:
        for other in range(half, len(cells)):
            if cells[other] == cells[vertex]:
                guess = cells.copy()
                guess[vertex] = guess[other] = new = max(cells) + 1
                yield _refined(guess, neighbours, [new], check)

    stack = [iter([_refined([ranks[c] for c in colours], neighbours, range(len(ranks)), check)])]
    while stack:
        check()
        if (cells := next(stack[-1], None)) is None:
            stack.pop()
        elif sorted(cells[:half]) == sorted(cells[half:]):
            # Alike vertices are first paired in their order, which settles most symmetries at once.
            ours, theirs = (
                sorted(part, key=cells.__getitem__)
                for part in (range(half), range(half, len(cells)))
            )
            images = [image for _, image in sorted(zip(ours, theirs, strict=True))]
            pairs = zip(neighbours[:half], images, strict=True)
            if all({images[v] for v in near} == {*neighbours[image]} for near, image in pairs):
                return images
            stack += [guesses(cells, vertex) for vertex in _tied(cells[:half])[:1]]
    return None


def _neighbours(size: int, edges: Edges) -> _Neighbours:
    found: list[list[int]] = [[] for _ in range(size)]
    for a, b in edges:
        found[a].append(b)
        found[b].append(a)
    return found


def _order(vertices: Iterable[int], cells: Sequence[int], edges: Edges) -> list[int]:
    """`vertices` by their cells, and within a cell as canonaut has them."""
    from canonaut import raw

    # Its result depends on the order in which the colours first appear.
    given = sorted(vertices, key=cells.__getitem__)
    found = raw.canonize(len(given), _renumbered(given, edges), colors=[cells[v] for v in given])
    return sorted((given[place] for place in found.labeling), key=cells.__getitem__)


def _large_order(cells: list[int], neighbours: _Neighbours, edges: Edges) -> list[int]:
    tied = _tied(cells)
    if len(tied) > _QUICK:
        # A mirror symmetry ties nearly all vertices, until any one of them is set apart.
        size, cell = max((size, cell) for cell, size in Counter(cells).items())
        new = max(cells) + 1
        branches = [
            _refined([*cells[:vertex], new, *cells[vertex + 1 :]], neighbours, [new])
            for vertex in tied
            if cells[vertex] == cell and size <= _MOST_BRANCHES
        ]
        if branches and all(2 * len(_tied(branch)) <= len(tied) for branch in branches):
            orders = (_large_order(branch, neighbours, edges) for branch in branches)
            return min(orders, key=lambda order: _form(order, cells, edges))
    places = {vertex: n for n, vertex in enumerate(_order(tied, cells, edges) if tied else ())}
    return sorted(range(len(cells)), key=lambda vertex: (cells[vertex], places.get(vertex, 0)))


def _refined(
    cells: list[int],
    neighbours: _Neighbours,
    changed: Iterable[int],
    check: Callable[[], None] = lambda: None,
) -> list[int]:
    """Splits `cells` until the vertices of each have equally many neighbours in every other."""
    members: dict[int, set[int]] = defaultdict(set)
    for vertex, cell in enumerate(cells):
        members[cell].add(vertex)
    queue = list(changed)
    for splitter in queue:
        check()
        parts: dict[tuple[int, int], list[int]] = defaultdict(list)
        for vertex, count in Counter(u for v in members[splitter] for u in neighbours[v]).items():
            parts[cells[vertex], count].append(vertex)
        for cell, count in sorted(parts, key=lambda key: (len(parts[key]), key)):
            if len(part := parts[cell, count]) < len(members[cell]):
                members[cell].difference_update(part)
                queue.append(new := len(members))
                members[new] = set(part)
                for vertex in part:
                    cells[vertex] = new
    return cells


def _tied(cells: Sequence[int]) -> list[int]:
    sizes = Counter(cells)
    return [vertex for vertex, cell in enumerate(cells) if sizes[cell] > 1]


def _form(order: Sequence[int], cells: Sequence[int], edges: Edges) -> tuple[list[int], Edges]:
    return [cells[vertex] for vertex in order], _renumbered(order, edges)


def _renumbered(order: Sequence[int], edges: Edges) -> list[tuple[int, int]]:
    """The edges among the vertices in `order`, by their places there."""
    places = {vertex: place for place, vertex in enumerate(order)}
    pairs = ((places[a], places[b]) for a, b in edges if a in places and b in places)
    return sorted((a, b) if a < b else (b, a) for a, b in pairs)
