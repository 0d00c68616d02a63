"""The options that `solve`, `eval` and `prompts` share."""

import json
import math
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

import click

from soundplan.commands.inputs import strict_option
from soundplan.models.endpoint import APIS
from soundplan.modulo.meter import Budget
from soundplan.mystery.schemes import SCHEMES
from soundplan.questions.options import FEEDBACK_LEVELS, FORMS, OUTPUTS, Options

F = TypeVar("F", bound=Callable[..., Any])
Given = dict[str, Any]
"""A command's keyword arguments, from which the functions below take their own."""

_COUNT = click.IntRange(min=0)
_POSITIVE = click.IntRange(min=1)


def all_of(*options: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


question_options = all_of(
    click.option("--form", type=click.Choice(FORMS), default="pddl", show_default=True,
                 help="How the task is stated."),
    click.option("--shots", type=_COUNT, default=0, metavar="N", help="Worked examples to show."),
    click.option("--examples", type=click.Path(exists=True, file_okay=False, path_type=Path),
                 metavar="DIR", help="Problems to draw examples from, each with or without a "
                 "NAME.plan. By default, the other problems of the suite or folder."),
    click.option("--comments", is_flag=True,
                 help="Show the domain as its file has it, with its comments."),
    click.option("--output", type=click.Choice(OUTPUTS), default="text", show_default=True,
                 help="How the model must answer: in text, in JSON under a schema, or by calling "
                 "the tool submit_plan."),
    click.option("--system", metavar="TEXT", help="A system message."),
    click.option("--feedback", type=click.Choice(FEEDBACK_LEVELS), default="first",
                 show_default=True, help="How much the model is told of a rejection."),
    click.option("--seed", type=int, default=0, show_default=True, metavar="N",
                 help="Of the renaming, the examples and the baselines."),
    strict_option,
    click.option("--hints", is_flag=True,
                 help="List the legal steps of each state in which the model must act."),
    click.option("--patience", type=_POSITIVE, metavar="N",
                 help="Stop as stalled after N rounds in a row without gain. Off by default."),
    click.option("--min-gain", type=click.FloatRange(min=0), default=0.0, metavar="X",
                 help="With --patience: a gain in progress (0 to 1) under X a call is no gain."),
    click.option("--branches", type=_POSITIVE, default=Options().branches, show_default=True,
                 metavar="N", help="Alternatives that a search asks for in each state."),
    click.option("--width", type=_POSITIVE, default=Options().width, show_default=True,
                 metavar="N", help="States that the beam keeps."),
    click.option("--depth", type=_POSITIVE, metavar="N",
                 help="Steps after which a step-by-step attempt is cut off."),
)  # fmt: skip

naming_option = click.option(
    "--naming", "namings", multiple=True, type=click.Choice(["original", *SCHEMES]),
    default=["original"], show_default=True,
    help="The names that the model sees. Repeat it for more.",
)  # fmt: skip

suite_options = all_of(
    click.argument("suites", nargs=-1, required=True, metavar="SUITE..."),
    naming_option,
    click.option("--samples", type=_POSITIVE, default=1, metavar="K",
                 help="Independent tries at each problem."),
)  # fmt: skip

model_options = all_of(
    click.option("--base-url", metavar="URL", help="An OpenAI-compatible endpoint. By default "
                 "OPENAI_BASE_URL, or else OpenAI."),
    click.option("--key-env", metavar="NAME", help="The environment variable that holds the key. "
                 "By default OPENAI_API_KEY, which goes only to OpenAI or OPENAI_BASE_URL."),
    click.option("--api", type=click.Choice(list(APIS)), default="chat", show_default=True,
                 help="Which of OpenAI's two interfaces to use."),
    click.option("--stream", is_flag=True, help="Take each reply as a stream."),
    click.option("--temperature", type=float, metavar="X"),
    click.option("--max-tokens", type=_POSITIVE, metavar="N", help="For one reply."),
    click.option("--timeout", type=float, default=600, show_default=True, metavar="SECONDS",
                 help="For one call."),
    click.option("--param", "params", multiple=True, metavar="KEY=VALUE",
                 help="Another field of the request. VALUE is read as JSON if it can be."),
)  # fmt: skip

budget_options = all_of(
    click.option("--max-calls", type=_COUNT, default=Budget().calls, show_default=True,
                 metavar="N", help="Model calls for one problem."),
    click.option("--max-steps", type=_COUNT, metavar="N", help="Simulated steps for one problem."),
    click.option("--token-budget", type=_COUNT, metavar="N",
                 help="Tokens in and out for one problem."),
    click.option("--max-seconds", type=click.FloatRange(min=0), metavar="X",
                 help="Seconds for one problem."),
)  # fmt: skip


def options_of(given: Given) -> Options:
    return Options(**{f.name: given[f.name] for f in fields(Options) if f.name in given})


def budget_of(given: Given) -> Budget:
    return Budget(*(given[k] for k in ("max_calls", "max_steps", "token_budget", "max_seconds")))


def endpoint_arguments(given: Given) -> dict[str, Any]:
    if not math.isfinite(given["temperature"] or 0):
        raise click.BadParameter("must be a finite number", param_hint="--temperature")
    names = ("base_url", "key_env", "api", "stream", "temperature", "max_tokens", "timeout")
    settings = {name: given[name] for name in names if given[name] is not None}
    return {**settings, "params": dict(map(key_value, given["params"]))}


def key_value(text: str, option: str = "--param") -> tuple[str, Any]:
    key, equals, value = text.partition("=")
    if not key or not equals:
        raise click.BadParameter(f"expected KEY=VALUE, not {text!r}", param_hint=option)
    try:
        return key, json.loads(value, parse_constant=str)
    except (ValueError, RecursionError):
        return key, value
