"""The page in a real browser."""

import json
import os
import shutil
from contextlib import contextmanager

import pytest

from soundplan import Budget, evaluate
from tests.evaluation import lamps
from tests.evaluation.lamps import learner, run
from tests.evaluation.report.models import HOSTILE, NAME, hostile, slow

FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]


@pytest.fixture(scope="module")
def page_file(tmp_path_factory):
    """Cells 0 to 3 are the learner's, 4 and 5 are hostile, 6 is slow, and 7 is from elsewhere."""
    folder = tmp_path_factory.mktemp("page")
    suite, store = lamps.write_suite(folder / "lamps"), folder / "runs.db"
    options = {"store": store, "budget": Budget(calls=2), "samples": 10, "price": (1, 2)}
    for naming in ("original", "random"):
        evaluate(suite, learner, namings=naming, strategies=["resample", "backprompt"], **options)
    evaluate(suite, {NAME: hostile}, strategies=["once", "backprompt"], system=HOSTILE, **options)
    evaluate(suite, slow, strategies="once", **options | {"samples": 1})
    (suite / "p10.pddl").write_text(lamps.problem(2))
    reply = "switch on l1\nswitch on the broken lamp"
    record = {"domain": "lamps/domain.pddl", "problem": "lamps/p10.pddl", "response": reply}
    (folder / "a.jsonl").write_text(json.dumps(record))
    run("grade", folder / "a.jsonl", "--store", store, "--model", "outsider")
    run("report", store, "--html", folder / "report.html")
    return folder / "report.html"


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@contextmanager
def opened(browser, file):
    """Each test also shows that the page has no error, and asks for nothing."""
    page, troubles = browser.new_page(offline=True), []
    page.on("pageerror", lambda error: troubles.append(error))
    page.on("request", lambda request: troubles.append(request.url))
    page.goto(file.as_uri())
    yield page
    page.close()
    assert set(troubles) == {file.as_uri()}


@pytest.fixture
def page(browser, page_file):
    with opened(browser, page_file) as page:
        yield page


def open_first_trial(page, cell):
    page.select_option("#cell", str(cell))
    page.locator(".trial > summary").first.click()
    page.wait_for_selector(".story")


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def test_the_top_ranks_the_models_and_its_table_sorts(page):
    best, _, loss, cost = texts(page, ".findings li")
    assert "learner · backprompt" in best
    assert "no clear winner" in best
    assert "loses 100.0 points" in loss
    assert "a solved problem costs $0.000120 with slow" in cost
    assert texts(page, "#overview thead th")[:4] == ["model", "original", "random", "random gap"]
    page.click("#overview th:text('model'), #overview button:text-is('model')")
    assert texts(page, "#overview tbody th")[-1].startswith("slow")
    for first in ("100.0%", "0.0%"):
        page.click("#overview button:text-is('original')")
        assert page.locator("#overview tbody td").first.text_content().startswith(first)
    assert texts(page, "#terms dt").count("unjudged") == 1


def test_every_cell_is_plotted_or_named_and_a_colour_is_a_naming(page):
    assert texts(page, "#plots h2") == [
        *("Pass rate", "Pass rate against cost", "Success by plan length"),
        *("Success by calls spent", "Failures by kind", "Tokens used"),
    ]
    counts = [text for text in texts(page, ".pass-rate text") if text[0].isdigit() and "/" in text]
    assert sorted(counts) == ["0/1", *["0/30"] * 5, "1/1", "30/30"]
    assert "2 unjudged: 33.3% to 100.0%" in texts(page, ".pass-rate text")
    assert "outsider" in page.locator(".cost + .left-out").text_content()
    assert "pass@k of once" in page.locator(".by-calls").text_content()
    for naming in ("original", "random"):
        keys = page.locator(f"svg text:text-is('■ {naming}')")
        assert len(set(keys.evaluate_all("all => all.map(e => getComputedStyle(e).fill)"))) == 1


def test_a_conversation_shows_each_message_once_and_marks_the_failing_step(page):
    open_first_trial(page, 1)
    assert texts(page, ".story .reply mark") == ["(light dud)"]
    story = page.locator(".story").text_content()
    assert story.startswith("The plan is valid.")
    assert story.count("Here is the planning domain") == story.count("That plan is not valid") == 1


def test_a_trial_with_no_prompt_shows_its_problem_its_key_and_where_it_fails(page):
    open_first_trial(page, 7)
    assert texts(page, ".plan mark") == ["(light dud)"]
    assert texts(page, ".state span") == ["(lit l1)"]
    assert texts(page, ".key span") == ["the broken lamp = dud"]
    assert "(problem room2)" in page.inner_text(".problem")


def test_a_link_to_two_trials_side_by_side_survives_a_reload(page):
    open_first_trial(page, 1)
    page.select_option(".beside", index=3)
    headings = texts(page, ".pair .heading")
    assert [("p1, sample 1" in text, "random" in text) for text in headings] == [(1, 0), (1, 1)]
    assert any(text.endswith(" = light") for text in texts(page, ".key span"))
    page.goto(page.locator(".link").evaluate("link => link.href"))
    page.reload()
    assert texts(page, ".pair .heading") == headings
    left, right = (column.bounding_box() for column in page.locator(".pair > div").all())
    assert 0 <= left["y"] == right["y"] < page.viewport_size["height"]


def test_model_text_stays_text_in_the_page(page):
    open_first_trial(page, 5)
    assert page.locator(".reply").first.text_content() == HOSTILE
    assert page.locator(".reply mark").first.text_content() == "(light dud)"
    assert page.evaluate("window.hacked") is None
    assert page.locator("img, b").count() == 0
    assert "<b>$\\frac$" in page.locator("svg").first.text_content()


def test_the_filters_and_the_list_agree_after_next_and_back(page):
    assert page.inner_text("#place") == "1 to 25 of 184 trials"
    page.select_option("#result", "failed")
    assert page.inner_text("#place") == "1 to 25 of 151 trials"
    page.select_option("#model", "learner")
    page.click("#next")
    assert page.inner_text("#place") == "26 to 50 of 90 trials"
    assert 0 < page.locator(".trial").first.bounding_box()["y"] < 300
    page.go_back()
    page.go_back()
    page.wait_for_selector("#place:text-is('1 to 25 of 151 trials')")
    assert (page.input_value("#model"), page.input_value("#result")) == ("", "failed")
    page.fill("#problem", "p1")
    assert page.inner_text("#place") == "1 to 25 of 50 trials"  # and not p10


def test_a_phone_shows_each_name_with_its_rate(page):
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    for rate in ("#overview td:nth-of-type(1)", "#tables details:first-of-type td:nth-of-type(2)"):
        edges = page.locator(rate).evaluate_all("l => l.map(e => e.getBoundingClientRect().right)")
        assert 0 < max(edges) <= 390


def test_printing_unfolds_the_tables_and_cuts_no_figure(page):
    page.set_viewport_size({"width": 700, "height": 1000})  # A4, less its margins
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    edges = page.locator("td").evaluate_all("l => l.map(e => e.getBoundingClientRect().right)")
    assert 0 < min(edges) <= max(edges) <= 700


def test_tables_and_figures_are_saved_from_the_page(page):
    for form, start in (
        ("csv", '"model","original rate"'),
        ("tex", "% These tables"),
        ("svg", "<svg"),
    ):
        with page.expect_download() as download:
            page.locator(f"[data-save={form}]").first.click()
        assert download.value.suggested_filename.endswith(f"-lamps.{form}")
        saved = download.value.path().read_text("utf-8")
        assert saved.startswith(start)
        assert ("1.0,30,30" if form == "csv" else "30/30") in saved


@pytest.mark.parametrize(("scheme", "ink_is_light"), [("light", False), ("dark", True)])
def test_plots_take_the_ink_of_the_theme(page, scheme, ink_is_light):
    page.emulate_media(color_scheme=scheme)

    def is_light(selector, name):
        colour = page.locator(selector).first.evaluate(f"e => getComputedStyle(e).{name}")
        return int(colour.removeprefix("rgb(").split(",")[0]) > 128

    assert is_light("svg text", "fill") == ink_is_light != is_light("body", "backgroundColor")


FOCUS_IS_SEEN = """() => {
  const element = document.activeElement, [box] = element.getClientRects();
  const found = (x) => document.elementFromPoint(x, box.top + Math.min(8, box.height / 2));
  if (element === document.body) return false;
  return [box.left + 2, box.right - 2].every((x) => element.contains(found(x)));
}"""


def enter(page, selector=None):
    """Presses Enter, and gives the text of what then has the focus, which must be in view."""
    if selector:
        page.locator(selector).first.focus()
    page.keyboard.press("Enter")
    return focused(page)


def focused(page):
    page.wait_for_function(FOCUS_IS_SEEN, timeout=10_000)
    return page.evaluate("document.activeElement.textContent")


def back(page):
    page.evaluate("new Promise((done) => { onpopstate = () => done(); history.back(); })")
    return focused(page)


def fragment(page):
    return page.evaluate("location.hash")


def test_the_focus_follows_every_action_on_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 640})
    for section in ("Tables", "Terms", "Trials"):
        assert enter(page, f"nav a:text-is('{section}')") == section
    assert enter(page, "#tables tbody a") == "Trials"
    page.keyboard.press("Tab")
    assert page.evaluate("document.activeElement.id") == "model"
    heading = enter(page, ".trial > summary")
    assert page.locator(".trial[open]").count() == 1
    assert (enter(page), page.locator(".trial[open]").count()) == (heading, 0)
    for button in ("#next", "#previous"):  # each is disabled by being pressed
        assert enter(page, button) == texts(page, ".trial > summary")[0]
    headings = page.locator("#tables table").first.locator("thead button")
    headings.first.focus()
    for key in ("Tab", "Shift+Tab"):
        for _ in range(headings.count() - 1):
            page.keyboard.press(key)
            focused(page)


def test_back_returns_to_the_link_that_was_followed(page):
    enter(page, "nav a:text-is('Terms')")
    assert (fragment(page), back(page), fragment(page)) == ("#terms", "Terms", "")
    page.select_option("#result", "failed")
    enter(page, "nav a:text-is('Tables')")
    assert fragment(page) == "#tables&result=failed"
    name = texts(page, "#tables tbody a")[0]
    enter(page, "#tables tbody a")
    assert (back(page), page.input_value("#result")) == (name, "failed")
    assert [enter(page, "#tables tbody a") for _ in range(2)] == ["Trials"] * 2
    assert back(page) == name


def test_the_address_holds_every_open_trial_and_its_page(page):
    page.click("#next")
    summaries = page.locator(".trial > summary")
    for row in (0, 1, 2, 2):
        summaries.nth(row).click()
    page.locator(".beside").nth(1).select_option(index=1)
    page.reload()
    assert texts(page, ".trial[open] > summary") == summaries.all_text_contents()[:2]
    assert [page.locator(".trial").nth(n).locator(".pair").count() for n in (0, 1)] == [0, 1]
    for row in (0, 1):
        summaries.nth(row).click()
    assert fragment(page) == "#page=2"


def test_an_address_from_another_report_is_explained(page):
    page.goto(f"{page.url}#model=nobody&result=failed&trial=99999")
    said = "This report has no model nobody. This report has no trial 99999."
    page.wait_for_selector(f"#notice:text-is('{said}')")
    assert (focused(page), fragment(page)) == ("Trials", "#result=failed")


def test_a_trials_link_is_copied_with_the_filters(page):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    open_first_trial(page, 1)
    before = page.url
    enter(page, ".link")
    page.wait_for_selector("[role=status]:text-is('Copied.')")
    assert page.evaluate("navigator.clipboard.readText()") == page.url == before
    assert "#cell=1&trial=" in before


def test_terms_explain_each_kind_of_failure_that_the_page_has(page):
    kinds = set(texts(page, "#result option")) - {"all", "solved", "failed", "unjudged"}
    assert set(texts(page, "#terms h3 + dl dt")) == kinds != set()
    assert "own kind" not in page.inner_text("#terms")


def test_a_trial_that_two_cells_share_reopens_under_its_own(browser, tmp_path, suite, store):
    evaluate(suite, learner, store=store, strategies="once")
    (suite / "p3.pddl").write_text(lamps.problem(4))
    evaluate(suite, learner, store=store, strategies="once")
    run("report", store, "--html", tmp_path / "report.html")
    with opened(browser, tmp_path / "report.html") as page:
        heading = enter(page, ".trial > summary:has-text('problems v2')")
        page.reload()
        assert texts(page, ".trial[open] > summary") == [heading]
        assert heading.count("p1, sample 1") == 1


def test_the_step_that_undid_a_goal_is_marked_in_the_plan_too(browser, tmp_path, store):
    (suite := tmp_path / "undone").mkdir()
    (suite / "domain.pddl").write_text(
        "(define (domain d) (:predicates (p) (q))"
        " (:action make :effect (q)) (:action spoil :effect (not (p))))"
    )
    (suite / "a.pddl").write_text(
        "(define (problem a) (:domain d) (:init (p)) (:goal (and (p) (q))))"
    )
    evaluate(suite, {"m": lambda _: "(make)\n(spoil)\n(make)"}, store=store, strategies="once")
    run("report", store, "--html", tmp_path / "report.html")
    with opened(browser, tmp_path / "report.html") as page:
        open_first_trial(page, 0)
        assert texts(page, ".plan mark") == texts(page, ".reply mark") == ["(spoil)"]


def test_a_real_models_run_has_a_page(browser, tmp_path, store, real_model_url):
    model = ["--model", "tiny", "--base-url", real_model_url, "--max-tokens", 16]
    suite, file = lamps.write_suite(tmp_path / "lamps", 1), tmp_path / "report.html"
    run("eval", suite, *model, "--strategy=once", "--price=1,2", "--store", store, "--html", file)
    with opened(browser, file) as page:
        assert "$0.000" in page.text_content("[data-name=table-cost]")
        open_first_trial(page, 0)
        assert page.inner_text(".reply") != "(empty)"
