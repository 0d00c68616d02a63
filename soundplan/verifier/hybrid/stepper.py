"""A simulation in which time passes between the plan's happenings, and events fall into it.

At an instant, the events that time has brought about come first, then the plan's happening, then
the events that it causes, and last those whose conditions hold only just after the instant. Time
then runs on to the next instant at which any condition may change.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial

from soundplan.pddl.errors import LimitError
from soundplan.pddl.formulas import Fact
from soundplan.pddl.plans import Step
from soundplan.pddl.writer import write_fact
from soundplan.semantics.compiled import CompiledTask
from soundplan.semantics.flaws import Cause, Flaw, plain, show_number
from soundplan.semantics.inexact import Inexact, Real, TooClose, Zeros, simplified
from soundplan.semantics.world import Change, EffectError
from soundplan.verifier.concurrency import Concurrency
from soundplan.verifier.hybrid.curves import Curve
from soundplan.verifier.hybrid.dynamics import (
    Applicable,
    Instance,
    UnknownCondition,
    events_of,
    processes_of,
)
from soundplan.verifier.hybrid.firing import Pace, check_firing
from soundplan.verifier.hybrid.flow import Flow, RateSource, Undefined, midway
from soundplan.verifier.hybrid.printed import PrintedEvents
from soundplan.verifier.simulation import Simulation
from soundplan.verifier.time.invariants import Holder
from soundplan.verifier.time.timeline import DURING, Event, Timeline, Tolerance
from soundplan.verifier.trajectory import Breach, Span

Flaws = Iterator[list[Flaw]]


class Stepper(Simulation):
    """Each wait goes from stop to stop: the instants at which some condition may change."""

    _concurrency: Concurrency

    def __init__(
        self, compiled: CompiledTask, timeline: Timeline, tolerance: Tolerance, record: bool = False
    ) -> None:
        super().__init__(compiled, timeline, tolerance, record)
        self._events = Applicable(compiled.task, events_of(compiled.task))
        self._processes = Applicable(compiled.task, processes_of(compiled.task))
        self._fired: set[Step] = set()  # since time last passed, or the plan did something
        self._printed = PrintedEvents(timeline.printed_events, tolerance.slack)
        self._last_event: Step | None = None
        self._zeros: Zeros = set()
        self.world.inexact = partial(Inexact.of, zeros=self._zeros)  # which curves can hold
        self._now: Real = 0
        self._steps: dict[
            int, list[RateSource]
        ] = {}  # the running ones that have continuous effects
        self._latest: Sequence[Event | Cause] = ()  # what brought the present state about
        self._moving: dict[Fact, None] = {}  # in the latest stretch of time
        self._unrecorded: dict[Cause, list[Fact]] = {}  # change that the trace has yet to get

    def flaws(self) -> Flaws:
        try:
            for flaws in super().flaws():
                yield [flaw if flaw.kind in _TIMELESS else self._with_time(flaw) for flaw in flaws]
        except (Undefined, UnknownCondition) as undefined:
            yield [self._with_time(undefined.flaw)]
        except LimitError as error:
            moving = [*map(write_fact, self._moving)][:3] if isinstance(error, TooClose) else []
            hint = f", after continuous change to {', '.join(moving)}" if moving else ""
            time = Inexact.of(self._now, self._zeros).rounded()  # a fraction may be very long
            raise LimitError(f"at time {show_number(time)}{hint}: {error}") from None

    def _happen(self, events: list[Event], following: list[Event]) -> Flaws:
        self._record()
        yield from super()._happen(events, following)
        for event in events:
            running = self._concurrency.running.get(event.number)
            if running and (flows := running.flows(self.compiled)):
                cause, duration = Cause(running.number, running.step, DURING), running.step.duration
                self._steps[event.number] = [RateSource(cause, one, duration or 0) for one in flows]
            else:
                self._steps.pop(event.number, None)
        self._fired.clear()
        yield from self._cascade()

    def _wait(self, events: list[Event], following: list[Event]) -> Flaws:
        if not following:
            yield from self._printed.flaws(None)
            self._observe(Span(self._now, None), self._latest)
            return
        target = self.timeline.time(following[0].tick)
        pace, self._last_event = Pace(self._now, target), None
        while self._now is not target and (horizon := target - self._now):
            flow = self._flow(horizon)
            with flow.ahead():
                due = self._due()
                broken = [] if due else self._concurrency.invariants.broken()
                if self._trajectory and not due:
                    self._trajectory.evaluate(self.world, flow.curves)
            if due:
                self._fire(due)
            else:
                length = flow.length(self._now)
                until = target if length is horizon else simplified(self._now + length)
                yield from self._inspect(flow, length, until, broken)
                self._advance(flow, length, until)
                pace.check(until, self._last_event)
                yield from self._printed.flaws(self._now)
            yield from self._cascade()

    def _cascade(self) -> Flaws:
        """The events of this instant. Each state on the way must keep the invariants."""
        while True:
            if flaws := self._concurrency.breaches(self._concurrency.broken_within(self._now)):
                yield flaws
            if not (due := self._due()):
                return
            self._fire(due)

    def _due(self) -> list[tuple[Instance, Change]]:
        """The events whose conditions hold, with what they change."""
        due = []
        for event in self._events.now(self.world):
            try:
                change = self.compiled.grounded[event.lifted.schema, event.binding].change(
                    self.world
                )
                due.append((event, _instantaneous(change)))
            except EffectError as error:
                raise Undefined(Cause(None, event.step, "event"), error) from None
        return due

    def _fire(self, due: list[tuple[Instance, Change]]) -> None:
        causes = [Cause(None, event.step, "event", plain(self._now)) for event, _ in due]
        for cause, (_, change) in zip(causes, due, strict=True):
            try:
                self.world.settle(change.assignments)
            except EffectError as error:
                raise Undefined(cause, error) from None
        check_firing(self.compiled, due, self._fired)
        self._last_event = causes[0].action
        for event, _ in due:
            self._printed.note(event.step, self._now)
        self._record()
        self._apply(causes, [change for _, change in due])

    def _flow(self, horizon: Real) -> Flow:
        """The flow of just those processes whose conditions hold once it has begun."""
        tried, running = list[list[Instance]](), self._processes.now(self.world)
        while running not in tried:
            tried.append(running)
            flow = self._flow_of(running, horizon)
            with flow.ahead():
                running = self._processes.now(self.world)
            if running == tried[-1]:
                return flow
        cycle = sorted(tried[tried.index(running) :], key=len)
        fickle = [p for group in cycle for p in group if not all(p in other for other in cycle)]
        # A process that drains a tank while its level is 0 or more just stops when it is empty.
        if len(cycle) == 2 and not any(process in cycle[0] for process in fickle):
            flow = self._flow_of(cycle[0], horizon)
            with flow.ahead():
                if all(flow.leaves_alone(p, self._source(p)) for p in fickle):
                    self._processes.now(self.world)
                    return flow
        raise LimitError(
            f"the process {fickle[0].step} would start and stop without end, since running ends "
            "its own condition and stopping restores it"
        )

    def _flow_of(self, processes: list[Instance], horizon: Real) -> Flow:
        steps = [source for sources in self._steps.values() for source in sources]
        sources = [*steps, *map(self._source, processes)]
        return Flow(self.world, self._note, sources, horizon, self._zeros)

    def _source(self, process: Instance) -> RateSource:
        operator = self.compiled.grounded[process.lifted.schema, process.binding]
        return RateSource(Cause(None, process.step, "process"), operator)

    def _inspect(self, flow: Flow, length: Real, until: Real, broken: list[Holder]) -> Flaws:
        """Judge the open interval up to `until`, through which no condition changes."""
        if not (broken or self._trajectory):
            return
        already = self._concurrency.invariants.broken()
        flaws = self._concurrency.breaches([holder for holder in broken if holder in already])
        self._observe(Span(self._now, self._now), self._latest)
        wait = midway(self._now, length)
        self._note_causes(flow)
        with flow.showing({f: simplified(value) for f, value in flow.after(wait).items()}):
            then = show_number(plain(self._now + wait))
            reason = f"its invariant fails from then on; at time {then} it needs"
            flaws += self._concurrency.breaches([h for h in broken if h not in already], reason)
            self._observe(Span(self._now, until, opens=True), self._latest)
        if flaws:
            yield flaws

    def _advance(self, flow: Flow, length: Real, until: Real) -> None:
        values = self.world.values
        flow.put({f: simplified(values[f]) for f in self._moving if f not in flow.curves})
        self._note_causes(flow)
        if self.trace is not None:
            if [*self._unrecorded] != [*flow.writes]:
                self._record()
            self._unrecorded = flow.writes
            self.trace.pieces += flow.pieces(self._now, length)
        after = flow.after(length)
        # While a fluent goes on moving, its tie to an inexact time is worth more than its value.
        is_exact = isinstance(until, int | Fraction)
        flow.put({f: simplified(value) for f, value in after.items()} if is_exact else after)
        self._now, self._moving = until, dict.fromkeys(after)
        self._fired.clear()

    def _note_causes(self, flow: Flow) -> None:
        for cause, fluents in flow.writes.items():
            for fluent in fluents:
                self._history.note_fluent(cause, fluent)
        self._latest = [*flow.writes] or self._latest

    def _record(self) -> None:
        """Give the trace the state that continuous change has led to."""
        if self.trace is not None and self._unrecorded:
            causes = tuple(cause._replace(time=plain(self._now)) for cause in self._unrecorded)
            moved = [("assign", f, 0) for fluents in self._unrecorded.values() for f in fluents]
            self.trace.add(causes, Change(assignments=moved), self.world)
            self._unrecorded = {}

    def _apply(self, sources: Sequence[Event | Cause], changes: Sequence[Change]) -> None:
        self._observe(Span(self._now, self._now, passing=True), self._latest)
        super()._apply(sources, changes)
        self._latest = sources

    def _note(self, facts: Sequence[Fact]) -> None:
        super()._note(facts)
        self._events.note(facts)
        self._processes.note(facts)

    def _goal_flaws(self, reason: str) -> list[Flaw]:
        return [*map(self._with_time, super()._goal_flaws(reason))]

    def _breach(self, breach: Breach, sources: Sequence[Event | Cause]) -> Flaw:
        return self._with_time(super()._breach(breach, sources))

    def _with_time(self, flaw: Flaw) -> Flaw:
        return replace(flaw, time=plain(self._now)) if flaw.time is None else flaw


_TIMELESS = (
    "unreadable",
    "unknown-action",
    "wrong-arity",
    "unknown-object",
    "wrong-type",
    "timing",
    "mutex",
)


def _instantaneous(change: Change) -> Change:
    """With the present value of each right-hand side that was read from curves."""
    assignments = []
    for operator, fluent, given in change.assignments:
        if (value := given.at(0) if isinstance(given, Curve) else given) is None:
            raise EffectError(f"cannot {operator} {write_fact(fluent)} by a quotient of zero")
        assignments.append((operator, fluent, value))
    return replace(change, assignments=assignments)
