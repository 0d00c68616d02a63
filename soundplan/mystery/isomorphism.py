"""Whether one task is another under new names, told from each task as a coloured graph."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import fields
from hashlib import sha256

from soundplan.mystery.canonical import canonical_form, twins
from soundplan.pddl.formulas import (
    TOTAL_COST,
    And,
    Atom,
    Continuous,
    Equal,
    Exists,
    Fluent,
    Forall,
    Lowered,
    Measure,
    Node,
    Or,
    Preference,
    Typed,
    Update,
)
from soundplan.pddl.numbers import Number
from soundplan.pddl.task import Action, Domain, Task, merge_declarations
from soundplan.pddl.trees import children, conjuncts, walk

_Scope = Mapping[str, int]  # the vertex of each variable
Name = tuple[str] | tuple[str, int] | tuple[str, int, int]
"""An object; an action, with its number of parameters; or one of those, by its place."""
_WORDS = ("operator", "moment", "times")  # the fields that tell nodes of one class apart


def fingerprint(task: Task, *, names: bool = True) -> str:
    """Equal for two tasks exactly if they are the same but for the names of their objects.

    With `names=False`, the names of types, predicates, functions and actions do not count either.
    The order of declarations, facts and conjuncts never counts; that of arguments does.
    """
    graph = _Graph(names)
    graph.domain(task.domain)
    graph.problem(task)
    return graph.digest()


def problem_fingerprint(task: Task) -> str:
    """Like `fingerprint` but quicker, for problems that are known to share a domain."""
    graph = _Graph(names=True)
    for name in (*(constant.name for constant in task.domain.constants), *task.domain.borrowed):
        graph.vertex(f"constant {name}", [graph.symbol("object", name)])
    graph.problem(task)
    return graph.digest()


def isomorphism(
    first: Task, second: Task, fixed: Mapping[Name, Name], check: Callable[[], None]
) -> dict[Name, Name] | None:
    """New names for what steps are made of, under which `first` is written as `second` is.

    They include those that are `fixed`. All other names may change, as may the order of an
    action's parameters. `check` may raise to stop the search.
    """
    if len({*first.problem.facts}) != len({*second.problem.facts}):
        return None
    graphs, colours = [_Graph(names=False, in_order=False, check=check) for _ in "12"], []
    for graph, task, names in zip(graphs, (first, second), (fixed, fixed.values()), strict=True):
        graph.domain(task.domain)
        graph.problem(task)
        colours.append(graph.colours())
        for number, name in enumerate(names):
            colours[-1][graph.named[name]] += f" fixed {number}"
    if sorted(colours[0]) != sorted(colours[1]):
        return None
    (ours, theirs), size = graphs, len(colours[0])
    edges = ours.edges + [(a + size, b + size) for a, b in theirs.edges]
    if (images := twins(colours[0] + colours[1], edges, check)) is None:
        return None
    new = {vertex + size: name for name, vertex in theirs.named.items()}
    return {name: new[images[vertex]] for name, vertex in ours.named.items()}


class _Graph:
    """Each part of a task is a vertex, with edges to the parts and symbols that it is made of."""

    def __init__(
        self, names: bool, in_order: bool = True, check: Callable[[], None] = lambda: None
    ) -> None:
        self._names, self._in_order, self._check = names, in_order, check
        self.named: dict[Name, int] = {}
        self._colours: list[str] = []
        self._heights: list[int] = []
        self.edges: list[tuple[int, int]] = []
        self._vertices: dict[Hashable, int] = {}

    def colours(self) -> list[str]:
        # Directed graphs are slow in canonaut. Heights in the colours tell which way an edge goes.
        return [f"{h} {colour}" for h, colour in zip(self._heights, self._colours, strict=True)]

    def digest(self) -> str:
        return sha256(repr(canonical_form(self.colours(), self.edges)).encode()).hexdigest()

    def vertex(self, colour: str, parts: Iterable[int] = (), own: Hashable = None) -> int:
        """Equal parts share a vertex, so a repeat does not count. `own` keeps one apart."""
        parts = frozenset(parts)
        vertex = self._vertices.setdefault((colour, parts, own), len(self._colours))
        if vertex == len(self._colours):
            self._check()
            self._colours.append(colour)
            self._heights.append(1 + max([self._heights[part] for part in parts], default=0))
            self.edges += [(vertex, part) for part in parts]
        return vertex

    def symbol(self, kind: str, name: str) -> int:
        shown = (self._names and kind != "object") or (kind, name) == ("type", "object")
        return self.vertex(f"{kind} {name}" if shown else kind, own=name)

    def domain(self, domain: Domain) -> None:
        for name, above in merge_declarations(domain.types).items():
            self.vertex("subtype", self._row([self.symbol("type", name), self._types(above)]))
        self._objects(domain.constants)
        for kind, signatures in (("predicate", domain.predicates), ("function", domain.functions)):
            for name, parameters in signatures:
                types = self._row([self._types(types) for _, types in parameters])
                colour = "object function" if name in domain.object_functions else "signature"
                self.vertex(colour, [self.symbol(kind, name), *types])
        schemas = {"action": domain.actions, "process": domain.processes, "event": domain.events}
        for kind, actions in schemas.items():
            for action in actions:
                self._schema(kind, action)
        for name, parameters, body in domain.rules:
            scope = self._variables(parameters)
            head = Atom(name, tuple(variable for variable, _ in parameters))
            self.vertex("rule", self._row([self._node(head, scope), self._node(body, scope)]))
        self.vertex("domain constraints", [self._node(domain.constraints, {})])

    def problem(self, task: Task) -> None:
        problem, values = task.problem, dict(task.problem.values)
        if (TOTAL_COST.function, ()) in task.functions:
            values.setdefault(TOTAL_COST.fact, 0)  # as the verifier does
        self._objects(problem.objects)
        self.vertex(
            "init", [self._applied("predicate", p, terms, {}) for p, *terms in problem.facts]
        )
        for (name, *terms), value in values.items():
            self.vertex(f"value {value}", [self._applied("function", name, terms, {})])
        for time, literal in problem.timed_literals:
            self.vertex(f"at {time}", [self._node(literal, {})])
        self.vertex("goal", [self._node(problem.goal, {})])
        self.vertex("constraints", [self._node(problem.constraints, {})])
        if problem.metric:
            self.vertex(problem.metric.direction, [self._node(problem.metric.expression, {})])

    def _schema(self, kind: str, action: Action) -> None:
        scope = self._variables(action.parameters + action.locals)
        parameters, effect = [name for name, _ in action.parameters], action.effect
        if self._in_order:
            head = self._applied(kind, action.name, parameters, scope)
        else:
            head = self.vertex(kind, map(scope.__getitem__, parameters), own=action.key)
            self.named[action.key] = head
            self.named |= {(*action.key, n): scope[name] for n, name in enumerate(parameters)}
        if self._in_order and isinstance(effect, Lowered) and not effect.terms:
            effect = effect.source  # its guards against clashes follow from it, but in its order
        formulas = (action.precondition, effect, action.duration)
        parts = [self._node(formula, scope) for formula in formulas if formula is not None]
        self.vertex("schema", [*self._row([head, *parts]), *scope.values()])

    def _node(self, node: Node, scope: _Scope) -> int:
        kind = type(node).__name__
        match node:
            case Atom(name, terms):
                return self._applied("predicate", name, terms, scope)
            case Fluent(name, terms):
                return self._applied("function", name, terms, scope)
            case Equal(left, right):
                return self.vertex(kind, [self._term(left, scope), self._term(right, scope)])
            case And() | Or():
                parts = conjuncts(node) if isinstance(node, And) else node.parts
                vertices = self._unordered(parts, scope)
                return vertices.pop() if len(vertices) == 1 else self.vertex(kind, vertices)
            case Forall(variables, body) | Exists(variables, body):
                bound = self._variables(variables)
                inside = self._row([self._node(body, {**scope, **bound})])
                return self.vertex(kind, [*inside, *bound.values()])
            case Preference(name, body):
                return self.vertex(kind, [self.symbol("preference", name), self._node(body, scope)])
            case Measure(name, preference):
                return self.vertex(name, [self.symbol("preference", preference)] * bool(preference))
        if isinstance(node, Number):
            return self.vertex(f"number {node}")
        words = [getattr(node, f.name) for f in fields(node) if f.name in _WORDS]
        row = self._row([self._node(child, scope) for child in children(node)])
        return self.vertex(f"{kind} {words}", row)

    def _unordered(self, parts: Iterable[Node], scope: _Scope) -> set[int]:
        """A repeated condition says nothing new, but an `increase` or a preference counts twice."""
        found: set[int] = set()
        for part in parts:
            vertex = self._node(part, scope)
            while vertex in found and any(
                isinstance(node, Update | Continuous | Preference) for node in walk(part)
            ):
                vertex = self.vertex("again", [vertex])
            found.add(vertex)
        return found

    def _applied(self, kind: str, name: str, terms: Iterable[str], scope: _Scope) -> int:
        arguments = self._row([self._term(term, scope) for term in terms])
        return self.vertex("applied", [self.symbol(kind, name), *arguments])

    def _row(self, parts: Sequence[int]) -> list[int]:
        """Edges have no order, so each part is reached by way of its position."""
        return [self.vertex(f"position {n}", [part]) for n, part in enumerate(parts)]

    def _term(self, term: str, scope: _Scope) -> int:
        return scope[term] if term in scope else self.symbol("object", term)

    def _variables(self, variables: Iterable[Typed]) -> dict[str, int]:
        return {
            name: self.vertex("variable", [self._types(types)], own=len(self._colours))
            for name, types in variables
        }

    def _objects(self, objects: tuple[Typed, ...]) -> None:
        for name, types in merge_declarations(objects).items():
            self.named[name,] = self.symbol("object", name)
            self.vertex("member", [self.named[name,], self._types(types)])

    def _types(self, types: Iterable[str]) -> int:
        return self.vertex("types", [self.symbol("type", name) for name in types])
