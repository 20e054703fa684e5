"""What the index has yet to take in. For unchanged files this costs one stat each."""

import os
import zlib
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from workbench.disk.paths import WorkspacePaths
from workbench.model.source import Source
from workbench.registry import features
from workbench.search import changes
from workbench.search.index_folder import Memo
from workbench.search.snapshot import Snapshot

PACKAGE = os.path.dirname(os.path.dirname(__file__))
_FILLS_NOTHING = ("__pycache__", "tui")
_INSTALLATIONS = 8


@cache
def code_edition(cache_folder: str, *folders: str) -> str:
    """A checksum of the code that fills an index, so that no release has to say that it changed.

    It is of the code's text, so two installations of one release can share an index. The text is
    read once; after that, a file costs one stat. `folders` are below the package.
    """
    files = sorted(file for folder in folders for file in _modules(f"{PACKAGE}/{folder}"))
    now, memo = changes.signature(*files), Memo(os.path.join(cache_folder, "editions"))
    known = memo.read()
    for fact in known:
        if fact.startswith(f"{now.value}:") and not now.fresh:
            return fact.partition(":")[2]
    checksum = 0
    for file in files:
        with open(file, "rb") as stream:
            checksum = zlib.crc32(file.removeprefix(PACKAGE).encode() + stream.read(), checksum)
    if not now.fresh:
        memo.write({f"{now.value}:{checksum}", *(known if len(known) < _INSTALLATIONS else ())})
    return str(checksum)


def _modules(folder: str) -> Iterator[str]:
    for found in os.scandir(folder):
        if found.name.endswith(".py") and found.is_file():
            yield found.path
        elif found.name not in _FILLS_NOTHING and found.is_dir():
            yield from _modules(found.path)


# The settings that a store's `parse` may look at.
_PARSED_WITH = ("confirmations", "failures")


class Backlog(NamedTuple):
    edition: str
    # The index was made by other code or settings, or not at all.
    outdated: bool
    sources: list[Source]
    # Paths.
    gone: list[str]
    decisions: bool
    # Guess where large files have changed, and leave the proof to the next refresh.
    hasty: bool = False

    def __bool__(self) -> bool:
        return bool(self.outdated or self.sources or self.gone or self.decisions)


def origin(source: Source) -> str:
    return f"{source.mount.name}:{source.store}"


def edition_of(paths: WorkspacePaths) -> str:
    code = code_edition(paths.folders.cache, *filling_code())
    return repr([code, *(getattr(paths.settings, name) for name in _PARSED_WITH)])


def is_of_other_code(edition: str, paths: WorkspacePaths) -> bool:
    return bool(edition) and repr(code_edition(paths.folders.cache, *filling_code())) not in edition


@cache
def filling_code() -> list[str]:
    """The folders of the code that finds, parses and indexes entries."""
    with_stores = (name.rpartition(".")[2] for name, each in features().items() if each.formats)
    core = "model", "text", "stores", "clients", "disk", "search"
    return [*core, *(f"features/{name}" for name in with_stores)]


def find_backlog(
    paths: WorkspacePaths, sources: Sequence[Source], snapshot: Snapshot, memo: Memo, hasty: bool
) -> Backlog:
    catalog = snapshot.catalog
    if (edition := edition_of(paths)) != catalog.edition:
        return Backlog(edition, True, list(sources), list(snapshot.files), True)
    gone, changed = dict(snapshot.files), []
    doubtful = []
    for source in sources:
        now = changes.signature(source.file, source.sidecar)
        number, known_as, signature, is_doubtful = gone.pop(source.path, (0, "", None, False))
        if signature != now.value or known_as != origin(source):
            changed.append(source)
        elif is_doubtful:
            doubtful.append((source, number, now))
    if doubtful and not hasty:
        changed += _rewritten_unseen(doubtful, snapshot, memo)
    decisions = changes.signature(*paths.decision_files).value != catalog.decisions
    return Backlog(edition, False, changed, list(gone), decisions, hasty)


def _rewritten_unseen(
    doubtful: Sequence[tuple[Source, int, changes.Signature]], snapshot: Snapshot, memo: Memo
) -> list[Source]:
    """Compare files that were read in haste, or within a clock tick of their last write."""
    before, vouched, changed = memo.read(), set(), []
    for source, number, now in doubtful:
        fact = f"{number}:{now.value}"
        if fact not in before:
            manifest = snapshot.manifest(number)
            same = changes.still_holds(source.file, manifest.blocks)
            if not (same and changes.still_holds(source.sidecar, manifest.sidecar)):
                changed.append(source)
                continue
        if not now.fresh:
            vouched.add(fact)
    if vouched - before:
        memo.write(vouched)
    return changed
