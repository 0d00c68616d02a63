"""Warnings of a domain that reads well and looks wrong.

Each rule is one of structure, and says what to look at. None proves that there is a fault.
"""

from collections.abc import Iterable, Sequence

from soundplan.authoring.linting.actions import slips_in_actions
from soundplan.authoring.linting.balance import slips_of_balance
from soundplan.authoring.linting.outline import Outline, Slip
from soundplan.authoring.linting.predicates import ungiven_facts, unread_facts
from soundplan.pddl.errors import Diagnostic, InputError
from soundplan.pddl.formulas import Atom
from soundplan.pddl.reader.dead_ends import Reachability, dead_goals, explore, warn_of_dead_actions
from soundplan.pddl.reader.reporter import Reporter
from soundplan.pddl.reader.texts import check_with, domain_reporter
from soundplan.pddl.sexpr import Group
from soundplan.pddl.source import Source
from soundplan.pddl.task import Domain, Task

_MOST = 100
_GROUND = 20  # with so many actions and no parameters, a domain is the output of a program


def lint(task: Task, *others: Task) -> list[Diagnostic]:
    """The warnings for a task's domain, in the light of its problem and those of `others`."""
    if any(other.domain != task.domain for other in others):
        raise InputError("the tasks to lint together must have one domain")
    report = domain_reporter(task)
    tasks = [one for one in (task, *others) if one.problem.name]  # a domain alone has no name there
    reaches = [*map(explore, tasks)]
    for goal, message in (found for reach in reaches for found in dead_goals(reach)):
        report.warn(message, report.places["predicate", goal.predicate])
    # `check` names every action that a problem has no use for, which says little of the domain.
    warn_of_dead_actions(report, task.domain, [])
    _warn_of_slips(report, task.domain, tasks, reaches)
    return report.diagnostics


def check_and_lint(domain: Source, problems: Iterable[Source]) -> list[Diagnostic]:
    """All that `check` finds, with the warnings of `lint` among them."""
    return check_with(_warn_of_slips, domain, problems, False)


def _warn_of_slips(
    report: Reporter, domain: Domain, tasks: Sequence[Task], reaches: Sequence[Reachability] = ()
) -> None:
    if len(domain.actions) >= _GROUND and not any(action.parameters for action in domain.actions):
        return
    outline = Outline(domain, [task.problem for task in tasks])
    slips = [*slips_in_actions(outline), *slips_of_balance(outline), *unread_facts(outline)]
    told = set[object]()
    for slip in (*slips, *ungiven_facts(outline, reaches)):
        # One slip often breaks several rules, and the first says it most plainly.
        if (place := (slip.action.key, slip.about)) not in told and len(told) < _MOST:
            told.add(place)
            _warn(report, slip)


def _warn(report: Reporter, slip: Slip) -> None:
    message, action, about = slip
    whole = report.places["action", action.key]
    places: list[tuple[Group, str | None]]
    if isinstance(about, Atom):
        words = [word.strip() for word in about.fact]
        places = [(part, None) for part in _field(whole, ":effect") if part == words]
    else:
        places = [(part, about) for part in _field(whole, ":parameters") if about in part]
    report.warn(f"'{action.name}' {message}", *next(iter(places), (whole, action.name)))


def _field(action: Group, keyword: str) -> list[Group]:
    """The value of a field, and every group inside it."""
    found = [action[action.index(keyword) + 1]] if keyword in action else []
    for item in found:
        found += item if isinstance(item, Group) else ()
    return [item for item in found if isinstance(item, Group)]
