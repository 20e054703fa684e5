"""Lessons that were learned in several projects, and so are probably about the person's work."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from workbench.actions.agent_text import STANDING
from workbench.actions.reader import WorkspaceReader
from workbench.disk.git import ask_git
from workbench.features.projects.listing import Project, each_readable
from workbench.model import Progress
from workbench.model.entry import Entry, Kind
from workbench.model.filters import Filter
from workbench.text.contradictions import says_the_same
from workbench.text.tokens import terms

# Those that the personal workspace can hold, less what is still in doubt.
_KINDS: tuple[Kind, ...] = ("learning", "fact", "antipattern", "rule")
# With fewer, it is a heading or a placeholder.
_FEWEST_TERMS = 3
_MOST_COMPARED = 50


class Sighting(NamedTuple):
    project: Project
    entry: Entry


class Lesson(NamedTuple):
    # One for each project. The first has the fullest wording, and is the one to copy.
    sightings: list[Sighting]

    @property
    def entry(self) -> Entry:
        return self.sightings[0].entry

    @property
    def projects(self) -> str:
        return ", ".join(sorted(sighting.project.name for sighting in self.sightings))


def repeated_lessons(
    reader: WorkspaceReader, warn: Callable[[str], object], progress: Progress | None = None
) -> list[Lesson]:
    """Those that the personal workspace has, or has archived, are not offered again."""
    sightings, origins = [], {}
    for project, other in each_readable(reader, warn, progress):
        found = other.index.search("", Filter(kinds=_KINDS, statuses=STANDING, personal=False))
        sightings += [Sighting(project, entry) for entry in found if not entry.mount]
        origins[project.root] = _origin(project)
    personal = reader.index.search("", Filter(kinds=_KINDS, personal=True, archived=None))
    texts = [*(sighting.entry.gist for sighting in sightings), *(e.gist for e in personal)]
    lessons = []
    for group in _groups(texts):
        if max(group) < len(sightings):
            fullest = sorted((sightings[at] for at in group), key=lambda s: -len(s.entry.text))
            # Two clones hold the same entries because git brought them, and count as one.
            apart: dict[str, Sighting] = {}
            for sighting in fullest:
                apart.setdefault(origins[sighting.project.root], sighting)
            if len(apart) > 1:
                lessons.append(Lesson(list(apart.values())))
    return sorted(lessons, key=lambda lesson: (-len(lesson.sightings), lesson.entry.title))


def _origin(project: Project) -> str:
    """The same for clones of one repository, whether by path, SSH or HTTPS."""
    url = ask_git(project.root, "config", "--local", "remote.origin.url")
    if not url or os.path.exists(local := os.path.join(project.repository.main, url)):
        return os.path.realpath(local) if url else project.repository.main
    bare = re.sub(r"^(\w+://)?([^/@]*@)?", "", url).replace(":", "/")
    return bare.rstrip("/").removesuffix(".git")


def _groups(texts: Sequence[str]) -> list[list[int]]:
    """Each text with those that only add a few words to it. They all have its rarest term."""
    words = [set(terms(text)) for text in texts]
    having: dict[str, list[int]] = defaultdict(list)
    for at, own in enumerate(words):
        for term in own:
            having[term].append(at)
    groups: list[list[int]] = []
    taken: set[int] = set()
    for at in sorted(range(len(texts)), key=lambda at: len(words[at])):
        if at not in taken and len(words[at]) >= _FEWEST_TERMS:
            rare, rarer = sorted(words[at], key=lambda term: (len(having[term]), term))[1::-1]
            near = [n for n in having[rarer] if n != at and n not in taken and rare in words[n]]
            near.sort(key=lambda other: len(words[at] ^ words[other]))
            if same := [n for n in near[:_MOST_COMPARED] if says_the_same(texts[at], texts[n])]:
                groups.append([at, *same])
                taken.update(groups[-1])
    return groups
