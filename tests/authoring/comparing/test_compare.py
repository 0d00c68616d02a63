import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from random import Random

import pytest

from soundplan import InputError, compare, load, parse, rename
from soundplan.domains.catalogue import builtin_domain
from tests.authoring.comparing.plain import kind_of_witness, shuffled
from tests.corpus import corpus, records
from tests.tasks import domain_text, problem_text

BLOCKS = builtin_domain("blocksworld").text
INDUCTION = "proved by induction on the steps"


def task(domain, problem):
    return parse(domain_text(domain), problem_text(problem))


def tower(size, more="", domain=BLOCKS):
    names = [f"b{n}" for n in range(size)]
    init = " ".join(f"(ontable {name}) (clear {name})" for name in names)
    goal = " ".join(f"(on b{n} b{n + 1})" for n in range(size - 1))
    body = f"(:objects {' '.join(names)}) (:init (handempty) {init}) (:goal (and {goal} {more}))"
    return parse(domain, problem_text(body))


def counter(step="(increase (n) 1)", allowed="(>= (n) 0)", goal="(> (n) 5)", more=""):
    action = f"(:action up :precondition {allowed} :effect (and (moved) {step}))"
    domain = f"(:predicates (moved)) (:functions (n) (total-cost)) {action}"
    return task(domain, f"(:init (= (n) 0)) (:goal {goal}) {more}")


@pytest.mark.parametrize("implied", ["(clear b0)", "(handempty)", "(ontable b11)"])
def test_a_goal_that_adds_what_a_tall_tower_implies_is_the_same_goal(implied):
    assert compare(tower(12), tower(12, implied)).reason == INDUCTION


def test_a_goal_that_adds_more_differs_on_a_plan_that_no_listing_would_reach():
    reference, other = tower(9), tower(9, "(not (ontable b8))")
    result = compare(reference, other)
    assert (result.kind, len(result.steps)) == ("goal", 16)
    assert kind_of_witness(reference, other, result.steps) == "goal"


def test_a_fact_may_be_derived_in_one_task_and_kept_in_the_other():
    def lamps(rule, light):
        action = f"(:action light :parameters (?x) :effect (and (on ?x) {light}))"
        names = " ".join(f"l{n}" for n in range(25))
        domain = f"(:predicates (on ?x) (dark ?x)) {rule} {action}"
        start = "" if rule else " ".join(f"(dark {name})" for name in names.split())
        return task(domain, f"(:objects {names}) (:init {start}) (:goal (not (dark l3)))")

    derived = lamps("(:derived (dark ?x) (not (on ?x)))", "")
    assert compare(derived, lamps("", "(not (dark ?x))")).reason == INDUCTION


def test_a_rule_that_rests_on_itself_derives_nothing():
    def ruled(body):
        rules = f"(:derived (low) (p)) (:derived (high) {body})"
        domain = f"(:predicates (p) (low) (high)) {rules} (:action drop :effect (not (p)))"
        return task(domain, "(:init (p)) (:goal (high))")

    assert compare(ruled("(or (low) (not (low)))"), ruled("(or (high) (not (low)))")).kind == "goal"


def test_numbers_that_grow_without_end_are_proved_the_same():
    other = counter("(decrease (n) -2) (increase (n) -1)", "(not (< (n) 0))", "(< 5 (n))")
    assert compare(counter(), other).reason == INDUCTION


def test_where_the_proof_does_not_reach_the_answer_is_not_a_guess():
    assert compare(counter(), counter(allowed="(< (n) 80)")).steps == ("(up)",) * 81
    result = compare(counter(), counter(allowed="(< (n) 1000000000)"), seconds=0.2)
    assert (result.verdict, bool(result), result.steps) == ("unknown", False, None)
    assert result.reason.startswith("reached the time limit of 0.2 s")


def test_a_lenient_task_is_not_taken_for_its_strict_copy():
    strict = counter("(when (> (/ 1 (n)) 0) (increase (n) 1))")
    assert compare(strict, replace(strict, lenient=True)).kind == "allows"


@pytest.mark.parametrize(
    ("price", "metric", "verdict"),
    [
        (1, "minimize (total-cost)", "same"),
        (2, "minimize (/ (total-cost) 2)", "same"),
        (1, "maximize (- (total-cost))", "same"),
        (2, "minimize (total-cost)", "differs"),
        (1, "maximize (total-cost)", "differs"),
        (1, "minimize (* (total-cost) (total-cost))", "differs"),
    ],
)
def test_with_no_metric_a_plan_costs_its_steps(price, metric, verdict):
    plain = counter("", goal="(moved)")
    priced = counter(f"(increase (total-cost) {price})", goal="(moved)", more=f"(:metric {metric})")
    result = compare(plain, priced)
    assert (result.verdict, result.kind) == (verdict, "cost" if verdict == "differs" else None)


def test_a_metric_that_is_not_a_sum_is_not_proved_by_listing_states():
    def priced(expression):
        metric = f"(:metric minimize {expression})"
        return counter("(increase (total-cost) 1)", goal="(moved)", more=metric)

    # They agree on the only plan that a listing of their two states tries, which has one step.
    result = compare(
        priced("(* (total-cost) (total-cost))"),
        priced("(* (total-cost) (total-cost) (total-cost))"),
    )
    assert result.steps == ("(up)", "(up)")


def test_a_preference_counts_towards_the_cost():
    def wishing(wish):
        metric = "(:metric minimize (* 3 (is-violated wish)))"
        return counter("", goal=f"(preference wish {wish})", more=metric)

    assert compare(wishing("(moved)"), wishing("(and (moved) (= (n) 0))"))
    assert compare(wishing("(moved)"), wishing("(and (moved) (= (n) 1))")).kind == "cost"


def test_numbers_that_outgrow_the_limits_do_not_stop_the_proof():
    step = "(assign (n) (+ 2 (* (n) (n))))"
    assert compare(counter(step), counter(step, goal="(< 5 (n))")).reason == INDUCTION


def test_a_cost_may_be_paid_at_another_step():
    def priced(first, second):
        domain = f"""(:predicates (open) (shut)) (:functions (total-cost))
            (:action open :precondition (shut)
              :effect (and (open) (not (shut)) (increase (total-cost) {first})))
            (:action shut :precondition (open)
              :effect (and (shut) (not (open)) (increase (total-cost) {second})))"""
        return task(domain, "(:init (shut)) (:goal (shut)) (:metric minimize (total-cost))")

    assert compare(priced(1, 3), priced(4, 0))
    assert compare(priced(1, 3), priced(4, 1)).steps == ("(open)", "(shut)")


def test_a_dearer_step_that_no_good_plan_takes_is_found():
    def priced(price):
        domain = BLOCKS.replace("(:action pick-up", "(:functions (total-cost)) (:action pick-up")
        domain = domain.replace(
            ":effect (and (holding ?upper)",
            f":effect (and (increase (total-cost) {price}) (holding ?upper)",
        )
        return tower(8, ")) (:metric minimize (+ 0 (total-cost)", domain)

    result = compare(priced(1), priced(2))
    assert (result.kind, len(result.steps)) == ("cost", 18)


def test_names_match_whatever_their_hyphens_unless_those_tell_them_apart():
    def visits(action, *places):
        domain = f"(:predicates (at ?x)) (:action {action} :parameters (?x) :effect (at ?x))"
        return task(domain, f"(:objects {' '.join(places)}) (:init) (:goal (at {places[0]}))")

    reference = visits("go-to", "p-1-11", "p-11-1")
    assert compare(reference, visits("GoTo", "p_1_11", "p_11_1"))
    assert compare(reference, visits("go_to", "p_11_1", "p_1_11")).kind == "goal"
    assert compare(reference, visits("go-to", "p-1-11", "p-11-1", "q")).steps == ("(go-to q)",)
    assert compare(reference, visits("walk", "p-1-11", "p-11-1")).kind == "forbids"
    assert compare(visits("go", "p-1-11"), visits("go", "p1_11"))
    assert compare(visits("go", "p-1-11"), visits("go", "p-11-1")).kind == "forbids"


def test_an_action_with_too_many_steps_to_list_is_still_found_out():
    loose = "(:action rest :parameters (?a ?b ?c ?d ?e ?f ?g) :effect (handempty))"
    reference, other = tower(8), tower(8, domain=f"{BLOCKS.rstrip()[:-1]} {loose})")
    assert (compare(reference, other).kind, compare(other, reference).kind) == ("allows", "forbids")


def test_any_names_finds_the_matching_of_a_task_that_is_written_otherwise():
    reference, other = tower(4), shuffled(Random(0), tower(4, "(clear b0)"))
    result = compare(reference, other, any_names=True)
    [top] = [part.terms[0] for part in other.problem.goal.parts if len(part.terms) == 1]
    assert (result.verdict, result.matching.objects["b0"]) == ("same", top)
    assert compare(reference, other).verdict == "differs"


def test_where_no_matching_works_the_witness_shows_the_slip_and_not_the_names():
    slipped = BLOCKS.replace("(not (clear ?block)) ", "")
    result = compare(tower(3), shuffled(Random(1), tower(3, domain=slipped)), any_names=True)
    block = result.steps[0].split()[1][:-1]
    assert result.steps == (f"(pick-up {block})", f"(stack {block} {block})")


def test_trajectory_constraints_are_refused_by_name():
    constrained = counter(more="(:constraints (sometime (moved)))")
    with pytest.raises(InputError, match="the other task has trajectory constraints"):
        compare(counter(), constrained)


def wide(effect):
    names = " ".join(f"o{n}" for n in range(40))
    action = f"(:action go :parameters (?a ?b ?c ?d ?e ?f ?g) :effect (and (p ?a ?g) {effect}))"
    return domain_text(f"(:predicates (p ?x ?y) (q)) {action}"), problem_text(
        f"(:objects {names}) (:init) (:goal (p o1 o2))"
    )


def test_a_renaming_is_proved_though_it_is_far_too_large_to_ground():
    reference = parse(*wide(""))
    assert compare(reference, rename(reference, "random").task, any_names=True)


def test_a_task_that_is_far_too_large_ends_as_unknown_under_a_cap_on_memory():
    pytest.importorskip("resource")
    program = f"""
import resource, soundplan
tasks = soundplan.parse(*{wide("")!r}), soundplan.parse(*{wide("(q)")!r})
compare = soundplan.compare
resource.setrlimit(resource.RLIMIT_AS, (100 * 2**20, 100 * 2**20))
print(compare(*tasks, seconds=2).verdict)"""
    done = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, timeout=60
    )
    assert done.stdout == "unknown\n", done.stderr


def test_threads_can_share_a_reference():
    reference, goals = tower(5), ["(clear b0)", "(clear b1)"] * 3
    with ThreadPoolExecutor(6) as pool:
        results = pool.map(lambda more: compare(reference, tower(5, more)).verdict, goals)
    assert [*results] == ["same", "differs"] * 3


def test_a_sample_of_the_corpus_is_decided_rightly():
    folder = corpus("task-pairs")
    for case in [case for case in records(folder / "cases.jsonl") if case["expect"]][::17]:
        reference = load(folder / case["reference_domain"], folder / case["reference_problem"])
        result = compare(reference, parse(case["domain_text"], case["problem_text"]))
        assert result.verdict == case["expect"], case["id"]
        if case.get("shortest"):
            assert len(result.steps) == len(case["steps"]), case["id"]
