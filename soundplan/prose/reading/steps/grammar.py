"""One step in English: a verb, its objects, and nothing else that could change its meaning."""

from functools import lru_cache
from typing import NamedTuple

from soundplan.pddl.plans import Step
from soundplan.prose import english
from soundplan.prose.english import BOUNDARIES, LONGEST_VERB, PADDING, PREPOSITIONS
from soundplan.prose.reading.steps.vocabulary import Objects, Verbs, Wording, Words, sense, squash

_LONGEST_ASIDE = 24
_IN_ORDER = tuple(range(32))
_SPACERS = frozenset(",:()[]|")


class Match(NamedTuple):
    """The steps that some words can mean: several if actions are worded alike."""

    steps: tuple[Step, ...]
    end: int


class Grammar:
    """Matches the tokens of a line against the ways to word a step."""

    def __init__(self, verbs: Verbs, objects: Objects) -> None:
        self.verbs, self.objects = verbs, objects

    def exact(self, words: Words, any_object: bool = False) -> tuple[Step, ...]:
        """The steps whose template `words` fill to the letter, even if names are common words."""
        templates = self.verbs.templates
        if words[0] not in templates and "" not in templates:
            return ()
        steps: list[Step] = []
        for template in (*templates.get(words[0], ()), *templates.get("", ())):
            for names in self._fillings(template.gaps, words, any_object):
                if (step := _step(template, names)) and step not in steps:
                    steps.append(step)
        return tuple(steps)

    def verbs_at(self, words: Words, start: int) -> list[tuple[list[Wording], int]]:
        """The wordings whose verb begins at `start`, and where it ends; longest first."""
        verbs, first = self.verbs, words[start]
        if first not in verbs.heads and first.isalnum():
            return []
        found, verb, end = [], "", start
        for word in words[start : start + LONGEST_VERB]:
            part = word if word.isalnum() else squash(word)
            verb += part
            end += 1
            if not part or verb not in verbs.prefixes:
                break
            if verb in verbs.wordings:
                found.append((verbs.wordings[verb], end))
        return found[::-1]

    def loose(self, words: Words, start: int, it: str | None = None) -> Match | None:
        """The step that begins at `start`, in a template's words or near them."""
        for wordings, after in self.verbs_at(words, start):
            found = [m for wording in wordings if (m := self._follow(wording, words, after, it))]
            if len(found) == 1:
                return found[0]
            if found:
                end = max(match.end for match in found)
                return Match(tuple(dict.fromkeys(m.steps[0] for m in found if m.end == end)), end)
        return None

    def object_at(self, words: Words, start: int) -> tuple[str, int] | None:
        found = self.objects.at(words, start)
        if found and words[start] == "a" and found[1] == start + 1 < len(words):
            named = start > 0 and self.is_noun(words[start - 1])
            if (
                not named
                and self.is_noun(words[start + 1])
                and not self.objects.at(words, start + 1)
            ):
                return None  # the article
        return found

    def objects_in(self, words: Words) -> frozenset[str]:
        found = (self.object_at(words, at) for at in range(len(words)))
        return frozenset([name[0] for name in found if name])

    def is_noun(self, word: str) -> bool:
        return word in self.objects.nouns or (word not in PADDING and self.verbs.knows(word))

    def _fillings(self, gaps: tuple[Words, ...], words: Words, any_object: bool) -> list[Words]:
        """Each choice of objects that, between `gaps`, makes up `words`."""
        if words[: len(gaps[0])] != gaps[0]:
            return []
        partial: list[tuple[Words, int]] = [((), len(gaps[0]))]
        for gap in gaps[1:]:
            before, partial = partial, []
            for names, at in before:
                found = self.objects.exactly_at(words, at)
                if any_object and not found and at < len(words) and self._may_name(words[at]):
                    found = [(words[at], at + 1)]
                for name, end in found:
                    if words[end : end + len(gap)] == gap:
                        partial.append(((*names, name), end + len(gap)))
        return [names for names, end in partial if end == len(words)]

    def _may_name(self, word: str) -> bool:
        return word[0].isalnum() and word not in english.STATE_WORDS and not self.is_noun(word)

    def _follow(self, wording: Wording, words: Words, at: int, it: str | None) -> Match | None:
        own = _own_words(wording)
        names: list[str] = []
        gaps: list[list[str]] = [[]]
        open_brackets = 0
        while len(names) < len(wording.order):
            if at == len(words):
                return None
            word = words[at]
            if found := (it, at + 1) if it and word == "it" else self.object_at(words, at):
                names.append(found[0])
                gaps.append([])
                at = found[1]
            elif word == "(" and names and not gaps[-1] and (end := self._aside(words, at, names)):
                at = end
            elif word in _SPACERS:
                open_brackets += (word == "(") - (word == ")")
                at += 1
            elif word in PADDING or word in PREPOSITIONS or word in own or self.is_noun(word):
                gaps[-1].append(word)
                at += 1
            else:
                return None
        end = self._tail(words, at, own, gaps[-1])
        if end is None or (open_brackets > 0 and words[end : end + 1] != (")",)):
            return None
        if wording.required and not wording.required <= {sense(w) for gap in gaps for w in gap}:
            return None
        last = gaps[-1] and {*map(sense, gaps[-1])} - PADDING - english.ADVERBS - wording.required
        if last and not wording.closing <= last:
            return None
        if self._names_other_parameter(wording, gaps):
            return None
        order = _order(wording, tuple([tuple(gap) for gap in gaps[:-1]]))
        step = None if order is None else _step(wording, tuple([names[at] for at in order]))
        return Match((step,), end + (open_brackets > 0)) if step else None

    def _names_other_parameter(self, wording: Wording, gaps: list[list[str]]) -> bool:
        """As in "transfer payee a payer b", where the payer comes first."""
        roles = self.verbs.roles[wording.action]
        return any(
            roles.get(word, slot) != slot and word not in self.objects.nouns and word not in own
            for gap, own, slot in zip(gaps, wording.gaps, wording.order, strict=False)
            for word in gap
        )

    def _aside(self, words: Words, start: int, names: list[str]) -> int | None:
        """The end of a remark in parentheses between two arguments."""
        inside = words[start + 1 : start + _LONGEST_ASIDE]
        if ")" not in inside:
            return None
        inside = inside[: inside.index(")")]
        other = self.objects.at(inside, 0) if inside else None
        is_argument = other and other[0] != names[-1] and other[1] == len(inside)
        return None if is_argument else start + len(inside) + 2

    def _tail(self, words: Words, at: int, own: frozenset[str], seen: list[str]) -> int | None:
        """Where the step ends, unless more follows that may be an argument or a condition."""
        while at < len(words) and words[at] not in BOUNDARIES:
            word = words[at]
            if self.object_at(words, at) and word not in own:
                return None
            if word not in own and self._opens_remark(words, at):
                break
            if not seen and word not in own and self.verbs_at(words, at) and at + 1 < len(words):
                break  # the next step
            known = word in PADDING or word in PREPOSITIONS or word in english.ADVERBS
            if not (known or word in own or self.is_noun(word) or not word.isascii()):
                return None
            if word.isalnum() and not word.isascii() and word not in own:
                return None
            seen.append(word)
            at += 1
        return at

    def _opens_remark(self, words: Words, at: int) -> bool:
        word, following = words[at], words[at + 1 : at + 2]
        if word == "to":  # "to free the hand", but not "to the depot"
            goes_on = following and following[0].isalpha() and following[0] not in PADDING
            return bool(goes_on and not self.objects.at(words, at + 1))
        participle = word.endswith("ing") and len(word) > 5 and bool(following)
        return word in english.REASONS or participle or (word, *following) == ("in", "order")


@lru_cache(maxsize=2**10)
def _order(wording: Wording, gaps: tuple[Words, ...]) -> tuple[int, ...] | None:
    """Which object fills each slot, if the words before the objects allow an order."""
    as_said = tuple(range(len(gaps)))
    said = [_senses(gap, wording) for gap in gaps]
    wanted = [_senses(gap, wording) for gap in wording.gaps[:-1]]
    if said and "action" in gaps[0]:  # "the push action on a"
        said[0] = wanted[0]
    leading = [senses[0] for senses in said if senses]
    if not any(wanted):
        # Nothing tells the roles apart, so wordings that turn the usual order round are refused.
        turned = "from" in leading and {"to", "on"} & {*leading[: leading.index("from")]}
        fronted = len(said) > 1 and said[0] not in ([], ["from"])
        return None if turned or fronted or "under" in leading else as_said
    if all(map(_fits, said, wanted)):
        return as_said
    by_sense = {tuple(senses[:1]): at for at, senses in enumerate(said)}
    keys = [tuple(senses[:1]) for senses in wanted]
    is_shuffled = len({*keys}) == len(keys) and by_sense.keys() == {*keys}
    return tuple(by_sense[key] for key in keys) if is_shuffled and max(map(len, said)) < 2 else None


@lru_cache(maxsize=2**10)
def _own_words(wording: Wording) -> frozenset[str]:
    return wording.required.union(*wording.gaps)


def _senses(gap: Words, wording: Wording) -> list[str]:
    senses = [PREPOSITIONS[word] for word in gap if word in PREPOSITIONS]
    return [found for found in senses if found not in wording.required or len(wording.order) > 1]


def _fits(said: list[str], wanted: list[str]) -> bool:
    if not said or not wanted:
        return not said
    near = english.NEAR_SENSES.get(wanted[0], frozenset()) | {wanted[0]}
    return said[0] in near and near.union(wanted).issuperset(said)


def _step(wording: Wording, names: Words) -> Step | None:
    """None if a template names a parameter twice, and the text gives it two objects."""
    if wording.order == _IN_ORDER[: len(names)]:
        return Step(wording.action, names)
    arguments = dict(zip(wording.order, names, strict=True))
    if any(arguments[slot] != name for slot, name in zip(wording.order, names, strict=True)):
        return None
    return Step(wording.action, tuple(arguments[slot] for slot in sorted(arguments)))
