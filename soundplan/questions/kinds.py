"""Posing a question: its worked examples and its renaming, chosen by the seed."""

from collections.abc import Sequence

from soundplan.mystery.schemes import make_renaming
from soundplan.pddl import Task
from soundplan.prose import Phrasing, phrasing_of
from soundplan.questions.examples import Example, ExampleLike, choose_examples
from soundplan.questions.options import Options
from soundplan.questions.plan import PlanQuestion
from soundplan.questions.question import Question


def pose(
    task: Task,
    options: Options,
    mystery: str | None = None,
    examples: Sequence[ExampleLike] = (),
    phrasing: Phrasing | None = None,
    unsolvable: bool = False,
) -> Question:
    """`mystery` is a renaming scheme. A renamed task is phrased plainly, from its new names."""
    chosen = tuple(choose_examples(task, examples, options.shots, options.seed))
    if mystery in (None, "original"):
        return PlanQuestion(task, phrasing or phrasing_of(task), options, None, chosen, unsolvable)
    renaming = make_renaming([task, *(e.task for e in chosen)], str(mystery), options.seed)
    shown = tuple(Example(renaming.task(other), renaming.plan(plan)) for other, plan in chosen)
    words = phrasing_of(renaming.task(task))
    return PlanQuestion(task, words, options, renaming, shown, unsolvable)
