"""soundplan grade"""

import json
import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

import click

from soundplan.commands.terminal import say
from soundplan.evaluation.grading.judging import Grade, judge_record
from soundplan.evaluation.grading.records import Record, read_records
from soundplan.evaluation.grading.tally import Tally, recorded_verdict
from soundplan.pddl.errors import Diagnostic, InputError
from soundplan.prose.answers import plan_lines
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
@click.option("--against", metavar="FIELD", help="List only the verdicts that differ from FIELD.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each record.")
@click.option("--store", metavar="FILE", help="Add the answers to this store, for `report`.")
@click.option(
    "--model",
    metavar="NAME",
    help="With --store: who answered.  [default: each record's model, or its file's name]",
)
@click.option("--scheduler", metavar="ADDRESS", help="Judge the records on this Dask cluster.")
def command(
    files: tuple[str, ...],
    field: str,
    root: str | None,
    phrasing: str | None,
    against: str | None,
    as_json: bool,
    store: str | None,
    model: str | None,
    scheduler: str | None,
) -> None:
    """Judge files of model answers, and count the failures by kind.

    FILE is JSON Lines or a JSON array of records with id, domain, problem and response, or a
    PlanBench result file; '-' is standard input. Exits with 0 if every record was judged, whatever
    the verdicts, and with 2 if one was broken.

    \b
    Example:
      soundplan grade answers.jsonl
      soundplan grade answers.jsonl --against published
    """
    tally = Tally()
    if model is not None and store is None:
        raise click.UsageError("--model names the answers in a store; give --store too")
    records = _with_progress(_records(files, root))
    grades = ((r, _judged(r, field, phrasing) if isinstance(r, Record) else r) for r in records)
    if store is not None or scheduler is not None:
        from soundplan.commands.bulk import graded
        from soundplan.evaluation.bulk import Grader

        grades = graded(
            records, Grader(field, phrasing, store is not None, model), store, scheduler
        )
        click.get_current_context().call_on_close(grades.close)
    for record, grade in grades:
        if isinstance(grade, Diagnostic):
            tally.broken += 1
            say(str(grade), err=True)
        elif isinstance(record, Record):
            recorded = recorded_verdict(record.fields.get(against)) if against else None
            tally.add(grade.verdict, recorded)
            _show(grade, against, recorded, as_json)
    sys.stdout.flush()
    for line in _summary(tally, against):
        say(line, err=as_json)
    if against and tally.judged and all(recorded is None for _, recorded in tally.pairs):
        raise InputError(f"--against: no record has a verdict in {quote(against)}")
    click.get_current_context().exit(2 if tally.broken else 0)


def _records(files: Iterable[str], root: str | None) -> Iterator[Record | Diagnostic]:
    for file in files:
        yield from read_records(sys.stdin.buffer if file == "-" else file, root)


def _judged(record: Record, field: str, phrasing: str | None) -> Grade | Diagnostic:
    try:
        return judge_record(record, field, phrasing)
    except InputError as error:
        return error.diagnostics[0]


def _with_progress(records: Iterator[T]) -> Iterator[T]:
    if not sys.stderr.isatty():
        yield from records
        return
    from tqdm import tqdm

    for record in (bar := tqdm(records, unit=" answers", leave=False, delay=0.5)):
        if sys.stdout.isatty():
            bar.clear()
        yield record


def _show(grade: Grade, against: str | None, recorded: bool | None, as_json: bool) -> None:
    # Not click.echo, which flushes each line and would take longer than the verdict.
    if as_json:
        extra = {"recorded": recorded} if against else {}
        sys.stdout.write(json.dumps(grade.to_json() | extra) + "\n")
    elif not against:
        sys.stdout.write(printable(_verdict_line(grade)) + "\n")
    if recorded is not None and recorded != grade.verdict.valid:
        plan = " ".join(" ".join(plan_lines(grade.plan)).split()) or "(none)"
        say(f"{_verdict_line(grade)}\n  {against}: {json.dumps(recorded)}", err=as_json)
        say(f"  plan read: {shorten(plan, 2000)}", err=as_json)


def _verdict_line(grade: Grade) -> str:
    verdict, name = grade.verdict, " ".join(str(grade.id).split())
    if verdict.valid:
        return f"{name}: valid: {counted(verdict.steps, 'step')}"
    return f"{name}: invalid: {verdict.flaws[0]}"


def _summary(tally: Tally, against: str | None) -> Iterator[str]:
    rate = f" ({tally.valid / tally.judged:.1%})" if tally.judged else ""
    yield f"{tally.valid:,} of {tally.judged:,} valid{rate}"
    for kind, count in sorted(tally.failures.items(), key=lambda item: (-item[1], item[0])):
        yield f"  {count:>7,}  {kind}"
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
