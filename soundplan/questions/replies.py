"""Chat messages, and a model's reply."""

from dataclasses import dataclass

Message = dict[str, str]
"""A chat message, with its "role" and its "content"."""


@dataclass(frozen=True, slots=True)
class Reply:
    """A model's text, with what is known of its cost and of why it stopped."""

    text: str
    input_tokens: int | None = None
    output_tokens: int | None = None
    finish_reason: str | None = None

    @property
    def truncated(self) -> bool:
        return self.finish_reason in ("length", "max_tokens")

    @property
    def message(self) -> Message:
        # Some endpoints refuse a message with no content.
        return {"role": "assistant", "content": self.text if self.text.strip() else "(no reply)"}


def user(content: str) -> Message:
    return {"role": "user", "content": content}


def token_count(value: object) -> int | None:
    """A count from someone else's JSON, or None if it is none."""
    return value if type(value) is int and 0 <= value < 2**40 else None
