"""Where entries come from."""

from typing import NamedTuple


class Mount(NamedTuple):
    """A folder that holds stores: the workspace, the personal workspace, an agent's home.

    Stores see only paths below their mount, so a format reads the same wherever it lives.
    """

    # Prefixes the refs of its entries. Empty for the workspace.
    name: str = ""
    # Prefixes the paths of its entries: an absolute folder ending in "/", or empty.
    base: str = ""

    def ref(self, local_ref: str) -> str:
        return f"{self.name}:{local_ref}" if self.name else local_ref


class Source(NamedTuple):
    """One file of one store."""

    store: str
    mount: Mount
    # Below the mount, with forward slashes.
    local: str
    # Absolute.
    file: str
    # Absolute path of a second file that its entries depend on. It may not exist.
    sidecar: str | None = None

    @property
    def path(self) -> str:
        return self.mount.base + self.local


class Place(NamedTuple):
    """Where a new entry goes."""

    store: str
    local: str
    mount: Mount = Mount()

    @property
    def path(self) -> str:
        return self.mount.base + self.local


class Format(NamedTuple):
    """Where the files of one store live."""

    name: str
    # Globs below a mount. Wildcards skip hidden and dependency folders.
    patterns: tuple[str, ...]
    # The kinds of mount it is looked for in.
    mounts: tuple[str, ...] = ("workspace", "personal")
    sidecar: str | None = None
    # Where `add --store` puts a new entry, below a mount. Without it the store is not offered.
    capture: str | None = None


def in_each(folders: str, *names: str) -> tuple[str, ...]:
    """Patterns for `names` in each of the space-separated `folders`."""
    return tuple(
        f"{folder}/{name}".removeprefix("./") for folder in folders.split() for name in names
    )
