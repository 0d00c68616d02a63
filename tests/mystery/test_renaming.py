import json
import re
from itertools import islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

import soundplan
from soundplan import InputError, rename, validate
from soundplan.domains import builtin_task
from soundplan.mystery import Renaming
from soundplan.mystery.tree import KINDS
from soundplan.mystery.words import NOUNS, VERBS
from soundplan.pddl import read_plan, write_domain, write_plan, write_problem
from soundplan.pddl.formulas import NESTING_WORDS
from soundplan.planner import find_plan
from tests import random_tasks
from tests.corpus import corpus
from tests.tasks import SUSSMAN_PLAN, ipc_cases, judged_plans, other_corpus_tasks, small, summary

SUSSMAN = builtin_task("blocksworld", "sussman")
GENERAL = ("deceptive", "random", "swap")
FORMAT_1 = """{"format": 1, "scheme": "deceptive", "seed": 0, "names": {
    "actions": {"pick-up": "yawn"}, "predicates": {}, "functions": {}, "types": {},
    "objects": {"a": "fig"}, "variables": {}, "preferences": {}, "domains": {}, "problems": {}}}"""


def text_of(task):
    return write_domain(task.domain) + write_problem(task.problem)


def assert_same_verdicts(task, plans, scheme, seed=0):
    renamed, renaming = rename(task, scheme, seed)
    assert soundplan.parse(text_of(renamed)) == renamed
    assert renaming.inverse.task(renamed) == task
    for plan in plans:
        there = write_plan(renaming.plan(plan))
        assert summary(validate(renamed, there)) == summary(validate(task, plan))
        assert summary(validate(task, renaming.restore(there))) == summary(validate(task, plan))


@given(random_tasks.task_texts(), random_tasks.plans(), st.sampled_from(GENERAL), st.integers())
def test_renaming_keeps_the_verdict_of_a_random_plan(texts, plan, scheme, seed):
    assert_same_verdicts(soundplan.parse(*texts), [plan], scheme, seed)


def test_renaming_keeps_every_verdict_of_the_corpora():
    for number, (task, plans) in enumerate(judged_plans()):
        assert_same_verdicts(task, plans[:3], GENERAL[number % 3])
    for number, task in enumerate(islice(other_corpus_tasks(), 0, None, 10)):
        assert_same_verdicts(task, [""], GENERAL[number % 3])


@pytest.mark.parametrize("scheme", ["deceptive", "random"])
def test_only_the_words_of_pddl_survive(scheme):
    own = NESTING_WORDS | {"define", "domain", "problem", "either", "object", "number", "duration"}
    own |= {
        "start",
        "end",
        "all",
        "minimize",
        "maximize",
        "total-cost",
        "total-time",
        "is-violated",
    }
    for task in {case["problem"]: task for case, task in ipc_cases()}.values():
        before, after = (
            set(re.findall(r"(?<![:\w-])[a-z][\w-]*", text_of(one)))
            for one in (task, rename(task, scheme).task)
        )
        assert before & after <= own


def test_the_word_lists_hold_no_keyword_and_no_word_twice():
    words = VERBS + NOUNS
    assert len(set(words) - NESTING_WORDS) == len(words)


def test_swap_gives_each_name_the_place_of_another():
    names = rename(SUSSMAN, "swap").renaming.names
    for kind in ("actions", "predicates", "objects"):
        assert set(names[kind]) == set(names[kind].values())
        assert all(old != new for old, new in names[kind].items())


@pytest.mark.parametrize("scheme", GENERAL)
def test_the_seed_decides_the_names(scheme):
    assert rename(SUSSMAN, scheme, 1) == rename(SUSSMAN, scheme, 1) != rename(SUSSMAN, scheme, 2)


def test_classic_gives_planbench_words_to_every_spelling_of_the_blocks_world():
    expected = {"attack", "succumb", "overcome", "feast"}
    reference = soundplan.load(
        *(
            corpus("planbench/tasks/mystery_blocksworld", f)
            for f in ("domain.pddl", "instance-1.pddl")
        )
    )
    spellings = [SUSSMAN, rename(SUSSMAN, "swap").task, rename(SUSSMAN, "random").task]
    spellings += [task for case, task in ipc_cases() if re.match("2000-blocks", case["id"])][:1]
    spellings.append(
        soundplan.load(*(corpus("llm-p/blocksworld", f) for f in ("domain.pddl", "p02.pddl")))
    )
    for task in spellings:
        renamed = rename(task, "classic").task
        assert set(renamed.domain.actions_by_name) == expected
        # Under PlanBench's own domain, our renamed problem has the same solutions.
        problem = re.sub(r" - sort\d", "", write_problem(renamed.problem))
        theirs = soundplan.parse(write_domain(reference.domain), problem)
        assert validate(theirs, find_plan(renamed).plan)


def test_classic_is_refused_for_another_domain():
    with pytest.raises(InputError, match="four-action blocks world"):
        rename(small("(:action go)"), "classic")


def test_a_plan_in_the_original_names_does_not_pass_for_a_renamed_one():
    renaming = rename(SUSSMAN, "classic").renaming
    assert validate(SUSSMAN, renaming.restore(SUSSMAN_PLAN)).flaws[0].kind == "unknown-action"


def test_a_renaming_of_format_1_opens():
    assert Renaming.parse(FORMAT_1).restore("(yawn fig)") == read_plan("(pick-up a)")


def test_a_renaming_survives_its_file():
    renaming = rename(SUSSMAN).renaming
    assert Renaming.parse(json.dumps(renaming.to_json())) == renaming


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("{", "renaming.json:1:2: not JSON"),
        ("[]", "not a renaming"),
        ("[" * 100_000, "nesting too deep"),
        (FORMAT_1.replace('"format": 1', '"format": 2'), "upgrade soundplan"),
        (FORMAT_1.replace('"a": "fig"', '"a": "fig", "b": "fig"'), "distinct"),
        (FORMAT_1.replace('"a": "fig"', '"a) (b": "fig"'), "distinct"),
    ],
    ids=range(6),
)
def test_a_faulty_renaming_is_refused(text, words):
    with pytest.raises(InputError, match=words):
        Renaming.parse(text)


def test_free_text_keeps_no_original_name_even_within_a_compound():
    names = {kind: {} for kind in KINDS} | {"objects": {"rome": "o1", "new-york": "o2"}}
    text = Renaming("random", 0, names).text("New-York has no Rome-bound or rome_local train")
    assert text == "o2 has no o1-bound or o1_local train"
