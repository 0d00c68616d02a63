"""The kinds of question, and posing one: what it shows, its worked examples and its renaming."""

import pkgutil
from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from functools import cache
from importlib import import_module
from random import Random
from typing import Any

from soundplan.mystery.renaming import Renaming
from soundplan.mystery.schemes import make_renaming
from soundplan.mystery.sentences import renamed_phrasing
from soundplan.pddl import InputError, Step, Task, write_problem
from soundplan.pddl.plans import Plan
from soundplan.pddl.reader.data import folded
from soundplan.pddl.task import memoised
from soundplan.prose import Phrasing, phrasing_of
from soundplan.prose.writing.statement import require_english
from soundplan.prose.writing.templates import improved
from soundplan.questions import kinds as package
from soundplan.questions.askable import Unaskable
from soundplan.questions.examples import ExampleLike, choose_examples
from soundplan.questions.given import Given, Steps
from soundplan.questions.kinds.plan import PlanQuestion
from soundplan.questions.options import EXAMPLE_KINDS, Options, one_of
from soundplan.questions.question import Question
from soundplan.questions.view import View

_ORIGINAL = (None, "original")
_NOTHING = Given()


@cache
def kinds() -> dict[str, type[Question]]:
    """A kind is the `Question` whose `kind` is the name of its module in `questions/kinds/`."""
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


def usual_strategy(options: Options) -> str:
    """Backprompting, unless the kind of question cannot be repaired."""
    allowed = kind_named(options.question).strategies
    return "backprompt" if not allowed or "backprompt" in allowed else allowed[0]


def check_question(options: Options, strategy: object = None, critics: bool = False) -> None:
    """Refuse a strategy, an option or critics that make no sense for the kind of question."""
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
    kind.suited(options)
    if options.hints and not kind.hints:
        raise InputError(f"hints make no sense for the question {kind.kind}")
    if critics and not kind.wants_plan:
        raise InputError(f"critics judge plans, and the question {kind.kind} asks for none")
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
    known: Steps | None = None,
) -> Question:
    """The question `options.question` about `task`, or `Unaskable`.

    `mystery` is a renaming scheme. What is asked depends on the seed and the problem, and is the
    same under every naming and form. `known` is a valid plan, the best that the suite keeps.
    """
    check_question(options)
    task = folded(task)
    if options.form == "english":
        require_english(task.domain)
    kind, seed = kind_named(options.question), options.seed
    options = kind.suited(options)
    if options.comments and mystery not in _ORIGINAL:
        raise InputError("a renamed task cannot have comments, which would give its names away")
    if options.comments and task.domain_text is None:
        raise InputError("to show a domain's comments, give it a file of its own")
    given = _drawn(task, kind, seed, known)
    chosen = choose_examples(task, examples, options.shots, seed, suits_for(options, known))
    if options.example_kind != "other":
        from soundplan.questions.related import related_example  # it imports the planner

        chosen.append(related_example(options.example_kind, task, seed))
    renaming = None
    if mystery not in _ORIGINAL:
        renaming = make_renaming([task, *(e.task for e in chosen)], str(mystery), seed)
    words = _words(task, phrasing or kind.phrasing(task), renaming, options.form == "english")

    def worked(other: Task, plan: Plan) -> tuple[Question, Plan]:
        own = known and steps_of(plan)
        shown = _drawn(other, kind, seed, own)
        return question_of(kind.kind, other, words, options, renaming, shown, known=own), plan

    question = question_of(kind.kind, task, words, options, renaming, given, unsolvable, known)
    return replace(question, examples=tuple(worked(*example) for example in chosen))


def suits_for(options: Options, known: Steps | None) -> Callable[[Task, Plan], bool]:
    """Whether an example can be asked as the problem is: from its plan, if that has one `known`."""

    def suits(other: Task, plan: Plan) -> bool:
        try:
            _drawn(other, kind_named(options.question), options.seed, known and steps_of(plan))
        except Unaskable:
            return False
        return True

    return suits


def steps_of(plan: Plan) -> Steps:
    """The steps of a plan that is known to be valid."""
    return tuple(step for step in plan if isinstance(step, Step))


def question_of(
    kind: str,
    task: Task,
    phrasing: Phrasing,
    options: Options,
    renaming: Renaming | None = None,
    given: Given = _NOTHING,
    unsolvable: bool = False,
    known: Steps | None = None,
) -> Question:
    """The question that shows `given` about `task`, which are both in the original names.

    Raises `Unaskable` if no right answer is known, and `InputError` if `given` does not suit.
    """
    cls, task = kind_named(kind), folded(task)
    cls.require(task)
    if cls.needs or given != _NOTHING:
        _check_parts(cls, given)
        given.check(task)
    stated = cls.task_to_state(task, given)
    shown = (renaming.task(stated), given.renamed(renaming)) if renaming else (stated, given)
    view = View(*shown, phrasing, options, renaming)
    question = cls(view, cls.task_to_judge(stated, given), given, unsolvable, known)
    question.settle()
    return question


def _check_parts(kind: type[Question], given: Given) -> None:
    for part in (field.name for field in fields(given)):
        field, is_there = "given" if part == "steps" else part, getattr(given, part) is not None
        if part in kind.needs and not is_there:
            raise InputError(f"the question {kind.kind} needs '{field}'")
        if getattr(given, part) and part not in kind.needs + kind.allows:
            raise InputError(f"the question {kind.kind} takes no '{field}'")


def _words(task: Task, phrasing: Phrasing, renaming: Renaming | None, english: bool) -> Phrasing:
    """A question in PDDL shows no sentences, so its replies are not read by made-up ones."""
    if renaming is None:
        return improved(task.domain, phrasing) if english else phrasing
    renamed = renaming.task(task)
    if english:
        return Phrasing.from_json(renamed_phrasing(renamed.domain, renaming))
    return phrasing_of(renamed)


def _drawn(task: Task, kind: type[Question], seed: int, known: Steps | None) -> Given:
    return _draw(task, kind, seed, known if kind.from_plan else None)


@memoised
def _draw(task: Task, kind: type[Question], seed: int, known: Steps | None) -> Given:
    if kind is PlanQuestion:  # it draws nothing, and writing the problem out takes time
        return _NOTHING
    kind.require(task)
    return kind.draw(task, Random(f"{seed} {kind.kind} {write_problem(task.problem)}"), known)
