"""Slips that show within one action."""

from collections.abc import Iterator

from soundplan.authoring.linting.outline import Outline, Slip, written
from soundplan.pddl.formulas import And, Atom, Not
from soundplan.pddl.trees import effect_leaves, free_variables


def slips_in_actions(outline: Outline) -> Iterator[Slip]:
    yield from _idle_effects(outline)
    yield from _idle_actions(outline)
    yield from _unused_parameters(outline)
    yield from _parameters_of_no_kind(outline)


def _idle_effects(outline: Outline) -> Iterator[Slip]:
    """Deleting and adding a fact that never changes is an old way to keep two steps apart."""
    changing = {atom.predicate for b in outline.branches for atom in (*b.gained, *b.lost)}
    for action, needs, adds, deletes in outline.branches:
        if action.duration is not None:  # its conditions and effects may be of different moments
            continue
        for atom in adds:
            if atom in deletes and atom.predicate in changing:
                message = f"both adds and deletes {written(atom)}; the add wins, so it stays true"
                yield Slip(message, action, atom)
            elif atom in needs and atom not in deletes:
                message = f"adds {written(atom)}, which it already requires"
                yield Slip(f"{message}, so the add changes nothing", action, atom)


def _idle_actions(outline: Outline) -> Iterator[Slip]:
    """Without a problem, a goal may yet ask for a fact to be false."""
    gaining = {b.action.key for b in outline.branches if b.gained}
    gaining |= {b.action.key for b in outline.branches if b.adds and b.action.duration is not None}
    for action in outline.domain.actions:
        leaves = {*effect_leaves(action.effect)}
        if action.key in gaining or not all(isinstance(leaf, Atom | Not) for leaf in leaves):
            continue
        deleted = [leaf.body for leaf in leaves if isinstance(leaf, Not)]
        lost = {atom.predicate for atom in deleted if isinstance(atom, Atom) and atom not in leaves}
        if not lost:
            yield Slip("changes nothing; is an effect missing?", action)
        elif outline.problems and not any((name, False) in outline.read for name in lost):
            message = "only makes facts false, and nothing needs them false; is an add missing?"
            yield Slip(message, action)


def _unused_parameters(outline: Outline) -> Iterator[Slip]:
    for action in outline.domain.schemas:
        used = free_variables(And((action.precondition, action.effect, action.duration or And())))
        for name, _ in action.parameters:
            if name not in used:
                yield Slip(
                    f"never uses its parameter {name}; is a condition missing?", action, name
                )


def _parameters_of_no_kind(outline: Outline) -> Iterator[Slip]:
    """A domain without types may give each parameter its kind by a fact, as (truck ?t) does."""
    domain = outline.domain
    kinds = {
        (branch.action.key, atom.terms[0])
        for branch in outline.branches
        for atom in branch.needs
        if len(atom.terms) == 1 and atom.predicate in domain.static
    }
    every = [(action, name) for action in domain.actions for name, _ in action.parameters]
    lacking = [(action, name) for action, name in every if (action.key, name) not in kinds]
    if not domain.types and len(lacking) == 1 and len(every) > 4:
        [(action, name)] = lacking
        message = f"requires no kind of {name}, while every other parameter has one"
        yield Slip(message, action, name)
