"""Which parts of a task never change, and which fluents only keep count."""

from collections import Counter

from soundplan.pddl.formulas import And, Atom, Fluent, Node, Update
from soundplan.pddl.task import Domain, Task, memoised
from soundplan.pddl.trees import effect_leaves, walk


def is_constant(domain: Domain, node: Node) -> bool:
    """Whether `node` has the same value in every state."""
    changing = updates(domain)
    return not any(
        (isinstance(part, Atom) and part.predicate not in domain.static)
        or (isinstance(part, Fluent) and part.function in changing)
        for part in walk(node)
    )


@memoised
def updates(domain: Domain) -> dict[str, list[Update]]:
    """The effects on each function that has any."""
    found: dict[str, list[Update]] = {}
    for leaf in effect_leaves(And(tuple(action.effect for action in domain.actions))):
        if isinstance(leaf, Update):
            found.setdefault(leaf.fluent.function, []).append(leaf)
    return found


@memoised
def tallies_of(task: Task) -> frozenset[str]:
    """The functions, such as total-cost, that are only added to and never read.

    With a tally in it no state would ever recur, so no search could prove a task unsolvable.
    """
    changing = updates(task.domain)
    if not changing:
        return frozenset()
    formulas = [task.problem.goal, *(rule.body for rule in task.domain.rules)]
    formulas += [part for one in task.domain.actions for part in (one.precondition, one.effect)]
    mentions = Counter(n.function for n in walk(And(tuple(formulas))) if isinstance(n, Fluent))
    return frozenset(
        function
        for function, effects in changing.items()
        if mentions[function] == sum(one.operator in ("increase", "decrease") for one in effects)
    )
