"""Walking and rebuilding formulas."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeVar, cast

from soundplan.pddl.formulas import (
    And,
    Arithmetic,
    Atom,
    Compare,
    Continuous,
    Equal,
    Exists,
    Fluent,
    Forall,
    Formula,
    Imply,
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

N = TypeVar("N", bound=Node)


def children(node: Node) -> tuple[Node, ...]:
    match node:
        case Atom() | Fluent():
            return ()
        case And() | Or() | Modal():
            return node.parts
        case Not() | Forall() | Exists() | Timed() | Preference():
            return (node.body,)
        case Imply(first, second) | When(first, second):
            return (first, second)
        case Compare(_, left, right):
            return (left, right)
        case Update(_, fluent, value) | Continuous(_, fluent, value):
            return (fluent, value)
        case Arithmetic(_, operands):
            return operands
    return ()


def walk(node: Node) -> Iterator[Node]:
    """`node` and everything inside it, in reading order."""
    stack = [node]
    while stack:
        node = stack.pop()
        yield node
        stack += reversed(children(node))


def rebuild(node: N, change: Callable[[Any], Any]) -> N:
    """`node` with `change` applied to each of its children."""
    new: Node
    match node:
        case And() | Or():
            new = (Or if isinstance(node, Or) else And)(tuple(map(change, node.parts)))
        case Not():
            new = Not(change(node.body))
        case Forall() | Exists():
            new = type(node)(node.variables, change(node.body))
        case Timed(label, body) | Preference(label, body):
            new = type(node)(label, change(body))
        case Imply(first, second) | When(first, second):
            new = type(node)(change(first), change(second))
        case Compare() | Update() | Continuous():
            new = type(node)(node.operator, *map(change, children(node)))
        case Arithmetic(operator, operands):
            new = Arithmetic(operator, tuple(map(change, operands)))
        case Modal(operator, times, parts):
            new = Modal(operator, times, tuple(map(change, parts)))
        case _:
            new = node
    return cast(N, new)


def binding_of(variables: Iterable[Typed], objects: Iterable[str]) -> dict[str, str]:
    return {name: value for (name, _), value in zip(variables, objects, strict=True)}


def substitute(node: N, binding: Mapping[str, str]) -> N:
    """`node` with objects in place of the free variables that `binding` names."""
    new: Node
    match node:
        case Atom(name, terms) | Fluent(name, terms):
            new = type(node)(name, tuple([binding.get(term, term) for term in terms]))
        case Equal(left, right):
            new = Equal(binding.get(left, left), binding.get(right, right))
        case Forall(variables, body) | Exists(variables, body):
            bound = {variable.name for variable in variables}
            outer = {name: value for name, value in binding.items() if name not in bound}
            new = type(node)(variables, substitute(body, outer))
        case _:
            new = rebuild(node, lambda child: substitute(child, binding))
    return cast(N, new)


def free_variables(node: Node) -> set[str]:
    match node:
        case Atom() | Fluent():
            return {term for term in node.terms if term[0] == "?"}
        case Equal(left, right):
            return {term for term in (left, right) if term[0] == "?"}
        case Forall() | Exists():
            return free_variables(node.body) - {variable.name for variable in node.variables}
    return set().union(*map(free_variables, children(node)))


def conjuncts(formula: Formula) -> list[Formula]:
    """The parts that must all hold (or all happen), however their `and`s are nested."""
    if isinstance(formula, And):
        return [conjunct for part in formula.parts for conjunct in conjuncts(part)]
    return [formula]


def effect_leaves(effect: Formula) -> Iterator[Formula]:
    """Each add, delete, update and continuous change that `effect` may make."""
    for part in conjuncts(effect):
        if isinstance(part, Forall | When | Timed):
            yield from effect_leaves(part.body)
        else:
            yield part


def moments(formula: Formula) -> set[str]:
    """The moments of a durative action that `formula` speaks of."""
    return {node.moment for node in walk(formula) if isinstance(node, Timed)}


def as_lookup(node: Node) -> tuple[str, Fluent, Formula | None] | None:
    """If `node` is how the reader looks up an object term: its variable, the term, and what is
    asked of the value. Where that is None, the term just needs to have one.
    """
    match node:
        case Exists([(variable, _)], And([Atom() as has, body])) | Forall(
            [(variable, _)], Imply(Atom() as has, body)
        ) if variable.startswith("?#"):
            return variable, Fluent(has.predicate, has.terms[:-1]), body
        case Exists([(variable, _)], Atom() as has) if variable.startswith("?#"):
            return variable, Fluent(has.predicate, has.terms[:-1]), None
    return None
