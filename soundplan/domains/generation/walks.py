"""Fresh problems of any domain: walk from a problem to a new start, and on from there to a goal."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import count
from random import Random
from typing import Any

from soundplan.domains.generation.drafts import Draft, Sieve
from soundplan.domains.generation.goals import GoalShape, merit
from soundplan.domains.generation.reach import Reach
from soundplan.domains.suite import Suite
from soundplan.pddl.errors import InputError
from soundplan.pddl.features import has_hard_constraints
from soundplan.pddl.plans import Step
from soundplan.pddl.task import Task
from soundplan.pddl.trees import conjuncts
from soundplan.planner import find_plan
from soundplan.semantics.compiled import CompiledTask
from soundplan.semantics.world import EffectError, World
from soundplan.space import state_space
from soundplan.verifier import State, restart

# All limits are counts, so that a seed gives the same problems on every machine.
_PATIENCE = 80
_STRICT_TRIES = 12
_LAX_TRIES = 3
_LONGEST_WALK = 300
_PLANNER_TRIES = 2  # that give up in a row
_EXPANSIONS = 1000
_STATES_NEARBY = 500

_Path = list[tuple[Step, Any]]


def sizes_in(suite: Suite) -> dict[str, int]:
    """The number of objects of each problem. Refuses a suite that cannot be walked."""
    sizes = {}
    for name, source in suite.problems.items():
        task = suite.task(name)
        if task.temporal or has_hard_constraints(task):
            what = "time" if task.temporal else "trajectory constraints"
            message = f"generating needs classical or numeric problems, and this one has {what}"
            raise InputError.at(source.name, message)
        sizes[name] = len(task.problem.objects)
    return sizes


def walked_drafts(suite: Suite, names: Sequence[str], rng: Random, sieve: Sieve) -> Iterator[Draft]:
    """Drafts from each of the named problems in turn."""
    names = rng.sample(names, len(names))
    walker_of = lru_cache(maxsize=8)(lambda name: _Walker(suite.task(name), rng, sieve))
    if not any(walker_of(name).shape.size for name in names):
        raise InputError(f"no goal in {suite.name} requires anything that a step can change")

    def tries() -> Iterator[Draft | None]:
        for turn in count():
            walker = walker_of(names[turn % len(names)])
            while (draft := walker.draw()) is None and walker.strict_tries:
                yield None
            yield draft or walker.draw()

    return sieve.until_dry(tries(), _PATIENCE)


class _Walker:
    """Draws from one problem.

    While it has strict tries left, it holds out for a start like the problem's, a goal with as
    many parts and at least half as many still to reach, and no plan of 3 steps. After that it takes
    the best of a few tries that have no plan of 1 step.
    """

    def __init__(self, task: Task, rng: Random, sieve: Sieve) -> None:
        self._task, self._rng, self._sieve = task, rng, sieve
        self.shape = GoalShape(task)
        self.strict_tries = _STRICT_TRIES
        self._space = state_space(task, tallies=False)
        self._at_rest = {fact[0] for fact in task.problem.facts} | self.shape.predicates
        self._steps = min(30 + 10 * self.shape.size, _LONGEST_WALK)
        self._planner_tries = _PLANNER_TRIES

    def draw(self) -> Draft | None:
        strict = self.strict_tries > 0
        tries = [self._attempt(strict) for _ in range(1 if strict else _LAX_TRIES)]
        for draft in sorted(filter(None, tries), key=_richness, reverse=True):
            if self._sieve.admits(draft.task):
                self.strict_tries = _STRICT_TRIES if strict else _STRICT_TRIES // 3
                return draft
        self.strict_tries -= strict
        return None

    def _attempt(self, strict: bool) -> Draft | None:
        start = self._start(strict)
        if start is None or not self.shape.size:
            return None
        first = self._space.state(start)
        draft = self._draft(start, first, self._walk(start, self._steps), strict)
        if strict and not draft:
            return self._draft(start, first, self._planned(start, first), strict)
        return draft

    def _draft(self, start: Any, first: State, path: _Path, strict: bool) -> Draft | None:
        path = self._best_part(first, path, strict)
        if not path:
            return None
        goal = self.shape.goal(self.shape.choices(first, self._space.state(path[-1][1])), self._rng)
        task = restart(self._task, first)
        task = replace(task, problem=replace(task.problem, goal=goal))
        compiled = CompiledTask(task)
        if self._is_near(compiled, start, 3 if strict else 1):
            return None
        return Draft(task, _without_detours(compiled, [step for step, _ in path]), is_rough=True)

    def _start(self, strict: bool) -> Any:
        """Where steps cannot be undone, a long walk spoils the problem. So a miss shortens it."""
        if not strict:
            path = self._walk(self._space.initial, int(self._steps ** self._rng.random()) - 1)
            return path[-1][1] if path else self._space.initial
        most = self._steps >> (_STRICT_TRIES - self.strict_tries) % 6
        path = self._walk(self._space.initial, self._rng.randint(most // 2, most) + 1)
        nodes = [node for _, node in reversed(path) if node != self._space.initial]
        if self.strict_tries > _STRICT_TRIES // 2:  # with no block left in the hand, say
            states = ((node, self._space.state(node)) for node in nodes)
            return next((n for n, s in states if {f[0] for f in s.facts} <= self._at_rest), None)
        return nodes[0] if nodes else None

    def _walk(self, node: Any, length: int) -> _Path:
        """It favours new states and little-used actions, which leads deeper than plain chance."""
        path: _Path = []
        visited, used = {node}, Counter[object]()
        while len(path) < length and (options := self._space.successors(node)):
            by_action: dict[str, _Path] = {}
            for option in [one for one in options if one[1] not in visited] or options:
                by_action.setdefault(option[0].name, []).append(option)
            (name,) = self._rng.choices([*by_action], [(1 + used[n]) ** -2 for n in by_action])
            options = by_action[name]
            ((step, node),) = self._rng.choices(options, [(1 + used[s]) ** -2 for s, _ in options])
            path.append((step, node))
            visited.add(node)
            used.update((name, step))
        return path

    def _planned(self, start: Any, first: State) -> _Path:
        """The planner's way to the problem's own goal, for a shape that chance does not reach."""
        if not self._planner_tries:
            return []
        result = find_plan(restart(self._task, first), seconds=None, expansions=_EXPANSIONS)
        if result.status != "unsolvable":  # which is the start's fault
            self._planner_tries = self._planner_tries - 1 if result.plan is None else _PLANNER_TRIES
        path, node = [], start
        for step in result.plan or ():
            path.append((step, node := dict(self._space.successors(node))[step]))
        return path

    def _best_part(self, first: State, path: _Path, strict: bool) -> _Path:
        """The path up to the state that gives the best goal, or none if no state will do."""
        best, ends = (0, 0), [0]
        for end, (_, node) in enumerate(path, 1):
            parts, new = merit(self.shape.choices(first, self._space.state(node)))
            enough = parts == self.shape.size and 2 * new >= self.shape.unmet if strict else new > 0
            if enough and (parts, new) >= best:
                best, ends = (parts, new), [*ends, end] if (parts, new) == best else [end]
        return path[: self._rng.choice(ends)]

    def _is_near(self, compiled: CompiledTask, start: Any, steps: int) -> bool:
        """Whether the goal is at most `steps` away. Past the first, only some states are tried."""
        for seen, (node, depth) in enumerate(Reach(self._space, start)):
            if depth > steps or (depth > 1 and seen > _STATES_NEARBY):
                break
            if compiled.goal.allowed(compiled.start(self._space.state(node))):
                return True
        return False


def _richness(draft: Draft) -> tuple[int, int]:
    return len(conjuncts(draft.task.problem.goal)), len(draft.plan or ())


def _without_detours(compiled: CompiledTask, plan: list[Step]) -> tuple[Step, ...]:
    """Leaves out each step that the goal can do without, with the later ones that needed it."""

    def takes(step: Step, world: World) -> bool:
        operator = compiled.operators[step]
        try:
            if allowed := operator.allowed(world):
                world.apply(operator.change(world))
        except EffectError:
            return False
        return allowed

    here, done = compiled.start(), 0
    while done < len(plan):
        trial = compiled.start(here.freeze())
        rest = [step for step in plan[done + 1 :] if takes(step, trial)]
        if compiled.goal.allowed(trial):
            plan[done:] = rest
        else:
            takes(plan[done], here)
            done += 1
    return tuple(plan)
