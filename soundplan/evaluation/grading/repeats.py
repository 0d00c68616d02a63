"""Which of a file's answers a store has already, and which only read the same as stored ones.

Two runs of a model often give one id the same text, and right answers are alike more often than
wrong ones. So to pass over every repeated answer would bias a rate. Files are compared whole: one
continues an earlier file if nothing in the two conflicts, and is otherwise another run.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple


class Sample(NamedTuple):
    """Digests: of the problem with the record's id, and of the text, unless the request failed."""

    name: str
    text: str | None


class StoredSample(NamedTuple):
    """`source` numbers the file that it came from, and is None in an older store."""

    key: str
    source: int | None
    sample: Sample


def counterparts(
    samples: Sequence[Sample], stored: Iterable[StoredSample], taken: set[str]
) -> list[StoredSample | None]:
    """For each sample of a file, the stored one that it is, or whose failure it makes up for.

    `taken` has the keys that other files of this command stand for, and gets those of this one.
    """
    sources: defaultdict[int | None, list[StoredSample]] = defaultdict(list)
    for each in stored:
        sources[each.source].append(each)
    own = Counter(samples)
    held = {source: Counter(each.sample for each in some) for source, some in sources.items()}
    continued = [source for source in held if source is None or not _conflict(own, held[source])]
    continued.sort(key=lambda source: (source is None, -(own & held[source]).total()))
    free: defaultdict[Sample | str, list[StoredSample]] = defaultdict(list)
    for each in reversed([each for source in continued for each in sources[source]]):
        free[each.sample].append(each)
        free[each.sample.name].append(each)

    def take(wanted: Sample | str) -> StoredSample | None:
        while free[wanted]:
            if (each := free[wanted].pop()).key not in taken:
                taken.add(each.key)
                return each
        return None

    found = [take(sample) for sample in samples]
    # The output of a retry answers what had failed, and lacks what had been answered.
    return [
        same or take(Sample(name, None) if text else name)
        for same, (name, text) in zip(found, samples, strict=True)
    ]


def _conflict(new: Counter[Sample], old: Counter[Sample]) -> bool:
    """Whether an id has lost an answer, and gained more than its failures left room for."""
    lost = {name for name, text in old - new if text}
    gained = Counter(name for name, text in (new - old).elements() if text)
    return any(gained[name] > old[Sample(name, None)] for name in lost)
