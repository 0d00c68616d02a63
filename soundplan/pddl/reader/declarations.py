"""Typed lists: of types, of objects, of variables."""

import re
from collections.abc import Collection, Sequence
from operator import itemgetter

from soundplan.pddl.formulas import Typed
from soundplan.pddl.reader.dialects import refuse_dialect
from soundplan.pddl.reader.reporter import Reporter, SkippedGroup, recovering
from soundplan.pddl.sexpr import Group, Item
from soundplan.pddl.task import merge_declarations
from soundplan.wording import did_you_mean, quote

_NAME = re.compile(r"\w[\w.+/@-]*")
_VARIABLE = re.compile(r"\?\w[\w.+/@'-]*")
_name = itemgetter(0)


def read_name(report: Reporter, item: Item, parent: Group, wanted: str) -> str:
    name = report.word(item, parent, wanted)
    if not _NAME.fullmatch(name):
        report.fail(f"expected {wanted}, found {quote(name)}{_advice(name)}", parent, name)
    return name


def read_types(report: Reporter, sections: list[Group]) -> tuple[Typed, ...]:
    """Each type with its parents. Naming a type as a parent declares it."""
    declared = [t for s in sections for t in _typed_list(report, s, s[1:], "a type's name", None)]
    parents = merge_declarations(declared)
    for _, types in declared:
        for name in types:
            parents.setdefault(name, ("object",))
    parents.pop("object", None)
    return tuple(Typed(name, types) for name, types in parents.items())


def read_objects(
    report: Reporter, sections: list[Group], types: Collection[str]
) -> tuple[Typed, ...]:
    objects: list[Typed] = []
    for section in sections:
        declared = _typed_list(report, section, section[1:], "an object's name", types)
        for name in _repeated(declared):
            report.warn(f"object {quote(name)} is declared twice", section, name, again=True)
        objects += declared
    if _repeated(objects):
        return tuple(map(Typed._make, merge_declarations(objects).items()))
    return tuple(objects)


def read_variables(
    report: Reporter,
    group: Group,
    items: Sequence[Item],
    types: Collection[str],
    distinct: bool = True,
) -> tuple[Typed, ...]:
    variables = _typed_list(report, group, items, "a variable", types)
    for name in _repeated(variables) if distinct else ():
        report.error(f"variable {name} is declared twice", group, name, again=True)
    return tuple(variables)


def _repeated(declared: list[Typed]) -> list[str]:
    """A name, for each time that it comes again."""
    if len({*map(_name, declared)}) == len(declared):
        return []
    first = {name: place for place, (name, _) in reversed([*enumerate(declared)])}
    return [name for place, (name, _) in enumerate(declared) if place > first[name]]


def _typed_list(
    report: Reporter,
    group: Group,
    items: Sequence[Item],
    wanted: str,
    known: Collection[str] | None,
) -> list[Typed]:
    pattern = _VARIABLE if wanted == "a variable" else _NAME
    declared: list[Typed] = []
    names: list[str] = []
    remaining = iter(items)
    for item in remaining:
        if isinstance(item, Group):
            with recovering:
                refuse_dialect(report, item)
                report.error(f"expected {wanted}, found a '('", item)
        elif item[0] == "-":
            try:
                # Competition files also write "?g -goods".
                types = read_type(report, group, item[1:] or next(remaining, None), known)
            except SkippedGroup:
                types = ("object",)
            declared += [Typed(name, types) for name in names]
            names = []
        else:
            if not pattern.fullmatch(item):
                advice = f"; write ?{item}" if _NAME.fullmatch(item) else _advice(item)
                report.error(f"expected {wanted}, found {quote(item)}{advice}", group, item)
                item = f"?{item}" if _NAME.fullmatch(item) else item.strip(",") or item
            names.append(item)
    return declared + [Typed(name) for name in names]


def read_type(
    report: Reporter, group: Group, item: Item | None, known: Collection[str] | None
) -> tuple[str, ...]:
    if item is None:
        report.fail("a type must follow the last '-'", group)
    report.needs.setdefault(":typing", group)
    if known and item in known:
        return (item,)  # type: ignore[return-value]
    members = [item]
    if isinstance(item, Group):
        if item.head != "either" or len(item) < 2:
            report.fail("expected a type's name or (either TYPE ...)", item)
        group, members = item, item[1:]
    names = tuple(dict.fromkeys(read_name(report, m, group, "a type's name") for m in members))
    for name in names:
        if known is not None and name not in known:
            hint = did_you_mean(name, known) or "; add it to the domain's :types"
            report.doubt(f"type {quote(name)} is not declared{hint}", group, name)
            if not report.source.lenient:
                raise SkippedGroup  # or each use would seem ill-typed, too
    return names


def _advice(word: str) -> str:
    if "\ufffd" in word:
        return "; save the file as UTF-8"
    if "," in word:
        return "; separate names with spaces, not commas"
    if word and word[0] in "\u2010\u2011\u2012\u2013\u2014\u2212":
        return "; write a plain hyphen"
    if word != "".join(word.split()):
        return "; a name cannot hold a space"
    return ""
