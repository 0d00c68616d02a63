"""A PDDL problem as a model wrote it: found in the reply, checked, and given to the planner."""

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
from soundplan.prose.reading.definitions import read_definitions, reading_flaws
from soundplan.verifier import Flaw
from soundplan.wording import shorten

_PLANNER_SECONDS = 60
_PLANNER_EXPANSIONS = 1_000_000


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
    found = read_definitions(reply.visible, "problem", strict=strict)
    if isinstance(found, Flaw):
        return WrittenProblem("", flaws=(found,))
    text, task = found[0], None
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
        return WrittenProblem(text, task, flaws=reading_flaws(error))
    verdict = "the problem has no plan" if result.status == "unsolvable" else "the planner gave up"
    first = Flaw(result.status, f"{verdict}: {result.reason}")
    return WrittenProblem(
        text, task, flaws=(first, *(Flaw("pddl", shorten(d, 400)) for d in doubts))
    )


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
