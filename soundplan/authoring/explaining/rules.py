"""A domain's schemas in English, one condition or effect to a line."""

from collections.abc import Iterable, Iterator, Sequence

from soundplan.pddl.formulas import (
    TOTAL_COST,
    And,
    Atom,
    Exists,
    Fact,
    Forall,
    Formula,
    Imply,
    Not,
    Or,
    Timed,
    Typed,
    When,
)
from soundplan.pddl.plans import Step
from soundplan.pddl.task import Action, Domain, Signature, Task
from soundplan.pddl.trees import conjuncts, effect_leaves
from soundplan.prose.writing.clauses import MOMENTS, clause, is_lasting, series
from soundplan.prose.writing.phrasing import Phrasing
from soundplan.prose.writing.statement import RULES_HEADING, paragraphs

_PREFACE = (
    "A word that begins with ? stands for any object, and two such words may stand for the same "
    "one. A step needs only what is listed, and changes only what is listed. If it would make one "
    "fact both true and false, the fact becomes true."
)
_NUMBERS = (
    "The effects of a step happen at once, so each reads the numbers as they were before the step. "
    "A step cannot be taken if it needs a number that has been given no value."
)
_KINDS = {
    "Action": "It can be taken",
    "Process": "It runs by itself",
    "Event": "It happens by itself",
}


def describe_rules(task: Task, phrasing: Phrasing) -> str:
    domain, outline = task.domain, _Outline(phrasing)
    subtypes = [
        f"- every {name} is also {_a(parent)}"
        for name, parents in domain.types
        for parent in parents
        if parent != "object"
    ]
    schemas = zip(_KINDS, (domain.actions, domain.processes, domain.events), strict=True)
    rules = [
        line
        for name, parameters, body in domain.rules
        for line in _under(
            f"{phrasing.fact((name, *dict(parameters)))}{_where(parameters)}, if",
            outline.conditions(body),
        )
    ]
    return paragraphs(
        f"The domain {domain.name}",
        _PREFACE,
        _NUMBERS if any(name != TOTAL_COST.function for name, _ in domain.functions) else "",
        section("Kinds of object:", subtypes),
        *(outline.schema(kind, schema) for kind, some in schemas for schema in some),
        section(RULES_HEADING, rules),
        section("Every plan must keep these constraints:", outline.conditions(domain.constraints)),
        *_lasting(domain, phrasing),
    )


def section(title: str, lines: Iterable[str]) -> str:
    """Nothing, if there are no lines."""
    return f"{title}\n{body}" if (body := "\n".join(lines)) else ""


def general_fact(predicate: Signature) -> Fact:
    """A declaration may repeat a variable, as (in ?obj ?obj) does, and mean no equality by it."""
    variables = [variable for variable, _ in predicate.parameters]
    if len(set(variables)) < len(variables):
        variables = [f"{variable}{number}" for number, variable in enumerate(variables, 1)]
    return (predicate.name, *variables)


class _Outline:
    """Indentation shows the reach of each nested part."""

    def __init__(self, phrasing: Phrasing) -> None:
        self._phrasing = phrasing

    def schema(self, kind: str, action: Action) -> str:
        title = f"{kind} {action.name}"
        if action.name in self._phrasing.actions:
            said = self._phrasing.step(Step(action.name, tuple(dict(action.parameters))))
            title += f": {said}{_where(action.parameters)}"
        elif action.parameters:
            title += f", for any {_names(action.parameters)}"
        needs, effects = self.conditions(action.precondition), self.effects(action.effect)
        if action.locals:
            needs = [
                *_under(f"there is just one choice of {_names(action.locals)} for which", needs)
            ]
        lines = [
            *_block("How long it takes:", self.conditions(action.duration or And())),
            *(_block(f"{_KINDS[kind]} if:", needs) or [f"{_KINDS[kind]} at any time."]),
            *(_block("Its effects:", effects) or ["It changes nothing."]),
        ]
        return section(title, (f"  {line}" for line in lines))

    def conditions(self, formula: Formula) -> list[str]:
        return [line for part in conjuncts(formula) for line in self._condition(part)]

    def effects(self, formula: Formula) -> list[str]:
        parts = sorted(conjuncts(formula), key=lambda part: not isinstance(part, Not))
        return [line for part in parts for line in self._effect(part)]

    def _condition(self, part: Formula) -> Iterator[str]:
        match part:
            case And(parts) if parts:
                yield from _under("all of these", self.conditions(part))
            case Or(parts) if parts:
                options = [line for option in parts for line in self._condition(option)]
                yield from _under("at least one of these", options)
            case Not(And() | Or() | Imply() | Forall() | Exists() as body):
                yield from _under("this is false", [*self._condition(body)])
            case Imply(premise, body):
                yield from self._if("if", premise, self.conditions(body))
            case Forall(variables, body):
                yield from _under(f"for every {_names(variables)}", self.conditions(body))
            case Exists(variables, body):
                yield from _under(f"for some {_names(variables)}", self.conditions(body))
            case Timed(moment, body):
                yield from _under(MOMENTS[moment], self.conditions(body))
            case _:
                yield f"- {clause(part, self._phrasing)}"

    def _effect(self, part: Formula) -> Iterator[str]:
        match part:
            case Atom():
                yield f"- now {clause(part, self._phrasing)}"
            case Not(body):
                yield f"- no longer true: {clause(body, self._phrasing)}"
            case Forall(variables, body):
                yield from _under(f"for every {_names(variables)}", self.effects(body))
            case Timed(moment, body):
                yield from _under(MOMENTS[moment], self.effects(body))
            case When(condition, body) if not is_lasting(part):
                yield from self._if("if beforehand", condition, self.effects(body))
            case _:
                yield f"- {clause(part, self._phrasing)}"

    def _if(self, opening: str, condition: Formula, then: list[str]) -> Iterator[str]:
        premises = self.conditions(condition) or ["- true"]
        if premises[1:]:
            yield from (f"- {opening}:", *_indented(premises), "  then:", *_indented(then))
        else:
            yield from _under(f"{opening} {premises[0][2:]}, then", then)


def _under(title: str, lines: list[str]) -> Iterator[str]:
    """One line goes beside its title, and more go below it."""
    if lines[1:]:
        yield from (f"- {title}:", *_indented(lines))
    else:
        yield f"- {title}: {lines[0][2:] if lines else 'true'}"


def _indented(lines: list[str]) -> list[str]:
    return [f"  {line}" for line in lines]


def _block(title: str, lines: list[str]) -> list[str]:
    return [title, *lines] if lines else []


def _names(variables: Sequence[Typed]) -> str:
    """A bare name would seem to share the kind of the one before it."""
    is_typed = any(types != ("object",) for _, types in variables)
    return series([f"{' or '.join(t)} {n}" if is_typed else n for n, t in variables])


def _where(parameters: Iterable[Typed]) -> str:
    kinds = [
        f"{n} is {' or '.join(map(_a, types))}" for n, types in parameters if types != ("object",)
    ]
    return f", where {series(kinds)}" if kinds else ""


def _a(noun: str) -> str:
    return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"


def _lasting(domain: Domain, phrasing: Phrasing) -> Iterator[str]:
    """A forgotten effect shows here, as a fact that can change in one way only, or in none."""
    leaves = [leaf for schema in domain.schemas for leaf in effect_leaves(schema.effect)]
    added = {leaf.predicate for leaf in leaves if isinstance(leaf, Atom)}
    bodies = [leaf.body for leaf in leaves if isinstance(leaf, Not)]
    deleted = {body.predicate for body in bodies if isinstance(body, Atom)}
    headings = {
        "No step changes these facts:": domain.static,
        "No step makes these facts false, once they are true:": added - deleted,
        "No step makes these facts true, once they are false:": deleted - added,
    }
    for heading, names in headings.items():
        facts = [general_fact(one) for one in domain.predicates if one.name in names]
        yield section(heading, (f"- {phrasing.fact(fact)}" for fact in facts))
