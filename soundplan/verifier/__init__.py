"""A task and a plan to a verdict.

Start with `validation`. It runs a plain plan in a short loop that keeps no records, and any other,
or one whose flaws are wanted, in a `simulation`. That calls on `time` for timed plans, `trajectory`
for constraints and `explain` for flaws; `hybrid` extends it to PDDL+. `states` offers single steps.
"""

from soundplan.semantics.flaws import Flaw
from soundplan.semantics.world import State
from soundplan.verifier.states import (
    StepRefused,
    applicable_steps,
    initial_state,
    is_goal,
    restart,
    state_space,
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
