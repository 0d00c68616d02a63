"""What a guard says of one call."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from soundplan.pddl.errors import InputError


@dataclass(frozen=True, slots=True)
class Decision:
    """`reasons` are fit to show a model. `error` is what kept the call from being judged."""

    name: str
    arguments: Mapping[str, Any]
    reasons: tuple[str, ...] = ()
    error: Exception | None = None

    @property
    def allowed(self) -> bool:
        return not self.reasons

    def __bool__(self) -> bool:
        return self.allowed

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "arguments": {key: _as_json(value) for key, value in self.arguments.items()},
            "allowed": self.allowed,
            "reasons": list(self.reasons),
        }


class Unfit(InputError):
    """A call or a state is not in the policy's terms."""


def refusal(name: str, arguments: Mapping[str, Any], error: Exception) -> Decision:
    """What another exception says is not for a model: it may hold a path, a query or a key."""
    unjudged = f"the call could not be checked ({type(error).__name__})"
    return Decision(name, arguments, (str(error) if isinstance(error, Unfit) else unjudged,), error)


def _as_json(value: Any) -> Any:
    try:
        return json.loads(json.dumps(value, default=str, allow_nan=False))
    except (TypeError, ValueError):
        return str(value)
