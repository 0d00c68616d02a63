"""Our verdicts beside VAL's recorded ones and unified-planning's."""

import pytest
from hypothesis import given, settings

import soundplan
from soundplan.pddl import read_plan
from soundplan.pddl.plans import write_plan
from tests import random_tasks
from tests.tasks import edge_cases, ipc_cases
from tests.verifier import reference

# VAL takes 1 < 1 to be true, and so lets step 10 open a stack too many.
WRONGLY_VALID = "2008-openstacks-net-benefit-optimal-adl-numeric-fluents/steps-swapped"
# In these VAL's total-time is a count of steps, which stays the same when every step is delayed.
# PDDL 2.1 makes it the end of the last action. Each task has what else its metric adds.
WRONGLY_TIMED = {
    "2004-umts-flaw-temporal-strips": 0,
    "2004-umts-temporal-strips": 0,
    "2006-pathways-preferences-complex": 2,
}


def test_competition_plans_get_the_verdict_step_and_value_that_val_gave():
    assert len(ipc_cases()) == 515
    for case, task in ipc_cases():
        verdict = soundplan.validate(task, case["plan"])
        if case["id"] == WRONGLY_VALID:
            assert verdict.flaws[0].unmet[0].values == (1, 1)
            continue
        assert verdict.valid == case["valid"], case["id"]
        assert verdict.valid or verdict.flaws[0].message, case["id"]
        if case["step"]:
            assert verdict.flaws[0].step == case["step"], case["id"]
        value = case["value"]
        if value is not None and (name := case["id"].split("/")[0]) in WRONGLY_TIMED:
            end = max(step.time + step.duration for step in read_plan(case["plan"]))
            value = end + WRONGLY_TIMED[name]
        if value is not None:
            assert float(verdict.value) == pytest.approx(float(value), rel=1e-4), case["id"]


def test_edge_cases_get_their_verdict_step_and_words():
    for case in edge_cases():
        try:
            task = soundplan.parse(case["domain_text"], case["problem_text"])
        except soundplan.InputError as error:
            outcome, words, step = "error", str(error), None
        else:
            verdict = soundplan.validate(task, case["plan"])
            outcome = "valid" if verdict.valid else "invalid"
            words = " ".join(flaw.message for flaw in verdict.flaws)
            step = verdict.flaws[0].step if verdict.flaws else None
        assert outcome == case["expect"], case["id"]
        assert case.get("step") in (None, step), case["id"]
        assert all(word in words for word in case["mentions"]), case["id"]


@settings(max_examples=12)
@given(random_tasks.task_texts(random_tasks.STRIPS), random_tasks.st.randoms(use_true_random=True))
def test_random_plans_get_the_verdict_of_unified_planning(texts, rng):
    from unified_planning.engines import SequentialPlanValidator
    from unified_planning.exceptions import UPTypeError
    from unified_planning.io import PDDLReader

    task, reader = soundplan.parse(*texts), PDDLReader()
    problem = reader.parse_problem_string(*texts)
    for plan in map(write_plan, random_tasks.random_plans(rng, reference.Interpreter(task))):
        try:
            result = SequentialPlanValidator().validate(
                problem, reader.parse_plan_string(problem, plan)
            )
        except UPTypeError:
            result = False
        assert soundplan.validate(task, plan).valid == bool(result)
