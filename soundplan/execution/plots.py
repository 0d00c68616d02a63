"""A judged plan, or a schedule, as a Matplotlib figure."""

import textwrap
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from soundplan.execution.drawing import figures_of, label_of
from soundplan.execution.scheduling import Schedule
from soundplan.pddl import InputError
from soundplan.pddl.formulas import Fact
from soundplan.pddl.plans import Plan, Step
from soundplan.pddl.task import Task
from soundplan.pddl.writer import write_fact
from soundplan.verifier import Verdict
from soundplan.verifier.time.timeline import time_of, with_timing
from soundplan.verifier.trace import Trace, drawable
from soundplan.wording import counted, printable, shorten

_BLUE, _RED, _GREY, _GREEN, _PALE = "#0072b2", "#d55e00", "#c4c4c4", "#009e73", "#a6cee3"
_WIDTH, _ROW, _PANEL = 8, 0.22, 1.1  # inches
_MOST_NAMED = 60  # rows
_MOST_FLUENTS = 6
_MOST_BARS = 100_000


class _Row(NamedTuple):
    name: str
    spans: list[tuple[float, float]]  # an instant has one time twice
    colour: str


def plan_figure(task: Task, plan: Plan, verdict: Verdict) -> Any:
    """The steps in time, over the fluents that change. `verdict` must have its states."""
    _check_size(len(plan))
    trace = verdict.states if isinstance(verdict.states, Trace) else None
    # Rising numbers that only count the steps are no times to the verifier.
    causes = [cause for change in (trace.differences if trace else ()) for cause in change.causes]
    timed = causes[0].time is not None if causes else task.temporal
    rows = [*_step_rows(plan, verdict, timed, {cause.step for cause in causes})]
    rows += _nature_rows(trace) if trace else ()
    fluents = _fluents(trace, verdict) if trace else []
    title = (
        f"valid: {counted(verdict.steps, 'step')}" if verdict else f"invalid: {verdict.flaws[0]}"
    )
    figure, axes = _figure(title, len(rows), len(fluents[:_MOST_FLUENTS]))
    _draw_rows(axes[0], rows)
    for panel, fluent in zip(axes[1:], fluents, strict=False):
        assert trace, "the fluents are from it"
        panel.plot(*zip(*trace.course(fluent), strict=True), color=_BLUE)
        panel.set_title(shorten(write_fact(fluent)), loc="left", fontsize="medium")
    if verdict.flaws and (flaw := verdict.flaws[0]).kind not in ("goal", "constraint"):
        when = time_of(with_timing(flaw, plan)) if timed else flaw.step
        for panel in axes if when is not None else ():
            panel.axvline(drawable(when or 0), color=_RED, linestyle="--", linewidth=1)
    more = len(fluents) - _MOST_FLUENTS
    left_out = f" (not drawn: {counted(more, 'more fluent')})" if more > 0 else ""
    axes[-1].set_xlabel(("time" if timed else "step") + left_out)
    if not timed:
        axes[-1].xaxis.get_major_locator().set_params(integer=True)
    return figure


def schedule_figure(schedule: Schedule[Any]) -> Any:
    """A row for each step, in order of starting."""
    graph, critical = schedule.graph, set(schedule.graph.critical_steps)
    _check_size(len(graph.steps))
    rows = [
        _Row(
            f"{step}. {shorten(label_of(graph, step), 40)}, worker {worker}",
            [(drawable(start), drawable(end))],
            _BLUE if step in critical else _PALE,
        )
        for step, worker, start, end in sorted(schedule.slots, key=lambda slot: slot.start)
    ]
    figure, (axes,) = _figure(figures_of(schedule, "dark"), len(rows), 0)
    _draw_rows(axes, rows)
    axes.set_xlabel("time")
    return figure


def _check_size(steps: int) -> None:
    if steps > _MOST_BARS:
        raise InputError(f"past the limit of {_MOST_BARS:,} steps in a plot")


def _step_rows(plan: Plan, verdict: Verdict, timed: bool, taken: set[int | None]) -> Iterator[_Row]:
    """Steps that judging never reached are grey."""
    failing = {number for flaw in verdict.flaws for number in (flaw.step, flaw.other)}
    for number, step in enumerate(plan, 1):
        start = step.time if timed and step.time is not None else number
        length = step.duration or 0 if timed and isinstance(step, Step) else 0
        colour = _RED if number in failing else _BLUE if number in taken else _GREY
        name = f"{'✗ ' * (number in failing)}{number}. {shorten(printable(str(step)), 48)}"
        yield _Row(name, [(drawable(start), drawable(start + length))], colour)


def _nature_rows(trace: Trace) -> list[_Row]:
    """A row for each event and process, and one for all the timed literals."""
    rows: dict[str, _Row] = {}
    before = 0.0
    for causes, *_ in trace.differences[1:]:
        now = drawable(causes[0].time or 0)
        for cause in causes:
            if cause.step is None and cause.moment != "wait":
                name = f"{cause.moment} {cause.action}" if cause.action else "timed literals"
                row = rows.setdefault(name, _Row(shorten(name, 48), [], _GREEN))
                row.spans.append((before if cause.moment == "process" else now, now))
        before = now
    return [*rows.values()]


def _fluents(trace: Trace, verdict: Verdict) -> list[Fact]:
    """Those that the flaw names, and then those that change."""
    named = [f.fluent for flaw in verdict.flaws[:1] for part in flaw.unmet for f in part.fluents]
    known = {fluent for fluent, _ in trace.differences[0].values}
    changing = [fluent for change in trace.differences[1:] for fluent, _ in sorted(change.values)]
    return [*dict.fromkeys([*filter((known | {*changing}).__contains__, named), *changing])]


def _figure(title: str, rows: int, panels: int) -> tuple[Any, list[Any]]:
    from matplotlib.figure import Figure

    lines = textwrap.wrap(title, 110, max_lines=4)
    heights = [_ROW * (min(rows, _MOST_NAMED) + 1), *[_PANEL] * panels]
    figure = Figure(
        (_WIDTH, sum(heights) + 0.3 * panels + 0.17 * len(lines) + 0.7), layout="constrained"
    )
    figure.suptitle("\n".join(lines), x=0.01, ha="left", fontsize="medium", fontweight="bold")
    axes = figure.subplots(len(heights), sharex=True, squeeze=False, height_ratios=heights)
    return figure, [*axes[:, 0]]


def _draw_rows(axes: Any, rows: Sequence[_Row]) -> None:
    thickness = 10 * min(1, _MOST_NAMED / (len(rows) or 1)) ** 0.5
    for colour in (_GREY, _PALE, _BLUE, _GREEN, _RED):  # a failure is drawn last, and so is seen
        spans = [
            (y, *s) for y, row in enumerate(rows, 1) if row.colour == colour for s in row.spans
        ]
        if bars := [span for span in spans if span[1] < span[2]]:
            axes.hlines(*zip(*bars, strict=True), color=colour, linewidth=thickness)
        if instants := [(time, y) for y, time, end in spans if time == end]:
            size = 30 if colour == _RED else 0.3 * thickness**2
            axes.scatter(*zip(*instants, strict=True), color=colour, marker="D", s=size)
    if len(rows) <= _MOST_NAMED:
        axes.set_yticks(range(1, len(rows) + 1), [row.name for row in rows])
    else:
        axes.set_ylabel("steps")
    axes.set_ylim(len(rows) + 0.7, 0.3)
