"""Many solves at once through `soundplan.aio`, against a loopback endpoint that is slow to reply.

Usage: python benchmarks/concurrent_solves.py [SOLVES [LATENCY]]. It needs aiohttp, and Linux.
"""

import asyncio
import resource
import socket
import sys
import time
from multiprocessing import get_context

from soundplan import aio
from soundplan.domains import builtin_task
from soundplan.modulo import Endpoint

CALLS = 2  # of each solve: a wrong plan, and then a right one
RIGHT = "(unstack c a)\n(put-down c)\n(pick-up b)\n(stack b c)\n(pick-up a)\n(stack a b)"


def serve(listener, latency):
    from aiohttp import web

    async def complete(request):
        messages = (await request.json())["messages"]
        await asyncio.sleep(latency)
        message = {"content": RIGHT if len(messages) > 1 else "(pick-up a)"}
        return web.json_response({"choices": [{"message": message, "finish_reason": "stop"}]})

    app = web.Application()
    app.router.add_post("/v1/chat/completions", complete)
    web.run_app(app, sock=listener, backlog=4096, print=None)


async def measure(model, solves, latency):
    task = builtin_task("blocksworld", "sussman")
    await aio.solve(task, model, strategy="once")  # a service has made its imports already
    wall, processor = time.perf_counter(), time.process_time()
    results = await asyncio.gather(*(aio.solve(task, model) for _ in range(solves)))
    wall, processor = time.perf_counter() - wall, time.process_time() - processor
    assert all(result.solved and result.used.calls == CALLS for result in results)
    ideal, peak = CALLS * latency, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{solves} solves: {wall:.1f} s, {wall / ideal:.2f} times the ideal (target 1.5)")
    print(f"processor time: {processor:.1f} s; peak memory: {peak:.0f} MiB (target 500)")


def main(solves=500, latency=5):
    listener = socket.create_server(("127.0.0.1", 0), backlog=4096)
    server = get_context("fork").Process(target=serve, args=(listener, float(latency)), daemon=True)
    server.start()
    model = Endpoint("slow", f"http://127.0.0.1:{listener.getsockname()[1]}/v1", key_env=None)
    asyncio.run(measure(model, int(solves), float(latency)))


if __name__ == "__main__":
    main(*sys.argv[1:])
