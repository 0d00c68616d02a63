"""The tools. Their docstrings and annotations are what a model is told of them."""

from typing import Annotated, Literal

from pydantic import Field
from typing_extensions import TypedDict  # before Python 3.12, pydantic refuses typing's own

from soundplan import planner
from soundplan.domains.catalogue import builtin_name, builtin_suite
from soundplan.domains.tasks import domain_source, problem_source, task_named
from soundplan.integrations.mcp.output import LIST_CHARACTERS, brief, fitting, report
from soundplan.pddl import InputError, Step, Task, check, read_plan
from soundplan.pddl.numbers import approximate
from soundplan.pddl.plans import untimed
from soundplan.pddl.writer import write_fact
from soundplan.planner.coverage import reason_of
from soundplan.prose import Answer, phrasing_of
from soundplan.questions.plan import PlanQuestion
from soundplan.verifier import Flaw, Verdict, applicable_steps, initial_state, successor, validate
from soundplan.verifier.flaws import show_number
from soundplan.wording import counted, did_you_mean, quote

MOST_SECONDS = 60
_NO_FILES = None  # as the root of paths

Domain = Annotated[str, Field(description="A domain's PDDL text, or a built-in name. Not a path.")]
Problem = Annotated[
    str, Field(description="A problem's PDDL text, or the name of one of the built-in domain's.")
]
Steps = Annotated[
    str | list[str],
    Field(
        description="Steps written (action object ...), one to a line or list item. "
        "A durative step is written 0.5: (action object ...) [2]."
    ),
]


class Fault(TypedDict):
    kind: str
    step: int | None
    message: str


class Checked(TypedDict):
    ok: bool
    errors: int
    warnings: int
    findings: list[str]


class Judged(TypedDict):
    valid: bool
    steps: int
    value: int | float | None
    flaws: list[Fault]
    flaws_left_out: int


class LegalActions(TypedDict):
    steps_taken: int
    flaws: list[Fault]
    solved: bool
    actions: list[str]
    actions_left_out: int
    state: list[str]
    state_left_out: int


class Found(TypedDict):
    status: Literal["solved", "unsolvable", "gave-up"]
    plan: list[str] | None
    value: int | float | None
    reason: str


class Builtin(TypedDict):
    domain: str
    problem: str | None
    problems: list[str]


def check_pddl(domain: Domain, problem: Problem = "") -> Checked:
    """Report what is wrong with a PDDL domain, alone or with a problem.

    Each finding has its line, its column and the text there. Errors come first, and `ok` means
    that there are none.
    """
    first = domain_source(domain, _NO_FILES)
    found = check(first, [problem_source(domain, problem, _NO_FILES)] if problem.strip() else [])
    errors = [finding for finding in found if finding.severity == "error"]
    warnings = [finding for finding in found if finding.severity != "error"]
    findings = fitting(map(report, errors + warnings))
    return Checked(ok=not errors, errors=len(errors), warnings=len(warnings), findings=findings)


def validate_plan(domain: Domain, problem: Problem, plan: Steps, all_flaws: bool = False) -> Judged:
    """Judge a plan. If it is invalid, each flaw names the step, counted from 1, and why it fails.

    `value` is the metric of a valid plan, or else its number of steps. With `all_flaws`, a faulty
    step is taken as if it were allowed and judging goes on.
    """
    task, answer = task_named(domain, problem, _NO_FILES), Answer(read_plan(_text(plan)))
    verdict = PlanQuestion(task, phrasing_of(task)).judge(answer, all_flaws=all_flaws).verdict
    flaws = fitting(map(_fault, verdict.flaws))
    return Judged(
        valid=verdict.valid,
        steps=verdict.steps,
        value=_value(verdict),
        flaws=flaws,
        flaws_left_out=len(verdict.flaws) - len(flaws),
    )


def legal_actions(
    domain: Domain,
    problem: Problem,
    prefix: Steps = "",
    action: Annotated[str, Field(description="List only the steps of this action.")] = "",
    skip: Annotated[int, Field(ge=0, description="Leave out this many, to see later ones.")] = 0,
) -> LegalActions:
    """List the steps whose preconditions hold after the first steps of a plan, and that state.

    If a step of `prefix` fails, `flaws` says why, and the rest is about the state just before it.
    `solved` means that `prefix` is a valid plan already. Not for durative actions.
    """
    task = task_named(domain, problem, _NO_FILES)
    state, only = initial_state(task), _action(task, action)
    steps = untimed(read_plan(_text(prefix)))
    verdict = validate(task, steps)
    taken = min((flaw.step - 1 for flaw in verdict.flaws if flaw.step), default=len(steps))
    for step in steps[:taken]:
        assert isinstance(step, Step), "an unreadable step is a flaw"
        state = successor(task, state, step)
    legal = [step for step in applicable_steps(task, state) if only in ("", step.name)][skip:]
    facts = [f"(= {write_fact(f)} {show_number(value)})" for f, value in sorted(state.values)]
    # What steps can change comes first, as the end of a long list is left out.
    by_interest = sorted(state.facts, key=lambda fact: (fact[0] in task.domain.static, fact))
    facts += map(write_fact, by_interest)
    actions, shown = fitting(map(str, legal)), fitting(facts)
    return LegalActions(
        steps_taken=taken,
        flaws=fitting(_fault(flaw) for flaw in verdict.flaws if flaw.step or flaw.other),
        solved=verdict.valid,
        actions=actions,
        actions_left_out=len(legal) - len(actions),
        state=shown,
        state_left_out=len(facts) - len(shown),
    )


def find_plan(
    domain: Domain,
    problem: Problem,
    optimal: Annotated[bool, Field(description="Find a plan of least cost. Slower.")] = False,
    seconds: Annotated[float, Field(gt=0, le=MOST_SECONDS, description="When to give up.")] = 10,
) -> Found:
    """Search for a plan with a classical planner. A plan that it gives has been validated.

    "unsolvable" is a proof that there is no plan; "gave-up" says nothing about the problem.
    Not for durative actions or trajectory constraints.
    """
    task = task_named(domain, problem, _NO_FILES)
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
            f"the plan has {counted(len(result.plan), 'step')}, which is past the output limit of "
            f"{LIST_CHARACTERS:,} characters; split the goal, or run `soundplan plan`"
        )
        return Found(status="solved", plan=None, value=value, reason=reason)
    return Found(status="solved", plan=lines, value=value, reason="")


def show_builtin(domain: str, problem: str = "") -> Builtin:
    """Give the PDDL of a built-in domain, the names of its problems, and the PDDL of one."""
    suite = builtin_suite(builtin_name(domain))
    name = problem.strip()
    text = problem_source(domain, name, _NO_FILES).text if name and "(" not in name else None
    return Builtin(domain=suite.domain.text, problem=text, problems=[*suite.problems])


TOOLS = (check_pddl, validate_plan, legal_actions, find_plan, show_builtin)


def _text(steps: str | list[str]) -> str:
    """As one text, to which the limits of a plan file apply."""
    return steps if isinstance(steps, str) else "\n".join(steps)


def _action(task: Task, given: str) -> str:
    name, known = given.strip().lower(), task.domain.actions_by_name
    if name and name not in known:
        raise InputError(f"no action is named {quote(name)}{did_you_mean(name, known)}")
    return name


def _fault(flaw: Flaw) -> Fault:
    return Fault(kind=flaw.kind, step=flaw.step, message=brief(flaw.message))


def _value(verdict: Verdict) -> int | float | None:
    return None if verdict.value is None else approximate(verdict.value)
