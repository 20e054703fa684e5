"""SKILL.md folders, with Hermes's usage sidecar and each agent's own place for archived skills."""

import json
from collections.abc import Iterator, Sequence
from itertools import count
from posixpath import commonprefix, dirname, join
from typing import Any

from workbench.features.skills.store import sidecar
from workbench.features.skills.store.layout import (
    SIDECAR,
    SKILL_FILE,
    archive_folder,
    is_hermes,
    locate,
)
from workbench.features.skills.store.members import Members
from workbench.features.skills.store.sidecar import suppressing
from workbench.features.skills.store.spec import (
    AGENT_MADE,
    is_whole,
    loose_lines,
    revised,
    with_quotes,
)
from workbench.model.entry import Entry, Evidence, Fields
from workbench.model.errors import BadFile, Problem, Refusal, check_version
from workbench.model.plan import Edit, Move, Replace, Rewrite
from workbench.stores.abridgement import Excerpt, abridged
from workbench.stores.base import Document, Files, Flaw, Outcome, Parsed, Store, digest, readable
from workbench.stores.entry_files import read_note, with_body
from workbench.text.dates import iso, now
from workbench.text.json_splice import removed, start_of, with_values
from workbench.text.markdown import tags_of
from workbench.text.strings import lines_of, one_line

_SCOPES = {
    "skills": "skill",
    ".claude/skills": "skill",
    ".agents/skills": "agents-skill",
    ".san/skills": "san-skill",
}
# Archives are flat. This file in one remembers the folders that had a category or another name.
_ORIGINS = ".origins.json"
_ORIGINS_VERSION = 1
_LOADED_FROM = "skills"
_READ = ("name", "description", "origin", "metadata", "tags", "author", "category")


class SkillStore(Store):
    name = "skills"

    def scope(self, path: str) -> str:
        root = locate(path).root
        return _SCOPES.get(root) or f"skill-{digest(root)[:4]}"

    def parse(self, document: Document) -> Parsed:
        where = locate(document.path)
        if where.is_example:
            return Parsed()
        if not where.inner:
            cause, remedy = "A skill needs a folder of its own", "Move it into one with its name"
            return Parsed((), [Problem(document.path, 1, cause, remedy)])
        note = read_note(document)
        if note.problems and (quoted := with_quotes(document.text)) != document.text:
            note = read_note(document._replace(text=quoted))._replace(raw=note.raw)
        if not note.raw.strip():
            return Parsed((), [Problem(document.path, 1, "The skill is empty", "Write it")])
        name = note.said("name") or where.folder_name
        marks = _mapping(note.meta.get("metadata"))
        record = sidecar.record_of(document.sidecar, name)
        by_agent = (
            record.get("created_by") == "agent"
            or record.get("agent_created") is True
            or AGENT_MADE in (note.meta.get("origin"), marks.get("origin"))
        )
        activity = [record.get(f"last_{what}_at") for what in ("used", "viewed", "patched")]
        is_stale = record.get("state") == "stale"
        entry = Entry(
            kind="skill",
            title=name,
            text=note.text or note.said("description"),
            store=self.name,
            path=document.path,
            line=1,
            raw=note.raw,
            id=name,
            status="archived" if where.archived else "stale" if is_stale else "active",
            category=where.category or note.said("category") or None,
            tags=_tags(note.meta, marks),
            created=iso(record.get("created_at")) or iso(marks.get("created")),
            source=note.said("author") or None,
            pinned=bool(record.get("pinned")),
            description=note.said("description"),
            by_agent=by_agent,
            uses=sidecar.uses(record.get("use_count")),
            last_used=sidecar.latest(activity[0]),
            last_active=sidecar.latest(*activity),
            marked_stale=is_stale,
        )
        return Parsed([entry._replace(fields=_shown(entry) + note.fields(*_READ))], note.problems)

    def edit(self, files: Files, entry: Entry, text: str) -> Outcome:
        """`text` is the body, or with frontmatter the whole file."""
        current = entry._replace(raw=files.read(entry.path) or "")
        if is_whole(text):
            return self.rewrite(files, entry, text.strip() + "\n")
        return self.rewrite(files, entry, with_body(current, text))

    def rewrite(self, files: Files, entry: Entry, text: str) -> Outcome:
        old = files.read(entry.path) or ""
        text, warnings = revised(old, text, entry.title)
        if text == old:
            return Outcome()
        edits = [Rewrite(entry.path, old, text), *self.touch(files, entry).edits]
        return Outcome(edits, warnings=warnings)

    def touch(self, files: Files, entry: Entry) -> Outcome:
        """Count a change to any of its files, as Hermes does."""
        awake = {} if entry.archived else {"state": "active"}
        return _noting(files, entry, patch_count=1, last_patched_at=now().isoformat(), **awake)

    def testify(self, files: Files, entry: Entry, evidence: Evidence) -> Outcome:
        return _noting(files, entry, use_count=1, last_used_at=now().isoformat(), state="active")

    def keeps_pin(self, files: Files, entry: Entry) -> bool:
        return is_hermes(files, entry.mount, locate(entry.path).root)

    def pin(self, files: Files, entry: Entry, pinned: bool) -> Outcome:
        return _noting(files, entry, pinned=pinned)

    def archive(self, files: Files, entry: Entry, reason: str) -> Outcome:
        where, folder = locate(entry.path), dirname(entry.path)
        hermes = is_hermes(files, entry.mount, where.root)
        shelf = archive_folder(where.root, hermes)
        name = next(
            n for n in _archive_names(where.folder_name) if not files.exists(join(shelf, n))
        )
        edits = [
            *_noting(files, entry, state="archived", archived_at=now().isoformat()).edits,
            *_with_origin(files, shelf, name, where.inner if where.inner != name else None),
            Move(folder, join(shelf, name)),
        ]
        edits += suppressing(files, entry.title, True) if hermes else []
        inner = [n for n in files.names(folder) if files.exists(join(folder, n, SKILL_FILE))]
        carried = f"{entry.title} holds other skills, which go with it: {', '.join(inner)}"
        return Outcome(edits, warnings=[carried] * bool(inner) + _left_behind(files, entry))

    def restore(self, files: Files, entry: Entry) -> Outcome:
        where, folder = locate(entry.path), dirname(entry.path)
        shelf = dirname(folder)
        # Hermes adds the time to a name that its archive already holds.
        plain = entry.title if where.inner.startswith(f"{entry.title}-") else where.inner
        inner = str(_origins(files, shelf, where.inner)[1].get(where.inner) or plain)
        if any(part in ("", ".", "..") or "\\" in part for part in inner.split("/")):
            inner = where.inner
        if files.exists(target := join(where.root, inner)):
            raise Refusal(f"There is already a skill at {target}", "Archive that one first")
        # Hermes reckons age from the last use, view or patch, and would archive it again at once.
        afresh = {"state": "active", "archived_at": None, "last_viewed_at": now().isoformat()}
        edits = [
            *_noting(files, entry, **afresh).edits,
            *_with_origin(files, shelf, where.inner, None),
            Move(folder, target),
        ]
        if is_hermes(files, entry.mount, where.root):
            edits += suppressing(files, entry.title, False)
        return Outcome(edits)

    def take_out(self, files: Files, entry: Entry) -> Outcome:
        raise self._cannot("move a skill elsewhere")

    def audit(self, files: Files, paths: Sequence[str]) -> Sequence[Flaw]:
        flaws = [*_dangling(files), *_unquoted(files, paths)]
        try:
            sidecar.read_records(files.read(SIDECAR) or "")
        except BadFile as error:
            remedy = "Correct it before Hermes replaces it, which would lose every pin"
            flaws.append((error.problem._replace(path=SIDECAR, remedy=remedy), ()))
        return flaws


def _left_behind(files: Files, skill: Entry) -> list[str]:
    """Installers keep one copy of a skill, and link to it from each agent's folder."""
    folder, links = dirname(skill.path), files.links_in(_LOADED_FROM)
    real = files.resolved(folder)
    if files.absolute(folder) in links:
        return [f"Only the link to {skill.title} is archived. The skill stays in {real}"]
    return [
        f"{link} is a link to {skill.title}, and leads nowhere until it is restored"
        for link in sorted(link for link, target in links.items() if target == real)
    ]


def _dangling(files: Files) -> Iterator[Flaw]:
    for link, target in files.links_in(_LOADED_FROM).items():
        if not files.exists(target):
            remedy = "Restore the skill, or remove the link"
            yield Problem(link, 1, "A link to a skill that is not there", remedy), ()


def _unquoted(files: Files, paths: Sequence[str]) -> Iterator[Flaw]:
    for path, text in readable(files, paths):
        for line, quoted in loose_lines(text).items():
            number = lines_of(text).index(line) + 1
            cause = "Not valid YAML: Claude Code loads it, but a stricter agent may skip the skill"
            problem = Problem(path, number, cause, "Put the value in quotes")
            yield problem, [Replace(path, line, quoted, number)]


def _shown(skill: Entry) -> Fields:
    fields = {
        "Description": skill.description,
        "Origin": "agent" if skill.by_agent else "user",
        "Last used": skill.last_used,
        "Last active": skill.last_active,
        "Uses": skill.uses,
        "State": skill.marked_stale and "stale",
    }
    return tuple((label, str(value)) for label, value in fields.items() if value)


def _noting(files: Files, entry: Entry, **values: object) -> Outcome:
    if not is_hermes(files, entry.mount, locate(entry.path).root):
        return Outcome()
    return Outcome(sidecar.update(files, entry.title, **values))


def _archive_names(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name}-{int(f'{now():%Y%m%d%H%M%S}') + later}" for later in count())


class _Origins(Members):
    trail = ("from",)


def _origins(files: Files, shelf: str, name: str) -> tuple[Excerpt[_Origins], dict[str, Any]]:
    """Among them that of `name`, if it has one."""
    path = join(shelf, _ORIGINS)
    seen = abridged(files, path, _Origins, lambda index: index.named(name))
    saved = sidecar.read_records(seen.layout.document.text, files.absolute(path))
    check_version(saved.get("version"), _ORIGINS_VERSION, files.absolute(path))
    return seen, _mapping(saved.get("from"))


def _with_origin(files: Files, shelf: str, name: str, inner: str | None) -> list[Edit]:
    path, (seen, known) = join(shelf, _ORIGINS), _origins(files, shelf, name)
    origins = {key: value for key, value in (known | {name: inner}).items() if value}
    if origins == known:
        return []
    if not (known and origins):
        saved = {"version": _ORIGINS_VERSION, "from": origins}
        text = json.dumps(saved, indent=2, ensure_ascii=False) + "\n"
        return [Rewrite(path, files.read(path), text if origins else None)]
    old, trail = seen.layout.document.text, _Origins.trail
    start = start_of(old, trail)
    new = with_values(old, {name: inner}, start) if inner else removed(old, (*trail, name))
    # Where they differ, counted from each end.
    top = len(commonprefix([old, new]))
    bottom = len(old) - len(commonprefix([old[top:][::-1], new[top:][::-1]]))
    return [seen.in_file(sidecar.splice(path, old, new, top, bottom))]


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _tags(front: dict[str, Any], marks: dict[str, Any]) -> tuple[str, ...]:
    """Hermes and its forks keep them under their own name in the metadata."""
    holders = [front, marks, *map(_mapping, marks.values())]
    found = (tag for holder in holders for tag in tags_of(holder.get("tags")))
    return tuple(dict.fromkeys(map(one_line, found)))


STORE = SkillStore()
