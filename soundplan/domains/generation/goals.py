"""Goals that have the shape of a problem's own goal, and hold in a given state."""

from collections.abc import Hashable, Iterable
from operator import gt, lt, ne
from random import Random
from typing import NamedTuple

from soundplan.pddl.formulas import And, Atom, Compare, Fact, Formula, Not, Preference
from soundplan.pddl.numbers import Number
from soundplan.pddl.task import Task
from soundplan.pddl.trees import conjuncts, walk
from soundplan.pddl.writer import write_formula
from soundplan.semantics.compiled import compile_task
from soundplan.semantics.constancy import is_constant
from soundplan.semantics.operators import Operator, Schema
from soundplan.semantics.world import World
from soundplan.verifier import State

_PAST = {"<=": lt, "=": ne, ">=": gt}  # whether a bound at one value shuts out another


class Choice(NamedTuple):
    """A goal takes `wanted` of these parts, which all hold: first the new, which did not before."""

    wanted: int
    new: list[Formula]
    old: list[Formula]


class GoalShape:
    """A literal may be swapped for another of its predicate, with objects of the same kinds.

    A bound on a number may move to the value that was reached. Any other part stays as it is.
    """

    def __init__(self, task: Task) -> None:
        self._task, self._compiled = task, compile_task(task)
        self._kinds = _kinds(task)
        self._literals: dict[tuple[str, bool], list[Fact]] = {}
        self._fixed: list[Formula] = []
        self._others: list[tuple[Formula, Operator]] = []
        for part in dict.fromkeys(conjuncts(task.problem.goal)):
            atom = part.body if isinstance(part, Not) else part
            if is_constant(task.domain, part) or Preference in map(type, walk(part)):
                self._fixed.append(part)
            elif isinstance(atom, Atom) and atom.predicate not in task.domain.derived:
                self._literals.setdefault((atom.predicate, atom is part), []).append(atom.fact)
            else:
                self._others.append((part, Operator(Schema(task.domain, (), part))))
        self._places = {
            key: [
                {self._kinds[name] for name in place}
                for place in list(zip(*facts, strict=True))[1:]
            ]
            for key, facts in self._literals.items()
        }
        self._fitting: dict[tuple[Fact, bool], Formula | None] = {}
        self.size = sum(map(len, self._literals.values())) + len(self._others)
        world = self._compiled.start()
        parts = dict.fromkeys(conjuncts(task.problem.goal)).keys() - self._fixed
        self.unmet = sum(
            not self._compiled.holds(part, world) for part in parts
        )  # at its own start
        self.predicates = {predicate for predicate, _ in self._literals}

    def choices(self, start: State, end: State) -> list[Choice]:
        found = []
        for (predicate, positive), own in self._literals.items():
            if positive:
                facts = [fact for fact in end.facts if fact[0] == predicate]
            else:
                facts = [f for f in {*start.facts, *own} - end.facts if f[0] == predicate]
            choice = Choice(len(own), [], [])
            for fact in facts:
                if literal := self._literal(fact, positive):
                    (choice.old if (fact in start.facts) == positive else choice.new).append(
                        literal
                    )
            found.append(choice)
        if self._others:
            worlds = self._compiled.start(start), self._compiled.start(end)
            found += [self._other(part, test, *worlds) for part, test in self._others]
        return found

    def goal(self, choices: Iterable[Choice], rng: Random) -> Formula:
        """Its parts are sorted, as the order of reaching them would give the plan away."""
        parts: list[Formula] = []
        for wanted, *groups in choices:
            shuffled = [rng.sample(sorted(one, key=write_formula), len(one)) for one in groups]
            parts += [part for group in shuffled for part in group][:wanted]
        return And((*sorted(parts, key=write_formula), *self._fixed))

    def _other(self, part: Formula, test: Operator, start: World, end: World) -> Choice:
        if isinstance(part, Compare) and part.operator in _PAST and isinstance(part.right, Number):
            was, now = (self._compiled.evaluate(part.left, world) for world in (start, end))
            if was is not None and now is not None and _PAST[part.operator](now, was):
                return Choice(1, [Compare(part.operator, part.left, now)], [])
        holding = [part] if test.allowed(end) else []
        return Choice(1, [], holding) if test.allowed(start) else Choice(1, holding, [])

    def _literal(self, fact: Fact, positive: bool) -> Formula | None:
        if (fact, positive) not in self._fitting:
            places = zip(fact[1:], self._places[fact[0], positive], strict=True)
            atom = Atom(fact[0], fact[1:])
            fits = all(self._kinds[name] in kinds for name, kinds in places)
            self._fitting[fact, positive] = (atom if positive else Not(atom)) if fits else None
        return self._fitting[fact, positive]


def merit(choices: list[Choice]) -> tuple[int, int]:
    """How many parts the goal would have, and how many of them would not hold at first."""
    parts = sum(min(wanted, len(new) + len(old)) for wanted, new, old in choices)
    return parts, sum(min(wanted, len(new)) for wanted, new, _ in choices)


def _kinds(task: Task) -> dict[str, Hashable]:
    """An object's types and its static properties, which serve as types in an untyped domain."""
    kinds = {name: set(types) for name, types in task.objects.items()}
    for predicate, *names in task.problem.facts:
        if len(names) == 1 and predicate in task.domain.static:
            kinds[names[0]].add(f"({predicate})")
    return {name: frozenset(kind) for name, kind in kinds.items()}
