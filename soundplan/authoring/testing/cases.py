"""A file of cases, read without a domain, so that every fault found here is the file's own."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NoReturn

import yaml

from soundplan.pddl import sexpr
from soundplan.pddl.errors import InputError
from soundplan.pddl.plans import Plan, Step, Unreadable, read_plan
from soundplan.pddl.reader.layout import defines
from soundplan.pddl.source import PathLike, Source, read_source, read_text, too_large
from soundplan.wording import did_you_mean, quote

VERSION = 1
_MOST_BYTES = 2**20
_KEYS = ("name", "problem", "plan", "expect", "never")
_OF_PLANS = ("valid", "invalid", "allowed", "refused")
_OF_PROBLEMS = ("solvable", "unsolvable")

Finder = Callable[[str], Source]


@dataclass(frozen=True, slots=True)
class Case:
    """`expect` is "never" for a case with a `formula`."""

    name: str
    problem: Source
    expect: str
    plan: Plan = ()
    formula: str = ""
    line: int = 1


def read_cases(path: PathLike) -> tuple[Case, ...]:
    """The cases of a YAML file, with the problems that it names. Raises `InputError`."""
    text, folder = read_text(path, _MOST_BYTES), os.path.dirname(path)
    return parse_cases(text, os.fspath(path), lambda name: read_source(os.path.join(folder, name)))


def parse_cases(text: str, name: str = "<cases>", find: Finder | None = None) -> tuple[Case, ...]:
    """`find` gives a problem by its name. Without it, each problem must be written out."""
    if len(text) > _MOST_BYTES:
        raise too_large(name, _MOST_BYTES)
    source = Source(name, text.replace("\xa0", " "))  # as text that is pasted from a page has
    try:  # as strings alone, since YAML would take the name `on` for true
        root = yaml.compose(source.text, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        offset = error.problem_mark.index if error.problem_mark else 0
        raise InputError(source.diagnostic(offset, f"not YAML: {error.problem}")) from None
    except yaml.reader.ReaderError as error:
        raise InputError(source.diagnostic(error.position, f"not YAML: {error.reason}")) from None
    except RecursionError:
        raise InputError.at(name, "has nesting too deep to read") from None
    if root is None:
        raise InputError.at(name, "the file has no cases")
    return _Reader(source, find).cases(root)


class _Reader:
    def __init__(self, source: Source, find: Finder | None) -> None:
        self._source = source
        # Many cases may name one file, or one anchor.
        self._problem, self._plan = cache(self._read_problem), cache(self._read_plan)
        self._find = cache(lambda name: _checked(find(name))) if find else None

    def cases(self, root: yaml.Node) -> tuple[Case, ...]:
        if isinstance(root, yaml.MappingNode):
            given = {key.value: value for key, value in root.value if isinstance(key.value, str)}
            if "version" in given and self._text(given["version"], "version") != str(VERSION):
                self._fail(given["version"], f"only version {VERSION} of the format can be read")
            if given.keys() & {*_KEYS} and "cases" not in given:
                self._fail(root, "expected a list of cases; put '- ' before each")
            root = self._fields(root, ("version", "cases"), ("cases",), "the file")["cases"]
        if not isinstance(root, yaml.SequenceNode) or not root.value:
            self._fail(root, "expected a list of one or more cases")
        found: dict[str, Case] = {}
        for node in root.value:
            case = self._case(node)
            if (first := found.setdefault(case.name, case)) is not case:
                self._fail(node, f"the case on line {first.line} is also named {quote(case.name)}")
        return tuple(found.values())

    def _case(self, node: yaml.Node) -> Case:
        fields = self._fields(node, _KEYS, ("name", "problem"), "a case")
        name, line = " ".join(self._text(fields["name"], "name").split()), node.start_mark.line + 1
        problem = self._problem(fields["problem"])
        if "never" in fields:
            for key in sorted(fields.keys() & {"plan", "expect"}):
                self._fail(fields[key], f"a case with 'never' takes no {quote(key)}")
            return Case(name, problem, "never", (), self._formula(fields["never"]), line)
        if "expect" not in fields:
            self._fail(node, "a case needs 'expect' or 'never'")
        expect = self._text(fields["expect"], "expect").lower()
        way, known = ("with", _OF_PLANS) if "plan" in fields else ("without", _OF_PROBLEMS)
        if expect not in known:
            wanted = f"{way} a plan, 'expect' is {', '.join(known[:-1])} or {known[-1]}"
            self._fail(fields["expect"], f"{wanted}, not {quote(expect)}")
        plan = self._plan(fields["plan"]) if "plan" in fields else ()
        if expect in ("allowed", "refused") and not plan:
            self._fail(fields["plan"], f"there is no step to be {expect}")
        times = [step.time for step in plan if isinstance(step, Step) and step.time is not None]
        if expect == "refused" and times and times[-1] < max(times):
            self._fail(fields["plan"], "the step to be refused is the last, so none may be later")
        return Case(name, problem, expect, plan, "", line)

    def _read_problem(self, node: yaml.Node) -> Source:
        text = self._text(node, "problem")
        try:
            if text.lstrip()[0] in "(;":
                return _checked(Source("<problem>", text))
            if self._find:
                return self._find(text)
        except InputError as error:
            self._fail(node, str(error))
        self._fail(node, "no file can be read here; write the problem's PDDL in place of its path")

    def _read_plan(self, node: yaml.Node) -> Plan:
        steps: list[Step | Unreadable] = []
        for item in node.value if isinstance(node, yaml.SequenceNode) else [node]:
            if not isinstance(item, yaml.ScalarNode):
                self._fail(item, "expected a step; one that starts with a time needs quotes")
            if not (read := read_plan(item.value)):
                self._fail(item, "expected a step; a plan of no steps is written []")
            for step in read:
                if isinstance(step, Unreadable):
                    self._fail(item, f"expected a step such as (move a b), not {quote(step.text)}")
            steps += read
        return tuple(steps)

    def _formula(self, node: yaml.Node) -> str:
        text = self._text(node, "never")
        try:
            items = sexpr.parse(Source("<never>", text))
        except InputError as error:
            self._fail(node, error.diagnostics[0].message)
        if len(items) != 1 or isinstance(items[0], str):
            self._fail(node, "expected one PDDL formula, such as (and (open) (locked))")
        return text

    def _fields(
        self, node: yaml.Node, known: Sequence[str], needed: Sequence[str], owner: str
    ) -> dict[str, yaml.Node]:
        if not isinstance(node, yaml.MappingNode):
            self._fail(node, f"expected {owner}, with the keys {', '.join(known)}")
        fields: dict[str, yaml.Node] = {}
        for key, value in node.value:
            name = self._text(key, "key")
            if name not in known:
                hint = did_you_mean(name, known) or f"; its keys are {', '.join(known)}"
                self._fail(key, f"{owner} has no key {quote(name)}{hint}")
            if name in fields:
                self._fail(key, f"{owner} has {quote(name)} twice")
            fields[name] = value
        for name in needed:
            if name not in fields:
                self._fail(node, f"{owner} needs {quote(name)}")
        return fields

    def _text(self, node: yaml.Node, key: str) -> str:
        if not isinstance(node, yaml.ScalarNode) or not node.value.strip():
            self._fail(node, f"expected text for {quote(key)}")
        return str(node.value)

    def _fail(self, node: yaml.Node, message: str) -> NoReturn:
        raise InputError(self._source.diagnostic(node.start_mark.index, message)) from None


def _checked(problem: Source) -> Source:
    sexpr.parse(problem)
    if not defines(problem, "problem"):
        raise InputError.at(problem.name, "expected (define (problem NAME) ...)")
    return problem
