"""The flaw for a trajectory constraint that a plan breaks."""

from soundplan.pddl.writer import write_formula
from soundplan.semantics.flaws import Cause, Flaw
from soundplan.verifier.explain.failures import Explainer
from soundplan.verifier.trajectory import Breach

_BREACHES = {
    "at end": "needs",
    "always": "needs",
    "hold-during": "needs",
    "hold-after": "needs",
    "sometime": "its condition never held",
    "within": "its condition did not hold by that time",
    "at-most-once": "its condition became true a second time",
    "sometime-before": "its first condition holds, and the second has not held before",
    "sometime-after": "its first condition held, and the second did not follow",
    "always-within": "its first condition held, and the second did not follow within that time",
}


def breach_flaw(explainer: Explainer, breach: Breach, cause: Cause | None) -> Flaw:
    """`cause` led to the state in which the breach was seen; it is None for the initial state."""
    modal = breach.modal
    if breach.doubt:
        reason = f"the constraint {write_formula(modal)} depends on {breach.doubt}"
        return Flaw("constraint", reason)
    why = _BREACHES[modal.operator]
    unmet = explainer.unmet(modal.parts[0]) if why == "needs" else ()
    when, other = "", None
    if modal.operator in ("always", "hold-during", "at-most-once", "sometime-before"):
        when = f" after {cause.describe().rstrip(',')}" if cause else " from the start"
        other = cause and cause.step
    reason = f"the constraint {write_formula(modal)} is broken{when}: {'it ' * bool(unmet)}{why}"
    return Flaw("constraint", reason, unmet=unmet, other=other)
