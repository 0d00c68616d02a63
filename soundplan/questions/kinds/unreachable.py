"""The question `unreachable`: name a fact that can never hold."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from math import prod
from random import Random

from soundplan.pddl import Task
from soundplan.pddl.formulas import Atom, Fact, Not
from soundplan.pddl.task import memoised
from soundplan.questions.answers.facts import FactQuiz
from soundplan.questions.askable import Unaskable
from soundplan.questions.given import Given, Steps
from soundplan.questions.searches import may_hold, plan_of, with_goal
from soundplan.questions.walks import atom as atom_from
from soundplan.questions.walks import changed, states_along
from soundplan.verifier import initial_state, state_space

_MOST_FACTS = 20_000
_WALKS, _WALK = 20, 100  # which find most facts that can hold, far sooner than a search for each
_TRIES = 10


class UnreachableQuestion(FactQuiz):
    kind = "unreachable"
    asks = "Name one fact that can never be true, whichever steps are taken from the initial state."
    allows = (*FactQuiz.allows, "change")

    @classmethod
    def draw(cls, task: Task, rng: Random, known: Steps | None) -> Given:
        """In some domains every fact can hold, and `none` would always be right.

        Such a problem loses an initial fact: of those tried, the one that puts fewest out of reach.
        """
        if cls.facts_with_property(task):
            return super().draw(task, rng, known)
        facts = sorted(task.problem.facts)
        changes = [(Not(atom_from(fact)),) for fact in rng.sample(facts, min(len(facts), _TRIES))]
        variants = {one: cls.task_to_state(task, Given(change=one)) for one in changes}
        lost = {one: len(cls.facts_with_property(variants[one])) for one in changes}
        change = min(filter(lost.get, changes), key=lost.__getitem__, default=None)
        return replace(
            super().draw(variants[change] if change else task, rng, known), change=change
        )

    @classmethod
    def task_to_state(cls, task: Task, given: Given) -> Task:
        if not given.change:
            return task
        facts = changed(initial_state(task), given.change).facts
        kept = dict.fromkeys(
            fact for fact in (*task.problem.facts, *sorted(facts)) if fact in facts
        )
        return replace(task, problem=replace(task.problem, facts=tuple(kept)))

    @classmethod
    def candidates(cls, task: Task, predicates: tuple[str, ...]) -> list[Atom]:
        """Those that need no search come first."""
        facts = [fact for fact in _facts(task, predicates) if fact not in _seen(task)]
        return [*map(atom_from, sorted(facts, key=lambda fact: may_hold(task, fact)))]

    @classmethod
    def refutation(cls, task: Task, atom: Atom, patient: bool) -> str | None:
        seen, never = _seen(task), _never(task)
        is_open = atom.predicate in task.domain.derived or may_hold(task, atom.fact)
        if is_open and atom.fact not in seen and atom not in never:
            plan = plan_of(with_goal(task, atom), like=task, patient=patient)
            if plan is None:
                never.add(atom)
            else:
                seen.update([atom.fact], *(state.facts for state in states_along(task, plan)))
        return "can be true" if atom.fact in seen else None


def _facts(task: Task, predicates: tuple[str, ...]) -> Iterator[Fact]:
    for name, parameters in task.domain.predicates:
        if name in predicates:
            members = [task.members(types) for _, types in parameters]
            if prod(map(len, members)) > _MOST_FACTS:
                raise Unaskable(f"a predicate has more than {_MOST_FACTS:,} facts")
            yield from ((name, *objects) for objects in product(*members))


@memoised
def _never(task: Task) -> set[Atom]:
    """The facts that a search has proved so far to be out of reach."""
    return set()


@memoised
def _seen(task: Task) -> set[Fact]:
    """The facts that are known so far to be able to hold."""
    space, rng, seen = state_space(task, tallies=False), Random(0), set(task.problem.facts)
    for _ in range(_WALKS):
        node = space.initial
        for _ in range(_WALK):
            if not (successors := space.successors(node)):
                break
            _, node = rng.choice(successors)
            seen |= space.state(node).facts
    return seen
