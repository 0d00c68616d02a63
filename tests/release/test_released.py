"""Whatever a release offered keeps working. Only the frozen records are read, never the manual."""

import ast
import gc
import json
import re
from importlib import import_module
from pathlib import Path

import pytest

import soundplan
from tests.release import surface

RECORDS = [json.loads(path.read_text()) for path in sorted(Path(__file__).parent.glob("*.json"))]


def released(part):
    return [pytest.param(*item, id=item[0]) for record in RECORDS for item in record[part].items()]


def parameters(signature):
    """The positional names in order, the names that can be keywords, the defaults, the stars."""
    found = ast.parse(f"def f({signature}): pass").body[0].args
    positional = [p.arg for p in found.posonlyargs + found.args]
    defaults = dict(zip(reversed(positional), reversed(found.defaults), strict=False))
    defaults |= zip([p.arg for p in found.kwonlyargs], found.kw_defaults, strict=True)
    return (
        positional,
        {p.arg for p in found.args + found.kwonlyargs},
        {name: ast.unparse(value) for name, value in defaults.items() if value},
        {star for star, given in (("*", found.vararg), ("**", found.kwarg)) if given},
    )


def accepts_every_call(old, new):
    positional, keywords, defaults, stars = parameters(old)
    new_positional, new_keywords, new_defaults, new_stars = parameters(new)
    added = {*new_positional, *new_keywords} - {*positional, *keywords}
    return (
        new_positional[: len(positional)] == positional
        and ("*" not in stars or new_positional == positional)
        and keywords <= new_keywords
        and defaults.items() <= new_defaults.items()
        and stars <= new_stars
        and added <= new_defaults.keys()
    )


def takes_as_much(old, new):
    """Whether a flag or argument, as `surface.command_line` words it, accepts all that it did."""
    old, new = set(old.split()), set(new.split())
    if not any(word.startswith("choice:") for word in new):
        old = {word for word in old if not word.startswith("choice:")}
    return old - {"required"} <= new and ("required" in old or "required" not in new)


@pytest.mark.parametrize(("path", "old"), released("python"))
def test_a_public_name_keeps_its_parameters_and_members(path, old):
    module, _, name = path.rpartition(".")
    assert name in import_module(module).__all__
    new = surface.describe(getattr(import_module(module), name))
    assert old.keys() <= new.keys()
    for member, was in old.items():
        if was is None or member in ("tuple of", "caught as") or "()" not in old:
            assert new[member] == was, member
        else:
            assert accepts_every_call(was, new[member]), f"{member}: ({was}) is now ({new[member]})"


def test_keywords_that_no_signature_names_are_still_taken(tmp_path):
    from soundplan.domains import builtin_task
    from soundplan.modulo import Baseline
    from soundplan.prose import judge_answer

    options = {"form": "pddl", "shots": 0, "system": "Plan.", "feedback": "all", "seed": 1}
    options |= {"hints": False, "patience": 9, "min_gain": 0, "branches": 2, "width": 2, "depth": 9}
    task = builtin_task("blocksworld", "sussman")
    assert soundplan.solve(task, Baseline("subgoal"), **options).solved
    suite = soundplan.domains.generate("blocksworld", size=3, count=1)
    report = soundplan.evaluate([suite], [Baseline("subgoal")], store=tmp_path / "db", **options)
    assert report.cells
    answer = soundplan.read_answer(task, "(pick-up b)")
    assert judge_answer(task, answer, all_flaws=True, states=True, tolerance=0).states


@pytest.mark.parametrize(("name", "old"), released("commands"))
def test_a_command_keeps_its_arguments_flags_and_choices(name, old):
    new = surface.command_line(name)
    arguments, flags = new.pop("arguments"), old.keys() - {"arguments"}
    assert len(arguments) >= len(old["arguments"])
    assert all(map(takes_as_much, old["arguments"], arguments))
    assert flags <= new.keys()
    assert [flag for flag in flags if not takes_as_much(old[flag], new[flag])] == []
    added = [*arguments[len(old["arguments"]) :], *(new[flag] for flag in new.keys() - flags)]
    assert not any("required" in words for words in added)


@pytest.mark.parametrize("record", RECORDS)
def test_commands_keep_their_exit_codes_and_json_keys(record, tmp_path, chat_server, request):
    thresholds = gc.get_threshold()
    request.addfinalizer(lambda: gc.set_threshold(*thresholds))
    runs = surface.run_commands(record["runs"], tmp_path, surface.serve(chat_server))
    broken = {}
    for line, old in record["runs"].items():
        paths = runs[line]["keys"].split()
        parents = {path[: end.start()] for path in paths for end in re.finditer(r"[.:\[]", path)}
        lost = set(old["keys"].split()) - {*paths, *parents}
        if lost or runs[line]["exit"] != old["exit"]:
            broken[line] = f"exit {runs[line]['exit']}, was {old['exit']}; lost {sorted(lost)}"
    assert broken == {}


@pytest.mark.parametrize(
    ("new", "compatible"),
    [
        ("a, b=1, *, c=None", True),
        ("a, b=1, d=2, *, c=None, e=3", True),
        ("a=0, b=1, c=None", True),
        ("a, *, c=None", False),
        ("x, b=1, *, c=None", False),
        ("a, d=2, b=1, *, c=None", False),
        ("a, b=2, *, c=None", False),
        ("a, b, *, c=None", False),
        ("a, *, b=1, c=None", False),
        ("a, /, b=1, *, c=None", False),
        ("a, b=1, *, c=None, e", False),
    ],
)
def test_only_additions_to_a_signature_are_compatible(new, compatible):
    assert accepts_every_call("a, b=1, *, c=None", new) == compatible
