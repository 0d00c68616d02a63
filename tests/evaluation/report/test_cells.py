import json
import re

import pytest

from soundplan import evaluate
from soundplan.domains import generate
from soundplan.evaluation.report.bundles import TrialBundles
from soundplan.evaluation.report.findings import findings_of
from soundplan.evaluation.report.overview import rankings_of
from soundplan.evaluation.store.file import reading
from soundplan.evaluation.store.reader import read_groups
from soundplan.questions.options import WORDING
from tests.evaluation import lamps
from tests.evaluation.lamps import cells, goals, reciter, run
from tests.evaluation.report.models import slow, up_to


def test_a_cell_has_the_figures_of_the_contract(tmp_path, store):
    def modest(messages):
        return reciter(messages) if len(goals(messages)) <= 41 else ""

    evaluate(lamps.write_suite(tmp_path / "s", 50), {"m": modest}, store=store, strategies="once")
    expected = {"suite": "s", "naming": "original", "model": "m", "strategy": "once"}
    expected |= {"solved": 41, "total": 50, "errors": 0, "interval": [0.686, 0.914]}
    (cell,) = cells(store)
    assert expected.items() <= cell.items()
    assert cell["failures"] == {"no-plan": 9}
    assert (cell["by_length"]["41"]["solved"], cell["by_length"]["42"]["solved"]) == (1, 0)
    assert cell["used"]["input_tokens"] is None


def test_several_samples_are_bootstrapped(suite, store):
    turns = iter(range(100))

    def moody(messages):
        return reciter(messages) if next(turns) % 4 < len(goals(messages)) else ""

    namings = ["original", "random"]
    report = evaluate(suite, moody, store=store, strategies="once", samples=4, namings=namings)
    assert report.cells[0].pass_at_k == pytest.approx({1: 1 / 2, 2: 7 / 9, 3: 11 / 12, 4: 1})
    assert (report.cells[0].interval_method, report.comparisons[0].test) == (
        "bootstrap",
        "sign-flip",
    )
    assert run("report", store, "--json").stdout == json.dumps(report.to_json()) + "\n"


def test_unjudged_trials_stand_beside_the_rate_and_lift_no_model(suite, store):
    report = evaluate(suite, {"slow": slow, "steady": up_to(2)}, store=store, strategies="once")
    assert (report.cells[0].rate, report.cells[0].rate_range) == (1, (1 / 3, 1))
    assert "100.0% (2 unjudged: 33.3% to 100.0%)" in str(report)
    (comparison,) = report.comparisons
    assert (comparison.problems, comparison.unjudged) == (1, 2)
    assert comparison.difference_range == pytest.approx((-1 / 3, 1 / 3))
    (ranking,) = rankings_of(report)
    assert [standing.label for standing in ranking.standings] == ["steady", "slow"]
    assert findings_of(ranking)[0].endswith("The unjudged trials could change that order.")


def test_a_cell_with_no_judged_trial_has_no_rate(tmp_path, suite, store):
    (suite / "p1.pddl").unlink()
    (cell,) = evaluate(suite, slow, store=store).cells
    assert (cell.rate, cell.rate_range) == (None, (0, 1))
    assert "none (2 unjudged" in run("report", store, "--html", tmp_path / "p.html").stdout


def test_failed_trials_count_in_the_cost_of_a_solved_problem(suite, store):
    models = {"priced": up_to(2), "hopeless": up_to(0), "unpriced": up_to(2)}
    price = dict.fromkeys(("priced", "hopeless"), (1000, 10_000))
    report = evaluate(suite, models, store=store, strategies="once", price=price)
    spent = [(cell.used["dollars"], cell.dollars_per_solved) for cell in report.cells]
    assert spent == [(0.6, 0.3), (0.6, None), (None, None)]
    assert "$0.600           $0.300" in str(report)


def test_the_report_says_where_prompt_wordings_differ(suite, store, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr("soundplan.evaluation.jobs.WORDING", 1)
        report = evaluate(suite, dict.fromkeys(("left", "resumed"), reciter), store=store)
    assert "wording" not in str(report)
    report = evaluate(suite, dict.fromkeys(("resumed", "new"), reciter), store=store, samples=2)
    assert [cell.wordings for cell in report.cells] == [(1,), (1, WORDING), (WORDING,)]
    *_, mixed, older = str(report).split("\n\n")
    assert "resumed · backprompt mixes prompt wordings 1 and" in mixed
    assert older.endswith("older prompt wording than others: lamps · original · left · backprompt.")


def test_each_kind_of_question_has_a_column(suite, store):
    kinds = ["plan", "verify", "applicable"]
    report = evaluate(suite, "baseline:optimal", store=store, strategies="once", question=kinds)
    assert [cell.question for cell in report.cells] == kinds
    header, row = str(report).split("Kinds of question\n")[1].splitlines()[:2]
    assert header.split()[-3:] == kinds
    assert row.endswith("100.0% (3/3)  100.0% (2/2)  100.0% (3/3)")
    assert [cell.undecided for cell in report.cells] == [0, 1, 0]  # p1 has no faulty plan


def test_only_a_question_about_a_whole_plan_from_the_start_is_counted_by_length(store):
    measured, others = ["plan", "optimal", "verify"], ["replan", "next", "execute", "applicable"]
    suite, kinds = generate("ferry", size=3, count=3), measured + others
    report = evaluate(suite, "baseline:optimal", store=store, question=kinds, strategies="once")
    assert [cell.question for cell in report.cells if cell.by_length] == measured
    assert [cell.horizon_reason for cell in report.cells[3:]] == ["not measured by length"] * 4


def test_steps_that_a_record_gives_to_verify_are_not_counted_by_the_problems_length(suite, store):
    record = {"domain": "domain.pddl", "problem": "p3.pddl", "question": "verify"}
    record |= {"given": "(light l1)", "response": "[ANSWER]\ngoal\n[ANSWER END]"}
    (suite / "a.jsonl").write_text(json.dumps(record))
    run("grade", suite / "a.jsonl", "--store", store)
    assert [(cell["solved"], cell["by_length"]) for cell in cells(store)] == [(1, {})]


@pytest.mark.parametrize("naming", ["original", "random"])
@pytest.mark.parametrize("second", ["and then, who knows", "(light nothing)", "(light l2 l3)"])
def test_the_state_shown_is_the_one_before_the_failing_step(suite, store, naming, second):
    def model(messages):
        verb = re.search(r"\(:action (\S+)", messages[0]["content"])[1]
        first, *rest = (f"({verb} {lamp})" for lamp in goals(messages))
        return "\n".join(["[PLAN]", first, second, *rest, "[PLAN END]"])

    evaluate(suite, model, store=store, strategies="once", namings=naming)
    with reading(store) as database:
        (bundle,) = map(json.loads, TrialBundles(read_groups(database), database))
    states = [bundle["texts"][trial["rounds"][0][-1]] for trial in bundle["trials"]]
    assert [state.count("(") for state in states] == [1, 1, 1]
