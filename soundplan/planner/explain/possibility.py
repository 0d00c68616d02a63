"""What keeps a ground condition from ever holding, as far as the planner can prove."""

from soundplan.pddl.formulas import (
    And,
    Atom,
    Compare,
    Exists,
    Fact,
    Forall,
    Formula,
    Imply,
    Not,
    Or,
)
from soundplan.pddl.trees import required, substitute
from soundplan.planner.relaxation import Relaxation
from soundplan.semantics.compiled import compile_task
from soundplan.semantics.constancy import is_constant
from soundplan.space.grounding import relaxed
from soundplan.space.grounding.ground import Condition, Grounding
from soundplan.space.grounding.relaxed import RelaxedWorld
from soundplan.space.pairs import Pairs


class Possibility:
    """`world` has all that may ever hold. The planner's pruning rules out some more."""

    def __init__(self, grounding: Grounding, pairs: Pairs, world: RelaxedWorld) -> None:
        self._compiled, self._pairs, self._world = compile_task(grounding.task), pairs, world
        self._numbers, self._facts = grounding.numbers, list(grounding.numbers)
        possible = pairs.possible()
        self._never = Relaxation(possible).unreachable(grounding.start)
        self._atoms = grounding.numbers | grounding.derived

    def obstacles(self, condition: Formula) -> list[Formula]:
        """The parts that can never hold, or else an `And` of two that never hold at once.

        A fluent that never has a value stands as the atom `relaxed.has_value` of it.
        """
        parts = required(condition)
        found = [one for part, sign in parts for one in self._of_part(part, sign)]
        return [*dict.fromkeys(found)] or self._clash(parts)

    def _of_part(self, part: Formula, positive: bool) -> list[Formula]:
        def signed(formula: Formula) -> Formula:
            return formula if positive else Not(formula)

        compiled, world = self._compiled, self._world
        world.spend(10)
        match part:
            case Atom():
                return [] if self._may_be(part.fact, positive) else [signed(part)]
            case Imply(premise, body):
                return self._of_part(Or((Not(premise), body)), positive)
            case And(ways) | Or(ways):
                return self._of_any(part, positive, [*map(signed, ways)])
            case Exists(variables, body) | Forall(variables, body):
                bindings = compiled.bindings(variables, {}, world)
                instances = [signed(substitute(body, binding)) for binding in bindings]
                if isinstance(part, Exists) == positive:
                    return self._of_any(part, positive, instances)
                return [one for instance in instances for one in self.obstacles(instance)]
            case Compare() if unset := self.obstacles(And(tuple(relaxed.valued(part)))):
                return unset
        fails = is_constant(compiled.domain, part) and not compiled.holds(signed(part), world)
        return [signed(part)] if fails else []

    def _of_any(self, part: Formula, positive: bool, ways: list[Formula]) -> list[Formula]:
        """An `Or` of an obstacle of each way that has the fewest; none, if some way is open."""
        found = [self.obstacles(way) for way in ways] or [[part if positive else Not(part)]]
        if not (fewest := min(map(len, found))):
            return []
        firsts = [one for each in found if len(each) == fewest for one in options(each[0])]
        # Beside what could change, a constant option is a guard, as in (imply (part ?x) ...).
        changing = [one for one in firsts if not is_constant(self._compiled.domain, one)]
        return [Or(tuple(dict.fromkeys(changing or firsts)))]

    def _may_be(self, fact: Fact, positive: bool) -> bool:
        if fact in self._atoms:
            return (self._atoms[fact], positive) not in self._never
        return fact[0] in self._compiled.domain.derived or (fact in self._world.facts) == positive

    def _clash(self, parts: list[tuple[Formula, bool]]) -> list[Formula]:
        numbers: dict[bool, list[int]] = {True: [], False: []}
        for part, positive in parts:
            if isinstance(part, Atom) and part.fact in self._numbers:
                numbers[positive].append(self._numbers[part.fact])
        both = [(n, sign) for n in numbers[True] if n in numbers[False] for sign in (True, False)]
        clash = both[:2] or self._pairs.clash(Condition((*numbers[True],), (*numbers[False],)))
        atoms = [(Atom(self._facts[n][0], self._facts[n][1:]), sign) for n, sign in clash]
        literals = tuple(atom if sign else Not(atom) for atom, sign in atoms)
        return [And(literals)] if len(literals) > 1 else [*literals]


def options(obstacle: Formula) -> tuple[Formula, ...]:
    return obstacle.parts if isinstance(obstacle, Or) else (obstacle,)
