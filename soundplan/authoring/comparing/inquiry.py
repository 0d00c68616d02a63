"""Comparing under one matching: cheap looks first, then the proof, then ever longer searches."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import copy

from soundplan.authoring.comparing.aiming import Aims, OwnGoals
from soundplan.authoring.comparing.lockstep import LockStep
from soundplan.authoring.comparing.names import by_structure
from soundplan.authoring.comparing.pair import Pair, Steps
from soundplan.authoring.comparing.proof.doubts import doubts_of, unresolved
from soundplan.authoring.comparing.proof.joint import joint_of
from soundplan.authoring.comparing.proof.mirrors import merged
from soundplan.authoring.comparing.result import Comparison
from soundplan.authoring.comparing.spaces import BoundedSpace
from soundplan.pddl.errors import LimitError
from soundplan.planner.resources import GaveUp, Resources
from soundplan.space import state_space
from soundplan.space.choosing import small_grounding
from soundplan.wording import counted

_Findings = Iterator[Comparison | Steps | None]
"""Each is a proof, a witness, or nothing so far."""

_GLANCE = 50  # work before grounding, which a faulty task may be too large for
_FIRST_ROUND = 5000
_MANY_FACTS = 1000  # the proof then takes seconds, so some walks go before it
_PROVED = Comparison("same", "proved by induction on the steps")
ALIKE = Comparison("same", "proved: they are written alike, apart from names and order")


class Inquiry:
    """`tried` says how far each method has come, and `witness` has the steps of a difference."""

    def __init__(self, pair: Pair, resources: Resources) -> None:
        self._pair, self._resources = pair, copy(resources)  # its memory is freed with it
        self.tried: dict[str, str] = {}
        self.witness: Steps = ()

    def run(self) -> Comparison:
        """The verdict "same" or "differs". Raises `GaveUp` or `LimitError` if it finds neither."""
        found = next(found for found in self._findings() if found is not None)
        if isinstance(found, Comparison):
            return found
        self.witness = self._pair.shortened(found, self._resources)
        if (result := self._pair.replayed(self.witness)) is None:
            raise RuntimeError(f"the verifier rejects a witness: {' '.join(map(str, found))}")
        return result

    def _findings(self) -> _Findings:
        """It ends only by giving up."""
        pair, resources, check = self._pair, self._resources, self._resources.check_time
        yield ALIKE if by_structure(*pair.tasks, check, within=pair.matching) else None
        lifted = [BoundedSpace(task, resources) for task in pair.tasks]
        search = LockStep(pair, lifted, resources, pair.priced)
        yield from self._glance(search, _GLANCE)
        self.tried["proof"] = "the tasks were still being grounded"
        groundings = [g for task in pair.tasks if (g := small_grounding(task, resources.reserve))]
        if len(groundings) < 2:
            self.tried["proof"] = "a task is too large to ground, which a proof needs"
            yield from self._searches(search, [OwnGoals(pair)])
        self.tried["proof"] = "the proof was not finished"
        joint = merged(joint_of(groundings, pair.back, resources.reserve), check)
        yield None if doubts_of(joint) else _PROVED
        spaces = [state_space(task, tallies=False) for task in pair.tasks]
        search = LockStep(pair, spaces, resources, joint.costs[0] != joint.costs[1])
        yield from self._glance(search, _FIRST_ROUND)
        if len(joint.start) > _MANY_FACTS:
            with suppress(LimitError):
                yield search.walks(10 * _FIRST_ROUND)
        joint, doubts = unresolved(joint, check)
        yield None if doubts else _PROVED
        kind, _, step = doubts[-1]
        self.tried["proof"] = f"no proof that they agree on {step or f'the {kind}'}"
        yield from self._searches(search, [Aims(pair, joint, doubts), OwnGoals(pair)])

    def _searches(self, search: LockStep, planners: Sequence[Aims | OwnGoals]) -> _Findings:
        work = _FIRST_ROUND
        while not search.exhausted or work < 100 * _FIRST_ROUND:
            work *= 2
            self._resources.check_work(work)
            yield from self._listing(search, work)
            for planner in planners:
                for plan in planner.plans(work, self._resources):
                    yield self._pair.witness(plan, self._resources)
            yield search.walks(work // 2)
            self.tried["walks"] = f"no witness from the planner or {counted(search.walked, 'walk')}"
        raise GaveUp("listing states proves costs equal only if each metric is a weighted sum")

    def _glance(self, search: LockStep, work: int) -> _Findings:
        """A limit that a search meets need not stop the proof."""
        with suppress(GaveUp, LimitError):
            yield from self._listing(search, work)
        self._resources.check_time()

    def _listing(self, search: LockStep, work: int) -> _Findings:
        try:
            yield search.breadth_first(work)
        finally:
            self.tried["listing"] = f"no difference in the first {counted(search.listed, 'state')}"
        if search.proved:
            yield Comparison("same", f"proved by listing all {counted(search.listed, 'state')}")
