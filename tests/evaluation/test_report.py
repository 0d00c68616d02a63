import csv
import json
import os
import shutil

import pytest

from soundplan import Budget, evaluate
from tests.evaluation import lamps
from tests.evaluation.lamps import cells, goals, learner, reciter, run

HOSTILE = (
    "=1+1 \U0001f600 </script><script>window.hacked = 1</script><!--"
    '<img src=x onerror="window.hacked = 1">\x1b[2J\x00\n'
    "[PLAN]\n(light l1)\n(light dud)\n[PLAN END]"
)
NAME = "<b>$\\frac$ \u6a21\u578b\x1b[31m</b>"
FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]


def hostile(messages):
    return HOSTILE


def test_a_cell_has_the_figures_of_the_contract(tmp_path, store):
    def modest(messages):
        return reciter(messages) if len(goals(messages)) <= 41 else ""

    evaluate(lamps.write_suite(tmp_path / "s", 50), {"m": modest}, store=store, strategies="once")
    expected = {"suite": "s", "naming": "original", "model": "m", "strategy": "once"}
    expected |= {"solved": 41, "total": 50, "errors": 0, "interval": [0.692, 0.902]}
    (cell,) = cells(store)
    assert expected.items() <= cell.items()
    assert cell["failures"] == {"no-plan": 9}
    assert (cell["by_length"]["41"]["solved"], cell["by_length"]["42"]["solved"]) == (1, 0)
    assert cell["used"]["input_tokens"] is None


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


def test_several_samples_are_bootstrapped(suite, store):
    turns = iter(range(100))

    def moody(messages):
        return reciter(messages) if next(turns) % 4 < len(goals(messages)) else ""

    namings = ["original", "random"]
    report = evaluate(suite, moody, store=store, strategies="once", samples=4, namings=namings)
    assert report.cells[0].pass_at_k == pytest.approx({1: 1 / 2, 2: 7 / 9, 3: 11 / 12, 4: 1})
    assert report.cells[0].interval_method == report.comparisons[0].test == "bootstrap"
    assert run("report", store, "--json").stdout == json.dumps(report.to_json()) + "\n"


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


@pytest.fixture(scope="module")
def page_file(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    suite, store = lamps.write_suite(folder / "lamps"), folder / "runs.db"
    options = {"store": store, "budget": Budget(calls=2), "samples": 20}
    evaluate(suite, [learner], strategies=["resample", "backprompt"], **options)
    evaluate(suite, {NAME: hostile}, strategies=["once", "backprompt"], system=HOSTILE, **options)
    run("report", store, "--html", folder / "report.html")
    return folder / "report.html"


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture
def page(browser, page_file):
    """Each test also shows that the page has no error, and asks for nothing."""
    page, troubles = browser.new_page(offline=True), []
    page.on("pageerror", lambda error: troubles.append(error))
    page.on("request", lambda request: troubles.append(request.url))
    page.goto(page_file.as_uri())
    yield page
    page.close()
    assert troubles == [page_file.as_uri()]


def open_first_trial(page, cell):
    page.select_option("#cell", str(cell))
    page.locator(".trial > summary").first.click()
    page.wait_for_selector(".story")


def test_the_page_has_its_plots_and_tables(page):
    assert page.locator("#plots h2").all_text_contents() == [
        *("Pass rate", "Success by plan length", "Success by calls spent"),
        *("Failures by kind", "Tokens used"),
    ]
    by_calls = page.locator(".by-calls").text_content()
    assert "(baseline)" in by_calls
    assert "pass@k of once" in by_calls
    assert "60/60" in page.locator("table").first.inner_text()


def test_a_conversation_shows_each_message_once_and_marks_the_failing_step(page):
    open_first_trial(page, 1)
    assert page.locator(".story .reply mark").all_text_contents() == ["(light dud)"]
    story = page.locator(".story").text_content()
    assert story.count("Here is the planning domain") == 1
    assert story.index("The plan is valid.") < story.index("That plan is not valid")


def test_model_text_stays_text_in_the_page(page):
    open_first_trial(page, 3)
    assert page.locator(".reply").first.text_content() == HOSTILE
    assert page.locator(".reply mark").first.text_content() == "(light dud)"
    assert page.evaluate("window.hacked") is None
    assert page.locator("img, b").count() == 0
    assert "<b>$\\frac$" in page.locator("svg").first.text_content()


def test_trials_are_filtered_and_paged(page):
    assert page.inner_text("#place") == "1 to 25 of 240 trials"
    page.select_option("#result", "solved")
    page.click("#next")
    assert page.inner_text("#place") == "26 to 50 of 60 trials"
    page.fill("#problem", "p3")
    assert page.locator(".trial").count() == 20


@pytest.mark.parametrize(("scheme", "ink_is_light"), [("light", False), ("dark", True)])
def test_plots_take_the_ink_of_the_theme(page, scheme, ink_is_light):
    page.emulate_media(color_scheme=scheme)

    def is_light(selector, name):
        colour = page.locator(selector).first.evaluate(f"e => getComputedStyle(e).{name}")
        return int(colour.removeprefix("rgb(").split(",")[0]) > 128

    assert is_light("svg text", "fill") == ink_is_light != is_light("body", "backgroundColor")
