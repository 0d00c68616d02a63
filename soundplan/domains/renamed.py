"""A folder of renamed files, with the key that leads back from them."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from soundplan.domains.folder import PHRASING
from soundplan.mystery import Renaming
from soundplan.mystery.sentences import renamed_phrasing
from soundplan.pddl import InputError, Task, read_plan, write_domain, write_plan, write_problem
from soundplan.pddl.files import Writer, holds
from soundplan.pddl.plans import write_wait
from soundplan.pddl.source import read_text

KEY = "renaming.json"


class Originals(NamedTuple):
    """By the names of their files. The tasks have one domain, and the plans are for the first."""

    tasks: Mapping[str, Task]
    plans: Mapping[str, str]


def write_renamed(
    originals: Originals, renaming: Renaming, out: Path, writer: Writer
) -> list[Path]:
    """Earlier output is replaced only if all that its key belongs to is renamed again."""
    texts, earlier = _files(originals, renaming, out), dict[Path, str]()
    with suppress(InputError):
        earlier = _files(originals, Renaming.parse(read_text(out / KEY)), out)
    if (out / KEY).is_file() and not (writer.force or holds(out / KEY, texts[out / KEY].encode())):
        for path in sorted(out.iterdir()):
            if path not in texts and not path.name.startswith("."):
                advice = "rename all the files in one command, choose a new folder, or give --force"
                raise InputError.at(out / KEY, f"{path.name} may need this key; {advice}")
    # Sentences that are there for this very domain may be the user's work, and are still right.
    domain = out / "domain.pddl"
    if (out / PHRASING).exists() and holds(domain, texts[domain].encode()):
        del texts[out / PHRASING]
    writer.write(texts, own=[path for path, text in earlier.items() if holds(path, text.encode())])
    return [*texts]


def _files(originals: Originals, renaming: Renaming, out: Path) -> dict[Path, str]:
    """Leaves out what `renaming` was not made for."""
    renamed = {}
    for name, task in originals.tasks.items():
        with suppress(KeyError):
            renamed[name] = renaming.task(task)
    if not renamed:
        return {}
    domain, first = next(iter(renamed.values())).domain, next(iter(originals.tasks.values()))
    texts = {
        "domain.pddl": write_domain(domain),
        KEY: json.dumps(renaming.to_json(), indent=2) + "\n",
        PHRASING: json.dumps(renamed_phrasing(domain, renaming), indent=2) + "\n",
        **{name: write_problem(task.problem) for name, task in renamed.items()},
    }
    for name, text in originals.plans.items():
        texts[name] = write_plan(renaming.plan(read_plan(text, first))) + write_wait(text)
    return {out / name: text for name, text in texts.items()}
