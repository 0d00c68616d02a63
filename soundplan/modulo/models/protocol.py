"""The protocol of a model: any callable from chat messages to text, and its outages."""

from collections.abc import Callable

from soundplan.questions.replies import Message, Reply

Model = Callable[[list[Message]], "str | Reply"]


class ModelError(Exception):
    """An outage: no reply came, which is not the model's failure.

    It is `fatal` if further calls would fail too, as with a refused key or a spent quota.
    """

    def __init__(self, message: str = "the model did not answer", fatal: bool = False) -> None:
        super().__init__(message)
        self.fatal = fatal


class ContextFull(ModelError):
    """The conversation is longer than the model can read."""
