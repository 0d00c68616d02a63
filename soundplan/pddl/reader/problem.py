"""The sections of a problem."""

from dataclasses import dataclass, field
from fractions import Fraction
from operator import contains

from soundplan.pddl.formulas import TRUE, Atom, Fact, Formula, Node, Not, Preference, Update
from soundplan.pddl.numbers import Number, checked
from soundplan.pddl.reader import conditions, effects
from soundplan.pddl.reader.conditions import read_constraints, read_formula
from soundplan.pddl.reader.declarations import read_objects
from soundplan.pddl.reader.layout import read_layout
from soundplan.pddl.reader.reporter import Reporter, recovering
from soundplan.pddl.reader.requirements import read_requirements, warn_of_missing
from soundplan.pddl.reader.symbols import Symbols, Variables
from soundplan.pddl.sexpr import Group, Item
from soundplan.pddl.task import Domain, Metric, Problem, TimedLiteral, merge_declarations
from soundplan.pddl.trees import children, walk
from soundplan.pddl.writer import write_fact
from soundplan.wording import quote

# :length is PDDL 1.2's hint to a planner, and says nothing about which plans are valid.
_SECTIONS = (
    *(":domain", ":requirements", ":objects", ":init", ":goal", ":constraints", ":metric"),
    ":length",
)


@dataclass(slots=True)
class _Init:
    facts: dict[Fact, None] = field(default_factory=dict)
    denied: dict[Fact, Group] = field(default_factory=dict)
    values: dict[Fact, Number] = field(default_factory=dict)
    timed: dict[tuple[Number, Node], TimedLiteral] = field(default_factory=dict)


def read_problem(report: Reporter, domain: Domain) -> Problem:
    """The problem, as far as it can be read. It means something only if `report` has no errors."""
    name, define, sections = read_layout(report, "problem", _SECTIONS)
    domain_name = _domain_name(report, domain, define, sections[":domain"])
    requirements = read_requirements(report, sections[":requirements"])
    objects = read_objects(report, sections[":objects"], domain.supertypes)
    symbols = Symbols(report, domain, merge_declarations(domain.constants + objects))
    for borrowed in domain.borrowed:
        if borrowed not in symbols.objects:
            message = f"the domain uses object {quote(borrowed)}, which is not declared"
            report.error(f"{message}; add it to :objects", (sections[":objects"] or [define])[0])
    if not sections[":init"]:
        report.warn("the problem has no :init, so nothing holds at first", define)
    init = _init(symbols, sections[":init"])
    goal = _goal(symbols, define, sections[":goal"])
    constraints = read_constraints(symbols, sections[":constraints"])
    metric = None
    for section in sections[":metric"]:
        with recovering:
            metric = _metric(symbols, section)
    report.needs.pop(":typing", None)  # the domain has had this warning
    warn_of_missing(report, domain.requirements + requirements)
    return Problem(
        name,
        domain_name,
        objects,
        tuple(init.facts),
        tuple(init.values.items()),
        goal,
        tuple(init.timed.values()),
        constraints,
        metric,
        requirements,
    )


def _domain_name(report: Reporter, domain: Domain, define: Group, sections: list[Group]) -> str:
    for section in sections:
        with recovering:
            report.shape(section, 2, "(:domain NAME)")
            name = report.word(section[1], section, "the domain's name")
            if name != domain.name:
                message = (
                    f"the problem is for {quote(name)}, but the domain is {quote(domain.name)}"
                )
                report.warn(message, section, name)
            return name
    report.warn(f"the problem names no domain; add (:domain {domain.name})", define)
    return domain.name


def _init(symbols: Symbols, sections: list[Group]) -> _Init:
    init = _Init()
    places = symbols.places({item[0] for s in sections for item in s[1:] if item})
    for section in sections:
        for item in section[1:]:
            # Nearly every entry is a correct fact, which needs no more than this.
            fits = places.get(item[0]) if item and isinstance(item, Group) else None
            if fits and len(fits) == len(item) and all(map(contains, fits, item)):
                init.facts[tuple(item)] = None  # type: ignore[arg-type]
                continue
            with recovering:
                _init_entry(symbols, symbols.report.group(item, section, "a fact"), init)
    for fact, group in init.denied.items():
        if fact in init.facts:
            symbols.report.error(f":init says both {write_fact(fact)} and its negation", group)
    return init


def _init_entry(symbols: Symbols, group: Group, init: _Init) -> None:
    report = symbols.report
    match group.head:
        case "=":
            report.shape(group, 3, "(= (FUNCTION OBJECTS) NUMBER)")
            fluent = symbols.fluent(group[1], group, {}).fact
            value = _number(report, group[2], group)
            if init.values.setdefault(fluent, value) != value:
                report.fail(f"{write_fact(fluent)} is given two different values", group)
        case "at" if len(group) == 3 and isinstance(group[2], Group):
            report.needs.setdefault(":timed-initial-literals", group)
            if (time := _number(report, group[1], group)) < 0:
                report.fail("a timed literal cannot come before time 0", group)
            change = _assignment if group[2].head == "=" else effects.literal
            timed = TimedLiteral(time, change(symbols, group[2], {}))
            if init.timed.setdefault((time, _subject(timed.literal)), timed) != timed:
                report.fail("another timed literal says the opposite at the same time", group)
        case "not":
            match effects.literal(symbols, group, {}):
                case Not(Atom() as atom):
                    init.denied[atom.fact] = group
        case "and":
            report.error(":init is a plain list of facts; remove the (and ...) around them", group)
            for item in group[1:]:
                with recovering:
                    _init_entry(symbols, report.group(item, group, "a fact"), init)
        case _:
            effects.refuse_derived(symbols, group)
            init.facts[symbols.fact(group, symbols.predicates, {})] = None


def _assignment(symbols: Symbols, group: Group, variables: Variables) -> Update:
    symbols.report.shape(group, 3, "(= (FUNCTION OBJECTS) NUMBER)")
    fluent = symbols.fluent(group[1], group, variables)
    return Update("assign", fluent, _number(symbols.report, group[2], group))


def _subject(change: Atom | Not | Update) -> Node:
    """The atom or fluent that a timed literal sets."""
    return change if isinstance(change, Atom) else children(change)[0]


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


def _goal(symbols: Symbols, define: Group, sections: list[Group]) -> Formula:
    for section in sections:
        with recovering:
            symbols.report.shape(section, 2, "(:goal CONDITION)")
            return read_formula(
                symbols, section[1], section, {}, conditions.plain, preferences=True
            )
    if not sections:
        symbols.report.error("the problem has no (:goal ...)", define)
    return TRUE


def _metric(symbols: Symbols, section: Group) -> Metric:
    symbols.report.shape(section, 3, "(:metric minimize EXPRESSION)")
    direction = symbols.report.word(section[1], section, "'minimize' or 'maximize'")
    if direction not in ("minimize", "maximize"):
        symbols.report.fail("expected 'minimize' or 'maximize'", section, direction)
    if ":preferences" in symbols.domain.requirements or symbols.preferences:
        formulas = [symbols.domain.constraints, *(a.precondition for a in symbols.domain.actions)]
        nodes = [node for formula in formulas for node in walk(formula)]
        symbols.preferences.update(node.name for node in nodes if isinstance(node, Preference))
    symbols.in_metric = True
    return Metric(direction, symbols.expression(section[2], section, {}))
