"""Whether PDDL says what was meant."""

from soundplan.authoring.comparing.judge import compare
from soundplan.authoring.comparing.result import Comparison

__all__ = ["Comparison", "compare"]
