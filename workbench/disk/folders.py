"""The user's own folders. Asking for one creates nothing."""

import os
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import NamedTuple

from workbench.text.strings import checksum

# On Windows, a file that any program has open can't be renamed, replaced or removed.
_OPEN_FILE_SECONDS = 2.0 if sys.platform == "win32" else 0.0
# What platformdirs would answer. Importing it takes longer than starting Python does.
_USUAL = {
    "linux": (".config", ".local/share", ".local/state", ".cache"),
    "darwin": (*["Library/Application Support"] * 3, "Library/Caches"),
}
_MOVED_BY = ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME")


class Folders(NamedTuple):
    config: str
    # `data` holds what can't be made again, `state` the journal, drafts and counters.
    data: str
    state: str
    cache: str

    @property
    def write_lock(self) -> str:
        return os.path.join(self.state, "lock")

    @property
    def faults_log(self) -> str:
        return os.path.join(self.state, "faults.log")

    def of_workspace(self, root: str) -> "Folders":
        """The part of each that is named after a path. `WorkspacePaths.own` is a repository's."""
        return self.named(path_key(root))

    def of_every_workspace(self) -> list["Folders"]:
        """Those that have data or state."""
        above = self.named("")
        tops = filter(os.path.isdir, (above.data, above.state))
        return [self.named(key) for key in sorted({key for top in tops for key in os.listdir(top)})]

    def named(self, key: str) -> "Folders":
        return Folders(*(os.path.join(folder, "workspaces", key) for folder in self))


def path_key(root: str) -> str:
    return f"{os.path.basename(root)[:40]}-{checksum(os.fsencode(root))}"


def user_folders() -> Folders:
    if home := os.environ.get("WORKBENCH_HOME"):
        return folders_under(os.path.realpath(os.path.expanduser(home)))
    if sys.platform in _USUAL and not any(map(os.environ.get, _MOVED_BY)):
        usual = (os.path.expanduser(f"~/{folder}/workbench") for folder in _USUAL[sys.platform])
        return Folders(*map(os.path.realpath, usual))
    from platformdirs import PlatformDirs

    found = PlatformDirs("workbench", appauthor=False)
    folders = found.user_config_dir, found.user_data_dir, found.user_state_dir, found.user_cache_dir
    return Folders(*map(os.path.realpath, folders))


def folders_under(home: str) -> Folders:
    return Folders(*(os.path.join(home, name) for name in Folders._fields))


def make_private(folder: str) -> None:
    """Create `folder`, and whatever is missing above it, for its owner alone."""
    if not os.path.isdir(folder):
        if (above := os.path.dirname(folder)) != folder:  # A missing drive is its own parent.
            make_private(above)
        os.makedirs(folder, mode=0o700, exist_ok=True)


def write_private(file: str, data: bytes, durable: bool = False) -> None:
    """Atomically replace one of the workbench's own files: a draft, a counter, a cache."""
    make_private(os.path.dirname(file))
    temporary = f"{file}.{os.urandom(4).hex()}.tmp"
    try:
        with open(
            temporary, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)
        ) as stream:
            stream.write(data)
            if durable:
                stream.flush()
                os.fsync(stream.fileno())
        rename(temporary, file)
        if durable:
            sync_folders([file])
    finally:
        if os.path.lexists(temporary):
            os.unlink(temporary)


def is_younger(file: str, seconds: float) -> bool:
    """Whether it exists, and was written or touched less than so long ago."""
    try:
        return 0 <= time.time() - os.path.getmtime(file) < seconds
    except OSError:
        return False


def rename(source: str, target: str) -> None:
    """Atomically, over whatever is at `target`."""
    _once_closed(lambda: os.replace(source, target))


def remove(file: str) -> None:
    """For a file that another program may be reading just now."""
    _once_closed(lambda: os.unlink(file))


def _once_closed(change: Callable[[], None]) -> None:
    deadline = time.monotonic() + _OPEN_FILE_SECONDS
    while time.monotonic() < deadline:
        with suppress(PermissionError):
            return change()
        time.sleep(0.02)
    return change()


def sync_folders(files: Iterable[str]) -> None:
    """Make it outlast a loss of power that these names were made, renamed or removed."""
    for folder in dict.fromkeys(map(os.path.dirname, files)):
        # Windows can't open a folder, and some file systems can't sync one.
        with suppress(OSError):
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)


def within(path: str, folder: str) -> bool:
    """Whether a resolved path is `folder` or lies below it."""
    if os.sep != "/":  # Windows takes either separator and any case, and plans use "/".
        path, folder = os.path.normcase(path), os.path.normcase(folder)
    return path == folder or path.startswith(os.path.join(folder, ""))


def is_reserved(path: str) -> bool:
    """Whether Windows would take a part of it for a device, a hidden stream or another name."""
    if os.sep == "/":
        return False
    import re

    reserved = r'[<>:"|?*]|[. ]$|^(?:con|prn|aux|nul|com[1-9]|lpt[1-9]) *(?:\.|$)'
    names = os.path.splitdrive(path)[1].replace(os.sep, "/").split("/")
    return any(re.search(reserved, name, re.I) for name in names if name not in (".", ".."))


def is_workspace(folder: str) -> bool:
    return any(os.path.exists(os.path.join(folder, mark)) for mark in (".git", ".workbench"))


def find_root(start: str) -> str:
    """The nearest folder at or above `start` that holds .git or .workbench, else `start`."""
    start = folder = os.path.realpath(start)
    while not is_workspace(folder):
        folder, below = os.path.dirname(folder), folder
        if folder == below:
            return start
    return folder
