"""The stop rule of `solve`: how far a rejected plan got, and when that has stopped rising."""

from collections.abc import Callable, Sequence
from math import prod

from soundplan.modulo.loop import Round
from soundplan.pddl import Task
from soundplan.pddl.formulas import Forall, Formula
from soundplan.pddl.plans import Plan
from soundplan.pddl.trees import conjuncts
from soundplan.questions.options import Options
from soundplan.search import MarginalGainStop
from soundplan.verifier import Flaw


def stop_rule(task: Task, options: Options) -> Callable[[Round[Plan]], str | None] | None:
    if options.patience is None:
        return None
    rule = MarginalGainStop(options.min_gain, patience=options.patience)

    def stop(round_: Round[Plan]) -> str | None:
        rule.update(round_.used.calls, progress(task, round_.plan, round_.flaws))
        return rule.reason

    return stop


def progress(task: Task, plan: Plan, flaws: Sequence[Flaw]) -> float:
    """From 0 to 1: half for the steps before the first faulty one, half for the goals then met.

    It reads the verdict and simulates nothing, so the rule costs no steps.
    """
    if not plan:
        return 0
    if faulty := [flaw.step for flaw in flaws[:1] if flaw.step]:
        return (faulty[0] - 1) / len(plan) / 2
    unmet = sum(flaw.unmet_count for flaw in flaws if flaw.kind == "goal")
    return 1 - unmet / max(_parts(task, task.problem.goal), unmet, 1) / 2


def _parts(task: Task, goal: Formula) -> int:
    """The most parts of `goal` that can be unmet: a `forall` has some for each of its choices."""
    return sum(
        prod(len(task.members(types)) for _, types in part.variables) * _parts(task, part.body)
        if isinstance(part, Forall)
        else 1
        for part in conjuncts(goal)
    )
