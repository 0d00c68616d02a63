import asyncio
import json
import subprocess
import sys

import pytest
from mcp import Client, StdioServerParameters

from soundplan.domains import generate
from soundplan.integrations.mcp import make_server
from soundplan.pddl import limits
from tests.tasks import SUSSMAN_PLAN, domain_text, problem_text

SUSSMAN = {"domain": "blocksworld", "problem": "sussman"}
LAMP = domain_text("(:predicates (lit)) (:action light :effect (lit))")
DARK = problem_text("(:init) (:goal (lit))")


@pytest.fixture(scope="module")
def call():
    return caller(make_server())


def caller(server):
    async def once(tool, arguments):
        async with Client(server) as client:
            return await client.call_tool(tool, arguments)

    def call(tool, **arguments):
        """The structured result, or the text of an error."""
        result = asyncio.run(once(tool, arguments))
        return result.content[0].text if result.is_error else result.structured_content

    return call


def test_the_command_serves_over_stdio_and_outlives_an_error(tmp_path):
    command = StdioServerParameters(
        command=sys.executable, args=["-m", "soundplan", "mcp"], cwd=tmp_path
    )

    async def session():
        async with Client(command) as client:
            tools = (await client.list_tools()).tools
            refused = await client.call_tool("find_plan", {"domain": "(", "problem": "("})
            found = await client.call_tool("find_plan", SUSSMAN | {"optimal": True})
            plan = found.structured_content["plan"]
            judged = await client.call_tool("validate_plan", SUSSMAN | {"plan": plan})
            return tools, refused, plan, judged.structured_content

    tools, refused, plan, verdict = asyncio.run(session())
    assert [tool.name for tool in tools] == [
        "check_pddl",
        "validate_plan",
        "legal_actions",
        "check_step",
        "find_plan",
        "compare",
        "lint",
        "test",
        "explain",
        "show_builtin",
    ]
    assert all(tool.description and tool.output_schema for tool in tools)
    assert refused.is_error
    assert plan == SUSSMAN_PLAN.splitlines()
    assert (verdict["valid"], verdict["value"]) == (True, 6)


def test_without_the_extra_help_works_and_serving_names_the_extra():
    def run(*arguments):
        program = "import sys; sys.modules['mcp'] = None; from soundplan.cli import main; main()"
        command = [sys.executable, "-c", program, "mcp", *arguments]
        return subprocess.run(command, capture_output=True, text=True, input="")

    assert "Example:" in run("--help").stdout
    served = run()
    assert (served.returncode, served.stdout) == (2, "")
    assert "pip install '.[mcp]'" in served.stderr


def test_an_invalid_plan_is_a_result_that_names_the_step_and_the_cause(call):
    verdict = call("validate_plan", **SUSSMAN, plan="(pick-up b)\n(pick-up c)")
    assert not verdict["valid"]
    [flaw] = verdict["flaws"]
    assert (flaw["kind"], flaw["step"]) == ("precondition", 2)
    assert "step 1, (pick-up b), made false" in flaw["message"]


def test_faulty_pddl_is_located_and_quoted(call):
    faulty = LAMP.replace(":effect (lit)", ":effect (lti)")
    checked = call("check_pddl", domain=faulty)
    assert (checked["ok"], checked["errors"]) == (False, 1)
    for text in (checked["findings"][0], call("find_plan", domain=faulty, problem=DARK)):
        assert "<domain>:1:" in text
        assert "did you mean 'lit'?" in text
        assert faulty in text
    assert call("check_pddl", domain=LAMP, problem=DARK)["ok"]


def test_legal_actions_follow_the_prefix(call):
    found = call("legal_actions", **SUSSMAN, prefix=["(unstack c a)"])
    assert found["actions"] == ["(put-down c)", "(stack c a)", "(stack c b)"]
    assert "(holding c)" in found["state"]
    assert (found["flaws"], found["solved"]) == ([], False)
    narrowed = call("legal_actions", **SUSSMAN, prefix="(unstack c a)", action="Stack", skip=1)
    assert narrowed["actions"] == ["(stack c b)"]
    assert call("legal_actions", **SUSSMAN, prefix=SUSSMAN_PLAN)["solved"]
    assert "did you mean 'stack'" in call("legal_actions", **SUSSMAN, action="stak")


@pytest.mark.parametrize("bad", ["(pick-up b)", "(fly c)", "now what?"])
def test_a_faulty_prefix_gives_the_choices_before_its_faulty_step(call, bad):
    found = call("legal_actions", **SUSSMAN, prefix=["(unstack c a)", bad, "(put-down c)"])
    assert (found["steps_taken"], found["flaws"][0]["step"]) == (1, 2)
    assert "(put-down c)" in found["actions"]


def test_a_built_in_task_can_be_shown_and_passed_back_as_text(call):
    shown = call("show_builtin", **SUSSMAN)
    assert "sussman" in shown.pop("problems")
    assert call("validate_plan", **shown, plan=SUSSMAN_PLAN)["valid"]


def test_no_name_is_looked_up_on_disk(call, tmp_path, monkeypatch):
    (tmp_path / "blocksworld").mkdir()
    for name in ("lamp", "lamp.pddl", "blocksworld/domain.pddl"):
        (tmp_path / name).write_text(LAMP)
    (tmp_path / "sussman").write_text(DARK)
    monkeypatch.chdir(tmp_path)
    for name in ("lamp", "lamp.pddl", str(tmp_path / "lamp"), f"../{tmp_path.name}/lamp", ".", "-"):
        assert "reads no files" in call("check_pddl", domain=name)
        assert "reads no files" in call("show_builtin", domain=name)
        assert "reads no files" in call("find_plan", domain="blocksworld", problem=name)
    assert "reads no files" in call("find_plan", domain=LAMP, problem="sussman")
    assert call("validate_plan", **SUSSMAN, plan="lamp.pddl")["flaws"][0]["kind"] == "unreadable"
    assert call("validate_plan", **SUSSMAN, plan=SUSSMAN_PLAN)["valid"]


def test_the_input_limits_hold(call, monkeypatch):
    monkeypatch.setattr(limits, "PLAN_STEPS", 10)
    assert "plan length limit" in call("validate_plan", **SUSSMAN, plan=["(pick-up b)"] * 11)
    assert "nesting depth" in call("check_pddl", domain="(" * 9999 + ")" * 9999)["findings"][0]
    monkeypatch.setattr(limits, "PDDL_BYTES", len(LAMP) - 1)
    assert "size limit" in call("check_pddl", domain=LAMP)


def test_the_planner_tells_giving_up_from_a_proof(call):
    [hard] = generate("blocksworld", size=30, count=1).problems.values()
    asked = {"domain": "blocksworld", "problem": hard.text, "optimal": True}
    assert call("find_plan", **asked, seconds=0.05)["status"] == "gave-up"
    assert "60" in call("find_plan", **asked, seconds=61)
    stuck = domain_text("(:predicates (lit))")
    assert call("find_plan", domain=stuck, problem=DARK)["status"] == "unsolvable"


def test_a_temporal_task_is_judged_but_not_planned(call):
    slow = "(:durative-action light :duration (= ?duration 2) :effect (at end (lit)))"
    task = {"domain": domain_text(f"(:predicates (lit)) {slow}"), "problem": DARK}
    assert call("validate_plan", **task, plan="0: (light) [2]")["valid"]
    assert call("find_plan", **task)["reason"].endswith("durative actions")
    assert "durative actions" in call("legal_actions", **task)


def test_long_results_are_bounded_and_say_so(call):
    names = [f"{'o' * 400}{number}" for number in range(60)]
    goal = " ".join(f"(p {name})" for name in names)
    task = {
        "domain": domain_text("(:predicates (p ?x)) (:action a :parameters (?x) :effect (p ?x))"),
        "problem": problem_text(f"(:objects {' '.join(names)}) (:init) (:goal (and {goal}))"),
    }
    legal = call("legal_actions", **task)
    assert 0 < legal["actions_left_out"] == 60 - len(legal["actions"])
    found = call("find_plan", **task)
    assert (found["status"], found["plan"], found["value"]) == ("solved", None, 60)
    judged = call("validate_plan", **task, plan=["(nothing)"] * 900, all_flaws=True)
    assert judged["flaws_left_out"] == 901 - len(judged["flaws"]) > 0
    assert max(len(json.dumps(result)) for result in (legal, found, judged)) < 22_000


def test_files_under_the_root_are_read_and_no_others(tmp_path):
    root = tmp_path / "project"
    root.mkdir()
    for path in (root / "lamp.pddl", tmp_path / "outside.pddl"):
        path.write_text(LAMP)
    (root / "dark.pddl").write_text(DARK)
    (root / "plan.txt").write_text("(light)")
    (root / "link.pddl").symlink_to(tmp_path / "outside.pddl")
    (root / "up").symlink_to(tmp_path)
    call = caller(make_server(root))
    assert call("validate_plan", domain="lamp.pddl", problem="dark.pddl", plan="plan.txt")["valid"]
    for path in ("../outside.pddl", "link.pddl", "up/outside.pddl", str(tmp_path / "outside.pddl")):
        assert "has no file" in call("validate_plan", domain=path, problem=DARK, plan="(light)")


def test_one_step_is_checked_in_a_state(call):
    held = ["(holding a)", "(clear b)", "(on b c)", "(ontable c)"]
    checked = call("check_step", **SUSSMAN, step="(stack a b)", state=held)
    assert (checked["allowed"], checked["goal_holds"]) == (True, True)
    assert {"(on a b)", "(not (holding a))"} <= {*checked["changes"]}
    assert "(holding a)" in call("check_step", **SUSSMAN, step="(stack a b)")["flaws"][0]["message"]
    assert "'holding'" in call("check_step", **SUSSMAN, step="(put-down a)", state=["(holdin a)"])


def test_both_tools_take_a_state_a_prefix_or_both(call):
    held = ["(holding a)", "(clear b)", "(on b c)", "(ontable c)"]
    for where in ({"prefix": "(unstack c a)"}, {"state": held}):
        legal = call("legal_actions", **SUSSMAN, **where)["actions"]
        assert "(pick-up b)" not in legal
        assert all(call("check_step", **SUSSMAN, **where, step=step)["allowed"] for step in legal)
        assert not call("check_step", **SUSSMAN, **where, step="(pick-up b)")["allowed"]
    assert call("legal_actions", **SUSSMAN, state=held, prefix="(stack a b)")["solved"]
    faulty = call("check_step", **SUSSMAN, prefix="(pick-up a)", step="(pick-up b)")
    assert (faulty["allowed"], faulty["flaws"][0]["step"]) == (False, 1)


def test_every_tool_refuses_an_argument_that_it_does_not_take():
    server = make_server()
    server.add_tool(lambda: "ran", name="added_later")
    for tool in asyncio.run(server.list_tools()):
        assert tool.input_schema["additionalProperties"] is False
        assert f"{tool.name} has no argument 'stat'" in caller(server)(tool.name, stat=[])


def test_a_prefix_keeps_the_times_that_a_deadline_needs(call):
    hurry = problem_text("(:init) (:goal (lit)) (:constraints (within 0.5 (lit)))")
    found = [
        call("legal_actions", domain=LAMP, problem=hurry, prefix=f"{t}: (light)") for t in (0.2, 2)
    ]
    assert [one["solved"] for one in found] == [True, False]


def test_compare_proves_refutes_and_says_which_task_is_at_fault(call):
    def against(domain, **more):
        given = {"reference_domain": LAMP, "reference_problem": DARK, "problem": DARK}
        return call("compare", domain=domain, **given, **more)

    assert against(LAMP)["verdict"] == "same"
    once = against(LAMP.replace(":effect", ":precondition (not (lit)) :effect"))
    assert (once["kind"], once["steps"], once["flaw"]["step"]) == ("forbids", ["(light)"] * 2, 2)
    renamed = against(LAMP.replace("light", "press"), any_names=True)
    assert (renamed["verdict"], renamed["matching"]) == ("same", ["(light) is (press)"])
    assert "in the other task: predicate 'lot'" in against(
        LAMP.replace(":effect (lit", ":effect (lot")
    )


def test_a_domain_is_linted_tested_and_explained(call, tmp_path):
    idle = LAMP.replace(":effect", ":parameters (?x) :effect")
    [warning] = call("lint", domain=idle)["warnings"]
    assert "never uses its parameter ?x" in warning
    assert warning in call("check_pddl", domain=idle)["findings"]

    def cases(problem):
        return json.dumps([{"name": "dark", "problem": problem, "never": "(lit)"}])

    tested = call("test", domain=LAMP, cases=cases(DARK))
    assert tested["passed"] is False
    assert tested["not_passed"] == ["failed: dark\n  (lit) holds after 1 step:\n    (light)"]
    (path := tmp_path / "dark.pddl").write_text(DARK)
    assert "reads no files" in call("test", domain=LAMP, cases=cases(str(path)))
    solvable = "- {name: a, problem: sussman, expect: solvable}"
    assert call("test", domain="blocksworld", cases=solvable)["passed"]

    paragraphs = call("explain", **SUSSMAN)["paragraphs"]
    assert "exactly one of these is true" in paragraphs[-3]
    assert call("explain", **SUSSMAN, skip=2)["paragraphs"] == paragraphs[2:]


@pytest.mark.parametrize(
    ("constraints", "prefix", "legal"),
    [
        ("(at-most-once (lit))", "", "arm douse light"),
        ("(at-most-once (lit))", "0.5: (light)\n2: (douse)", "arm douse"),
        ("(sometime-before (lit) (armed))", "", "arm douse"),
        ("(sometime-before (lit) (armed))", "(arm)", "arm douse light"),
        ("(and (sometime (lit)) (always (not (armed))))", "", "douse light"),
    ],
)
def test_a_legal_action_keeps_the_constraints_that_need_a_history(call, constraints, prefix, legal):
    domain = domain_text(
        "(:predicates (lit) (armed)) (:action light :effect (lit))"
        "(:action douse :effect (not (lit))) (:action arm :effect (armed))"
    )
    problem = problem_text(f"(:init) (:goal (lit)) (:constraints {constraints})")
    found = call("legal_actions", domain=domain, problem=problem, prefix=prefix)
    assert sorted(found["actions"]) == [f"({name})" for name in legal.split()]
