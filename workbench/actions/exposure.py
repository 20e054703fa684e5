"""What a change would put where git shares it, whichever verb made the change."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from workbench.disk.conflicts import conflicts_in, may_conflict
from workbench.disk.folders import find_root
from workbench.disk.git import ignored_among
from workbench.disk.journal import Record
from workbench.disk.paths import WorkspacePaths
from workbench.disk.reading import read_text
from workbench.model.decision import Decision
from workbench.model.errors import Refusal
from workbench.model.plan import Append, Edit, Insert, Move, Plan, Replace, Rewrite
from workbench.text.safety import secrets_in
from workbench.text.strings import counted, listed

_FILES_NAMED = 3


class _Swap(NamedTuple):
    """Text that a file loses, and text that it gains."""

    path: str
    old: str = ""
    new: str = ""


def exposures(paths: WorkspacePaths, plan: Plan) -> list[str]:
    """A warning for each tracked file that would gain a likely secret."""
    return _secrets(paths, [*_edited(paths, plan.edits), *_logged(paths, plan.decisions)])


def reversal_warnings(paths: WorkspacePaths, record: Record) -> list[str]:
    """What to know before `record` is taken back: a secret or a conflict would return."""
    swaps = [
        _Swap(step.after(record.moves).path, _joined(change.new), _joined(change.old))
        for step in record.steps
        for change in step.changes
    ]
    moves = _edited(paths, (Move(move.to, move.path) for move in record.moves))
    marked = dict.fromkeys(swap.path for swap in swaps if may_conflict(swap.new.encode()))
    return [*_secrets(paths, [*swaps, *moves]), *_conflicts(paths, record, marked)]


def made_public(paths: WorkspacePaths, sources: Mapping[str, Collection[str | None]]) -> list[str]:
    """`sources` has, for each file that takes in private entries, the files that they come from.

    A personal workspace may be in a repository of its own, within which nothing becomes public.
    """
    roots = _repositories(paths, {*sources, *(s for each in sources.values() for s in each if s)})
    files = [
        file
        for file, each in sources.items()
        if file in roots and any(roots.get(source or "") != roots[file] for source in each)
    ]
    if not files:
        return []
    where = listed(files) if len(files) <= _FILES_NAMED else counted(len(files), "file")
    return [f"This was private, and {where} {'are' if files[1:] else 'is'} shared through git"]


def _edited(paths: WorkspacePaths, edits: Iterable[Edit]) -> Iterator[_Swap]:
    for edit in edits:
        if isinstance(edit, Replace | Rewrite):
            yield _Swap(edit.path, edit.old or "", edit.new or "")
        elif isinstance(edit, Append | Insert):
            yield _Swap(edit.path, new=edit.text)
        elif isinstance(edit, Move):
            for inner, text in _texts_in(paths.absolute(edit.path)):
                yield from (_Swap(edit.path + inner, old=text), _Swap(edit.to + inner, new=text))


def _texts_in(top: str) -> Iterator[tuple[str, str]]:
    """Of a file, or of those in a folder, each with the rest of its path. Git follows no link."""
    below = (os.path.join(folder, name) for folder, _, names in os.walk(top) for name in names)
    for file in below if os.path.isdir(top) and not os.path.islink(top) else [top]:
        with suppress(Refusal):
            if not os.path.islink(file):
                yield file.removeprefix(top).replace(os.sep, "/"), read_text(file) or ""


def _logged(paths: WorkspacePaths, decisions: Iterable[Decision]) -> Iterator[_Swap]:
    """A log takes the notes and reasons that were typed. Titles are masked on their way there."""
    logs = paths.decision_logs
    for decision in decisions:
        said = (v for key, v in decision.data.items() if isinstance(v, str) and key != "becomes")
        yield _Swap(logs[decision.scope], new="\n".join(said))


def _secrets(paths: WorkspacePaths, swaps: Iterable[_Swap]) -> list[str]:
    """A secret that only moves among tracked files is no news."""
    added, removed = defaultdict(list), defaultdict(list)
    for swap in swaps:
        added[swap.path].append(swap.new)
        removed[swap.path].append(swap.old)
    if not (arriving := _in_tracked_files(paths, added)):
        return []
    known = set().union(*_in_tracked_files(paths, removed).values())
    return [
        f"This puts what looks like a secret or private text in {path}, which git can commit"
        # No diff shows a log's lines.
        + ". It is in the note or reason" * (path in paths.decision_logs.values())
        for path, secrets in arriving.items()
        if secrets - known
    ]


def _in_tracked_files(paths: WorkspacePaths, texts: Mapping[str, list[str]]) -> dict[str, set[str]]:
    found = {path: set(secrets_in("\n".join(parts))) for path, parts in texts.items()}
    tracked = _repositories(paths, (path for path, secrets in found.items() if secrets))
    return {path: secrets for path, secrets in found.items() if path in tracked}


def _repositories(paths: WorkspacePaths, some: Iterable[str]) -> dict[str, str]:
    """The root of each path that git tracks, or would after `git add`."""
    inside: dict[str, dict[str, str]] = defaultdict(dict)
    for path in some:
        file = os.path.realpath(paths.absolute(path))
        root = find_root(os.path.dirname(file))
        if os.path.exists(os.path.join(root, ".git")):
            inside[root][path] = os.path.relpath(file, root)
    roots: dict[str, str] = {}
    for root, names in inside.items():
        ignored = ignored_among(root, list(names.values()), unless_tracked=True) or ()
        roots |= {path: root for path, name in names.items() if name not in ignored}
    return roots


def _conflicts(paths: WorkspacePaths, record: Record, marked: Collection[str]) -> list[str]:
    """While git still waits for a file, its markers are what the person expects to get back."""
    if not marked:
        return []
    from workbench.disk.diff import reversal
    from workbench.disk.merge_state import unmerged

    with suppress(Refusal):  # The undo itself will say why it can't be done.
        after, waiting = reversal(paths, record), unmerged(paths.root)
        return [
            f"This puts conflict markers back in {path}, which git now takes for resolved"
            for path in marked
            if path not in waiting and conflicts_in(paths.absolute(path), after.read(path) or "")
        ]
    return []


def _joined(lines: Iterable[bytes]) -> str:
    return b"".join(lines).decode(errors="replace")
