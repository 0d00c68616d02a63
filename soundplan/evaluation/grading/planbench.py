"""PlanBench's result files, which name a suite and an instance number instead of files."""

import re
from collections.abc import Iterator
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import Any

from soundplan.pddl.errors import Diagnostic, InputError
from soundplan.wording import quote

_FIELDS = {
    "llm_raw_response": "response",
    "extracted_llm_plan": "plan",
    "correct": "published",
    "llm_correct": "published",
}
_SETTING = re.compile(r"^(instance_dir|domain_file|instances_template): *(\S+)", re.MULTILINE)
# Only the style of a prompt may be left off a name: `blocksworld_3` is not `blocksworld`.
_STYLE = re.compile(r"_(?:zero_?shot|one_?shot|pddl|cot|state_tracking)$")


def records(
    instances: Iterator[tuple[int, Any]], header: dict[str, Any], file: str, root: str
) -> Iterator[tuple[int, Any]]:
    """Each instance with the fields of a record added, or else why the file cannot be judged."""
    held = []
    for entry in instances:  # with sorted keys, the header's "task" comes after them all
        held.append(entry)
        if "task" in header and "domain" in header:
            break
    files_of = cache(partial(_files, Path(root)))
    for line, instance in chain(held, instances):
        if isinstance(instance, dict):
            suite, number = str(header.get("domain")), instance.get("instance_id")
            number = str(number).removesuffix(".0")  # as data frames write it
            try:
                _check_task(str(header.get("task", "plan_generation")))
                domain, folder, template = files_of(suite)
            except InputError as error:
                yield line, Diagnostic(str(error), file, line, 1)
                return
            problem = str(folder / template.replace("{}", number))
            ours = {
                ours: instance[theirs] for theirs, ours in _FIELDS.items() if theirs in instance
            }
            names = {"id": f"{suite}/{number}", "domain": str(domain), "problem": problem}
            instance = names | ours | instance
        yield line, instance


def _check_task(task: str) -> None:
    if "plan_generation" not in task:
        raise InputError(
            f"cannot judge PlanBench's {quote(task)}: of its tasks, only plan generation is graded"
        )


def _files(root: Path, suite: str) -> tuple[Path, Path, str]:
    """The domain's file, the problems' folder, and the template of their names.

    They are in the suite's folder, where a checkout of PlanBench has them, or in `root`.
    """
    names, template = [suite], "instance-{}.pddl"
    while (shorter := _STYLE.sub("", names[-1])) != names[-1]:
        names.append(shorter)
    for name in names:
        for base in (root, *root.parents):
            for folder in (base / "tasks" / name, base / name):
                if (folder / "domain.pddl").is_file():
                    return folder / "domain.pddl", folder, template
            config, instances = base / "configs" / f"{name}.yaml", base / "instances"
            if config.is_file() and instances.is_dir():
                settings = dict(_SETTING.findall(config.read_text("utf-8", "replace")))
                domain, problems = settings.get("domain_file", ""), settings.get("instance_dir", "")
                return (
                    instances / domain,
                    instances / problems,
                    settings.get("instances_template", template),
                )
    if (root / "domain.pddl").is_file():
        return root / "domain.pddl", root, template
    raise InputError(
        f"cannot find the tasks of PlanBench's suite {quote(suite)}; give --root the folder that "
        "holds its domain.pddl and instances, or a checkout of PlanBench"
    )
