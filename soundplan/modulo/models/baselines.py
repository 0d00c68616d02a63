"""Offline controls. They are algorithms, not models, but see only what a model would see."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import accumulate
from random import Random

from soundplan.pddl import InputError, Step, Task, parse, write_plan
from soundplan.pddl.formulas import TRUE, And, Formula
from soundplan.pddl.trees import conjuncts
from soundplan.pddl.writer import write_formula
from soundplan.planner import find_plan
from soundplan.planner.coverage import reason_of
from soundplan.questions.replies import Message
from soundplan.verifier import State, applicable_steps, initial_state, is_goal, successor
from soundplan.verifier.states import restart
from soundplan.wording import quote

PREFIX = "baseline:"
_WALK = 30  # steps
_SUBGOAL_EXPANSIONS = 1000  # for a shortest way to a subgoal; past that, any way will do
_STUCK = "I did not find the steps."


class Baseline:
    """`Baseline("baseline:subgoal")`, or `random` or `optimal`, in the place of a model."""

    def __init__(self, name: str, seed: int = 0) -> None:
        self.name = PREFIX + name.removeprefix(PREFIX)
        self._rng = Random(seed)
        if self.name not in _ALGORITHMS:
            raise InputError(f"no baseline is named {quote(name)}: {', '.join(_ALGORITHMS)}")

    def __call__(self, messages: list[Message]) -> str:
        question, *feedback = [m["content"] for m in messages if m["role"] == "user"]
        task = parse(_last_definition(question, "domain"), _last_definition(question, "problem"))
        try:
            return _ALGORITHMS[self.name](task, feedback, self._rng)
        except InputError as error:  # the planner's advice is about --engine, which is no help here
            reason = reason_of(error)
            raise InputError(f"{self.name} cannot take this task: {reason}") from None


def _optimal(task: Task, feedback: Sequence[str], rng: Random) -> str:
    result = find_plan(task, optimal=True)
    if result.plan is None:
        return "No plan exists." if result.status == "unsolvable" else _STUCK
    return _answer(result.plan)


def _random(task: Task, feedback: Sequence[str], rng: Random) -> str:
    """A random walk, which stops if it happens to reach the goal."""
    state, steps = initial_state(task), list[Step]()
    while len(steps) < _WALK and not is_goal(task, state):
        if not (options := applicable_steps(task, state)):
            break
        steps.append(rng.choice(options))
        state = successor(task, state, steps[-1])
    return _answer(steps)


def _subgoal(task: Task, feedback: Sequence[str], rng: Random) -> str:
    """One goal at a time, with no care for those already achieved.

    A goal that feedback has named was undone, so it is put off and planned for with the last one.
    """
    goals = conjuncts(task.problem.goal)
    undone = [g for g in goals if any(write_formula(g) in message for message in feedback)]
    others = [goal for goal in goals if goal not in undone]
    state, steps = initial_state(task), list[Step]()
    for goal in [*others[:-1], And((*others[-1:], *undone))]:
        way = _way(task, state, goal)
        if way is None:
            return _answer(steps) if steps else _STUCK
        for step in way:
            state = successor(task, state, step)
        steps += way
    return _answer(steps)


def _way(task: Task, state: State, goal: Formula) -> Sequence[Step] | None:
    start = restart(task, state)
    part = replace(start, problem=replace(start.problem, goal=goal, constraints=TRUE))
    result = find_plan(part, optimal=True, expansions=_SUBGOAL_EXPANSIONS)
    return find_plan(part).plan if result.status == "gave-up" else result.plan


def _answer(steps: Iterable[Step]) -> str:
    return f"[PLAN]\n{write_plan(steps)}[PLAN END]"


def _last_definition(text: str, kind: str) -> str:
    """Worked examples come first, so the last problem is the one asked."""
    start = text.rfind(f"(define ({kind} ")
    if start < 0:
        raise InputError("a baseline answers only requests for a whole plan, in PDDL form")
    parentheses = list(re.finditer(r"[()]", text[start:]))
    depths = accumulate(1 if p[0] == "(" else -1 for p in parentheses)
    ends = (p.end() for p, depth in zip(parentheses, depths, strict=True) if depth == 0)
    return text[start:][: next(ends, None)]


_ALGORITHMS: dict[str, Callable[[Task, Sequence[str], Random], str]] = {
    "baseline:subgoal": _subgoal,
    "baseline:random": _random,
    "baseline:optimal": _optimal,
}
