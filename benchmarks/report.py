"""How the report's time grows with the trials in a store, and whether its page stays quick.

Run it as `python benchmarks/report.py FOLDER`, on Linux or macOS. The stores are made in FOLDER,
and a later run uses them again. With playwright and a `chromium` on PATH it also uses the largest
page. The exit code is 1 if ten times the trials take more than twelve times as long.
"""

import importlib.util
import json
import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from evaluation import instant

MIB = 2**20
MOST_GROWTH = 12


def fill(store, trials, one_problem):
    from soundplan import Budget, evaluate
    from soundplan.domains import generate

    cells = {"namings": ["original", "deceptive"], "strategies": ["once", "backprompt"]}
    shape = {"strategies": "once", "samples": trials} if one_problem else cells
    count = 1 if one_problem else trials // 4
    suite = generate("blocksworld", size=6, count=count, optimal=False)
    evaluate(suite, instant, store=store, budget=Budget(calls=2), **shape)


def timed(store, *options):
    """The CPU time and the peak memory of the whole command."""
    command = [sys.executable, "-m", "soundplan", "report", store, *options]
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, command
    peak = usage.ru_maxrss / (MIB if sys.platform == "darwin" else 1024)
    return usage.ru_utime + usage.ru_stime, peak


def reported(page, trials, one_problem):
    store = page.with_suffix(".db")
    if not page.exists():  # it is written last
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            process.submit(fill, store, trials, one_problem).result()
    (table_seconds, _), (page_seconds, peak) = timed(store), timed(store, "--html", page)
    sizes = {"peak_mib": peak, "page_mib": page.stat().st_size / MIB}
    return {"table_seconds": table_seconds, "page_seconds": page_seconds, **sizes}


def used(page):
    """By the clock."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        tab, seconds = browser.new_page(offline=True), {}
        for name, act, result in (
            ("open", lambda: tab.goto(page.as_uri(), timeout=0), ".trial"),
            ("filter", lambda: tab.select_option("#cell", "3"), ".trial:has-text('deceptive')"),
            ("next", lambda: tab.click("#next"), "#previous:enabled"),
            ("trial", lambda: tab.click(".trial > summary"), ".story"),
        ):
            started = time.monotonic()
            act()
            tab.wait_for_selector(result)
            seconds[f"{name}_seconds"] = time.monotonic() - started
        return seconds


def measure(folder):
    figures = {}
    for shape, most in (("samples", 10_000), ("trials", 100_000)):
        for count in (most // 10, most):
            page = folder / f"{count}-{shape}.html"
            figures[f"{count} {shape}"] = reported(page, count, one_problem=shape == "samples")
        few, many = list(figures.values())[-2:]
        figures[f"{shape} growth"] = {k: many[k] / few[k] for k in many if k.endswith("seconds")}
    if shutil.which("chromium") and importlib.util.find_spec("playwright"):
        figures["browser"] = used(page)
    return {name: {k: round(v, 2) for k, v in part.items()} for name, part in figures.items()}


if __name__ == "__main__":
    (place := Path(sys.argv[1]).resolve()).mkdir(exist_ok=True)
    found = measure(place)
    print(json.dumps(found, indent=1))
    growths = (value for name in found if name.endswith("growth") for value in found[name].values())
    sys.exit(max(growths) > MOST_GROWTH)
