"""Find the instruction files that no pattern names: nested ones, imported ones, and links.

That takes a look at every folder which git doesn't ignore, so discovery only reads what the last
survey found. A survey costs one stat for each folder, and lists only those that have changed. The
hooks and the app's first frame don't wait for one, and a search in a large tree not every time.
"""

import json
import marshal
import os
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from workbench.clients import MANUALS, RULES_FOLDERS
from workbench.disk.discovery import DEPENDENCIES, Walk
from workbench.disk.folders import is_younger, within, write_private
from workbench.disk.paths import WorkspacePaths
from workbench.disk.reading import read_text
from workbench.features.instructions.families import (
    PROSE_ENDINGS,
    STORE_NAME,
    folder_of,
    is_instruction_file,
)
from workbench.model.errors import BadFile
from workbench.model.source import Mount, Source
from workbench.search.changes import signature

_VERSION = 1
# A client's hidden folder -> the one folder in it that holds instructions, or "" for all of them.
# People keep an AGENTS.md anywhere below .github.
_HIDDEN = dict(folder.partition("/")[::2] for folder in RULES_FOLDERS) | {".github": ""}
_NEVER_OURS = ("node_modules", "vendor", "site-packages", "__pycache__")
# Without git to say what is ignored, the workspace may be a whole home folder.
_MOST_WITHOUT_GIT = 5000
# Over more folders than this, a survey takes half as long as Python's start. One that is hurried
# is then left out, if there has been one within so many seconds.
LARGE_TREE, _RECENT_SECONDS = 2000, 60
SURVEYED = "large-tree-surveyed"
_HOPS = 7
# A folder that changed as lately as this may change again and keep its time.
_TICK = 2 * 10**9

# A folder, as "src/api/" or "" -> when it last changed.
Times = dict[str, int]
# A folder -> its files that matter, and its folders. Most have neither, and are left out.
Listings = dict[str, tuple[list[str], list[str]]]
# A file's path -> its `mount` and `base`, its `links`, the `scope` of the files that import it,
# and whether it is `ignored` by git. The store is given this as the file's sidecar.
Findings = dict[str, dict[str, Any]]


def survey(paths: WorkspacePaths, indexed: Iterable[tuple[str, str]], hurried: bool) -> bool:
    """Whether it found something new. `indexed` is each file's path, and its mount and store."""
    stamp = os.path.join(paths.own.cache, SURVEYED)
    if paths.mount.name or (hurried and is_younger(stamp, _RECENT_SECONDS)):
        return False
    memo = os.path.join(paths.own.cache, f"folders-{_VERSION}")
    before = _recalled(memo)
    times, listings, ignores, state, read = before
    times, listings, ignores = _swept(paths.root, times, listings, ignores)
    named = sorted(
        folder + name
        for folder, (names, _) in listings.items()
        for name in names
        if name != _IGNORE
    )
    homes = paths.connections.agents
    users = sorted(
        (path, mount)
        for path, origin in indexed
        if origin.endswith(f":{STORE_NAME}") and (mount := origin.partition(":")[0]) in homes
    )
    inputs = [named, users, ignores, repr(paths.connections)]
    is_new = False
    if state != [inputs, signature(*read).value] or (read and not os.path.exists(_file(paths))):
        since = time.time_ns()
        findings, read = _findings(paths, named, users)
        now = signature(*read, since=since)
        state = None if now.fresh else [inputs, now.value]
        is_new = findings != _saved(paths)
        if is_new or (read and not os.path.exists(_file(paths))):
            with suppress(OSError):
                write_private(_file(paths), json.dumps(findings).encode())
    with suppress(OSError):
        if (after := (times, listings, ignores, state, read)) != before:
            write_private(memo, marshal.dumps(after))
        if len(times) > LARGE_TREE:
            write_private(stamp, b"")
    return is_new


def add_surveyed(paths: WorkspacePaths, walk: Walk) -> None:
    """A file that is another store's stays that store's, even if it is imported."""
    walk.consult(sidecar := _file(paths))
    for path, found in _saved(paths).items():
        mount, file = Mount(found["mount"], found["base"]), os.path.realpath(paths.absolute(path))
        walk.consult(paths.absolute(path))  # If it is a link, it may come to lead elsewhere.
        walk.consult(file)
        is_allowed = mount.name in paths.connections.agents if mount.name else paths.reaches(file)
        if is_allowed and os.path.isfile(file):
            says_more = found["links"] or found["scope"] or found["ignored"]
            local = path.removeprefix(mount.base)
            walk.add(Source(STORE_NAME, mount, local, file, sidecar if says_more else None))


def _file(paths: WorkspacePaths) -> str:
    return os.path.join(paths.own.cache, f"instruction-files-{_VERSION}.json")


def _saved(paths: WorkspacePaths) -> Findings:
    with suppress(OSError, ValueError), open(_file(paths), "rb") as stream:
        return found if isinstance(found := json.load(stream), dict) else {}
    return {}


def _recalled(memo: str) -> tuple[Times, Listings, int, object, list[str]]:
    with suppress(OSError, ValueError, EOFError, TypeError), open(memo, "rb") as stream:
        times, listings, ignores, state, read = marshal.loads(stream.read())
        return dict(times), dict(listings), ignores, state, list(read)
    return {}, {}, 0, None, []


# The folders.

_IGNORE = ".gitignore"


def _swept(
    root: str, times: Times, listings: Listings, ignores: int
) -> tuple[Times, Listings, int]:
    """The tree as it is now, and the signature of the files that say what git ignores."""
    was_known, times, listings = bool(times), dict(times) or {"": 0}, dict(listings)
    _sweep(root, times, listings)
    rules = sorted(f"{root}/{f}{_IGNORE}" for f, (names, _) in listings.items() if _IGNORE in names)
    now = signature(f"{root}/.git/info/exclude", *rules).value
    return _swept(root, {}, {}, now) if was_known and now != ignores else (times, listings, now)


def _sweep(root: str, times: Times, listings: Listings) -> None:
    """List again the folders that have changed, and then those that are new, level by level."""
    level, has_git = _changed(root, times), True
    while level:
        # One may have gone with a folder above it.
        new = [inner for f in level if f in times for inner in _relist(root, f, times, listings)]
        ignored = _ignored(root, [f for f in new if not _is_a_clients(f)], has_git)
        has_git = ignored is not None
        if ignored is None:
            usual = [f for f in new if f.split("/")[-2] not in DEPENDENCIES]
            level = usual[: max(_MOST_WITHOUT_GIT - len(times), 0)]
        else:
            level = [folder for folder in new if folder not in ignored]
        times.update(dict.fromkeys(level, 0))


def _changed(root: str, times: Times) -> list[str]:
    changed = []
    for folder, known in times.items():
        try:
            if not known or os.stat(f"{root}/{folder}").st_mtime_ns != known:
                changed.append(folder)
        except OSError:
            changed.append(folder)
    return changed


def _relist(root: str, folder: str, times: Times, listings: Listings) -> list[str]:
    """Note what the folder holds now, and give its folders that are new."""
    before, settled = set(listings.pop(folder, ((), ()))[1]), time.time_ns() - _TICK
    try:
        changed, (names, folders) = os.stat(f"{root}/{folder}").st_mtime_ns, _listing(root, folder)
    except OSError:
        changed, names, folders = 0, [], []
    times[folder] = changed if changed < settled else 0
    if names or folders:
        listings[folder] = names, folders
    gone = list(before.difference(folders))
    while gone:
        times.pop(inner := gone.pop(), None)
        gone += listings.pop(inner, ((), ()))[1]
    return [inner for inner in folders if inner not in before]


def _listing(root: str, folder: str) -> tuple[list[str], list[str]]:
    with os.scandir(f"{root}/{folder}") as listing:
        items = list(listing)
    names: list[str] = []
    folders: list[str] = []
    # Another checkout, such as a submodule or a worktree, has its own instructions.
    if folder and any(item.name == ".git" for item in items):
        return names, folders
    only, is_hidden = _HIDDEN.get(folder[:-1].rpartition("/")[2]), _is_a_clients(folder)
    for item in items:
        name = item.name
        if item.is_dir(follow_symlinks=False):
            is_plain = name[0] != "." and name not in _NEVER_OURS and name.isprintable()
            if name == only if only else is_plain or name in _HIDDEN:
                folders.append(f"{folder}{name}/")
        elif (
            name in MANUALS
            or name == _IGNORE
            or ((is_hidden or name[0] == ".") and is_instruction_file(folder + name))
        ):
            names.append(name)
    return sorted(names), sorted(folders)


def _is_a_clients(folder: str) -> bool:
    """A client loads from its own folder even where git ignores that."""
    return folder.startswith(".") or "/." in folder


def _ignored(root: str, some: Sequence[str], has_git: bool = True) -> set[str] | None:
    """None if git can't tell."""
    if not (has_git and os.path.exists(f"{root}/.git")):
        return None
    if not some:
        return set()
    from workbench.disk.git import ignored_among

    return ignored_among(root, some)


# The files.


def _findings(
    paths: WorkspacePaths, named: Sequence[str], users: Sequence[tuple[str, str]]
) -> tuple[Findings, list[str]]:
    """And every file that they depend on, which may not exist."""
    findings: Findings = {}
    read: list[str] = []
    for path, links in _one_name_each(paths, named):
        findings[path] = _finding(paths.mount, links=links)
    # What the user's own files import is indexed too, and is no file that a client starts from.
    imported = {path for path, found in _saved(paths).items() if found["mount"]}
    roots = [(path, paths.mount) for path in findings]
    for path, name in users:
        if path not in imported:
            roots.append((path, Mount(name, paths.connections.agents[name].rstrip("/") + "/")))
    scopes: dict[str, list[str]] = {}
    for root, mount in roots:
        folder = "" if mount.name else folder_of(root)
        for path in _imported(paths, root, mount, read):
            if path not in findings or path in scopes:
                findings.setdefault(path, _finding(mount))
                scopes.setdefault(path, []).append(f"{folder}**" if folder else "")
    for path, globs in scopes.items():
        findings[path]["scope"] = list(dict.fromkeys(globs)) if all(globs) else []
    inside = [path for path in findings if not os.path.isabs(path)]
    for path in _ignored_files(paths.root, inside):
        findings[path]["ignored"] = True
    read += (paths.absolute(path) for path in named)
    # Discovery finds the others by their patterns, and needn't look again for their sake.
    return {p: found for p, found in findings.items() if p in scopes or _is_news(p, found)}, read


def _finding(mount: Mount, links: Sequence[str] = ()) -> dict[str, Any]:
    return {
        "mount": mount.name,
        "base": mount.base,
        "links": list(links),
        "scope": [],
        "ignored": False,
    }


def _is_news(path: str, found: dict[str, Any]) -> bool:
    return bool(found["links"] or found["ignored"] or folder_of(path))


def _ignored_files(root: str, files: Sequence[str]) -> set[str]:
    if not (files and os.path.exists(f"{root}/.git")):
        return set()
    from workbench.disk.git import ignored_among

    return (ignored_among(root, files, unless_tracked=True) or set()) & set(files)


def _one_name_each(paths: WorkspacePaths, named: Sequence[str]) -> Iterator[tuple[str, list[str]]]:
    """Each file under its own name, else that of its topmost link, and then its other names."""
    by_file: dict[str, list[str]] = {}
    for path in sorted(named, key=lambda path: (path.count("/"), path)):
        file = os.path.realpath(paths.absolute(path))
        if paths.reaches(file) and os.path.isfile(file):
            by_file.setdefault(file, []).append(path)
    for file, names in by_file.items():
        path = own if (own := paths.shown(file)) in names else names[0]
        yield path, [name for name in names if name != path]


def _imported(paths: WorkspacePaths, root: str, mount: Mount, read: list[str]) -> Iterator[str]:
    """The prose that `root` imports, however indirectly, from inside its own mount."""
    from workbench.text.directives import imports_in

    level, seen = [paths.absolute(root)], set()
    for _ in range(_HOPS):
        read += level
        found = []
        for file in level:
            with suppress(BadFile):
                for _, target in imports_in(read_text(file) or ""):
                    target = target.rstrip(".,;:)")
                    if target.lower().endswith(PROSE_ENDINGS) and "\0" not in target:
                        folder = os.path.dirname(file)
                        found.append(os.path.join(folder, os.path.expanduser(target)))
        read += found
        level = []
        for file in map(os.path.realpath, found):
            is_inside = within(file, os.path.realpath(mount.base) if mount.name else paths.root)
            if is_inside and file not in seen and os.path.isfile(file):
                seen.add(file)
                level.append(file)
                yield paths.shown(file)
