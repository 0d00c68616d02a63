import json

import pytest
from click.testing import CliRunner

from soundplan import InputError
from soundplan.cli import main
from soundplan.domains import generate
from soundplan.domains.catalogue import builtin_units
from soundplan.domains.ladder import Ladder
from soundplan.evaluation import evaluate, find_horizon
from soundplan.modulo import ModelError, Reply
from soundplan.questions.readback import question_asked


class Limited:
    """It gives the generator's plan up to a length, and past that what it is told to."""

    def __init__(self, steps, otherwise="(move room1 room1)"):
        self._steps, self._otherwise = steps, otherwise
        self._ladder, self.asked = Ladder("gripper", 1, "known"), []

    def __call__(self, messages):
        question = question_asked(messages[-1]["content"])
        self.asked.append(name := question.task.problem.name)
        plan = self._ladder.suite([name]).plans[name]
        if len(plan) <= self._steps:
            return question.view.plan_reply(plan)
        if isinstance(self._otherwise, Exception):
            raise self._otherwise
        return self._otherwise


def find(models, store, trials=40, **options):
    return find_horizon("gripper", models, store=store, trials=trials, **options).cells


def test_each_model_spends_its_trials_near_its_own_edge(tmp_path):
    cells = find({"short": Limited(10), "long": Limited(40)}, tmp_path / "s.db")
    for cell, edge in zip(cells, (10, 40), strict=True):
        low, high = cell.horizon.interval
        assert low <= edge < high < 1.5 * edge
        near = [s.samples for length, s in cell.by_length.items() if edge / 2 <= length <= edge * 2]
        assert cell.total == 40 < 2 * sum(near)


def test_a_run_that_is_cut_short_resumes_to_the_same_trials_and_repeats_none(tmp_path):
    whole, cut = Limited(10), Limited(10)
    find({"m": whole}, tmp_path / "whole.db")
    totals = [find({"m": cut}, tmp_path / "cut.db", total_calls=15)[0].total for _ in range(4)]
    assert totals == [15, 30, 40, 40]
    assert sorted(cut.asked) == sorted(whole.asked)


@pytest.mark.parametrize(("steps", "reason"), [(0, "all failed"), (999, "all passed")])
def test_it_stops_early_where_there_is_no_edge(tmp_path, steps, reason):
    (cell,) = find({"m": Limited(steps)}, tmp_path / "s.db", trials=150, longest=20)
    assert (cell.horizon, cell.horizon_reason, cell.pending) == (None, reason, 0)
    assert cell.total < 50
    assert max(cell.by_length) < 30


def test_replies_that_are_cut_off_measure_the_limit_and_not_the_horizon(tmp_path):
    model = Limited(12, Reply("(pick", finish_reason="length"))
    report = find_horizon("gripper", {"m": model}, store=tmp_path / "s.db", trials=30)
    (cell,) = report.to_json()["cells"]
    assert (cell["horizon"], cell["horizon_reason"]) == (None, "all passed")
    assert cell["cut_off"] == 30 - cell["solved"] > 5
    assert 11 < cell["horizon_with_cut_off"]["steps"] < 14
    assert "all passed" in str(report)
    assert "cut off" in str(report)


def test_an_outage_is_no_edge_and_ends_the_search(tmp_path):
    (cell,) = find({"m": Limited(12, ModelError("down"))}, tmp_path / "s.db", trials=150)
    assert (cell.horizon_reason, cell.solved) == ("all passed", cell.total)
    assert 0 < cell.errors <= 8


def test_more_samples_of_the_same_problems_do_not_narrow_the_interval(tmp_path):
    suite = generate("gripper", size=range(1, 9), count=8, seed=1, optimal=False)
    one, three = (
        evaluate(suite, {"m": Limited(14)}, store=tmp_path / "s.db", strategies="once", samples=n)
        for n in (1, 3)
    )
    assert one.cells[0].horizon == three.cells[0].horizon is not None


def test_suites_of_different_domains_have_no_horizon_together(tmp_path):
    report = evaluate(["gripper", "ferry"], {"m": lambda _: ""}, store=tmp_path / "s.db")
    assert [pool.horizon_reason for pool in report.pooled] == ["several domains"]


def test_the_command_reports_each_naming_in_json_on_the_page_and_in_a_plot(tmp_path):
    words = "horizon blocksworld --model baseline:subgoal --naming original --naming deceptive"
    files = ["--store", str(tmp_path / "s.db"), "--html", str(page := tmp_path / "p.html")]
    result = CliRunner().invoke(main, [*words.split(), "--trials", "24", "--json", *files])
    assert result.exit_code == 0, result.output
    cells = json.loads(result.stdout)["cells"]
    assert [(c["naming"], c["strategy"], c["total"]) for c in cells] == [
        ("original", "once", 24),
        ("deceptive", "once", 24),
    ]
    assert f"the horizon is {cells[0]['horizon']['steps']} steps" in page.read_text("utf-8")
    assert "horizon-blocksworld-horizon-1" in page.read_text("utf-8")


@pytest.mark.parametrize(
    ("domain", "options"),
    [("novel", {}), ("gripper", {"question": "next"}), ("gripper", {"longest": 1})],
)
def test_what_cannot_work_is_refused_before_a_store_is_made(tmp_path, domain, options):
    with pytest.raises(InputError):
        find_horizon(domain, "baseline:random", store=tmp_path / "s.db", **options)
    assert not [*tmp_path.iterdir()]


@pytest.mark.parametrize("domain", builtin_units())
def test_every_domain_gives_problems_of_roughly_the_lengths_asked_for(domain):
    ladder = Ladder(domain, 1, "fresh")
    names = ladder.pick([2] * 20 + [40] * 3, ())
    plans = ladder.suite(names).plans
    assert len(plans) == 23
    assert 20 < sum(len(plans[name]) for name in names[20:]) / 3 < 70
