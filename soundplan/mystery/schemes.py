"""Choosing the new names."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from random import Random

from soundplan.mystery.classic import DOMAIN_NAME, classic_names
from soundplan.mystery.renaming import Renaming
from soundplan.mystery.tree import KINDS, names_in
from soundplan.mystery.words import NOUNS, VERBS
from soundplan.pddl.errors import InputError
from soundplan.pddl.task import Task
from soundplan.wording import quote

SCHEMES = ("classic", "deceptive", "random", "swap")
Names = dict[str, dict[str, str]]


def make_renaming(tasks: Sequence[Task], scheme: str, seed: int = 0) -> Renaming:
    """One renaming for tasks that share a domain. The same input always gives the same one."""
    if scheme not in SCHEMES:
        raise InputError(f"no scheme is named {quote(scheme)}; choose from {', '.join(SCHEMES)}")
    originals = names_in(tasks)
    domain = tasks[0].domain
    if scheme == "swap":
        names = _swapped(originals, {*dict(domain.constants), *domain.borrowed}, seed)
    elif scheme == "classic":
        fixed = {**classic_names(domain), "domains": {domain.name: DOMAIN_NAME}}
        names = _fresh(originals, _numbered, seed, fixed)
    else:
        names = _fresh(originals, _english if scheme == "deceptive" else _meaningless, seed, {})
    return Renaming(scheme, seed, {kind: names[kind] for kind in KINDS})


def _fresh(
    originals: dict[str, list[str]],
    supply: Callable[[str, Random], Iterator[str]],
    seed: int,
    fixed: Names,
) -> Names:
    """Names that are all different, and none an original name or a part of one."""
    spelt = [name.lstrip("?") for names in originals.values() for name in names]
    taken = {*spelt, *(part for name in spelt for part in re.split(r"[-_]", name))}
    taken.update(new for names in fixed.values() for new in names.values())
    chosen: Names = {}
    # Objects and problems go last, so that a domain looks the same whichever problem it is with.
    for kind in sorted(KINDS, key=lambda kind: kind in ("objects", "problems")):
        rng = Random(f"{seed} {kind}")
        chosen[kind] = dict(fixed.get(kind, {}))
        waiting = [name for name in originals[kind] if name not in chosen[kind]]
        words = (word for word in supply(kind, rng) if word not in taken)
        for name in waiting:
            taken.add(word := next(words))
            chosen[kind][name] = f"?{word}" if kind == "variables" else word
    return chosen


def _english(kind: str, rng: Random) -> Iterator[str]:
    words = VERBS if kind == "actions" else NOUNS
    for lap in count(1):
        yield from (f"{word}{lap}" if lap > 1 else word for word in rng.sample(words, len(words)))


def _meaningless(kind: str, rng: Random) -> Iterator[str]:
    # Without vowels, no string is a keyword or reads as a word.
    while True:
        yield "".join(rng.choices("bcdfghjkmnpqrstvwxz", k=5) + rng.choices("23456789", k=2))


def _numbered(kind: str, rng: Random) -> Iterator[str]:
    stem = {"objects": "o", "variables": "v", "types": "sort"}.get(kind, "mystery")
    return (f"{stem}{number}" for number in count(1))


def _swapped(originals: dict[str, list[str]], constants: set[str], seed: int) -> Names:
    """Each kind's names in a cycle, so that none keeps its meaning unless it is alone."""
    chosen: Names = {}
    for kind, names in originals.items():
        rng = Random(f"{seed} {kind}")
        chosen[kind] = {}
        shared = constants if kind == "objects" else set()
        for group in ([n for n in names if n in shared], [n for n in names if n not in shared]):
            cycle = rng.sample(group, len(group))
            chosen[kind].update(zip(cycle, cycle[1:] + cycle[:1], strict=True))
    return chosen
