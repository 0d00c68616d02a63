"""soundplan solve"""

import math
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import click

from soundplan.commands import asking
from soundplan.commands.inputs import lenient_option, own_function, task_of
from soundplan.commands.terminal import ServiceFailure, say, say_json
from soundplan.domains.examples import examples_for
from soundplan.models.endpoint import public_settings
from soundplan.modulo import Endpoint, Round, critics, solve
from soundplan.modulo.baselines import model_named
from soundplan.modulo.critics import PlanCritic
from soundplan.modulo.strategies import STRATEGIES
from soundplan.mystery.schemes import SCHEMES
from soundplan.pddl import Task
from soundplan.pddl.plans import Plan
from soundplan.prose import phrasing_of
from soundplan.prose.writing.statement import describe_plan
from soundplan.questions.options import WORDING
from soundplan.wording import counted

_CRITICS = ("max_length", "max_cost", "forbid", "critic")


@click.command("solve")
@click.argument("domain")
@click.argument("problem")
@click.option(
    "--model",
    required=True,
    metavar="NAME",
    help="A model at the endpoint, or an offline algorithm: baseline:subgoal, baseline:random, "
    "baseline:shortcut, baseline:optimal or baseline:planner.",
)
@click.option(
    "--strategy",
    type=click.Choice(list(STRATEGIES)),
    default="backprompt",
    show_default=True,
    metavar="NAME",
    help=f"How the model is paired with the verifier: {', '.join(STRATEGIES)}.",
)
@click.option("--mystery", type=click.Choice(SCHEMES), help="Show the model a renamed task.")
@click.option("--max-length", type=click.IntRange(min=0), metavar="N", help="Reject longer plans.")
@click.option("--max-cost", type=float, metavar="X", help="Reject plans with a higher metric.")
@click.option(
    "--forbid",
    multiple=True,
    metavar="PATTERN",
    help="Reject plans that use this action, or a step like '(stack * b)'. May be repeated.",
)
@click.option(
    "--critic",
    multiple=True,
    metavar="FILE:NAME",
    help="A function in a Python file, from a plan to its objections. May be repeated.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the result as one JSON object.")
@click.option("--transcript", is_flag=True, help="Print JSON, with every prompt and reply.")
@asking.budget_options
@asking.question_options
@asking.model_options
@lenient_option
def command(
    domain: str,
    problem: str,
    model: str,
    strategy: str,
    mystery: str | None,
    as_json: bool,
    transcript: bool,
    **given: Any,
) -> None:
    """Ask a model for a plan, and send back the verifier's objections until one passes.

    The plan goes to standard output, and the rounds to standard error.

    \b
    Example:
      soundplan solve blocksworld sussman --model baseline:subgoal
      soundplan solve domain.pddl problem.pddl --model NAME --base-url http://127.0.0.1:8080/v1
    """
    task, options = task_of(domain, problem), asking.options_of(given)
    proposer = model_named(model, options.seed, **asking.endpoint_arguments(given))
    budget = asking.budget_of(given)
    result = solve(
        task,
        proposer,
        budget=budget,
        strategy=strategy,
        critics=list(_critics(task, given)),
        mystery=mystery,
        examples=examples_for(task, domain, problem, given["examples"]) if options.shots else (),
        on_round=_show,
        **asdict(options),
    )
    if as_json or transcript:
        extra = {"transcript": [e.to_json() for e in result.transcript]} if transcript else {}
        settings = {"model": model, "strategy": strategy, "mystery": mystery, **asdict(options)}
        settings["wording"] = WORDING
        settings["examples"] = given["examples"] and str(given["examples"])
        settings["budget"] = {k: None if v == math.inf else v for k, v in asdict(budget).items()}
        settings |= public_settings(proposer) if isinstance(proposer, Endpoint) else {}
        settings["critics"] = {
            name: given[name] for name in _CRITICS if given[name] not in (None, ())
        }
        say_json({**result.to_json(), "settings": settings, **extra})
    elif result.plan:
        say("\n".join(step.line for step in result.plan))
        if strategy == "translate":
            say(describe_plan(result.plan, phrasing_of(task)), err=True)
    if result.outcome == "model-error":
        raise ServiceFailure(result.reason)
    summary = "solved" if result.solved else f"not solved ({result.reason})"
    say(f"{summary} after {counted(result.used.calls, 'call')}", err=True)
    click.get_current_context().exit(0 if result.solved else 1)


def _show(round_: Round[Plan]) -> None:
    verdict = "valid" if round_.valid else "invalid"
    title = f"round {round_.number}: {counted(len(round_.plan), 'step')}, {verdict}"
    say(title, "green" if round_.valid else "red", err=True)
    for flaw in round_.flaws:
        say(f"  {flaw}", err=True)


def _critics(task: Task, given: asking.Given) -> Iterator[PlanCritic]:
    if given["max_length"] is not None:
        yield critics.max_length(given["max_length"])
    if given["max_cost"] is not None:
        yield critics.max_cost(task, given["max_cost"])
    if given["forbid"]:
        yield critics.forbid(task, *given["forbid"])
    yield from (own_function(argument, "--critic") for argument in given["critic"])
