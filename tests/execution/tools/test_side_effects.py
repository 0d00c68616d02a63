"""Tool plans whose tools change the world, and the values that they are given."""

import enum
import json
from copy import deepcopy
from dataclasses import dataclass
from decimal import Decimal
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
        "#check = echo[] expect nonempty\n#E2 = refund(100)",
        "#1: echo(0) expect > 0\n#E2 = refund(100)",
        REFUND.format("// if #E1 > 100:", "// else:"),
        REFUND.format("# Only if it is late", ""),
        "Plan: if it is late\n#E2 = refund(100)",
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


@pytest.mark.parametrize("checked", [False, True])
def test_a_failed_safeguard_holds_back_other_irreversible_tools_too(checked):
    sent, answers = [], iter([False, True])
    tools = [Tool(lambda to: next(answers), name="verify")]
    tools += [Tool(lambda to: sent.append(to), name=n, irreversible=True) for n in ("pay", "wire")]
    again = "#E3 = verify[eve] expect == true\n" * checked + "#E4 = wire[eve]"
    model = scripted("#E1 = verify[eve] expect == true\n#E2 = pay[eve]", again, "No.", "No.")
    result = answer_with_tools("Pay.", model, tools, confirm=always)
    assert sent == ["eve"] * checked
    assert [flaw.kind for flaw in result.rounds[1].flaws] == ["missing-safeguard"] * (not checked)


def test_a_chain_of_irreversible_steps_goes_on_once_its_safeguard_is_done():
    answers = iter([False, True])
    tools = [echo, Tool(lambda: next(answers), name="verify")]
    tools += [Tool(echo, name=name, irreversible=True) for name in ("pay", "ship")]
    plan = (
        "#E{0}1 = verify() expect == true\n#E{0}2 = pay[a]\n#E{0}3 = echo[#E{0}2]\n#E{0}4 = ship[a]"
    )
    model = scripted(plan.format(1), plan.format(2), "Sent.")
    assert answer_with_tools("Buy.", model, tools, confirm=always).runs[1].done


@pytest.mark.parametrize(
    ("result", "expectation", "met"),
    [
        (False, "nonempty", False),
        (set(), "nonempty", False),
        ("0.00", "!= 0", False),
        (None, "!= 0", False),
        (float("nan"), "!= 0", False),
        (float("nan"), "number", False),
        (Decimal("NaN"), "> 0", False),
        (False, '!= "false"', False),
        (Decimal("0.1"), "!= 0.1", False),
        (Decimal("99.99"), "> 99.99", False),
        (Decimal("99.99"), "== 99.99", True),
        (Decimal("99.99"), "number", True),
        (Decimal(5), "!= 0", True),
        ("open", '!= "frozen"', True),
        (0, "!= null", True),
    ],
)
def test_a_result_meets_an_expectation_only_if_it_shows_that_it_does(result, expectation, met):
    tools = [Tool(lambda: result, name="look")]
    assert run_tool_plan(f"#E1 = look() expect {expectation}", tools).done == met


@pytest.mark.parametrize("call", ["pay({})", "pay[{}]", "pay(#E1.due)"])
def test_a_decimal_is_given_every_digit(call):
    def pay(amount: Decimal):
        return amount

    digits = "1.000000000000000001"
    tools = [Tool(lambda: f'{{"due": {digits}}}', name="bill"), Tool(pay, irreversible=True)]
    run = run_tool_plan(f"#E1 = bill()\n#E2 = {call.format(digits)}", tools, confirm=always)
    assert run.records[1].value == Decimal(digits)
