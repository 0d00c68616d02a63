"""Making up a typed STRIPS domain.

Its facts are the values of a few state variables, such as where each object of some type is. An
action changes one or two of them, if one or two others have the right values.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise, product
from random import Random
from string import ascii_lowercase
from typing import NamedTuple

from soundplan.pddl.formulas import And, Atom, Fact, Not, Typed
from soundplan.pddl.task import Action, Domain, Problem, Signature

_MOST_PARAMETERS = 4


class Variable(NamedTuple):
    """Each object of the type `owner`, or else the world, has one value at a time.

    The value is an object of the type `target`, or else which one of `predicates` holds.
    """

    owner: str | None
    target: str | None
    predicates: tuple[str, ...]


class Invention(NamedTuple):
    domain: Domain
    variables: list[Variable]
    links: dict[tuple[str, ...], str]  # the static predicates, by their types
    counts: dict[str, int]  # of the objects of each type but the first, which has the size

    def problem(self, size: int, rng: Random) -> Problem:
        """A random start, with no goal yet."""
        members = {
            kind: [f"{kind}{n + 1}" for n in range(self.counts.get(kind, size))]
            for kind, _ in self.domain.types
        }
        facts: list[Fact] = []
        for owner, target, predicates in self.variables:
            for owned in product(*([members[owner]] if owner else [])):
                value = [rng.choice(members[target])] if target else []
                facts.append((rng.choice(predicates), *owned, *value))
        for types, predicate in self.links.items():
            facts += [(predicate, *row) for row in _related([members[t] for t in types], rng)]
        objects = tuple(Typed(one, (kind,)) for kind, names in members.items() for one in names)
        return Problem("", self.domain.name, objects, tuple(sorted(facts)))


def invent(rng: Random) -> Invention:
    """A domain that may be of no use: its actions are drawn with no regard for each other."""
    words = _words(rng)
    name, first, *others = (next(words) for _ in range(rng.randint(3, 4)))
    types = [first, *others]

    def variable(owner: str | None, target: str | None) -> Variable:
        phases = 1 if target else rng.choice((2, 2, 3))
        return Variable(owner, target, tuple(next(words) for _ in range(phases)))

    variables = [variable(first, rng.choice([*others, None])), variable(None, rng.choice(types))]
    for kind in others:
        forms = [(kind, None), (kind, rng.choice(types)), (None, kind)]
        variables.append(variable(*rng.choice(forms)))
    if len(variables) == 3 or rng.random() < 0.3:
        variables.append(variable(rng.choice([first, None]), None))
    links: defaultdict[tuple[str, ...], str] = defaultdict(lambda: next(words))
    actions = []
    for one in variables:
        for phase in range(len(one.predicates)):
            while len((schema := _schema(one, phase, variables, rng)).types) > _MOST_PARAMETERS:
                pass
            actions.append(schema.action(next(words), links))
    kinds = {p: [t for t in one[:2] if t] for one in variables for p in one.predicates}
    kinds |= {predicate: [*types] for types, predicate in links.items()}
    domain = Domain(
        name,
        (":strips", ":typing"),
        tuple(map(Typed, types)),
        predicates=tuple(Signature(p, _typed(["?x", "?y"], kinds[p])) for p in sorted(kinds)),
        actions=tuple(sorted(actions, key=lambda action: action.name)),
    )
    return Invention(domain, variables, dict(links), {t: rng.randint(2, 3) for t in others})


class _Schema:
    """An action in the making."""

    def __init__(self, rng: Random) -> None:
        self._rng = rng
        self.types: dict[str, str] = {}  # of the parameters
        self._needs: list[Atom] = []
        self._effects: list[Atom | Not] = []
        self._tied: list[tuple[str, ...]] = []  # parameters that a static predicate must hold of
        self._acted_on: set[str] = set()

    def mention(self, variable: Variable, phase: int, changed: bool) -> None:
        owner, target, predicates = variable
        owned = (self._parameter(owner, 1),) if owner else ()
        value = (self._parameter(target, 1, owned),) if target else ()
        self._needs.append(old := Atom(predicates[phase], owned + value))
        if changed:
            new = (self._parameter(target, 0.7, old.terms),) if target else ()
            if new and not self._effects and self._rng.random() < 0.6:
                self._tied.append(value + new)
            self._effects += [
                Atom(predicates[(phase + 1) % len(predicates)], owned + new),
                Not(old),
            ]
            self._acted_on.update(owned, value, new)

    def action(self, name: str, links: Mapping[tuple[str, ...], str]) -> Action:
        """A parameter that only one condition has would let any object do, so it is tied."""
        tied, uses = [*self._tied], Counter(term for atom in self._needs for term in atom.terms)
        for lone in self.types:
            if uses[lone] == 1 and lone not in self._acted_on:
                tied.append((lone, *sorted(self._acted_on)[:1]))
        needs = self._needs + [Atom(links[tuple(self.types[v] for v in row)], row) for row in tied]
        condition = And(tuple(self._rng.sample(needs, len(needs))))
        return Action(
            name, _typed(self.types, self.types.values()), condition, And((*self._effects,))
        )

    def _parameter(self, kind: str, reuse: float, but: tuple[str, ...] = ()) -> str:
        known = [name for name in self.types if self.types[name] == kind and name not in but]
        if known and self._rng.random() < reuse:
            return self._rng.choice(known)
        self.types[name := f"?{ascii_lowercase[len(self.types)]}"] = kind
        return name


def _schema(main: Variable, phase: int, variables: list[Variable], rng: Random) -> _Schema:
    schema = _Schema(rng)
    schema.mention(main, phase, changed=True)
    for other in rng.sample([one for one in variables if one != main], rng.choice((1, 1, 2))):
        schema.mention(other, rng.randrange(len(other.predicates)), changed=rng.random() < 0.3)
    return schema


def _related(columns: list[list[str]], rng: Random) -> set[tuple[str, ...]]:
    """A sparse relation that leaves no object stuck: a ring, or a partner for each."""
    first, *rest = columns
    if not rest:
        return {(one,) for one in rng.sample(first, (len(first) + 1) // 2)}
    if rest == [first]:
        ring = rng.sample(first, len(first))
        pairs = [*pairwise([*ring, ring[0]])]
    else:
        pairs = [(rng.choice(first), other) for other in rest[0]]
    spare = [(a, b) for a in first for b in rest[0] if a != b and rng.random() < 0.5 / len(first)]
    return {*pairs, *spare}


def _typed(names: Iterable[str], types: Iterable[str]) -> tuple[Typed, ...]:
    return tuple(Typed(name, (kind,)) for name, kind in zip(names, types, strict=False))


def _words(rng: Random) -> Iterator[str]:
    """Words that can be spoken and mean nothing. No two begin alike."""
    starts = ["".join(letters) for letters in product("bdfgklmnprstvz", "aeiou")]
    for start in rng.sample(starts, len(starts)):
        yield start + "".join(map(rng.choice, ("bdgklmrvz", "aeiou", "bfkpvxz")))
