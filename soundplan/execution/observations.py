"""What an environment shows, in the task's own terms."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from soundplan.pddl.errors import InputError
from soundplan.pddl.formulas import Exists, Forall, Typed
from soundplan.pddl.reader.data import with_init
from soundplan.pddl.spelling import object_name
from soundplan.pddl.task import Task
from soundplan.pddl.trees import walk
from soundplan.verifier import State
from soundplan.verifier.well_formed import state_checker
from soundplan.wording import quote

TypeOf = Callable[[str], str | None]
"""From the name of an object that the task lacks to its type, or None to have it inferred."""


def admitted(task: Task, observation: object, type_of: TypeOf | None) -> tuple[Task, State]:
    """The checked state, and the task with any objects that are new in it."""
    if not isinstance(observation, State):
        kind = type(observation).__name__
        raise InputError(f"observe() must return a soundplan.verifier.State, not a {kind}")
    try:
        return task, state_checker(task).check(observation)[1]
    except InputError:
        if not (places := _places_of_new_objects(task, observation)):
            raise
    new = {n: (type_of and type_of(n)) or _inferred(task, n, places[n]) for n in sorted(places)}
    task = with_init(task, task.problem.facts, task.problem.values, new)
    return task, state_checker(task).check(observation)[1]


def _places_of_new_objects(task: Task, state: State) -> dict[str, set[tuple[str, ...]]]:
    """The types of the places in which each unknown name stands."""
    values: Any = state.values
    fluents = values if isinstance(values, dict) else [p[0] for p in values if type(p) is tuple]
    places: dict[str, set[tuple[str, ...]]] = defaultdict(set)
    for atoms, declared in ((state.facts, task.predicates), (fluents, task.functions)):
        signatures = dict(declared)
        for atom in atoms:
            if isinstance(atom, tuple) and atom and all(isinstance(word, str) for word in atom):
                parameters = signatures.get(atom[0].lower(), ())
                for word, (_, types) in zip(atom[1:], parameters, strict=False):
                    if object_name(word, task.spellings) not in task.objects:
                        places[word].add(types)
    return places


def _inferred(task: Task, name: str, places: set[tuple[str, ...]]) -> str:
    """The widest type that fits every place, unless a narrower one could change a verdict."""
    fits = task.domain.hierarchy.fits
    possible = [t for t in task.domain.type_names if all(fits((t,), types) for types in places)]
    widest = [t for t in possible if all(fits((other,), (t,)) for other in possible)]
    ranges = {types for _, types in _quantified(task)}
    if widest and all(len({fits((t,), types) for t in possible}) == 1 for types in ranges):
        return widest[0]
    doubt = f"could be of the type {' or '.join(possible)}" if possible else "fits no one type"
    raise InputError(
        f"the observation has a new object, {quote(name)}, which {doubt}; "
        "give pursue a type_of function"
    )


def _quantified(task: Task) -> Iterator[Typed]:
    formulas = [task.problem.goal]
    for action in task.domain.actions:
        formulas += [action.precondition, action.effect]
        yield from action.locals
    for rule in task.domain.rules:
        formulas.append(rule.body)
        yield from rule.parameters
    for node in (node for formula in formulas for node in walk(formula)):
        yield from node.variables if isinstance(node, Forall | Exists) else ()
