"""Taking problems evenly from several sizes and lengths."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from random import Random
from typing import TypeVar

from soundplan.domains.generation.drafts import Draft, Stream

T = TypeVar("T")


def spread(
    streams: Mapping[int | None, Stream], lengths: Sequence[int | None]
) -> Iterator[tuple[int | None, Draft]]:
    """Drafts with their sizes, each of the length that has fewest so far and then of such a size.

    Where a pair of the two runs dry, the others make up for it.
    """
    sources = {
        length: {size: streams[size](length) for size in _ends_first([*streams])}
        for length in _ends_first(lengths)
    }
    by_length, by_size, by_both = Counter[object](), Counter[object](), Counter[object]()
    while sources:
        length = min(sources, key=by_length.__getitem__)
        size = min(sources[length], key=lambda size: (by_size[size], by_both[size, length]))
        if draft := next(sources[length][size], None):
            by_length[length] += 1
            by_size[size] += 1
            by_both[size, length] += 1
            yield size, draft
        else:
            del sources[length][size]
            if not sources[length]:
                del sources[length]


def mingled(parts: Sequence[tuple[float, Iterator[T]]], random: Random) -> Iterator[T]:
    """Items of each part in its share, however many are taken, until the part that is due runs dry.

    Each comes at a random place in its turn, so that a problem's number does not tell its part.
    """
    due = [(random.random() / share, 0, n) for n, (share, _) in enumerate(parts)]
    while True:
        _, turn, n = min(due)
        share, items = parts[n]
        if (item := next(items, None)) is None:
            return
        yield item
        due[n] = (turn + 1 + random.random()) / share, turn + 1, n


def _ends_first(values: Sequence[int | None]) -> list[int | None]:
    """The two ends, and then the middle of each gap, so that even a few cover the range."""
    order, gaps = [0, len(values) - 1], [(0, len(values) - 1)]
    for low, high in gaps:
        if high - low > 1:
            order.append(middle := (low + high) // 2)
            gaps += [(low, middle), (middle, high)]
    return [values[place] for place in dict.fromkeys(order)]
