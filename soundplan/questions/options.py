"""How a task is put to a model. Results under different options are not comparable."""

import math
from collections.abc import Collection
from dataclasses import dataclass

from soundplan.models.replies import Message, user
from soundplan.pddl.errors import InputError
from soundplan.wording import encodable, quote

FORMS = ("pddl", "english")
FEEDBACK_LEVELS = ("bare", "first", "state", "all")
OUTPUTS = ("text", "json", "tool")
EXAMPLE_KINDS = ("other", "reuse", "generalisation", "reformulation")

WORDING = 3
"""The version of the prompts' words. It rises with each release that changes any of them."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Options:
    form: str = "pddl"
    shots: int = 0  # worked examples before the question
    system: str | None = None
    feedback: str = "first"  # a bare rejection; the first faulty step, with its state too; or all
    seed: int = 0  # of the renaming, the choice of examples, and any choice of the strategy
    hints: bool = False  # list the legal steps of each state in which the model must act
    patience: int | None = None  # rounds in a row without gain that end the run; None is never
    min_gain: float = 0.0  # in progress for each call, under which a round counts as no gain
    branches: int = 3  # alternatives asked for in each state
    width: int = 1  # states that a beam keeps
    depth: int | None = None  # steps after which a step-by-step attempt is cut off
    strict: bool = False  # accept only a reply that ends with its one declared answer
    output: str = "text"  # or JSON under a schema, or a call of a tool
    comments: bool = False  # show the domain with its comments
    question: str = "plan"  # its kind
    example_kind: str = "other"  # how a worked example is related to the problem

    def __post_init__(self) -> None:
        one_of("form", self.form, FORMS)
        one_of("feedback level", self.feedback, FEEDBACK_LEVELS)
        one_of("output", self.output, OUTPUTS)
        if self.comments and self.form != "pddl":
            raise InputError("a domain's comments can be shown only in the form pddl")
        _at_least(0, "the number of shots", self.shots)
        _at_least(1, "the number of branches", self.branches)
        _at_least(1, "the width", self.width)
        for what, limit in (("the depth", self.depth), ("the patience", self.patience)):
            if limit is not None:
                _at_least(1, what, limit)
        if self.system and encodable(self.system) != self.system:
            raise InputError("the system message has bytes that are not UTF-8")
        if not 0 <= self.min_gain < math.inf:
            raise InputError(f"the least gain must be a number, 0 or more, not {self.min_gain}")
        if self.min_gain and self.patience is None:
            raise InputError("the least gain is part of the stop rule; set a patience too")

    def opening(self, text: str) -> list[Message]:
        """The first messages of a conversation."""
        system = [{"role": "system", "content": self.system}] if self.system else []
        return [*system, user(text)]


def one_of(what: str, name: str, names: Collection[str]) -> None:
    if name not in names:
        raise InputError(f"no {what} is named {quote(str(name))}; choose from {', '.join(names)}")


def _at_least(least: int, what: str, number: int) -> None:
    if not isinstance(number, int) or number < least:
        raise InputError(f"{what} must be a whole number, {least} or more, not {number!r}")
