import json

import pytest

from soundplan import Budget, evaluate
from soundplan.evaluation import read_report
from soundplan.evaluation.report.overview import rankings_of
from soundplan.evaluation.statistics import clopper_pearson
from tests.evaluation import lamps
from tests.evaluation.lamps import learner, reciter, run
from tests.evaluation.report.models import up_to


def test_strategies_are_compared_problem_by_problem(tmp_path, store):
    suite = lamps.write_suite(tmp_path / "s", 6)
    evaluate(suite, learner, store=store, strategies="once", budget=Budget(calls=1))
    report = evaluate(suite, learner, store=store, strategies=["backprompt", "resample"])
    first = report.comparisons[0]
    assert (first.kind, first.first, first.second) == ("strategy", "once", "backprompt")
    assert (first.second_better, first.first_better, first.p_value) == (6, 0, 2 / 2**6)
    assert report.cells[1].by_calls == {2: 1}
    report = evaluate(suite, learner, store=store, strategies="resample", budget=Budget(calls=2))
    found = [(c.kind, c.first) for c in report.comparisons if 3 in c.cells]
    assert found == [("strategy", "once"), ("budget calls", "10")]


def test_models_are_compared_with_holms_correction(tmp_path, store):
    suite = lamps.write_suite(tmp_path / "s", 8)
    models = {"none": up_to(0), "some": up_to(6), "all": up_to(8)}
    found = evaluate(suite, models, store=store, strategies="once").comparisons
    assert [(c.kind, c.first, c.second, c.difference) for c in found] == [
        ("model", "none", "some", 0.75),
        ("model", "none", "all", 1),
        ("model", "some", "all", 0.25),
    ]
    assert [c.p_value for c in found] == [2 / 2**6, 2 / 2**8, 2 / 2**2]
    assert [c.p_holm for c in found] == [2 * 2 / 2**6, 3 * 2 / 2**8, 2 / 2**2]


def test_only_cells_that_differ_in_one_thing_are_compared(suite, store):
    grid = {"form": ["pddl", "english"], "shots": [0, 1], "feedback": ["bare", "first"]}
    report = evaluate(suite, reciter, store=store, budget=Budget(calls=1), **grid)
    assert len(report.comparisons) == 12  # the edges of a cube
    for comparison in report.comparisons:
        one, other = (report.cells[place].settings for place in comparison.cells)
        assert [key for key in grid if one[key] != other[key]] == [comparison.kind]


def test_an_edited_problem_is_not_paired_with_its_earlier_text(suite, store):
    evaluate(suite, {"before": reciter}, store=store)
    (suite / "p3.pddl").write_text(lamps.problem(4))
    assert evaluate(suite, {"after": reciter}, store=store).comparisons == ()


def test_answers_from_elsewhere_pair_by_name_though_their_domains_differ(tmp_path, store):
    for model, naming, verb in (("a", "original", "light"), ("a", "x", "zap"), ("b", "x", "hit")):
        folder = lamps.write_suite(tmp_path / verb)
        (folder / "domain.pddl").write_text(lamps.DOMAIN.replace("light", verb))
        (folder / "phrasing.json").unlink()
        record = {"domain": "domain.pddl", "response": "(light l1)"}
        lines = [json.dumps(record | {"problem": f"p{n}.pddl"}) for n in (1, 2, 3)]
        (folder / "answers.jsonl").write_text("\n".join(lines))
        cell = ["--suite", "lamps", "--naming", naming, "--model", model]
        run("grade", folder / "answers.jsonl", "--store", store, *cell)
    found = [(c.kind, c.problems, c.first_better) for c in read_report(store).comparisons]
    assert found == [("naming", 3, 1), ("model", 3, 0)]


def test_seeds_that_repeat_one_result_add_no_certainty(tmp_path, store):
    suite, namings = lamps.write_suite(tmp_path / "s", 6), ["original", "random"]
    report = evaluate(
        suite, {"m": up_to(4)}, store=store, strategies="once", namings=namings, seed=[0, 1, 2]
    )
    original, _ = report.pooled
    assert (original.solved, original.total, original.problems) == (12, 18, 6)
    low, high = clopper_pearson(4, 6)
    assert low - 0.05 < original.interval[0] <= low < high <= original.interval[1] < high + 0.05
    (gap,) = report.pooled_comparisons
    assert (gap.problems, gap.difference, gap.p_value) == (6, pytest.approx(-4 / 6), 2 / 2**4)


def test_suites_are_pooled_and_ranked_only_where_all_models_ran_on_all(tmp_path, store):
    suites = [lamps.write_suite(tmp_path / name, count) for name, count in (("a", 2), ("b", 4))]
    report = evaluate(suites, {"m": up_to(1), "n": up_to(3)}, store=store, strategies="once")
    assert [(c.suite, c.solved, c.problems) for c in report.pooled] == [
        ("a + b", n, 6) for n in (2, 5)
    ]
    assert [(c.kind, c.problems, c.difference) for c in report.pooled_comparisons] == [
        ("model", 6, 0.5)
    ]
    assert [ranking.title for ranking in rankings_of(report)] == ["a + b", "a", "b"]
    report = evaluate(suites[0], {"partial": up_to(9)}, store=store, strategies="once")
    assert [ranking.title for ranking in rankings_of(report)] == ["a", "b"]


def test_the_terminal_counts_the_pairs_that_it_leaves_out(suite, store):
    report = evaluate(suite, dict.fromkeys("abcdefghi", reciter), store=store, strategies="once")
    assert len(report.comparisons) == 36
    assert str(report).count(" minus ") == 30
    assert str(report).endswith("and 6 more, which --json, --html and --latex have")


def test_questions_are_compared_though_each_has_its_own_edition(suite, store):
    kinds = ["plan", "verify"]
    report = evaluate(suite, "baseline:optimal", store=store, strategies="once", question=kinds)
    assert [(c.kind, c.first, c.second) for c in report.comparisons] == [("question", *kinds)]
    assert [cell.variant for cell in report.cells] == ["question=plan", "question=verify"]
