import csv
import io
import re
from itertools import combinations
from xml.etree import ElementTree

import pytest

from soundplan import evaluate
from soundplan.canvas import canvas
from soundplan.evaluation.report.latex import latex_of
from soundplan.evaluation.report.overview import rankings_of, side_by_side
from soundplan.evaluation.report.plots import PLOTS, colours_of
from soundplan.evaluation.report.table import Entry, Table
from soundplan.evaluation.report.tables import tables_of
from tests.evaluation import lamps
from tests.evaluation.lamps import run
from tests.evaluation.report.models import NAME, hostile, slow, up_to


def test_model_text_stays_text_in_the_terminal_and_the_sheet(tmp_path, suite, store):
    evaluate(suite, {NAME: hostile, "@sum": lambda _: " -2\r" + "x" * 50_000}, store=store)
    assert "\x1b" not in run("report", store, "--csv", tmp_path / "t.csv", color=True).stdout
    with (tmp_path / "t.csv").open(encoding="utf-8", newline="") as sheet:
        rows = list(csv.DictReader(sheet))
    assert len(rows) == 6
    assert rows[0]["last_reply"].startswith("'=1+1 \U0001f600 </script>")
    assert (rows[0]["solved"], rows[0]["failure"]) == ("0", "precondition")
    assert (rows[-1]["model"], rows[-1]["last_reply"][:4]) == ("'@sum", "' -2")
    assert len(rows[-1]["last_reply"]) < 2**15


def test_the_sheet_has_each_plans_length_cost_and_excess(tmp_path, store):
    suite = lamps.write_suite(tmp_path / "s", 2)
    costly = "(:functions (total-cost)) (:action"
    domain = lamps.DOMAIN.replace(":strips", ":strips :action-costs").replace("(:action", costly)
    effect = ":effect (and (lit ?x) (increase (total-cost) 5))"
    (suite / "domain.pddl").write_text(domain.replace(":effect (lit ?x)", effect))
    problem = lamps.problem(1).replace("(:init", "(:init (= (total-cost) 0)").rstrip()[:-1]
    (suite / "p1.pddl").write_text(f"{problem} (:metric minimize (total-cost)))")
    evaluate(suite, {"m": lambda _: "(light l1)\n" * 3}, store=store, strategies="once")
    run("report", store, "--csv", tmp_path / "t.csv")
    with (tmp_path / "t.csv").open(encoding="utf-8", newline="") as sheet:
        rows = [(r["plan_length"], r["plan_cost"], r["excess"]) for r in csv.DictReader(sheet)]
    assert rows == [("3", "15", "2"), ("", "", "")]


def test_each_plot_is_saved_as_pdf_and_svg(tmp_path, suite, store):
    evaluate(suite, {f"../{NAME}": slow}, store=store, strategies="once", price=(1, 2))
    run("report", store, "--figures", tmp_path / "figures", "--latex", tmp_path / "t.tex")
    drawn = {path.stem.split("-lamps")[0]: path for path in (tmp_path / "figures").glob("*.svg")}
    assert drawn.keys() == {"pass-rate", "cost", "by-length", "tokens"}
    for path in drawn.values():
        assert path.with_suffix(".pdf").read_bytes().startswith(b"%PDF")
        text = "".join(ElementTree.parse(path).getroot().itertext())
        assert "<b>$\\frac$" in text
        assert "2 unjudged" in text
    assert ">pass rate<" in drawn["by-length"].read_text("utf-8")
    assert r"2 unjudged{:}\\33.3\% to 100.0\%" in (tmp_path / "t.tex").read_text("utf-8")


@pytest.mark.parametrize(
    ("name", "written"),
    [
        (r"\input{x}", r"\textbackslash{}input\{x\}"),
        ("50% & $5_#", r"50\% \& \$5\_\#"),
        ("^^5c~", r"\textasciicircum{}\textasciicircum{}5c\textasciitilde{}"),
        ("[1]*", "{[}1{]}{*}"),
        ("gpt-4--x\n\ny", "gpt-4{-}{-}x y"),
    ],
)
def test_a_name_stays_text_in_latex(name, written):
    text = latex_of([Table.of(name, {"model": [name]}, [("points", [Entry("-1.5")])])])
    assert rf"\caption{{{written}.}}" in text
    assert rf"{written} & $-$1.5 \\" in text.splitlines()


def test_a_saved_table_has_each_number_in_a_column_of_its_own(suite, store):
    report = evaluate(suite, {"m": up_to(2)}, store=store, namings=["original", "random"])
    for table in [side_by_side(*rankings_of(report)), *tables_of(report)]:
        header, *rows = csv.reader(io.StringIO(table.csv()), quoting=csv.QUOTE_NONNUMERIC)
        words = {"", "mcnemar", *(cell.horizon_reason for cell in report.cells)}
        figures = {value for row in rows for value in row[table.labels :]} - words
        assert {type(value) for value in figures} == {float}
    saved = dict(zip(header, rows[0], strict=True))
    assert saved["95% interval low"] < saved["points"] == -66.6667 < saved["95% interval high"]


def test_a_wide_table_continues_in_latex_with_a_label_for_each_part():
    figures = [(f"c{n}", [Entry(f"{n}.0% to 100.0%")]) for n in range(12)]
    table = Table.of("Rates", {"model": ["m"]}, figures, about="What it shows.")
    text = latex_of([table, table])
    assert text.count(r"\caption{Rates. What it shows.}") == 2
    labels = re.findall(r"\\label\{tab:(.*)\}", text)
    assert len(set(labels)) == text.count(r"\begin{table*}") == 6
    rows = [line for line in text.splitlines() if line.startswith("m & ")]
    assert sum(row.count(" & ") for row in rows) == 24
    assert max(len(row.replace("\\", "")) for row in rows) < 90


@pytest.mark.parametrize("count", [6, 30])
def test_the_cost_plot_names_each_model_clear_of_the_others(suite, store, count):
    """Under random names they all score nothing, and many have one price."""
    models = {f"some-model-{n}": up_to(n % 4) for n in range(count)}
    price = {name: (1 + n % 3, 2) for n, name in enumerate(models)}
    options = {"strategies": "once", "namings": ["original", "random"], "price": price}
    rankings, found = rankings_of(evaluate(suite, models, store=store, **options)), []
    (plot,) = (plot for plot in PLOTS if plot.name == "cost")
    with canvas():
        for subject, figure in plot.figures(rankings, colours_of(rankings)):
            (axes,) = figure.axes
            boxes = [text.get_window_extent() for text in axes.texts]
            assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
            assert all(axes.bbox.x0 <= box.x0 and box.x1 <= axes.bbox.x1 for box in boxes)
            found += [(subject, text.get_text().split()[0]) for text in axes.texts]
    assert sorted(found) == sorted((f"lamps · {n}", m) for n in options["namings"] for m in models)


def test_two_outputs_cannot_share_a_file(tmp_path, suite, store):
    evaluate(suite, {"m": up_to(1)}, store=store, strategies="once")
    both = ["--csv", tmp_path / "out", "--latex", tmp_path / "out"]
    assert "need a file each" in run("report", store, *both, code=2).stderr
    assert not (tmp_path / "out").exists()
