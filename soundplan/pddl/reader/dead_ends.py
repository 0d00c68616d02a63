"""Warnings of goals that nothing achieves and actions that never apply.

They come from a cheap over-estimate of what can ever hold: for each predicate, the objects that
may stand in each of its places. So each warning is certain, and their absence proves nothing.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from soundplan.pddl.formulas import Atom, Equal, Forall, Formula, Not, Timed, Typed, When
from soundplan.pddl.reader.reporter import Reporter
from soundplan.pddl.task import Action, Domain, Task
from soundplan.pddl.trees import conjuncts
from soundplan.pddl.writer import write_formula, write_type

Choices = dict[str, set[str]]  # for each variable, the objects that it may stand for


@dataclass(frozen=True)
class Reachability:
    task: Task
    places: dict[str, list[set[str]]]  # for each predicate, what actions may put in each place
    initial: dict[str, list[set[str]]]

    def obstacle(self, action: Action) -> str | Choices:
        """Why `action` never applies, or else what its parameters may be."""
        choices = self.choices(action.parameters + action.locals)
        for name, types in action.parameters:
            if not choices[name]:
                return f"there is no object of type {write_type(types)}"
        for atom in _needed(action.precondition):
            if isinstance(atom, Atom) and not self._narrow(atom, choices):
                return f"{write_formula(atom)} can never hold when it is needed"
        return choices

    def choices(self, variables: tuple[Typed, ...]) -> Choices:
        return {name: set(self.task.members(types)) for name, types in variables}

    def _narrow(self, atom: Atom, choices: Choices) -> bool:
        if atom.predicate in self.task.domain.derived:
            return True
        known = [t[atom.predicate] for t in (self.places, self.initial) if atom.predicate in t]
        for index, term in enumerate(atom.terms):
            options = choices.get(term, {term})
            options &= set().union(*(options & places[index] for places in known))
            if not options:
                return False
        return bool(known)


def warn_of_dead_ends(report: Reporter, task: Task) -> Reachability:
    reach = explore(task)
    for goal, message in dead_goals(reach):
        report.warn(message, report.places[goal])
    return reach


def dead_goals(reach: Reachability) -> Iterator[tuple[Atom, str]]:
    """Each goal atom that is false at first and that no action can add, with a warning."""
    task = reach.task
    given = set(task.problem.given_facts)
    for goal in conjuncts(task.problem.goal):
        if isinstance(goal, Atom) and goal.fact not in given:
            places = reach.places.get(goal.predicate)
            possible = places is not None and all(map(set.__contains__, places, goal.terms))
            if not possible and goal.predicate not in task.domain.derived:
                message = f"no action can achieve the goal {write_formula(goal)}"
                yield goal, f"{message}, and it does not hold at first"


def warn_of_dead_actions(report: Reporter, domain: Domain, reaches: list[Reachability]) -> None:
    """Warn of each action that contradicts itself, or that applies in none of the problems."""
    kinds = {"action": domain.actions, "process": domain.processes, "event": domain.events}
    for kind, action in [(kind, action) for kind, schemas in kinds.items() for action in schemas]:
        obstacles = [reach.obstacle(action) for reach in reaches]
        reason = _contradiction(action)
        if not reason and obstacles and all(isinstance(obstacle, str) for obstacle in obstacles):
            where = "this problem" if len(reaches) == 1 else "these problems"
            reason = f"in {where}, {obstacles[0]}"
        if reason:
            message = f"{kind} '{action.name}' can never apply: {reason}"
            report.warn(message, report.places["action", action.key], action.name)


def explore(task: Task) -> Reachability:
    reach = Reachability(task, {}, {})
    for predicate, *objects in task.problem.given_facts:
        _grow(reach.initial, predicate, [{name} for name in objects])
    grown = True
    while grown:
        grown = False
        for action in task.domain.schemas:
            choices = reach.obstacle(action)
            if not isinstance(choices, str):
                for predicate, options in _adds(reach, action.effect, choices):
                    grown |= _grow(reach.places, predicate, options)
    return reach


def _grow(table: dict[str, list[set[str]]], predicate: str, options: list[set[str]]) -> bool:
    grown = predicate not in table
    for place, new in zip(
        table.setdefault(predicate, [set() for _ in options]), options, strict=True
    ):
        grown |= not new <= place
        place |= new
    return grown


def _adds(
    reach: Reachability, effect: Formula, choices: Mapping[str, set[str]]
) -> Iterator[tuple[str, list[set[str]]]]:
    for part in conjuncts(effect):
        match part:
            case Atom(predicate, terms):
                yield predicate, [choices.get(term, {term}) for term in terms]
            case Forall(variables, body):
                yield from _adds(reach, body, {**choices, **reach.choices(variables)})
            case When(_, body) | Timed(_, body):
                yield from _adds(reach, body, choices)


def _needed(precondition: Formula) -> Iterator[Formula]:
    """The conditions that must hold before the action. Its own start may meet a later one."""
    for part in conjuncts(precondition):
        if isinstance(part, Timed):
            yield from conjuncts(part.body) if part.moment == "at start" else ()
        else:
            yield part


def _contradiction(action: Action) -> str | None:
    needed = dict.fromkeys(_needed(action.precondition))
    for part in needed:
        match part:
            case Not(Equal(left, right)) if left == right:
                return f"it needs {write_formula(part)}"
            case Not(body) if body in needed:
                return f"it needs both {write_formula(body)} and its negation"
    return None
