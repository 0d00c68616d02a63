from soundplan.models.replies import user
from soundplan.modulo.run import Proposals, Run
from soundplan.modulo.strategies.labels import read_steps
from soundplan.modulo.strategies.structured import REMARK, ReplySchema
from soundplan.modulo.strategies.walk import RESTARTED, Walk, choice, unreachable
from soundplan.prose.writing.statement import paragraphs

_REQUEST = (
    "Reach the goal step by step. Each turn, think, and then take exactly one step, written {}. "
    "You will be shown the state that results. Answer {}"
)
_LINES = "with these two lines:\nThought: YOUR REASONING\nAction: STEP"
_SHAPE = '{"thought": YOUR REASONING, "plan": [STEP]}'


def react(run: Run) -> Proposals:
    """Think, act, and observe the verifier's state, in one conversation (Yao et al.)."""
    walk, question = Walk(run), run.question
    yield from walk.begin()
    request = _REQUEST.format(run.view.step_form, run.view.reply_as(_SHAPE) or _LINES)
    messages = question.messages(paragraphs(request, unreachable(run), str(walk)))
    while True:
        schema = ReplySchema(run)
        fields = schema.fields({"thought": REMARK, "plan": schema.choices(walk.state, 1)})
        reply = run.ask(messages, fields)
        news = yield from walk.take(choice(run, reply, read_steps(question, reply.visible)))
        setback = walk.setback if news == RESTARTED else ""
        observation = paragraphs(setback, news or "Done.", run.states.show(walk.state))
        messages += [reply.message, user(f"Observation: {observation}")]
