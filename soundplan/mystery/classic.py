"""Recognising the four-action blocks world by its structure, to give it PlanBench's words."""

from collections.abc import Mapping
from itertools import permutations

from soundplan.pddl.errors import InputError
from soundplan.pddl.formulas import Atom, Equal, Formula, Not, Update
from soundplan.pddl.task import Action, Domain
from soundplan.pddl.trees import conjuncts

DOMAIN_NAME = "mystery-4ops"
SENTENCES = {
    "attack": "attack {}",
    "succumb": "succumb {}",
    "overcome": "overcome {} from {}",
    "feast": "feast {} from {}",
    "harmony": "harmony",
    "province": "province {}",
    "planet": "planet {}",
    "pain": "pain {}",
    "craves": "{} craves {}",
}
_PREDICATES = ("harmony", "province", "planet", "pain", "craves")
# In turn: hand empty, clear, on the table, holding, on. x is the block that moves.
# Each action is its precondition and its effect. Domains differ on whether a held block is clear,
# so effects on "province x" are left out.
_ACTIONS = {
    "attack": ({"province x", "planet x", "harmony"}, {"pain x", "-planet x", "-harmony"}),
    "succumb": ({"pain x"}, {"planet x", "harmony", "-pain x"}),
    "overcome": ({"pain x", "province y"}, {"craves x y", "harmony", "-pain x", "-province y"}),
    "feast": (
        {"craves x y", "province x", "harmony"},
        {"pain x", "province y", "-craves x y", "-harmony"},
    ),
}


def classic_names(domain: Domain) -> dict[str, dict[str, str]]:
    """The Mystery Blocksworld word for each action and predicate."""
    if len(domain.actions) == len(_ACTIONS) and len(domain.predicates) == len(_PREDICATES):
        for words in permutations(_PREDICATES):
            predicates = {name: w for (name, _), w in zip(domain.predicates, words, strict=True)}
            actions = {action.name: _role(action, predicates) for action in domain.actions}
            if set(actions.values()) == set(_ACTIONS):
                return {"actions": actions, "predicates": predicates}
    raise InputError(
        f"the classic scheme is for the four-action blocks world, and '{domain.name}' is not; "
        "use the scheme deceptive, random or swap"
    )


def _role(action: Action, predicates: Mapping[str, str]) -> str:
    names = [name for name, _ in action.parameters]
    for order in permutations("xy"[: len(names)]):
        words = {**predicates, **dict(zip(names, order, strict=False))}
        effect = _literals(action.effect, words) - {"province x", "-province x"}
        shape = _literals(action.precondition, words), effect
        for role, reference in _ACTIONS.items():
            if shape == reference:
                return role
    return ""


def _literals(formula: Formula, words: Mapping[str, str]) -> set[str]:
    found = set()
    for part in conjuncts(formula):
        sign, atom = ("-", part.body) if isinstance(part, Not) else ("", part)
        if isinstance(atom, Atom):
            # Sorted, as some domains name the lower block first.
            terms = sorted(words.get(term, term) for term in atom.terms)
            found.add(sign + " ".join([words[atom.predicate], *terms]))
        elif not isinstance(atom, Equal | Update):  # inequalities and costs change nothing
            found.add("something else")
    return found
