"""A domain as the rules see it: what each action requires, adds and deletes, whenever it does."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from soundplan.pddl.formulas import (
    And,
    Atom,
    Formula,
    Imply,
    Modal,
    Node,
    Not,
    Preference,
    Timed,
    When,
)
from soundplan.pddl.task import Action, Domain, Problem
from soundplan.pddl.trees import branches, children, rebuild, required, walk
from soundplan.pddl.writer import write_formula


class Slip(NamedTuple):
    """`message` follows the action's name. `about` is a parameter, or the atom of an effect."""

    message: str
    action: Action
    about: Atom | str = ""


class Branch(NamedTuple):
    """The effects of an action that happen together. Each field keeps the order of the text."""

    action: Action
    needs: dict[Atom, None]
    adds: dict[Atom, None]
    deletes: dict[Atom, None]

    @property
    def gained(self) -> list[Atom]:
        """A durative action that deletes an atom and adds it again only borrows it."""
        borrowed = self.deletes if self.action.duration is not None else ()
        kept = self.needs if self.action.duration is None else ()
        return [atom for atom in self.adds if atom not in borrowed and atom not in kept]

    @property
    def lost(self) -> list[Atom]:
        return [atom for atom in self.deletes if atom not in self.adds]


class Outline:
    def __init__(self, domain: Domain, problems: Sequence[Problem]) -> None:
        self.domain, self.problems = domain, problems
        self.branches = [branch for action in domain.schemas for branch in _branches(action)]
        self.arity = {name: len(parameters) for name, parameters in domain.predicates}
        self.deleted = {atom.predicate for branch in self.branches for atom in branch.deletes}
        self.starts = [defaultdict[str, list[Atom]](list) for _ in problems]  # by predicate
        for start, problem in zip(self.starts, problems, strict=True):
            for name, *objects in problem.facts:
                start[name].append(Atom(name, tuple(objects)))

    @cached_property
    def read(self) -> set[tuple[str, bool]]:
        """Each predicate that some condition asks to be true, or false."""
        domain = self.domain
        plain = [domain.constraints, *(action.precondition for action in domain.schemas)]
        plain += [part for one in self.problems for part in (one.goal, one.constraints)]
        either = [rule.body for rule in domain.rules]
        either += [event.precondition for event in domain.events + domain.processes]
        for action in domain.schemas:
            either += [node.condition for node in walk(action.effect) if isinstance(node, When)]
        both = And(tuple(either))
        return {*_signs(And((*plain, both, Not(both))), True)}


def written(atom: Atom) -> str:
    return write_formula(Atom(atom.predicate, tuple(map(str.strip, atom.terms))))


def _branches(action: Action) -> Iterator[Branch]:
    is_timed = action.duration is not None
    precondition, effect = action.precondition, action.effect
    if is_timed:
        precondition, effect = _timeless(precondition), _timeless(effect)
    for _, condition, leaves in branches(effect):
        parts = required(And((precondition, condition))) if leaves else []
        yield Branch(
            action,
            {part: None for part, sign in parts if isinstance(part, Atom) and sign},
            {leaf: None for leaf in leaves if isinstance(leaf, Atom)},
            {x.body: None for x in leaves if isinstance(x, Not) and isinstance(x.body, Atom)},
        )


def _timeless(formula: Formula) -> Formula:
    return _timeless(formula.body) if isinstance(formula, Timed) else rebuild(formula, _timeless)


def _signs(node: Node, sign: bool) -> Iterator[tuple[str, bool]]:
    match node:
        case Atom():
            yield node.predicate, sign
        case Not(body):
            yield from _signs(body, not sign)
        case Imply(premise, body):
            yield from (*_signs(premise, not sign), *_signs(body, sign))
        case Modal() | Preference():
            atoms = [part for part in walk(node) if isinstance(part, Atom)]
            yield from ((atom.predicate, either) for atom in atoms for either in (True, False))
        case _:
            for child in children(node):
                yield from _signs(child, sign)
