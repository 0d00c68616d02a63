"""The English of renamed tasks and of domains that have no phrasing, and reading it back."""

import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

import soundplan
from soundplan.cli import main
from soundplan.domains import builtin_task, load_suite
from soundplan.domains.generation.builtin import GENERATORS
from soundplan.models.replies import Reply
from soundplan.pddl import read_plan
from soundplan.prose import phrasing_of
from soundplan.prose.writing.statement import describe_domain
from soundplan.questions import judge_reply
from soundplan.questions.options import Options
from soundplan.questions.posing import pose, wording_settings
from soundplan.questions.readback import question_asked
from tests.corpus import corpus
from tests.tasks import domain_text, ipc_cases, problem_text, small

ENGLISH = Options(form="english")
SUSSMAN = builtin_task("blocksworld", "sussman")
DOMAIN = """(:types robot room parcel)
  (:predicates (robot-at ?r - robot ?x - room) (in ?p - parcel ?x - room) (dusty ?x - room)
    (connected ?x ?y - room) (carries ?r - robot ?p - parcel))
  (:action go :parameters (?r - robot ?from ?to - room)
    :precondition (and (robot-at ?r ?from) (connected ?from ?to))
    :effect (and (not (robot-at ?r ?from)) (robot-at ?r ?to)))
  (:action pick-up :parameters (?p - parcel ?x - room ?r - robot)
    :precondition (and (in ?p ?x) (robot-at ?r ?x))
    :effect (and (not (in ?p ?x)) (carries ?r ?p)))"""
PROBLEM = """(:objects r - robot hall den - room p - parcel)
  (:init (robot-at r hall) (connected hall den) (in p den) (dusty den)) (:goal (carries r p))"""


def prompt(task, naming=None):
    return pose(task, ENGLISH, naming).messages()[0]["content"]


def run(line):
    return CliRunner().invoke(main, line.split())


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("domain.pddl").write_text(domain_text(DOMAIN))
    Path("p.pddl").write_text(problem_text(PROBLEM))


def test_classic_has_the_wording_of_planbench():
    theirs = json.loads(corpus("planbench/tasks/mystery_blocksworld/phrasing.json").read_text())
    ours = pose(SUSSMAN, ENGLISH, "classic").view.phrasing
    assert (ours.actions, ours.predicates) == (theirs["actions"], theirs["predicates"])


@pytest.mark.parametrize("domain", GENERATORS)
def test_a_renamed_task_has_sentences_with_no_name_of_the_original(domain):
    suite = load_suite(domain)
    question = pose(suite.task(next(iter(suite.problems))), ENGLISH, "deceptive")
    names, words = question.view.renaming.names, question.view.phrasing
    own = " ".join(name for kind in ("actions", "predicates", "types") for name in names[kind])
    templates = [*words.actions.values(), *words.predicates.values()]
    assert not {*re.findall("[a-z]+", own)} & {*" ".join(templates).split()} - {"of", "is"}
    assert not any("{} {}" in template for template in templates)


def test_a_domain_with_no_phrasing_is_stated_in_sentences():
    text = prompt(small(DOMAIN, PROBLEM))
    for said in (
        "go ?r from ?from to ?to",
        "pick up ?p from ?x with robot ?r",
        "- robot r is at hall\n- hall is connected to den\n- p is in den\n- den is dusty\n",
        "- r carries p",
    ):
        assert said in text


@pytest.mark.parametrize("name", ["on", "near", "attacking"])
def test_a_name_that_does_not_tell_who_acts_is_stated_without_a_guess(name):
    task = small(DOMAIN.replace("dusty", name), PROBLEM.replace("dusty", name))
    assert f'- "{name}" is true of den\n' in prompt(task)


def test_only_english_whose_words_changed_gets_a_cell_of_its_own():
    def is_new(task, naming, options=ENGLISH):
        return bool(wording_settings(naming, options, task, phrasing_of(task)))

    assert is_new(SUSSMAN, "random")
    assert is_new(small(DOMAIN, PROBLEM), "original")
    assert not is_new(SUSSMAN, "original")
    assert not is_new(SUSSMAN, "random", Options())


def test_processes_events_and_rates_are_stated():
    task = small(
        "(:predicates (open) (spilt)) (:functions (level))"
        "(:action turn :effect (open))"
        "(:process fill :precondition (open) :effect (increase (level) (* #t 2)))"
        "(:event spill :precondition (and (open) (> (level) 9)) :effect (not (open)))",
        "(:init (= (level) 0) (at 3 (= (level) 1))) (:goal (> (level) 4))",
    )
    rules = describe_domain(task, phrasing_of(task))
    assert (
        "Process: fill\n  Needs: open.\n  Effects: the level rises by 2 per unit of time" in rules
    )
    assert "Event: spill\n  Needs: open; the level is more than 9." in rules
    assert "at time 3, the level becomes 1" in prompt(task)
    assert not re.search("fill|spill|level", prompt(task, "deceptive"))


@pytest.mark.parametrize("naming", [None, "deceptive"])
def test_a_task_that_is_read_back_from_english_judges_plans_alike(naming):
    questions, judged = {}, 0
    for case, task in ipc_cases():
        is_small = corpus("ipc", case["problem"]).stat().st_size < 2000 and len(task.actions) < 20
        if is_small and case["level"] not in ("temporal", "constraints") and not task.temporal:
            if case["problem"] not in questions:
                question = pose(task, ENGLISH, naming)
                back = question_asked(question.messages()[0]["content"])
                questions[case["problem"]] = question, back
            question, back = questions[case["problem"]]
            reply = Reply(question.view.plan_reply(read_plan(case["plan"])))
            assert judge_reply(back, reply).valid == case["valid"], case["id"]
            judged += 1
    assert judged > 100


def test_a_first_phrasing_changes_no_prompt_until_it_is_edited(files):
    before = prompt(soundplan.load("domain.pddl", "p.pddl"))
    assert run("phrasing domain.pddl p.pddl").stdout == "phrasing.json\n"
    assert prompt(soundplan.load("domain.pddl", "p.pddl")) == before
    file = Path("phrasing.json")
    file.write_text(edited := file.read_text().replace(': "den"', ': "the den"'))
    assert "p is in the den" in prompt(soundplan.load("domain.pddl", "p.pddl"))
    again = run("phrasing domain.pddl")
    assert (again.exit_code, "exists" in again.stderr, file.read_text()) == (2, True, edited)
    assert json.loads(run("phrasing domain.pddl --out -").stdout)["objects"]["den"] == "the den"


def test_a_renamed_folder_has_sentences_and_keeps_them_once_edited(files):
    assert run("mystery domain.pddl p.pddl --out m").exit_code == 0
    original = soundplan.load("domain.pddl", "p.pddl")
    assert prompt(soundplan.load("m/domain.pddl", "m/p.pddl")) == prompt(original, "deceptive")
    Path("m/phrasing.json").write_text("{}")
    run("mystery domain.pddl p.pddl --out m")
    assert Path("m/phrasing.json").read_text() == "{}"
    assert run("mystery domain.pddl p.pddl --out m --seed 1").exit_code == 2
    assert Path("m/phrasing.json").read_text() == "{}"
    run("mystery domain.pddl p.pddl --out m --seed 1 --force")
    assert "actions" in Path("m/phrasing.json").read_text()
