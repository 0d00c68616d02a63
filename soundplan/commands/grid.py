"""The options of `eval` and `prompts` that repeat to make a grid."""

from copy import copy
from dataclasses import fields
from typing import Any

import click

from soundplan.commands import asking
from soundplan.commands.terminal import say
from soundplan.evaluation.grid import EVERY_KIND, REPEATABLE, option_grid
from soundplan.questions.options import EXAMPLE_KINDS, Options
from soundplan.questions.posing import kinds

# These say where and how to run, not what: a later value overrides, as in a script's defaults.
_OVERRIDABLE = ("base_url", "key_env", "timeout", "store", "workers", "scheduler", "html")

_question_option = click.option(
    "--question",
    type=click.Choice([*kinds(), EVERY_KIND]),
    default="plan",
    show_default=True,
    help="The kind of question.",
)
_example_option = click.option(
    "--example-kind",
    type=click.Choice(EXAMPLE_KINDS),
    default="other",
    help="Any but other adds a worked example that is made from the problem itself.",
)


def grid_options(command: Any) -> Any:
    """The options of a question, with those of `REPEATABLE` made so."""
    command = _question_option(asking.question_options(_example_option(command)))
    for option in command.__click_params__:
        if option.name in REPEATABLE and not option.multiple:
            option.multiple, option.default = True, (option.default,)
            option.help += " Repeat it for more."
    return command


def grid_of(given: asking.Given) -> list[Options]:
    return option_grid(**{f.name: given[f.name] for f in fields(Options) if f.name in given})


class GridCommand(click.Command):
    """A command that drops no repeated option silently, as click would."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not ctx.resilient_parsing:
            self._check_repeats(ctx, list(args))
        return super().parse_args(ctx, args)

    def _check_repeats(self, ctx: click.Context, args: list[str]) -> None:
        parameters = [copy(parameter) for parameter in self.params]
        single = [
            p for p in parameters if isinstance(p, click.Option) and not (p.multiple or p.is_flag)
        ]
        for option in single:
            option.multiple = True
        given = click.Command(None, params=parameters).make_parser(ctx).parse_args(args)[0]
        advice = "takes one value; to compare several, run the command once with each"
        for option in single:
            if len(set(_listed(given.get(option.name or "")))) > 1:
                if option.name not in _OVERRIDABLE:
                    raise click.UsageError(f"{option.opts[0]} {advice}", ctx)
                say(f"warning: {option.opts[0]} takes one value, and the last is used", err=True)
        keys = [text.partition("=")[0] for text in dict.fromkeys(_listed(given.get("params")))]
        if twice := [key for key in keys if keys.count(key) > 1]:
            raise click.UsageError(f"--param {twice[0]} {advice}", ctx)


def _listed(values: object) -> list[str]:
    return values if isinstance(values, list) else []
