"""The tasks and the stand-in models of these tests."""

import re
from collections import deque

from soundplan import Budget, Step, parse
from soundplan.domains import builtin_task
from soundplan.modulo import Meter
from soundplan.modulo.states import States
from soundplan.pddl import write_domain, write_problem
from soundplan.pddl.trees import conjuncts
from soundplan.questions.options import Options
from soundplan.questions.posing import pose
from soundplan.verifier import applicable_steps, initial_state, successor

SUSSMAN = builtin_task("blocksworld", "sussman")
DOMAIN = write_domain(SUSSMAN.domain)
PROBLEM = write_problem(SUSSMAN.problem)
BEST = ["(unstack c a)", "(put-down c)", "(pick-up b)", "(stack b c)", "(pick-up a)", "(stack a b)"]

TEMPORAL = parse(
    """(define (domain kiln) (:requirements :durative-actions) (:predicates (fired))
         (:durative-action fire :parameters () :duration (= ?duration 2)
           :condition (and) :effect (at end (fired))))""",
    "(define (problem pot) (:domain kiln) (:init) (:goal (fired)))",
)


def with_goal(goal):
    return parse(DOMAIN, PROBLEM[: PROBLEM.index("(:goal")] + f"(:goal {goal}))")


def answer(steps):
    return "[PLAN]\n" + "\n".join(map(str, steps)) + "\n[PLAN END]"


RIGHT, WRONG = answer(BEST), answer(["(pick-up a)", "(stack a b)"])


def lines(plan):
    return [str(step) for step in plan]


def prompts(result):
    """The last message of each call."""
    return [exchange.messages[-1]["content"] for exchange in result.transcript]


class Scripted:
    """Gives each reply in turn, and then the last one again."""

    def __init__(self, *replies):
        self.replies, self.calls = replies, 0

    def __call__(self, messages):
        reply = self.replies[min(self.calls, len(self.replies) - 1)]
        self.calls += 1
        if isinstance(reply, Exception):
            raise reply
        return reply


class Pupil:
    """Answers every kind of prompt well, after `errors` answers with a step that cannot be taken.

    It knows the rules of a small task by heart, and finds its place from the prompt alone.
    """

    def __init__(self, task=SUSSMAN, errors=1, mystery=None, **options):
        self.question = question = pose(task, Options(**options), mystery)
        self.task, self.errors = question.renamed_task, errors
        self.goals = conjuncts(self.task.problem.goal)
        self.start, self.moves = initial_state(self.task), {}
        waiting = [self.start]
        while waiting:
            if (state := waiting.pop()) not in self.moves:
                steps = applicable_steps(self.task, state)
                self.moves[state] = {step: successor(self.task, state, step) for step in steps}
                waiting += self.moves[state].values()
        unhinted = pose(task, Options(**options | {"hints": False}), mystery)
        self.texts = {s: States(unhinted, Meter(None, Budget())).show(s) for s in self.moves}

    def __call__(self, messages):
        first, last = messages[0]["content"], messages[-1]["content"]
        self.errors -= 1
        if "short lesson" in last:
            return "Check each precondition first."
        if "PDDL problem" in last:
            problem = write_problem(self.task.problem)
            problem = problem.replace(":init", ":init (typo)") if self.erring else problem
            return f"```pddl\n{problem}```"
        states = self.states_in(last) or [self.start]
        if "For each state above" in last:
            return "\n".join(self.appraisal(n, state) for n, state in enumerate(states, 1))
        if "rollout" in last:
            return self.rollouts(states[0])
        if "Thought:" in first:
            return f"Thought: this gets me nearer.\nAction: {self.say(self.way(states[0])[:1])}"
        asked = re.search("make only this true: (.*)", last)
        said = self.question.view.voice.condition
        goals = [goal for goal in self.goals if not asked or said(goal) in asked[1]]
        return answer([self.say(self.way(states[0] if asked else self.start, goals))])

    @property
    def erring(self):
        return self.errors >= 0

    def states_in(self, prompt):
        found = [
            (place.start(), state)
            for state, text in self.texts.items()
            for place in re.finditer(re.escape(text) + r"(?=\n\n|$)", prompt)
        ]
        return [state for _, state in sorted(found)]

    def way(self, start, goals=None):
        ways, waiting = {start: []}, deque([start])
        while True:
            state = waiting.popleft()
            if all(goal.fact in state.facts for goal in goals or self.goals):
                return ways[state]
            for step, following in self.moves[state].items():
                if following not in ways:
                    ways[following] = [*ways[state], step]
                    waiting.append(following)

    def say(self, steps):
        if self.erring:
            action = next(a for a in self.task.domain.actions if len(a.parameters) == 2)
            steps = [Step(action.name, (next(iter(self.task.objects)),) * 2)]
        return self.question.view.write(steps)

    def rating(self, state):
        return max(10 - len(self.way(state)), 1)

    def appraisal(self, number, state):
        moves = self.moves[state]
        best = sorted(moves, key=lambda step: -self.rating(moves[step]))
        options = [f"Option: {self.say([step])}" for step in best]
        return "\n".join([f"State {number}", f"Rating: {self.rating(state)}", *options])

    def rollouts(self, state):
        """The best comes last, so that the choice among them has to go by rating."""
        moves = self.moves[state]
        firsts = sorted(moves, key=lambda step: self.rating(moves[step]))[-3:]
        return "\n".join(
            f"Rollout {number}\n"
            + "".join(f"Step: {self.say([s])}\n" for s in [first, *self.way(moves[first])[:2]])
            + f"Outcome: nearer.\nRating: {self.rating(moves[first])}"
            for number, first in enumerate(firsts, 1)
        )
