"""English for a domain that has no phrasing, from the shape of its names and its actions."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace

from soundplan.pddl.formulas import Atom, Not, Typed
from soundplan.pddl.task import Action, Domain
from soundplan.pddl.trees import effect_leaves, walk
from soundplan.prose.english import LONGEST_VERB, PREPOSITIONS
from soundplan.prose.writing.phrasing import Phrasing, plain_phrasing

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
    moved = {name for action in domain.schemas for name in _moved(action)}
    facts = {n: _fact(n, terms, n in kinds, n in moved) for n, terms in domain.predicates}
    amounts = {name: re.sub("[-_]+", " ", text) for name, text in plain.functions.items()}
    is_simple = len(actions) == len(domain.actions)
    return replace(
        phrasing,
        # Of two actions with one name, the reader tells which is meant only in their plain form.
        actions={**plain.actions, **(_distinct(actions, plain.actions) if is_simple else {})},
        predicates=_distinct(facts, plain.predicates),
        functions=_distinct(amounts, plain.functions),
    )


def unambiguous(domain: Domain, phrasing: Phrasing) -> Phrasing:
    """`phrasing`, in which each predicate and each function is stated, in words of its own."""
    plain = plain_phrasing(domain)

    def own(given: Mapping[str, str], bare: Mapping[str, str]) -> dict[str, str]:
        return _distinct({name: given.get(name) or text for name, text in bare.items()}, bare)

    return replace(
        phrasing,
        predicates=own(phrasing.predicates, plain.predicates),
        functions=own(phrasing.functions, plain.functions),
    )


def _distinct(templates: Mapping[str, str], plain: Mapping[str, str]) -> dict[str, str]:
    """Two names never share a template."""
    uses = Counter(templates.values())
    return {name: text if uses[text] == 1 else plain[name] for name, text in templates.items()}


def _words(name: str) -> list[str]:
    return re.findall(r"[^-_?]+", name) or [name]


def _moved(action: Action) -> set[str]:
    """The predicates of which it both adds and deletes a fact."""
    leaves = list(effect_leaves(action.effect))
    deleted = [leaf.body for leaf in leaves if isinstance(leaf, Not)]
    added = {leaf.predicate for leaf in leaves if isinstance(leaf, Atom)}
    return added.intersection(atom.predicate for atom in deleted if isinstance(atom, Atom))


def _fact(name: str, parameters: tuple[Typed, ...], is_kind: bool, moves: bool) -> str:
    words = _words(name)
    if len(parameters) < 2:
        return _property(words, is_kind, moves) if parameters else " ".join(words)
    rest = ", ".join(["{}"] * (len(parameters) - 1))
    said = len(parameters) == 2 and _relation(words, *(types for _, types in parameters))
    return said or f"{{}} has the relation {' '.join(words)} to {rest}"


def _is_verb(word: str) -> bool:
    return word in _AUXILIARIES or bool(re.fullmatch(r"\w{2,}[^su]s", word))


def _property(words: list[str], is_kind: bool, moves: bool) -> str:
    first, last, said = words[0], words[-1], " ".join(words)
    if said in ("have", "has"):
        return "something has {}"
    if (
        first == _AT and words[1:]
    ):  # the argument of at-robot is a place, and that of at-home is not
        return f"the {' '.join(words[1:])} is at {{}}" if moves else f'"{said}" is true of {{}}'
    if _is_verb(first) and last != _AT:
        return f"{{}} {said}"
    if last in _LINKS and words[1:]:
        return f"the {' '.join(words[:-1])} is {last} {{}}"
    if is_kind and first not in _LINKS:
        return f"{{}} is {'an' if said[0] in 'aeiou' else 'a'} {said}"
    # (on ?x) and (attacking ?x) do not tell whether ?x is the subject or the object.
    if said in _LINKS or first.endswith("ing"):
        return f'"{said}" is true of {{}}'
    return f"{{}} is {said}"


def _relation(words: list[str], left: tuple[str, ...], right: tuple[str, ...]) -> str | None:
    """None where the name does not tell how the two are related."""
    first, last, said = words[0], words[-1], " ".join(words)
    if first == _AT and words[1:]:  # at-robot
        return f"{' '.join(words[1:])} {{}} is at {{}}"
    if first in left and words[1:]:  # robot-at, tank-level
        rest = _relation(words[1:], (), ()) or f"{{}} has {' '.join(words[1:])} {{}}"
        return f"{first} {rest}"
    if _is_verb(first):
        return f"{{}} {said} {{}}"
    if first in _LINKS or last in _LINKS or last.endswith("ing"):
        return f"{{}} is {said} {{}}"
    if last.endswith("ed"):
        return f"{{}} is {said} {'to' if left == right else 'with'} {{}}"
    return None


def _step(action: Action) -> str:
    parts = _words(action.name)
    if len(parts) > LONGEST_VERB:
        parts = [action.name]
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
