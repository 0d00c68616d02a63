"""What the tools take and what they give, as the types from which their schemas are made."""

from typing import Annotated, Literal

from pydantic import Field
from typing_extensions import TypedDict  # before Python 3.12, pydantic refuses typing's own

MOST_SECONDS = 60

Domain = Annotated[str, Field(description="A domain's PDDL text, or a built-in name.")]
Problem = Annotated[
    str, Field(description="A problem's PDDL text, or the name of one of the built-in domain's.")
]
Steps = Annotated[
    str | list[str],
    Field(
        description="Steps written (action object ...), one to a line or list item. "
        "A durative step is written 0.5: (action object ...) [2]."
    ),
]
Seconds = Annotated[float, Field(gt=0, le=MOST_SECONDS, description="When to give up.")]
Start = Annotated[
    list[str] | None,
    Field(
        description="The state to start from: everything that holds, unchanging facts too, as in "
        ":init: (on a b) or (= (fuel t) 3). By default, the problem's initial state."
    ),
]


class Fault(TypedDict):
    kind: str
    step: int | None
    message: str


class Checked(TypedDict):
    ok: bool
    errors: int
    warnings: int
    findings: list[str]


class Judged(TypedDict):
    valid: bool
    steps: int
    value: int | float | None
    flaws: list[Fault]
    flaws_left_out: int


class LegalActions(TypedDict):
    steps_taken: int
    flaws: list[Fault]
    solved: bool
    actions: list[str]
    actions_left_out: int
    state: list[str]
    state_left_out: int


class StepChecked(TypedDict):
    allowed: bool
    flaws: list[Fault]
    changes: list[str]
    changes_left_out: int
    goal_holds: bool | None


class Found(TypedDict):
    status: Literal["solved", "unsolvable", "gave-up"]
    plan: list[str] | None
    value: int | float | None
    reason: str


class Compared(TypedDict):
    verdict: Literal["same", "differs", "unknown"]
    reason: str
    kind: str | None
    steps: list[str] | None
    steps_left_out: int
    flaw: Fault | None
    matching: list[str]


class Linted(TypedDict):
    warnings: list[str]
    warnings_left_out: int


class Tested(TypedDict):
    passed: bool
    summary: str
    not_passed: list[str]
    not_passed_left_out: int


class Explained(TypedDict):
    paragraphs: list[str]
    paragraphs_left_out: int


class Builtin(TypedDict):
    domain: str
    problem: str | None
    problems: list[str]
