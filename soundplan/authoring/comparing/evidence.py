"""The matchings under which the other task follows the reference along some paths."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator
from functools import cache
from itertools import chain, islice, permutations
from typing import Any, NamedTuple

from soundplan.authoring.comparing.names import Matching, Twin
from soundplan.authoring.comparing.pair import Pair, Steps
from soundplan.authoring.comparing.spaces import BoundedSpace
from soundplan.pddl.formulas import Atom, Equal, Fluent, Node
from soundplan.pddl.plans import Step
from soundplan.pddl.task import Task
from soundplan.pddl.trees import conjuncts, substitute, walk
from soundplan.planner.resources import Resources
from soundplan.space import StateSpace, state_space
from soundplan.space.choosing import small_grounding

_MOST_SORTED = 2000  # options for one step
_MOST_SHAPED = 30_000  # successors
_MOST_NEAR = 60  # paths
_BEAM = 20


class _View(NamedTuple):
    solved: bool
    successors: dict[Step, Any]

    @property
    def shape(self) -> Hashable:
        """What no matching changes."""
        return self.solved, tuple(sorted([len(step.arguments) for step in self.successors]))


class _Option(NamedTuple):
    """What a matching must gain for a step to have a certain twin, and the node after that."""

    gain: Matching
    node: Any


class Evidence:
    """The search leans towards the matching that is `likely`."""

    def __init__(self, reference: Task, task: Task, likely: Matching, resources: Resources) -> None:
        self._tasks, self._likely, self._resources = (reference, task), likely, resources
        self._paths: dict[
            Steps, Any
        ] = {}  # each after its prefixes, with its node in the reference
        self._order: list[Steps] = []
        self._views = [self._viewer(one) for one in self._tasks]
        self._roles = _roles(task)

    def add(self, path: Steps) -> None:
        """From now on the tasks must agree along `path`, and on each step that can follow it."""
        node = None
        for length, step in enumerate(path):
            self._paths.setdefault(path[:length], node)
            node = self._views[0](node).successors[step]
        self._paths.setdefault(path, node)
        for step, after in self._views[0](node).successors.items():
            self._paths.setdefault((*path, step), after)
        self._order = [*self._paths]

    def shapes_differ(self) -> bool:
        """Whether the first few steps branch in ways that no change of names can make alike."""
        kinds: dict[Hashable, int] = {}
        work = 0

        @cache
        def shape(side: int, node: Any, depth: int) -> int:
            nonlocal work
            self._resources.check_time()
            view = self._views[side](node)
            work += 1 + len(view.successors)
            if not depth or work > _MOST_SHAPED:
                return kinds.setdefault(view.shape, len(kinds))
            below = sorted([shape(side, after, depth - 1) for after in view.successors.values()])
            return kinds.setdefault((view.shape, *below), len(kinds))

        for depth in range(50):
            differ = shape(0, None, depth) != shape(1, None, depth)
            if differ or work > _MOST_SHAPED:
                return work <= _MOST_SHAPED
        return False

    def matchings(self) -> Iterator[Matching]:
        """Each that fits the evidence, as it stands by then.

        Other names are matched as is likely. Of matchings that a symmetry relates, one is given.
        """
        nodes: dict[Steps, Any] = {}
        stack = [(Matching({}, {}), iter([_Option(Matching({}, {}), None)]))]
        while stack:
            self._resources.check_time()
            (matching, options), path = stack[-1], self._order[len(stack) - 1]
            if (option := next(options, None)) is None:
                stack.pop()
                continue
            matching, nodes[path] = matching.extended(option.gain), option.node
            if not self._agree(path, option.node, matching):
                continue
            if len(stack) == len(self._order):
                # Its failure adds evidence, so the search goes on from here.
                yield matching.extended(self._likely)
            *before, step = self._order[len(stack)]
            stack.append((matching, self._options(step, nodes[tuple(before)], matching)))

    def nearest(self, named: Matching) -> Matching:
        """Where no matching works, one under which the first steps are most alike.

        A witness under any other would be about the names, and not about the slip. For that
        reason it is slow to give up a twin that is `named` alike.
        """
        paths: list[tuple[Steps, Any]] = [((), None)]
        seen: set[Step] = set()
        for path, node in islice(paths, _MOST_NEAR):
            steps = self._views[0](node).successors.items()
            paths += [((*path, step), after) for step, after in steps if step not in seen]
            seen.update(step for step, _ in steps)
        beam: list[tuple[int, Matching, dict[Steps, Any]]] = [(0, Matching({}, {}), {(): None})]
        for path, node in paths[1:_MOST_NEAR]:
            wider = [(faults + 2, matching, nodes) for faults, matching, nodes in beam]
            for faults, matching, nodes in beam:
                if path[:-1] in nodes:
                    options = self._options(path[-1], nodes[path[:-1]], matching)
                    for gain, after in islice(options, _BEAM):
                        unlike = self._views[0](node).shape != self._views[1](after).shape
                        wider.append(
                            (faults + unlike, matching.extended(gain), nodes | {path: after})
                        )
            beam = sorted(
                wider,
                key=lambda one: (
                    one[0] + 5 * one[1].departures(named),
                    one[1].departures(self._likely),
                ),
            )[:_BEAM]
        return beam[0][1].extended(self._likely)

    def _agree(self, path: Steps, node: Any, matching: Matching) -> bool:
        ours, theirs = self._views[0](self._paths[path]), self._views[1](node)
        if ours.shape != theirs.shape:
            return False
        return not ours.solved or Pair(*self._tasks, matching).replayed(path) is None

    def _options(self, step: Step, node: Any, matching: Matching) -> Iterator[_Option]:
        options, seen = self._every_option(step, node, matching), set()
        first = sorted(
            islice(options, _MOST_SORTED), key=lambda option: option.gain.departures(self._likely)
        )
        for option in chain(first, options):
            roles = [self._roles[name] for _, name in sorted(option.gain.objects.items())]
            if (key := (*option.gain.actions.values(), *roles)) not in seen:
                seen.add(key)
                yield option

    def _every_option(self, step: Step, node: Any, matching: Matching) -> Iterator[_Option]:
        arity, back = len(step.arguments), matching.inverse()
        known = matching.actions.get((step.name, arity))
        for other, after in self._views[1](node).successors.items():
            free = (other.name, arity) not in back.actions
            if len(other.arguments) != arity or not (other.name == known.name if known else free):
                continue
            for places in [known.places] if known else permutations(range(arity)):
                self._resources.check_time()
                pairs = {
                    (step.arguments[n], name)
                    for n, name in zip(places, other.arguments, strict=True)
                }
                new = {old: name for old, name in pairs if matching.objects.get(old) != name}
                one_to_one = len(pairs) == len({*step.arguments}) == len({*other.arguments})
                taken = any(old in matching.objects or new[old] in back.objects for old in new)
                if one_to_one and not taken:
                    action = {} if known else {(step.name, arity): Twin(other.name, places)}
                    yield _Option(Matching(action, new), after)

    def _viewer(self, task: Task) -> Callable[[Any], _View]:
        """The node None is the start. Nothing is grounded until a view is asked for."""
        resources = self._resources

        @cache
        def space() -> StateSpace:
            if small_grounding(task, lambda size: resources.check_time()):
                return state_space(task, tallies=False)
            return BoundedSpace(task, resources)

        @cache
        def view(node: Any) -> _View:
            node = space().start if node is None else node
            successors = dict(space().successors(node))
            resources.reserve(1000 + 600 * len(successors))
            return _View(space().is_goal(node), successors)

        return view


def _roles(task: Task) -> dict[str, int]:
    """Objects have one role only if swapping them leaves the task as it is."""
    problem = task.problem
    parts: list[tuple[Hashable, Node]] = [("goal", part) for part in conjuncts(problem.goal)]
    parts += [("fact", Atom(fact[0], fact[1:])) for fact in problem.facts]
    parts += [(value, Fluent(fluent[0], fluent[1:])) for fluent, value in problem.values]
    parts += [("metric", problem.metric.expression)] if problem.metric else []
    mentions: dict[str, list[Hashable]] = defaultdict(list)
    for label, part in parts:
        for name in {term for node in walk(part) for term in _terms(node)}:
            mentions[name].append((label, substitute(part, {name: "*"})))
    for name in (*(constant.name for constant in task.domain.constants), *task.domain.borrowed):
        mentions[name].append(name)
    roles: dict[Hashable, int] = {}
    return {
        name: roles.setdefault((types, frozenset(Counter(mentions[name]).items())), len(roles))
        for name, types in task.objects.items()
    }


def _terms(node: Node) -> tuple[str, ...]:
    if isinstance(node, Equal):
        return node.left, node.right
    return node.terms if isinstance(node, Atom | Fluent) else ()
