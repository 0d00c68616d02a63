"""Rules that ignore the domain do badly. They are written out here, apart from the drawing."""

import os
import subprocess
import sys
from collections import Counter
from contextlib import suppress
from functools import cache
from itertools import pairwise
from random import Random

import pytest

from soundplan.domains import builtin_task, load_suite
from soundplan.models.replies import Reply
from soundplan.modulo import Baseline
from soundplan.questions import Unaskable, judge_reply, searches
from soundplan.questions.options import Options
from soundplan.questions.posing import kinds, pose
from soundplan.verifier import applicable_steps, initial_state, validate

SUITES = [*map(load_suite, ("blocksworld", "floortile", "shopping"))]
TASKS = [suite.task(name) for suite in SUITES for name in [*suite.problems][7:10]]


@cache
def drawn(kind):
    questions = []
    for task in TASKS:
        with suppress(Unaskable):
            questions.append(pose(task, Options(question=kind)))
    assert len(questions) >= 6
    return questions


def is_right(question, text):
    return judge_reply(question, Reply(text)).valid


def test_no_plan_is_shortened_by_dropping_an_end_or_neighbours_with_the_same_objects():
    for question in drawn("shorten"):
        plan = question.given.steps
        undoing = [n for n, (a, b) in enumerate(pairwise(plan)) if {*a.arguments} == {*b.arguments}]
        for shorter in [plan[1:], plan[:-1], *(plan[:n] + plan[n + 2 :] for n in undoing)]:
            assert not validate(question.task, shorter)
        assert is_right(question, question.solution)


def test_at_most_a_third_of_the_legal_steps_come_next():
    for question in drawn("next"):
        steps = applicable_steps(question.task, initial_state(question.task))
        right = [step for step in steps if is_right(question, question.view.plan_reply((step,)))]
        assert 0 < 3 * len(right) <= len(steps)


@pytest.mark.parametrize("kind", ["landmark", "unreachable"])
def test_the_facts_of_one_predicate_are_seldom_the_answer(kind):
    passed = 0
    for question in drawn(kind):
        listed = question.given.among
        choices = [[a for a in listed if a.predicate == b.predicate] for b in listed]
        texts = ("\n".join(map(question.view.say, atoms)) for atoms in choices)
        passed += any(is_right(question, f"[ANSWER]\n{text}\n[ANSWER END]") for text in texts)
    assert 2 * passed <= len(drawn(kind))


@pytest.mark.parametrize("kind", ["shorten", "next", "landmark", "unreachable", "verify"])
def test_neither_the_shortcut_nor_a_constant_reply_passes_most(kind):
    questions = drawn(kind)
    [(common, _)] = Counter(question.solution for question in questions).most_common(1)
    for reply in (lambda question: common, lambda question: question.shortcut(Random(0))):
        assert 2 * sum(is_right(one, reply(one)) for one in questions) <= len(questions) + 1


@pytest.mark.parametrize("kind", kinds())
def test_the_shortcut_gives_an_answer_that_can_be_read_from_the_prompt_alone(kind):
    question = pose(TASKS[0], Options(question=kind, form="english"), "random")
    answer = question.read(Reply(Baseline("shortcut")(question.messages())))
    assert not answer.flaws
    assert answer.steps or answer.items


@pytest.mark.parametrize("kind", ["optimal", "next", "landmark", "unreachable", "shorten"])
def test_a_large_problem_is_declined_before_any_search(kind, monkeypatch):
    monkeypatch.setattr(searches, "_MOST_BYTES", 1000)
    monkeypatch.setattr(searches, "find_plan", pytest.fail)
    with pytest.raises(Unaskable, match="too large"):
        pose(builtin_task("blocksworld", "p6-1"), Options(question=kind))


def test_the_same_is_drawn_whatever_the_order_of_sets():
    program = (
        "from soundplan.domains import builtin_task; from soundplan.questions.posing import *\n"
        "task = builtin_task('shopping', 'p2-1')\n"
        "for kind in kinds(): print(pose(task, Options(question=kind)).given)"
    )
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", program], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    )
    assert first == second
