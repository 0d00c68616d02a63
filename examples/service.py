"""A planning service that streams each round as a line of JSON, and stops when its client leaves.

It needs aiohttp. Run it as `python examples/service.py MODEL BASE_URL`, and POST a JSON object with
the PDDL texts `domain` and `problem` to http://127.0.0.1:8000/solve.
"""

import asyncio
import json
import sys

from aiohttp import web

import soundplan
from soundplan import aio
from soundplan.modulo import Endpoint

BUDGET = soundplan.Budget(calls=5, seconds=120)


def make_app(model):
    async def solve(request):
        task = await task_in(request)
        response = web.StreamResponse(headers={"Content-Type": "application/x-ndjson"})
        await response.prepare(request)

        async def send(item):
            await response.write(json.dumps(item.to_json()).encode() + b"\n")

        await send(await aio.solve(task, model, budget=BUDGET, on_round=send))
        return response

    app = web.Application()
    app.router.add_post("/solve", solve)
    return app


async def task_in(request):
    try:
        match await request.json():
            case {"domain": str(domain), "problem": str(problem)}:
                return await asyncio.to_thread(soundplan.parse, domain, problem)
    except (ValueError, soundplan.InputError) as error:
        raise web.HTTPBadRequest(text=str(error)) from None
    raise web.HTTPBadRequest(text="send an object with the texts 'domain' and 'problem'")


async def start(model, port):
    # With this setting a disconnect cancels the handler, and so the model's call in flight.
    runner = web.AppRunner(make_app(model), handler_cancellation=True)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", port).start()
    return runner


async def main(name, base_url):
    await start(Endpoint(name, base_url), 8000)
    await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
