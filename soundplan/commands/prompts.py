"""soundplan prompts"""

import sys
from collections import Counter
from typing import Any

import click
from tqdm import tqdm

from soundplan.commands import asking, grid
from soundplan.commands.inputs import is_lenient, lenient_option
from soundplan.commands.terminal import say, say_json
from soundplan.evaluation.prompts import Prompt, Prompter
from soundplan.modulo import Endpoint
from soundplan.wording import counted


@click.command("prompts", cls=grid.GridCommand)
@asking.suite_options
@grid.grid_options
@asking.model_options
@lenient_option
@click.option("--batch", metavar="MODEL", help="Print OpenAI's batch input, for this model.")
@click.option("--dataset", is_flag=True, help="Print flat rows, for training.")
@click.option("--gold", is_flag=True, help="Add a right answer to each question.")
@click.option("--fresh-names", is_flag=True, help="Rename each question in a way of its own.")
def command(
    suites: tuple[str, ...],
    namings: tuple[str, ...],
    samples: int,
    batch: str | None,
    dataset: bool,
    gold: bool,
    fresh_names: bool,
    **given: Any,
) -> None:
    """Print the questions as JSON Lines, to be answered elsewhere or trained on.

    Send a model each record's "messages", add its reply to the record as "response", and give
    the records to `soundplan grade`. The model options are only recorded: nothing is called.

    \b
    Example:
      soundplan prompts blocksworld --naming original --naming deceptive > questions.jsonl
      soundplan prompts blocksworld --naming original --naming deceptive --batch gpt-5 > batch.jsonl
    """
    if batch is not None and (dataset or gold or not batch):
        raise click.UsageError("--batch takes a model's name, and neither --dataset nor --gold")
    if batch and given["stream"]:
        raise click.UsageError("a batch cannot be streamed; leave out --stream")
    endpoint = Endpoint(batch or "", **asking.endpoint_arguments(given))
    skipped = Counter[str]()
    bar = tqdm(desc="Drawing", unit=" questions", disable=None, leave=False, delay=1)

    def skip(name: str, reason: str) -> None:
        skipped[reason] += 1
        bar.update()

    prompter = Prompter(
        *(namings, grid.grid_of(given), samples, endpoint, given["examples"]),
        *(fresh_names, is_lenient(), skip),
    )
    with bar:
        for prompt in prompter.prompts(suites):
            line = prompt.batch_request(endpoint) if batch else _line(prompt, dataset, gold)
            if sys.stdout.isatty():
                bar.clear()
            say_json(line)
            bar.update()
    for reason, count in skipped.most_common():
        say(f"{counted(count, 'question')} not asked: {reason}", err=True)


def _line(prompt: Prompt, dataset: bool, gold: bool) -> dict[str, Any]:
    if not dataset:
        return prompt.record() | ({"gold": prompt.question.solution} if gold else {})
    answer = [{"role": "assistant", "content": prompt.question.solution}] if gold else None
    return prompt.row() | ({"completion": answer} if answer else {})
