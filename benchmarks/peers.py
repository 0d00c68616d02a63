"""Timing soundplan and its peers in the same way: by the processor time that each uses."""

import os
import resource
import subprocess
import sys
import time
from pathlib import Path

CORPUS = Path(__file__).resolve().parents[2] / "shared" / "corpus"
VAL = os.environ.get("VAL")  # the path of VAL's `Validate` program
SOUNDPLAN = [sys.executable, "-m", "soundplan"]


def timed(work, repeats=3):
    """The least processor time of `work`, with its child processes, and its result."""
    seconds = []
    for _ in range(repeats):
        start = _clock()
        result = work()
        seconds.append(_clock() - start)
    return min(seconds), result


def run_process(command):
    """The output of `command`, its processor time alone, and its peak memory in MiB."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([str(word) for word in command], **pipes) as process:
        output = process.stdout.read().decode(errors="replace")
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    return output, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def val(domain, problem, *plans):
    """VAL's verdict on each plan file, from one process, and that process's time."""
    output, seconds, _ = run_process([VAL, "-t", "0.001", domain, problem, *plans])
    reports = output.split("Checking plan: ")[1:]
    verdicts = ["Plan valid" in report for report in reports]
    return verdicts + [False] * (len(plans) - len(verdicts)), seconds  # it crashes on some plans


def row(work, ours, peer, theirs, unit="ms"):
    """Print two times, and how many times as fast as the peer soundplan is."""
    scale = {"s": 1, "ms": 1e3, "us": 1e6}[unit]
    times = f"{ours * scale:9.2f} {unit:2}  {peer:17}{theirs * scale:10.2f} {unit:2}"
    print(f"{work:44}{times}{theirs / ours:9.2f}x", flush=True)


def _clock():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime
