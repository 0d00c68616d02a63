"""The rules of timed plans: durations, invariants, and events that clash (PDDL 2.1)."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, repeat

from soundplan.pddl.formulas import DURATION, TRUE, And, Compare, Exists, Fact, Formula
from soundplan.pddl.numbers import Number
from soundplan.pddl.plans import Step
from soundplan.pddl.trees import binding_of, substitute
from soundplan.pddl.writer import write_fact
from soundplan.verifier.compiler.conditions import COMPARE
from soundplan.verifier.durative import DURING, END, START, Durative, Watch, durative_of, project
from soundplan.verifier.explain import Explainer
from soundplan.verifier.flaws import Flaw, Unmet, show_number
from soundplan.verifier.mutexes import Clash, MutexWindow, Use, reads, writes
from soundplan.verifier.operators import Operator, Schema
from soundplan.verifier.timeline import Event, Timeline
from soundplan.verifier.world import Change

Attempt = tuple[Change, list[Flaw]]
_VERBS = {"tests": "reads", "shifts": "changes", "sets": "changes"}


@dataclass(slots=True)
class _Running:
    step: Step
    duration: Number
    durative: Durative
    invariant: Operator | None  # None once it has failed, or if the step takes no time
    watches: list[Watch]


class Concurrency:
    def __init__(
        self,
        explainer: Explainer,
        timeline: Timeline,
        tolerance: Number,
        violations: defaultdict[str, int],
    ) -> None:
        self._explainer, self._machine, self._world = explainer, explainer.machine, explainer.world
        self._timeline, self._tolerance, self._violations = timeline, tolerance, violations
        self._window = MutexWindow(int(tolerance * (timeline.per_unit or 1)))
        self._previous: Event | None = None
        self._running: dict[int, _Running] = {}
        self._checked_always: set[int] = set()  # running steps, by number
        self._checked_on_write: defaultdict[tuple[Fact, bool], set[int]] = defaultdict(set)

    def attempt(
        self, events: list[Event], following: list[Event], instant: Callable[[Event], Attempt]
    ) -> tuple[list[Change], list[Flaw]]:
        """The change of each event, all read from the state before them, and their flaws."""
        neighbours = [*filter(None, [self._previous]), *following[:1]]
        reaches = self._window.reaches
        may_clash = len(events) > 1 or any(reaches(events[0].tick, e.tick) for e in neighbours)
        changes, clashes, flaws = [], [], []
        for event in events:
            if event.literal is not None:
                literal = Operator(Schema(self._machine.domain, (), TRUE, event.literal))
                change, found = literal.change(self._world), list[Flaw]()
            else:
                change, found = self._endpoint(event) if event.moment else instant(event)
            uses = chain(self._reads(event), writes(change)) if may_clash else ()
            if may_clash and (clash := self._window.enter(event, uses)):
                clashes.append(self._clash(event, clash))
            changes.append(change)
            flaws += found
        self._previous = max(events[-1], self._previous or events[-1], key=lambda e: e.tick)
        return changes, clashes + flaws

    def check_invariants(self, change: Change) -> list[Flaw]:
        """In the state after `change`, which lies inside each running step."""
        due = set(self._checked_always)
        for literal in (*zip(change.deletes, repeat(True)), *zip(change.adds, repeat(False))):
            due.update(self._checked_on_write.pop(literal, ()))
        flaws = []
        for number in sorted(due):
            running = self._running.get(number)
            if running is None or (invariant := running.invariant) is None:
                continue
            self._world.measures[DURATION] = running.duration
            if not invariant.allowed(self._world):
                unmet, reason = self._explainer.unmet_by(invariant), "while it runs, needs"
                flaws.append(Flaw("invariant", reason, number, running.step, unmet))
                running.invariant = None
            if running.watches:
                self._follow(running, DURING)
            elif not invariant.test:  # plain literals need no look until one of them is written
                self._checked_always.discard(number)
                for literal in _literals(invariant):
                    self._checked_on_write[literal].add(number)
        return flaws

    def _endpoint(self, event: Event) -> Attempt:
        step, number, moment = event.step, event.number, event.moment
        assert isinstance(step, Step), "only well-formed steps are placed"
        self._world.measures[DURATION] = step.duration or 0
        running = self._start(step, number) if moment == START else self._finish(number)
        operator = self._machine.grounded[running.durative.schemas[moment], step.arguments]
        flaws = [*self._duration_flaws(running, operator, event)]
        self._follow(running, moment)
        if moment == END and running.watches:
            effect = [substitute(operator.schema.effect, operator.binding)]
            effect += [watch.effect for watch in running.watches]
            operator = Operator(
                Schema(self._machine.domain, (), operator.condition, And(tuple(effect)))
            )
        reason = f"at its {moment.removeprefix('at ')}, needs"
        change, found = self._explainer.attempt(operator, number, step, reason)
        return change, flaws + found

    def _start(self, step: Step, number: int) -> _Running:
        domain = self._machine.domain
        durative = durative_of(domain.actions_by_name[step.name], domain)
        invariant = self._machine.grounded[durative.schemas[DURING], step.arguments]
        watches = durative.watches(step.arguments, self._machine, self._world)
        duration = step.duration or 0
        self._running[number] = running = _Running(
            step, duration, durative, invariant if duration else None, watches
        )
        self._checked_always.add(number)
        return running

    def _finish(self, number: int) -> _Running:
        running = self._running.pop(number)
        self._checked_always.discard(number)
        for literal in _literals(running.invariant) if running.invariant else ():
            self._checked_on_write[literal].discard(number)
        return running

    def _duration_flaws(
        self, running: _Running, operator: Operator, event: Event
    ) -> Iterator[Flaw]:
        durative = running.durative
        for bound, value in durative.bounds[event.moment]:
            limit = value(self._world, durative.scope.frame(running.step.arguments))
            if limit is None or not self._within(running.duration, bound, limit):
                unmet = Unmet(substitute(bound, operator.binding), values=(running.duration, limit))
                yield Flaw("duration", "its duration needs", event.number, running.step, (unmet,))

    def _within(self, duration: Number, bound: Compare, limit: Number) -> bool:
        """Planners print rounded durations, so a bound that allows equality has the tolerance."""
        if COMPARE[bound.operator](duration, limit):
            return True
        # Rounded down to nothing, a step would escape its invariant.
        near = duration > 0 and -self._tolerance <= duration - limit <= self._tolerance
        return near and "=" in bound.operator

    def _follow(self, running: _Running, moment: str) -> None:
        """Drop each watch whose condition fails now."""
        kept = []
        for watch in running.watches:
            if self._machine.holds(project(watch.condition, moment), self._world):
                kept.append(watch)
            elif watch.preference:
                self._violations[watch.preference] += 1
        running.watches = kept

    def _reads(self, event: Event) -> Iterator[Use]:
        if isinstance(event.step, Step):
            action = self._machine.domain.actions_by_name[event.step.name]
            conditions: list[Formula] = [action.precondition]
            effect = action.effect
            if action.locals:
                conditions, effect = (
                    [Exists(action.locals, *conditions)],
                    Exists(action.locals, effect),
                )
            if event.moment:
                bounds = durative_of(action, self._machine.domain).bounds[event.moment]
                conditions += [bound for bound, _ in bounds]
            binding = binding_of(action.parameters, event.step.arguments)
            yield from reads(conditions, effect, binding, event.moment, self._machine, self._world)

    def _clash(self, event: Event, clash: Clash) -> Flaw:
        use, other_use, fact, other = clash
        if not event.number:  # the step is to blame, not the timed literal
            event, other, use, other_use = other, event, other_use, use
        cause = self._timeline.cause(event)
        assert cause.time is not None
        who = f"its {event.moment.removeprefix('at ')}" if event.moment else "it"
        gap = f"at least {show_number(self._tolerance)} " if self._tolerance else ""
        reason = (
            f"{who} at time {show_number(cause.time)} {_VERBS.get(use, use)} {write_fact(fact)}, "
            f"which {self._timeline.cause(other).describe()} {_VERBS.get(other_use, other_use)}; "
            f"they must be {gap}apart"
        )
        return Flaw("mutex", reason, event.number, cause.action, other=other.number or None)


def _literals(operator: Operator) -> list[tuple[Fact, bool]]:
    return [*zip(operator.needs, repeat(True)), *zip(operator.forbids, repeat(False))]
