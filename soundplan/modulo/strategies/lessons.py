"""The lessons that a model has written from its failures, for its later attempts to read."""

from collections import deque

from soundplan.models.replies import Message
from soundplan.modulo.run import Run
from soundplan.wording import shorten

REFLECT = (
    "Do not give any plan yet. Write one short lesson for your following attempt: "
    "what went wrong, and what to do differently."
)
_MOST = 3
_LONGEST = 2000  # characters


class Lessons:
    """The last few lessons. An older one is forgotten."""

    def __init__(self) -> None:
        self._kept: deque[str] = deque(maxlen=_MOST)

    def __str__(self) -> str:
        lines = [f"- {lesson}" for lesson in self._kept]
        return "\n".join(["Lessons from your earlier attempts:", *lines]) if lines else ""

    def add(self, lesson: str) -> None:
        if lesson := lesson.strip():
            self._kept.append(shorten(lesson, _LONGEST))

    def reflect(self, run: Run, messages: list[Message], otherwise: str) -> None:
        """Keep the reply to `messages`, or `otherwise` if no call would be left to use it."""
        written = run.ask(messages, {}).visible if run.meter.calls_left > 1 else ""
        self.add(written.strip() or otherwise)
