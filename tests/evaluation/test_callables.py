"""An edited callable does not get the trials of the code that it replaced."""

import shutil
from pathlib import Path

import pytest

from soundplan import Budget, InputError, evaluate
from tests.evaluation import lamps

SOURCE = """
from functools import partial

LAMP = "l1"
API_KEY = "first"
calls = []

def step(verb):
    return f"({verb} {LAMP})"

class Model:
    def __init__(self, verb):
        self.verb, self.count = verb, 0

    def __call__(self, messages, end=""):
        self.count += 1
        calls.append(API_KEY)
        return step(self.verb) + end

def closure(inner):
    def ask(messages, end):
        # A comment.
        return inner(messages, end)
    return ask

model = partial(closure(Model("light")), end=".")

def strategy(run):
    yield run.read(run.ask(run.question.messages()))

def critic(plan):
    return None
"""


def run(suite, store, source=SOURCE, times=1, **options):
    exec(source, names := {})
    given = {"strategies": names["strategy"], "critics": names["critic"], **options}
    for _ in range(times):
        report = evaluate(suite, {"m": names["model"]}, store=store, **given)
    return len(names["calls"]), len(report.cells)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("+ end", "+ end * 2"),
        ("({verb}", "( {verb}"),
        ('"l1"', '"l2"'),
        ('"light"', '"dim"'),
        ('end="."', 'end="!"'),
        ("messages())", "messages()[-1:])"),
        ("return None", "return 'No.'"),
    ],
)
def test_an_edit_gets_a_cell_of_its_own_and_each_version_resumes(suite, store, caplog, old, new):
    assert run(suite, store) == (3, 1)
    assert run(suite, store, SOURCE.replace(old, new), times=2) == (3, 2)
    assert caplog.text.count("has been edited") == 1
    assert run(suite, store) == (0, 2)


def test_comments_keys_and_state_are_no_edit(suite, store):
    assert run(suite, store, times=2) == (3, 1)
    source = "\n\n" + SOURCE.replace("# A comment.", '"""Words."""').replace("first", "second")
    assert run(suite, store, source) == (0, 1)


def test_the_user_may_say_that_an_edit_changes_nothing(suite, store, caplog):
    run(suite, store)
    edited = SOURCE.replace("+ end", "+ end * 1")
    with pytest.raises(InputError, match="knows the code of 'm' as") as caught:
        run(suite, store, edited, same_as={"m": "other"})
    assert run(suite, store, edited, same_as={"m": str(caught.value).split()[-1]}) == (0, 1)
    assert run(suite, store, edited) == (0, 1)


def test_an_older_store_learns_the_code_when_it_is_resumed(tmp_path, store):
    shutil.copy(Path(__file__).parent / "store" / "format-1.db", store)
    suite, found = lamps.write_suite(tmp_path / "old" / "lamps", 2, True), []
    for model in (lamps.learner, lamps.reciter):
        report = evaluate(suite, {"learner": model}, store=store, budget=Budget(calls=2))
        found.append(len(report.cells))
    assert found == [3, 4]
