"""Runs of steps through a task's states, from which questions are drawn and judged."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate
from random import Random

from soundplan.pddl import InputError, Step, Task, Unreadable
from soundplan.pddl.formulas import Atom, Fact, Not
from soundplan.pddl.task import memoised
from soundplan.prose.reading.items import Literal, atom_of
from soundplan.verifier import State, applicable_steps, initial_state, step_flaws, successor

_LONGEST_STRAY = 8  # steps


def states_along(task: Task, steps: Iterable[Step]) -> list[State]:
    """The initial state, and the state after each step."""
    start = initial_state(task)
    return list(accumulate(steps, lambda at, step: successor(task, at, step), initial=start))


def after_given(task: Task, steps: Iterable[Step | Unreadable]) -> State:
    """The state after a question's steps. They may come from a record, and so be faulty."""
    state = initial_state(task)
    for number, step in enumerate(steps, 1):
        if (flaws := step_flaws(task, state, step)) or not isinstance(step, Step):
            raise InputError(f"step {number} of 'given' cannot be taken: {flaws[0]}")
        state = successor(task, state, Step(step.name, step.arguments))
    return state


def random_walk(task: Task, state: State, length: int, rng: Random) -> tuple[list[Step], State]:
    """Steps from `state`, and where they end. There are fewer than `length` at a dead end."""
    steps: list[Step] = []
    while len(steps) < length and (options := applicable_steps(task, state)):
        steps.append(rng.choice(options))
        state = successor(task, state, steps[-1])
    return steps, state


def net_change(before: State, after: State) -> tuple[Literal, ...]:
    added, deleted = sorted(after.facts - before.facts), sorted(before.facts - after.facts)
    return (*map(atom, added), *(Not(atom(fact)) for fact in deleted))


def changed(state: State, change: Sequence[Literal]) -> State:
    added = {literal.fact for literal in change if isinstance(literal, Atom)}
    return state._replace(facts=state.facts - {atom_of(one).fact for one in change} | added)


def with_change(task: Task, change: tuple[Literal, ...]) -> Task:
    """A new task, whose initial facts are changed."""
    facts = changed(initial_state(task), change).facts
    # The new ones are not put last, where they would stand out.
    kept = sorted(facts) if facts - {*task.problem.facts} else task.problem.facts
    problem = replace(task.problem, facts=tuple(fact for fact in kept if fact in facts))
    return replace(task, problem=problem)


@memoised
def restated(task: Task, change: tuple[Literal, ...] | None) -> Task:
    """`with_change`, as one task for every naming and form, so that they share its searches."""
    return with_change(task, change) if change else task


def other_start(task: Task, plan: Sequence[Step], rng: Random) -> tuple[Literal, ...]:
    """The change of facts that up to half of `plan` makes, with a short walk after it."""
    state = after_given(task, plan[: rng.randint(0, len(plan) // 2)])
    _, state = random_walk(task, state, rng.randint(0, _LONGEST_STRAY), rng)
    return net_change(initial_state(task), state)


def atom(fact: Fact) -> Atom:
    return Atom(fact[0], fact[1:])
