"""The cells that an experiment's options, questions and strategies make."""

import json

import pytest

from soundplan import InputError, evaluate
from soundplan.domains import generate
from soundplan.questions.posing import kinds
from tests.evaluation import lamps
from tests.evaluation.lamps import Counted, cells, counts, reciter, run, served


@pytest.fixture
def command(suite, store, chat_server):
    chat_server.script = [served(reciter)]
    return ["eval", suite, "--model", "m", "--base-url", chat_server.url, "--store", store]


def test_repeated_options_make_every_combination(command, store, chat_server):
    grid = ["--shots", 0, "--shots", 1, "--seed", 1, "--seed", 2, "--seed", 1]
    run(*command, "--strategy", "once", *grid, "--form", "pddl", "--form", "english")
    found = [tuple(map(cell["settings"].get, ("form", "shots", "seed"))) for cell in cells(store)]
    assert found == [(f, n, s) for f in ("pddl", "english") for n in (0, 1) for s in (1, 2)]
    run(*command, "--strategy", "once", "--shots", 1, "--seed", 2)
    assert len(chat_server.requests) == 8 * 3


@pytest.mark.parametrize(
    "twice", [["--temperature", 0, "--temperature", 1], ["--param", "a=1", "--param", "a=2"]]
)
def test_an_option_that_makes_no_grid_is_not_dropped(command, store, twice):
    assert "takes one value" in run(*command, *twice, code=2).stderr
    assert not store.exists()


def test_the_optimal_baseline_is_right_in_every_kind_of_question(store):
    suite = generate("shopping", size=2, count=2)
    report = evaluate(
        suite, "baseline:optimal", store=store, namings="random", strategies=None, question="all"
    )
    found = [(c.settings.get("question", "plan"), c.solved, c.total) for c in report.cells]
    assert found == [(kind, 2, 2) for kind in kinds()]


def test_a_question_with_no_right_answer_is_not_asked_or_awaited(tmp_path, store, caplog):
    suite = lamps.write_suite(tmp_path / "lamps", unsolvable=True)
    command = [
        "eval",
        suite,
        "--model",
        "baseline:optimal",
        "--question",
        "optimal",
        "--store",
        store,
    ]
    forecast = json.loads(run(*command, "--dry-run", "--json").stdout)
    assert (forecast["trials"], forecast["unasked"]) == (3, 1)
    assert "not asked about 1 problem of lamps (stuck)" in caplog.text
    run(*command)
    assert [(cell["solved"], cell["total"], cell["pending"]) for cell in cells(store)] == [
        (3, 3, 0)
    ]


def test_only_a_problem_that_can_be_asked_about_needs_or_is_a_worked_example(tmp_path, store):
    suite = lamps.write_suite(tmp_path / "lamps", 4)
    report = evaluate(
        suite, "baseline:optimal", store=store, strategies=None, question="all", shots=1
    )
    plain = evaluate(
        suite, "baseline:optimal", store=tmp_path / "plain.db", strategies=None, question="all"
    )
    solved, totals = (
        {cell.settings.get("question"): cell.solved for cell in one.cells if cell.solved}
        for one in (report, plain)
    )
    assert solved == {kind: n for kind, n in totals.items() if kind != "domain" and n > 1}


def test_a_problem_that_no_example_can_be_made_from_is_not_asked(suite, store):
    options = ["--example-kind", "generalisation", "--example-kind", "other"]
    run("eval", suite, "--model", "baseline:optimal", *options, "--store", store)
    assert counts(store) == [(2, 2, 0), (3, 3, 0)]  # p1 has no smaller case


def test_a_strategy_that_does_not_suit_a_question_is_refused(command, store, chat_server):
    options = ["--question", "plan", "--question", "verify", "--strategy", "backprompt"]
    assert "makes no sense for the question verify" in run(*command, *options, code=2).stderr
    assert (chat_server.requests, store.exists()) == ([], False)


def twice(run):
    for _ in range(2):
        yield run.read(run.ask(run.question.messages()))


def test_a_function_is_a_strategy_under_its_name(suite, store):
    model = Counted(lamps.learner)
    for _ in range(2):
        report = evaluate(suite, model, store=store, strategies=[twice, "once"])
    found = [(cell.strategy, cell.used["calls"]) for cell in report.cells]
    assert (found, len(model.calls)) == ([("twice", 6), ("once", 3)], 9)


@pytest.mark.parametrize(
    ("strategies", "message"),
    [(lambda run: twice(run), "no name to record"), ({"once": twice}, "shipped strategy")],
)
def test_a_strategy_needs_a_name_of_its_own(suite, store, strategies, message):
    with pytest.raises(InputError, match=message):
        evaluate(suite, reciter, store=store, strategies=strategies)


def test_doubtful_pddl_is_run_only_on_request(command, suite, store, caplog):
    (suite / "p1.pddl").write_text(lamps.problem(1).replace("l1 dud)", "l1 dud - lamp)"))
    assert "--lenient" in run(*command, code=2).stderr
    run(*command, "--lenient", "--workers", 2)
    assert "p1.pddl:1:" in caplog.text
    assert counts(store) == [(3, 3, 0)]
