"""The kinds of question, and posing one: what it shows, its worked examples and its renaming."""

import pkgutil
from collections.abc import Sequence
from dataclasses import fields, replace
from functools import cache
from importlib import import_module
from random import Random
from typing import Any

from soundplan import questions
from soundplan.mystery.renaming import Renaming
from soundplan.mystery.schemes import make_renaming
from soundplan.pddl import InputError, Task, write_problem
from soundplan.prose import Phrasing, phrasing_of
from soundplan.questions.examples import Example, ExampleLike, choose_examples
from soundplan.questions.given import Given
from soundplan.questions.options import Options, one_of
from soundplan.questions.plan import PlanQuestion
from soundplan.questions.question import Question, Unaskable
from soundplan.verifier.trajectory import has_hard_constraints

_ORIGINAL = (None, "original")


@cache
def kinds() -> dict[str, type[Question]]:
    """A kind is the `Question` whose `kind` is the name of its module in this package."""
    found: dict[str, type[Question]] = {PlanQuestion.kind: PlanQuestion}
    for _, name, _ in pkgutil.iter_modules(questions.__path__):
        for value in vars(import_module(f"{questions.__name__}.{name}")).values():
            if isinstance(value, type) and issubclass(value, Question):
                found |= {name: value} if getattr(value, "kind", None) == name else {}
    return found


def kind_named(name: str) -> type[Question]:
    if name == PlanQuestion.kind:  # the others import the planner, which most runs never need
        return PlanQuestion
    one_of("kind of question", name, kinds())
    return kinds()[name]


def check_question(options: Options, strategy: object = None) -> None:
    """Refuse a strategy or an option that makes no sense for the kind of question."""
    kind = kind_named(options.question)
    named = strategy if isinstance(strategy, str) else None
    for what, chosen, allowed in (
        ("strategy", named, kind.strategies),
        ("output", options.output, kind.outputs),
    ):
        if chosen and allowed and chosen not in allowed:
            raise InputError(
                f"the {what} {chosen} makes no sense for the question {kind.kind}; "
                f"use {' or '.join(allowed)}"
            )
    if options.hints and not kind.hints:
        raise InputError(f"hints make no sense for the question {kind.kind}")
    if options.example_kind != "other" and kind is not PlanQuestion:
        raise InputError(f"the example {options.example_kind} is only for the question plan")


def wording_settings(
    naming: str | None, options: Options, task: Task, phrasing: Phrasing
) -> dict[str, Any]:
    """A cell's setting for the words of its prompts, where they differ from a release's."""
    return {"sentences": 1} if options.form == "english" and naming not in _ORIGINAL else {}


def pose(
    task: Task,
    options: Options,
    mystery: str | None = None,
    examples: Sequence[ExampleLike] = (),
    phrasing: Phrasing | None = None,
    unsolvable: bool = False,
) -> Question:
    """The question `options.question` about `task`, or `Unaskable`.

    `mystery` is a renaming scheme. What is asked depends on the seed and the problem, and is the
    same under every naming and form.
    """
    check_question(options)
    kind, seed = kind_named(options.question), options.seed
    given = _drawn(kind, task, seed)
    chosen = choose_examples(task, examples, options.shots, seed, lambda e: _askable(kind, e, seed))
    renaming = None
    if mystery not in _ORIGINAL:
        renaming = make_renaming([task, *(e.task for e in chosen)], str(mystery), seed)
        phrasing = phrasing_of(renaming.task(task))
    words = phrasing or phrasing_of(task)

    def about(task: Task, given: Given) -> Question:
        return question_of(kind.kind, task, words, options, renaming, given, unsolvable)

    if kind is not PlanQuestion:
        worked = tuple(about(other, _drawn(kind, other, seed)) for other, _ in chosen)
        return replace(about(task, given), worked=worked)
    if renaming:
        chosen = [Example(renaming.task(other), renaming.plan(plan)) for other, plan in chosen]
    return replace(about(task, given), examples=tuple(chosen))


def question_of(
    kind: str,
    task: Task,
    phrasing: Phrasing,
    options: Options,
    renaming: Renaming | None = None,
    given: Given = Given(),  # noqa: B008 - it is frozen
    unsolvable: bool = False,
) -> Question:
    """The question that shows `given` about `task`, which are both in the original names.

    Raises `Unaskable` if no right answer is known, and `InputError` if `given` does not suit.
    """
    cls = kind_named(kind)
    if cls is PlanQuestion:
        return PlanQuestion(task, phrasing, options, renaming, unsolvable=unsolvable)
    _require_states(task)
    for part in (field.name for field in fields(given)):
        field, is_there = "given" if part == "steps" else part, getattr(given, part) is not None
        if part in cls.needs and not is_there:
            raise InputError(f"the question {kind} needs '{field}'")
        if getattr(given, part) and part not in cls.needs + cls.allows:
            raise InputError(f"the question {kind} takes no '{field}'")
    given.check(task)
    question = cls(cls.subject(task, given), phrasing, options, renaming, given=given)
    question.settle()
    return question


def _drawn(kind: type[Question], task: Task, seed: int) -> Given:
    if kind is PlanQuestion:
        return Given()
    _require_states(task)
    known: dict[tuple[str, int], Given] = task.memo.setdefault("drawn", {})
    if (kind.kind, seed) not in known:
        rng = Random(f"{seed} {kind.kind} {write_problem(task.problem)}")
        known[kind.kind, seed] = kind.draw(task, rng)
    return known[kind.kind, seed]


def _askable(kind: type[Question], task: Task, seed: int) -> bool:
    try:
        _drawn(kind, task, seed)
    except Unaskable:
        return False
    return True


def _require_states(task: Task) -> None:
    if task.temporal or has_hard_constraints(task):
        raise Unaskable("only a plan can be asked for in a task with time or with constraints")
