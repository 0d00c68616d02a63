"""A task and a plan to a verdict."""

from fractions import Fraction
from itertools import chain, islice
from operator import attrgetter

from soundplan.pddl.errors import Diagnostic, InputError, LimitError
from soundplan.pddl.formulas import TOTAL_TIME
from soundplan.pddl.numbers import Number, exact
from soundplan.pddl.plans import Plan, PlanLike, Step, read_plan, times_rise, untimed, waits_until
from soundplan.pddl.task import Task
from soundplan.semantics.compiled import CompiledTask, compile_for_plan, compile_task
from soundplan.semantics.flaws import Flaw, plain
from soundplan.semantics.intervals import enclose
from soundplan.semantics.world import EffectError, State, World
from soundplan.verifier.simulation import Simulation
from soundplan.verifier.time import timeline
from soundplan.verifier.time.timeline import Tolerance
from soundplan.verifier.verdict import Verdict

TOLERANCE = Fraction(1, 1000)
_USUAL = Tolerance(TOLERANCE, TOLERANCE)
MOST_FLAWS = 1000
_LONG_PLAN = 1000  # steps, of which many are then likely to be the same
_time = attrgetter("time")


def validate(
    task: Task,
    plan: PlanLike,
    *,
    all_flaws: bool = False,
    states: bool = False,
    tolerance: Number | float | Tolerance = TOLERANCE,
    in_order: bool = False,
) -> Verdict:
    """Judge a plan: the text of a plan file, or a sequence of steps.

    With `all_flaws`, a faulty step is taken as if it were allowed and judging goes on. With
    `states`, the verdict keeps every state. With `in_order`, steps at one time are taken one after
    another. Only input past a limit raises `InputError`, as does a PDDL+ plan whose events never
    end or that is too close to call.
    """
    margins = _USUAL if tolerance is TOLERANCE else _margins(tolerance)
    margins = margins._replace(in_order=True) if in_order else margins
    try:
        return _judge(compile_for_plan(task), plan, all_flaws, states, margins)
    except RecursionError:
        message = (
            "past the nesting depth limit: rules and quantifiers build on each other too deeply"
        )
        raise LimitError(Diagnostic(message)) from None


def failing_state(task: Task, plan: PlanLike) -> State | None:
    """The state in which a plan's first flaw arises; None if the plan is valid.

    That is the state before a step that cannot be taken, and the last one for an unmet goal.
    """
    compiled = compile_task(task)
    steps, is_timed, _ = _timing(compiled, read_plan(plan, task), _USUAL)
    simulation = _simulation(compiled, plan, steps, is_timed, _USUAL)
    flaws = simulation.flaws()
    if not next(flaws, None):
        return None
    values = [(fluent, plain(value)) for fluent, value in simulation.world.values.items()]
    return State(
        frozenset(simulation.world.facts), frozenset(v for v in values if v[1] is not None)
    )


def _margins(tolerance: Number | float | Tolerance) -> Tolerance:
    if isinstance(tolerance, Tolerance):
        return tolerance
    if not 0 <= tolerance < float("inf"):
        raise InputError("the tolerance must be a number, 0 or more")
    return Tolerance(exact(tolerance), exact(tolerance))


def _simulation(
    compiled: CompiledTask,
    given: PlanLike,
    plan: Plan,
    is_timed: bool,
    tolerance: Tolerance,
    record: bool = False,
) -> Simulation:
    if not is_timed:
        return Simulation(compiled, timeline.sequential(plan), record=record)
    line = timeline.timed(compiled, plan, tolerance, waits_until(given))
    if not compiled.domain.hybrid:
        return Simulation(compiled, line, tolerance, record)
    from soundplan.verifier.hybrid.stepper import Stepper  # other tasks start sooner without

    return Stepper(compiled, line, tolerance, record)


def _timing(compiled: CompiledTask, plan: Plan, tolerance: Tolerance) -> tuple[Plan, bool, bool]:
    """The plan, whether it is timed, and whether its numbers rise like those of a list."""
    is_timed, rising = compiled.temporal, False
    if not is_timed and {*map(_time, plan)} != _NO_TIMES:
        # Rising numbers only count the steps, unless a constraint asks when each is taken.
        rising = times_rise(plan)
        are_times = tolerance.always_times and None not in map(_time, plan)
        is_timed = bool(plan) and (not rising or compiled.has_deadlines or are_times)
        if not is_timed:
            plan = untimed(plan)
    return plan, is_timed, rising


def _judge(
    compiled: CompiledTask, given: PlanLike, all_flaws: bool, states: bool, tolerance: Tolerance
) -> Verdict:
    plan, is_timed, rising = _timing(compiled, read_plan(given, compiled.task), tolerance)

    def simulate() -> Verdict:
        simulation = _simulation(compiled, given, plan, is_timed, tolerance, states)
        found = simulation.flaws()
        flaws: list[Flaw] = []
        try:
            flaws += islice(
                chain.from_iterable(found if all_flaws else islice(found, 1)), MOST_FLAWS
            )
        except LimitError:
            if not (flaws := flaws + simulation.breaches):  # one flaw decides, whatever follows
                raise
        value, steps = None, len(plan) - len(simulation.timeline.printed_events)
        if not flaws:
            length = {TOTAL_TIME: len(plan)} if rising else {}
            simulation.world.measures = simulation.measures() | length
            value = _value(compiled, simulation.world, steps)
        return Verdict(steps, flaws, value, simulation.trace or ())

    def explain() -> tuple[Flaw, ...]:
        try:
            return simulate().flaws
        except (LimitError, RecursionError):
            return (Flaw("unexplained", "the plan is invalid, and the reason is past a limit"),)

    if is_timed or states or not compiled.plain:
        return simulate()
    try:
        world = _run(compiled, plan)
    except LimitError:
        return simulate()  # which meets the same limit, and says at which step
    if world:
        if compiled.metric:
            world.measures[TOTAL_TIME] = len(plan)
        return Verdict(len(plan), (), _value(compiled, world, len(plan)))
    return Verdict(len(plan), explain)


def _run(compiled: CompiledTask, plan: Plan) -> World | None:
    """The world after a valid plan. It keeps no records, which is what makes it fast."""
    world = World(compiled.initial, compiled.static)
    world.inexact = enclose
    take = _take_once if compiled.once and len(plan) < _LONG_PLAN else _take
    try:
        return world if take(compiled, plan, world) and compiled.goal.allowed(world) else None
    except EffectError:
        return None


def _take(compiled: CompiledTask, plan: Plan, world: World) -> bool:
    facts = world.facts
    for operator in map(compiled.operators.__getitem__, plan):
        if operator.is_strips and operator.needs <= facts:  # the next case, less three calls
            facts -= operator.fixed.deletes
            facts |= operator.fixed.adds
        elif operator.allowed(world):
            world.apply(operator.change(world))
        else:
            return False
    return True


def _take_once(compiled: CompiledTask, plan: Plan, world: World) -> bool:
    """Operators pay only for steps that come again."""
    for step in plan:
        schema = compiled.schema_of(step)
        if not (schema and isinstance(step, Step) and schema.take(world, step.arguments)):
            return False
    return True


def _value(compiled: CompiledTask, world: World, steps: int) -> Number | None:
    if compiled.metric is None:
        return steps
    value = compiled.metric(world, [])
    return exact(value) if isinstance(value, int | Fraction) else plain(value)


_NO_TIMES = {None}
