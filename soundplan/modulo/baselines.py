"""Offline controls. They are algorithms, not models, but see only what a model would see."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from random import Random
from typing import Any

from soundplan.domains.catalogue import builtin_domain, builtin_units
from soundplan.models.endpoint import Endpoint
from soundplan.models.protocol import Model, ModelError
from soundplan.models.replies import Message
from soundplan.pddl import InputError, Step, Task
from soundplan.pddl.features import unconstrained
from soundplan.pddl.formulas import And, Formula
from soundplan.pddl.reader.texts import checked_domain
from soundplan.pddl.trees import conjuncts
from soundplan.planner import EngineError, find_plan
from soundplan.planner.coverage import reason_of
from soundplan.prose.writing.phrasing import described_phrasing
from soundplan.prose.writing.statement import describe_domain
from soundplan.questions import Question
from soundplan.questions.options import Options
from soundplan.questions.posing import kind_named
from soundplan.questions.readback import question_asked
from soundplan.verifier import State, initial_state, restart, successor
from soundplan.wording import quote

PREFIX = "baseline:"
PLANNER = PREFIX + "planner"
_SECONDS = 60.0
_SUBGOAL_EXPANSIONS = 1000  # for a shortest way to a subgoal; past that, any way will do
_PLANNING_KINDS = ("plan", "optimal", "replan")
_STUCK = "I did not find the steps."


class Baseline:
    """`Baseline("baseline:subgoal")`, or another algorithm, in the place of a model.

    Only `planner` takes a unified-planning `engine`, and `seconds` for each problem: 60 by default.
    """

    def __init__(
        self, name: str, seed: int = 0, *, engine: str | None = None, seconds: float | None = None
    ) -> None:
        self.name = PREFIX + name.removeprefix(PREFIX)
        self._rng = Random(seed)
        if self.name not in _ALGORITHMS:
            raise InputError(f"no baseline is named {quote(name)}: {', '.join(_ALGORITHMS)}")
        if self.name != PLANNER and (engine, seconds) != (None, None):
            raise InputError(f"only {PLANNER} takes an engine or a time limit")
        if seconds is not None and not seconds >= 0:
            raise InputError("the time limit must be a number of seconds, 0 or more")
        self.engine, self.seconds = engine, seconds
        self._answer = _ALGORITHMS[self.name]
        self.settings: dict[str, str] = {}  # its part of a trial's identity
        if self.name == PLANNER:
            limit = _SECONDS if seconds is None else seconds
            self._answer = partial(_planner, engine=engine, seconds=limit)
            self.settings["planner"] = f"{engine or 'built-in'}, {limit:g} s"

    def check(self, options: Options) -> None:
        """Refuse a kind of question that the algorithm has no answer to."""
        if (
            _ALGORITHMS[self.name] in (_subgoal, _planner)
            and options.question not in _PLANNING_KINDS
        ):
            raise InputError(f"{self.name} answers only the questions {', '.join(_PLANNING_KINDS)}")

    def __call__(self, messages: list[Message]) -> str:
        prompt, *feedback = [m["content"] for m in messages if m["role"] == "user"]
        question = question_asked(_recalled(prompt))
        self.check(Options(question=question.kind))
        try:
            return self._answer(question, feedback, self._rng)
        except InputError as error:  # the planner's advice is about --engine, which is no help here
            reason = reason_of(error)
            raise InputError(f"{self.name} cannot take this task: {reason}") from None


def _recalled(prompt: str) -> str:
    """No algorithm here reads free English, so the built-in descriptions are known by heart."""
    if kind_named("domain").asks in prompt:
        for description, rules in _builtin_rules().items():
            prompt = prompt.replace(description, rules, 1)
    return prompt


@cache
def _builtin_rules() -> dict[str, str]:
    tasks = [checked_domain(builtin_domain(name)) for name in builtin_units()]
    return {
        (words := described_phrasing(task)).description: describe_domain(task, words)
        for task in tasks
    }


def _optimal(question: Question, feedback: Sequence[str], rng: Random) -> str:
    if question.kind != "plan":
        return question.solution
    # Any problem is asked as a plan, so this search has more room than a judge's.
    with suppress(InputError):  # a metric that it cannot minimise
        if (result := find_plan(question.task, optimal=True)).status != "gave-up":
            return question.view.plan_reply(result.plan)
    result = find_plan(question.task)  # any plan is a right answer
    return _STUCK if result.status == "gave-up" else question.view.plan_reply(result.plan)


def _planner(
    question: Question,
    feedback: Sequence[str],
    rng: Random,
    engine: str | None = None,
    seconds: float = _SECONDS,
) -> str:
    """One greedy search. Its time is for the problem, so a rejection does not start another."""
    if feedback:
        return _STUCK
    try:
        result = find_plan(question.task, engine=engine, seconds=seconds, explain=False)
    except EngineError as error:
        raise ModelError(str(error)) from None
    return _STUCK if result.status == "gave-up" else question.view.plan_reply(result.plan)


def _random(question: Question, feedback: Sequence[str], rng: Random) -> str:
    return question.guess(rng)


def _shortcut(question: Question, feedback: Sequence[str], rng: Random) -> str:
    return question.shortcut(rng)


def _subgoal(question: Question, feedback: Sequence[str], rng: Random) -> str:
    """One goal at a time, with no care for those already achieved.

    A goal that feedback has named was undone, so it is put off and planned for with the last one.
    """
    task, voice = unconstrained(question.task), question.view.voice
    goals = conjuncts(task.problem.goal)
    undone = [g for g in goals if any(voice.condition(g) in message for message in feedback)]
    others = [goal for goal in goals if goal not in undone]
    state, steps = initial_state(task), list[Step]()
    for goal in [*others[:-1], And((*others[-1:], *undone))]:
        way = _way(task, state, goal)
        if way is None:
            return question.view.plan_reply(tuple(steps)) if steps else _STUCK
        for step in way:
            state = successor(task, state, step)
        steps += way
    return question.view.plan_reply(tuple(steps))


def _way(task: Task, state: State, goal: Formula) -> Sequence[Step] | None:
    start = restart(task, state)
    part = replace(start, problem=replace(start.problem, goal=goal))
    result = find_plan(part, optimal=True, expansions=_SUBGOAL_EXPANSIONS)
    return find_plan(part).plan if result.status == "gave-up" else result.plan


_ALGORITHMS: dict[str, Callable[[Question, Sequence[str], Random], str]] = {
    "baseline:subgoal": _subgoal,
    "baseline:random": _random,
    "baseline:shortcut": _shortcut,
    "baseline:optimal": _optimal,
    PLANNER: _planner,
}


def model_named(name: str, seed: int = 0, **settings: Any) -> Model:
    """A baseline, which takes `seed`, or else an endpoint, which takes `settings`."""
    return Baseline(name, seed) if name.startswith(PREFIX) else Endpoint(name, **settings)
