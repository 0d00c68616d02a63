"""Two tasks to a verdict."""

import math

from soundplan.authoring.comparing.any_names import AnyNames
from soundplan.authoring.comparing.inputs import NAMES, require_comparable
from soundplan.authoring.comparing.inquiry import Inquiry
from soundplan.authoring.comparing.names import by_name
from soundplan.authoring.comparing.pair import Pair
from soundplan.authoring.comparing.result import Comparison
from soundplan.pddl.errors import InputError, LimitError
from soundplan.pddl.reader.data import folded
from soundplan.pddl.task import Task
from soundplan.planner.resources import GaveUp, Resources


def compare(
    reference: Task,
    task: Task,
    *,
    seconds: float | None = 60,
    any_names: bool = False,
    work: float = math.inf,
) -> Comparison:
    """Whether the two allow the same sequences of steps, and reach the goal at the same cost.

    `work` limits the successors that each search makes, so it is the same on every machine.
    Raises `InputError` for a task with time or trajectory constraints.
    """
    if seconds is not None and not seconds >= 0:
        raise InputError("the time limit must be a number of seconds, 0 or more")
    for name, one in zip(NAMES, (reference, task), strict=True):
        require_comparable(one, name)
    if not work >= 0:
        raise InputError("the limit on work must be a number, 0 or more")
    reference, task, resources = folded(reference), folded(task), Resources(seconds, work=work)
    pair = Pair(reference, task, by_name(reference, task))
    inquiry = AnyNames(pair, resources) if any_names else Inquiry(pair, resources)
    try:
        return inquiry.run()
    except (GaveUp, LimitError) as error:
        why = str(error)
    except RecursionError:
        why = "rules and quantifiers build on each other too deeply"
    except MemoryError:
        why = "ran out of memory"
    return Comparison("unknown", "; ".join([why, *inquiry.tried.values()]))
