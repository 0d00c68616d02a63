"""What a ground task is made of. An atom is a number: first each fact, then each derived fact."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from soundplan.pddl.formulas import Fact, Node
from soundplan.pddl.plans import Step
from soundplan.pddl.task import Task
from soundplan.semantics.compiler.expressions import Value
from soundplan.semantics.compiler.scope import Frame, Test

Source = Callable[[Frame], Node]
"""What a closure was compiled from, with the objects of a frame for its variables."""


class Condition(NamedTuple):
    """It holds if all its parts do. None, in place of one, can never hold."""

    needs: tuple[int, ...] = ()
    forbids: tuple[int, ...] = ()
    choices: tuple[tuple["Condition", ...], ...] = ()  # one option of each must hold
    comparisons: tuple[tuple[Test, Frame, Source], ...] = ()  # as `compile_condition` gives them


ALWAYS = Condition()


class GroundUpdate(NamedTuple):
    operator: str
    fluent: Fact
    value: Value
    frame: Frame
    source: Source  # of the value


class Effect(NamedTuple):
    condition: Condition
    adds: tuple[int, ...]
    deletes: tuple[int, ...]
    updates: tuple[GroundUpdate, ...]


class Move(NamedTuple):
    """A step. With :vars it has a move for each binding, and just one of them may apply."""

    step: Step
    effect: Effect  # whose condition is the step's precondition
    conditional: tuple[Effect, ...]


@dataclass(frozen=True, slots=True)
class Grounding:
    task: Task
    numbers: dict[Fact, int]  # of the facts that can change
    derived: dict[Fact, int]  # likewise, of the derived facts that a condition names
    moves: Sequence[Move]
    strata: Sequence[Sequence[tuple[int, Condition]]]  # each way for a derived fact to hold
    goal: Condition | None

    @property
    def atoms(self) -> int:
        return len(self.numbers) + len(self.derived)

    @property
    def start(self) -> list[int]:
        numbers = self.numbers
        return sorted({numbers[fact] for fact in self.task.problem.facts if fact in numbers})


def all_of(parts: Iterable[Condition | None]) -> Condition | None:
    needs: list[int] = []
    forbids: list[int] = []
    choices: list[tuple[Condition, ...]] = []
    comparisons: list[tuple[Test, Frame, Source]] = []
    for part in parts:
        if part is None:
            return None
        needs += part.needs
        forbids += part.forbids
        choices += part.choices
        comparisons += part.comparisons
    if forbids and not set(forbids).isdisjoint(needs):
        return None
    return Condition((*{*needs},), (*{*forbids},), tuple(choices), tuple(comparisons))


def any_of(parts: Iterable[Condition | None]) -> Condition | None:
    found: list[Condition] = []
    for part in parts:
        if part == ALWAYS:
            return ALWAYS
        found += options(part)
    return Condition(choices=(tuple(found),)) if len(found) > 1 else found[0] if found else None


def options(condition: Condition | None) -> tuple[Condition, ...]:
    """The conditions of which one must hold."""
    match condition:
        case None:
            return ()
        case Condition((), (), (choice,), ()):
            return choice
    return (condition,)


def bits_of(atoms: Iterable[int]) -> int:
    bits = 0
    for atom in atoms:
        bits |= 1 << atom
    return bits


def atoms_of(bits: int) -> list[int]:
    """The numbers of the bits that are set, in rising order."""
    digits, found = f"{bits:b}"[::-1], []
    place = digits.find("1")
    while place >= 0:
        found.append(place)
        place = digits.find("1", place + 1)
    return found


def literal_masks(condition: Condition) -> tuple[int, int]:
    """The bits that the literals of `condition` read, and what those must be."""
    wanted = bits_of(condition.needs)
    return wanted | bits_of(condition.forbids) if condition.forbids else wanted, wanted


class Literals:
    """Literals by number: the atoms of a ground task, then the facts that a condition negates."""

    def __init__(self, grounding: Grounding) -> None:
        forbidden = {atom for condition in conditions(grounding) for atom in condition.forbids}
        facts = sorted(atom for atom in forbidden if atom < len(grounding.numbers))
        self.negations = {fact: number for number, fact in enumerate(facts, grounding.atoms)}
        self.size = grounding.atoms + len(facts)

    def holding(self, facts: Sequence[int]) -> Sequence[int]:
        """Those that hold where just `facts` do, derived ones aside."""
        if not self.negations:
            return facts
        held = set(facts)
        return [*facts, *(number for fact, number in self.negations.items() if fact not in held)]

    def needs(self, condition: Condition) -> tuple[int, ...]:
        return self._signed(condition.needs, condition.forbids)

    def gives(self, effect: Effect) -> tuple[int, ...]:
        return self._signed(effect.adds, effect.deletes)

    def takes(self, effect: Effect) -> tuple[int, ...]:
        return self._signed(effect.deletes, effect.adds)

    def _signed(self, true: tuple[int, ...], false: Iterable[int]) -> tuple[int, ...]:
        if not (negations := self.negations):
            return true
        return (*true, *[negations[fact] for fact in false if fact in negations])


def conditions(grounding: Grounding) -> Iterator[Condition]:
    """Every condition of the task, and every option within one."""
    found = [e.condition for move in grounding.moves for e in (move.effect, *move.conditional)]
    found += [body for rules in grounding.strata for _, body in rules]
    found += [grounding.goal] if grounding.goal else []
    for condition in found:
        yield condition
        for choice in condition.choices:
            found += choice
