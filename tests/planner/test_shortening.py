from soundplan import validate
from soundplan.domains import builtin_task
from soundplan.pddl import read_plan
from soundplan.planner.shortening import shortened

TASK = builtin_task("blocksworld", "sussman")
BEST = ["(unstack c a)", "(put-down c)", "(pick-up b)", "(stack b c)", "(pick-up a)", "(stack a b)"]


def test_a_shortest_plan_stays_as_it_is():
    assert shortened(TASK, read_plan(BEST)) == read_plan(BEST)


def test_a_detour_goes_even_if_needed_steps_lie_within_it():
    away, back = ["(pick-up b)", "(stack b c)"], ["(unstack b c)", "(put-down b)"]
    plan = read_plan([*away, *back, *BEST, "(unstack a b)", "(stack a b)"])
    assert validate(TASK, plan)
    assert shortened(TASK, plan) == read_plan(BEST)


def test_a_very_long_plan_loses_its_loops():
    plan = read_plan(["(pick-up b)", "(put-down b)"] * 500 + BEST)
    assert shortened(TASK, plan) == read_plan(BEST)
