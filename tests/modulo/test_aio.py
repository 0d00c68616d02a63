import asyncio
import inspect
import json
import logging
import threading

import pytest
from aiohttp import ClientSession

from examples.service import start
from soundplan import Budget, aio, solve
from soundplan.modulo import Endpoint
from soundplan.modulo.critics import max_length, require
from soundplan.modulo.strategies import STRATEGIES
from tests.modulo.cast import BEST, DOMAIN, PROBLEM, RIGHT, SUSSMAN, WRONG, Pupil, Scripted, prompts


def run(coroutine):
    return asyncio.run(asyncio.wait_for(coroutine, 60))


def awaited(function):
    async def wrapper(argument):
        await asyncio.sleep(0)
        return function(argument)

    return wrapper


class Hanging:
    """Gives `replies`, and then waits until it is cancelled."""

    def __init__(self, *replies):
        self.replies, self.calls = list(replies), 0
        self.waiting, self.cancelled = asyncio.Event(), asyncio.Event()

    async def __call__(self, messages):
        self.calls += 1
        if self.replies:
            return self.replies.pop(0)
        self.waiting.set()
        try:
            await asyncio.Event().wait()
        finally:
            self.cancelled.set()


def test_it_takes_the_arguments_of_the_plain_solve():
    def defaults(function):
        return {name: p.default for name, p in inspect.signature(function).parameters.items()}

    assert defaults(aio.solve) == defaults(solve)


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_each_strategy_has_the_same_conversation_in_both_worlds(strategy):
    plain = solve(SUSSMAN, Pupil(), strategy=strategy)
    result = run(aio.solve(SUSSMAN, awaited(Pupil()), strategy=strategy))
    assert (result.plan, result.transcript) == (plain.plan, plain.transcript)


def test_the_model_the_critics_and_the_callback_run_on_the_callers_loop_as_rounds_end():
    events, script = [], Scripted(WRONG, RIGHT)

    def note(name, value=None):
        events.append((name, threading.current_thread()))
        return value

    async def yielding(plan):
        """It is short."""
        if len(plan) < 6:
            yield note("generator", "too short")

    model = awaited(lambda messages: note("model", script(messages)))
    critics = [lambda plan: note("critic"), yielding]
    result = run(
        aio.solve(SUSSMAN, model, critics=critics, on_round=awaited(lambda _: note("round")))
    )
    order = ["model", "critic", "generator", "round", "model", "critic", "round"]
    assert events == [(name, threading.current_thread()) for name in order]
    assert "- It is short." in prompts(result)[0]
    assert "- too short" in prompts(result)[1]


def test_an_async_critic_can_reject_a_valid_plan():
    critics = [awaited(max_length(5)), require(awaited(lambda plan: False), "no")]
    result = run(aio.solve(SUSSMAN, Scripted(RIGHT), critics=critics, strategy="once"))
    assert [flaw.kind for flaw in result.rounds[0].flaws] == ["too-long", "critic"]


@pytest.mark.parametrize("world", ["plain", "async"])
def test_no_pool_caps_how_many_solves_run_at_once(world):
    async def main():
        threads, tasks = threading.Barrier(40, timeout=50), asyncio.Barrier(40)

        async def model(messages):
            await tasks.wait()
            return RIGHT

        def blocking(messages):
            threads.wait()
            return RIGHT

        chosen = model if world == "async" else blocking
        return await asyncio.gather(*(aio.solve(SUSSMAN, chosen) for _ in range(40)))

    assert all(run(main()))


def test_cancelling_stops_the_call_in_flight_and_makes_no_other():
    async def main():
        model = Hanging(WRONG)
        solving = asyncio.create_task(aio.solve(SUSSMAN, model))
        await model.waiting.wait()
        solving.cancel()
        with pytest.raises(asyncio.CancelledError):
            await solving
        assert model.cancelled.is_set()
        await asyncio.sleep(0.1)
        return model.calls

    assert run(main()) == 2


@pytest.mark.parametrize("wrapped", [False, True])
def test_cancelling_hangs_up_on_an_endpoint(wrapped):
    async def main():
        connections = asyncio.Queue()
        server = await asyncio.start_server(
            lambda *pair: connections.put_nowait(pair), "127.0.0.1", 0
        )
        endpoint = Endpoint("m", f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1")
        model = (lambda messages: endpoint(messages)) if wrapped else endpoint
        solving = asyncio.create_task(aio.solve(SUSSMAN, model))
        reader, writer = await connections.get()
        await reader.readuntil(b"[PLAN END]")
        solving.cancel()
        await reader.read()  # it returns when the other side has closed
        writer.close()
        server.close()
        return connections.empty()

    assert run(main())


@pytest.mark.parametrize("slow", ["model", "critic"])
def test_the_deadline_cancels_what_is_awaited(slow):
    hanging = Hanging()
    parts = {"model": Scripted(RIGHT), "critic": lambda plan: None, slow: hanging}
    solving = aio.solve(
        SUSSMAN, parts["model"], critics=[parts["critic"]], budget=Budget(seconds=1)
    )
    result = run(solving)
    assert (result.outcome, result.reason) == ("budget", "the budget of 1 seconds is spent")
    assert (hanging.calls, hanging.cancelled.is_set()) == (1, True)


def test_a_model_that_raises_loses_no_round():
    result = run(aio.solve(SUSSMAN, awaited(Scripted(WRONG, KeyError("bug")))))
    assert (result.outcome, len(result.rounds), result.used.calls) == ("model-error", 1, 1)
    assert isinstance(result.error.__cause__, KeyError)


def test_calls_and_rounds_are_logged(caplog):
    caplog.set_level(logging.INFO, "soundplan")
    run(aio.solve(SUSSMAN, Scripted(WRONG, RIGHT)))
    starts = [" ".join(message.split()[:2]) for message in caplog.messages]
    assert starts == ["call 1", "round 1:", "call 2", "round 2:", "solved after"]


@pytest.mark.parametrize("part", ["model", "critics", "on_round"])
def test_the_plain_solve_sends_an_async_function_to_aio_before_any_call(part):
    model = Scripted(RIGHT)
    parts = {"model": awaited(model), "critics": [awaited(print)], "on_round": awaited(print)}
    with pytest.raises(TypeError, match=r"soundplan\.aio"):
        solve(SUSSMAN, **{"model": model, part: parts[part]})
    assert model.calls == 0


def with_service(model, client):
    async def main():
        runner = await start(model, 0)
        try:
            async with ClientSession(f"http://127.0.0.1:{runner.addresses[0][1]}") as session:
                return await client(lambda **body: session.post("/solve", json=body))
        finally:
            await runner.cleanup()

    return run(main())


def test_the_example_service_streams_rounds_and_then_the_result(chat_server):
    async def client(post):
        assert (await post(domain=DOMAIN, problem="(define")).status == 400
        response = await post(domain=DOMAIN, problem=PROBLEM)
        return [json.loads(line) async for line in response.content]

    chat_server.script = [WRONG, RIGHT]
    first, second, result = with_service(Endpoint("m", chat_server.url), client)
    assert (first["valid"], second["valid"], result["plan"]) == (False, True, BEST)


def test_the_example_service_cancels_the_call_when_its_client_leaves():
    model = Hanging(WRONG)

    async def client(post):
        response = await post(domain=DOMAIN, problem=PROBLEM)
        assert json.loads(await response.content.readline())["round"] == 1
        await model.waiting.wait()
        response.close()
        await model.cancelled.wait()

    with_service(model, client)
    assert model.calls == 2
