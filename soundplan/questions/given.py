"""What a question shows besides its task, and the fields of a record that hold it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from soundplan.mystery.renaming import Renaming
from soundplan.pddl import InputError, Task
from soundplan.pddl.formulas import Atom, Not
from soundplan.pddl.plans import Plan, Step, read_plan
from soundplan.pddl.writer import write_formula
from soundplan.prose.reading.answers import plan_lines
from soundplan.prose.reading.items import Literal, atom_of, is_well_formed, literal_in
from soundplan.wording import quote

GIVEN_FIELDS = ("given", "change", "predicates", "about", "among")

Steps = tuple[Step, ...]


@dataclass(frozen=True, slots=True)
class Given:
    """A part is None where the question does not show it."""

    steps: Plan | None = None
    change: tuple[Literal, ...] | None = None  # facts that become true or false by themselves
    predicates: tuple[str, ...] | None = None  # the only ones that the answer may use
    about: str | None = None  # an object that the answer must name
    among: tuple[Atom, ...] | None = None  # the facts that the answer chooses from

    def to_json(self) -> dict[str, list[str]]:
        parts = {
            "given": None if self.steps is None else plan_lines(self.steps),
            "change": None if self.change is None else [*map(write_formula, self.change)],
            "predicates": None if self.predicates is None else list(self.predicates),
            "about": None if self.about is None else [self.about],
            "among": None if self.among is None else [*map(write_formula, self.among)],
        }
        return {field: part for field, part in parts.items() if part is not None}

    @classmethod
    def from_json(cls, record: Mapping[str, Any]) -> Self:
        """From a record's `GIVEN_FIELDS`. Others are passed over."""
        steps, change, predicates, about, among = (_lines(record, name) for name in GIVEN_FIELDS)
        if len(about or ()) > 1:
            raise InputError("'about' must name one object")
        return cls(
            None if steps is None else read_plan(steps),
            None if change is None else tuple(map(_literal, change)),
            None if predicates is None else tuple(name.lower() for name in predicates),
            about[0].lower() if about else None,
            tuple(map(_atom, among)) if among else None,
        )

    def check(self, task: Task) -> None:
        """Steps are left to the kind of question, since some kinds show faulty ones."""
        for field, literals in (("change", self.change), ("among", self.among)):
            for literal in literals or ():
                atom = atom_of(literal)
                if not is_well_formed(task, atom) or atom.predicate in task.domain.derived:
                    text = quote(write_formula(literal))
                    raise InputError(f"'{field}' has {text}, which is no basic fact of this task")
        if self.among and (self.predicates or self.about):
            raise InputError("'among' lists the facts that count: drop 'predicates' and 'about'")
        for name in sorted({*(self.predicates or ())} - dict(task.domain.predicates).keys()):
            raise InputError(f"'predicates' has {quote(name)}, which the domain does not declare")
        if self.about is not None and self.about not in task.objects:
            raise InputError(f"'about' is {quote(self.about)}, which is no object of this task")

    def renamed(self, renaming: Renaming) -> Self:
        names = renaming.names["predicates"]
        return type(self)(
            self.steps and renaming.plan(self.steps),
            self.change and tuple(renamed_literal(literal, renaming) for literal in self.change),
            self.predicates and tuple(names[name] for name in self.predicates),
            self.about and renaming.names["objects"][self.about],
            self.among and tuple(map(renaming.atom, self.among)),
        )


def renamed_literal(literal: Literal, renaming: Renaming) -> Literal:
    atom = renaming.atom(atom_of(literal))
    return atom if isinstance(literal, Atom) else Not(atom)


def _lines(record: Mapping[str, Any], field: str) -> list[str] | None:
    match record.get(field):
        case None:
            return None
        case str(text):
            return [line.strip() for line in text.splitlines() if line.strip()]
        case [*items] if all(isinstance(item, str) for item in items):
            return items
    raise InputError(f"{quote(field)} must be a list of strings, or text with one to a line")


def _atom(text: str) -> Atom:
    if isinstance(atom := literal_in(text.lower()), Atom):
        return atom
    raise InputError(f"'among' has {quote(text)}; write (predicate object ...)")


def _literal(text: str) -> Literal:
    if literal := literal_in(text.lower()):
        return literal
    raise InputError(f"'change' has {quote(text)}; write (atom) or (not (atom))")
