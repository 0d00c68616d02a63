"""An English statement back to a task, from its words alone: the inverse of `statement`.

A sentence with its objects taken out is a template, and each template is a predicate. So the task
has other names than the one that was stated, and the same plans. Only untimed tasks are read.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction

from soundplan.pddl.errors import InputError
from soundplan.pddl.formulas import (
    TOTAL_TIME,
    And,
    Arithmetic,
    Atom,
    Compare,
    Equal,
    Exists,
    Expression,
    Fact,
    Fluent,
    Forall,
    Formula,
    Imply,
    Not,
    Or,
    Typed,
    Update,
    When,
)
from soundplan.pddl.numbers import exact
from soundplan.pddl.task import Action, Domain, Metric, Problem, Rule, Signature, Task
from soundplan.prose.writing import clauses, statement
from soundplan.prose.writing.phrasing import Phrasing
from soundplan.wording import quote

_VARIABLE = r"\?[\w-]++"
_TYPED = rf"{_VARIABLE}(?: of type [\w-]++(?: or [\w-]++)*+)?"
_TYPED_LIST = rf"{_TYPED}(?:(?:, | and ){_TYPED})*"
_NUMBER = r"-?[0-9]++(?:[./][0-9]++)?"
_JOINT = "\0"  # stands for a space at which a clause must not be split


def read_statement(
    domain: str, problem: str, forms: Sequence[str] = (), names: Mapping[str, str] | None = None
) -> tuple[Task, Phrasing]:
    """`forms` are the sentences of predicates, with variables for their objects.

    With `names`, an object is named as that has it for its English, or else by its English.
    """
    unread = (*statement.TIMED_HEADINGS, *statement.CONSTRAINT_HEADINGS, "\n  Duration: ")
    if any(heading in domain + problem for heading in unread):
        raise InputError("a task with time or constraints is not read from English")
    objects = {
        name: tuple(re.findall(r"of type ([\w-]+)", types)) or ("object",)
        for types, names in re.findall(r"^Objects((?: of type [^:]+)?): (.*)\.$", problem, re.M)
        for name in re.split(", | and ", names)
    }
    made_up = {name: f"stated{number}" for number, name in enumerate(objects)}
    sentences = _Sentences(made_up if names is None else {o: names.get(o, o) for o in objects})
    blocks = [_parts(block) for block in domain.split("\n\n") if block.startswith("Action: ")]
    initial = listed(problem, statement.START_HEADING) or []
    amounts = {line: re.fullmatch(rf"(.+) is ({_NUMBER})", line) for line in initial}
    values = tuple((sentences.fluent(m[1]).fact, _number(m[2])) for m in amounts.values() if m)
    rules = [_rule_parts(line) for line in listed(domain, statement.RULES_HEADING) or ()]

    sentences.learn(forms)
    # An "and" of a sentence's own is told from a conjunction only once its template is known.
    for text in (text for block in blocks for text in _changes(block)):
        sentences.atom(text)
    actions = tuple(_action(f"a{n}", block, sentences) for n, block in enumerate(blocks))
    derivations = tuple(_rule(*parts, sentences) for parts in rules)
    goal = And(tuple(map(sentences.formula, listed(problem, statement.GOAL_HEADING) or ())))
    facts = tuple(sentences.atom(line).fact for line, match in amounts.items() if not match)
    metric = None
    found = re.search(r"^A better plan would (\w+) (.*)\.$", problem, re.M)
    if found and clauses.VIOLATIONS not in found[2]:
        metric = Metric(found[1], sentences.amount(found[2]))
        if isinstance(cost := metric.expression, Fluent) and cost.fact not in dict(values):
            values += ((cost.fact, 0),)
    typed = {sentences.atom(text).predicate: _parameters(text, "") for text in forms}
    subtypes = re.findall(r"everything of type (\S+) is also of type (\S+)", domain)
    kinds = {*re.findall(r"(?:of type|(?<=\w) or) ([\w-]+)", domain + problem + "".join(forms))}
    types = [
        Typed(name, tuple(parent for own, parent in subtypes if own == name) or ("object",))
        for name in sorted(kinds - {"object"})
    ]
    task = Task(
        Domain(
            "stated",
            types=tuple(types),
            constants=tuple(Typed(sentences.symbols[name], own) for name, own in objects.items()),
            predicates=sentences.predicates.signatures(typed),
            functions=sentences.functions.signatures({}),
            actions=actions,
            rules=derivations,
        ),
        Problem("stated", "stated", facts=facts, values=values, goal=goal, metric=metric),
    )
    steps = {a.name: _step(b["Action"][0]) for a, b in zip(actions, blocks, strict=True)}
    english = {symbol: name for name, symbol in sentences.symbols.items()}
    return task, Phrasing(steps, sentences.predicates.texts, sentences.functions.texts, english)


def listed(text: str, heading: str) -> list[str] | None:
    """The items under `heading`, without their numbers or bullets. None if it is not there."""
    _, found, rest = text.partition(f"{heading}\n")
    lines = rest.partition("\n\n")[0].split("\n")
    return [line.partition(" ")[2] for line in lines if " " in line] if found else None


class _Templates:
    """The templates met so far, of facts or of fluents, by the names that they are given."""

    def __init__(self, prefix: str, term: str) -> None:
        self.texts: dict[str, str] = {}
        self._prefix, self._term = prefix, term
        self._patterns: list[tuple[str, re.Pattern[str]]] = []

    def read(self, sentence: str, is_form: bool = False) -> Fact:
        """The name of the template that it fills, and the terms that fill it.

        A word may be an object's name too, as in "?x is left of ?y". Only in a form is it known
        to be a mere word. Elsewhere it is one more term, which changes no plan.
        """
        for name, pattern in self._patterns:
            if found := pattern.fullmatch(sentence):
                return (name, *found.groups())
        slot = _VARIABLE if is_form else rf"(?<![\w-])(?:{self._term})(?![\w-])"
        gaps = re.split(slot, sentence)
        self.texts[name := f"{self._prefix}{len(self.texts)}"] = "{}".join(gaps)
        self._patterns.append((name, re.compile(f"({self._term})".join(map(re.escape, gaps)))))
        return (name, *re.findall(slot, sentence))

    def joined(self, text: str) -> str:
        """`text` with each known sentence made one word, so that an "and" in it splits nothing."""
        for name, pattern in self._patterns:
            if re.search(" and | or |, | times | plus | minus ", self.texts[name]):
                text = pattern.sub(lambda found: found[0].replace(" ", _JOINT), text)
        return text

    def signatures(self, known: dict[str, tuple[Typed, ...]]) -> tuple[Signature, ...]:
        return tuple(
            Signature(name, known.get(name) or tuple(Typed(f"?v{n}") for n in range(one.groups)))
            for name, one in self._patterns
        )


class _Sentences:
    """The inverse of `clauses`."""

    def __init__(self, symbols: Mapping[str, str]) -> None:
        self.symbols = symbols
        names = map(re.escape, sorted(self.symbols, key=len, reverse=True))
        self._term = "|".join([_VARIABLE, *names])
        self.predicates, self.functions = _Templates("p", self._term), _Templates("f", self._term)

    def learn(self, forms: Iterable[str]) -> None:
        for form in forms:
            self.predicates.read(form, is_form=True)

    def atom(self, sentence: str) -> Atom:
        name, *terms = self.predicates.read(sentence.replace(_JOINT, " "))
        return Atom(name, self._terms(terms))

    def fluent(self, words: str) -> Fluent:
        name, *terms = self.functions.read(words.replace(_JOINT, " "))
        return Fluent(name, self._terms(terms))

    def formula(self, text: str, nested: bool = False) -> Formula:
        """Outside parentheses there is no conjunction, so an "and" there is a sentence's own."""
        if (inside := _unwrapped(text)) is not None:
            return self.formula(inside, nested=True)
        text = self.functions.joined(self.predicates.joined(text))
        if text.startswith(("preferably, ", "preferably (")):  # no plan fails by a preference
            return And()
        if found := re.match(rf"for (every|some) ({_TYPED_LIST}), ", text):
            quantifier = Forall if found[1] == "every" else Exists
            return quantifier(_variables(found[2]), self.formula(text[found.end() :]))
        for opening, node in (("if beforehand ", When), ("if ", Imply)):
            if text.startswith(opening):
                premise, body = _split(text.removeprefix(opening), ", then ")
                return node(self.formula(premise), self.formula(body))
        if text.startswith(clauses.DENIAL):
            return Not(self.formula(text.removeprefix(clauses.DENIAL)))
        if len(parts := _split(text, " or ")) > 1:
            return Or(tuple(map(self.formula, parts)))
        if nested and len(parts := _split(text, " and ")) > 1:
            return And(tuple(map(self.formula, parts)))
        return self._simple(text)

    def amount(self, text: str) -> Expression:
        if re.fullmatch(_NUMBER, text):
            return _number(text)
        if (inside := _unwrapped(text)) is None:
            return TOTAL_TIME if text == clauses.PLAN_TIME else self.fluent(text)
        for operator, words in clauses.PREFIXES.items():
            if inside.startswith(words):
                return Arithmetic(operator, (self.amount(inside.removeprefix(words)),))
        for operator, words in clauses.OPERATORS.items():
            if len(parts := _split(inside, words)) > 1:
                return Arithmetic(operator, tuple(map(self.amount, parts)))
        return self.amount(inside)

    def _simple(self, text: str) -> Formula:
        if text in ("true", "false"):
            return And() if text == "true" else Or()
        if found := re.fullmatch(f"({self._term}) is (not )?the same as ({self._term})", text):
            equal = Equal(*self._terms([found[1], found[3]]))
            return Not(equal) if found[2] else equal
        for operator, words in (clauses.COMPARISONS | clauses.UPDATES).items():
            left, *right = _split(text, f" {words} ")
            if len(right) == 1 and not re.fullmatch(self._term, left):
                if operator in clauses.UPDATES:
                    return Update(operator, self.fluent(left), self.amount(right[0]))
                return Compare(operator, self.amount(left), self.amount(right[0]))
        return self.atom(text)

    def _terms(self, terms: Iterable[str]) -> tuple[str, ...]:
        return tuple(self.symbols.get(term, term) for term in terms)


def _parts(block: str) -> dict[str, list[str]]:
    """An action's lines, by their titles."""
    (_, step), *lines = (line.strip().split(": ", 1) for line in block.split("\n"))
    return {"Action": [step]} | {title: _split(text[:-1], "; ") for title, text in lines}


def _changes(block: dict[str, list[str]]) -> Iterator[str]:
    yield from block.get("Makes true", ())
    yield from block.get("Makes false", ())


def _action(name: str, block: dict[str, list[str]], sentences: _Sentences) -> Action:
    others = [*block.get("Other effects", ()), *block.get("Effects", ())]
    effects = [
        *map(sentences.atom, block.get("Makes true", ())),
        *(Not(sentences.atom(text)) for text in block.get("Makes false", ())),
        *map(sentences.formula, others),
    ]
    return Action(
        name,
        tuple(dict.fromkeys(_parameters(block["Action"][0], "".join(block.get("For", ()))))),
        And(tuple(map(sentences.formula, block.get("Needs", ())))),
        And(tuple(effects)),
        locals=_variables("".join(block.get("With some", ()))),
    )


def _step(text: str) -> str:
    """An action's template, in which a parameter may stand twice."""
    names = list(dict.fromkeys(re.findall(_VARIABLE, text)))
    return re.sub(_VARIABLE, lambda found: f"{{{names.index(found[0])}}}", text)


def _rule_parts(line: str) -> tuple[str, str, str]:
    found = re.fullmatch(rf"(.+?)(?:, for ({_TYPED_LIST}),)? if (.+)", line)
    if not found:
        raise InputError(f"cannot read the rule {quote(line)}")
    return found[1], found[2] or "", found[3]


def _rule(head: str, types: str, body: str, sentences: _Sentences) -> Rule:
    predicate = sentences.atom(head).predicate
    return Rule(predicate, _parameters(head, types), sentences.formula(body, nested=True))


def _parameters(sentence: str, types: str) -> tuple[Typed, ...]:
    """The variables of `sentence`, in its order."""
    known = dict(_variables(types))
    return tuple(Typed(v, known.get(v, ("object",))) for v in re.findall(_VARIABLE, sentence))


def _variables(text: str) -> tuple[Typed, ...]:
    declared = (found.partition(" of type ") for found in re.findall(_TYPED, text))
    return tuple(Typed(name, tuple((own or "object").split(" or "))) for name, _, own in declared)


def _number(text: str) -> Fraction | int:
    return exact(Fraction(text))


def _split(text: str, separator: str) -> list[str]:
    """At each separator that is outside parentheses."""
    parts: list[str] = []
    for piece in text.split(separator):
        if parts and parts[-1].count("(") > parts[-1].count(")"):
            parts[-1] += separator + piece
        else:
            parts.append(piece)
    return parts


def _unwrapped(text: str) -> str | None:
    """What is inside, if one pair of parentheses holds all of `text`."""
    is_wrapped = text[:1] == "(" and text[-1] == ")" and len(_split(text, " ")) == 1
    return text[1:-1] if is_wrapped else None
