"""A state as a list of the entries of an `:init`."""

import re
from collections.abc import Iterable

from soundplan.pddl import InputError
from soundplan.pddl.formulas import Fact
from soundplan.pddl.numbers import Number, quotient, read_number
from soundplan.pddl.writer import write_fact
from soundplan.semantics.flaws import show_number
from soundplan.verifier import State
from soundplan.wording import quote

_ATOM = r"\(([^()]++)\)"
_VALUE = re.compile(rf"\(\s*+=\s*+{_ATOM}\s*+([^()\s/]++)(?:/([0-9]++))?\s*+\)")


def write_values(values: Iterable[tuple[Fact, Number]]) -> list[str]:
    return [f"(= {write_fact(fluent)} {show_number(value)})" for fluent, value in sorted(values)]


def read_state(entries: Iterable[str]) -> State:
    """Only the form is looked at here. The verifier checks the names."""
    facts, values = set[Fact](), set[tuple[Fact, Number]]()
    for entry in entries:
        text = entry.strip().lower()
        if (match := _VALUE.fullmatch(text)) and (value := _number(*match.group(2, 3))) is not None:
            values.add((tuple(match[1].split()), value))
        elif match := re.fullmatch(_ATOM, text):
            facts.add(tuple(match[1].split()))
        else:
            raise InputError(f"in the state, {quote(entry)} is not like (on a b) or (= (fuel t) 3)")
    return State(frozenset(facts), frozenset(values))


def _number(dividend: str, divisor: str | None) -> Number | None:
    above, below = read_number(dividend), read_number(divisor or "1")
    return quotient(above, below) if above is not None and below else None
