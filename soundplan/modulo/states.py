"""The verifier's states as a strategy may use them: each step paid for, and no exception."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

from soundplan.modulo.meter import Meter
from soundplan.pddl import Step, Task, Unreadable
from soundplan.pddl.errors import LimitError
from soundplan.pddl.features import unconstrained
from soundplan.pddl.formulas import Atom, Continuous, Formula, Not, Update
from soundplan.pddl.numbers import write_number
from soundplan.pddl.plans import Plan
from soundplan.pddl.task import memoised
from soundplan.pddl.trees import effect_leaves
from soundplan.pddl.writer import write_fact
from soundplan.prose.writing.statement import describe_facts, paragraphs
from soundplan.questions import Question
from soundplan.semantics.compiled import compile_task
from soundplan.verifier import (
    State,
    applicable_steps,
    initial_state,
    is_goal,
    step_flaws,
    successor,
)
from soundplan.verifier.validation import failing_state
from soundplan.wording import shorten

_MOST_HINTS = 100
# What is only told to the model is left out if it is past the verifier's limits.
_within_limits = suppress(LimitError, RecursionError)


class States:
    def __init__(self, question: Question, meter: Meter) -> None:
        self._view, self._whole, self._meter = question.view, question.renamed_task, meter
        self._task = unconstrained(self._whole)
        self.legal = lru_cache(maxsize=32)(self._legal)

    @property
    def start(self) -> State:
        return initial_state(self._task)

    def after(self, state: State, *steps: Step | Unreadable) -> State | None:
        """The state that `steps` lead to, or None if one of them cannot be taken."""
        for step in steps:
            if isinstance(step, Unreadable):
                return None
            self._meter.simulate()
            try:
                state = successor(self._task, state, step)
            except (LimitError, RecursionError) as error:
                self._dead_end(error)
                return None
            except ValueError:
                return None
        return state

    def is_goal(self, state: State) -> bool:
        try:
            return is_goal(self._task, state)
        except (LimitError, RecursionError) as error:
            self._dead_end(error)
            return False

    def holds(self, condition: Formula, state: State) -> bool:
        compiled = compile_task(self._task)
        with _within_limits:
            return compiled.holds(condition, compiled.start(state))
        return False

    def refusal(self, state: State, step: Step | Unreadable) -> str:
        """Why `after` refused `step`, as far as the feedback level tells."""
        voice, reasons = self._view.voice, list[str]()
        if self._view.options.feedback != "bare":
            with _within_limits:
                for flaw in step_flaws(self._task, state, step):
                    # Not the flaw's own words, which tell a history that one state does not have.
                    needs = " and ".join(voice.condition(unmet.condition) for unmet in flaw.unmet)
                    reasons.append(f"{flaw.reason} {needs}".rstrip())
        refused = f"{shorten(self._view.write([step]), 200)} cannot be taken"
        return shorten(f"{refused}: {'; '.join(reasons)}" if reasons else refused, 1000)

    def failing(self, plan: Plan) -> State | None:
        """The state in which a rejected plan, whose steps are paid for, has its first flaw."""
        with _within_limits:
            return failing_state(self._whole, plan)
        return None

    def show(self, state: State, among: Sequence[Step] | None = None) -> str:
        """The facts that steps can change, and with hints the legal steps or those `among` them."""
        steps = self._listed(tuple(among), "here") if among else self.hint(state, "here")
        return paragraphs(self.describe(state, "are now true"), steps)

    def describe(self, state: State, when: str) -> str:
        """The facts and numbers that can change. `when` follows "These facts"."""
        changing = _changing(self._task)
        facts = sorted(fact for fact in state.facts if fact[0] in changing)
        values = sorted(value for value in state.values if value[0][0] in changing)
        if self._view.english:
            shown = describe_facts(facts, values, self._view.phrasing)
        else:
            numbers = [f"(= {write_fact(f)} {write_number(v)})" for f, v in values]
            shown = " ".join([*map(write_fact, facts), *numbers]) or "(nothing)"
        whole = len(facts) + len(values) == len(state.facts) + len(state.values)
        note = "" if whole else " (besides those that never change)"
        return f"These facts {when}{note}:\n{shown}"

    def hint(self, state: State, where: str) -> str:
        """The legal steps of `state`, each of which costs one simulated step."""
        if (steps := self.legal(state)) is None:
            return ""
        self._meter.simulate(len(steps))
        return self._listed(steps, where)

    def _dead_end(self, error: Exception) -> None:
        """The search goes on elsewhere. If it fails, that may be our doing and not the model's."""
        self._meter.limit = self._meter.limit or str(error)

    def _legal(self, state: State) -> tuple[Step, ...] | None:
        """None without hints. They are paid for where `hint` lists them."""
        if self._view.options.hints:
            with _within_limits:
                return tuple(applicable_steps(self._task, state))
        return None

    def _listed(self, steps: Plan, where: str) -> str:
        if not steps:
            return f"No step can be taken {where}."
        more = f"\nand {len(steps) - _MOST_HINTS:,} more" if len(steps) > _MOST_HINTS else ""
        shown = self._view.write(steps[:_MOST_HINTS])
        return f"Any one of these steps can be taken {where}:\n{shown}{more}"


@memoised
def _changing(task: Task) -> frozenset[str]:
    """The predicates and functions that a step, an event or the passing of time can change."""
    leaves = [leaf for schema in task.domain.schemas for leaf in effect_leaves(schema.effect)]
    leaves += [change for _, change in task.problem.timed_literals]
    names = set(task.domain.derived)
    for leaf in leaves:
        match leaf:
            case Atom(predicate) | Not(Atom(predicate)):
                names.add(predicate)
            case Update(_, fluent) | Continuous(_, fluent):
                names.add(fluent.function)
    return frozenset(names)
