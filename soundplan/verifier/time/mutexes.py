"""Mutexes: the facts that events read and write, and so which events must not coincide.

Reading is by mention, as in Fox and Long's definition of mutex actions: every atom and fluent in a
condition or right-hand side counts, whether or not it decides the outcome.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from soundplan.pddl.formulas import Exists, Fact, Formula, Timed, Typed
from soundplan.pddl.numbers import Number
from soundplan.pddl.task import Action, Domain, memoised
from soundplan.pddl.trees import binding_of, conjuncts
from soundplan.pddl.writer import write_fact
from soundplan.semantics.compiled import CompiledTask
from soundplan.semantics.flaws import Cause, Flaw, show_number
from soundplan.semantics.world import Change, StaticIndexes, World
from soundplan.verifier.incremental.mentions import Key, Mention, Pattern, Patterns, mentions
from soundplan.verifier.time.timeline import START, Event

Use = tuple[str, Fact]  # one of the keys of _CLASHES, and the fact or fluent

_CLASHES = {
    "tests": ("adds", "deletes"),
    "adds": ("tests", "deletes"),
    "deletes": ("tests", "adds"),
    "reads": ("shifts", "sets"),
    "shifts": ("reads", "sets"),  # increases and decreases commute with each other
    "sets": ("reads", "shifts", "sets"),
}
_READING = {"adds": "tests", "deletes": "tests", "shifts": "reads", "sets": "reads"}
_VERBS = {"tests": "reads", "shifts": "changes", "sets": "changes"}


class Clash(NamedTuple):
    """An event and an earlier `other`, each with the verb for what it does to `fact`."""

    verb: str
    other_verb: str
    fact: Fact
    other: Event


def clash_flaw(clash: Clash, cause: Cause, other: Cause, tolerance: Number) -> Flaw:
    """`other` is the cause of `clash.other`. The flaw names whichever of the two is a step."""
    verb, other_verb = clash.verb, clash.other_verb
    if not cause.step:
        cause, other, verb, other_verb = other, cause, other_verb, verb
    who = f"its {cause.moment.removeprefix('at ')}" if cause.moment else "it"
    gap = f"at least {show_number(tolerance)} " if tolerance else ""
    reason = (
        f"{who} at time {show_number(cause.time or 0)} {verb} {write_fact(clash.fact)}, "
        f"which {other.describe()} {other_verb}; they must be {gap}apart"
    )
    if other.step and cause.time == other.time and not (cause.moment or other.moment):
        reason += " (validate --in-order takes steps at one time as they are printed)"
    return Flaw("mutex", reason, cause.step, cause.action, other=other.step)


def writes(change: Change) -> Iterator[Use]:
    yield from (("adds", fact) for fact in sorted(change.adds))
    yield from (("deletes", fact) for fact in sorted(change.deletes))
    for operator, fluent, _ in change.assignments:
        yield "shifts" if operator in ("increase", "decrease") else "sets", fluent


def read_keys(
    domain: Domain, action: Action, arguments: tuple[str, ...], moment: str = ""
) -> list[tuple[str, Key]]:
    """What a step, or one end of it, reads. A PDDL+ event has the `moment` "event"."""
    binding = binding_of(action.parameters, arguments)
    return [(one.use, one.key(binding)) for one in _mentioned(domain, action.key, moment)]


@memoised
def _mentioned(domain: Domain, key: tuple[str, int], moment: str) -> list[Mention]:
    events = domain.events if moment == "event" else ()
    action = (
        next((event for event in events if event.key == key), None) or domain.actions_by_key[key]
    )
    conditions, effect = [action.precondition], action.effect
    if action.locals:
        conditions, effect = [Exists(action.locals, *conditions)], Exists(action.locals, effect)
    for bound in conjuncts(action.duration) if action.duration else ():
        conditions.append(bound if isinstance(bound, Timed) else Timed(START, bound))
    return mentions(domain, conditions, [effect], moment)


def reads(
    conditions: Iterable[Formula],
    effect: Formula,
    binding: Mapping[str, str],
    moment: str,
    compiled: CompiledTask,
    world: World,
) -> Iterable[Use]:
    """Every ground atom and fluent that is mentioned at `moment`."""
    found: dict[Use, None] = {}
    for mention in mentions(compiled.domain, conditions, [effect], moment):
        head, *known = key = mention.key(binding)
        if not isinstance(head, Pattern):
            found[mention.use, key] = None
            continue
        words = [f"?{place.number}" if place else known.pop(0) for place in head.places]
        variables = [Typed(f"?{place.number}", place.types) for place in {*head.places} if place]
        for inner in compiled.bindings(sorted(variables), {}, world):
            found[mention.use, (head.name, *[inner.get(word, word) for word in words])] = None
    return found


class MutexWindow:
    """The uses made by recent events: those at one time, or less than `width` ticks apart."""

    def __init__(self, width: int, static: StaticIndexes, in_order: bool = False) -> None:
        self._width = max(width, 1)
        # Timed literals are the task's own, and never clash with each other.
        self._steps_in_a_clash = (1,) if in_order else (1, 2)
        self._patterns = Patterns(static)
        # The latest event to make each use, and the fact of a write. It is kept under its fact,
        # and under each pattern that the fact fits.
        self._users: dict[tuple[str, Key], tuple[Event, Fact]] = {}
        self._crowded = 1000

    def enter(self, event: Event, read: Iterable[tuple[str, Key]], change: Change) -> Clash | None:
        """Record `event`, and give its first clash with an earlier one."""
        uses: list[tuple[str, Key, Fact, tuple[str, ...]]] = []
        for use, key in read:
            if self._patterns.learn(key):
                self._reindex()
            uses.append((use, key, (), _CLASHES[use]))
        for use, fact in writes(change):
            uses.append((use, fact, fact, _CLASHES[use]))
            uses += [(use, key, fact, (_READING[use],)) for key in self._patterns.keys(fact)]
        clash = next(self._clashes(event, uses), None)
        self._users.update([((use, key), (event, fact)) for use, key, fact, _ in uses])
        if len(self._users) > self._crowded:
            users = self._users.items()
            self._users = {k: user for k, user in users if self.reaches(event.tick, user[0].tick)}
            self._crowded = 1000 + 2 * len(self._users)
        return clash

    def reaches(self, tick: int, other: int) -> bool:
        return abs(tick - other) < self._width

    def _clashes(
        self, event: Event, uses: list[tuple[str, Key, Fact, tuple[str, ...]]]
    ) -> Iterator[Clash]:
        for use, key, fact, rivals in uses:
            for rival in rivals:
                if user := self._users.get((rival, key)):
                    other, other_fact = user
                    steps = bool(event.step) + bool(other.step)
                    if steps in self._steps_in_a_clash and self.reaches(event.tick, other.tick):
                        verbs = _VERBS.get(use, use), _VERBS.get(rival, rival)
                        yield Clash(*verbs, fact or other_fact, other)

    def _reindex(self) -> None:
        """Index the earlier writes under a pattern that has only now come up."""
        earlier = [(use, user) for (use, key), user in self._users.items() if key == user[1]]
        for use, user in sorted(earlier, key=lambda entry: entry[1][0].tick):
            self._users.update({(use, key): user for key in self._patterns.keys(user[1])})
