"""soundplan audit"""

import json
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import click

from soundplan.commands.inputs import domain_source, label, own_function, text_of
from soundplan.commands.terminal import say, say_json
from soundplan.guard import State, audit
from soundplan.pddl import InputError
from soundplan.pddl.source import parse_json
from soundplan.wording import counted, quote, shorten


@click.command("audit")
@click.argument("policy")
@click.argument("runs")
@click.option(
    "--state",
    required=True,
    metavar="FILE|FILE.py:NAME",
    help="The state at the start, as JSON, or a function that gives it for each call.",
)
@click.option("--unguarded", metavar="TOOL", multiple=True, help="A tool that needs no action.")
@click.option(
    "--unchecked", metavar="NAME", multiple=True, help="An argument that the policy leaves alone."
)
@click.option(
    "--field", default="messages", show_default=True, help="Where a run's object has its messages."
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each refusal.")
def command(policy: str, runs: str, state: str, field: str, as_json: bool, **names: Any) -> None:
    """List the tool calls of recorded runs that a policy would have refused.

    POLICY is a PDDL domain. RUNS is JSON or JSON Lines, with OpenAI's chat messages of one run or
    of many. Exits with 1 if a call is refused.

    \b
    Example:
      soundplan audit policy.pddl runs.jsonl --state state.json --unguarded get_order
    """
    source = domain_source(policy)
    start = own_function(state, "--state") if ".py:" in state else _read_state(state)
    audited = []
    for number, messages in enumerate(_runs(text_of(runs), label(runs), field), 1):
        try:
            audited.append(audit(source, messages, start, **names))
        except InputError as error:
            if error.diagnostics[0].file:
                raise
            raise InputError(f"{label(runs)}, run {number}: {error}") from None
    for number, findings in enumerate(audited, 1):
        for finding in findings:
            if as_json:
                say_json({"run": number, **finding.to_json()})
                continue
            call = finding.call
            arguments = shorten(json.dumps(call.arguments, ensure_ascii=False), 200)
            say(f"run {number}, message {call.message}: {call.name} {arguments}")
            say("\n".join(f"  {reason}" for reason in finding.reasons))
            if finding.error and not isinstance(finding.error, InputError):
                say(f"  {finding.error!r}")
    refused = sum(map(len, audited))
    if not as_json:
        summary = f"{counted(refused, 'call')} refused, in {sum(map(bool, audited))} of"
        say(f"{summary} {counted(len(audited), 'run')}", "red" if refused else "green")
    click.get_current_context().exit(1 if refused else 0)


def _runs(text: str, file: str, field: str) -> Iterator[list[Any]]:
    values = [*_values(text, file)]
    if len(values) == 1 and isinstance(values[0], list):
        values = values[0]
    if not values:
        raise InputError.at(file, "has no messages")
    is_one_run = isinstance(values[0], dict) and "role" in values[0]
    for number, run in enumerate([values] if is_one_run else values, 1):
        if not isinstance(messages := run.get(field) if isinstance(run, dict) else run, list):
            raise InputError(
                f"{file}, run {number}: no list of messages in {quote(field)}; see --field"
            )
        yield messages


def _values(text: str, file: str) -> Iterator[Any]:
    """One JSON value, or one on each line."""
    lines = text.split("\n")
    try:
        json.loads(next(filter(str.strip, lines), ""))
    except (ValueError, RecursionError):
        yield parse_json(text, file)
        return
    for number, line in enumerate(lines, 1):
        try:
            yield from [parse_json(line, file)] if line.strip() else []
        except InputError as error:
            fault = error.diagnostics[0]
            raise InputError.at(file, fault.message, number, fault.column or 1) from None


def _read_state(file: str) -> State:
    match parse_json(text_of(file), label(file), parse_float=Decimal):
        case dict(data) if data.keys() <= {"facts", "values"}:
            facts, rows = data.get("facts", []), data.get("values", [])
            if isinstance(rows, list) and all(isinstance(row, list) and row for row in rows):
                values: Any = [(row[:-1], row[-1]) for row in rows]
                return State(facts, values)
    form = '{"facts": [["paid", "A1"]], "values": [["balance", "A1", 99.99]]}'
    raise InputError.at(label(file), f"expected a state such as {form}")
