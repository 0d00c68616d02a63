"""A model writes the PDDL domain for an English description, and the user's cases judge it."""

import os
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from soundplan.authoring import Case, CaseResult, CaseResults, explain, lint, read_cases, run_cases
from soundplan.models.bridge import require_plain
from soundplan.models.protocol import Model, ModelError
from soundplan.models.replies import Message, Reply, user
from soundplan.modulo.baselines import Baseline
from soundplan.modulo.conversation import converse, objections
from soundplan.modulo.loop import Round, refine
from soundplan.modulo.meter import Budget, Exchange, Meter, Used
from soundplan.pddl import InputError, Task
from soundplan.pddl.reader.texts import checked_domain, read_task
from soundplan.pddl.source import PathLike, Source
from soundplan.prose.reading.definitions import (
    DOMAIN_OUTLINE,
    read_definitions,
    reading_flaws,
    without_options,
)
from soundplan.prose.writing.statement import paragraphs
from soundplan.questions.options import Options
from soundplan.semantics.flaws import LIMIT, Flaw
from soundplan.wording import counted, shorten

FORM_ONLY = "there were no cases, so only the form was checked, and not what the domain means"
_SECONDS = 60  # for the search of one case
_MOST_ADVICE = 10  # warnings in one message
_LONGEST_REASON = 4000  # characters
_EXPECTED = {
    "valid": "these steps are a valid plan:",
    "invalid": "these steps are not a valid plan:",
    "allowed": "these steps can all be taken:",
    "refused": "all of these steps can be taken but the last, which cannot:",
    "solvable": "there is a plan",
    "unsolvable": "there is no plan",
    "never": "no steps lead to a state in which this holds:",
}


@dataclass(frozen=True, slots=True)
class WrittenDomain:
    """A model's domain. `cases` is None if it has `flaws` that keep them from being run.

    `warnings` are the reader's and `lint`'s. They are advice, and reject nothing.
    """

    text: str
    flaws: tuple[Flaw, ...] = ()
    cases: CaseResults | None = None
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Formalization:
    """`domain` is PDDL that passes every case. It is None unless the outcome is "formalized".

    `caveat` says how far it was checked, and `explanation` has its rules in English.
    """

    outcome: str
    domain: str | None
    rounds: tuple[Round[WrittenDomain], ...]
    used: Used
    transcript: tuple[Exchange, ...] = field(repr=False)
    reason: str = ""
    error: ModelError | None = None
    caveat: str = ""
    warnings: tuple[str, ...] = ()
    explanation: str | None = None

    def __bool__(self) -> bool:
        return self.domain is not None

    def to_json(self) -> dict[str, Any]:
        return {
            "outcome": self.outcome,
            "domain": self.domain,
            "caveat": self.caveat,
            "warnings": list(self.warnings),
            "explanation": self.explanation,
            "reason": self.reason,
            "rounds": [*map(_round_json, self.rounds)],
            "used": self.used.to_json(),
        }


def formalize(
    description: str,
    model: Model,
    *,
    cases: PathLike | Iterable[Case] = (),
    budget: Budget = Budget(),  # noqa: B008 - it is frozen
    system: str | None = None,
    on_round: Callable[[Round[WrittenDomain]], object] | None = None,
) -> Formalization:
    """Ask `model` for the domain that `description` tells of, until one passes every case.

    `cases` is the path of a file of cases, or what `read_cases` made of one.
    """
    if not description.strip():
        raise InputError("the description is empty")
    if not callable(model):
        raise TypeError("a model is a callable; for a name, use soundplan.modulo.Endpoint(name)")
    if isinstance(model, Baseline):
        raise InputError(f"{model.name} is an algorithm; it cannot read a description")
    require_plain(on_round)
    tests = _numbered(read_cases(cases) if isinstance(cases, str | os.PathLike) else cases)
    meter = Meter(model, budget)

    def turn(reply: Reply) -> Generator[WrittenDomain, Round[WrittenDomain], Message]:
        rejected = yield _tried(reply, tests, meter)
        return user(_feedback(rejected))

    messages = Options(system=system).opening(_request(description, tests))
    result = refine(converse(meter, messages, turn), [_objections], meter, on_round=on_round)
    work = result.rounds, result.used, result.transcript
    if (draft := result.plan) is None:
        return Formalization(result.outcome, None, *work, result.reason, result.error)
    passed = f"it passes {counted(len(tests), 'case')}, and nothing else was checked"
    return Formalization(
        "formalized",
        draft.text,
        *work,
        caveat=passed if tests else FORM_ONLY,
        warnings=draft.warnings,
        explanation=_explained(_tasks(Source("domain", draft.text), tests)[0]),
    )


def _numbered(cases: Iterable[Case]) -> list[Case]:
    """The model knows each problem by a number, and is never told a path."""
    numbers: dict[str, int] = {}

    def numbered(problem: Source) -> Source:
        return Source(f"problem {numbers.setdefault(problem.text, len(numbers) + 1)}", problem.text)

    return [replace(case, problem=numbered(case.problem)) for case in cases]


def _problems(cases: Sequence[Case]) -> Iterable[Source]:
    return dict.fromkeys(case.problem for case in cases)


def _request(description: str, cases: Sequence[Case]) -> str:
    problems = [f"This is {one.name}:\n\n{one.text.strip()}" for one in _problems(cases)]
    tests = [
        f"- {case.name}. In {case.problem.name}, {_EXPECTED[case.expect]} "
        + " ".join([*(step.line for step in case.plan), *case.formula.split()])
        for case in cases
    ]
    heading = "The domain must declare what these problems and cases use, and pass every case:"
    return paragraphs(
        f"Here is the description of a planning domain.\n\n{description.strip()}",
        *problems,
        "\n".join([heading, *map(str.rstrip, tests)]) if tests else "",
        "Write the PDDL domain that says exactly what the description says, for any problem. End "
        f"your reply with the whole domain, shaped like this:\n{DOMAIN_OUTLINE}",
    )


def _feedback(rejected: Round[WrittenDomain]) -> str:
    advice = [f"- {warning}" for warning in rejected.plan.warnings[:_MOST_ADVICE]]
    return paragraphs(
        objections("That domain is not accepted", rejected.flaws),
        "\n".join(["These warnings may point to the cause:", *advice]) if advice else "",
        "The problems and the cases cannot be changed. Write the whole corrected PDDL domain.",
    )


def _tried(reply: Reply, cases: Sequence[Case], meter: Meter) -> WrittenDomain:
    """Of all that a reply says, only its domain is used."""
    if reply.flaws:
        return WrittenDomain("", reply.flaws)
    if isinstance(found := read_definitions(reply.visible, "domain"), Flaw):
        return WrittenDomain("", (found,))
    source = Source("domain", found[0])
    try:
        tasks = _tasks(source, cases)
    except InputError as error:
        return WrittenDomain(source.text, reading_flaws(error))
    if not tasks[0].domain.actions:
        return WrittenDomain(source.text, (Flaw("pddl", "the domain has no action"),))
    results: list[CaseResult] = []
    for case in cases:
        meter.simulate(len(case.plan))
        results += run_cases(source, [case], seconds=min(_SECONDS, meter.seconds_left)).cases
    warnings = [*checked_domain(source).warnings]
    with suppress(InputError):  # advice is not worth the round
        warnings += [replace(warning, file=source.name) for warning in lint(*tasks)]
    advice = dict.fromkeys(shorten(str(warning), 400) for warning in warnings)
    return WrittenDomain(source.text, (), CaseResults(tuple(results)), tuple(advice))


def _tasks(domain: Source, cases: Sequence[Case]) -> list[Task]:
    """The domain with each problem that fits it, or else alone. Raises the domain's own faults."""
    alone, tasks = checked_domain(domain), []
    for problem in _problems(cases):
        with suppress(InputError):  # its cases say why
            tasks.append(read_task(domain, problem))
    return tasks or [alone]


def _objections(draft: WrittenDomain) -> Sequence[Flaw]:
    """Cases that fail in the same words, as when their problem does not fit, are told as one."""
    if draft.cases is None:
        return draft.flaws
    names: dict[tuple[str, str], list[str]] = {}
    for case in draft.cases.cases:
        if not case:
            reason = " ".join([*without_options(case.reason).split(), *(case.steps or ())])
            names.setdefault((case.status, reason), []).append(repr(case.name))
    return [
        Flaw(
            LIMIT if status == "undecided" else "case",
            shorten(f"{status}: {', '.join(some)}: {reason}", _LONGEST_REASON),
        )
        for (status, reason), some in names.items()
    ]


def _explained(task: Task) -> str:
    """A domain that has been paid for is kept, even if it cannot be put into English."""
    try:
        return explain(task)
    except InputError as error:
        return f"The domain cannot be explained: {error}"


def _round_json(round_: Round[WrittenDomain]) -> dict[str, Any]:
    draft = round_.plan
    return {
        "domain": draft.text,
        "flaws": [flaw.to_json() for flaw in round_.flaws],
        "cases": None if draft.cases is None else [case.to_json() for case in draft.cases.cases],
        "warnings": list(draft.warnings),
    }
