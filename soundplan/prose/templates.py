"""English for a domain that has no phrasing, from the shape of its names and its actions."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace

from soundplan.pddl.formulas import Atom, Not
from soundplan.pddl.task import Action, Domain
from soundplan.pddl.trees import effect_leaves, walk
from soundplan.prose.english import PREPOSITIONS
from soundplan.prose.phrasing import Phrasing, plain_phrasing

_LINKS = PREPOSITIONS.keys() | {"of", "for", "above", "near", "before", "after", "behind"}
_AUXILIARIES = ("is", "has", "can")
_AT = "at"


def improved(domain: Domain, phrasing: Phrasing) -> Phrasing:
    """`phrasing` itself if someone wrote it, and else sentences in place of its bare names."""
    plain = plain_phrasing(domain)
    if phrasing != plain:
        return phrasing
    kinds = {*domain.type_names, *(() if domain.types else domain.static)}
    actions = {action.name: _step(action) for action in domain.actions}
    facts = {name: _fact(name, len(terms), name in kinds) for name, terms in domain.predicates}
    is_simple = len(actions) == len(domain.actions)
    return replace(
        plain,
        # Of two actions with one name, the reader tells which is meant only in their plain form.
        actions={**plain.actions, **(_distinct(actions, plain.actions) if is_simple else {})},
        predicates=_distinct(facts, plain.predicates),
    )


def _distinct(templates: Mapping[str, str], plain: Mapping[str, str]) -> dict[str, str]:
    """Two names never share a template."""
    uses = Counter(templates.values())
    return {name: text if uses[text] == 1 else plain[name] for name, text in templates.items()}


def _words(name: str) -> list[str]:
    return re.findall(r"[^-_?]+", name) or [name]


def _fact(name: str, arity: int, is_kind: bool) -> str:
    words = _words(name)
    first, last, said = words[0], words[-1], " ".join(words)
    is_verb = first in _AUXILIARIES or bool(re.fullmatch(r"\w{2,}[^su]s", first))
    if arity == 0:
        return said
    if arity == 1:
        if first == _AT and words[1:]:  # by custom, the argument of at-robot is the place
            return f"the {' '.join(words[1:])} is at {{}}"
        if last in _LINKS and words[1:] and not is_verb:
            return f"the {' '.join(words[:-1])} is {last} {{}}"
        if is_kind and not is_verb and first not in _LINKS:
            return f"{{}} is {'an' if said[0] in 'aeiou' else 'a'} {said}"
        if name in _LINKS or first.endswith("ing"):  # nothing tells who acts
            return f"something is {said} {{}}"
        return f"{{}} {said}" if is_verb else f"{{}} is {said}"
    if arity == 2 and is_verb:
        return f"{{}} {said} {{}}"
    if arity == 2 and (first in _LINKS or last in _LINKS or last.endswith("ing")):
        return f"{{}} is {said} {{}}"
    if arity == 2 and last.endswith("ed"):
        return f"{{}} is {said} to {{}}"
    return f"{{}} has the relation {said} to " + ", ".join(["{}"] * (arity - 1))


def _step(action: Action) -> str:
    parts = _words(action.name)
    for slot, (variable, types) in enumerate(action.parameters):
        own = (word for word in _words(variable) if word in ("from", "to"))
        link = next(own, None) or (slot and next(_links(action, slot), None))
        if slot and not link:
            label = types[0] if types != ("object",) and len(types) == 1 else variable[1:]
            link = f"with {label}" if label.isalpha() and len(label) > 2 else "with"
        parts += [link, "{}"] if link and link != parts[-1] else ["{}"]
    return " ".join(parts)


def _links(action: Action, slot: int) -> Iterator[str]:
    """Prepositions that tie a parameter to an earlier one, as "on" does in `(on ?x ?y)`."""
    names = [name for name, _ in action.parameters]
    leaves = list(effect_leaves(action.effect))
    deleted = [leaf.body for leaf in leaves if isinstance(leaf, Not)]
    for atom in (*leaves, *deleted, *walk(action.precondition)):
        match atom:
            case Atom(link, (first, second)) if first in names[:slot] and second == names[slot]:
                if link in PREPOSITIONS:
                    yield "from" if atom in deleted else link
