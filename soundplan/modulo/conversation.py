"""Backprompting: one conversation, in which each rejected reply is answered with the reasons."""

from collections.abc import Callable, Generator, Sequence
from typing import NoReturn, Protocol, TypeVar

from soundplan.models.replies import Message, Reply
from soundplan.modulo.loop import CRITIC_ERROR
from soundplan.semantics.flaws import PDDL, Flaw, Voice

C = TypeVar("C")
R = TypeVar("R")

_MOST_FLAWS = 10  # in one message to the model
# What an exception says is not for a model: it may hold a path, a query or a key.
_UNCHECKED = "one check could not be carried out, which may be no fault of this answer"


class Asker(Protocol):
    """A `Meter`, or a `Run`, which also asks for the output that its options name."""

    def ask(self, messages: list[Message]) -> Reply: ...


def converse(
    asker: Asker, messages: list[Message], turn: Callable[[Reply], Generator[C, R, Message]]
) -> Generator[C, R, NoReturn]:
    """Ask until the loop ends. `turn` proposes what a reply gives, and returns the next message.

    `messages` grows in place, so that a caller can go on with the conversation.
    """
    while True:
        reply = asker.ask(messages)
        messages.append(reply.message)
        messages.append((yield from turn(reply)))


def objections(heading: str, flaws: Sequence[Flaw], voice: Voice = PDDL) -> str:
    shown = [
        f"- {_UNCHECKED if flaw.kind == CRITIC_ERROR else flaw.describe(voice)}"
        for flaw in flaws[:_MOST_FLAWS]
    ]
    if (more := len(flaws) - _MOST_FLAWS) > 0:
        shown.append(f"- and {more} more")
    return "\n".join([f"{heading}:", *shown]) if flaws else f"{heading}."
