import csv
from xml.etree import ElementTree

import pytest

from soundplan import evaluate
from soundplan.evaluation.report.latex import latex_of
from soundplan.evaluation.report.table import Entry, Table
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


def test_two_outputs_cannot_share_a_file(tmp_path, suite, store):
    evaluate(suite, {"m": up_to(1)}, store=store, strategies="once")
    both = ["--csv", tmp_path / "out", "--latex", tmp_path / "out"]
    assert "need a file each" in run("report", store, *both, code=2).stderr
    assert not (tmp_path / "out").exists()
