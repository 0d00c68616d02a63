"""Strategies propose, critics object. This is the only place where a result becomes solved."""

from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, TypeVar

from soundplan.modulo.meter import BudgetSpent, Exchange, Meter, Used
from soundplan.modulo.models.protocol import ModelError
from soundplan.prose import Answer
from soundplan.questions.question import failing_place
from soundplan.verifier import Flaw, Verdict

C = TypeVar("C")

Outcome = Literal["solved", "budget", "stalled", "gave-up", "claimed-unsolvable", "model-error"]
Objections = Iterable[Flaw | str] | Flaw | Verdict | str | None
Critic = Callable[[C], Objections]
"""From a candidate to its flaws. Plain text counts as a flaw; nothing, or None, approves."""


@dataclass(frozen=True, slots=True)
class Round(Generic[C]):
    """One candidate, what the critics made of it, and the work used by then.

    In `solve`, `answer` is the reading that the plan came from.
    """

    number: int
    plan: C
    flaws: tuple[Flaw, ...]
    used: Used
    answer: Answer | None = field(default=None, repr=False, compare=False)

    @property
    def valid(self) -> bool:
        return not self.flaws

    def to_json(self) -> dict[str, Any]:
        place = failing_place(self.answer, self.flaws) if self.answer else None
        return {
            "round": self.number,
            "plan": _plan_json(self.plan),
            "valid": self.valid,
            "flaws": [flaw.to_json() for flaw in self.flaws],
            "used": self.used.to_json(),
            **({"reading": self.answer.reading} if self.answer else {}),
            **({"mark": [place.start, place.end]} if place else {}),
        }


@dataclass(frozen=True, slots=True)
class Result(Generic[C]):
    """`plan` is the candidate that every critic approved, and is None unless solved."""

    outcome: Outcome
    plan: C | None
    rounds: tuple[Round[C], ...]
    used: Used
    transcript: tuple[Exchange, ...]
    reason: str = ""  # why it is not solved
    error: ModelError | None = None

    @property
    def solved(self) -> bool:
        return self.outcome == "solved"

    def __bool__(self) -> bool:
        return self.solved

    def to_json(self) -> dict[str, Any]:
        return {
            "outcome": self.outcome,
            "plan": _plan_json(self.plan) if self.solved else None,
            "reason": self.reason,
            "rounds": [round_.to_json() for round_ in self.rounds],
            "used": self.used.to_json(),
        }


def refine(
    proposals: Generator[C, Round[C], str | None],
    critics: Sequence[Critic[C]],
    meter: Meter,
    *,
    on_round: Callable[[Round[C]], object] | None = None,
    stop: Callable[[Round[C]], str | None] | None = None,
    new_round: Callable[[int, C, tuple[Flaw, ...], Used], Round[C]] = Round,
) -> Result[C]:
    """Judge each candidate, and send its round back to the strategy, until one has no flaws.

    A strategy that gives up may return its reason. `stop` ends a stalled run by giving a reason.
    """
    if not critics:
        raise ValueError("the loop needs a critic: without one, any candidate would pass")
    rounds: list[Round[C]] = []

    def end(outcome: Outcome, reason: str, error: ModelError | None = None) -> Result[C]:
        if rounds and _is_claim(rounds[-1]) and not error:
            outcome, reason = "claimed-unsolvable", "the model says that no plan exists"
        plan = rounds[-1].plan if outcome == "solved" else None
        transcript = tuple(meter.transcript)
        return Result(outcome, plan, tuple(rounds), meter.used, transcript, reason, error)

    with closing(proposals):
        try:
            while True:
                try:
                    candidate = proposals.send(rounds[-1]) if rounds else next(proposals)
                except StopIteration as done:
                    return end("gave-up", done.value or "the strategy has no more to propose")
                flaws = tuple(flaw for critic in critics for flaw in consult(critic, candidate))
                rounds.append(new_round(len(rounds) + 1, candidate, flaws, meter.used))
                if on_round:
                    on_round(rounds[-1])
                if not flaws:
                    return end("solved", "")
                # After failed attempts a claim may be mere giving up, so it must be made twice.
                if all(map(_is_claim, rounds[-2:])):
                    return end("claimed-unsolvable", "")
                if stop and (reason := stop(rounds[-1])):
                    return end("stalled", reason)
        except BudgetSpent as spent:
            return end("budget", str(spent))
        except ModelError as error:
            return end("model-error", str(error), error)


def consult(critic: Critic[C], candidate: C) -> list[Flaw]:
    """A critic that raises, or answers with anything but flaws, has not approved."""
    try:
        found = critic(candidate)
        if isinstance(found, Verdict):
            return list(found.flaws)
        if found is None or found == "":
            return []
        items = [found] if isinstance(found, Flaw | str) else found
        return [item if isinstance(item, Flaw) else Flaw("critic", str(item)) for item in items]
    except (BudgetSpent, ModelError):
        raise
    except Exception as error:
        return [Flaw("critic-error", f"a critic could not judge this: {error!r}")]


def _is_claim(round_: Round[C]) -> bool:
    return any(flaw.kind == "claimed-unsolvable" for flaw in round_.flaws[:1])


def _plan_json(plan: object) -> object:
    return [getattr(step, "line", step) for step in plan] if isinstance(plan, tuple) else plan
