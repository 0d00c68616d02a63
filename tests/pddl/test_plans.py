from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from soundplan import validate
from soundplan.pddl import Step, Unreadable, read_plan, write_plan
from tests.tasks import small

FF_LOG = """ff: parsing domain file
ff: found legal plan as follows

step    0: GO A B
        1: STOP

time spent:    0.00 seconds instantiating 4 easy, 0 hard action templates
"""
ENHSP_LOG = (
    "Grounding..\nProblem Solved\n\nFound Plan:\n0.0: (go a b)\n1.0: (stop)\n\nPlan-Length:2\n"
)


@pytest.mark.parametrize(
    "text",
    [
        "(go a b)\n(stop)",
        "\ufeff(GO A B)\r\n\r\n  ( stop )  ; done (really)\r\n",
        "(go a b)\n(stop )\n; cost = 2 (unit cost)\n",
        "go a b (1)\nstop  (1)\n",
        "1. (go a b)\n2) (stop)",
        "Step 1: (go a b)\nStep 2: (stop)",
        "(go a b) (stop)",
        "(go a\n  b)\n(stop)",
        "; Version LPG-td-1.4\n0:   (GO A B) [1])\n1:   (STOP) [1])\n",
        FF_LOG,
        ENHSP_LOG,
    ],
)
def test_each_form_gives_the_same_steps(text):
    assert [step[:2] for step in read_plan(text)] == [("go", ("a", "b")), ("stop", ())]


@pytest.mark.parametrize(
    "line", ["0.250: (go a)  [1.500]", "0.25:(GO A)[1.5]", "2.5E-1: (go a) [D:1.50; C:0.10]"]
)
def test_times_and_durations_are_exact(line):
    assert read_plan(line) == (Step("go", ("a",), Fraction(1, 4), Fraction(3, 2)),)


@pytest.mark.parametrize(
    "line",
    ["go a", "(go a", "(go a))", "()", "(go (a))", "(go a) twice", "(go a, b)", "-1: (go a)"],
)
def test_a_line_that_is_no_step_keeps_its_place(line):
    assert read_plan(f"(one)\n{line}\n(two)") == (Step("one"), Unreadable(line), Step("two"))


@pytest.mark.parametrize("line", ["(crash)", "(crash) ; why", "(a) (b)", " 2: CRASH", "(crash"])
def test_a_log_with_a_step_outside_its_plan_is_not_trimmed(line):
    for text in (f"{FF_LOG}{line}\n", f"{line}\n{ENHSP_LOG}"):
        assert Unreadable in map(type, read_plan(text))


def test_only_a_line_break_ends_a_comment():
    assert read_plan("; no\u2028(go)\x0c(go)\n") == ()


@given(st.text("(go a)\n 1:.[];"))
def test_writing_keeps_every_step_and_every_unreadable_line(text):
    plan = read_plan(text)
    copy = read_plan(write_plan(plan))
    assert [*map(type, copy)] == [*map(type, plan)]
    assert [s for s in copy if isinstance(s, Step)] == [s for s in plan if isinstance(s, Step)]


LOGS = {
    "Fast Downward": "[t=0.1s, 9 KB] Solution found!\n[t=0.1s, 9 KB] Actual search time: 0.1s\n"
    "{} a b (1)\nstop  (1)\n[t=0.1s, 9 KB] Plan length: 2 step(s).\n",
    "FF": "ff: found legal plan as follows\nstep 0: {} A B\n 1: STOP\n 2: REACH-GOAL\n\n"
    "time spent: 0.00 seconds\n",
    "LPG": "Plan computed:\n   Time: (ACTION) [action Duration; action Cost]\n"
    " 0.0000: ({} A B) [D:1.00; C:0.10]\n 1.0000: (STOP) [D:1.00; C:0.10]\n\nSolution number: 1\n",
    "POPF": "b (1.000 | 2.000);;;; \n;;;; Solution Found\n; Cost: 2\n"
    "0.000: ({} a b)  [1.000]\n1.001: (stop)  [1.000]\n",
    "OPTIC": "(G)\n; LP calculated the cost\n\n; Plan found with metric 2\n0.000: ({} a b)  [1]\n"
    "1.001: (stop)  [1]\n\n * All goal deadlines now no later than 2\n",
    "TFD": "Found new plan:\n0.1: (rough) [1]\nRescheduled Plan:\n0.01: ({} a b) [1]\n"
    "1.02: (stop) [1]\nSolution with original makespan 2 found\n",
    "older TFD": "Plan:\n0.1: (rough) [1]\nnew Plan:\n0.01: ({} a b) [1]\n1.02: (stop) [1]\n"
    "Solution with original makespan 2 found\n",
    "Madagascar": "PLAN FOUND: 1 steps\nSTEP 0: {}(a,b) stop()\n2 actions in the plan.\n",
    "OPTIC, cut": "Solution Found\n; Cost: 2\n0.000: ({} a b)  [1.000]\n1.001: (stop)  [1.000]\n",
    "TFD and its file": "Rescheduled Plan:\n0.01: ({0} a b) [1]\n1.02: (stop) [1]\n"
    "Plan length: 2 step(s).\n0.01: ({0} a b) [1]\n1.02: (stop) [1]\n",
    "BFWS": "Plan found with cost: 2\n1. ({} A B)\n2. (STOP)\nTime: 0.1\nGenerated: 4\n",
    "unified-planning": "SequentialPlan:\n    {}(a, b)\n    stop\n",
    "unified-planning, timed": "TimeTriggeredPlan:\n    0.0: {}(a, b) [2.0]\n    2.01: stop\n",
    "ENHSP": "Found Plan:\n0: ({} a b)\n0: -----waiting---- [4.0]\n4.0: (stop)\n\nPlan-Length:3\n",
}


@pytest.mark.parametrize("planner", LOGS)
def test_the_last_plan_in_a_planners_output_counts(planner):
    log = f"Parsing...\n{LOGS[planner].format('worse')}\nSearching\n{LOGS[planner].format('go')}"
    for text in (log, log.replace("\n", "\r\n")):
        assert [step[:2] for step in read_plan(text)] == [("go", ("a", "b")), ("stop", ())]


@pytest.mark.parametrize("planner", LOGS)
@pytest.mark.parametrize("line", ["(crash)", "9.5: (crash) [1]", "crash a (1)", "STEP 3: crash(a)"])
def test_no_line_that_looks_like_a_step_is_dropped_from_a_planners_output(planner, line):
    log = LOGS[planner].format("go")
    for text in (f"{line}\n{log}", f"{log}{line}\n", f"{log}\nDone.\n{line}\n"):
        assert "crash" in write_plan(read_plan(text))


def test_a_real_action_named_reach_goal_is_kept():
    assert len(read_plan(LOGS["FF"].format("go"), small("(:action reach-goal)"))) == 3


@pytest.mark.parametrize("line", ["-1: (go) [5]", "0: (go) [-0.5]"])
def test_a_negative_time_or_duration_is_named(line):
    (flaw,) = validate(small("(:action go)", "(:goal (and))"), line).flaws
    assert "no time or duration can be negative" in flaw.message
