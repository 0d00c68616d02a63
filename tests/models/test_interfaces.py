"""The Responses API, streams, and the options that refusals name."""

import asyncio
import json
import shlex

import pytest
from openai.types.responses import Response as OpenAIResponse

from soundplan import ModelError, Reply, aio
from soundplan.modulo import Endpoint
from tests.evaluation.lamps import cells, run
from tests.models.test_endpoint import HELLO, error
from tests.modulo.cast import RIGHT, SUSSMAN, WRONG
from tests.server import Response, completion

USAGE = {
    "input_tokens": 10,
    "input_tokens_details": {"cached_tokens": 4, "cache_write_tokens": 2},
    "output_tokens": 9,
    "output_tokens_details": {"reasoning_tokens": 7},
    "total_tokens": 19,
}
NO_PLAN = '{"plan": null}'


def said(text, **more):
    content = [{"type": "output_text", "text": text, "annotations": []}]
    about = {"id": "i", "role": "assistant", "status": "completed"}
    return {"type": "message", "content": content, **about, **more}


def response(*items, **more):
    """The client library's own type vouches for the shape."""
    body = {"id": "r", "object": "response", "created_at": 0, "model": "m-1", "error": None}
    body |= {"parallel_tool_calls": False, "tool_choice": "auto", "tools": [], "usage": USAGE}
    body |= {"status": "completed", "output": list(items), **more}
    OpenAIResponse.model_validate(body)
    return body


def stream(*events, end="\n\n"):
    texts = (e if isinstance(e, str) else json.dumps(e, ensure_ascii=False) for e in events)
    body = f": waiting{end}" + "".join(f"data: {text}{end}" for text in texts)
    return Response(body.encode(), headers={"Content-Type": "text/event-stream"})


def chunk(finish_reason=None, **delta):
    return {"choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]}


@pytest.fixture
def ask(chat_server):
    def ask(answer, **settings):
        chat_server.script = [answer if isinstance(answer, Response) else Response(answer)]
        return Endpoint("m", chat_server.url, retries=0, **settings)(HELLO)

    return ask


@pytest.fixture
def solve(chat_server):
    return ["solve", "blocksworld", "sussman", "--model", "m", "--base-url", chat_server.url]


def test_a_request_and_its_reply_in_the_responses_api(ask, chat_server):
    thought = {"type": "reasoning", "id": "t", "summary": [{"type": "summary_text", "text": "Hm."}]}
    body = response(thought, said("wait", phase="commentary"), said("hi"), service_tier="flex")
    params = {"reasoning_effort": "low", "reasoning": {"summary": "auto"}}
    reply = ask(body, api="responses", max_tokens=9, params=params)
    assert reply == Reply("hi", 10, 9, "stop", "Hm.", 7, 4, "m-1", 2, "flex")
    assert chat_server.paths == ["/v1/responses"]
    sent = {"model": "m", "input": HELLO, "max_output_tokens": 9, "store": False}
    assert chat_server.requests == [sent | {"reasoning": {"effort": "low", "summary": "auto"}}]


@pytest.mark.parametrize(
    ("reason", "kind"), [("max_output_tokens", "truncated"), ("content_filter", "refused")]
)
def test_an_incomplete_response_holds_no_answer(ask, reason, kind):
    body = response(said(RIGHT), status="incomplete", incomplete_details={"reason": reason})
    assert [flaw.kind for flaw in ask(body, api="responses").flaws] == [kind]


@pytest.mark.parametrize("status", ["failed", "queued", "cancelled"])
def test_a_response_that_did_not_end_is_an_outage(ask, status):
    with pytest.raises(ModelError, match=status):
        ask(response(said(RIGHT), status=status), api="responses")


def test_structured_output_in_the_responses_api(solve, chat_server):
    call = {"type": "function_call", "call_id": "c", "name": "submit_plan", "arguments": NO_PLAN}
    chat_server.script = [Response(response(said(NO_PLAN))), Response(response(said("Hm"), call))]
    for output in ("json", "tool"):
        shown = run(*solve, "--api=responses", "--output", output, "--json", code=1).stdout
        assert json.loads(shown)["outcome"] == "claimed-unsolvable"
    as_json, as_tool = chat_server.requests
    assert as_json["text"]["format"].keys() == {"type", "name", "strict", "schema"}
    assert as_tool["tools"][0].keys() == {"type", "name", "description", "strict", "parameters"}


@pytest.mark.parametrize("end", ["\n\n", "\r\n\r\n"])
def test_a_stream_gives_the_reply_that_would_have_come_whole(ask, chat_server, end):
    counts = {"choices": [], "model": "m-1", "usage": {"prompt_tokens": 3, "completion_tokens": 2}}
    pieces = [chunk(reasoning_content="H"), chunk(reasoning_content="m.", content=None)]
    pieces += [chunk(content="é\u2028"), chunk(content=" b"), chunk("stop"), counts, "[DONE]"]
    reply = ask(stream(*pieces, end=end), stream=True)
    assert reply == Reply("é\u2028 b", 3, 2, "stop", "Hm.", model="m-1")
    assert chat_server.requests[0]["stream_options"] == {"include_usage": True}


def test_a_streamed_tool_call_is_put_together(ask):
    parts = [(0, "{}"), (1, NO_PLAN[:4]), (1, NO_PLAN[4:])]
    calls = [chunk(tool_calls=[{"index": n, "function": {"arguments": a}}]) for n, a in parts]
    assert ask(stream(*calls, chunk("tool_calls")), stream=True).text == NO_PLAN


@pytest.mark.parametrize(
    "events",
    [
        [chunk(content=RIGHT)],
        [chunk(content=RIGHT[:5]), "[DONE]"],
        [chunk(content=RIGHT), '{"choi'],
        [chunk(content=RIGHT), {"error": {"message": "gone"}}, "[DONE]"],
        [chunk("error", content=RIGHT), "[DONE]"],
        [{"type": "response.output_item.done", "item": said(RIGHT)}, "[DONE]"],
    ],
)
def test_a_stream_that_breaks_off_is_an_outage_and_no_answer(ask, events):
    with pytest.raises(ModelError) as caught:
        ask(stream(*events), stream=True)
    assert not caught.value.fatal


def test_a_stream_that_is_counted_needs_no_finish_reason(ask):
    counts = {"choices": [], "usage": {"prompt_tokens": 3, "completion_tokens": 2}}
    assert ask(stream(chunk(content="hi"), counts, "[DONE]"), stream=True).text == "hi"


def test_a_null_reply_is_an_outage_unless_the_model_stopped(ask):
    assert ask(completion(None)).text == ""
    with pytest.raises(ModelError, match="null"):
        ask(completion(None, finish_reason=None))


def test_counts_of_zero_are_no_free_calls(chat_server, tmp_path):
    chat_server.script = [completion("hi", usage=(0, 0))]
    model = ["--model=m", "--base-url", chat_server.url, "--price=0,1000", "--max-tokens=100"]
    limits = ["--strategy=once", "--total-dollars=0.25", "--store", tmp_path / "s.db"]
    run("eval", "blocksworld", *model, *limits, code=1)
    assert (len(chat_server.requests), cells(tmp_path / "s.db")[0]["used"]["dollars"]) == (2, None)


def test_a_redirect_is_followed_only_within_the_server(chat_server):
    model = Endpoint("m", chat_server.url, params={"extra_headers": {"X-Api-Key": "secret"}})
    chat_server.script = [Response({}, 307, {"Location": "/v2/chat/completions"}), "hi"]
    assert model(HELLO).text == "hi"
    elsewhere = chat_server.url.replace("127.0.0.1", "localhost")
    chat_server.script = [Response({}, 307, {"Location": elsewhere})]
    with pytest.raises(ModelError, match="another server, http://localhost") as caught:
        model(HELLO)
    assert (caught.value.fatal, len(chat_server.requests)) == (True, 3)


def test_a_server_may_answer_a_request_for_a_stream_whole(ask):
    assert ask(completion("hi"), stream=True).text == "hi"


def test_the_async_loop_repairs_over_streamed_responses(chat_server):
    ends = [{"type": "response.completed", "response": response(said(t))} for t in (WRONG, RIGHT)]
    chat_server.script = [stream({"type": "response.created"}, end) for end in ends]
    model = Endpoint("m", chat_server.url, api="responses", stream=True)
    result = asyncio.run(aio.solve(SUSSMAN, model))
    assert (result.solved, result.used.output_tokens) == (True, 18)
    assert [m["role"] for m in chat_server.requests[1]["input"]] == ["user", "assistant", "user"]


@pytest.mark.parametrize("api", ["chat", "responses"])
def test_a_real_server_streams_what_it_would_send_whole(real_model_url, api):
    settings = {"temperature": 0, "max_tokens": 4, "api": api}
    whole, streamed = (
        Endpoint("tiny", real_model_url, stream=each, **settings)(HELLO) for each in (0, 1)
    )
    assert streamed.text == whole.text != ""
    assert (streamed.input_tokens, streamed.output_tokens) == (whole.input_tokens, 4)


def test_the_api_is_part_of_a_trial_and_streaming_is_not(chat_server, tmp_path):
    command = ["eval", "blocksworld", "--model", "m", "--base-url", chat_server.url]
    command += ["--strategy", "once", "--store", store := tmp_path / "runs.db"]
    for more in ([], ["--stream", "--api=chat"], ["--api=responses"]):
        run(*command, *more)
    assert len(chat_server.requests) == 42
    assert {cell["settings"].get("api") for cell in cells(store)} == {None, "responses"}


def test_a_batch_of_responses_is_written_and_graded(tmp_path):
    prompts = ["prompts", "blocksworld", "--api", "responses"]
    (questions := tmp_path / "q.jsonl").write_text(run(*prompts, "--gold").stdout)
    gold = {q["id"]: q["gold"] for q in map(json.loads, questions.read_text().splitlines())}
    lines = []
    for line in map(json.loads, run(*prompts, "--batch", "m").stdout.splitlines()):
        assert (line["url"], "input" in line["body"]) == ("/v1/responses", True)
        answer = {"status_code": 200, "body": response(said(gold[line["custom_id"]]))}
        lines.append(json.dumps({"custom_id": line["custom_id"], "response": answer}))
    (output := tmp_path / "out.jsonl").write_text("\n".join(lines))
    run("grade", questions, "--responses", output, "--store", store := tmp_path / "runs.db")
    assert [cell["solved"] for cell in cells(store)] == [21]
    assert "--stream" in run(*prompts, "--batch", "m", "--stream", code=2).stderr


REFUSALS = [
    ("", "This model is only supported in v1/responses.", "--api responses"),
    ("", "This is not a chat model. Did you mean v1/completions?", "--api responses"),
    ("--output tool", "Function tools are not supported. Use /v1/responses.", "--api responses"),
    ("--api responses", "Unknown request URL: POST /v1/responses", "--api chat"),
    ("", "This model only support stream mode, please enable it.", "--stream"),
    ("", "enable_thinking must be set to false for non-streaming calls", "--stream"),
    ("--stream", "Extra inputs: stream_options", "--param stream_options=null"),
    (
        "--output tool",
        "Thinking mode does not support this tool_choice",
        "--param tool_choice=auto",
    ),
    (
        "--output json",
        "This response_format type is unavailable now",
        """--param 'response_format={"type":"json_object"}'""",
    ),
]


@pytest.mark.parametrize(("options", "refusal", "remedy"), REFUSALS)
def test_a_refusal_names_an_option_that_changes_the_request(
    solve, chat_server, options, refusal, remedy
):
    chat_server.script = [error(400, refusal), RIGHT]
    assert f"pass {remedy}" in run(*solve, *options.split(), code=3).stderr
    run(*solve, *options.split(), *shlex.split(remedy))
    assert chat_server.requests[0] != chat_server.requests[1]


def test_a_parameter_replaces_or_removes_what_the_output_would_send(solve, chat_server):
    chat_server.script = [RIGHT]
    run(*solve, "--output=json", "--param", 'response_format={"type":"json_object"}')
    run(*solve, "--output=tool", "--param", "tool_choice=null")
    loose, unforced = chat_server.requests
    assert loose["response_format"] == {"type": "json_object"}
    assert "tools" in unforced
    assert "tool_choice" not in unforced
    run(*solve, "--output=tool", "--param", "tools=[]", code=2)
