"""A schedule for people to look at."""

from collections.abc import Iterator
from typing import Any

from soundplan.execution.graph import Graph, Time
from soundplan.execution.scheduling import Schedule, plain
from soundplan.pddl.plans import Step
from soundplan.wording import counted, printable, shorten

_WIDTH = 30  # of the bars, at most


def timeline(schedule: Schedule[Any]) -> str:
    """A row for each step in order of starting, then the figures."""
    graph, makespan = schedule.graph, schedule.makespan
    critical = set(graph.critical_steps)
    whole = makespan <= _WIDTH and all(duration % 1 == 0 for duration in graph.durations)
    width = int(makespan) if whole else _WIDTH
    rows = [("step", "worker", "start", "end", "", "action")]
    for number, worker, start, end in sorted(schedule.slots, key=lambda slot: slot.start):
        left, right = (round(time * width / (makespan or 1)) for time in (start, end))
        left = max(min(left, width - 1), 0)
        bar = " " * left + ("#" if number in critical else "=") * max(right - left, 1)
        after = shorten(", ".join(map(str, graph.parents[number])), 40)
        action = f"{label_of(graph, number)}{f' ; after {after}' if after else ''}"
        rows.append((str(number), str(worker), _show(start), _show(end), bar, action))
    return "\n".join([*_aligned(rows), figures_of(schedule, "#")])


def figures_of(schedule: Schedule[Any], mark: str) -> str:
    """`mark` is how the critical path is drawn."""
    graph = schedule.graph
    workers = schedule.workers or max((slot.worker for slot in schedule.slots), default=1)
    return (
        f"work {_show(graph.work)}, critical path {_show(graph.critical_path)} ({mark}), "
        f"makespan {_show(schedule.makespan)} on {counted(workers, 'worker')}"
    )


def graphviz(graph: Graph[Any]) -> str:
    """The graph in the DOT language, with a critical path in bold."""
    critical = set(graph.critical_steps)
    lines = ["digraph plan {", "  node [shape=box];"]
    for number in graph.numbers:
        label = label_of(graph, number).replace("\\", "\\\\").replace('"', '\\"')
        style = ", style=bold" if number in critical else ""
        lines.append(f'  {number} [label="{number}: {label.replace("&", "&amp;")}"{style}];')
    return "\n".join([*lines, *(f"  {i} -> {j};" for i, j in graph.edges), "}"])


def _aligned(rows: list[tuple[str, str, str, str, str, str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for *numbers, bar, action in rows:
        cells = [cell.rjust(width) for cell, width in zip(numbers, widths, strict=False)]
        yield "  ".join([*cells, bar.ljust(widths[-2]), action])


def label_of(graph: Graph[Any], number: int) -> str:
    step = graph.steps[number - 1]
    return printable(" ".join((step.line if isinstance(step, Step) else str(step)).split()))


def _show(time: Time) -> str:
    number = plain(time)
    return str(number) if isinstance(number, int) else f"{number:.10g}"
