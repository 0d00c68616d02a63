"""A PDDL policy, held against an agent's tool calls: as they are made, or as they were recorded.

`policy` judges one call in one state, which `data` has read, and `sentences` finds the words for a
refusal. `live` guards tools, one at a time by `turns`. `recorded` audits chat messages.
"""

from soundplan.guard.decision import Decision
from soundplan.guard.live import Guard
from soundplan.guard.recorded import Finding, ToolCall, audit
from soundplan.verifier import State, StepRefused

__all__ = ["Decision", "Finding", "Guard", "State", "StepRefused", "ToolCall", "audit"]
