from soundplan.modulo.run import Proposals, Run
from soundplan.modulo.strategies.walk import RESTARTED, Walk
from soundplan.pddl.formulas import Formula
from soundplan.pddl.plans import untimed
from soundplan.pddl.trees import conjuncts
from soundplan.prose.statement import paragraphs

_REQUEST = (
    "For now, make only this true: {}\n"
    "End your answer with just the further steps that do it, between [PLAN] and [PLAN END], one "
    'step per line, written {}. If it cannot be done from here, answer "No plan exists."'
)


def subgoals(run: Run) -> Proposals:
    """Ask for one goal at a time. Goals that undo one another are then asked for together."""
    goals = conjuncts(run.task.problem.goal)
    tangled: list[Formula] = []
    walk, news = Walk(run), ""

    def met() -> list[Formula]:
        return [goal for goal in goals if run.states.holds(goal, walk.state)]

    def said(some: list[Formula]) -> str:
        return " and ".join(map(run.question.voice.condition, some)) or "the goal"

    yield from walk.begin()
    while True:
        before = met()
        wanted = [goal for goal in goals if goal not in before][:1]
        if not wanted or wanted[0] in tangled:
            wanted = [goal for goal in goals if goal in tangled or goal in wanted]
        request = _REQUEST.format(said(wanted), run.question.step_form)
        answer = run.read(run.ask(run.question.messages(paragraphs(str(walk), news, request))))
        news = yield from walk.take(untimed(answer.steps) if answer.has_plan else answer)
        after = met()
        if news == RESTARTED:
            # One at a time has led to a dead end, or to a plan that a critic rejects.
            tangled = list(goals)
        elif undone := [goal for goal in before if goal not in after]:
            tangled += [*undone, *wanted]
            news = f"Your last steps undid {said(undone)}, which had been achieved."
        elif not news and (missed := [goal for goal in wanted if goal not in after]):
            news = f"Your last steps were taken, but did not achieve {said(missed)}."
