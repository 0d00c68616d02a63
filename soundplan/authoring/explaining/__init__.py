"""A task in English, for someone who must check it and cannot read PDDL.

`rules` words the schemas. `invariants` proves what holds in a problem, and `findings` words that.
"""

from collections.abc import Mapping

from soundplan.authoring.explaining.findings import describe_findings
from soundplan.authoring.explaining.invariants import prove
from soundplan.authoring.explaining.rules import describe_rules
from soundplan.pddl.errors import InputError, LimitError
from soundplan.pddl.features import timed_parts
from soundplan.pddl.task import Domain, Task
from soundplan.planner.resources import GaveUp, Resources
from soundplan.prose.writing.phrasing import Phrasing, phrasing_of, plain_phrasing
from soundplan.prose.writing.statement import describe_problem, paragraphs
from soundplan.prose.writing.templates import improved
from soundplan.wording import quote


def explain(task: Task, *, phrasing: Phrasing | None = None, seconds: float | None = 60) -> str:
    """The rules, the problem, and what is proved within `seconds` to hold always or never.

    Raises `InputError` for a function whose values are objects.
    """
    if seconds is not None and not seconds >= 0:
        raise InputError("the time limit must be a number of seconds, 0 or more")
    for name in sorted(task.domain.object_functions):
        raise InputError(f"the value of {quote(name)} is an object, which cannot be put in English")
    words = _words(task.domain, phrasing or phrasing_of(task))
    rules = describe_rules(task, words)
    if not task.problem.name:  # a domain alone
        return rules
    problem = paragraphs(f"The problem {task.problem.name}", describe_problem(task, words))
    return paragraphs(rules, problem, _findings(task, words, Resources(seconds)))


def _words(domain: Domain, phrasing: Phrasing) -> Phrasing:
    """What someone wrote, and else a guess from the name.

    A phrasing may leave a fact unsaid in a prompt, but here that would hide a rule.
    """
    guessed = improved(domain, plain := plain_phrasing(domain))

    def written(given: Mapping[str, str], bare: Mapping[str, str]) -> dict[str, str]:
        return {name: text for name, text in given.items() if text and text != bare.get(name)}

    return Phrasing(
        written(phrasing.actions, plain.actions),
        {**guessed.predicates, **written(phrasing.predicates, plain.predicates)},
        {**guessed.functions, **written(phrasing.functions, plain.functions)},
        phrasing.objects,
    )


def _findings(task: Task, phrasing: Phrasing, resources: Resources) -> str:
    if task.temporal:
        why = f"the task has {timed_parts(task)}"
    else:
        try:
            return describe_findings(task, prove(task, resources), phrasing)
        except (GaveUp, LimitError) as error:
            why = f"the proof {error}" if isinstance(error, GaveUp) else str(error)
    return f"What always holds and what can never happen was not worked out: {why}."
