"""Writing results to files: all of them or none, and never over an input."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from soundplan.pddl.errors import InputError
from soundplan.wording import encodable


def check_places(paths: Iterable[Path], inputs: Iterable[str | Path]) -> None:
    """A command that pays for its results calls this first, too."""
    sources = [Path(source) for source in inputs if Path(source).exists()]
    for path in paths:
        if path.is_dir():
            raise InputError.at(path, "cannot write the file: it is a folder")
        if path.exists() and any(path.samefile(source) for source in sources):
            raise InputError.at(path, "this is one of the inputs; choose another place to write")


def write_files(texts: Mapping[Path, str | bytes], inputs: Iterable[str | Path] = ()) -> None:
    """Each file is written in full beside its place, and all are moved in at the end."""
    check_places(texts, inputs)
    new_folders = {folder for path in texts for folder in path.parents if not folder.exists()}
    drafts: dict[Path, Path] = {}
    try:
        for path, text in texts.items():
            data = encodable(text).encode() if isinstance(text, str) else text
            if path.exists() and not path.is_file():  # such as /dev/stdout
                path.write_bytes(data)
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            drafts[path] = path.with_name(f".{path.name}.{os.getpid()}.part")
            drafts[path].write_bytes(data)
        for path, draft in drafts.items():
            draft.replace(path)
    except BaseException as error:
        for leftover in (*drafts.values(), *sorted(new_folders, reverse=True)):
            with suppress(OSError):
                leftover.rmdir() if leftover in new_folders else leftover.unlink()
        if isinstance(error, OSError):
            raise InputError.at(path, f"cannot write the file: {error.strerror}") from None
        raise
