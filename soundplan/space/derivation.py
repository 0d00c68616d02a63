"""The derived facts of a state, as further bits."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from soundplan.semantics.world import World
from soundplan.space.grounding.ground import Condition, literal_masks
from soundplan.space.matching import Check, Matcher, rest_of


class Stratum:
    """Ground rules, of which none negates what another derives."""

    def __init__(self, rules: Sequence[tuple[int, Condition]], rank: Sequence[float]) -> None:
        items = [(head, 1 << head, rest_of(body)) for head, body in rules]
        heads = {head for head, _ in rules}
        self._readers: dict[int, list[tuple[int, int, int, int, Check | None]]] = defaultdict(list)
        for (_, body), item in zip(rules, items, strict=True):
            for atom in heads.intersection(_needed(body)):
                self._readers[atom].append((*literal_masks(body), *item))
        first = [number for number, (_, body) in enumerate(rules) if heads.isdisjoint(body.needs)]
        self._first = Matcher([rules[n][1] for n in first], lambda n: items[first[n]], rank)

    def derive(self, bits: int, world: World) -> int:
        """`bits` with all that follows. A rule is retried only when what it reads comes true."""
        new, readers = [], self._readers.get
        for head, bit, rest in self._first.matching(bits):
            if not bits & bit and (not rest or rest(bits, world)):
                bits |= bit
                new.append(head)
        for atom in new:
            for mask, wanted, head, bit, rest in readers(atom, ()):
                if bits & mask == wanted and not bits & bit and (not rest or rest(bits, world)):
                    bits |= bit
                    new.append(head)
        return bits


def _needed(condition: Condition) -> Iterator[int]:
    yield from condition.needs
    for choice in condition.choices:
        for option in choice:
            yield from _needed(option)
