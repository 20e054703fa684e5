"""What the stores that keep one entry in each file have in common."""

import posixpath
from itertools import count

from workbench.model.errors import Problem
from workbench.model.text import one_line
from workbench.model.times import today
from workbench.stores.base import Files
from workbench.stores.markdown import Page, label


def stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def is_entry_file(path: str, text: str) -> bool:
    return bool(text.strip()) and stem(path).upper() != "README"


def free_path(files: Files, folder: str, name: str, *, new: bool = False) -> str:
    """`folder/name.md`, with a number added if that is taken. A `new` entry also passes over a
    name that decisions were recorded for."""
    paths = (posixpath.join(folder, f"{name}{f'-{n}' if n > 1 else ''}.md") for n in count(1))
    unused = (path for path in paths if not (new and files.remembers(stem(path))))
    return next(path for path in unused if not files.exists(path))


def conflicts(page: Page) -> list[Problem]:
    """An open fence or comment can hide no neighbour here, so only conflicts are worth a report."""
    return [problem for problem in page.problems if page.roles[problem.line - 1] == "conflict"]


def with_promotion(raw: str, destination: str) -> str:
    gap = "" if raw.endswith("\n\n") else "\n"
    return f"{raw}{gap}**Promoted**: {today()} — captured in {one_line(destination)}.\n"


def promotion(page: Page) -> str | None:
    """Where the last Promoted line says that the entry went."""
    for index in reversed(range(len(page.lines))):
        found = label(page.lines[index]) if page.roles[index] in ("text", "bullet") else None
        if found and found.key == "promoted":
            end = index + 1
            while (
                end < len(page.lines) and page.roles[end] == "text" and not label(page.lines[end])
            ):
                end += 1
            said = one_line(found.value + " " + page.raw(index + 1, end))
            return said.partition(" — ")[2].removeprefix("captured in ").rstrip(".") or said or None
    return None
