"""The steps that one line gives, once its number or bullet is gone.

A line is an optional title, then steps, then an optional gloss. Words that fit none of the three
become a step that cannot be read.
"""

import re
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from soundplan.pddl.plans import Step
from soundplan.prose import english
from soundplan.prose.english import ARROWS, BOUNDARIES, GLOSS_MARKS, LEAD_INS, MODALS, SEQUENCERS
from soundplan.prose.reading.steps.binding import bind_by_name
from soundplan.prose.reading.steps.grammar import Grammar
from soundplan.prose.reading.steps.vocabulary import TOKEN, Words, tokens

_LONGEST_STEP = 200  # in tokens
_NAME = r"[^\s()\[\],;`*\"'=:]++"
_GROUP = re.compile(rf"\([\s'\"]*+((?:{_NAME}[\s,'\"]*+)++)\)")
_OPENS_GROUP = re.compile(r"[\w-]*+\W*?\(")
_CALL = re.compile(rf"({_NAME})\([\s'\"]*+((?:{_NAME}[\s,'\"]*+)*+)\)")
_PAIR = rf"({_NAME}) *+[=:] *+['\"]?({_NAME})['\"]?"
_NAMED = re.compile(rf"(\( *+)?({_NAME})(?: *+(\()| ++)((?:[ ,]*+{_PAIR})++)(?(1) *\)|(?(3) *\)))")
_COMMENT = re.compile(r"\s(?:;|//|#(?![0-9]))|(?<=\));(?!\s*+\()")
_PLAN_IS = re.compile(r"\b(?:plan|answer|solution|steps|actions) (?:is|are|\w+ be)\W*+$")


class StepSpan(NamedTuple):
    """Words that give a step, by their offsets.

    It has several `steps` where actions are worded alike, and none if it cannot be read.
    """

    steps: tuple[Step, ...]
    start: int
    end: int
    objects: frozenset[str] = frozenset()  # those that unreadable words name
    formal: bool = False  # written in PDDL

    def restates(self, other: "StepSpan") -> bool:
        """Whether it can be taken for `other` in different words."""
        if self.steps == other.steps or not other.steps:
            return self.steps == other.steps
        name, arguments = other.steps[0][:2]
        if not self.steps:
            return self.objects <= {*arguments}
        # English gives a long list of arguments in an order of its own.
        is_free = other.formal and not self.formal and len(arguments) > 2
        own = self.steps[0]
        return is_free and own.name == name and sorted(own.arguments) == sorted(arguments)


class Sentence(NamedTuple):
    mentions: tuple[StepSpan, ...] = ()
    direct: bool = True  # false where running text only talks of steps: "we need to ..."
    titled: bool = False  # other words stand before the first step
    withdraws: bool = False  # it begins "stack a on b is not possible"


def read_sentence(text: str, grammar: Grammar) -> Sentence:
    """`text` is in lower case."""
    if text[:1] == "(" and (group := _GROUP.fullmatch(text)):
        name, *arguments = _names(group[1])
        if name in grammar.verbs.actions and grammar.objects.declared.issuperset(arguments):
            return Sentence((StepSpan((Step(name, tuple(arguments)),), 0, len(text), formal=True),))
    may_have_step = grammar.verbs.signs.search(text) or _OPENS_GROUP.match(text)
    if not may_have_step or not (words := tokens(text)):
        return Sentence()
    bare = words[:-1] if words[-1] == "." and len(words) > 1 else words
    is_short = len(bare) < _LONGEST_STEP
    if is_short and (steps := grammar.exact(bare)):
        return Sentence((StepSpan(steps, 0, len(text)),))
    match = grammar.loose(bare, 0) if text.isascii() and BOUNDARIES.isdisjoint(bare) else None
    if match and match.end == len(bare):
        return Sentence((StepSpan(match.steps, 0, len(text)),))
    if (comment := _COMMENT.search(text)) and comment.start():
        return read_sentence(text[: comment.start()].rstrip(), grammar)
    sentence = _Clauses(text, words, grammar).read()
    # A template filled with an unknown name is a wrong step more than an unreadable one.
    is_unread = is_short and [mention.steps for mention in sentence.mentions] == [()]
    if is_unread and (steps := grammar.exact(bare, any_object=True)):
        return Sentence((StepSpan(steps, 0, len(text)),))
    return sentence


def named_step(grammar: Grammar, verb: str, named: Sequence[tuple[str, str]]) -> tuple[Step, ...]:
    """The step whose arguments are given by the names of its parameters."""
    pairs = []
    for name, value in named:
        words = tokens(value)
        found = grammar.objects.at(words, 0) if words else None
        pairs.append((name, found[0] if found and found[1] == len(words) else value))
    actions = actions_called(grammar, verb)
    steps = (bind_by_name(grammar.verbs.actions[action], pairs) for action in actions)
    return tuple(filter(None, steps))


def actions_called(grammar: Grammar, verb: str) -> list[str]:
    if verb in grammar.verbs.actions:
        return [verb]
    words = tokens(verb)
    found = grammar.verbs_at(words, 0) if words else []
    return sorted({w.action for wordings, end in found if end == len(words) for w in wordings})


def is_remark(clause: Words) -> bool:
    """Whether the words speak of a step or of what it leaves, and give no order."""
    if not clause or not clause[0].isascii() or not clause[0][0].isalpha():
        return True
    return clause[0] in english.OPENERS or not english.STATIVES.isdisjoint(clause)


def _names(text: str) -> list[str]:
    return re.findall(_NAME, text.replace("\\_", "_"))


class _Clauses:
    """One pass over a line, clause by clause. Methods take indices of its tokens."""

    def __init__(self, text: str, words: Words, grammar: Grammar) -> None:
        self.text, self.words, self.grammar = text, words, grammar
        self.mentions: list[StepSpan] = []
        self.direct, self.titled, self.withdraws = True, False, False
        self.title: int | None = None  # where words before the first step begin
        self.glossed = False  # past the place from which the last step is only explained
        self._spans: list[tuple[int, int]] = []
        self._tokens = TOKEN.finditer(text)

    def read(self) -> Sentence:
        words, at, verbs = self.words, 0, self.grammar.verbs
        follows = modal = False  # the clause opens with "then"; with "can" or the like
        while at < len(words):
            word = words[at]
            may_open = word in verbs.heads or not word.isalpha() or "(" in words[at + 1 : at + 2]
            if may_open and (found := self._step(at)):
                at, follows, modal = (
                    self._take(found[0], at, found[1], follows, modal),
                    False,
                    False,
                )
            elif word in BOUNDARIES or word in LEAD_INS or not word[0].isalnum():
                follows |= word in SEQUENCERS or (word in ARROWS and len(self.mentions) > 1)
                if word in GLOSS_MARKS and self.mentions and not follows:
                    self.glossed |= not (self._is_second_group(at) or self._lists_steps(at))
                at += 1
            elif word == "after" and words[at + 1 : at + 3] in (("that", ","), ("this", ",")):
                at, follows = at + 2, True
            elif word in MODALS and at and (modal or words[at - 1] in LEAD_INS):
                at, modal = at + 1, True
            else:
                at, follows, modal = self._other(at, follows, modal), False, False
        steps = [mention for mention in self.mentions if mention.steps]
        if steps and (doubt := english.DOUBT.search(self.text, steps[0].end)):
            self.mentions.append(StepSpan((), doubt.start(), len(self.text)))
        return Sentence(tuple(self.mentions), self.direct, self.titled, self.withdraws)

    def _step(self, at: int) -> tuple[tuple[Step, ...], int] | None:
        """The step that begins at `at`, in any notation, and where it ends."""
        words, grammar = self.words, self.grammar
        opens = words[at] == "("
        if not (opens or words[at][0].isalnum()):
            return None
        is_verb = not opens and bool(grammar.verbs_at(words, at))
        if not (opens or is_verb or words[at + 1 : at + 2] == ("(",)):
            return None
        near = words[at + 2 : at + 4]
        if ("=" in near or ":" in near) and (named := self._named(at)):
            return named
        if opens:
            return self._group(at)
        last = self.mentions[-1].steps if self.mentions else ()
        it = last[0].arguments[0] if last and last[0].arguments else None
        if is_verb and (match := grammar.loose(words, at, it)):
            return match
        call = words[at + 1 : at + 2] == ("(",) and _CALL.match(self.text, self._span(at)[0])
        if not call or call[1] in grammar.verbs.predicates or (self.glossed and not is_verb):
            return None
        return (Step(call[1], tuple(_names(call[2]))),), self._index(at, call.end())

    def _named(self, at: int) -> tuple[tuple[Step, ...], int] | None:
        """`transfer(payer=a, payee=b)`, which is never bound by position."""
        found = _NAMED.match(self.text, self._span(at)[0])
        if not found or not actions_called(self.grammar, found[2]):
            return None
        pairs = re.findall(_PAIR, found[4])
        steps = named_step(self.grammar, found[2], pairs)
        is_parameter = any(pairs[0][0] in roles for roles in self.grammar.verbs.roles.values())
        if "=" not in found[4] and not found[3] and not is_parameter:
            return None  # "drop a: it is in the way"
        return steps, self._index(at, found.end())

    def _group(self, at: int) -> tuple[tuple[Step, ...], int] | None:
        """`(name object ...)`, unless the parentheses hold a fact or English."""
        verbs, declared = self.grammar.verbs, self.grammar.objects.declared
        group = _GROUP.match(self.text, self._span(at)[0])
        if not group:
            is_cut = "".join(self.words[at + 1 : at + 2]) in verbs.actions and not self.glossed
            rest = self.words[at : at + _LONGEST_STEP]
            is_cut = is_cut and rest.count("(") > rest.count(")")
            return ((), self._clause_end(at + 1)) if is_cut else None
        name, *arguments = _names(group[1])
        end = self._index(at, group.end())
        if not declared.issuperset(arguments):
            match = self.grammar.loose(self.words, at + 1)
            # In PDDL, a single letter is a name and never an initial.
            if match and match.end == end - 1 and max(map(len, arguments)) > 1:
                return match.steps, end
            if name not in verbs.actions or not english.STATE_WORDS.isdisjoint(arguments):
                return None
        elif name not in verbs.actions:
            is_aside = self.title is not None or (self.mentions and not self._is_second_group(at))
            if is_aside or name in verbs.predicates or name in declared:
                return None
        return (Step(name, tuple(arguments)),), end

    def _is_second_group(self, at: int) -> bool:
        """Whether a parenthesis follows a step in PDDL, so that it may be one too."""
        return self.mentions[-1].formal and self.words[at] == "(" and not self.glossed

    def _lists_steps(self, at: int) -> bool:
        """Whether the line is a list of steps, of which `at` begins one more item."""
        return len(self.mentions) > 2 and self.words[at - 1] in (",", ".", ";")

    def _take(self, steps: tuple[Step, ...], at: int, end: int, follows: bool, modal: bool) -> int:
        mention, mentions = self._mention(steps, at, end), self.mentions
        if not mentions or (len(mentions) == 1 and not mentions[0].steps):
            self._open(mention, at, follows, modal)
        elif not self.glossed or follows:
            if "first" in self.words[at - 2 : at] + self.words[end - 1 : end]:
                mentions.append(mention._replace(steps=()))  # it says that it comes earlier
            elif follows or not modal:
                mentions.append(mention)
        elif self.words[at] == "(" and self.words[at - 1] not in BOUNDARIES:
            return end  # "which (stack a b) needs"
        elif mention.formal and self._is_worded_as(mentions[-1], mention):
            mentions[-1] = mention
        elif not modal and not mention.restates(mentions[-1]):
            mentions.append(mention._replace(steps=()))  # another step, where a gloss should be
        word = "".join(self.words[end : end + 1])
        if not word or word in BOUNDARIES or not word[0].isalnum() or self._step(end):
            return end
        stop = self._clause_end(end)
        is_gloss = self.glossed or word in english.REASONS or word.endswith("ing") or word == "in"
        if not is_gloss or self._is_deed(self.words[end:stop]):
            mentions.append(self._mention((), end, stop))
        self.glossed = True
        return stop

    def _is_worded_as(self, words: StepSpan, step: StepSpan) -> bool:
        """Whether earlier words give this step in English. A label or a denial does not."""
        text = self.text[words.start : words.end]
        is_order = words.steps or words.objects or self.grammar.verbs.signs.search(text)
        is_denial = not words.steps and english.PROHIBITION.search(text)
        return bool(is_order) and not is_denial and words.restates(step)

    def _open(self, mention: StepSpan, at: int, follows: bool, modal: bool) -> None:
        """Takes the line's first step, and accounts for the words before it."""
        self.direct = not modal
        if self.title is not None:
            before = self.text[max(0, mention.start - 40) : mention.start]
            self.titled, self.glossed = True, False
            self.direct &= self.words[at - 1] in GLOSS_MARKS or bool(_PLAN_IS.search(before))
            is_reason = self.words[self.title] in english.OPENERS
            is_title = not follows and (self.direct or self.words[at] == "(")
            if english.PROHIBITION.search(before[-20:]) or not (is_reason or is_title):
                self.mentions[:] = [self._mention((), self.title, at)]
            else:
                self.mentions.clear()
        self.mentions.append(mention)

    def _other(self, at: int, follows: bool, modal: bool) -> int:
        """Accounts for a clause that is no step."""
        end = self._clause_end(at + 1)
        clause, grammar = self.words[at:end], self.grammar
        is_order = bool(grammar.verbs_at(clause, 0)) and english.STATIVES.isdisjoint(clause[1:3])
        is_order &= len(clause) > 2 or self.words[end : end + 1] != (":",)  # "stack 2: a, b"
        if not self.mentions:
            if self.withdraws and not is_order and (is_remark(clause) or clause[0] == "on"):
                return end
            if is_order and self.title is None:
                if (
                    english.WITHDRAWAL.search(" ".join(self.words[:_LONGEST_STEP]))
                    and "is" in clause
                ):
                    self.withdraws = True
                    return end
                self.direct = not modal
                self.mentions.append(self._mention((), at, end))
            self.title = at if self.title is None else self.title
        elif not self.mentions[-1].steps:
            pass  # the line has failed already, or this is more of its title
        elif self._is_deed(clause):
            self.mentions.append(self._mention((), at, end))
        elif self.glossed:
            is_more = follows and not is_remark(clause) and self.words[at - 1] != "also"
            is_other = is_order and not self._mention((), at, end).restates(self.mentions[-1])
            if not modal and (is_more or is_other or self._is_other_place(clause)):
                self.mentions.append(self._mention((), at, end))
        elif follows or is_order or not self._begins_gloss(at, clause):
            self.mentions.append(self._mention((), at, end))
        else:
            self.glossed = True
        return end

    def _begins_gloss(self, at: int, clause: Words) -> bool:
        first = clause[0]
        if first.endswith("ing"):  # ", freeing b", but not ", stacking it on b"
            return self.grammar.verbs.heads.isdisjoint((first[:-3], first[:-4], first[:-3] + "e"))
        before = self.words[at - 1]
        if before in (",", "and") or self.mentions[-1].formal or self._lists_steps(at):
            # Here, words that state a fact may be a step too.
            is_about = first in english.OPENERS or not self.grammar.objects_in(clause)
            return before in ARROWS or before == "so" or (is_about and is_remark(clause))
        return is_remark(clause) or before in ARROWS or before in ("so", "now")

    def _is_deed(self, clause: Words) -> bool:
        """Whether words that stand as a gloss tell of one more step, as "going back to a" does."""
        steps, grammar = self.mentions[-1].steps, self.grammar
        at = clause[0] in ("after", "before", "while")
        is_participle = "".join(clause[at : at + 1]).endswith("ing")
        is_apart = not english.OTHER_TIMES.isdisjoint(clause)
        if not (steps and (is_participle or is_apart)):
            return False
        goals = [n + 1 for n, word in enumerate(clause[:-1]) if word in ("to", "into", "onto")]
        places = [grammar.objects_in(clause[n : n + 3]) for n in goals]
        is_purpose = not all(places[n] or clause[goal] == "the" for n, goal in enumerate(goals))
        if is_apart or clause[0] == "before":
            is_purpose |= not english.MODALS.isdisjoint({*clause} - {"to"})
            return not is_purpose and bool(grammar.objects_in(clause))
        is_return = "back" in clause or clause[0] == "returning"
        own = {*steps[0].arguments[-1 if is_return else 0 :]}
        return not is_purpose and not all(own.issuperset(place) for place in places)

    def _is_other_place(self, clause: Words) -> bool:
        """As in "put down c (on a)"."""
        if english.PREPOSITIONS.get(clause[0]) != "on":
            return False
        return not self.grammar.objects_in(clause) <= {*self.mentions[-1].steps[0].arguments}

    def _mention(self, steps: tuple[Step, ...], at: int, end: int) -> StepSpan:
        objects = frozenset() if steps else self.grammar.objects_in(self.words[at:end])
        start, stop = self._span(at)[0], self._span(max(at, end - 1))[1]
        return StepSpan(steps, start, stop, objects, self.words[at] == "(")

    def _clause_end(self, at: int) -> int:
        words = self.words
        while at < len(words) and words[at] not in BOUNDARIES:
            at += 1
        return at

    def _span(self, index: int) -> tuple[int, int]:
        spans = self._spans
        if index >= len(spans):
            spans += map(re.Match.span, islice(self._tokens, index + 1 - len(spans)))
        return spans[index]

    def _index(self, at: int, offset: int) -> int:
        """The first token from `at` on that begins at or after `offset`."""
        while at < len(self.words) and self._span(at)[0] < offset:
            at += 1
        return at
