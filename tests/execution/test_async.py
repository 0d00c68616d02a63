"""Async steps, under the plain functions and under `soundplan.aio`."""

import asyncio

import pytest

from soundplan import aio, execution
from soundplan.domains import builtin_task
from soundplan.execution import Graph, Tool
from soundplan.verifier import initial_state, successor


@pytest.fixture(params=["plain", "aio"])
def call(request):
    def call(name, *arguments, **options):
        if request.param == "plain":
            return getattr(execution, name)(*arguments, **options)
        return asyncio.run(getattr(aio, name)(*arguments, **options))

    return call


def test_async_steps_run_and_share_one_event_loop(call):
    async def act(step):
        await asyncio.sleep(0)
        return step, asyncio.get_running_loop()

    run = call("execute", Graph("abc", [(1, 2)]), act)
    steps, loops = zip(*(record.value for record in run.records), strict=True)
    assert (steps, len(set(loops))) == (("a", "b", "c"), 1)


def test_under_aio_tools_and_confirmation_run_on_the_callers_loop():
    async def loop():
        return asyncio.get_running_loop()

    async def main():
        own = asyncio.get_running_loop()

        async def confirm(tool, arguments):
            return asyncio.get_running_loop() is own

        tools = [Tool(loop, irreversible=True)]
        run = await aio.run_tool_plan("#E1 = loop()", tools, confirm=confirm)
        return run.records[0].value is own

    assert asyncio.run(main())


def test_a_late_async_tool_is_cancelled_before_its_effect(call):
    fate = []

    async def wipe():
        try:
            await asyncio.sleep(60)
            fate.append("wiped")
        except asyncio.CancelledError:
            fate.append("cancelled")
            raise

    (record,) = call("run_tool_plan", "#E1 = wipe()", [wipe], timeout=0.2).records
    assert (record.status, fate) == ("timed-out", ["cancelled"])


def test_an_async_refusal_is_a_refusal(call):
    async def permit(step):
        return False

    assert call("execute", Graph("a"), str, permit=permit).records[0].status == "refused"


def test_cancelling_stops_the_step_in_flight_and_starts_no_other():
    async def main():
        started, stopped, steps = asyncio.Event(), asyncio.Event(), []

        async def act(step):
            steps.append(step)
            started.set()
            try:
                await asyncio.sleep(60)
            finally:
                stopped.set()

        run = asyncio.create_task(aio.execute(Graph("ab"), act, workers=1))
        await started.wait()
        run.cancel()
        with pytest.raises(asyncio.CancelledError):
            await run
        await asyncio.wait_for(stopped.wait(), 10)
        await asyncio.sleep(0.1)
        return steps

    assert asyncio.run(main()) == ["a"]


def test_an_async_model_answers_with_tools():
    async def model(messages):
        return "3" if "results" in messages[0]["content"][:40] else "#E1 = len[abc]"

    tools = [Tool(lambda text: len(text), name="len")]
    result = asyncio.run(aio.answer_with_tools("How long is abc?", model, tools))
    assert (result.text, result.runs[0].records[0].value) == ("3", 3)


def test_an_async_environment_is_pursued(call):
    task = builtin_task("blocksworld", "sussman")

    class Table:
        state = initial_state(task)

        async def observe(self):
            return self.state

        async def act(self, step):
            self.state = successor(task, self.state, step)

    assert call("pursue", task, Table()).outcome == "reached"
