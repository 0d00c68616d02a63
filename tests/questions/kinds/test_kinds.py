"""The kinds of question. The expected answers are worked out by hand for the Sussman anomaly."""

from functools import cache

import pytest

import soundplan
from soundplan import InputError, solve
from soundplan.domains import builtin_task, generate, load_suite
from soundplan.domains.generation.builtin import GENERATORS
from soundplan.models.replies import Reply
from soundplan.modulo import Baseline
from soundplan.prose import phrasing_of
from soundplan.questions import Given, Unaskable, judge_reply, searches
from soundplan.questions.options import Options
from soundplan.questions.posing import kinds, pose, question_of
from soundplan.verifier import validate
from tests.tasks import SUSSMAN_PLAN, small

SUSSMAN = builtin_task("blocksworld", "sussman")
FOUR = builtin_task("blocksworld", "p4-5")  # with three blocks, some kinds find nothing to ask
BEST = SUSSMAN_PLAN.splitlines()
DETOUR = ["(pick-up b)", "(put-down b)"]
KNOCKED = {"given": BEST[:2], "change": ["(on c b)", "(not (ontable c))", "(not (clear b))"]}
KNOCKED_OVER = {"change": ["(ontable c)", "(clear a)", "(not (on c a))"]}
CART = small(
    "(:types cart bay) (:functions (place ?c - cart) - bay)"
    "(:action push :parameters (?c - cart ?to - bay) :effect (assign (place ?c) ?to))",
    "(:objects c - cart x y - bay) (:init (= (place c) x)) (:goal (= (place c) y))",
)


def steps(*lines):
    return "\n".join(["[PLAN]", *lines, "[PLAN END]"])


def items(*lines):
    return "\n".join(["[ANSWER]", *lines, "[ANSWER END]"])


def asked(kind, record, task=SUSSMAN):
    return question_of(kind, task, phrasing_of(task), Options(), None, Given.from_json(record))


def is_right(question, text):
    return judge_reply(question, Reply(text)).valid


@pytest.mark.parametrize(
    ("kind", "record", "right", "wrong"),
    [
        ("optimal", {}, [steps(*BEST)], [steps(*DETOUR, *BEST), steps(*BEST[:4])]),
        (
            "replan",
            KNOCKED,
            [
                steps("(unstack c b)", *BEST[1:]),
                steps("(unstack c b)", BEST[1], *DETOUR, *BEST[2:]),
            ],
            [steps(*BEST[2:]), steps(*BEST), "No plan exists."],
        ),
        (
            "shorten",
            {"given": [*DETOUR, *DETOUR, *BEST]},
            [steps(*BEST), steps(*DETOUR, *BEST)],
            [
                steps(*DETOUR, *DETOUR, *BEST),
                steps(*BEST[:2], *DETOUR, *BEST[2:]),
                steps(*BEST[1:]),
            ],
        ),
        ("verify", {"given": BEST}, [items("valid"), "Valid."], [items("goal"), items("6")]),
        ("verify", {"given": BEST[:4]}, [items("goal")], [items("valid"), items("goal", "valid")]),
        ("verify", {"given": BEST[:1] * 3}, [items("2"), items("Step 2")], [items("3"), items()]),
        (
            "execute",
            {"given": BEST[:2]},
            [items("(ontable c)", "(not (on c a))", "(clear a)")],
            [
                items("(ontable c)", "(clear a)"),
                items("(ontable c)", "(not (on c a))", "(clear a)", "(handempty)"),
                items("(ontable c)", "(not (on c a))", "(clear a)", "and so on"),
            ],
        ),
        (
            "applicable",
            {},
            [steps(BEST[0], DETOUR[0]), steps(DETOUR[0], BEST[0])],
            [steps(BEST[0]), steps(BEST[0], DETOUR[0], "(pick-up a)")],
        ),
        ("next", {}, [steps(BEST[0])], [steps(DETOUR[0]), steps(BEST[1]), steps(*BEST[:2])]),
        (
            "landmark",
            {},
            [items("(clear a)"), items("(holding c)"), items("(ontable c)")],
            [items(x) for x in ("(on a b)", "(handempty)", "(on c b)", "none", "(holding z)")],
        ),
        (
            "landmark",
            {"about": "b"},
            [items("(holding b)")],
            [items("(holding c)"), items("none"), items("(holding b)", "(on c b)")],
        ),
        ("landmark", {"predicates": ["on"]}, [items("none")], [items("(holding c)")]),
        (
            "unreachable",
            {},
            [items("(on a a)")],
            [items("none"), items("(on b a)"), items("(on a)")],
        ),
        (
            "landmark",
            {"among": ["(holding b)", "(on c b)", "(clear a)"]},
            [items("(clear a)", "(holding b)")],
            [
                items("(holding b)"),
                items("(clear a)", "(holding b)", "(on c b)"),
                items("(clear a)", "(holding b)", "(holding c)"),
                items("(clear a)", "(holding b)", "none"),
                items("none"),
            ],
        ),
        (
            "unreachable",
            {"among": ["(on a b)", "(on b a)", "(holding c)"], "change": ["(not (ontable a))"]},
            [items("(on a b)")],
            [items("(on b a)"), items("(on a a)"), items("none")],
        ),
        ("unreachable", {"among": ["(on a b)"]}, [items("none")], [items("(on a b)"), items()]),
        ("next", KNOCKED_OVER, [steps(DETOUR[0])], [steps(BEST[0]), steps("(pick-up c)")]),
        ("unreachable", {"about": "a"}, [items("none")], [items("(on a a)")]),
    ],
)
def test_any_right_answer_passes_and_no_other(kind, record, right, wrong):
    question = asked(kind, record)
    assert [text for text in right if not is_right(question, text)] == []
    assert [text for text in wrong if is_right(question, text)] == []


def test_best_means_cheapest_where_there_are_costs():
    task = small(
        "(:predicates (half) (done)) (:functions (total-cost))"
        "(:action fly :effect (and (done) (increase (total-cost) 5)))"
        "(:action walk :effect (and (half) (increase (total-cost) 1)))"
        "(:action end :precondition (half) :effect (and (done) (increase (total-cost) 1)))",
        "(:init (= (total-cost) 0)) (:goal (done)) (:metric minimize (total-cost))",
    )
    assert is_right(asked("optimal", {}, task), steps("(walk)", "(end)"))
    assert is_right(asked("next", {}, task), steps("(walk)"))
    assert not any(is_right(asked(kind, {}, task), steps("(fly)")) for kind in ("optimal", "next"))


@cache
def problem_of(domain):
    suite = load_suite(domain)
    return suite.task([*suite.problems][3])


@pytest.mark.parametrize("kind", kinds())
@pytest.mark.parametrize("domain", GENERATORS)
def test_the_optimal_baseline_is_right_from_the_prompt_alone(domain, kind):
    """Between them, the domains try each kind under each naming and form."""
    ways = [(n, f) for f in ("english", "pddl") for n in (None, "deceptive", "random", "swap")]
    naming, form = ways[([*GENERATORS].index(domain) + [*kinds()].index(kind)) % len(ways)]
    try:
        question = pose(problem_of(domain), Options(question=kind, form=form), naming)
    except Unaskable:
        assert kind in ("landmark", "unreachable", "next", "shorten")
    else:
        assert is_right(question, Baseline("optimal")(question.messages()))


@pytest.mark.parametrize("kind", [kind for kind in kinds() if kind != "domain"])
def test_worked_examples_do_not_mislead_the_baseline(kind):
    options = Options(question=kind, form="english", shots=1)
    question = pose(FOUR, options, "classic", [builtin_task("blocksworld", "p4-2")])
    assert question.messages()[0]["content"].count("Here is an example problem.") == 1
    assert is_right(question, Baseline("optimal")(question.messages()))


@pytest.mark.parametrize("kind", kinds())
def test_the_same_is_asked_under_every_naming_and_form(kind):
    def given(*naming, **options):
        task = builtin_task("blocksworld", "p4-5")
        return pose(task, Options(question=kind, **options), *naming).given

    assert given() == given("random") == given("swap", form="english")


@pytest.mark.parametrize("kind", ["optimal", "next", "landmark", "verify", "shorten", "replan"])
def test_a_question_past_the_limit_is_not_asked(kind, monkeypatch):
    monkeypatch.setattr(searches, "_WORK", {True: 25, False: 25})
    suite = generate("blocksworld", size=7, count=1, optimal=False)
    with pytest.raises(Unaskable, match="limit"):
        pose(suite.task(*suite.problems), Options(question=kind))


@pytest.mark.parametrize(
    ("kind", "record", "message"),
    [
        ("verify", {}, "needs 'given'"),
        ("next", {"given": BEST}, "takes no 'given'"),
        ("execute", {"given": BEST[1:]}, "step 1 of 'given' cannot be taken"),
        ("shorten", {"given": BEST[:2]}, "must be a valid plan"),
        ("replan", {"given": [], "change": ["(on a)"]}, "no basic fact"),
        ("landmark", {"about": "z"}, "no object"),
        ("landmark", {"about": ["a", "b"]}, "one object"),
        ("landmark", {"among": ["(on a)"]}, "'among' has .* no basic fact"),
        ("landmark", {"among": ["(not (on a b))"]}, "write .predicate"),
        ("landmark", {"among": ["(on a b)"], "about": "a"}, "drop 'predicates' and 'about'"),
        ("verify", {"given": 3}, "list of strings"),
        ("why", {}, "choose from plan"),
    ],
)
def test_a_faulty_record_is_refused(kind, record, message):
    with pytest.raises(InputError, match=message):
        asked(kind, record)


@pytest.mark.parametrize(
    "options",
    [
        {"question": "verify", "strategy": "backprompt"},
        {"question": "optimal", "strategy": "react"},
        {"question": "next", "strategy": "once", "hints": True},
        {"question": "replan", "example_kind": "reuse"},
    ],
)
def test_what_makes_no_sense_for_a_kind_is_refused_before_any_call(options):
    with pytest.raises(InputError, match="question"):
        solve(SUSSMAN, pytest.fail, **options)


def test_a_task_with_object_fluents_is_not_asked_about_facts_or_in_english():
    with pytest.raises(Unaskable, match="values are objects"):
        pose(CART, Options(question="execute"))
    with pytest.raises(InputError, match=r"'place' is an object.*form pddl"):
        solve(CART, pytest.fail, form="english")
    assert is_right(asked("next", {}, CART), steps("(push c y)"))


def example(kind):
    question = pose(SUSSMAN, Options(example_kind=kind))
    ((other, plan),) = question.examples
    task = other.task
    assert validate(task, plan).valid
    assert (task.problem.facts, task.problem.goal != SUSSMAN.problem.goal) == (
        SUSSMAN.problem.facts,
        True,
    )
    assert soundplan.pddl.write_plan(plan) in question.messages()[0]["content"]
    return plan


def test_the_plan_of_a_reuse_example_begins_with_an_answer():
    plan = example("reuse")
    assert not validate(SUSSMAN, plan).valid
    assert any(validate(SUSSMAN, plan[:end]).valid for end in range(len(plan)))


def test_a_generalisation_example_solves_only_a_part():
    assert [flaw.kind for flaw in validate(SUSSMAN, example("generalisation")).flaws] == ["goal"]


def test_a_reformulation_example_has_a_plan_that_is_an_answer():
    assert validate(SUSSMAN, example("reformulation")).valid
