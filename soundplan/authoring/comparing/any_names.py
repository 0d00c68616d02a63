"""Comparing under any matching of actions, parameters and objects.

Each matching that fails leaves a witness, and the next must agree with all such evidence. When
none does, no matching can work.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from soundplan.authoring.comparing.evidence import Evidence
from soundplan.authoring.comparing.inquiry import ALIKE, Inquiry
from soundplan.authoring.comparing.names import Matching, Twin, by_structure
from soundplan.authoring.comparing.pair import Pair
from soundplan.authoring.comparing.result import Comparison
from soundplan.pddl.errors import LimitError
from soundplan.pddl.task import Task
from soundplan.planner.resources import GaveUp, Resources
from soundplan.wording import counted


class AnyNames:
    """`named` is the pair as its names match it."""

    def __init__(self, named: Pair, resources: Resources) -> None:
        self._named, self._resources = named, resources
        self._failures: list[Comparison] = []
        self.tried: dict[str, str] = {}

    def run(self) -> Comparison:
        tasks, named, check = self._named.tasks, self._named.matching, self._resources.check_time
        if alike := by_structure(*tasks, check, within=named) or by_structure(*tasks, check):
            return replace(ALIKE, matching=alike)
        likely = named.extended(_by_order(*tasks, named))
        evidence = Evidence(*tasks, likely, self._resources)
        if same := self._try([likely], evidence):
            return same
        if not evidence.shapes_differ() and (same := self._try(evidence.matchings(), evidence)):
            return same
        with suppress(GaveUp, LimitError):
            self._try([evidence.nearest(named)], evidence)
        nearest = min(
            reversed(self._failures),
            key=lambda one: ((one.matching or named).departures(named), -len(one.steps or ())),
        )
        return replace(
            nearest, reason=f"no matching works; under the nearest found, {nearest.reason}"
        )

    def _try(self, matchings: Iterable[Matching], evidence: Evidence) -> Comparison | None:
        """The verdict under the first of `matchings` that works."""
        for matching in matchings:
            inquiry = Inquiry(Pair(*self._named.tasks, matching), self._resources)
            inquiry.tried |= self.tried
            self.tried = inquiry.tried
            if result := replace(inquiry.run(), matching=matching):
                return result
            self._failures.append(result)
            self.tried = {"matchings": f"{counted(len(self._failures), 'matching')} failed"}
            evidence.add(inquiry.witness[: -1 if result.kind in ("allows", "forbids") else None])
        return None


def _by_order(reference: Task, task: Task, named: Matching) -> Matching:
    """What has no twin by name, in the order of declaration."""
    back, actions = named.inverse(), {}
    left = [key for key in task.domain.actions_by_key if key not in back.actions]
    for key in reference.domain.actions_by_key:
        twin = next((other for other in left if other[1] == key[1]), None)
        if twin and key not in named.actions:
            left.remove(twin)
            actions[key] = Twin(twin[0], tuple(range(key[1])))
    ours = [name for name in reference.objects if name not in named.objects]
    theirs = [name for name in task.objects if name not in back.objects]
    return Matching(actions, dict(zip(ours, theirs, strict=False)))
