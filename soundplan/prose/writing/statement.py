"""Tasks, states and plans, stated in English.

The fixed wording avoids words that domains use as names, so that it gives away no renamed task.
"""

from collections.abc import Iterable, Iterator, Mapping

from soundplan.pddl.errors import InputError
from soundplan.pddl.formulas import Atom, Fact, Formula, Not, Update
from soundplan.pddl.numbers import Number
from soundplan.pddl.plans import Step, Unreadable
from soundplan.pddl.task import Action, Domain, Task
from soundplan.pddl.trees import conjuncts
from soundplan.prose.writing.clauses import amount, clause, figure, of_type, series, typed
from soundplan.prose.writing.phrasing import Phrasing
from soundplan.wording import quote

ACTIONS_OPENING = (
    "These are the actions. A word that begins with ? stands for any object. An action "
    "changes only what its effects say; where they disagree about a fact, it becomes true."
)
RULES_HEADING = "These facts are derived, and are true only where a rule makes them so:"
START_HEADING = "Initially these facts are true, and any other is false:"
GOAL_HEADING = "The goal is to make all of this true:"
_DOMAIN_CONSTRAINTS, _PROBLEM_CONSTRAINTS = CONSTRAINT_HEADINGS = (
    "Every plan must keep these constraints:",
    "The plan must keep these constraints:",
)
_PROCESSES, _EVENTS, _TIMETABLE = TIMED_HEADINGS = (
    "These are the processes. No plan chooses them: each runs by itself, for every choice of "
    "objects, whenever what it needs is true.",
    "These are the events. No plan chooses them: each happens by itself, for every choice of "
    "objects, as soon as what it needs is true.",
    "These changes happen by themselves:",
)


def require_english(domain: Domain) -> None:
    """Object fluents are kept as predicates and guards, which would misstate the task."""
    for name in sorted(domain.object_functions):
        raise InputError(
            f"the value of the function {quote(name)} is an object, which cannot be stated in "
            "English; use the form pddl"
        )


def describe_domain(task: Task, phrasing: Phrasing) -> str:
    """The types, and the actions, processes and events as their schemas give them."""
    require_english(domain := task.domain)
    subtypes = [
        f"everything of type {name} is also of type {parent}"
        for name, parents in domain.types
        for parent in parents
        if parent != "object"
    ]
    rules = [
        f"{phrasing.fact((rule.predicate, *(name for name, _ in rule.parameters)))}"
        f"{f', for {typed(rule.parameters)},' if rule.parameters else ''}"
        f" if {clause(rule.body, phrasing)}"
        for rule in domain.rules
    ]
    return paragraphs(
        _listing("Types:", subtypes),
        ACTIONS_OPENING,
        *(_schema("Action", action, phrasing) for action in domain.actions),
        _PROCESSES if domain.processes else "",
        *(_schema("Process", process, phrasing) for process in domain.processes),
        _EVENTS if domain.events else "",
        *(_schema("Event", event, phrasing) for event in domain.events),
        _listing(RULES_HEADING, rules),
        _listing(_DOMAIN_CONSTRAINTS, _stated(domain.constraints, phrasing)),
    )


def describe_problem(task: Task, phrasing: Phrasing) -> str:
    """The objects, the initial state, the goal, the constraints and the metric."""
    require_english(task.domain)
    problem = task.problem
    groups: dict[tuple[str, ...], list[str]] = {}
    for name, types in task.objects.items():
        groups.setdefault(types, []).append(phrasing.term(name))
    objects = [
        f"Objects{' and'.join(of_type((name,)) for name in types)}: {series(names)}."
        for types, names in groups.items()
    ]
    events = [
        f"{'at' if isinstance(literal, Update) else 'from'} time {figure(time)}, "
        + clause(literal, phrasing)
        for time, literal in problem.timed_literals
    ]
    goals = [clause(goal, phrasing) for goal in conjuncts(problem.goal)]
    metric = problem.metric
    return paragraphs(
        "\n".join(objects),
        f"{START_HEADING}\n{_bullets(_facts(problem.facts, problem.values, phrasing))}",
        _listing(_TIMETABLE, events),
        f"{GOAL_HEADING}\n{_bullets(goals)}",
        _listing(_PROBLEM_CONSTRAINTS, _stated(problem.constraints, phrasing)),
        f"A better plan would {metric.direction} {amount(metric.expression, phrasing)}."
        if metric
        else "",
    )


def describe_facts(
    facts: Iterable[Fact],
    values: Iterable[tuple[Fact, Number]] | Mapping[Fact, Number],
    phrasing: Phrasing,
) -> str:
    """A state, one fact or value a line, in a fixed order."""
    pairs = values.items() if isinstance(values, Mapping) else values
    return _bullets(_facts(sorted(facts), sorted(pairs), phrasing))


def describe_plan(steps: Iterable[Step | Unreadable], phrasing: Phrasing) -> str:
    """One step a line, as `read_answer` reads it back."""
    return "\n".join(_step(step, phrasing) for step in steps) or "[PLAN]\n[PLAN END]"


def _step(step: Step | Unreadable, phrasing: Phrasing) -> str:
    if isinstance(step, Unreadable):
        return step.line
    time = "" if step.time is None else f"{figure(step.time)}: "
    duration = "" if step.duration is None else f" [{figure(step.duration)}]"
    return f"{time}{phrasing.step(step)}{duration}"


def _schema(kind: str, action: Action, phrasing: Phrasing) -> str:
    step = Step(action.name, tuple(name for name, _ in action.parameters))
    restricted = [parameter for parameter in action.parameters if of_type(parameter.types)]
    effects = conjuncts(action.effect)
    added = [effect for effect in effects if isinstance(effect, Atom)]
    deleted = [effect.body for effect in effects if isinstance(effect, Not)]
    others = [effect for effect in effects if not isinstance(effect, Atom | Not)]
    parts = {
        "For": [typed(restricted)] if restricted else [],
        "With some": [typed(action.locals)] if action.locals else [],
        "Duration": _stated(action.duration, phrasing) if action.duration else [],
        "Needs": _stated(action.precondition, phrasing),
        "Makes true": [clause(atom, phrasing) for atom in added],
        "Makes false": [clause(atom, phrasing) for atom in deleted],
        "Other effects" if added or deleted else "Effects": [clause(e, phrasing) for e in others],
    }
    lines = [f"  {title}: {'; '.join(said)}." for title, said in parts.items() if said]
    return "\n".join([f"{kind}: {phrasing.step(step)}", *lines])


def _stated(formula: Formula, phrasing: Phrasing) -> list[str]:
    return [
        clause(part, phrasing)
        for part in conjuncts(formula)
        if not (isinstance(part, Atom) and phrasing.predicates.get(part.predicate) == "")
    ]


def _facts(
    facts: Iterable[Fact], values: Iterable[tuple[Fact, Number]], phrasing: Phrasing
) -> Iterator[str]:
    yield from (phrasing.fact(fact) for fact in facts if phrasing.predicates.get(fact[0]) != "")
    for fluent, value in values:
        if phrasing.functions.get(fluent[0]) != "":
            yield f"{phrasing.fluent(fluent)} is {figure(value)}"


def _bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items) or "(nothing)"


def _listing(title: str, items: list[str]) -> str:
    return f"{title}\n{_bullets(items)}" if items else ""


def paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))
