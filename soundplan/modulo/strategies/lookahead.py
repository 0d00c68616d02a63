from soundplan.modulo.run import Proposals, Run
from soundplan.modulo.strategies.labels import read_blocks
from soundplan.modulo.strategies.walk import UNREACHABLE, Walk, choice
from soundplan.prose.statement import paragraphs
from soundplan.wording import counted

_HORIZON = 3  # steps
_REQUEST = (
    "Imagine {rollouts} from this state, each with its own first step and no more than "
    "{horizon} steps, written {form}. Work out where each leads, and rate how near that is to the "
    "goal, from 0 (hopeless) to 10 (reached). Only the first step of the best one will be taken. "
    "End your answer with these lines for each rollout:\n"
    "Rollout NUMBER\nStep: STEP\nStep: STEP\nOutcome: WHAT IS THEN TRUE\nRating: NUMBER"
)


def lookahead(run: Run) -> Proposals:
    """The model imagines short rollouts, and the best one's first step is taken (WebDreamer).

    The rest of a rollout is never simulated: the next choice starts from the true state.
    """
    branches, form = run.options.branches, run.question.step_form
    request = _REQUEST.format(rollouts=counted(branches, "rollout"), horizon=_HORIZON, form=form)
    walk, news = Walk(run), ""
    yield from walk.begin()
    while True:
        reply = run.ask(run.question.messages(paragraphs(str(walk), news, request, UNREACHABLE)))
        rollouts = read_blocks(run.question, reply, "rollout", branches)
        best = max(rollouts, key=lambda rollout: (bool(rollout.steps), rollout.rating or 0))
        news = yield from walk.take(choice(run, reply, best.steps))
