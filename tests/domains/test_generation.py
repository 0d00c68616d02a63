from collections import Counter
from random import Random

import pytest

from soundplan import InputError, read_answer, validate
from soundplan.domains import builtin_task, generate, load_suite
from soundplan.domains.blocksworld import draw_towers
from soundplan.domains.generation.builtin import GENERATORS
from soundplan.pddl import check
from soundplan.planner import find_plan
from soundplan.prose import phrasing_of
from tests.planner.reference import least_cost

each_domain = pytest.mark.parametrize("domain", ["blocksworld", "logistics", "gripper", "keys"])


def tasks(suite):
    return [suite.task(name) for name in suite.problems]


# The states of 3, 4 and 5 blocks (OEIS A000262), and chi-squared's 99.9% point for each.
@pytest.mark.parametrize(("size", "states", "bound"), [(3, 13, 33), (4, 73, 115), (5, 501, 604)])
def test_every_state_of_blocks_is_equally_likely(size, states, bound):
    random, each = Random(0), 40
    seen = Counter(str(draw_towers(random, list("abcde"[:size]))) for _ in range(states * each))
    assert len(seen) == states
    assert sum((times - each) ** 2 / each for times in seen.values()) < bound


@pytest.mark.parametrize("unsolvable", [False, True])
@pytest.mark.parametrize(
    ("domain", "size"),
    [("blocksworld", 2), ("blocksworld", 3), ("logistics", 1), ("gripper", 2), ("keys", 2)],
)
def test_all_the_problems_that_exist_can_be_had_and_one_more_is_refused(domain, size, unsolvable):
    generator, random = GENERATORS[domain], Random(1)
    drafts = (generator.draw(random, size, not unsolvable) for _ in range(3000))
    existing = len({(frozenset(draft.facts), frozenset(draft.goals)) for draft in drafts})
    suite = generate(domain, size=size, count=existing, unsolvable=unsolvable, optimal=False)
    assert len({(task.problem.facts, task.problem.goal) for task in tasks(suite)}) == existing
    assert {find_plan(task).plan is None for task in tasks(suite)} == {unsolvable}
    assert not any(validate(task, "") for task in tasks(suite))
    with pytest.raises(InputError, match=f"has {existing} different"):
        generate(domain, size=size, count=existing + 1, unsolvable=unsolvable)


@each_domain
def test_exhaustive_search_confirms_the_lengths_and_the_proofs(domain):
    size = 2 if domain == "logistics" else 3
    suite = generate(domain, size=size, count=4, seed=7)
    assert suite.optimal == {name: least_cost(suite.task(name)) for name in suite.problems}
    suite = generate(domain, size=size, count=4, seed=7, unsolvable=True)
    assert suite.unsolvable == set(suite.problems)
    assert [least_cost(task) for task in tasks(suite)] == [None] * 4


@each_domain
def test_larger_problems_are_solvable_and_free_of_warnings(domain):
    suite = generate(domain, size=10, count=3)
    assert check(suite.domain, suite.problems.values()) == []
    assert all(find_plan(task).plan for task in tasks(suite))


@each_domain
def test_the_largest_size_can_be_drawn(domain):
    for unsolvable in (False, True):
        assert (
            len(generate(domain, size=200, count=1, unsolvable=unsolvable).task("p200-1").objects)
            >= 200
        )


def test_the_seed_decides_the_problems_and_the_count_only_how_many():
    def texts(count, seed):
        return [s.text for s in generate("keys", size=9, count=count, seed=seed).problems.values()]

    assert texts(5, 1)[:3] == texts(3, 1)
    assert set(texts(3, 1)).isdisjoint(texts(3, -1))


@pytest.mark.parametrize(
    ("domain", "size", "count", "cause"),
    [
        ("blocks", 3, 1, "there are blocksworld"),
        ("blocksworld", 1, 1, "0 different problems"),
        ("blocksworld", 0, 1, "1 or more"),
        ("blocksworld", 3, 10**12, "156 different problems"),
        ("blocksworld", 10**9, 1, "size limit"),
        ("blocksworld", 20, 10**9, "size times count"),
    ],
)
def test_what_cannot_be_generated_is_refused(domain, size, count, cause):
    with pytest.raises(InputError, match=cause):
        generate(domain, size=size, count=count)


@each_domain
def test_the_stored_lengths_of_a_built_in_suite_are_optimal(domain):
    suite = load_suite(domain)
    found = {name: len(find_plan(suite.task(name), optimal=True).plan) for name in suite.problems}
    assert found == suite.optimal
    assert len(found) >= 20


@each_domain
def test_a_plan_in_the_domain_s_english_reads_back(domain):
    task = builtin_task(domain, "p4-1")
    plan, phrasing = find_plan(task).plan, phrasing_of(task)
    english = [phrasing.actions[s.name].format(*map(phrasing.term, s.arguments)) for s in plan]
    assert read_answer(task, "\n".join(english)).steps == plan
    assert len(set(phrasing.actions.values())) == len(task.domain.actions)
