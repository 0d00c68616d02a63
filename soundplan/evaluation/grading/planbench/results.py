"""PlanBench's result files as records, and the names of its suites."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from soundplan.domains.tasks import task_named
from soundplan.evaluation.grading.formats.json_text import Values
from soundplan.evaluation.grading.planbench.asked import asked_in
from soundplan.pddl.errors import Diagnostic, InputError
from soundplan.pddl.source import read_text
from soundplan.pddl.task import Task
from soundplan.prose import Phrasing
from soundplan.wording import quote

_HEADER = "planbench header"
_FIELDS = {
    "llm_raw_response": "response",
    "extracted_llm_plan": "plan",
    "correct": "published",
    "llm_correct": "published",
}
_TASK = re.compile(r"(?:task_\d+_)?(?P<first>.*?)plan_(?P<asks>generation|optimality)(?P<last>.*)")
_OLD_TASKS = {"t1": "plan_generation", "t2": "plan_optimality"}
_MINUTES = re.compile(r"It takes (\d+) minute")
# Only the style of a prompt may be left off a name: `blocksworld_3` is not `blocksworld`.
_STYLE = re.compile(r"_(?:zero_?shot|one_?shot|pddl|cot|state_tracking)(?=(?:_3)?$)")
_SUITE = re.compile(
    r"(?P<claim>unsolvable_)?(?P<naming>mystery_|obfuscated_randomized_|obfuscated_deceptive_"
    r"|random_)?"
    r"(?P<suite>(?:blocksworld|logistics|depots|sokoban)(?:_3|_hard)?)"
)
_NAMINGS = {
    None: "original",
    "mystery_": "classic",
    "obfuscated_randomized_": "random",
    "obfuscated_deceptive_": "deceptive",
    "random_": "random",
}


class Header(NamedTuple):
    """What a result file says of an answer. `phrasing` is the English of its prompt."""

    suite: str
    model: str | None
    prompt: str | None
    phrasing: Phrasing | None
    problem: str


class RenamedSuite(NamedTuple):
    """One of PlanBench's suites, as the suite that it renames and our name for its naming."""

    suite: str
    naming: str


class _Tasks(NamedTuple):
    suite: str
    domain: Path | None = None
    problems: Path | None = None
    template: str = "instance-{}.pddl"
    phrasing: Phrasing | None = None


def header_of(fields: Mapping[str, Any]) -> Header | None:
    """The header of the result file that a record came from, if it did."""
    return header if isinstance(header := fields.get(_HEADER), Header) else None


def english_of(header: Header, task: Task) -> Phrasing | None:
    """The config's phrasing. Its `"l": "location_{}_{}"` names each object such as `l0-1`."""
    if header.phrasing is None:
        return None
    objects = header.phrasing.objects
    named = {name: text for name, text in objects.items() if "{}" not in text}
    for name, _ in task.problem.objects:
        template, numbers = objects.get(name[0], ""), re.findall("[0-9]+", name)
        if numbers and template.count("{}") == len(numbers):
            named[name] = template.replace("%", "%%").replace("{}", "%s") % tuple(numbers)
    return replace(header.phrasing, objects=named)


def renamed_suite(name: str) -> RenamedSuite | None:
    """None if PlanBench has no suite of that name."""
    match = _SUITE.fullmatch("mystery_blocksworld_hard" if name == "mystery_new" else name)
    if match is None:
        return None
    claim = match["claim"] or ""
    return RenamedSuite(claim + match["suite"], _NAMINGS[match["naming"]])


def records(instances: Values, header: dict[str, Any], file: str, root: str) -> Values:
    """Each instance with the fields of a record added, or else why the file cannot be judged."""
    held = []
    for entry in instances:  # with sorted keys, the header's "task" comes after them all
        held.append(entry)
        if "task" in header and "domain" in header:
            break
    path, tasks_of = Path(file).absolute(), cache(partial(_tasks, Path(root)))
    # Older headers name a folder of instances, and then the place of the file tells its suite.
    suites = [folder.name for folder in path.parents[:2] if folder.parent.name == "results"]
    for line, instance in chain(held, instances):
        if isinstance(instance, dict):
            number = str(instance.get("instance_id")).removesuffix(".0")  # as data frames write it
            try:
                question, prompt = _question(header, instance, path)
                tasks = tasks_of(str(header.get("domain")), *suites)
                name = tasks.template.replace("{}", number)
                domain, problem, english = _task(tasks, name, str(instance.get("query")))
            except InputError as error:
                yield line, Diagnostic(str(error), file, line, 1)
                return
            ours = {
                "id": f"{header.get('domain')}/{number}",
                "question": question,
                "domain": domain,
                "problem": problem,
                "response": None,  # of a problem that was never answered
                "plan": None,
                **{new: instance[old] for old, new in _FIELDS.items() if old in instance},
            }
            model = _model(header, path.parent)
            said = Header(tasks.suite, model, prompt, english, Path(name).stem)
            instance = ours | instance | {_HEADER: said}
        yield line, instance


def _task(tasks: _Tasks, name: str, query: str) -> tuple[str, str, Phrasing | None]:
    """The domain and the problem that were asked, as paths or as text, and their English."""
    files, filed = None, None
    if tasks.domain and tasks.problems:
        files = str(tasks.domain), str(tasks.problems / name), tasks.phrasing
        with suppress(InputError):  # grading reports it, if the prompt will not do instead
            filed = task_named(*files[:2], lenient=True)
    if asked := asked_in(query, filed, tasks.phrasing) or files:
        return asked
    raise InputError(
        f"cannot find the tasks of PlanBench's suite {quote(tasks.suite)}; give --root the folder "
        "that holds its domain.pddl and instances, or a checkout of PlanBench"
    )


def _model(header: Mapping[str, Any], folder: Path) -> str | None:
    """Newer files name no engine, but lie in `results/SUITE/ENGINE`."""
    own = folder.name if folder.parent.name == header.get("domain") else ""
    return str(header.get("engine") or own).removesuffix("_chat") or None


def _question(
    header: Mapping[str, Any], instance: Mapping[str, Any], file: Path
) -> tuple[str, str | None]:
    """The kind of question, and the style of its prompt."""
    name = str(header.get("task", "plan_generation"))
    task = _TASK.search(_OLD_TASKS.get(name, name))
    if task and name in _OLD_TASKS:  # only the file's name tells the style
        named = _TASK.search(file.name.partition(".json")[0])
        task = named if named and named["asks"] == task["asks"] else task
    if not task:
        raise InputError(
            f"cannot judge PlanBench's {quote(name)}: "
            "of its tasks, only plan generation and plan optimality are graded"
        )
    if "messages" in instance and "llm_raw_response" not in instance:
        raise InputError(
            "cannot judge PlanBench's backprompting: "
            "it holds conversations with a verifier, and not single answers"
        )
    optimal = task["asks"] == "optimality"
    if optimal and len({*_MINUTES.findall(str(instance.get("query")))}) > 1:
        raise InputError(
            f"cannot judge PlanBench's {quote(name)} here: "
            "its prompt gives the actions costs that its domain file does not have"
        )
    style = (task["first"].rstrip("_") + task["last"]).strip("_")
    kind = str(header.get("prompt_type") or "").replace("shot", "_shot").replace("__", "_")
    parts = dict.fromkeys(filter(None, ["" if "shot" in style else kind, style]))
    return "optimal" if optimal else "plan", " ".join(parts).replace("_shot", "-shot") or None


def _tasks(root: Path, suite: str, *others: str) -> _Tasks:
    """The tasks are in the suite's folder, where a checkout of PlanBench has them, or in `root`."""
    names = [suite]
    while (shorter := _STYLE.sub("", names[-1])) != names[-1]:
        names.append(shorter)
    for name, label in [*((name, names[-1]) for name in names), *((name, name) for name in others)]:
        for base in (root, *root.parents):
            for folder in (base / "tasks" / name, base / name):
                if (folder / "domain.pddl").is_file():
                    return _Tasks(label, folder / "domain.pddl", folder)
            config, instances = base / "configs" / f"{name}.yaml", base / "instances"
            if config.is_file() and instances.is_dir():
                return _configured(label, config, instances)
    if (root / "domain.pddl").is_file():
        return _Tasks(names[-1], root / "domain.pddl", root)
    return _Tasks(names[-1])


def _configured(suite: str, config: Path, instances: Path) -> _Tasks:
    import yaml

    try:  # as strings alone, since YAML would take the predicate `on` for true
        settings = yaml.load(read_text(config), yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise InputError.at(config, f"not YAML: {' '.join(str(error).split())}") from None
    if not isinstance(settings, dict):
        raise InputError.at(config, "must hold PlanBench's settings, by name")
    parts = {"actions": "actions", "predicates": "predicates", "objects": "encoded_objects"}
    english = {ours: settings[theirs] for ours, theirs in parts.items() if theirs in settings}
    return _Tasks(
        suite,
        instances / str(settings.get("domain_file", "")),
        instances / str(settings.get("instance_dir", "")),
        str(settings.get("instances_template", "instance-{}.pddl")),
        Phrasing.from_json(english) if english else None,
    )
