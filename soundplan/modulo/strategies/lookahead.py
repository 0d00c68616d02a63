from soundplan.modulo.run import Proposals, Run
from soundplan.modulo.strategies.labels import block_keys, read_blocks
from soundplan.modulo.strategies.structured import RATING, REMARK, ReplySchema
from soundplan.modulo.strategies.walk import Walk, choice, unreachable
from soundplan.prose.writing.statement import paragraphs
from soundplan.questions.schemas import record
from soundplan.wording import counted

_HORIZON = 3  # steps
_REQUEST = (
    "Imagine {rollouts} from this state, each with its own first step and no more than "
    "{horizon} steps, written {form}. Work out where each leads, and rate how near that is to the "
    "goal, from 0 (hopeless) to 10 (reached). Only the first step of the best one will be taken. "
)
_LINES = (
    "End your answer with these lines for each rollout:\n"
    "Rollout NUMBER\nStep: STEP\nStep: STEP\nOutcome: WHAT IS THEN TRUE\nRating: NUMBER"
)
_SHAPE = (
    '{"rollout_1": {"plan": [FIRST STEP], "outcome": THE STEPS THAT FOLLOW AND WHAT IS THEN TRUE, '
    '"rating": NUMBER}, ...}'
)


def lookahead(run: Run) -> Proposals:
    """The model imagines short rollouts, and the best one's first step is taken (WebDreamer).

    The rest of a rollout is never simulated: the next choice starts from the true state.
    """
    branches, form = run.options.branches, run.view.step_form
    request = _REQUEST.format(rollouts=counted(branches, "rollout"), horizon=_HORIZON, form=form)
    request += f"Answer {run.view.reply_as(_SHAPE)}" if run.view.structured else _LINES
    walk, news = Walk(run), ""
    yield from walk.begin()
    while True:
        messages = run.question.messages(paragraphs(str(walk), news, request, unreachable(run)))
        schema = ReplySchema(run)
        block = record({"plan": schema.choices(walk.state, 1), "outcome": REMARK, "rating": RATING})
        keys = block_keys("rollout", branches)
        reply = run.ask(messages, schema.fields(dict.fromkeys(keys, schema.shared(block))))
        rollouts = read_blocks(run.question, reply, "rollout", branches)
        best = max(rollouts, key=lambda rollout: (bool(rollout.steps), rollout.rating or 0))
        news = yield from walk.take(choice(run, reply, best.steps))
