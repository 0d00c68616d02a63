"""A plan as a graph, and how fast it can run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, Generic, NamedTuple, cast

from soundplan.execution.clocks import SimulatedClock
from soundplan.execution.executor import check_limits, execute
from soundplan.execution.graph import Graph, T, Time, of_durations
from soundplan.execution.ordering import orderings
from soundplan.pddl.errors import InputError
from soundplan.pddl.numbers import approximate, exact
from soundplan.pddl.plans import Plan, PlanLike, Step, read_plan, times_rise, untimed
from soundplan.pddl.task import Task
from soundplan.semantics.compiled import compile_task
from soundplan.verifier import Flaw, validate
from soundplan.wording import counted, did_you_mean, quote

Durations = Mapping[str, Time] | Mapping[int, Time] | Mapping[str | int, Time]


class Slot(NamedTuple):
    step: int
    worker: int
    start: Time
    end: Time


@dataclass(frozen=True)
class Schedule(Generic[T]):
    """The executor's timetable for `graph`, if each step takes its expected time.

    Without a number of `workers`, there are as many as can be used.
    """

    graph: Graph[T]
    workers: int | None = None

    def __post_init__(self) -> None:
        if self.workers is not None:
            check_limits(self.workers, None)

    @cached_property
    def slots(self) -> tuple[Slot, ...]:
        waits, clock = of_durations(self.graph), SimulatedClock()
        run = execute(waits, clock.sleep, workers=self.workers or len(waits.steps) + 1, clock=clock)
        return tuple(Slot(r.number, r.worker or 0, r.start or 0, r.end or 0) for r in run.records)

    @property
    def makespan(self) -> Time:
        return max((slot.end for slot in self.slots), default=0)

    def to_json(self) -> dict[str, Any]:
        graph = self.graph
        return {
            "edges": [list(edge) for edge in graph.edges],
            "work": plain(graph.work),
            "critical_path": plain(graph.critical_path),
            "makespan": plain(self.makespan),
            "workers": self.workers,
            "critical_steps": list(graph.critical_steps),
            "steps": [
                {"step": n, "action": str(step), "worker": w, "start": plain(a), "end": plain(b)}
                | ({} if (at := getattr(step, "time", None)) is None else {"time": plain(at)})
                for step, (n, w, a, b) in zip(graph.steps, self.slots, strict=True)
            ],
        }


def schedule(
    task: Task, plan: PlanLike, *, workers: int | None = None, durations: Durations | None = None
) -> Schedule[Step]:
    """The graph of a valid sequential plan. Every topological order of it is a valid plan.

    `durations` is keyed by the name of an action or, taking precedence, the number of a step.
    Raises `InputError` if the plan is invalid or temporal.
    """
    steps = valid_sequence(task, plan)
    if isinstance(steps, Flaw):
        raise InputError(f"the plan is not valid: {steps}")
    return schedule_of(task, steps, workers, durations)


def schedule_of(
    task: Task, steps: Sequence[Step], workers: int | None, durations: Durations | None
) -> Schedule[Step]:
    """`schedule`, for steps that are known to be a valid plan."""
    times = _durations(task, steps, durations or {})
    return Schedule(Graph(steps, orderings(task, steps), times), workers)


def sequential(task: Task, plan: PlanLike) -> Plan:
    """The steps of `plan`, unless they say when each is taken."""
    if task.temporal:
        raise InputError(
            "the task has durative actions or timed literals, so its plans already say when each "
            "step starts; only a sequential plan can be scheduled"
        )
    steps = read_plan(plan, task)
    if not times_rise(steps):
        raise InputError(
            "the plan has equal or falling times, so it already says when each step starts; "
            "list its steps in order, without the times"
        )
    return steps


def valid_sequence(task: Task, plan: PlanLike) -> tuple[Step, ...] | Flaw:
    """The steps of a valid sequential plan, or else its first flaw."""
    steps = sequential(task, plan)
    verdict = validate(task, steps)
    return unnumbered(task, steps) if verdict else verdict.flaws[0]


def unnumbered(task: Task, valid: Plan) -> tuple[Step, ...]:
    """Rising times only count the steps, unless a constraint asks when each is taken."""
    return cast(tuple[Step, ...], valid if compile_task(task).has_deadlines else untimed(valid))


def plain(time: Time) -> float:
    """A time as JSON and people write it."""
    return approximate(time) if isinstance(time, Fraction) else time


def _durations(task: Task, steps: Sequence[Step], given: Durations) -> list[Time]:
    actions = task.domain.actions_by_name
    times: dict[str | int, Time] = {}
    for key, time in given.items():
        if isinstance(key, str) and (key := key.lower()) not in actions:
            hint = did_you_mean(key, actions)
            raise InputError(f"a duration is given for {quote(key)}, which is no action{hint}")
        if not isinstance(key, str) and not 1 <= key <= len(steps):
            size = counted(len(steps), "step")
            raise InputError(f"a duration is given for step {key}, but the plan has {size}")
        if not 0 <= time < 1e100:  # so that their sum fits in a float
            raise InputError(f"the duration of {key} must be 0 or more, and under 1e100")
        times[key] = exact(time)  # so that steps which end together are seen to
    return [times.get(n, times.get(step.name, 1)) for n, step in enumerate(steps, 1)]
