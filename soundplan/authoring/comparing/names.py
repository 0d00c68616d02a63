"""Which step of one task stands for which of the other."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from soundplan.mystery.isomorphism import Name, isomorphism
from soundplan.pddl.plans import Step
from soundplan.pddl.task import Task

K = TypeVar("K", bound=Hashable)
ActionKey = tuple[str, int]


class Twin(NamedTuple):
    """An action of the other task, with the reference's place for each of its parameters."""

    name: str
    places: tuple[int, ...]


@dataclass(frozen=True)
class Matching:
    """The other task's action and object for those of the reference that have one."""

    actions: Mapping[ActionKey, Twin]
    objects: Mapping[str, str]

    def inverse(self) -> "Matching":
        actions = {
            (twin.name, arity): Twin(name, tuple(map(twin.places.index, range(arity))))
            for (name, arity), twin in self.actions.items()
        }
        return Matching(actions, {new: old for old, new in self.objects.items()})

    def extended(self, more: "Matching") -> "Matching":
        """With those twins of `more` that are free on both sides."""
        if not (more.actions or more.objects):
            return self
        back = self.inverse()
        actions = {k: t for k, t in more.actions.items() if (t.name, k[1]) not in back.actions}
        objects = {old: new for old, new in more.objects.items() if new not in back.objects}
        return Matching({**actions, **self.actions}, {**objects, **self.objects})

    def departures(self, other: "Matching") -> int:
        """How many of its actions and objects have another twin in `other`."""
        actions = sum(
            other.actions.get(k, twin).name != twin.name for k, twin in self.actions.items()
        )
        return actions + sum(
            other.objects.get(old, new) != new for old, new in self.objects.items()
        )

    def changes(self) -> list[str]:
        """Only what has another name, or another order of parameters."""
        pairs = [*self._heads().items(), *self.objects.items()]
        return [f"{old} is {new}" for old, new in pairs if old != new]

    def to_json(self) -> dict[str, Any]:
        actions = [
            {"reference": name, "other": twin.name, "parameters": [n + 1 for n in twin.places]}
            for (name, _), twin in self.actions.items()
        ]
        return {"actions": actions, "objects": dict(self.objects)}

    def _heads(self) -> dict[str, str]:
        def head(name: str, places: Iterable[int]) -> str:
            return str(Step(name, tuple(f"?{place + 1}" for place in places)))

        return {head(name, range(n)): head(*twin) for (name, n), twin in self.actions.items()}


class Translation(dict[Step, Step]):
    """Each step under a matching that has a twin for every name."""

    def __init__(self, matching: Matching) -> None:
        self._actions, self._objects = matching.actions, matching.objects

    def __missing__(self, step: Step) -> Step:
        name, places = self._actions[step.name, len(step.arguments)]
        arguments = tuple([self._objects[step.arguments[place]] for place in places])
        return self.setdefault(step, Step(name, arguments))


def padded(matching: Matching, reference: Task, task: Task) -> Matching:
    """Each name that has no twin is given one which the task on the other side lacks."""
    for source, target in ((reference, task), (task, reference)):
        actions, objects = dict(matching.actions), dict(matching.objects)
        taken = {*target.domain.actions_by_key, *((t.name, n) for (_, n), t in actions.items())}
        for name, arity in source.domain.actions_by_key:
            if (name, arity) not in actions:
                actions[name, arity] = Twin(_unused(name, arity, taken), tuple(range(arity)))
        taken = {(name, 0) for name in (*target.objects, *objects.values())}
        objects |= {old: _unused(old, 0, taken) for old in source.objects if old not in objects}
        matching = Matching(actions, objects).inverse()
    return matching


def by_name(reference: Task, task: Task) -> Matching:
    """Hyphens and underscores do not count, unless they tell two names or two numbers apart."""
    keys = [one.domain.actions_by_key for one in (reference, task)]
    actions = _alike(keys[0], keys[1], lambda key, spell: (spell(key[0]), key[1]))
    objects = _alike(reference.objects, task.objects, lambda name, spell: spell(name))
    return Matching({k: Twin(name, tuple(range(n))) for k, (name, n) in actions.items()}, objects)


def by_structure(
    reference: Task, task: Task, check: Callable[[], None], within: Matching | None = None
) -> Matching | None:
    """A matching under which the two are written alike, but for the names of predicates and such.

    It agrees with `within`, if that is given, and has nothing more.
    """
    if reference.lenient != task.lenient and reference.functions:
        return None  # they read an undefined number differently
    fixed: dict[Name, Name] = {}
    if within:
        fixed |= {(old,): (new,) for old, new in within.objects.items()}
        for key, (name, places) in within.actions.items():
            fixed[key] = name, key[1]
            fixed |= {(*key, old): (name, key[1], new) for new, old in enumerate(places)}
    found = isomorphism(reference, task, fixed, check)
    if found is None or (within and found != fixed):
        return None
    actions = {
        key: Twin(found[key][0], tuple(sorted(range(key[1]), key=lambda n: found[*key, n])))
        for key in reference.domain.actions_by_key
    }
    return Matching(actions, {name: found[name,][0] for name in reference.objects})


_SPELLINGS: tuple[Callable[[str], str], ...] = (
    lambda name: name,
    lambda name: name.replace("_", "-"),
    lambda name: re.sub(r"(?<!\d)-|-(?!\d)", "", re.sub("[-_]+", "-", name)),  # 1-11 is not 11-1
)


def _alike(
    ours: Collection[K], theirs: Collection[K], key: Callable[[K, Callable[[str], str]], K]
) -> dict[K, K]:
    found: dict[K, K] = {}
    for spell in _SPELLINGS:
        groups: dict[K, tuple[list[K], list[K]]] = defaultdict(lambda: ([], []))
        for side, (names, taken) in enumerate([(ours, {*found}), (theirs, {*found.values()})]):
            for name in names:
                if name not in taken:
                    groups[key(name, spell)][side].append(name)
        found |= {one[0]: other[0] for one, other in groups.values() if len(one) == len(other) == 1}
    return {name: found[name] for name in ours if name in found}


def _unused(name: str, arity: int, taken: set[ActionKey]) -> str:
    while (name, arity) in taken:
        name = f"unmatched-{name}"
    taken.add((name, arity))
    return name
