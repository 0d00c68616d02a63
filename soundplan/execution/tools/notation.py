"""A model's reply to the steps of a tool plan.

What is read here will act. A line that is neither a step nor a comment may make a step conditional
or take it back, so it is a flaw and is never passed over.
"""

import json
import math
import re
from functools import cache
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedInput, UnexpectedToken

from soundplan.execution.tools.calls import Call, ToolPlan, UnreadableCall
from soundplan.execution.tools.references import PLACEHOLDER, REFERENCE, from_json, placeholders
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
_STEP_LIKE = re.compile(r"#\s*E\s*\d+\s*[=:]|^\W*E\d+\s*[=:]|\w[\[(]", re.IGNORECASE)
# `# E1 = ...` and `#check = ...` may be meant to run.
_COMMENT = re.compile(rf"//|#(?!\s*[Ee]\s*\d|[\w-]++\s*+[=:]\s*+{NAME}[\[(])")
_CONDITION = re.compile(
    r"\W*+(?:plan\W++)?(?:only\s++)?(?:if|elif|else|otherwise|unless)\b", re.IGNORECASE
)
_TITLE = re.compile(r"[*_]*plan[*_]*:", re.IGNORECASE)
_MARKDOWN = re.compile(r"(?:(?:[-*+]|[0-9]+[.)])\s+)?([`*]*)")
_FENCE = re.compile(r"(```+|~~~+)\s*[\w-]*")
_IN_A_STEP = re.compile(rf"{_DEFINITION.pattern}.*[\])]")
# Lone surrogates, which no reply holds, stand in for the characters that open a tag.
_MASKED = str.maketrans("<[\u25c1", "\ud800\ud801\ud802")
_UNMASKED = {mask: character for character, mask in _MASKED.items()}
_FORM = "write #E1 = tool[text] or #E1 = tool(name=value), one step to a line"


def read_tool_plan(text: str) -> ToolPlan:
    """The steps of the reply's one fenced block or, if it has none, of the whole reply."""
    if len(text) > MOST_CHARACTERS:
        return (UnreadableCall("", f"the plan is longer than {MOST_CHARACTERS:,} characters"),)
    lines = [*filter(None, map(str.strip, _visible(plain_lines(text)).split("\n")))]
    if fences := [number for number, line in enumerate(lines) if _FENCE.fullmatch(line)]:
        if fault := _fault_of_block(lines, fences):
            return (UnreadableCall("", f"{fault}; end the reply with one block of all the steps"),)
        lines = lines[fences[0] + 1 : -1]
    steps = [line for line in lines if not _COMMENT.match(line)]
    if steps and _TITLE.match(steps[0]) and not _DEFINITION.search(steps[0]):
        del steps[0]
    if not any(map(_STEP_LIKE.search, steps)):
        return ()
    read = {*steps}
    conditions = (line for line in lines if line not in read and _CONDITION.match(line))
    return (*map(_read_line, steps), *map(_unheeded, conditions))


def _unheeded(condition: str) -> UnreadableCall:
    advice = "use expect to stop the steps that follow, or leave it out"
    return UnreadableCall("", f"{quote(condition)} sets a condition, but every step runs: {advice}")


def _fault_of_block(lines: list[str], fences: list[int]) -> str:
    if len(fences) != 2:
        return "the block is not closed" if len(fences) == 1 else "there are several blocks"
    if after := lines[fences[1] + 1 :]:
        return f"{quote(after[0])} follows the block"
    outside = (line for line in lines[: fences[0]] if _DEFINITION.search(line))
    return next((f"{quote(line)} is outside the block" for line in outside), "")


def _read_line(line: str) -> Call | UnreadableCall:
    lead = _MARKDOWN.match(line)
    if lead and _DEFINITION.match(line, lead.end()):
        return _read_step(line[lead.end() :].rstrip("`*" if lead[1] else ""))
    reason = f"{quote(line)} is neither a step nor a comment. A plan has no conditions or drafts"
    return UnreadableCall(line, f"{reason}: {_FORM}")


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
        return from_json(token)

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
