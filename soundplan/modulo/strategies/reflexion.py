from soundplan.models.replies import user
from soundplan.modulo.run import Proposals, Run
from soundplan.modulo.strategies.lessons import REFLECT, Lessons
from soundplan.prose.writing.statement import paragraphs


def reflexion(run: Run) -> Proposals:
    """Turn each verdict into a lesson, and try afresh with the last few (Shinn et al.)."""
    lessons = Lessons()
    while True:
        messages = run.question.messages(paragraphs(str(lessons), run.question.request))
        reply = run.ask(messages)
        verdict = run.advice((yield run.read(reply)))
        trial = [*messages, reply.message, user(f"{verdict}\n{REFLECT}")]
        lessons.reflect(run, trial, otherwise=verdict)
