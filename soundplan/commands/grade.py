"""soundplan grade"""

import json
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial
from typing import Any, BinaryIO, TypeVar

import click

from soundplan.commands.inputs import is_lenient, lenient_option, strict_option
from soundplan.commands.pricing import price_for, price_option, prices_by_name
from soundplan.commands.terminal import ServiceFailure, say
from soundplan.evaluation.cluster import ClusterError
from soundplan.evaluation.grading.bulk import (
    RepeatedFaults,
    Tally,
    importer_for,
    recorded_verdict,
    records_in,
)
from soundplan.evaluation.grading.judging import PLAN_FIELD, Graded, Grader, Unjudged
from soundplan.pddl.errors import Diagnostic, InputError
from soundplan.prose.reading.answers import plan_lines
from soundplan.questions import Judgement
from soundplan.wording import counted, printable, quote, shorten

T = TypeVar("T")


@click.command("grade")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option(
    "--field",
    default="response",
    show_default=True,
    metavar="NAME",
    help="The field with the answer. 'plan' is read as a plan file, any other as free text.",
)
@click.option(
    "--root",
    type=click.Path(exists=True, file_okay=False),
    metavar="DIR",
    help="Where the paths in the records start.  [default: each file's folder]",
)
@click.option(
    "--phrasing",
    type=click.Path(exists=True, dir_okay=False),
    metavar="FILE",
    help="The English for the domain.  [default: the phrasing.json beside it]",
)
@click.option(
    "--responses",
    multiple=True,
    metavar="FILE",
    help="Take the replies from this output of a batch. Repeat it for errors and retries.",
)
@strict_option
@lenient_option
@click.option("--against", metavar="FIELD", help="List only the verdicts that differ from FIELD.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each record.")
@click.option("--store", metavar="FILE", help="Add the answers to this store, for `report`.")
@click.option(
    "--model",
    metavar="NAME",
    help="With --store: who answered.  [default: each record's model, or its file's name]",
)
@click.option("--suite", metavar="NAME", help="With --store: put all the answers in this suite.")
@click.option("--naming", metavar="NAME", help="With --store: the names that the model saw.")
@click.option(
    "--setting",
    "settings",
    multiple=True,
    metavar="KEY=VALUE",
    help="With --store: how the answers were asked for, such as prompt=one-shot.",
)
@price_option
@click.option("--scheduler", metavar="ADDRESS", help="Judge the records on this Dask cluster.")
def command(
    files: tuple[str, ...],
    field: str,
    root: str | None,
    phrasing: str | None,
    responses: tuple[str, ...],
    strict: bool,
    against: str | None,
    as_json: bool,
    store: str | None,
    scheduler: str | None,
    **cell: Any,
) -> None:
    """Judge files of model answers, and count the failures by kind.

    FILE has records with id, domain, problem and response, as JSON Lines, a JSON array, CSV or
    Parquet, or is a PlanBench result file. It may be gzipped, and '-' is standard input. Exits with
    2 if a record was broken, with 3 if an outage or a limit left one unjudged, and else with 0,
    whatever the verdicts.

    \b
    Example:
      soundplan grade answers.jsonl
      soundplan grade answers.jsonl --against published
      soundplan grade questions.jsonl --responses output.jsonl --store runs.db
    """
    for name, value in cell.items():
        if value == "" or (value and store is None):
            fault = "is for the answers in a store; give --store too" if value else "is empty"
            raise click.UsageError(f"--{name.removesuffix('s')} {fault}")
    if responses and field == PLAN_FIELD:
        raise click.UsageError("--responses holds replies, which are not plan files")
    grader = Grader(field, phrasing, strict, is_lenient())
    records = records_in(_opened(files), _opened(responses), root, field)
    graded = grader.judge_all(_with_progress(records), scheduler)
    show = partial(_show_all, against=against, as_json=as_json)
    tally = show(graded) if store is None else _store(graded, show, store, grader, **cell)
    for line in _summary(tally, against):
        say(line, err=as_json)
    if against and tally.judged and all(recorded is None for _, recorded in tally.pairs):
        raise InputError(f"--against: no record has a verdict in {quote(against)}")
    # A null is what the file itself says, and no news to whoever wrote it.
    code = 2 if tally.broken else 3 if tally.unanswered > tally.nulls else 0
    click.get_current_context().exit(code)


def _opened(files: Iterable[str]) -> list[str | BinaryIO]:
    return [sys.stdin.buffer if file == "-" else file for file in files]


def _store(
    graded: Iterable[Graded],
    show: Callable[[Iterable[Graded]], Tally],
    store: str,
    grader: Grader,
    prices: tuple[str, ...],
    settings: tuple[str, ...],
    **names: str | None,
) -> Tally:
    from soundplan.commands.asking import key_value  # late, as it brings the loop

    prices_by_name(prices)
    chosen = dict(key_value(text, "--setting") for text in settings)
    importer = importer_for(store, grader, partial(price_for, prices), settings=chosen, **names)
    with closing(importer):
        tally = show(importer.store(graded))
    added = f"{counted(importer.added, 'answer')} added, {importer.known:,} there already"
    nulls = f", {importer.unanswered:,} left unjudged" if importer.unanswered else ""
    say(f"{store}: {added}{nulls}", err=True)
    if importer.further:
        further = counted(importer.further, "further sample")
        advice = "if you corrected a file, grade it into a new store"
        say(f"{store}: that includes {further} beside earlier answers; {advice}", err=True)
    return tally


def _with_progress(records: Iterator[T]) -> Iterator[T]:
    if not sys.stderr.isatty():
        yield from records
        return
    from tqdm import tqdm

    for record in (bar := tqdm(records, unit=" answers", leave=False, delay=0.5)):
        if sys.stdout.isatty():
            bar.clear()
        yield record


def _show_all(graded: Iterable[Graded], against: str | None, as_json: bool) -> Tally:
    tally, repeats = Tally(), RepeatedFaults()
    try:
        for item in graded:
            if isinstance(item, Diagnostic):
                tally.broken += 1
                if repeats.is_new(item):
                    say(str(item), err=True)
                continue
            record, judgement = item
            if isinstance(judgement, Unjudged):
                tally.add_unjudged(judgement)
                _show_unjudged(record.id, judgement.reason, as_json)
                continue
            recorded = recorded_verdict(record.fields.get(against)) if against else None
            tally.add(judgement, recorded)
            _show(record.id, judgement, against, recorded, as_json)
    except ClusterError as error:
        raise ServiceFailure(printable(str(error))) from None
    sys.stdout.flush()
    for line in repeats.summary():
        say(printable(line), err=True)
    return tally


def _show(
    id_: Any, judgement: Judgement, against: str | None, recorded: bool | None, as_json: bool
) -> None:
    # Not click.echo, which flushes each line and would take longer than the verdict.
    if as_json:
        extra = {"recorded": recorded} if against else {}
        sys.stdout.write(json.dumps({"id": id_, **judgement.to_json(), **extra}) + "\n")
    elif not against:
        sys.stdout.write(printable(_verdict_line(id_, judgement)) + "\n")
    if recorded is not None and recorded != judgement.valid:
        plan = " ".join(" ".join(plan_lines(judgement.answer.steps)).split()) or "(none)"
        say(f"{_verdict_line(id_, judgement)}\n  {against}: {json.dumps(recorded)}", err=as_json)
        say(f"  plan read: {shorten(plan, 2000)}", err=as_json)


def _show_unjudged(id_: Any, reason: str, as_json: bool) -> None:
    fields = {"id": id_, "valid": None, "unjudged": reason}
    line = json.dumps(fields) if as_json else " ".join(f"{id_}: unjudged: {reason}".split())
    sys.stdout.write(printable(line) + "\n")


def _verdict_line(id_: Any, judgement: Judgement) -> str:
    name = " ".join(str(id_).split())
    if not judgement.valid:
        return f"{name}: invalid: {judgement.flaws[0]}"
    if judgement.answer.claims_unsolvable:
        return f"{name}: valid: the answer says that no plan exists, and none does"
    items = shorten(" ".join(" ".join(judgement.answer.items).split()), 400)
    return f"{name}: valid: {items or counted(len(judgement.answer.steps), 'step')}"


def _summary(tally: Tally, against: str | None) -> Iterator[str]:
    rate = f" ({tally.valid / tally.judged:.1%})" if tally.judged else ""
    yield f"{tally.valid:,} of {tally.judged:,} valid{rate}"
    if tally.unanswered:
        least, most = (n / tally.asked for n in (tally.valid, tally.valid + tally.unanswered))
        yield f"{tally.unanswered:,} more unjudged, so the rate is {least:.1%} to {most:.1%}"
    if tally.undecided:
        yield f"{counted(tally.undecided, 'question')} not scored, as no answer can be judged"
    for kind, count in sorted(tally.failures.items(), key=lambda item: (-item[1], item[0])):
        yield f"  {count:>7,}  {kind}"
    if tally.inferred:
        declared = tally.valid - tally.inferred
        yield f"of the valid, {declared:,} declared and {tally.inferred:,} inferred from free text"
    if against:
        only_ours, only_theirs = tally.pairs[True, False], tally.pairs[False, True]
        missing = tally.pairs[True, None] + tally.pairs[False, None]
        yield (
            f"{only_ours + only_theirs:,} differ from {quote(against)}: "
            f"{only_ours:,} valid only here, {only_theirs:,} valid only there"
            + (f"; {missing:,} have no verdict there" if missing else "")
        )
    if tally.broken:
        yield f"{counted(tally.broken, 'broken record')} not judged"
