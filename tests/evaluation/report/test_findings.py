"""Who is ranked first and called best, above all where cells have different problems."""

import csv
import io
import shutil

import pytest

from soundplan import evaluate
from soundplan.canvas import canvas
from soundplan.evaluation.report.findings import findings_of
from soundplan.evaluation.report.latex import latex_of
from soundplan.evaluation.report.overview import rankings_of, side_by_side
from soundplan.evaluation.report.plots import PLOTS, colours_of
from soundplan.evaluation.report.tables import tables_of
from tests.evaluation import lamps
from tests.evaluation.report.models import up_to


def on(folder, numbers, models, **options):
    """Runs the models on the problems with so many lamps."""
    shutil.rmtree(folder / "lamps", ignore_errors=True)
    suite = lamps.write_suite(folder / "lamps", max(numbers))
    for file in suite.glob("p*.pddl"):
        if int(file.stem[1:]) not in numbers:
            file.unlink()
    options = {"strategies": "once", "price": (1, 2)} | options
    return evaluate(suite, models, store=folder / "runs.db", **options)


@pytest.fixture(scope="module")
def uneven(tmp_path_factory):
    """The weak model has the higher rate, since it was asked only the easy problems."""
    folder = tmp_path_factory.mktemp("uneven")
    options = {"namings": ["original", "random"], "strategies": "resample"}
    on(folder, range(1, 5), {"weak": up_to(3)}, **options)
    return on(folder, range(1, 11), {"strong": up_to(5)}, **options)


def test_models_are_ranked_on_the_problems_that_they_share(uneven):
    (ranking,) = rankings_of(uneven)
    assert [standing.label for standing in ranking.standings] == ["strong", "weak"]
    assert findings_of(ranking)[0] == (
        "With original names, there is no clear winner: strong solves 50.0% (5/10), and weak 75.0% "
        "(3/4). They have different problems, and on the 4 in common strong leads by 25.0 points. "
        "That lead may be chance (Holm p 1.000)."
    )
    rows = csv.DictReader(io.StringIO(side_by_side(ranking).csv()))
    assert [row["original on shared problems rate"] for row in rows] == ["1.0", "0.75"]


def test_every_sentence_table_and_plot_says_that_the_problems_differ(uneven):
    (ranking,) = rankings = rankings_of(uneven)
    texts = [finding for finding in findings_of(ranking) if "weak" in finding]
    for table in [side_by_side(ranking), *tables_of(uneven)]:
        texts += [table.text(), table.csv(), latex_of([table])]
    with canvas():
        for plot in (p for p in PLOTS if len([*filter(p.fits, ranking.cells)]) > 1):
            _, figure = next(plot.figures(rankings, colours_of(rankings)))
            texts.append(" ".join(text.get_text() for text in figure.texts))
    assert [text for text in texts if "different problems" not in text] == []


def test_a_lead_on_shared_problems_wins_whatever_the_rates(tmp_path):
    on(tmp_path, range(1, 13), {"weak": up_to(6)})
    (ranking,) = rankings_of(on(tmp_path, range(1, 31), {"strong": up_to(12)}))
    assert "strong is best, at 40.0% (12/30); next is weak, at 50.0%" in findings_of(ranking)[0]


def test_a_winner_must_beat_every_rival_and_not_only_the_next(tmp_path):
    on(tmp_path, range(1, 13), {"strong": up_to(12), "weak": up_to(2)})
    (ranking,) = rankings_of(on(tmp_path, [12], {"brief": up_to(0)}))
    assert "no clear winner: strong solves 100.0% (12/12), and brief" in findings_of(ranking)[0]


@pytest.mark.parametrize("edited", [False, True])
def test_cells_with_no_problem_in_common_have_no_winner(tmp_path, monkeypatch, edited):
    on(tmp_path, range(1, 11), {"lucky": up_to(10)})
    if edited:
        monkeypatch.setattr(lamps, "problem", lambda n, write=lamps.problem: write(n + 10))
    report = on(tmp_path, range(1, 11) if edited else range(11, 21), {"other": up_to(10)})
    finding = findings_of(*rankings_of(report))[0]
    assert "no clear winner" in finding
    assert finding.endswith("They have different problems, and none in common.")


def test_cells_with_the_same_problems_need_no_caution(tmp_path):
    report = on(tmp_path, range(1, 9), {"weak": up_to(1), "strong": up_to(8)})
    assert findings_of(*rankings_of(report))[0] == (
        "With original names, strong is best, at 100.0% (8/8); next is weak, at 12.5% (1/8)."
    )
    assert "different problems" not in str(report)
