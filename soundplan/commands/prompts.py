"""soundplan prompts"""

from typing import Any

import click

from soundplan.commands import asking
from soundplan.commands.terminal import say_json
from soundplan.evaluation.prompts import prompt_records
from soundplan.evaluation.trials import endpoint_settings
from soundplan.modulo import Endpoint


@click.command("prompts")
@asking.suite_options
@asking.question_options
@asking.model_options
def command(suites: tuple[str, ...], namings: tuple[str, ...], samples: int, **given: Any) -> None:
    """Print the questions as JSON Lines, to be answered elsewhere.

    Send a model each record's "messages", add its reply to the record as "response", and give
    the records to `soundplan grade`. The model options are only recorded: nothing is called.

    \b
    Example:
      soundplan prompts blocksworld --naming original --naming deceptive > questions.jsonl
    """
    options, examples = asking.options_of(given), given["examples"]
    sampling = endpoint_settings(Endpoint("", **asking.endpoint_arguments(given)))
    for record in prompt_records(suites, namings, options, samples, sampling, examples):
        say_json(record)
