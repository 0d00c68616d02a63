"""Running a plan in a world that may not do as the domain says."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from soundplan.execution.awaiting import awaited
from soundplan.execution.clocks import SimulatedClock
from soundplan.execution.environment import Environment, Irreversible, irreversibility_test
from soundplan.execution.executor import check_limits, execute
from soundplan.execution.graph import Graph, Time
from soundplan.execution.observations import TypeOf, admitted
from soundplan.execution.ordering import chain, orderings
from soundplan.execution.policies import Policy
from soundplan.execution.records import Execution, Interrupted, Record
from soundplan.execution.scheduling import valid_sequence
from soundplan.pddl.errors import InputError
from soundplan.pddl.features import has_hard_constraints
from soundplan.pddl.formulas import TOTAL_COST
from soundplan.pddl.plans import PlanLike, Step
from soundplan.pddl.task import Task
from soundplan.planner import find_plan
from soundplan.verifier import Flaw, State, initial_state, is_goal, restart, successor
from soundplan.wording import counted

Outcome = Literal[
    "reached", "missed", "no-plan", "refused", "timed-out", "budget", "error", "interrupted"
]
Planner = Callable[[Task], Any]
"""Gives a plan, None, or a result with a `plan`, as `find_plan` and `solve` do."""


@dataclass(frozen=True, slots=True)
class Replan:
    """One call of the planner, other than for the first plan."""

    after: int  # how many steps had run
    reason: str
    plan: tuple[Step, ...] | None  # None unless it gave a valid one


@dataclass(frozen=True, slots=True)
class Episode:
    """The outcome is "reached" only if the goal holds in the last observation, `state`."""

    outcome: Outcome
    reason: str
    runs: tuple[Execution[Step], ...]  # one for each stretch between observations
    checks: int  # the observations after the first
    replans: tuple[Replan, ...]
    state: State | None
    error: Exception | None = None
    new_objects: tuple[str, ...] = ()  # that were observed, and that the task did not have

    @property
    def records(self) -> tuple[Record[Step], ...]:
        """The records of the steps that ran."""
        return tuple(record for run in self.runs for record in run.records if record.ran)

    def __bool__(self) -> bool:
        return self.outcome == "reached"


def pursue(
    task: Task,
    environment: Environment[State, Step],
    *,
    plan: PlanLike | None = None,
    planner: Planner = find_plan,
    policy: Policy = Policy.event_triggered(),  # noqa: B008 - it is frozen
    irreversible: Irreversible = (),
    confirm: Callable[[Step], bool] | None = None,
    max_replans: int = 10,
    max_steps: int = 10_000,
    workers: int = 1,
    timeout: Time | None = None,
    clock: SimulatedClock | None = None,
    type_of: TypeOf | None = None,
) -> Episode:
    """Act until the goal is observed. Every plan is validated from an observed state first.

    `max_replans` does not count a receding horizon's replans of a plan that still works.
    Ctrl-C raises `Interrupted`, which holds the `Episode` so far.
    """
    check_limits(workers, timeout)
    expected = initial_state(task)  # which refuses a temporal task
    if has_hard_constraints(task):
        raise InputError(
            "the task has hard trajectory constraints, and observations cannot show that they "
            "held all along; only a task without them can be pursued"
        )
    is_marked = irreversibility_test(irreversible, task.domain.actions_by_name)

    def permit(step: Step) -> object:
        return not is_marked(step) or (confirm is not None and confirm(step))

    def run(graph: Graph[Step]) -> Execution[Step]:
        act = environment.act
        return execute(graph, act, workers=workers, timeout=timeout, permit=permit, clock=clock)

    def observe(known: Task) -> tuple[Task, State]:
        return admitted(known, awaited(environment.observe()), type_of)

    pursuit = _Pursuit(task, expected, observe, run, planner, policy, workers > 1)
    try:
        return pursuit.episode(*pursuit.finish(plan, max_replans, max_steps))
    except KeyboardInterrupt as interrupt:
        if isinstance(interrupt, Interrupted) and isinstance(interrupt.result, Execution):
            pursuit.runs.append(interrupt.result)
        raise Interrupted(pursuit.episode("interrupted", "the run was interrupted")) from None
    except Exception as error:
        if not pursuit.runs:  # no record would be lost
            raise
        return pursuit.episode("error", f"{type(error).__name__}: {error}", error)


@dataclass(slots=True)
class _Pursuit:
    task: Task  # from the last observation that was a surprise
    expected: State
    observe: Callable[[Task], tuple[Task, State]]
    run: Callable[[Graph[Step]], Execution[Step]]
    planner: Planner
    policy: Policy
    overlap: bool
    rest: tuple[Step, ...] = ()
    new_objects: tuple[str, ...] = ()
    observed: State | None = None
    checks: int = -1
    taken: int = 0
    runs: list[Execution[Step]] = field(default_factory=list)
    replans: list[Replan] = field(default_factory=list)
    planned_from: set[State] = field(default_factory=set)

    def episode(self, outcome: Outcome, reason: str, error: Exception | None = None) -> Episode:
        runs, replans = tuple(self.runs), tuple(self.replans)
        seen = max(self.checks, 0), replans, self.observed
        return Episode(outcome, reason, runs, *seen, error, self.new_objects)

    def finish(self, plan: PlanLike | None, repairs: int, most_steps: int) -> tuple[Outcome, str]:
        self._look()
        if plan is not None:
            flaw = self._adopt(plan)
        elif (flaw := self._adopt(())) and (flaw := self._plan()):
            return "no-plan", flaw
        allowed = counted(repairs, "replan")
        while True:
            if (flaw or not self.rest) and is_goal(self.task, self.expected):
                return "reached", ""
            if flaw:
                if self.policy.interval is None:
                    return "missed" if self.runs else "no-plan", flaw
                if (repairs := repairs - 1) < 0:
                    return "budget", f"the budget of {allowed} is spent, and {flaw}"
                if failure := self._replan(flaw):
                    return "no-plan", failure
            elif (
                self.policy.always_replans and self._place() not in self.planned_from and self.runs
            ):
                # A planner that leads back to an earlier state would do so for ever.
                self._replan("the horizon was reached")
            if self.taken >= most_steps:
                return "budget", f"the budget of {counted(most_steps, 'step')} is spent"
            failures = self._advance(
                min(self.policy.interval or most_steps, most_steps - self.taken)
            )
            # A step that is still running could undo whatever a new plan does.
            for status in ("timed-out", "refused"):
                if stop := next((r for r in failures if r.status == status), None):
                    return status, str(stop)
            flaw = self._adopt(self.rest) if self._look() or failures else ""
            if failures and (flaw or self.policy.interval is None):
                flaw = str(failures[0])

    def _look(self) -> bool:
        """Whether the world is not as expected."""
        known = self.task.objects
        self.task, self.observed = self.observe(self.task)
        self.new_objects += tuple(self.task.objects)[len(known) :]
        self.checks += 1
        if surprise := self.observed != self.expected:
            self.task = restart(self.task, self.observed)
            self.expected = initial_state(self.task)  # with a total-cost, if none is observed
        return surprise

    def _advance(self, count: int) -> list[Record[Step]]:
        """Run the next steps, and give those that went wrong."""
        steps = self.rest[:count]
        edges = orderings(self.task, steps, self.expected) if self.overlap else chain(len(steps))
        self.runs.append(run := self.run(Graph(steps, edges)))
        self.taken += len(run.ran)
        self.rest = (*(r.step for r in run.records if not r.ran), *self.rest[count:])
        for record in run.records:
            if record.status == "done":
                self.expected = successor(self.task, self.expected, record.step)
        return [record for record in run.records if record.status not in ("done", "skipped")]

    def _adopt(self, plan: PlanLike) -> str:
        """Follow `plan` from now on, or say why not."""
        steps = valid_sequence(restart(self.task, self.expected), plan)
        if isinstance(steps, Flaw):
            return f"the plan fails from the observed state: {steps}"
        self.rest = steps
        return ""

    def _plan(self) -> str:
        self.planned_from.add(self._place())
        answer = awaited(self.planner(restart(self.task, self.expected)))
        plan = getattr(answer, "plan", answer)
        if plan is None:
            reason = getattr(answer, "reason", "")
            return f"the planner found no plan{f': {reason}' if reason else ''}"
        return self._adopt(plan)

    def _replan(self, reason: str) -> str:
        self.replans.append(Replan(self.taken, reason, None))
        if not (failure := self._plan()):
            self.replans[-1] = Replan(self.taken, reason, self.rest)
        return failure

    def _place(self) -> State:
        """Where the world is, whatever it cost to get there."""
        facts, values = self.expected
        return State(facts, frozenset(item for item in values if item[0] != TOTAL_COST.fact))
