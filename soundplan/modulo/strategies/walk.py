"""An attempt that is made one step at a time, with no way back but to start again."""

from collections.abc import Generator

from soundplan.models.replies import Reply
from soundplan.modulo.loop import Round
from soundplan.modulo.run import Proposal, Run
from soundplan.modulo.strategies.structured import answer_in
from soundplan.pddl import Step
from soundplan.pddl.plans import Plan
from soundplan.prose import Answer
from soundplan.prose.writing.statement import paragraphs
from soundplan.questions import no_answer
from soundplan.verifier import Flaw

RESTARTED = "You are back to the initial state."

_NO_STEP = no_answer(Flaw("no-plan", "no step was found; answer in the form that was asked for"))


class Walk:
    """An attempt in progress, which proposes itself whenever there is something to judge."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self.plan: Plan = ()
        self.state = run.states.start
        self.setback = ""  # the attempt before this one, and why it failed

    def __str__(self) -> str:
        """Where the attempt stands, for a model that does not see the earlier turns."""
        taken = f"Steps taken so far:\n{self._run.view.write(self.plan)}" if self.plan else ""
        return paragraphs(self.setback, taken, self._run.states.show(self.state))

    def begin(self) -> Generator[Proposal, Round[Plan], None]:
        if self._run.states.is_goal(self.state):
            yield from self._restart()

    def take(self, steps: Proposal) -> Generator[Proposal, Round[Plan], str]:
        """Take all of `steps` or, if one is refused, none. Returns any news for the model.

        An `Answer` stands for a reply that gave no steps.
        """
        run = self._run
        # After some steps, "no plan exists" speaks of this state and not of the task.
        stuck = isinstance(steps, Answer) and steps.claims_unsolvable and bool(self.plan)
        if not stuck:
            if isinstance(steps, Answer):
                return run.reasons((yield steps), "No step was taken")
            if (state := run.states.after(self.state, *steps)) is None:
                return run.reasons((yield (*self.plan, *steps)), _refused(run, steps))
            self.plan, self.state = (*self.plan, *steps), state
        too_long = run.options.depth is not None and len(self.plan) >= run.options.depth
        if stuck or too_long or run.states.is_goal(self.state):
            yield from self._restart()
            return RESTARTED
        return ""

    def _restart(self) -> Generator[Proposal, Round[Plan], None]:
        self.setback = failure(self._run, (yield self.plan))
        self.plan, self.state = (), self._run.states.start


def choice(run: Run, reply: Reply, steps: Plan) -> Proposal:
    """The first of the `steps` that were read from `reply`, or else why there is none to take."""
    if reply.flaws or not (steps and isinstance(steps[0], Step)):
        whole = answer_in(run.question, reply)
        if reply.flaws or whole.claims_unsolvable:
            return whole
    return steps[:1] or _NO_STEP


def unreachable(run: Run, what: str = "the goal cannot be reached") -> str:
    """How to say that there is no way on. A schema that lists the legal steps leaves no room."""
    if run.view.structured and run.options.hints:
        return ""
    return f"If {what} from here, {run.view.no_plan}"


def failure(run: Run, rejected: Round[Plan]) -> str:
    """A rejection with its plan, for a model that does not see the plan elsewhere."""
    return f"An earlier attempt was:\n{run.listed(rejected.plan)}\n{run.reasons(rejected)}"


def _refused(run: Run, steps: Plan) -> str:
    return f"You last gave:\n{run.listed(steps)}\nThat was refused, and nothing has changed"
