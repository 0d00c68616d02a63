from collections import Counter
from fractions import Fraction
from random import Random

import pytest
from unified_planning import shortcuts as up
from unified_planning.engines.plan_validator import (
    SequentialPlanValidator,
    TimeTriggeredPlanValidator,
)
from unified_planning.exceptions import UPUsageError
from unified_planning.plans import PartialOrderPlan, SequentialPlan, TimeTriggeredPlan
from unified_planning.test.examples import get_example_problems

import soundplan
from soundplan.integrations.unified_planning import Validator, register, to_plan, to_task
from soundplan.pddl import write_domain, write_plan, write_problem
from tests.integrations.unified_planning.random_problems import random_plan, random_problem

pytestmark = pytest.mark.filterwarnings("ignore:(We cannot establish|.*cannot validate|The Ground)")
START, END = up.StartTiming(), up.EndTiming()


def judge(problem, plan):
    return Validator().validate(problem, SequentialPlan(plan) if type(plan) is list else plan)


def status(problem, plan):
    return judge(problem, plan).status.name


def doubt(problem, plan):
    result = judge(problem, plan)
    assert result.status.name == "UNKNOWN"
    assert not result
    return result.log_messages[0].message


def timed(*entries):
    return TimeTriggeredPlan([(Fraction(t), step, d and Fraction(d)) for t, step, d in entries])


def tank(kind=None, dose=Fraction(1, 3)):
    problem = up.Problem("tank")
    level = problem.add_fluent("level", kind or up.RealType(), default_initial_value=0)
    fill, drain = up.InstantaneousAction("fill"), up.InstantaneousAction("drain")
    fill.add_increase_effect(level, dose)
    drain.add_precondition(up.GT(level, 0))
    drain.add_decrease_effect(level, dose)
    problem.add_actions([fill, drain])
    return problem, level, fill, drain


def kiln():
    problem = up.Problem("kiln")
    hot = problem.add_fluent("hot", default_initial_value=True)
    bake = up.DurativeAction("bake")
    bake.set_fixed_duration(2)
    cool, heat = up.InstantaneousAction("cool"), up.InstantaneousAction("heat")
    cool.add_effect(hot, False)
    heat.add_effect(hot, True)
    problem.add_actions([bake, cool, heat])
    return problem, hot, bake, cool, heat


def test_the_engine_opens_by_name_and_blames_the_very_step():
    problem, _, fill, drain = tank()
    plan = SequentialPlan([fill(), drain(), drain()])
    register()
    register()
    with up.PlanValidator(name="soundplan") as validator:
        result = validator.validate(problem, plan)
    assert (result.status.name, result.reason.name) == ("INVALID", "INAPPLICABLE_ACTION")
    assert result.inapplicable_action is plan.actions[2]
    assert result.log_messages[0].message.startswith("step 3, (drain): needs (< 0 (level))")


def test_three_thirds_make_one():
    problem, level, fill, _ = tank()
    problem.add_goal(up.GE(level, 1))
    assert status(problem, [fill()] * 3) == "VALID"
    assert judge(problem, [fill()] * 2).reason.name == "UNSATISFIED_GOALS"


def test_the_bounds_of_a_type_hold_between_the_steps():
    problem, _, fill, drain = tank(up.IntType(0, 2), 1)
    steps = [fill(), fill(), fill(), drain()]
    assert status(problem, steps[:2]) == "VALID"
    assert judge(problem, steps).inapplicable_action is steps[2]


def test_a_state_invariant_holds_between_the_steps():
    problem, level, fill, drain = tank(dose=1)
    problem.add_state_invariant(up.LT(level, 2))
    assert status(problem, [fill(), drain()]) == "VALID"
    assert status(problem, [fill(), fill(), drain()]) == "INVALID"


def test_a_trajectory_constraint_binds():
    problem, level, fill, drain = tank(dose=1)
    problem.add_trajectory_constraint(up.SometimeAfter(up.Equals(level, 2), up.Equals(level, 0)))
    assert status(problem, [fill(), fill(), drain(), drain()]) == "VALID"
    assert status(problem, [fill(), fill(), drain()]) == "INVALID"


def test_action_costs_are_summed_apart_from_a_fluent_named_total_cost():
    problem, level, fill, drain = tank(dose=1)
    problem.add_fluent("total-cost", up.IntType(), default_initial_value=100)
    metric = up.MinimizeActionCosts({fill: level + Fraction(1, 3)}, default=5)
    problem.add_quality_metric(metric)
    assert judge(problem, [fill(), fill(), drain()]).metric_evaluations == {metric: Fraction(20, 3)}


def test_two_metrics_leave_the_verdict_and_give_a_warning():
    problem, level, fill, _ = tank()
    problem.add_quality_metric(up.MinimizeSequentialPlanLength())
    problem.add_quality_metric(up.MaximizeExpressionOnFinalState(level))
    result = judge(problem, [fill()])
    assert (result.status.name, result.metric_evaluations) == ("VALID", None)
    assert "metric is left out" in result.log_messages[0].message


def test_an_action_of_another_problem_does_not_pass_by_its_name():
    problem, *_ = tank()
    step = up.InstantaneousAction("fill")()
    assert judge(problem, [step]).inapplicable_action is step


def test_a_change_to_the_problem_is_seen_and_none_is_made():
    problem, level, fill, _ = tank()
    assert status(problem, [fill()]) == "VALID"
    assert problem.explicit_initial_values == {}
    problem.add_goal(up.GE(level, 1))
    assert status(problem, [fill()]) == "INVALID"


def test_a_missing_value_that_pddl_would_pass_over_is_unknown():
    problem, level, fill, _ = tank()
    unset = problem.add_fluent("unset", up.RealType())
    fill.add_precondition(up.Or(up.GE(level, 0), up.GE(unset, 0)))
    assert "may lack a value" in doubt(problem, [fill()])


def test_a_simulated_effect_is_unknown():
    problem, _, fill, _ = tank()
    other = problem.add_fluent("other", default_initial_value=False)
    fill.set_simulated_effect(up.SimulatedEffect([other()], lambda *_: [up.TRUE()]))
    assert "simulated effects" in doubt(problem, [fill()])


def test_equal_assignments_in_one_step_are_unknown():
    problem, level, *_ = tank()
    reset = up.InstantaneousAction("reset")
    reset.add_effect(level, 1, up.GE(level, 0))
    reset.add_effect(level, 1, up.LE(level, 0))
    problem.add_action(reset)
    assert "two values" in doubt(problem, [reset()])


def test_other_kinds_of_plan_are_unknown():
    problem, _, fill, _ = tank()
    assert "PartialOrderPlan" in doubt(problem, PartialOrderPlan({fill(): []}))
    problem, *_, cool, _ = kiln()
    assert "sequential plan for a temporal" in doubt(problem, [cool()])


def test_a_duration_has_no_tolerance():
    problem, _, bake, *_ = kiln()
    assert status(problem, timed((0, bake(), 2))) == "VALID"
    assert status(problem, timed((0, bake(), "2.0001"))) == "INVALID"


@pytest.mark.parametrize(
    ("interval", "expected"), [(up.OpenTimeInterval, "VALID"), (up.ClosedTimeInterval, "INVALID")]
)
def test_only_a_closed_interval_needs_its_condition_before_the_start(interval, expected):
    problem, hot, bake, *_ = kiln()
    problem.set_initial_value(hot, False)
    bake.add_effect(START, hot, True)
    bake.add_condition(interval(START, END), hot)
    assert status(problem, timed((0, bake(), 2))) == expected


def test_makespan_waits_for_the_last_timed_effect():
    problem, hot, bake, *_ = kiln()
    problem.add_timed_effect(up.GlobalStartTiming(7), hot, False)
    problem.add_quality_metric(metric := up.MinimizeMakespan())
    assert judge(problem, timed((1, bake(), 2))).metric_evaluations == {metric: 7}


def test_events_at_one_time_are_judged_only_where_both_semantics_agree():
    problem, hot, bake, cool, heat = kiln()
    bake.add_condition(START, hot)
    opposed = timed((1, cool(), None), (1, heat(), None))
    assert judge(problem, opposed).reason.name == "MUTEX_CONFLICT"
    assert "PDDL allows" in doubt(problem, timed((1, heat(), None), (1, heat(), None)))
    assert "PDDL forbids" in doubt(problem, timed((1, bake(), 2), (1, cool(), None)))
    assert status(problem, timed(("1.00001", cool(), None), (1, bake(), 2))) == "VALID"


def test_a_plan_against_the_problems_time_settings_is_unknown():
    problem, _, bake, cool, _ = kiln()
    twice = timed((0, bake(), 2), (1, bake(), 2))
    assert "overlaps itself" in doubt(problem, twice)
    problem.self_overlapping = True
    assert status(problem, twice) == "VALID"
    problem.epsilon = "0.5"
    assert "epsilon" in doubt(problem, timed((0, bake(), 2), ("0.1", cool(), None)))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda p, hot, bake: p.add_timed_goal(up.GlobalStartTiming(1), hot), "timed goals"),
        (lambda p, hot, bake: bake.add_condition(START + 1, hot), "intermediate"),
        (lambda p, hot, bake: bake.add_effect(END + 1, hot, False), "external"),
        (lambda p, hot, bake: bake.add_condition(up.GlobalStartTiming(), hot), "time point"),
        (lambda p, hot, bake: p.add_timed_effect(up.GlobalStartTiming(1), hot, hot), "timed eff"),
        (lambda p, hot, bake: p.add_fluent("unset"), "undefined initial"),
        (lambda p, hot, bake: setattr(p, "discrete_time", True), "discrete time"),
    ],
)
def test_what_has_no_counterpart_is_named(change, words):
    problem, hot, bake, *_ = kiln()
    change(problem, hot, bake)
    assert words in doubt(problem, timed((0, bake(), 2)))
    with pytest.raises(soundplan.InputError, match=words):
        to_task(problem)


def test_the_librarys_own_examples_get_their_labels_or_unknown():
    counts = Counter()
    for name, case in get_example_problems().items():
        if name == "basic_undef_numeric":  # its "valid" plan ends at 2 where the goal needs 1
            assert status(case.problem, case.valid_plans[0]) == "INVALID"
            continue
        for label, plans in (("VALID", case.valid_plans), ("INVALID", case.invalid_plans)):
            for plan in plans:
                found = status(case.problem, plan)
                assert found in (label, "UNKNOWN"), name
                counts[found] += 1
    assert counts["VALID"] >= 40
    assert counts["INVALID"] >= 5


@pytest.mark.parametrize("is_timed", [False, True])
def test_random_plans_agree_with_the_librarys_validators(is_timed):
    counts = Counter()
    for seed in range(40):
        random = Random(seed)
        problem = random_problem(random, is_timed)
        for plan in [random_plan(random, problem, is_timed) for _ in range(3)]:
            ours = judge(problem, plan)
            peer = TimeTriggeredPlanValidator() if is_timed else SequentialPlanValidator()
            peer.error_on_failed_checks = False
            try:
                theirs = peer.validate(problem, plan)
            except UPUsageError:  # a goal or a metric read a missing value
                continue
            counts[ours.status.name] += 1
            if ours:
                assert theirs, seed
                assert ours.metric_evaluations == theirs.metric_evaluations, seed
            elif ours.status.name == "INVALID" and not is_timed:
                # The timed peer overlooks the bounds of types, and some open intervals.
                assert ours.reason == theirs.reason, seed
                assert ours.inapplicable_action is theirs.inapplicable_action, seed
    assert min(counts["VALID"], counts["INVALID"]) >= 15


@pytest.mark.parametrize("is_timed", [False, True])
def test_a_converted_task_and_plan_can_be_written_as_pddl(is_timed):
    written = 0
    for seed in range(20):
        random = Random(seed)
        problem = random_problem(random, is_timed)
        try:
            task = to_task(problem)
        except soundplan.InputError:
            continue
        steps = to_plan(problem, random_plan(random, problem, is_timed))
        again = soundplan.parse(write_domain(task.domain), write_problem(task.problem))
        before, after = (
            soundplan.validate(task, steps),
            soundplan.validate(again, write_plan(steps)),
        )
        assert (after.valid, after.value, again.warnings) == (before.valid, before.value, ())
        written += 1
    assert written >= 10


def test_processes_events_continuous_effects_and_timed_values_keep_their_meaning():
    problem = up.Problem("bath")
    level, flow = (problem.add_fluent(n, up.RealType(), default_initial_value=1) for n in "lf")
    spilt = problem.add_fluent("spilt", default_initial_value=False)
    fill, spill, bail = up.Process("Fill"), up.Event("fill"), up.DurativeAction("bail")
    fill.add_increase_continuous_effect(level, flow)
    spill.add_precondition(up.And(up.GT(level, 10), up.Not(spilt)))
    spill.add_effect(spilt, True)
    bail.set_fixed_duration(2)
    bail.add_decrease_continuous_effect(up.ClosedTimeInterval(START, END), level, 3)
    problem.add_process(fill)
    problem.add_event(spill)
    problem.add_action(bail)
    problem.add_timed_effect(up.GlobalStartTiming(3), flow, 2)
    problem.add_goal(up.Not(spilt))
    problem.add_quality_metric(up.MinimizeExpressionOnFinalState(level))
    result = judge(problem, timed((6, bail(), 2)))  # the level is 4 at time 3, and 10 at time 6
    assert [*result.metric_evaluations.values()] == [8]
    late = judge(problem, timed(("6.001", bail(), 2)))
    assert "the event (fill) at time 6 made false" in late.log_messages[0].message
    assert "sequential plan" in doubt(problem, [bail()])
    task = to_task(problem)
    written = soundplan.parse(write_domain(task.domain), write_problem(task.problem))
    assert not written.warnings
    assert soundplan.validate(written, "6: (bail) [2]").value == 8
