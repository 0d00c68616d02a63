"""The question `execute`: give the net change that some steps make."""

from functools import cached_property
from random import Random

from soundplan.pddl import Step, Task
from soundplan.pddl.formulas import Not
from soundplan.pddl.writer import write_formula
from soundplan.prose import Answer
from soundplan.prose.reading.items import NONE, Literal
from soundplan.prose.writing.clauses import DENIAL
from soundplan.questions.answers.quiz import Quiz, answer_format, answer_reply
from soundplan.questions.askable import Unaskable
from soundplan.questions.given import Given, Steps, renamed_literal
from soundplan.questions.looks import Looks
from soundplan.questions.walks import after_given, atom, net_change, random_walk
from soundplan.verifier import initial_state

_TRIES = 30
_LENGTHS = (2, 8)


class ExecuteQuestion(Quiz):
    kind = "execute"
    asks = "Say which facts differ between the initial state and the state after the last step."
    needs = ("steps",)
    about_facts = True
    from_plan = True

    @classmethod
    def draw(cls, task: Task, rng: Random, known: Steps | None) -> Given:
        """Half of the known plan or more, and then a walk, so the goal is not the answer."""
        taken = known[: rng.randrange(len(known) // 2, len(known))] if known else ()
        start, at = initial_state(task), after_given(task, taken)
        for _ in range(_TRIES):
            steps, end = random_walk(task, at, rng.randint(*_LENGTHS), rng)
            if end.facts != start.facts:
                return Given((*taken, *steps))
        raise Unaskable("no steps were found that change a fact")

    def settle(self) -> None:
        _ = self._change

    @property
    def request(self) -> str:
        domain = self.view.stated.domain
        others = [*["numbers"] * bool(domain.functions), *["derived facts"] * bool(domain.rules)]
        aside = f" Leave out {' and '.join(others)}." if others else ""
        gained, lost = (
            ("with the wording above", f'as "{DENIAL}" and then that wording')
            if self.view.english
            else ("as (predicate object ...)", "as (not (predicate object ...))")
        )
        return (
            f"{self.view.given_steps}\n\n{self.asks}{aside} {answer_format('all of them')}, one "
            f"per line. Write a fact that has become true {gained}, and one that has become "
            f"false {lost}."
        )

    @property
    def solution(self) -> str:
        return answer_reply(map(self.view.say, self._change))

    def guess(self, rng: Random) -> str:
        start = initial_state(self.view.stated)
        _, end = random_walk(self.view.stated, start, len(self.given.steps or ()), rng)
        return answer_reply(map(self.view.say, net_change(start, end)))

    def shortcut(self, rng: Random) -> str:
        """Each goal whose objects the steps name comes true, in place of a fact like it."""
        task, steps = self.view.stated, self.view.given.steps or ()
        named = {name for step in steps if isinstance(step, Step) for name in step.arguments}
        gained = [fact for fact in Looks(task).unmet if named.issuperset(fact[1:])]
        lost = [fact for fact in task.problem.facts if fact[:2] in {new[:2] for new in gained}]
        change: list[Literal] = [*map(atom, gained), *(Not(atom(fact)) for fact in lost)]
        return answer_reply([*map(self.view.say, change)] or [NONE])

    def read_text(self, text: str) -> Answer:
        return self.view.read_facts(text)

    def objection(self, answer: Answer) -> str | None:
        right = [*map(write_formula, self._change)]
        said = () if answer.items == (NONE,) else answer.items
        reasons = [f"{item} is no part of the change" for item in said if item not in right]
        reasons += [f"{item} is missing" for item in right if item not in said]
        return next(iter(reasons), None)

    @cached_property
    def _change(self) -> tuple[Literal, ...]:
        """In the names that the model sees."""
        task, renaming = self.task, self.view.renaming
        change = net_change(initial_state(task), after_given(task, self.given.steps or ()))
        return tuple(renamed_literal(one, renaming) for one in change) if renaming else change
