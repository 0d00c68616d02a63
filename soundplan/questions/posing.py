"""The kinds of question, and posing one: what it shows, its worked examples and its renaming."""

import pkgutil
from collections.abc import Sequence
from dataclasses import fields, replace
from functools import cache
from importlib import import_module
from random import Random
from typing import Any

from soundplan.mystery.renaming import Renaming
from soundplan.mystery.schemes import make_renaming
from soundplan.mystery.sentences import renamed_phrasing
from soundplan.pddl import InputError, Task, write_problem
from soundplan.prose import Phrasing, phrasing_of
from soundplan.prose.writing.statement import require_english
from soundplan.prose.writing.templates import improved
from soundplan.questions import kinds as package
from soundplan.questions.examples import EXAMPLE_KINDS, Example, ExampleLike, choose_examples
from soundplan.questions.given import Given
from soundplan.questions.kinds.plan import PlanQuestion
from soundplan.questions.options import Options, one_of
from soundplan.questions.question import Question, Unaskable, require_states

_ORIGINAL = (None, "original")


@cache
def kinds() -> dict[str, type[Question]]:
    """A kind is the `Question` whose `kind` is the name of its module in this package."""
    found: dict[str, type[Question]] = {PlanQuestion.kind: PlanQuestion}
    for _, name, _ in pkgutil.iter_modules(package.__path__):
        for value in vars(import_module(f"{package.__name__}.{name}")).values():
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
    one_of("kind of example", options.example_kind, EXAMPLE_KINDS)
    if options.example_kind != "other" and kind is not PlanQuestion:
        raise InputError(f"the example {options.example_kind} is only for the question plan")


def wording_settings(
    naming: str | None, options: Options, task: Task, phrasing: Phrasing
) -> dict[str, Any]:
    """A cell's setting for the words of its prompts, where they differ from a release's."""
    if options.form != "english":
        return {}
    is_new = naming not in _ORIGINAL or improved(task.domain, phrasing) != phrasing
    return {"sentences": 1} if is_new else {}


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
    if options.form == "english":
        require_english(task.domain)
    kind, seed = kind_named(options.question), options.seed
    given = _drawn(kind, task, seed)
    chosen = choose_examples(task, examples, options.shots, seed, lambda e: _askable(kind, e, seed))
    if options.example_kind != "other":
        from soundplan.questions.related import related_example  # it imports the planner

        chosen.append(related_example(options.example_kind, task, seed))
    renaming = None
    if mystery not in _ORIGINAL:
        renaming = make_renaming([task, *(e.task for e in chosen)], str(mystery), seed)
    words = _words(task, phrasing or phrasing_of(task), renaming, options.form == "english")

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
    require_states(task, cls.about_facts)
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


def _words(task: Task, phrasing: Phrasing, renaming: Renaming | None, english: bool) -> Phrasing:
    """A question in PDDL shows no sentences, so its replies are not read by made-up ones."""
    if renaming is None:
        return improved(task.domain, phrasing) if english else phrasing
    renamed = renaming.task(task)
    if english:
        return Phrasing.from_json(renamed_phrasing(renamed.domain, renaming))
    return phrasing_of(renamed)


def _drawn(kind: type[Question], task: Task, seed: int) -> Given:
    if kind is PlanQuestion:
        return Given()
    from soundplan.questions.searches import to_draw_from  # it imports the planner

    require_states(task, kind.about_facts)
    known: dict[tuple[str, int], Given] = task.memo.setdefault("drawn", {})
    if (kind.kind, seed) not in known:
        rng = Random(f"{seed} {kind.kind} {write_problem(task.problem)}")
        known[kind.kind, seed] = kind.draw(to_draw_from(task), rng)
    return known[kind.kind, seed]


def _askable(kind: type[Question], task: Task, seed: int) -> bool:
    try:
        _drawn(kind, task, seed)
    except Unaskable:
        return False
    return True
