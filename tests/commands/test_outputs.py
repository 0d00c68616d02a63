"""No command replaces a file of the user's, and a suite is whole or absent."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from soundplan.cli import main
from soundplan.domains import load_suite
from soundplan.pddl import InputError
from soundplan.pddl.files import Writer

STORE = Path(__file__).parents[1] / "evaluation" / "store" / "format-2.db"
PLAN = "(unstack c a)\n(put-down c)\n(pick-up b)\n(stack b c)\n(pick-up a)\n(stack a b)\n"


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(STORE, "a.db")
    Path("good.plan").write_text(PLAN)
    Path("short.plan").write_text(PLAN.partition("\n")[0])


def run(line):
    return CliRunner().invoke(main, line.split())


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


@pytest.mark.parametrize(
    "line",
    [
        "report a.db --csv out",
        "report a.db --latex out",
        "validate blocksworld sussman good.plan --plot out.svg",
        "validate blocksworld sussman good.plan --plot out.png",
        "schedule blocksworld sussman good.plan --plot out.pdf",
        "phrasing ferry --out out",
    ],
)
def test_a_file_of_the_users_needs_force_and_keeps_its_mode(line):
    out = Path(line.split()[-1])
    shutil.copy(STORE, out)
    out.chmod(0o600)
    refused = run(line)
    assert (refused.exit_code, out.read_bytes()) == (2, STORE.read_bytes())
    assert "--force" in refused.stderr
    assert run(f"{line} --force").exit_code == 0
    assert out.read_bytes() != STORE.read_bytes()
    assert out.stat().st_mode & 0o777 == 0o600
    assert run(line).exit_code == (2 if line.startswith("phrasing") else 0)


@pytest.mark.parametrize("name", ["out.svg", "out.png", "out.pdf"])
def test_a_plot_is_replaced_by_its_own_command_and_by_no_other(name):
    assert run(f"validate blocksworld sussman short.plan --plot {name}").exit_code == 1
    before = Path(name).read_bytes()
    assert run(f"validate blocksworld sussman good.plan --plot {name}").exit_code == 0
    assert Path(name).read_bytes() != before
    assert run(f"schedule blocksworld sussman good.plan --plot {name}").exit_code == 2


@pytest.mark.parametrize("edit", [lambda text: "mine" + text, lambda text: text + "mine\n"])
def test_output_that_was_edited_is_the_users(edit):
    run("report a.db --latex out.tex")
    Path("out.tex").write_text(edited := edit(Path("out.tex").read_text()))
    assert run("report a.db --latex out.tex").exit_code == 2
    assert Path("out.tex").read_text() == edited


def test_force_does_not_replace_an_input():
    assert run("report a.db --csv a.db --force").exit_code == 2
    assert Path("a.db").read_bytes() == STORE.read_bytes()


def test_eval_refuses_the_place_of_its_page_before_it_runs():
    done = run("eval ferry --model baseline:optimal --store new.db --html good.plan")
    assert (done.exit_code, Path("new.db").exists()) == (2, False)


def test_a_link_stays_a_link_and_an_empty_file_is_free():
    Path("real").touch()
    Path("link").symlink_to("real")
    Writer("report").write({Path("link"): "text"})
    assert (Path("link").is_symlink(), Path("real").read_text()) == (True, "text")


@pytest.mark.parametrize("name", ["domain.pddl", "phrasing.json", "renaming.json", "sussman.pddl"])
def test_mystery_leaves_what_it_did_not_write(name):
    Path("out").mkdir()
    Path("out", name).write_text("mine")
    assert run("mystery blocksworld sussman --out out").exit_code == 2
    assert contents("out") == {name: b"mine"}


def test_mystery_keeps_a_key_that_a_file_still_needs():
    run("generate ferry --size 2..3 --count 2 --out ferries")
    first, second = sorted(Path("ferries").glob("*[0-9].pddl"))
    assert run(f"mystery ferry {first} --out out").exit_code == 0
    before = contents("out")
    assert run(f"mystery ferry {second} --out out").exit_code == 2
    assert contents("out") == before
    assert run(f"mystery ferry {first} {second} --seed 1 --out out").exit_code == 0
    run(f"mystery ferry {first} {second} --seed 1 --out fresh")
    assert contents("out") == contents("fresh")


STOPPED = """
import os, signal, sys
from soundplan.cli import main

signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
moves, link = [], os.link
def stopping(*places):
    moves.append(places)
    if len(moves) == int(sys.argv[2]):
        os.kill(os.getpid(), int(sys.argv[1]))
    link(*places)
os.link = stopping
main(sys.argv[3:])
"""
GENERATE = "generate blocksworld --size 3 --count 4 --unsolvable --out suite"


@pytest.mark.parametrize(
    ("stop", "move", "folder"),
    [(signal.SIGINT, 3, True), (signal.SIGKILL, 3, True), (signal.SIGKILL, 1, False)],
)
def test_a_stopped_generate_leaves_no_suite_and_can_be_run_again(stop, move, folder):
    if folder:
        os.mkdir("suite")
    command = [sys.executable, "-c", STOPPED, str(int(stop)), str(move), *GENERATE.split()]
    assert subprocess.run(command, capture_output=True).returncode != 0
    with pytest.raises(InputError):
        load_suite("suite")
    if stop == signal.SIGINT:
        assert contents("suite") == {}
    assert run(GENERATE).exit_code == 0
    assert len(load_suite("suite").unsolvable) == 4


@pytest.mark.parametrize("folder", [True, False])
def test_of_two_runs_into_one_folder_the_slower_writes_nothing(folder, monkeypatch):
    if folder:
        os.mkdir("suite")
    check = Path.open

    def overtaken(path, *arguments, **keywords):
        if arguments == ("xb",) and not Path("done").exists():
            os.mkdir("done")
            other = [sys.executable, "-m", "soundplan", *GENERATE.split(), "--seed", "1"]
            subprocess.run(other, check=True, capture_output=True)
        return check(path, *arguments, **keywords)

    run(GENERATE.replace("suite", "alone") + " --seed 1")
    monkeypatch.setattr(Path, "open", overtaken)
    assert run(GENERATE).exit_code == 2
    assert contents("suite") == contents("alone")
