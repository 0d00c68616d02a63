"""The task that a prompt of PlanBench states, which is not always the one in its files."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache

from soundplan.domains.tasks import task_named
from soundplan.pddl import InputError, Task, write_domain
from soundplan.pddl.formulas import Fact
from soundplan.pddl.trees import conjuncts
from soundplan.pddl.writer import write_formula
from soundplan.prose import Phrasing

_PDDL = re.compile(r"\[DOMAIN\]\s*+(?=[;(])(.*?)\n\[.*?QUERY PROBLEM\](.*?)(?:\n\[|\Z)", re.S)
_STATEMENT = re.compile(
    r"As initial conditions I have that,? (.*)\.\s+My goal is to have that (.*)\."
)
_AND = re.compile(r",\s*(?:and )?| and ")
_HEADING = re.compile(r"^(\w+)((?: object_\d+)*)\.$", re.M)
_RULE = re.compile(
    r"^(?:To perform|Once) (\w+) (?:action,|is performed) the following facts "
    r"(need to be true|will be true|will be false):(.*)$",
    re.M,
)
_OBFUSCATED = re.compile(r"\w+(?: object_\d+)*")


def asked_in(
    query: str, filed: Task | None, english: Phrasing | None
) -> tuple[str, str, Phrasing | None] | None:
    """The domain, the problem and their English, unless the prompt states `filed` or is unread.

    `english` is that of the suite's config.
    """
    with suppress(InputError):
        if found := _PDDL.search(query):
            domain, text = map(_first_form, found.groups())
            task = task_named(domain, text, None)
            same = filed and _content(filed) == _content(task) and _same_rules(filed, task)
            return None if same else (domain, text, None)
        statement = _STATEMENT.match(query, max(query.rfind("As initial conditions"), 0))
        if statement and filed and english:
            problem = _restated(filed, english, *statement.groups())
            return (write_domain(filed.domain), problem, english) if problem else None
        if statement and not filed:
            return _obfuscated(query, *statement.groups())
    return None


def _first_form(text: str) -> str:
    """Some prompts close a parenthesis too many."""
    depth = 0
    for mark in re.finditer(r";.*|[()]", text):
        depth += (mark[0] == "(") - (mark[0] == ")")
        if mark[0] == ")" and not depth:
            return text[: mark.end()]
    return text


def _content(task: Task) -> tuple[set[Fact], set[str]]:
    return set(task.problem.facts), {*map(write_formula, conjuncts(task.problem.goal))}


def _same_rules(one: Task, other: Task) -> bool:
    if one.domain.actions == other.domain.actions:
        return True
    from soundplan.domains import fingerprint

    return fingerprint(one) == fingerprint(other)


def _restated(filed: Task, english: Phrasing, start: str, goal: str) -> str | None:
    """Facts that the English has no words for are never stated, so they stay as in the file."""
    names = {words.lower(): name for name, words in english.objects.items()}
    for letter, template in english.objects.items():
        if "{}" in template:  # "location_{}_{}" for l0-1
            for found in _pattern(template, "([0-9]+)").finditer(f"{start} {goal}".lower()):
                names[found[0]] = letter + "-".join(found.groups())
    facts, goals = (_facts(text, english.predicates, names) for text in (start, goal))
    if facts is None or goals is None:
        return None
    facts |= {fact for fact in filed.problem.facts if not english.predicates.get(fact[0])}
    if (facts, {*map(_atom, goals)}) == _content(filed):
        return None
    return _problem(filed.domain.name, facts, goals, dict(filed.problem.objects))


def _facts(text: str, templates: Mapping[str, str], names: Mapping[str, str]) -> set[Fact] | None:
    facts = set()
    for words in _AND.split(text.lower()):
        readings = [*_readings(words.strip(), templates, names)]
        if len(readings) != 1:
            return None
        facts.add(readings[0])
    return facts


def _readings(words: str, templates: Mapping[str, str], names: Mapping[str, str]) -> Iterator[Fact]:
    for predicate, template in templates.items():
        if (found := _pattern(template).fullmatch(words)) and {*found.groups()} <= names.keys():
            yield (predicate, *(names[each] for each in found.groups()))


@lru_cache(maxsize=256)
def _pattern(template: str, slot: str = "(.+?)") -> re.Pattern[str]:
    return re.compile(slot.join(map(re.escape, template.lower().split("{}"))))


def _obfuscated(query: str, start: str, goal: str) -> tuple[str, str, Phrasing] | None:
    """An obfuscated prompt is STRIPS in words, as in "needs to be true: xyz object_0 object_1"."""

    def facts(text: str, prefix: str) -> list[Fact]:
        parts = [part.strip() for part in _AND.split(text.lower()) if part.strip()]
        if not all(map(_OBFUSCATED.fullmatch, parts)):
            raise InputError("not an obfuscated prompt")
        return [tuple(part.replace(" object_", f" {prefix}").split()) for part in parts]

    rules = {(name.lower(), part): facts(text, "?x") for name, part, text in _RULE.findall(query)}
    heads = [facts("".join(head), "?x")[0] for head in _HEADING.findall(query)]
    if not rules or {name for name, _ in rules} != {name for name, *_ in heads}:
        return None
    initial, goals = facts(start, "o"), facts(goal, "o")
    arities = {fact[0]: len(fact) - 1 for some in (*rules.values(), initial) for fact in some}
    declared = [(name, *(f"?x{n}" for n in range(arity))) for name, arity in arities.items()]
    lines = ["(define (domain obfuscated)", f"(:predicates {_atoms(declared)})"]
    for name, *parameters in heads:
        needs, adds, deletes = (
            rules.get((name, part), ())
            for part in ("need to be true", "will be true", "will be false")
        )
        effect = _atoms(adds) + "".join(f" (not {_atom(fact)})" for fact in deletes)
        lines.append(
            f"(:action {name} :parameters {_atom(parameters)} "
            f":precondition (and {_atoms(needs)}) :effect (and {effect}))"
        )
    english = Phrasing(objects={"o": "object_{}"})
    return "\n".join(lines) + ")", _problem("obfuscated", initial, goals, {}), english


def _problem(
    domain: str, facts: Iterable[Fact], goals: Iterable[Fact], types: Mapping[str, tuple[str, ...]]
) -> str:
    names = sorted({name for fact in (*facts, *goals) for name in fact[1:]})
    objects = [f"{name} - {types.get(name, ('object',))[0]}" for name in names]
    return (
        f"(define (problem asked) (:domain {domain}) (:objects {' '.join(objects)})\n"
        f"(:init {_atoms(facts)})\n(:goal (and {_atoms(goals)})))"
    )


def _atoms(facts: Iterable[Fact]) -> str:
    return " ".join(sorted(map(_atom, facts)))


def _atom(names: Iterable[str]) -> str:
    return f"({' '.join(names)})"
