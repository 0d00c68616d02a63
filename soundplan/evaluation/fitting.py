"""The horizon: the plan length at which a fitted pass rate falls to a half.

The curve is logistic in the logarithm of the length. The interval is the profile likelihood's,
since choosing each length by earlier results does not change a likelihood.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, exp, floor, log
from typing import NamedTuple

_FEWEST_LENGTHS = 3
_LEVEL = 0.97  # so that 95% holds though a true curve has another shape: benchmarks/horizon.py
_STEEPEST = 100  # where no pass is longer than any failure, the best curve would be a step

ALL_PASSED, ALL_FAILED, TOO_FEW = "all passed", "all failed", "too few lengths"
ABOVE, BELOW = "beyond the longest plan", "below the shortest plan"
NO_FALL = "no clear fall with length"


class Outcome(NamedTuple):
    """Of one problem, which counts once however many samples it has."""

    length: int
    rate: float


@dataclass(frozen=True, slots=True)
class Horizon:
    """An end of the 95% `interval` is None if it lies outside the lengths that were tried."""

    steps: float
    interval: tuple[int | None, int | None]
    slope: float  # the log odds of a pass fall by this much when the length grows e-fold

    def rate_at(self, length: float) -> float:
        return 1 / (1 + exp(min(self.slope * log(length / self.steps), 700)))


def horizon_of(outcomes: Sequence[Outcome]) -> Horizon | str:
    """Or else the reason why the data cannot say."""
    curve = _curve(outcomes)
    if isinstance(curve, str):
        return curve
    from scipy.optimize import brentq, minimize_scalar
    from scipy.special import fdtri

    most = curve.loss + fdtri(1, len(outcomes) - 2, _LEVEL) / 2  # Fisher's, for few problems
    data = _Data(outcomes)

    def excess(middle: float) -> float:
        def loss(slope: float) -> float:
            return data.loss((slope * middle, slope))[0]

        return float(minimize_scalar(loss, bounds=(0, _STEEPEST), method="bounded").fun - most)

    low, high = (
        exp(brentq(excess, end, curve.middle, xtol=1e-4)) if excess(end) > 0 else None
        for end in data.ends
    )
    if low is None and high is None:
        return NO_FALL
    interval = None if low is None else floor(low), None if high is None else ceil(high)
    return Horizon(round(exp(curve.middle), 1), interval, round(curve.slope, 2))


def halfway(outcomes: Sequence[Outcome]) -> float | str:
    """The horizon's `steps` alone, however unsure they are."""
    curve = _curve(outcomes)
    return curve if isinstance(curve, str) else exp(curve.middle)


class _Curve(NamedTuple):
    middle: float  # the logarithm of the horizon
    slope: float
    loss: float


class _Data:
    def __init__(self, outcomes: Sequence[Outcome]) -> None:
        import numpy

        lengths, self._rates = numpy.array(outcomes, float).T
        self._logs = numpy.log(lengths)
        self.ends = float(self._logs.min()), float(self._logs.max())

    def loss(self, line: Sequence[float]) -> tuple[float, tuple[float, float]]:
        """The negative log likelihood of an intercept and a slope, with its gradient."""
        import numpy

        odds = line[0] - line[1] * self._logs
        norms = numpy.logaddexp(0, odds)
        errors = numpy.exp(odds - norms) - self._rates
        return norms.sum() - self._rates @ odds, (errors.sum(), -errors @ self._logs)


def _curve(outcomes: Sequence[Outcome]) -> _Curve | str:
    rates = {outcome.rate for outcome in outcomes}
    if rates in ({0}, {1}):
        return ALL_PASSED if rates == {1} else ALL_FAILED
    if len({outcome.length for outcome in outcomes}) < _FEWEST_LENGTHS:
        return TOO_FEW
    from scipy.optimize import minimize

    data, bounds = _Data(outcomes), [(None, None), (0, _STEEPEST)]
    best = minimize(data.loss, (sum(data.ends) / 2, 1), jac=True, bounds=bounds, tol=1e-12)
    intercept, slope = map(float, best.x)
    if not slope:
        return NO_FALL
    if intercept >= slope * data.ends[1]:
        return ABOVE
    if intercept <= slope * data.ends[0]:
        return BELOW
    return _Curve(intercept / slope, slope, float(best.fun))
