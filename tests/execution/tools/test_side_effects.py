"""Tool plans whose tools change the world, and the values that they are given."""

import enum
import json
from copy import deepcopy
from dataclasses import dataclass
from typing import Annotated

import pytest
from pydantic import BaseModel, Field

from soundplan.execution import Tool, answer_with_tools, check_tool_plan, run_tool_plan, tool_graph
from tests.execution.tools.test_plans import scripted


def always(tool, arguments):
    return True


def statuses(run):
    return [record.status for record in run.records]


def echo(value):
    return value


def backup(name: str):
    if name == "prod":
        raise OSError("the disk is full")


@pytest.mark.parametrize(
    ("name", "expected"), [("prod", ["failed", "skipped"]), ("test", ["done", "done"])]
)
def test_an_irreversible_step_runs_only_if_all_before_it_are_done(name, expected):
    dropped = []
    tools = [backup, Tool(lambda name: dropped.append(name), name="drop", irreversible=True)]
    run = run_tool_plan(f"#E1 = backup[{name}]\n#E2 = drop[{name}]", tools, confirm=always)
    assert statuses(run) == expected
    assert dropped == [name] * run.done


def test_an_irreversible_step_cannot_use_a_later_one_that_waits_for_it():
    tools = [Tool(echo, name="drop", irreversible=True)]
    (flaw,) = check_tool_plan("#E1 = drop[#E2]\n#E2 = drop[b]", tools)
    assert flaw.kind == "cycle"
    assert "waits for every step that is written before it" in flaw.message


def test_after_orders_steps_that_share_no_data():
    plan = "#E1 = backup[prod]\n#E2 = echo[a]\n#E3 = echo[b] after #E1, #E2 expect nonempty"
    assert list(tool_graph(plan, [backup, echo]).edges) == [(1, 3), (2, 3)]
    assert statuses(run_tool_plan(plan, [backup, echo])) == ["failed", "done", "skipped"]
    assert check_tool_plan("#E1 = echo[a] after #E9", [echo])[0].kind == "undefined-placeholder"


@pytest.mark.parametrize("again", ["charge[5]", 'charge(currency="eur", amount=5)', "charge[#E1]"])
def test_a_card_is_not_charged_twice(again):
    charges = []

    def charge(amount: int, currency: str = "eur"):
        charges.append(amount)
        raise TimeoutError("the bank did not answer")

    first = "#E1 = echo(5)\n#E2 = charge[5]"
    model = scripted(first, f"#E3 = {again}", "#E3 = echo[ask the bank]", "It may be paid.")
    tools = [echo, Tool(charge, irreversible=True)]
    result = answer_with_tools("Pay.", model, tools, confirm=always)
    assert (charges, result.text) == ([5], "It may be paid.")
    assert [flaw.kind for flaw in result.rounds[1].flaws] == ["repeated-call"]
    prompt = result.transcript[0].messages[-1]["content"]
    assert "- charge (irreversible):" in prompt
    assert "- echo:" in prompt


def test_a_repeat_that_shows_only_when_the_plan_runs_is_refused():
    charges = []
    charge = Tool(lambda amount: charges.append(amount), name="charge", irreversible=True)
    model = scripted("#E1 = charge(5)\n#E2 = backup[prod]", "#E3 = echo(5)\n#E4 = charge[#E3]")
    result = answer_with_tools("Pay.", model, [echo, backup, charge], confirm=always)
    assert (charges, statuses(result.runs[1])) == ([5], ["done", "refused"])


class User(BaseModel):
    email: str
    tags: list[str]


ADA = {"email": "ada@example.org", "tags": ["new", "paid"]}


@pytest.mark.parametrize("user", [ADA, json.dumps(ADA), User(**ADA)])
@pytest.mark.parametrize(
    ("part", "expected"),
    [
        ("#E1.email", "ada@example.org"),
        ("#E1.tags[-1]", "paid"),
        ("to #E1['email'].", "to ada@example.org."),
    ],
)
def test_a_step_may_use_a_part_of_a_result(user, part, expected):
    run = run_tool_plan(
        f"#E1 = find()\n#E2 = echo[{part}]", [Tool(lambda: user, name="find"), echo]
    )
    assert run.records[1].value == expected


@pytest.mark.parametrize(
    ("part", "words"),
    [(".emial", "did you mean 'email'"), (".tags[2]", "2 items"), (".__class__", "no part")],
)
def test_a_missing_part_refuses_the_step(part, words):
    tools = [Tool(lambda: User(**ADA), name="find"), echo]
    last = run_tool_plan(f"#E1 = find()\n#E2 = echo[#E1{part}]", tools).records[1]
    assert last.status == "refused"
    assert words in last.reason


class Speed(enum.Enum):
    SLOW = "slow"
    FAST = "fast"


@dataclass
class Box:
    kilos: float


def ship(user: User, box: Box, speed: Speed, count: Annotated[int, Field(gt=0)] = 1):
    return user, box, speed, count


def test_annotations_give_the_schema_and_the_values():
    call = f'#E1 = ship({json.dumps(ADA)}, {{"kilos": 2}}, "fast", count=3)'
    assert run_tool_plan(call, [ship]).records[0].value == (User(**ADA), Box(2), Speed.FAST, 3)
    for old, new in [("fast", "soon"), ("count=3", "count=0"), ("kilos", "k"), ("email", "e")]:
        assert {flaw.kind for flaw in check_tool_plan(call.replace(old, new), [ship])} == {
            "arguments"
        }


REFUND = "#E1 = echo(120)\n{}\n#E2 = refund(100)\n{}\n#E3 = refund(50)"


@pytest.mark.parametrize(
    "plan",
    [
        REFUND.format("if #E1 > 100:", "else:"),
        REFUND.format("If it is more than 100, then", "Otherwise"),
        REFUND.format("Plan: if it is more than 100", "Plan: otherwise"),
        f"```\n{REFUND.format('if #E1 > 100:', 'else:')}\n```",
        "#E1 = refund(100)\nWait, that is wrong. Corrected plan:\n#E2 = refund(50)",
        "```\n#E1 = refund(100)\n```\nWait. Corrected plan:\n```\n#E2 = refund(50)\n```",
        "Draft: #E1 = refund(100)\n```\n#E2 = refund(50)\n```",
        "```\n#E1 = refund(100)\n```\nOn second thoughts, do not run this.",
        "```\n#E1 = refund(100)",
        "Do not run #E1 = refund(100)",
        "Plan: never #E1 = refund(100)",
        "#E1 = refund(100) if the order is late",
        "~~#E1 = refund(100)~~",
        "> #E1 = refund(100)",
        "/*\n#E1 = refund(100)\n*/",
        "<!-- #E1 = refund(100) -->",
        "# E1 = echo[check]\n#E2 = refund(100)",
    ],
)
def test_what_is_not_one_block_of_steps_goes_back_to_the_model(plan):
    paid = []
    tools = [echo, Tool(lambda amount: paid.append(amount), name="refund", irreversible=True)]
    model = scripted(plan, "Here it is:\n```text\n#E1 = refund(1)\n```", "Paid.")
    result = answer_with_tools("Refund.", model, tools, confirm=always)
    assert {flaw.kind for flaw in result.rounds[0].flaws} == {"unreadable"}
    assert paid == [1]


@pytest.mark.parametrize("mark", ["#", "# ", "//", "  // "])
def test_a_step_that_is_commented_out_does_not_run(mark):
    run = run_tool_plan(f"{mark}#E1 = echo(100)\n{mark}only half\n#E2 = echo(50)", [echo])
    assert [record.value for record in run.records] == [50]


def replanned(*plans):
    """The tables that are dropped, and the result. A backup fails on the disk `local`."""
    dropped = []

    def backup(table: str, disk: str = "local"):
        if disk == "local":
            raise OSError("the disk is full")
        return 0 if disk == "empty" else 1200

    tools = [echo, backup, Tool(lambda what: dropped.append(what), name="drop", irreversible=True)]
    model = scripted(*plans, "Nothing more.", "Nothing more.")
    return dropped, answer_with_tools("Drop.", model, tools, confirm=always, max_replans=3)


@pytest.mark.parametrize("first", ["drop[orders] after #E1", "drop[orders]", "drop[table orders]"])
@pytest.mark.parametrize(
    "second",
    [
        "#E3 = drop[orders]",
        "#E3 = drop[public.orders]",
        "#E3 = echo[orders]\n#E4 = drop[#E3]",
        '#E3 = drop[orders]\n#E4 = backup("orders", "remote") expect > 0',
        '#E3 = backup("users", "remote") expect > 0\n#E4 = drop[orders]',
        '#E3 = backup("orders", "empty")\n#E4 = drop[orders]',
        '#E3 = backup("orders", "empty") expect > -1\n#E4 = drop[orders]',
    ],
)
def test_a_new_plan_cannot_leave_out_a_safeguard_that_failed(first, second):
    dropped, result = replanned(f"#E1 = backup[orders] expect > 0\n#E2 = {first}", second)
    assert dropped == []
    assert [flaw.kind for flaw in result.rounds[1].flaws] == ["missing-safeguard"]


def test_a_safeguard_whose_subject_shows_only_when_the_plan_runs_is_held_too():
    second = '#E3 = echo[users]\n#E4 = backup(#E3, "remote")\n#E5 = drop[orders]'
    dropped, result = replanned("#E1 = backup[orders]\n#E2 = drop[orders]", second, "#E6=drop[x]")
    assert (dropped, statuses(result.runs[1])) == ([], ["done", "done", "refused"])
    assert result.rounds[2].flaws[0].kind == "missing-safeguard"


@pytest.mark.parametrize(
    "later",
    [
        ['#E3 = backup("orders", "remote")\n#E4 = drop[orders]'],
        ['#E3 = backup("orders", "remote")\n#E4 = backup[other]', "#E5 = drop[orders]"],
    ],
)
def test_a_step_like_the_safeguard_frees_what_waited(later):
    assert replanned("#E1 = backup[orders]\n#E2 = drop[orders]", *later)[0] == ["orders"]


def test_confirm_sees_exactly_what_will_run():
    seen, ran, keys = [], [], iter(range(9))

    class Options(BaseModel):
        force: bool = True
        key: int = Field(default_factory=lambda: next(keys))

    def drop(tables: list[str], options: Options, cascade: bool = True, wait: int = Field(3)):
        ran.append({"tables": tables, "options": options, "cascade": cascade, "wait": wait})

    def confirm(tool, arguments):
        seen.append(deepcopy(arguments))
        arguments["tables"].append("users")
        return True

    run_tool_plan('#E1 = drop(["orders"], {})', [Tool(drop, irreversible=True)], confirm=confirm)
    assert seen == ran
    assert (ran[0]["cascade"], ran[0]["wait"], ran[0]["options"].force) == (True, 3, True)


@pytest.mark.parametrize("reply", ["#E1 was declined, so I will stop.", "```\n```", "# done"])
def test_after_a_declined_call_the_model_may_say_that_nothing_is_left(reply):
    model = scripted("#E1 = drop[orders]", reply, "You declined.")
    result = answer_with_tools("Drop.", model, [Tool(echo, name="drop", irreversible=True)])
    assert (result.text, result.used.calls, len(result.runs)) == ("You declined.", 3, 1)
    assert "not confirmed" in result.transcript[-1].messages[0]["content"]
