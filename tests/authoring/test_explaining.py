from collections import Counter
from pathlib import Path
from random import Random

import pytest

from soundplan import InputError, load, parse
from soundplan.authoring import explain
from soundplan.authoring.explaining.invariants import prove
from soundplan.domains import builtin_task
from soundplan.planner.resources import Resources
from soundplan.prose import Phrasing
from tests.commands.test_plan import run
from tests.random_tasks import CLASSICAL, random_task
from tests.tasks import domain_text, problem_text
from tests.verifier.reference import Interpreter

EXAMPLES = Path(__file__).parents[2] / "examples"
DOMAIN, PROBLEM = [
    (EXAMPLES / "van" / f"{name}.pddl").read_text() for name in ("domain", "problem")
]
ONE_BOX = "- exactly one of these is true:\n  - [one box] is loaded\n  - van is empty"


def juggling(rng):
    """Actions that trade one fact for another, with the flaws that a guessed group overlooks."""
    atoms = [f"(on {x} {y})" for x in ("?a", "?b") for y in ("?a", "?b", "?c")]
    atoms += ["(held ?a)", "(held ?b)", "(free)"]

    def trade():
        old, new = rng.sample(atoms, 2)
        return old, f"(not {old}) {new}"

    actions = []
    for name in "pq":
        needs, effects = zip(*(trade() for _ in range(rng.randint(1, 2))), strict=True)
        old, effect = trade()
        more = rng.choice(["", "", f"(when {old} (and {effect}))", f"(not {old})"])
        body = f":precondition (and {' '.join(needs)}) :effect (and {' '.join(effects)} {more})"
        actions.append(f"(:action {name} :parameters (?a ?b ?c) {body})")
    start = rng.sample(
        ["(on x y)", "(on y y)", "(on y x)", "(held x)", "(free)"], rng.randint(1, 3)
    )
    return parse(
        domain_text(f"(:predicates (on ?x ?y) (held ?x) (free)) {' '.join(actions)}"),
        problem_text(f"(:objects x y) (:init {' '.join(start)}) (:goal (and (on x x) (free)))"),
    )


def broken_claims(task, seen):
    """What is proved, against the first states that the plain interpreter reaches."""
    proved, plain = prove(task, Resources()), Interpreter(task)
    seen.update(
        "exact" if one.exact else "at most" for one in proved.exclusions if len(one.facts) > 1
    )
    fixed, states = task.domain.static | task.domain.derived, [plain.start]
    for _, state in zip(range(30), states, strict=False):
        for one in proved.exclusions:
            if not one.exact <= len(one.facts & state.facts) <= 1:
                yield one
        yield from {fact for fact in state.facts if fact[0] not in fixed} - proved.possible
        yield from set(proved.permanent) - state.facts
        if proved.goal_is_out_of_reach and plain.is_goal(state):
            yield "the goal"
        for step, after in plain.successors(state).items():
            if (step.name, len(step.arguments)) not in proved.taken:
                yield step
            if after not in states:
                states.append(after)


def test_what_is_proved_holds_in_the_states_that_are_reached():
    seen = Counter()
    for seed in range(60):
        task = (
            juggling(Random(seed)) if seed % 10 else random_task(Random(seed), CLASSICAL | {"adl"})
        )
        assert [*broken_claims(task, seen)] == [], seed
    assert min(seen["exact"], seen["at most"]) >= 5


def test_a_slip_takes_its_invariant_away():
    assert ONE_BOX in explain(parse(DOMAIN, PROBLEM))
    text = explain(parse(DOMAIN.replace(" (not (van-is-empty))", ""), PROBLEM))
    assert "[one box] is loaded" not in text
    assert "No step makes these facts false, once they are true:\n- van is empty" in text


def test_what_can_never_happen_is_listed():
    text = explain(parse(DOMAIN, PROBLEM.replace("(van-is-empty)", "")))
    never = text.partition("these can never happen:\n")[2].partition("\n\n")[0].splitlines()
    assert never == [
        "- the goal is reached (so the problem has no plan)",
        "- the action load is taken",
        "- the action unload is taken",
        "- ?box is loaded",
        "- van is empty",
    ]


def test_a_phrasing_is_used_and_hides_no_rule():
    assert "- the hand holds [one object]" in explain(builtin_task("blocksworld", "sussman"))
    text = explain(parse(DOMAIN, PROBLEM), phrasing=Phrasing(predicates={"leads-to": ""}))
    assert "  - ?from leads to ?to" in text


def test_a_preposition_is_given_no_guessed_subject():
    assert '- now "on" is true of ?box' in explain(parse(DOMAIN.replace("loaded", "on"), PROBLEM))


def test_nested_conditions_are_indented():
    action = """(:action go :parameters (?x) :precondition (or (lit) (and (seen ?x) (not (lit))))
      :effect (forall (?y) (when (and (seen ?y) (lit)) (not (seen ?y)))))"""
    domain = domain_text(f"(:predicates (lit) (seen ?x)) {action}")
    text = explain(parse(domain, problem_text("(:init) (:goal (lit))")))
    assert (
        """
  - at least one of these:
    - lit
    - all of these:
      - ?x is seen
      - it is false that lit
  Its effects:
  - for every ?y:
    - if beforehand:
      - ?y is seen
      - lit
      then:
      - no longer true: ?y is seen
"""
        in text
    )


def test_what_was_not_proved_is_not_claimed():
    kiln = load(EXAMPLES / "kiln" / "domain.pddl", EXAMPLES / "kiln" / "problem.pddl")
    assert explain(kiln).endswith("not worked out: the task has durative actions.")
    assert explain(parse(DOMAIN, PROBLEM), seconds=0).endswith("reached the time limit of 0 s.")
    with pytest.raises(InputError, match="'owner' is an object"):
        explain(parse(domain_text("(:functions (owner) - object)"), problem_text("(:goal (and))")))


def test_the_command_takes_a_domain_alone_or_with_its_problem(tmp_path):
    (both := tmp_path / "both.pddl").write_text(DOMAIN + PROBLEM)
    assert ONE_BOX in run("explain", both).stdout
    alone = run("explain", EXAMPLES / "van" / "domain.pddl").stdout
    assert "Action unload" in alone
    assert "always hold" not in alone


def explained(domain):
    return explain(parse(domain_text(domain), problem_text("(:init) (:goal (and))")))


def test_a_variable_of_no_kind_does_not_seem_to_have_its_neighbours():
    action = "(:action go :parameters (?x - box ?y) :effect (near ?x ?y))"
    text = explained(f"(:types box) (:predicates (near ?x ?y)) {action}")
    assert "for any box ?x and object ?y" in text


def test_effects_on_numbers_are_said_to_happen_at_once():
    swap = "(:functions (a) (b)) (:action swap :effect (and (assign (a) (b)) (assign (b) (a))))"
    assert "as they were before the step" in explained(swap)
    assert "as they were before the step" not in explain(builtin_task("blocksworld", "sussman"))


def test_the_argument_of_at_is_taken_for_a_place_only_if_something_moves():
    effect = "(and (not (at-robot ?x)) (at-robot ?y) (not (at-home ?p)))"
    action = f"(:action go :parameters (?x ?y ?p) :effect {effect})"
    text = explained(f"(:predicates (at-robot ?x) (at-home ?p)) {action}")
    assert "now the robot is at ?y" in text
    assert 'no longer true: "at home" is true of ?p' in text
