"""The rules of timed plans: durations, invariants, and events that clash (PDDL 2.1)."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Any

from soundplan.pddl.formulas import DURATION, TRUE, And, Compare
from soundplan.pddl.numbers import Number
from soundplan.pddl.plans import Step
from soundplan.pddl.trees import substitute
from soundplan.semantics.compiler.conditions import COMPARE
from soundplan.semantics.flaws import Flaw, Unmet, plain
from soundplan.semantics.operators import Operator, Schema
from soundplan.semantics.unknowns import why_unknown
from soundplan.semantics.world import Change, EffectError
from soundplan.verifier.explain.failures import Explainer
from soundplan.verifier.time.durative import Running, Watch, durative_of, project
from soundplan.verifier.time.invariants import Holder, Invariants
from soundplan.verifier.time.mutexes import Clash, MutexWindow, clash_flaw, read_keys
from soundplan.verifier.time.timeline import DURING, NEEDS, START, Event, Timeline, Tolerance
from soundplan.verifier.trajectory import Violations

Attempt = tuple[Change, list[Flaw]]


class Concurrency:
    def __init__(
        self,
        explainer: Explainer,
        timeline: Timeline,
        tolerance: Tolerance,
        violations: Violations,
    ) -> None:
        self._explainer, self._compiled, self._world = (
            explainer,
            explainer.compiled,
            explainer.world,
        )
        self._timeline, self._tolerance, self._violations = timeline, tolerance, violations
        per_unit = timeline.per_unit or 1
        # Simultaneous events clash even in PDDL+, where they are not taken together.
        width = max(int(tolerance.gap * per_unit), int(tolerance.instant * per_unit) + 1)
        self._window = MutexWindow(width, self._compiled.static, tolerance.in_order)
        self._previous: int | None = None  # the tick of the latest event
        self.running: dict[int, Running] = {}
        self.invariants = Invariants(self._compiled, self._world)

    def attempt(
        self, events: list[Event], following: list[Event], instant: Callable[[Event], Attempt]
    ) -> tuple[list[Change], list[Flaw]]:
        """The change of each event, all read from the state before them, and their flaws."""
        tick, reaches = events[0].tick, self._window.reaches
        may_clash = (
            len(events) > 1
            or (self._previous is not None and reaches(tick, self._previous))
            or (following and reaches(tick, following[0].tick))
        )
        changes, clashes, flaws = [], [], []
        for event in events:
            if event.literal is not None:
                literal = Operator(Schema(self._compiled.domain, (), TRUE, event.literal))
                change, found = literal.change(self._world), list[Flaw]()
            else:
                change, found = self._endpoint(event) if event.moment else instant(event)
            if may_clash and (clash := self._enter(event, change)):
                own, other = map(self._timeline.cause, (event, clash.other))
                clashes.append(clash_flaw(clash, own, other, self._tolerance.gap))
            changes.append(change)
            flaws += found
        self._previous = events[-1].tick
        return changes, clashes + flaws

    def breaches(
        self, broken: Iterable[Holder], reason: str = "while it runs, needs"
    ) -> list[Flaw]:
        """The flaws of steps whose invariants are broken, which are then followed no further."""
        flaws = []
        for running, watch in broken:
            step = running.step
            self._world.measures[DURATION] = step.duration or 0
            if not watch or not self._doubt(watch, DURING):
                self.invariants.release((running, watch))
            if watch:
                continue
            invariant = self._compiled.grounded[running.durative.schemas[DURING], step.arguments]
            unmet = self._explainer.unmet_by(invariant)
            flaws.append(Flaw("invariant", reason, running.number, step, unmet))
        return flaws

    def broken_within(self, now: Any) -> list[Holder]:
        """The broken invariants of steps that neither start nor end at the instant `now`."""

        def spans(step: Step) -> bool:
            start, duration = (number or 0 for number in step[2:])
            return bool(start < now < start + duration)

        return [holder for holder in self.invariants.broken() if spans(holder[0].step)]

    def _endpoint(self, event: Event) -> Attempt:
        step, number, moment = event.step, event.number, event.moment
        assert isinstance(step, Step), "only well-formed steps are placed"
        compiled, world = self._compiled, self._world
        world.measures[DURATION] = step.duration or 0
        if moment == START:
            durative = durative_of(
                compiled.domain.actions_by_key[step.name, len(step.arguments)], compiled.domain
            )
            watches = durative.watches(step.arguments, compiled, world)
            running = self.running[number] = Running(number, step, durative, watches)
        else:
            running = self.running.pop(number)
        operator = compiled.grounded[running.durative.schemas[moment], step.arguments]
        flaws = self._duration_flaws(running, operator, moment)
        for watch in running.watches:
            if watch.met and not compiled.holds(project(watch.condition, moment), world):
                self._doubt(watch, moment)
            if watch.met and watch.doubt and (moment != START or watch.flow != TRUE):
                watch.met = False
                if watch.preference:
                    self._violations[watch.preference, False] += 1
                else:
                    reason = f"has an effect that depends on {watch.doubt}"
                    flaws.append(EffectError(reason).flaw(number, step))
        if moment == START:
            self.invariants.add(running)
        else:
            self.invariants.remove(running)
            if running.watches:
                effect = [substitute(operator.schema.effect, operator.binding)]
                effect += [watch.effect for watch in running.watches if watch.met]
                operator = Operator(
                    Schema(compiled.domain, (), operator.condition, And(tuple(effect)))
                )
        change, found = self._explainer.attempt(operator, number, step, NEEDS[moment])
        return change, flaws + found

    def _duration_flaws(self, running: Running, operator: Operator, moment: str) -> list[Flaw]:
        durative, step, flaws = running.durative, running.step, []
        for bound, value in durative.bounds[moment]:
            limit = value(self._world, durative.scope.frame(step.arguments))
            if limit is None or not self._within(step.duration or 0, bound, limit):
                values = step.duration, plain(limit)
                unmet = Unmet(substitute(bound, operator.binding), values=values)
                flaws.append(Flaw("duration", "its duration needs", running.number, step, (unmet,)))
        return flaws

    def _within(self, duration: Number, bound: Compare, limit: Number) -> bool:
        """Planners print rounded durations, so a bound that allows equality has the tolerance."""
        operator = bound.operator
        # Rounded down to nothing, a step would escape its invariant.
        if "=" not in operator or not duration:
            return COMPARE[operator](duration, limit)
        if isinstance(limit, int | Fraction) and limit == duration:  # the usual case, and quick
            return True
        excess, slack = duration - limit, self._tolerance.slack
        return (operator == ">=" or excess <= slack) and (operator == "<=" or -slack <= excess)

    def _doubt(self, watch: Watch, moment: str) -> bool:
        """Take in that a watched condition does not hold now. If it is unknown, it stays open."""
        if why := why_unknown(self._compiled.domain, project(watch.condition, moment), self._world):
            watch.doubt = watch.doubt or why
            return True
        watch.met = False
        if watch.preference:
            self._violations[watch.preference, True] += 1
        return False

    def _enter(self, event: Event, change: Change) -> Clash | None:
        domain, step = self._compiled.domain, event.step
        if not isinstance(step, Step):
            return self._window.enter(event, (), change)
        action = domain.actions_by_key[step.name, len(step.arguments)]
        read = read_keys(domain, action, step.arguments, event.moment)
        return self._window.enter(event, read, change)
