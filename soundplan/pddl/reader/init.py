"""The entries of a problem's :init."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from operator import contains
from typing import Any

from soundplan.pddl.formulas import Atom, Fact, Fluent, Node, Not, Update
from soundplan.pddl.numbers import Number, checked
from soundplan.pddl.reader import effects
from soundplan.pddl.reader.reporter import Reporter, recovering
from soundplan.pddl.reader.symbols import Symbols
from soundplan.pddl.sexpr import Group, Item, made_group
from soundplan.pddl.task import Problem, TimedLiteral
from soundplan.pddl.trees import children
from soundplan.pddl.writer import write_fact
from soundplan.wording import did_you_mean, quote


class Init:
    """The facts, values and timed literals that have been read so far."""

    def __init__(self, symbols: Symbols) -> None:
        self._symbols, self._report = symbols, symbols.report
        self._facts: dict[Fact, None] = {}
        self._denied: dict[Fact, Group] = {}
        self._values: dict[Fact, Number] = {}
        self._timed: dict[tuple[Number, Node], TimedLiteral] = {}

    def into(self, problem: Problem) -> Problem:
        for fact, group in self._denied.items():
            if fact in self._facts:
                self._report.error(f":init says both {write_fact(fact)} and its negation", group)
        functions = self._symbols.domain.object_functions
        objects: dict[Fact, str] = {}
        for fact in self._facts if functions else ():
            if fact[0] in functions and objects.setdefault(fact[:-1], fact[-1]) != fact[-1]:
                message = f"{write_fact(fact[:-1])} is given two different values"
                self._report.error(message, self._report.places.get(":init", made_group([])))
        return replace(
            problem,
            object_functions=functions,
            facts=tuple(self._facts),
            values=tuple(self._values.items()),
            timed_literals=tuple(self._timed.values()),
        )

    def take_all(self, section: Group) -> None:
        for item in self.take_facts(section[1:]):
            with recovering:
                self.take(self._report.group(item, section, "a fact"))

    def take_facts(self, entries: Sequence[Any]) -> list[Any]:
        """Takes the entries that are correct facts, as nearly all are, and gives back the rest."""
        places = self._symbols.places({entry[0] for entry in entries if entry})
        facts, rest = self._facts, []
        for entry in entries:
            fits = places.get(entry[0]) if entry and type(entry) is not str else None
            if fits and len(fits) == len(entry) and all(map(contains, fits, entry)):
                facts[tuple(entry)] = None
            else:
                rest.append(entry)
        return rest

    def take_fact(self, group: Group) -> None:
        effects.refuse_derived(self._symbols, group)
        self._facts[self._symbols.atom(group, {}).fact] = None

    def take(self, group: Group) -> None:
        match group.head:
            case "=":
                self._take_value(group)
            case "at" if len(group) == 3 and isinstance(group[2], Group):
                self._take_timed(group, group[2])
            case "not":
                match effects.literal(self._symbols, group, {}):
                    case Not(Atom() as atom):
                        self._denied[atom.fact] = group
            case "and":
                message = ":init is a plain list of facts; remove the (and ...) around them"
                self._report.doubt(message, group)
                self.take_all(group)
            case "or":
                self._report.refuse("uncertain initial states (conformant planning)", group)
            case _:
                self.take_fact(group)

    def _take_value(self, group: Group) -> None:
        if self._is_leftover(group):
            return
        if len(group) == 3 and self._symbols.is_object_term(group[1]):
            term = group[1] if isinstance(group[1], Group) else [group[1]]
            self.take_fact(made_group([*term, group[2]], group.offset))
            return
        fluent, value = self._assignment(group)
        if self._values.setdefault(fluent, value) != value:
            self._report.fail(f"{write_fact(fluent)} is given two different values", group)

    def _is_leftover(self, group: Group) -> bool:
        """Whether `group` sets an undeclared function. A formula that read it would be refused."""
        symbols = self._symbols
        if len(group) != 3 or not isinstance(group[1], Group) or group.offset < 0:
            return False  # a caller's data gets no such benefit of the doubt
        name = group[1].head
        if not name or name in symbols.functions or name in symbols.predicates:
            return False
        message = f"function {quote(name)} is not declared, so its value is left out"
        self._report.warn(message + did_you_mean(name, symbols.functions), group[1], name)
        return True

    def _take_timed(self, group: Group, inside: Group) -> None:
        self._report.needs.setdefault(":timed-initial-literals", group)
        if (time := _number(self._report, group[1], group)) < 0:
            self._report.fail("a timed literal cannot come before time 0", group)
        change: Atom | Not | Update
        if inside.head == "=":
            if any(map(self._symbols.is_object_term, inside[1:2])):
                self._report.refuse("timed values of functions whose values are objects", inside)
            fluent, value = self._assignment(inside)
            change = Update("assign", Fluent(fluent[0], fluent[1:]), value)
        else:
            change = effects.literal(self._symbols, inside, {})
        subject = change if isinstance(change, Atom) else children(change)[0]
        if self._timed.setdefault((time, subject), TimedLiteral(time, change)).literal != change:
            self._report.fail("another timed literal says the opposite at the same time", group)

    def _assignment(self, group: Group) -> tuple[Fact, Number]:
        self._report.shape(group, 3, "(= (FUNCTION OBJECTS) NUMBER)")
        fluent = self._symbols.fluent(group[1], group, {}).fact
        return fluent, _number(self._report, group[2], group)


def _number(report: Reporter, item: Item, parent: Group) -> Number:
    """A literal number; or a quotient or negation of such, as tools write them."""
    if isinstance(item, Group) and item.head == "-" and len(item) == 2:
        return -_number(report, item[1], item)
    if isinstance(item, Group) and item.head == "/" and len(item) == 3:
        if divisor := _number(report, item[2], item):
            return checked(Fraction(_number(report, item[1], item), divisor))
    elif (number := report.number(item, parent)) is not None:
        return number
    report.fail("expected a number", parent, item)
