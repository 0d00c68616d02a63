from dataclasses import replace
from functools import partial

from soundplan.models.replies import Reply, user
from soundplan.modulo.conversation import converse
from soundplan.modulo.drafts import read_draft
from soundplan.modulo.run import Proposals, Run, Turn
from soundplan.modulo.translation import REWRITE, UNUSABLE, request
from soundplan.pddl import Task, write_problem
from soundplan.pddl.source import Source
from soundplan.prose import Phrasing
from soundplan.prose.writing.statement import describe_problem, paragraphs
from soundplan.questions import no_answer


def translate(run: Run) -> Proposals:
    """The model writes the PDDL problem from English, and the planner solves that (LLM+P)."""
    question, phrasing = run.question, run.view.phrasing
    domain = Source("domain", run.view.domain_pddl, lenient=run.task.lenient)
    stated = (other.view.stated for other, _ in question.examples)
    examples = [(_english(task, phrasing), write_problem(task.problem)) for task in stated]
    draft_of = partial(read_draft, domain, meter=run.meter, strict=run.options.strict)

    def turn(reply: Reply) -> Turn:
        draft = draft_of(reply)
        if draft.flaws:
            reasons = run.reasons((yield no_answer(*draft.flaws)), UNUSABLE)
        else:
            rejected = yield draft.plan
            if any(flaw.kind in ("too-long", "too-costly") for flaw in rejected.flaws):
                # That is the planner's fault, and no rewriting would mend it.
                best = draft_of(reply, optimal=True)
                rejected = rejected if best.flaws else (yield best.plan)
            reasons = (
                f"For your problem, the planner found this plan:\n{run.listed(rejected.plan)}\n"
                + run.reasons(rejected, "That plan is not valid for the statement")
            )
        return user(f"{reasons}\n{REWRITE}")

    asked = request(domain.text, _english(run.task, phrasing), examples, question.further_rules)
    return converse(run, run.options.opening(asked), turn)


def _english(task: Task, phrasing: Phrasing) -> str:
    """With all that a faithful translation needs: every fact, and the objects' own names."""
    spoken = replace(
        phrasing,
        predicates={name: text for name, text in phrasing.predicates.items() if text},
        functions={name: text for name, text in phrasing.functions.items() if text},
    )
    names = [f"{name} for {said}" for name in task.objects if (said := spoken.term(name)) != name]
    naming = f"Use these PDDL names: {', '.join(names)}." if names else "Keep the objects' names."
    return paragraphs(describe_problem(task, spoken), naming)
