"""The English for a domain's actions, predicates, functions and objects."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, Self

from soundplan.pddl.errors import InputError
from soundplan.pddl.formulas import Fact, Formula
from soundplan.pddl.plans import Step
from soundplan.pddl.source import PathLike, parse_json, read_text
from soundplan.pddl.task import Domain, Task, memoised
from soundplan.prose.writing.clauses import clause, series
from soundplan.wording import counted, did_you_mean, quote

FILE_NAME = "phrasing.json"
DESCRIPTION = "description.md"
_VERSION = 1
_MOST_BYTES = 2**20  # of a description
_SECTIONS = ("actions", "predicates", "functions", "objects")
_SLOT = re.compile(r"\{([0-9]{0,3})\}")


@dataclass(frozen=True)
class Phrasing:
    """Templates by name: `{}` is the next argument, and `{0}` the first.

    A name that it lacks is said as it is. A fact whose template is empty is not stated.
    `description` has the whole rules in someone's own words, where those are to be shown.
    """

    actions: Mapping[str, str] = field(default_factory=dict)
    predicates: Mapping[str, str] = field(default_factory=dict)
    functions: Mapping[str, str] = field(default_factory=dict)
    objects: Mapping[str, str] = field(default_factory=dict)
    description: str = field(default="", compare=False)

    def __hash__(self) -> int:
        return hash(frozenset(self.actions.items()))

    def step(self, step: Step) -> str:
        return self._say(self.actions.get(step.name), step.arguments) or str(step)

    def condition(self, condition: Formula) -> str:
        # Quotation marks let any template follow "needs", be it a sentence or a single word.
        return f'"{clause(condition, self)}"'

    def fact(self, fact: Fact) -> str:
        name, *terms = fact
        said = self._say(self.predicates.get(name), terms)
        return said or " ".join([name, *map(self.term, terms)])

    def fluent(self, fluent: Fact) -> str:
        name, *terms = fluent
        said = self._say(self.functions.get(name), terms)
        return said or _quantity(name, [*map(self.term, terms)])

    def term(self, name: str) -> str:
        return self.objects.get(name) or name

    def to_json(self) -> dict[str, Any]:
        data = {"version": _VERSION} | {key: dict(getattr(self, key)) for key in _SECTIONS}
        return data | ({"description": self.description} if self.description else {})

    @classmethod
    def from_json(cls, data: object) -> Self:
        if not isinstance(data, dict):
            raise InputError("a phrasing is a JSON object with 'actions', 'predicates', 'objects'")
        if data.get("version", _VERSION) != _VERSION:
            raise InputError(f"only version {_VERSION} of the phrasing format can be read")
        for key in sorted(data.keys() - {"version", "description", *_SECTIONS}):
            raise InputError(f"a phrasing has no part {quote(key)}{did_you_mean(key, _SECTIONS)}")
        if not isinstance(description := data.get("description", ""), str):
            raise InputError("'description' must be a string")
        sections = {key: _section(key, data.get(key, {})) for key in _SECTIONS}
        return cls(**sections, description=description)

    def _say(self, template: str | None, terms: Sequence[str]) -> str | None:
        parts = template_parts(template or "")
        if not template or not _takes(parts, len(terms)):
            return None
        return "".join(part if isinstance(part, str) else self.term(terms[part]) for part in parts)


def phrasing_of(task: Task, path: PathLike | None = None) -> Phrasing:
    """The phrasing in `path`, else the one beside the domain's file, else the plain one.

    What a file leaves out is filled from the plain one. A task reads each file once.
    """
    return _phrasing(task, None if path is None else os.fspath(path))


def described_phrasing(task: Task) -> Phrasing:
    """`phrasing_of`, with the description.md that lies beside the domain's file, if one does."""
    if (path := _beside(task, DESCRIPTION)) is None:
        return phrasing_of(task)
    if not (text := read_text(path, _MOST_BYTES).strip()):
        raise InputError.at(path, "the description is empty; write the rules there, or delete it")
    return replace(phrasing_of(task), description="\n".join(text.splitlines()))


def _beside(task: Task, name: str) -> str | None:
    path = task.domain_file and os.path.join(os.path.dirname(task.domain_file), name)
    return path if path and os.path.isfile(path) else None


@memoised
def _phrasing(task: Task, path: str | None) -> Phrasing:
    path = _beside(task, FILE_NAME) if path is None else path
    return _parsed(task.domain, "{}" if path is None else read_text(path), path)


def plain_phrasing(domain: Domain) -> Phrasing:
    """Each name with its arguments after it. Stored trials are keyed by it, so it never changes."""
    return _completed(Phrasing(), domain)


def template_parts(template: str) -> list[str | int]:
    """Its fixed text, and for each slot the index of the argument that goes there."""
    parts: list[Any] = _SLOT.split(template)
    following = count()
    parts[1::2] = [int(index) if index else next(following) for index in parts[1::2]]
    return parts


def _takes(parts: list[str | int], arity: int) -> bool:
    return {*parts[1::2]} == {*range(arity)}


def _quantity(name: str, terms: list[str]) -> str:
    return f"the {name} of {series(terms)}" if terms else f"the {name}"


def _section(key: str, entries: object) -> dict[str, str]:
    if not isinstance(entries, dict):
        raise InputError(f"{quote(key)} must be a JSON object, from names to English")
    for name, text in entries.items():
        if not isinstance(text, str):
            raise InputError(f"the English for {quote(name)} in {quote(key)} must be a string")
    return {name.lower(): " ".join(text.split()) for name, text in entries.items()}


@memoised
def _parsed(domain: Domain, text: str, path: str | None) -> Phrasing:
    """The problems of a domain share one value, and with it all that is compiled from it."""
    data = parse_json(text, path)
    try:
        return _completed(Phrasing.from_json(data), domain)
    except ValueError as error:
        raise InputError.at(path, str(error)) from None


def _completed(given: Phrasing, domain: Domain) -> Phrasing:
    actions = {action.name: len(action.parameters) for action in domain.schemas}
    predicates = {name: len(parameters) for name, parameters in domain.predicates}
    functions = {name: len(parameters) for name, parameters in domain.functions}
    called: dict[str, str] = {}
    for name, text in given.objects.items():
        if text and (other := called.setdefault(text.lower(), name)) != name:
            raise InputError(f"{quote(other)} and {quote(name)} are both called {quote(text)}")
    return Phrasing(
        {name: name + " {}" * arity for name, arity in actions.items()}
        | {name: text for name, text in _checked(given.actions, actions).items() if text},
        {name: name + " {}" * arity for name, arity in predicates.items()}
        | _checked(given.predicates, predicates),
        {name: _quantity(name, ["{}"] * arity) for name, arity in functions.items()}
        | _checked(given.functions, functions),
        given.objects,
        given.description,
    )


def _checked(templates: Mapping[str, str], arities: Mapping[str, int]) -> dict[str, str]:
    """The templates for this domain's names. One folder may hold several domains."""
    own = {name: template for name, template in templates.items() if name in arities}
    for name, template in own.items():
        if template and not _takes(template_parts(template), arities[name]):
            wanted = counted(arities[name], "argument")
            raise InputError(f"{quote(name)} has {wanted}, but its template is {quote(template)}")
    return own
