"""The projects that the user has opened: one for each repository, whatever its worktrees."""

import os
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from workbench.actions.reader import WorkspaceReader
from workbench.actions.status import READY_HYPOTHESES, queue
from workbench.disk import known_repositories as known
from workbench.disk.folders import is_workspace
from workbench.disk.known_repositories import Repository
from workbench.disk.paths import WorkspacePaths
from workbench.disk.repository import project_name
from workbench.model import Progress
from workbench.model.errors import Refusal
from workbench.model.filters import Filter
from workbench.text.strings import counted
from workbench.workspace import Workspace


class Project(NamedTuple):
    # Its folder's, with as many above it as tell it from the others.
    name: str
    # The checkout that is open, else the main one.
    root: str
    repository: Repository
    is_current: bool
    is_missing: bool


class Summary(NamedTuple):
    project: Project
    entries: int = 0
    waiting: int = 0
    oldest: str | None = None
    ready: int = 0
    problems: int = 0
    # Why it could not be read.
    error: str | None = None

    @property
    def what_waits(self) -> str:
        if self.project.is_missing:
            return "no longer there"
        waits = [counted(self.waiting, "proposal")] * bool(self.waiting)
        waits += [f"{self.ready} ready"] * bool(self.ready)
        waits += [counted(self.problems, "problem")] * bool(self.problems)
        return "can't be read" if self.error else ", ".join(waits)

    def as_json(self) -> dict[str, Any]:
        name, root, repository, is_current, is_missing = self.project
        worktrees = [folder for called, folder in repository.checkouts().items() if called]
        about = {"project": root, "name": name, "current": is_current, "missing": is_missing}
        return self._asdict() | about | {"worktrees": worktrees}


def projects(paths: WorkspacePaths) -> list[Project]:
    """By name. The personal workspace is none, nor is a folder that only held it."""
    found = []
    for repository in known.known_repositories(paths.folders):
        if repository.is_listed and repository.main != paths.personal_root:
            is_current = repository.filings[0] == paths.repository.filings[0]
            root = paths.root if is_current else next(iter(repository.checkouts().values()), None)
            found.append(Project("", root or repository.main, repository, is_current, not root))
    names = [_names(project) for project in found]
    for at, own in enumerate(names):
        others = {name for each in names if each != own for name in each}
        found[at] = found[at]._replace(name=next((n for n in own if n not in others), own[-1]))
    return sorted(found, key=lambda project: (project.is_missing, project.name.casefold()))


def _names(project: Project) -> list[str]:
    above = os.path.dirname(project.repository.main).split(os.sep)
    name = project_name(project.root)
    return [os.sep.join([*above[len(above) - n :], name]) for n in range(len(above) + 1)]


def read(reader: WorkspaceReader, project: Project) -> WorkspaceReader:
    """As its files are now. Nothing is written in it."""
    if project.is_current:
        return reader
    paths = WorkspacePaths(project.root, reader.paths.folders, in_passing=True)
    other = Workspace(paths, read_only=True)
    other.refresh()
    return other


def each_readable(
    reader: WorkspaceReader, warn: Callable[[str], object], progress: Progress | None = None
) -> Iterator[tuple[Project, WorkspaceReader]]:
    """The one that is open comes first."""
    there = [project for project in projects(reader.paths) if not project.is_missing]
    for done, project in enumerate(sorted(there, key=lambda project: not project.is_current)):
        if progress:
            progress(done, len(there))
        try:
            other = read(reader, project)
        except (Refusal, OSError) as error:
            warn(f"{project.name} is left out: {error}")
        else:
            yield project, other


def summaries(reader: WorkspaceReader, progress: Progress | None = None) -> list[Summary]:
    """Where most waits comes first. A plain folder in which there is nothing is left out."""
    every, found = projects(reader.paths), []
    for done, project in enumerate(every):
        if progress:
            progress(done, len(every))
        summary = _summary(reader, project)
        if summary.entries or project.repository.mark.is_git or is_workspace(project.root):
            found.append(summary)
    return sorted(found, key=lambda s: (s.project.is_missing, -s.waiting - s.ready))


def _summary(reader: WorkspaceReader, project: Project) -> Summary:
    if project.is_missing:
        return Summary(project)
    try:
        other = read(reader, project)
    except (Refusal, OSError) as error:
        return Summary(project, error=str(error))
    index = other.index
    # What an agent's home holds would count in every project.
    by_path = index.counts("path", where=other.own(Filter()))
    private = tuple(own.data for own in (other.paths.own, *other.paths.earlier))
    entries = sum(n for p, n in by_path.items() if not os.path.isabs(p) or p.startswith(private))
    ready = len(index.search("", other.own(READY_HYPOTHESES)))
    return Summary(project, entries, *queue(other), ready, len(index.problems()))


def project_called(paths: WorkspacePaths, given: str, as_path: str) -> Project:
    """By its name in the list, or by the path of any of its checkouts."""
    every, folder = projects(paths), os.path.realpath(as_path)
    at = [p for p in every if folder in (p.repository.main, *p.repository.checkouts().values())]
    named = [p for p in every if p.name == given] or at
    # Where a new repository stands in an old one's place, the old one is likelier to be meant.
    if named:
        return max(named, key=lambda project: project.is_missing)
    raise Refusal(f"No project is called {given}", "'workbench projects' lists them")


def forget(workspace: Workspace, project: Project, dry_run: bool = False) -> str:
    if not dry_run:
        workspace.require_writable()
        known.unlist(workspace.paths.folders, project.repository)
    return f"Forgot {project.name}. Its files and its private data stay; opening it lists it again"


def adopt(workspace: Workspace, former: str, dry_run: bool = False) -> str:
    """Give this project the private data of one that was at the path `former`."""
    paths = workspace.paths
    if paths.mount.name:
        raise Refusal("The personal workspace adopts nothing", "Run it in the project")
    if not (filings := known.left_at(paths.folders, former, paths.repository)):
        cause = f"No private data is left from a project that was at {former}"
        raise Refusal(cause, "Name the path where it was. One that is still there keeps its own")
    if not dry_run:
        workspace.require_writable()
        known.adopt(paths.folders, paths.repository, filings, former)
    return f"This project now has the private data of the one that was at {former}"
