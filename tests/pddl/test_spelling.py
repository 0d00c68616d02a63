"""Ids from data keep their letter case, through everything that takes a task."""

import pytest

from soundplan import InputError, Step, compare, read_answer, rename, solve, validate
from soundplan.execution import pursue
from soundplan.modulo.critics import forbid, max_cost
from soundplan.pddl import make_task, write_plan
from soundplan.planner import find_plan
from soundplan.prose import judge_answer
from soundplan.verifier import State, applicable_steps, initial_state, step_flaws, successor

DOMAIN = """(define (domain shop) (:requirements :typing :adl) (:types charge)
  (:predicates (paid ?c - charge) (refunded ?c - charge))
  (:action refund :parameters (?c - charge) :precondition (paid ?c)
    :effect (and (not (paid ?c)) (refunded ?c))))"""
REFUND = Step("refund", ("ch_aB3",))


def shop(name="ch_aB3", goal=None):
    goal = goal or [("refunded", name)]
    return make_task(DOMAIN, objects={name: "charge"}, facts=[("paid", name)], goal=goal)


@pytest.mark.parametrize(
    ("own", "other"), [("ch_aB3", "ch_Ab3"), ("ch_aB3", "ch_ab3"), ("ch_ab3", "ch_aB3")]
)
def test_another_spelling_is_not_that_object(own, other):
    task = shop(own)
    start = initial_state(task)
    for form in (lambda n: ("refund", n), lambda n: Step("REFUND", (n,)), "(refund {})".format):
        assert successor(task, start, form(own)).facts == {("refunded", own)}
        assert step_flaws(task, start, form(other))[0].kind == "unknown-object"
        assert validate(task, [form(own)])
        assert not validate(task, [form(other)])
    with pytest.raises(InputError, match=other):
        step_flaws(task, State({("paid", other)}), ("refund", own))


def test_a_plan_file_may_be_in_one_case_as_planners_print_it():
    assert validate(shop(), "(refund ch_ab3)")
    assert validate(shop(), "0: REFUND CH_AB3")
    assert validate(shop(), "(refund ch_aB3) ; not ch_Ab3")
    assert not validate(shop(), "(refund ch_Ab3)")


def test_names_are_given_back_as_they_were_spelled():
    task, seen = shop(goal="(refunded ch_aB3)"), []
    assert task.members("charge") == ("ch_aB3",)
    assert applicable_steps(task, initial_state(task)) == [REFUND]
    assert find_plan(task).plan == (REFUND,)
    critics = [seen.append, max_cost(task, 1)]
    assert solve(task, lambda _: "(refund ch_aB3)", critics=critics).plan == (REFUND,)
    assert seen == [(REFUND,)]
    assert not solve(task, lambda _: "(refund ch_aB3)", critics=[forbid(task, "refund ch_aB3")])
    renamed, renaming = rename(task)
    assert renaming.restore(find_plan(renamed).plan) == (REFUND,)
    assert validate(renamed, renaming.plan(write_plan([REFUND])))


def test_tasks_are_compared_whatever_the_case_of_their_names():
    assert compare(shop(), shop("ch_ab3")).verdict == "same"


def test_a_reply_is_read_into_the_task_s_spelling():
    answer = read_answer(shop(), "[PLAN]\n(refund ch_aB3)\n[PLAN END]")
    assert answer.steps == (REFUND,)
    assert judge_answer(shop(), answer)
    assert not judge_answer(shop(), read_answer(shop(), "[PLAN]\n(refund ch_Ab3)\n[PLAN END]"))


def test_pursue_acts_on_the_ids_that_it_was_given_or_has_seen():
    class Shop:
        paid = frozenset({"ch_aB3", "ch_New"})

        def observe(self):
            return State({("paid", name) for name in self.paid})

        def act(self, step):
            assert step.arguments[0] in self.paid
            self.paid -= {*step.arguments}

    world = Shop()
    episode = pursue(shop(goal="(forall (?c - charge) (not (paid ?c)))"), world)
    assert (episode.outcome, episode.new_objects, world.paid) == ("reached", ("ch_New",), set())


@pytest.mark.parametrize(
    ("reply", "options"),
    [
        ("[PLAN]\n(refund {})\n[PLAN END]", {}),
        ("[PLAN]\nrefund {}\n[PLAN END]", {"form": "english"}),
        ('{{"plan": [{{"action": "refund", "arguments": {{"c": "{}"}}}}]}}', {"output": "json"}),
        ("Action: (refund {})", {"strategy": "react"}),
    ],
)
def test_a_model_that_names_another_id_does_not_act_on_this_one(reply, options):
    def solved(name):
        return solve(shop(), lambda _: reply.format(name), **options).plan

    assert solved("ch_aB3") == solved("ch_ab3") == (REFUND,)  # the prompt has the second
    assert solved("ch_Ab3") is None
