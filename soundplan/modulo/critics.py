"""Critics for what PDDL does not say. Each function here makes one, to give to `solve`."""

import inspect
import math
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from typing import TypeGuard, cast

from soundplan.models.bridge import plain
from soundplan.modulo.loop import Critic
from soundplan.pddl import InputError, Step, Task
from soundplan.pddl.numbers import Number, exact
from soundplan.pddl.spelling import object_name
from soundplan.semantics.flaws import show_number
from soundplan.verifier import Flaw, validate
from soundplan.wording import counted, did_you_mean, quote

__all__ = ["forbid", "max_cost", "max_length", "require"]

Steps = tuple[Step, ...]
PlanCritic = Critic[Steps]
"""Sees only plans whose steps are all well formed, and in the original names."""


def max_length(steps: int) -> PlanCritic:
    if not steps >= 0:
        raise InputError(f"the greatest length must be 0 or more, not {steps}")

    def critic(plan: Steps) -> Iterator[Flaw]:
        if len(plan) > steps:
            length = counted(len(plan), "step")
            yield Flaw("too-long", f"the plan has {length}, and may have no more than {steps}")

    return described(f"It may have no more than {counted(steps, 'step')}.", critic)


def max_cost(task: Task, cost: Number | float) -> PlanCritic:
    """A ceiling on the problem's metric or, where it has none, on the number of steps.

    In `solve` and `evaluate`, the plan is priced in the task that the question asks about.
    """
    if not -math.inf < cost < math.inf:
        raise InputError(f"the greatest cost must be a finite number, not {cost}")
    return _MaxCost(task, exact(cost))


@dataclass(frozen=True)
class _MaxCost:
    task: Task
    limit: Number
    verified: bool = False  # whether the verifier judges the same task, and so rejects for it

    def __post_init__(self) -> None:
        if (metric := self.task.problem.metric) and metric.direction != "minimize":
            raise InputError("this problem's metric is to be maximized, so it is not a cost")

    @property
    def description(self) -> str:
        measure = "value by the problem's metric" if self.task.problem.metric else "number of steps"
        return f"Its {measure} may be no more than {show_number(self.limit)}."

    def __call__(self, plan: Steps) -> Iterator[Flaw]:
        verdict, limit = validate(self.task, plan), show_number(self.limit)
        if not verdict.valid:
            if not self.verified:
                yield Flaw("critic", "the plan's cost cannot be told, since it fails in the task")
        elif verdict.value is None or verdict.value > self.limit:
            found = "undefined" if verdict.value is None else show_number(verdict.value)
            yield Flaw("too-costly", f"the plan's cost is {found}, and may be no more than {limit}")


def forbid(task: Task, *patterns: str) -> PlanCritic:
    """A pattern is an action's name, or a step in which `*` is any object: "(stack * b)"."""
    banned = [_pattern(task, text) for text in patterns]

    def critic(plan: Steps) -> Iterator[Flaw]:
        for number, step in enumerate(plan, 1):
            if any(_matches(pattern, step) for pattern in banned):
                yield Flaw("forbidden", "this step is forbidden", number, step)

    arity = {action.name: len(action.parameters) for action in task.actions}
    shown = (Step(each.name, each.arguments or ("*",) * arity[each.name]) for each in banned)
    rule = f"It may have no step like {' or '.join(map(str, shown))}, where * stands for anything."
    return described(rule if banned else "", critic)


def require(test: Callable[[Steps], object], reason: str) -> PlanCritic:
    """Rejects, with `reason`, a plan of which `test` is not true."""

    def critic(plan: Steps) -> Flaw | None:
        return None if plain(test(plan)) else Flaw("critic", reason)

    async def async_critic(plan: Steps) -> Flaw | None:
        return None if await cast(Awaitable[object], test(plan)) else Flaw("critic", reason)

    is_async = inspect.iscoroutinefunction(test)
    return described(reason, cast(PlanCritic, async_critic) if is_async else critic)


def critic_for(task: Task, critic: PlanCritic) -> PlanCritic:
    """`critic`, to sit beside the verifier of `task`, whichever task it was made for."""
    return _MaxCost(task, critic.limit, verified=True) if is_priced(critic) else critic


def is_priced(critic: object) -> TypeGuard[_MaxCost]:
    """Whether `critic` takes its task from the question, and so must reach `solve` unwrapped."""
    return isinstance(critic, _MaxCost)


def description_of(critic: object) -> str:
    """The rule that a critic holds a plan to: its `description`, or else a function's summary."""
    if isinstance(description := getattr(critic, "description", None), str):
        return description
    docstring = critic.__doc__ if inspect.isroutine(critic) else None
    return " ".join(inspect.cleandoc(docstring or "").partition("\n\n")[0].split())


def described(description: str, critic: PlanCritic) -> PlanCritic:
    vars(critic)["description"] = description
    return critic


def _pattern(task: Task, text: str) -> Step:
    """A misspelt pattern is refused, since it would forbid nothing."""
    name, *words = text.strip().removeprefix("(").removesuffix(")").split() or [""]
    name, arguments = name.lower(), [object_name(word, task.spellings) for word in words]
    actions, refusal = task.domain.actions_by_name, f"cannot forbid {quote(text)}"
    if name not in actions:
        raise InputError(
            f"{refusal}: no action is named {quote(name)}{did_you_mean(name, actions)}"
        )
    if arguments and len(arguments) != (arity := len(actions[name].parameters)):
        raise InputError(f"{refusal}: {name} takes {counted(arity, 'argument')}")
    for word in arguments:
        if word != "*" and word not in task.objects:
            hint = did_you_mean(word, task.objects)
            raise InputError(f"{refusal}: no object is named {quote(word)}{hint}")
    return Step(name, tuple(map(str.lower, arguments)))


def _matches(pattern: Step, step: Step) -> bool:
    pairs = zip(pattern.arguments, map(str.lower, step.arguments), strict=False)
    return pattern.name == step.name and all(wanted in ("*", given) for wanted, given in pairs)
