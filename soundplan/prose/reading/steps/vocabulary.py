"""The words that a task and its phrasing give the reader."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from soundplan.pddl.cache import Cache
from soundplan.pddl.formulas import Atom
from soundplan.pddl.task import Action, Domain
from soundplan.pddl.trees import conjuncts
from soundplan.prose.english import (
    ARTICLES,
    PADDING,
    PARTICLES,
    PLACING_VERBS,
    PREPOSITIONS,
)
from soundplan.prose.writing.phrasing import Phrasing, template_parts

# Emphasis, quotation marks and the like are no tokens, so they are seen through.
TOKEN = re.compile(
    r"\??\w++(?:(?:-(?!>)|\\_|'(?=\w)|\.(?<=[0-9].)(?=[0-9]))\w*+)*+"
    r"""|[-=]>|[^\s*`"'$\\{}\u2018-\u201f]"""
)
_RUN = re.compile(r"[^\W\d_]++|\d++")

Words = tuple[str, ...]


class Wording(NamedTuple):
    """One way to say an action: the words before each argument, and those after the last."""

    action: str
    gaps: tuple[Words, ...]
    order: tuple[int, ...]  # which parameter each argument stands for
    required: frozenset[str] = frozenset()  # words without which it would mean something else
    closing: frozenset[str] = frozenset()  # its last words, which may only be left out together


class Verbs:
    """The ways to word a domain's actions, whatever the problem."""

    def __init__(self, domain: Domain, phrasing: Phrasing) -> None:
        self.actions = domain.actions_by_name
        self.predicates = {name for name, _ in domain.predicates + domain.functions}
        self.templates: dict[str, list[Wording]] = {}  # by first word; "" if that is a slot
        self.wordings: dict[str, list[Wording]] = {}  # by verb, which their gaps leave out
        spoken: list[Words] = []
        for action in domain.actions:
            plain = action.name + " {}" * len(action.parameters)
            template = _wording(action.name, phrasing.actions.get(action.name) or plain)
            self.templates.setdefault("".join(template.gaps[0][:1]), []).append(template)
            for verb, wording in _variants(action, template):
                self.wordings.setdefault(squash(verb), []).append(wording)
                spoken.append(verb)
        for wording in _placings(domain, phrasing):
            for placing in PLACING_VERBS:
                self.wordings.setdefault(placing, []).append(wording)
        self.prefixes = {verb[:end] for verb in self.wordings for end in range(len(verb) + 1)}
        firsts = {run for verb in spoken for run in _RUN.findall(" ".join(verb))[:1]}
        # The plain words that a verb can begin with: "pick" too, where the name is "pickup".
        stems = {verb.removesuffix(particle) for verb in self.wordings for particle in PARTICLES}
        self.heads = {*self.wordings, *firsts, *stems}
        # A quick test: without one of these, a line has no step in English.
        # Each branch opens with its word, which lets the search skip all other letters.
        openings = sorted({word[:4] for word in (*self.heads, *self.templates)})
        signs = (f"{re.escape(word)}(?<![a-z].{{{len(word)}}})" for word in openings)
        self.signs = re.compile("|".join(signs))
        common = {*PREPOSITIONS, *domain.type_names, *self.predicates}
        self.roles = {  # the position of each parameter whose name says more than its type does
            action.name: {
                name[1:]: slot
                for slot, (name, _) in enumerate(action.parameters)
                if name[1:] not in common
            }
            for action in domain.actions
        }
        said = " ".join([*phrasing.predicates.values(), *self.predicates])
        self.state_words = {*_RUN.findall(said.lower()), *self.predicates}
        names = [name for action in domain.actions for name, _ in action.parameters]
        kinds = " ".join([domain.name, *names, *domain.type_names, *self.state_words])
        self.nouns = {word for word in _RUN.findall(kinds) if len(word) > 2} - PREPOSITIONS.keys()
        # Names are often compounds: "ontable" knows of a table.
        self._compounds = " ".join(sorted(self.nouns))

    def knows(self, word: str) -> bool:
        joined = len(word) > 3 and word.isalpha() and word in self._compounds
        return joined or word in self.nouns


class Objects:
    """Each way to name an object. A name that could mean two of them means none."""

    def __init__(self, names: Sequence[str], phrasing: Phrasing) -> None:
        self.declared = frozenset(names)
        # The phrasing may name objects that this problem lacks: using one is a wrong step.
        english = {name: phrasing.term(name).lower() for name in (*phrasing.objects, *names)}
        runs = {name: tuple(_RUN.findall(text)) for name, text in english.items()}
        uses = Counter(word for words in runs.values() for word in {*words})
        self.nouns = {word for word, count in uses.items() if count > 1 and len(word) > 2}
        self._exact = (
            _unambiguous((tokens(name), name) for name in english)
            | _unambiguous((tokens(text), name) for name, text in english.items())
            | _unambiguous((tokens(english[name]), name) for name in names)
        )
        self._loose = _unambiguous(
            (alias, name)
            for name, words in runs.items()
            for alias in self._aliases(words, name in self.declared)
        )
        self.words = {word for key in (*self._exact, *self._loose) for word in key}
        self._longest = max(map(len, [(), *self._exact, *self._loose]))
        self._sizes = sorted({*map(len, self._exact)} - {0}, reverse=True)
        keys = (*self._exact, *self._loose)
        self._prefixes = {key[: end + 1] for key in keys for end in range(len(key))}
        self._starts = {key[0] for key in (*self._exact, *self._loose) if key}
        self._openings = Cache(self._opening, lambda words: 100 + sum(map(len, words)), 2**19)

    def exactly_at(self, words: Words, start: int) -> list[tuple[str, int]]:
        """Each object whose name begins at `start`, with the index after it; longest first."""
        found = []
        for size in self._sizes:
            end = start + size
            if end <= len(words) and (name := self._exact.get(words[start:end])):
                found.append((name, end))
        return found

    def at(self, words: Words, start: int) -> tuple[str, int] | None:
        """The same for the longest name alone, however it is spaced or shortened."""
        first = words[start]
        if first not in self._starts and (first.isalpha() or len(first) == 1):
            return None
        found = self._openings[words[start : start + self._longest]]
        return found and (found[0], start + found[1])

    def _opening(self, words: Words) -> tuple[str, int] | None:
        found = None
        key: Words = ()
        for end, word in enumerate(words, 1):
            key += _runs(word)
            if key not in self._prefixes and words[:end] not in self._prefixes:
                break
            if name := self._exact.get(words[:end]):
                found = name, end
            # Two objects, x and y, are not the one that is named x-y.
            elif self._loose.get(key) and not (found and word in self.declared):
                found = self._loose[key], end
        return found

    def _aliases(self, words: Words, is_declared: bool) -> Iterator[Words]:
        yield words
        if all(map(str.isalpha, words)) and len(words) > 1:
            yield ("".join(words),)
            own = tuple(word for word in words if word not in self.nouns and word not in ARTICLES)
            yield own  # "red" for "red block"
            if len(own) == 1 and is_declared and own[0][0] not in "ai":
                yield (own[0][0],)


def tokens(text: str) -> Words:
    """The words and punctuation of a text in lower case."""
    return tuple(chain.from_iterable(map(_CHUNKS.__getitem__, text.split())))


def _chunk_tokens(chunk: str) -> list[str]:
    return [word.replace("\\", "") for word in TOKEN.findall(chunk)]


# The text between two spaces repeats far more often than a line does.
_CHUNKS = Cache(_chunk_tokens, lambda chunk: 30 + len(chunk), 2**20)


def squash(words: Iterable[str]) -> str:
    """The same for "pick up", "pick-up" and "PickUp"."""
    return "".join(words).replace("-", "").replace("_", "")


def sense(word: str) -> str:
    return PREPOSITIONS.get(word, word)


def _runs(word: str) -> Words:
    """The same for "truck_1" and "truck1". Punctuation is a run that no name has."""
    if word.isalpha():
        return (word,)
    return tuple(_RUN.findall(word)) if word[0].isalnum() else ("",)


def _unambiguous(pairs: Iterable[tuple[Words, str]]) -> dict[Words, str]:
    meanings: dict[Words, str] = {}
    for key, name in pairs:
        meanings[key] = name if meanings.get(key, name) == name else ""
    return meanings


def _wording(action: str, template: str) -> Wording:
    parts = template_parts(template.lower().rstrip("."))
    gaps = tuple(tokens(part) for part in parts if isinstance(part, str))
    return Wording(action, gaps, tuple(part for part in parts if isinstance(part, int)))


def _variants(action: Action, template: Wording) -> Iterator[tuple[Words, Wording]]:
    """The verbs that can open a step, each with what must follow it."""
    first, *rest = template.gaps
    verb = tuple(word for word in first if word not in ARTICLES)
    in_order = template.order == tuple(range(len(action.parameters)))
    if len(template.order) == len(action.parameters):
        inner = {word for gap in rest[:-1] for word in gap} - PREPOSITIONS.keys()
        required = frozenset(inner - PADDING)
        closing = frozenset(sense(word) for gap in rest[-1:] for word in gap if word not in PADDING)
        template = template._replace(closing=closing)
        if verb:
            yield verb, template._replace(gaps=((), *rest), required=required)
        head, *others = _RUN.findall(" ".join(verb)) or [""]
        if len(others) == 1 and others[0] in PARTICLES:
            moved = required | {sense(others[0])}  # as in "put it down"
            yield (head,), template._replace(gaps=((), *rest), required=moved)
    if squash(verb) != squash([action.name]):
        gaps = ((), *rest) if in_order else ((),) * (len(action.parameters) + 1)
        yield (action.name,), Wording(action.name, gaps, tuple(range(len(action.parameters))))


def _placings(domain: Domain, phrasing: Phrasing) -> Iterator[Wording]:
    """ "Place x on y" is the action, if there is just one, that makes "x is on y" true."""
    adders = [(a, e) for a in domain.actions for e in conjuncts(a.effect) if isinstance(e, Atom)]
    count = Counter(effect.predicate for _, effect in adders)
    for action, effect in adders:
        parameters = [name for name, _ in action.parameters]
        if count[effect.predicate] > 1 or sorted(effect.terms) != sorted(parameters):
            continue
        said = _wording(action.name, phrasing.predicates.get(effect.predicate, ""))
        match said.gaps:
            case (() | ("the",), ("is", preposition, *words), *rest) if preposition in PREPOSITIONS:
                gaps = ((), (preposition, *words), *rest)
                order = tuple(parameters.index(effect.terms[slot]) for slot in said.order)
                yield Wording(
                    action.name, gaps, order, frozenset(map(sense, {*gaps[-1]} - PADDING))
                )
