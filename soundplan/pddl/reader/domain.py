"""The sections of a domain."""

from collections import Counter, defaultdict
from dataclasses import replace

from soundplan.pddl.formulas import TRUE, And, Compare, Equal, Forall, Formula, Typed
from soundplan.pddl.reader import conditions, effects
from soundplan.pddl.reader.conditions import Leaf, read_constraints, read_formula
from soundplan.pddl.reader.declarations import read_name, read_objects, read_types, read_variables
from soundplan.pddl.reader.dialects import refuse_dialect
from soundplan.pddl.reader.layout import read_layout
from soundplan.pddl.reader.object_fluents import guard_assignments
from soundplan.pddl.reader.reporter import Reporter, recovering
from soundplan.pddl.reader.requirements import read_requirements, warn_of_missing
from soundplan.pddl.reader.signatures import read_signatures
from soundplan.pddl.reader.symbols import Symbols
from soundplan.pddl.sexpr import Group, Item
from soundplan.pddl.strata import negative_cycles
from soundplan.pddl.task import Action, Domain, Rule
from soundplan.pddl.trees import conjuncts, walk
from soundplan.wording import counted, did_you_mean, quote

_SECTIONS = (
    *(":requirements", ":types", ":constants", ":predicates", ":functions", ":constraints"),
    *(":action", ":durative-action", ":process", ":event", ":derived"),
)
_FIELDS = {
    ":action": (":parameters", ":vars", ":precondition", ":effect"),
    ":durative-action": (":parameters", ":duration", ":condition", ":effect"),
    ":process": (":parameters", ":precondition", ":effect"),
    ":event": (":parameters", ":precondition", ":effect"),
}


def read_domain(report: Reporter) -> Domain:
    """The domain, as far as it can be read. It means something only if `report` has no errors."""
    name, _, sections = read_layout(report, "domain", _SECTIONS)
    requirements = read_requirements(report, sections[":requirements"])
    domain = Domain(name, requirements, read_types(report, sections[":types"]))
    constants = read_objects(report, sections[":constants"], domain.type_names)
    domain = read_signatures(report, replace(domain, constants=constants), sections)
    borrowed: list[str] = []
    symbols = Symbols(report, domain, dict(domain.constants), borrowed)
    if sections[":derived"]:
        symbols.domain = domain = replace(domain, rules=_rules(symbols, sections[":derived"]))
    schemas: dict[str, list[Action]] = {"action": [], "process": [], "event": []}
    namesakes: defaultdict[str, dict[int, tuple[str, Action]]] = defaultdict(dict)
    groups = [group for keyword in _FIELDS for group in sections[keyword]]
    for group in sorted(groups, key=lambda group: group.offset):
        with recovering:
            action = _action(symbols, group)
            kind = group.head[1:].removeprefix("durative-")
            if _is_new(report, group, action, namesakes[action.name]):
                schemas[kind].append(action)
                report.places["action", action.key] = group
    constraints = read_constraints(symbols, sections[":constraints"])
    warn_of_missing(report, requirements)
    return replace(
        domain,
        actions=tuple(schemas["action"]),
        processes=tuple(schemas["process"]),
        events=tuple(schemas["event"]),
        constraints=constraints,
        borrowed=tuple(sorted(borrowed)),
    )


def _is_new(
    report: Reporter, group: Group, action: Action, namesakes: dict[int, tuple[str, Action]]
) -> bool:
    """Whether `action` adds to the schemas of its name, which `namesakes` has by their arity."""
    twice = f"{group.head[1:].removeprefix('durative-')} {quote(action.name)} is defined twice"
    other = namesakes.get(len(action.parameters))
    if other and other[0] == group.head and _unordered(other[1]) == _unordered(action):
        report.warn(twice, group, action.name)
        return False
    if other:
        report.fail(twice, group, action.name)
    if namesakes:
        report.doubt(f"{twice}, with different numbers of parameters", group, action.name)
    namesakes[len(action.parameters)] = group.head, action
    return True


def _unordered(action: Action) -> object:
    """An action, but for the order of its conditions and of its effects."""
    parts = [Counter(conjuncts(formula)) for formula in (action.precondition, action.effect)]
    return parts, replace(action, precondition=TRUE, effect=TRUE)


def _rules(symbols: Symbols, groups: list[Group]) -> tuple[Rule, ...]:
    report = symbols.report
    rules = []
    for group in groups:
        with recovering:
            report.needs.setdefault(":derived-predicates", group)
            report.shape(group, 3, "(:derived (PREDICATE VARIABLES) CONDITION)")
            head = report.group(group[1], group, "a predicate with its variables")
            parameters = read_variables(report, head, head[1:], symbols.domain.type_names, False)
            if head.head not in symbols.predicates:
                hint = did_you_mean(head.head, symbols.predicates) or "; add it to :predicates"
                report.fail(f"predicate {quote(head.head)} is not declared{hint}", head)
            if head.head in symbols.domain.object_functions:
                report.fail(f"{quote(head.head)} is a function, so no rule can derive it", head)
            declared = symbols.predicates[head.head].parameters
            if len(declared) != len(parameters):
                takes = counted(len(declared), "argument")
                report.fail(f"{quote(head.head)} takes {takes}, not {len(parameters)}", head)
            body = read_formula(symbols, group[2], group, dict(parameters), conditions.plain)
            rules.append(_with_distinct_variables(report, head, Rule(head.head, parameters, body)))
            report.places.setdefault(("rule", head.head), group)
    for user, used in negative_cycles(rules):
        cycle = "itself" if user == used else f"{quote(used)}, which depends on {quote(user)}"
        message = f"the rules cannot be stratified: {quote(user)} negates {cycle}"
        report.error(message, report.places["rule", user])
    return tuple(rules)


def _with_distinct_variables(report: Reporter, head: Group, rule: Rule) -> Rule:
    """A variable that is repeated in a rule's head asks for equal arguments."""
    parameters: dict[str, tuple[str, ...]] = {}
    equalities: list[Formula] = []
    for name, types in rule.parameters:
        fresh = name
        if name in parameters:
            report.warn(f"{name} is repeated, so the arguments must be equal", head, name, True)
            while fresh in parameters or fresh in head:
                fresh += "-again"
            equalities.append(Equal(name, fresh))
        parameters[fresh] = types
    if not equalities:
        return rule
    return Rule(
        rule.predicate, tuple(map(Typed._make, parameters.items())), And((*equalities, rule.body))
    )


def _action(symbols: Symbols, group: Group) -> Action:
    report = symbols.report
    name = read_name(report, group[1] if group[1:] else group, group, "the action's name")
    fields = _fields(report, group)

    def declared(keyword: str) -> tuple[Typed, ...]:
        return symbols.variables(fields[keyword], group) if keyword in fields else ()

    def formula(keyword: str, leaf: Leaf, preferences: bool = False) -> Formula:
        if keyword not in fields:
            return TRUE
        reader = conditions.read_demand if preferences else read_formula
        read = reader(symbols, fields[keyword], group, variables, leaf)
        assigns = keyword == ":effect" and symbols.domain.object_functions
        return guard_assignments(read) if assigns else read

    parameters, local = declared(":parameters"), declared(":vars")
    variables = dict(parameters + local)
    if not dict(parameters).keys().isdisjoint(dict(local)):
        report.error("a variable is in both :parameters and :vars", group, ":vars")
    if group.head == ":action":
        precondition = formula(":precondition", conditions.plain, preferences=not local)
        return Action(
            name, parameters, precondition, formula(":effect", effects.plain), None, local
        )
    if group.head != ":durative-action":
        report.needs.setdefault(":time", group)
        precondition = formula(":precondition", conditions.plain)
        leaf = effects.plain if group.head == ":event" else effects.of_process
        return Action(name, parameters, precondition, formula(":effect", leaf))

    report.needs.setdefault(":durative-actions", group)
    if ":duration" not in fields:
        report.error("a durative action needs a :duration", group, name)
    if "?duration" in variables:
        report.error("?duration cannot be a parameter of a durative action", group, ":parameters")
    variables["?duration"] = ()
    duration = formula(":duration", conditions.duration)
    if not isinstance(duration, Compare) and Forall in map(type, walk(duration)):
        report.error("a :duration cannot be quantified", group, ":duration")
    condition = formula(":condition", conditions.timed, preferences=True)
    return Action(name, parameters, condition, formula(":effect", effects.timed), duration)


def _fields(report: Reporter, action: Group) -> dict[str, Item]:
    known = _FIELDS[action.head]
    fields: dict[str, Item] = {}
    items = iter(action[2:])
    for keyword in items:
        if isinstance(keyword, Group):
            report.error("a second formula in one field; wrap them all in (and ...)", keyword)
            continue
        value = next(items, None)
        if keyword not in known:
            refuse_dialect(report, action, keyword)
            hint = did_you_mean(keyword, known) or f"; it has {', '.join(known)}"
            message = f"{quote(keyword)} is not a field of {action.head}{hint}"
            if ":parameters" in hint and ":parameters" not in fields:
                report.fail(message, action, keyword)  # every variable would seem undeclared
            report.error(message, action, keyword)
        elif keyword in fields:
            report.error(f"a second {keyword}; join it to the first", action, keyword, again=True)
        elif not isinstance(value, Group):
            report.fail(f"{keyword} needs a value in parentheses", action, keyword)
        else:
            fields[keyword] = value
    return fields
