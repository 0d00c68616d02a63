"""A strategy's means: the question, the meter, the states, and the words for a rejection."""

from collections.abc import Callable, Generator, Iterable, Mapping
from typing import Any

from soundplan.models.replies import Message, Reply, user
from soundplan.modulo.conversation import objections
from soundplan.modulo.loop import Round
from soundplan.modulo.meter import Meter
from soundplan.modulo.states import States
from soundplan.pddl import Unreadable
from soundplan.pddl.plans import Plan, untimed
from soundplan.prose import Answer
from soundplan.questions import Question
from soundplan.wording import shorten

Proposal = Answer | Plan
Proposals = Generator[Proposal, Round[Plan], str | None]
"""A strategy at work: it yields proposals, gets back rejected rounds, and may say why it stops."""
Turn = Generator[Proposal, Round[Plan], Message]
"""Proposes what one reply gives, and returns the message that answers the reply."""
Strategy = Callable[["Run"], Proposals]

_LONGEST_PLAN = 10_000  # characters


class Run:
    """The one argument of a strategy. `task` is the one to plan for, in the model's names."""

    def __init__(self, question: Question, meter: Meter) -> None:
        self.question, self.view, self.meter = question, question.view, meter
        self.task, self.options = question.renamed_task, question.view.options
        self.states = States(question, meter)
        self._rejected: dict[Plan, int] = {}

    def ask(self, messages: Iterable[Message], fields: Mapping[str, Any] | None = None) -> Reply:
        """One model call, paid for from the budget.

        `fields` go into the request; by default those that hold a structured output to a plan.
        """
        return self.meter.ask(messages, **(self.view.fields if fields is None else fields))

    def read(self, reply: Reply) -> Answer:
        """The answer that `reply` gives, to yield as it is."""
        return self.question.read(reply)

    def listed(self, plan: Plan) -> str:
        """A plan to show back to the model, however long or short it is."""
        return shorten(self.view.write(plan), _LONGEST_PLAN) if plan else "(no steps)"

    def reasons(self, rejected: Round[Plan], heading: str = "That plan is not valid") -> str:
        """Why the plan was rejected, as far as the feedback level tells, and if it is a repeat."""
        flaws = () if self.options.feedback == "bare" else rejected.flaws
        text = objections(heading, flaws, self.view.voice)
        first = self._rejected.setdefault(rejected.plan, rejected.number)
        if first < rejected.number and rejected.plan:
            text += f"\nYou have given this same plan before, as attempt {first}."
        return text

    def advice(self, rejected: Round[Plan]) -> str:
        """The plan as it was read, if in doubt; the reasons; and any state and legal steps."""
        parts = self._reading, self.reasons, self._state, self._hint
        return "\n".join(filter(None, (part(rejected) for part in parts)))

    def feedback(self, rejected: Round[Plan]) -> Message:
        """The message that answers a rejected round."""
        request = f"Give the whole corrected plan {self.view.plan_place}."
        if rejected.answer and rejected.answer.claims_unsolvable:
            return user(f"If you are sure that no plan exists, say so again. If not: {request}")
        return user(f"{self.advice(rejected)}\n{request}")

    def _reading(self, rejected: Round[Plan]) -> str:
        """The plan that was read, where the model may have meant another."""
        inferred = rejected.answer and rejected.answer.reading == "inferred"
        if not rejected.plan or not (inferred or Unreadable in map(type, rejected.plan)):
            return ""
        lines = (f"{n}. {self.view.write([step])}" for n, step in enumerate(rejected.plan, 1))
        return shorten("\n".join(["Your reply was read as this plan:", *lines]), _LONGEST_PLAN)

    def _state(self, rejected: Round[Plan]) -> str:
        flaw = rejected.flaws[0]
        if self.options.feedback != "state" or not flaw.unmet:
            return ""
        self.meter.simulate(flaw.step or len(rejected.plan))
        state = self.states.failing(rejected.plan)
        when = "were true when it failed" if flaw.step else "were true at its end"
        return "" if state is None else self.states.describe(state, when)

    def _hint(self, rejected: Round[Plan]) -> str:
        if not self.options.hints:
            return ""
        number = rejected.flaws[0].step
        taken = rejected.plan[: number - 1] if number else rejected.plan
        state = self.states.after(self.states.start, *untimed(taken))
        where = f"after step {len(taken)}" if taken else "first"
        return "" if state is None else self.states.hint(state, where)
