import tomllib
from importlib import import_module
from pathlib import Path

import pytest
from click.testing import CliRunner
from inspect_ai import eval as run_eval
from inspect_ai import score
from inspect_ai.log import read_eval_log
from inspect_ai.model import ModelOutput, ModelUsage, get_model

import soundplan
from soundplan.cli import main
from soundplan.domains import load_suite
from soundplan.integrations import inspect_ai as integration
from soundplan.integrations.inspect_ai import plan_valid, plans
from soundplan.modulo import Baseline
from soundplan.mystery import Renaming
from soundplan.pddl import read_plan
from soundplan.questions.options import Options
from soundplan.questions.posing import kinds, pose
from tests.tasks import SUSSMAN_PLAN


def evaluate(task, replies, folder):
    """Each reply is text, or text and why it stopped. They answer the samples in order."""
    waiting = dict(zip((sample.input[0].text for sample in task.dataset), replies, strict=False))

    def answer(messages, *_):
        reply = waiting[messages[0].text]
        text, stop = (reply, "stop") if isinstance(reply, str) else reply
        output = ModelOutput.from_content("mockllm", text, stop_reason=stop)
        output.usage = ModelUsage()
        return output

    model = get_model("mockllm/model", custom_outputs=answer)
    [log] = run_eval(
        task, model, limit=len(replies), log_dir=str(folder), display="none", ctl_server=False
    )
    assert log.status == "success", log.error
    return log


def scores(task, log):
    found = {sample.id: sample.scores["plan_valid"] for sample in log.samples}
    return [found[sample.id] for sample in task.dataset if sample.id in found]


def renamed_plan(sample):
    renaming = Renaming.from_json(sample.metadata["trial"]["renaming"])
    return "\n".join(map(str, renaming.plan(SUSSMAN_PLAN)))


def test_a_plan_counts_only_whole_and_in_the_names_that_were_shown(tmp_path):
    task = plans(naming=["original", "classic", "random", "deceptive"], seed=3)
    _, classic, random, _ = task.dataset[:4]
    assert "unstack" not in random.input[0].text
    replies = [
        SUSSMAN_PLAN,
        f"Here it is.\n[PLAN]\n{renamed_plan(classic)}\n[PLAN END]",
        (renamed_plan(random), "max_tokens"),
        SUSSMAN_PLAN,
        "No plan exists.",
    ]
    log = evaluate(task, replies, tmp_path)
    found = scores(task, log)
    assert [one.value for one in found] == ["C", "C", "I", "I", "I"]
    assert found[1].answer == SUSSMAN_PLAN
    assert [found[n].metadata["flaw"] for n in (2, 4)] == ["truncated", "claimed-unsolvable"]
    metrics = {name: one.value for name, one in log.results.scores[0].metrics.items()}
    assert (metrics["original"], metrics["classic"], metrics["random"]) == (0.5, 1, 0)
    saved = read_eval_log(log.location)
    again = score(saved, plan_valid(), action="overwrite", display="none")
    assert [one.value for one in scores(task, again)] == ["C", "C", "I", "I", "I"]


def test_english_is_read_in_the_wording_of_the_question(tmp_path):
    task = plans(naming="random", form="english", seed=1)
    sussman = load_suite("blocksworld").task("sussman")
    question = pose(sussman, Options(form="english", seed=1), "random")
    assert task.dataset[0].input[0].text == question.messages()[0]["content"]
    reply = question.view.write(question.view.renaming.plan(read_plan(SUSSMAN_PLAN)))
    assert "(" not in reply
    assert scores(task, evaluate(task, [reply], tmp_path))[0].value == "C"


def test_no_plan_is_right_only_when_claimed_of_a_known_unsolvable_problem(tmp_path):
    folder = tmp_path / "stuck"
    arguments = ["generate", "blocksworld", "--size", "4", "--count", "3", "--unsolvable"]
    assert CliRunner().invoke(main, [*arguments, "--out", str(folder)]).exit_code == 0
    task = plans(suite=str(folder), naming="random")
    replies = ["No plan exists.", "", ("No plan exists.", "model_length")]
    assert [one.value for one in scores(task, evaluate(task, replies, tmp_path))] == ["C", "I", "I"]


def test_shots_and_seed_shape_the_question():
    def first(**arguments):
        return plans(suite="gripper", naming="random", **arguments).dataset[0].input[0].text

    assert first(shots=2).count("This plan solves it") == 2
    assert first(seed=1) == first(seed=1) != first(seed=2)


@pytest.mark.parametrize(
    "arguments",
    [
        {"naming": "odd"},
        {"naming": []},
        {"form": "latin"},
        {"suite": "nowhere"},
        {"question": "why"},
    ],
)
def test_a_bad_argument_is_refused_before_any_call(arguments):
    with pytest.raises(soundplan.InputError):
        plans(**arguments)


def test_the_entry_point_has_the_packages_name_and_leads_to_the_task():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    assert import_module(project["entry-points"]["inspect_ai"][project["name"]]) is integration


def test_every_kind_of_question_is_asked_and_scored_apart(tmp_path):
    folder = tmp_path / "one"
    arguments = ["generate", "blocksworld", "--size", "5", "--count", "1", "--out", str(folder)]
    assert CliRunner().invoke(main, arguments).exit_code == 0
    task = plans(suite=str(folder), naming="deceptive", form="english", question="all")
    prompts = [[{"role": "user", "content": sample.input[0].text}] for sample in task.dataset]
    replies = [*map(Baseline("optimal"), prompts[:-1]), "I cannot tell."]
    metrics = evaluate(task, replies, tmp_path).results.scores[0].metrics
    assert [metrics[kind].value for kind in kinds()] == [1] * (len(kinds()) - 1) + [0]
