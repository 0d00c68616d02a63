"""A rule for stopping when more calls no longer pay."""

import math
from collections import deque
from dataclasses import dataclass, field

from soundplan.wording import counted


@dataclass
class MarginalGainStop:
    """Stops a run after `patience` low measurements in a row.

    A measurement compares a round with the one `window` rounds before it. It is low if the gain
    per added call is under `min_gain_per_call`, or the gain is at most `min_gain`.
    """

    min_gain_per_call: float
    min_gain: float = 0
    patience: int = 2
    window: int = 1
    reason: str | None = field(default=None, init=False)
    _streak: int = field(default=0, init=False, repr=False)
    _points: deque[tuple[int, float]] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        for name, rounds in (("patience", self.patience), ("window", self.window)):
            if rounds < 1:
                raise ValueError(f"{name} must be at least 1, not {rounds}")
        if math.isnan(self.min_gain_per_call) or math.isnan(self.min_gain):
            raise ValueError("min_gain_per_call and min_gain must be numbers, not nan")
        self.reset()

    def reset(self) -> None:
        """Forget the run, so that the rule can watch another."""
        self.reason = None
        self._streak = 0
        self._points = deque(maxlen=self.window + 1)

    def update(self, calls: int, reward: float) -> bool:
        """Take the calls used so far and this round's own reward; return whether to stop."""
        before = self._points[-1][0] if self._points else 0
        if calls < before:
            raise ValueError(
                f"calls are a running total, but fell from {before} to {calls};"
                " call reset() between runs"
            )
        if not math.isfinite(reward):
            raise ValueError(f"a reward must be a finite number, not {reward}")
        self._points.append((calls, reward))
        if self.reason is None and len(self._points) > self.window:
            old_calls, old_reward = self._points[0]
            gain, added = reward - old_reward, calls - old_calls
            low = calls > before and (
                gain / added < self.min_gain_per_call or gain <= self.min_gain
            )
            self._streak = self._streak + 1 if low else 0
            if self._streak >= self.patience:
                self.reason = (
                    f"a gain of {float(gain):g} over {counted(added, 'call')}"
                    f" makes {counted(self._streak, 'low measurement')} in a row"
                )
        return self.reason is not None
