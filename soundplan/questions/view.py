"""A task as the model is shown it: renamed or not, in PDDL or in English.

Fixed wording avoids words that domains use as names, so that it gives away no renamed task.
"""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from soundplan.mystery.renaming import Renaming
from soundplan.pddl import Step, Task, Unreadable, write_domain, write_plan, write_problem
from soundplan.pddl.numbers import approximate
from soundplan.pddl.plans import Plan
from soundplan.pddl.spelling import is_misspelt
from soundplan.pddl.writer import write_formula
from soundplan.prose import Answer, Phrasing, read_answer
from soundplan.prose.reading.answers import read_step
from soundplan.prose.reading.items import FactReader, Literal, read_items
from soundplan.prose.writing.clauses import clause
from soundplan.prose.writing.statement import describe_domain, describe_plan, describe_problem
from soundplan.questions.given import Given
from soundplan.questions.options import Options
from soundplan.questions.schemas import (
    TOOL,
    StepSchemas,
    argument_names,
    plan_schema,
    request_fields,
)
from soundplan.semantics.flaws import PDDL, Voice

STEPS_HEADING = "Consider these steps, taken in order from the initial state:"


@dataclass(frozen=True)
class View:
    """`stated`, `given` and `phrasing` are in the names that the model sees.

    A view writes and reads. It judges nothing: an answer may not even start where `stated` does.
    """

    stated: Task
    given: Given
    phrasing: Phrasing
    options: Options
    renaming: Renaming | None
    spellings: Mapping[str, str] = field(default_factory=dict, compare=False)  # of ids from data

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
    def domain_pddl(self) -> str:
        written = self.stated.domain_text if self.options.comments else None
        return written or write_domain(self.stated.domain)

    @property
    def domain_text(self) -> str:
        text = describe_domain(self.stated, self.phrasing) if self.english else self.domain_pddl
        return text.strip()

    @property
    def problem_text(self) -> str:
        if self.english:
            return describe_problem(self.stated, self.phrasing)
        return write_problem(self.stated.problem).rstrip()

    @property
    def given_steps(self) -> str:
        """The paragraph that shows `given.steps`."""
        lines = [f"{n}. {self.write([step])}" for n, step in enumerate(self.given.steps or (), 1)]
        return "\n".join([STEPS_HEADING, *(lines or ["(nothing)"])])

    @property
    def step_form(self) -> str:
        """Words that can follow "written"."""
        durative = any(action.duration is not None for action in self.stated.domain.actions)
        if self.structured:
            time = '"time": START, ' if self.stated.temporal else ""
            step = f'as {{{time}"action": NAME, "arguments": {{PARAMETER: OBJECT, ...}}}}'
            step += ', with a "duration" too if it has one' if durative else ""
            return f"{step} ({self._action_names()})" if self.english else step
        form = "with the wording of the actions above" if self.english else "as (action object ...)"
        if durative:
            return f"{form}, after its start time and before any duration: 0.5: STEP [2]"
        return f"{form}, after its time: 0.5: STEP" if self.stated.temporal else form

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
        schema = plan_schema(self.stated, self.phrasing if self.english else None)
        return request_fields(self.options.output, schema)

    def step_schemas(self) -> StepSchemas:
        return StepSchemas(self.stated, self.phrasing if self.english else None)

    def say(self, literal: Literal) -> str:
        return clause(literal, self.phrasing) if self.english else write_formula(literal)

    def write(self, steps: Iterable[Step | Unreadable]) -> str:
        return describe_plan(steps, self.phrasing) if self.english else write_plan(steps).rstrip()

    def plan_reply(self, plan: Plan | None) -> str:
        """The reply that gives `plan`, or says that there is none, in the options' output.

        Its steps are well formed, and in the original names.
        """
        if plan is None:
            return '{"plan": null}' if self.structured else "No plan exists."
        plan = self.rename(plan)
        if self.structured:
            steps = [self._step_data(step) for step in plan if isinstance(step, Step)]
            return json.dumps({"plan": steps}, ensure_ascii=False)
        return "\n".join(["[PLAN]", *([self.write(plan)] if plan else []), "[PLAN END]"])

    def read_plan(self, text: str) -> Answer:
        answer = read_answer(self.stated, text, self.phrasing, strict=self.options.strict)
        if not self.spellings:
            return answer
        written = (text[place.start : place.end] for place in answer.places)
        return replace(answer, steps=tuple(map(self._as_spelled, answer.steps, written)))

    def read_step(self, line: str) -> Step | Unreadable:
        steps = read_step(self.stated, line, self.phrasing)
        return self._as_spelled(steps[0], line) if steps else Unreadable(line)

    def read_facts(self, text: str) -> Answer:
        return read_items(text, FactReader(self.stated, self.phrasing), strict=self.options.strict)

    def rename(self, plan: Plan) -> Plan:
        """A plan in the original names, in the model's."""
        return self.renaming.plan(plan) if self.renaming else plan

    def restore(self, plan: Plan) -> Plan:
        """A plan of the model's, in the original names."""
        return self.renaming.restore(plan) if self.renaming else tuple(plan)

    def _as_spelled(self, step: Step | Unreadable, text: str) -> Step | Unreadable:
        return Unreadable(text.strip()) if is_misspelt(text, self.spellings) else step

    def _step_data(self, step: Step) -> dict[str, Any]:
        action = self.stated.domain.actions_by_key[step.name, len(step.arguments)]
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
        steps = (Step(name, tuple(p for p, _ in given)) for name, given in self.stated.actions)
        return "; ".join(f'NAME is "{s.name}" for "{self.phrasing.step(s)}"' for s in steps)
