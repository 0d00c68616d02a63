"""A caller's ids, numbers, calls and states, in the terms of a policy.

None of it goes through PDDL text, so any string can be an id. What does not fit raises `Unfit`.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from numbers import Integral, Real
from typing import Any, NamedTuple, TypeVar

from soundplan.guard.decision import Unfit
from soundplan.pddl.errors import InputError
from soundplan.pddl.formulas import Fact
from soundplan.pddl.numbers import Number, checked, read_number
from soundplan.pddl.task import Action, Domain, Signature
from soundplan.pddl.writer import write_fact
from soundplan.semantics.world import State
from soundplan.wording import counted, did_you_mean, shorten

T = TypeVar("T")

_WORD = re.compile(r";[^\n]*|[^\s();]+")
_MOST_KNOWN = 2**18


class Data(NamedTuple):
    facts: set[Fact]
    values: dict[Fact, Number]


class Call(NamedTuple):
    action: Action
    objects: tuple[str, ...]
    given: Data  # the values of functions, for this call alone


class Terms:
    """The names of a policy. `unchecked` are the arguments that it is not to look at."""

    def __init__(self, domain: Domain, text: str, unchecked: Collection[str]) -> None:
        self._object_functions = domain.object_functions
        self._unchecked = {_key(name) for name in listed(unchecked)}
        self._actions = _by_key((action.name, action) for action in domain.actions)
        self._parameters = {
            action.name: _by_key((name[1:], name) for name, _ in action.parameters)
            for action in domain.actions
        }
        basic = [one for one in domain.predicates if one.name not in domain.derived]
        self._predicates = _by_key((one.name, one) for one in basic)
        valued = [Signature(n, p[:-1]) for n, p in basic if n in domain.object_functions]
        self._functions = _by_key((one.name, one) for one in (*domain.functions, *valued))
        # Atoms that have been read, and came out as they were. Most states have few others.
        self._plain: dict[str, set[Fact]] = {"predicate": set(), "function": set()}
        self._constants = _spellings({*dict(domain.constants), *domain.borrowed}, text)

    def action(self, name: object, keywords: Iterable[str]) -> tuple[Action, dict[str, str]]:
        """The action, and the parameter or function that each checked keyword names."""
        action = _declared(name, self._actions, "action")
        parameters = self._parameters[action.name]
        named: dict[str, str] = {}
        for keyword in keywords:
            key = _key(keyword)
            function = self._functions.get(key)
            if key in parameters:
                target = parameters[key]
            elif key in self._unchecked:
                continue
            elif function and not function.parameters:
                target = function.name
            else:
                hint = did_you_mean(key, [*parameters, *self._functions])
                raise Unfit(f"the policy of {action.name} has no argument {_show(keyword)}{hint}")
            if target in named.values():
                raise Unfit(f"the argument {_show(keyword)} is given twice")
            named[keyword] = target
        if missing := [
            key for key, variable in parameters.items() if variable not in named.values()
        ]:
            raise Unfit(f"{action.name} needs the argument {missing[0]!r}")
        return action, named

    def call(self, name: object, arguments: Mapping[str, Any]) -> Call:
        action, named = self.action(name, arguments)
        objects, given = {}, Data(set(), {})
        for keyword, target in named.items():
            try:
                if target.startswith("?"):
                    objects[target] = self._id(arguments[keyword])
                else:
                    self._set(given, (target,), arguments[keyword])
            except InputError as error:
                raise Unfit(f"the argument {keyword!r}: {error}") from None
        return Call(action, tuple([objects[name] for name, _ in action.parameters]), given)

    def state(self, state: Any) -> Data:
        try:
            if not isinstance(state, State):
                raise Unfit(f"expected a State, found a {type(state).__name__}")
            if any(isinstance(part, Iterator) for part in state):  # used twice, it would be empty
                raise Unfit("it holds an iterator, which can be read only once; give a list")
            data = Data(self._facts(state.facts), {})
            values: Any = state.values
            for key, value in values.items() if isinstance(values, Mapping) else values:
                fluent = self._atom((key,) if isinstance(key, str) else key, "function")
                self._set(data, fluent, value)
            self._require_one_value(data.facts)
        except InputError as error:
            raise Unfit(f"the state cannot be used: {error}") from None
        return data

    def _facts(self, given: Any) -> set[Fact]:
        if isinstance(given, str | Mapping) or not isinstance(given, Iterable):
            raise Unfit("its facts must be a collection of tuples")
        with suppress(TypeError):  # a fact that is a list
            if (known := set(given)) <= self._plain["predicate"]:
                return known
        return {self._atom(fact, "predicate") for fact in given}

    def _atom(self, atom: Any, kind: str) -> Fact:
        plain = self._plain[kind]
        try:
            if atom in plain:
                return tuple(atom)
        except TypeError:  # it is, or holds, a list
            pass
        read = self._read_atom(atom, kind)
        if read == atom:
            if len(plain) > _MOST_KNOWN:
                plain.clear()
            plain.add(read)
        return read

    def _read_atom(self, atom: Any, kind: str) -> Fact:
        if not isinstance(atom, tuple | list) or not atom:
            raise Unfit(f"expected a tuple such as ('paid', 'order-1'), found {_show(atom)}")
        declared = self._predicates if kind == "predicate" else self._functions
        name, parameters = _declared(atom[0], declared, kind)
        if len(atom) - 1 != len(parameters):
            raise Unfit(f"{name} takes {counted(len(parameters), 'id')}, unlike {_show(atom)}")
        return (name, *map(self._id, atom[1:]))

    def _set(self, data: Data, fluent: Fact, value: Any) -> None:
        if fluent[0] in self._object_functions:
            data.facts.add((*fluent, self._id(value)))
        elif (number := _number(value)) is None:
            raise Unfit(f"{write_fact(fluent)} needs a finite number, not {_show(value)}")
        elif (old := data.values.setdefault(fluent, number)) is not number and old != number:
            raise Unfit(f"{write_fact(fluent)} is given two different values")

    def _require_one_value(self, facts: set[Fact]) -> None:
        counts: dict[Fact, int] = defaultdict(int)
        for fact in facts if self._object_functions else ():
            counts[fact[:-1]] += fact[0] in self._object_functions
            if counts[fact[:-1]] > 1:
                raise Unfit(f"{write_fact(fact[:-1])} is given two different values")

    def _id(self, value: Any) -> str:
        if type(value) is not str:
            value = value.value if isinstance(value, Enum) else value
            if isinstance(value, bool) or not isinstance(value, str | Integral):
                raise Unfit(f"an id is a string or an integer, not {_show(value)}")
            value = str.__str__(value) if isinstance(value, str) else str(int(value))
        word: str = value
        if not self._constants or (spelled := self._constants.get(word.lower())) is None:
            return word
        if word != spelled:  # taken for another object, it would pass every negated condition
            raise Unfit(f"the policy spells {word!r} as {spelled!r}")
        return word.lower()


def listed(names: Collection[str]) -> Collection[str]:
    """One name alone is not its letters."""
    return [names] if isinstance(names, str) else names


def _number(value: Any) -> Number | None:
    """A float means the decimal that it prints as."""
    if type(value) in (int, Fraction):
        return checked(value)
    is_number = isinstance(value, Decimal | Real) and not isinstance(value, bool)
    return read_number(str(value).lower()) if is_number else None


def _key(name: str) -> str:
    return name.lower().replace("_", "-")


def _by_key(named: Iterable[tuple[str, T]]) -> dict[str, T]:
    found: dict[str, T] = {}
    for name, thing in named:
        if found.setdefault(_key(name), thing) is not thing:
            raise InputError(f"two names in the policy differ only as {name!r} does, in _ and -")
    return found


def _declared(name: object, declared: Mapping[str, T], kind: str) -> T:
    if not isinstance(name, str) or (found := declared.get(_key(name))) is None:
        hint = did_you_mean(_key(str(name)), declared)
        basic = "basic " * (kind == "predicate")
        raise Unfit(f"the policy has no {basic}{kind} {_show(name)}{hint}")
    return found


def _spellings(constants: set[str], text: str) -> dict[str, str]:
    """As each is first spelled where an object can stand: not after a parenthesis or a dash."""
    found: dict[str, str] = {}
    previous = ""
    for word in _WORD.finditer(text):
        is_head = text[word.start() - 1] == "("
        if word[0].lower() in constants and previous not in ("-", "domain") and not is_head:
            found.setdefault(word[0].lower(), word[0])
        previous = word[0].lower()
    return {name: found.get(name, name) for name in constants}


def _show(value: object) -> str:
    return shorten(repr(value))
