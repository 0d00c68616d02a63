"""Planning by a unified-planning engine, in a process and a folder of its own.

Fast Downward keeps its work in the current folder, so calls that share one swap their plans.
"""

import json
import os
import subprocess
import sys
from fractions import Fraction
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from soundplan.pddl.errors import InputError
from soundplan.pddl.numbers import exact
from soundplan.pddl.plans import Step
from soundplan.pddl.spelling import respelled
from soundplan.pddl.task import Task
from soundplan.planner.portable import portable_texts
from soundplan.planner.resources import out_of_time
from soundplan.planner.result import EngineError, PlanResult
from soundplan.wording import did_you_mean, install_hint, printable, quote, shorten

_PROGRAM = Path(__file__).with_name("engine_process.py")
_GRACE = 5  # seconds for the process to end its planner, once told to stop
_LONGEST_WAIT = 2**31 // 1000  # seconds; some systems count a wait in 32 bits of milliseconds
_UNKNOWN = {
    "UNSOLVABLE_INCOMPLETELY": "found no plan, and did not prove that there is none",
    "TIMEOUT": "ran out of time",
    "MEMOUT": "ran out of memory",
}


def run_engine(task: Task, engine: str, optimal: bool, seconds: float | None) -> PlanResult:
    """The engine's answer, whose plan is yet to be validated."""
    _require_installed(engine)
    domain, problem = portable_texts(task)
    request = {"engine": engine, "optimal": optimal, "domain": domain, "problem": problem}
    limit = _LONGEST_WAIT if seconds is None else min(seconds, _LONGEST_WAIT)
    match _ask(request | {"seconds": limit}):
        case None:
            return PlanResult("gave-up", reason=out_of_time(limit))
        case {"status": "NO_SUCH_ENGINE", "engines": names}:
            raise InputError(
                f"no planning engine {quote(engine)} is installed "
                f"(installed: {', '.join(names) or 'none'}){did_you_mean(engine, names)}"
            )
        case {"status": "NOT_OPTIMAL", "engines": names}:
            raise InputError(
                f"{engine} does not promise optimal plans "
                f"(installed engines that do: {', '.join(names) or 'none'})"
            )
        case {"status": "SOLVED_SATISFICING"} if optimal:
            return PlanResult("gave-up", reason=f"{engine} did not prove its plan optimal")
        case {"status": "SOLVED_SATISFICING" | "SOLVED_OPTIMALLY", "plan": list(steps)}:
            return PlanResult("solved", respelled((_step(*s) for s in steps), task.spellings))
        case {"status": "UNSOLVABLE_PROVEN"}:
            return PlanResult("unsolvable", reason=f"{engine} proved that there is no plan")
        case {"status": status} if status in _UNKNOWN:
            return PlanResult("gave-up", reason=f"{engine} {_UNKNOWN[status]}")
        case answer:
            detail = shorten(" ".join(answer["detail"].split()), 400)
            raise EngineError(printable(f"{engine} failed: {detail}"))


def _require_installed(engine: str) -> None:
    extra, modules = "engines", ["unified_planning", "psutil"]
    if engine.startswith("fast-downward"):
        extra, modules = "fast-downward", [*modules, "up_fast_downward"]
    if not all(map(find_spec, modules)):
        raise InputError(f"--engine needs an extra; {install_hint(extra)}")


def _step(name: str, arguments: list[str], *timing: str | None) -> Step:
    start, duration = (None if text is None else exact(Fraction(text)) for text in timing)
    return Step(name, tuple(arguments), start, duration)


def _ask(request: dict[str, Any]) -> dict[str, Any] | None:
    """The process's answer, or None if time ran out first."""
    with TemporaryDirectory(prefix="soundplan-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        (folder / "request.json").write_text(json.dumps(request), "utf-8")
        with open(folder / "log", "wb") as log:
            process = subprocess.Popen(
                [sys.executable, "-P", _PROGRAM],
                cwd=folder,
                env=os.environ | {"TMPDIR": name, "PYTHONHASHSEED": "0"},
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                start_new_session=True,  # Ctrl-C must leave it alive to end its planner
            )
        try:
            process.wait(request["seconds"])
        except subprocess.TimeoutExpired:
            return None
        finally:
            _stop(process)
        if (folder / "answer.json").exists():
            answer: dict[str, Any] = json.loads((folder / "answer.json").read_text("utf-8"))
            return answer
        output = (folder / "log").read_text("utf-8", "replace")[-300:]
        return {"detail": f"its process ended with code {process.returncode}. {output}"}


def _stop(process: "subprocess.Popen[bytes]") -> None:
    """The end of its input tells the process to stop, and comes even if we are killed."""
    try:
        process.communicate(timeout=_GRACE)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
