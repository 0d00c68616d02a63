"""soundplan generate"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import click

from soundplan.commands.inputs import is_lenient, lenient_option
from soundplan.commands.manifest import shown_progress
from soundplan.commands.planners import engine_option, seconds_option
from soundplan.commands.terminal import say
from soundplan.domains.catalogue import builtin_units
from soundplan.domains.recording import Written, write_suites
from soundplan.wording import counted, quote


class _Range(click.ParamType):  # type: ignore[type-arg]
    name = "A..B"

    def convert(self, value: Any, param: Any, ctx: Any) -> range:
        found = re.fullmatch(r"\s*\+?([0-9]{1,18})\s*(?:\.\.\s*([0-9]{1,18})\s*)?", value)
        if not found:
            self.fail(f"{quote(value)} is neither a number nor a range such as 3..8", param, ctx)
        low, high = int(found[1]), int(found[2] or found[1])
        if not 1 <= low <= high:
            self.fail(f"{value} must begin at 1 or more, and must not go down", param, ctx)
        return range(low, high + 1)


_UNITS = "\n".join(f"  {name:12} {unit}" for name, unit in builtin_units().items())


@click.command("generate", epilog=f"\b\nIn the built-in domains, --size counts these:\n{_UNITS}")
@click.argument("domain")
@click.option("--size", type=_Range(), multiple=True, help="Of each problem: a number or a range.")
@click.option("--length", type=_Range(), multiple=True, help="Of each shortest plan, likewise.")
@click.option(
    "--count",
    type=click.IntRange(min=1),
    default=10,
    show_default=True,
    metavar="K",
    help="How many problems, spread evenly over the lengths and sizes.",
)
@click.option(
    "--seed", default=0, show_default=True, metavar="N", help="The same seed gives the same suite."
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    required=True,
    metavar="DIR",
    help="A folder that holds no other suite.",
)
@click.option("--distinct", is_flag=True, help="Let no two differ only in their objects' names.")
@click.option(
    "--exclude", multiple=True, metavar="SUITE", help="Nor any from one of this suite. Repeatable."
)
@click.option("--unsolvable", is_flag=True, help="Make problems that provably have no plan.")
@click.option(
    "--unsolvable-share", type=float, metavar="X", help="Or only this share of them, from 0 to 1."
)
@click.option(
    "--optimal/--no-optimal",
    default=None,
    help="Record optimal plan lengths. By default, only where that is quick.",
)
@seconds_option
@engine_option
@lenient_option
def command(
    domain: str,
    size: Sequence[range],
    length: Sequence[range],
    out: Path,
    optimal: bool | None,
    **choices: Any,
) -> None:
    """Write a suite of fresh problems, all different and none solved at the start.

    DOMAIN is a built-in domain, a folder with a domain.pddl and at least one problem, 'novel' for
    a domain that is made up from the seed, or 'all' for a subfolder of each built-in domain.

    \b
    Example:
      soundplan generate blocksworld --size 5 --count 20 --seed 1 --out blocks5
      soundplan generate my-suite --length 6..12 --distinct --out fresh
      soundplan generate novel --seed 7 --out unseen
    """
    choices |= {
        "size": chain(*size) if size else None,
        "length": chain(*length) if length else None,
    }
    with shown_progress() as progress:
        suites = write_suites(
            domain, out, progress, optimal=optimal, lenient=is_lenient(), **choices
        )
        for written in suites:
            _report(written, optimal)


def _report(written: Written, optimal: bool | None) -> None:
    suite, out, request, sizes = written
    count, known, hopeless = request.count, len(suite.optimal), len(suite.unsolvable)
    if request.unsolvable:
        say(f"wrote {counted(count, 'unsolvable problem')} to {out}")
    else:
        others = f" and {hopeless:,} unsolvable" if hopeless else ""
        say(f"wrote {counted(count, 'problem')} to {out}, {known:,} with optimal lengths{others}")
    _tell_if_uneven("size", sizes, sizes, len(request.parts))
    _tell_if_uneven("length", request.lengths, Counter(suite.optimal.values()))
    if known + hopeless < count and optimal is not False:
        option = "a larger --max-seconds" if optimal else "--optimal"
        advice = f"run it again with {option}, or run: soundplan manifest {out}"
        say(f"To work out the missing lengths, {advice}", err=True)


def _tell_if_uneven(
    what: str, asked: Iterable[Any], counts: Mapping[Any, int], slack: int = 1
) -> None:
    found = {value: counts.get(value, 0) for value in asked}
    if found and max(found.values()) - min(found.values()) > slack:
        table = ", ".join(f"{count:,} of {what} {n}" for n, count in found.items() if count)
        say(f"Some {what}s gave too few for an even spread. There are {table}.", err=True)
