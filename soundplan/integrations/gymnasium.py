"""A task as a Gymnasium environment, with text for observations and actions."""

from typing import Any

from soundplan.integrations.extras import require
from soundplan.models.replies import Reply
from soundplan.modulo.meter import Budget, Meter
from soundplan.modulo.states import States
from soundplan.pddl import InputError, Step, Task, Unreadable
from soundplan.pddl.features import unconstrained
from soundplan.prose import Phrasing
from soundplan.prose.reading.answers import read_step
from soundplan.prose.writing.statement import paragraphs
from soundplan.questions.options import Options
from soundplan.questions.posing import pose
from soundplan.verifier import applicable_steps, validate

require("gymnasium", "gymnasium")

import gymnasium  # noqa: E402

from soundplan.integrations.text_space import AnyText  # noqa: E402

__all__ = ["PlanningEnv"]


class PlanningEnv(gymnasium.Env[str, str]):
    """An episode is one attempt at `task`, a step at a time.

    The step that completes a valid plan earns 1 and ends the episode. Any other text earns 0, and
    changes nothing unless it is one step that can be taken. After `max_steps` actions the episode
    is truncated. `mystery` is a renaming scheme, which `seed` seeds.
    """

    def __init__(
        self,
        task: Task,
        *,
        form: str = "pddl",
        hints: bool = False,
        mystery: str | None = None,
        seed: int = 0,
        phrasing: Phrasing | None = None,
        max_steps: int | None = None,
    ) -> None:
        if max_steps is not None and max_steps < 1:
            raise InputError(f"max_steps must be 1 or more, not {max_steps}")
        self.observation_space, self.action_space = AnyText(), AnyText()
        options = Options(form=form, hints=hints, seed=seed)
        self._question = pose(task, options, mystery, phrasing=phrasing)
        self._states = States(self._question, Meter(lambda messages: "", Budget(calls=0)))
        self._state, self._plan = self._states.start, list[Step]()
        self._most_actions, self._actions, self._running = max_steps, 0, False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[str, dict[str, Any]]:
        super().reset(seed=seed)
        if options:
            raise InputError("reset takes no options")
        self._state, self._plan, self._actions, self._running = self._states.start, [], 0, True
        request = (
            f"Reach the goal. Each turn, give one step, written {self._question.view.step_form}."
        )
        return self._seen(self._question.statement, request), self._info()

    def step(self, action: str) -> tuple[str, float, bool, bool, dict[str, Any]]:
        if not self._running:
            raise gymnasium.error.ResetNeeded("no episode is under way; call reset")
        self._actions += 1
        step = self._read(action)
        state = self._states.after(self._state, step)
        if state is None or isinstance(step, Unreadable):
            news, solved = self._states.refusal(self._state, step), False
        else:
            self._state = state
            self._plan.append(step)
            news, solved = "Done.", self._is_solved()
        cut = not solved and self._actions == self._most_actions
        self._running = not (solved or cut)
        return self._seen(news), float(solved), solved, cut, self._info(legal=state is not None)

    def _read(self, action: str) -> Step | Unreadable:
        question, text = self._question, Reply(action).visible.strip()
        steps = question.read(Reply(action)).steps
        steps = steps or read_step(question.renamed_task, text, question.view.phrasing) or ()
        return steps[0] if len(steps) == 1 else Unreadable(text)

    def _is_solved(self) -> bool:
        """States know nothing of trajectory constraints, so the verifier has the last word."""
        if not self._states.is_goal(self._state):
            return False
        return validate(self._question.task, self._question.view.restore(tuple(self._plan))).valid

    def _seen(self, *news: str) -> str:
        return paragraphs(*news, self._states.show(self._state))

    def _info(self, **more: Any) -> dict[str, Any]:
        write = self._question.view.write
        steps = applicable_steps(unconstrained(self._question.renamed_task), self._state)
        return {"legal_steps": [write([step]) for step in steps], **more}
