"""The names that a formula may use, and reading the atoms and expressions made of them."""

from collections.abc import Callable, Mapping, Set
from typing import Any

from soundplan.pddl.formulas import (
    DURATION,
    NESTING_WORDS,
    TOTAL_TIME,
    Arithmetic,
    Atom,
    Expression,
    Fluent,
    Formula,
    Measure,
    ObjectTerms,
    Typed,
)
from soundplan.pddl.reader.declarations import read_name, read_variables
from soundplan.pddl.reader.dialects import refuse_dialect
from soundplan.pddl.reader.reporter import Reporter
from soundplan.pddl.sexpr import Group, Item, made_group
from soundplan.pddl.task import Domain, Signature
from soundplan.pddl.writer import write_signature, write_type
from soundplan.wording import counted, did_you_mean, quote

Variables = Mapping[str, tuple[str, ...]]
"""The variables in force, with their types. In a durative action ?duration is one."""

# How many each operator takes; + and * take any number. The last four are ENHSP's.
_OPERANDS = {"+": (), "*": (), "-": (1, 2), "/": (2,), "^": (2,)}
_OPERANDS |= dict.fromkeys(("abs", "sin", "cos"), (1,))


class Symbols:
    """The names that `domain` declares, and the objects. Only a domain's reader has `borrowed`."""

    def __init__(
        self,
        report: Reporter,
        domain: Domain,
        objects: Mapping[str, tuple[str, ...]],
        borrowed: list[str] | None = None,
    ) -> None:
        self.report, self.domain, self.objects, self.borrowed = report, domain, objects, borrowed
        self.predicates = {signature.name: signature for signature in domain.predicates}
        self.functions = {signature.name: signature for signature in domain.functions}
        self.preferences: set[str] = set()
        self.in_metric = False
        self.spellings: Mapping[str, str] = {}  # of objects from data, while text is being read
        # Within a condition that must hold, whether what is read is under no negation, or two.
        self.positive: bool | None = None
        self._terms: dict[str, Fluent | None] | None = None  # where object terms are allowed
        self._fits = domain.hierarchy.fits

    def variables(self, item: Item, parent: Group) -> tuple[Typed, ...]:
        group = self.report.group(item, parent, "a list of variables")
        return read_variables(self.report, group, group, self.domain.type_names)

    def atom(self, group: Group, variables: Variables) -> Atom:
        return Atom(group.head, self.terms(group, self.predicates, variables))

    def fluent(self, item: Item, parent: Group, variables: Variables) -> Fluent:
        if isinstance(item, str):  # a function of no arguments may go without parentheses
            item = made_group([item], parent.offset)
        return Fluent(item.head, self.terms(item, self.functions, variables))

    def terms(
        self, group: Group, declared: Mapping[str, Signature], variables: Variables
    ) -> tuple[str, ...]:
        """The arguments of an atom or fluent, checked against its declaration."""
        signature = declared.get(group.head)
        if signature is None or len(signature.parameters) != len(group) - 1:
            if signature is None:
                refuse_dialect(self.report, group, group.head)
            self.report.fail(self._misuse(group, declared), group, group.head or None)
        terms: list[Any] = group[1:]
        for place, (_, wanted) in enumerate(signature.parameters):
            types = variables.get(terms[place]) or self.objects.get(terms[place])
            if types != wanted and not (types and self._fits(types, wanted)):
                terms[place] = self._argument(terms[place], group, wanted, variables, group.head)
        return tuple(terms)

    def places(self, names: Set[Item]) -> dict[Item, list[Set[Item]]]:
        """For each basic predicate among `names`, the words that each place of a fact allows."""
        signatures = [s for s in self.domain.predicates if s.name in names]
        alike: dict[tuple[str, ...], list[str]] = {}
        for name, own in self.objects.items():
            alike.setdefault(own, []).append(name)
        members = {
            types: set().union(*[alike[own] for own in alike if self._fits(own, types)])
            for types in {types for _, parameters in signatures for _, types in parameters}
        }
        return {
            name: [{name}, *[members[types] for _, types in parameters]]
            for name, parameters in signatures
            if name not in self.domain.derived
        }

    def with_object_terms(
        self,
        read: Callable[["Symbols", Group, Variables], Formula],
        group: Group,
        variables: Variables,
    ) -> tuple[Formula, ObjectTerms]:
        """A leaf in which variables stand for terms such as (place ?c), and those terms."""
        terms = self._terms = {}
        try:
            return read(self, group, variables), tuple(terms.items())
        finally:
            self._terms = None

    def is_object_term(self, item: Item) -> bool:
        """Whether `item` applies a function whose values are objects."""
        if isinstance(item, Group):
            return item.head in self.domain.object_functions
        return item in self.domain.object_functions and item not in self.objects

    def object_value(self, item: Item, parent: Group, variables: Variables, of: str = "") -> str:
        """A term or `undefined`, to be compared with an object term or assigned to the one `of`."""
        if item == "undefined" and item not in self.objects:
            return self._stand_in(None)
        if self.report.number(item, parent) is not None and item not in self.objects:
            message = "this function's values are objects; for numbers, declare it '- number'"
            self.report.fail(message, parent, item)
        if fluent := (self._terms or {}).get(of):
            return self._argument(item, parent, self._range(fluent), variables, fluent.function)
        return self.term(item, parent, variables)

    def term(self, item: Item, parent: Group, variables: Variables) -> str:
        if self.is_object_term(item):
            return self._object_term(item, parent, variables)
        if isinstance(item, Group):
            if item.head in self.functions:
                self.report.fail(f"{quote(item.head)} gives a number, not an object", item)
            self.report.fail("expected an object or variable, found a '('; is a ')' missing?", item)
        if item[:1] == "?":
            if not variables.get(item):
                hint = did_you_mean(item, variables) or "; add it to the parameters or quantify it"
                self.report.error(f"variable {quote(item)} is not declared{hint}", parent, item)
        elif (item := self.spellings.get(item, item)) not in self.objects:
            self._unknown_object(item, parent, variables)
        return item

    def expression(self, item: Item, parent: Group, variables: Variables) -> Expression:
        report = self.report
        if (number := report.number(item, parent)) is not None:
            return number
        if item == "#t":
            where = "a process, or in a durative action outside (at start ...) and (at end ...)"
            form = "(increase FLUENT (* #t RATE))"
            report.fail(f"#t can stand only once in {form}, in {where}", parent, item)
        if item == "?duration" and item in variables:
            return DURATION
        if item in ("total-time", ["total-time"]) and "total-time" not in self.functions:
            if not self.in_metric:
                report.fail("total-time can be used only in the :metric", parent, item)
            return TOTAL_TIME
        if isinstance(item, str) and item not in self.functions:
            hint = did_you_mean(item, self.functions)
            report.fail(f"expected a number or a function, found {quote(item)}{hint}", parent, item)
        # A domain's own function may be called `abs`.
        if isinstance(item, Group) and item.head in _OPERANDS and item.head not in self.functions:
            operands = tuple([self.expression(part, item, variables) for part in item[1:]])
            if len(operands) not in (_OPERANDS[item.head] or range(1, len(item))):
                report.fail(f"'{item.head}' cannot take {counted(len(operands), 'operand')}", item)
            return Arithmetic(item.head, operands)
        if isinstance(item, Group) and item.head == "is-violated" and self.in_metric:
            report.shape(item, 2, "(is-violated NAME)")
            name = read_name(report, item[1], item, "a preference's name")
            if name not in self.preferences:
                hint = did_you_mean(name, sorted(self.preferences))
                report.warn(f"no preference is named {quote(name)}{hint}", item, name)
            return Measure("is-violated", name)
        return self.fluent(item, parent, variables)

    def _object_term(self, item: Item, parent: Group, variables: Variables) -> str:
        group = item if isinstance(item, Group) else made_group([item], parent.offset)
        if self._terms is None:
            where = "in :init, durations, rates and metrics"
            self.report.refuse(f"functions as arguments {where}", group)
        name, parameters = self.predicates[group.head]
        terms = self.terms(group, {name: Signature(name, parameters[:-1])}, variables)
        return self._stand_in(Fluent(name, terms))

    def _stand_in(self, fluent: Fluent | None) -> str:
        assert self._terms is not None
        variable = f"?#{len(self._terms) + 1}"
        self._terms[variable] = fluent
        return variable

    def _range(self, fluent: Fluent) -> tuple[str, ...]:
        return self.predicates[fluent.function].parameters[-1].types

    def _unknown_object(self, name: str, parent: Group, variables: Variables) -> None:
        if self.borrowed is None:
            hint = did_you_mean(name, self.objects) or "; add it to :objects"
            self.report.error(f"object {quote(name)} is not declared{hint}", parent, name)
        elif name not in self.borrowed:
            self.borrowed.append(read_name(self.report, name, parent, "an object or a variable"))
            hint = f"; did you mean '?{name}'?" if f"?{name}" in variables else ""
            message = f"{quote(name)} is not a constant, so each problem must declare it{hint}"
            self.report.warn(message, parent, name)

    def _argument(
        self, item: Item, group: Group, wanted: tuple[str, ...], variables: Variables, owner: str
    ) -> str:
        """A term in a place of the predicate or function `owner`."""
        term = self.term(item, group, variables)
        types, shown = variables.get(term) or self.objects.get(term), term
        if fluent := (self._terms or {}).get(term):
            types, shown = self._range(fluent), fluent.function
        # A variable of a wider type is harmless, as long as some of its objects may fit.
        fits = self.domain.hierarchy.overlap if term[:1] == "?" else self._fits
        if types and not fits(types, wanted):
            has, needs = write_type(types), write_type(wanted)
            message = f"{quote(shown)} has type {has}, but {quote(owner)} needs type {needs} here"
            self.report.doubt(message, group, item)
        return term

    def _misuse(self, group: Group, declared: Mapping[str, Signature]) -> str:
        name = group.head
        kind = "predicate" if declared is self.predicates else "function"
        if name in declared:
            signature = declared[name]
            takes = counted(len(signature.parameters), "argument")
            given = len(group) - 1
            return f"{quote(name)} takes {takes}, not {given}: {write_signature(signature)}"
        if not name:
            return f"expected a {kind}'s name after the '('"
        if name in self.domain.object_functions:
            return f"{quote(name)} gives an object; for a number, declare it '- number'"
        if name in self.functions or name in self.predicates:
            other = "function" if name in self.functions else "predicate"
            return f"{quote(name)} is a {other}, and a {kind} is needed here"
        if name in NESTING_WORDS and any(isinstance(item, Group) for item in group):
            return f"{quote(name)} cannot stand here; expected a {kind}"
        hint = did_you_mean(name, declared) or f"; add it to the domain's :{kind}s"
        return f"{kind} {quote(name)} is not declared{hint}"
