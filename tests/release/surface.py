"""Describes what programs can depend on: Python signatures, command lines, exit codes and JSON.

A release's record is the part of that which its manual shows. It is this module's output, made
once with a checkout of the release first on the path, and never edited afterwards:

    PYTHONPATH=CHECKOUT python tests/release/surface.py > tests/release/COMMIT.json
"""

import ast
import enum
import inspect
import json
import re
import shutil
import sys
import tempfile
import typing
from contextlib import chdir
from fractions import Fraction
from importlib import import_module
from pathlib import Path

import click
from click.testing import CliRunner

import soundplan
from soundplan.cli import main

INPUTS = Path(__file__).parent / "inputs"


def signature(function):
    """Each parameter as `name` or `name=default`, with Python's own `/`, `*` and `**` marks."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:  # a class with a built-in constructor
        return "*args"
    bare = [p.replace(annotation=p.empty, default=_default(p.default)) for p in parameters]
    return str(inspect.Signature(bare))[1:-1]


class _Shown(str):
    __repr__ = str.__str__


def _default(value):
    """A plain value as it is written. Any other may gain fields, so it is only `...`."""
    if isinstance(value, Fraction):
        return float(value)
    plain = value is None or value == () or type(value) in (bool, int, float, str)
    return value if plain or value is inspect.Parameter.empty else _Shown("...")


def members(cls):
    """Each public method with its signature, and each public field or property with None."""
    ours = [base for base in cls.__mro__ if base.__module__.startswith("soundplan")]
    names = {name for base in ours for name in (*vars(base), *inspect.get_annotations(base))}
    for base in ours:
        for targets in re.findall(r"^ +(self\.[^=(\n]*)=", _init_source(base), re.M):
            names |= set(re.findall(r"self\.(\w+)", targets))
    protocols = {"__call__", "__iter__", "__len__", "__bool__", "__enter__", "__getitem__"}
    found = {}
    for name in sorted(name for name in names if name[0] != "_" or name in protocols):
        member = getattr(cls, name, None)
        found[name] = signature(member) if inspect.isroutine(member) and callable(member) else None
    return found


def _init_source(cls):
    try:
        return inspect.getsource(vars(cls)["__init__"])
    except (KeyError, OSError):  # inherited or generated
        return ""


def result_fields(hint, depth=2):
    """The members of a private result type and of its fields' types: `->records->status`."""
    cls = typing.get_origin(hint) or hint
    if not (inspect.isclass(cls) and cls.__module__.startswith("soundplan.")):
        return [path for part in typing.get_args(hint) for path in result_fields(part, depth)]
    package = import_module(".".join(cls.__module__.split(".")[:2]))
    if not depth or cls.__name__ in getattr(package, "__all__", ()):
        return []
    hints = inspect.get_annotations(cls)
    return [
        f"->{name}{rest}"
        for name in members(cls)
        for rest in ["", *result_fields(hints.get(name), depth - 1)]
    ]


def _returned(function):
    return dict.fromkeys(result_fields(inspect.signature(function).return_annotation))


def is_enum(public):
    return isinstance(public, enum.EnumType)


def describe(public):
    if not inspect.isclass(public):
        return {"()": signature(public), **_returned(public)}
    if is_enum(public):
        return {member.name: member.value for member in public}
    found = {"()": signature(public), **members(public)}
    if hasattr(public, "run"):
        found |= _returned(public.run)
    if issubclass(public, tuple):
        found["tuple of"] = " ".join(public._fields)
    if issubclass(public, BaseException):
        found["caught as"] = next(c.__name__ for c in public.__mro__ if c.__module__ == "builtins")
    return found


def command_line(name):
    """A command's arguments, in order, and each of its flags."""
    context = click.Context(main)
    command = main.get_command(context, name) if name else main
    found = {"arguments": []}
    for parameter in command.params:
        facts = parameter.to_info_dict()
        words = [f"takes:{0 if facts.get('is_flag') else parameter.nargs}"]
        words += ["required"] * parameter.required + ["repeats"] * parameter.multiple
        words += [f"choice:{choice}" for choice in facts["type"].get("choices", ())]
        defaults = facts["default"] if type(facts["default"]) is tuple else [facts["default"]]
        words += [f"default:{one}" for one in defaults if type(one) in (int, float, str)]
        if isinstance(parameter, click.Argument):
            found["arguments"].append(" ".join(words))
        else:
            found |= dict.fromkeys(parameter.opts + parameter.secondary_opts, " ".join(words))
    return found


def keys(value, path=""):
    """The path of every value in a JSON document, with its type: `.flaws[].step:number`."""
    if isinstance(value, dict):
        return {found for key, item in value.items() for found in keys(item, f"{path}.{key}")}
    if isinstance(value, list) and value:
        return {found for item in value for found in keys(item, f"{path}[]")}
    kinds = {bool: ":bool", int: ":number", float: ":number", str: ":text"}
    return {path + kinds.get(type(value), "")}  # null and [] promise only the key


def run_commands(lines, folder, url):
    """The exit code and JSON keys of each command line, run in turn in a copy of inputs/."""
    shutil.copytree(INPUTS, folder, dirs_exist_ok=True)
    found = {}
    with chdir(folder):
        for line in lines:
            result = CliRunner().invoke(main, line.replace("URL", url).split())
            prints_json = re.search(r"--json|--transcript|^prompts", line)
            printed = map(json.loads, result.stdout.splitlines()) if prints_json else ()
            paths = {path for document in printed for path in keys(document)}
            found[line] = {"exit": result.exit_code, "keys": " ".join(sorted(paths))}
    return found


def serve(server):
    """Script a `ChatServer` for the command lines: the model `locked` refuses every call."""
    from tests.server import Response

    problem = (INPUTS / "problem.pddl").read_text()
    refusal = Response({"error": {"message": "no"}}, 401)
    replies = {"locked": refusal, "translator": problem, "planner": "(switch-on a)\n(switch-on b)"}
    server.script = [lambda request: replies[request["model"]]]
    return server.url


class Manual:
    """Shows a name if it stands in an example or between backticks, in the README or in docs/."""

    def __init__(self, root):
        pages = [path.read_text() for path in (root / "README.md", *root.glob("docs/*.md"))]
        spans = [span for page in pages for span in re.findall(r"```.*?```|`[^`]+`", page, re.S)]
        self.code = " ".join(spans)
        self.words = {*re.findall(r"\w+", self.code), *re.findall(r"[\w-]+", self.code)}

    def python(self, name, public):
        found, shown = describe(public), {}
        if inspect.isclass(public) and not re.search(rf"\b{name}\(", self.code):
            found.pop("()", None)  # it is handed to the user, who never makes one
        for member, facts in found.items():
            if member in ("tuple of", "caught as"):
                shown[member] = facts
            elif all(word in self.words or word[0] == "_" for word in re.findall(r"\w+", member)):
                shown[member] = facts if facts is None or is_enum(public) else self.call(facts)
        return shown

    def call(self, signature):
        """Without the optional parameters that it neither names nor needs to count positions."""
        found = ast.parse(f"def f({signature}): pass").body[0].args
        while found.defaults and found.args and found.args[-1].arg not in self.words:
            del found.args[-1], found.defaults[-1]
        pairs = zip(found.kwonlyargs, found.kw_defaults, strict=True)
        kept = [(p, default) for p, default in pairs if not default or p.arg in self.words]
        found.kwonlyargs, found.kw_defaults = [p for p, _ in kept], [d for _, d in kept]
        return ast.unparse(found)

    def command(self, facts):
        return {flag: facts[flag] for flag in facts if flag == "arguments" or flag in self.words}

    def run(self, facts):
        paths = facts["keys"].split()
        shown = [path for path in paths if {*re.findall(r"\.(\D[\w-]*)", path)} <= self.words]
        return facts | {"keys": " ".join(shown)}


def _record():
    import threading

    sys.path.append(str(Path(__file__).parents[2]))
    from tests.server import ChatServer

    root = Path(soundplan.__file__).parents[1]
    manual, table = Manual(root), (root / "docs" / "python.md").read_text()
    python = {
        f"{module}.{name}": manual.python(name, getattr(import_module(module), name))
        for module, names in re.findall(r"^\| `(soundplan\S*)` \|(.*?)\|", table, re.M)
        for name in re.findall(r"`(\w+)`", names)
    }
    commands = {
        name: manual.command(command_line(name)) for name in ["", *main.list_commands(None)]
    }
    server = ChatServer()
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with tempfile.TemporaryDirectory() as folder:
        lines = (INPUTS / "commands.txt").read_text().splitlines()
        runs = run_commands(lines, folder, serve(server))
    runs = {line: manual.run(facts) for line, facts in runs.items()}
    parts = []
    for title, part in {"python": python, "commands": commands, "runs": runs}.items():
        rows = [f"  {json.dumps(name)}: {json.dumps(facts)}" for name, facts in part.items()]
        parts.append(f'"{title}": {{\n' + ",\n".join(rows) + "\n}")
    return "{" + ",\n".join(parts) + "}"


if __name__ == "__main__":
    print(_record())
