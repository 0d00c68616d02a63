"""The :predicates and :functions of a domain."""

from dataclasses import replace

from soundplan.pddl.formulas import CONNECTIVES, Typed
from soundplan.pddl.reader.declarations import read_name, read_type, read_variables
from soundplan.pddl.reader.dialects import refuse_dialect
from soundplan.pddl.reader.layout import Sections
from soundplan.pddl.reader.reporter import Reporter, recovering
from soundplan.pddl.sexpr import Group, Item
from soundplan.pddl.task import Domain, Signature
from soundplan.wording import did_you_mean, quote

_NUMBER = ("number",)


def read_signatures(report: Reporter, domain: Domain, sections: Sections) -> Domain:
    """`domain` with them. A function whose values are objects becomes a predicate."""
    predicates: dict[str, Signature] = {}
    functions: dict[str, Signature] = {}
    for section in sections[":predicates"]:
        for item in section[1:]:
            with recovering:
                group = report.group(item, section, "a predicate")
                _declare(report, domain, group, "predicate", predicates)
    for section in sections[":functions"]:
        for group, types in _with_value_types(report, domain, section):
            with recovering:
                _declare(report, domain, group, "function", functions, (Typed("?#", types),))
                if types != _NUMBER:
                    report.needs.setdefault(":object-fluents", group)
                    if group.head in predicates:
                        report.fail(f"{quote(group.head)} is a predicate, too; rename one", group)
    lowered = {name: s for name, s in functions.items() if s.parameters[-1].types != _NUMBER}
    numeric = [Signature(name, ps[:-1]) for name, ps in functions.values() if name not in lowered]
    return replace(
        domain,
        predicates=tuple((predicates | lowered).values()),
        functions=tuple(numeric),
        object_functions=frozenset(lowered),
    )


def _declare(
    report: Reporter,
    domain: Domain,
    group: Group,
    kind: str,
    declared: dict[str, Signature],
    value: tuple[Typed, ...] = (),
) -> None:
    if group.head[:1] == ":":
        refuse_dialect(report, group)
    name = read_name(report, group[0] if group else group, group, f"a {kind}'s name")
    if name in CONNECTIVES:
        report.fail(f"{quote(name)} is a word of PDDL and cannot name a {kind}", group)
    variables = read_variables(report, group, group[1:], domain.type_names, False) + value
    if name in declared:
        same = [v.types for v in variables] == [v.types for v in declared[name].parameters]
        complain = report.warn if same else report.error
        complain(f"{kind} {quote(name)} is declared twice", group, name)
    declared.setdefault(name, Signature(name, variables))
    report.places.setdefault((kind, name), group)


def _with_value_types(
    report: Reporter, domain: Domain, section: Group
) -> list[tuple[Group, tuple[str, ...]]]:
    typed: list[tuple[Group, tuple[str, ...]]] = []
    waiting: list[Group] = []
    items = iter(section[1:])
    for item in items:
        with recovering:
            if isinstance(item, str) and item[0] == "-":
                types = _value_type(report, domain, section, item[1:] or next(items, None))
                typed += [(group, types) for group in waiting]
                waiting = []
            else:
                waiting.append(report.group(item, section, "a function"))
    return typed + [(group, _NUMBER) for group in waiting]


def _value_type(
    report: Reporter, domain: Domain, section: Group, item: Item | None
) -> tuple[str, ...]:
    if item == "number":
        return _NUMBER
    if not isinstance(item, str) or item in domain.type_names:
        return read_type(report, section, item, domain.type_names)
    hint = did_you_mean(item, domain.type_names) or "; a numeric function's type is 'number'"
    report.doubt(f"type {quote(item)} is not declared{hint}", section, item)
    return _NUMBER
