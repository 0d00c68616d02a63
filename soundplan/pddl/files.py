"""Writing a command's results: all of them or none, and never over a file of the user's."""

import os
import re
import shutil
from collections.abc import Collection, Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from uuid import uuid4

from soundplan.pddl.errors import InputError
from soundplan.wording import encodable

MARKUP, LATEX, PDDL = "<!-- {} -->", "% {}", "; {}"
"""Comments, for `Writer.signed`."""


@dataclass(frozen=True)
class Writer:
    """Without `force`, it replaces only an empty file or one that `command` wrote.

    It knows its own texts by their last line, which has a checksum of the rest, so that one which
    was edited is the user's. It knows its own pictures by the `maker` in their metadata.
    """

    command: str
    inputs: Collection[str | Path] = ()  # never replaced
    force: bool = False

    @property
    def maker(self) -> str:
        return f"soundplan {self.command}"

    def signed(self, text: str, comment: str) -> str:
        body = encodable(text).removesuffix("\n") + "\n"
        return body + comment.format(self._signature(body.encode())) + "\n"

    def check(self, paths: Iterable[Path], own: Collection[Path] = ()) -> None:
        """A command that pays for its results calls this first, too.

        `own` are files that the caller knows to be its earlier output.
        """
        sources = [Path(source) for source in self.inputs if os.path.exists(source)]
        for path in filter(os.path.exists, paths):
            if path.is_dir():
                raise InputError.at(path, "cannot write the file: it is a folder")
            if any(path.samefile(source) for source in sources):
                raise InputError.at(
                    path, "this is one of the inputs; choose another place to write"
                )
            if path.is_file() and not (self.force or path in own or self._wrote(path)):
                fault = f"this file exists, and is not as `{self.maker}` wrote it"
                raise InputError.at(path, f"{fault}; choose another place, or give --force")

    def write(self, texts: Mapping[Path, str | bytes], own: Collection[Path] = ()) -> None:
        """Everything is written beside its place, and then moved in, in the order given.

        A folder that is new is moved in whole.
        """
        data = {p: encodable(t).encode() if isinstance(t, str) else t for p, t in texts.items()}
        drafts: dict[Path, Path] = {}
        new: set[Path] = set()
        try:
            with ExitStack() as always, ExitStack() as undo:
                for path in data:
                    there = path.exists()
                    if there and not path.is_file():  # such as /dev/stdout
                        self.check([path])
                        path.write_bytes(data[path])
                        continue
                    if there and holds(path, data[path]):
                        self.check([path], own=[path])
                        continue
                    if there:
                        self.check([path], own)
                    place = Path(os.path.realpath(path))  # a link stays a link
                    top = next(p for p in (place, *place.parents) if p.parent.exists())
                    if top not in drafts:
                        drafts[top] = top.with_name(f".soundplan-{uuid4().hex}.part")
                        always.callback(_remove, drafts[top])
                    draft = drafts[top] / place.relative_to(top)
                    draft.parent.mkdir(parents=True, exist_ok=True)
                    with draft.open("xb") as file:
                        shutil.copymode(place, draft) if there else new.add(top)
                        file.write(data[path])
                for path, draft in drafts.items():
                    if path in new:
                        _take_place(draft, path)
                        undo.callback(_remove, path)
                    else:
                        draft.replace(path)
                undo.pop_all()
        except OSError as error:
            raise InputError.at(path, f"cannot write the file: {error.strerror}") from None

    def _signature(self, body: bytes) -> str:
        return f"Written by {self.maker}, {sha256(body).hexdigest()[:12]}"

    def _wrote(self, path: Path) -> bool:
        if not (data := _bytes_of(path)):
            return data is not None
        if data.startswith((b"\x89PNG", b"%PDF")):
            return re.search(rb"(Software\0|/Creator \()%b" % self.maker.encode(), data) is not None
        body, _, last = data.removesuffix(b"\n").rpartition(b"\n")
        signature = self._signature(body + b"\n")
        return any(last == form.format(signature).encode() for form in (MARKUP, LATEX, PDDL))


def holds(path: Path, data: bytes) -> bool:
    return path.is_file() and path.stat().st_size == len(data) and _bytes_of(path) == data


def _take_place(draft: Path, path: Path) -> None:
    """Of two runs that both found a place free, the second fails here."""
    try:
        os.link(draft, path)
    except OSError:  # also for a folder, and on a disk that has no links
        if path.is_file():
            raise
        draft.replace(path)


def _bytes_of(path: Path) -> bytes | None:
    return path.read_bytes() if os.access(path, os.R_OK) else None


def _remove(path: Path) -> None:
    shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
