"""Which problems mean the same to unified-planning and to PDDL."""

from collections.abc import Collection
from typing import Any

from unified_planning.model import ProblemKind
from unified_planning.model.problem_kind_versioning import LATEST_PROBLEM_KIND_VERSION

from soundplan.integrations.unified_planning.formulas import inexact
from soundplan.pddl.formulas import (
    Arithmetic,
    Compare,
    Exists,
    Fluent,
    Imply,
    Modal,
    Node,
    Not,
    Or,
    Preference,
    When,
)
from soundplan.pddl.trees import children, walk
from soundplan.pddl.writer import write_formula

# What is allowed, not what is refused, so that a feature of a later version is refused.
_FEATURES = """
    ACTION_BASED FLAT_TYPING HIERARCHICAL_TYPING
    NEGATIVE_CONDITIONS DISJUNCTIVE_CONDITIONS EQUALITIES
    EXISTENTIAL_CONDITIONS UNIVERSAL_CONDITIONS TRAJECTORY_CONSTRAINTS STATE_INVARIANTS
    CONDITIONAL_EFFECTS FORALL_EFFECTS INCREASE_EFFECTS DECREASE_EFFECTS
    STATIC_FLUENTS_IN_BOOLEAN_ASSIGNMENTS FLUENTS_IN_BOOLEAN_ASSIGNMENTS
    STATIC_FLUENTS_IN_NUMERIC_ASSIGNMENTS FLUENTS_IN_NUMERIC_ASSIGNMENTS
    SIMPLE_NUMERIC_PLANNING GENERAL_NUMERIC_PLANNING
    INT_FLUENTS REAL_FLUENTS BOUNDED_TYPES UNDEFINED_INITIAL_NUMERIC
    CONTINUOUS_TIME TIMED_EFFECTS DURATION_INEQUALITIES SELF_OVERLAPPING
    PROCESSES EVENTS
    INCREASE_CONTINUOUS_EFFECTS DECREASE_CONTINUOUS_EFFECTS NON_LINEAR_CONTINUOUS_EFFECTS
    STATIC_FLUENTS_IN_DURATIONS FLUENTS_IN_DURATIONS INT_TYPE_DURATIONS REAL_TYPE_DURATIONS
    ACTIONS_COST FINAL_VALUE MAKESPAN PLAN_LENGTH OVERSUBSCRIPTION TEMPORAL_OVERSUBSCRIPTION
    STATIC_FLUENTS_IN_ACTIONS_COST FLUENTS_IN_ACTIONS_COST
    INT_NUMBERS_IN_ACTIONS_COST REAL_NUMBERS_IN_ACTIONS_COST
    INT_NUMBERS_IN_OVERSUBSCRIPTION REAL_NUMBERS_IN_OVERSUBSCRIPTION
"""


def supported_kind() -> Any:
    return ProblemKind(_FEATURES.split(), version=LATEST_PROBLEM_KIND_VERSION)


def require_supported(problem: Any) -> None:
    if beyond := sorted(problem.kind.features - supported_kind().features):
        raise inexact(", ".join(beyond).lower().replace("_", " "))


def require_defined(formula: Node, partial: Collection[str], optional: bool = False) -> None:
    """Reading a missing value fails a step there, while PDDL lets the rest of a formula decide.

    The two agree only on a comparison that must hold whatever else does.
    """
    if not isinstance(formula, Compare):
        chooses = isinstance(formula, Or | Imply | Exists | Modal | Preference)
        negates = isinstance(formula, Not) and not isinstance(formula.body, Compare)
        if isinstance(formula, When):
            return require_defined(formula.condition, partial, True)
        for child in children(formula):
            require_defined(child, partial, optional or chooses or negates)
    elif optional and any(_may_be_undefined(node, partial) for node in walk(formula)):
        raise inexact(f"{write_formula(formula)}, which may lack a value and need not hold")


def _may_be_undefined(node: Node, partial: Collection[str]) -> bool:
    match node:
        case Fluent(function):
            return function in partial
        case Arithmetic("/", (_, divisor)):
            return isinstance(divisor, Fluent | Arithmetic) or divisor == 0
    return False
