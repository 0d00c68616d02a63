"""The task without deletes, laid out for the heuristics' inner loops."""

from collections.abc import Sequence

from soundplan.planner.grounding import Grounding


class Relaxation:
    """Lists by move and by literal.

    Two literals are added: `true`, which the moves that need nothing else need, and `done`,
    which an added last move gives once the goal holds.
    """

    def __init__(self, grounding: Grounding) -> None:
        self._grounding = grounding
        self.true, self.done, self.size = range(grounding.size, grounding.size + 3)
        conditions = [*(move.needs for move in grounding.moves), grounding.goal]
        self.needs = [needs or (self.true,) for needs in conditions]
        self.gives = [*(move.gives for move in grounding.moves), (self.done,)]
        self.counts = [*map(len, self.needs)]
        self.users, self.givers = self._by_literal(self.needs), self._by_literal(self.gives)

    def literals(self, facts: Sequence[int]) -> list[int]:
        """The literals that hold where just `facts` do, in rising order."""
        return [*self._grounding.literals(facts), self.true]

    def _by_literal(self, by_move: list[tuple[int, ...]]) -> list[list[int]]:
        moves: list[list[int]] = [[] for _ in range(self.size)]
        for move, literals in enumerate(by_move):
            for literal in literals:
                moves[literal].append(move)
        return moves
