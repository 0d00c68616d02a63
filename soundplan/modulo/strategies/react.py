from soundplan.modulo.conversation import converse
from soundplan.modulo.run import Proposals, Run, Turn
from soundplan.modulo.strategies.labels import read_steps
from soundplan.modulo.strategies.walk import RESTARTED, UNREACHABLE, Walk, choice
from soundplan.prose.statement import paragraphs
from soundplan.questions.replies import Reply, user

_REQUEST = (
    "Reach the goal step by step. Each turn, think, and then take exactly one step, written {}. "
    "You will be shown the state that results. Answer with these two lines:\n"
    "Thought: YOUR REASONING\nAction: STEP"
)


def react(run: Run) -> Proposals:
    """Think, act, and observe the verifier's state, in one conversation (Yao et al.)."""
    walk = Walk(run)
    yield from walk.begin()
    request = _REQUEST.format(run.question.step_form)

    def turn(reply: Reply) -> Turn:
        news = yield from walk.take(choice(run, reply, read_steps(run.question, reply.visible)))
        setback = walk.setback if news == RESTARTED else ""
        observation = paragraphs(setback, news or "Done.", run.states.show(walk.state))
        return user(f"Observation: {observation}")

    messages = run.question.messages(paragraphs(request, UNREACHABLE, str(walk)))
    return (yield from converse(run.meter, messages, turn))
