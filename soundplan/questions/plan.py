"""A task as the model is shown it: renamed or not, in PDDL or in English.

Fixed wording avoids words that domains use as names, so that it gives away no renamed task.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from soundplan.mystery.renaming import Renaming
from soundplan.mystery.schemes import make_renaming
from soundplan.pddl import Step, Task, Unreadable, write_domain, write_plan, write_problem
from soundplan.pddl.plans import Plan
from soundplan.prose import Phrasing, phrasing_of
from soundplan.prose.statement import describe_domain, describe_plan, describe_problem
from soundplan.questions.examples import Example, ExampleLike, choose_examples
from soundplan.questions.options import Options
from soundplan.questions.replies import Message, user
from soundplan.verifier.flaws import PDDL, Voice


@dataclass(frozen=True, slots=True)
class Question:
    """`task`, `phrasing` and `examples` are in the names that the model sees."""

    task: Task
    renaming: Renaming | None
    phrasing: Phrasing
    examples: tuple[Example, ...]
    options: Options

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
    def request(self) -> str:
        return (
            "Find the steps that lead from the initial state to the goal. End your answer with "
            f"the whole plan between [PLAN] and [PLAN END], one step per line, written "
            f'{self.step_form}. If the goal cannot be reached, answer "No plan exists."'
        )

    def messages(self, request: str | None = None) -> list[Message]:
        """The opening of a conversation. It asks for a whole plan, unless `request` is given."""
        return opening(f"{self.statement}\n\n{request or self.request}", self.options)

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


def pose(
    task: Task,
    options: Options,
    mystery: str | None = None,
    examples: Sequence[ExampleLike] = (),
    phrasing: Phrasing | None = None,
) -> Question:
    """`mystery` is a renaming scheme. A renamed task is phrased plainly, from its new names."""
    chosen = choose_examples(task, examples, options.shots, options.seed)
    if mystery in (None, "original"):
        return Question(task, None, phrasing or phrasing_of(task), tuple(chosen), options)
    renaming = make_renaming([task, *(e.task for e in chosen)], str(mystery), options.seed)
    renamed = renaming.task(task)
    shown = tuple(Example(renaming.task(other), renaming.plan(plan)) for other, plan in chosen)
    return Question(renamed, renaming, phrasing_of(renamed), shown, options)
