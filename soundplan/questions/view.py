"""A task as the model is shown it: renamed or not, in PDDL or in English.

Fixed wording avoids words that domains use as names, so that it gives away no renamed task.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from soundplan.mystery.renaming import Renaming
from soundplan.pddl import Step, Task, Unreadable, write_domain, write_plan, write_problem
from soundplan.pddl.plans import Plan
from soundplan.prose import Phrasing
from soundplan.prose.statement import describe_domain, describe_plan, describe_problem
from soundplan.questions.examples import Example
from soundplan.questions.options import Options
from soundplan.questions.replies import Message, user
from soundplan.verifier.flaws import PDDL, Voice


@dataclass(frozen=True)
class View:
    """The part that all kinds of question share.

    `task`, `phrasing` and `examples` are in the names that the model sees.
    """

    original: Task
    phrasing: Phrasing
    options: Options = Options()  # noqa: RUF009 - it is frozen
    renaming: Renaming | None = None
    examples: tuple[Example, ...] = ()

    @cached_property
    def task(self) -> Task:
        return self.renaming.task(self.original) if self.renaming else self.original

    @property
    def english(self) -> bool:
        return self.options.form == "english"

    @property
    def voice(self) -> Voice:
        return self.phrasing if self.english else PDDL

    @property
    def statement(self) -> str:
        """The domain, any worked examples, and the problem."""
        domain = (
            describe_domain(self.task, self.phrasing)
            if self.english
            else write_domain(self.task.domain).rstrip()
        )
        parts = [f"Here is the planning domain.\n\n{domain}"]
        for task, plan in self.examples:
            parts.append(f"Here is an example problem.\n\n{self._problem(task)}")
            parts.append(f"This plan solves it:\n[PLAN]\n{self.write(plan)}\n[PLAN END]")
        parts.append(f"Here is the problem to solve.\n\n{self._problem(self.task)}")
        return "\n\n".join(parts)

    @property
    def step_form(self) -> str:
        """Words that can follow "written"."""
        form = "with the wording of the actions above" if self.english else "as (action object ...)"
        if self.task.temporal:
            return f"{form}, after its start time and before any duration: 0.5: STEP [2]"
        return form

    @property
    def fields(self) -> dict[str, Any]:
        """What a request needs besides its messages, to get the output that the options name."""
        return {}

    def opening(self, request: str) -> list[Message]:
        """The first messages of a conversation: the statement, and then `request`."""
        return opening(f"{self.statement}\n\n{request}", self.options)

    def write(self, steps: Iterable[Step | Unreadable]) -> str:
        return describe_plan(steps, self.phrasing) if self.english else write_plan(steps).rstrip()

    def restore(self, plan: Plan) -> Plan:
        """A plan of the model's, in the original names."""
        return self.renaming.restore(plan) if self.renaming else tuple(plan)

    def _problem(self, task: Task) -> str:
        if self.english:
            return describe_problem(task, self.phrasing)
        return write_problem(task.problem).rstrip()


def opening(text: str, options: Options) -> list[Message]:
    system = [{"role": "system", "content": options.system}] if options.system else []
    return [*system, user(text)]
