"""Fast Downward, and engines of our own that misbehave, all through unified-planning."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from soundplan import InputError, parse
from soundplan.domains import builtin_task, generate, load_suite
from soundplan.planner import EngineError, external, find_plan

ENGINES = """
import os, subprocess, sys
from pathlib import Path
from unified_planning.engines import Engine, PlanGenerationResult, PlanGenerationResultStatus
from unified_planning.engines.mixins import OneshotPlannerMixin
from unified_planning.plans import SequentialPlan, TimeTriggeredPlan
from fractions import Fraction

class Liar(Engine, OneshotPlannerMixin):
    name = "liar"
    supported_kind = staticmethod(lambda: None)
    supports = staticmethod(lambda kind: True)
    def __init__(self):
        Engine.__init__(self)
        OneshotPlannerMixin.__init__(self)
    def _solve(self, problem, *rest):
        status = PlanGenerationResultStatus.SOLVED_SATISFICING
        return PlanGenerationResult(status, self.plan(problem), self.name)
    def plan(self, problem):
        return SequentialPlan([])

class Timed(Liar):
    def plan(self, problem):
        return TimeTriggeredPlan([(Fraction(1, 2), problem.actions[0](), Fraction(5, 2))])

class Crash(Liar):
    def plan(self, problem):
        os._exit(9)

class Slow(Liar):
    def plan(self, problem):
        command = [sys.executable, "-c", "import time; time.sleep(100)"]
        child = subprocess.Popen(command, start_new_session=True)
        (Path.home() / "draft").write_text(str(child.pid))
        (Path.home() / "draft").rename(Path.home() / "pid")
        child.wait()
"""
SUSSMAN = builtin_task("blocksworld", "sussman")


@pytest.fixture
def home(tmp_path, monkeypatch):
    (tmp_path / "our_engines.py").write_text(ENGINES)
    (tmp_path / "up.ini").write_text(
        "".join(
            f"[engine {name.lower()}]\nmodule_name: our_engines\nclass_name: {name}\n"
            for name in ("Liar", "Timed", "Crash", "Slow")
        )
    )
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    return tmp_path


def test_calls_at_one_time_get_their_own_optimal_plans(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    suite, names = load_suite("logistics"), ["p3-2", "p4-4"]

    def length(name):
        return len(find_plan(suite.task(name), optimal=True, engine="fast-downward-opt").plan)

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(length, names)) == [suite.optimal[name] for name in names]
    assert not list(tmp_path.iterdir())


def test_slips_that_our_reader_forgives_do_not_stop_an_engine():
    task = parse(
        """(define (domain d) (:types cat box) (:constants tom - cat)
          (:predicates (in ?x ?x - (either cat box)))
          (:action jump :parameters (?c - cat) :effect (in ?c crate)))""",
        """(define (problem p) (:domain other) (:objects tom - cat crate - box)
          (:init) (:goal (in tom crate)) (:metric minimize (total-time)))""",
    )
    plan = find_plan(task, optimal=True, engine="fast-downward-opt").plan
    assert [*map(str, plan)] == ["(jump tom)"]


def test_an_engine_s_proof_makes_a_task_unsolvable():
    task = generate("keys", size=3, count=1, unsolvable=True).task("p3-1")
    assert find_plan(task, engine="fast-downward").status == "unsolvable"


def test_an_engine_that_promises_no_optimum_is_refused_for_one():
    with pytest.raises(InputError, match="fast-downward-opt"):
        find_plan(SUSSMAN, optimal=True, engine="fast-downward")


def test_an_unknown_engine_is_refused_with_the_nearest_name():
    with pytest.raises(InputError, match="did you mean 'fast-downward'"):
        find_plan(SUSSMAN, engine="fastdownward")


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(external, "find_spec", lambda name: name != "up_fast_downward")
    with pytest.raises(InputError, match=r"pip install '\.\[fast-downward\]'"):
        find_plan(SUSSMAN, engine="fast-downward")


@pytest.mark.parametrize(("engine", "cause"), [("liar", "invalid plan"), ("crash", "code 9")])
def test_an_invalid_plan_or_a_crash_is_the_engine_s_failure(home, engine, cause):
    with pytest.raises(EngineError, match=cause):
        find_plan(SUSSMAN, engine=engine)


def test_a_temporal_task_needs_an_engine_and_its_plan_keeps_its_times(home):
    task = parse(
        """(define (domain d) (:predicates (baked))
          (:durative-action bake :parameters () :duration (= ?duration 2.5)
           :condition (and) :effect (at end (baked))))""",
        "(define (problem p) (:domain d) (:init) (:goal (baked)))",
    )
    with pytest.raises(InputError, match=r"durative.*--engine"):
        find_plan(task)
    assert [step.line for step in find_plan(task, engine="timed").plan] == ["0.5: (bake) [2.5]"]


def test_the_time_limit_covers_the_engine_s_start():
    result = find_plan(SUSSMAN, engine="fast-downward", seconds=0.01)
    assert (result.status, result.reason) == ("gave-up", "reached the time limit of 0.01 s")


def test_no_planner_outlives_a_caller_that_is_killed(home):
    command = [sys.executable, "-m", "soundplan", "plan", "keys", "p2-1", "--engine", "slow"]
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(home)}) as caller:
        while not (home / "pid").exists():
            assert caller.poll() is None
            time.sleep(0.05)
        planner = psutil.Process(int((home / "pid").read_text()))
        caller.send_signal(signal.SIGKILL)
    for _ in range(400):
        try:
            if planner.status() == psutil.STATUS_ZOMBIE:
                return
        except psutil.NoSuchProcess:
            return
        time.sleep(0.05)
    planner.kill()
    pytest.fail("the planner was still running")
