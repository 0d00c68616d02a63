import json
import pickle
from pathlib import Path

import pytest

from soundplan import InputError
from soundplan.domains import builtin_task, load_suite
from tests.corpus import corpus


@pytest.fixture
def folder(tmp_path):
    suite = load_suite("blocksworld")
    (tmp_path / "domain.pddl").write_text(suite.domain.text)
    for name in ("p10", "p2", "P3"):
        (tmp_path / f"{name}.pddl").write_text(suite.problems["sussman"].text)
    return tmp_path


def test_problems_come_in_natural_order_without_stray_files(folder):
    (folder / "._p2.pddl").write_bytes(b"\0\5")
    (folder / "notes.txt").write_text("mine")
    suite = load_suite(folder)
    assert (suite.name, list(suite.problems)) == (folder.name, ["p2", "P3", "p10"])
    assert (suite.optimal, suite.unsolvable) == ({}, set())
    assert suite.task("p2").domain_file == str(folder / "domain.pddl")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_manifest_tells_of_the_problems_that_are_there(folder, encoding):
    manifest = {"format": 1, "optimal": {"p2": 6.0, "gone": 4}, "unsolvable": ["p10", "lost"]}
    (folder / "manifest.json").write_text(json.dumps(manifest), encoding)
    suite = load_suite(folder)
    assert (suite.optimal, suite.unsolvable) == ({"p2": 6}, {"p10"})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"format": 3}', "newer soundplan"),
        ('{"optimal": {}}', '"format": 2'),
        ('{"format": 1,\n "optimal": }', "2:13: not JSON"),
        ("[]", "one JSON object"),
        ("[" * 100_000, "too deep"),
        ('{"format": 1, "unsolveable": []}', "did you mean 'unsolvable'"),
        ('{"format": 1, "unsolvable": "p2"}', "a list"),
        ('{"format": 1, "unsolvable": ["p2.pddl"]}', "write 'p2'"),
        ('{"format": 1, "optimal": {"p2": true}}', "whole number"),
        ('{"format": 1, "optimal": {"p2": 1, "p2": 2}}', "twice"),
        ('{"format": 1, "optimal": {"p2": 6}, "unsolvable": ["p2"]}', "is unsolvable and has"),
        ('{"format": 2, "plans": {"p2": "(pick-up a)"}}', "a list of steps"),
        ('{"format": 2, "plans": {"p2": ["(pick-up"]}}', "has no step"),
        ('{"format": 2, "plans": {"p2": []}, "unsolvable": ["p2"]}', "unsolvable and has a plan"),
        ('{"format": 2, "plans": {"p2": []}, "optimal": {"p2": 6}}', "shorter than"),
    ],
    ids=lambda value: value[:30],
)
def test_a_faulty_manifest_is_refused_by_name(folder, text, cause):
    (folder / "manifest.json").write_text(text)
    with pytest.raises(InputError, match=f"manifest.json.*{cause}"):
        load_suite(folder)


def test_planbench_s_lengths_are_found_by_instance_number():
    suite = load_suite(corpus("planbench", "tasks", "blocksworld"))
    assert [suite.optimal[f"instance-{n}"] for n in (1, 3, 14)] == [4, 10, 12]


def test_what_is_no_suite_is_refused_with_the_reason(folder):
    (folder / "empty").mkdir()
    for name, cause in [("empty", "needs a domain"), ("p2.pddl", "not a file"), ("x", "gripper")]:
        with pytest.raises(InputError, match=cause):
            load_suite(folder / name)
    (folder / "domain.pddl").rename(folder / "empty" / "domain.pddl")
    with pytest.raises(InputError, match="needs problems"):
        load_suite(folder / "empty")


def test_only_a_folder_with_a_domain_hides_a_built_in_suite(folder, monkeypatch):
    monkeypatch.chdir(folder)
    Path("keys").mkdir()
    assert len(load_suite("keys").problems) == 20
    for name in ("domain.pddl", "p2.pddl"):
        Path(name).rename(Path("keys", name))
    assert list(load_suite("keys").problems) == ["p2"]


def test_an_unknown_problem_is_refused_with_the_known_ones():
    with pytest.raises(InputError, match="sussman"):
        builtin_task("blocksworld", "susman")
    with pytest.raises(InputError, match="did you mean 'sussman'"):
        load_suite("blocksworld").task("susman")


def test_a_suite_can_be_sent_to_a_worker():
    suite = load_suite("gripper")
    assert pickle.loads(pickle.dumps(suite)) == suite
