"""The atoms and fluents that a formula mentions, and so the writes that can bear on it.

A quantifier is never expanded: its variable stays a wildcard, against which a fact is matched.
"""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from itertools import count
from typing import Any, Generic, NamedTuple, TypeVar

from soundplan.pddl.formulas import (
    Atom,
    Continuous,
    Exists,
    Fact,
    Fluent,
    Forall,
    Formula,
    Node,
    Preference,
    Timed,
    Update,
    When,
)
from soundplan.pddl.strata import rules_by_predicate
from soundplan.pddl.task import Domain
from soundplan.pddl.trees import children
from soundplan.semantics.world import Change, Lookup, StaticIndexes

T = TypeVar("T", bound=Hashable)
Key = tuple[Any, ...]
"""A fact, or a `Pattern` and then the objects in its known places."""


class Wildcard(NamedTuple):
    """A quantified variable. Places with one `number` hold one object."""

    number: int
    types: tuple[str, ...]


class Pattern(NamedTuple):
    """A predicate or function with wildcards in some places, and None in the known ones."""

    name: str
    places: tuple[Wildcard | None, ...]

    def key(self, fact: Fact, static: StaticIndexes) -> Key | None:
        """The key under which `fact` fits the pattern, if it does."""
        known, chosen = [], dict[Wildcard, str]()
        for place, name in zip(self.places, fact[1:], strict=False):
            if place is None:
                known.append(name)
            elif (
                chosen.setdefault(place, name) != name
                or name not in static[Lookup(place.types)][()]
            ):
                return None
        return (self, *known)


class Mention(NamedTuple):
    use: str  # "tests" for an atom, and "reads" for a fluent
    head: str | Pattern
    terms: tuple[str, ...]  # objects and free variables, for the known places

    def key(self, binding: Mapping[str, str]) -> Key:
        return (self.head, *[binding.get(term, term) for term in self.terms])


def mentions(
    domain: Domain, conditions: Iterable[Formula], effects: Iterable[Formula] = (), moment: str = ""
) -> list[Mention]:
    """All that is read at `moment`, down through the rules of derived predicates."""
    found: dict[Mention, None] = {}
    numbers = count(-1, -1)  # a pattern numbers its own wildcards upwards
    stack: list[tuple[Node, Mapping[str, str | Wildcard], bool]]
    stack = [*((part, {}, False) for part in effects), *((part, {}, True) for part in conditions)]
    while stack:
        node, binding, is_read = stack.pop()
        match node:
            case Atom(name, words) | Fluent(name, words) if is_read:
                terms = _renumbered([binding.get(word, word) for word in words])
                mention = _mention("tests" if isinstance(node, Atom) else "reads", name, terms)
                if mention not in found and mention.use == "tests" and name in domain.derived:
                    for _, parameters, body in rules_by_predicate(domain)[name]:
                        names = [variable for variable, _ in parameters]
                        stack.append((body, dict(zip(names, terms, strict=True)), True))
                found[mention] = None
            case Forall(variables, body) | Exists(variables, body):
                inner = {name: Wildcard(next(numbers), types) for name, types in variables}
                stack.append((body, {**binding, **inner}, is_read))
            case When(condition, body):
                stack += [(condition, binding, True), (body, binding, False)]
            case Update(_, _, value):
                stack.append((value, binding, True))
            case Timed(when, _) if when != moment:
                pass
            case Preference() | Continuous():
                pass
            case _:
                stack += [(child, binding, is_read) for child in reversed(children(node))]
    return list(found)


def written(change: Change) -> list[Fact]:
    return [*change.deletes, *change.adds, *[fluent for _, fluent, _ in change.assignments]]


class Patterns:
    """The patterns that someone has asked about."""

    def __init__(self, static: StaticIndexes) -> None:
        self._static = static
        self._by_name: dict[str, list[Pattern]] = {}

    def learn(self, key: Key) -> bool:
        """Take in the pattern of `key`, and say whether it is a new one."""
        head = key[0]
        if isinstance(head, str) or head in self._by_name.setdefault(head.name, []):
            return False
        self._by_name[head.name].append(head)
        return True

    def keys(self, fact: Fact) -> list[Key]:
        """The keys of `fact` in the patterns that it fits."""
        patterns = self._by_name.get(fact[0], ())
        return [key for pattern in patterns if (key := pattern.key(fact, self._static))]


class Readers(Generic[T]):
    """Conditions, indexed by what they mention."""

    def __init__(self, static: StaticIndexes) -> None:
        self._patterns = Patterns(static)
        self._readers: dict[Key, dict[T, None]] = {}

    def __bool__(self) -> bool:
        return bool(self._readers)

    def add(self, reader: T, keys: Iterable[Key]) -> None:
        for key in keys:
            self._patterns.learn(key)
            self._readers.setdefault(key, {})[reader] = None

    def remove(self, reader: T, keys: Iterable[Key]) -> None:
        for key in set(keys):
            del self._readers[key][reader]
            if not self._readers[key]:
                del self._readers[key]

    def of(self, fact: Fact) -> Iterator[T]:
        for key in (fact, *self._patterns.keys(fact)):
            yield from self._readers.get(key, ())


def _renumbered(terms: list[str | Wildcard]) -> list[str | Wildcard]:
    """With wildcards numbered in order, so that a recursive rule has finitely many patterns."""
    new: dict[Wildcard, Wildcard] = {}
    return [
        term if isinstance(term, str) else new.setdefault(term, Wildcard(len(new), term.types))
        for term in terms
    ]


def _mention(use: str, name: str, terms: list[str | Wildcard]) -> Mention:
    known = tuple([term for term in terms if isinstance(term, str)])
    if len(known) == len(terms):
        return Mention(use, name, known)
    places = tuple([None if isinstance(term, str) else term for term in terms])
    return Mention(use, Pattern(name, places), known)
