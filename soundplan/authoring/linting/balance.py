"""Slips that show against a group of facts of which the other actions keep just one true."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations

from soundplan.authoring.linting.outline import Branch, Outline, Slip, written
from soundplan.pddl.formulas import Atom
from soundplan.pddl.task import Domain
from soundplan.prose.writing.clauses import series
from soundplan.space.groups import Exchange, Group, Key, conserved_groups, imbalance, keys_of


def slips_of_balance(outline: Outline) -> Iterator[Slip]:
    branches = [branch for branch in outline.branches if branch.adds or branch.deletes]
    exchanges = [Exchange(branch.gained, branch.lost) for branch in branches]
    starts = [[Atom(f[0], f[1:]) for f in problem.facts] for problem in outline.problems]
    found = [*conserved_groups(outline.domain, exchanges)]
    kept = [group for group, upset in found if upset is None]
    for group, upset in found:
        if not _seems_exclusive(outline.domain, group, starts):
            continue
        if upset is None:
            yield from _unrequired_delete(group, branches, kept)
            yield from _impossible_needs(group, branches) if starts else ()
        elif not any(group < other or other < group for other in kept):
            yield from _upset(outline.domain, group, branches[upset], branches, kept)


def _seems_exclusive(domain: Domain, group: Group, starts: list[list[Atom]]) -> bool:
    """With no start to go by, several predicates that each count all objects are a mere pool."""
    if starts:
        return {n for start in starts for n in Counter(keys_of(group, start)).values()} == {1}
    parameters = dict(domain.predicates)
    return len(group) == 1 or any(places or not parameters[name] for name, places in group)


def _unrequired_delete(group: Group, branches: list[Branch], kept: list[Group]) -> Iterator[Slip]:
    """Where several actions do that, it is a habit of the domain and no slip."""
    lost = [(b, atom) for b in branches for atom in b.lost if keys_of(group, [atom])]
    unrequired = [(branch, atom) for branch, atom in lost if atom not in branch.needs]
    if len(unrequired) != 1:
        return
    [(branch, atom)] = unrequired
    rest = {member for member in group if member.predicate != atom.predicate}
    # A fact may be kept twice, as (parked ?car) and (in ?car ?bay), and required only once.
    twins = [other - rest for other in kept if rest and rest < other != group]
    if not any(len(twin) == 1 and keys_of(twin, branch.needs) for twin in twins):
        new = _at(group, keys_of(group, [atom])[0], branch.gained)[0]
        message = f"deletes {written(atom)} for {written(new)}, but does not require it"
        yield Slip(f"{message}; is a precondition missing?", branch.action, atom)


def _impossible_needs(group: Group, branches: list[Branch]) -> Iterator[Slip]:
    for action, needs, *_ in branches:
        inside = [atom for atom in needs if keys_of(group, [atom]) and action.duration is None]
        for first, second in combinations(inside, 2):
            same = keys_of(group, [first]) == keys_of(group, [second])
            if same and first.predicate != second.predicate:
                message = f"requires both {written(first)} and {written(second)}"
                yield Slip(f"{message}, though the actions keep just one of them true", action)


def _upset(
    domain: Domain, group: Group, branch: Branch, branches: list[Branch], kept: list[Group]
) -> Iterator[Slip]:
    keeping = [b for b in branches if b.action is not branch.action and keys_of(group, b.lost)]
    others = [*dict.fromkeys(repr(other.action.name) for other in keeping)]
    key, change = next(iter(imbalance(group, Exchange(branch.gained, branch.lost)).items()))
    atom = _at(group, key, branch.gained if change > 0 else branch.lost)[0]
    left = [one for one in _at(group, key, [*branch.needs]) if one not in branch.lost]
    if change > 0 and left and (others or left[0].predicate == atom.predicate):
        message = f"adds {written(atom)} and leaves {written(left[0])} true; is a delete missing?"
        yield Slip(message, branch.action, atom)
        return
    # A gain may be paid for in another group, and a thing may be spent on a lasting result.
    deleted = {one.predicate for other in branches for one in other.deletes}
    is_paid = any(keys_of(group & other, [atom]) for other in kept)
    is_spent = any(one.predicate not in deleted for one in branch.gained)
    if others and not (is_paid if change > 0 else is_spent):
        does, omits = ("adds", "deletes") if change > 0 else ("deletes", "adds")
        message = (
            f"{does} {written(atom)} and {omits} nothing for it, while {series(others[:3])} "
            f"keep{'s' * (len(others) == 1)} just one of {_shapes(domain, group, key)} true"
        )
        yield Slip(message, branch.action, atom)


def _at(group: Group, key: Key, atoms: Sequence[Atom]) -> list[Atom]:
    return [atom for atom in atoms if keys_of(group, [atom]) == [key]]


def _shapes(domain: Domain, group: Group, key: Key) -> str:
    """The group's facts at `key`, with * for any object."""
    shapes, parameters = [], dict(domain.predicates)
    for name, places in sorted(group):
        terms = dict(zip(places, key, strict=True))
        shapes.append(Atom(name, tuple(terms.get(n, "*") for n in range(len(parameters[name])))))
    return series([*map(written, shapes)])
