"""PDDL 3 constraints and preferences, followed state by state (Gerevini and Long 2005).

A constraint under `forall` is never expanded. Each state gives the set of bindings under which
its conditions hold, and a monitor works on those sets.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from soundplan.pddl.formulas import TRUE, And, Forall, Formula, Modal, Preference, Typed
from soundplan.pddl.numbers import Number
from soundplan.pddl.task import Task, memoised
from soundplan.pddl.trees import conjuncts
from soundplan.verifier.compiler.conditions import Solver, compile_solver
from soundplan.verifier.compiler.scope import Scope
from soundplan.verifier.machine import Machine, machine_of
from soundplan.verifier.world import World

Binding = tuple[str, ...]
# These look for the bindings that fail, and the others for those that hold.
_UNIVERSAL = ("at end", "always", "hold-during", "hold-after")


@dataclass(frozen=True, slots=True)
class Owner:
    """The preference that a constraint is part of. It counts once for each `outer` binding."""

    name: str
    number: int
    outer: int  # how many of the variables are quantified outside it


@dataclass(frozen=True, slots=True)
class Constraint:
    modal: Modal
    variables: tuple[Typed, ...]
    owner: Owner | None  # None if it is a hard one
    solvers: tuple[Solver, ...]  # for each condition, then for all bindings
    scope: Scope


class Monitor:
    """One constraint in one run. `broken` grows as bindings fail for good."""

    def __init__(self, constraint: Constraint) -> None:
        self.constraint = constraint
        self.broken: dict[Binding, None] = {}
        self._marked: set[Binding] = set()  # what is marked depends on the modality
        self._open: dict[Binding, Number] = {}
        self._frame = constraint.scope.frame()

    def observe(self, world: World, time: Number, until: Number | None) -> None:
        """Take in the state that lasts from `time` to `until`; None if it is the last one."""
        modal, last = self.constraint.modal, until is None
        match modal.operator:
            case "at end" | "always":
                if last or modal.operator == "always":
                    self._break(self._find(0, world))
            case "hold-during":
                start, end = modal.times
                covers_start = time <= start and (until is None or start < until)
                if covers_start or start <= time < end:
                    self._break(self._find(0, world))
            case "hold-after":
                # Accounts differ on whether one later state is enough. Needing all satisfies both.
                if last or time > modal.times[0]:
                    self._break(self._find(0, world))
            case "sometime" | "within":
                if not modal.times or time <= modal.times[0]:
                    self._marked.update(self._find(0, world))
                if last:
                    self._break([b for b in self._find(-1, world) if b not in self._marked])
            case "at-most-once":
                now = self._find(0, world)
                self._break([b for b in now if b in self._marked and b not in self._open])
                self._marked.update(now)
                self._open = dict.fromkeys(now, time)
            case "sometime-before":
                self._break([b for b in self._find(0, world) if b not in self._marked])
                self._marked.update(self._find(1, world))
            case _:  # sometime-after is always-within without a deadline
                self._await(world, time, last)

    def _await(self, world: World, time: Number, last: bool) -> None:
        for binding in self._find(0, world):
            self._open.setdefault(binding, time)
        for patience in self.constraint.modal.times:
            self._break([b for b, since in self._open.items() if time > since + patience])
        for binding in self._find(1, world) if self._open else ():
            self._open.pop(binding, None)
        if last:
            self._break([*self._open])

    def _find(self, index: int, world: World) -> list[Binding]:
        world.work = 0  # the limit is for one formula
        return self.constraint.solvers[index](world, self._frame)

    def _break(self, bindings: list[Binding]) -> None:
        if bindings:
            self.broken.update(dict.fromkeys(bindings))


@memoised
def constraints_of(task: Task) -> list[Constraint]:
    """The hard constraints, and the preferences that the metric counts."""
    return list(_constraints(machine_of(task)))


def has_hard_constraints(task: Task) -> bool:
    """Whether a plan can be invalid for breaking a trajectory constraint."""
    parts = quantified(And((task.domain.constraints, task.problem.constraints)))
    return not all(isinstance(part, Preference) for _, part in parts)


def violations(monitors: list[Monitor]) -> Counter[str]:
    broken = {
        (owner, binding[: owner.outer])
        for monitor in monitors
        if (owner := monitor.constraint.owner)
        for binding in monitor.broken
    }
    return Counter(owner.name for owner, _ in broken)


def quantified(
    formula: Formula, outer: tuple[Typed, ...] = ()
) -> Iterator[tuple[tuple[Typed, ...], Formula]]:
    """Each part under the `and`s and `forall`s of `formula`, with the variables above it."""
    for part in conjuncts(formula):
        if isinstance(part, Forall):
            yield from quantified(part.body, outer + part.variables)
        else:
            yield outer, part


def _constraints(machine: Machine) -> Iterator[Constraint]:
    problem = machine.task.problem
    soft_goals = [
        (outer, Preference(part.name, Modal("at end", (), (part.body,))))
        for outer, part in quantified(problem.goal)
        if isinstance(part, Preference)
    ]
    parts = [*quantified(machine.domain.constraints), *quantified(problem.constraints), *soft_goals]
    for number, (outer, part) in enumerate(parts):
        owner = Owner(part.name, number, len(outer)) if isinstance(part, Preference) else None
        if owner and owner.name not in machine.preferences:
            continue
        body = part.body if isinstance(part, Preference) else part
        for variables, modal in quantified(body, outer):
            assert isinstance(modal, Modal), "the reader allows nothing else here"
            scope = Scope(machine.domain)
            wanted = modal.operator not in _UNIVERSAL
            solvers = [compile_solver(variables, c, scope, wanted) for c in (*modal.parts, TRUE)]
            yield Constraint(modal, variables, owner, tuple(solvers), scope)
