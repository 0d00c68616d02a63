"""The questions that ask for PDDL. The slips and their witnesses are worked out by hand."""

import json
import shutil
from pathlib import Path
from random import Random

import pytest

from soundplan import InputError, load, solve
from soundplan.domains import builtin_task, generate, load_suite
from soundplan.domains.generation.builtin import GENERATORS
from soundplan.evaluation import evaluate
from soundplan.evaluation.grid import option_grid
from soundplan.evaluation.prompts import Prompter, question_in
from soundplan.integrations.reward import reward
from soundplan.models.replies import Reply
from soundplan.modulo import Baseline
from soundplan.pddl import write_domain, write_problem
from soundplan.prose import Phrasing
from soundplan.questions import Unaskable, judge_reply
from soundplan.questions.answers import written
from soundplan.questions.options import Options
from soundplan.questions.posing import pose
from tests.tasks import small

SUSSMAN = builtin_task("blocksworld", "sussman")
DOMAIN, PROBLEM = write_domain(SUSSMAN.domain), write_problem(SUSSMAN.problem)
EXAMPLE = Path(__file__).parents[3] / "examples" / "blocks"
# It shares no predicate with the built-in domain.
OTHER_WORDS = "\n".join((EXAMPLE / f"{name}.pddl").read_text() for name in ("domain", "problem"))
MENDED = OTHER_WORDS.replace("(not (covered ?y))", "(not (covered ?y)) (not (held ?y))", 1)


def judged(kind, text, **options):
    return judge_reply(pose(SUSSMAN, Options(question=kind, **options)), Reply(text))


def prompt(task, kind, naming=None, **given):
    return pose(task, Options(question=kind), naming, **given).messages()[0]["content"]


def test_other_predicates_with_the_same_meaning_pass():
    assert judged("domain", f"Here you are:\n```lisp\n{MENDED}\n```\nThat is all.")
    assert judged("problem", PROBLEM.replace("(on a b)", "(on a b) (ontable c) (handempty)"))


@pytest.mark.parametrize(
    ("kind", "old", "new", "witness"),
    [
        ("domain", "(and (clear ?block) (ontable", "(and (ontable", "refuses it: (pick-up a); "),
        ("domain", "(:action stack", "(:action place", "the answer refuses it: (pick-up b) (stack"),
        ("problem", "(on b c)", "", "the goal is met in the answer, and not in the statement: ("),
        ("problem", "(:init", "(:init (clear a)", "the statement refuses it: (pick-up a); "),
    ],
)
def test_one_slip_fails_with_its_witness(kind, old, new, witness):
    assert old in DOMAIN + PROBLEM
    (flaw,) = judged(kind, (DOMAIN + PROBLEM).replace(old, new, 1)).flaws
    assert flaw.kind == "wrong-answer"
    assert witness in flaw.message


def test_a_problem_is_judged_under_the_given_domain_and_not_under_the_replys():
    assert judged("problem", DOMAIN.replace("(clear ?lower))", ")") + PROBLEM)
    assert judged("problem", MENDED).flaws[0].kind == "pddl"


@pytest.mark.parametrize(
    ("kind", "text", "flaw"),
    [
        ("problem", "[PLAN]\n(pick-up b)\n[PLAN END]", "no-problem"),
        ("problem", f"<think>{PROBLEM}</think> I give up.", "no-problem"),
        ("problem", PROBLEM[:-4], "pddl"),
        ("problem", PROBLEM.replace("(:goal", "(:constraints (always (clear c))) (:goal"), "pddl"),
        ("problem", PROBLEM + "No, rather: (define (problem", "pddl"),
        ("domain", PROBLEM, "no-domain"),
        ("domain", DOMAIN, "no-problem"),
        ("domain", DOMAIN.rstrip()[:-1] + PROBLEM, "pddl"),
    ],
)
def test_a_reply_that_cannot_be_read_is_wrong(kind, text, flaw):
    judgement = judged(kind, text)
    assert (judgement.flaws[0].kind, judgement.undecided) == (flaw, None)


def test_a_strict_reply_ends_with_its_only_answer():
    assert judged("domain", f"```\n{DOMAIN}```\nand\n```\n{PROBLEM}```\n", strict=True)
    for text in (DOMAIN + DOMAIN + PROBLEM, f"{DOMAIN}{PROBLEM} Or perhaps not."):
        assert judged("domain", text)
        assert not judged("domain", text, strict=True)


def test_an_answer_that_is_not_decided_is_neither_right_nor_wrong(monkeypatch):
    monkeypatch.setattr(written, "_WORK", 0)
    counter = (
        "(:functions (n)) (:action up :effect (increase (n) {}))",
        "(:init (= (n) 0)) (:goal {})",
    )
    task = small(counter[0].format(1), counter[1].format("(< (n) 0)"))
    other = small(counter[0].format(2), counter[1].format("(= (n) 1)"))
    text = write_domain(other.domain) + write_problem(other.problem)
    judgement = judge_reply(pose(task, Options(question="domain")), Reply(text))
    assert not judgement
    assert "limit on work" in judgement.undecided.reason
    texts = write_domain(task.domain), write_problem(task.problem)
    assert reward([text], *texts, question="domain") == [None]


@pytest.mark.parametrize("kind", ["problem", "domain"])
def test_records_and_rows_are_judged_as_the_question_is(kind):
    prompter = Prompter(["original", "random"], option_grid(question=kind))
    for one in [*prompter.prompts(["shopping"])][:2]:
        right = Baseline("optimal")(one.question.messages())
        cheap = right.replace("(:metric minimize", "(:metric maximize")
        question, row = question_in(json.loads(json.dumps(one.record()))), one.row()
        assert [judge_reply(question, Reply(text)).valid for text in (right, cheap)] == [1, 0]
        assert reward([right, cheap, one.question.guess(Random(0))], **row) == [1.0, 0.0, 0.0]


@pytest.mark.parametrize("domain", GENERATORS)
def test_a_description_is_asked_only_under_the_original_names(domain):
    suite = load_suite(domain)
    task = suite.task(next(iter(suite.problems)))
    description = Path(task.domain_file).with_name("description.md").read_text().strip()
    assert description in prompt(task, "domain")
    assert "Action: " not in prompt(task, "domain")
    assert "Action: " in prompt(task, "domain", "random")
    assert description[:40] not in prompt(task, "domain", "random") + prompt(task, "problem")


def test_a_suites_own_description_is_part_of_this_question_alone(tmp_path):
    shutil.copytree(EXAMPLE, suite := tmp_path / "blocks")

    def records():
        prompter = Prompter(["original"], option_grid(question=["plan", "problem", "domain"]))
        return [one.record() for one in prompter.prompts([suite])]

    before = records()
    (suite / "description.md").write_bytes(b"\xef\xbb\xbfBlocks are stacked.\r\nThat is all.\r\n")
    *others, described = records()
    assert others == before[:2]
    assert "\n\nBlocks are stacked.\nThat is all.\n\n" in described["messages"][0]["content"]
    task = load(suite / "domain.pddl", suite / "problem.pddl")
    with pytest.raises(InputError, match="cannot read a description"):
        solve(task, Baseline("optimal"), question="domain")
    (suite / "description.md").write_text("\n")
    with pytest.raises(InputError, match=r"description\.md.*empty"):
        records()


@pytest.mark.parametrize("kind", ["problem", "domain"])
def test_facts_that_a_phrasing_hides_or_confuses_are_still_stated(kind):
    words = Phrasing(predicates={"handempty": "", "clear": "{} is fine", "ontable": "{} is fine"})
    assert solve(SUSSMAN, Baseline("optimal"), question=kind, phrasing=words)


@pytest.mark.parametrize("kind", ["problem", "domain"])
def test_constants_and_derived_facts_are_stated(kind):
    task = small(
        "(:constants home) (:predicates (seen ?x) (done)) (:derived (done) (seen home))"
        "(:action see :parameters (?x) :precondition (not (done)) :effect (seen ?x))",
        "(:objects away) (:init) (:goal (and (done) (seen away)))",
    )
    assert solve(task, Baseline("optimal"), question=kind)


def test_a_task_with_preferences_is_not_asked():
    task = small(
        "(:predicates (p)) (:action a :effect (p))", "(:init) (:goal (preference nice (p)))"
    )
    with pytest.raises(Unaskable, match="preferences"):
        prompt(task, "problem")


def test_these_kinds_are_asked_once_whatever_the_forms():
    grid = option_grid(question="problem", form=["pddl", "english"])
    assert [options.form for options in grid] == ["english"]


def test_all_leaves_out_the_kind_that_an_example_would_give_away():
    asked = {options.question for options in option_grid(question="all", shots=1)}
    assert {"problem", "domain"} & asked == {"problem"}
    with pytest.raises(InputError, match="give away"):
        option_grid(question=["all", "domain"], shots=1)


def test_a_report_tells_these_kinds_apart_by_the_question_alone(tmp_path):
    suite, asked = generate("ferry", size=2, count=2), ["verify", "problem", "domain"]
    store = tmp_path / "kinds.db"
    report = evaluate(suite, "baseline:optimal", store=store, strategies=None, question=asked)
    found = [(cell.variant, cell.solved) for cell in report.cells]
    assert found == [(f"question={kind}", 2) for kind in asked]
    assert {"problem", "domain"} in [{one.first, one.second} for one in report.comparisons]
