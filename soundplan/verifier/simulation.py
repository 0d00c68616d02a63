"""A plan run with full bookkeeping: who changed what, constraints, and the reasons for failure."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise

from soundplan.pddl.formulas import TOTAL_TIME, Fact, Measure
from soundplan.pddl.numbers import Number
from soundplan.pddl.plans import Step
from soundplan.semantics.compiled import NEVER, CompiledTask
from soundplan.semantics.flaws import Cause, Flaw
from soundplan.semantics.intervals import enclose
from soundplan.semantics.operators import Operator
from soundplan.semantics.world import Change, EffectError, State, together
from soundplan.verifier.concurrency import Concurrency
from soundplan.verifier.explain.breaches import breach_flaw
from soundplan.verifier.explain.failures import Explainer
from soundplan.verifier.explain.history import History
from soundplan.verifier.explain.malformed import malformed
from soundplan.verifier.incremental.mentions import written
from soundplan.verifier.time.timeline import EXACT, Event, Timeline, Tolerance
from soundplan.verifier.trace import Trace
from soundplan.verifier.trajectory import (
    Breach,
    Span,
    Trajectory,
    Violations,
    constraints_of,
    violation_solvers,
)

_MOST_BREACHES = 5  # reported for one constraint


class Simulation:
    """One run of one plan. `flaws` takes the happenings in turn, as far as its caller reads."""

    def __init__(
        self,
        compiled: CompiledTask,
        timeline: Timeline,
        tolerance: Tolerance = EXACT,
        record: bool = False,
        state: State | None = None,
    ) -> None:
        self.compiled, self.timeline = compiled, timeline
        self.world = compiled.start(state)
        self.world.inexact = enclose
        self.trace = Trace(self.world.freeze()) if record else None
        self._history = History(timeline)
        self._explainer = Explainer(compiled, self.world, self._history)
        constrained = not compiled.plain and constraints_of(compiled)
        self._trajectory = Trajectory(compiled) if constrained else None
        self.breaches: list[Flaw] = []
        self._violations: Violations = defaultdict(int)
        self._concurrency = None
        if timeline.per_unit:
            self._concurrency = Concurrency(self._explainer, timeline, tolerance, self._violations)

    def flaws(self) -> Iterator[list[Flaw]]:
        """The flaws of each faulty happening, then those of the whole plan.

        A caller that goes on past a faulty step sees what follows if its effects took place.
        """
        for number, step, reason in self.timeline.unplaced:
            if reason and isinstance(step, Step):
                yield [Flaw("timing", reason, number, step)]
            else:
                yield list(malformed(self.compiled.task, step, number))
        early: list[Flaw] = []
        end = self.timeline.end
        for events, following in pairwise(chain([[]], self._after_easy_steps(), [[]])):
            yield from self._happen(events, following)
            # Timed literals may come after the plan, whose goal must hold before them as well.
            if following and following[0].tick > end and (not events or events[0].tick <= end):
                early = self._goal_flaws("when the plan ends, the goal needs")
            yield from self._wait(events, following)
        if flaws := self.breaches + (self._goal_flaws("the goal needs") or early):
            yield flaws

    def measures(self) -> dict[Measure, Number | None]:
        """The finished run's total time and violation counts, for the metric. None is unknown."""
        counts = Counter(self._violations)
        counts.update(self._trajectory.violations() if self._trajectory else {})
        counted = {
            Measure("is-violated", name): None if counts[name, False] else count
            for (name, _), count in counts.items()
        }
        return {TOTAL_TIME: self.timeline.time(self.timeline.end), **counted}

    def attempt(self, event: Event) -> tuple[Change, list[Flaw]]:
        """The change that an instantaneous step would make, and the step's flaws."""
        assert event.step is not None, "a timed literal is no step"
        step = event.step if event.step.time is None else Step(*event.step[:2])
        operator = self.compiled.operators[step]
        if operator is NEVER or not isinstance(step, Step):
            return Change(), list(malformed(self.compiled.task, step, event.number or None))
        if self.compiled.preferences:
            self._count_preferences(operator)
        return self._explainer.attempt(operator, event.number or None, step, "needs")

    def _after_easy_steps(self) -> Iterator[list[Event]]:
        """The happenings, less the first STRIPS steps that are allowed, which are taken here."""
        happenings, world = iter(self.timeline.happenings), self.world
        if self.compiled.plain and not self._concurrency and self.trace is None:
            for events in happenings:
                operator = self.compiled.operators[events[0].step]  # type: ignore[index]
                if not (operator.is_strips and operator.needs <= world.facts):
                    return chain([events], happenings)
                self._history.note(events[0], operator.fixed, world)
                world.apply(operator.fixed)
        return happenings

    def _happen(self, events: list[Event], following: list[Event]) -> Iterator[list[Flaw]]:
        """The happening of `events`, which are none at the start of the plan."""
        if not events:
            return
        if self._concurrency:
            changes, flaws = self._concurrency.attempt(events, following, self.attempt)
        else:
            change, flaws = self.attempt(events[0])
            changes = [change]
        if flaws:
            yield flaws
        try:
            self._apply(events, changes)
        except EffectError as error:  # two steps that set one fluent, and so have clashed
            if not flaws:
                yield [error.flaw(events[-1].number)]

    def _wait(self, events: list[Event], following: list[Event]) -> Iterator[list[Flaw]]:
        """The time from one happening to the next, in which nothing changes."""
        # Steps that are taken in order have states between them which last no time.
        passing = bool(events and following) and events[0].tick == following[0].tick
        if (timed := self._concurrency) and (broken := timed.invariants.broken()):
            if passing:
                broken = timed.broken_within(self.timeline.time(events[0].tick))
            if flaws := timed.breaches(broken):
                yield flaws
        if self._trajectory:
            time = self.timeline.time(events[0].tick if events else 0)
            until = self.timeline.time(following[0].tick) if following else None
            self._observe(Span(time, until, passing=passing), events)

    def _apply(self, sources: Sequence[Event | Cause], changes: Sequence[Change]) -> None:
        whole = together(changes)
        for source, change in zip(sources, changes, strict=True):
            self._history.note(source, change, self.world)
        self.world.apply(whole)
        self._note(written(whole))
        if self.trace is not None:
            self.trace.add(tuple(map(self.timeline.cause, sources)), whole, self.world)

    def _note(self, facts: Sequence[Fact]) -> None:
        """Tell those who follow conditions that these atoms and fluents have changed."""
        if self._concurrency:
            self._concurrency.invariants.note(facts)
        if self._trajectory:
            self._trajectory.note(facts)

    def _goal_flaws(self, reason: str) -> list[Flaw]:
        goal = self.compiled.goal
        if goal.allowed(self.world):
            return []
        return [Flaw("goal", reason, unmet=self._explainer.unmet_by(goal))]

    def _observe(self, span: Span, sources: Sequence[Event | Cause]) -> None:
        if self._trajectory:
            for breach in self._trajectory.observe(self.world, span, _MOST_BREACHES):
                self.breaches.append(self._breach(breach, sources))

    def _breach(self, breach: Breach, sources: Sequence[Event | Cause]) -> Flaw:
        cause = self.timeline.cause(sources[0]) if sources else None
        return breach_flaw(self._explainer, breach, cause)

    def _count_preferences(self, operator: Operator) -> None:
        world, domain = self.world, self.compiled.domain
        for name, scope, failing, unknown in violation_solvers(domain, operator.schema):
            if count := len(failing(world, frame := scope.frame(operator.arguments))):
                self._violations[name, not (world.met_undefined and unknown(world, frame))] += count
