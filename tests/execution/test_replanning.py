from random import Random
from statistics import mean

import pytest

import soundplan
from examples.replanning import TASK, Town
from soundplan import InputError
from soundplan.domains import builtin_task
from soundplan.execution import Interrupted, Policy, SimulatedClock, best_check_interval, pursue
from soundplan.modulo import Baseline
from soundplan.pddl import make_task
from soundplan.verifier import State, initial_state, successor
from soundplan.verifier.states import restart
from tests.tasks import SUSSMAN_PLAN, small

SUSSMAN = builtin_task("blocksworld", "sussman")


class World:
    """Does as the domain says, but for `events`: changes of state after so many steps."""

    def __init__(self, task, events=()):
        self.task, self.state, self.events, self.acted = task, initial_state(task), dict(events), []

    def observe(self):
        return self.state

    def act(self, step):
        self.state = successor(self.task, self.state, step)
        self.acted.append(str(step))
        if event := self.events.get(len(self.acted)):
            self.state = event(self.state)
            self.task = restart(self.task, self.state)


def adding(*fact):
    return lambda state: state._replace(facts=state.facts | {fact})


def removing(*fact):
    return lambda state: state._replace(facts=state.facts - {fact})


def raising(error):
    def fail(*_):
        raise error

    return fail


ERRAND = small(
    """(:predicates (done ?x) (fresh) (rain)) (:action refresh :effect (fresh))
    (:action do :parameters (?x) :precondition (fresh) :effect (done ?x))""",
    f"""(:objects {" ".join(f"x{n}" for n in range(20))}) (:init (fresh))
    (:goal (and (fresh) {" ".join(f"(done x{n})" for n in range(20))}))""",
)


def errand_plan(task):
    facts = set(task.problem.facts)
    rest = [f"(do x{n})" for n in range(20) if ("done", f"x{n}") not in facts]
    return rest if ("fresh",) in facts else ["(refresh)", *rest]


class Perilous(World):
    def __init__(self, rng, clock):
        super().__init__(ERRAND)
        self.rng, self.clock, self.dead = rng, clock, False

    def act(self, step):
        self.clock.sleep(1)
        self.dead |= step.name == "do" and ("fresh",) not in self.state.facts
        assert not self.dead
        super().act(step)
        if step.name == "do" and self.rng.random() < 0.05:
            self.state = removing("fresh")(self.state)


def perilous_runs(policy, count):
    rng, clock = Random(0), SimulatedClock()
    options = {
        "plan": errand_plan(ERRAND),
        "planner": lambda task: errand_plan(task) if rng.random() < 0.9 else None,
    }
    return [
        pursue(ERRAND, Perilous(rng, clock), policy=policy, clock=clock, **options)
        for _ in range(count)
    ]


def test_open_loop_succeeds_36_percent_of_the_time():
    episodes = perilous_runs(Policy.open_loop(), 1000)
    assert mean(map(bool, episodes)) == pytest.approx(0.95**20, abs=0.045)  # 3 standard errors
    assert not any(episode.replans for episode in episodes)


def test_event_triggered_succeeds_90_percent_of_the_time_with_about_one_replan():
    episodes = perilous_runs(Policy.event_triggered(), 600)
    assert mean(map(bool, episodes)) == pytest.approx((1 - 0.05 * 0.1) ** 20, abs=0.03)
    assert mean(len(episode.replans) for episode in episodes) == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize(("fatal", "interval"), [(0, 30), (0.01, 15), (0.1, 3), (0.3, 1)])
def test_the_deadlier_a_stale_step_the_shorter_the_best_interval(fatal, interval):
    assert best_check_interval(30, stale=0.05, fatal=fatal, replan=0.9, check_cost=0.01) == interval


@pytest.mark.parametrize(
    ("policy", "checks", "replans"),
    [
        (Policy.open_loop(), 1, 0),
        (Policy.check_every(6), 4, 0),
        (Policy.receding_horizon(6), 4, 3),
        (Policy.event_triggered(), 20, 0),
    ],
)
def test_only_a_receding_horizon_replans_for_a_harmless_difference(policy, checks, replans):
    episode = pursue(ERRAND, World(ERRAND, {3: adding("rain")}), policy=policy)
    assert (episode.outcome, episode.checks, len(episode.replans)) == ("reached", checks, replans)


def test_a_changed_static_fact_is_seen_before_it_matters():
    episode = pursue(TASK, Town())
    (replan,) = episode.replans
    assert (episode.outcome, replan.after) == ("reached", 2)
    assert str(replan.plan[0]) == "(drive market ferry)"
    assert "needs (road bridge house)" in replan.reason


def test_an_invalid_new_plan_is_never_run():
    world = World(ERRAND, {2: removing("fresh")})
    episode = pursue(ERRAND, world, planner=lambda _: errand_plan(ERRAND))
    assert (episode.outcome, len(world.acted), episode.replans[0].plan) == ("no-plan", 2, None)


@pytest.mark.parametrize(
    ("policy", "outcome"), [(Policy.open_loop(), "no-plan"), (Policy.check_every(5), "reached")]
)
def test_a_given_plan_is_validated_from_the_observed_state(policy, outcome):
    world = World(SUSSMAN)
    world.state = successor(SUSSMAN, world.state, "(unstack c a)")
    assert pursue(SUSSMAN, world, plan=SUSSMAN_PLAN, policy=policy).outcome == outcome
    assert world.acted[:1] != ["(unstack c a)"]


def test_the_verifier_loop_can_be_the_planner():
    model = Baseline("baseline:optimal")
    assert pursue(TASK, Town(), planner=lambda task: soundplan.solve(task, model))


def test_success_needs_the_goal_in_the_last_observation():
    world = World(ERRAND, {20: removing("done", "x0")})
    episode = pursue(ERRAND, world, planner=errand_plan, policy=Policy.open_loop())
    assert (episode.outcome, len(episode.records)) == ("missed", 20)
    assert "(done x0)" in episode.reason


def test_a_goal_that_holds_already_needs_no_planner():
    task = small("(:predicates (p))", "(:init (p)) (:goal (p))")
    assert pursue(task, World(task), planner=raising(AssertionError())).runs == ()


@pytest.mark.parametrize("confirm", [None, lambda step: False, lambda step: "no"])
def test_an_irreversible_step_is_not_taken_without_confirmation(confirm):
    world = World(SUSSMAN)
    episode = pursue(SUSSMAN, world, plan=SUSSMAN_PLAN, irreversible=["STACK"], confirm=confirm)
    assert (episode.outcome, len(world.acted)) == ("refused", 3)


def test_confirmation_is_asked_for_each_irreversible_step_and_no_other():
    asked = []
    options = {"irreversible": "stack", "confirm": lambda step: not asked.append(str(step))}
    assert pursue(SUSSMAN, World(SUSSMAN), plan=SUSSMAN_PLAN, **options)
    assert asked == ["(stack b c)", "(stack a b)"]
    with pytest.raises(InputError, match="did you mean 'stack'"):
        pursue(SUSSMAN, World(SUSSMAN), irreversible=["stak"])


def test_hard_constraints_are_refused_before_anything_runs():
    domain = "(:predicates (p) (q)) (:action a :effect (p))"
    task = small(domain, "(:init) (:goal (p)) (:constraints (always (not (q))))")
    with pytest.raises(InputError, match="hard trajectory constraints"):
        pursue(task, world := World(task), plan="(a)")
    assert world.acted == []


def test_an_environment_need_not_report_the_total_cost():
    task = small(
        """(:predicates (p) (q)) (:functions (total-cost))
        (:action a :effect (and (p) (increase (total-cost) 1)))
        (:action b :precondition (p) :effect (and (q) (increase (total-cost) 1)))""",
        "(:init) (:goal (q))",
    )
    world = World(task)
    world.observe = lambda: State(world.state.facts)
    episode = pursue(task, world)
    assert (episode.outcome, episode.replans) == ("reached", ())


def test_a_step_that_raises_after_taking_effect_is_not_repeated():
    world = World(SUSSMAN, {2: raising(OSError("lost the reply"))})
    episode = pursue(SUSSMAN, world, plan=SUSSMAN_PLAN)
    assert (episode.outcome, episode.replans, len(world.acted)) == ("reached", (), 6)
    assert episode.records[1].status == "failed"


def test_a_step_that_always_fails_spends_the_replans():
    world = World(SUSSMAN)
    world.act = raising(OSError("jammed"))
    episode = pursue(SUSSMAN, world, max_replans=2)
    assert (episode.outcome, len(episode.records)) == ("budget", 3)
    assert "jammed" in episode.reason


def test_the_limit_on_steps_is_exact():
    world = World(ERRAND)
    assert pursue(ERRAND, world, policy=Policy.check_every(5), max_steps=7).outcome == "budget"
    assert len(world.acted) == 7


def test_a_dithering_planner_cannot_keep_a_receding_horizon_going():
    def dither(task):
        return ["(refresh)", *errand_plan(task)]

    assert pursue(ERRAND, World(ERRAND), planner=dither, policy=Policy.receding_horizon(1))


def test_steps_between_checks_overlap_and_a_late_one_ends_the_episode():
    clock, world = SimulatedClock(), World(ERRAND)
    act = world.act
    world.act = lambda step: (clock.sleep(1), act(step))
    assert pursue(ERRAND, world, policy=Policy.check_every(10), workers=5, clock=clock)
    assert clock.now == 4
    world.state = initial_state(ERRAND)
    episode = pursue(ERRAND, world, timeout=0.5, clock=clock)
    assert (episode.outcome, len(episode.records)) == ("timed-out", 1)


@pytest.mark.parametrize(
    ("event", "words"),
    [
        (adding("onn", "a", "b"), "did you mean 'on'"),
        (adding("on", "a"), "takes 2 arguments"),
        (lambda state: State(frozenset(["(on a b)"])), "expected a tuple of names"),
    ],
)
def test_a_faulty_observation_ends_the_episode_and_keeps_its_record(event, words):
    episode = pursue(SUSSMAN, World(SUSSMAN, {2: event}))
    assert (episode.outcome, len(episode.records)) == ("error", 2)
    assert words in episode.reason


def test_ctrl_c_keeps_the_episode():
    with pytest.raises(Interrupted) as caught:
        pursue(SUSSMAN, World(SUSSMAN, {3: raising(KeyboardInterrupt())}))
    assert [r.status for r in caught.value.result.records] == ["done", "done", "interrupted"]


def test_an_observation_may_bring_a_new_object():
    task = builtin_task("blocksworld", "sussman")
    facts = [*task.problem.facts, ("on", "d", "b"), ("clear", "d")]
    facts.remove(("clear", "b"))
    wider = make_task(task, objects=[*"abcd"], facts=facts, goal=[])

    class Table:
        state = initial_state(wider)

        def observe(self):
            return self.state

        def act(self, step):
            self.state = successor(wider, self.state, step)

    episode = pursue(task, Table())
    assert (episode.outcome, episode.new_objects) == ("reached", ("d",))
