from fractions import Fraction
from functools import cache
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import soundplan
from soundplan import InputError, validate
from soundplan.domains import builtin_task
from soundplan.execution import Graph, Schedule, graphviz, schedule, timeline
from soundplan.pddl import limits, read_plan
from soundplan.verifier import applicable_steps, initial_state, successor
from tests.corpus import corpus, records
from tests.random_tasks import STRIPS, task_texts
from tests.tasks import SUSSMAN_PLAN, ipc_cases, small


def random_order(graph, rng):
    """Every topological order can come up, and so can those far from the plan's own."""
    waits = {number: len(graph.parents[number]) for number in graph.numbers}
    ready, order = [number for number, count in waits.items() if not count], []
    eagerness = rng.random()
    while ready:
        number = max(ready) if rng.random() < eagerness else rng.choice(ready)
        ready.remove(number)
        order.append(graph.steps[number - 1])
        for child in graph.children[number]:
            waits[child] -= 1
            ready += [child] * (not waits[child])
    return order


def assert_any_order_works(task, plan, orders=5):
    graph, rng, value = schedule(task, plan).graph, Random(0), validate(task, plan).value
    for _ in range(orders):
        verdict = validate(task, random_order(graph, rng))
        assert (verdict.flaws, verdict.value) == ((), value)
    return graph


def all_at_once(graph):
    """The verifier accepts equal times only for steps that do not interfere."""
    layers = enumerate(graph.layers, 1)
    return [f"{time}: {graph.steps[number - 1]}" for time, layer in layers for number in layer]


def edges(domain, plan, problem="(:init) (:goal (and))"):
    return list(schedule(small(domain, problem), plan.split(",")).graph.edges)


def test_every_order_of_each_valid_planbench_logistics_plan_is_valid():
    load = cache(lambda *paths: soundplan.load(*(corpus("planbench", path) for path in paths)))
    valid = []
    for file in sorted(corpus("planbench").glob("*/logistics--*.jsonl")):
        for record in records(file):
            if record.get("valid"):  # one of them ends its lines with Markdown's backslash
                plan = record["plan"].replace("\\", "")
                valid.append((load(record["domain"], record["problem"]), plan))
            for response in record.get("responses", ()):
                task = load(record["domain"], record["problem"])
                if validate(task, plan := soundplan.read_answer(task, response).steps):
                    valid.append((task, plan))
    overlapping = 0
    for task, plan in valid:
        graph = assert_any_order_works(task, plan)
        assert validate(task, all_at_once(graph))
        overlapping += graph.critical_path < graph.work
    assert overlapping > len(valid) / 3 > 50


@pytest.mark.parametrize("level", ["strips", "costs", "adl", "derived", "numeric", "constraints"])
def test_every_order_of_each_valid_competition_plan_is_valid_at_the_same_value(level):
    cases = [(task, c["plan"]) for c, task in ipc_cases() if c["valid"] and c["level"] == level]
    cases = [(task, plan) for task, plan in cases if not task.temporal and validate(task, plan)]
    graphs = [assert_any_order_works(task, plan, 3) for task, plan in cases]
    assert graphs
    if level not in ("derived", "constraints"):
        assert any(graph.critical_path < graph.work for graph in graphs)


@settings(max_examples=30)
@given(st.one_of(task_texts(STRIPS), task_texts()), st.randoms(use_true_random=True))
def test_every_order_of_a_random_walk_ends_in_the_same_state(texts, rng):
    domain, problem = texts
    task = soundplan.parse(domain, problem[: problem.index("(:goal")] + "(:goal (and)))")
    state, plan = initial_state(task), []
    while len(plan) < 12 and (steps := applicable_steps(task, state)):
        plan.append(rng.choice(steps))
        state = successor(task, state, plan[-1])
    graph = schedule(task, plan).graph
    for _ in range(5):
        assert validate(task, random_order(graph, rng), states=True).states[-1].state == state
    assert validate(task, all_at_once(graph))


def test_nothing_overlaps_with_one_hand_and_no_edge_is_needless():
    graph = schedule(builtin_task("blocksworld", "sussman"), SUSSMAN_PLAN).graph
    assert graph.edges == ((1, 2), (2, 3), (3, 4), (4, 5), (5, 6))


SWITCH = """(:predicates (p) (q)) (:action on :effect (p)) (:action off :effect (not (p)))
    (:action use :precondition (p) :effect (q))
    (:action shun :precondition (not (p)) :effect (q))"""


def test_a_threat_stays_outside_the_causal_link_on_either_side():
    assert edges(SWITCH, "off,on,use,use,off") == [(1, 2), (2, 3), (2, 4), (3, 5), (4, 5)]
    assert edges(SWITCH, "shun,on") == [(1, 2)]


COUNTER = """(:predicates (n)) (:functions (n) (total-cost))
    (:action pay :effect (increase (total-cost) 2)) (:action up :effect (increase (n) 1))
    (:action zero :effect (assign (n) 0)) (:action test :precondition (> (n) 0) :effect (and))
    (:action flag :effect (n))"""
AT_ZERO = "(:init (= (n) 0)) (:goal (and)) (:metric minimize (total-cost))"


@pytest.mark.parametrize(
    ("plan", "expected"),
    [
        ("pay,pay,pay", []),
        ("up,up,test,up", [(1, 3), (2, 3), (3, 4)]),
        ("zero,zero,up", [(1, 2), (2, 3)]),
        ("zero,flag", []),
    ],
)
def test_increases_commute_with_each_other_and_with_nothing_else(plan, expected):
    assert edges(COUNTER, plan, AT_ZERO) == expected


def test_an_effect_that_did_not_fire_still_keeps_its_condition_false():
    domain = SWITCH + "(:action maybe :effect (when (p) (not (q))))"
    assert edges(domain, "maybe,on") == [(1, 2)]


def test_a_derived_fact_waits_for_what_it_is_derived_from():
    domain = """(:predicates (p) (d) (r)) (:derived (d) (p)) (:action on :effect (p))
        (:action other :effect (r)) (:action use :precondition (d) :effect (and))"""
    assert edges(domain, "on,other,use") == [(1, 3)]


def test_a_constraint_keeps_the_order():
    domain = "(:predicates (p) (q)) (:action a :effect (p)) (:action b :effect (q))"
    problem = "(:init) (:goal (and)) (:constraints (sometime-before (q) (p)))"
    assert (edges(domain, "a,b"), edges(domain, "a,b", problem)) == ([], [(1, 2)])


@pytest.mark.parametrize(
    "action",
    [
        ":vars (?x) :precondition (r ?x) :effect (not (r ?x))",
        ":precondition (or (r o0) (exists (?x ?y ?z) (s ?x ?y ?z))) :effect (and)",
    ],
)
def test_a_step_whose_reads_cannot_be_listed_overlaps_with_nothing(action):
    domain = "(:constants o0) (:predicates (p) (r ?x) (s ?x ?y ?z)) (:action on :effect (p))"
    domain += f"(:action hard {action})"
    objects = " ".join(f"o{n}" for n in range(1, 40))
    problem = f"(:objects {objects}) (:init (r o0)) (:goal (and))"
    assert limits.QUANTIFIER_WORK > 10 * 40**3
    assert edges(domain, "on,on,hard,on", problem) == [(1, 3), (2, 3), (3, 4)]


def test_two_wide_groups_get_a_linear_number_of_edges_and_still_follow_each_other():
    graph = schedule(small(COUNTER, AT_ZERO), ["up"] * 400 + ["test"] * 400).graph
    assert len(graph.edges) < 20 * 800
    assert graph.layers[0] == tuple(range(1, 401))
    assert all(len(graph.parents[n]) == 400 or graph.parents[n] == [401] for n in range(401, 801))


def test_greedy_makespan_is_within_grahams_bounds():
    rng = Random(0)
    for _ in range(300):
        size, density, workers = rng.randint(1, 30), rng.random() / 3, rng.randint(1, 6)
        pairs = [(i, j) for j in range(1, size + 1) for i in range(1, j) if rng.random() < density]
        durations = [rng.randint(0, 9) for _ in range(size)]
        finish = {}
        for j, duration in enumerate(durations, 1):
            finish[j] = duration + max((finish[i] for i, k in pairs if k == j), default=0)
        path, share = max(finish.values()), Fraction(sum(durations), workers)
        found = Schedule(Graph(range(size), pairs, durations), workers)
        assert (found.graph.work, found.graph.critical_path) == (sum(durations), path)
        assert max(path, share) <= found.makespan <= share + path
        slots = found.slots
        assert all(slots[i - 1].end <= slots[j - 1].start for i, j in pairs)
        assert all(sum(s.start <= t.start < s.end for s in slots) <= workers for t in slots)


def test_a_free_worker_goes_to_the_critical_path():
    # In the order given, the chain c, d, e would start late and end at 4.
    assert Schedule(Graph("abcde", [(3, 4), (4, 5)]), workers=2).makespan == 3


def test_durations_are_exact_and_a_step_number_overrides_its_action():
    found = schedule(small(SWITCH), ["on", "use", "use"], durations={"ON": 0.1, "use": 5, 3: 0.2})
    assert [found.to_json()[key] for key in ("work", "critical_path")] == [5.3, 5.1]


@pytest.mark.parametrize(
    ("plan", "options", "message"),
    [
        ("(use)", {}, r"not valid: step 1, \(use\): needs \(p\)"),
        ("1: (use)\n0: (on)", {}, "equal or falling times"),
        ("(on)", {"durations": {"uze": 1}}, "did you mean 'use'"),
        ("(on)", {"durations": {2: 1}}, "the plan has 1 step"),
        ("(on)", {"durations": {"on": float("nan")}}, "0 or more"),
        ("(on)", {"workers": 0}, "1 or more"),
    ],
)
def test_what_cannot_be_scheduled_is_refused(plan, options, message):
    with pytest.raises(InputError, match=message):
        schedule(small(SWITCH), plan, **options)


def test_numbered_lines_are_a_sequential_plan():
    assert schedule(small(SWITCH), "0: (on)\n1: (use)").graph.steps == read_plan("(on)\n(use)")


@pytest.mark.parametrize(
    ("pairs", "message"), [([(1, 2), (2, 1)], "wait for each other"), ([(0, 1)], "count from 1")]
)
def test_a_graph_refuses_a_cycle_or_a_missing_step(pairs, message):
    with pytest.raises(InputError, match=message):
        Graph("ab", pairs)


def test_the_timeline_has_a_bar_for_each_step():
    assert timeline(Schedule(Graph("abc", [(1, 3)], [2, 1, 1]))).split("\n") == [
        "step  worker  start  end       action",
        "   1       1      0    2  ##   a",
        "   2       2      0    1  =    b",
        "   3       1      2    3    #  c ; after 1",
        "work 4, critical path 3 (#), makespan 3 on 2 workers",
    ]
    assert timeline(Schedule(Graph([]))).endswith("makespan 0 on 1 worker")


def test_a_label_stays_text_in_graphviz():
    assert r'1 [label="1: a\"]; x\\N &amp;lt;"' in graphviz(Graph(['a"];\nx\\N &lt;']))
