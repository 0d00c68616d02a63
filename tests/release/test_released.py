"""What a release's manual showed keeps working, but for the breaks in breaks.toml."""

import ast
import gc
import json
import re
import tomllib
from importlib import import_module
from pathlib import Path

import pytest

import soundplan
from tests.release import surface

HERE = Path(__file__).parent
RECORDS = [json.loads(path.read_text()) for path in sorted(HERE.glob("*.json"))]
BREAKS = tomllib.loads((HERE / "breaks.toml").read_text())


def released(part):
    return [item for record in RECORDS for item in record[part].items()]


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


def broken_parameters(old, new):
    """Those over which a call that fitted the signature `old` fails now, or means another thing."""
    positional, keywords, defaults, stars = parameters(old)
    new_positional, new_keywords, new_defaults, new_stars = parameters(new)
    added = {*new_positional, *new_keywords} - {*positional, *keywords}
    return {
        *(name for n, name in enumerate(positional) if new_positional[n : n + 1] != [name]),
        *(new_positional[len(positional) :] if "*" in stars else ()),
        *(keywords - new_keywords),
        *(name for name, _ in defaults.items() - new_defaults.items()),
        *(stars - new_stars),
        *(added - new_defaults.keys()),
    }


def takes_as_much(old, new):
    """Whether a flag or argument, as `surface.command_line` words it, accepts all that it did."""
    old, new = set(old.split()), set(new.split())
    if not any(word.startswith("choice:") for word in new):
        old = {word for word in old if not word.startswith("choice:")}
    return old - {"required"} <= new and ("required" in old or "required" not in new)


def python_breaks(path, old):
    module, _, name = path.rpartition(".")
    if name not in import_module(module).__all__:
        yield path
        return
    public = getattr(import_module(module), name)
    new = surface.describe(public)
    for member, was in old.items():
        place = path if member == "()" else f"{path}.{member}"
        is_call = member not in ("tuple of", "caught as") and not surface.is_enum(public)
        if is_call and None not in (was, new.get(member)):
            yield from (f"{place}({one})" for one in broken_parameters(was, new[member]))
        elif member not in new or new[member] != was:
            yield place


def test_public_names_keep_their_parameters_and_members():
    found = {one for item in released("python") for one in python_breaks(*item)}
    assert found == BREAKS["python"].keys()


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


def command_breaks(name, old):
    new = surface.command_line(name)
    arguments, count = new.pop("arguments"), len(old["arguments"])
    kept = len(arguments) >= count and all(map(takes_as_much, old["arguments"], arguments))
    if not kept or any("required" in words for words in arguments[count:]):
        yield name
    for flag in (old.keys() | new.keys()) - {"arguments"}:
        if flag not in new or not takes_as_much(old.get(flag, ""), new[flag]):
            yield f"{name} {flag}"


def test_commands_keep_their_arguments_flags_and_choices():
    found = {one for item in released("commands") for one in command_breaks(*item)}
    assert found == BREAKS["commands"].keys()


def test_commands_keep_their_exit_codes_and_json_keys(tmp_path, chat_server, request):
    thresholds = gc.get_threshold()
    request.addfinalizer(lambda: gc.set_threshold(*thresholds))
    runs = surface.run_commands(dict(released("runs")), tmp_path, surface.serve(chat_server))
    found = set()
    for line, old in released("runs"):
        paths = runs[line]["keys"].split()
        parents = {path[: end.start()] for path in paths for end in re.finditer(r"[.:\[]", path)}
        found |= {f"{line} -> {lost}" for lost in set(old["keys"].split()) - {*paths, *parents}}
        if runs[line]["exit"] != old["exit"]:
            found.add(f"{line} -> exit {runs[line]['exit']}")
    assert found == BREAKS["runs"].keys()


def test_the_changelog_explains_each_break():
    changelog = " ".join((HERE.parents[1] / "CHANGELOG.md").read_text().split())
    quotes = [words for part in BREAKS.values() for words in part.values()]
    assert [words for words in quotes if not words or words not in changelog] == []


def test_a_changed_default_and_a_lost_member_or_flag_are_named():
    old = {"()": "steps=1", "colour": None}
    path = "soundplan.modulo.critics.max_length"
    assert {*python_breaks(path, old)} == {f"{path}(steps)", f"{path}.colour"}
    assert [*command_breaks("demo", {"arguments": [], "--loud": "takes:0"})] == ["demo --loud"]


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
    assert (not broken_parameters("a, b=1, *, c=None", new)) == compatible
