"""A problem from Python data, which goes through the same checks as one from text."""

import os
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import replace
from decimal import Decimal
from itertools import chain
from math import isfinite
from numbers import Rational, Real
from typing import Any

from soundplan.pddl import sexpr
from soundplan.pddl.errors import InputError
from soundplan.pddl.formulas import And, Formula, Typed
from soundplan.pddl.numbers import exact
from soundplan.pddl.reader.declarations import read_name, read_objects
from soundplan.pddl.reader.init import Init
from soundplan.pddl.reader.problem import problem_symbols, read_goal, read_metric, read_problem
from soundplan.pddl.reader.reporter import Reporter, recovering
from soundplan.pddl.reader.symbols import Symbols
from soundplan.pddl.reader.texts import checked_domain
from soundplan.pddl.sexpr import Group, Item, made_group
from soundplan.pddl.source import PathLike, Source, read_source
from soundplan.pddl.spelling import object_name
from soundplan.pddl.task import Problem, Task, memoised
from soundplan.pddl.writer import write_problem
from soundplan.wording import quote, shorten

Objects = Mapping[str, str | Sequence[str]] | Iterable[str]
Spellings = Mapping[str, str]
Facts = Iterable[Sequence[str]]
Values = Mapping[Any, Any] | Iterable[tuple[Any, Any]]


def make_task(
    domain: PathLike | Source | Task,
    *,
    objects: Objects,
    facts: Facts,
    values: Values | None = None,
    goal: Facts | str,
    metric: str | None = None,
    name: str = "problem",
    lenient: bool = False,
) -> Task:
    """A new problem of `domain`, which is PDDL text, a path or a task. Raises `InputError`.

    `objects` maps names to types. A fact is a tuple such as ("on", "c", "a"), and `values` maps
    such tuples to numbers. `goal` is facts or PDDL text, and `metric` is text such as
    "minimize (total-cost)". An object is its exact spelling; other names ignore case.
    """
    task = domain if isinstance(domain, Task) else without_problem(domain, lenient)
    lenient = lenient or task.lenient
    report = Reporter(Source("<goal>", goal if isinstance(goal, str) else "", None, lenient))
    with recovering:
        name = _name(report, name, "the problem's name")
    declared, spellings = _objects(report, task, objects, {})
    symbols = problem_symbols(report, task.domain, declared, made_group([]))
    init = _init(symbols, facts, values, spellings)
    problem = init.into(Problem(name, task.domain.name, declared))
    problem = replace(problem, goal=_goal(symbols, goal, spellings))
    symbols.spellings = spellings
    warnings = report.close()
    if metric is not None:
        symbols.report = report = Reporter(Source("<metric>", metric, None, lenient))
        with recovering:
            problem = replace(problem, metric=read_metric(symbols, _section(":metric", report)))
        warnings += report.close()
    inherited = () if isinstance(domain, Task) else task.warnings
    warnings = inherited + warnings
    return replace(task, problem=problem, warnings=warnings, lenient=lenient, spellings=spellings)


def with_init(
    task: Task, facts: Facts, values: Values | None = None, objects: Objects = ()
) -> Task:
    """`task` with other initial facts and values, and any further `objects`, all checked."""
    report = Reporter(Source("<state>", "", None, task.lenient))
    new, spellings = _objects(report, task, objects, task.spellings)
    declared = task.problem.objects + new
    symbols = problem_symbols(report, task.domain, declared, made_group([]))
    init = _init(symbols, facts, values, spellings)
    report.close()
    timed = task.problem.timed_literals
    problem = replace(init.into(task.problem), objects=declared, timed_literals=timed)
    return replace(task, problem=problem, spellings=spellings)


def folded(task: Task) -> Task:
    """`task` as its PDDL reads, for whatever deals in text: every name is in lower case."""
    return _folded(task) if task.spellings else task


@memoised
def _folded(task: Task) -> Task:
    problem = task.problem
    if any(name != spelled for name, spelled in task.spellings.items()):
        source = Source("<problem>", write_problem(problem), None, task.lenient)
        problem = read_problem(Reporter(source), task.domain)
    return replace(task, problem=problem, spellings={})


def without_problem(domain: PathLike | Source, lenient: bool) -> Task:
    return checked_domain(text_or_file(domain).leniently(lenient))


def text_or_file(domain: PathLike | Source) -> Source:
    if isinstance(domain, str) and "(" in domain and not os.path.isfile(domain):
        return Source("<domain>", domain)
    return domain if isinstance(domain, Source) else read_source(domain)


def _objects(
    report: Reporter, task: Task, objects: Objects, known: Spellings
) -> tuple[tuple[Typed, ...], Spellings]:
    """The objects, and `known` with their spellings. One that the domain names is PDDL's."""
    if not isinstance(objects, Mapping):
        objects = dict.fromkeys(_listed(objects, "objects", "names"), "object")
    section, given = made_group([":objects"]), dict(known)
    for key, types in objects.items():
        with recovering:
            name = _name(report, key, "an object's name")
            if given.setdefault(name, key) != key:
                both = f"objects {given[name]!r} and {key!r}"
                report.fail(f"{both} are one name in PDDL, which ignores case", made_group([]))
            several = types if isinstance(types, tuple | list) else [types]
            words = [_name(report, word, "a type's name") for word in several]
            section += [name, "-", words[0] if len(words) == 1 else made_group(["either", *words])]
    for name in (*dict(task.domain.constants), *task.domain.borrowed):
        given.pop(name, None)
    declared = read_objects(report, [section], task.domain.type_names)
    return tuple(Typed(given.get(name, name), types) for name, types in declared), given


def _init(symbols: Symbols, facts: Facts, values: Values | None, spellings: Spellings) -> Init:
    report, init = symbols.report, Init(symbols)
    listed = _listed(facts, "facts", "tuples such as ('on', 'c', 'a')")
    plain = {*map(type, listed)} <= {tuple} and {*map(type, chain.from_iterable(listed))} <= {str}
    if not plain or init.take_facts(listed):
        init = Init(symbols)
        for fact in listed:
            with recovering:
                init.take_fact(_fact(report, fact, spellings))
    try:
        pairs = values.items() if isinstance(values, Mapping) else values or ()
        numbers = [(key, value) for key, value in pairs]
    except (TypeError, ValueError):
        raise InputError("values must map tuples such as ('fuel', 'van') to numbers") from None
    for key, value in sorted(numbers, key=repr) if isinstance(values, Set) else numbers:
        with recovering:
            fluent = _fact(report, (key,) if isinstance(key, str) else key, spellings)
            init.take(made_group(["=", fluent, _value(report, value, fluent, spellings)]))
    return init


def _goal(symbols: Symbols, goal: Facts | str, spellings: Spellings) -> Formula:
    report = symbols.report
    if isinstance(goal, str):
        symbols.spellings = spellings
        return read_goal(symbols, _section(":goal", report))
    atoms = []
    for fact in _listed(goal, "goal", "facts"):
        with recovering:
            atoms.append(symbols.atom(_fact(report, fact, spellings), {}))
    return And(tuple(atoms))


def _section(keyword: str, report: Reporter) -> Group:
    """The reporter's whole text, as the inside of a section."""
    section = sexpr.parse(report.source)
    return made_group([keyword, *section], section.offset)


def _listed(items: Any, argument: str, wanted: str) -> list[Any]:
    if isinstance(items, str | Mapping) or not isinstance(items, Iterable):
        raise InputError(f"{argument} must be a collection of {wanted}, not {shorten(repr(items))}")
    # A set's order changes from run to run, and would change the prompt with it.
    return sorted(items, key=repr) if isinstance(items, Set) else list(items)


def _name(report: Reporter, word: object, wanted: str) -> str:
    if not isinstance(word, str):
        report.fail(f"expected {wanted} as a string, found {shorten(repr(word))}", made_group([]))
    return read_name(report, word.lower(), made_group([]), wanted)


def _fact(report: Reporter, fact: object, spellings: Spellings) -> Group:
    if not isinstance(fact, tuple | list) or not fact or not all(isinstance(w, str) for w in fact):
        wanted = "a tuple of names, such as ('on', 'c', 'a')"
        report.fail(f"expected {wanted}, found {shorten(repr(fact))}", made_group([]))
    return made_group([fact[0].lower(), *(object_name(word, spellings) for word in fact[1:])])


def _value(report: Reporter, value: Any, fluent: Group, spellings: Spellings) -> Item:
    if isinstance(value, str):
        return object_name(value, spellings)
    finite = isinstance(value, Rational) or (isinstance(value, Real | Decimal) and isfinite(value))
    if isinstance(value, bool) or not finite:
        report.fail(f"expected a number, found {quote(str(value))}", fluent)
    number = exact(value if isinstance(value, Rational | Decimal) else float(value))  # type: ignore[arg-type]
    return made_group(["/", str(number.numerator), str(number.denominator)])
