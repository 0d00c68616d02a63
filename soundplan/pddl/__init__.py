"""PDDL text to an immutable `Task`, and back."""

from soundplan.pddl.errors import Diagnostic, InputError
from soundplan.pddl.plans import Step, Unreadable, read_plan, write_plan
from soundplan.pddl.reader.data import make_task
from soundplan.pddl.reader.texts import check, load, parse
from soundplan.pddl.task import Task
from soundplan.pddl.writer import write_domain, write_problem

__all__ = [
    "Diagnostic",
    "InputError",
    "Step",
    "Task",
    "Unreadable",
    "check",
    "load",
    "make_task",
    "parse",
    "read_plan",
    "write_domain",
    "write_plan",
    "write_problem",
]
