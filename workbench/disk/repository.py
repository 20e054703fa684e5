"""Which repository a checkout belongs to, read from git's own files without running git."""

import os
import stat
from typing import NamedTuple

DECISION_LOG = ".workbench/decisions.jsonl"

_LONGEST_POINTER = 8192


class Worktree(NamedTuple):
    # The same folder in the main checkout. A bare repository has only git's own folder.
    main: str
    # Git's name for a linked worktree, which a move doesn't change. Empty for the main checkout.
    name: str = ""


def main_checkout(root: str) -> str:
    """The main checkout of the linked worktree at `root`, a resolved path. Otherwise `root`.

    Where the repository has no main checkout, as when it is bare, this is git's own folder.
    """
    return checkout_at(root).main


def project_name(root: str) -> str:
    """The main checkout's name. For `ferry.git` or `ferry/.bare` it is `ferry`."""
    above, name = os.path.split(main := main_checkout(root))
    if main == root or not is_bare(main):
        return name
    return os.path.basename(above) if name.startswith(".") else name.removesuffix(".git")


def checkout_at(root: str) -> Worktree:
    """`root` may also be a workspace below the top of its checkout, as in a monorepo."""
    top = top_of(root)
    if top is None or (own := _worktree_folder(top)) is None:
        return Worktree(root)
    common = os.path.dirname(os.path.dirname(own))
    main = os.path.dirname(common) if os.path.basename(common) == ".git" else common
    return Worktree(main + root.removeprefix(top), os.path.basename(own))


def linked_worktrees(main: str) -> dict[str, str]:
    """By name, the folders that stand for `main` in the worktrees that exist now."""
    top = main if is_bare(main) else top_of(main) or main
    folder = os.path.join(top, "worktrees" if is_bare(top) else ".git/worktrees")
    found = {}
    for name in sorted(os.listdir(folder)) if os.path.isdir(folder) else ():
        if link := _pointer(os.path.join(folder, name, "gitdir")):
            root = os.path.dirname(link) + main.removeprefix(top)
            if checkout_at(root) == (main, name):
                found[name] = root
    return found


def is_bare(folder: str) -> bool:
    """Whether it is a git folder with worktrees, and so no place for a person's files."""
    has = [os.path.lexists(f"{folder}/{name}") for name in ("worktrees", "HEAD", "objects", ".git")]
    return has == [True, True, True, False]


def top_of(folder: str) -> str | None:
    """The nearest folder at or above this one that holds a `.git`."""
    while not os.path.lexists(os.path.join(folder, ".git")):
        folder, below = os.path.dirname(folder), folder
        if folder == below:
            return None
    return folder


def head_file(top: str) -> str:
    return os.path.join(_worktree_folder(top) or os.path.join(top, ".git"), "HEAD")


def _worktree_folder(top: str) -> str | None:
    """Where a repository keeps its notes on the linked worktree at `top`.

    Anyone can write a `.git` file, so it is believed only if the repository points back at it.
    """
    link = os.path.join(top, ".git")
    own = _pointer(link, "gitdir: ")
    if own is None or os.path.basename(os.path.dirname(own)) != "worktrees":
        return None
    return own if _pointer(os.path.join(own, "gitdir")) == link else None


def _pointer(file: str, label: str = "") -> str | None:
    """The resolved path that one of git's one-line files names."""
    try:
        if not stat.S_ISREG(os.lstat(file).st_mode):
            return None
        with open(file, "rb") as stream:
            line = os.fsdecode(stream.read(_LONGEST_POINTER)).rstrip("\r\n")
        if not line.startswith(label):
            return None
        return os.path.realpath(os.path.join(os.path.dirname(file), line.removeprefix(label)))
    except (OSError, ValueError):
        return None
