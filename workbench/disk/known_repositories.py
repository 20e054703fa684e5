"""The repositories that the user has opened, and which private folders belong to each.

`repositories.jsonl` has a line for each. It is kept with the user's data, since looking at a
repository writes nothing in it.
"""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from workbench.disk.birthmark import Birthmark, arrival, birthmark, folder_mark, link_mark
from workbench.disk.folders import (
    Folders,
    find_root,
    is_workspace,
    make_private,
    path_key,
    within,
    write_private,
)
from workbench.disk.repository import Worktree, checkout_at, is_bare, linked_worktrees
from workbench.model.errors import BadFile, Problem, Refusal, check_version
from workbench.text.strings import checksum

VERSION = 1
_PATIENCE = 2.0


class Filing(NamedTuple):
    """One set of private folders."""

    key: str
    # What `connections.json` lists its approvals under: the path at which it was first opened.
    name: str
    # The worktree whose steps its journal holds, where they don't say.
    checkout: str = ""


class Repository(NamedTuple):
    main: str
    mark: Birthmark
    # New data goes to the first. The others are what release 0.1.0 kept for each worktree.
    filings: tuple[Filing, ...]
    # Every folder that has been a checkout of it -> since when, if it was another's before.
    places: dict[str, float]
    # A worktree's name -> its `link_mark`.
    links: dict[str, str]
    is_listed: bool = True

    @property
    def is_at_home(self) -> bool:
        """Whether it is still where it was last seen."""
        mark = birthmark(self.main)
        # One that was opened while git's pointers were wrong may turn out to be a worktree.
        is_there = bool(mark.inode) and not checkout_at(self.main).name
        return is_there and (mark.is_same_folder(self.mark) or mark.can_succeed(self.mark))

    def checkouts(self) -> dict[str, str]:
        """Those that exist now, by name."""
        if not self.is_at_home:
            return {}
        return ({} if is_bare(self.main) else {"": self.main}) | linked_worktrees(self.main)

    def place_of(self, path: str) -> str | None:
        return max((place for place in self.places if within(path, place)), key=len, default=None)

    def held(self, folder: str, time: str) -> bool:
        """Whether a folder was in one of its checkouts at that time, or is now if none is known."""
        from workbench.text.dates import now, parse_time

        if not os.path.isabs(folder) or "\0" in folder:
            return False
        folder, when = os.path.realpath(folder), (parse_time(time) or now()).timestamp()
        root, place = find_root(folder), self.place_of(folder)
        if place and when < self.places[place]:
            return False
        if checkout_at(root).main == self.main:
            return True
        if place is None:
            return False
        is_anothers = is_workspace(root) and within(root, place)
        return not is_anothers or (root == place and when < arrival(root))


def identify(folders: Folders, root: str, in_passing: bool) -> tuple[Repository, Worktree]:
    """The repository of the workspace at `root`, noted as opened there."""
    checkout = checkout_at(root)
    if within(root, folders.data):
        filing = Filing(path_key(root), root)
        return Repository(root, Birthmark(), (filing,), {root: 0}, {}), Worktree(root)
    mark, link = birthmark(checkout.main), link_mark(root)
    for known in _read(folders, mentioning=root)[0]:
        is_same = (known.main, known.mark[:4]) == (checkout.main, mark[:4]) and root in known.places
        is_linked = not checkout.name or link == known.links.get(checkout.name)
        if is_same and (known.is_listed or in_passing) and is_linked:
            return known, checkout
    # A home that is full or can't be written still lets the person look.
    with suppress(OSError, Refusal), _changing(folders) as every:
        return _note(folders, every, root, checkout, mark)
    return _note(folders, _read(folders)[0], root, checkout, mark)


def known_repositories(folders: Folders) -> list[Repository]:
    return _read(folders)[0]


def problems(folders: Folders) -> list[Problem]:
    return [problem for problem, _ in _read(folders)[1]]


def unlist(folders: Folders, repository: Repository) -> None:
    """Its data stays, and it is listed again when it is next opened."""
    with _changing(folders) as every:
        every[:] = [
            known._replace(is_listed=False) if known.filings == repository.filings else known
            for known in every
        ]


def left_at(folders: Folders, path: str, heir: Repository) -> list[Filing]:
    """What was kept for repositories that were at `path` and are there no longer."""
    every = _read(folders)[0]
    gone = (known for known in every if known.main == path and not known.is_at_home)
    filings = [filing for known in gone for filing in known.filings if filing not in heir.filings]
    if not os.path.exists(path):
        filings += _unclaimed(folders, every, {"": path})
    return filings


def adopt(folders: Folders, heir: Repository, filings: list[Filing], path: str) -> None:
    with _changing(folders) as every:
        taken = [known for known in every if known.filings[0] in (*filings, heir.filings[0])]
        places = heir.places | {path: 0.0}
        for known in taken:
            places = known.places | places
        every[:] = [known for known in every if known not in taken]
        every.append(heir._replace(filings=(*heir.filings, *filings), places=places))


def _note(
    folders: Folders, every: list[Repository], root: str, checkout: Worktree, mark: Birthmark
) -> tuple[Repository, Worktree]:
    main, link = checkout.main, link_mark(root)
    known = _recognised(every, main, mark)
    if known is None and link and not checkout.name:
        # It or its main checkout has been moved, and `git worktree repair` has not been run.
        for at, other in enumerate(every):
            if name := next((name for name, seen in other.links.items() if seen == link), None):
                every[at] = other._replace(places={root: 0.0} | other.places)
                return every[at], Worktree(other.main, name)
    others = [other for other in every if other is not known]
    if known is None:
        known = Repository(main, mark, (_first_filing(others, main, mark),), {}, {})
    worktrees = linked_worktrees(main)
    places = {
        place: arrival(place) if any(place in other.places for other in others) else 0
        for place in (main, root, *worktrees.values())
    }
    noted = Repository(
        main,
        mark._replace(is_original=mark.is_original or known.mark.is_original),
        (*known.filings, *_unclaimed(folders, [*others, known], worktrees)),
        places | known.places,
        known.links | {name: link_mark(place) for name, place in worktrees.items()},
    )
    every[:] = [*others, noted]
    return noted, checkout


def _recognised(every: list[Repository], main: str, mark: Birthmark) -> Repository | None:
    here = [known for known in reversed(every) if known.main == main]
    folder = folder_mark(main)

    def moved(known: Repository) -> bool:
        return known.main == main or not known.is_at_home

    candidates = (
        (known for known in every if mark.is_same_folder(known.mark) and moved(known)),
        (known for known in here if mark.can_succeed(known.mark)),
        # A folder in which `git init` has been run since.
        (known for known in here if not known.mark.is_git and known.mark[:2] == folder[:2]),
        # It was moved to another disk.
        (known for known in every if mark.is_copy_of(known.mark) and moved(known)),
    )
    return next((known for some in candidates for known in some), None)


def _first_filing(others: list[Repository], main: str, mark: Birthmark) -> Filing:
    """Named as release 0.1.0 named it, unless an earlier repository at this path has that name."""
    taken = {filing.key for other in others for filing in other.filings}
    name = main
    while path_key(name) in taken:
        name = f"{main} ({checksum(ascii((name, mark)).encode())[:8]})"
    return Filing(path_key(name), name)


def _unclaimed(folders: Folders, every: list[Repository], roots: dict[str, str]) -> list[Filing]:
    taken = {filing.key for known in every for filing in known.filings}
    return [
        Filing(path_key(root), root, name)
        for name, root in roots.items()
        if path_key(root) not in taken and any(map(os.path.isdir, folders.of_workspace(root)))
    ]


def _file(folders: Folders) -> str:
    return os.path.join(folders.data, "repositories.jsonl")


@contextmanager
def _changing(folders: Folders) -> Iterator[list[Repository]]:
    from workbench.disk.locks import held

    make_private(folders.state)
    with held(os.path.join(folders.state, "repositories.lock"), _PATIENCE):
        before, unread = _read(folders)
        yield (every := list(before))
        if every != before:
            rows = (json.dumps({"v": VERSION} | known._asdict()).encode() for known in every)
            lines = [*(line for _, line in unread), *rows]
            write_private(_file(folders), b"\n".join(lines) + b"\n", durable=True)


def _read(
    folders: Folders, mentioning: str = ""
) -> tuple[list[Repository], list[tuple[Problem, bytes]]]:
    """The repositories, and the lines that are none, which are kept as they are."""
    file, text, wanted = _file(folders), b"", json.dumps(mentioning).encode()
    with suppress(FileNotFoundError, NotADirectoryError), open(file, "rb") as stream:
        text = stream.read()
    found, unread = [], []
    for number, line in enumerate(text.splitlines(), 1):
        if line.strip() and (not mentioning or wanted in line):
            try:
                found.append(_repository(line, file, number))
            except BadFile as bad:
                unread.append((bad.problem, line))
    return found, unread


def _repository(line: bytes, file: str, number: int) -> Repository:
    with suppress(ValueError, TypeError, LookupError, AttributeError, OverflowError):
        row = json.loads(line)
        check_version(row["v"], VERSION, file, number)
        filings = tuple(Filing(*map(os.fspath, filing)) for filing in row["filings"])
        inode, generation, is_git, made, is_original = row["mark"]
        if filings and all(filing.key == path_key(filing.name) for filing in filings):
            return Repository(
                os.fspath(row["main"]),
                Birthmark(int(inode), int(generation), bool(is_git), int(made), bool(is_original)),
                filings,
                {place: float(since) for place, since in row["places"].items()},
                dict(row["links"]),
                bool(row["is_listed"]),
            )
    remedy = "Remove the line. If a project lacks its proposals, see 'workbench projects adopt -h'"
    raise BadFile(Problem(file, number, "This note of a repository is damaged", remedy))
