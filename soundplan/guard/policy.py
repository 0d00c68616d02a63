"""A policy, and its judgement of one call in one state. It runs the verifier's own operators."""

from collections.abc import Collection

from soundplan.guard.data import Call, Data, Terms
from soundplan.guard.decision import Unfit
from soundplan.guard.objects import Ranges
from soundplan.guard.sentences import Clause, Sentences
from soundplan.pddl import InputError, Task, write_domain
from soundplan.pddl.formulas import Atom, Modal, Not, Typed
from soundplan.pddl.reader.data import without_problem
from soundplan.pddl.source import PathLike, Source
from soundplan.pddl.task import Problem
from soundplan.pddl.trees import conjuncts, quantified
from soundplan.pddl.writer import write_formula
from soundplan.semantics.compiled import compile_untimed
from soundplan.semantics.constancy import updates
from soundplan.semantics.flaws import Unmet
from soundplan.semantics.operators import Operator, Schema
from soundplan.semantics.unknowns import why_unknown
from soundplan.semantics.world import EffectError, State, World
from soundplan.verifier.states import unmet_in
from soundplan.wording import shorten

PolicyLike = PathLike | Source | Task
"""A domain's text or path, or a task of it."""

_Tests = list[tuple[Schema, str]]  # each with its sentence


class Policy:
    """Raises `InputError` for a domain that one state is not enough to judge by."""

    def __init__(self, domain: PolicyLike, unchecked: Collection[str]) -> None:
        task = domain if isinstance(domain, Task) else without_problem(domain, lenient=False)
        _require_no_history(task)
        self._domain = own = task.domain
        self._task = Task(own, Problem("", own.name))
        self._compiled = compile_untimed(self._task)
        text = task.domain_text or write_domain(own)
        self.terms, self._ranges = Terms(own, text, unchecked), Ranges(own)
        sentences = Sentences(text)
        self._before = {
            action.name: self._tests(sentences.of_action(action), action.parameters, action.locals)
            for action in own.actions
        }
        self._after = self._tests(sentences.of_constraints(own), (), ())
        self._bare = [name for name, parameters in own.functions if not parameters]
        changed = updates(own).keys() | ({*own.object_functions} - own.static)
        self._of_state = {action.name: set(changed) for action in own.actions}

    def judge(self, call: Call, state: Data) -> tuple[tuple[str, ...], Data]:
        """Why the call is refused; or else no reasons, and the state that it leads to."""
        self._require_own_values(call, state)
        world = self._world(call, state)
        operator = Operator(self._compiled.schema(call.action), call.objects)
        if not operator.allowed(world):
            reasons = self._reasons(self._before[call.action.name], call.objects, world, "needs")
            return reasons or ("the policy does not allow it",), state
        try:
            world.apply(operator.change(world))
        except EffectError as error:
            return (f"the call {error}",), state
        if reasons := self._reasons(self._after, (), world, "must keep"):
            return reasons, state
        for fluent in call.given.values:
            del world.values[fluent]
        return (), Data(world.facts - call.given.facts, world.values)

    def _require_own_values(self, call: Call, state: Data) -> None:
        """So that no call raises its own limit, even while the state lacks that limit.

        A function is the state's if an effect changes it, or any state for this action has had it.
        """
        held = self._of_state[call.action.name]
        held.update([name for name in self._bare if (name,) in state.values])
        if functions := self._domain.object_functions:
            held.update([fact[0] for fact in state.facts if fact[0] in functions])
        for name, *_ in (*call.given.values, *call.given.facts):
            if name in held:
                raise Unfit(f"only the state may give ({name}), so a call cannot")

    def _world(self, call: Call, state: Data) -> World:
        given = call.given
        facts = state.facts | given.facts
        values = dict(self._compiled.initial.values) | state.values | given.values
        called = map(Typed, call.objects, (types for _, types in call.action.parameters))
        world = World(State(frozenset()), self._ranges.indexes(facts, values.keys(), [*called]))
        world.facts, world.values = facts, values
        return world

    def _tests(
        self, clauses: list[Clause], parameters: tuple[Typed, ...], local: tuple[Typed, ...]
    ) -> _Tests:
        return [(Schema(self._domain, parameters, c, local=local), words) for c, words in clauses]

    def _reasons(
        self, tests: _Tests, objects: tuple[str, ...], world: World, verb: str
    ) -> tuple[str, ...]:
        reasons: list[str] = []
        for schema, sentence in tests:
            world.work = 0
            if (test := Operator(schema, objects)).allowed(world):
                continue
            if not sentence:
                unmet = "; and ".join(map(_words, unmet_in(self._task, world, test)))
                reasons.append(shorten(f"the call {verb} {unmet}", 1000))
            elif world.met_undefined and (why := why_unknown(self._domain, test.condition, world)):
                reasons += [sentence, f"that depends on {why}"]
            else:
                reasons.append(sentence)
        return tuple(dict.fromkeys(reasons))


def _require_no_history(task: Task) -> None:
    if conjuncts(task.problem.constraints):
        raise InputError("a policy is a domain: move the problem's constraints into it")
    for _, part in quantified(task.domain.constraints):
        if not (isinstance(part, Modal) and part.operator == "always"):
            raise InputError(
                f"the constraint {shorten(write_formula(part), 200)} needs the history of a run; "
                "a policy may have only (always ...), so keep what has happened in the state"
            )


def _words(unmet: Unmet) -> str:
    """Of a plain fact, neither its history nor the facts that hold instead, which are others'."""
    literal = unmet.condition.body if isinstance(unmet.condition, Not) else unmet.condition
    is_plain = isinstance(literal, Atom) and not unmet.derived and not unmet.parts
    return write_formula(unmet.condition) if is_plain else unmet.describe()
