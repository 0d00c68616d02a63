"""The `PlanValidator` engine."""

import math
from typing import Any

from unified_planning.engines import (
    Engine,
    FailedValidationReason,
    LogLevel,
    LogMessage,
    ValidationResult,
    ValidationResultStatus,
)
from unified_planning.engines.mixins import PlanValidatorMixin
from unified_planning.environment import get_environment
from unified_planning.plans import PlanKind

from soundplan.integrations.unified_planning.kinds import supported_kind
from soundplan.integrations.unified_planning.plans import PLAN_KINDS, ForeignStep, entries, to_plan
from soundplan.integrations.unified_planning.problems import to_task
from soundplan.integrations.unified_planning.timing import broken_settings, collisions
from soundplan.pddl import InputError, Step, Task
from soundplan.verifier import Flaw, Verdict, validate

NAME = "soundplan"


def register(environment: Any = None) -> None:
    """Lets `PlanValidator(name="soundplan")` open the engine."""
    factory = get_environment(environment).factory
    if NAME not in factory.engines:
        factory.add_engine(NAME, __name__, Validator.__name__)


class Validator(Engine, PlanValidatorMixin):  # type: ignore[misc]
    """Answers UNKNOWN, with the reason in the log, wherever its verdict would not be exact."""

    def __init__(self) -> None:
        Engine.__init__(self)
        PlanValidatorMixin.__init__(self)
        self.error_on_failed_checks = False

    @property
    def name(self) -> str:
        return NAME

    @staticmethod
    def supported_kind() -> Any:
        return supported_kind()

    @staticmethod
    def supports(problem_kind: Any) -> bool:
        return bool(problem_kind <= supported_kind())

    @staticmethod
    def supports_plan(plan_kind: Any) -> bool:
        return plan_kind in PLAN_KINDS

    def _validate(self, problem: Any, plan: Any) -> Any:
        try:
            return _judge(problem, plan)
        except ForeignStep as error:
            return _inapplicable(str(error), error.instance)
        except InputError as error:
            return _unknown(str(error))
        except RecursionError:
            return _unknown("an expression is nested too deeply")


def _judge(problem: Any, plan: Any) -> Any:
    task, steps = to_task(problem), to_plan(problem, plan)
    timed = plan.kind is PlanKind.TIME_TRIGGERED_PLAN
    # Times are exact there: nothing is rounded, and any gap keeps two events apart.
    verdict = validate(task, steps, all_flaws=True, tolerance=0)
    flaws = verdict.flaws if timed else sorted(verdict.flaws, key=_step_number)
    clashes = list(collisions(problem, plan)) if timed else []
    for flaw in flaws:
        if flaw.conflict:
            return _unknown(f"{flaw}; unified-planning allows that if they are equal")
        if flaw.kind == "mutex":
            if any(clash.certain for clash in clashes):
                return _invalid(str(flaw), FailedValidationReason.MUTEX_CONFLICT)
            continue  # it may pass there, with the same state as here, so a later flaw decides
        if (number := _step_number(flaw)) == math.inf:
            return _invalid(str(flaw), FailedValidationReason.UNSATISFIED_GOALS)
        return _inapplicable(str(flaw), entries(plan)[int(number) - 1][1])
    if flaws:
        return _unknown(f"{flaws[0]}; PDDL forbids that, but unified-planning may allow it")
    if clashes:
        return _unknown(f"{clashes[0].reason}; PDDL allows that, but unified-planning may not")
    if timed and (reason := next(broken_settings(problem, plan), None)):
        return _unknown(reason)
    log = [LogMessage(LogLevel.WARNING, warning.message) for warning in task.warnings]
    values = _metric_values(problem, task, steps, verdict)
    return ValidationResult(ValidationResultStatus.VALID, NAME, log, values)


def _step_number(flaw: Flaw) -> float:
    """A broken constraint belongs to the step that broke it."""
    return flaw.step or flaw.other or math.inf


def _metric_values(
    problem: Any, task: Task, steps: tuple[Step, ...], verdict: Verdict
) -> dict[Any, Any] | None:
    if task.warnings or not problem.quality_metrics or verdict.value is None:
        return None
    metric, value = problem.quality_metrics[0], verdict.value
    if metric.is_minimize_makespan():  # unlike total-time, it waits for the last timed effect
        ends = [step.time + (step.duration or 0) for step in steps if step.time is not None]
        value = max([*ends, *(time for time, _ in task.problem.timed_literals)], default=value)
    return {metric: value}


def _unknown(message: str) -> Any:
    log = [LogMessage(LogLevel.WARNING, message)]
    return ValidationResult(ValidationResultStatus.UNKNOWN, NAME, log)


def _inapplicable(message: str, instance: Any) -> Any:
    return _invalid(message, FailedValidationReason.INAPPLICABLE_ACTION, instance)


def _invalid(message: str, reason: Any, instance: Any = None) -> Any:
    log = [LogMessage(LogLevel.INFO, message)]
    return ValidationResult(ValidationResultStatus.INVALID, NAME, log, None, reason, instance)
