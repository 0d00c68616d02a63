"""English in and out: phrasings, task statements, and reading a model's answer."""

from soundplan.prose.reading.answers import Answer, judge_answer, read_answer
from soundplan.prose.writing.phrasing import Phrasing, phrasing_of

__all__ = ["Answer", "Phrasing", "judge_answer", "phrasing_of", "read_answer"]
