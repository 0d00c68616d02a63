"""A task's states in little memory. The verifier says which steps apply and what they do."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from soundplan.pddl.formulas import And, Fact, Fluent
from soundplan.pddl.numbers import Number
from soundplan.pddl.task import Task
from soundplan.pddl.trees import walk
from soundplan.planner.grounding import Grounding
from soundplan.planner.resources import Resources, TimedWorld
from soundplan.planner.schemas import updates
from soundplan.verifier.machine import machine_of
from soundplan.verifier.world import Change, EffectError, State, World


class PackedState(NamedTuple):
    """A state without its static part and its tallies: facts by number, and values, in order."""

    facts: tuple[int, ...]
    values: tuple[tuple[Fact, Number], ...]


def variables(task: Task) -> set[str]:
    """The functions whose values tell states apart.

    The others are static, or are tallies such as total-cost: only added to, and never read.
    With a tally in it no state would ever recur, so no search could prove a task unsolvable.
    """
    changing = updates(task.domain)
    if not changing:
        return set()
    formulas = [task.problem.goal, *(rule.body for rule in task.domain.rules)]
    formulas += [part for one in task.domain.actions for part in (one.precondition, one.effect)]
    mentions = Counter(n.function for n in walk(And(tuple(formulas))) if isinstance(n, Fluent))
    return {
        function
        for function, effects in changing.items()
        if mentions[function] > sum(one.operator in ("increase", "decrease") for one in effects)
    }


class PackedSpace:
    """A `search.Space` whose actions are the numbers of the grounding's moves."""

    def __init__(self, task: Task, grounding: Grounding, resources: Resources) -> None:
        machine = machine_of(task)
        self._goal, self._resources = machine.goal, resources
        self._operators = [move.operator for move in grounding.moves]
        self._numbers, self._facts = grounding.numbers, list(grounding.numbers)
        self._goal_facts = {literal for literal in grounding.goal if literal < len(self._facts)}
        self._variables = variables(task)
        self._world = TimedWorld(machine.initial, machine.static, resources)
        # Steps are applied to a copy of what can change, which is far smaller than the world.
        self._scratch = World(State(frozenset()), machine.static)
        changing = updates(task.domain).keys() - self._variables
        self._tallies = {key: value for key, value in machine.initial.values if key[0] in changing}
        self.start = self._current = PackedState(
            grounding.start, self._pack(machine.initial.values)
        )
        self._known = {self.start: self.start}

        # A move is tried only in states with the least common of the facts that it needs.
        demand = Counter(literal for move in grounding.moves for literal in move.needs)
        self._always: list[int] = []
        self._triggered: list[list[int]] = [[] for _ in self._facts]
        for number, move in enumerate(grounding.moves):
            facts = [literal for literal in move.needs if literal < len(self._facts)]
            trigger = self._triggered[min(facts, key=demand.__getitem__)] if facts else self._always
            trigger.append(number)

    def is_goal(self, state: PackedState) -> bool:
        if not self._goal_facts.issubset(state.facts):
            return False
        self._enter(state)
        return self._goal.allowed(self._world)

    def successors(self, state: PackedState) -> list[tuple[int, PackedState]]:
        world, scratch, facts = self._world, self._scratch, self._enter(state)
        number_of = self._numbers.__getitem__
        found = []
        for number in self._always + [n for fact in state.facts for n in self._triggered[fact]]:
            operator, world.work = self._operators[number], 0
            if not operator.allowed(world):
                continue
            self._resources.check_time()
            scratch.facts = facts.copy()
            scratch.values = {**self._tallies, **dict(state.values)}
            try:
                scratch.apply(operator.change(world))
            except EffectError:
                continue
            values = self._pack(scratch.values.items()) if self._variables else ()
            after = PackedState(tuple(sorted(map(number_of, scratch.facts))), values)
            if (known := self._known.setdefault(after, after)) is after:
                self._resources.reserve(600 + 8 * len(after.facts) + 120 * len(values))
            found.append((number, known))
        return found

    def _enter(self, state: PackedState) -> set[Fact]:
        """Make the world be in `state`, and give the state's facts."""
        fact_of, world = self._facts.__getitem__, self._world
        facts = set(map(fact_of, state.facts))
        world.apply(Change(facts, {*map(fact_of, self._current.facts)}))
        for fluent, _ in self._current.values:
            del world.values[fluent]
        world.values.update(state.values)
        self._current = state
        return facts

    def _pack(self, values: Iterable[tuple[Fact, Number]]) -> tuple[tuple[Fact, Number], ...]:
        return tuple(sorted(item for item in values if item[0][0] in self._variables))
