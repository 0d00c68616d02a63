"""Tool plans that go on after their process is killed."""

import asyncio
import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

import pytest

from soundplan import Budget, InputError, aio
from soundplan.execution import Interrupted, Tool, answer_with_tools, run_tool_plan
from tests.execution.tools.test_plans import scripted
from tests.execution.tools.test_side_effects import ADA, User, always, echo, statuses

PLAN = "#E1 = price()\n#E2 = charge(#E1)\n#E3 = ship(#E2)"
SHOP = """
import os, signal, sys
from soundplan.execution import Tool, answer_with_tools, run_tool_plan

def did(name, result):
    print(name, flush=True)
    if name == sys.argv[2]:
        os.kill(os.getpid(), signal.SIGKILL)
    return result

tools = [
    Tool(lambda: did("price", 5), name="price"),
    Tool(lambda amount: did("charge", "receipt"), name="charge", irreversible=True),
    Tool(lambda receipt: did("ship", receipt), name="ship"),
]
options = {"confirm": lambda *_: True, "journal": sys.argv[1]}
if sys.argv[4] == "answer":
    answer_with_tools("Buy.", lambda messages: sys.argv[3], tools, **options)
else:
    run_tool_plan(sys.argv[3], tools, **options)
"""


class Shop:
    def __init__(self, journal):
        self.calls, self.options = [], {"confirm": always, "journal": journal}
        self.tools = [
            Tool(lambda: self.did("price", 5), name="price"),
            Tool(lambda amount: self.did("charge", "again"), name="charge", irreversible=True),
            Tool(lambda receipt: self.did("ship", receipt), name="ship"),
        ]

    def did(self, name, result):
        self.calls.append(name)
        return result

    def kill_in(self, tool, how="run"):
        command = [sys.executable, "-c", SHOP, self.options["journal"], tool, PLAN, how]
        done = subprocess.run(command, capture_output=True, text=True, timeout=120)
        assert done.returncode == -signal.SIGKILL, done.stderr
        self.calls += done.stdout.split()

    def run(self, plan=PLAN, **options):
        return run_tool_plan(plan, self.tools, **self.options, **options)


@pytest.fixture
def journal(tmp_path):
    return tmp_path / "order 1?.db"


kills = pytest.mark.skipif(os.name == "nt", reason="it needs SIGKILL")


@kills
def test_after_a_kill_the_same_call_goes_on_and_the_card_is_charged_once(journal):
    (shop := Shop(journal)).kill_in("ship")
    for _ in range(2):
        assert [record.value for record in shop.run().records] == [5, "receipt", "receipt"]
        assert shop.calls == ["price", "charge", "ship", "ship"]
    assert journal.stat().st_mode & 0o077 == 0


@kills
def test_a_charge_with_no_recorded_end_is_repeated_only_when_asked(journal, tmp_path):
    (shop := Shop(journal)).kill_in("charge")
    for _ in range(2):
        assert statuses(shop.run()) == ["done", "interrupted", "skipped"]
    assert shop.calls == ["price", "charge"]
    (copy := tmp_path / "copy").write_bytes(journal.read_bytes())
    assert shop.run(settled={"#E2": "found"}).records[2].value == "found"
    assert (shop.run().done, shop.calls[2:]) == (True, ["ship"])
    other = Shop(copy)
    assert all(other.run(retry=["#E2"]) for _ in range(2))
    assert other.calls == ["charge", "ship"]


@kills
def test_after_a_kill_the_model_is_not_asked_again_nor_about_a_call_in_doubt(journal):
    (shop := Shop(journal)).kill_in("charge", "answer")
    result = answer_with_tools("Buy.", scripted(), shop.tools, **shop.options)
    assert (result.outcome, "#E2" in result.reason) == ("interrupted", True)

    async def model(messages):
        return "Bought."

    options = shop.options | {"settled": {"#E2": "found"}}
    result = asyncio.run(aio.answer_with_tools("Buy.", model, shop.tools, **options))
    assert (result.text, result.used.calls) == ("Bought.", 2)
    assert shop.calls == ["price", "charge", "ship"]


def test_what_earlier_plans_did_and_failed_to_do_still_binds_the_next(journal):
    calls = []

    def backup(table: str):
        calls.append("backup")
        raise OSError("full")

    def charge(amount: Decimal):
        calls.append("charge")

    tools = [backup, Tool(charge, irreversible=True), Tool(echo, name="drop", irreversible=True)]
    options = {"confirm": always, "journal": journal}
    first = "#E1 = charge(5)\n#E2 = backup[orders]\n#E3 = drop[orders]"
    second = "#E4 = charge(5)\n#E5 = drop[orders]"
    with pytest.raises(Interrupted):
        answer_with_tools("?", scripted(first, second, KeyboardInterrupt()), tools, **options)
    result = answer_with_tools("?", scripted(), tools, budget=Budget(calls=2), **options)
    flaws = [(flaw.step, flaw.kind) for flaw in result.rounds[1].flaws]
    assert flaws == [(1, "missing-safeguard"), (1, "repeated-call"), (2, "missing-safeguard")]
    assert (result.outcome, calls) == ("budget", ["charge", "backup"])


def test_a_failed_step_runs_again_unless_it_is_irreversible(journal):
    calls = []

    def fail(name):
        calls.append(name)
        raise TimeoutError

    tools = [fail, Tool(fail, name="charge", irreversible=True)]
    for _ in range(2):
        run = run_tool_plan("#E1=charge[a]\n#E2=fail[b]", tools, confirm=always, journal=journal)
    assert (sorted(calls), statuses(run)) == (["a", "b", "b"], ["failed", "failed"])


@dataclass
class Price:
    amount: Decimal


@pytest.mark.parametrize(
    "value", [User(**ADA), Price(Decimal("0.10")), Decimal("9.99"), date(2024, 5, 1), (1, 2), None]
)
def test_a_result_comes_back_as_it_was(journal, value):
    for given in (value, "not asked"):
        tools = [Tool(lambda given=given: given, name="get", parameters={"type": "object"})]
        (record,) = run_tool_plan("#E1 = get()", tools, journal=journal).records
        assert repr(record.value) == repr(value)


def test_a_result_that_cannot_be_kept_is_neither_made_again_nor_passed_on_as_text(journal):
    def connect():
        made.append(object())
        return made[-1]

    def use(connection):
        if not ready:
            raise ConnectionError
        return connection is made[0]

    made, ready, plan = [], False, "#E1 = connect()\n#E2 = use(#E1)"
    run_tool_plan(plan, [connect, use], journal=journal)
    ready = True
    assert statuses(run_tool_plan(plan, [connect, use], journal=journal)) == ["done", "refused"]
    run = run_tool_plan(plan, [connect, use], journal=journal, settled={"#E1": made[0]})
    assert (run.records[1].value, len(made)) == (True, 1)


def test_a_journal_of_another_plan_is_refused(journal):
    (shop := Shop(journal)).run()
    with pytest.raises(InputError, match="another plan"):
        shop.run(PLAN.replace("charge(#E1)", "charge(6)"))
    with pytest.raises(InputError, match="another plan"):
        answer_with_tools("Buy.", scripted(PLAN), shop.tools, journal=journal)
    with pytest.raises(InputError, match="no step '#E9'"):
        shop.run(retry=["#E9"])
    assert shop.run(f"// the same\n{PLAN}")
    assert len(shop.calls) == 3


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("CREATE TABLE mine (x)", "another kind"),
        ("PRAGMA application_id = 0x53504A4C; PRAGMA user_version = 2", "format 2"),
        (None, "not a database"),
    ],
)
def test_another_file_is_refused_and_left_as_it_is(journal, script, words):
    with closing(sqlite3.connect(journal)) as database:
        database.executescript(script) if script else journal.write_text("notes " * 99)
    before = journal.read_bytes()
    with pytest.raises(InputError, match=words):
        Shop(journal).run()
    assert journal.read_bytes() == before


def test_two_runs_cannot_share_a_journal(journal):
    def again():
        return run_tool_plan("#E1 = again()", [again], journal=journal)

    assert "another run is using it" in again().records[0].reason
