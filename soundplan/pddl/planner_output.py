"""A planner's whole output, cut down to the lines of its last plan."""

import re
from collections.abc import Iterator
from functools import cache

from soundplan.pddl.numbers import UNSIGNED

_STAMP = r"(?:\[t=[^\]\n]*+\] )?"
_MARKS = {  # the line that opens a plan, and the start of the one that closes it
    "FF": (
        r"ff: (?:found legal plan as follows|goal can be simplified to true\. .*+)",
        r"time spent:|plan cost:",
    ),
    "ENHSP": (r"found plan:|problem solved", r"plan-length:"),
    "Fast Downward": (
        rf"{_STAMP}solution found!\n{_STAMP}actual search time:.*+",
        rf"{_STAMP}plan length:",
    ),
    "LPG": (
        r"plan computed:(?:\n *+(?:time: \(action\).*+|no action in solution\.))?",
        r"solution (?:number|found):|metric_value",
    ),
    "POPF, OPTIC": (
        r"(?:;++ )?solution found|; plan found with metric.*+",
        rf"\n(?![ \t]*+(?:;|{UNSIGNED}:))",
    ),
    "TFD": (
        r"(?:found )?new plan:|rescheduled plan:|plan:(?=\n(?:[0-9].*+\n)*+new plan:)",
        r"solution with|search time:|plan length:|makespan",
    ),
    "Madagascar": (r"plan found: [0-9]++ steps", r"[0-9]++ actions in the plan"),
    "LAPKT": (r"plan found with cost: .*+", r"(?:total )?time:|(?:nodes )?(?:generated|expanded)"),
    "unified-planning": (r"(?:sequential|timetriggered)plan:", r"(?<![ \t])\S"),
}
_CALL = r"(\w[^\s(),;]*+)\(([^()\n;]*+)\)"
_LIKE_A_STEP = rf"""(?imx) ^[ \t]*+ (?:
    step [ \t]*+ [0-9]
  | [0-9]++ (?:\.[0-9]++)? [ \t]*+ [:.)] [ \t]*+ [^\W0-9]
  | [-*0-9.:)\ \t]*+ \( (?! (?-i:G)\)\n; | [^()\n]*+\)\ has\ a\ finite )  # two of OPTIC's remarks
  | \w[^\n()\[\],;]*? [ \t] \([0-9]++\) [ \t]*+ $
  | {_CALL} [ \t]*+ $
) .*+"""
_WAIT = (
    rf"(?im)^[ \t]*+({UNSIGNED}):[ \t]*+(?:-++waiting-++[ \t]*+\[({UNSIGNED})\]|@planend)[ \t]*+$"
)
_MADAGASCAR_STEP = rf"(?im)^step [0-9.]++:((?:[ \t]++{_CALL})++)[ \t]*+$"
_PRINTED_PLAN = r"(?im)^(?:sequential|timetriggered)plan:(?:\n {4}.*+)++"
_PRINTED_STEP = r"(?m)^( {4}(?:[0-9./]++: )?)(\w[^\s(),;]*+)(?:\(([^()\n;]*+)\))?(?= \[|[ \t]*+$)"


def last_plan(text: str) -> tuple[str, list[str]]:
    """The last plan in `text` as a plain plan file, and any step-like lines outside every plan."""
    text = re.sub(_PRINTED_PLAN, _as_plan_file, text)
    spans = list(_spans(text))
    strays = []
    if spans:
        plans = ["", *(text[start:end] for start, end in spans)]
        edges = [0, *(edge for span in spans for edge in span), len(text)]
        for before, start, end in zip(plans, edges[::2], edges[1::2], strict=True):
            lines = _step_lines(text[start:end])
            # A script may print the plan file after the planner's output.
            strays += [] if lines == _step_lines(before) else lines
        text = plans[-1]
    text = re.sub(rf"(?i)\A\s*+time[ \t]++{UNSIGNED}[ \t]*+\n", "", text)  # a competition's header
    return re.sub(_MADAGASCAR_STEP, _as_steps, text), strays


def split_waits(plan: str) -> tuple[str, list[str]]:
    """`plan` without ENHSP's waiting lines and end mark, and the time that each waits until."""
    return re.sub(_WAIT, "", plan), [end or start for start, end in re.findall(_WAIT, plan)]


def _spans(text: str) -> Iterator[tuple[int, int]]:
    """Where each plan starts and ends."""
    openings, closings = _patterns()
    found = list(openings.finditer(text))
    limits = [*(opening.start() for opening in found[1:]), len(text)]
    for opening, limit in zip(found, limits, strict=False):
        closing = closings[(opening.lastindex or 0) - 1].search(text, opening.end(), limit)
        yield opening.end(), closing.start() if closing else limit


@cache
def _patterns() -> tuple[re.Pattern[str], list[re.Pattern[str]]]:
    openings = "|".join(f"({opening})" for opening, _ in _MARKS.values())
    closings = [re.compile(rf"(?im)^[ \t]*+(?:{closing})") for _, closing in _MARKS.values()]
    return re.compile(rf"(?im)^[ \t]*+(?:{openings})[ \t]*+$"), closings


def _step_lines(text: str) -> list[str]:
    return [line[0].strip() for line in re.finditer(_LIKE_A_STEP, text)]


def _as_plan_file(plan: re.Match[str]) -> str:
    """unified-planning prints `go(a, b)`, and an action without parameters by its name alone."""
    return re.sub(
        _PRINTED_STEP, lambda s: f"{s[1]}({s[2]} {s[3] or ''})".replace(",", " "), plan[0]
    )


def _as_steps(line: re.Match[str]) -> str:
    """Madagascar lists the steps of one time point in an order in which they can be taken."""
    calls = re.findall(_CALL, line[1])
    return "\n".join(f"({name} {objects.replace(',', ' ')})" for name, objects in calls)
