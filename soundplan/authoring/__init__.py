"""Whether PDDL says what was meant."""

from soundplan.authoring.comparing.judge import compare
from soundplan.authoring.comparing.result import Comparison
from soundplan.authoring.explaining import explain
from soundplan.authoring.linting import lint
from soundplan.authoring.testing.cases import Case, parse_cases, read_cases
from soundplan.authoring.testing.running import CaseResult, CaseResults, assert_cases, run_cases

__all__ = [
    "Case",
    "CaseResult",
    "CaseResults",
    "Comparison",
    "assert_cases",
    "compare",
    "explain",
    "lint",
    "parse_cases",
    "read_cases",
    "run_cases",
]
