"""A domain with its problems, and what is known about them."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from soundplan.pddl.errors import InputError
from soundplan.pddl.plans import Step
from soundplan.pddl.reader.texts import read_task
from soundplan.pddl.source import Source
from soundplan.pddl.task import Task
from soundplan.wording import did_you_mean, quote


@dataclass(frozen=True, repr=False)
class Suite:
    """`optimal` has the length of a shortest plan, where known. `unsolvable` rests on proof.

    `plans` has the best known plans. One is a shortest if it has the `optimal` length.
    """

    name: str
    domain: Source
    problems: Mapping[str, Source]
    optimal: Mapping[str, int] = field(default_factory=dict)
    unsolvable: frozenset[str] = frozenset()
    plans: Mapping[str, tuple[Step, ...]] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<Suite {self.name} of {len(self.problems)}>"

    def best_length(self, name: str) -> int | None:
        """The optimal length, or else that of the best known plan."""
        return self.optimal.get(name, len(self.plans[name]) if name in self.plans else None)

    def task(self, name: str) -> Task:
        if name not in self.problems:
            hint = did_you_mean(name, self.problems)
            raise InputError(f"the suite {self.name} has no problem {quote(name)}{hint}")
        return read_task(self.domain, self.problems[name])
