"""Two tasks to a verdict: cheap looks first, then the proof, then ever longer searches."""

from collections.abc import Iterator

from soundplan.authoring.comparing.aiming import Aims, own_plans
from soundplan.authoring.comparing.lockstep import LockStep
from soundplan.authoring.comparing.names import by_name
from soundplan.authoring.comparing.pair import NAMES, Pair, Steps
from soundplan.authoring.comparing.proof.doubts import doubts_of, unresolved
from soundplan.authoring.comparing.proof.joint import joint_of
from soundplan.authoring.comparing.proof.mirrors import merged
from soundplan.authoring.comparing.result import Comparison
from soundplan.pddl.errors import Diagnostic, InputError, LimitError
from soundplan.pddl.features import timed_parts
from soundplan.pddl.formulas import And, Modal
from soundplan.pddl.task import Task
from soundplan.pddl.trees import walk
from soundplan.planner.lifted import timed_space
from soundplan.planner.resources import GaveUp, Resources
from soundplan.space import state_space
from soundplan.space.choosing import small_grounding
from soundplan.wording import counted

_GLANCE = 50  # work before grounding, which a faulty task may be too large for
_FIRST_ROUND = 5000
PROVED = "proved by induction on the steps"


def compare(
    reference: Task, task: Task, *, seconds: float | None = 60, any_names: bool = False
) -> Comparison:
    """Whether the two allow the same sequences of steps, and reach the goal at the same cost.

    Raises `InputError` for a task with time or trajectory constraints.
    """
    if seconds is not None and not seconds >= 0:
        raise InputError("the time limit must be a number of seconds, 0 or more")
    for name, one in zip(NAMES, (reference, task), strict=True):
        require_comparable(one, name)
    return _Inquiry(Pair(reference, task, by_name(reference, task)), Resources(seconds)).run()


def require_comparable(task: Task, name: str) -> None:
    constraints = walk(And((task.domain.constraints, task.problem.constraints)))
    constrained = any(isinstance(part, Modal) for part in constraints)
    if parts := timed_parts(task) or ("trajectory constraints" if constrained else ""):
        raise InputError(Diagnostic(f"{name} has {parts}, which cannot be compared"))


class _Inquiry:
    """The comparison under one matching."""

    def __init__(self, pair: Pair, resources: Resources) -> None:
        self._pair, self._resources = pair, resources
        self._tried: dict[str, str] = {}

    def run(self) -> Comparison:
        try:
            found = next(found for found in self._findings() if found is not None)
            if isinstance(found, Comparison):
                return found
            result = self._pair.replayed(self._pair.shortened(found, self._resources))
            if result is None:
                raise RuntimeError(f"the verifier rejects a witness: {' '.join(map(str, found))}")
            return result
        except (GaveUp, LimitError) as error:
            why = str(error)
        except RecursionError:
            why = "rules and quantifiers build on each other too deeply"
        except MemoryError:
            why = "ran out of memory"
        return Comparison("unknown", "; ".join([why, *self._tried.values()]))

    def _findings(self) -> Iterator[Comparison | Steps | None]:
        """A proof, a witness, or nothing so far. It never ends, but may give up."""
        pair, resources, check = self._pair, self._resources, self._resources.check_time
        lifted = [timed_space(task, resources) for task in pair.tasks]
        search = LockStep(pair, lifted, resources, pair.priced)
        yield from self._listing(search, _GLANCE)
        self._tried["proof"] = "the tasks were still being grounded"
        groundings = [g for task in pair.tasks if (g := small_grounding(task, resources.reserve))]
        aims = None
        if len(groundings) < 2:
            self._tried["proof"] = "a task is too large to ground, which a proof needs"
        else:
            self._tried["proof"] = "the proof was not finished"
            joint = merged(joint_of(groundings, pair.back, resources.reserve), check)
            yield None if doubts_of(joint) else Comparison("same", PROVED)
            spaces = [state_space(task, tallies=False) for task in pair.tasks]
            search = LockStep(pair, spaces, resources, joint.costs[0] != joint.costs[1])
            yield from self._listing(search, _FIRST_ROUND)
            joint, doubts = unresolved(joint, check)
            yield None if doubts else Comparison("same", PROVED)
            doubt = doubts[-1]
            self._tried["proof"] = (
                f"no proof that they agree on {doubt.step or 'the ' + doubt.kind}"
            )
            aims = Aims(pair, joint, doubts)
        work = _FIRST_ROUND
        while not search.exhausted or work < 100 * _FIRST_ROUND:
            work *= 2
            yield from self._listing(search, work)
            for plan in aims.plans(4 * work, resources) if aims else ():
                yield pair.witness(plan, resources)
            yield from (pair.witness(plan, resources) for plan in own_plans(pair, work, resources))
            yield search.walks(work // 2)
            self._tried["walks"] = f"nor by the planner or {counted(search.walked, 'walk')}"
        raise GaveUp("only a metric that is a weighted sum can be proved the same")

    def _listing(self, search: LockStep, work: int) -> Iterator[Comparison | Steps | None]:
        try:
            yield search.breadth_first(work)
        finally:
            self._tried["listing"] = f"no difference in the first {counted(search.listed, 'state')}"
        if search.proved:
            yield Comparison("same", f"proved by listing all {counted(search.listed, 'state')}")
