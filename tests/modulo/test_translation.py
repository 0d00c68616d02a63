from collections import Counter
from contextlib import suppress

import pytest

from benchmarks.translations import fate
from soundplan import Budget, InputError, Reply, parse, solve, validate
from soundplan.domains.catalogue import builtin_domain
from soundplan.modulo import Baseline, Result, translate
from soundplan.pddl import write_domain
from soundplan.prose.reading.definitions import last_definition
from tests.corpus import corpus, records
from tests.modulo.cast import DOMAIN, PROBLEM, SUSSMAN, TEMPORAL, Scripted, prompts, with_goal

STATEMENT = "Block c is on a; a and b are on the table. Put a on b and b on c."
HALF = PROBLEM.replace("(on a b)", "")


def tower(blocks):
    names = [f"b{number}" for number in range(blocks)]
    init = " ".join(f"(ontable {name}) (clear {name})" for name in names)
    goal = " ".join(f"(on b{number} b{number + 1})" for number in range(blocks - 1))
    return (
        f"(define (problem tower) (:domain blocksworld) (:objects {' '.join(names)})"
        f" (:init (handempty) {init}) (:goal (and {goal})))"
    )


@pytest.mark.parametrize(
    "wrapping",
    ["{}", "Here:\n```lisp\n{}\n```\nDone (I hope).", f"{DOMAIN}\n{HALF}\nBetter:\n{{}} Enjoy :)"],
)
def test_the_last_problem_is_taken_from_the_reply(wrapping):
    assert last_definition(wrapping.format(PROBLEM), "problem") == PROBLEM.strip()


def test_a_section_after_a_stray_parenthesis_is_not_silently_dropped():
    result = translate(DOMAIN, STATEMENT, Scripted(f"{PROBLEM} (:metric minimize (total-time)))"))
    assert (result.outcome, result.rounds[0].flaws[0].kind) == ("budget", "pddl")


def test_the_plan_is_told_in_english_and_only_claimed_for_the_translation():
    result = translate(builtin_domain("blocksworld"), STATEMENT, Scripted(HALF))
    assert result.english == "pick up block b from the table\nstack block b on block c"
    assert validate(parse(DOMAIN, result.problem), result.plan)
    assert not validate(SUSSMAN, result.plan)
    assert not isinstance(result, Result)
    assert not hasattr(result, "solved")
    assert "valid only for the model's translation" in result.to_json()["caveat"]


@pytest.mark.parametrize(
    ("reply", "told"),
    [
        (PROBLEM.replace("(ontable a)", "(on-table a)"), "did you mean 'ontable'"),
        (PROBLEM.replace("(handempty)", ""), "no action can achieve the goal"),
        (PROBLEM.replace("(on a b)", "(on c b)"), "the problem has no plan"),
        (PROBLEM.replace("(:init", "(:init (at 5 (clear a))"), "timed literals"),
        (PROBLEM.replace("(:init", "(:init" + " " * 10**6), "longer than 1,000,000"),
        (Reply(PROBLEM, finish_reason="length"), "cut off"),
        ("I would rather not.", "no PDDL problem"),
    ],
    ids=lambda value: value if len(str(value)) < 40 else "",
)
def test_what_is_wrong_with_a_draft_goes_back_to_the_model(reply, told):
    result = translate(DOMAIN, STATEMENT, Scripted(reply, PROBLEM))
    assert told in prompts(result)[1]
    assert "--engine" not in prompts(result)[1]
    assert (result.outcome, result.used.calls) == ("translated", 2)


@pytest.mark.parametrize(
    ("domain", "statement", "model", "message"),
    [
        ("(define (domain", STATEMENT, None, "<domain>:1"),
        (write_domain(TEMPORAL.domain), STATEMENT, None, "durative"),
        (DOMAIN, " \n", None, "empty"),
        (DOMAIN, STATEMENT, Baseline("optimal"), "cannot translate"),
    ],
    ids=range(4),
)
def test_unusable_input_is_refused_before_any_call(domain, statement, model, message):
    with pytest.raises(InputError, match=message):
        translate(domain, statement, model)


def test_solve_judges_the_plan_against_the_true_task():
    result = solve(SUSSMAN, Scripted(HALF, PROBLEM), strategy="translate")
    assert [round_.valid for round_ in result.rounds] == [False, True]
    assert "the goal needs (on a b)" in prompts(result)[1]


def test_solve_states_the_problem_only_in_english_and_examples_in_both():
    easy = with_goal("(holding b)")
    first = prompts(
        solve(SUSSMAN, Scripted(PROBLEM), strategy="translate", examples=[easy], shots=1)
    )
    assert "block a is on block b" in first[0]
    assert "(on a b)" not in first[0]
    assert "(:goal (holding b))" in first[0]


def test_the_planners_expansions_are_counted_and_bounded():
    # A tower of 12 takes 22 steps, so 22 expansions at least, and as many steps to verify.
    assert translate(DOMAIN, STATEMENT, Scripted(tower(12))).used.steps >= 22
    result = translate(DOMAIN, STATEMENT, Scripted(tower(12)), budget=Budget(steps=21))
    assert (result.outcome, result.plan) == ("budget", None)
    assert result.used.steps <= 21


def test_recorded_translations_parse_as_often_as_the_manual_says():
    folder, parsed = corpus("llm-p"), Counter()
    for record in records(folder / "translations.jsonl"):
        with suppress(InputError):
            parse(
                (folder / record["domain"]).read_text(),
                last_definition(record["response"], "problem"),
            )
            parsed[record["id"].split("/")[1]] += 1
    assert parsed == {"with-example": 136, "no-example": 1}


def test_a_recorded_translation_counts_as_valid_only_against_its_reference():
    folder = corpus("llm-p")
    record = next(
        r for r in records(folder / "translations.jsonl") if r["id"] == "grippers/with-example/2"
    )
    faithful = (folder / record["reference"]).read_text()
    idle = faithful[: faithful.index("(:goal")] + "(:goal (and)))"
    fates = [fate(folder, record | {"response": text})[-1] for text in (faithful, idle, "(define")]
    assert fates == ["valid", "solvable", "recorded"]


def test_a_translation_is_compared_with_a_reference_that_the_model_never_sees():
    right, wrong = (
        translate(DOMAIN, STATEMENT, Scripted(text), reference=SUSSMAN) for text in (PROBLEM, HALF)
    )
    assert right.comparison
    assert right.caveat == "the translation is the same task as the reference"
    assert (wrong.outcome, wrong.used.calls, wrong.comparison.kind) == ("translated", 1, "goal")
    assert wrong.to_json()["comparison"]["steps"] == ["(pick-up b)", "(stack b c)"]


def test_a_reference_that_cannot_be_compared_is_refused_before_any_call():
    with pytest.raises(InputError, match="the reference has durative actions"):
        translate(DOMAIN, STATEMENT, Scripted(), reference=TEMPORAL)
