"""A task as the model is shown it: renamed or not, in PDDL or in English.

Fixed wording avoids words that domains use as names, so that it gives away no renamed task.
"""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from soundplan.models.replies import Message, user
from soundplan.mystery.renaming import Renaming
from soundplan.pddl import (
    InputError,
    Step,
    Task,
    Unreadable,
    write_domain,
    write_plan,
    write_problem,
)
from soundplan.pddl.numbers import approximate
from soundplan.pddl.plans import Plan
from soundplan.prose import Phrasing
from soundplan.prose.writing.statement import (
    describe_domain,
    describe_plan,
    describe_problem,
    paragraphs,
)
from soundplan.questions.examples import Example
from soundplan.questions.options import Options
from soundplan.questions.schemas import (
    TOOL,
    StepSchemas,
    argument_names,
    plan_schema,
    request_fields,
)
from soundplan.semantics.flaws import PDDL, Voice, show_number
from soundplan.verifier.validation import TOLERANCE

_GAP = (
    "Two happenings of which one needs or changes what the other changes must be at least "
    f"{show_number(TOLERANCE)} apart. So a step that needs the result of another cannot begin at "
    "the very instant when that result comes about."
)


@dataclass(frozen=True)
class View:
    """The part that all kinds of question share.

    `task`, `phrasing`, `examples` and the critics' `rules` are in the names that the model sees.
    """

    original: Task
    phrasing: Phrasing
    options: Options = Options()  # noqa: RUF009 - it is frozen
    renaming: Renaming | None = None
    examples: tuple[Example, ...] = ()
    rules: tuple[str, ...] = field(default=(), kw_only=True)

    def __post_init__(self) -> None:
        if self.options.comments and self.renaming:
            raise InputError("a renamed task cannot have comments, which would give its names away")
        if self.options.comments and self.original.domain_text is None:
            raise InputError("to show a domain's comments, give it a file of its own")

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
    def structured(self) -> bool:
        return self.options.output != "text"

    @property
    def start(self) -> Task:
        """The task from whose initial state the steps of an answer are taken."""
        return self.task

    @property
    def domain_pddl(self) -> str:
        written = self.task.domain_text if self.options.comments else None
        return written or write_domain(self.task.domain)

    @property
    def statement(self) -> str:
        """The domain, any worked examples, the problem, and any further rules."""
        domain = describe_domain(self.task, self.phrasing) if self.english else self.domain_pddl
        return paragraphs(
            f"Here is the planning domain.\n\n{domain.strip()}",
            *self.example_paragraphs(),
            f"Here is the problem to solve.\n\n{self.problem_text(self.task)}",
            self.further_rules,
        )

    def example_paragraphs(self) -> Iterator[str]:
        for task, plan in self.examples:
            yield f"Here is an example problem.\n\n{self.problem_text(task)}"
            yield f"This plan solves it:\n{self.declare(plan)}"

    @property
    def further_rules(self) -> str:
        """What a plan is judged by, besides the domain and the problem."""
        rules = [*self.rules, *([_GAP] if self.task.temporal else [])]
        lines = [f"- {rule}" for rule in rules]
        return "\n".join(["The plan must also keep these rules:", *lines]) if rules else ""

    @property
    def step_form(self) -> str:
        """Words that can follow "written"."""
        durative = any(action.duration is not None for action in self.task.domain.actions)
        if self.structured:
            time = '"time": START, ' if self.task.temporal else ""
            step = f'as {{{time}"action": NAME, "arguments": {{PARAMETER: OBJECT, ...}}}}'
            step += ', with a "duration" too if it has one' if durative else ""
            return f"{step} ({self._action_names()})" if self.english else step
        form = "with the wording of the actions above" if self.english else "as (action object ...)"
        if durative:
            return f"{form}, after its start time and before any duration: 0.5: STEP [2]"
        return f"{form}, after its time: 0.5: STEP" if self.task.temporal else form

    @property
    def plan_place(self) -> str:
        """Words that can follow "give the plan"."""
        return self.reply_as('{"plan": [STEP, ...]}') or "between [PLAN] and [PLAN END]"

    @property
    def no_plan(self) -> str:
        """The order, with its full stop, by which a model is told how to say that there is none."""
        return 'give null for "plan".' if self.structured else 'answer "No plan exists."'

    def reply_as(self, shape: str) -> str:
        """Words that ask for JSON of `shape`, and can follow "answer". Empty under text output."""
        ways = {"json": "as JSON and nothing else,", "tool": f"by calling {TOOL},"}
        return f"{ways[self.options.output]} in the form {shape}" if self.structured else ""

    @cached_property
    def fields(self) -> dict[str, Any]:
        """What a request needs besides its messages, to get the output that the options name."""
        if not self.structured:
            return {}
        schema = plan_schema(self.task, self.phrasing if self.english else None)
        return request_fields(self.options.output, schema)

    def step_schemas(self) -> StepSchemas:
        return StepSchemas(self.task, self.phrasing if self.english else None)

    def opening(self, request: str) -> list[Message]:
        """The first messages of a conversation: the statement, and then `request`."""
        return opening(f"{self.statement}\n\n{request}", self.options)

    def write(self, steps: Iterable[Step | Unreadable]) -> str:
        return describe_plan(steps, self.phrasing) if self.english else write_plan(steps).rstrip()

    def declare(self, plan: Plan) -> str:
        """The reply that gives `plan`, whose steps are well formed, in the options' output."""
        if self.structured:
            steps = [self._step_data(step) for step in plan if isinstance(step, Step)]
            return json.dumps({"plan": steps}, ensure_ascii=False)
        return "\n".join(["[PLAN]", *([self.write(plan)] if plan else []), "[PLAN END]"])

    def restore(self, plan: Plan) -> Plan:
        """A plan of the model's, in the original names."""
        return self.renaming.restore(plan) if self.renaming else tuple(plan)

    def problem_text(self, task: Task) -> str:
        if self.english:
            return describe_problem(task, self.phrasing)
        return write_problem(task.problem).rstrip()

    _problem = problem_text

    def _step_data(self, step: Step) -> dict[str, Any]:
        action = self.task.domain.actions_by_key[step.name, len(step.arguments)]
        objects = map(self.phrasing.term, step.arguments) if self.english else step.arguments
        data = {
            "time": None if step.time is None else approximate(step.time),
            "action": step.name,
            "arguments": dict(zip(argument_names(action), objects, strict=True)),
            "duration": None if step.duration is None else approximate(step.duration),
        }
        return {key: value for key, value in data.items() if value is not None}

    def _action_names(self) -> str:
        """The names of the actions, which their English does not show."""
        steps = (Step(name, tuple(p for p, _ in given)) for name, given in self.task.actions)
        return "; ".join(f'NAME is "{s.name}" for "{self.phrasing.step(s)}"' for s in steps)


def opening(text: str, options: Options) -> list[Message]:
    system = [{"role": "system", "content": options.system}] if options.system else []
    return [*system, user(text)]
