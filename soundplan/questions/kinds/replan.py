"""The question `replan`: some steps were taken and the world then changed; go on from there."""

from functools import cached_property
from random import Random

from soundplan.pddl import Task
from soundplan.pddl.formulas import And, Atom
from soundplan.planner.shortening import shortened
from soundplan.prose.reading.items import atom_of
from soundplan.prose.writing.statement import paragraphs
from soundplan.questions.answers.plans import Planning
from soundplan.questions.askable import Unaskable
from soundplan.questions.given import Given, Steps
from soundplan.questions.searches import needed_plan, plan_of, with_goal
from soundplan.questions.walks import (
    after_given,
    atom,
    changed,
    net_change,
    random_walk,
    states_along,
)
from soundplan.verifier import initial_state, restart, validate

CHANGE_HEADING = "After those steps, something unexpected brings about all of this:"
_TRIES = 40
_LONGEST_UPSET = 4  # steps


class ReplanQuestion(Planning):
    kind = "replan"
    asks = "Find the further steps that lead from the state that results to the goal."
    needs = ("steps",)
    allows = ("change",)
    about_facts = True
    from_plan = True

    @classmethod
    def draw(cls, task: Task, rng: Random, known: Steps | None) -> Given:
        """The change is what a few steps would do, so that the world stays a possible one."""
        plan = known or needed_plan(task)
        states = states_along(task, plan)
        for _ in range(_TRIES):
            taken = rng.randint(1, max(len(plan) - 1, 1))
            _, upset = random_walk(task, states[taken], rng.randint(1, _LONGEST_UPSET), rng)
            change = net_change(states[taken], upset)
            rest = restart(task, changed(states[taken], change))
            if change and not validate(rest, plan[taken:]):
                given = Given(plan[:taken], change)
                if _resumed(rest, given, known) if known else plan_of(rest, like=task):
                    return given
        raise Unaskable("no change was found that spoils a plan and leaves another")

    @classmethod
    def task_to_judge(cls, stated: Task, given: Given) -> Task:
        return restart(stated, changed(after_given(stated, given.steps or ()), given.change or ()))

    @property
    def request(self) -> str:
        lines = [f"- {self.view.say(literal)}" for literal in self.view.given.change or ()]
        change = "\n".join([CHANGE_HEADING, *lines]) if lines else ""
        ask = f"{self.asks} Do not repeat the steps that were taken. {self.plan_format}"
        return paragraphs(self.view.given_steps, change, ask)

    @property
    def solution(self) -> str:
        return self.view.plan_reply(self._onward)

    def has_no_plan(self) -> bool:
        return self._onward is None

    @cached_property
    def _onward(self) -> Steps | None:
        resumed = self.known and _resumed(self.task, self.given, self.known)
        return resumed or plan_of(self.task, patient=True)


def _resumed(rest: Task, given: Given, known: Steps) -> Steps | None:
    """A plan for `rest` that undoes the change, which takes little search, and goes on as known."""
    lost = {atom_of(one).fact for one in given.change or () if not isinstance(one, Atom)}
    gained = {one.fact for one in given.change or () if isinstance(one, Atom)}
    before = sorted(initial_state(rest).facts - gained | lost)
    goal = And(tuple(atom(fact) for fact in before if fact[0] not in rest.domain.static))
    back = plan_of(with_goal(rest, goal))
    plan = (*(back or ()), *known[len(given.steps or ()) :])
    return shortened(rest, plan) if validate(rest, plan) else None
