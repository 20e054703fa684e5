"""Tell one repository from another by what the file system knows of it, not by what it says.

A name, a remote or a commit can be copied. An inode can't, and it stays through a rename.
"""

import os
import stat
import sys
from contextlib import suppress
from typing import NamedTuple

from workbench.disk.repository import is_bare, top_of

_SECOND = 10**9
_FS_IOC_GETVERSION = 0x80087601
# Git writes it when it makes a repository, and never again.
_WRITTEN_ONCE = "description"


class Birthmark(NamedTuple):
    # Of git's folder, or of the workspace's own if it has none. Zero if there is no such folder.
    inode: int = 0
    # Inodes are used again, and this tells their uses apart. Zero where the system won't say.
    generation: int = 0
    is_git: bool = False
    # When git made the repository that it is or lies in, in nanoseconds. A move to another disk
    # keeps this, and so does a backup.
    made: int = 0
    # Git made it in this very place, so that no copy of a template has the same `made`.
    is_original: bool = False

    def is_same_folder(self, earlier: "Birthmark") -> bool:
        if (self.inode, self.generation) != (earlier.inode, earlier.generation):
            return False
        return bool(self.generation) or (bool(self.made) and self.made == earlier.made)

    def is_copy_of(self, earlier: "Birthmark") -> bool:
        is_exact = self.made == earlier.made and bool(self.made % _SECOND)
        return is_exact and self.is_git and earlier.is_original and not self.is_original

    def can_succeed(self, earlier: "Birthmark") -> bool:
        """Whether it may be the repository that was last seen at the same path."""
        if self.is_git != earlier.is_git:
            return False
        if self[:4] == earlier[:4] or not (self.is_git or (self.made and earlier.made)):
            return True
        if self.made % _SECOND:
            return self.made == earlier.made
        # Some backups keep only whole seconds.
        is_same_second = self.made == earlier.made - earlier.made % _SECOND
        return is_same_second and (earlier.is_original or not self.is_git)


def birthmark(main: str) -> Birthmark:
    git = os.path.join(main, ".git")
    if not os.path.lexists(git):
        if not is_bare(main):
            top = top_of(main)
            return folder_mark(main)._replace(made=birthmark(top).made if top else 0)
        git = main
    mark = folder_mark(git)._replace(is_git=True)
    # Through a link, it would be another repository's.
    if not os.path.islink(git):
        with suppress(OSError):
            once = os.lstat(os.path.join(git, _WRITTEN_ONCE))
            is_original = once.st_mtime_ns == once.st_ctime_ns
            return mark._replace(made=once.st_mtime_ns, is_original=is_original)
    return mark


def folder_mark(path: str) -> Birthmark:
    try:
        status = os.lstat(path)
    except OSError:
        return Birthmark()
    return Birthmark(status.st_ino, _generation(path, status))


def link_mark(root: str) -> str:
    """Of a worktree's `.git` file, by which it is known while git's pointers are out of date."""
    with suppress(OSError):
        status = os.lstat(os.path.join(root, ".git"))
        if stat.S_ISREG(status.st_mode) and status.st_nlink == 1:
            return f"{status.st_ino}-{status.st_ctime_ns}"
    return ""


def arrival(root: str) -> float:
    """When the repository or worktree at `root` was made or copied, in seconds."""
    for name in (f".git/{_WRITTEN_ONCE}", ".git", ""):
        with suppress(OSError):
            return os.lstat(os.path.join(root, name)).st_ctime
    return 0


def _generation(path: str, status: os.stat_result) -> int:
    if sys.platform == "linux" and (stat.S_ISDIR(status.st_mode) or stat.S_ISREG(status.st_mode)):
        import fcntl

        with suppress(OSError):
            descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
            try:
                return int.from_bytes(fcntl.ioctl(descriptor, _FS_IOC_GETVERSION, bytes(8)))
            finally:
                os.close(descriptor)
    return int(getattr(status, "st_birthtime", 0) * _SECOND)
