"""The order in which derived predicates are settled: each after those that it negates."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from soundplan.pddl.formulas import Atom, Imply, Node, Not
from soundplan.pddl.task import Domain, Rule, memoised
from soundplan.pddl.trees import children

Uses = dict[str, list[tuple[str, bool]]]


def stratify(rules: Sequence[Rule]) -> dict[str, int]:
    """The stratum of each derived predicate. The rules must have no negative cycle."""
    users = _users(rules)
    stratum = dict.fromkeys(users, 0)
    work = list(users)
    while work:
        used = work.pop()
        for user, negated in users[used]:
            if stratum[user] < stratum[used] + negated:
                stratum[user] = stratum[used] + negated
                work.append(user)
    return stratum


def negative_cycles(rules: Sequence[Rule]) -> Iterator[tuple[str, str]]:
    """Each predicate that negates one which depends on it in turn, with that one."""
    users = _users(rules)
    for used, uses in users.items():
        for user in dict.fromkeys(user for user, negated in uses if negated):
            reached, stack = {user}, [user]
            while stack and used not in reached:
                new = {name for name, _ in users[stack.pop()]} - reached
                reached |= new
                stack += new
            if used in reached:
                yield user, used


def _users(rules: Sequence[Rule]) -> Uses:
    """For each derived predicate, those whose rules use it, and whether they negate it."""
    users: Uses = defaultdict(list)
    for rule in rules:
        for used, negated in signed_uses(rule.body, False):
            users[used].append((rule.predicate, negated))
    return {rule.predicate: users[rule.predicate] for rule in rules}


def signed_uses(node: Node, negated: bool) -> Iterator[tuple[str, bool]]:
    """Each predicate in `node`, and whether it is negated there."""
    match node:
        case Atom(predicate):
            yield predicate, negated
        case Not(body):
            yield from signed_uses(body, not negated)
        case Imply(premise, body):
            yield from signed_uses(premise, not negated)
            yield from signed_uses(body, negated)
        case _:
            for child in children(node):
                yield from signed_uses(child, negated)


@memoised
def rules_by_predicate(domain: Domain) -> dict[str, list[Rule]]:
    found: dict[str, list[Rule]] = {}
    for rule in domain.rules:
        found.setdefault(rule.predicate, []).append(rule)
    return found
