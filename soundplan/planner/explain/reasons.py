"""Why a task has no plan, in sentences: from the goal back to a missing fact or an unset fluent."""

from collections.abc import Iterator
from contextlib import suppress
from operator import attrgetter
from typing import NamedTuple

from soundplan.pddl.errors import LimitError
from soundplan.pddl.formulas import And, Atom, Formula, Not
from soundplan.pddl.task import Task
from soundplan.pddl.trees import conjuncts, substitute
from soundplan.pddl.writer import write_fact, write_formula, write_type
from soundplan.planner.explain.achievers import Achiever, Binding, achievers, near_misses
from soundplan.planner.explain.possibility import Possibility, options
from soundplan.planner.resources import GaveUp, Resources
from soundplan.semantics.compiled import compile_task
from soundplan.semantics.constancy import is_constant
from soundplan.semantics.operators import Operator, Schema
from soundplan.space import state_space
from soundplan.space.grounding.ground import Grounding
from soundplan.space.grounding.relaxed import VALUED, explore
from soundplan.space.pairs import Pairs
from soundplan.wording import counted, shorten

_MOST_NAMED = 3  # obstacles of the goal, or of one step
_MOST_ACTIONS = 4  # for one obstacle
_FIRST, _LAST = 12, 3  # sentences; the last are the deepest causes
_MOST_FOLLOWED, _MOST_WORK, _MOST_STATES = 200, 300_000, 3000


def goal_obstacles(grounding: Grounding, pairs: Pairs, resources: Resources) -> list[str]:
    """For a goal that was shown to be out of reach without a search."""
    sentences: list[tuple[str, bool]] = []
    with suppress(GaveUp, LimitError, RecursionError):  # the proof stands without its reasons
        for sentence in _Regression(grounding, pairs, resources).sentences():
            sentences.append(sentence)
    sentences = [*dict.fromkeys(sentences)]
    if len(sentences) <= _FIRST + _LAST + 1:
        return [text for text, _ in sentences]
    first, rest = [text for text, _ in sentences[:_FIRST]], sentences[_FIRST:]
    causes = [text for text, is_cause in rest if is_cause][-_LAST:]
    return [*first, f"({counted(len(rest) - len(causes), 'more reason')} left out)", *causes]


def goals_never_met(task: Task) -> list[str]:
    """For a search that ran out of states: the parts of the goal that hold in none, if it tells."""
    space, compiled = state_space(task, tallies=False), compile_task(task)
    parts = conjuncts(task.problem.goal)
    unmet = {part: Operator(Schema(task.domain, (), part)) for part in parts}
    nodes, seen = [space.initial], {space.initial}
    for node in nodes:
        if (
            len(nodes) * len(compiled.initial.facts) > 100 * _MOST_STATES
            or len(nodes) > _MOST_STATES
        ):
            return []
        world = compiled.start(space.state(node))
        unmet = {part: test for part, test in unmet.items() if not test.allowed(world)}
        if not unmet:
            return ["each part of the goal holds in some state, but never all at once"]
        new = [*dict.fromkeys(after for _, after in space.successors(node) if after not in seen)]
        nodes += new
        seen.update(new)
    where = f"holds in none of the {counted(len(nodes), 'state')} that steps can reach"
    return [f"the goal needs {_written(part)}, which {where}" for part in unmet][:_MOST_NAMED]


class _Rank(NamedTuple):
    """The lower, the more a step tells."""

    needs_itself: bool
    circular: bool  # it needs what is explained already
    obstacles: int
    constant: int  # a step that fails on what never changes is often one that nobody meant


class _Miss(NamedTuple):
    rank: _Rank
    who: str
    obstacles: list[Formula]


class _Regression:
    def __init__(self, grounding: Grounding, pairs: Pairs, resources: Resources) -> None:
        self._task, self._resources, self._work = grounding.task, resources, 0
        self._world = explore(grounding.task, lambda tried, size: resources.check_time())
        self._possibility = Possibility(grounding, pairs, self._world)
        self._world.charge = self._charge
        self._followed: set[Formula] = set()
        self._found: list[Formula] = []  # since the last was taken up

    def sentences(self) -> Iterator[tuple[str, bool]]:
        """Each with whether it names a cause that has no cause in turn."""
        obstacles = self._possibility.obstacles(self._task.problem.goal)
        for obstacle in obstacles[:_MOST_NAMED]:
            yield self._needs("the goal", [obstacle])
        if (more := len(obstacles) - _MOST_NAMED) > 0:
            yield f"the goal has {counted(more, 'more part')} that can never hold", False
        waiting: list[Formula] = []
        while waiting := self._found + waiting:  # depth first, so that each chain reads on
            wanted, self._found = waiting.pop(0), []
            yield from self._shortfalls(wanted)

    def _shortfalls(self, wanted: Formula) -> Iterator[tuple[str, bool]]:
        """For each action that could give `wanted`, what its nearest step can never have."""
        gives = f"would give {_written(wanted)}{' a value' * _is_value(wanted)}"
        misses = []
        for achiever, given in self._achievers(wanted):
            if lacking := [t for _, t in achiever.variables if not self._task.members(t)]:
                who = f"'{achiever.action.name}'" if achiever.action else "a rule"
                yield (
                    f"{who} {gives}, but there is no object of type {write_type(lacking[0])}",
                    True,
                )
            elif found := [*self._misses(wanted, achiever, given)]:
                misses.append(min(found, key=attrgetter("rank")))
        misses.sort(key=attrgetter("rank"))
        for place, miss in enumerate(misses[:_MOST_ACTIONS]):
            subject = f"{miss.who} {gives}, but"
            if miss.rank.circular and not (place or _is_value(wanted)):
                subject = (
                    f"{_written(wanted)} does not hold at first; {miss.who} would give it, but"
                )
            if not (place and miss.rank.needs_itself):
                yield self._needs(subject, miss.obstacles)
        if (more := len(misses) - _MOST_ACTIONS) > 0:
            yield f"{counted(more, 'more way')} to {_written(wanted)} can never be taken", False

    def _misses(self, wanted: Formula, achiever: Achiever, given: Binding) -> Iterator[_Miss]:
        domain = self._task.domain
        for binding in near_misses(domain, self._world, achiever, given):
            if obstacles := self._possibility.obstacles(substitute(achiever.condition, binding)):
                constant = [o for o in obstacles if is_constant(domain, o) and not _is_value(o)]
                circular = not self._followed.isdisjoint(obstacles)
                rank = _Rank(wanted in obstacles, circular, len(obstacles), len(constant))
                # One cause that has no cause in turn says all there is to say of a step.
                causes = [o for o in obstacles if not any(map(self._has_achiever, options(o)))]
                who = shorten(str(achiever.step(binding) or "a rule"), 200)
                yield _Miss(rank, who, (causes or obstacles)[:_MOST_NAMED])

    def _needs(self, subject: str, obstacles: list[Formula]) -> tuple[str, bool]:
        clauses, has_cause = [], False
        for obstacle in obstacles:
            ways = []
            for way in options(obstacle)[:_MOST_NAMED]:
                is_cause = not self._has_achiever(way)
                has_cause |= is_cause
                ways.append(self._cause(way) if is_cause else _consequence(way))
                if not (is_cause or way in self._followed) and len(self._followed) < _MOST_FOLLOWED:
                    self._followed.add(way)
                    self._found.append(way)
            clauses.append(", or ".join(ways))
        return f"{subject} needs {'; and '.join(clauses)}", has_cause

    def _cause(self, obstacle: Formula) -> str:
        text = _written(obstacle)
        match obstacle:
            case Atom() if _is_value(obstacle):
                return f"a value for {text}, which has none at first and which no action assigns"
            case Atom():
                return f"{text}, which is not in the initial state and which no action adds"
            case Not(Atom() as atom):
                return f"{text}, while {_written(atom)} holds at first and no action deletes it"
            case And((first, second)):
                return f"{_written(first)} and {_written(second)}, which never hold at once"
        return f"{text}, which is false and cannot change"

    def _has_achiever(self, wanted: Formula) -> bool:
        return any(self._achievers(wanted))

    def _achievers(self, wanted: Formula) -> Iterator[tuple[Achiever, Binding]]:
        for achiever in achievers(self._task.domain):
            if (given := achiever.match(self._task, wanted)) is not None:
                yield achiever, given

    def _charge(self, tried: int, size: int) -> None:
        self._resources.check_time()
        self._work += tried
        if self._work > _MOST_WORK:
            raise GaveUp


def _consequence(obstacle: Formula) -> str:
    if _is_value(obstacle):
        return f"a value for {_written(obstacle)}, which never gets one"
    return f"{_written(obstacle)}, which can never hold"


def _is_value(obstacle: Formula) -> bool:
    return isinstance(obstacle, Atom) and obstacle.predicate.startswith(VALUED)


def _written(formula: Formula) -> str:
    if isinstance(formula, Atom) and _is_value(formula):
        return shorten(write_fact((formula.predicate.removeprefix(VALUED), *formula.terms)), 200)
    return shorten(write_formula(formula), 200)
