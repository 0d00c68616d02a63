"""Continuous change from one instant: what moves, how, and until when no condition can change."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from decimal import Context
from fractions import Fraction
from itertools import pairwise
from typing import Any, NamedTuple

from soundplan.pddl.formulas import DURATION, Fact
from soundplan.pddl.numbers import Number, checked
from soundplan.semantics.flaws import Cause, Flaw
from soundplan.semantics.inexact import DIGITS, Real, Zeros, bounded, digits
from soundplan.semantics.operators import Operator
from soundplan.semantics.world import Assignment, EffectError, World
from soundplan.verifier.hybrid.asymptotes import anchored
from soundplan.verifier.hybrid.curves import Curve, Notes
from soundplan.verifier.hybrid.dynamics import Instance
from soundplan.verifier.hybrid.exponentials import Exponentials, NoClosedForm, closed_forms
from soundplan.verifier.hybrid.motion import Motion, rough
from soundplan.verifier.hybrid.polynomials import at
from soundplan.verifier.hybrid.roots import first_root
from soundplan.verifier.trace import Piece, drawable

_LINES = 60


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
        self._sources, self._horizon = sources, horizon
        self.writes: dict[Cause, list[Fact]] = {}
        for source in sources:
            try:
                world.settle(rates := source.rates(world))
            except EffectError as error:
                raise Undefined(source.cause, error) from None
            self.writes.setdefault(source.cause, []).extend([fluent for _, fluent, _ in rates])
        values = {f: world.values[f] for fluents in self.writes.values() for f in fluents}
        self._motion = motion = Motion(values, self._rates, zeros)
        self._notes = Notes(horizon, zeros)
        moving = {fluent: curve for fluent, curve in motion.curves.items() if len(curve) > 1}
        self.curves = {f: Curve(c, self._notes, f, f not in motion.cut) for f, c in moving.items()}
        self._forms: dict[Fact, Exponentials] = {}  # if the wait goes beyond the stride

    @contextmanager
    def ahead(self) -> Iterator[None]:
        """Within this, a condition tells whether it holds just after now."""
        with self.showing(self.curves):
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
        """For how long the course is known, the rates are smooth and no condition changes."""
        for edge in self._motion.tape.edges:
            bool(edge.redo(lambda series: self.curves.get(series.fluent or (), series.terms[0])))
        noted, stride = self._notes.curves, self._motion.stride(self._notes.stride)
        if stride is not self._horizon:
            with suppress(NoClosedForm):
                stride = self._leap(stride)
                noted = [curve for curve in noted if curve.ends]
        return first_root(noted, stride, now, self._zeros)

    def leaves_alone(self, process: Instance, source: RateSource) -> bool:
        """Whether a process that is left out keeps its rates, and stays on its condition's edge."""
        first, places = len(self._notes.curves), tuple(range(len(process.binding)))
        process.lifted.query.solve(self._world, places, process.binding)
        moving = [r for _, _, r in source.rates(self._world) if isinstance(r, Curve)]
        return not moving and not any(curve.starts_at_zero for curve in self._notes.curves[first:])

    def after(self, length: Real) -> dict[Fact, Real]:
        values = {}
        for fluent, curve in self.curves.items():
            if self._forms:
                value = self._forms[fluent].at(length, self._motion.tape.inexact)
            else:
                value = at(curve.top, length)
                value = value if curve.ends else anchored(value, curve.top)
            values[fluent] = bounded(value, self._zeros)
        return values

    def pieces(self, now: Real, length: Real) -> Iterator[Piece]:
        """The course for a plot. A leap is drawn in straight lines, which are shortest at first."""
        if not self._forms:
            curves = {f: tuple(map(_float, curve.top)) for f, curve in self.curves.items()}
            yield Piece(_float(now), _float(length), curves)
            return
        waits = [length * Fraction(n, _LINES) ** 3 for n in range(_LINES + 1)]
        forms = {fluent: self._forms[fluent] for fluent in self.curves}
        points = {_float(w): {f: drawable(forms[f].roughly(w)) for f in forms} for w in waits}
        for (start, first), (end, last) in pairwise(points.items()):
            lines = {f: (first[f], (last[f] - first[f]) / (end - start)) for f in first}
            yield Piece(_float(now) + start, end - start, {**lines})

    def _leap(self, stride: Real) -> Real:
        """A wait of many strides, in which no noted difference that holds for one has a root."""
        shortest = DIGITS.multiply(digits(stride), 3)
        if digits(self._horizon) < shortest:
            raise NoClosedForm
        forms = closed_forms(self._motion.equations, self._motion.tape)
        noted = [
            curve.redo(lambda leaf: forms[leaf.fluent or ()])
            for curve in self._notes.curves
            if not curve.ends
        ]
        length = min([self._horizon, *[form.longest for form in forms.values()]], key=digits)
        while not all(form.keeps_sign(length) for form in noted):
            length = rough(DIGITS.divide(digits(length), 2))
            if digits(length) < shortest:
                raise NoClosedForm
        if not all(forms[fluent].keeps_digits(length) for fluent in self._motion.cut):
            raise NoClosedForm
        self._forms = forms
        return length

    def _rates(self, values: Mapping[Fact, Any]) -> dict[Fact, Any]:
        """Each fluent's rate if the fluents had `values`."""
        known, rates = self._world.values, dict[Fact, Any]()
        present = {fluent: known[fluent] for fluent in values}
        known.update(values)
        try:
            for source in self._sources:
                for operator, fluent, rate in source.rates(self._world):
                    signed = rate if operator == "increase" else rate * -1
                    rates[fluent] = rates[fluent] + signed if fluent in rates else signed
        finally:
            known.update(present)
        return rates


def _float(number: Real) -> float:
    return drawable(float(digits(number)))


def midway(now: Real, length: Real) -> Real:
    """A wait well inside `length`, which ends at as round a time as may be."""
    middle = digits(now + length * Fraction(1, 2))
    for precision in range(1, 15):
        wait = checked(Fraction(Context(prec=precision).plus(middle))) - now
        if digits(length) < 4 * digits(wait) < 3 * digits(length):
            return wait
    return length * Fraction(1, 2)
