"""Opening a store. A file that is not ours, or is of a newer format, is refused untouched."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path, PurePath
from urllib.parse import quote

from soundplan.evaluation.store.disks import disk_of
from soundplan.pddl.errors import InputError
from soundplan.pddl.source import PathLike

FORMAT = 5
_APPLICATION = int.from_bytes(b"SPLN")
_PATIENCE = 60  # seconds to wait for another process's lock
_FOREIGN = "not a soundplan store; it was left as it is"
_HAS_HEADERS = """SELECT 1 FROM setups
    WHERE settings LIKE '%headers%' OR settings LIKE '%extra_query%'"""


def is_store(path: PathLike) -> bool:
    """False where one can be made: there is no file, or an empty one. Refuses all else."""
    if os.path.exists(path) and not os.path.isfile(path):
        raise InputError.at(path, "a store is a file, and this is not one")
    if not os.path.exists(path) or not os.path.getsize(path):
        return False
    # As immutable, SQLite takes no lock, makes no side file and recovers no journal.
    with _explained(path, "read"), closing(_connect(path, "ro&immutable=1")) as database:
        database.execute("PRAGMA writable_schema = ON")  # bear with a checkpoint in progress
        _check_format(database, path)
    return True


@contextmanager
def reading(path: PathLike) -> Iterator[sqlite3.Connection]:
    """One unchanging view of the store, in the current format, whatever a run adds meanwhile."""
    if not is_store(path):
        raise InputError.at(path, "no such store; `soundplan eval --store FILE` makes one")
    # A journal that a killed run left must be rolled back, which takes the right to write.
    mode = "rw" if os.path.exists(f"{os.path.realpath(path)}-journal") else "ro"
    with _explained(path, "read"), closing(_connect(path, mode)) as database:
        database.execute("BEGIN")
        version = _check_format(database, path)
        if version == FORMAT and disk_of(path).local:
            yield database
            return
        # A copy can be migrated, and holds up no run that has no log. SQLite deletes it itself.
        with closing(sqlite3.connect("", isolation_level=None)) as copy:
            database.backup(copy)
            database.close()
            copy.execute("BEGIN")
            _upgrade(copy, version)
            yield copy


@contextmanager
def writing(path: PathLike) -> Iterator[sqlite3.Connection]:
    """Creates the store if there is none, and brings an older one up to the current format."""
    is_store(path)
    disk = disk_of(path)
    if fault := disk.lock_fault:
        advice = "keep the store on a local disk, and copy it here afterwards"
        raise InputError.at(path, f"{fault}, so two runs could damage the store; {advice}")
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with _explained(path, "write"), closing(_connect(path, "rwc")) as database:
        if not disk.local:  # a log needs memory that all who use the file share
            database.execute("PRAGMA journal_mode = DELETE")
        database.execute("BEGIN IMMEDIATE")
        empty = not database.execute("SELECT 1 FROM sqlite_master").fetchone()
        version = None if empty else _check_format(database, path)
        _upgrade(database, version)
        database.commit()
        if version and version < 3 and database.execute(_HAS_HEADERS).fetchall():
            database.execute("VACUUM")  # or the values that were taken out stay in free pages
        if disk.local:
            _start_log(database)
        try:
            yield database
        finally:
            # At rest it is one plain file, which can be copied, or read where nothing is writable.
            with suppress(sqlite3.Error):  # someone else still has it open
                database.rollback()
                database.execute("PRAGMA busy_timeout = 0")
                database.execute("PRAGMA journal_mode = DELETE")


def uri_of(path: PurePath) -> str:
    """Not `as_uri`, which makes a UNC path's server the URI's host: SQLite takes no host."""
    name = quote(os.fsencode(path.as_posix()), safe="/:")
    return f"file://{name}" if name.startswith("/") else f"file:///{name}"


def _connect(path: PathLike, mode: str) -> sqlite3.Connection:
    uri = f"{uri_of(Path(path).absolute())}?mode={mode}"
    return sqlite3.connect(uri, uri=True, timeout=_PATIENCE, isolation_level=None)


def _check_format(database: sqlite3.Connection, path: PathLike) -> int:
    version: int = database.execute("PRAGMA user_version").fetchone()[0]
    if database.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION or version < 1:
        raise InputError.at(path, _FOREIGN)
    if version > FORMAT:
        raise InputError.at(path, f"this store has format {version}, which needs a newer soundplan")
    return version


def _upgrade(database: sqlite3.Connection, version: int | None) -> None:
    """From `version`, or from an empty file, to the current format."""
    if version == FORMAT:
        return
    from soundplan.evaluation.store.migrations import MIGRATIONS

    # Not executescript(), which would first commit and so let go of the lock.
    for statement in Path(__file__).with_name("schema.sql").read_text("utf-8").split(";\n"):
        database.execute(statement)
    for older in range(version or FORMAT, FORMAT):
        MIGRATIONS[older](database)
    database.execute(f"PRAGMA application_id = {_APPLICATION}")
    database.execute(f"PRAGMA user_version = {FORMAT}")


def _start_log(database: sqlite3.Connection) -> None:
    """With a write-ahead log a commit is cheap, and no reader holds it up."""
    deadline = time.monotonic() + _PATIENCE
    while True:
        try:
            database.execute("PRAGMA journal_mode = WAL")
            database.execute("PRAGMA synchronous = NORMAL")
            return
        except sqlite3.OperationalError as error:
            # SQLite does not wait for this lock by itself.
            if not error.sqlite_errorname.startswith("SQLITE_BUSY") or time.monotonic() > deadline:
                raise
            time.sleep(0.02)


@contextmanager
def _explained(path: PathLike, verb: str) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        match getattr(error, "sqlite_errorname", "").split("_")[1:2]:
            case ["NOTADB"]:
                raise InputError.at(path, _FOREIGN) from None
            case ["FULL" | "IOERR"] if verb == "write":
                advice = "; the trials so far are kept, so make room and run the same command again"
            case _:
                advice = ""
        raise InputError.at(path, f"cannot {verb} the store: {error}{advice}") from None
