from soundplan.models.replies import Reply
from soundplan.modulo.conversation import converse
from soundplan.modulo.run import Proposals, Run, Turn


def backprompt(run: Run) -> Proposals:
    """Ask for a plan, and answer each rejection with the critics' reasons."""

    def turn(reply: Reply) -> Turn:
        rejected = yield run.read(reply)
        return run.feedback(rejected)

    return converse(run, run.question.messages(), turn)
