"""A blocks world whose blocks have colours in English."""

from soundplan.domains.catalogue import builtin_domain, builtin_problem
from soundplan.pddl.reader.texts import read_task
from soundplan.prose import Phrasing

TASK = read_task(builtin_domain("blocksworld"), builtin_problem("blocksworld", "sussman"))
COLOURS = Phrasing(
    actions={
        "pick-up": "pick up the {}",
        "put-down": "put down the {}",
        "stack": "stack the {} on top of the {}",
        "unstack": "unstack the {} from on top of the {}",
    },
    predicates={
        "on": "the {} is on top of the {}",
        "ontable": "the {} is on the table",
        "clear": "the {} is clear",
        "holding": "the hand is holding the {}",
        "handempty": "the hand is empty",
    },
    objects={"a": "red block", "b": "blue block", "c": "orange block"},
)
