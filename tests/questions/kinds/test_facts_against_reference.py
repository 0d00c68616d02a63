"""Landmarks and unreachable facts beside the plain interpreter's whole state space."""

from collections import Counter
from itertools import islice

from soundplan.pddl.formulas import Atom
from soundplan.questions.kinds.landmark import LandmarkQuestion
from soundplan.questions.kinds.unreachable import UnreachableQuestion
from soundplan.questions.searches import with_goal
from tests.random_tasks import OBJECTS
from tests.tasks import small
from tests.test_against_reference import cases
from tests.verifier.reference import without_cost

ATOMS = [Atom(name, (one,)) for name in "pq" for one in OBJECTS] + [*map(Atom, "rst")]


def is_avoidable(atom, graph, goals):
    """Whether a goal can be reached from the graph's first state without `atom` ever holding."""
    reached = [state for state in islice(graph, 1) if atom.fact not in state.facts]
    for state in reached:
        reached += {after for after in graph[state] if atom.fact not in after.facts} - {*reached}
    return not goals.isdisjoint(reached)


def test_a_fact_is_a_landmark_or_unreachable_just_if_the_whole_state_space_says_so():
    seen = Counter()
    for seed, _, task, plain in cases("rich", 20):
        graph = {
            without_cost(state): {*map(without_cost, successors.values())}
            for state, _, successors in islice(plain.breadth_first(), 41)
        }
        if len(graph) > 40:
            continue
        # A random task's goal names most of its landmarks, so aim for the furthest fact alone.
        facts = [*dict.fromkeys(fact for state in graph for fact in sorted(state.facts))]
        task = with_goal(task, goal := Atom(facts[-1][0], facts[-1][1:]))
        goals = {state for state in graph if goal.fact in state.facts}
        for atom in ATOMS:
            never = all(atom.fact not in state.facts for state in graph)
            assert (UnreachableQuestion.refutation(task, atom) is None) == never, (seed, atom)
            seen["unreachable", never] += 1
            if goal.fact not in plain.start.facts:
                given = atom.fact in plain.start.facts or atom == goal
                needed = not given and not is_avoidable(atom, graph, goals)
                assert (LandmarkQuestion.refutation(task, atom) is None) == needed, (
                    seed,
                    atom,
                )
                seen["landmark", needed] += 1
    assert len(seen) == 4, seen


def test_avoiding_a_fact_does_not_make_an_ambiguous_step_possible():
    task = small(
        "(:predicates (p ?x) (q ?x) (spare ?x) (g))"
        "(:action take :vars (?y) :precondition (p ?y) :effect (and (q ?y) (g)))"
        "(:action drop :parameters (?x)"
        " :precondition (and (p ?x) (spare ?x)) :effect (not (p ?x)))",
        "(:objects a b) (:init (p a) (p b) (spare b)) (:goal (g))",
    )
    assert LandmarkQuestion.refutation(task, Atom("q", ("a",))) is None
