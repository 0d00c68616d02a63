"""A model's reply to the steps of a tool plan."""

import json
import math
import re
from functools import cache
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedInput, UnexpectedToken

from soundplan.execution.tools.calls import Call, ToolPlan, UnreadableCall
from soundplan.execution.tools.references import PLACEHOLDER, REFERENCE, placeholders
from soundplan.execution.tools.tool import NAME
from soundplan.pddl.source import plain_lines
from soundplan.prose.reading.reasoning import without_reasoning
from soundplan.wording import quote

MOST_CHARACTERS = 2**20
MOST_IN_A_STEP = 2**15

_GRAMMAR = rf"""
start: PLACEHOLDER "=" NAME (text | arguments) [after] [expectation [after]]
text: "[" (WORDS | nested)* "]"
nested: "[" (WORDS | nested)* "]"
arguments: "(" (argument ("," argument)* ","?)? ")"
argument: value | NAME "=" value
expectation: "expect" (QUALITY | COMPARISON value)
after: "after" PLACEHOLDER (("," | "and") PLACEHOLDER)*
?value: STRING | NUMBER | CONSTANT | REFERENCE
    | "[" (value ("," value)*)? "]" -> array
    | "{{" (STRING ":" value ("," STRING ":" value)*)? "}}" -> object

PLACEHOLDER: /{PLACEHOLDER.pattern}/
REFERENCE: /{REFERENCE.pattern}/
NAME: /{NAME}/
WORDS.2: /[^\[\]]+/
QUALITY: "number" | "nonempty"
COMPARISON: "contains" | /[<>]=?|[=!]=/
CONSTANT.2: /(true|false|null|True|False|None)(?![\w.-])/
STRING: /"([^"\\]|\\.)*"|'([^'\\]|\\.)*'/
NUMBER: /-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?/
%ignore /\s+/
"""
_DEFINITION = re.compile(rf"{PLACEHOLDER.pattern}\s*=(?!=)")
_STEP_LIKE = re.compile(r"^[\W\d]*#\s*E\s*\d|^\W*E\d+\s*[=:]|\w[\[(]", re.IGNORECASE)
_REMARK = re.compile(r"[\W\d]*(plan|thought)\s*+\d*+[^\w:]*+:", re.IGNORECASE)
_IN_A_STEP = re.compile(rf"{_DEFINITION.pattern}.*[\])]")
# Lone surrogates, which no reply holds, stand in for the characters that open a tag.
_MASKED = str.maketrans("<[\u25c1", "\ud800\ud801\ud802")
_UNMASKED = {mask: character for character, mask in _MASKED.items()}
_FORM = "write #E1 = tool[text] or #E1 = tool(name=value), one step to a line"


def read_tool_plan(text: str) -> ToolPlan:
    """Remarks are passed over, but no line that looks like a step is."""
    if len(text) > MOST_CHARACTERS:
        return (UnreadableCall("", f"the plan is longer than {MOST_CHARACTERS:,} characters"),)
    steps: list[Call | UnreadableCall] = []
    for line in map(str.strip, _visible(plain_lines(text)).split("\n")):
        definition = _DEFINITION.search(line)
        lead = line[: definition.start()] if definition else line
        if _STEP_LIKE.search(lead) and not _REMARK.match(lead):
            steps.append(UnreadableCall(line, f"cannot read {quote(line)}; {_FORM}"))
        elif definition:
            marks = len(lead) - len(lead.rstrip("`*"))  # Markdown around the step
            steps.append(_read_step(line[len(lead) :].rstrip("`*" if marks else "")))
    return tuple(steps)


def _visible(text: str) -> str:
    """Without hidden reasoning. A tag inside the arguments of a step is their text."""
    return without_reasoning(_IN_A_STEP.sub(_masked, text)).translate(_UNMASKED)


def _masked(step: re.Match[str]) -> str:
    return step[0].translate(_MASKED)


def _read_step(line: str) -> Call | UnreadableCall:
    if len(line) > MOST_IN_A_STEP:
        return UnreadableCall(line, f"the step is longer than {MOST_IN_A_STEP:,} characters")
    try:
        parts: Any = _parser().parse(line)
        call = Call(line, *parts)
        call.needs  # noqa: B018 - it refuses arguments that are nested too deeply
    except UnexpectedInput as error:
        ended = isinstance(error, UnexpectedToken) and error.token.type == "$END"
        place = "it ends too soon" if ended else f"at {quote(line[error.column - 1 :])}"
        return UnreadableCall(line, f"cannot read {quote(line)}: {place}; {_FORM}")
    except ValueError as error:
        return UnreadableCall(line, f"cannot read {quote(line)}: {error}")
    return call


class _Parts(Transformer[Token, Any]):
    def start(self, parts: list[Any]) -> tuple[Any, ...]:
        name, tool, arguments, first, expectation, last = parts
        return name.upper(), str(tool), *arguments, expectation, (*(first or ()), *(last or ()))

    def after(self, parts: list[str]) -> list[str]:
        return [part.upper() for part in parts]

    def text(self, parts: list[str]) -> tuple[Any, ...]:
        text = "".join(parts).strip()
        return re.sub(r'\A"([^"\\]*)"\Z', r"\1", text), (), ()

    def nested(self, parts: list[str]) -> str:
        return f"[{''.join(parts)}]"

    def arguments(self, parts: list[list[Any]]) -> tuple[Any, ...]:
        if parts != sorted(parts, key=len):
            raise ValueError("an argument without a name follows a named one")
        named = tuple((str(part[0]), part[1]) for part in parts if len(part) == 2)
        return None, tuple(part[0] for part in parts if len(part) == 1), named

    def expectation(self, parts: list[Any]) -> tuple[str, Any]:
        return str(parts[0]), parts[1] if len(parts) > 1 else None

    def object(self, parts: list[Any]) -> dict[str, Any]:
        found = dict(zip(parts[::2], parts[1::2], strict=True))
        if 2 * len(found) < len(parts):
            raise ValueError("an object has the same key twice")
        if next(placeholders(list(found)), None):
            raise ValueError("a placeholder cannot be part of a key")
        return found

    def STRING(self, token: Token) -> Any:
        quotes = {'"': '\\"', "\\'": "'"}  # so that Python's single quotes read as JSON's
        body = re.sub(r'\\.|"', lambda found: quotes.get(found[0], found[0]), token[1:-1])
        return json.loads(f'"{body}"', strict=False)

    def NUMBER(self, token: Token) -> Any:
        if math.isinf(float(token)):
            raise ValueError("a number is too large")
        return json.loads(token)

    def CONSTANT(self, token: Token) -> bool | None:
        return {"true": True, "false": False}.get(token.lower())

    def PLACEHOLDER(self, token: Token) -> str:
        return str(token)

    def array(self, parts: list[Any]) -> list[Any]:
        return parts

    argument = array
    REFERENCE = PLACEHOLDER


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", transformer=_Parts())
