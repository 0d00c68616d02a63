"""Walking and rebuilding formulas."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple, TypeVar, cast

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
    if not isinstance(formula, And):
        return [formula]
    found: list[Formula] = []
    for part in formula.parts:
        found += conjuncts(part) if isinstance(part, And) else (part,)
    return found


Signed = tuple[Formula, bool]
"""A formula, and whether it must be true or false."""


def required(formula: Formula, positive: bool = True) -> list[Signed]:
    """The parts that must each be true (or false) for `formula` to be `positive`."""
    match formula:
        case Not(body):
            return required(body, not positive)
        case And(parts) | Or(parts) if isinstance(formula, And) == positive or len(parts) == 1:
            found: list[Signed] = []
            for part in parts:
                found += [(part, positive)] if type(part) is Atom else required(part, positive)
            return found
        case Imply(premise, body) if not positive:
            return required(premise) + required(body, False)
        case Preference() if positive:  # it never bears on validity
            return []
        case Forall(_, body) if positive and not required(body):
            return []
    return [(formula, positive)]


def quantified(
    formula: Formula, outer: tuple[Typed, ...] = ()
) -> Iterator[tuple[tuple[Typed, ...], Formula]]:
    """Each part under the `and`s and `forall`s of `formula`, with the variables above it."""
    for part in conjuncts(formula):
        if isinstance(part, Forall):
            yield from quantified(part.body, outer + part.variables)
        else:
            yield outer, part


class EffectBranch(NamedTuple):
    """The adds, deletes and updates that happen for each binding that satisfies a condition."""

    variables: tuple[Typed, ...]
    condition: And
    leaves: tuple[Formula, ...]


def branches(
    effect: Formula, variables: tuple[Typed, ...] = (), given: tuple[Formula, ...] = ()
) -> Iterator[EffectBranch]:
    """`effect` without nesting. The first branch is what always happens."""
    parts = conjuncts(effect)
    yield EffectBranch(
        variables, And(given), tuple(p for p in parts if not isinstance(p, Forall | When))
    )
    for part in parts:
        if isinstance(part, When):
            yield from branches(part.body, variables, (*given, part.condition))
        elif isinstance(part, Forall):
            # The spaces keep a variable apart from any outer one of the same name.
            names = {name: f"{name}{' ' * (len(variables) + 1)}" for name, _ in part.variables}
            inner = tuple(Typed(names[name], types) for name, types in part.variables)
            yield from branches(substitute(part.body, names), variables + inner, given)


def effect_leaves(effect: Formula) -> Iterator[Formula]:
    """Each add, delete, update and continuous change that `effect` may make."""
    for part in conjuncts(effect):
        if isinstance(part, (Forall, When, Timed)):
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
