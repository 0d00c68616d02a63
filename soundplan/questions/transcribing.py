"""A prompt that asks for PDDL to the task that it states, in its names and from its words alone."""

import re
from dataclasses import replace
from typing import Any

from soundplan.pddl import InputError, Task
from soundplan.pddl.formulas import And, Atom, Equal, Fact, Fluent
from soundplan.pddl.reader.texts import checked_domain
from soundplan.pddl.source import Source
from soundplan.pddl.task import Problem
from soundplan.pddl.trees import rebuild, walk
from soundplan.prose.reading.definitions import last_definition
from soundplan.prose.reading.readback import listed, read_statement
from soundplan.prose.writing.statement import ACTIONS_OPENING
from soundplan.questions.answers.written import OBJECTS_HEADING
from soundplan.questions.kinds.domain import ACTIONS_HEADING
from soundplan.questions.kinds.problem import AMOUNTS_HEADING, FACTS_HEADING

_VARIABLE = re.compile(r"\?[\w-]+")


def stated_problem(preface: str, statement: str) -> Task:
    """`preface` has the domain's PDDL, and the English for its predicates and functions."""
    task = checked_domain(Source("domain", last_definition(preface, "domain"), None, True))
    facts, amounts = (_entries(preface, heading) for heading in (FACTS_HEADING, AMOUNTS_HEADING))
    read, words = read_statement("", statement, [*facts], _objects(statement))
    sentences = {_VARIABLE.sub("{}", english): english for english in facts | amounts}
    templates = {**words.predicates, **words.functions}

    def declared(fact: Fact) -> Fact:
        if (english := sentences.get(templates[fact[0]])) is None:
            raise InputError(f"a baseline cannot read {templates[fact[0]]!r}")
        pddl = (facts | amounts)[english]
        terms = dict(zip(_VARIABLE.findall(english), fact[1:], strict=True))
        return (_name(pddl), *(terms[variable] for variable in _VARIABLE.findall(pddl)))

    def formula(node: Any) -> Any:
        if not isinstance(node, Atom | Fluent):
            return rebuild(node, formula)
        name, *terms = declared(node.fact)
        return type(node)(name, tuple(terms))

    said, constants = read.problem, dict(task.domain.constants)
    problem = Problem(
        said.name,
        task.domain.name,
        objects=tuple(one for one in read.domain.constants if one.name not in constants),
        facts=tuple(map(declared, said.facts)),
        values=tuple((declared(fluent), value) for fluent, value in said.values),
        goal=formula(said.goal),
        metric=said.metric and said.metric._replace(expression=formula(said.metric.expression)),
    )
    return replace(task, problem=problem, lenient=False)


def stated_domain(preface: str, statement: str) -> Task:
    """`preface` has the generated rules, and the name and the parameters of each action."""
    if ACTIONS_OPENING not in preface:
        raise InputError("a baseline cannot read a description.md; ask under a renaming")
    read, _ = read_statement(preface, statement, names=_objects(statement))
    heads, actions = listed(preface, ACTIONS_HEADING) or (), []
    for action, head in zip(read.domain.actions, heads, strict=True):
        order = _VARIABLE.findall(head.partition("): ")[0])
        parameters = sorted(action.parameters, key=lambda one: order.index(one.name))
        actions.append(replace(action, name=_name(head), parameters=tuple(parameters)))
    bodies = [part for action in actions for part in (action.precondition, action.effect)]
    nodes = walk(And((*bodies, *(rule.body for rule in read.domain.rules))))
    named = {term for node in nodes for term in _terms(node)}
    constants = tuple(one for one in read.domain.constants if one.name in named)
    objects = tuple(one for one in read.domain.constants if one.name not in named)
    return Task(
        replace(read.domain, constants=constants, actions=tuple(actions)),
        replace(read.problem, objects=objects),
    )


def _entries(text: str, heading: str) -> dict[str, str]:
    """A glossary, from the English to the PDDL."""
    return {
        english: pddl
        for pddl, english in (line.split(": ", 1) for line in listed(text, heading) or ())
    }


def _objects(statement: str) -> dict[str, str]:
    return _entries(statement, OBJECTS_HEADING)


def _name(signature: str) -> str:
    return re.split(r"[\s)]", signature.removeprefix("("))[0]


def _terms(node: object) -> tuple[str, ...]:
    if isinstance(node, Equal):
        return node.left, node.right
    return node.terms if isinstance(node, Atom | Fluent) else ()
