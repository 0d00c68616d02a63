"""JSON Schemas for structured answers, in the subset that the strict modes of OpenAI and Claude,
Gemini, llama.cpp and vLLM all accept.

That subset has no tuples, so arguments go by name, which lets each have a type of its own. It has
no `maxItems`, and only strings in an enum.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from soundplan.pddl import Step, Task
from soundplan.pddl.task import Action
from soundplan.prose import Phrasing

Schema = dict[str, Any]

TOOL = "submit_plan"

# The limits of OpenAI's strict mode. An enum of over 250 values has a tighter one on its length.
_MOST_VALUES, _MOST_IN_ONE, _MOST_CHARACTERS = 1000, 250, 120_000
_MOST_PROPERTIES = 5000


def plan_schema(task: Task, phrasing: Phrasing | None = None) -> Schema:
    """The JSON Schema of `{"plan": [{"action": ..., "arguments": {...}}]}` for `task`.

    It admits the task's actions, each with objects of its parameters' types; a null plan says that
    there is none. With a `phrasing`, objects have the names that it gives them.
    """
    schemas = StepSchemas(task, phrasing)
    return schemas.document({"plan": or_null(array(schemas.any_step()))})


def request_fields(output: str, schema: Schema) -> dict[str, Any]:
    """The fields of a chat request that hold the reply to `schema`."""
    if output == "json":
        named = {"name": "plan", "strict": True, "schema": schema}
        return {"response_format": {"type": "json_schema", "json_schema": named}}
    tool = {"name": TOOL, "description": "Give your answer.", "strict": True, "parameters": schema}
    # llama.cpp takes no tool's name as the choice, and with one tool "required" is the same.
    return {"tools": [{"type": "function", "function": tool}], "tool_choice": "required"}


class StepSchemas:
    """The parts of one schema that stand for steps, and the definitions that they share."""

    def __init__(self, task: Task, phrasing: Phrasing | None = None) -> None:
        self._task, self._say = task, (phrasing or Phrasing()).term
        self._definitions: dict[str, Schema] = {}
        self._objects: dict[tuple[str, ...], Schema | None] = {}
        self._properties_left = _MOST_PROPERTIES // 2  # for legal steps

    def any_step(self) -> Schema | None:
        """None if the task has no well-typed step."""
        if "step" not in self._definitions:
            alike = defaultdict(list)  # a grounded domain has thousands of actions
            for action in self._task.domain.actions:
                alike[action.parameters, action.duration is None].append(action)
            variants = [self._typed(actions) for actions in alike.values()]
            if not any(variants):
                return None
            self.define("step", _any_of(filter(None, variants)))
        return {"$ref": "#/$defs/step"}

    def one_of(self, steps: Iterable[Step]) -> Schema | None:
        """Just `steps`, or any step where they are too many for a schema. None if there is none."""
        # Steps that differ only in their last argument share a variant.
        lasts: defaultdict[tuple[str, int, tuple[str, ...]], list[str]] = defaultdict(list)
        for step in steps:
            lasts[step.name, len(step.arguments), step.arguments[:-1]] += step.arguments[-1:]
        size = sum(2 + arity for _, arity, _ in lasts)
        if size > self._properties_left:
            return self.any_step()
        self._properties_left -= size
        variants = []
        for (name, arity, firsts), last in lasts.items():
            choices = [*([first] for first in firsts), last][:arity]
            objects = [_enum(map(self._say, names)) for names in choices]
            variants.append(self._step([self._task.domain.actions_by_key[name, arity]], objects))
        return _any_of(variants) if variants else None

    def define(self, name: str, part: Schema) -> Schema:
        """A reference to `part`."""
        self._definitions[name] = part
        return {"$ref": f"#/$defs/{name}"}

    def document(self, properties: Mapping[str, Schema]) -> Schema:
        """The whole schema, of an object with `properties`."""
        schema = record(properties) | ({"$defs": self._definitions} if self._definitions else {})
        # A copy in which no part stands twice, since parts are shared and fitting changes them.
        whole: Schema = json.loads(json.dumps(schema))
        _fit_enums(whole)
        return whole

    def _typed(self, actions: Sequence[Action]) -> Schema | None:
        objects = [self._members(types) for _, types in actions[0].parameters]
        return self._step(actions, list(filter(None, objects))) if all(objects) else None

    def _members(self, types: tuple[str, ...]) -> Schema | None:
        if types not in self._objects:
            name, members = f"objects{len(self._objects) + 1}", self._task.members(types)
            self._objects[types] = (
                self.define(name, _enum(map(self._say, members))) if members else None
            )
        return self._objects[types]

    def _step(self, actions: Sequence[Action], objects: Sequence[Schema]) -> Schema:
        arguments = record(dict(zip(argument_names(actions[0]), objects, strict=True)))
        step = {"action": _enum(action.name for action in actions), "arguments": arguments}
        time = {"time": {"type": "number"}} if self._task.temporal else {}
        duration = {} if actions[0].duration is None else {"duration": {"type": "number"}}
        return record(time | step | duration)


def argument_names(action: Action) -> list[str]:
    return [name.removeprefix("?") for name, _ in action.parameters]


def record(properties: Mapping[str, Schema]) -> Schema:
    return {
        "type": "object",
        "properties": dict(properties),
        "required": list(properties),
        "additionalProperties": False,
    }


def array(item: Schema | None, least: int = 0) -> Schema:
    """It has no steps if there is no `item`."""
    limits = {"minItems": least} if least else {}
    return {"type": "array", "items": item or {"type": "null"}, **limits}


def or_null(schema: Schema) -> Schema:
    return _any_of([schema, {"type": "null"}])


def _any_of(variants: Iterable[Schema]) -> Schema:
    first, *others = variants
    return {"anyOf": [first, *others]} if others else first


def _enum(values: Iterable[str]) -> Schema:
    return {"type": "string", "enum": list(dict.fromkeys(values))}


def _fit_enums(schema: Schema) -> None:
    """Past the limits on enums, the largest become patterns that admit the same strings."""
    enums = sorted(_enums(schema), key=lambda each: len(each["enum"]))
    values = characters = 0
    for each in enums:
        values += len(each["enum"])
        characters += sum(map(len, each["enum"]))
        # Half of the characters are kept for the names of properties.
        too_long = len(each["enum"]) > _MOST_IN_ONE or characters > _MOST_CHARACTERS // 2
        if too_long or values > _MOST_VALUES:
            # Not `re.escape`, whose "\-" and "\ " other dialects refuse.
            escaped = (re.sub(r"[][\\^$.|?*+(){}]", r"\\\g<0>", text) for text in each.pop("enum"))
            each["pattern"] = f"^({'|'.join(escaped)})$"


def _enums(schema: Schema) -> Iterator[Schema]:
    if "enum" in schema:
        yield schema
    parts = [*schema.get("anyOf", ()), *([schema["items"]] if "items" in schema else [])]
    for part in (*parts, *schema.get("properties", {}).values(), *schema.get("$defs", {}).values()):
        yield from _enums(part)
