"""Why a well-formed step or a goal fails: the parts of its condition that do not hold."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from soundplan.pddl.errors import LimitError
from soundplan.pddl.formulas import (
    TRUE,
    And,
    Atom,
    Compare,
    Equal,
    Exists,
    Fluent,
    Forall,
    Formula,
    Imply,
    Not,
    Or,
    Typed,
    Update,
)
from soundplan.pddl.plans import Step
from soundplan.pddl.strata import rules_by_predicate
from soundplan.pddl.trees import binding_of, conjuncts, effect_leaves, required, substitute, walk
from soundplan.pddl.writer import write_formula
from soundplan.semantics.compiled import CompiledTask
from soundplan.semantics.compiler.conditions import compile_solver
from soundplan.semantics.compiler.scope import Scope
from soundplan.semantics.flaws import Flaw, Unmet, plain
from soundplan.semantics.operators import Operator, Schema
from soundplan.semantics.unknowns import unknown_comparison
from soundplan.semantics.world import Change, EffectError, World
from soundplan.verifier.explain.alternatives import holding_instead
from soundplan.verifier.explain.history import History

# Past these, more detail would only bury the point.
_WITNESSES = 5
_ALTERNATIVES = 8
_DEPTH = 3
_FLUENTS = 6
_INSTEAD = 25  # the parts of one condition for which the state is searched


@dataclass(frozen=True, slots=True)
class Explainer:
    compiled: CompiledTask
    world: World
    history: History

    def attempt(
        self, operator: Operator, number: int | None, step: Step, reason: str
    ) -> tuple[Change, list[Flaw]]:
        """The change that `operator` would make, and its flaws. `reason` introduces unmet parts."""
        flaws = []
        try:
            if not operator.allowed(self.world):
                flaws.append(Flaw("precondition", reason, number, step, self.unmet_by(operator)))
            change = operator.change(self.world)
            if change.assignments:
                self.world.settle(change.assignments)
        except EffectError as error:
            return operator.fixed, flaws or [error.flaw(number, step)]
        except LimitError as error:
            if flaws:
                return operator.fixed, flaws
            raise LimitError(
                str(Flaw("", self._past_limit(operator, error), number, step))
            ) from None
        return change, flaws

    def _past_limit(self, operator: Operator, error: LimitError) -> str:
        """The error's words, after the fluents of the effect that raises it, if one does."""
        for part in conjuncts(substitute(operator.schema.effect, operator.binding)):
            fluents = [leaf.fluent for leaf in effect_leaves(part) if isinstance(leaf, Update)]
            self.world.work = 0
            try:
                if fluents:
                    alone = Operator(Schema(self.compiled.domain, (), TRUE, part))
                    self.world.settle(alone.change(self.world).assignments)
            except EffectError:
                continue
            except LimitError:
                return f"for {' or '.join(map(write_formula, fluents))}, {error}"
        return str(error)

    def unmet_by(self, operator: Operator) -> tuple[Unmet, ...]:
        """Why the condition of `operator` fails: its plain literals first, then the rest."""
        facts, frame = self.world.facts, operator.frame
        failing = {
            (fact, positive): None
            for ground, positive in operator.schema.literals
            if ((fact := ground(frame)) in facts) != positive
        }
        cause = self.history.cause
        found = [Unmet(_signed(Atom(f[0], f[1:]), sign), cause(f)) for f, sign in failing]
        if operator.test:
            found += self.unmet(substitute(operator.schema.rest, operator.binding))
        return (*map(self._with_instead, found[:_INSTEAD]), *found[_INSTEAD:])

    def _with_instead(self, unmet: Unmet) -> Unmet:
        if not isinstance(unmet.condition, Atom) or unmet.cause or unmet.derived:
            return unmet
        facts = holding_instead(self.compiled.domain, unmet.condition.fact, self.world.facts)
        return replace(unmet, instead=facts) if facts else unmet

    def unmet(self, condition: Formula, depth: int = 0) -> tuple[Unmet, ...]:
        """Why a ground condition fails; empty if it holds."""
        found = []
        for part, positive in dict.fromkeys(required(condition)):
            if isinstance(part, Atom) and part.predicate not in self.compiled.domain.derived:
                if (part.fact in self.world.facts) != positive:
                    found.append(Unmet(_signed(part, positive), self.history.cause(part.fact)))
                continue
            self.world.work = 0  # judging has paid for this work once
            if not self.compiled.holds(_signed(part, positive), self.world):
                found += self._failing(part, positive, depth)
        return tuple(found)

    def _failing(self, part: Formula, positive: bool, depth: int) -> Iterator[Unmet]:
        condition = _signed(part, positive)
        itemised = isinstance(part, Compare | (Forall if positive else Exists))
        if not itemised and (cause := unknown_comparison(self.compiled.domain, part, self.world)):
            yield Unmet(condition, parts=self.unmet(cause), unknown=True)
            return
        match part:
            case Atom():
                parts = self._rules(part, depth) if positive and depth == 0 else ()
                yield Unmet(condition, parts=parts, derived=True)
            case Compare(_, left, right):
                values = tuple(plain(self.compiled.evaluate(s, self.world)) for s in (left, right))
                read = [*dict.fromkeys(n.fact for n in walk(part) if isinstance(n, Fluent))]
                fluents = [self.history.of(f, self.world.values.get(f)) for f in read[:_FLUENTS]]
                yield Unmet(condition, values=values, fluents=tuple(fluents))
            case Equal():
                yield Unmet(condition)
            case Imply(_, body):
                yield from self.unmet(body, depth)
            case And(options) | Or(options):
                options = tuple(_signed(option, positive) for option in options)
                yield Unmet(Or(options), parts=self._each(options, depth))
            case Exists(variables, body) | Forall(variables, body):
                body = _signed(body, positive)
                if isinstance(part, Exists) == positive:
                    yield Unmet(Exists(variables, body))
                elif depth < 2 * _DEPTH:
                    yield from self._counted(Forall(variables, body), depth)
                else:
                    yield Unmet(condition)

    def _counted(self, forall: Forall, depth: int) -> list[Unmet]:
        """A few failing parts of `forall`, of which the last says how many others there are."""
        found = [replace(unmet, omitted=0) for unmet in self._counterexamples(forall, depth)]
        try:
            omitted = self._count(forall.variables, (), forall.body) - len(found)
        except LimitError:  # too many parts to go through, so each binding counts as one
            omitted = len(self._failures(forall.variables, forall.body)) - len(found)
        return [*found[:-1], replace(found[-1], omitted=max(omitted, 0))] if found else []

    def _count(
        self, variables: tuple[Typed, ...], given: tuple[Formula, ...], body: Formula
    ) -> int:
        """The failing parts of `body`, over all the bindings that satisfy `given`."""
        count, names = 0, {name for name, _ in variables}
        for part, positive in dict.fromkeys(required(body)):
            match part, positive:
                case Imply(premise, rest), True:
                    count += self._count(variables, (*given, premise), rest)
                case (Forall(inner, rest), True) | (Exists(inner, rest), False) if names.isdisjoint(
                    name for name, _ in inner
                ):
                    count += self._count(variables + inner, given, _signed(rest, positive))
                case _:
                    whole = Imply(And(given), _signed(part, positive))
                    count += len(self._failures(variables, whole))
        return count

    def _failures(self, variables: Sequence[Typed], body: Formula) -> list[tuple[str, ...]]:
        scope = Scope(self.compiled.domain)
        self.world.work = 0
        return compile_solver(variables, body, scope, satisfied=False)(self.world, scope.frame())

    def _counterexamples(self, forall: Forall, depth: int) -> Iterator[Unmet]:
        failures = self._failures(forall.variables, forall.body)
        for objects in failures[: _WITNESSES if depth < 2 else 1]:
            witness = tuple(zip([name for name, _ in forall.variables], objects, strict=True))
            for unmet in self.unmet(substitute(forall.body, dict(witness)), depth + 1):
                yield replace(unmet, witness=witness + unmet.witness)

    def _rules(self, atom: Atom, depth: int) -> tuple[Unmet, ...]:
        bodies = [
            substitute(body, binding_of(parameters, atom.terms))
            for _, parameters, body in rules_by_predicate(self.compiled.domain)[atom.predicate]
        ]
        return self._each(tuple(bodies), depth)

    def _each(self, options: tuple[Formula, ...], depth: int) -> tuple[Unmet, ...]:
        shown = options[:_ALTERNATIVES] if depth < _DEPTH else ()
        return tuple(unmet for option in shown for unmet in self.unmet(option, depth + 1))


def _signed(formula: Formula, positive: bool) -> Formula:
    if positive:
        return formula
    return formula.body if isinstance(formula, Not) else Not(formula)
