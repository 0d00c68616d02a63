"""A domain and its cases to a result for each."""

import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal

from soundplan.authoring.comparing.judge import compare
from soundplan.authoring.testing.cases import Case, read_cases
from soundplan.pddl.errors import InputError, LimitError
from soundplan.pddl.features import timed_parts, unconstrained
from soundplan.pddl.formulas import TRUE, And, Fluent, Forall, Formula, Modal, Or, Update
from soundplan.pddl.plans import Plan, PlanLike
from soundplan.pddl.reader.data import make_task, text_or_file
from soundplan.pddl.reader.texts import checked_domain, read_task
from soundplan.pddl.source import PathLike, Source
from soundplan.pddl.task import Task, merge_declarations
from soundplan.pddl.trees import effect_leaves, quantified, walk
from soundplan.pddl.writer import write_fact
from soundplan.planner import find_plan
from soundplan.semantics.compiled import compile_task
from soundplan.verifier import Flaw, validate
from soundplan.verifier.explain.malformed import malformed
from soundplan.wording import counted

Status = Literal["passed", "failed", "undecided"]

# A misspelt step is refused by every domain, so it must not be what makes a case pass.
_MISSPELT = ("unknown-action", "wrong-arity", "unknown-object")
# No later step can mend a breach of one of these.
_LASTING = ("always", "hold-during", "at-most-once", "sometime-before")
_UNHEEDED = "the search does not heed trajectory constraints, and the steps that it found break one"


@dataclass(frozen=True, slots=True)
class CaseResult:
    """True only if the case passed. `steps` are those that were found and should not exist."""

    name: str
    line: int
    status: Status
    reason: str = ""
    steps: tuple[str, ...] | None = None
    flaw: Flaw | None = None

    def __bool__(self) -> bool:
        return self.status == "passed"

    def __str__(self) -> str:
        details = [*self.reason.splitlines(), *(f"  {step}" for step in self.steps or ())]
        return "\n  ".join([f"{self.status}: {self.name}", *details])

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "line": self.line,
            "status": self.status,
            "reason": self.reason,
            "steps": None if self.steps is None else list(self.steps),
            "flaw": self.flaw and self.flaw.to_json(),
        }


@dataclass(frozen=True, slots=True)
class CaseResults:
    """True only if every case passed. As text, it is those that did not, and the counts."""

    cases: tuple[CaseResult, ...]

    def __bool__(self) -> bool:
        return all(self.cases)

    def __str__(self) -> str:
        return "\n".join([*(str(case) for case in self.cases if not case), self.summary])

    @property
    def summary(self) -> str:
        counts = Counter(case.status for case in self.cases)
        undecided = f", {counts['undecided']} undecided" if counts["undecided"] else ""
        total = counted(len(self.cases), "case")
        return f"{total}: {counts['passed']} passed, {counts['failed']} failed{undecided}"

    def to_json(self) -> dict[str, Any]:
        return {"passed": bool(self), "cases": [case.to_json() for case in self.cases]}


def run_cases(
    domain: PathLike | Source,
    cases: PathLike | Iterable[Case],
    *,
    seconds: float | None = 60,
    lenient: bool = False,
) -> CaseResults:
    """Judge each case against `domain`, which is PDDL text or a path. Each search has `seconds`.

    Raises `InputError` only if the domain or the file of cases cannot be read.
    """
    if seconds is not None and not seconds >= 0:
        raise InputError("the time limit must be a number of seconds, 0 or more")
    source = text_or_file(domain).leniently(lenient)
    checked_domain(source)
    read = read_cases(cases) if isinstance(cases, str | os.PathLike) else cases
    return CaseResults(tuple(_Run(case, seconds).against(source) for case in read))


def assert_cases(
    domain: PathLike | Source,
    cases: PathLike | Iterable[Case],
    *,
    seconds: float | None = 60,
    lenient: bool = False,
) -> None:
    """For a test suite: raises `AssertionError`, with the reasons, unless every case passes."""
    __tracebackhide__ = True  # pytest then shows the caller's line
    if not (results := run_cases(domain, cases, seconds=seconds, lenient=lenient)):
        raise AssertionError(str(results))


@dataclass(frozen=True)
class _Run:
    case: Case
    seconds: float | None

    def against(self, domain: Source) -> CaseResult:
        try:
            return self._judge(read_task(domain, self.case.problem))
        except LimitError as error:
            return self._result("undecided", str(error))
        except InputError as error:
            return self._result("failed", f"the case does not fit the domain:\n{error}")

    def _judge(self, task: Task) -> CaseResult:
        expect = self.case.expect
        if expect in ("valid", "invalid", "allowed", "refused"):
            return self._replay(task, self.case.plan)
        goal = _formula(task, self.case.formula) if expect == "never" else task.problem.goal
        if task.temporal:
            return self._result("undecided", f"a task with {timed_parts(task)} cannot be searched")
        return self._solvable(task) if expect == "solvable" else self._unreachable(task, goal)

    def _replay(self, task: Task, plan: Plan) -> CaseResult:
        expect = self.case.expect
        if flaw := _misspelling(task, plan):
            return self._result("failed", f"the plan does not fit the task: {flaw}", flaw=flaw)
        if expect == "refused" and (flaw := _obstacle(task, plan[:-1])):
            return self._result("failed", f"a step before the last is refused: {flaw}", flaw=flaw)
        flaw = (_flaw if expect in ("valid", "invalid") else _obstacle)(task, plan)
        match expect, flaw:
            case "valid", Flaw():
                return self._result("failed", f"the plan is invalid: {flaw}", flaw=flaw)
            case "allowed", Flaw():
                return self._result("failed", f"a step is refused: {flaw}", flaw=flaw)
            case "invalid", None:
                return self._result("failed", "the plan is valid, and should not be")
            case "refused", None:
                last = f"step {len(plan)}, {plan[-1]}"
                return self._result("failed", f"{last}, is allowed, and should be refused")
        return self._result("passed", flaw=flaw)

    def _solvable(self, task: Task) -> CaseResult:
        found = find_plan(unconstrained(task), seconds=self.seconds)
        if found.status == "unsolvable":
            return self._result("failed", f"the problem has no plan: {found.reason}")
        if found.plan is None:
            return self._result("undecided", f"the search for a plan {found.reason}")
        if not validate(task, found.plan):
            return self._result("undecided", _UNHEEDED)
        return self._result("passed")

    def _unreachable(self, task: Task, goal: Formula) -> CaseResult:
        """A goal is out of reach exactly if the task is the same with one that never holds."""
        found = compare(_aimed_at(task, Or()), _aimed_at(task, goal), seconds=self.seconds)
        if found.steps is None:
            return self._result("passed") if found else self._result("undecided", found.reason)
        never = self.case.expect == "never"
        if (_obstacle if never else _flaw)(task, found.steps):
            return self._result("undecided", _UNHEEDED)
        what = " ".join(self.case.formula.split()) if never else "the goal"
        when = f"after {counted(len(found.steps), 'step')}:" if found.steps else "at the start"
        return self._result("failed", f"{what} holds {when}", tuple(found.steps))

    def _result(
        self,
        status: Status,
        reason: str = "",
        steps: tuple[str, ...] | None = None,
        flaw: Flaw | None = None,
    ) -> CaseResult:
        return CaseResult(self.case.name, self.case.line, status, reason, steps, flaw)


def _flaw(task: Task, plan: PlanLike) -> Flaw | None:
    verdict = validate(task, plan)
    if limit := verdict.undecided:
        raise LimitError(limit.reason)
    return next(iter(verdict.flaws), None)


def _misspelling(task: Task, plan: Plan) -> Flaw | None:
    """Any step counts, even one that lies past the first flaw."""
    flaws = (flaw for n, step in enumerate(plan, 1) for flaw in malformed(task, step, n))
    return next((flaw for flaw in flaws if flaw.kind in _MISSPELT), None)


def _obstacle(task: Task, plan: PlanLike) -> Flaw | None:
    """Why the steps cannot all be taken, whether or not they would finish the task."""
    lasting = [
        Forall(variables, part) if variables else part
        for variables, part in quantified(And((task.domain.constraints, task.problem.constraints)))
        if isinstance(part, Modal) and part.operator in _LASTING
    ]
    return _flaw(_aimed_at(task, TRUE, And(tuple(lasting))), plan)


def _aimed_at(task: Task, goal: Formula, constraints: Formula = TRUE) -> Task:
    """`task` with this goal and these constraints alone, and no metric."""
    domain = task.domain
    domain = domain if domain.constraints == TRUE else replace(domain, constraints=TRUE)
    problem = replace(task.problem, goal=goal, constraints=constraints, metric=None)
    return replace(task, domain=domain, problem=problem)


def _formula(task: Task, text: str) -> Formula:
    objects = merge_declarations(task.problem.objects)
    try:
        formula = make_task(task, objects=objects, facts=(), goal=text).problem.goal
    except InputError as error:
        raise type(error)(*(f"in 'never': {f.message}" for f in error.diagnostics)) from None
    # No state meets a comparison with such a number, or its opposite.
    for part in walk(formula):
        if isinstance(part, Fluent) and not _may_have_value(task, part):
            name = write_fact(part.fact)
            raise InputError(f"in 'never': {name} never has a value; give it one in :init")
    return formula


def _may_have_value(task: Task, fluent: Fluent) -> bool:
    effects = effect_leaves(And(tuple(schema.effect for schema in task.domain.schemas)))
    given = [e.fluent.fact for e in effects if isinstance(e, Update) and e.operator == "assign"]
    given += [fact for fact, _ in compile_task(task).initial.values]
    return any(
        all(a == b or "?" in (a[0], b[0]) for a, b in zip(fact, fluent.fact, strict=True))
        for fact in given
        if fact[0] == fluent.function
    )
