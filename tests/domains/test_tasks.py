import os

import pytest

from soundplan import InputError
from soundplan.domains.tasks import task_named
from tests.evaluation import lamps


def write_room(folder, goal):
    """Files that differ in nothing but their folder and their text."""
    folder.mkdir(exist_ok=True)
    for name, text in (("d.pddl", lamps.DOMAIN), ("p.pddl", lamps.problem(2, f"(lit {goal})"))):
        (folder / name).write_text(text)
        os.utime(folder / name, ns=(10**18, 10**18))


def goal_of(task):
    return repr(task.problem.goal)


def test_a_relative_path_is_never_served_from_another_folder(tmp_path, monkeypatch):
    for lamp in ("l1", "l2"):
        write_room(tmp_path / lamp, lamp)
    for lamp in ("l1", "l2", "l1"):
        monkeypatch.chdir(tmp_path / lamp)
        assert lamp in goal_of(task_named("d.pddl", "p.pddl"))
        assert lamp in goal_of(task_named("d.pddl", "p.pddl", "."))
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="cannot read the file"):
        task_named("d.pddl", "p.pddl")


def test_a_link_that_is_turned_to_another_folder_is_followed(tmp_path):
    for lamp in ("l1", "l2"):
        write_room(tmp_path / lamp, lamp)
        (tmp_path / "latest").unlink(missing_ok=True)
        (tmp_path / "latest").symlink_to(tmp_path / lamp)
        assert lamp in goal_of(task_named("d.pddl", "p.pddl", str(tmp_path / "latest")))


def test_a_file_comes_before_a_built_in_name_unless_files_are_off(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert task_named("blocksworld", "sussman").domain.name != "lamps"
    (tmp_path / "blocksworld").write_text(lamps.DOMAIN)
    (tmp_path / "sussman").write_text(lamps.problem(1))
    assert task_named("blocksworld", "sussman").domain.name == "lamps"
    assert task_named("blocksworld", "sussman", None).domain.name != "lamps"
    with pytest.raises(InputError, match="reads no files"):
        task_named("./blocksworld", "./sussman", None)
