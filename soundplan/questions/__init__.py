"""Questions: what a model is asked, how its reply is read, and whether that is right.

`posing` makes a `Question`, of one of the `kinds`. It has a `View`, which is all that the model is
shown, and a task, by which the answer is judged.
"""

from soundplan.questions.askable import Unaskable
from soundplan.questions.given import GIVEN_FIELDS, Given
from soundplan.questions.judgement import Judgement, failing_place, no_answer
from soundplan.questions.question import Question, judge_reply

__all__ = [
    "GIVEN_FIELDS",
    "Given",
    "Judgement",
    "Question",
    "Unaskable",
    "failing_place",
    "judge_reply",
    "no_answer",
]
