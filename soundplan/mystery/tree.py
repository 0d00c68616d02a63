"""A task's tree rebuilt with other names. Each kind of name has a space of its own, as in PDDL."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import TypeVar, cast

from soundplan.pddl.formulas import (
    Atom,
    Equal,
    Exists,
    Fact,
    Fluent,
    Forall,
    Lowered,
    Measure,
    Node,
    Preference,
    Typed,
)
from soundplan.pddl.task import Action, Domain, Metric, Problem, Rule, Signature, Task, TimedLiteral
from soundplan.pddl.trees import rebuild

N = TypeVar("N", bound=Node)

KINDS = (
    *("actions", "predicates", "functions", "types", "objects", "variables", "preferences"),
    *("domains", "problems"),
)
_PDDL_WORDS = {
    ("types", "object"),
    ("types", "number"),
    ("functions", "total-cost"),
    ("preferences", ""),
    ("variables", "?"),
}


def rename_task(task: Task, new_name: Callable[[str, str], str]) -> Task:
    """`new_name` gets each name's kind and the name. PDDL's own words never reach it."""
    renamer = _Renamer(new_name, task.domain.object_functions)
    domain, problem = renamer.domain(task.domain), renamer.problem(task.problem)
    spellings = {name.lower(): name for name, _ in problem.objects if name != name.lower()}
    return Task(domain, problem, lenient=task.lenient, spellings=spellings)


def names_in(tasks: Iterable[Task]) -> dict[str, list[str]]:
    """The names of each kind, in the order of their first use."""
    found: dict[str, dict[str, str]] = {kind: {} for kind in KINDS}
    for task in tasks:
        rename_task(task, lambda kind, name: found[kind].setdefault(name, name))
    return {kind: list(names) for kind, names in found.items()}


@dataclass(frozen=True, slots=True)
class _Renamer:
    new_name: Callable[[str, str], str]
    object_functions: frozenset[str]

    def name(self, kind: str, name: str) -> str:
        if kind == "variables" and "#" in name:  # one that the reader made up
            stem, _, mark = name.partition("#")
            return f"{self.name(kind, stem)}#{mark}"
        if kind == "functions" and name in self.object_functions:
            kind = "predicates"
        return name if (kind, name) in _PDDL_WORDS else self.new_name(kind, name)

    def domain(self, domain: Domain) -> Domain:
        return Domain(
            self.name("domains", domain.name),
            domain.requirements,
            self.typed("types", domain.types),
            self.typed("objects", domain.constants),
            tuple(self.signature("predicates", s) for s in domain.predicates),
            tuple(self.signature("functions", s) for s in domain.functions),
            tuple(map(self.action, domain.actions)),
            tuple(
                Rule(*self.signature("predicates", Signature(name, parameters)), self.node(body))
                for name, parameters, body in domain.rules
            ),
            self.node(domain.constraints),
            tuple(sorted(self.terms(domain.borrowed))),
            tuple(map(self.action, domain.processes)),
            tuple(map(self.action, domain.events)),
            self.functions(),
        )

    def problem(self, problem: Problem) -> Problem:
        metric = problem.metric
        return replace(
            problem,
            name=self.name("problems", problem.name),
            domain_name=self.name("domains", problem.domain_name),
            objects=self.typed("objects", problem.objects),
            facts=tuple(self.fact("predicates", fact) for fact in problem.facts),
            values=tuple((self.fact("functions", fluent), v) for fluent, v in problem.values),
            goal=self.node(problem.goal),
            timed_literals=tuple(TimedLiteral(t, self.node(x)) for t, x in problem.timed_literals),
            constraints=self.node(problem.constraints),
            metric=metric and Metric(metric.direction, self.node(metric.expression)),
            object_functions=self.functions(),
        )

    def functions(self) -> frozenset[str]:
        return frozenset(self.name("predicates", name) for name in self.object_functions)

    def action(self, action: Action) -> Action:
        return Action(
            self.name("actions", action.name),
            self.typed("variables", action.parameters),
            self.node(action.precondition),
            self.node(action.effect),
            action.duration and self.node(action.duration),
            self.typed("variables", action.locals),
        )

    def node(self, node: N) -> N:
        new: Node
        match node:
            case Atom(name, terms):
                new = Atom(self.name("predicates", name), self.terms(terms))
            case Fluent(name, terms):
                new = Fluent(self.name("functions", name), self.terms(terms))
            case Equal(left, right):
                new = type(node)(*self.terms((left, right)))
            case Lowered(parts, source, terms):
                renamed = tuple((name, fluent and self.node(fluent)) for name, fluent in terms)
                new = Lowered(tuple(map(self.node, parts)), self.node(source), renamed)
            case Forall(variables, body) | Exists(variables, body):
                new = type(node)(self.typed("variables", variables), self.node(body))
            case Preference(name, body):
                new = Preference(self.name("preferences", name), self.node(body))
            case Measure(name, preference):
                new = Measure(name, self.name("preferences", preference))
            case _:
                new = rebuild(node, self.node)
        return cast(N, new)

    def signature(self, kind: str, signature: Signature) -> Signature:
        parameters = self.typed("variables", signature.parameters)
        return Signature(self.name(kind, signature.name), parameters)

    def typed(self, kind: str, declared: tuple[Typed, ...]) -> tuple[Typed, ...]:
        return tuple(
            Typed(self.name(kind, name), tuple([self.name("types", t) for t in types]))
            for name, types in declared
        )

    def terms(self, terms: Iterable[str]) -> tuple[str, ...]:
        return tuple([self.name("variables" if t[0] == "?" else "objects", t) for t in terms])

    def fact(self, kind: str, fact: Fact) -> Fact:
        return (self.name(kind, fact[0]), *self.terms(fact[1:]))
