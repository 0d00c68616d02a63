"""The verifier: the effect of a step on a state, and the verdict on a plan."""

from soundplan.semantics.flaws import Flaw
from soundplan.semantics.world import State
from soundplan.space import state_space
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
