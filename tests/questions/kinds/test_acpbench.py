"""Our judgement against the published answers of ACPBench Hard's development split."""

import re

import soundplan
from soundplan.prose.reading.items import literal_in
from soundplan.verifier import applicable_steps, initial_state, state_space
from tests.corpus import corpus, records
from tests.questions.kinds.test_kinds import asked, is_right, items, steps


def published(name):
    """Each task with its answer, and the steps that the question shows."""
    for record in records(corpus("acpbench", f"{name}.jsonl")):
        task = soundplan.parse(record["PDDL_domain"], record["PDDL_problem"], lenient=True)
        yield task, record["answer"], re.findall(r"\([^()]*\)", record["question"])


def test_applicable():
    for task, answer, _ in published("app"):
        assert is_right(asked("applicable", {}, task), steps(*answer))


def test_verify():
    for task, answer, given in published("val"):
        assert is_right(asked("verify", {"given": given}, task), items(str(int(answer) + 1)))


def test_execute():
    """The step is named only in English, so it is enough that some step has just that change."""
    for task, answer, _ in published("prog"):
        reply = items(*answer["pos"], *(f"(not {atom})" for atom in answer["neg"]))
        options = applicable_steps(task, initial_state(task))
        assert any(is_right(asked("execute", {"given": str(s)}, task), reply) for s in options)


def test_shorten():
    for task, answer, given in published("just"):
        question = asked("shorten", {"given": given}, task)
        for *cut, _ in answer:
            places = [at for at in range(len(given)) if given[at : at + len(cut)] == cut]
            rests = (given[:at] + given[at + len(cut) :] for at in places)
            assert any(is_right(question, steps(*rest)) for rest in rests)


def test_next():
    for task, answer, _ in published("nexta"):
        question = asked("next", {}, task)
        passed = [step for step in answer["yes"] + answer["no"] if is_right(question, steps(step))]
        assert passed == answer["yes"]


def has_plan_without(task, fact):
    """By a walk through every state, with no planner."""
    space = state_space(task)
    seen, waiting = {space.initial}, [space.initial]
    while waiting:
        if space.is_goal(node := waiting.pop()):
            return True
        new = {after for _, after in space.successors(node)} - seen
        seen |= new
        waiting += [after for after in new if fact not in space.state(after).facts]
    return False


def test_landmark_but_for_39_that_are_published_as_none_though_no_plan_avoids_them():
    wrong = 0
    for task, answer, _ in published("land"):
        question = asked("landmark", {}, task)
        assert all(is_right(question, items(atom)) for atom in answer["yes"])
        for atom in answer["no"]:
            if is_right(question, items(atom)):
                fact = literal_in(atom).fact
                assert fact not in task.problem.facts
                assert not has_plan_without(task, fact)
                wrong += 1
    assert wrong == 39


def test_unreachable_but_for_4_that_overlook_a_painted_tile():
    """Only a robot that leaves a tile makes it clear, and a robot enters only a clear one."""
    wrong = 0
    for task, answer, _ in published("reach"):
        question = asked("unreachable", {}, task)
        assert all(is_right(question, items(atom)) for atom in answer)
        if not answer and not is_right(question, items("none")):
            facts = task.problem.facts
            tile = next(fact[1] for fact in facts if fact[0] == "painted")
            assert not any(fact[0] in ("clear", "robot-at") and tile in fact for fact in facts)
            assert is_right(question, items(f"(clear {tile})"))
            wrong += 1
    assert wrong == 4
