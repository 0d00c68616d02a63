"""Steps written as data: JSON, YAML, XML, or the rows of a table."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple
from xml.etree import ElementTree

from soundplan.pddl.plans import Step
from soundplan.prose.english import REMARK_LABEL
from soundplan.prose.reading.lines import Line, LineReader, rank_of
from soundplan.prose.reading.retractions import disowns
from soundplan.prose.reading.steps.binding import parameter_key
from soundplan.prose.reading.steps.sentences import Sentence, StepSpan, actions_called, named_step

_JSON = re.compile(r'(?:^|(?<=[:=`>]))[ \t]*+(\[\s*+["\[{]|\{\s*+")', re.MULTILINE)
_JSON_SIGN = re.compile(r'[\[{]\s*+["\[{]')  # far quicker to look for
_SPACE = re.compile(r"[\s,:]*+")
_YAML_ITEM = re.compile(
    r"^( *+)- ++\{?(?:action|name|step|id): .*+(?:\n\1 ++\S.*+)*+", re.MULTILINE
)
_YAML_SIGN = re.compile(r"\n *+(?:args|arguments|parameters|params):|```ya?ml|^(?:plan|steps):\n")
_YAML_KEY = re.compile(r"- ++\{?(?:action|name|step|id): ")
_XML_ITEM = re.compile(r"<(step|action)\b[^<>]*?(?:/>|>(?s:.){0,2000}?</\1>)")
_PLAN_KEY = re.compile(r"plan|steps|actions|answer|solution|^arguments$")
_REMARK_KEY = re.compile(r"expla|reason|thought|think|available")
_VERDICT_KEY = re.compile(
    r"(?:plan_?)?(?:is_?)?(?P<negation>un|in|im)?"
    r"(?:valid|correct|solvable|solved|feasible|possible|reachable|exists|found)"
)
_NAME_KEYS = ("action", "name", "action_name", "operator", "op", "step", "type")
_ARGUMENT_KEYS = ("arguments", "args", "parameters", "params", "objects", "arg", "argument")
_RANK_KEYS = ("time", "start", "step", "step_number", "number", "index", "n", "#", "id")
_LABEL = re.compile(r"(?:step|[a-z])?[ _-]?[0-9.]++")
_MOST_FAILURES = 20  # each costs a pass over the text


class Datum(NamedTuple):
    """A step as a string, a list or a mapping, and where it stands. None cannot be read."""

    value: Any
    start: int
    end: int


class DataList(NamedTuple):
    items: list[Datum]
    start: int
    end: int
    whole: bool  # false for one step that stands alone, as in JSON Lines


def data_lists(text: str) -> list[DataList]:
    """The data in a text, in one notation. Malformed data is left to be read line by line."""
    found = list(_json_lists(text)) if '"' in text and _JSON_SIGN.search(text) else []
    if _YAML_KEY.search(text) and _YAML_SIGN.search(text):
        found = [_alone(_yaml_value(m[0]), *m.span()) for m in _YAML_ITEM.finditer(text)] or found
    if not found and "<" in text:
        found = [_alone(_xml_value(m[0]), *m.span()) for m in _XML_ITEM.finditer(text)]
    return found


def datum_line(value: Any, size: int, reader: LineReader) -> Line:
    """A datum of `size` characters, as an entry that is steps or cannot be read."""
    time = duration = rank = None
    if isinstance(value, dict):
        labels = (str(value[key]) for key in _RANK_KEYS if key in value)
        rank = next((rank_of(label) for label in labels if _LABEL.fullmatch(label)), None)
        found, time, duration = _mapping_steps(dict(value), reader)
    else:
        found = _text_steps(value, reader)
        if isinstance(value, str):
            line = reader.lines[" ".join(value.lower().split())]
            mentions, time, rank = line.sentence.mentions, line.time, line.rank
            duration = line.text[line.body + mentions[-1].end :] if mentions else None
    rank = None if reader.temporal and time else rank
    # A duration is read from the text after a step.
    text = " " * size + (duration or "")
    mentions = tuple(StepSpan(steps, 0, size) for steps in found or [()])
    return Line("entry", text, 0, 0, Sentence(mentions), any(found), time=time, rank=rank)


def _text_steps(value: Any, reader: LineReader) -> list[tuple[Step, ...]]:
    words = value if isinstance(value, list) else [value]
    if words[1:] and isinstance(words[-1], list):  # ["stack", ["a", "b"]]
        words = [*words[:-1], *words[-1]]
    if not all(isinstance(word, str) for word in words):
        return []
    sentence = reader.lines[" ".join(" ".join(words).lower().split())].sentence
    if not sentence.mentions and len(words) > 1:  # the verifier can say what is wrong with it
        return [(Step(words[0].lower(), tuple(word.lower() for word in words[1:])),)]
    is_plan = len(words) > 1 and len(sentence.mentions) > 1  # a list of plans is not one plan
    return [m.steps for m in sentence.mentions] if sentence.direct and not is_plan else []


def _mapping_steps(
    fields: dict[str, Any], reader: LineReader
) -> tuple[list[tuple[Step, ...]], str | None, str | None]:
    """The steps of a mapping, with their time and duration. No field is passed over unknown."""
    key = next((key for key in _NAME_KEYS if not str(fields.get(key, 0)).isdigit()), None)
    if key is None and len(fields) == 1:  # {"stack": ["a", "b"]}
        [(name, arguments)] = fields.items()
        key, fields = "action", {"action": name, "arguments": arguments}
    verb = fields.pop(key, None) if key else None
    if not isinstance(verb, str):
        return [], None, None
    grammar = reader.grammar
    actions = [grammar.verbs.actions[name] for name in actions_called(grammar, verb)]
    parameters = {parameter_key(name) for action in actions for name, _ in action.parameters}
    given = next((fields.pop(key) for key in _ARGUMENT_KEYS if key in fields), None)
    other = {
        key: fields.pop(key)
        for key in list(fields)
        if (given is not None or parameter_key(key) not in parameters) and _is_no_argument(key)
    }
    time, duration = other.get("time", other.get("start")), other.get("duration")
    if fields and given is not None:
        steps = []
    elif named := fields or (given if isinstance(given, dict) else None):
        is_flat = all(isinstance(value, str) for value in named.values())
        steps = [named_step(grammar, verb, [*named.items()])] if is_flat else []
    else:
        steps = _text_steps([verb, given] if given else verb, reader)
    return steps, None if time is None else str(time), duration and f"[{duration}]"


def _is_no_argument(key: str) -> bool:
    is_remark = REMARK_LABEL.search(key.replace("_", " "))
    return bool(is_remark) or key in _RANK_KEYS or key in ("cost", "duration")


def _mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any] | None:
    """None where a key is given twice."""
    return dict(pairs) if len(dict(pairs)) == len(pairs) else None


_decode = json.JSONDecoder(parse_float=str, parse_int=str, object_pairs_hook=_mapping).raw_decode


def _alone(value: Any, start: int, end: int) -> DataList:
    return DataList([Datum(value, start, end)], start, end, False)


def _json_lists(text: str) -> Iterator[DataList]:
    at = failures = 0
    while failures < _MOST_FAILURES and (found := _JSON.search(text, at)):
        start = found.start(1)
        try:
            value, at = _decode(text, start)
            if value is None or (isinstance(value, dict) and "action" in value):
                yield _alone(value, start, at)
            elif (items := _json_plan(text, start)) is not None:
                yield DataList(items, start, at, True)
        except (ValueError, RecursionError):
            at, failures = found.end(), failures + 1


def _members(text: str, start: int) -> Iterator[Datum]:
    """The values of the list at `start`; of an object, its keys and values in turn."""
    at = start + 1
    while (space := _SPACE.match(text, at)) and text[space.end()] not in "]}":
        value, at = _decode(text, space.end())
        yield Datum(value, space.end(), at)


def _json_plan(text: str, start: int, depth: int = 0) -> list[Datum] | None:
    members = list(_members(text, start))
    if text[start] == "[":
        return members
    pairs = [(key.value, datum) for key, datum in zip(members[::2], members[1::2], strict=True)]
    fields = [(key, d) for key, d in pairs if not (_REMARK_KEY.search(key) or _is_no_argument(key))]
    plans = [d for key, d in fields if _PLAN_KEY.search(key) and isinstance(d.value, list | dict)]
    plans = plans or [d for key, d in fields if _PLAN_KEY.search(key) and isinstance(d.value, str)]
    if not plans or depth > 2:
        return None
    value, first, last = plans[-1]
    rivals = plans + [datum for _, datum in fields if isinstance(datum.value, list)]
    is_denied = any(_denies(key, datum.value, datum is plans[-1]) for key, datum in pairs)
    if is_denied or any(rival.value != value for rival in rivals):  # none of several is chosen
        return [Datum(None, start, members[-1].end)]
    if isinstance(value, str):
        return [Datum(line, first, last) for line in value.split("\n") if line.strip()] or None
    return _json_plan(text, first, depth + 1)


def _denies(key: str, value: Any, is_plan: bool) -> bool:
    """Whether a field of the object that holds a plan says that it is none, or a wrong one."""
    if is_plan:
        return disowns(key.replace("_", " ") + ":")
    if isinstance(value, bool):
        found = _VERDICT_KEY.fullmatch(key)
        return found is not None and value == bool(found["negation"])
    return key == "plan" and value is None


def _yaml_value(item: str) -> Any:
    import yaml

    try:
        node = yaml.compose(item, yaml.BaseLoader)
        return node and _node_value(node.value[0], 0)
    except (yaml.YAMLError, RecursionError):
        return None


def _node_value(node: Any, depth: int) -> Any:
    """The depth is limited, since aliases can make a small text stand for a vast tree."""
    if node.id == "scalar" or depth > 1:
        return node.value if node.id == "scalar" else None
    if node.id == "sequence":
        return [_node_value(part, depth + 1) for part in node.value]
    if any(key.id != "scalar" for key, _ in node.value):
        return None
    return _mapping([(key.value, _node_value(part, depth + 1)) for key, part in node.value])


def _xml_value(item: str) -> Any:
    try:
        element = ElementTree.fromstring(item)  # it begins with a tag, so it declares no entities
    except ElementTree.ParseError:
        return None
    pairs: list[tuple[str, Any]] = [*element.attrib.items()]
    pairs += [("action", text) for text in [(element.text or "").strip()] if text]
    positional = []
    for part in list(element.iter())[1:]:
        text = (part.text or "").strip()
        if (part.tail or "").strip() or (len(part) and text):
            return None
        if "name" in part.attrib or (part.tag not in (*_ARGUMENT_KEYS, "param") and not len(part)):
            pairs.append((part.get("name", part.tag), text))
        elif text:
            positional.append(text)
    return _mapping(pairs + [("arguments", positional)] * bool(positional))
