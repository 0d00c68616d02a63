from collections import Counter
from dataclasses import replace
from hashlib import sha256
from random import Random

import pytest

from soundplan import InputError, read_answer, validate
from soundplan.domains import builtin_task, generate, load_suite
from soundplan.domains.builtin.blocksworld import draw_towers
from soundplan.domains.generation.builtin import GENERATORS
from soundplan.pddl import check
from soundplan.pddl.formulas import Atom
from soundplan.pddl.trees import conjuncts
from soundplan.planner import find_plan
from soundplan.prose import phrasing_of
from tests.verifier.reference import least_cost

each_domain = pytest.mark.parametrize("domain", GENERATORS)
# Of what 0.1.0 generates.
RELEASED = {
    ("blocksworld", 3, False): "c7d05b838c70",
    ("blocksworld", 30, False): "1ca94a9f7b81",
    ("blocksworld", 5, True): "b06d847e14a0",
    ("logistics", 7, False): "4f32a6476d87",
    ("gripper", 2, False): "32e7774c8cc5",
    ("keys", 6, False): "9ae50190471b",
    ("keys", 4, True): "755fa39623d6",
}


def tasks(suite):
    """Without their metrics, so that the least cost is the fewest steps."""
    found = map(suite.task, suite.problems)
    return [replace(task, problem=replace(task.problem, metric=None)) for task in found]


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
    size = max(GENERATORS[domain].sizes[0], 1 if domain == "sokoban" else 2)
    suite = generate(domain, size=size, count=4, seed=7)
    assert list(suite.optimal.values()) == [least_cost(task) for task in tasks(suite)]
    suite = generate(domain, size=size, count=3, seed=7, unsolvable=True)
    assert suite.unsolvable == set(suite.problems)
    assert [least_cost(task) for task in tasks(suite)] == [None] * 3


@each_domain
def test_larger_problems_come_with_valid_plans_and_are_free_of_warnings(domain):
    suite = generate(domain, size=10, count=3, optimal=False)
    assert check(suite.domain, suite.problems.values()) == []
    assert all(validate(suite.task(name), suite.plans[name]) for name in suite.problems)


@each_domain
def test_the_largest_size_can_be_drawn(domain):
    size = GENERATORS[domain].sizes[-1]
    for unsolvable in (False, True):
        suite = generate(domain, size=size, count=1, unsolvable=unsolvable)
        assert len(suite.task(f"p{size}-1").objects) >= size


@each_domain
def test_no_count_tells_an_unsolvable_problem_from_a_solvable_one(domain):
    def counts(solvable):
        problem = GENERATORS[domain].draw(random, 6, solvable).problem(domain)
        goals = [part.fact for part in conjuncts(problem.goal) if isinstance(part, Atom)]
        found = Counter(types for _, types in problem.objects)
        found.update(("init", fact[0]) for fact in problem.facts)
        found.update(("goal", fact[0]) for fact in goals)
        found.update(facts=len(problem.facts), values=len(problem.values), goals=len(goals))
        return found

    random, each = Random(0), 150
    solvable, unsolvable = ([counts(flag) for _ in range(each)] for flag in (True, False))
    for key in {key for found in solvable + unsolvable for key in found}:
        a, b = ([found[key] for found in side] for side in (solvable, unsolvable))
        gap = max(abs(sum(n <= t for n in a) - sum(n <= t for n in b)) for t in {*a, *b}) / each
        # Chance passes 0.25 once in 5,000 (Kolmogorov and Smirnov). A ring has none on the table.
        assert gap < (0.45 if (domain, key[0]) == ("blocksworld", "goal") else 0.25), key


@pytest.mark.parametrize(("arguments", "digest"), RELEASED.items())
def test_released_arguments_give_the_released_problems(arguments, digest):
    domain, size, unsolvable = arguments
    suite = generate(domain, size=size, count=30, seed=4, unsolvable=unsolvable, optimal=False)
    text = "".join(name + source.text for name, source in suite.problems.items())
    assert sha256(text.encode()).hexdigest()[:12] == digest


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
        ("hanoi", 2, 500, "gave only 54 new problems"),
        ("hanoi", 13, 1, "sizes 2 to 12"),
        ("keys", None, 1, "counts the locked rooms"),
        ("keys", "3..8", 1, "whole number"),
        ("keys", range(8, 3), 1, "whole number"),
        ("keys", range(1, 10**12), 1, "10,000 different sizes"),
        ("blocksworld", 20, 10**9, "size times count"),
    ],
)
def test_what_cannot_be_generated_is_refused(domain, size, count, cause):
    with pytest.raises(InputError, match=cause):
        generate(domain, size=size, count=count)


@each_domain
def test_the_stored_lengths_of_a_built_in_suite_are_optimal(domain):
    suite = load_suite(domain)
    found = [len(find_plan(task, optimal=True).plan) for task in tasks(suite)]
    assert found == list(suite.optimal.values())
    assert len(found) >= 20


@each_domain
def test_a_plan_in_the_domain_s_english_reads_back(domain):
    task = builtin_task(domain, f"p{min(GENERATORS[domain].optimal)}-1")
    plan, phrasing = find_plan(task).plan, phrasing_of(task)
    english = [phrasing.actions[s.name].format(*map(phrasing.term, s.arguments)) for s in plan]
    assert read_answer(task, "\n".join(english)).steps == plan
    assert len(set(phrasing.actions.values())) == len(task.domain.actions)
