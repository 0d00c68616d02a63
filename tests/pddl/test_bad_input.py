"""Input that is past a limit, or damaged at random, gives an `InputError` or a verdict."""

import pickle
import re
import sys
from contextlib import suppress
from random import Random

import pytest

import soundplan
from soundplan import InputError, validate
from soundplan.pddl import check, limits, write_domain, write_problem
from tests.corpus import corpus
from tests.tasks import edge_cases, ipc_cases, small

LEVELS = ["(not {})", "(and {})", "(or (p) {})", "(forall (?x) {})", "(imply (q) {})"]


def nested(wrapper, depth, core="(p)"):
    opening, closing = wrapper.split("{}")
    return opening * depth + core + closing * depth


@pytest.mark.parametrize("wrapper", LEVELS)
def test_everything_works_at_the_deepest_nesting_allowed(wrapper):
    formula, limit = nested(wrapper, limits.NESTING_DEPTH - 4), sys.getrecursionlimit()
    task = small(
        f"(:predicates (p) (q)) (:action go :precondition {formula})",
        f"(:objects a) (:init (q)) (:goal {formula})",
    )
    assert validate(task, "(go)").flaws[0].unmet
    assert soundplan.parse(write_domain(task.domain), write_problem(task.problem)) == task
    assert not validate(soundplan.rename(task).task, "")
    assert pickle.loads(pickle.dumps(task)) == task
    assert sys.getrecursionlimit() == limit


def test_a_formula_too_deep_for_what_is_left_of_the_stack_is_refused():
    def read(frames):
        goal = f"(:goal {nested('(not {})', 250)})"
        return read(frames - 1) if frames else small("(:predicates (p))", goal)

    with pytest.raises(InputError, match=r"<problem>:1:\d+: past the nesting depth limit"):
        read(sys.getrecursionlimit() - 400)


def test_deeper_nesting_is_refused():
    with pytest.raises(InputError, match=r"<problem>:1:\d+: past the nesting depth limit"):
        small("(:predicates (p))", f"(:goal {nested('(not {})', limits.NESTING_DEPTH - 2)})")


def test_a_file_that_is_too_large_is_refused(tmp_path):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(limits.PDDL_BYTES + 1)
    with pytest.raises(InputError, match="file size limit"):
        soundplan.load(tmp_path / "huge")


def test_a_plan_that_is_too_long_is_refused():
    with pytest.raises(InputError, match="plan length limit"):
        validate(small(""), "(a)" * (limits.PLAN_STEPS + 1))


@pytest.mark.parametrize("number", ["9" * 5000, "1e999999999", "0." + "1" * 5000])
def test_a_number_that_is_too_long_is_refused(number):
    with pytest.raises(InputError, match="number size limit"):
        small("(:functions (x))", f"(:init (= (x) {number})) (:goal (and))")
    with pytest.raises(InputError, match="number size limit"):
        validate(small(""), f"{number}: (go)")


def test_a_number_that_grows_too_long_is_refused():
    task = small(
        "(:functions (x)) (:action square :effect (scale-up (x) (x)))",
        "(:init (= (x) 1.5)) (:goal (and))",
    )
    assert validate(task, "(square)\n" * 8)
    with pytest.raises(InputError, match="number size limit"):
        validate(task, "(square)\n" * 100)


def test_a_quantifier_with_too_much_work_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "QUANTIFIER_WORK", 10_000)
    objects = " ".join(f"o{i}" for i in range(100))
    task = small(
        "(:predicates (p ?a ?b ?c ?d)) (:functions (f ?a ?b ?c ?d))"
        "(:action all :effect (forall (?a ?b ?c ?d) (p ?a ?b ?c ?d)))",
        f"(:objects {objects}) (:init) (:goal (exists (?a ?b ?c ?d) (= 1 (f ?a ?b ?c ?d))))",
    )
    for plan in ("", "(all)"):
        with pytest.raises(InputError, match="quantifier work limit"):
            validate(task, plan)


@pytest.mark.parametrize(
    "goal",
    [
        "(forall (?a ?b ?c ?d) (imply (and (near ?a ?b) (near ?c ?d)) (= ?a ?c)))",
        "(exists (?a ?b) (exists (?c ?d) (or (road ?a ?b ?c ?d) (road ?d ?c ?b ?a))))",
        "(forall (?a ?b ?c ?d) (preference (road ?a ?b ?c ?d)))",
    ],
)
def test_facts_steer_a_wide_quantifier_clear_of_the_limit(goal):
    objects = " ".join(f"o{i}" for i in range(500))
    task = small(
        "(:predicates (near ?a ?b) (road ?a ?b ?c ?d))"
        "(:action go :parameters (?a) :effect (near ?a ?a))",
        f"(:objects {objects}) (:init (road o499 o9 o8 o7)) (:goal {goal})",
    )
    assert validate(task, "(go o499)")


def mutate(text, rng):
    tokens = re.findall(r"[()]|[^\s()]+|\s+", text) or [""]
    for _ in range(rng.choice((1, 1, 2, 4))):
        place = rng.randrange(len(tokens))
        extra = ["", "()", "-", "?", "0", "-1.5", "not", "forall", "(and)", "?duration", "\x00"]
        word = rng.choice(tokens if rng.random() < 0.6 else extra)
        if tokens[place] in "()" and rng.random() < 0.8:  # mostly keep the balance, to get further
            word = f" {word.strip('()')} {tokens[place]}"
        tokens[place] = word
    return "".join(tokens)


def test_damaged_corpus_files_give_only_verdicts_and_input_errors():
    rng = Random(0)
    samples = [[c["domain_text"], c["problem_text"], c["plan"]] for c in edge_cases()] * 20
    for case, _ in ipc_cases():
        texts = [corpus("ipc", case[key]).read_text("latin-1") for key in ("domain", "problem")]
        samples += [[*texts, case["plan"]]] * (sum(map(len, texts)) < 8000)
    judged = 0
    for sample in samples:
        texts = list(sample)
        part = rng.randrange(3)
        texts[part] = mutate(texts[part], rng)
        assert all(fault.with_excerpt() for fault in check(texts[0], [texts[1]]))
        with suppress(InputError):
            verdict = validate(soundplan.parse(*texts[:2]), texts[2], all_flaws=True)
            assert verdict.valid != bool(verdict.to_json()["flaws"])
            judged += 1
    assert len(samples) / 4 < judged < len(samples)
