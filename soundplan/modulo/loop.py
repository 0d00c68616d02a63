"""Strategies propose, critics object. This is the only place where a result becomes solved."""

import logging
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, Generic, Literal, TypeVar

from soundplan.models.bridge import plain
from soundplan.models.protocol import ModelError
from soundplan.modulo.meter import BudgetSpent, Exchange, Meter, Used
from soundplan.prose import Answer
from soundplan.questions import failing_place
from soundplan.semantics.flaws import LIMIT, undecided_by
from soundplan.verifier import Flaw, Verdict

C = TypeVar("C")

Outcome = Literal[
    "solved", "budget", "stalled", "gave-up", "claimed-unsolvable", "critic-error", "model-error"
]
Objections = Iterable[Flaw | str] | Flaw | Verdict | str | None
Critic = Callable[[C], Objections]
"""From a candidate to its flaws. Plain text counts as a flaw; nothing, or None, approves."""

CRITIC_ERROR = "critic-error"
_MOST_ERRORS = 3  # of one critic, in rounds that follow each other
_log = logging.getLogger(__name__)
_log.addHandler(logging.NullHandler())  # the result has all that is logged here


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
    limit: str = ""  # a limit of ours that kept the strategy from a state

    @property
    def solved(self) -> bool:
        return self.outcome == "solved"

    @property
    def undecided(self) -> Flaw | None:
        """In a run that is not solved, the limit of ours that alone stopped a candidate or step."""
        stopped = Flaw(LIMIT, self.limit) if self.limit else None
        limits = (undecided_by(round_.flaws) for round_ in self.rounds)
        return None if self.solved else next(filter(None, limits), stopped)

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
    An exception from the model is raised if no call has been paid for, and else is an outage.
    """
    if not critics:
        raise ValueError("the loop needs a critic: without one, any candidate would pass")
    rounds: list[Round[C]] = []
    errors = [0] * len(critics)

    def end(outcome: Outcome, reason: str, error: ModelError | None = None) -> Result[C]:
        if rounds and _is_claim(rounds[-1]) and not error:
            outcome, reason = "claimed-unsolvable", "the model says that no plan exists"
        plan = rounds[-1].plan if outcome == "solved" else None
        transcript = tuple(meter.transcript)
        _log.info("%s after %d calls%s", outcome, len(transcript), reason and f": {reason}")
        return Result(
            outcome, plan, tuple(rounds), meter.used, transcript, reason, error, meter.limit
        )

    with closing(proposals):
        try:
            while True:
                try:
                    candidate = proposals.send(rounds[-1]) if rounds else next(proposals)
                except StopIteration as done:
                    return end("gave-up", done.value or "the strategy has no more to propose")
                with meter.deadline():
                    found = [consult(critic, candidate) for critic in critics]
                flaws = tuple(chain.from_iterable(found))
                rounds.append(new_round(len(rounds) + 1, candidate, flaws, meter.used))
                _log.info("round %d: %s", len(rounds), flaws[0] if flaws else "valid")
                if on_round:
                    plain(on_round(rounds[-1]))
                if not flaws:
                    return end("solved", "")
                for index, own in enumerate(found):
                    errors[index] = errors[index] + 1 if own and own[0].kind == CRITIC_ERROR else 0
                    if errors[index] == _MOST_ERRORS:
                        return end("critic-error", f"in {_MOST_ERRORS} rounds running, {own[0]}")
                # After failed attempts a claim may be mere giving up, so it must be made twice.
                if all(map(_is_claim, rounds[-2:])):
                    return end("claimed-unsolvable", "")
                if stop and (reason := stop(rounds[-1])):
                    return end("stalled", reason)
        except BudgetSpent as spent:
            return end("budget", str(spent))
        except ModelError as error:
            return end("model-error", str(error), error)
        except Exception as error:
            if error is not meter.failure or not meter.transcript:
                raise
            _log.exception("the model raised")
            outage = ModelError(f"the model raised {error!r}", fatal=True)
            outage.__cause__ = error
            return end("model-error", str(outage), outage)


def consult(critic: Critic[C], candidate: C) -> list[Flaw]:
    """A critic that raises, or answers with anything but flaws, has not approved."""
    try:
        found = plain(critic(candidate))
        if isinstance(found, Verdict):
            return list(found.flaws)
        if found is None or found == "":
            return []
        items = [found] if isinstance(found, Flaw | str) else found
        return [item if isinstance(item, Flaw) else Flaw("critic", str(item)) for item in items]
    except (BudgetSpent, ModelError):
        raise
    except Exception as error:
        _log.exception("a critic raised")
        return [Flaw(CRITIC_ERROR, f"a critic could not judge this: {error!r}")]


def _is_claim(round_: Round[C]) -> bool:
    return any(flaw.kind == "claimed-unsolvable" for flaw in round_.flaws[:1])


def _plan_json(plan: object) -> object:
    if isinstance(plan, tuple) and all(hasattr(step, "line") for step in plan):
        return [step.line for step in plan]
    from pydantic_core import to_jsonable_python

    return to_jsonable_python(plan, serialize_unknown=True)
