"""What a strategy has to work with. It holds the task only as the model sees it."""

from collections.abc import Callable, Generator, Iterable, Sequence
from typing import Self

from soundplan.modulo.loop import Round
from soundplan.modulo.meter import Meter
from soundplan.modulo.states import States
from soundplan.pddl import Step, Unreadable
from soundplan.pddl.plans import Plan, untimed
from soundplan.prose import judge_answer, read_answer
from soundplan.questions.plan import Question
from soundplan.questions.replies import Message, Reply, user
from soundplan.verifier import Flaw
from soundplan.verifier.flaws import PDDL, Voice
from soundplan.wording import shorten

Proposals = Generator[Plan, Round[Plan], str | None]
"""Yields plans, and gets back each rejected one's round. It may return why it gives up."""
Strategy = Callable[["Run"], Proposals]

_MOST_FLAWS = 10  # in one message to the model
_LONGEST_PLAN = 10_000  # characters


class NoPlan(tuple[Step | Unreadable, ...]):
    """Proposed for a reply that gives no plan to judge, so that it still counts as a round."""

    flaws: tuple[Flaw, ...]

    @classmethod
    def because(cls, flaw: Flaw, *more: Flaw) -> Self:
        nothing = cls()
        nothing.flaws = (flaw, *more)
        return nothing


def claims_unsolvable(plan: Plan) -> bool:
    return isinstance(plan, NoPlan) and plan.flaws[0].kind == "claimed-unsolvable"


def objections(heading: str, flaws: Sequence[Flaw], voice: Voice = PDDL) -> str:
    shown = [f"- {flaw.describe(voice)}" for flaw in flaws[:_MOST_FLAWS]]
    if (more := len(flaws) - _MOST_FLAWS) > 0:
        shown.append(f"- and {more} more")
    return "\n".join([f"{heading}:", *shown]) if flaws else f"{heading}."


class Run:
    def __init__(self, question: Question, meter: Meter) -> None:
        self.question, self.meter = question, meter
        self.task, self.options = question.task, question.options
        self.states = States(question, meter)
        self._rejected: dict[Plan, int] = {}

    def ask(self, messages: Iterable[Message]) -> Reply:
        return self.meter.ask(messages)

    def read(self, reply: Reply) -> Plan:
        """The plan that `reply` gives, as it stands."""
        if reply.truncated:
            reason = "the reply was cut off by the token limit; answer with less reasoning"
            return NoPlan.because(Flaw("truncated", reason))
        answer = read_answer(self.task, reply.text, self.question.phrasing)
        if answer.claims_unsolvable or not answer.has_plan:
            return NoPlan.because(judge_answer(self.task, answer).flaws[0])
        return answer.steps

    def listed(self, plan: Plan) -> str:
        """A plan to show back to the model, however long or short it is."""
        return shorten(self.question.write(plan), _LONGEST_PLAN) if plan else "(no steps)"

    def reasons(self, rejected: Round[Plan], heading: str = "That plan is not valid") -> str:
        """Why the plan was rejected, as far as the feedback level tells, and if it is a repeat."""
        flaws = () if self.options.feedback == "bare" else rejected.flaws
        text = objections(heading, flaws, self.question.voice)
        first = self._rejected.setdefault(rejected.plan, rejected.number)
        if first < rejected.number and rejected.plan:
            text += f"\nYou have given this same plan before, as attempt {first}."
        return text

    def advice(self, rejected: Round[Plan]) -> str:
        """The reasons and, with hints, the legal steps where the plan went wrong."""
        return "\n".join(filter(None, [self.reasons(rejected), self._hint(rejected)]))

    def feedback(self, rejected: Round[Plan]) -> Message:
        request = "Give the whole corrected plan between [PLAN] and [PLAN END]."
        if claims_unsolvable(rejected.plan):
            return user(f"If you are sure that no plan exists, say so again. If not: {request}")
        return user(f"{self.advice(rejected)}\n{request}")

    def _hint(self, rejected: Round[Plan]) -> str:
        if not self.options.hints:
            return ""
        number = rejected.flaws[0].step
        taken = rejected.plan[: number - 1] if number else rejected.plan
        state = self.states.after(self.states.start, *untimed(taken))
        where = f"after step {len(taken)}" if taken else "first"
        return "" if state is None else self.states.hint(state, where)
