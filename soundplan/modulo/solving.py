"""The loop for PDDL tasks, with the verifier as its first critic."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from types import MappingProxyType
from typing import Any, cast

from soundplan.models.bridge import require_plain
from soundplan.models.protocol import Model
from soundplan.modulo.baselines import Baseline
from soundplan.modulo.critics import PlanCritic, critic_for, description_of, is_priced
from soundplan.modulo.drafts import require_plannable
from soundplan.modulo.loop import Critic, Result, Round, consult, refine
from soundplan.modulo.meter import Budget, Meter, Used
from soundplan.modulo.run import Proposal, Run, Strategy
from soundplan.modulo.stop_rule import stop_rule
from soundplan.modulo.strategies import STEP_BY_STEP, STRATEGIES, WHOLE_PLAN
from soundplan.pddl import InputError, Step, Task
from soundplan.pddl.plans import Plan
from soundplan.pddl.spelling import respelled
from soundplan.prose import Answer, Phrasing
from soundplan.questions import Question
from soundplan.questions.examples import ExampleLike
from soundplan.questions.options import Options, one_of
from soundplan.questions.posing import check_question, pose, usual_strategy
from soundplan.semantics.compiled import compile_task
from soundplan.verifier import Flaw, Verdict


def solve(
    task: Task,
    model: Model,
    *,
    budget: Budget = Budget(),  # noqa: B008 - it is frozen
    strategy: str | Strategy | None = None,
    critics: Iterable[PlanCritic] = (),
    mystery: str | None = None,
    examples: Sequence[ExampleLike] = (),
    phrasing: Phrasing | None = None,
    on_round: Callable[[Round[Plan]], object] | None = None,
    **options: Any,
) -> Result[Plan]:
    """Ask `model` for a plan until the verifier and `critics` pass one, or the budget ends.

    `mystery` names a renaming scheme: the model and the rounds then have the new names, and the
    result's plan has the original ones. `options` are the fields of `Options`. The `strategy` is
    by default backprompt, or once for a question that cannot be repaired.
    """
    chosen, critics = Options(**options), list(critics)
    check_question(chosen, strategy, bool(critics))  # before a question is drawn, which is slow
    question = pose(task, chosen, mystery, examples, phrasing)
    strategy = usual_strategy(chosen) if strategy is None else strategy
    return solve_question(
        question, model, budget, strategy, critics, on_round, None, task.spellings
    )


def solve_question(
    question: Question,
    model: Model,
    budget: Budget,
    strategy: str | Strategy,
    critics: Iterable[PlanCritic] = (),
    on_round: Callable[[Round[Plan]], object] | None = None,
    meter: Meter | None = None,
    spellings: Mapping[str, str] = MappingProxyType({}),
) -> Result[Plan]:
    """`solve`, for a question that is already posed. `meter` stands in for a new one.

    Critics and the result have the objects as `spellings` has them.
    """
    critics = [critic_for(question.task, critic) for critic in critics]
    check_use(model, strategy, question.view.options, question.task, critics)
    meter = meter or Meter(model, budget)
    require_plain(*critics, on_round)
    if rules := [*filter(None, map(description_of, critics))]:
        rename = question.view.renaming.text if question.view.renaming else str
        question = replace(question, rules=tuple(map(rename, rules)))
    if spellings and not question.view.renaming:
        question = replace(question, view=replace(question.view, spellings=spellings))
    propose = STRATEGIES[strategy] if isinstance(strategy, str) else strategy
    panel: list[Critic[Any]] = [
        _verifier(question, meter),
        *(_guest(critic, question, spellings) for critic in critics),
    ]
    stop = stop_rule(question.task, question.view.options)
    proposals: Any = propose(Run(question, meter))  # they go in as answers, and come out as plans
    result: Result[Any] = refine(
        proposals, panel, meter, on_round=on_round, stop=stop, new_round=_new_round
    )
    if result.plan is None:
        return result
    return replace(result, plan=respelled(question.view.restore(result.plan), spellings))


def check_use(
    model: Model,
    strategy: str | Strategy,
    options: Options,
    task: Task | None = None,
    critics: Sequence[PlanCritic] = (),
) -> None:
    """Refuse, before any call, what cannot work."""
    if isinstance(strategy, str):
        one_of("strategy", strategy, STRATEGIES)
    if not callable(model):
        raise TypeError("a model is a callable; for a name, use soundplan.modulo.Endpoint(name)")
    check_question(options, strategy, bool(critics))
    for critic in critics:
        if not callable(critic):
            raise TypeError(f"a critic is a function of a plan, and {critic!r} is none")
        if task:
            critic_for(task, critic)
    if isinstance(model, Baseline):
        if strategy not in WHOLE_PLAN:
            raise InputError(
                f"{model.name} is an algorithm that gives whole plans, so it needs one of the "
                f"strategies {', '.join(WHOLE_PLAN)}"
            )
        model.check(options)
    if strategy == "translate" and options.output != "text":
        raise InputError("the strategy translate asks for a PDDL problem, so its output is text")
    if task and task.temporal and (options.hints or strategy in STEP_BY_STEP):
        needy = f"the strategy {strategy} needs" if strategy in STEP_BY_STEP else "hints need"
        raise InputError(
            f"{needy} the state after each step, which a task with durative actions, timed "
            "literals or processes does not have"
        )
    if task and strategy == "translate":
        require_plannable(task)


def _as_answer(proposal: Proposal) -> Answer:
    return proposal if isinstance(proposal, Answer) else Answer(tuple(proposal))


def _new_round(number: int, proposal: Proposal, flaws: tuple[Flaw, ...], used: Used) -> Round[Any]:
    answer = _as_answer(proposal)
    return Round(number, answer.steps, flaws, used, answer)


def _verifier(question: Question, meter: Meter) -> Critic[Proposal]:
    def verify(proposal: Proposal) -> Verdict:
        answer = _as_answer(proposal)
        meter.simulate(len(answer.steps))
        # The verdict, and not `valid`: even a right claim of no plan is no solution.
        return question.judge(answer, all_flaws=question.view.options.feedback == "all").verdict

    return verify


def _guest(
    critic: PlanCritic, question: Question, spellings: Mapping[str, str]
) -> Critic[Proposal]:
    def judge(proposal: Proposal) -> list[Flaw]:
        answer = _as_answer(proposal)
        steps = question.view.restore(answer.steps)
        if not answer.has_plan or not all(map(compile_task(question.task).action, steps)):
            return []  # the verifier has rejected it
        steps = steps if is_priced(critic) else respelled(steps, spellings)
        found = consult(critic, cast(tuple[Step, ...], steps))
        if renaming := question.view.renaming:
            return [_renamed(flaw, renaming.text) for flaw in found]
        return found

    return judge


def _renamed(flaw: Flaw, rename: Callable[[str], str]) -> Flaw:
    place = f"step {flaw.step}" if flaw.step else ""
    return Flaw(flaw.kind, rename(flaw.message.removeprefix(place).lstrip(",: ")), flaw.step)
