"""The manual's commands and snippets run, and print what it says.

A page's `python` blocks run as one program. In a `console` block each `$` line goes to a shell, and
the lines after it must be in its output, in order; `...` stands for anything. The command must exit
with 0, or with the code in a closing comment such as `# exit 1`.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text("utf-8"), re.M | re.S)


def run(command, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {**os.environ, "PATH": path, "PYTHONUNBUFFERED": "1"}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "stdin": subprocess.DEVNULL}
    return subprocess.run(command, cwd=folder, env=environment, text=True, timeout=300, **pipes)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_page_does_what_it_says(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    for block in blocks(page, "console"):
        for entry in re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.M)[1:]:
            command, *expected = entry.splitlines()
            done = run(["bash", "-c", command], tmp_path)
            code = re.search(r"# exit (\d+)$", command)
            assert done.returncode == int(code[1] if code else 0), f"{command}\n{done.stdout}"
            output = iter(done.stdout.splitlines())
            for line in filter(str.strip, expected):
                pattern = ".*".join(map(re.escape, line.strip().split("...")))
                found = line.strip() == "..." or any(re.search(pattern, got) for got in output)
                assert found, f"{command}\ndid not print\n{line}\nbut\n{done.stdout}"
    if program := "\n".join(blocks(page, "python")):
        (tmp_path / "page.py").write_text(program, "utf-8")
        done = run([sys.executable, "page.py"], tmp_path)
        assert done.returncode == 0, done.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_within_the_project_lead_somewhere(page):
    text = re.sub(r"^```.*?^```$", "", page.read_text("utf-8"), flags=re.M | re.S)
    for file, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_ci_runs_the_readmes_test_command():
    (command,) = [line for line in "".join(blocks(PAGES[0], "sh")).splitlines() if "pytest" in line]
    assert command in (ROOT / ".ci" / "run").read_text()
