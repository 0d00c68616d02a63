import json
from typing import Literal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from soundplan import Budget, InputError, ModelError, Reply
from soundplan.execution import (
    Graph,
    Interrupted,
    SimulatedClock,
    Tool,
    answer_with_tools,
    check_tool_plan,
    estimate,
    execute,
    run_tool_plan,
    tool_graph,
)
from soundplan.modulo import Endpoint

FOUR_SEARCHES = """#E1 = search[capital of France]
#E2 = search[capital of Japan]
#E3 = search[population of #E1]
#E4 = search[population of #E2]"""


def search(query: str):
    """Look something up."""
    return f"<{query}>"


def add(a: int, b: int = 1):
    return a + b


def echo(value):
    return value


def pick(items: list[str], end: Literal["first", "last"] = "first", note: str | None = None):
    return items[0 if end == "first" else -1]


def now():
    return 12


TOOLS = [search, add, echo, pick, now]


def values(plan, tools=TOOLS):
    run = run_tool_plan(plan, tools)
    assert run.done, [*map(str, run.records)]
    return [record.value for record in run.records]


def scripted(*replies):
    remaining = iter(replies)

    def model(messages):
        if isinstance(reply := next(remaining), BaseException):
            raise reply
        return reply

    return model


def test_four_searches_take_14_8_and_6_seconds():
    graph = tool_graph(FOUR_SEARCHES, TOOLS)
    assert (graph.edges, graph.work, graph.critical_path) == (((1, 3), (2, 4)), 4, 2)
    costs = estimate(graph, call_seconds=2, prompt_tokens=0, step_tokens=0)
    ways = (costs.step_by_step, costs.layer_by_layer, costs.as_graph)
    assert [(cost.calls, cost.seconds) for cost in ways] == [(5, 14), (3, 8), (2, 6)]

    def with_a_call_before(batches):
        clock = SimulatedClock()
        for batch in batches:
            clock.sleep(2)
            execute(Graph(batch), lambda _: clock.sleep(1), clock=clock)
        return clock.now + 2

    assert with_a_call_before([[n] for n in graph.order]) == 14
    assert with_a_call_before(graph.layers) == 8

    clock, model = SimulatedClock(), scripted(FOUR_SEARCHES, "Tokyo")
    tools = [Tool(lambda query: clock.sleep(1), name="search")]
    result = answer_with_tools("?", lambda m: clock.sleep(2) or model(m), tools, clock=clock)
    assert (result.text, result.used.calls, clock.now) == ("Tokyo", 2, 6)


@pytest.mark.parametrize(("calls", "prompt", "more"), [(1, 10, 3), (4, 1000, 100), (9, 500, 70)])
def test_step_by_step_reads_half_of_t_plus_one_times_the_tokens(calls, prompt, more):
    costs = estimate(Graph(range(calls)), call_seconds=0, prompt_tokens=prompt, step_tokens=more)
    assert costs.step_by_step.input_tokens == sum(prompt + t * more for t in range(calls + 1))
    assert costs.as_graph.input_tokens == prompt + (prompt + more * calls)
    assert costs.step_by_step.input_tokens / costs.as_graph.input_tokens == (calls + 1) / 2


def test_e1_never_matches_inside_e10():
    plan = "#E1 = echo[one]\n#E10 = echo[ten]\n#E2 = echo[#E10!]\n#E3 = echo[#E1,#E10]"
    assert values(plan)[2:] == ["ten!", "one,ten"]
    assert tool_graph(plan, TOOLS).parents[3] == [2]


@pytest.mark.parametrize("result", ["#E1", "x]\n#E9 = now[]", r"\1 \g<0> {0}", '", b=2'])
def test_a_result_is_never_read_as_plan_text(result):
    tools = [echo, Tool(lambda: result, name="fetch")]
    plan = '#E1 = echo[one]\n#E2 = fetch[]\n#E3 = echo[#E2 #E1]\n#E4 = echo(["#E2"])'
    assert values(plan, tools) == ["one", result, f"{result} one", [result]]


@pytest.mark.parametrize(
    ("plan", "expected"),
    [
        ("#E1 = add[41]", 42),
        ("#E2 = now()\n#E1 = add(#E2, b=-2)", 10),
        ("#E1 = now[]\n#E2 = search[#E1]", "<12>"),
        ("#E1 = search[2024]", "<2024>"),
        ('#E1 = search["a b"]', "<a b>"),
        ("#E1 = search[ a[0] [ b ] (c ]", "<a[0] [ b ] (c>"),
        ("#E1 = search[what to expect]", "<what to expect>"),
        ("""#E1 = pick(['it\\'s "x"', "b"], note=None)""", 'it\'s "x"'),
        ('#E1 = echo({"a": [1.5, true, "\\u00e9"]})', {"a": [1.5, True, "é"]}),
        ("Plan: look(x) up.\n#E1 = search[x]", "<x>"),
        ("Here it is:\r\n```\r\n1. **#e1 = search[x]**\r\n- `#E2 = search[#E1]`\r\n```", "<<x>>"),
        ("#E1 = now[]\nno, wait</think>\n#E1 = search[</think>]", "<</think>>"),
        ("<think>\n#E1 = now[]\n</think>\n#E1 = search[x]", "<x>"),
    ],
)
def test_steps_are_read_as_models_write_them(plan, expected):
    assert values(plan)[-1] == expected


def test_a_step_may_use_a_later_one():
    assert values("#E1 = add[#E2]\n#E2 = now[]") == [13, 12]


@pytest.mark.parametrize(
    ("plan", "kind", "step", "words"),
    [
        ("#E1 = serch[x]", "unknown-tool", 1, "did you mean 'search'"),
        ("#E1 = add[many]", "arguments", 1, "'many' is not of type 'integer'"),
        ("#E1 = add(b=2)", "arguments", 1, "'a' is a required"),
        ("#E1 = now[]\n#E2 = add(#E1, c=2)", "arguments", 2, "'c' was unexpected"),
        ('#E1 = now[]\n#E2 = add("#E1 more")', "arguments", 2, "not of type 'integer'"),
        ("#E1 = now[]\n#E2 = pick([#E1, 3])", "arguments", 2, "items[1]"),
        ("#E1 = add(1, 2, 3)", "arguments", 1, "takes 2 arguments, not 3"),
        ("#E1 = add(1, a=2)", "arguments", 1, "given twice"),
        ("#E1 = now[x]", "arguments", 1, "takes no arguments"),
        ('#E1 = pick(["a"], "middle")', "arguments", 1, "not one of"),
        ("#E1 = now[]\n#E2 = search[#E10]", "undefined-placeholder", 2, "#E10"),
        ("#E1 = now[] expect > #E2", "undefined-placeholder", 1, "#E2"),
        ("#E1 = now[]\n#E1 = now[]", "repeated-placeholder", 2, "step 1 defines it"),
        ("#E1 = search[#E1]", "cycle", 1, "#E1 needs #E1"),
        ("#E1 = search[#E2]\n#E2 = search[#E1]", "cycle", 1, "needs #E2"),
        ("#E1 = search[x\n#E2 = search[#E1]", "unreadable", 1, "ends too soon"),
        ("#E1 = now[]\n#E2: search[x]", "unreadable", 2, "#E2: search"),
        ("#E1 = now[]\nthen search[#E1]", "unreadable", 2, "then search"),
        ("#E1 = now[] #E2 = now[]", "unreadable", 1, "at '#E2"),
        ("#E1 = add(b=1, 2)", "unreadable", 1, "follows a named one"),
        ("#E1 = echo(1e999)", "unreadable", 1, "too large"),
        pytest.param(f"#E1 = echo({'[' * 3000}{']' * 3000})", "unreadable", 1, "nested", id="deep"),
        pytest.param("x" * 2**21, "unreadable", None, "longer than", id="long"),
        pytest.param(f"#E1 = echo[{'[]' * 2**15}]", "unreadable", 1, "longer than", id="wide"),
        ("It is Tokyo.", "no-plan", None, "no step"),
    ],
)
def test_the_critic_finds_each_kind_of_flaw(plan, kind, step, words):
    (flaw,) = check_tool_plan(plan, TOOLS)
    assert (flaw.kind, flaw.step) == (kind, step)
    assert words in flaw.message


PIECES = ["#E1", "#E2", " = ", "add", "echo", "expect ", "contains", *"[](){}\"',:\\\n1 <é\0"]


@given(st.lists(st.sampled_from(PIECES)).map("".join), st.sampled_from(["", "#E1 = add"]))
def test_any_text_has_flaws_or_runs(text, head):
    assert check_tool_plan(head + text, TOOLS) or run_tool_plan(head + text, TOOLS).records


def test_nothing_runs_if_any_step_has_a_flaw():
    calls = []
    with pytest.raises(InputError, match="step 2: #E2: there is no tool 'x'"):
        run_tool_plan("#E1 = log[a]\n#E2 = x[]", [Tool(calls.append, name="log")])
    assert calls == []


def test_a_json_schema_is_checked_again_once_results_are_known():
    schema = {"properties": {"code": {"type": "string", "pattern": "^[0-9]+$"}}}
    tools = [echo, Tool(lambda code: int(code), name="dial", parameters=schema)]
    assert check_tool_plan("#E1 = dial[x]", tools)
    assert values("#E1 = echo[4]\n#E2 = dial[#E1#E1]", tools)[1] == 44
    record = run_tool_plan("#E1 = echo[x]\n#E2 = dial[0#E1]", tools).records[1]
    assert (record.status, record.ran) == ("refused", False)
    assert "'0x' does not match" in record.reason


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Tool(lambda: 1), "name="),
        (lambda: Tool(now, parameters={"type": "objet"}), "faulty"),
        (lambda: check_tool_plan("", [now, now]), "two tools"),
    ],
)
def test_a_faulty_tool_is_the_callers_error(make, message):
    with pytest.raises(InputError, match=message):
        make()


def test_builtins_and_async_functions_are_tools():
    async def double(n: int):
        return 2 * n

    assert values("#E1 = len([1, 2])\n#E2 = double[#E1]", [len, double]) == [2, 4]


@pytest.mark.parametrize(
    ("step", "met"),
    [
        ("now[] expect number", True),
        ("now[] expect >= 12", True),
        ("now[] expect != 12", False),
        ("search[x] expect > 0", False),
        ("search[x] expect number", False),
        ('search[Paris] expect contains "paris"', True),
        ("echo([]) expect nonempty", False),
        ("echo(0) expect nonempty", True),
    ],
)
def test_an_unmet_expectation_stops_what_depends_on_it(step, met):
    assert run_tool_plan(f"#E1 = {step}\n#E2 = echo[#E1]", TOOLS).ran == ((1, 2) if met else (1,))


def test_an_irreversible_tool_is_confirmed_with_its_real_arguments():
    sent, asked = [], []
    tools = [search, Tool(lambda text: sent.append(text), name="send", irreversible=True)]
    plan = "#E1 = search[x]\n#E2 = send[#E1]"
    assert not run_tool_plan(plan, tools)
    assert not run_tool_plan(plan, tools, confirm=lambda *call: asked.append(call))
    assert (asked, sent) == ([("send", {"text": "<x>"})], [])
    assert run_tool_plan(plan, tools, confirm=lambda *_: True)
    assert sent == ["<x>"]


def test_flaws_go_back_to_an_endpoint_and_results_go_to_the_solver(chat_server):
    chat_server.script = ["#E1 = serch[x]", "#E1 = search[x]", "It is x."]
    result = answer_with_tools("What?", Endpoint("m", base_url=chat_server.url), TOOLS)
    assert (result.outcome, result.text, result.used.input_tokens) == ("answered", "It is x.", 30)
    planner, repair, solver = (r["messages"][-1]["content"] for r in chat_server.requests)
    assert "search: Look something up." in planner
    assert "did you mean 'search'" in repair
    assert json.dumps({"step": "#E1 = search[x]", "result": "<x>"}) in solver


def test_a_new_plan_builds_on_earlier_results_and_cannot_redefine_them():
    first = "#E1 = now[]\n#E2 = add[#E1] expect > 20\n#E3 = search[#E2]"
    model = scripted(first, "#E1 = now[]\n#E4 = add[#E2]", "#E3 = add(#E1, 30)", "42")
    result = answer_with_tools("?", model, TOOLS)
    kinds = [flaw.kind for flaw in result.rounds[1].flaws]
    assert kinds == ["repeated-placeholder", "undefined-placeholder"]
    assert "the tool returned 13" in result.transcript[1].messages[-1]["content"]
    assert ([run.ran for run in result.runs], result.runs[1].records[0].value) == (
        [(1, 2), (1,)],
        42,
    )


@pytest.mark.parametrize(
    ("replies", "options", "outcome", "runs"),
    [
        (["no", "no"], {"budget": Budget(calls=2)}, "budget", 0),
        (["#E1 = now[]"], {"budget": Budget(calls=1)}, "budget", 0),
        ([Reply("#E1 = now[]", finish_reason="length"), ModelError()], {}, "model-error", 0),
        (["#E1 = now[]", ModelError()], {}, "model-error", 1),
        (["#E1 = now[]", RuntimeError()], {}, "model-error", 1),
        (["#E1 = now[]", " "], {}, "failed", 1),
        (["#E1 = pick([])", "#E2 = pick([])"], {}, "failed", 2),
        (["#E1 = now[]", ModelError()], {"critics": [lambda calls: "no"]}, "model-error", 0),
    ],
)
def test_without_an_answer_the_outcome_says_why_and_keeps_the_runs(replies, options, outcome, runs):
    result = answer_with_tools("?", scripted(*replies), TOOLS, **options)
    assert (result.outcome, result.text, len(result.runs)) == (outcome, None, runs)


def test_a_hung_tool_still_holds_its_worker_in_the_next_plan():
    clock = SimulatedClock()
    model = scripted("#E1 = sleep[99]", "#E2 = sleep[1]\n#E3 = sleep[1]", "ok")
    tools = [Tool(clock.sleep, parameters={"properties": {"seconds": {"type": "number"}}})]
    result = answer_with_tools("?", model, tools, workers=2, timeout=5, clock=clock)
    assert [record.start for record in result.runs[1].records] == [0, 1]


def test_ctrl_c_in_the_solver_call_keeps_the_run():
    with pytest.raises(Interrupted) as caught:
        answer_with_tools("?", scripted("#E1 = now[]", KeyboardInterrupt()), TOOLS)
    assert caught.value.result.runs[0].records[0].value == 12
