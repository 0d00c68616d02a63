"""Slips that show against a group of facts of which the other actions keep just one true."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from soundplan.authoring.linting.outline import Branch, Outline, Slip, written
from soundplan.pddl.formulas import Atom
from soundplan.prose.writing.clauses import series
from soundplan.space.groups import (
    Exchange,
    Group,
    Key,
    Member,
    by_predicate,
    conserved_groups,
    imbalance,
    keys_of,
    touching,
)


def slips_of_balance(outline: Outline) -> Iterator[Slip]:
    branches = [branch for branch in outline.branches if branch.adds or branch.deletes]
    exchanges = [Exchange(branch.gained, branch.lost) for branch in branches]
    found = [*conserved_groups(outline.domain, exchanges)]
    concerned = by_predicate((*b.needs, *b.adds, *b.deletes) for b in branches)
    kept = defaultdict[Member, list[Group]](list)
    for group, upset in found:
        for member in group if upset is None else ():
            kept[member].append(group)
    for group, upset in found:
        if not _seems_exclusive(outline, group):
            continue
        near = [branches[number] for number in touching(group, concerned)]
        related = [*{other for member in group for other in kept[member]}]
        if upset is None:
            yield from _unrequired_delete(group, near, related)
            yield from _impossible_needs(group, near) if outline.problems else ()
        elif not any(group < other or other < group for other in related):
            yield from _upset(outline, group, branches[upset], near, related)


def _seems_exclusive(outline: Outline, group: Group) -> bool:
    """With no start to go by, several predicates that each count all objects are a mere pool."""
    if not outline.problems:
        return len(group) == 1 or any(places or not outline.arity[name] for name, places in group)
    starts = [[atom for name, _ in group for atom in start[name]] for start in outline.starts]
    return {count for atoms in starts for count in Counter(keys_of(group, atoms)).values()} == {1}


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
    names = dict(group)
    for action, needs, *_ in branches:
        firsts: dict[Key, Atom] = {}
        for second in (
            atom for atom in needs if atom.predicate in names and action.duration is None
        ):
            first = firsts.setdefault(keys_of(group, [second])[0], second)
            if first.predicate != second.predicate:
                message = f"requires both {written(first)} and {written(second)}"
                yield Slip(f"{message}, though the actions keep just one of them true", action)


def _upset(
    outline: Outline, group: Group, branch: Branch, branches: list[Branch], kept: list[Group]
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
    is_paid = any(keys_of(group & other, [atom]) for other in kept)
    is_spent = any(one.predicate not in outline.deleted for one in branch.gained)
    if others and not (is_paid if change > 0 else is_spent):
        does, omits = ("adds", "deletes") if change > 0 else ("deletes", "adds")
        message = (
            f"{does} {written(atom)} and {omits} nothing for it, while {series(others[:3])} "
            f"keep{'s' * (len(others) == 1)} just one of {_shapes(outline, group, key)} true"
        )
        yield Slip(message, branch.action, atom)


def _at(group: Group, key: Key, atoms: Sequence[Atom]) -> list[Atom]:
    return [atom for atom in atoms if keys_of(group, [atom]) == [key]]


def _shapes(outline: Outline, group: Group, key: Key) -> str:
    """The group's facts at `key`, with * for any object."""
    shapes = []
    for name, places in sorted(group):
        terms = dict(zip(places, key, strict=True))
        shapes.append(Atom(name, tuple(terms.get(n, "*") for n in range(outline.arity[name]))))
    return series([*map(written, shapes)])
