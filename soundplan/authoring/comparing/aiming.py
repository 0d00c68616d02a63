"""Planning for a state in which a doubt comes true, which finds witnesses that lie deep."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress

from soundplan.authoring.comparing.costs import step_cost
from soundplan.authoring.comparing.pair import Pair, Steps
from soundplan.authoring.comparing.proof.doubts import Doubt
from soundplan.authoring.comparing.proof.joint import Joint, JointMove
from soundplan.authoring.comparing.proof.logic import TRUE, Proposition, both, joined
from soundplan.pddl.formulas import Fact
from soundplan.pddl.plans import Step
from soundplan.pddl.task import Domain, Problem, Task
from soundplan.planner import find_plan
from soundplan.planner.builtin import ground_plan
from soundplan.planner.resources import GaveUp, Resources
from soundplan.semantics.compiled import compile_task
from soundplan.semantics.world import EffectError
from soundplan.space.grounding.ground import (
    ALWAYS,
    Condition,
    Effect,
    Grounding,
    Move,
    all_of,
    any_of,
    options,
)


class OwnGoals:
    """A plan for each task alone, which needs no grounding and heeds its numbers."""

    def __init__(self, pair: Pair) -> None:
        self._pair, self._unplanned = pair, [0, 1]

    def plans(self, work: int, resources: Resources) -> Iterator[Steps]:
        for side in self._unplanned.copy():
            task, seconds = self._pair.tasks[side], resources.seconds_left
            found = find_plan(task, seconds=seconds, expansions=work // 50, explain=False)
            if found.status != "gave-up":
                self._unplanned.remove(side)
            if found.plan:
                yield tuple(map(self._pair.back, found.plan)) if side else found.plan


class Aims:
    """The planner sees the facts of the joint task, and takes each test for granted.

    So what it finds may be no witness, and its finding nothing proves nothing.
    """

    def __init__(self, pair: Pair, joint: Joint, doubts: Sequence[Doubt]) -> None:
        self._pair, self._joint = pair, joint
        groups: dict[tuple[str, str], list[Doubt]] = defaultdict(list)
        for doubt in doubts:
            groups[doubt.kind, doubt.step.name if doubt.step else ""].append(doubt)
        self._aims = [*groups.values()]
        # One more fact, before all others, says that a step with two prices has been taken.
        self._numbers: dict[Fact, int] = {
            (str(number),): number for number in range(1 + len(joint.start))
        }
        self._derived: dict[Fact, int] = {
            (str(n),): n
            for n in range(1 + len(joint.start), 1 + len(joint.start) + len(joint.rules))
        }
        held = tuple((str(number),) for number, holds in enumerate(joint.start, 1) if holds)
        self._task = Task(Domain(""), Problem("", "", facts=held))
        self._strata: list[list[tuple[int, Condition]]] = []
        for head, (stratum, body) in enumerate(joint.rules, 1 + len(joint.start)):
            self._strata += [[] for _ in range(len(self._strata), stratum + 1)]
            self._strata[stratum] += [(head, way) for way in options(self._condition(body))]
        self._priced = any(doubt.kind == "cost" for doubt in doubts)
        self._moves: list[Move] = []

    def plans(self, work: int, resources: Resources) -> Iterator[Steps]:
        """Each aim is given up once its search has come to an end."""
        if not self._moves:
            self._moves = [*filter(None, (self._move(m, resources) for m in self._joint.moves))]
        aims, self._aims = self._aims, []
        for doubts in aims:
            goal = self._condition(joined(False, [doubt.condition for doubt in doubts]))
            goal = all_of([goal, Condition((0,))]) if doubts[0].kind == "cost" else goal
            parts = self._numbers, self._derived, self._moves, self._strata, goal
            share = Resources(resources.seconds_left, work=4 * work // len(aims))
            try:
                plan = ground_plan(Grounding(self._task, *parts), share)
            except GaveUp:
                resources.check_time()
                self._aims.append(doubts)
                continue
            if plan is not None:
                lasts = dict.fromkeys(doubt.step for doubt in doubts if doubt.step)
                yield (*plan, *self._pair.disputed(plan, lasts, resources))

    def _move(self, move: JointMove, resources: Resources) -> Move | None:
        resources.check_time()
        if (allowed := self._condition(both(*move.allowed))) is None:
            return None
        by_condition: dict[Proposition, list[int]] = defaultdict(list, {TRUE: []})
        for literal, when in move.gives.items():
            by_condition[when].append(literal)
        always, *others = [
            Effect(
                condition,
                tuple(1 + literal // 2 for literal in literals if not literal & 1),
                tuple(1 + literal // 2 for literal in literals if literal & 1),
                (),
            )
            for when, literals in by_condition.items()
            if (condition := self._condition(when))
        ]
        mark = (0,) if self._priced and self._has_two_prices(move.step) else ()
        effect = always._replace(condition=allowed, adds=always.adds + mark)
        return Move(move.step, effect, tuple(others))

    def _has_two_prices(self, step: Step) -> bool:
        with suppress(EffectError):
            steps = zip(self._pair.tasks, (step, self._pair.forth(step)), strict=True)
            return len({step_cost(task, compile_task(task).start(), s) for task, s in steps}) > 1
        return True

    def _condition(self, one: Proposition) -> Condition | None:
        if not isinstance(one, int):
            return (all_of if one.every else any_of)(map(self._condition, one.parts))
        atom = 1 + one // 2
        if atom >= len(self._numbers) + len(self._derived):
            return ALWAYS
        return Condition((), (atom,)) if one & 1 else Condition((atom,))
