"""The verifier: the effect of a step on a state, and the verdict on a plan."""

from soundplan.verifier.flaws import Flaw
from soundplan.verifier.space import state_space
from soundplan.verifier.states import (
    StepRefused,
    applicable_steps,
    initial_state,
    is_goal,
    restart,
    step_flaws,
    successor,
)
from soundplan.verifier.validation import validate
from soundplan.verifier.verdict import Verdict
from soundplan.verifier.world import State

__all__ = [
    "Flaw",
    "State",
    "StepRefused",
    "Verdict",
    "applicable_steps",
    "initial_state",
    "is_goal",
    "restart",
    "state_space",
    "step_flaws",
    "successor",
    "validate",
]
