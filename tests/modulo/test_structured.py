"""Answers under a JSON Schema, and by a call of a tool."""

import json
import re

import pytest
from jsonschema import Draft202012Validator

from benchmarks.small_model import by_chance
from soundplan import Budget, InputError, Step, solve, validate
from soundplan.modulo import Endpoint, plan_schema
from soundplan.modulo.strategies import STEP_BY_STEP, STRATEGIES
from tests.modulo.cast import RIGHT, SUSSMAN, TEMPORAL, Scripted, prompts
from tests.server import Response
from tests.tasks import small

DELIVERY = small(
    """(:types van bike - vehicle place) (:constants depot - place)
       (:predicates (at ?v - vehicle ?p - place))
       (:action go :parameters (?v - vehicle ?to - place) :effect (at ?v ?to))""",
    "(:objects v1 - van b1 - bike shop - place) (:init) (:goal (at b1 shop))",
)
STRICT_KEYWORDS = {
    *("type", "enum", "pattern", "properties", "required", "additionalProperties"),
    *("items", "minItems", "anyOf", "$ref", "$defs"),
}


def step(action, **arguments):
    return {"action": action, "arguments": arguments}


def admits(schema, data):
    return Draft202012Validator(schema).is_valid(data)


def parts(schema):
    yield schema
    inner = [*schema.get("anyOf", ()), *([schema["items"]] if "items" in schema else [])]
    for part in (*inner, *schema.get("properties", {}).values(), *schema.get("$defs", {}).values()):
        yield from parts(part)


def assert_strict(schema):
    """The rules of OpenAI's strict mode, with Claude's on lists and Gemini's on enums."""
    assert schema["type"] == "object"
    assert sum(len(part.get("enum", ())) for part in parts(schema)) <= 1000
    for part in parts(schema):
        assert part.keys() <= STRICT_KEYWORDS
        assert all(isinstance(value, str) for value in part.get("enum", ()))
        if part.get("type") == "object":
            assert part["required"] == list(part["properties"])
            assert part["additionalProperties"] is False


def recording(model, schemas):
    def record(messages, **fields):
        schemas.extend(each["json_schema"]["schema"] for each in fields.values())
        return model(messages, **fields)

    return record


@pytest.mark.parametrize(
    ("given", "admitted"),
    [
        (step("go", v="v1", to="shop"), True),
        (step("go", v="b1", to="depot"), True),
        (step("go", v="shop", to="shop"), False),
        (step("go", v="v1"), False),
        (step("fly", v="v1", to="shop"), False),
    ],
)
def test_the_schema_admits_the_actions_with_objects_of_their_types(given, admitted):
    assert admits(plan_schema(DELIVERY), {"plan": [given]}) == admitted


def test_a_task_with_more_objects_than_an_enum_may_have_still_has_an_exact_schema():
    objects = " ".join(f"o-{n}" for n in range(1200))
    task = small(
        "(:predicates (p ?x)) (:action take :parameters (?x) :effect (p ?x))",
        f"(:objects {objects}) (:init) (:goal (p o-1))",
    )
    assert_strict(schema := plan_schema(task))
    assert [admits(schema, {"plan": [step("take", x=x)]}) for x in ("o-1199", "o-1200")] == [1, 0]


def test_ratings_count_among_the_enum_values_of_a_schema():
    schemas, options = [], {"strategy": "lookahead", "output": "json", "budget": Budget(calls=1)}
    kinds = " ".join(f"{' '.join(f'{t}{n}' for n in range(249))} - {t}" for t in "wxyz")
    task = small(
        """(:types w x y z) (:predicates (p))
           (:action take :parameters (?w - w ?x - x ?y - y ?z - z) :effect (p))""",
        f"(:objects {kinds}) (:init) (:goal (p))",
    )
    solve(task, recording(lambda messages, **fields: "", schemas), **options)
    assert_strict(schemas[0])


def test_a_timed_step_has_its_time_and_its_duration():
    data = {"plan": [{"time": 0.5, **step("fire"), "duration": 2}]}
    assert admits(plan_schema(TEMPORAL), data)
    (taken,) = solve(TEMPORAL, Scripted(json.dumps(data)), output="json").plan
    assert (taken.time, taken.duration) == (0.5, 2)


def test_a_plan_comes_as_json_or_in_a_tool_call(chat_server):
    text = json.dumps({"plan": [step("go", to="shop", v="b1")]})
    call = {"function": {"name": "submit_plan", "arguments": text}}
    choice = {"message": {"content": None, "tool_calls": [call]}, "finish_reason": "tool_calls"}
    chat_server.script = [text, Response({"choices": [choice]})]
    for output in ("json", "tool"):
        result = solve(DELIVERY, Endpoint("m", chat_server.url), output=output, strict=True)
        assert result.plan == (Step("go", ("b1", "shop")),)
    as_json, as_tool = chat_server.requests
    assert as_json["response_format"]["json_schema"]["schema"] == plan_schema(DELIVERY)
    assert as_tool["tools"][0]["function"]["parameters"] == plan_schema(DELIVERY)


@pytest.mark.parametrize("strategy", [name for name in STRATEGIES if name != "translate"])
def test_a_null_plan_is_a_claim_that_there_is_none(strategy):
    result = solve(SUSSMAN, Scripted('{"plan": null}'), strategy=strategy, output="json")
    assert result.outcome == "claimed-unsolvable"


@pytest.mark.parametrize("form", ["pddl", "english"])
def test_a_worked_example_keeps_to_the_schema_and_is_read_back(form):
    task = small(
        "(:predicates (p ?x)) (:action take :parameters (?x) :effect (p ?x))",
        "(:objects a b) (:init) (:goal (p a))",
    )
    other = small(
        "(:predicates (p ?x)) (:action take :parameters (?x) :effect (p ?x))",
        "(:objects a b) (:init) (:goal (and (p a) (p b)))",
    )

    def parrot(messages, response_format):
        shown = re.search("This plan solves it:\n(.*)", messages[0]["content"])[1]
        assert admits(response_format["json_schema"]["schema"], json.loads(shown))
        return shown

    assert solve(task, parrot, examples=[other], shots=1, output="json", form=form)


def test_under_a_renaming_the_schema_has_no_original_name():
    schemas = []
    solve(DELIVERY, recording(by_chance(0), schemas), output="json", mystery="random")
    words = {word for part in parts(schemas[0]) for word in part.get("enum", ())}
    assert len(words) == 5
    assert not words & {"go", "v1", "b1", "shop", "depot"}


@pytest.mark.parametrize("strategy", STEP_BY_STEP)
@pytest.mark.parametrize(
    "options", [{}, {"form": "english"}, {"mystery": "random"}], ids=["pddl", "english", "renamed"]
)
def test_with_hints_whatever_keeps_to_the_schema_is_a_legal_step(strategy, options):
    schemas = []
    model = recording(by_chance(1), schemas)
    result = solve(SUSSMAN, model, strategy=strategy, hints=True, output="json", **options)
    assert result.outcome != "model-error"
    assert not any("no step was found" in prompt for prompt in prompts(result))
    assert {flaw.kind for round_ in result.rounds for flaw in round_.flaws} <= {"goal", "no-plan"}
    assert not any("of no use" in prompt for prompt in prompts(result))
    for schema in schemas:
        assert_strict(schema)


@pytest.mark.parametrize("strategy", ["react", "lookahead", "depth-first"])
def test_a_reply_that_chooses_steps_has_no_list_to_go_on_with_for_ever(strategy):
    schemas, options = [], {"hints": True, "output": "json", "budget": Budget(calls=1)}
    solve(SUSSMAN, recording(by_chance(0), schemas), strategy=strategy, **options)
    assert "array" not in {part.get("type") for part in parts(schemas[0])}


def test_with_hints_the_schema_leaves_out_no_legal_step():
    schemas = []
    model = recording(by_chance(0), schemas)
    solve(SUSSMAN, model, strategy="subgoals", hints=True, output="json", budget=Budget(calls=1))
    steps = [step("pick-up", block=x) for x in "abc"]
    steps += [step("unstack", upper=x, lower=y) for x in "abc" for y in "abc"]
    legal = [each for each in steps if admits(schemas[0], {"plan": [each]})]
    assert legal == [step("pick-up", block="b"), step("unstack", upper="c", lower="a")]


@pytest.mark.parametrize("strategy", ["depth-first", "best-first"])
@pytest.mark.parametrize("rating", [0, 5])
def test_a_search_that_runs_dry_asks_for_steps_that_lead_somewhere_new(strategy, rating):
    chance = by_chance(0)

    def model(messages, response_format):
        return re.sub(r'"rating": "\d+', f'"rating": "{rating}', chance(messages, response_format))

    options = {"branches": 1, "hints": True, "output": "json", "budget": Budget(calls=60)}
    assert validate(SUSSMAN, solve(SUSSMAN, model, strategy=strategy, **options).plan).valid


@pytest.mark.parametrize("strategy", ["beam", "depth-first", "best-first", "uct"])
@pytest.mark.parametrize("rating", [0, 5])
def test_a_search_gives_up_on_a_model_that_ignores_the_schema(strategy, rating):
    reply = json.dumps({"state_1": {"rating": rating, "options": [step("pick-up", block="b")]}})
    options = {"hints": True, "output": "json", "budget": Budget(calls=100)}
    assert solve(SUSSMAN, Scripted(reply), strategy=strategy, **options).outcome == "gave-up"


def test_an_output_that_cannot_be_honoured_is_refused(chat_server):
    with pytest.raises(InputError, match="its output is text"):
        solve(SUSSMAN, Scripted(RIGHT), strategy="translate", output="json")
    endpoint = Endpoint("m", chat_server.url, params={"tools": []})
    with pytest.raises(InputError, match="'tools' cannot be set"):
        solve(SUSSMAN, endpoint, output="tool")


def test_a_real_server_keeps_to_the_schema(real_model_url):
    model = Endpoint("tiny", real_model_url, temperature=0, max_tokens=200)
    options = {"strategy": "subgoals", "hints": True, "budget": Budget(calls=2)}
    result = solve(SUSSMAN, model, output="json", **options)
    assert "Steps taken so far" in prompts(result)[1]
    assert (result.outcome, result.rounds) == ("budget", ())
