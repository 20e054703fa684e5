"""What an agent puts in its prompt. Each agent's `Loading.rules` fills a `Prompt`, in order.

Paths are relative to the workspace, or absolute. No hot path imports this module.
"""

import json
import os
import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, Literal, NamedTuple, Protocol

from workbench.text.directives import header_of, imports_in, without_comments, words_of
from workbench.text.globs import globs_of, matches

When = Literal["start", "read", "never"]
# The globs of a rule that holds for every file.
_EVERYWHERE = frozenset(("**", "**/*"))
_DEEPEST = 8
# What JSON with comments has more: those, and a comma before a closing bracket.
_STRING_OR_EXTRA = r'("(?:\\.|[^"\\])*")|//.*|/\*(?s:.*?)\*/|,(?=\s*[\]}])'


class Files(Protocol):
    root: str
    # The same folder, unless that is in a linked worktree.
    main_checkout: str

    def size(self, path: str) -> int | None:
        """None if there is no such file."""

    def data(self, path: str) -> bytes | None:
        """None also for a file that the workbench may not read."""

    def text(self, path: str) -> str: ...

    def resolved(self, path: str) -> str:
        """One name for a file and every link to it."""

    def shown(self, path: str) -> str: ...

    def below(self, folder: str, ending: str, depth: int) -> Iterable[str]: ...


class LoadedFile(NamedTuple):
    path: str
    when: When
    bytes: int
    # Of a file that is loaded on reading, 0 unless the file in question is one that it is for.
    loaded_bytes: int
    why: str = ""
    # The globs of the files that it is loaded for.
    scope: tuple[str, ...] = ()
    # The first line that is not loaded whole, if it is cut off.
    cut_line: int | None = None
    # A skill's name is listed at the start, and its text is read when it is used.
    is_skill: bool = False
    # Set if it is never loaded though it is meant for this agent: what would put that right.
    remedy: str = ""
    # The file that is loaded in its place.
    hidden_by: str = ""
    # A file, and a line to add to it that would be the remedy.
    remedy_line: tuple[str, str] | None = None
    # The agent loads it only when it is started in this folder.
    started_in: str = ""


class Prompt:
    def __init__(
        self,
        files: Files,
        home: str | None,
        start: str = "",
        nested: Iterable[str] = (),
        reading: str | None = None,
        skills: bool = True,
    ) -> None:
        """`home` is the agent's, once it is connected. `nested` are folders with instructions."""
        self.files, self.home, self._reading, self._skills = files, home, reading, skills
        # From the root down to the working folder.
        self.folders = _down_to(start)
        read = _down_to(posixpath.dirname(reading or ""))
        self.nested = sorted({*nested, *read} - {*self.folders})
        self._loaded: dict[str, LoadedFile] = {}
        self._left_out: list[LoadedFile] = []

    def result(self) -> list[LoadedFile]:
        """In prompt order, then what is loaded on reading, then what never is."""
        loaded = [file for file in self._loaded.values() if self._is_relevant(file)]
        left_out: dict[str, LoadedFile] = {}
        for file in self._left_out:
            if self._key(file.path) not in self._loaded:
                left_out.setdefault(file.path, file)
        order = ("start", "read", "never")
        return sorted([*loaded, *left_out.values()], key=lambda file: order.index(file.when))

    # Places.

    @property
    def above(self) -> list[str]:
        """The folders above the root, outermost first."""
        parts = self.files.root.replace(os.sep, "/").split("/")
        return ["/".join(parts[:end]) + "/" for end in range(1, len(parts))]

    def existing(self, folders: Iterable[str], *names: str) -> list[str]:
        paths = (posixpath.join(folder, name) for folder in folders for name in names)
        return [path for path in paths if self.files.size(path) is not None]

    def at_home(self, *names: str) -> list[str]:
        """Paths below the agent's home, or that start with `~`. None until it is connected."""
        if not self.home:
            return []
        paths = (os.path.join(self.home, os.path.expanduser(name)) for name in names)
        return [path.replace(os.sep, "/") for path in paths]

    def below(self, folders: Iterable[str], ending: str, depth: int = _DEEPEST) -> list[str]:
        return [path for folder in folders for path in self.files.below(folder, ending, depth)]

    def matching(self, glob: str) -> list[str]:
        """The files of a glob in an agent's settings."""
        glob = self.files.shown(os.path.expanduser(glob))
        if not (wild := re.search(r"[*?\[{]", glob)):
            return [glob]
        top = posixpath.dirname(glob[: wild.start()])
        depth = _DEEPEST if "**" in glob else glob.removeprefix(top).strip("/").count("/") + 1
        return [path for path in self.below([top], "", depth) if matches(path, [glob])]

    def scope_of(self, folder: str) -> tuple[str, ...]:
        """That of a file in `folder`: none on the way down to the working folder."""
        if folder in self.folders:
            return ()
        return (re.sub(r"[\[*?]", r"[\g<0>]", folder) + "/**",)

    def settings(self, path: str) -> dict[str, Any]:
        """An agent's JSON, which may have comments. It is the agent that reports a broken one."""
        text = re.sub(_STRING_OR_EXTRA, lambda found: found[1] or "", self.files.text(path))
        with suppress(ValueError, RecursionError):
            if isinstance(value := json.loads(text), dict):
                return value
        return {}

    def header(self, path: str, key: str) -> str:
        return words_of(header_of(self.files.text(path)).get(key, ""))

    def globs(self, path: str, key: str) -> tuple[str, ...]:
        return globs_of(header_of(self.files.text(path)).get(key, ""))

    # Loading.

    def add(
        self,
        paths: Iterable[str],
        scope: Sequence[str] = (),
        *,
        hops: int = 0,
        comments: bool = True,
        largest: int | None = None,
        why: str = "",
    ) -> None:
        """Load those that exist: at the start, or on reading a file in `scope`.

        It follows imports `hops` deep, and leaves out a file of more than `largest` bytes.
        """
        scope = () if _EVERYWHERE.intersection(scope) else tuple(scope)

        def visit(path: str, why: str, hop: int) -> None:
            size, key = self.files.size(path), self._key(path)
            if size is None or (key in self._loaded and (scope or not self._loaded[key].scope)):
                return
            if largest and size > largest:
                self.leave_out([path], f"It is over {largest:,} bytes", "Split it")
                return
            text = self.files.text(path)
            dropped = 0 if comments else len(text.encode()) - len(without_comments(text).encode())
            notes = [why, f"On reading {', '.join(scope)}" * bool(scope)]
            notes.append("Comments and frontmatter are left out" * (dropped > 0))
            loaded = size - dropped if not scope or self._is_read(scope) else 0
            when: When = "read" if scope else "start"
            said = ". ".join(filter(None, notes))
            self._loaded[key] = LoadedFile(path, when, size, loaded, said, tuple(scope))
            for imported in self.imports(path) if hops else ():
                if hop < hops:
                    visit(imported, f"Imported by {path}", hop + 1)
                else:
                    cause = f"It is more than {hops} imports deep"
                    self.leave_out([imported], cause, "Import it from a file nearer the top")

        for path in paths:
            visit(path, why, 0)

    def imports(self, path: str) -> Iterator[str]:
        for _, name in imports_in(self.files.text(path)):
            joined = posixpath.join(posixpath.dirname(path), os.path.expanduser(name))
            if self.files.size(imported := self.files.shown(joined)) is not None:
                yield imported

    def add_on_request(self, path: str, listed: str, why: str) -> None:
        """A file of which only `listed` is in the prompt, until the agent asks for the rest."""
        size = self.files.size(path) or 0
        file = LoadedFile(path, "start", size, len(listed.encode()), why, is_skill=True)
        self._loaded.setdefault(self._key(path), file)

    def add_skills(self, folders: Iterable[str], described: int | None = None) -> None:
        """`described` is how many characters of a description are listed. With 0, its path is."""
        for path in self.below(folders if self._skills else (), "/SKILL.md", depth=2):
            name = self.header(path, "name") or posixpath.basename(posixpath.dirname(path))
            about = path if described == 0 else self.header(path, "description")[:described]
            what = "path" if described == 0 else "description"
            self.add_on_request(path, f"{name}: {about}\n", f"A skill: its name and {what}")

    def leave_out(self, paths: Iterable[str], why: str, remedy: str = "") -> None:
        """Those that exist are listed as never loaded, unless they are loaded some other way."""
        for path in paths:
            if (size := self.files.size(path)) is not None:
                self._left_out.append(LoadedFile(path, "never", size, 0, why, remedy=remedy))

    def hide(self, path: str, by: str, remedy: str, line: tuple[str, str] | None = None) -> None:
        file = LoadedFile(path, "never", self.files.size(path) or 0, 0, f"{by} hides it")
        self._left_out.append(file._replace(remedy=remedy, hidden_by=by, remedy_line=line))

    def leave_to_folder(self, path: str) -> None:
        """A nested file that it loads only when it is started beside it."""
        folder, size = posixpath.dirname(path), self.files.size(path) or 0
        why = f"Loaded only when it is started in {folder}/"
        self._left_out.append(LoadedFile(path, "never", size, 0, why, started_in=folder))

    def cut(self, paths: Iterable[str], most: int, why: str, lines: int | None = None) -> None:
        """These files, which are added already, share `most` bytes. The end is lost."""
        for key in dict.fromkeys(map(self._key, paths)):
            if (file := self._loaded.get(key)) is None:
                continue
            data = self.files.data(file.path) or b""
            if lines is not None:
                most = min(most, sum(map(len, data.splitlines(keepends=True)[:lines])))
            if file.bytes > most and data[most:].strip():
                line = data.count(b"\n", 0, most) + 1
                said = f"Cut off at line {line:,}: {why}"
                self._loaded[key] = file._replace(loaded_bytes=most, cut_line=line, why=said)
            most = max(most - file.bytes, 0)

    def _key(self, path: str) -> str:
        return self.files.resolved(path)

    def _is_read(self, scope: Sequence[str]) -> bool:
        return self._reading is not None and matches(self._reading, scope)

    def _is_relevant(self, file: LoadedFile) -> bool:
        return self._reading is None or not file.scope or self._is_read(file.scope)


def _down_to(folder: str) -> list[str]:
    parts = folder.split("/") if folder else []
    return ["/".join(parts[:end]) for end in range(len(parts) + 1)]
