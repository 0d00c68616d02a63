import pytest

from soundplan import InputError
from soundplan.authoring import parse_cases, read_cases

PROBLEM = "(define (problem p) (:domain d) (:init) (:goal (and)))"
CASE = f"- name: on\n  problem: {PROBLEM}\n"
SOLVABLE = f"{CASE}  expect: solvable\n"


def test_a_bare_list_is_version_one():
    [bare], [versioned] = (
        parse_cases(f"\n\n{SOLVABLE}"),
        parse_cases(f"version: 1\ncases:\n{SOLVABLE}"),
    )
    assert bare == versioned
    assert (bare.name, bare.line) == ("on", 3)


@pytest.mark.parametrize(
    "plan",
    ["[(a x), (B)]", "(a x) (b)", "|\n    (a x) ; first\n    (b)", "\n    - (a x)\n    - (b)"],
)
def test_a_plan_is_text_or_a_list(plan):
    [case] = parse_cases(f"{CASE}  expect: valid\n  plan: {plan}\n")
    assert [*map(str, case.plan)] == ["(a x)", "(b)"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_problem_is_a_path_from_the_file(tmp_path, encoding):
    (tmp_path / "p.pddl").write_text(PROBLEM)
    text = SOLVABLE.replace(PROBLEM, "p.pddl")
    (tmp_path / "cases.yaml").write_text(text, encoding, newline="\r\n")
    assert read_cases(tmp_path / "cases.yaml")[0].problem.text == PROBLEM


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("# nothing", 1, "no cases"),
        ("[]", 1, "one or more cases"),
        ("- [", 1, "not YAML"),
        ("- \x00", 1, "not YAML"),
        ("[" * 600, 1, "too deep"),
        ("name: a\nproblem: p.pddl", 1, "put '- ' before each"),
        (f"version: 2\nsuites:\n{SOLVABLE}", 1, "only version 1"),
        (f"{CASE}  expects: solvable", 3, "did you mean 'expect'"),
        (f"{SOLVABLE}  expect: unsolvable", 4, "'expect' twice"),
        (SOLVABLE * 2, 4, "line 1 is also named 'on'"),
        (f"{CASE}  expect: refused\n  plan: ['2: (a)', '1: (b)']", 4, "none may be later"),
        (CASE, 1, "needs 'expect' or 'never'"),
        ("- name: a\n  expect: solvable", 1, "needs 'problem'"),
        (f"{CASE}  expect: valid", 3, "without a plan"),
        (f"{SOLVABLE}  plan: (a)", 3, "with a plan"),
        (f"{SOLVABLE}  never: (p)", 3, "takes no 'expect'"),
        (f"{CASE}  never: (and (p)", 3, "("),
        (f"{CASE}  never: two blocks are held", 3, "one PDDL formula"),
        (f"{CASE}  expect: refused\n  plan: []", 4, "no step to be refused"),
        (f"{CASE}  expect: invalid\n  plan:", 4, "written []"),
        (f"{CASE}  expect: invalid\n  plan:\n  - (a)\n  - (b x", 6, "expected a step"),
        (f"{CASE}  expect: invalid\n  plan:\n  - 0.5: (a)", 5, "needs quotes"),
        (SOLVABLE.replace(PROBLEM, "p.pddl"), 2, "no file can be read"),
        (SOLVABLE.replace(PROBLEM, "(define (domain d))"), 2, "(define (problem"),
    ],
    ids=lambda value: str(value)[-20:].encode("unicode_escape").decode(),
)
def test_a_fault_is_placed_on_its_line(text, line, words):
    with pytest.raises(InputError) as raised:
        parse_cases(text)
    [fault] = raised.value.diagnostics
    assert fault.line == line
    assert words in fault.message
