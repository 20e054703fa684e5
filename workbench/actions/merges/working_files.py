"""The workspace's own files as a repair has left them so far, and their versions in git."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property, partial

from workbench.actions.merges.one_file import Parse, Versions
from workbench.disk import merge_state
from workbench.disk.git import file_at
from workbench.disk.merge_state import Commits
from workbench.disk.overlay import FileOverlay, MountFiles
from workbench.disk.paths import WorkspacePaths
from workbench.model.entry import Entry
from workbench.model.errors import Refusal
from workbench.model.plan import Edit, Move, Replace, Rewrite
from workbench.stores.base import Document, Files, Outcome, Store
from workbench.stores.catalog import FORMATS, store_named
from workbench.stores.identity import latest_revisions, mounted, unmounted
from workbench.text.conflict_markers import SIDES, Hunk, Side, names_of, one_side
from workbench.text.globs import fits
from workbench.text.strings import lines_of


class WorkingFiles:
    """An entry's ref has no ordinal here, so that those with one id are seen to share it."""

    def __init__(self, paths: WorkspacePaths) -> None:
        self.paths = paths
        self.sources = [s for s in paths.discover().sources if s.mount == paths.mount]
        self._stores = {source.local: source.store for source in self.sources}
        # Files that are left out, such as those that stay in conflict.
        self.closed: set[str] = set()
        self._edits: list[Edit] = []
        self._overlay = FileOverlay(paths)
        self._parsed: dict[str, tuple[str, list[Entry]]] = {}
        self._versions: dict[str, Versions] = {}

    def text(self, path: str) -> str:
        """Empty for a file that is missing or can't be read, which the index reports."""
        with suppress(Refusal):
            return self._overlay.read(path) or ""
        return ""

    def store_of(self, path: str) -> Store | None:
        """Also of a file that only the other side, or this repair, makes."""
        formats = (known for known in FORMATS if "workspace" in known.mounts)
        names = (known.name for known in formats if any(fits(path, p) for p in known.patterns))
        name = self._stores.get(path) or next(names, None)
        return store_named(name) if name else None

    def parser(self, path: str) -> Parse:
        return partial(self._parse, self.store_of(path), path)

    def _parse(self, store: Store | None, path: str, text: str) -> list[Entry]:
        if store is None:
            return []
        # A heading above an entry is merged apart from it, so only the entry's own words count.
        entries = (
            e._replace(text=e.own_text, title=e.own_title, label="", bare_title="")
            if e.label
            else e
            for e in store.parse(Document(path, text, self.paths.settings)).entries
        )
        return [mounted(entry, store.ref_of(entry), self.paths.mount) for entry in entries]

    def entries(self, *paths: str) -> list[Entry]:
        found = []
        for path in paths or dict.fromkeys([*self._stores, *self._overlay.edits]):
            text = "" if path in self.closed else self.text(path)
            if path not in self._parsed or self._parsed[path][0] != text:
                self._parsed[path] = text, latest_revisions(self.parser(path)(text))
            found += self._parsed[path][1]
        return found

    def sharing_ids(self, path: str) -> list[str]:
        """The files whose entries draw their ids from the same series, `path` included."""
        if (store := self.store_of(path)) is None:
            return [path]
        mine = (each for each, name in self._stores.items() if name == store.name and each != path)
        return [path, *(each for each in mine if store.scope(each) == store.scope(path))]

    # Changes.

    def write(self, *edits: Edit) -> None:
        if any(isinstance(edit, Move) for edit in edits):
            raise Refusal("The repair would move a file", "Settle it in your editor")
        self._edits += edits
        self._overlay.add(edits)
        for edit in edits:
            self._overlay.read(edit.path)  # An edit that doesn't fit is refused now.

    def rewrite(self, path: str, text: str) -> None:
        self.write(Rewrite(path, self._overlay.read(path), text))

    def replace(self, entry: Entry, raw: str) -> Entry:
        self.write(Replace(entry.path, entry.raw, raw, entry.line))
        return next((e for e in self.entries(entry.path) if e.line == entry.line), entry)

    def change(self, entry: Entry, verb: Callable[[Files, Entry], Outcome]) -> Entry:
        """Carry out a store's verb, and give what the entry has become."""
        files = MountFiles(self._overlay, self.paths.mount)
        before = {(found.path, found.raw) for found in self.entries()}
        outcome = verb(files, unmounted(self.current(entry)))
        self.write(*map(files.placed, outcome.edits))
        ref = self.paths.mount.ref(outcome.ref) if outcome.ref else entry.ref
        new = (e for e in self.entries() if e.ref == ref and (e.path, e.raw) not in before)
        return next(new, entry)

    def current(self, entry: Entry) -> Entry:
        """`entry` at the line to which other changes have moved it."""
        same = [found for found in self.entries(entry.path) if found.raw == entry.raw]
        return min(same, key=lambda found: abs(found.line - entry.line), default=entry)

    @contextmanager
    def all_or_nothing(self) -> Iterator[None]:
        done = len(self._edits)
        try:
            yield
        except Refusal:
            del self._edits[done:]
            self._overlay = FileOverlay(self.paths, self._edits)
            raise

    def edits(self) -> list[Edit]:
        """One for each file, so that the diff shows where it ends up and not the way there."""
        overlay = self._overlay
        both = ((path, overlay.original(path).text(), overlay.read(path)) for path in overlay.edits)
        return [Rewrite(path, old, new) for path, old, new in both if old != new]

    # The sides of the merge.

    @cached_property
    def unmerged(self) -> set[str]:
        return merge_state.unmerged(self.paths.root)

    @cached_property
    def under_way(self) -> Commits | None:
        return merge_state.merge_under_way(self.paths.root)

    @cached_property
    def _latest(self) -> Commits | None:
        return self.under_way or merge_state.last_merge(self.paths.root)

    def at(self, commit: str, path: str) -> str:
        return (commit and file_at(self.paths.root, commit, path)) or ""

    def side(self, path: str, side: Side) -> str:
        """A file as one side of the latest merge had it."""
        if path in self._versions:
            return str(getattr(self._versions[path], side))
        return self.at(getattr(self._latest, side), path) if self._latest else ""

    def versions(self, path: str, hunks: Sequence[Hunk]) -> Versions:
        """Git's own, unless someone has edited the file since. Then its markers have the say."""
        lines = lines_of(self.text(path))
        base, ours, theirs = (
            "".join(lines[at] for at in one_side(len(lines), hunks, side))
            for side in ("base", "ours", "theirs")
        )
        has_base = all(hunk.base is not None for hunk in hunks)
        found = Versions(base if has_base else None, ours, theirs, has_base)
        names = names_of(lines, hunks[0])
        if side := self._side_that_made(path, names):
            own = getattr(found, side)
            found = Versions(own, own, own)
        elif commits := self._commits(path):
            texts = [self.at(commit, path) for commit in commits]
            in_git = Versions(texts[0], texts[1], texts[2])
            if _accounts_for(in_git, lines_of(ours) + lines_of(theirs)):
                found = in_git
            elif not has_base and (path in self.unmerged or _has_halves(in_git, lines, hunks)):
                found = found._replace(base=in_git.base)
        self._versions[path] = found._replace(names=names)
        return self._versions[path]

    def _side_that_made(self, path: str, names: tuple[str, str]) -> Side | None:
        """If each side moved one file to a place of its own, git puts one conflict in both.

        Each then goes back to being its side's, and the two are folded as any twins are.
        """
        places = [name.partition(":")[2] for name in names]
        for side, own, other in zip(SIDES, places, places[::-1], strict=True):
            if own != other and own.endswith(path):
                twin = other.removeprefix(own.removesuffix(path))
                with suppress(Refusal):
                    if self._overlay.original(twin).text() == self.text(path):
                        return side
        return None

    def _commits(self, path: str) -> Commits | None:
        if path in self.unmerged:
            return merge_state.STAGES
        return self.under_way or merge_state.last_merge(self.paths.root, path)


def _accounts_for(versions: Versions, lines: list[str]) -> bool:
    """Whether a merge of `versions` would have these lines, no more and no fewer."""
    base, ours, theirs = (Counter(lines_of(text or "")) for text in versions[:3])
    untouched = (line for line in ours.keys() & theirs.keys() if base[line] == 1)
    needed = {*untouched, *((ours.keys() | theirs.keys()) - base.keys())}
    return needed <= set(lines) <= ours.keys() | theirs.keys()


def _has_halves(versions: Versions, lines: list[str], hunks: Sequence[Hunk]) -> bool:
    """Whether these conflicts came from that merge, and not from some other."""
    return all(
        "".join(lines[half.start : half.stop]).rstrip("\n") in text
        for hunk in hunks
        for half, text in ((hunk.ours, versions.ours), (hunk.theirs, versions.theirs))
    )
