import pytest

from soundplan.domains.catalogue import builtin_domain
from soundplan.pddl import check
from tests.corpus import corpus, records
from tests.tasks import domain_text, problem_text

FAULTY = """\
(define (domain faulty)
  (:requirements :typing)
  (:types room robot)
  (:predicates (at ?r - robot ?p - room) (lit ?p - rom))
  (:action move
    :parameters (?r - robot ?from ?to - room)
    :precondition (and (at ?r) (litt ?to) (at ?from ?to))
    :effect (at ?r ?too))
  (:action move))
"""


def test_one_pass_finds_every_independent_fault_with_its_place_and_a_suggestion():
    assert [str(fault) for fault in check(FAULTY)] == [
        "<domain>:4:52: type 'rom' is not declared; did you mean 'room'? (--lenient accepts this)",
        "<domain>:7:25: 'at' takes 2 arguments, not 1: (at ?r - robot ?p - room)",
        "<domain>:7:33: predicate 'litt' is not declared; did you mean 'lit'?",
        "<domain>:7:47: '?from' has type room, but 'at' needs type robot here"
        " (--lenient accepts this)",
        "<domain>:8:20: variable '?too' is not declared; did you mean '?to'?",
        "<domain>:9:12: action 'move' is defined twice, with different numbers of parameters"
        " (--lenient accepts this)",
    ]


def test_the_caret_stands_under_the_fault():
    _, line, caret = check(FAULTY)[0].with_excerpt().splitlines()
    assert line[caret.index("^") :].startswith("rom)")


def test_problems_are_checked_even_when_the_domain_has_errors():
    faults = check(FAULTY, [problem_text("(:init (at r2 hall)) (:goal (and))")])
    assert sum("is not declared; add it to :objects" in fault.message for fault in faults) == 2


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("(and (holding ?upper) (clear ?lower))", "(and (holding ?upper (clear ?lower))"),
        ("(and (holding ?upper) (clear ?lower))", "(and (holding ?upper) (clear ?lower)"),
        ("(and (holding ?upper) (clear ?lower))", "(and (holding ?upper)) (clear ?lower))"),
        ("(and (holding ?upper) (clear ?lower))", "(and (holding ?upper) (clear ?lower)))"),
        (":precondition (holding ?block)", ":precondition (holding ?block"),
        ("(holding ?block) (handempty))", "(holding ?block) (handempty)"),
        ("(holding ?block) (handempty))", "(holding ?block)) (handempty))"),
        ("(:requirements :strips)", "(:requirements :strips"),
        ("(:requirements :strips)", "(:requirements :strips))"),
    ],
)
def test_an_unbalanced_parenthesis_is_blamed_on_its_own_line(right, wrong):
    text = builtin_domain("blocksworld").text
    (fault,) = check(text.replace(right, wrong, 1))
    assert "unbalanced" in fault.message
    assert fault.line == text[: text.index(right)].count("\n") + 1


DOORS = domain_text("""(:requirements :adl) (:types door key)
    (:predicates (open ?d - door) (fits ?k - key ?d - door) (painted ?d - door))
    (:action unlock :parameters (?k - key ?d - door) :precondition (fits ?k ?d) :effect (open ?d))
    """)


@pytest.mark.parametrize(
    ("init", "goal", "warnings"),
    [
        ("(fits k front)", "(open front)", []),
        ("(fits k front) (painted back)", "(painted back)", []),
        ("(fits k front)", "(painted front)", ["achieve the goal (painted front)"]),
        ("(fits k front)", "(open back)", ["achieve the goal (open back)"]),
        ("", "(open back)", ["'unlock' can never apply", "achieve the goal (open back)"]),
    ],
)
def test_goals_that_nothing_achieves_and_actions_that_never_apply_get_a_warning(
    init, goal, warnings
):
    problem = problem_text(f"(:objects front back - door k - key) (:init {init}) (:goal {goal})")
    found = check(DOORS, [problem])
    assert [fault.severity for fault in found] == ["warning"] * len(warnings)
    assert all(words in fault.message for words, fault in zip(warnings, found, strict=True))


def test_a_contradictory_precondition_needs_no_problem_to_be_seen():
    domain = "(:requirements :adl) (:predicates (p)) (:action go :precondition (and (p) (not (p))))"
    (fault,) = check(domain_text(domain))
    assert "can never apply: it needs both (p) and its negation" in fault.message


def test_no_competition_task_with_a_plan_is_warned_of_an_impossible_goal():
    solved = {
        (c["domain"], c["problem"]) for c in records(corpus("ipc", "cases.jsonl")) if c["valid"]
    }
    for paths in solved:
        domain, problem = (corpus("ipc", path).read_text("latin-1") for path in paths)
        for fault in check(domain, [problem]):
            assert fault.severity == "warning", paths
            assert "can achieve" not in fault.message, paths


def test_every_fault_in_a_models_translation_has_a_place():
    for record in records(corpus("llm-p", "translations.jsonl")):
        for fault in check(corpus("llm-p", record["domain"]).read_text(), [record["response"]]):
            assert min(fault.line, fault.column) >= 1
