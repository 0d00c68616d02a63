"""What was proved of a problem, in English."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from math import prod

from soundplan.authoring.explaining.invariants import Exclusion, Proved
from soundplan.authoring.explaining.rules import general_fact, section
from soundplan.pddl.formulas import Fact
from soundplan.pddl.task import Task
from soundplan.prose.writing.clauses import series
from soundplan.prose.writing.phrasing import Phrasing
from soundplan.prose.writing.statement import paragraphs
from soundplan.space.groups import Group

_MOST_LISTED = 12


def describe_findings(task: Task, proved: Proved, phrasing: Phrasing) -> str:
    words = _Words(task, phrasing)
    always = [*words.exclusions(proved.exclusions), *words.permanent(proved.permanent)]
    return paragraphs(
        section("Whatever steps are taken, these always hold:", always),
        section("Whatever steps are taken, these can never happen:", words.never(proved)),
        "What is listed as always or never was proved for this problem. More may be true.",
    )


class _Words:
    def __init__(self, task: Task, phrasing: Phrasing) -> None:
        self._task, self._phrasing = task, phrasing
        self._arity = {name: len(parameters) for name, parameters in task.domain.predicates}
        self._kinds = {name: {*task.members(name)} for name in task.domain.type_names}
        # A domain without types says (truck t1), where another would declare it.
        for name, *objects in () if task.domain.types else task.problem.facts:
            if len(objects) == 1 and name in task.domain.static:
                self._kinds.setdefault(name, set()).update(objects)
        del self._kinds["object"]

    def exclusions(self, found: list[Exclusion]) -> Iterator[str]:
        """Those that read alike are said once, for all their objects."""
        alike = defaultdict[tuple[Group, bool], list[Exclusion]](list)
        for one in _telling(found):
            names = {fact[0] for fact in one.facts}
            members = frozenset(member for member in one.group if member.predicate in names)
            alike[members, one.exact].append(one)
        for (group, _), some in alike.items():
            columns = [{*column} for column in zip(*(one.key for one in some), strict=True)]
            if prod(map(len, columns)) == len(some):
                yield from self._exclusion(group, some, columns)
            else:
                for one in some[:_MOST_LISTED]:
                    yield from self._exclusion(group, [one], [{name} for name in one.key])

    def permanent(self, facts: list[Fact]) -> Iterator[str]:
        yield from (f"- {self._phrasing.fact(fact)}" for fact in facts[:_MOST_LISTED])
        if more := len(facts[_MOST_LISTED:]):
            yield f"- {more:,} more of the facts that are true at first"

    def never(self, proved: Proved) -> Iterator[str]:
        domain, say = self._task.domain, self._phrasing.fact
        if proved.goal_is_out_of_reach:
            yield "- the goal is reached (so the problem has no plan)"
        unused = [action.name for action in domain.actions if action.key not in proved.taken]
        yield from (f"- the action {name} is taken" for name in unused)
        facts = defaultdict[str, list[Fact]](list)
        for fact in proved.possible:
            facts[fact[0]].append(fact)
        for predicate in domain.predicates:
            name, parameters = predicate
            if name in domain.static | domain.derived:
                continue
            if not (some := facts[name]):
                yield f"- {say(general_fact(predicate))}"
            elif len(parameters) == 2 and _is_irreflexive(some):
                yield f"- {say((name, '?x', '?x'))} (the same object twice)"

    def _exclusion(
        self, group: Group, some: list[Exclusion], columns: list[set[str]]
    ) -> Iterator[str]:
        terms, ranges = list[str](), list[str]()
        for number, objects in enumerate(columns):
            if len(objects) == 1:
                terms += objects
            else:
                terms.append(f"?x{number + 1}" if columns[1:] else "?x")
                ranges.append(self._each(terms[-1], objects))
        opening = f"- for {' and '.join(ranges)}, " if ranges else "- "
        count = "exactly one" if some[0].exact else "at most one"
        facts = [fact for one in some for fact in one.facts]
        if len(group) == 1:
            yield opening + self._shape(group, terms, facts, count)[0]
        else:
            yield f"{opening}{count} of these is true:"
            yield from (f"  - {shape}" for shape in self._shape(group, terms, facts, "one"))

    def _shape(self, group: Group, key: list[str], facts: list[Fact], count: str) -> list[str]:
        """Each predicate's sentence, with a count in the place that is not the key's."""
        said = []
        for name, places in sorted(group):
            terms = dict(zip(places, key, strict=True))
            for place in {*range(self._arity[name])} - terms.keys():
                objects = {fact[place + 1] for fact in facts if fact[0] == name}
                terms[place] = f"[{count} {self._kind(objects) or 'object'}]"
            said.append(self._phrasing.fact((name, *(terms[n] for n in sorted(terms)))))
        return said

    def _each(self, variable: str, objects: set[str]) -> str:
        if (kind := self._kind(objects)) and self._kinds[kind] == objects:
            return f"each {kind} {variable}"
        if objects == self._task.objects.keys():
            return f"each object {variable}"
        names = [self._phrasing.term(name) for name in self._task.objects if name in objects]
        return f"each {variable} among {_some(names)}"

    def _kind(self, objects: set[str]) -> str | None:
        """The narrowest that has all of `objects`."""
        kinds = [name for name, members in self._kinds.items() if objects <= members]
        return min(kinds, key=lambda name: len(self._kinds[name]), default=None)


def _is_irreflexive(facts: list[Fact]) -> bool:
    """That is news only if some object can stand in both places."""
    shared = {fact[1] for fact in facts} & {fact[2] for fact in facts}
    return bool(shared) and all(first != second for _, first, second in facts)


def _telling(found: list[Exclusion]) -> Iterable[Exclusion]:
    """Without those that another implies, and those of one fact."""
    distinct = {one.facts: one for one in sorted(found, key=lambda one: -len(one.key))}
    around = defaultdict[Fact, list[Exclusion]](list)
    for one in distinct.values():
        for fact in one.facts:
            around[fact].append(one)
    return [
        one
        for one in distinct.values()
        if len(one.facts) > 1 and not any(one.facts < o.facts for o in around[min(one.facts)])
    ]


def _some(names: Sequence[str]) -> str:
    more = len(names[_MOST_LISTED:])
    return series([*names[:_MOST_LISTED], *([f"{more:,} others"] if more else [])])
