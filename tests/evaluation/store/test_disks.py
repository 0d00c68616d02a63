import sqlite3
import subprocess
import sys
from collections import namedtuple
from contextlib import closing
from pathlib import PurePosixPath, PureWindowsPath

import pytest

from soundplan import InputError, evaluate
from soundplan.evaluation.store.file import reading, uri_of
from tests.evaluation.lamps import counts, reciter

Mount = namedtuple("Mount", "mountpoint fstype opts")


@pytest.fixture
def mount(tmp_path, monkeypatch):
    """Says what kind of file system holds the test's folder."""

    def mounted(kind, options="rw"):
        mounts = [Mount("/", "ext4", "rw"), Mount(str(tmp_path.resolve()), kind, options)]
        monkeypatch.setattr("psutil.disk_partitions", lambda all: mounts)

    return mounted


@pytest.mark.parametrize(
    ("kind", "options", "logged"),
    [
        ("xfs", "rw", True),
        ("NTFS", "rw,fixed", True),
        ("NTFS", "rw,remote", False),
        ("nfs4", "rw,local_lock=none", False),
        ("lustre", "rw,flock", False),
        ("unheard-of", "rw", False),
    ],
)
def test_only_a_local_disk_gets_a_write_ahead_log(suite, store, mount, kind, options, logged):
    mount(kind, options)
    seen = set()

    def watcher(messages):
        seen.add(store.with_name("runs.db-wal").exists())
        return reciter(messages)

    evaluate(suite, watcher, store=store)
    assert (seen, counts(store)) == ({logged}, [(3, 3, 0)])


@pytest.mark.parametrize(
    ("kind", "options"), [("nfs", "rw,nolock"), ("lustre", "localflock"), ("fuse.sshfs", "rw")]
)
def test_a_file_system_that_shares_no_locks_is_refused(suite, store, mount, kind, options):
    mount(kind, options)
    with pytest.raises(InputError, match="keep the store on a local disk"):
        evaluate(suite, reciter, store=store)
    assert not store.exists()


def test_a_reader_on_a_network_does_not_hold_up_a_run(suite, store, mount):
    mount("nfs4")
    evaluate(suite, reciter, store=store)
    with reading(store) as database:
        evaluate(suite, reciter, store=store, samples=2)
        assert database.execute("SELECT count(*) FROM trials").fetchone() == (3,)


def test_a_store_opens_after_a_kill_in_the_middle_of_a_write_without_a_log(suite, store):
    evaluate(suite, reciter, store=store)
    script = """import os, sqlite3, sys
database = sqlite3.connect(sys.argv[1])
database.execute("PRAGMA cache_size = 1")
database.execute("DELETE FROM trials")
database.execute("UPDATE texts SET text = zeroblob(99999)")
os._exit(0)"""
    subprocess.run([sys.executable, "-c", script, store], check=True)
    assert store.with_name("runs.db-journal").exists()
    assert counts(store) == [(3, 3, 0)]


@pytest.mark.parametrize(
    ("path", "uri"),
    [
        (PureWindowsPath(r"\\server\share\my runs.db"), "file:////server/share/my%20runs.db"),
        (PureWindowsPath(r"C:\runs\a#1.db"), "file:///C:/runs/a%231.db"),
        (PurePosixPath("/runs/50%?.db"), "file:///runs/50%25%3F.db"),
    ],
)
def test_a_path_becomes_a_uri_with_no_host(path, uri):
    assert uri_of(path) == uri


def test_sqlite_opens_the_uri_of_a_unc_path(store):
    """Elsewhere than on Windows, //tmp/x is /tmp/x."""
    with closing(sqlite3.connect(uri_of(PureWindowsPath(f"/{store}")), uri=True)) as database:
        database.execute("CREATE TABLE mine (x)")
    assert store.exists()
