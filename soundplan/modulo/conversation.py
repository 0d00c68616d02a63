"""Backprompting: one conversation, in which each rejected reply is answered with the reasons."""

from collections.abc import Callable, Generator, Sequence
from typing import NoReturn, TypeVar

from soundplan.modulo.meter import Meter
from soundplan.questions.replies import Message, Reply
from soundplan.verifier.flaws import PDDL, Flaw, Voice

C = TypeVar("C")
R = TypeVar("R")

_MOST_FLAWS = 10  # in one message to the model


def converse(
    meter: Meter, messages: list[Message], turn: Callable[[Reply], Generator[C, R, Message]]
) -> Generator[C, R, NoReturn]:
    """Ask until the loop ends. `turn` proposes what a reply gives, and returns the next message.

    `messages` grows in place, so that a caller can go on with the conversation.
    """
    while True:
        reply = meter.ask(messages)
        messages.append(reply.message)
        messages.append((yield from turn(reply)))


def objections(heading: str, flaws: Sequence[Flaw], voice: Voice = PDDL) -> str:
    shown = [f"- {flaw.describe(voice)}" for flaw in flaws[:_MOST_FLAWS]]
    if (more := len(flaws) - _MOST_FLAWS) > 0:
        shown.append(f"- and {more} more")
    return "\n".join([f"{heading}:", *shown]) if flaws else f"{heading}."
