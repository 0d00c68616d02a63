"""The file of a journal: a list of events in SQLite, which one run at a time may hold."""

import json
import sqlite3
import threading
from pathlib import Path
from typing import Any

from soundplan.pddl.errors import InputError
from soundplan.pddl.source import PathLike

FORMAT = 1
_APPLICATION = 0x53504A4C  # "SPJL"
_TABLE = "CREATE TABLE events (number INTEGER PRIMARY KEY, kind TEXT NOT NULL, data TEXT NOT NULL)"


class EventFile:
    """`events` are those that it held when it was opened. One that is added is on disk at once."""

    def __init__(self, path: PathLike) -> None:
        self._mutex, file = threading.Lock(), Path(path).absolute()
        try:
            file.touch(mode=0o600)  # results may be private
            self._db = sqlite3.connect(file, 1, isolation_level=None, check_same_thread=False)
        except (OSError, ValueError, sqlite3.Error) as error:
            reason = getattr(error, "strerror", None) or error
            raise InputError(f"{path}: cannot open the journal: {reason}") from None
        try:
            self.events = self._read()
        except (ValueError, sqlite3.Error) as error:
            self.close()
            busy = getattr(error, "sqlite_errorname", "") == "SQLITE_BUSY"
            reason = "another run is using it" if busy else error
            raise InputError(f"{path}: cannot open the journal: {reason}") from None

    def add(self, kind: str, **data: Any) -> None:
        with self._mutex:
            row = kind, json.dumps(data)
            self._db.execute("INSERT INTO events (kind, data) VALUES (?, ?)", row)

    def close(self) -> None:
        with self._mutex:
            self._db.close()

    def _read(self) -> list[tuple[str, dict[str, Any]]]:
        run = self._db.execute
        run("BEGIN EXCLUSIVE")
        # The lock is now kept until the file is closed, or the process dies.
        run("PRAGMA locking_mode = EXCLUSIVE")
        mark, version = (
            run(f"PRAGMA {n}").fetchone()[0] for n in ("application_id", "user_version")
        )
        if not mark and not run("SELECT 1 FROM sqlite_master").fetchone():
            run(_TABLE)
            run(f"PRAGMA application_id = {_APPLICATION}")
            run(f"PRAGMA user_version = {FORMAT}")
        elif mark != _APPLICATION:
            raise ValueError("it is a database of another kind")
        elif version > FORMAT:
            raise ValueError(f"it has format {version}; upgrade soundplan to read it")
        rows = run("SELECT kind, data FROM events ORDER BY number").fetchall()
        run("COMMIT")
        run("PRAGMA synchronous = FULL")
        return [(kind, json.loads(data)) for kind, data in rows]
