"""The answer of a comparison."""

from dataclasses import dataclass
from typing import Any, Literal

from soundplan.authoring.comparing.names import Matching
from soundplan.semantics.flaws import Flaw


@dataclass(frozen=True, slots=True)
class Comparison:
    """It is true only for "same". `reason` gives the proof, the difference, or what was tried.

    For "differs", `steps` is the witness, as plan lines in the reference's names. `kind` is
    "allows" or "forbids", for what the other task does with the last step, or else "goal" or
    "cost". `flaw` is what the verifier said in the task that rejects the witness, in its names.
    """

    verdict: Literal["same", "differs", "unknown"]
    reason: str
    kind: str | None = None
    steps: tuple[str, ...] | None = None
    flaw: Flaw | None = None
    matching: Matching | None = None  # only if one was looked for

    def __bool__(self) -> bool:
        return self.verdict == "same"

    def __str__(self) -> str:
        steps = [f"  {number}. {step}" for number, step in enumerate(self.steps or (), 1)]
        lines = [f"{self.verdict}: {self.reason}", *steps]
        lines += [str(self.flaw)] if self.flaw else []
        if changes := self.matching and self.matching.changes():
            lines += ["from the reference to the other task:", *(f"  {one}" for one in changes)]
        return "\n".join(lines)

    def to_json(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "reason": self.reason,
            "kind": self.kind,
            "steps": None if self.steps is None else list(self.steps),
            "flaw": self.flaw and self.flaw.to_json(),
            "matching": self.matching and self.matching.to_json(),
        }
