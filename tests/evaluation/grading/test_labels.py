import json
import shutil

from tests.corpus import corpus
from tests.evaluation import lamps
from tests.evaluation.lamps import cells, run
from tests.evaluation.test_answers_from_elsewhere import questions, save

O1 = "mystery_blocksworld_3/o1-preview_chat/task_1_plan_generation_zero_shot.json"


def test_a_result_file_names_its_suite_naming_and_model(store):
    run("grade", corpus("planbench", "originals", "results", O1), "--field=plan", "--store", store)
    (cell,) = cells(store)
    assert (cell["suite"], cell["naming"], cell["model"]) == (
        "blocksworld_3",
        "classic",
        "o1-preview",
    )
    assert (cell["settings"]["prompt"], cell["solved"], cell["total"]) == ("zero-shot", 66, 100)


def test_the_published_gap_comes_out_paired(store):
    suites = ("blocksworld", "mystery_blocksworld", "obfuscated_randomized_blocksworld")
    names = [
        f"{suite}{part}--o1-preview--zero-shot.jsonl" for suite in suites for part in ("", "_3")
    ]
    files = [corpus("planbench", "answers", name) for name in names]
    cell = ["--suite", "blocksworld", "--model", "o1", "--store", store]
    run("grade", *files, "--root", corpus("planbench"), "--field", "plan", *cell)
    report = json.loads(run("report", store, "--json").stdout)
    found = {(c["naming"], c["solved"], c["problems"]) for c in report["cells"]}
    assert found == {("original", 587, 600), ("classic", 317, 600), ("random", 224, 600)}
    gaps = {c["second"]: c for c in report["comparisons"] if c["first"] == "original"}
    assert (gaps["classic"]["problems"], round(gaps["classic"]["difference"] * 600)) == (600, -270)


def test_a_claim_counts_in_an_unsolvable_suite_once_it_is_proven(tmp_path, store):
    folder = tmp_path / "unsolvable_blocksworld"
    folder.mkdir()
    (folder / "domain.pddl").write_text(lamps.DOMAIN)
    (folder / "instance-1.pddl").write_text(lamps.problem(1, "(lit dud)"))
    (folder / "instance-2.pddl").write_text(lamps.problem(1))
    instances = [{"instance_id": n, "llm_raw_response": "No plan exists."} for n in (1, 2)]
    results = tmp_path / "results.json"
    results.write_text(json.dumps({"domain": folder.name, "instances": instances}))
    assert "1 of 2 valid" in run("grade", results, "--store", store).stdout
    assert [(c["solved"], c["total"]) for c in cells(store)] == [(1, 2)]


def test_folders_share_a_cell_without_collisions_and_pair_under_any_names(tmp_path, store):
    def grade(folder, lit, naming):
        def renamed(text):
            return (
                text.replace("light", "zap").replace("lit", "hot") if naming != "original" else text
            )

        (tmp_path / folder).mkdir()
        (tmp_path / folder / "domain.pddl").write_text(renamed(lamps.DOMAIN))
        (tmp_path / folder / "p.pddl").write_text(renamed(lamps.problem(lit)))
        record = {"domain": "domain.pddl", "problem": "p.pddl", "response": "(light l1)"}
        answers = save(tmp_path / folder / "a.jsonl", [record])
        run("grade", answers, "--store", store, "--suite=s", "--naming", naming, "--model=m")

    for arguments in [("a", 1, "original"), ("b", 2, "original"), ("c", 2, "odd"), ("d", 1, "odd")]:
        grade(*arguments)
    report = json.loads(run("report", store, "--json").stdout)
    assert [(c["solved"], c["problems"]) for c in report["cells"]] == [(1, 2), (0, 2)]
    assert [(c["problems"], c["difference"]) for c in report["comparisons"]] == [(2, -0.5)]


def test_settings_keep_answers_apart_and_cannot_contradict_a_record(tmp_path, suite, store):
    answers = save(tmp_path / "a.jsonl", [q | {"response": ""} for q in questions(suite)])
    for effort in ("low", "high"):
        run("grade", answers, "--store", store, "--setting", f"effort={effort}")
    assert {cell["variant"] for cell in cells(store)} == {"effort=low", "effort=high"}
    for wrong in ("--setting=form=english", "--naming=random"):
        assert "unlike --" in run("grade", answers, "--store", store, wrong, code=2).stderr
    assert "give --store too" in run("grade", answers, "--suite", "s", code=2).stderr


def test_a_checkout_gives_the_english_of_its_config(tmp_path):
    root = corpus("planbench")
    shutil.copytree(root / "originals", tmp_path / "checkout")
    mystery, tasks = (
        tmp_path / "checkout/instances/blocksworld/mystery",
        root / "tasks" / O1.split("/")[0],
    )
    ignore = shutil.ignore_patterns("*.json")
    shutil.copytree(tasks, mystery / "generated_basic_3", ignore=ignore)
    shutil.copy(tasks / "domain.pddl", mystery / "generated_domain.pddl")
    here = run("grade", tmp_path / "checkout" / "results" / O1).stdout
    assert here == run("grade", root / "originals" / "results" / O1).stdout


def test_optimality_files_get_their_published_verdicts():
    file = corpus("planbench", "other-kinds", "task_2_plan_optimality.json")
    assert "0 differ from 'published'" in run("grade", file, "--against", "published").stdout
