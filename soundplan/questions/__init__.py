"""Questions: what a model is asked, how its reply is read, and whether that is right.

`posing` makes a `Question`, of one of the `kinds`. It has a `View`, which is all that the model is
shown, and a task, by which the answer is judged.
"""

from soundplan.questions.askable import Unaskable as Unaskable
from soundplan.questions.given import GIVEN_FIELDS as GIVEN_FIELDS
from soundplan.questions.given import Given as Given
from soundplan.questions.judgement import Judgement as Judgement
from soundplan.questions.judgement import failing_place as failing_place
from soundplan.questions.judgement import no_answer as no_answer
from soundplan.questions.question import Question as Question
from soundplan.questions.question import judge_reply as judge_reply
