"""Facts that nothing reads, and facts that nothing gives. Only a problem can show either."""

from collections.abc import Iterator, Sequence
from itertools import permutations

from soundplan.authoring.linting.outline import Branch, Outline, Slip, written
from soundplan.pddl.formulas import TOTAL_COST, Atom, Update
from soundplan.pddl.reader.dead_ends import Reachability
from soundplan.pddl.task import Action, Domain, Signature
from soundplan.pddl.trees import effect_leaves


def unread_facts(outline: Outline) -> Iterator[Slip]:
    if not outline.problems:
        return
    read = {name for name, _ in outline.read} | outline.domain.derived
    told = read | _opposites(outline, read)
    for branch in outline.branches:
        # If it is all that the action gives, it is likely the goal of another problem.
        useful = any(atom.predicate in read for atom in branch.gained)
        for atom in (*branch.lost, *(branch.gained if useful else ())):
            if atom.predicate not in told:
                told.add(atom.predicate)
                message = f"changes {written(atom)}, which no condition or goal reads"
                yield Slip(f"{message}; is one missing?", branch.action, atom)
    given = {fact[0] for problem in outline.problems for fact in problem.facts}
    for signature in outline.domain.predicates:
        if signature.name in given - read and signature.name in outline.domain.static:
            yield from _unread_relation(outline, signature)


def _opposites(outline: Outline, read: set[str]) -> set[str]:
    """Predicates that only mirror one that is read, as (off ?lamp) does (on ?lamp)."""
    found = set()
    for branch in outline.branches:
        for ours, theirs in permutations((branch.gained, branch.lost)):
            terms = {atom.terms for atom in theirs if atom.predicate in read}
            found |= {atom.predicate for atom in ours if atom.terms in terms}
    return found


def _unread_relation(outline: Outline, relation: Signature) -> Iterator[Slip]:
    """A map of roads that nothing reads, beside an action that may go anywhere."""
    for branch in outline.branches if relation.parameters[1:] else ():
        if free := _free_parameter(outline.domain, branch, relation):
            message = f"lets {free} be anything, while no condition reads the facts of"
            yield Slip(f"{message} '{relation.name}'; is one missing?", branch.action, free)
            return


def _free_parameter(domain: Domain, branch: Branch, relation: Signature) -> str | None:
    fitting = [
        [name for name, own in branch.action.parameters if domain.hierarchy.fits(own, types)]
        for _, types in relation.parameters
    ]
    tied = {term for atom in branch.needs if atom.terms[1:] for term in atom.terms}
    tied |= {term for atom in branch.lost for term in atom.terms}
    free = [name for names in fitting for name in names if name not in tied]
    return free[0] if free and all(fitting) and branch.gained else None


def ungiven_facts(outline: Outline, reaches: Sequence[Reachability]) -> Iterator[Slip]:
    """A problem may well lack what actions only use up, or the means for one of several ways."""
    schemas = outline.domain.schemas
    added = {atom.predicate for branch in outline.branches for atom in branch.adds}
    told = outline.deleted - added
    told |= {name for reach in reaches for name in (*reach.initial, *reach.places)}
    told |= outline.domain.derived
    live = [one for one in schemas if any(isinstance(r.obstacle(one), dict) for r in reaches)]
    given = set().union(*map(_gives, live))
    needless = {action.key for action in schemas if _gives(action) & given}
    for action, needs, *_ in outline.branches if reaches else ():
        for atom in needs if action.key not in needless else ():
            if atom.predicate not in told:
                told.add(atom.predicate)
                message = f"requires {written(atom)}, which can never hold"
                yield Slip(f"{message}: it is not in :init, and no step can add it", action)


def _gives(action: Action) -> set[str]:
    leaves = [*effect_leaves(action.effect)]
    numbers = {leaf.fluent.function for leaf in leaves if isinstance(leaf, Update)}
    return {leaf.predicate for leaf in leaves if isinstance(leaf, Atom)} | numbers - {
        TOTAL_COST.function
    }
