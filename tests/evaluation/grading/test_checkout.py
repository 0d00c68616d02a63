"""A checkout of PlanBench in miniature, with the quirks of the real one."""

import json

import pytest

from tests.evaluation import lamps
from tests.evaluation.lamps import cells, counts, run

CONFIG = """domain_file: lamps/domain.pddl
instance_dir: lamps
instances_template: p{}.pddl
actions: {light: "switch on {}"}
predicates: {wired: "{} is wired", lit: "{} shines"}
encoded_objects: {l: "lamp_{}"}
"""
OBFUSCATED = """Here are the actions I can do

Zog object_0 object_1.

I have the following restrictions on my actions:
To perform zog action, the following facts need to be true:mip object_0, and wub
Once zog is performed the following facts will be true: kex object_0 object_1
Once zog is performed the following facts will be false: mip object_0

[STATEMENT]
As initial conditions I have that, mip object_0, kex object_1 object_1 and wub.
My goal is to have that kex object_0 object_1.
"""


@pytest.fixture
def results(tmp_path):
    lamps.write_suite(tmp_path / "instances" / "lamps")
    (tmp_path / "configs").mkdir()
    (tmp_path / "configs" / "lamps.yaml").write_text(CONFIG)

    def write(*instances, name="task_1_plan_generation", **header):
        header = {"task": name, "prompt_type": "oneshot", "domain": "lamps"} | header
        path = tmp_path / "results" / "lamps" / "m" / f"{name}.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        instances = [{"instance_id": 1} | instance for instance in instances]
        path.write_text(json.dumps(header | {"engine": "m", "instances": instances}, indent=4))
        return path

    return write


def verdicts(file, query, *responses, **header):
    path = file(*({"query": query, "llm_raw_response": text} for text in responses), **header)
    return [json.loads(line)["valid"] for line in run("grade", path, "--json").stdout.splitlines()]


def test_t1_is_plan_generation_in_the_style_that_its_file_names(results, store):
    answer = {"llm_raw_response": "switch on lamp_1"}
    zero = {"prompt_type": "zeroshot", "domain": "lamps_zero_shot"}
    files = [
        results(answer, task="t1", domain="lamps/generated_basic", failed_instances=[7, 8]),
        results(answer, task="t1", name="task_1_plan_generation_pddl", heat={"a": 0, "b": 1}),
        results(answer, task="t1", name="task_1_zero_shot_plan_generation_pddl", **zero),
    ]
    run("grade", *files, "--store", store)
    assert [(c["suite"], c["settings"]["prompt"], c["solved"]) for c in cells(store)] == [
        ("lamps", prompt, 1) for prompt in ("one-shot", "one-shot pddl", "zero-shot_pddl")
    ]


@pytest.mark.parametrize("field", ["response", "plan"])
def test_an_unanswered_problem_stays_as_unjudged(results, store, field):
    right = {"llm_raw_response": "(light l1)", "extracted_llm_plan": "(light l1)"}
    file = results(right, {"instance_id": 2}, {"instance_id": 3, "llm_raw_response": "Pass."})
    run("grade", file, "--field", field, "--store", store)
    assert counts(store) == [(1, 2, 1)]


def test_a_prompt_in_pddl_is_judged_by_its_own_names(results):
    domain, example = lamps.DOMAIN.replace("light", "zog"), lamps.problem(2)
    query = f"Under [DOMAIN] and [QUERY PROBLEM].\n[DOMAIN]\n{domain}\n[PROBLEM]\n{example}\n"
    query += f"[PLAN]\n(zog l2)\n[QUERY PROBLEM]\n{lamps.problem(1)})\n\n[PLAN]"
    assert verdicts(results, query, "(zog l1)", "(light l1)") == [True, False]


def test_a_prompt_in_english_is_judged_by_the_problem_that_it_states(results):
    query = "As initial conditions I have that, lamp_1 is wired.\nMy goal is to have that {}.\n"
    answers = "switch on lamp_1", "No plan exists."
    assert verdicts(results, query.format("lamp_1 shines"), *answers) == [True, False]
    other = query.replace("lamp_1 is wired", "lamp_2 is wired").format("lamp_1 shines")
    assert verdicts(results, other, *answers, name="plan_generation") == [False, True]


def test_an_obfuscated_suite_needs_no_files(results, tmp_path):
    (tmp_path / "configs" / "lamps.yaml").unlink()
    step = "zog object_0 object_1\n"
    answers = step, step * 2, "zog object_1 object_0"
    assert verdicts(results, OBFUSCATED, *answers) == [True, False, False]


def test_conversations_are_refused_in_one_message(results):
    file = results(*[{"messages": []}] * 3, task="t1")
    (message,) = run("grade", file, code=2).stderr.splitlines()
    assert "backprompting" in message
