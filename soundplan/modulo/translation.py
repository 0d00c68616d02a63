"""LLM+P: a model writes the PDDL problem for an English statement, and a planner solves it."""

from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from soundplan.authoring import Comparison, compare
from soundplan.authoring.comparing.inputs import REFERENCE, require_comparable
from soundplan.models.protocol import Model, ModelError
from soundplan.models.replies import Message, Reply, user
from soundplan.modulo.baselines import Baseline
from soundplan.modulo.conversation import converse, objections
from soundplan.modulo.drafts import WrittenProblem, read_draft, require_plannable
from soundplan.modulo.loop import Round, refine
from soundplan.modulo.meter import Budget, Exchange, Meter, Used
from soundplan.pddl import InputError, Step, Task, check
from soundplan.pddl.reader.texts import parse_domain
from soundplan.pddl.source import Source
from soundplan.pddl.task import Problem
from soundplan.prose import Answer, judge_answer, phrasing_of
from soundplan.prose.writing.statement import describe_plan, paragraphs
from soundplan.questions.options import Options
from soundplan.verifier import Flaw

CAVEAT = (
    "the plan is valid only for the model's translation; "
    "nothing has checked that the translation says what the statement says"
)
_CAVEATS = {
    "same": "the translation is the same task as the reference",
    "differs": "the plan is valid only for the model's translation, "
    "which differs from the reference",
    "unknown": "the plan is valid only for the model's translation, "
    "which could not be proved the same as the reference",
}
UNUSABLE = "That problem cannot be used"
REWRITE = "The domain cannot be changed. Write the whole corrected PDDL problem."


@dataclass(frozen=True, slots=True)
class Translation:
    """A plan that is valid for `problem`, which a model wrote and may have got wrong.

    It is not a `Result`, and has no `solved`, since no true task guided the loop.
    The outcome is "translated", "budget" or "model-error"; only the first comes with a plan,
    and with a `comparison` if a reference was given.
    """

    outcome: str
    problem: str | None
    plan: tuple[Step, ...] | None
    english: str | None
    rounds: tuple[Round[WrittenProblem], ...]
    used: Used
    transcript: tuple[Exchange, ...] = field(repr=False)
    reason: str = ""
    error: ModelError | None = None
    caveat: str = CAVEAT
    comparison: Comparison | None = None

    def __bool__(self) -> bool:
        return self.plan is not None

    def to_json(self) -> dict[str, Any]:
        return {
            "outcome": self.outcome,
            "caveat": self.caveat,
            "comparison": None if self.comparison is None else self.comparison.to_json(),
            "problem": self.problem,
            "plan": None if self.plan is None else [step.line for step in self.plan],
            "english": self.english,
            "reason": self.reason,
            "rounds": [
                {"problem": each.plan.text, "flaws": [flaw.to_json() for flaw in each.flaws]}
                for each in self.rounds
            ],
            "used": self.used.to_json(),
        }


def translate(
    domain: Source | str,
    statement: str,
    model: Model,
    *,
    budget: Budget = Budget(),  # noqa: B008 - it is frozen
    examples: Iterable[tuple[str, str]] = (),
    system: str | None = None,
    on_round: Callable[[Round[WrittenProblem]], object] | None = None,
    reference: Task | None = None,
    any_names: bool = False,
) -> Translation:
    """Plan for an English `statement`, given only the PDDL text of its domain.

    Each example is a statement with the PDDL text of its problem. The finished translation is
    compared with any `reference`, of which the model learns nothing.
    """
    source = Source("<domain>", domain) if isinstance(domain, str) else domain
    _check_input(source, statement, model)
    if reference is not None:
        require_comparable(reference, REFERENCE)
    elif any_names:
        raise InputError("any names can be matched only against a reference")
    meter = Meter(model, budget)

    def turn(reply: Reply) -> Generator[WrittenProblem, Round[WrittenProblem], Message]:
        rejected = yield read_draft(source, reply, meter)
        return user(f"{objections(UNUSABLE, rejected.flaws)}\n{REWRITE}")

    messages = Options(system=system).opening(request(source.text, statement, examples))
    result = refine(converse(meter, messages, turn), [_verify], meter, on_round=on_round)
    work = result.rounds, result.used, result.transcript
    if (draft := result.plan) is None or draft.task is None:
        return Translation(result.outcome, None, None, None, *work, result.reason, result.error)
    english = describe_plan(draft.plan, phrasing_of(draft.task)) if draft.plan else ""
    translation = Translation("translated", draft.text, draft.plan, english, *work)
    if reference is None:
        return translation
    try:
        comparison = compare(reference, draft.task, any_names=any_names)
    except InputError as error:  # the model wrote what cannot be compared
        comparison = Comparison("unknown", str(error))
    return replace(translation, caveat=_CAVEATS[comparison.verdict], comparison=comparison)


def request(
    domain: str, statement: str, examples: Iterable[tuple[str, str]], rules: str = ""
) -> str:
    return paragraphs(
        f"Here is the planning domain.\n\n{domain.strip()}",
        *(
            f"Here is an example statement.\n\n{english.strip()}\n\n"
            f"This is its PDDL problem:\n\n{problem.strip()}"
            for english, problem in examples
        ),
        f"Here is the statement to translate.\n\n{statement.strip()}",
        rules,
        "Write the PDDL problem that says exactly this, for the domain above. Do not solve it. "
        "End your answer with the whole problem, from its opening parenthesis to its closing one.",
    )


def _check_input(domain: Source, statement: str, model: Model) -> None:
    if errors := [fault for fault in check(domain) if fault.severity == "error"]:
        raise InputError(*errors)
    parsed = parse_domain(domain.text)
    bare = Task(parsed, Problem("any", parsed.name), domain_file=domain.path)
    require_plannable(bare)
    phrasing_of(bare)  # a faulty file is refused now, and not after the calls are paid for
    if not statement.strip():
        raise InputError("the statement is empty")
    if isinstance(model, Baseline):
        raise InputError(f"{model.name} is an algorithm that gives plans; it cannot translate")


def _verify(draft: WrittenProblem) -> tuple[Flaw, ...]:
    if draft.flaws or draft.task is None:
        return draft.flaws
    return judge_answer(draft.task, Answer(draft.plan)).flaws
