"""The LLM-Modulo loop: a model proposes, critics object, and one budget covers it all."""

from soundplan.models.endpoint import Endpoint
from soundplan.models.protocol import ModelError
from soundplan.models.replies import Reply
from soundplan.modulo.baselines import Baseline
from soundplan.modulo.formalizing import Formalization, formalize
from soundplan.modulo.loop import Result, Round, refine
from soundplan.modulo.meter import Budget, Meter
from soundplan.modulo.run import Run
from soundplan.modulo.solving import solve
from soundplan.modulo.translation import Translation, translate
from soundplan.modulo.typed import solve_for
from soundplan.questions.schemas import plan_schema

__all__ = [
    "Baseline",
    "Budget",
    "Endpoint",
    "Formalization",
    "Meter",
    "ModelError",
    "Reply",
    "Result",
    "Round",
    "Run",
    "Translation",
    "formalize",
    "plan_schema",
    "refine",
    "solve",
    "solve_for",
    "translate",
]
