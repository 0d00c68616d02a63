"""The verifier's answer."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from soundplan.pddl.numbers import Number, approximate
from soundplan.semantics.flaws import Flaw, undecided_by
from soundplan.verifier.trace import Snapshot


class Verdict:
    """A plan is valid exactly if it has no flaws.

    `value` is the metric of a valid plan, or its number of steps where the problem has no metric.
    `states` is filled only on request.
    """

    __slots__ = ("_flaws", "_states", "_steps", "_valid", "_value")

    def __init__(
        self,
        steps: int,
        flaws: Iterable[Flaw] | Callable[[], tuple[Flaw, ...]] = (),
        value: Number | None = None,
        states: Sequence[Snapshot] = (),
    ) -> None:
        # A function stands for flaws that are known to exist, and are worked out when asked for.
        self._flaws = flaws if callable(flaws) else tuple(flaws)
        self._valid = not self._flaws
        self._steps, self._value, self._states = steps, value, states

    @property
    def valid(self) -> bool:
        return self._valid

    @property
    def undecided(self) -> Flaw | None:
        """The limit of ours that judging met, if the plan is not known to be valid or invalid."""
        return None if callable(self._flaws) else undecided_by(self._flaws)

    @property
    def flaws(self) -> tuple[Flaw, ...]:
        flaws = self._flaws
        if callable(flaws):
            self._flaws = flaws = flaws()
        return flaws

    @property
    def steps(self) -> int:
        return self._steps

    @property
    def value(self) -> Number | None:
        return self._value if self.valid else None

    @property
    def states(self) -> Sequence[Snapshot]:
        return self._states

    def to_json(self) -> dict[str, Any]:
        return {
            "valid": self.valid,
            **({"undecided": True} if self.undecided else {}),
            "steps": self.steps,
            "value": None if self.value is None else approximate(self.value),
            "flaws": [flaw.to_json() for flaw in self.flaws],
        }

    def __bool__(self) -> bool:
        """So that `if validate(...)` cannot pass an invalid plan."""
        return self.valid

    def __reduce__(self) -> tuple[Any, ...]:
        return Verdict, (self.steps, self.flaws, self.value, self.states)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Verdict) and self.__reduce__() == other.__reduce__()

    def __hash__(self) -> int:
        return hash((self.steps, self.value))

    def __repr__(self) -> str:
        detail = f"value={self.value}" if self.valid else f"flaws={[*map(str, self.flaws)]}"
        return f"Verdict(valid={self.valid}, steps={self.steps}, {detail})"
