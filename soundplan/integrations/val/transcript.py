"""What `Validate` prints of each plan, and of all of them at the end."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from soundplan.integrations.val.advice import advice, number, reason, subject
from soundplan.pddl.formulas import TOTAL_TIME
from soundplan.pddl.numbers import Number
from soundplan.pddl.plans import Step, read_plan
from soundplan.pddl.task import Metric, Task
from soundplan.pddl.writer import write_fact
from soundplan.verifier import Flaw, Verdict, validate
from soundplan.verifier.time.timeline import Tolerance, time_of, with_timing
from soundplan.verifier.trace import Trace

_AT_THE_END = ("goal", "constraint")
_MALFORMED = ("unreadable", "unknown-action", "wrong-type", "timing")


@dataclass(frozen=True)
class Flags:
    verbose: bool
    tolerance: Number
    silent: bool
    values_only: bool
    go_on: bool
    error_report: bool
    makespan: bool
    length: bool


class ValOutput:
    def __init__(self, task: Task, flags: Flags) -> None:
        if flags.makespan:
            metric = Metric("minimize", TOTAL_TIME)
            task = replace(task, problem=replace(task.problem, metric=metric))
        self._task, self._flags = task, flags
        self._passed: defaultdict[tuple[Number | None, ...], list[str]] = defaultdict(list)
        self.failed: list[str] = []
        self.has_unknown_action = False

    def of_plan(self, name: str, text: str) -> list[str]:
        """Raises `InputError` for a plan past a limit."""
        flags = self._flags
        verdict = validate(
            self._task,
            text,
            all_flaws=flags.go_on or flags.error_report,
            states=flags.verbose,
            tolerance=Tolerance(flags.tolerance, Fraction(flags.tolerance, 10), always_times=True),
        )
        if not verdict:
            plan = read_plan(text, self._task)
            flaws = [with_timing(flaw, plan) for flaw in verdict.flaws]
            verdict = Verdict(verdict.steps, flaws, None, verdict.states)
            self.has_unknown_action |= any(flaw.kind == "unknown-action" for flaw in verdict.flaws)
            return self.of_failure(name, [*self._course(text, verdict), *self._failure(verdict)])
        values = (verdict.steps,) * (flags.length and bool(self._task.problem.metric))
        self._passed[scores := (*values, verdict.value)].append(name)
        if flags.values_only or flags.silent:
            return [_spaced(scores)] * flags.values_only
        return [
            f"Checking plan: {name}",
            *self._course(text, verdict),
            "Plan executed successfully - checking goal",
            "Plan valid",
            f"Final value: {_spaced(scores)}",
        ]

    def of_failure(self, name: str, lines: list[str]) -> list[str]:
        self.failed.append(name)
        if self._flags.values_only:
            return ["failed"]
        return [f"Checking plan: {name}"] * (not self._flags.silent) + lines

    def summary(self) -> Iterator[str]:
        """The valid plans, best first, and then the others."""
        flags, metric = self._flags, self._task.problem.metric
        if flags.values_only:
            return
        if self._passed and not flags.silent:
            yield from ("", "Successful plans:")
            sign = -1 if metric and metric.direction == "maximize" else 1
            for scores in sorted(self._passed, key=lambda s: _rank(s, sign)):
                yield f"Value: {number(scores[0])}"
                for place, name in enumerate(self._passed[scores]):
                    yield f"{'' if place else ' '}{name} {_spaced(scores)}"
                yield ""
        if self.failed:
            yield from ("", "", "Failed plans:", f" {' '.join(self.failed)} ")

    def _course(self, text: str, verdict: Verdict) -> Iterator[str]:
        """With -v: the plan, and what each happening changes."""
        if not isinstance(verdict.states, Trace):
            return
        plan = read_plan(text, self._task)
        yield from ("Plan to validate:", "", f"Plan size: {len(plan)}")
        for place, step in enumerate(plan, 1):
            shown = str(step) if isinstance(step, Step) else "(?)"
            yield from (f"{number(place if step.time is None else step.time)}:", shown, " ")
        yield from ("", "Plan Validation details", "-" * 23)
        first, *differences = verdict.states.differences
        values = dict(first.values)
        for place, (causes, deletes, adds, changed) in enumerate(differences, 1):
            yield from ("", _happening(place if causes[0].time is None else causes[0].time))
            yield from (f"EVENT triggered: {c.action}" for c in causes if c.moment == "event")
            yield from (f"Deleting {write_fact(fact)}" for fact in sorted(deletes))
            yield from (f"Adding {write_fact(fact)}" for fact in sorted(adds))
            for fluent, value in sorted(changed):
                old, values[fluent] = number(values.get(fluent)), value
                yield f"Updating {write_fact(fluent)} ({old}) by {number(value)} assignment"
        # Editors mark the step whose time is in the last such line.
        if verdict.flaws and not (self._flags.go_on or self._flags.error_report):
            time = _failing_time(verdict.flaws[0], verdict.states)
            if time is not None and not (differences and time == causes[0].time):
                yield from ("", _happening(time))

    def _failure(self, verdict: Verdict) -> Iterator[str]:
        flags, flaws = self._flags, verdict.flaws
        of_steps = [flaw for flaw in flaws if flaw.kind not in _AT_THE_END]
        if flags.verbose:
            for flaw in flaws:
                yield from _detail(flaw)
        if flaws[0].kind in _MALFORMED:
            yield "Bad plan description!"
        elif not of_steps:
            yield from ["Plan executed successfully - checking goal"] * (not flags.silent)
            yield from ("Goal not satisfied", "Plan invalid")
        elif flags.go_on or flags.error_report:
            yield from ("", "Plan failed to execute - checking goal")
            yield from ("", "Goal not satisfied") if len(of_steps) < len(flaws) else ()
        else:
            yield from ("", "Plan failed to execute")
        if flags.verbose or flags.error_report:
            yield from ("", "Plan Repair Advice:")
            for flaw in flaws:
                yield from ("", *advice(flaw))


def _detail(flaw: Flaw) -> Iterator[str]:
    if flaw.kind == "mutex":
        yield f"Mutex violation: {reason(flaw)}"
        return
    if flaw.kind == "wrong-type":
        yield f"Type problem in action {flaw.action}"
    elif flaw.action and flaw.kind not in _MALFORMED:
        yield from ("", "Plan failed because of unsatisfied precondition in:", subject(flaw))
    yield f"Reason: {reason(flaw)}"


def _failing_time(flaw: Flaw, trace: Trace) -> Number | None:
    if flaw.kind in _AT_THE_END + _MALFORMED:
        return None
    if (time := time_of(flaw)) is not None or not flaw.action:
        return time
    has_begun = any(cause.step == flaw.step for one in trace.differences for cause in one.causes)
    return (flaw.action.time or 0) + (flaw.action.duration or 0) * has_begun


def _happening(time: Number) -> str:
    return f"Checking next happening (time {number(time)})"


def _spaced(scores: Sequence[Number | None]) -> str:
    return "".join(f"{number(score)} " for score in scores)


def _rank(scores: Sequence[Number | None], sign: int) -> tuple[object, ...]:
    *length, value = scores
    return *length, value is None, sign * (value or 0)
