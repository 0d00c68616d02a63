"""The questions of an experiment as records, to be answered elsewhere and then graded."""

import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

from soundplan.evaluation.posing import Paper, posed
from soundplan.evaluation.trials import Problem, canonical, option_settings
from soundplan.mystery import Renaming
from soundplan.pddl import InputError, write_domain, write_problem
from soundplan.questions.options import Options

FORMAT = 1


class Asked(NamedTuple):
    """The question that a record answers, in the original names."""

    suite: str
    naming: str
    settings: Mapping[str, Any]
    domain: str
    phrasing: str
    problem: Problem
    renaming: Renaming | None = None


def prompt_records(
    papers: Sequence[Paper],
    namings: Sequence[str],
    options: Options,
    samples: int,
    sampling: Mapping[str, Any],
) -> Iterator[dict[str, Any]]:
    """`domain`, `problem` and `phrasing` are as the model is shown them, for `grade`.

    `trial` holds the rest of what a store keeps, with the task in its original names.
    """
    for paper in papers:
        for problem, naming in product(paper.problems, namings):
            _, question = posed(paper.domain, paper.phrasing, problem, naming, options)
            shown = {
                "messages": question.messages(),
                "domain": write_domain(question.task.domain),
                "problem": write_problem(question.task.problem),
                "phrasing": question.phrasing.to_json(),
            }
            trial = {
                "format": FORMAT,
                "suite": paper.name,
                "name": problem.name,
                "naming": naming,
                "settings": {**option_settings(options), **sampling},
                "optimal": problem.optimal,
                "unsolvable": problem.unsolvable,
                "domain": paper.domain,
                "problem": problem.text,
                "phrasing": json.loads(paper.phrasing),
                "examples": problem.examples,
                "renaming": question.renaming and question.renaming.to_json(),
            }
            for sample in range(1, samples + 1):
                name = f"{paper.name}/{problem.name}/{naming}/{sample}"
                yield {"id": name, **shown, "trial": trial}


def read_asked(trial: Mapping[str, Any]) -> Asked:
    """From the `trial` of a record that `prompt_records` made."""
    match trial:
        case {"format": int(version)} if version > FORMAT:
            raise InputError(f"its 'trial' has format {version}, which needs a newer soundplan")
        case {
            "suite": str(suite),
            "name": str(name),
            "naming": str(naming),
            "settings": dict(settings),
            "optimal": int() | None as optimal,
            "unsolvable": bool(unsolvable),
            "domain": str(domain),
            "problem": str(text),
            "phrasing": dict(phrasing),
            "examples": [*examples],
            "renaming": dict() | None as names,
        } if all(map(_is_example, examples)) and 0 <= (optimal or 0) < 2**40:
            problem = Problem(name, text, tuple(map(tuple, examples)), optimal, unsolvable)
            renaming = None if names is None else Renaming.from_json(names, "trial")
            return Asked(suite, naming, settings, domain, canonical(phrasing), problem, renaming)
    raise InputError("its 'trial' is not as `soundplan prompts` wrote it")


def _is_example(value: object) -> bool:
    return isinstance(value, list) and [*map(type, value)] == [str, str]
