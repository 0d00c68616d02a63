"""Ranges of sizes and lengths, and twins."""

from collections import Counter
from itertools import permutations

import pytest

from soundplan import InputError, validate
from soundplan.domains import Suite, generate
from soundplan.mystery.schemes import make_renaming
from soundplan.pddl import write_domain, write_problem
from soundplan.pddl.source import Source
from tests.verifier.reference import least_cost


def tasks(suite):
    return [suite.task(name) for name in suite.problems]


def sizes(suite):
    return Counter(int(name[1:].split("-")[0]) for name in suite.problems)


def least_renaming(task):
    """The same for twins, by trying every order of the objects."""
    parts = task.problem.facts, [atom.fact for atom in task.problem.goal.parts]
    orders = (dict(zip(task.objects, order, strict=True)) for order in permutations(task.objects))
    return str(min([sorted([*map(n.get, f, f)] for f in part) for part in parts] for n in orders))


def test_sizes_are_spread_evenly_and_each_gives_what_it_gives_alone():
    suite = generate("keys", size=range(3, 6), count=10, seed=2, optimal=False)
    assert sizes(suite) == {3: 4, 4: 3, 5: 3}
    alone = generate("keys", size=4, count=3, seed=2, optimal=False)
    assert alone.problems.items() <= suite.problems.items()


def test_larger_sizes_make_up_for_one_that_runs_out():
    assert sizes(generate("blocksworld", size=[2, 4], count=20, optimal=False)) == {2: 6, 4: 14}


@pytest.mark.parametrize(("domain", "size"), [("blocksworld", [4, 5]), ("rovers", 2), ("hanoi", 4)])
def test_lengths_are_spread_evenly_and_are_the_optimal_ones(domain, size):
    suite = generate(domain, size=size, length=range(6, 10), count=8)
    assert Counter(map(least_cost, tasks(suite))) == {6: 2, 7: 2, 8: 2, 9: 2}
    assert list(suite.optimal.values()) == list(map(least_cost, tasks(suite)))
    assert all(validate(suite.task(name), plan) for name, plan in suite.plans.items())
    assert len({*sizes(suite).values()}) == 1


def test_a_few_problems_still_cover_the_range():
    suite = generate("hanoi", size=5, length=range(4, 21), count=3)
    assert sorted(suite.optimal.values()) == [4, 12, 20]


def test_a_problem_that_was_cut_short_starts_with_no_cost():
    (task,) = tasks(generate("shopping", size=4, length=3, count=1))
    assert dict(task.problem.values)[("total-cost",)] == 0


def test_lengths_out_of_reach_are_refused():
    with pytest.raises(InputError, match="0 new problems of the lengths"):
        generate("blocksworld", size=3, length=range(9, 12), count=1)


def test_distinct_gives_each_problem_of_three_blocks_once_and_no_more():
    every = generate("blocksworld", size=3, count=156, optimal=False)
    classes = {*map(least_renaming, tasks(every))}
    suite = generate("blocksworld", size=3, count=len(classes), distinct=True, optimal=False)
    assert {*map(least_renaming, tasks(suite))} == classes
    with pytest.raises(InputError, match=f"only {len(classes)} distinct problems"):
        generate("blocksworld", size=3, count=len(classes) + 1, distinct=True)


@pytest.mark.parametrize("scheme", [None, "random"])
def test_no_problem_is_a_twin_of_an_excluded_one_even_under_other_names(scheme):
    training = generate("blocksworld", size=4, count=150, seed=1, optimal=False)
    seen = {*map(least_renaming, tasks(training))}
    if scheme:
        renamed = [*map(make_renaming(tasks(training), scheme).task, tasks(training))]
        problems = {t.problem.name: Source("p", write_problem(t.problem)) for t in renamed}
        training = Suite("renamed", Source("d", write_domain(renamed[0].domain)), problems)

    def twins(**more):
        suite = generate("blocksworld", size=4, count=30, seed=2, optimal=False, **more)
        return sum(least_renaming(task) in seen for task in tasks(suite))

    assert (twins() > 5, twins(exclude=training)) == (True, 0)


def test_a_plan_that_the_verifier_rejects_stops_the_generator(monkeypatch):
    from soundplan.domains.generation.builtin import GENERATORS

    real = GENERATORS["gripper"]
    broken = real._replace(draw=lambda *arguments: real.draw(*arguments)._replace(plan=()))
    monkeypatch.setitem(GENERATORS, "gripper", broken)
    with pytest.raises(RuntimeError, match="verifier rejects"):
        generate("gripper", size=2)
