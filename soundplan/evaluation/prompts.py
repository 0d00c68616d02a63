"""Questions as records, to be answered elsewhere, and such a record as a question again."""

import json
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import product
from typing import TYPE_CHECKING, Any

from soundplan.domains.tasks import task_named
from soundplan.mystery.renaming import Renaming
from soundplan.pddl import InputError, write_domain, write_problem
from soundplan.prose import Phrasing
from soundplan.questions.options import Options
from soundplan.questions.plan import PlanQuestion

if TYPE_CHECKING:
    from soundplan.evaluation.experiment import Examples, SuiteLike

FORMAT = 1
_DAMAGED = "its 'trial' is not as `soundplan prompts` wrote it"


def prompt_records(
    suites: Iterable["SuiteLike"],
    namings: Iterable[str],
    options: Options,
    samples: int = 1,
    sampling: Mapping[str, Any] | None = None,
    examples: "Examples" = None,
) -> Iterator[dict[str, Any]]:
    """`domain`, `problem` and `phrasing` are as the model is shown them.

    `trial` holds the rest of what a store keeps, with the task in its original names.
    """
    # Late, because `grade` reads these records and must start without the loop.
    from soundplan.evaluation.experiment import read_suites
    from soundplan.evaluation.trials import option_settings, posed

    namings = list(dict.fromkeys(namings))
    for suite in read_suites(suites, namings, options, examples):
        for problem, naming in product(suite.problems, namings):
            question = posed(suite.domain, suite.phrasing, problem, naming, options)
            shown = {
                "messages": question.messages(),
                "domain": write_domain(question.task.domain),
                "problem": write_problem(question.task.problem),
                "phrasing": question.phrasing.to_json(),
            }
            trial = {
                "format": FORMAT,
                "suite": suite.name,
                "name": problem.name,
                "naming": naming,
                "settings": {**option_settings(options), **(sampling or {})},
                "optimal": problem.optimal,
                "unsolvable": problem.unsolvable,
                "domain": suite.domain,
                "problem": problem.text,
                "phrasing": json.loads(suite.phrasing),
                "examples": problem.examples,
                "renaming": question.renaming and question.renaming.to_json(),
            }
            for sample in range(1, samples + 1):
                name = f"{suite.name}/{problem.name}/{naming}/{sample}"
                yield {"id": name, **shown, "trial": trial}


def has_trial(record: Mapping[str, Any]) -> bool:
    return isinstance(record.get("trial"), dict) and "format" in record["trial"]


def question_in(record: Mapping[str, Any], strict: bool = False) -> PlanQuestion:
    """The question of a record that `prompt_records` made, from its `trial` and `phrasing`."""
    match record["trial"]:
        case {"format": int(version)} if version > FORMAT:
            raise InputError(f"its 'trial' has format {version}, which needs a newer soundplan")
        case {
            "suite": str(),
            "name": str(),
            "naming": str(),
            "settings": dict(settings),
            "optimal": int() | None as optimal,
            "unsolvable": bool(unsolvable),
            "domain": str(domain),
            "problem": str(problem),
            "phrasing": dict(),
            "examples": [*examples],
            "renaming": dict() | None as renaming,
        } if all(map(_is_example, examples)) and 0 <= (optimal or 0) < 2**40:
            shown = json.dumps([renaming, record.get("phrasing")])
            strict = strict or bool(settings.get("strict"))
            return _question(domain, problem, shown, strict, unsolvable)
    raise InputError(_DAMAGED)


@lru_cache(maxsize=64)
def _question(
    domain: str, problem: str, shown: str, strict: bool, unsolvable: bool
) -> PlanQuestion:
    names, phrasing = json.loads(shown)
    question = PlanQuestion(
        task_named(domain, problem, root=None),
        Phrasing.from_json(phrasing),
        Options(strict=strict),
        None if names is None else Renaming.from_json(names, "trial"),
        unsolvable=unsolvable,
    )
    try:
        _ = question.task
    except KeyError:  # the renaming is another task's
        raise InputError(_DAMAGED) from None
    return question


def _is_example(value: object) -> bool:
    return isinstance(value, list | tuple) and [*map(type, value)] == [str, str]
