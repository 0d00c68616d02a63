import threading

import pytest

from soundplan import Budget, InputError, ModelError, evaluate
from soundplan.domains import generate
from soundplan.evaluation import read_report
from soundplan.modulo import Endpoint
from tests.evaluation import lamps
from tests.evaluation.lamps import Counted, counts, goals, learner, reciter, served


def test_every_cell_has_the_same_problems(suite, store):
    report = evaluate(
        suite,
        [reciter, learner],
        store=store,
        namings=["original", "random"],
        strategies=["once", "backprompt"],
        samples=2,
        budget=Budget(calls=2),
    )
    assert {(cell.problems, cell.total) for cell in report.cells} == {(3, 6)}
    assert len(report.cells) == 8
    assert {(c.naming, c.model, c.strategy) for c in report.cells if c.solved} == {
        ("original", "reciter", "once"),
        ("original", "reciter", "backprompt"),
        ("original", "learner", "backprompt"),
    }


def test_the_optimal_baseline_scores_the_same_under_every_naming(store):
    namings = ["original", "classic", "deceptive", "random", "swap"]
    suite = generate("blocksworld", size=3, count=3)
    report = evaluate(suite, "baseline:optimal", store=store, namings=namings, shots=1)
    assert [(cell.naming, cell.solved) for cell in report.cells] == [(n, 3) for n in namings]
    assert [(c.difference, c.p_value) for c in report.comparisons] == [(0, 1)] * 10


def test_samples_of_a_baseline_differ_and_do_not_depend_on_the_workers(tmp_path):
    def replies(workers):
        store, sheet = tmp_path / f"{workers}.db", tmp_path / f"{workers}.csv"
        suite = generate("blocksworld", size=6, count=1)
        evaluate(
            suite, "baseline:random", store=store, strategies="once", samples=5, workers=workers
        )
        lamps.run("report", store, "--csv", sheet)
        return [text.partition("[PLAN END]")[0] for text in sheet.read_text().split("[PLAN]")[1:]]

    alone = replies(1)
    assert len(set(alone)) == 5
    assert replies(3) == alone


def test_more_samples_and_problems_pay_only_for_what_is_new(suite, store):
    model = Counted(reciter)
    evaluate(suite, model, store=store)
    evaluate(suite, model, store=store, samples=2, workers=2)
    assert len(model.calls) == 6
    (suite / "p4.pddl").write_text(lamps.problem(4))
    evaluate(suite, model, store=store, samples=2)
    assert (len(model.calls), counts(store)) == (8, [(8, 8, 0)])


@pytest.mark.parametrize(
    ("change", "variant"),
    [
        ({"seed": 1}, "seed=1"),
        ({"shots": 1}, "shots=1"),
        ({"form": "english"}, "form=english"),
        ({"system": "Be brief"}, "system=Be brief"),
        ({"hints": True}, "hints=true"),
        ({"budget": Budget(calls=3)}, "budget calls=3"),
        ({"budget": Budget(tokens=900)}, "budget tokens=900"),
    ],
)
def test_a_changed_setting_makes_a_cell_of_its_own(suite, store, change, variant):
    model = Counted(reciter)
    evaluate(suite, model, store=store, strategies="once")
    report = evaluate(suite, model, store=store, strategies="once", **change)
    assert (len(model.calls), [cell.total for cell in report.cells]) == (6, [3, 3])
    assert report.cells[1].variant == variant
    setting = variant.partition("=")[0]
    compared = [] if setting == "budget calls" else [setting]  # `once` makes one call regardless
    assert [comparison.kind for comparison in report.comparisons] == compared


@pytest.mark.parametrize(
    ("file", "old", "new", "variant"),
    [
        ("domain.pddl", "(wired ?x) :effect", "(lit ?x) :effect", "domain="),
        ("phrasing.json", "switch", "turn", "phrasing="),
    ],
)
def test_a_changed_domain_or_phrasing_reuses_nothing(suite, store, file, old, new, variant):
    model = Counted(reciter)
    evaluate(suite, model, store=store, strategies="once")
    (suite / file).write_text((suite / file).read_text().replace(old, new))
    first, second = evaluate(suite, model, store=store, strategies="once").cells
    assert len(model.calls) == 6
    assert first.variant != second.variant
    assert second.variant.startswith(variant)


def test_a_changed_problem_is_run_again_and_never_merges_with_its_old_text(suite, store):
    model = Counted(reciter)
    evaluate(suite, model, store=store, strategies="once")
    (suite / "p2.pddl").write_text(lamps.problem(2, "(lit l1) (lit dud)"))
    report = evaluate(suite, model, store=store, strategies="once")
    assert len(model.calls) == 4
    assert [(c.solved, c.total, c.variant) for c in report.cells] == [
        (3, 3, "problems v1"),
        (2, 3, "problems v2: other text in p2"),
    ]
    report = evaluate(suite, model, store=store, strategies="once", namings="random")
    assert [comparison.cells for comparison in report.comparisons] == [(1, 2)]


def test_other_worked_examples_are_another_cell(suite, store):
    from soundplan import parse

    for size in (5, 6):
        examples = [parse(lamps.DOMAIN, lamps.problem(size))]
        report = evaluate(suite, reciter, store=store, shots=1, examples=examples)
    assert report.cells[1].variant == "problems v2: other examples in p1, p2, p3"


def test_line_endings_do_not_make_another_task(suite, store):
    model = Counted(reciter)
    evaluate(suite, model, store=store)
    for path in suite.iterdir():
        path.write_text(path.read_text(), encoding="utf-8-sig", newline="\r\n")
    evaluate(suite, model, store=store)
    assert len(model.calls) == 3


def test_sampling_settings_count_and_the_key_does_not(suite, store, chat_server):
    chat_server.script = [served(reciter)]
    for settings in (
        {"temperature": 1},
        {"temperature": 1.0, "timeout": 600.0, "key_env": "OTHER", "retries": 0},
        {"temperature": 1, "params": {"top_p": 0.5}},
    ):
        report = evaluate(suite, Endpoint("m", chat_server.url, **settings), store=store)
    assert len(chat_server.requests) == 6
    assert [cell.variant for cell in report.cells] == ["param top_p=default", "param top_p=0.5"]


def test_no_plan_exists_is_right_only_where_that_is_proven(tmp_path, store):
    suite = lamps.write_suite(tmp_path / "mixed", 2, unsolvable=True)
    (suite / "unproven.pddl").write_text(lamps.problem(2, "(lit dud)"))
    (cell,) = evaluate(suite, {"sceptic": lambda _: "No plan exists."}, store=store).cells
    assert (cell.solved, cell.total, cell.failures) == (2, 4, {"claimed-unsolvable": 2})


def test_an_outage_is_no_failure_and_is_made_up_later(suite, store):
    def flaky(messages):
        if down and len(goals(messages)) == 2 and len(messages) > 1:
            raise ModelError("down")
        return learner(messages)

    down = True
    (cell,) = evaluate(suite, {"m": flaky}, store=store).cells
    assert (cell.solved, cell.total, cell.errors, cell.failures) == (2, 2, 1, {})
    down, model = False, Counted(flaky)
    evaluate(suite, {"m": model}, store=store)
    assert (len(model.calls), counts(store)) == (1, [(3, 3, 0)])


@pytest.mark.parametrize("error", [ModelError("no quota", fatal=True), KeyError("a bug")])
def test_a_fatal_error_stops_the_run_and_keeps_what_was_in_flight(suite, store, error):
    failed, calls = threading.Event(), []

    def doomed(messages):
        calls.append(messages)
        if len(goals(messages)) == 1:
            failed.set()
            raise error
        failed.wait(30)
        threading.Event().wait(0.5)
        return reciter(messages)

    with pytest.raises(type(error)):
        evaluate(suite, doomed, store=store, workers=2)
    assert (len(calls), read_report(store).cells[0].solved) == (2, 1)


def test_workers_call_at_the_same_time(suite, store):
    together = threading.Barrier(3, timeout=30)

    def sociable(messages):
        together.wait()
        return reciter(messages)

    assert evaluate(suite, sociable, store=store, workers=3).cells[0].solved == 3


@pytest.mark.parametrize("workers", [1, 4])
def test_the_total_budget_is_never_passed_and_cuts_no_trial_short(suite, store, workers):
    model = Counted(learner)
    options = {"budget": Budget(calls=3), "samples": 4, "workers": workers}
    (cell,) = evaluate(suite, model, store=store, total_calls=10, **options).cells
    # Each takes two calls of the three it reserves, and the fifth finds only two left.
    assert (len(model.calls), cell.solved, cell.total, cell.pending) == (8, 4, 4, 8)
    evaluate(suite, model, store=store, **options)
    assert (len(model.calls), counts(store)) == (24, [(12, 12, 0)])


def test_no_trial_starts_past_the_total_of_tokens(suite, store):
    (cell,) = evaluate(suite, learner, store=store, total_tokens=300).cells
    assert (cell.total, cell.used["input_tokens"] + cell.used["output_tokens"]) == (2, 440)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"namings": ["original", "classic"]}, "four-action blocks world"),
        ({"namings": "mystery"}, "no naming is named"),
        ({"strategies": ["once", "luck"]}, "no strategy is named"),
        ({"strategies": []}, "an experiment needs"),
        ({"samples": 0}, "1 or more"),
        ({"workers": 0}, "1 or more"),
        ({"shots": 3}, "only 2 found"),
        ({"total_calls": 5, "budget": Budget(calls=None)}, "budget of calls for each trial"),
        ({"other": "baseline:subgoal", "question": "verify", "strategies": None}, "answers only"),
        ({"other": lambda messages: ""}, "no name to record"),
        ({"other": reciter}, "given twice"),
    ],
)
def test_what_cannot_work_is_refused_before_any_call_or_store(suite, store, options, message):
    model, options = Counted(reciter), dict(options)
    with pytest.raises(InputError, match=message):
        evaluate(suite, [model, options.pop("other", learner)], store=store, **options)
    assert (model.calls, store.exists()) == ([], False)


def test_two_suites_of_one_name_are_refused(tmp_path, suite, store):
    with pytest.raises(InputError, match="two different suites"):
        evaluate([suite, lamps.write_suite(tmp_path / "b" / "lamps", 2)], reciter, store=store)


def test_a_baseline_is_refused_a_task_beyond_it(suite, store):
    constrained = lamps.problem(3).rstrip()[:-1] + " (:constraints (sometime (lit l1))))"
    (suite / "p3.pddl").write_text(constrained)
    with pytest.raises(InputError, match="baseline:optimal cannot take the problem room3"):
        evaluate(suite, "baseline:optimal", store=store)
    assert not store.exists()
