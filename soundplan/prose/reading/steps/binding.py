"""Binding a step to its action and its arguments to parameters, without a look at any state."""

from collections.abc import Sequence

from soundplan.pddl.formulas import Atom, Fact
from soundplan.pddl.plans import Step
from soundplan.pddl.task import Action, Domain, Task, memoised
from soundplan.pddl.trees import conjuncts


def bind_by_name(action: Action, named: Sequence[tuple[str, str]]) -> Step | None:
    """None unless the names are just those of the parameters. A sole argument needs no name."""
    parameters = [parameter_key(name) for name, _ in action.parameters]
    values = {parameter_key(name): value for name, value in named}
    if len(named) == len(parameters) == 1:
        return Step(action.name, (named[0][1],))
    if not len(named) == len(values) == len(parameters) or values.keys() != {*parameters}:
        return None
    return Step(action.name, tuple(values[name] for name in parameters))


def parameter_key(name: str) -> str:
    """The same for "?loc-from" and "loc_from"."""
    return name.strip("?: ").replace("_", "-").replace(" ", "-")


def best_fit(task: Task, steps: tuple[Step, ...]) -> Step | None:
    """Of steps that are worded alike, the one that types and static facts fit; None in a tie."""
    misfits = [_misfits(task, step) for step in steps]
    fewest = min(misfits, default=0)
    return steps[misfits.index(fewest)] if misfits.count(fewest) == 1 else None


def _misfits(task: Task, step: Step) -> int:
    domain, action = task.domain, task.domain.actions_by_name[step.name]
    binding, count = {}, 0
    for (name, types), argument in zip(action.parameters, step.arguments, strict=True):
        binding[name] = argument
        if types != ("object",):
            count += not domain.hierarchy.fits(task.objects.get(argument, ("object",)), types)
    for atom in _static_conditions(domain)[step.name]:
        fact = (atom.predicate, *map(binding.get, atom.terms, atom.terms))
        count += fact not in _initial_facts(task)
    return count


@memoised
def _initial_facts(task: Task) -> frozenset[Fact]:
    return frozenset(task.problem.facts)


@memoised
def _static_conditions(domain: Domain) -> dict[str, list[Atom]]:
    return {
        action.name: [
            part
            for part in conjuncts(action.precondition)
            if isinstance(part, Atom) and part.predicate in domain.static
        ]
        for action in domain.actions
    }
