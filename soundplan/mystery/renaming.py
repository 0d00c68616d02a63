"""A one-to-one change of names, and the file that records it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from soundplan.mystery.tree import KINDS, rename_task
from soundplan.pddl.errors import InputError
from soundplan.pddl.formulas import Atom
from soundplan.pddl.plans import Plan, PlanLike, Step, read_plan
from soundplan.pddl.source import parse_json
from soundplan.pddl.spelling import respelled
from soundplan.pddl.task import Task
from soundplan.wording import quote

FORMAT = 1
_WORD = re.compile(r"\??\w(?:[\w-]*\w)?")
_PART = re.compile(r"[^\W_]+")
_NAME = re.compile(r"[^\s();]+")


@dataclass(frozen=True)
class Renaming:
    """`names` maps each kind ("actions", "objects", ...) to its original and new names."""

    scheme: str
    seed: int
    names: Mapping[str, Mapping[str, str]]

    def task(self, task: Task) -> Task:
        """`task` in the new names. It must be one of those that the renaming was made for."""
        return rename_task(task, lambda kind, name: self.names[kind][name])

    def plan(self, plan: PlanLike) -> Plan:
        """`plan` in the new names. It gets the same verdict there, however faulty it is."""
        steps = respelled(read_plan(plan), self._spellings)
        return tuple(self._step(s) if isinstance(s, Step) else s for s in steps)

    def restore(self, plan: PlanLike) -> Plan:
        """A plan that uses the new names, in the original ones."""
        return self.inverse.plan(plan)

    def atom(self, atom: Atom) -> Atom:
        """A ground atom in the new names."""
        terms = tuple([self._name("objects", name) for name in atom.terms])
        return Atom(self._name("predicates", atom.predicate), terms)

    def text(self, text: str) -> str:
        """Free text, with each original name replaced, also as part of a compound word."""

        def whole_or_parts(word: re.Match[str]) -> str:
            return self._words.get(word[0].lower()) or _PART.sub(part, word[0])

        def part(word: re.Match[str]) -> str:
            return self._words.get(word[0].lower(), word[0])

        return _WORD.sub(whole_or_parts, text)

    def strangers(self, plan: Plan) -> Iterator[tuple[int, str]]:
        """Each step's number with each of its names that this renaming does not have."""
        for number, step in enumerate(plan, 1):
            if not isinstance(step, Step):
                yield number, step.text
                continue
            for kind, name in (("actions", step.name), *(("objects", a) for a in step.arguments)):
                if name not in self.names[kind]:
                    yield number, name

    @cached_property
    def inverse(self) -> Self:
        flipped = {k: {new: old for old, new in names.items()} for k, names in self.names.items()}
        return replace(self, names=flipped)

    def to_json(self) -> dict[str, Any]:
        return {"format": FORMAT, "scheme": self.scheme, "seed": self.seed, "names": self.names}

    @classmethod
    def from_json(cls, data: object, file: str = "renaming.json") -> Self:
        match data:
            case {"format": int(version)} if version > FORMAT:
                message = f"this renaming has format {version}; upgrade soundplan to read it"
            case {"format": 1, "scheme": str(scheme), "seed": int(seed), "names": dict(names)}:
                faulty = [kind for kind in KINDS if not _is_one_to_one(names.get(kind))]
                if not faulty:
                    return cls(scheme, seed, {kind: names[kind] for kind in KINDS})
                message = f"{quote(faulty[0])} must map names to distinct names"
            case _:
                message = "not a renaming; expected the renaming.json that `mystery` wrote"
        raise InputError.at(file, message)

    @classmethod
    def parse(cls, text: str, file: str = "renaming.json") -> Self:
        return cls.from_json(parse_json(text, file), file)

    def _step(self, step: Step) -> Step:
        arguments = tuple([self._name("objects", name) for name in step.arguments])
        return step._replace(name=self._name("actions", step.name), arguments=arguments)

    def _name(self, kind: str, name: str) -> str:
        if name in self.names[kind]:
            return self.names[kind][name]
        # An unknown name has to stay unknown, even if it means something on the other side.
        while name in self.inverse.names[kind]:
            name = f"unknown-{name}"
        return name

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {name.lower(): name for name in self.names["objects"] if name != name.lower()}

    @cached_property
    def _words(self) -> dict[str, str]:
        pairs = (pair for kind in reversed(KINDS) for pair in self.names[kind].items())
        return {old.lower(): new for old, new in pairs}


def _is_one_to_one(names: object) -> bool:
    return (
        isinstance(names, dict)
        and all(isinstance(n, str) and _NAME.fullmatch(n) for n in (*names, *names.values()))
        and len(set(names.values())) == len(names)
    )
