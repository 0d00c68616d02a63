"""A task as PDDL text that reads back equal."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import groupby

from soundplan.pddl.formulas import (
    TRUE,
    And,
    Arithmetic,
    Atom,
    Becomes,
    Compare,
    Continuous,
    Equal,
    Exists,
    Fact,
    Fluent,
    Forall,
    Formula,
    Imply,
    Lowered,
    Measure,
    Modal,
    Node,
    Not,
    Or,
    Preference,
    Timed,
    Typed,
    Update,
    When,
)
from soundplan.pddl.numbers import write_number
from soundplan.pddl.task import Action, Domain, Problem, Signature, TimedLiteral
from soundplan.pddl.trees import as_lookup, children, substitute

_WIDTH = 100


def write_domain(domain: Domain) -> str:
    predicates, functions = [], []
    for name, parameters in domain.predicates:
        if name in domain.object_functions:
            declared = write_signature(Signature(name, parameters[:-1]))
            functions.append(f"{declared} - {write_type(parameters[-1].types)}")
        else:
            predicates.append(write_signature(Signature(name, parameters)))
    sections = [
        *_line(":requirements", " ".join(domain.requirements)),
        *_line(":types", write_typed(domain.types)),
        *_line(":constants", write_typed(domain.constants)),
        *_block(":predicates", predicates),
        *_block(":functions", [*functions, *map(write_signature, domain.functions)]),
        *_constraints(domain.constraints),
        *(
            f"(:derived {write_signature(Signature(name, parameters))}\n    {_wrap(body, 4)})"
            for name, parameters, body in domain.rules
        ),
        *(_schema(":action", action) for action in domain.actions),
        *(_schema(":process", process) for process in domain.processes),
        *(_schema(":event", event) for event in domain.events),
    ]
    return _define(f"domain {domain.name}", sections)


def write_problem(problem: Problem) -> str:
    init = [
        *(
            f"(= {write_fact(fact[:-1])} {fact[-1]})"
            if fact[0] in problem.object_functions
            else write_fact(fact)
            for fact in problem.facts
        ),
        *(f"(= {write_fact(fluent)} {write_number(value)})" for fluent, value in problem.values),
        *map(_timed_literal, problem.timed_literals),
    ]
    sections = [
        f"(:domain {problem.domain_name})",
        *_line(":requirements", " ".join(problem.requirements)),
        *_line(":objects", write_typed(problem.objects)),
        *(_block(":init", init) or ["(:init)"]),
        f"(:goal {_wrap(problem.goal, 2)})",
        *_constraints(problem.constraints),
    ]
    if metric := problem.metric:
        sections.append(f"(:metric {metric.direction} {write_formula(metric.expression)})")
    return _define(f"problem {problem.name}", sections)


def write_formula(node: Node) -> str:
    """A condition, effect or expression on one line."""
    match node:
        case Atom() | Fluent():
            return write_fact(node.fact)
        case Lowered(_, source, terms):
            text = write_formula(source)
            for variable, fluent in reversed(terms):  # so "?#12" goes before "?#1"
                text = text.replace(variable, write_formula(fluent) if fluent else "undefined")
            return text
        case Exists() | Forall() if lookup := as_lookup(node):
            variable, term, body = lookup
            asked = body or Not(Equal(variable, "undefined"))
            return write_formula(substitute(asked, {variable: write_formula(term)}))
        case Becomes(left, right):
            return f"(assign {left} {right})"
        case Equal(left, right):
            return f"(= {left} {right})"
        case Continuous(operator, fluent, rate):
            return f"({operator} {write_formula(fluent)} (* #t {write_formula(rate)}))"
        case Measure("?duration"):
            return "?duration"
        case Measure(name, preference):
            return f"({name} {preference})" if preference else f"({name})"
        case int() | Fraction():
            return write_number(node)
    return f"({' '.join([_head(node), *map(write_formula, children(node))])})"


def write_fact(fact: Fact) -> str:
    return f"({' '.join(fact)})"


def write_signature(signature: Signature) -> str:
    return f"({signature.name} {write_typed(signature.parameters)}".rstrip() + ")"


def write_typed(names: Sequence[Typed]) -> str:
    runs = [(types, [n.name for n in run]) for types, run in groupby(names, lambda n: n.types)]
    words = [word for types, run in runs for word in (*run, "-", write_type(types))]
    untyped = [types for types, _ in runs] == [("object",)]
    return " ".join(words[:-2] if untyped else words)


def write_type(types: tuple[str, ...]) -> str:
    return types[0] if len(types) == 1 else f"(either {' '.join(types)})"


def _head(node: Node) -> str:
    """The words between the opening parenthesis and the children."""
    match node:
        case And() | Or() | Not() | Imply() | When():
            return type(node).__name__.lower()
        case Forall(variables) | Exists(variables):
            return f"{type(node).__name__.lower()} ({write_typed(variables)})"
        case Compare(word) | Update(word) | Arithmetic(word) | Timed(word):
            return word
        case Modal(operator, times):
            return " ".join([operator, *map(write_number, times)])
        case Preference(name):
            return f"preference {name}".rstrip()
    raise TypeError(f"not a compound formula: {node!r}")


def _wrap(node: Node, indent: int) -> str:
    """`node` on one line if it fits, else with each child on a line of its own."""
    if isinstance(node, Lowered) and not node.terms:
        node = node.source
    line = write_formula(node)
    # Indenting without end would make the text quadratic in the depth.
    if indent + len(line) <= _WIDTH - 14 or indent > 20:
        return line
    if isinstance(node, Continuous | Lowered) or not children(node):
        return line
    inner = "".join(f"\n{' ' * (indent + 2)}{_wrap(child, indent + 2)}" for child in children(node))
    return f"({_head(node)}{inner})"


def _timed_literal(timed: TimedLiteral) -> str:
    time, change = timed
    stated = Compare("=", change.fluent, change.value) if isinstance(change, Update) else change
    return f"(at {write_number(time)} {write_formula(stated)})"


def _schema(keyword: str, action: Action) -> str:
    durative = action.duration is not None
    fields = [f":parameters ({write_typed(action.parameters)})"]
    if action.locals:
        fields.append(f":vars ({write_typed(action.locals)})")
    if action.duration is not None:
        fields.append(f":duration {_wrap(action.duration, 4)}")
    fields.append(
        f"{':condition' if durative else ':precondition'} {_wrap(action.precondition, 4)}"
    )
    fields.append(f":effect {_wrap(action.effect, 4)}")
    return _block(f"{':durative-action' if durative else keyword} {action.name}", fields)[0]


def _constraints(constraints: Formula) -> list[str]:
    return [] if constraints == TRUE else [f"(:constraints {_wrap(constraints, 2)})"]


def _line(keyword: str, text: str) -> list[str]:
    return [f"({keyword} {text})"] if text else []


def _block(keyword: str, lines: list[str]) -> list[str]:
    return ["\n    ".join([f"({keyword}", *lines]) + ")"] if lines else []


def _define(title: str, sections: Iterable[str]) -> str:
    return "\n  ".join([f"(define ({title})", *sections]) + ")\n"
