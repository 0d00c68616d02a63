"""Questions as records, to be answered elsewhere, and such a record as a question again."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import product
from typing import TYPE_CHECKING, Any, NamedTuple

from soundplan.domains.tasks import stored_task
from soundplan.mystery.renaming import Renaming
from soundplan.pddl import InputError, read_plan, write_domain, write_problem
from soundplan.pddl.source import parse_json
from soundplan.prose import Phrasing
from soundplan.questions import GIVEN_FIELDS, Given, Question, Unaskable
from soundplan.questions.options import Options
from soundplan.questions.posing import question_of, steps_of

if TYPE_CHECKING:
    from soundplan.evaluation.suites import Examples, SuiteLike
    from soundplan.models.endpoint import Endpoint

FORMAT = 2  # a reader of the first would pass over `among`, and misjudge the answer
_DAMAGED = "its 'trial' is not as `soundplan prompts` wrote it"


class Prompt(NamedTuple):
    """A question to send. `trial` is what a store keeps of it, with the task in its own names."""

    id: str
    question: Question
    trial: dict[str, Any]

    def record(self) -> dict[str, Any]:
        """`domain`, `problem`, `phrasing` and `given` are as the model is shown them."""
        question = self.question
        return {
            "id": self.id,
            "messages": question.messages(),
            **({"request": question.view.fields} if question.view.fields else {}),
            **self._task(),
            "phrasing": question.view.phrasing.to_json(),
            **question.view.given.to_json(),
            "trial": self.trial,
        }

    def row(self) -> dict[str, Any]:
        """For training. A column has one type in all rows, and is never null.

        Arrow then has nothing to pad, and `datasets` can tell the types from the first rows.
        """
        shown, task = self.question.view.given.to_json(), self._task()
        optimal = task.pop("optimal")
        truth = {
            **task,
            "phrasing": json.dumps(self.question.view.phrasing.to_json()),
            **{name: "\n".join(shown.get(name) or ()) for name in GIVEN_FIELDS},
        }
        return {
            "id": self.id,
            "prompt": self.question.messages(),
            **truth,
            "optimal": -1 if optimal is None else optimal,
            # verl gives a reward function no other column.
            "data_source": f"soundplan/{self.trial['suite']}",
            "reward_model": {"style": "rule", "ground_truth": json.dumps(truth)},
        }

    def batch_request(self, endpoint: "Endpoint") -> dict[str, Any]:
        """A line of OpenAI's batch input."""
        from soundplan.models.endpoint import APIS, request_body

        body = request_body(endpoint, self.question.messages(), **self.question.view.fields)
        url = f"/v1/{APIS[endpoint.api]}"
        return {"custom_id": self.id, "method": "POST", "url": url, "body": body}

    def _task(self) -> dict[str, Any]:
        return {
            "question": self.question.kind,
            "domain": write_domain(self.question.view.stated.domain),
            "problem": write_problem(self.question.view.stated.problem),
            "optimal": self.trial["optimal"],
            "unsolvable": self.trial["unsolvable"],
        }


@dataclass(frozen=True)
class Prompter:
    """What is asked of each problem. The settings of `endpoint` are only recorded.

    With `fresh_names`, each prompt has a renaming of its own. `skipped` is told of each question
    that is not asked, and why.
    """

    namings: Sequence[str]
    grid: Sequence[Options]
    samples: int = 1
    endpoint: "Endpoint | None" = None
    examples: "Examples" = None
    fresh_names: bool = False
    lenient: bool = False
    skipped: Callable[[str, str], object] = lambda name, reason: None

    def prompts(self, suites: Sequence["SuiteLike"]) -> Iterator[Prompt]:
        # Late, because `grade` reads these records and must start without the loop.
        from soundplan.evaluation.suites import read_suites
        from soundplan.evaluation.trials import endpoint_settings, key_of, posed

        namings = list(dict.fromkeys(self.namings))
        if self.fresh_names and namings == ["original"]:
            raise InputError("fresh names need a naming that renames, such as random")
        read = [
            (suite, options)
            for options in self.grid
            for suite in read_suites(suites, namings, options, self.examples, lenient=self.lenient)
        ]
        sampling = endpoint_settings(self.endpoint) if self.endpoint else {}
        for suite, options in read:
            texts = {"domain": suite.domain, "phrasing": json.loads(suite.phrasing)}
            own = {**sampling, **({"fresh_names": True} if self.fresh_names else {})}
            chosen = {naming: suite.settings(naming, options) | own for naming in namings}
            usual = {naming: suite.settings(naming, Options()) for naming in namings}
            for problem, naming, sample in product(suite.problems, namings, range(self.samples)):
                name = f"{suite.name}/{problem.name}/{naming}/{sample + 1}"
                drawn_from = {"drawn_from": problem.plan} if problem.from_plan else {}
                if (settings := chosen[naming]) != usual[naming]:
                    shown = problem.examples, *drawn_from.values()
                    name += f"/{key_of(settings, *shown)[:10]}"
                seed = int(key_of(name)[:12], 16) if self.fresh_names else options.seed
                asked = problem, naming, replace(options, seed=seed)
                try:
                    question = posed(suite.domain, suite.phrasing, *asked)
                except Unaskable as error:
                    self.skipped(name, str(error))
                    continue
                trial = {
                    "format": FORMAT,
                    "suite": suite.name,
                    "name": problem.name,
                    "naming": naming,
                    "settings": settings,
                    "optimal": problem.optimal,
                    "best_length": problem.best,
                    **drawn_from,
                    "unsolvable": problem.unsolvable,
                    "problem": problem.text,
                    "examples": problem.examples,
                    "renaming": question.view.renaming and question.view.renaming.to_json(),
                    **texts,
                    **question.given.to_json(),
                }
                yield Prompt(name, question, trial)


def has_trial(record: Mapping[str, Any]) -> bool:
    return isinstance(record.get("trial"), dict) and "format" in record["trial"]


def question_in(record: Mapping[str, Any], strict: bool = False) -> Question:
    """The question of a record that `Prompt.record` made, from its `trial` and `phrasing`."""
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
        } as trial if all(map(_is_example, examples)) and _fits(optimal):
            options = Options(
                strict=strict or bool(settings.get("strict")),
                question=str(settings.get("question") or "plan"),
            )
            shown = json.dumps([renaming, record.get("phrasing")])
            given = Given.from_json(trial)
            lenient = bool(settings.get("lenient"))
            best, plan = trial.get("best_length"), trial.get("drawn_from")
            if isinstance(plan, str | None) and isinstance(best, int | None) and _fits(best):
                return _question(domain, problem, shown, options, given, unsolvable, lenient, plan)
    raise InputError(_DAMAGED)


def phrasing_in(value: object) -> Phrasing:
    """The phrasing in a record's field or a data set's column: an object, or its JSON."""
    return _phrasing(value if isinstance(value, str) else json.dumps(value, default=list))


def unpadded(value: Any) -> Any:
    """Arrow gives each mapping of a column the keys of all the others, with None for a value."""
    if not isinstance(value, dict):
        return value
    return {key: unpadded(item) for key, item in value.items() if item is not None}


@lru_cache(maxsize=256)
def _phrasing(text: str) -> Phrasing:
    return Phrasing.from_json(unpadded(parse_json(text, "phrasing")))


@lru_cache(maxsize=64)
def _question(
    domain: str,
    problem: str,
    shown: str,
    options: Options,
    given: Given,
    unsolvable: bool,
    lenient: bool,
    plan: str | None,
) -> Question:
    names, phrasing = json.loads(shown)
    task = stored_task(domain, problem, most=4096, lenient=lenient)
    renaming = None if names is None else Renaming.from_json(unpadded(names), "trial")
    words = phrasing_in(phrasing)
    asked = options, renaming, given, unsolvable, steps_of(read_plan(plan)) if plan else None
    try:
        return question_of(options.question, task, words, *asked)
    except KeyError:  # the renaming is another task's
        raise InputError(_DAMAGED) from None


def _fits(length: int | None) -> bool:
    return 0 <= (length or 0) < 2**40


def _is_example(value: object) -> bool:
    return isinstance(value, list | tuple) and [*map(type, value)] == [str, str]
