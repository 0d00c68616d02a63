from soundplan.modulo.run import Proposals, Run
from soundplan.modulo.strategies.structured import ReplySchema
from soundplan.modulo.strategies.walk import RESTARTED, Walk, unreachable
from soundplan.pddl.formulas import Formula
from soundplan.pddl.plans import untimed
from soundplan.pddl.trees import conjuncts
from soundplan.prose import Answer
from soundplan.prose.writing.statement import paragraphs


def subgoals(run: Run) -> Proposals:
    """Ask for one goal at a time. Goals that undo one another are then asked for together."""
    goals = conjuncts(run.task.problem.goal)
    tangled: list[Formula] = []
    walk, news = Walk(run), ""

    def met() -> list[Formula]:
        return [goal for goal in goals if run.states.holds(goal, walk.state)]

    def said(some: list[Formula]) -> str:
        return " and ".join(map(run.view.voice.condition, some)) or "the goal"

    yield from walk.begin()
    while True:
        before = met()
        wanted = [goal for goal in goals if goal not in before][:1]
        if not wanted or wanted[0] in tangled:
            wanted = [goal for goal in goals if goal in tangled or goal in wanted]
        answer = _ask(run, walk, paragraphs(str(walk), news, _request(run, said(wanted))))
        steps = untimed(answer.steps)[: 1 if run.view.structured and run.options.hints else None]
        news = yield from walk.take(steps if answer.has_plan else answer)
        after = met()
        if news == RESTARTED:
            # One at a time has led to a dead end, or to a plan that a critic rejects.
            tangled = list(goals)
        elif undone := [goal for goal in before if goal not in after]:
            tangled += [*undone, *wanted]
            news = f"Your last steps undid {said(undone)}, which had been achieved."
        elif not news and (missed := [goal for goal in wanted if goal not in after]):
            news = f"Your last steps were taken, but did not achieve {said(missed)}."


def _request(run: Run, wanted: str) -> str:
    place, form = run.view.plan_place, run.view.step_form
    if not run.view.structured:
        ask = f"End your answer with just the further steps that do it, {place}, one step per line"
    elif run.options.hints:
        ask = f"Give just the one step to take now, {place}"
    else:
        ask = f"Give just the further steps that do it, {place}"
    otherwise = unreachable(run, "it cannot be done")
    return f"For now, make only this true: {wanted}\n{ask}, written {form}. {otherwise}".rstrip()


def _ask(run: Run, walk: Walk, request: str) -> Answer:
    """A schema can hold only the first step to the legal ones, so with hints just one is taken."""
    schema = ReplySchema(run)
    fields = (
        schema.fields({"plan": schema.choices(walk.state, None)}) if run.options.hints else None
    )
    return run.read(run.ask(run.question.messages(request), fields))
