"""Whether a store's file is on this machine's own disk, and whether its locks can be trusted."""

import os
from pathlib import Path, PurePath
from typing import NamedTuple

from soundplan.pddl.source import PathLike

_LOCAL = {
    *("apfs", "bcachefs", "btrfs", "exfat", "ext2", "ext3", "ext4", "f2fs", "fat32", "hfs"),
    *("ntfs", "ntfs3", "overlay", "refs", "tmpfs", "ufs", "vfat", "xfs", "zfs"),
}
# Mounted with one of these, NFS, Lustre or SMB keeps a lock from the other machines.
_PRIVATE_LOCKS = {
    *("nolock", "nolocks", "locallocks", "local_lock=all", "local_lock=posix"),
    *("localflock", "noflock", "nobrl"),
}


class Disk(NamedTuple):
    """A mounted file system. One that is not known to be local is taken for a network's."""

    kind: str = ""
    options: frozenset[str] = frozenset()

    @property
    def local(self) -> bool:
        return self.kind in _LOCAL and "remote" not in self.options

    @property
    def lock_fault(self) -> str | None:
        """The reason why two machines could write one file at once, if there is one."""
        if private := sorted(self.options & _PRIVATE_LOCKS):
            return f"this {self.kind} file system is mounted with {private[0]}"
        return f"{self.kind} shares no locks" if self.kind.endswith("sshfs") else None


def disk_of(path: PathLike) -> Disk:
    import psutil

    place = Path(os.path.realpath(path))
    above = [m for m in psutil.disk_partitions(all=True) if place.is_relative_to(m.mountpoint)]
    if not above:  # as for a UNC path
        return Disk()
    # Of two mounts at one point, the later hides the earlier.
    mount = max(reversed(above), key=lambda mount: len(PurePath(mount.mountpoint).parts))
    return Disk(mount.fstype.lower(), frozenset(mount.opts.split(",")))
