"""What a ground task is made of. An atom is a number: first each fact, then each derived fact."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from soundplan.pddl.formulas import Fact
from soundplan.pddl.plans import Step
from soundplan.pddl.task import Task
from soundplan.semantics.compiler.expressions import Value
from soundplan.semantics.compiler.scope import Frame, Test


class Condition(NamedTuple):
    """It holds if all its parts do. None, in place of one, can never hold."""

    needs: tuple[int, ...] = ()
    forbids: tuple[int, ...] = ()
    choices: tuple[tuple["Condition", ...], ...] = ()  # one option of each must hold
    comparisons: tuple[tuple[Test, Frame], ...] = ()  # as the verifier compiles them


ALWAYS = Condition()


class GroundUpdate(NamedTuple):
    operator: str
    fluent: Fact
    value: Value
    frame: Frame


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
    comparisons: list[tuple[Test, Frame]] = []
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
