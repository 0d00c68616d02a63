"""Random pairs of tasks, judged again by the plain interpreter."""

from collections import Counter
from dataclasses import replace
from itertools import permutations
from random import Random

import pytest

from soundplan import compare, parse, rename
from soundplan.authoring.comparing.proof.doubts import unresolved
from soundplan.authoring.comparing.proof.joint import joint_of
from soundplan.authoring.comparing.proof.mirrors import merged
from soundplan.space.choosing import small_grounding
from tests.authoring.comparing.plain import difference, kind_of_witness, random_pair, shuffled
from tests.random_tasks import CLASSICAL, RICH, STRIPS, random_task
from tests.tasks import domain_text, problem_text

LEVELS = {"strips": STRIPS, "adl": CLASSICAL | {"adl", "rules"}, "numeric": RICH}


def is_proved(reference, task):
    """The proof alone, since `compare` finds most differences before it would try that."""
    groundings = [small_grounding(one) for one in (reference, task)]
    joint = joint_of(groundings, lambda step: step, lambda size: None)
    return not unresolved(merged(joint, lambda: None), lambda: None)[1]


@pytest.mark.parametrize("level", LEVELS)
def test_every_verdict_is_that_of_an_exhaustive_search(level):
    seen = Counter()
    for seed in range(20):
        reference, task = random_pair(Random(seed), LEVELS[level])
        if seed % 5 == 4:
            task = replace(task, lenient=True)
        if (truth := difference(reference, task, most=30)) is None:
            continue
        result, proved = compare(reference, task, seconds=None), is_proved(reference, task)
        assert result.verdict == truth, seed
        if truth == "differs":
            assert not proved, seed
            assert kind_of_witness(reference, task, result.steps) == result.kind, seed
        seen[truth, proved] += 1
    assert min(seen["same", True], seen["differs", False]) >= 3


def test_every_task_is_the_same_as_its_renaming():
    for seed in range(15):
        task = random_task(rng := Random(seed), RICH | {"unbounded"})
        assert compare(task, shuffled(rng, task), seconds=None, any_names=True), seed
        assert compare(task, rename(task, "swap").task, seconds=None, any_names=True), seed


def test_any_names_agrees_with_trying_every_matching():
    def task(names, order, roads, goal, go="go", jump="jump"):
        """Roads among four places, and a jump back to the start."""
        a, b, c, d = names
        actions = f"""(:predicates (at ?x) (road ?x ?y) (home ?x))
            (:action {go} :parameters ({order}) :precondition (and (at ?x) (road ?x ?y))
              :effect (and (not (at ?x)) (at ?y)))
            (:action {jump} :parameters (?x ?y) :precondition (and (at ?x) (home ?y))
              :effect (and (not (at ?x)) (at ?y)))"""
        facts = " ".join(f"(road {names[x]} {names[y]})" for x, y in roads)
        start = f"(:objects {a} {b} {c} {d}) (:init (at {a}) (home {a}) {facts})"
        return parse(domain_text(actions), problem_text(f"{start} (:goal (at {names[goal]}))"))

    rng, verdicts, every = Random(0), Counter(), [*permutations(range(4), 2)]
    for _ in range(12):
        roads = rng.sample(every, 4)
        others, goals = [*roads[1:], rng.choice(every)], rng.choices([1, 2, 3], k=2)
        reference = task("abcd", "?x ?y", roads, goals[0])
        # The start can only be matched with the start, as every jump names it.
        works = any(
            difference(reference, task(("a", *rest), "?x ?y", others, goals[1]), 10) == "same"
            for rest in permutations("bcd")
        )
        other = task("zyxw", "?y ?x", others, goals[1], go="jump", jump="hop")
        result = compare(reference, other, seconds=None, any_names=True)
        assert result.verdict == ("same" if works else "differs")
        verdicts[result.verdict] += 1
    assert len(verdicts) == 2
