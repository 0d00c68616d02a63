import json
import multiprocessing
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from soundplan import validate
from soundplan.cli import main
from soundplan.domains import generate, load_suite, survey
from soundplan.domains.manifest import Finding
from soundplan.planner import PlanResult

RELEASED = Path(__file__).parents[1] / "domains" / "released" / "keys"  # as 0.1.0 wrote it


def run(*words):
    return CliRunner().invoke(main, list(map(str, words)))


def manifest(folder, *words):
    return run("manifest", folder, "--workers", 1, *words)


@pytest.fixture
def folder(tmp_path):
    """Sussman's anomaly, which takes 6 steps, a problem of 12, and one that has no plan."""
    suite = load_suite("blocksworld")
    (ring,) = generate("blocksworld", size=3, count=1, unsolvable=True).problems.values()
    sources = {"a": suite.problems["sussman"], "b": suite.problems["p4-5"], "c": ring}
    for name, source in {"domain": suite.domain, **sources}.items():
        (tmp_path / f"{name}.pddl").write_text(source.text)
    return tmp_path


@pytest.fixture
def asked(monkeypatch):
    """The problems for which a shortest plan is sought."""
    names, real = [], survey.shortest_plan

    def noted(task, effort):
        names.append(task.problem.name)
        return real(task, effort)

    monkeypatch.setattr(survey, "shortest_plan", noted)
    return names


@pytest.mark.parametrize("workers", [1, 2])
def test_lengths_plans_and_proofs_are_recorded(folder, workers):
    result = run("manifest", folder, "--workers", workers, "--json")
    counts = {"problems": 3, "optimal": 2, "plans": 2, "unsolvable": 1, "unknown": []}
    assert json.loads(result.stdout) == counts
    suite = load_suite(folder)
    assert (suite.optimal, suite.unsolvable) == ({"a": 6, "b": 12}, {"c"})
    assert {name: len(plan) for name, plan in suite.plans.items()} == suite.optimal
    assert all(validate(suite.task(name), plan) for name, plan in suite.plans.items())
    assert json.loads((folder / "manifest.json").read_text())["proofs"]["c"]


def test_a_released_manifest_opens_and_gains_plans(tmp_path):
    written = json.loads((RELEASED / "manifest.json").read_text())
    assert (written["format"], len(written["optimal"])) == (1, 2)
    assert (load_suite(RELEASED).optimal, load_suite(RELEASED).plans) == (written["optimal"], {})
    for words in (["manifest"], ["generate", "keys", "--size=2", "--count=2", "--seed=3", "--out"]):
        folder = shutil.copytree(RELEASED, tmp_path / words[0])
        assert run(*words, folder, *["--workers=1"] * (len(words) == 1)).exit_code == 0
        now = json.loads((folder / "manifest.json").read_text())
        assert now.items() >= (written | {"format": 2}).items()
        assert now["plans"].keys() == written["optimal"].keys()


def test_an_interrupted_run_keeps_its_results_and_goes_on_from_them(folder, asked, monkeypatch):
    noted = survey.shortest_plan

    def interrupted(task, effort):
        if len(asked) == 2:
            raise KeyboardInterrupt
        return noted(task, effort)

    with monkeypatch.context() as patch:
        patch.setattr(survey, "shortest_plan", interrupted)
        assert manifest(folder).exit_code == 130
    assert load_suite(folder).optimal == {"a": 6, "b": 12}
    assert (manifest(folder).exit_code, len(asked)) == (0, 3)


def test_a_search_that_gave_up_is_repeated_only_with_more_time(folder, asked):
    assert "larger --max-seconds" in manifest(folder, "--max-seconds", 0).stderr
    manifest(folder, "--max-seconds", 0)
    assert (len(asked), load_suite(folder).optimal) == (3, {})
    manifest(folder)
    assert load_suite(folder).optimal == {"a": 6, "b": 12}


def test_a_plan_is_kept_where_no_shortest_is_found(folder, monkeypatch):
    monkeypatch.setattr(survey, "shortest_plan", lambda *_: PlanResult("gave-up"))
    manifest(folder)
    suite = load_suite(folder)
    assert (suite.optimal, set(suite.plans), suite.unsolvable) == ({}, {"a", "b"}, {"c"})


def test_what_was_known_of_an_edited_problem_is_forgotten(folder, asked):
    manifest(folder)
    (folder / "b.pddl").write_text("; mine\n" + (folder / "b.pddl").read_text().upper())
    shutil.copy(folder / "a.pddl", folder / "c.pddl")
    suite = load_suite(folder)
    assert (suite.optimal, suite.unsolvable) == ({"a": 6, "b": 12}, set())
    manifest(folder)
    assert (load_suite(folder).optimal["c"], len(asked)) == (6, 4)


def test_wrong_claims_are_corrected_aloud_and_absent_problems_keep_theirs(folder):
    claims = {"format": 1, "optimal": {"a": 8, "away": 3}, "unsolvable": ["b"]}
    (folder / "manifest.json").write_text(json.dumps(claims))
    said = manifest(folder).stderr
    assert "a was listed with the optimal length 8" in said
    assert "b was listed as unsolvable" in said
    now = json.loads((folder / "manifest.json").read_text())
    assert (now["optimal"], now["unsolvable"]) == ({"a": 6, "b": 12, "away": 3}, ["c"])


def test_a_faulty_problem_is_refused_before_any_search(folder, asked):
    (folder / "d.pddl").write_text("(define (problem d)")
    result = manifest(folder)
    assert (result.exit_code, asked, "d.pddl:1" in result.stderr) == (2, [], True)


def test_worked_examples_are_the_kept_plans(folder):
    detour = ["(pick-up b)", "(put-down b)", "(unstack c a)", "(put-down c)", "(pick-up b)"]
    detour += ["(stack b c)", "(pick-up a)", "(stack a b)"]
    (folder / "c.pddl").unlink()
    (folder / "manifest.json").write_text(json.dumps({"format": 2, "plans": {"a": detour}}))
    for words in ([], ["--examples", folder]):
        assert "\\n".join(detour) in run("prompts", folder, *words, "--shots", 1).stdout


def test_workers_end_in_mid_search_when_their_results_are_no_longer_wanted():
    suite = generate("blocksworld", size=[3, 60], count=2, optimal=False)
    known = dict.fromkeys(suite.problems, Finding())
    results = survey.survey(suite, known, survey.Effort(seconds=None), workers=2)
    assert next(results)[0] == "p3-1"
    results.close()
    assert multiprocessing.active_children() == []
