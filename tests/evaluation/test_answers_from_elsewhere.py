import csv
import json
import shutil
from operator import itemgetter
from pathlib import Path

import pytest

from soundplan import Reply, evaluate
from tests.corpus import corpus, records
from tests.evaluation import lamps
from tests.evaluation.lamps import Counted, cells, counts, reciter, run

BOTH = ["--naming", "original", "--naming", "deceptive"]


def questions(*arguments):
    return [json.loads(line) for line in run("prompts", *arguments).stdout.splitlines()]


def save(path, answers):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(json.dumps(answer) + "\n" for answer in answers))
    return path


def answered(asked):
    return [question | {"response": reciter(question["messages"])} for question in asked]


def test_prompts_are_the_questions_that_eval_asks(suite, store):
    model = Counted(reciter)
    options = {"shots": 1, "seed": 3, "system": "Be brief"}
    evaluate(suite, model, store=store, namings=BOTH[1::2], strategies="once", samples=2, **options)
    asked = questions(suite, *BOTH, "--samples=2", *(f"--{k}={v}" for k, v in options.items()))
    assert [question["messages"] for question in asked] == model.calls
    assert len({question["id"] for question in asked}) == 12


def test_answers_come_into_the_report_paired_with_their_originals(tmp_path, store):
    suite = lamps.write_suite(tmp_path / "lamps", 3, unsolvable=True)
    answers = save(tmp_path / "out" / "a.jsonl", answered(questions(suite, *BOTH)))
    for path in suite.iterdir():
        path.unlink()  # the records need nothing beside them
    run("grade", answers, "--store", store, "--model", "m")
    report = json.loads(run("report", store, "--json").stdout)
    original, renamed = report["cells"]
    assert (original["model"], original["solved"], renamed["solved"]) == ("m", 4, 0)
    assert original["by_length"] == {str(n): {"solved": 1, "total": 1} for n in (1, 2, 3)}
    (gap,) = report["comparisons"]
    assert (gap["problems"], gap["difference"], gap["p_value"]) == (4, -1, 2 / 2**4)


@pytest.mark.parametrize("naming", ["original", "random", "swap"])
def test_english_answers_are_read_in_the_words_of_their_question(tmp_path, suite, store, naming):
    question = questions(suite, "--form", "english", "--naming", naming)[0]
    names = (question["trial"]["renaming"] or {}).get("names")
    step = f"{names['actions']['light']} {names['objects']['l1']}" if names else "switch on l1"
    answers = save(tmp_path / "a.jsonl", [question | {"response": f"[PLAN]\n{step}\n[PLAN END]"}])
    assert json.loads(run("grade", answers, "--json").stdout)["valid"]
    run("grade", answers, "--store", store)
    run("report", store, "--csv", tmp_path / "t.csv")
    (row,) = csv.DictReader((tmp_path / "t.csv").read_text().splitlines(keepends=True))
    assert (row["naming"], row["solved"], row["plan"]) == (naming, "1", "(light l1)\n")


def test_an_answer_counts_once_and_another_answer_is_another_sample(tmp_path, suite, store):
    asked = questions(suite)
    options = ["--store", store, "--model", "m"]
    first = save(tmp_path / "a.jsonl", answered(asked))
    assert "3 answers added, 3 there already" in run("grade", first, first, *options).stderr
    run("grade", save(tmp_path / "b.jsonl", [q | {"response": "Pass."} for q in asked]), *options)
    assert [(c["solved"], c["total"], c["pass_at_k"]["2"]) for c in cells(store)] == [(3, 6, 1)]


def test_answers_under_other_settings_or_from_unnamed_models_stay_apart(tmp_path, suite, store):
    for heat in (0, 1):
        answers = save(tmp_path / "a.jsonl", answered(questions(suite, "--temperature", heat)))
        run("grade", answers, "--store", store, "--model", "m")
    for folder in "xy":
        run(
            "grade",
            save(tmp_path / folder / "a.jsonl", answered(questions(suite))),
            "--store",
            store,
        )
    variants = ["temperature=0", "temperature=1", "file=x/a.jsonl", "file=y/a.jsonl"]
    assert [cell["variant"] for cell in cells(store)] == variants


def test_two_texts_of_one_problem_in_a_file_stay_apart(tmp_path, suite, store):
    before = questions(suite)
    (suite / "p2.pddl").write_text(lamps.problem(2, "(lit l2)"))
    run("grade", save(tmp_path / "a.jsonl", answered(before + questions(suite))), "--store", store)
    assert [c["variant"] for c in cells(store)] == ["problems v1", "problems v2: other text in p2"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 3}, "needs a newer soundplan"),
        ({"examples": [1]}, "not as `soundplan prompts` wrote it"),
        ({"problem": lamps.problem(2)}, "not those of its 'trial'"),
    ],
)
def test_a_damaged_record_is_named_and_the_others_are_stored(
    tmp_path, suite, store, change, message
):
    answers = answered(questions(suite))
    answers[0]["trial"] |= change
    result = run("grade", save(tmp_path / "a.jsonl", answers), "--store", store, code=2)
    assert "a.jsonl:1:1: " in result.stderr
    assert message in result.stderr
    assert counts(store) == [(2, 2, 0)]


def test_grade_refuses_a_file_that_is_no_store(tmp_path, suite):
    answers = save(tmp_path / "a.jsonl", answered(questions(suite)))
    before = answers.read_bytes()
    assert "not a soundplan store" in run("grade", answers, "--store", answers, code=2).stderr
    assert answers.read_bytes() == before


def test_plain_records_take_their_names_from_their_files(tmp_path, store):
    lamps.write_suite(tmp_path / "lamps", 1, unsolvable=True)
    files = {"domain": "lamps/domain.pddl", "model": "m", "input_tokens": 7, "output_tokens": 2}
    answers = [
        files | {"problem": "lamps/p1.pddl", "response": "(light l1)"},
        files | {"problem": "lamps/stuck.pddl", "response": "No plan exists."},
        {"domain": lamps.DOMAIN, "problem": lamps.problem(1), "response": ["(light l1)"]},
        {"domain": lamps.DOMAIN, "problem": lamps.problem(1, "(lit dud)"), "response": ""},
        {"domain": "blocksworld", "problem": "sussman", "response": "(pick-up a)"},
    ]
    run("grade", save(tmp_path / "mine.jsonl", answers), "--store", store)
    assert [
        (c["suite"], c["model"], c["solved"], c["problems"], [*c["by_length"]])
        for c in cells(store)
    ] == [
        ("lamps", "m", 2, 2, ["1"]),
        ("lamps", "mine", 1, 2, []),
        ("blocksworld", "mine", 0, 1, ["6"]),
    ]
    assert cells(store)[0]["used"]["input_tokens"] == 14


def test_planbench_plans_give_their_known_count(store):
    file = corpus("planbench", "answers", "blocksworld_3--gpt-4--zero-shot.jsonl")
    run("grade", file, "--root", corpus("planbench"), "--field", "plan", "--store", store)
    (cell,) = cells(store)
    assert (cell["suite"], cell["total"]) == ("blocksworld_3", 100)
    assert cell["solved"] == sum(record["valid"] for record in records(file)) == 59
    assert sum(part["total"] for part in cell["by_length"].values()) == 100


REPLIES = {
    "declared": Reply("[PLAN]\n(light l1)\n[PLAN END]"),
    "inferred": Reply("Here is my plan:\n1. Switch on l1.\n\nThat should do."),
    "unreadable": Reply("[PLAN]\nwave at l1\n[PLAN END]"),
    "cut": Reply("[PLAN]\n(light l1)\n[PLAN END]", finish_reason="length"),
    "claim": Reply("No plan exists."),
}


@pytest.mark.parametrize("strict", [False, True])
def test_grade_and_eval_agree_on_every_reply(tmp_path, store, strict):
    suite = lamps.write_suite(tmp_path / "lamps", 1, unsolvable=True)
    models = {name: lambda messages, reply=reply: reply for name, reply in REPLIES.items()}
    evaluate(suite, models, store=tmp_path / "eval.db", strategies="once", strict=strict)
    answers = [
        question | {"model": name, "response": reply.text, "finish_reason": reply.finish_reason}
        for name, reply in REPLIES.items()
        for question in questions(suite, *["--strict"] * strict)
    ]
    printed = run("grade", save(tmp_path / "a.jsonl", answers), "--store", store, "--json").stdout
    figures = itemgetter("model", "solved", "inferred", "unreadable", "reading_unknown", "failures")
    assert [*map(figures, cells(store))] == [*map(figures, cells(tmp_path / "eval.db"))]
    assert [figures(cell)[:3] for cell in cells(store)] == [
        ("declared", 1, 0),
        ("inferred", 0, 0) if strict else ("inferred", 1, 1),
        ("unreadable", 0, 0),
        ("cut", 0, 0),
        ("claim", 1, 0),
    ]
    assert cells(store)[2]["unreadable"] == 2
    assert sum(json.loads(line)["valid"] for line in printed.splitlines()) == 3 - strict
    assert all(cell["settings"].get("strict", False) == strict for cell in cells(store))


def test_every_report_shows_the_reading(tmp_path, suite, store):
    answer = questions(suite)[0] | {"response": REPLIES["inferred"].text}
    run("grade", save(tmp_path / "a.jsonl", [answer]), "--store", store)
    table = run("report", store, "--csv", tmp_path / "t.csv", "--html", tmp_path / "p.html").stdout
    (row,) = csv.DictReader((tmp_path / "t.csv").read_text().splitlines(keepends=True))
    assert (row["reading"], table.splitlines()[1].split()[-1]) == ("inferred", "inferred")
    assert ">inferred</button>" in (tmp_path / "p.html").read_text()


def test_passes_stored_without_a_reading_are_not_guessed(store):
    shutil.copy(Path(__file__).parent / "store" / "format-1.db", store)
    found = cells(store)
    assert any(cell["solved"] for cell in found)
    assert all((c["inferred"], c["reading_unknown"]) == (0, c["solved"]) for c in found)


def test_a_null_response_that_was_cut_off_is_a_failure(tmp_path, suite, store):
    answer = questions(suite)[0] | {"response": None, "finish_reason": "length"}
    run("grade", save(tmp_path / "a.jsonl", [answer]), "--store", store)
    assert cells(store)[0]["failures"] == {"truncated": 1}


def test_a_corrected_file_is_said_to_add_further_samples(tmp_path, suite, store):
    def graded(answers):
        return run("grade", save(tmp_path / "a.jsonl", answers), "--store", store).stderr

    first, *rest = answered(questions(suite))
    assert "further" not in graded([first]) + graded([first, *rest])
    assert "includes 3 further samples" in graded([first | {"response": ""}, *rest])


def test_a_manifest_proves_no_plan_only_for_its_own_files(tmp_path):
    suite = lamps.write_suite(tmp_path / "lamps", 1, unsolvable=True)
    (suite / "easy.txt").write_text(lamps.DOMAIN.replace("(wired ?x) :effect", "(and) :effect"))
    claim = {"problem": "lamps/stuck.pddl", "response": "No plan exists."}
    answers = [claim | {"domain": f"lamps/{name}"} for name in ("domain.pddl", "easy.txt")]
    printed = run("grade", save(tmp_path / "a.jsonl", answers), "--json").stdout
    assert [json.loads(line)["valid"] for line in printed.splitlines()] == [True, False]


@pytest.mark.parametrize(
    ("domain", "problem"),
    [("lamps/dark.txt", "p1.pddl"), ("lamps/domain.pddl", "p1.old"), ("other/dark.txt", "p1.pddl")],
)
def test_a_manifest_gives_lengths_only_for_its_own_files(tmp_path, store, domain, problem):
    suite = lamps.write_suite(tmp_path / "lamps", 1)
    (suite / "dark.txt").write_text(lamps.DOMAIN.replace("(wired ?x) :effect", "(lit ?x) :effect"))
    (suite / "p1.old").write_text(lamps.problem(1, "(lit dud)"))
    (shutil.copytree(suite, tmp_path / "other") / "domain.pddl").unlink()
    problem = str(Path(domain).with_name(problem))
    claim = {"domain": domain, "problem": problem, "response": "No plan exists."}
    run("grade", save(tmp_path / "a.jsonl", [claim]), "--store", store)
    assert [(cell["solved"], cell["by_length"]) for cell in cells(store)] == [(1, {})]


def test_a_known_plan_of_no_steps_refutes_a_record_that_says_unsolvable(tmp_path):
    suite = lamps.write_suite(tmp_path / "lamps", 1)
    (suite / "p1.pddl").write_text(lamps.problem(1, "(wired l1)"))
    (suite / "manifest.json").write_text(json.dumps({"format": 1, "optimal": {"p1": 0}}))
    claim = {"domain": "domain.pddl", "problem": "p1.pddl", "response": "No plan exists."}
    answers = save(suite / "a.jsonl", [claim | {"unsolvable": True}])
    assert "suite knows a plan" in run("grade", answers, code=2).stderr
