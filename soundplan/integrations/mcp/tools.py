"""The tools. Their docstrings and annotations are what a model is told of them."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Annotated, Any

from pydantic import Field

from soundplan import planner
from soundplan.authoring import CaseResults, compare, explain, lint, parse_cases, run_cases
from soundplan.authoring.comparing.inputs import OTHER, REFERENCE
from soundplan.authoring.linting import check_and_lint
from soundplan.domains.catalogue import builtin_name, builtin_suite
from soundplan.domains.tasks import problem_source
from soundplan.integrations.mcp.history import steps_after
from soundplan.integrations.mcp.inputs import Inputs
from soundplan.integrations.mcp.output import LIST_CHARACTERS, brief, fitting, report
from soundplan.integrations.mcp.shapes import (
    Builtin,
    Checked,
    Compared,
    Domain,
    Explained,
    Fault,
    Found,
    Judged,
    LegalActions,
    Linted,
    Problem,
    Seconds,
    Start,
    StepChecked,
    Steps,
    Tested,
)
from soundplan.integrations.mcp.states import read_state, write_values
from soundplan.pddl import InputError, Task, read_plan
from soundplan.pddl.numbers import approximate
from soundplan.pddl.reader.texts import checked_domain
from soundplan.pddl.writer import write_fact
from soundplan.planner.coverage import reason_of
from soundplan.planner.resources import Resources
from soundplan.prose import Answer, phrasing_of
from soundplan.questions.options import Options
from soundplan.questions.posing import question_of
from soundplan.semantics.compiled import compile_untimed
from soundplan.verifier import (
    Flaw,
    State,
    Verdict,
    applicable_steps,
    is_goal,
    restart,
    step_flaws,
    successor,
    validate,
)
from soundplan.verifier.trace import Trace
from soundplan.wording import counted, did_you_mean, quote, shorten


class Tools:
    def __init__(self, inputs: Inputs) -> None:
        self._inputs = inputs

    def __iter__(self) -> Iterator[Callable[..., Any]]:
        yield from (self.check_pddl, self.validate_plan, self.legal_actions)
        yield from (self.check_step, self.find_plan, self.compare)
        yield from (self.lint, self.test, self.explain, self.show_builtin)

    def check_pddl(self, domain: Domain, problem: Problem = "") -> Checked:
        """Report what is wrong with a PDDL domain, alone or with a problem.

        Each finding has its line, its column and the text there. Errors come first, and `ok` means
        that there are none.
        """
        problems = [self._inputs.problem(domain, problem)] if problem.strip() else []
        found = check_and_lint(self._inputs.domain(domain), problems)
        errors = [finding for finding in found if finding.severity == "error"]
        warnings = [finding for finding in found if finding.severity != "error"]
        findings = fitting(map(report, errors + warnings))
        return Checked(ok=not errors, errors=len(errors), warnings=len(warnings), findings=findings)

    def validate_plan(
        self, domain: Domain, problem: Problem, plan: Steps, all_flaws: bool = False
    ) -> Judged:
        """Judge a plan. Each flaw of an invalid one names the step, from 1, and why it fails.

        `value` is the metric of a valid plan, or else its number of steps. With `all_flaws`, a
        faulty step is taken as if it were allowed and judging goes on.
        """
        task = self._inputs.task(domain, problem)
        answer = Answer(read_plan(self._inputs.plan(plan)))
        question = question_of("plan", task, phrasing_of(task), Options())
        verdict = question.judge(answer, all_flaws=all_flaws).verdict
        flaws = fitting(map(_fault, verdict.flaws))
        return Judged(
            valid=verdict.valid,
            steps=verdict.steps,
            value=_value(verdict),
            flaws=flaws,
            flaws_left_out=len(verdict.flaws) - len(flaws),
        )

    def legal_actions(
        self,
        domain: Domain,
        problem: Problem,
        prefix: Steps = "",
        action: Annotated[str, Field(description="List only the steps of this action.")] = "",
        skip: Annotated[
            int, Field(ge=0, description="Leave out this many, to see later ones.")
        ] = 0,
        state: Start = None,
    ) -> LegalActions:
        """List the steps that can be taken after the first steps of a plan, and that state.

        If a step of `prefix` fails, `flaws` says why, and the rest is about the state before it.
        `solved` means that `prefix` is a valid plan already. Not for durative actions.
        """
        task = self._started(domain, problem, state)
        only = _action(task, action)
        verdict, taken, now = self._after(task, prefix)
        try:
            legal = applicable_steps(task, now)
        except InputError:  # a constraint needs the history, which only a prefix gives
            if state is not None:
                raise
            before = read_plan(self._inputs.plan(prefix), task)[:taken]
            legal = steps_after(task, before, now)
        legal = [step for step in legal if only in ("", step.name)][skip:]
        facts = write_values(now.values)
        # What steps can change comes first, as the end of a long list is left out.
        by_interest = sorted(now.facts, key=lambda fact: (fact[0] in task.domain.static, fact))
        facts += map(write_fact, by_interest)
        actions, shown = fitting(map(str, legal)), fitting(facts)
        return LegalActions(
            steps_taken=taken,
            flaws=fitting(map(_fault, _of_steps(verdict))),
            solved=verdict.valid,
            actions=actions,
            actions_left_out=len(legal) - len(actions),
            state=shown,
            state_left_out=len(facts) - len(shown),
        )

    def check_step(
        self,
        domain: Domain,
        problem: Problem,
        step: Annotated[str, Field(description="One step, written (action object ...).")],
        state: Start = None,
        prefix: Steps = "",
    ) -> StepChecked:
        """Say whether one step can be taken after `prefix`: if so what it changes, and if not why.

        If a step of `prefix` fails, `flaws` is about that step. `goal_holds` is about the state
        after `step`. Not for durative actions, or constraints other than always and at end.
        """
        task = self._started(domain, problem, state)
        verdict, _, before = self._after(task, prefix)
        if flaws := _of_steps(verdict) or step_flaws(task, before, step):
            faults = fitting(map(_fault, flaws))
            return StepChecked(
                allowed=False, flaws=faults, changes=[], changes_left_out=0, goal_holds=None
            )
        after = successor(task, before, step)
        changes = [f"(not {write_fact(fact)})" for fact in sorted(before.facts - after.facts)]
        changes += map(write_fact, sorted(after.facts - before.facts))
        changes += write_values(after.values - before.values)
        return StepChecked(
            allowed=True,
            flaws=[],
            changes=(shown := fitting(changes)),
            changes_left_out=len(changes) - len(shown),
            goal_holds=is_goal(task, after),
        )

    def find_plan(
        self,
        domain: Domain,
        problem: Problem,
        optimal: Annotated[bool, Field(description="Find a plan of least cost. Slower.")] = False,
        seconds: Seconds = 10,
    ) -> Found:
        """Search for a plan with a classical planner. A plan that it gives has been validated.

        "unsolvable" is a proof that there is no plan; "gave-up" says nothing about the problem.
        Not for durative actions or trajectory constraints.
        """
        task = self._inputs.task(domain, problem)
        try:
            result = planner.find_plan(task, optimal=optimal, seconds=seconds)
        except InputError as error:  # its advice is about a flag, which a model does not have
            reason = reason_of(error)
            return Found(status="gave-up", plan=None, value=None, reason=brief(reason))
        if result.plan is None:
            return Found(status=result.status, plan=None, value=None, reason=brief(result.reason))
        lines, value = fitting(map(str, result.plan)), _value(validate(task, result.plan))
        if len(lines) < len(result.plan):
            reason = (
                f"the plan has {counted(len(result.plan), 'step')}, past the output limit of "
                f"{LIST_CHARACTERS:,} characters; split the goal, or run `soundplan plan`"
            )
            return Found(status="solved", plan=None, value=value, reason=reason)
        return Found(status="solved", plan=lines, value=value, reason="")

    def compare(
        self,
        reference_domain: Domain,
        reference_problem: Problem,
        domain: Domain,
        problem: Problem,
        any_names: Annotated[
            bool, Field(description="Also look for a matching of actions, parameters and objects.")
        ] = False,
        seconds: Seconds = 10,
    ) -> Compared:
        """Prove that two tasks allow the same plans at the same cost, or show how they differ.

        Their predicates need have nothing in common. For "differs", `steps` is a witness in the
        reference's names. `kind` says that the other task "allows" or "forbids" its last step
        while the reference does not, or that they differ on the "goal" or the "cost" after it.
        "unknown" says nothing about the tasks. Not for durative actions or trajectory constraints.
        """
        reference = self._inputs.comparable(reference_domain, reference_problem, REFERENCE)
        task = self._inputs.comparable(domain, problem, OTHER)
        result = compare(reference, task, seconds=seconds, any_names=any_names)
        steps = fitting(result.steps or ())
        return Compared(
            verdict=result.verdict,
            reason=brief(result.reason),
            kind=result.kind,
            steps=None if result.steps is None else steps,
            steps_left_out=len(result.steps or ()) - len(steps),
            flaw=_fault(result.flaw) if result.flaw else None,
            matching=fitting(result.matching.changes()) if result.matching else [],
        )

    def lint(self, domain: Domain, problem: Problem = "") -> Linted:
        """Warn of likely slips in a domain that reads well, such as a forgotten delete.

        Each warning names the action and says what to look at; it may be a false alarm. A problem
        lets it find more.
        """
        found = lint(self._task_or_domain(domain, problem))
        shown = fitting(map(report, found))
        return Linted(warnings=shown, warnings_left_out=len(found) - len(shown))

    def test(
        self,
        domain: Domain,
        cases: Annotated[str, Field(description="A list of cases, as YAML or JSON text.")],
        seconds: Seconds = 10,
    ) -> Tested:
        """Run unit tests for a domain. `seconds` is for all the cases together.

        Each case has a `name` and a `problem`, given as to other tools, and one of three things.
        A `plan` with `expect`: valid, invalid, allowed (every step can be taken) or refused (all
        but the last). `expect` alone: solvable or unsolvable. `never`: a PDDL formula that no
        reachable state may meet. A case that cannot be decided does not pass.
        """
        source, clock = self._inputs.domain(domain), Resources(seconds)
        read = parse_cases(cases, find=partial(self._inputs.problem, domain))
        runs = [run_cases(source, [case], seconds=clock.seconds_left) for case in read]
        results = CaseResults(tuple(result for run in runs for result in run.cases))
        failures = [brief(str(result)) for result in results.cases if not result]
        return Tested(
            passed=bool(results),
            summary=results.summary,
            not_passed=(shown := fitting(failures)),
            not_passed_left_out=len(failures) - len(shown),
        )

    def explain(
        self,
        domain: Domain,
        problem: Problem = "",
        skip: Annotated[
            int, Field(ge=0, description="Leave out this many paragraphs, to see later ones.")
        ] = 0,
        seconds: Seconds = 10,
    ) -> Explained:
        """Say a domain's rules in plain English, for the user to check against what they meant.

        With a problem, it adds what is proved to hold always, and what can never happen.
        """
        text = explain(self._task_or_domain(domain, problem), seconds=seconds)
        rest = [shorten(part, LIST_CHARACTERS // 2) for part in text.split("\n\n")[skip:]]
        shown = fitting(rest)
        return Explained(paragraphs=shown, paragraphs_left_out=len(rest) - len(shown))

    def show_builtin(self, domain: str, problem: str = "") -> Builtin:
        """Give the PDDL of a built-in domain, the names of its problems, and the PDDL of one."""
        suite = builtin_suite(builtin_name(domain))
        name = problem.strip()
        text = problem_source(domain, name, None).text if name and "(" not in name else None
        return Builtin(domain=suite.domain.text, problem=text, problems=[*suite.problems])

    def _task_or_domain(self, domain: str, problem: str) -> Task:
        if problem.strip():
            return self._inputs.task(domain, problem)
        return checked_domain(self._inputs.domain(domain))

    def _started(self, domain: str, problem: str, state: list[str] | None) -> Task:
        task = self._inputs.task(domain, problem)
        compile_untimed(task)
        return task if state is None else restart(task, read_state(state))

    def _after(self, task: Task, prefix: str | list[str]) -> tuple[Verdict, int, State]:
        """The verdict on `prefix`, how many of its steps could be taken, and the state then."""
        verdict = validate(task, self._inputs.plan(prefix), states=True)
        assert isinstance(verdict.states, Trace), "they were asked for"
        taken = sum(len(difference.causes) for difference in verdict.states.differences)
        return verdict, taken, verdict.states[-1].state


def _of_steps(verdict: Verdict) -> list[Flaw]:
    """The flaws that no further step can mend."""
    return [flaw for flaw in verdict.flaws if flaw.step or flaw.other]


def _action(task: Task, given: str) -> str:
    name, known = given.strip().lower(), task.domain.actions_by_name
    if name and name not in known:
        raise InputError(f"no action is named {quote(name)}{did_you_mean(name, known)}")
    return name


def _fault(flaw: Flaw) -> Fault:
    return Fault(kind=flaw.kind, step=flaw.step, message=brief(flaw.message))


def _value(verdict: Verdict) -> int | float | None:
    return None if verdict.value is None else approximate(verdict.value)
