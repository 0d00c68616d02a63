"""soundplan demo"""

import click

from soundplan.commands.terminal import say
from soundplan.domains import builtin_task
from soundplan.modulo import Baseline, Round, solve
from soundplan.pddl.plans import Plan
from soundplan.pddl.trees import conjuncts
from soundplan.pddl.writer import write_fact, write_formula
from soundplan.wording import counted


@click.command("demo")
def command() -> None:
    """Watch the loop repair a plan for the Sussman anomaly, with no key or network.

    \b
    Example:
      soundplan demo
    """
    task = builtin_task("blocksworld", "sussman")
    say("The Sussman anomaly, in the blocks world")
    say(f"  start: {' '.join(map(write_fact, task.problem.facts))}")
    say(f"  goal:  {' '.join(map(write_formula, conjuncts(task.problem.goal)))}")
    say()
    say("The plans come from baseline:subgoal, which is an algorithm, not a model. It achieves")
    say("one goal at a time, and sees only the messages that a model would see.")
    result = solve(task, Baseline("subgoal"), on_round=_show)
    say()
    summary = "Solved" if result.solved else "Not solved"
    say(f"{summary} in {counted(result.used.calls, 'call')}. To put a model in the loop:")
    say("  soundplan solve blocksworld sussman --model NAME --base-url URL")
    click.get_current_context().exit(0 if result.solved else 1)


def _show(round_: Round[Plan]) -> None:
    say()
    say(f"Round {round_.number}")
    for number, step in enumerate(round_.plan, 1):
        say(f"  {number}. {step}")
    if round_.valid:
        say(f"  valid: {counted(len(round_.plan), 'step')}", "green")
    for flaw in round_.flaws:
        say(f"  invalid: {flaw}", "red")
