"""Exact numbers, in and out of text. Whole ones are `int`, which is much the faster."""

import re
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import Any, cast

from soundplan.pddl import limits
from soundplan.pddl.errors import LimitError

Number = int | Fraction

UNSIGNED = r"(?:[0-9]++(?:\.[0-9]*+)?|\.[0-9]++)(?:e[-+]?[0-9]++)?"
_NUMBER = re.compile(rf"[-+]?{UNSIGNED}")
_CEILING = 10**limits.NUMBER_DIGITS
_FINEST = 10**limits.DENOMINATOR_DIGITS
_TOO_LONG = f"past the number size limit of {limits.NUMBER_DIGITS:,} digits"


def read_number(word: str) -> Number | None:
    """The number that `word` spells, if it spells one."""
    if word.isdigit() and word.isascii() and len(word) <= limits.NUMBER_DIGITS:
        return int(word)
    if not _NUMBER.fullmatch(word):
        return None
    digits, _, exponent = word.partition("e")
    if len(exponent) > 6 or len(digits) + abs(int(exponent or 0)) > limits.NUMBER_DIGITS:
        raise LimitError(f"a number is {_TOO_LONG}")
    whole, _, decimals = digits.partition(".")
    places = len(decimals) - int(exponent or 0)
    numerator = int(whole + decimals)
    return int(numerator * 10**-places) if places <= 0 else checked(Fraction(numerator, 10**places))


def checked(number: Number, inexact: Callable[[Number], Any] | None = None) -> Number:
    """`number`, as an `int` if it is whole. Repeated products could otherwise fill the memory.

    `inexact` gives the stand-in for a fraction that is too long, which is refused without it.
    """
    try:
        numerator, denominator = number.as_integer_ratio()
    except AttributeError:  # an inexact number or a curve, whose size is fixed
        return number
    if not -_CEILING < numerator < _CEILING or denominator > _CEILING:
        if abs(numerator) >= _CEILING * denominator:
            raise LimitError(f"a computed value is {_TOO_LONG}")
        if denominator > _FINEST:
            if inexact:
                return cast(Number, inexact(number))
            digits = f"{limits.DENOMINATOR_DIGITS:,} digits in a denominator"
            raise LimitError(f"a computed value is past the number size limit of {digits}")
    return numerator if denominator == 1 else number


def quotient(dividend: Any, divisor: Any) -> Any:
    """Division that stays exact for two whole numbers."""
    if type(dividend) is int is type(divisor):
        return Fraction(dividend, divisor)
    return dividend / divisor


def exact(number: Number | float | Decimal) -> Number:
    """A caller's number. A float means the decimal that it prints as: 0.1 is one tenth."""
    return checked(Fraction(str(number) if isinstance(number, float) else number))


def write_number(number: Number) -> str:
    """Exact PDDL: a decimal, or a quotient where no decimal is exact."""
    numerator, denominator = number.as_integer_ratio()
    if denominator == 1:
        return str(numerator)
    places = denominator.bit_length()
    scaled, rest = divmod(abs(numerator) * 10**places, denominator)
    if rest:  # Decimal, because Python refuses to write an int of more than 4,300 digits
        return f"(/ {Decimal(numerator)} {Decimal(denominator)})"
    whole, decimals = divmod(scaled, 10**places)
    tail = str(Decimal(decimals)).zfill(places).rstrip("0")
    return f"{'-' if numerator < 0 else ''}{whole}.{tail}"


def approximate(number: Number) -> int | float:
    """The nearest number that JSON can hold."""
    return round(number) if number.denominator == 1 or not -1e15 < number < 1e15 else float(number)
