"""Octopus's `.octopus/proposals/`: one Markdown file a proposal, of every kind.

A proposal's parts are headings or bold labels. A team pattern has four of them: Pattern,
Frequency, Proposed rule and Route.
"""

import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from workbench.model.entry import Entry, Fields, Route
from workbench.model.errors import Refusal
from workbench.model.plan import Move, Replace
from workbench.stores.base import Document, Files, Outcome, Parsed, written
from workbench.stores.entry_files import (
    EntryFileStore,
    conflicts,
    free_path,
    is_entry_file,
    promotion,
    stem,
    with_promotion,
)
from workbench.text.dates import iso, today
from workbench.text.markdown import (
    Fences,
    Label,
    Page,
    escape,
    label,
    marker,
    plain,
    tidy,
    title_of,
    unescape,
)

FOLDER = ".octopus/proposals"
TEAM_PATTERN = "team-pattern"
TEAM_SECTIONS = ("pattern", "frequency", "proposed rule", "route")
# What a mined pattern has in place of a rule, and the part that says what covers it already.
NEEDS_WORDING = "_Needs wording._"
WRITTEN_DOWN = "Written down"

# The parts of a proposal.

_COUNT = re.compile(
    r"(?<![\d.-])(\d{1,9}) ?(?:total )?(?:occurrences?|times|findings?|hits|[×x](?!\w))"
    r"|(?:occurrences?|count|total) ?[:=] ?(\d{1,9})",
    re.I,
)
_REPO_LIST = re.compile(
    r"\brepo(?:s|sitory|sitories)?\b ?(?:\(\d+\) ?)?[:(—–-] ?([^\n]{1,2000})", re.I
)
_REPO_BULLET = re.compile(r"^[-*+] ([\w./-]++)(?:[:,]| [(—–×x-])? ?[(×x]?\d", re.M)
_REPO_NAME = re.compile(r"\s*+([\w./-]*\w)(?:$| ?[:×=.]| x?\d| [—–])")
_RULES_FILE = re.compile(
    r"(?<![\w.-])rules/(?:\w[\w.-]{0,80}/){0,6}\w[\w.-]{0,120}\.md(?![\w/]|\.\w)"
)
_ROUTE = re.compile(r"(?<![.\w/])(?:(workspace|fleet|shared)|local|single.repo|this repo)\b", re.I)


class Frequency(NamedTuple):
    occurrences: int | None
    repos: tuple[str, ...]


class _Part(NamedTuple):
    name: str
    said: str
    start: int
    end: int


def sections(text: str) -> dict[str, str]:
    """The text of each part by its name in lower case, such as "proposed rule"."""
    return {name: part.said for name, part in _parts(Page(text)).items()}


def with_rule(text: str, rule: str) -> str:
    """`text` with another Proposed rule, which is laid out as the old one was."""
    page = Page(text)
    if (part := _parts(page).get("proposed rule")) is None:
        return f"{text.rstrip()}\n\n## Proposed rule\n\n{rule}\n"
    first = page.lines[part.start]
    if found := bold_label(page, part.start):
        lines = f"{found.prefix.rstrip()} {rule}".replace("\n", "\n" + " " * len(marker(first)))
    else:
        heading = re.sub(r":.*", "", first.rstrip())
        lines = f"{heading}\n\n{rule}"
    return f"{page.raw(0, part.start)}{lines}\n{page.raw(part.end, len(page.lines))}"


def _parts(page: Page) -> dict[str, _Part]:
    found: dict[str, _Part] = {}
    for heading in page.headings():
        if heading.level > 1:
            name, _, inline = plain(heading.text).partition(":")
            end = page.trimmed(heading.start, heading.end)
            said = tidy(f"{inline}\n{page.raw(heading.start + 1, end)}")
            key = name.partition("(")[0].lstrip("0123456789. ").strip().casefold()
            found.setdefault(key, _Part(name, said, heading.start, end))
    for part in _labelled(page, len(page.lines)):
        found.setdefault(part.name.casefold(), part)
    return found


def header(entry: Entry, name: str) -> str | None:
    """What a label above a proposal's first part says, for a format that defines that label."""
    labels = _header_of(entry.raw.partition("\n## ")[0])
    return next((said for own, said in labels if own.casefold() == name.casefold()), None)


@lru_cache(maxsize=4096)
def _header_of(opening: str) -> Fields:
    return _header(Page(opening))


def _header(page: Page) -> Fields:
    first_part = next((h.start for h in page.headings() if h.level > 1), len(page.lines))
    return tuple((part.name, part.said) for part in _labelled(page, first_part))


def _labelled(page: Page, end: int) -> Iterator[_Part]:
    index = 0
    while index < end:
        start, index = index, index + 1
        if (name := bold_label(page, start)) is None:
            continue
        if page.roles[start] == "bullet":
            bullet = next(page.bullets(start, end))
            index = bullet.end
            value = page.bullet_text(bullet)[len(name.prefix.rstrip()) - len(bullet.marker) :]
        else:
            while index < end and not _starts_part(page, index):
                index += 1
            value = f"{name.value}\n{page.raw(start + 1, page.trimmed(start, index))}"
        yield _Part(name.name, tidy(value), start, page.trimmed(start, index))


def bold_label(page: Page, index: int) -> Label | None:
    found = label(page.lines[index]) if page.roles[index] in ("text", "bullet") else None
    bold = found and ("**" in found.prefix or "__" in found.prefix or found.key in TEAM_SECTIONS)
    return found if bold else None


def _starts_part(page: Page, index: int) -> bool:
    role, found = page.roles[index], bold_label(page, index)
    return role == "heading" or bool(found and (role == "text" or found.key in TEAM_SECTIONS))


def frequency(parts: dict[str, str]) -> Frequency:
    said = re.sub(r"\*\*|`", "", parts.get("frequency", ""))
    count = _COUNT.search(f"occurrences: {parts.get('occurrences', '')}\n{said}")
    listed = parts.get("repos") or parts.get("repositories") or ""
    listed = listed.replace("`", "") or next(iter(_REPO_LIST.findall(said)), "")
    items = re.split(r"[,;]| and ", re.sub(r"\([^()]*+\)", "", listed).partition(")")[0])
    names = [name[1] for item in items if (name := _REPO_NAME.match(item.strip()[:200]))]
    names = [name for name in names if not name.isdigit()] or _REPO_BULLET.findall(said)
    names = [name for name in names if name.casefold() not in ("occurrences", "repos", "total")]
    return Frequency(int(count[1] or count[2]) if count else None, tuple(dict.fromkeys(names)))


def route(said: str) -> tuple[Route | None, str | None]:
    """Where a Route sends a rule, `workspace` or `local`, and the rules file that it names."""
    where, file = _ROUTE.search(said), _RULES_FILE.search(said)
    return ("workspace" if where[1] else "local") if where else None, file[0] if file else None


def unquoted(text: str) -> str:
    """A proposed rule without the fence, the quote marks or the one bullet around it."""
    lines = text.split("\n")
    # Only the outer lines count: models wrap a rule that holds code in a fence of the same width.
    if len(lines) > 2 and not marker(lines[0]) and Fences([lines[0], lines[-1]]).end(0):
        return tidy("\n".join(lines[1:-1]))
    if all(line.startswith(">") for line in lines):
        return tidy("\n".join(line[1:].removeprefix(" ") for line in lines))
    indent = " " * len(marker(lines[0]))
    if indent and all(line.startswith(indent) or not line for line in lines[1:]):
        return "\n".join(line[len(indent) :] for line in lines)
    return text


# The store.

_ARCHIVED = re.compile(r"(.*)/archive/[^/]+/[^/]+")
_NAME = re.compile(r"(\d{4}-\d\d-\d\d)(?:[-T_](\d\d)-?(\d\d)-?(\d\d))?(.*)")
_KINDS = (TEAM_PATTERN, "grounding", "verification", "mentor-standard-gap")
# A heading that only says what sort of file this is.
_GENERIC = re.compile(r"(?:team|pattern|proposal|candidate|rule|[\W\d])*+", re.I)
_UNREADABLE = "That text would not be read back as it is", "Change the file in your editor"


class ProposalsStore(EntryFileStore):
    name = "proposals"

    def parse(self, document: Document) -> Parsed:
        path = document.path
        if not is_entry_file(path, document.text):
            return Parsed()
        page = Page(document.text, path)
        heading, start = _opening(page)
        text = page.text(range(start, len(page.lines)))
        fields = _header(page)
        said = {name.casefold(): value for name, value in fields}
        kind, named_time = _named(path)
        title = heading or title_of(text) or stem(path)
        entry = Entry(
            "proposal",
            title,
            text or title,
            self.name,
            path,
            1,
            "".join(page.lines),
            id=stem(path),
            status="archived" if _ARCHIVED.fullmatch(path) else "active",
            category=kind,
            created=iso(plain(said.get("date", ""))) or named_time,
            source=plain(said.get("session") or said.get("source") or "") or None,
            fields=fields,
            wording=_less_next_step(page, start),
            promoted_to=promotion(page),
        )
        if kind == TEAM_PATTERN:
            entry = _as_team_pattern(entry, sections(document.text))
        return Parsed([entry], conflicts(page))

    def scope(self, path: str) -> str:
        return "" if _folder(path) == FOLDER else super().scope(_folder(path))

    def edit(self, files: Files, entry: Entry, text: str) -> Outcome:
        text, page = tidy(written(text)), Page(entry.raw)
        if is_team_pattern(entry):
            return self._reworded(entry, text)
        heading, start = _opening(page)
        above = page.raw(0, start).rstrip() if heading or start else f"# {entry.title}"
        for body in (text, escape(text, labels=True)):
            raw = f"{above}\n\n{body}\n"
            entries, problems = self.parse(Document(entry.path, raw))
            if not problems and entries[0].text == text:
                return Outcome([Replace(entry.path, entry.raw, raw)])
        raise Refusal(*_UNREADABLE)

    def _reworded(self, entry: Entry, rule: str) -> Outcome:
        raw = with_rule(entry.raw, escape(rule, labels=True))
        [now], problems = self.parse(Document(entry.path, raw))
        is_rest_kept = (now.route, now.target, now.repos) == (
            entry.route,
            entry.target,
            entry.repos,
        )
        if problems or now.wording != unquoted(rule) or not is_rest_kept:
            raise Refusal(*_UNREADABLE)
        return Outcome([Replace(entry.path, entry.raw, raw)])

    def archive(self, files: Files, entry: Entry, reason: str) -> Outcome:
        return self._moved(files, entry, f"{_folder(entry.path)}/archive/{today()[:7]}")

    def restore(self, files: Files, entry: Entry) -> Outcome:
        return self._moved(files, entry, _folder(entry.path)) if entry.archived else Outcome()

    def mark_promoted(self, files: Files, entry: Entry, destination: str) -> Outcome:
        moved = Outcome() if entry.archived else self.archive(files, entry, "")
        noted = Replace(entry.path, entry.raw, with_promotion(entry.raw, destination))
        return moved._replace(edits=[noted, *moved.edits])

    def _moved(self, files: Files, entry: Entry, folder: str) -> Outcome:
        path = free_path(files, folder, stem(entry.path))
        return Outcome([Move(entry.path, path)], self.ref(path, stem(path), entry.text))


def is_team_pattern(entry: Entry) -> bool:
    return (entry.store, entry.category) == (STORE.name, TEAM_PATTERN)


def needs_wording(entry: Entry) -> bool:
    """Whether it is a team pattern that proposes no rule as yet."""
    return is_team_pattern(entry) and not entry.wording and NEEDS_WORDING in entry.raw


def _folder(path: str) -> str:
    archived = _ARCHIVED.fullmatch(path)
    return archived[1] if archived else posixpath.dirname(path)


def _named(path: str) -> tuple[str, str | None]:
    """The kind and the time in a file's name."""
    name = _NAME.fullmatch(stem(path))
    rest = (name[5] if name else stem(path)).lower().rstrip("0123456789").strip("-")
    kind = next((kind for kind in _KINDS if kind in rest), rest or "session")
    if name is None:
        return kind, None
    return kind, iso(f"{name[1]}T{name[2]}:{name[3]}:{name[4]}") or iso(name[1])


def _opening(page: Page) -> tuple[str, int]:
    """The title, and the line past it and past the bullets that say when and where."""

    def next_said(index: int) -> int:
        rest = range(index, len(page.lines))
        return next((i for i in rest if page.roles[i] not in ("blank", "comment")), len(page.lines))

    first = next((h for h in page.headings() if h.level == 1 and h.start == next_said(0)), None)
    start = first.start + 1 if first else 0
    index = next_said(start)
    for bullet in page.bullets(index):
        found = bold_label(page, bullet.start)
        if bullet.start != index or found is None or found.key in TEAM_SECTIONS:
            break
        start = index = bullet.end
    return plain(first.text) if first else "", start


def _less_next_step(page: Page, start: int) -> str | None:
    """That part only tells the reader to review the proposal. None if there is no such part."""
    for heading in page.headings():
        if heading.start > start and plain(heading.text).casefold().startswith("next step"):
            kept = [*range(start, heading.start), *range(heading.end, len(page.lines))]
            return page.text(kept) or None
    return None


def _as_team_pattern(entry: Entry, parts: dict[str, str]) -> Entry:
    where, file = route(parts.get("route", ""))
    occurrences, repos = frequency(parts)
    pattern = parts.get("pattern")
    rule = unescape(unquoted(parts.get("proposed rule", "")))
    if not rule and pattern and marker(pattern):
        # A list of wordings, of which the first is the most frequent.
        rule = unescape(unquoted(pattern.partition("\n")[0]))
    untitled = _GENERIC.fullmatch(entry.title) or entry.title == title_of(entry.text)
    return entry._replace(
        title=title_of(pattern) if pattern and untitled else entry.title,
        route=where,
        target=file,
        occurrences=occurrences,
        repos=repos,
        # Ahead of every signal of the file queue, and the widest spread first.
        rank=max(9 - len(repos), 0),
        wording=None if rule == NEEDS_WORDING else rule or pattern,
    )


STORE = ProposalsStore()
