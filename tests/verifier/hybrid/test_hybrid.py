"""PDDL+ (Fox and Long 2006): processes, events, continuous effects and timed initial fluents."""

import json
import pickle
from fractions import Fraction

import pytest
from click.testing import CliRunner

import soundplan
from soundplan import InputError, validate
from soundplan.commands.validate import command
from soundplan.pddl.writer import write_domain, write_problem
from soundplan.planner import find_plan
from soundplan.semantics.flaws import Rounded
from soundplan.verifier import initial_state, state_space
from soundplan.verifier.validation import failing_state
from tests.corpus import corpus, records
from tests.tasks import small


def process(name, condition, **rates):
    effects = " ".join(f"(increase ({fluent}) (* #t {rate}))" for fluent, rate in rates.items())
    return f"(:process {name} :precondition {condition} :effect (and {effects}))"


def event(name, condition, effect):
    return f"(:event {name} :precondition {condition} :effect {effect})"


def guard(invariant):
    """A step of any length that needs `invariant`."""
    condition = f"(over all {invariant})"
    return f"(:durative-action guard :duration (>= ?duration 0) :condition {condition} :effect ())"


def plant(*parts, goal="(and)", metric="(x)", more="", timed="", **values):
    """A task with the fluents x, y, z and n, which start at 0 unless `values` says otherwise."""
    values = dict.fromkeys("xyzn", 0) | values
    init = " ".join(f"(= ({name}) {value})" for name, value in values.items() if value is not None)
    return small(
        "(:predicates (p) (q)) (:functions (x) (y) (z) (n)) (:action idle :effect ())"
        f"(:action set :effect (p)) (:action use :precondition (p) :effect ()) {' '.join(parts)}",
        f"(:init {init} {timed}) (:goal {goal}) {more} (:metric minimize {metric})",
    )


def first(task, plan):
    flaw = validate(task, plan).flaws[0]
    return flaw.kind, flaw.step, flaw.time


RISE = process("rise", "()", x=1)
FALL = process("fall", "()", x="(y)", y=-2)


def test_the_judged_plans_get_their_verdict_step_and_value():
    folder, wrong = corpus("pddl-plus"), []
    for case in records(folder / "cases.jsonl"):
        task = soundplan.load(folder / case["domain"], folder / case["problem"])
        verdict = validate(task, case["plan"])
        if verdict.valid != case["valid"]:
            wrong.append(case["id"])
        elif case["step"]:
            assert verdict.flaws[0].step == case["step"], case["id"]
        elif case["value"] is not None:
            assert verdict.value == pytest.approx(case["value"], abs=1e-6), case["id"]
    # VAL alone judged this one. It misses the event at 0.001 that the step at 0.002 needs, and
    # passes the same plan when that is delayed by 1.
    assert wrong == ["val-alarm/1-1"]


@pytest.mark.parametrize(
    ("invariant", "flaw_time"),
    [
        ("(<= (x) 9)", None),
        ("(< (x) 9)", 3),
        ("(<= (x) 8)", 2),
        ("(> (x) 0)", None),
        ("(not (= (x) 5))", 1),
        ("(or (<= (x) 5) (>= (x) 8))", 1),
        ("(or (<= (x) 8) (< (* (y) (y)) 4))", None),
        (f"(<= (x) 8.{'9' * 24})", pytest.approx(3)),
        ("(< (/ 1 (- 10 (x))) 1)", 3),
        ("(>= (/ (* (y) (y)) (* (y) (y))) 0)", 3),
    ],
)
def test_an_invariant_is_judged_at_every_time_between_its_ends(invariant, flaw_time):
    task = plant(FALL, guard(invariant), y=6)  # x = 6t - t², which is 9 at its peak
    flaws = validate(task, "0: (guard) [6]").flaws
    assert [(f.kind, f.time) for f in flaws] == [("invariant", flaw_time)][flaw_time is None :]


def test_a_flaw_gives_the_time_the_values_and_what_moved_them():
    [flaw] = validate(plant(FALL, guard("(<= (x) 8)"), y=6), "0: (guard) [6]").flaws
    assert flaw.message == (
        "step 1, (guard), at time 2: its invariant fails from then on; at time 3 it needs "
        "(<= (x) 8), but (x) is 9, after the process (fall)"
    )
    assert flaw.to_json()["time"] == 2
    task = plant(RISE, event("trip", "(and (> (x) 2) (not (q)))", "(q)"), goal="(not (q))")
    assert "which the event (trip) at time 2 made false" in str(
        validate(task, "3: (idle)").flaws[0]
    )


def test_an_invariant_holds_at_the_very_instant_of_a_rescue():
    refill = "(:action refill :effect (assign (x) 0))"
    task = plant(RISE, refill, guard("(< (x) 2)"))
    assert validate(task, "0: (guard) [3]\n1.99: (refill)")
    assert first(task, "0: (guard) [3]\n2: (refill)") == ("invariant", 1, 2)


@pytest.mark.parametrize("condition", ["(= (x) 9)", "(>= (x) 9)", "(= (* (x) (x)) 2)"])
def test_an_event_fires_at_a_mere_touch_or_equality(condition):
    task = plant(FALL, event("hit", f"(and {condition} (not (p)))", "(p)"), y=6)
    assert validate(task, "6: (use)")


def test_a_step_sees_the_events_of_its_instant_but_not_those_just_after():
    for operator, valid in ((">=", True), (">", False)):
        task = plant(RISE, event("hit", f"(and ({operator} (x) 2) (not (p)))", "(p)"))
        assert validate(task, "2: (use)").valid == valid
        assert validate(task, "2.000001: (use)")
        assert not validate(task, "1.999999: (use)")


def test_what_is_rational_stays_exact_across_an_irrational_instant():
    mark = event("mark", "(and (>= (x) 2) (not (q)))", "(q)")  # at the root of 2
    land = event("land", "(and (q) (>= (x) 9) (not (p)))", "(p)")
    task = plant(process("go", "()", x="(y)", y=2, z=1), mark, land, goal="(= (z) 3)")
    verdict = validate(task, "3: (use)", states=True)
    assert (verdict.value, type(verdict.value)) == (9, int)
    times = [cause.time for s in verdict.states for cause in s.causes if cause.moment == "event"]
    assert times == [pytest.approx(2**0.5, abs=1e-14), 3]
    assert isinstance(times[0], Rounded)
    assert pickle.loads(pickle.dumps(verdict)) == verdict


def test_two_conditions_may_share_an_irrational_root():
    events = [event(a, f"(and (>= {c} 2) (not ({a})))", f"({a})") for a, c in [("p", "(x)")]]
    events.append(event("q", "(and (>= (* (y) (y)) 8) (not (q)))", "(q)"))
    assert validate(plant(process("go", "()", x="(y)", y=2), *events, goal="(q)"), "2: (use)")


def test_a_fluent_that_an_event_stopped_has_the_value_that_stopped_it():
    grow = process("grow", "(not (p))", x="(x)")
    task = plant(grow, event("stop", "(and (>= (x) 5) (not (p)))", "(p)"), x=1, metric="(* 2 (x))")
    assert type(value := validate(task, "9: (use)").value) is int
    assert value == 10


@pytest.mark.parametrize("condition", ["(> (x) 0)", "(>= (x) 0)"])
def test_a_process_stops_at_the_edge_of_its_condition(condition):
    task = plant(process("drain", condition, x=-2, n=1), x=5, goal="(= (x) 0)", metric="(n)")
    assert validate(task, "9: (idle)").value == Fraction(5, 2)


def test_quantified_and_conditional_flows_add_up():
    task = small(
        """(:constants a b c) (:predicates (open ?p)) (:functions (x) (rate ?p))
        (:action idle :effect ())
        (:process leak :parameters (?p) :precondition (open ?p)
          :effect (forall (?p) (when (< (x) (rate ?p)) (increase (x) #t))))
        (:durative-action pour :parameters (?p) :duration (= ?duration 2)
          :effect (when (at start (open ?p)) (increase (x) (* #t ?duration))))""",
        """(:init (open a) (= (x) 0) (= (rate a) 3) (= (rate b) 5) (= (rate c) 9)) (:goal (and))
        (:metric minimize (x))""",
    )
    assert [validate(task, f"{time}: (idle)").value for time in (1, 2, 3, 9)] == [3, 5, 6, 9]
    assert validate(task, "10: (pour a) [2]\n10: (pour b) [2]").value == 13


def test_an_event_may_rest_on_a_derived_fact_that_time_changes():
    task = plant(RISE, "(:derived (q) (> (x) 4))", event("hit", "(and (q) (not (p)))", "(p)"))
    assert [validate(task, f"{time}: (use)").valid for time in (4, 4.1)] == [False, True]


@pytest.mark.parametrize(
    ("constraint", "holds"),
    [
        ("(always (<= (x) 9))", True),
        ("(always (< (x) 9))", False),
        ("(sometime (= (x) 9))", True),
        ("(sometime (> (x) 9))", False),
        ("(within 2 (>= (x) 8))", True),
        ("(within 2 (> (x) 8))", False),
        ("(at-most-once (> (x) 8))", True),
        ("(at-most-once (< (x) 8))", False),
        ("(hold-during 2 4 (>= (x) 8))", True),
        ("(hold-during 1.9 4 (>= (x) 8))", False),
        ("(hold-during 2 4.1 (>= (x) 8))", False),
        ("(hold-after 4 (<= (x) 8))", True),
        ("(hold-after 3.9 (<= (x) 8))", False),
        ("(always-within 3 (>= (x) 8) (<= (y) -4))", True),
        ("(always-within 2.9 (>= (x) 8) (<= (y) -4))", False),
        ("(hold-after 6 (p))", True),
    ],
)
def test_constraints_see_the_states_between_happenings(constraint, holds):
    task = plant(FALL, y=6, more=f"(:constraints {constraint})")
    assert [f.kind for f in validate(task, "6: (set)").flaws] == ["constraint"] * (not holds)


def test_a_timed_fluent_changes_a_rate_and_clashes_with_its_reader():
    read = "(:action read :precondition (> (y) 0) :effect ())"
    task = plant(process("rise", "()", x="(y)"), read, y=1, timed="(at 2 (= (y) 10))")
    assert validate(task, "3: (read)").value == 12
    assert first(task, "2: (read)")[:2] == ("mutex", 1)


def test_time_runs_on_to_the_end_of_a_wait():
    task = plant(RISE, goal="(>= (x) 5)", metric="(total-time)")
    assert not validate(task, "1: (idle)")
    assert validate(task, "1: (idle)\n5: @PlanEND").value == 5


@pytest.mark.parametrize(
    ("part", "words"),
    [
        (
            process("rise", "()", x="(z)"),
            "the process (rise) cannot increase (x): (z) has no value",
        ),
        (process("rise", "()", z=1), "cannot increase (z), which has no value"),
        (event("hit", "(not (q))", "(and (q) (increase (z) 1))"), "the event (hit) cannot"),
    ],
)
def test_change_that_has_no_meaning_is_a_flaw(part, words):
    [flaw] = validate(plant(part, z=None), "1: (idle)", all_flaws=True).flaws
    assert flaw.kind == "effect"
    assert words in flaw.message


BOUNCE = event("bounce", "(and (<= (x) 0) (< (y) 0))", "(assign (y) (* -0.5 (y)))")
LOG_2 = "0.6931471805599453094172321214581765680755"


@pytest.mark.parametrize(
    ("parts", "time", "words"),
    [
        ([event("on", "(not (p))", "(p)"), event("off", "(p)", "(not (p))")], 1, "fire again"),
        ([event("count", "()", "(increase (n) 1)")], 1, r"\(count\) would fire again"),
        (
            [event(a, "(not (p))", "(p)") for a in "ab"],
            1,
            r"\(b\) and \(a\) fire together and clash",
        ),
        ([FALL, BOUNCE], 9, r"at time about 3: events such as \(bounce\) come ever faster"),
        ([RISE, event("wrap", "(>= (x) 2)", "(assign (x) 0)")], 10**9, "pace limit"),
        (
            [process("up", "(< (x) 2)", x=1), process("down", "(>= (x) 2)", x=-1)],
            3,
            "start and stop",
        ),
        ([RISE, process("down", "(>= (x) 2)", x=-3)], 3, r"\(down\) would start and stop"),
        ([process("blow", "()", x="(* (x) (x))")], 2, "the fluents change ever faster"),
        ([process("grow", "()", x="(x)"), guard("(< (x) 2)")], LOG_2, "too close to call"),
    ],
)
def test_what_cannot_be_judged_is_refused_with_its_reason(parts, time, words):
    plan = f"0: (guard) [{time}]" if time == LOG_2 else f"{time}: (idle)"
    with pytest.raises(InputError, match=words):
        validate(plant(*parts, x=1), plan)


def test_a_close_call_that_can_be_decided_is():
    task = plant(process("grow", "()", x="(x)"), guard("(< (x) 2)"), x=1)
    assert validate(task, "0: (guard) [0.6931471805599453]")
    assert not validate(task, "0: (guard) [0.6931471805599454]")


def test_a_decay_never_passes_for_having_reached_its_limit():
    task = plant(process("cool", "()", x="(- 20 (x))"), x=95, goal="(<= (x) 20)")
    assert not validate(task, "30: (idle)")
    assert not validate(task, "200: (idle)")


def test_the_states_show_events_and_the_change_between_happenings(tmp_path):
    task = plant(RISE, event("hit", "(and (>= (x) 2) (not (p)))", "(and (p) (assign (x) 0))"))
    texts = {"d": write_domain(task.domain), "p": write_problem(task.problem), "plan": "3: (use)"}
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    arguments = [*(str(tmp_path / name) for name in texts), "--states"]
    shown = CliRunner().invoke(command, arguments).stdout
    assert "after the process (rise) at time 2:\n  (x) = 2\n" in shown
    assert "after the event (hit) at time 2:\n  + (p)\n  (x) = 0\n" in shown
    states = json.loads(CliRunner().invoke(command, [*arguments, "--json"]).stdout)["states"]
    assert [(s["time"], s.get("events"), s["after"], s["values"]["(x)"]) for s in states] == [
        (None, None, [], 0),
        (2, None, [], 2),
        (2, ["(hit)"], [], 0),
        (3, None, [], 1),
        (3, None, [1], 1),
    ]
    course = validate(task, "3: (use)", states=True).states.course(("x",))
    assert course == [(0, 0), (1, 1), (2, 2), (2, 2), (2, 0), (2.5, 0.5), (3, 1), (3, 1)]


def test_the_failing_state_has_plain_numbers():
    state = failing_state(plant(process("grow", "()", x="(x)"), x=1), "1: (use)")
    assert dict(state.values)["x",] == Fraction("2.71828182845905")


@pytest.mark.parametrize("part", [RISE, event("hit", "(p)", "(not (p))")])
def test_what_knows_nothing_of_time_refuses_the_task(part):
    task, word = plant(part), "processes" if part is RISE else "events"
    for use in (initial_state, state_space, find_plan):
        with pytest.raises(InputError, match=word):
            use(task)
