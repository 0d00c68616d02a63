"""Continuous change from one instant: what moves, how, and until when no condition can change."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from decimal import Context
from fractions import Fraction
from typing import Any, NamedTuple

from soundplan.pddl.formulas import DURATION, Fact
from soundplan.pddl.numbers import Number, checked
from soundplan.semantics.flaws import Cause, Flaw
from soundplan.semantics.inexact import Real, Zeros, bounded, digits
from soundplan.semantics.operators import Operator
from soundplan.semantics.world import Assignment, EffectError, World
from soundplan.verifier.hybrid.curves import Curve
from soundplan.verifier.hybrid.dynamics import Instance
from soundplan.verifier.hybrid.polynomials import at
from soundplan.verifier.hybrid.roots import first_root
from soundplan.verifier.hybrid.series import solve


class Undefined(Exception):
    """An effect that no plan can decline has no meaning in this state, so time cannot go on."""

    def __init__(self, cause: Cause, error: EffectError) -> None:
        who = "while it runs, it" if cause.step else cause._replace(time=None).describe()
        action = cause.action if cause.step else None
        self.flaw = Flaw("effect", f"{who} {error}", cause.step, action, conflict=error.conflict)


class RateSource(NamedTuple):
    """A running process or step. Its operator updates each fluent by the rate that it gives it."""

    cause: Cause
    operator: Operator
    duration: Number = 0

    def rates(self, world: World) -> Sequence[Assignment]:
        world.measures[DURATION], world.work = self.duration, 0
        return self.operator.change(world).assignments


class Flow:
    """What `sources` do to `world` from now on, for `horizon` at the most."""

    def __init__(
        self,
        world: World,
        note: Callable[[Sequence[Fact]], None],
        sources: Sequence[RateSource],
        horizon: Real,
        zeros: Zeros,
    ) -> None:
        self._world, self._note, self._zeros = world, note, zeros
        self._sources, self._noted = sources, list[Curve]()
        self.writes: dict[Cause, list[Fact]] = {}
        for source in sources:
            try:
                world.settle(rates := source.rates(world))
            except EffectError as error:
                raise Undefined(source.cause, error) from None
            self.writes.setdefault(source.cause, []).extend([fluent for _, fluent, _ in rates])
        values = {f: world.values[f] for fluents in self.writes.values() for f in fluents}
        self.curves, self._stride = solve(values, self._rates, horizon, zeros)

    @contextmanager
    def ahead(self) -> Iterator[None]:
        """Within this, a condition tells whether it holds just after now."""
        with self.showing({f: Curve(curve, self._noted) for f, curve in self.curves.items()}):
            yield

    @contextmanager
    def showing(self, values: Mapping[Fact, Any]) -> Iterator[None]:
        present = {fluent: self._world.values[fluent] for fluent in values}
        self.put(values)
        try:
            yield
        finally:
            self.put(present)

    def put(self, values: Mapping[Fact, Any]) -> None:
        if values:
            self._world.values.update(values)
            self._world.derived = {}
            self._note([*values])

    def length(self, now: Real) -> Real:
        """For how long the curves hold and every noted difference keeps its sign."""
        return first_root(self._noted, self._stride, now, self._zeros)

    def leaves_alone(self, process: Instance, source: RateSource) -> bool:
        """Whether a process that is left out keeps its rates, and stays on its condition's edge."""
        first, places = len(self._noted), tuple(range(len(process.binding)))
        process.lifted.query.solve(self._world, places, process.binding)
        moving = [r for _, _, r in source.rates(self._world) if isinstance(r, Curve)]
        return not moving and not any(curve.starts_at_zero for curve in self._noted[first:])

    def after(self, length: Real) -> dict[Fact, Real]:
        return {f: bounded(at(curve, length), self._zeros) for f, curve in self.curves.items()}

    def _rates(self, values: Mapping[Fact, Any]) -> dict[Fact, Any]:
        """Each fluent's rate if the fluents had `values`; none at all if one is undefined."""
        known, rates = self._world.values, dict[Fact, Any]()
        present = {fluent: known[fluent] for fluent in values}
        known.update(values)
        try:
            for source in self._sources:
                for operator, fluent, rate in source.rates(self._world):
                    signed = rate if operator == "increase" else rate * -1
                    rates[fluent] = rates[fluent] + signed if fluent in rates else signed
        except EffectError:
            return {}
        finally:
            known.update(present)
        return rates


def midway(now: Real, length: Real) -> Real:
    """A wait well inside `length`, which ends at as round a time as may be."""
    middle = digits(now + length * Fraction(1, 2))
    for precision in range(1, 15):
        wait = checked(Fraction(Context(prec=precision).plus(middle))) - now
        if digits(length) < 4 * digits(wait) < 3 * digits(length):
            return wait
    return length * Fraction(1, 2)
