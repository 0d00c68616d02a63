"""The state space of the tree strategies: the model proposes and rates, the verifier applies.

One call both rates a state and proposes steps from it, for several states at once. So a search
costs about one call for each level, where the papers spend several for each state.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from soundplan.modulo.run import Proposals, Run
from soundplan.modulo.strategies.labels import Assessment, block_keys, read_blocks
from soundplan.modulo.strategies.lessons import Lessons
from soundplan.modulo.strategies.structured import RATING, ReplySchema, answer_in
from soundplan.modulo.strategies.walk import failure
from soundplan.pddl import Step
from soundplan.pddl.plans import Plan
from soundplan.prose import Answer
from soundplan.prose.writing.statement import paragraphs
from soundplan.questions import no_answer
from soundplan.questions.schemas import record
from soundplan.search import Limits, Result
from soundplan.verifier import Flaw, State
from soundplan.wording import counted

HOPELESS = 0.05  # a rating under this is the model's "impossible"

_MOST_STATES = 12  # in one call
_TRIES = 3  # to get a legal step for one state
_LINES = (
    "End your answer with these lines for each state:\n"
    "State NUMBER\nRating: NUMBER\nOption: STEP\nOption: STEP"
)
_SHAPE = '{"state_1": {"rating": NUMBER, "options": [STEP, ...]}, ...}'
_NO_STEP = no_answer(Flaw("no-plan", "the model proposed no step that leads anywhere"))

_Choices = Mapping[State, Sequence[Step]]
"""For some states, the only steps that the model is offered."""
_ALL: _Choices = {}


class Tree:
    """With `votes`, the model may repeat a step, and `support` has each state's share of votes."""

    def __init__(self, run: Run, *, batch: bool = True, votes: bool = False) -> None:
        self.start, self.limits = run.states.start, Limits(depth=run.options.depth)
        self.lessons = Lessons()
        self.support: dict[State, float] = {}
        self._run, self._most, self._votes = run, _MOST_STATES if batch else 1, votes
        self._paths: dict[State, Plan] = {self.start: ()}
        self._blocks: dict[State, Assessment] = {}
        self._waiting: list[State] = []  # reached, but not yet shown to the model
        self._expanded: dict[State, dict[Step, State | None]] = {}  # where their legal steps lead
        self._claim: Answer | None = None
        self._must_move = False

    def explore(self, search: Callable[[], Result[State, Step]]) -> Proposals:
        """Propose what `search` finds. If a critic rejects that, search again, knowing why."""
        while (result := search()).solved or self._widen():
            if result.solved:
                rejected = yield result.path
                self.lessons.add(failure(self._run, rejected))
                self._paths, self._expanded, self._must_move = {self.start: ()}, {}, True
                self.forget()
        yield self._claim if self._claim is not None else result.path or _NO_STEP
        return (
            f"the search has nothing left to try after {counted(result.used.expansions, 'state')}; "
            "that does not show that no plan exists"
        )

    def forget(self) -> None:
        """Ask afresh about any state from now on, since there is a new lesson."""
        self._blocks.clear()
        self._waiting.clear()

    def is_goal(self, state: State) -> bool:
        # Or a rejected empty plan would be found again for ever, with no call.
        return not (self._must_move and state == self.start) and self._run.states.is_goal(state)

    def rate(self, state: State) -> float | None:
        return self._block(state).rating

    def successors(self, state: State) -> list[tuple[Step, State]]:
        """The proposed steps that can be taken. If none can, the model is told, and asked again."""
        block = self._block(state)
        for tries_left in reversed(range(_TRIES)):
            # The start has to be expanded whatever the model thinks of it.
            if (state != self.start and _is_hopeless(block)) or self._claim is not None:
                break
            if (children := self._apply(state, block.steps)) or not tries_left:
                self._expanded.setdefault(state, {})
                return children
            refusals = [self._run.states.refusal(state, step) for step in Counter(block.steps)]
            problems = "\n".join(refusals) or "It had no option that could be read."
            block = self._ask(
                [state], f"Your last answer for this state was of no use.\n{problems}"
            )[0]
        return []

    def _widen(self) -> bool:
        """Ask for steps that lead somewhere new, if a schema can hold the model to them.

        A schema cannot keep options from repeating, so a search soon runs dry without this.
        """
        if self._claim is not None or not (self._run.view.structured and self._run.options.hints):
            return False
        fresh = ((state, self._fresh_steps(state)) for state in self._expanded)
        among = dict(islice((pair for pair in fresh if pair[1]), self._most))
        if not among:
            return self._revive()
        reached = len(self._paths)
        for state, more in zip(among, self._ask([*among], among=among), strict=True):
            self._apply(state, more.steps)
            known = self._blocks.get(state, Assessment(rating=more.rating))
            self._blocks[state] = replace(known, steps=(*known.steps, *more.steps))
        return len(self._paths) > reached

    def _revive(self) -> bool:
        """As a last resort, take up the states that the model called hopeless."""
        hopeless = {state: block for state, block in self._blocks.items() if _is_hopeless(block)}
        self._blocks |= {s: replace(block, rating=HOPELESS) for s, block in hopeless.items()}
        return bool(hopeless)

    def _fresh_steps(self, state: State) -> list[Step]:
        """The legal steps that lead to no state that the search has reached."""
        states, children = self._run.states, self._expanded[state]
        if not children:
            children |= {step: states.after(state, step) for step in states.legal(state) or ()}
        return [step for step, to in children.items() if to is not None and to not in self._paths]

    def _apply(self, state: State, steps: Plan) -> list[tuple[Step, State]]:
        options, children = Counter(steps), []
        for step, votes in options.items():
            child = self._run.states.after(state, step)
            if child is not None and isinstance(step, Step):
                children.append((step, child))
                if child not in self._paths:
                    self._paths[child] = (*self._paths[state], step)
                    self.support[child] = votes / options.total()
                    self._waiting.append(child)
        return children

    def _block(self, state: State) -> Assessment:
        if state not in self._blocks:
            others = [other for other in self._waiting if other != state]
            batch = [state, *others[: self._most - 1]]
            self._waiting = others[self._most - 1 :]
            self._blocks.update(zip(batch, self._ask(batch), strict=True))
        return self._blocks[state]

    def _ask(
        self, states: list[State], complaint: str = "", among: _Choices = _ALL
    ) -> list[Assessment]:
        run, first = self._run, states == [self.start]
        shown = [self._show(n, state, among.get(state)) for n, state in enumerate(states, 1)]
        claim = self._how_to_claim() if first else ""
        request = paragraphs(str(self.lessons), *shown, complaint, self._request(), claim)
        reply = run.ask(run.question.messages(request), self._fields(states, among))
        blocks = read_blocks(run.question, reply, "state", len(states))
        if first and not any(isinstance(step, Step) for step in blocks[0].steps):
            self._claim = (
                whole if (whole := answer_in(run.question, reply)).claims_unsolvable else None
            )
        return [replace(block, steps=block.steps[: run.options.branches]) for block in blocks]

    def _fields(self, states: list[State], among: _Choices) -> dict[str, Any]:
        schema, branches = ReplySchema(self._run), self._run.options.branches
        options = (
            schema.choices(state, branches, or_none=state == self.start, among=among.get(state))
            for state in states
        )
        blocks = (record({"rating": RATING, "options": each}) for each in options)
        return schema.fields(dict(zip(block_keys("state", len(states)), blocks, strict=True)))

    def _how_to_claim(self) -> str:
        if not self._run.view.structured:
            return 'If the goal cannot be reached, answer "No plan exists."'
        hints = self._run.options.hints
        return "" if hints else 'If the goal cannot be reached, give null for "options".'

    def _show(self, number: int, state: State, among: Sequence[Step] | None) -> str:
        path = self._paths[state]
        way = f"Reached by:\n{self._run.view.write(path)}" if path else "The initial state."
        return f"State {number}\n{way}\n{self._run.states.show(state, among)}"

    def _request(self) -> str:
        branches = self._run.options.branches
        options = (
            f"Then decide {counted(branches, 'time')}, each time afresh, which single step is best "
            "to take from it. Your decisions may agree or differ."
            if self._votes
            else f"Then give {counted(branches, 'option')}, or fewer, for the single step to "
            "take from it, best first. They are alternatives, not steps to take one after another."
        )
        shape = self._run.view.reply_as(_SHAPE)
        return (
            "For each state above, rate how near it is to the goal, from 1 (far) to 10 (almost "
            f"there), or 0 if the goal cannot be reached from it. {options} Steps are written "
            f"{self._run.view.step_form}. {f'Answer {shape}' if shape else _LINES}"
        )


def _is_hopeless(block: Assessment) -> bool:
    return block.rating is not None and block.rating < HOPELESS
