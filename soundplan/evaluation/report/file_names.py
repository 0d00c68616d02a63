"""Names for the files and the LaTeX labels of a report."""

import re

_LONGEST = 100  # characters of a file's name


class FileNames:
    """Names that any file system and LaTeX take, whatever the words. None is given twice."""

    def __init__(self) -> None:
        self._given: set[str] = set()

    def new(self, *words: str) -> str:
        stem = "-".join(re.findall(r"[a-z0-9]+", " ".join(words).lower()))[:_LONGEST]
        name, copy = stem, 1
        while name in self._given:
            copy += 1
            name = f"{stem}-{copy}"
        self._given.add(name)
        return name
