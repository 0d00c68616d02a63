"""soundplan validate"""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import click

from soundplan.commands.inputs import label, lenient_option, strict_option, task_of, text_of
from soundplan.commands.outputs import plot_option, write_plot
from soundplan.commands.terminal import say, say_json
from soundplan.pddl import InputError, Task, read_plan
from soundplan.pddl.numbers import approximate, write_number
from soundplan.pddl.writer import write_fact
from soundplan.semantics.flaws import PDDL, Rounded, Voice, show_number
from soundplan.verifier import Verdict, validate
from soundplan.verifier.trace import CONTINUOUS, Difference, Snapshot, Trace
from soundplan.wording import counted, shorten


@click.command("validate")
@click.argument("domain")
@click.argument("problem")
@click.argument("plans", metavar="PLAN...", nargs=-1)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each plan.")
@click.option("--states", is_flag=True, help="Show the initial state and what each step changes.")
@click.option("--whole", is_flag=True, help="Like --states, but show each state whole.")
@click.option("--all", "all_flaws", is_flag=True, help="Go on after the first faulty step.")
@click.option("--answer", is_flag=True, help="Read each PLAN as a model's free text.")
@strict_option
@click.option(
    "--phrasing",
    metavar="FILE",
    help="The English for the domain: to read answers in, and to give reasons in.",
)
@click.option(
    "--tolerance",
    type=click.FloatRange(min=0),
    default=0.001,
    show_default=True,
    metavar="X",
    help="In timed plans: the least gap between clashing events, and the slack of a duration.",
)
@click.option(
    "--in-order",
    is_flag=True,
    help="Take steps at one time one after another, as they are printed. For ENHSP's plans.",
)
@plot_option("Draw the plan: its steps in time, its fluents, and the step that fails.")
@lenient_option
def command(
    domain: str,
    problem: str,
    plans: tuple[str, ...],
    as_json: bool,
    states: bool,
    whole: bool,
    all_flaws: bool,
    answer: bool,
    strict: bool,
    phrasing: str | None,
    tolerance: float,
    in_order: bool,
    plot: Path | None,
) -> None:
    """Judge plans, and say why each invalid one fails.

    DOMAIN and PROBLEM are files or built-in names; '-' is standard input. Exits with 0 if every
    plan is valid, and with 1 if not.

    \b
    Example:
      soundplan validate domain.pddl problem.pddl plan.txt
      soundplan validate domain.pddl problem.pddl reply.md --answer
      echo '(pick-up a)' | soundplan validate blocksworld sussman -
    """
    if not plans:
        hint = "If one file holds both the domain and the problem, give it twice."
        raise click.UsageError(f"Missing argument 'PLAN...'. {hint}")
    if not math.isfinite(tolerance):
        raise click.BadParameter("must be a finite number", param_hint="--tolerance")
    if strict and not answer:
        raise click.UsageError("--strict says how an answer is read; give --answer too")
    if plot and len(plans) > 1:
        raise click.UsageError("--plot draws one plan; give only one")
    task = task_of(domain, problem)
    options: dict[str, Any] = {"all_flaws": all_flaws, "tolerance": tolerance, "in_order": in_order}
    states |= whole
    options["states"] = states or bool(plot)
    voice = PDDL
    if answer or phrasing:  # plan files need none of this, and start sooner without it
        from soundplan.models.replies import Reply
        from soundplan.prose import phrasing_of
        from soundplan.questions import judge_reply
        from soundplan.questions.options import Options
        from soundplan.questions.posing import question_of

        question = question_of("plan", task, phrasing_of(task, phrasing), Options(strict=strict))
        voice = question.view.phrasing if phrasing else PDDL
    code = 0
    for plan in plans:
        try:
            text = text_of(plan)
            if answer:
                judgement = judge_reply(question, Reply(text), **options)
                if limit := judgement.undecided:
                    raise InputError(str(limit))
                verdict, read = judgement.verdict, judgement.answer
            else:
                verdict, read = validate(task, text, **options), None
            if as_json:
                found = {} if read is None else {**read.to_json(), "reading": read.reading}
                record = {"file": label(plan), **verdict.to_json(), **found}
                if states:
                    _say_with_states(record, verdict.states)
                else:
                    say_json(record)
            else:
                if states:
                    _print_states(verdict, voice, whole)
                _print(task, verdict, f"{label(plan)}: " if len(plans) > 1 else "", voice)
                if read is not None and read.steps:
                    say("plan read:")
                    for number, (step, place) in enumerate(
                        zip(read.steps, read.places, strict=True), 1
                    ):
                        say(f"  {number}. {shorten(step.line, 200)}  (line {place.line})")
                    if read.reading == "inferred":
                        say("The plan was inferred: no [PLAN] block declares it.")
            if plot:
                from soundplan.execution.plots import plan_figure

                steps = read_plan(text, task) if read is None else read.steps
                draw = partial(plan_figure, task, steps, verdict)
                write_plot(plot, draw, [domain, problem, plan])
            code = max(code, not verdict.valid)
        except InputError as error:  # the other plans are still judged
            for fault in error.diagnostics:
                placed = fault if fault.file else replace(fault, file=label(plan), line=1, column=1)
                say(str(placed), err=True)
            code = 2
    click.get_current_context().exit(int(code))


def _print_states(verdict: Verdict, voice: Voice, whole: bool) -> None:
    if not isinstance(trace := verdict.states, Trace):
        return
    wholes = (Difference(causes, (), (*facts,), (*values,)) for causes, (facts, values) in trace)
    for difference in wholes if whole else trace.differences:
        title = " and ".join(cause.describe(voice).rstrip(",") for cause in difference.causes)
        say(f"after {title}:" if title else "initial state:")
        for line in _lines(difference, "+ " if title and not whole else ""):
            say(f"  {line}")


def _print(task: Task, verdict: Verdict, prefix: str, voice: Voice) -> None:
    if verdict.valid:
        value = "undefined" if verdict.value is None else show_number(verdict.value)
        metric = f", value {value}" if task.problem.metric else ""
        say(f"{prefix}valid: {counted(verdict.steps, 'step')}{metric}", "green")
    else:
        say(f"{prefix}invalid", "red")
        for flaw in verdict.flaws:
            say(f"  {flaw.describe(voice)}")


def _lines(difference: Difference, mark: str) -> Iterator[str]:
    yield from (f"- {write_fact(fact)}" for fact in sorted(difference.deletes))
    yield from (f"{mark}{write_fact(fact)}" for fact in sorted(difference.adds))
    for fluent, value in sorted(difference.values):
        number = show_number(value) if isinstance(value, Rounded) else write_number(value)
        yield f"{write_fact(fluent)} = {number}"


def _say_with_states(record: dict[str, Any], states: Sequence[Snapshot]) -> None:
    """One line of JSON, written a state at a time, since each is given whole."""
    click.echo(json.dumps(record | {"states": []}).removesuffix("]}"), nl=False)
    for number, snapshot in enumerate(states):
        click.echo(", " * bool(number) + json.dumps(_snapshot_json(snapshot)), nl=False)
    click.echo("]}")


def _snapshot_json(snapshot: Snapshot) -> dict[str, Any]:
    causes, (facts, values) = snapshot
    time = causes[0].time if causes else None
    kinds = {"events": "event", "processes": "process"}
    named = {key: [str(c.action) for c in causes if c.moment == kinds[key]] for key in kinds}
    return {
        "after": [c.step for c in causes if c.step and c.moment not in CONTINUOUS],
        **{key: names for key, names in named.items() if names},
        "time": None if time is None else approximate(time),
        "facts": [write_fact(fact) for fact in sorted(facts)],
        "values": {write_fact(fluent): approximate(value) for fluent, value in sorted(values)},
    }
