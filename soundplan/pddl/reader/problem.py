"""The sections of a problem."""

from soundplan.pddl.formulas import TRUE, Formula, Preference, Typed
from soundplan.pddl.reader import conditions
from soundplan.pddl.reader.conditions import read_constraints
from soundplan.pddl.reader.declarations import read_objects
from soundplan.pddl.reader.init import Init
from soundplan.pddl.reader.layout import read_layout
from soundplan.pddl.reader.reporter import Reporter, recovering
from soundplan.pddl.reader.requirements import read_requirements, warn_of_missing
from soundplan.pddl.reader.symbols import Symbols
from soundplan.pddl.sexpr import Group
from soundplan.pddl.task import Domain, Metric, Problem, merge_declarations
from soundplan.pddl.trees import walk
from soundplan.wording import quote

# :length is PDDL 1.2's hint to a planner, and says nothing about which plans are valid.
_SECTIONS = (
    *(":domain", ":requirements", ":objects", ":init", ":goal", ":constraints", ":metric"),
    ":length",
)


def read_problem(report: Reporter, domain: Domain) -> Problem:
    """The problem, as far as it can be read. It means something only if `report` has no errors."""
    name, define, sections = read_layout(report, "problem", _SECTIONS)
    domain_name = _domain_name(report, domain, define, sections[":domain"])
    requirements = read_requirements(report, sections[":requirements"])
    objects = read_objects(report, sections[":objects"], domain.type_names)
    symbols = problem_symbols(report, domain, objects, (sections[":objects"] or [define])[0])
    if not sections[":init"]:
        report.warn("the problem has no :init, so nothing holds at first", define)
    report.places[":init"] = (sections[":init"] or [define])[0]
    init = Init(symbols)
    for section in sections[":init"]:
        init.take_all(section)
    if not sections[":goal"]:
        report.error("the problem has no (:goal ...)", define)
    goal = read_goal(symbols, sections[":goal"][0]) if sections[":goal"] else TRUE
    constraints = read_constraints(symbols, sections[":constraints"])
    metric = None
    for section in sections[":metric"]:
        with recovering:
            metric = read_metric(symbols, section)
    report.needs.pop(":typing", None)  # the domain has had this warning
    warn_of_missing(report, domain.requirements + requirements)
    problem = Problem(
        name, domain_name, objects, (), (), goal, (), constraints, metric, requirements
    )
    return init.into(problem)


def problem_symbols(
    report: Reporter, domain: Domain, objects: tuple[Typed, ...], place: Group
) -> Symbols:
    """The names that a problem with these objects, declared at `place`, may use."""
    symbols = Symbols(report, domain, merge_declarations(domain.constants + objects))
    for borrowed in domain.borrowed:
        if borrowed not in symbols.objects:
            message = f"the domain uses object {quote(borrowed)}, which is not declared"
            report.error(f"{message}; add it to :objects", place)
    return symbols


def read_goal(symbols: Symbols, section: Group) -> Formula:
    with recovering:
        symbols.report.shape(section, 2, "(:goal CONDITION)")
        return conditions.read_demand(symbols, section[1], section, {}, conditions.plain)
    return TRUE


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


def read_metric(symbols: Symbols, section: Group) -> Metric:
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
