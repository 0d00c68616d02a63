"""Finding the failing parts of a condition, and the fault of a malformed step."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from soundplan.pddl.formulas import (
    And,
    Atom,
    Compare,
    Equal,
    Exists,
    Fact,
    Forall,
    Formula,
    Imply,
    Not,
    Or,
)
from soundplan.pddl.plans import Step, Unreadable
from soundplan.pddl.task import Signature, Task
from soundplan.pddl.trees import binding_of, substitute
from soundplan.pddl.writer import write_signature, write_type
from soundplan.verifier.compiler.conditions import compile_solver
from soundplan.verifier.compiler.joins import required
from soundplan.verifier.compiler.scope import Scope
from soundplan.verifier.flaws import Cause, Flaw, Unmet
from soundplan.verifier.machine import Machine
from soundplan.verifier.operators import Operator
from soundplan.verifier.world import Change, EffectError, World
from soundplan.wording import counted, did_you_mean, quote

# Past these, more detail would only bury the point.
_WITNESSES = 5
_ALTERNATIVES = 8
_DEPTH = 3


@dataclass(frozen=True, slots=True)
class Explainer:
    machine: Machine
    world: World
    cause: Callable[[Fact], Cause | None]

    def attempt(
        self, operator: Operator, number: int | None, step: Step, reason: str
    ) -> tuple[Change, list[Flaw]]:
        """The change that `operator` would make, and its flaws. `reason` introduces unmet parts."""
        flaws = []
        if not operator.allowed(self.world):
            flaws.append(Flaw("precondition", reason, number, step, self.unmet_by(operator)))
        try:
            change = operator.change(self.world)
            if change.assignments:
                self.world.settle(change.assignments)
        except EffectError as error:
            return operator.fixed, flaws or [error.flaw(number, step)]
        return change, flaws

    def unmet_by(self, operator: Operator) -> tuple[Unmet, ...]:
        """Why the condition of `operator` fails: its plain literals first, then the rest."""
        facts, frame = self.world.facts, operator.frame
        failing = {
            (fact, positive): None
            for ground, positive in operator.schema.literals
            if ((fact := ground(frame)) in facts) != positive
        }
        found = [Unmet(_signed(Atom(f[0], f[1:]), sign), self.cause(f)) for f, sign in failing]
        if operator.test:
            found += self.unmet(substitute(operator.schema.rest, operator.binding))
        return tuple(found)

    def unmet(self, condition: Formula, depth: int = 0) -> tuple[Unmet, ...]:
        """Why a ground condition fails; empty if it holds."""
        found = []
        for part, positive in dict.fromkeys(required(condition)):
            if isinstance(part, Atom) and part.predicate not in self.machine.domain.derived:
                if (part.fact in self.world.facts) != positive:
                    found.append(Unmet(_signed(part, positive), self.cause(part.fact)))
                continue
            self.world.work = 0  # judging has paid for this work once
            if not self.machine.holds(_signed(part, positive), self.world):
                found += self._failing(part, positive, depth)
        return tuple(found)

    def _failing(self, part: Formula, positive: bool, depth: int) -> Iterator[Unmet]:
        condition = _signed(part, positive)
        match part:
            case Atom():
                parts = self._rules(part, depth) if positive and depth == 0 else ()
                yield Unmet(condition, parts=parts, derived=True)
            case Compare(_, left, right):
                values = tuple(self.machine.evaluate(side, self.world) for side in (left, right))
                yield Unmet(condition, values=values)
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
                    yield from self._counterexamples(Forall(variables, body), depth)
                else:
                    yield Unmet(condition)

    def _counterexamples(self, forall: Forall, depth: int) -> Iterator[Unmet]:
        scope = Scope(self.machine.domain)
        solve = compile_solver(forall.variables, forall.body, scope, satisfied=False)
        for objects in solve(self.world, scope.frame())[: _WITNESSES if depth < 2 else 1]:
            witness = tuple(zip([name for name, _ in forall.variables], objects, strict=True))
            for unmet in self.unmet(substitute(forall.body, dict(witness)), depth + 1):
                yield replace(unmet, witness=witness + unmet.witness)

    def _rules(self, atom: Atom, depth: int) -> tuple[Unmet, ...]:
        bodies = [
            substitute(body, binding_of(parameters, atom.terms))
            for _, parameters, body in self.machine.domain.memo["derive"].rules[atom.predicate]
        ]
        return self._each(tuple(bodies), depth)

    def _each(self, options: tuple[Formula, ...], depth: int) -> tuple[Unmet, ...]:
        shown = options[:_ALTERNATIVES] if depth < _DEPTH else ()
        return tuple(unmet for option in shown for unmet in self.unmet(option, depth + 1))


def malformed(task: Task, step: Step | Unreadable, number: int | None) -> Iterator[Flaw]:
    """Each way in which `step` fails to name an action with fitting objects."""
    if isinstance(step, Unreadable):
        reason = f"cannot read {quote(step.text)} as a step; write (action object ...)"
        yield Flaw("unreadable", reason, number)
        return
    actions = task.domain.actions_by_name
    if step.name not in actions:
        known = f"; the actions are {', '.join(actions)}" if 0 < len(actions) <= 12 else ""
        hint = did_you_mean(step.name, actions) or known
        yield Flaw("unknown-action", f"no action is named {quote(step.name)}{hint}", number, step)
        return
    parameters = actions[step.name].parameters
    if len(parameters) != len(step.arguments):
        takes, form = counted(len(parameters), "argument"), Signature(step.name, parameters)
        reason = f"{step.name} takes {takes}, not {len(step.arguments)}: {write_signature(form)}"
        yield Flaw("wrong-arity", reason, number, step)
        return
    for name, (variable, types) in zip(step.arguments, parameters, strict=True):
        if name not in task.objects:
            hint = did_you_mean(name, task.members(types))
            yield Flaw("unknown-object", f"no object is named {quote(name)}{hint}", number, step)
        elif task.domain.kinds(task.objects[name]).isdisjoint(types):
            has, needs = write_type(task.objects[name]), write_type(types)
            reason = f"{name} has type {has}, but {variable} needs type {needs}"
            yield Flaw("wrong-type", reason, number, step)


def _signed(formula: Formula, positive: bool) -> Formula:
    if positive:
        return formula
    return formula.body if isinstance(formula, Not) else Not(formula)
