"""Groups of facts that the actions keep in balance, such as all the places where one block can be.

They are found from the schemas alone, as in Helmert's "Concise finite-domain representations for
PDDL planning tasks". A group is a good guess and no proof: two parameters may name one object.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import permutations
from typing import NamedTuple

from soundplan.pddl.formulas import Atom, Fact, Formula, Not
from soundplan.pddl.task import Action, Domain, Task, memoised
from soundplan.pddl.trees import branches, required

_MOST_CANDIDATES = 500
_MOST_WORK = 200_000  # atoms that are weighed in the search for conserved groups

Key = tuple[str, ...]


class Member(NamedTuple):
    """A predicate of a group. Facts that have the same objects at `places` are counted together."""

    predicate: str
    places: tuple[int, ...]


Group = frozenset[Member]


class Exchange(NamedTuple):
    """Atoms that an effect makes true and false together."""

    gained: Sequence[Atom]
    lost: Sequence[Atom]


@memoised
def balanced_groups(domain: Domain) -> list[Group]:
    """Those in which no action adds a fact without deleting another that it requires."""
    exchanges = [exchange for action in domain.actions for exchange in _sure_exchanges(action)]
    adding = by_predicate(exchange.gained for exchange in exchanges)
    candidates, found = _seeds(domain), []
    for number, group in enumerate(candidates):
        if number == _MOST_CANDIDATES:
            break
        gains = (
            (key, exchange.lost)
            for exchange in map(exchanges.__getitem__, touching(group, adding))
            for key, change in imbalance(group, exchange).items()
            if change > 0
        )
        if gain := next(gains, None):
            if len(candidates) < _MOST_CANDIDATES:
                candidates += [one for one in _widened(group, *gain) if one not in candidates]
        else:
            found.append(group)
    return found


def _sure_exchanges(action: Action) -> Iterator[Exchange]:
    """What each effect may add, and the required facts that the action then surely uses up."""
    spent: list[Atom] = []
    always = _atoms_required(action.precondition)
    for number, branch in enumerate(branches(action.effect)):
        held, leaves = always | _atoms_required(branch.condition), set(branch.leaves)
        added = [leaf for leaf in branch.leaves if isinstance(leaf, Atom) and leaf not in held]
        used = [atom for atom in held if Not(atom) in leaves and atom not in leaves]
        spent = spent if number else used
        if added:
            yield Exchange(added, [*dict.fromkeys([*spent, *used])])


def _atoms_required(condition: Formula) -> dict[Atom, None]:
    return {part: None for part, sign in required(condition) if sign and isinstance(part, Atom)}


def conserved_groups(
    domain: Domain, exchanges: Sequence[Exchange]
) -> Iterator[tuple[Group, int | None]]:
    """Those whose counts no exchange alters, or just one, which is then given by its number."""
    changing = by_predicate((*gained, *lost) for gained, lost in exchanges)
    candidates = _seeds(domain)
    seen, work = set(candidates), 0
    for group in candidates:
        upsets = []
        for number in touching(group, changing):
            gained, lost = exchange = exchanges[number]
            if (work := work + len(gained) + len(lost)) > _MOST_WORK:
                return
            if changes := imbalance(group, exchange):
                upsets.append(number)
                key, change = next(iter(changes.items()))
                wider = [*_widened(group, key, lost if change > 0 else gained)]
                work += len(wider) * len(group)
                candidates += [one for one in wider if one not in seen]
                seen.update(wider)
                if upsets[1:]:  # one of these two must be mended
                    break
        else:
            yield group, next(iter(upsets), None)


def imbalance(group: Group, exchange: Exchange) -> dict[Key, int]:
    """Each key of `group` whose count `exchange` alters, and by how much."""
    changes = Counter(keys_of(group, exchange.gained))
    changes.subtract(keys_of(group, exchange.lost))
    return {key: change for key, change in changes.items() if change}


def exclusive_sets(task: Task, facts: Iterable[Fact]) -> list[list[Fact]]:
    """`facts` by balanced group and key, wherever no two of them hold at the start."""
    sets = defaultdict[tuple[Group, Key], list[Fact]](list)
    members = defaultdict(list)
    for group in balanced_groups(task.domain):
        for predicate, places in group:
            members[predicate].append((group, places))
    for fact in facts:
        for group, places in members[fact[0]]:
            sets[group, tuple([fact[place + 1] for place in places])].append(fact)
    start = set(task.problem.facts)
    return [some for some in sets.values() if len(start.intersection(some)) <= 1]


def keys_of(group: Group, atoms: Iterable[Atom]) -> list[Key]:
    """The key of each atom that is in `group`."""
    places = dict(group)
    inside = [atom for atom in atoms if atom.predicate in places]
    return [tuple(atom.terms[place] for place in places[atom.predicate]) for atom in inside]


def by_predicate(lists: Iterable[Iterable[Atom]]) -> dict[str, set[int]]:
    """For each predicate, the numbers of the lists that have an atom of it."""
    index = defaultdict(set)
    for number, atoms in enumerate(lists):
        for atom in atoms:
            index[atom.predicate].add(number)
    return index


def touching(group: Group, index: dict[str, set[int]]) -> list[int]:
    return sorted(set().union(*(index.get(predicate, ()) for predicate, _ in group)))


def _seeds(domain: Domain) -> list[Group]:
    fixed = domain.static | domain.derived
    return [
        frozenset({Member(name, tuple(n for n in range(len(parameters)) if n != counted))})
        for name, parameters in domain.predicates
        if name not in fixed
        for counted in range(len(parameters) + 1)
    ]


def _widened(group: Group, key: Key, used: Sequence[Atom]) -> Iterator[Group]:
    """`group` with one more predicate, by which one of `used` makes up for a change at `key`."""
    for atom in used:
        if atom.predicate not in dict(group) and len(atom.terms) - len(key) in (0, 1):
            fitting = [n for n, term in enumerate(atom.terms) if term in key]
            for places in permutations(fitting, len(key)) if len(key) < 6 else ():
                if tuple(atom.terms[place] for place in places) == key:
                    yield group | {Member(atom.predicate, places)}
