"""The task without deletes, laid out for the heuristics' inner loops."""

import math
from collections import defaultdict
from collections.abc import Sequence
from heapq import heappop, heappush
from typing import NamedTuple

from soundplan.space.grounding.ground import Condition, Grounding, Literals


class Propagation(NamedTuple):
    """What is out of reach costs infinity, and has -1 for its giver or support."""

    cost: list[float]  # of each literal
    giver: list[int]  # the operator that gives each literal most cheaply
    support: list[int]  # each operator's costliest need


class Relaxation:
    """Lists by operator and by literal.

    The first operators are the grounding's moves. The rest are free, and stand for a conditional
    effect, a rule, an option of a disjunction or the goal, whose operator gives `done`. A
    comparison and a negated derived fact count as true.
    """

    def __init__(self, grounding: Grounding) -> None:
        self._literals = literals = Literals(grounding)
        self.moves, self.size = len(grounding.moves), literals.size
        self.true, self.done = self._new_literal(), self._new_literal()
        self._free: list[tuple[tuple[int, ...], tuple[int, ...]]] = []
        self._choices: dict[frozenset[tuple[int, ...]], int] = {}
        operators = []
        for _, effect, conditional in grounding.moves:
            taken = (self._new_literal(),) if conditional else ()
            operators.append((self._needs(effect.condition), literals.gives(effect) + taken))
            for other in conditional:
                self._add(other.condition, literals.gives(other), taken)
        for rules in grounding.strata:
            for head, body in rules:
                self._add(body, (head,))
        if grounding.goal:
            self._add(grounding.goal, (self.done,))
        operators += self._free
        self.needs = [needs or (self.true,) for needs, _ in operators]
        self.gives = [gives for _, gives in operators]
        self.counts = [*map(len, self.needs)]
        self.users, self.givers = self._by_literal(self.needs), self._by_literal(self.gives)
        self.work = 10 + (sum(self.counts) + sum(map(len, self.gives))) // 12  # of one pass

    def literals(self, facts: Sequence[int]) -> list[int]:
        """The literals that hold where just `facts` do."""
        return [*self._literals.holding(facts), self.true]

    def plan(
        self, costs: list[int], facts: Sequence[int], targets: Sequence[int] = ()
    ) -> list[int] | None:
        """Moves that reach the goal if nothing is deleted, or None at a dead end.

        Each literal comes from the move that gives it most cheaply under the additive heuristic.
        With `targets`, the plan is one to follow: it reaches the nearest of those literals, its
        cheapest moves come first, and none gives again what a later one gives on the side.
        """
        to_follow, targets = bool(targets), targets or [self.done]
        cost, giver, _ = self.propagate(costs, facts, targets)
        if giver[target := min(targets, key=cost.__getitem__)] < 0:
            return None
        plan: list[int] = []
        wanted, given = [(-cost[target], target)], set[int]()
        while wanted:
            literal = heappop(wanted)[1]
            if (move := giver[literal]) >= 0 and literal not in given:
                plan.append(move)
                given.add(literal)
                if to_follow:
                    given.update(self.gives[move])
                    given.difference_update(self.needs[move])
                for need in self.needs[move]:
                    heappush(wanted, (-cost[need], need))
        return [move for move in dict.fromkeys(reversed(plan)) if move < self.moves]

    def propagate(
        self, costs: list[int], facts: Sequence[int], targets: Sequence[int] = ()
    ) -> Propagation:
        """h-max from `facts`; or with `targets` h-add, which stops when it reaches one of them."""
        users, gives, additive = self.users, self.gives, bool(targets)
        cost, giver, support = [math.inf] * self.size, [-1] * self.size, [-1] * len(costs)
        waiting, spent = self.counts.copy(), costs.copy() if additive else costs
        layers = defaultdict(list, {0: self.literals(facts)})
        for literal in layers[0]:
            cost[literal] = 0
        while layers and max(map(giver.__getitem__, targets), default=-1) < 0:
            value = min(layers)
            for literal in layers[value]:
                if value > cost[literal]:
                    continue
                for operator in users[literal]:
                    waiting[operator] = unmet = waiting[operator] - 1
                    if not unmet:
                        support[operator], total = literal, spent[operator] + value
                        for given in gives[operator]:
                            if total < cost[given]:
                                cost[given], giver[given] = total, operator
                                layers[total].append(given)
                    elif additive:
                        spent[operator] += value
            del layers[value]
        return Propagation(cost, giver, support)

    def unreachable(self, facts: Sequence[int]) -> set[tuple[int, bool]]:
        """The atoms that can never come true, and those that can never come false, with which."""
        costs = self.propagate([0] * len(self.needs), facts).cost
        never = {literal for literal, cost in enumerate(costs) if cost == math.inf}
        negated = {(fact, False) for fact, n in self._literals.negations.items() if n in never}
        return negated | {(literal, True) for literal in never}

    def costs(self, of_moves: Sequence[int]) -> list[int]:
        return [*of_moves, *[0] * len(self._free)]

    def _add(
        self, condition: Condition, gives: tuple[int, ...], also: tuple[int, ...] = ()
    ) -> None:
        if gives:
            self._free.append((self._needs(condition) + also, gives))

    def _needs(self, condition: Condition) -> tuple[int, ...]:
        needs = self._literals.needs(condition)
        for choice in condition.choices:
            options = frozenset(map(self._needs, choice))
            if () not in options and options not in self._choices:
                self._choices[options] = chosen = self._new_literal()
                self._free += [(option, (chosen,)) for option in sorted(options)]
            if options in self._choices and self._choices[options] not in needs:
                needs += (self._choices[options],)
        return needs

    def _new_literal(self) -> int:
        self.size += 1
        return self.size - 1

    def _by_literal(self, by_operator: list[tuple[int, ...]]) -> list[list[int]]:
        operators: list[list[int]] = [[] for _ in range(self.size)]
        for operator, literals in enumerate(by_operator):
            for literal in literals:
                operators[literal].append(operator)
        return operators
