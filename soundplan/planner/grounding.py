"""The steps that may ever be taken, and the relaxed task over them that heuristics work on.

Literals are numbered: first each fact that can change, then each negation that a condition needs.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from soundplan.pddl.formulas import Fact
from soundplan.pddl.plans import Step
from soundplan.pddl.task import Task
from soundplan.planner.resources import Resources, TimedWorld
from soundplan.planner.schemas import (
    RelaxedSchema,
    only_literals,
    relax_condition,
    relaxed_schemas,
)
from soundplan.verifier.candidates import StaticIndexes
from soundplan.verifier.machine import machine_of
from soundplan.verifier.operators import Operator, Schema
from soundplan.verifier.world import Change


class Move(NamedTuple):
    """A step, with the literals that it surely needs, may make true, and surely makes false."""

    step: Step
    operator: Operator
    needs: tuple[int, ...]
    gives: tuple[int, ...]
    takes: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Grounding:
    numbers: dict[Fact, int]
    negations: dict[int, int]  # from the number of a fact to that of its negation
    moves: Sequence[Move]
    start: tuple[int, ...]
    goal: tuple[int, ...]
    exact: bool  # no condition asks for more than its literals, and no effect is conditional

    @property
    def size(self) -> int:
        return len(self.numbers) + len(self.negations)

    def literals(self, facts: Sequence[int]) -> Sequence[int]:
        """All that hold where just `facts` do."""
        if not self.negations:
            return facts
        held = set(facts)
        return [
            *facts,
            *(negation for fact, negation in self.negations.items() if fact not in held),
        ]


def ground(task: Task, resources: Resources) -> Grounding | None:
    """None if the goal is out of reach even when nothing is ever deleted."""
    domain, goal = task.domain, machine_of(task).goal
    exploration = _RelaxedExploration(task, resources)
    if not Operator(Schema(domain, (), relax_condition(domain, task.problem.goal))).allowed(
        exploration.run()
    ):
        return None
    changing = (fact for fact in exploration.facts if fact[0] not in domain.static)
    numbers = {fact: number for number, fact in enumerate(changing)}

    def true(facts: Iterable[Fact]) -> list[int]:
        return sorted({numbers[fact] for fact in facts if fact in numbers})

    operators = (goal, *(operator for operator, _ in exploration.steps.values()))
    forbidden = true(fact for operator in operators for fact in operator.forbids)
    negations = {fact: number for number, fact in enumerate(forbidden, len(numbers))}

    def literals(holding: Iterable[Fact], failing: Collection[Fact]) -> tuple[int, ...]:
        false = true(failing) if negations else ()
        return (*true(holding), *(negations[fact] for fact in false if fact in negations))

    moves = []
    for step, (operator, possible) in exploration.steps.items():
        resources.check_time()
        adds = frozenset(operator.fixed.adds)
        needs = literals(operator.needs, operator.forbids)
        gives = literals(possible.adds, {*possible.deletes} - adds)
        takes = literals({*operator.fixed.deletes} - adds, adds)
        moves.append(Move(step, operator, needs, gives, takes))
    exact = only_literals(domain, task.problem.goal)
    exact &= all(schema.exact for schema in relaxed_schemas(domain))
    start = tuple(true(task.problem.facts))
    return Grounding(numbers, negations, moves, start, literals(goal.needs, goal.forbids), exact)


class _RelaxedExploration:
    """Takes every step that the facts so far allow, and deletes nothing, until nothing is new."""

    def __init__(self, task: Task, resources: Resources) -> None:
        self._task, self._machine, self._resources = task, machine_of(task), resources
        self._world = TimedWorld(self._machine.initial, self._machine.static, resources)
        self.facts = dict.fromkeys(task.problem.facts)
        self.steps: dict[Step, tuple[Operator, Change]] = {}

    def run(self) -> TimedWorld:
        """The world in which all that can ever hold does."""
        task, world, known = self._task, self._world, -1
        while known < len(self.facts):
            known = len(self.facts)
            world.facts.update(self.facts)
            problem = replace(task.problem, facts=tuple(self.facts))
            world.static = StaticIndexes(Task(task.domain, problem))
            for schema in relaxed_schemas(task.domain):
                world.work = 0
                schema.visit(world, partial(self._take, schema))
        return world

    def _take(self, schema: RelaxedSchema, arguments: tuple[str, ...]) -> None:
        self._world.work = 0
        step = Step(schema.action.name, arguments)
        if step in self.steps:
            return
        operator = Operator(self._machine.schema(schema.action), arguments)
        possible = operator.fixed
        if schema.effect.run:
            possible = Operator(schema.effect, arguments).change(self._world)
        facts = (operator.needs, operator.forbids, possible.adds, possible.deletes)
        self._resources.reserve(1500 + 8 * len(operator.frame) + 200 * sum(map(len, facts)))
        self._resources.check_time()
        self.steps[step] = operator, possible
        self.facts.update(dict.fromkeys(sorted(possible.adds)))
