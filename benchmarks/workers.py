"""How near `eval --workers 256` comes to the ideal time, and what it does under a memory cap.

Run it as `python benchmarks/workers.py`. It needs Linux. The endpoint is on loopback, and answers
each call after five seconds with a plan that fails.
"""

import asyncio
import json
import re
import resource
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

MIB = 2**20
WORKERS = 256
_COMMAND = sys.executable, "-m", "soundplan"
_CHOICE = {"message": {"content": "[PLAN]\n[PLAN END]"}, "finish_reason": "stop"}
_BODY = json.dumps({"choices": [_CHOICE], "usage": {"prompt_tokens": 900, "completion_tokens": 9}})


class Server:
    def __init__(self, latency):
        self.latency, self.calls, self.in_flight, self.most_in_flight = latency, 0, 0, 0

    async def serve(self, reader, writer):
        with closing(writer):
            try:
                while head := await reader.readuntil(b"\r\n\r\n"):
                    await reader.readexactly(int(re.search(rb"(?i)content-length: (\d+)", head)[1]))
                    self.calls, self.in_flight = self.calls + 1, self.in_flight + 1
                    self.most_in_flight = max(self.most_in_flight, self.in_flight)
                    await asyncio.sleep(self.latency)
                    self.in_flight -= 1
                    head = f"HTTP/1.1 200 OK\r\nContent-Length: {len(_BODY)}\r\n\r\n"
                    writer.write((head + _BODY).encode())
            except (asyncio.IncompleteReadError, ConnectionError):
                pass


async def run(suite, store, latency, calls, cap=None):
    """The whole command, from its start to its report. `cap` is as for `ulimit -v`, in MiB."""

    def limit():
        if cap:
            resource.setrlimit(resource.RLIMIT_AS, (cap * MIB, cap * MIB))

    server = Server(latency)
    async with await asyncio.start_server(server.serve, "127.0.0.1", 0, backlog=1024) as listener:
        url = f"http://127.0.0.1:{listener.sockets[0].getsockname()[1]}/v1"
        options = {"model": "m", "base-url": url, "workers": WORKERS, "max-calls": calls}
        started, before = time.monotonic(), _children()
        process = await asyncio.create_subprocess_exec(
            *(*_COMMAND, "eval", suite, f"--store={store}"),
            *(f"--{name}={value}" for name, value in options.items()),
            stdout=asyncio.subprocess.DEVNULL,
            preexec_fn=limit,
        )
        code = await process.wait()
    return {
        "exit_code": code,
        "seconds": round(time.monotonic() - started, 1),
        "cpu_seconds": round(sum(_children()[:2]) - sum(before[:2]), 1),
        "workers": server.most_in_flight,
        "calls_paid": server.calls,
        "calls_stored": _stored(store),
    }


def _children():
    return resource.getrusage(resource.RUSAGE_CHILDREN)


def _stored(store):
    if not store.exists():
        return 0
    with closing(sqlite3.connect(store)) as database:
        query = "SELECT (SELECT count(*) FROM calls) + (SELECT count(*) FROM pending_calls)"
        return database.execute(query).fetchone()[0]


def measure(latency=5, calls=4, caps=(250, 500, 1000, 2000)):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        suite = folder / "suite"
        generate = ["generate", "blocksworld", "--size=6", f"--count={WORKERS}", "--no-optimal"]
        subprocess.run([*_COMMAND, *generate, "--out", suite], check=True, capture_output=True)
        free = asyncio.run(run(suite, folder / "free.db", latency, calls))
        free["times_ideal"] = round(free["seconds"] / (latency * calls), 2)
        free["peak_mib"] = round(_children().ru_maxrss / 1024)
        capped = {
            f"under {cap} MiB": asyncio.run(run(suite, folder / f"{cap}.db", 0.05, 1, cap))
            for cap in caps
        }
    return {"no cap": free, **capped}


if __name__ == "__main__":
    print(json.dumps(measure(), indent=1))
