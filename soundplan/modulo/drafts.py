"""A PDDL problem as a model wrote it: found in the reply, checked, and given to the planner."""

import re
from dataclasses import dataclass

from soundplan.models.replies import Reply
from soundplan.modulo.meter import Meter
from soundplan.pddl import InputError, Step, Task, check
from soundplan.pddl.formulas import Atom, Compare, Equal
from soundplan.pddl.reader.texts import read_task
from soundplan.pddl.source import Source
from soundplan.pddl.trees import walk
from soundplan.planner import PlanResult, find_plan
from soundplan.planner.coverage import require_classical
from soundplan.verifier import Flaw
from soundplan.wording import shorten

_MOST_CHARACTERS = 1_000_000
_PLANNER_SECONDS = 60
_PLANNER_EXPANSIONS = 1_000_000

_OPENING = re.compile(r"\(\s*+define\s*+\(\s*+problem\b", re.I)
_PARENTHESIS = re.compile(r";[^\n]*+|[()]")
_SECTION = re.compile(r"(?:[\s)]++|;[^\n]*+)*+\(\s*+:")


@dataclass(frozen=True, slots=True)
class WrittenProblem:
    """`task` is None unless `text` can be read. `plan` solves it unless there are `flaws`."""

    text: str
    task: Task | None = None
    plan: tuple[Step, ...] = ()
    flaws: tuple[Flaw, ...] = ()


def read_draft(
    domain: Source, reply: Reply, meter: Meter, *, optimal: bool = False, strict: bool = False
) -> WrittenProblem:
    """Whatever is wrong with the reply is a flaw of the draft."""
    if reply.flaws:
        return WrittenProblem("", flaws=reply.flaws)
    text, task = problem_in(visible := reply.visible), None
    if not text:
        return WrittenProblem("", flaws=(Flaw("no-problem", "no PDDL problem was found"),))
    if strict and (
        len(_OPENING.findall(visible)) > 1 or not visible.rstrip("` \t\r\n").endswith(text)
    ):
        return WrittenProblem(
            "", flaws=(Flaw("no-problem", "the reply must end with its only problem"),)
        )
    if len(text) > _MOST_CHARACTERS:
        reason = f"the problem is longer than {_MOST_CHARACTERS:,} characters"
        return WrittenProblem("", flaws=(Flaw("limit", reason),))
    source = Source("problem", text)
    try:
        task = read_task(domain, source)
        require_plannable(task)
        if not any(isinstance(part, Atom | Compare | Equal) for part in walk(task.problem.goal)):
            return WrittenProblem(
                text, task, flaws=(Flaw("pddl", "the goal is empty; say what must hold"),)
            )
        result = _plan(task, meter, optimal)
        if result.plan is not None:
            return WrittenProblem(text, task, result.plan)
        doubts = [str(fault) for fault in check(domain, [source]) if fault.file == source.name]
    except InputError as error:
        flaws = tuple(Flaw("pddl", shorten(str(fault), 400)) for fault in error.diagnostics)
        return WrittenProblem(text, task, flaws=flaws)
    verdict = "the problem has no plan" if result.status == "unsolvable" else "the planner gave up"
    first = Flaw(result.status, f"{verdict}: {result.reason}")
    return WrittenProblem(
        text, task, flaws=(first, *(Flaw("pddl", shorten(d, 400)) for d in doubts))
    )


def problem_in(text: str) -> str:
    """The last problem definition in `text`, without the prose or code fence around it."""
    starts = [opening.start() for opening in _OPENING.finditer(text)]
    if not starts:
        return ""
    text, depth = text[starts[-1] :].partition("```")[0], 0
    for token in _PARENTHESIS.finditer(text):
        depth += {"(": 1, ")": -1}.get(token[0], 0)
        if depth == 0:
            # A section that a stray parenthesis shut out is kept, for the checker to point out.
            return text.rstrip() if _SECTION.match(text, token.end()) else text[: token.end()]
    return text.rstrip()


def require_plannable(task: Task) -> None:
    try:
        require_classical(task)
    except InputError:
        raise InputError(
            "translating needs the built-in planner, which does not handle durative actions, "
            "timed literals, processes or trajectory constraints"
        ) from None


def _plan(task: Task, meter: Meter, optimal: bool) -> PlanResult:
    """Each expansion is a simulated step. A search that runs out of time pays for all it had."""
    meter.simulate()  # so that a spent budget ends the run here
    # Half of what is left stays for the verifier, which has yet to simulate the plan.
    granted = int(min(meter.steps_left / 2, _PLANNER_EXPANSIONS))
    seconds = round(min(_PLANNER_SECONDS, meter.seconds_left), 1)
    result = find_plan(task, optimal=optimal, seconds=seconds, expansions=granted)
    meter.simulate(granted if result.expansions is None else result.expansions)
    return result
