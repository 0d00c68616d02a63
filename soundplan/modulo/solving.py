"""The loop for PDDL tasks, with the verifier as its first critic."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, cast

from soundplan.modulo.drafts import require_plannable
from soundplan.modulo.loop import Critic, Result, Round, consult, refine
from soundplan.modulo.meter import Budget, Meter
from soundplan.modulo.models.baselines import Baseline
from soundplan.modulo.models.protocol import Model
from soundplan.modulo.run import NoPlan, Run, Strategy
from soundplan.modulo.stop_rule import stop_rule
from soundplan.modulo.strategies import STEP_BY_STEP, STRATEGIES, WHOLE_PLAN
from soundplan.pddl import InputError, Step, Task
from soundplan.pddl.plans import Plan
from soundplan.prose import Answer, Phrasing, judge_answer
from soundplan.questions.examples import ExampleLike
from soundplan.questions.options import Options, one_of
from soundplan.questions.plan import Question, pose
from soundplan.verifier import Flaw
from soundplan.verifier.machine import machine_of

PlanCritic = Critic[tuple[Step, ...]]
"""Sees only plans whose steps are all well formed, and in the original names."""


def solve(
    task: Task,
    model: Model,
    *,
    budget: Budget = Budget(),  # noqa: B008 - it is frozen
    strategy: str | Strategy = "backprompt",
    critics: Iterable[PlanCritic] = (),
    mystery: str | None = None,
    examples: Sequence[ExampleLike] = (),
    phrasing: Phrasing | None = None,
    on_round: Callable[[Round[Plan]], object] | None = None,
    **options: Any,
) -> Result[Plan]:
    """Ask `model` for a plan until the verifier and `critics` pass one, or the budget ends.

    `mystery` names a renaming scheme: the model and the rounds then have the new names, and the
    result's plan has the original ones. `options` are the fields of `Options`.
    """
    question = pose(task, Options(**options), mystery, examples, phrasing)
    return answer(task, question, model, budget, strategy, critics, on_round)


def answer(
    task: Task,
    question: Question,
    model: Model,
    budget: Budget,
    strategy: str | Strategy,
    critics: Iterable[PlanCritic] = (),
    on_round: Callable[[Round[Plan]], object] | None = None,
) -> Result[Plan]:
    """`solve`, for a `question` already posed from `task`."""
    check_use(model, strategy, question.options, task)
    meter = Meter(model, budget)
    propose = STRATEGIES[strategy] if isinstance(strategy, str) else strategy
    panel = [_verifier(task, question, meter), *(_guest(c, task, question) for c in critics)]
    stop = stop_rule(task, question.options)
    result = refine(propose(Run(question, meter)), panel, meter, on_round=on_round, stop=stop)
    return result if result.plan is None else replace(result, plan=question.restore(result.plan))


def check_use(
    model: Model, strategy: str | Strategy, options: Options, task: Task | None = None
) -> None:
    """Refuse, before any call, what cannot work."""
    if isinstance(strategy, str):
        one_of("strategy", strategy, STRATEGIES)
    if not callable(model):
        raise TypeError("a model is a callable; for a name, use soundplan.modulo.Endpoint(name)")
    if isinstance(model, Baseline) and (options.form != "pddl" or strategy not in WHOLE_PLAN):
        raise InputError(
            f"{model.name} is an algorithm that gives whole plans in PDDL, so it needs the form "
            f"pddl and one of the strategies {', '.join(WHOLE_PLAN)}"
        )
    if task and task.temporal and (options.hints or strategy in STEP_BY_STEP):
        needy = f"the strategy {strategy} needs" if strategy in STEP_BY_STEP else "hints need"
        raise InputError(
            f"{needy} the state after each step, which a task with durative actions or timed "
            "literals does not have"
        )
    if task and strategy == "translate":
        require_plannable(task)


def _verifier(task: Task, question: Question, meter: Meter) -> Critic[Plan]:
    def flaws(judged: Task, plan: Plan) -> tuple[Flaw, ...]:
        all_flaws = question.options.feedback == "all"
        return judge_answer(judged, Answer(plan), all_flaws=all_flaws).flaws

    def verify(plan: Plan) -> tuple[Flaw, ...]:
        if isinstance(plan, NoPlan):
            return plan.flaws
        meter.simulate(len(plan))
        found = flaws(task, question.restore(plan))
        # The original task decides. The renamed one only words the reasons for the model.
        return (flaws(question.task, plan) or found) if found and question.renaming else found

    return verify


def _guest(critic: PlanCritic, task: Task, question: Question) -> Critic[Plan]:
    def judge(plan: Plan) -> list[Flaw]:
        steps = question.restore(plan)
        if isinstance(plan, NoPlan) or not all(map(machine_of(task).action, steps)):
            return []  # the verifier has rejected it
        found = consult(critic, cast(tuple[Step, ...], steps))
        if renaming := question.renaming:
            return [_renamed(flaw, renaming.text) for flaw in found]
        return found

    return judge


def _renamed(flaw: Flaw, rename: Callable[[str], str]) -> Flaw:
    place = f"step {flaw.step}" if flaw.step else ""
    return Flaw(flaw.kind, rename(flaw.message.removeprefix(place).lstrip(",: ")), flaw.step)
