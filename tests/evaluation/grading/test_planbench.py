"""PlanBench's answers, graded again."""

from collections import Counter
from functools import cache

from soundplan import read_answer
from soundplan.domains.tasks import task_named
from soundplan.evaluation.grading.judging import Grader
from soundplan.evaluation.grading.records import read_records
from soundplan.prose import judge_answer
from tests.corpus import corpus, records

NOT_PLAN_FILES = {
    "logistics/o1-preview/zero-shot-pddl/82",
    "obfuscated_randomized_blocksworld/o1-preview/zero-shot/470",
}
PASSED_WRONGLY = {  # docs/planbench.md gives the reasons
    "blocksworld/gemini-1.5-pro/zero-shot/98",
    "blocksworld/gemini-1.5-pro/zero-shot/166",
    "blocksworld/llama-3.1-405b/one-shot/256",
    "blocksworld/llama-3.1-405b/one-shot/330",
    "blocksworld/llama-3.1-405b/one-shot/364",
    "blocksworld_3/llama-3.1-405b/one-shot/30",
    "blocksworld_3/llama-3.1-405b/one-shot/69",
    "mystery_blocksworld/o1-preview/one-shot/229",
    "mystery_blocksworld/o1-preview/one-shot/430",
    "mystery_blocksworld/o1-preview/zero-shot/347",
    "mystery_blocksworld_3/o1-preview/one-shot/43",
}


@cache
def answers():
    files = sorted(corpus("planbench", "answers").iterdir())
    return {r.id: r for file in files for r in read_records(file, corpus("planbench"))}


@cache
def plan_verdicts():
    return {name: Grader("plan").judge(r).verdict.valid for name, r in answers().items()}


def passes(name):
    return Grader().judge(answers()[name]).verdict.valid


def test_every_extracted_plan_gets_the_independent_verdict():
    verdicts = plan_verdicts()
    assert len(verdicts) == 15_340
    assert {n for n, r in answers().items() if verdicts[n] != r.fields["valid"]} <= NOT_PLAN_FILES


def test_the_leaderboard_counts_come_out():
    passed = Counter(
        name.split("/")[0].removesuffix("_3")
        for name, valid in plan_verdicts().items()
        if valid and "/o1-preview/zero-shot/" in name
    )
    assert passed == {
        "blocksworld": 587,
        "mystery_blocksworld": 317,
        "obfuscated_randomized_blocksworld": 224,
    }


def test_what_planbench_passed_passes_from_the_response_alone():
    passed = {name for name, record in answers().items() if record.fields["published"]}
    failed = {name for name in passed if not passes(name)}
    assert failed >= PASSED_WRONGLY
    assert len(failed - PASSED_WRONGLY) <= 0.005 * len(passed - PASSED_WRONGLY)


def test_misgraded_answers_get_the_right_verdict():
    cases = records(corpus("planbench", "misgraded.jsonl"))
    assert len(cases) == 55
    assert [case["id"] for case in cases if passes(case["id"]) != case["right"]] == []


def test_no_answer_to_an_unsolvable_problem_passes_and_most_claims_are_seen():
    kinds = Counter(
        Grader().judge(record).verdict.flaws[0].kind
        for record in answers().values()
        if record.fields.get("published_label") == 1
    )
    assert kinds["claimed-unsolvable"] > 0.8 * kinds.total()


def test_recorded_conversations_end_as_expected():
    def solved(record):
        task = task_named(record["domain"], record["problem"], str(corpus("planbench")))
        return any(judge_answer(task, read_answer(task, text)) for text in record["responses"])

    suites = ("blocksworld", "logistics", "mystery_blocksworld")
    loops = [records(corpus("planbench", "loops", f"{suite}--gpt-4.jsonl")) for suite in suites]
    assert [sum(map(solved, loop)) for loop in loops] == [40, 33, 5]


def test_result_files_find_their_tasks_and_agree_with_their_verdicts():
    for file in corpus("planbench", "originals", "results").glob("*/*/*.json"):
        found = list(read_records(file))
        assert len(found) == 100
        for record in found:
            assert Grader("plan").judge(record).verdict.valid == record.fields["published"]
