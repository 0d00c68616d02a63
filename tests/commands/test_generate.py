import pytest
from click.testing import CliRunner

from soundplan.cli import main
from soundplan.domains import generate, load_suite


def run(folder, words):
    return CliRunner().invoke(main, ["generate", *words.split(), "--out", str(folder)])


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("flag", ["", "--unsolvable"])
def test_the_folder_loads_as_the_suite_that_python_gives(tmp_path, flag):
    assert run(tmp_path, f"gripper --size 3 --count 11 --seed 5 {flag}").exit_code == 0
    written = load_suite(tmp_path)
    made = generate("gripper", size=3, count=11, seed=5, unsolvable=bool(flag))
    assert [s.text for s in written.problems.values()] == [s.text for s in made.problems.values()]
    assert (written.optimal, written.unsolvable) == (made.optimal, made.unsolvable)
    assert len(written.optimal) + len(written.unsolvable) == 11
    assert (tmp_path / "phrasing.json").exists()


@pytest.mark.parametrize(
    "other",
    [
        "keys --size 4 --seed 1",
        "keys --size 5",
        "keys --size 4 --count 3",
        "keys --size 4 --count 12",
        "keys --size 4 --unsolvable",
        "gripper --size 4",
    ],
)
def test_a_folder_with_another_suite_is_left_untouched(tmp_path, other):
    run(tmp_path, "keys --size 4")
    before = contents(tmp_path)
    result = run(tmp_path, other)
    assert (result.exit_code, contents(tmp_path)) == (2, before)
    assert "another suite" in result.stderr


def test_running_it_again_adds_lengths_and_never_loses_one(tmp_path):
    assert "--optimal" in run(tmp_path, "keys --size 9 --count 2").stderr
    assert load_suite(tmp_path).optimal == {}
    run(tmp_path, "keys --size 9 --count 2 --optimal")
    before = contents(tmp_path)
    assert run(tmp_path, "keys --size 9 --count 2").exit_code == 0
    assert (len(load_suite(tmp_path).optimal), contents(tmp_path)) == (2, before)


def test_a_refusal_writes_nothing(tmp_path):
    assert run(tmp_path / "new", "blocksworld --size 2 --count 7").exit_code == 2
    assert contents(tmp_path) == {}


@pytest.mark.parametrize("sizes", ["--size 3 --size 4", "--size 3..4"])
def test_every_size_that_is_named_is_used(tmp_path, sizes):
    run(tmp_path, f"keys {sizes} --count 4")
    assert list(load_suite(tmp_path).problems) == ["p3-1", "p3-2", "p4-1", "p4-2"]


@pytest.mark.parametrize("size", ["8..3", "3-8", "0..2", "3..", "x"])
def test_a_faulty_range_is_refused(tmp_path, size):
    result = run(tmp_path, f"keys --size {size}")
    assert (result.exit_code, size in result.stderr) == (2, True)


def test_an_uneven_spread_is_told(tmp_path):
    result = run(tmp_path, "hanoi --size 3 --length 6..9 --count 4")
    assert (result.exit_code, "2 of length 6, 2 of length 7." in result.stderr) == (0, True)


def test_a_folder_gives_a_suite_with_its_domain_and_english_and_is_left_alone(tmp_path):
    run(mine := tmp_path / "mine", "ferry --size 2 --count 1")
    before = contents(mine)
    assert run(tmp_path / "fresh", f"{mine} --count 3").exit_code == 0
    fresh, suite = contents(tmp_path / "fresh"), load_suite(tmp_path / "fresh")
    assert all(fresh[name] == before[name] for name in ("domain.pddl", "phrasing.json"))
    assert list(suite.optimal) == list(suite.plans) == ["p1", "p2", "p3"]
    assert (run(mine, str(mine)).exit_code, contents(mine)) == (2, before)


def test_a_built_in_name_with_a_size_is_never_its_own_output(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert [run("keys", "keys --size 3").exit_code for _ in range(2)] == [0, 0]


def test_all_writes_a_folder_for_each_domain_or_nothing(tmp_path):
    assert (run(tmp_path, "all --size 2").exit_code, contents(tmp_path)) == (2, {})
    assert run(tmp_path, "all --count 2 --no-optimal").exit_code == 0
    assert [len(load_suite(folder).plans) for folder in tmp_path.iterdir()] == [2] * 12
