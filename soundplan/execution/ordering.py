"""Which steps of a sequential plan must keep their order.

Two steps keep it if they are mutex by the verifier's rule, which covers causal links and
threats alike. Swapping any other neighbours changes nothing that either reads, so each has the
same effect as before: every topological order passes the same tests and ends in the same state.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from soundplan.pddl import limits
from soundplan.pddl.errors import LimitError
from soundplan.pddl.formulas import Fact
from soundplan.pddl.plans import Step
from soundplan.pddl.task import Task
from soundplan.semantics.compiled import CompiledTask, compile_task
from soundplan.semantics.world import State
from soundplan.verifier.time.mutexes import Use, reads, writes

_WIDEST = 8  # two groups that are both wider meet in one step, or the edges would be quadratic
_MEMORY = 2**14  # how many steps back an edge can be seen to follow from others
_MOST_BINDINGS = 20_000  # to list for one step; an action that needs more overlaps with nothing

_EVERYTHING: Fact = ()
_SHARED, _ALONE = ("reads", _EVERYTHING), ("sets", _EVERYTHING)
_NUMERIC = ("reads", "shifts", "sets")


@dataclass(slots=True)
class _Accesses:
    """The last steps to use one fact in one way, and the group before, which they all wait for."""

    use: str = ""
    current: list[int] = field(default_factory=list)
    previous: list[int] = field(default_factory=list)

    def join(self, number: int, use: str) -> list[int]:
        if use != self.use or use == "sets":
            self.use, self.previous, self.current = use, self.current, []
        elif len(self.current) == _WIDEST < len(self.previous):
            self.previous = self.current[:1]
        self.current.append(number)
        return self.previous


def orderings(
    task: Task, steps: Sequence[Step], state: State | None = None
) -> list[tuple[int, int]]:
    """The edges for `steps`, which must be applicable in turn from `state`."""
    compiled = compile_task(task)
    if not compiled.plain:  # constraints and preferences can tell any two orders apart
        return chain(len(steps))
    return list(_reduced(_predecessors(_uses(compiled, steps, state))))


def chain(length: int) -> list[tuple[int, int]]:
    return [(number, number + 1) for number in range(1, length)]


def _uses(
    compiled: CompiledTask, steps: Sequence[Step], state: State | None
) -> Iterator[list[Use]]:
    world = compiled.start(state)
    opaque = {action.name for action in compiled.domain.actions if action.locals}
    mentions: dict[Step, list[Use]] = {}
    for step in steps:
        operator = compiled.operators[step]
        change = operator.change(world)
        if step not in mentions and step.name not in opaque:
            found: Iterable[Use] = [("tests", f) for f in (*operator.needs, *operator.forbids)]
            schema = operator.schema
            try:
                if operator.test or operator.run:
                    world.work = limits.QUANTIFIER_WORK - 10 * _MOST_BINDINGS
                    binding = operator.binding
                    found = reads([schema.condition], schema.effect, binding, "", compiled, world)
                mentions[step] = [use for use in found if _may_change(use, compiled)]
            except LimitError:
                opaque.add(step.name)
        yield [_SHARED, *mentions[step], *writes(change)] if step in mentions else [_ALONE]
        world.apply(change)


def _may_change(use: Use, compiled: CompiledTask) -> bool:
    return use[0] != "tests" or use[1][0] not in compiled.domain.static


def _predecessors(steps: Iterable[list[Use]]) -> Iterator[set[int]]:
    accesses: dict[tuple[bool, Fact], _Accesses] = {}
    for number, step_uses in enumerate(steps, 1):
        uses: dict[tuple[bool, Fact], str] = {}
        for use, fact in step_uses:
            key = use in _NUMERIC, fact  # a predicate and a function may share a name
            uses[key] = use if uses.get(key, use) == use else "sets"  # two uses clash with any
        found: set[int] = set()
        for key, use in uses.items():
            if key not in accesses:
                accesses[key] = _Accesses()
            found.update(accesses[key].join(number, use))
        yield found


def _reduced(predecessors: Iterable[set[int]]) -> Iterator[tuple[int, int]]:
    """The edges that do not follow from others."""
    ancestors: dict[int, int] = {}  # bit d is set if the step d places earlier is one
    remembered = 2**_MEMORY - 1
    for number, earlier in enumerate(predecessors, 1):
        reached = 0
        for parent in sorted(earlier, reverse=True):
            distance = number - parent
            if distance >= _MEMORY:
                yield parent, number
            elif not reached & (1 << distance):
                yield parent, number
                reached |= (ancestors[parent] | 1) << distance
        ancestors[number] = reached & remembered
        ancestors.pop(number - _MEMORY, None)
