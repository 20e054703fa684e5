"""USER.md and MEMORY.md: plain Markdown, or entries between `§` lines as Hermes keeps them."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from workbench.model.entry import Draft, Entry, Kind
from workbench.model.errors import Problem, Refusal
from workbench.model.plan import Absent, Append, Edit, Replace, Rewrite
from workbench.stores import attic
from workbench.stores.abridgement import (
    Excerpt,
    Index,
    Marks,
    Part,
    Placement,
    Spot,
    abridged,
    near,
)
from workbench.stores.base import (
    Check,
    Document,
    Files,
    Flaw,
    Outcome,
    Parsed,
    Store,
    Whereabouts,
    readable,
    text_ref,
    written,
)
from workbench.stores.entry_files import conflicts
from workbench.stores.freeform.excerpt import NotesLayout, places
from workbench.stores.freeform.governing import governed, label_for
from workbench.stores.freeform.items import Block
from workbench.stores.freeform.labels import split_lead
from workbench.stores.freeform.notes import SECTION, Notes, date_in_title, date_of_place, is_detail
from workbench.stores.freeform.outline import blocks, outline
from workbench.stores.freeform.scaffolding import introduces_file, is_aside, tells_its_origin
from workbench.stores.freeform.store import NotesStore
from workbench.stores.freeform.unread import unread_lines
from workbench.stores.freeform.writing import (
    after_block,
    has_label,
    in_section,
    placed,
    removal,
    replacement,
    text_after,
)
from workbench.stores.identity import with_ordinal
from workbench.text.dates import iso
from workbench.text.markdown import (
    Bullet,
    Page,
    as_bullet,
    escape,
    first_paragraph,
    marker,
    plain,
    role_of,
    tidy,
    title_of,
)
from workbench.text.strings import normalised

SEPARATOR = "§\n"
_SEPARATOR_LINE = re.compile(r"^[ \t]*+§[ \t]*+$", re.M)
_GAP = re.compile(r"(?:[^\S\n]*+§?[^\S\n]*+\n)++")
_TITLE = re.compile(r"\s*+# .*+\n(?=[^\S\n]*+§?[^\S\n]*+$)", re.M)
# Hermes writes an entry as a sentence or two, so a file that opens like this was written by hand.
_DOCUMENT = re.compile(r"\s*+(?:# .*+\n\s*+)?(?:#{2,6} |[-*+] )|\s*+# (?s:.*?)\n(?:#{2,6} |[-*+] )")
_NAMES_THE_FILE = re.compile(
    r"(?i)\s*+# \W*(?:(?:user|memory)\.md\b|(?:(?:the|my|user|agent|hermes|long-term|about|me"
    r"|profile|memory|memories|notes|preferences|用户|画像|档案|记忆)\W*+)++$)"
)
# In italics straight below the title, it is about the file.
_SUBTITLE = re.compile(r"([*_])[^*_]+\1")
_TOPIC_WORDS, _TITLE_WORDS = 2, 3


class _Sections(NotesStore):
    """The entries that are a heading or a table's row, which change as those of any notes do."""

    name = "profile"
    kind = "memory"
    word = "Memory"

    def header(self, path: str) -> str:
        return "# Memory\n" if _kind(path) == "memory" else "# User\n"


_SECTIONS = _Sections()


class ProfileStore(Store):
    name = "profile"

    def parse(self, document: Document) -> Parsed:
        page = Page(document.text, document.path)
        if _is_separated(document.path, document.text):
            return Parsed(list(_separated_entries(page)), conflicts(page))
        return Parsed(list(_markdown_entries(page)), page.problems)

    def unread(self, document: Document) -> Iterable[range]:
        if _is_separated(document.path, document.text):
            return ()
        return unread_lines(Page(document.text, document.path), self.parse(document).entries)

    def add(self, files: Files, path: str, draft: Draft) -> Outcome:
        return _added(files, _excerpt(files, path, [draft.text]), draft.text)

    def edit(self, files: Files, entry: Entry, text: str) -> Outcome:
        text = _fit(entry.unlabelled(text))
        if _is_section_or_row(entry):
            outcome = _SECTIONS.edit(files, entry, text)
            return outcome._replace(checks=[Check(_over_budget, entry.path)])
        if entry.separated:
            raw = _separated(files, entry.path, text)
        elif bullet := marker(entry.raw):
            raw = as_bullet(text, bullet)
        elif _has_a_list(entry) and _texts(entry.path, text + "\n") == [tidy(text)]:
            raw = text + "\n"
        else:
            # A blank line would end a paragraph, but not a bullet.
            raw = escape(text, bullets=True) + "\n"
            raw = raw if _texts(entry.path, raw) == [tidy(text)] else as_bullet(text)
        edit = Replace(entry.path, entry.raw, raw, entry.line)
        edit = edit if entry.separated else replacement(files, entry, raw)
        before = _excerpt(files, entry.path, [text, entry.own_text]).layout.document.text
        after = before.replace(entry.raw.removesuffix("\n"), edit.new.removesuffix("\n"), 1)
        return _outcome(entry.path, [edit], after, text)

    def archive(self, files: Files, entry: Entry, reason: str) -> Outcome:
        lines = _SECTIONS.standalone(files, entry) if _is_section_or_row(entry) else entry.raw
        origin = entry._replace(path=files.absolute(entry.path), raw=lines)
        edits = self.take_out(files, entry).edits
        return attic.put_away(files.private(attic.PRIVATE_NAME), origin, reason, edits)

    def take_back(self, files: Files, entry: Entry, place: Whereabouts) -> Outcome:
        seen = _excerpt(files, entry.path, [entry.text, entry.own_text], place.heading)
        if _SEPARATOR_LINE.search(seen.layout.document.text):
            return _added(files, seen, entry.text)
        keeps_its_lines = entry.raw.startswith(("#", "|")) or _has_a_list(entry)
        if keeps_its_lines and not entry.separated and place.label is not None:
            return Outcome(_SECTIONS.put_back(files, entry.path, entry.raw, place))
        return _added(files, seen, entry.own_text, place, entry.separated)

    def audit(self, files: Files, paths: Sequence[str]) -> Sequence[Flaw]:
        findings: list[Flaw] = []
        for path, text in readable(files, paths):
            if not (separator := _SEPARATOR_LINE.search(text)):
                continue
            parts = (part.strip() for part in _SEPARATOR_LINE.split(text))
            joined = f"\n{SEPARATOR}".join(filter(None, parts))
            if joined != text.strip():
                line = text.count("\n", 0, separator.start()) + 1
                cause = "Spare blank lines or separators stop Hermes from editing this file"
                problem = Problem(path, line, cause, "Leave one bare § line between two entries")
                findings.append((problem, [Replace(path, text, joined and joined + "\n")]))
        return findings

    def take_out(self, files: Files, entry: Entry) -> Outcome:
        if not entry.separated:
            return Outcome([removal(files, entry)])
        seen, at = near(files, entry, _ProfileLayout)
        text = seen.layout.document.text.removesuffix("\n") + "\n"
        spans = _with_separator(text, entry.raw)
        edits = [Replace(entry.path, text[a:b], "", text.count("\n", 0, a) + 1) for a, b in spans]
        if not edits:
            return super().take_out(files, entry)
        return Outcome([seen.in_file(min(edits, key=lambda edit: abs(edit.line - 1 - at)))])


class _ProfileLayout(NotesLayout):
    """In either form, a part is named by what its entry says."""

    @cached_property
    def _entries(self) -> dict[int, Entry]:
        """By their first lines. Those of a Markdown file are read as they are asked for."""
        found = _separated_entries(self.page) if self._is_separated else ()
        return {entry.line - 1: entry for entry in found}

    @cached_property
    def _read(self) -> set[int]:
        return set()

    @cached_property
    def _is_separated(self) -> bool:
        return _is_separated(self.document.path, self.document.text)

    def parts(self) -> Sequence[Part]:
        return [Part(at, "§") for at in self._entries] if self._is_separated else super().parts()

    def marks(self, part: Part, end: int) -> Marks:
        block = None if self._is_separated else self.blocks.get(part.start)
        if block and block.start not in self._read:
            self._read.add(block.start)
            self._entries.update((e.line - 1, e) for e in _entries_in(self.page, block, False))
        entries = filter(None, map(self._entries.get, range(part.start, end)))
        names = [normalised(text) for entry in entries for text in (entry.own_text, entry.text)]
        return (Marks() if self._is_separated else super().marks(part, end))._replace(names=names)


def says(files: Files, path: str, text: str) -> bool:
    """Whether an entry has these words, with or without its label."""
    entries = STORE.parse(_excerpt(files, path, [text]).layout.document).entries
    return any(normalised(e.own_text) == normalised(e.unlabelled(text)) for e in entries)


def _excerpt(
    files: Files, path: str, texts: Sequence[str], heading: str = ""
) -> Excerpt[_ProfileLayout]:
    """With each entry that says one of `texts`, and the places for one more."""

    def wanted(index: Index) -> list[Spot]:
        alike = (spot for text in texts for spot in index.named(normalised(text)))
        return [*places(index, heading), *alike]

    return abridged(files, path, _ProfileLayout, wanted)


def _with_separator(text: str, raw: str) -> Iterator[tuple[int, int]]:
    """Each span of an entry and one separator, since Hermes calls a spare one drift."""
    start = -1
    while (start := text.find(raw, start + 1)) >= 0:
        end, above = start + len(raw), text[:start].rstrip()
        if text[start - 1 : start] not in "\n" or above[above.rfind("\n") + 1 :].strip() not in "§":
            continue
        gap = _GAP.match(text, end)
        between = gap[0] if gap else ""
        if end + len(between) < len(text):
            if "§" in between:
                yield start, end + len(between)
        elif earlier := _end_of_text(text[:start]):
            yield earlier, end


def _end_of_text(text: str) -> int:
    """Where the last line ends that is neither blank nor a separator."""
    end = len(text)
    while end and text[(start := text.rfind("\n", 0, end - 1) + 1) : end].strip() in "§":
        end = start
    return end


def used(text: str) -> int:
    """How much of its budget a file's text takes: code points, counted as Hermes counts them."""
    parts = (part.strip() for part in text.replace("\r\n", "\n").split("\n" + SEPARATOR))
    return len(("\n" + SEPARATOR).join(dict.fromkeys(filter(None, parts))))


def _added(
    files: Files,
    seen: Excerpt[_ProfileLayout],
    text: str,
    place: Whereabouts | None = None,
    separated: bool = False,
) -> Outcome:
    """Add `text` in the file's own layout. `place` and `separated` are as it last stood."""
    text, page, path = _fit(text), seen.layout.page, seen.layout.document.path
    before = seen.layout.document.text if page.lines else files.read(path)
    # A file whose separators went with its other entries looks like plain text.
    was_separated = separated and not {"bullet", "heading"} & set(page.roles)
    if was_separated or _is_separated(files.absolute(path), before or ""):
        raw = _separated(files, path, text)
        found = _after_separator(page, before, raw)
        edits = [seen.in_file(edit) if isinstance(edit, Replace) else edit for edit in found]
        kept = (before or "").rstrip().removesuffix("\n§")
        return _outcome(path, edits, f"{kept}\n{SEPARATOR}{raw}", text)
    marks = (block.marker.strip() for block in reversed(blocks(page)))
    raw = as_bullet(text, next((mark for mark in marks if mark in ("-", "*", "+")), "-") + " ")
    edit = _among(page, raw, place)
    return _outcome(path, [seen.in_file(edit)], text_after(page, edit), text)


def _after_separator(page: Page, before: str | None, raw: str) -> list[Edit]:
    path, entries = page.path, list(_separated_entries(page))
    if not entries and _title(before or ""):
        return [Append(path, raw, gap=not (before or "").rstrip().endswith("§"))]
    if not entries:
        # Whatever another writer adds first must not run into this entry.
        guard = [Absent(path, "")] if before == "" else []
        return [*guard, Rewrite(path, before, raw)]
    last = entries[-1]
    tail, tidied = page.raw(last.line - 1, len(page.lines)), last.raw.rstrip() + "\n"
    if tail == tidied:
        return [Append(path, SEPARATOR + raw)]
    return [Replace(path, tail, tidied + SEPARATOR + raw, last.line)]


def _among(page: Page, raw: str, place: Whereabouts | None) -> Placement:
    """Under the heading that it came from, else last of the entries that nothing governs."""
    if not "".join(page.lines).strip():
        return Append(page.path, raw, _SECTIONS.header(page.path), gap=True)
    found, label = blocks(page, tables=True), place.label if place else ""
    free = [block for block in found if not (block.governors or block.level)]
    choices = [
        *(in_section(page, place.heading, raw) if place and place.heading else ()),
        *(after_block(page, block, raw, found) for block in free[-1:]),
        Append(page.path, raw, gap=True),
    ]
    return placed(page, raw, choices, label or "General", has_label(label, is_detail))


def _outcome(path: str, edits: Sequence[Edit], after: str, text: str) -> Outcome:
    copies = sum(normalised(other) == normalised(text) for other in _texts(path, after))
    if not copies:
        cause = f"That text would not be read back as an entry of {os.path.basename(path)}"
        raise Refusal(cause, "Say more, or close any code fence left open in the file")
    warnings = [f"{os.path.basename(path)} already says this"] * (copies > 1)
    ref = with_ordinal(STORE.ref(path, None, text), copies)
    return Outcome(edits, ref, warnings, checks=[Check(_over_budget, path)])


def _over_budget(files: Files, path: str, _: Sequence[str]) -> list[str]:
    size, budget = used(files.read(path) or ""), _budget(files, path)
    said = f"{os.path.basename(path)} is over its budget: {size:,} of {budget:,} characters"
    return [said] * (size > budget)


def _texts(path: str, text: str) -> list[str]:
    return [entry.own_text for entry in STORE.parse(Document(path, text)).entries]


def _fit(text: str) -> str:
    if _SEPARATOR_LINE.search(text := written(text)):
        raise Refusal("A line holding only § would split the entry in two", "Reword that line")
    return text


def _separated(files: Files, path: str, text: str) -> str:
    if len(text) > (budget := _budget(files, path)):
        cause = f"The entry has {len(text):,} characters, and the whole file may have {budget:,}"
        raise Refusal(cause, "Shorten it: Hermes stops editing a file with such an entry")
    return text + "\n"


def _kind(path: str) -> Kind:
    return "memory" if os.path.basename(path).upper() == "MEMORY.MD" else "profile"


def _budget(files: Files, path: str) -> int:
    return files.settings.memory_budget if _kind(path) == "memory" else files.settings.user_budget


def _is_separated(path: str, text: str) -> bool:
    in_hermes = os.path.basename(os.path.dirname(path)) == "memories"
    is_lone_heading = text.lstrip().startswith("#") and "\n" not in text.strip()
    is_document = _DOCUMENT.match(text) and not is_lone_heading
    return _SEPARATOR_LINE.search(text) is not None or (in_hermes and not is_document)


def _is_section_or_row(entry: Entry) -> bool:
    is_row = (
        entry.raw.startswith("|")
        and entry.raw.count("\n") == 1
        and entry.own_text != entry.raw.strip()
    )
    return not entry.separated and (is_row or role_of(entry.raw) == "heading")


def _has_a_list(entry: Entry) -> bool:
    """Whether it is a paragraph, such as a title in bold, with bullets of its own."""
    first, *rest = entry.raw.split("\n")
    return not marker(first) and any(map(marker, rest))


def _entry(page: Page, start: int, end: int, text: str) -> Entry:
    kind, raw = _kind(page.path), page.raw(start, end)
    return Entry(kind, title_of(text), text, "profile", page.path, start + 1, raw)


def _heading(text: str) -> str:
    """One that stands apart above the `§`-separated entries."""
    found = _TITLE.match(text)
    return found[0] if found else ""


def _title(text: str) -> str:
    """To Hermes a heading is an entry like any other, so it must plainly say nothing."""
    heading = _heading(text)
    is_alone = text[len(heading) :].lstrip()[:1] in "§"
    is_topic = not is_alone and len(heading.split()) <= 1 + _TITLE_WORDS
    return heading if is_topic or _NAMES_THE_FILE.match(heading) else ""


def _separated_entries(page: Page) -> Iterator[Entry]:
    said: list[int] = []
    whole = "".join(page.lines)
    first, below_heading = _title(whole).count("\n"), _heading(whole).count("\n")
    for index, line in enumerate([*page.lines[first:], SEPARATOR], first):
        if line.strip() == "§":
            text = tidy(page.raw(said[0], said[-1] + 1)) if said else ""
            # All that a template holds may be a note that it has yet to be filled in.
            is_alone = first and SEPARATOR not in page.lines
            is_origin = is_alone and len(said) == 1 and tells_its_origin(text)
            if text and not (is_origin or (is_alone and is_aside(text))):
                entry = _entry(page, said[0], said[-1] + 1, text)
                if said[0] < below_heading <= said[-1]:  # Release 0.1.0 left the heading out.
                    rest = tidy(page.raw(below_heading, said[-1] + 1))
                    entry = entry._replace(earlier_refs=(text_ref("profile", page.path, rest),))
                yield entry._replace(fields=(attic.SEPARATED,), separated=True)
            said = []
        elif line.strip():
            said.append(index)


def _markdown_entries(page: Page) -> Iterator[Entry]:
    earlier = _released_refs(page)
    lead_in, is_titled = len(page.lines), any(h.level == 1 for h in page.headings()[:1])
    for block in outline(page, tables=True):
        # A lead-in had a ref too, which passes to the first entry that now carries it.
        start = min(lead_in, block.start)
        refs = dict.fromkeys(filter(None, earlier[start : block.end]))
        lead_in = (
            block.start if block.role == "scaffolding" and not block.marker else len(page.lines)
        )
        for entry in _entries_in(page, block, is_titled):
            own = STORE.ref_of(entry)
            yield entry._replace(earlier_refs=tuple(ref for ref in refs if ref != own))


def _with_opening(entry: Entry) -> Entry:
    """A topic such as "Work" over a paragraph is titled by what the paragraph says too."""
    heading, _, body = entry.own_text.partition("\n")
    is_topic = entry.raw.startswith("#") and entry.own_title == heading and not entry.created
    if not is_topic or len(heading.split()) > _TOPIC_WORDS or not first_paragraph(body):
        return entry
    title = title_of(f"{heading}: {title_of(first_paragraph(body))}")
    return entry._replace(title=entry.title.removesuffix(heading) + title, bare_title=title)


def _entries_in(page: Page, block: Block, is_titled: bool) -> Iterator[Entry]:
    if block.level or block.role == "table":
        return map(_with_opening, Notes(page, _kind(page.path), "profile").within(block))
    return _as_written(page, block, is_titled)


def _as_written(page: Page, block: Block, is_titled: bool) -> Iterator[Entry]:
    """A bullet or a paragraph. An agent matches these by their words, so none is taken out."""
    lines = Bullet(block.start, block.end, block.marker)
    text = page.bullet_text(lines) if block.marker else page.text(range(block.start, block.end))
    is_caption = _SUBTITLE.fullmatch(text) or (text.startswith(">") and introduces_file(text))
    is_prose = block.role == "introduction" and not (is_caption or tells_its_origin(text))
    if block.role == "entry" or is_prose:
        own_date = iso(split_lead(text)[0].date) or date_in_title(text)
        entry = _entry(page, block.start, block.end, text)._replace(
            created=own_date or date_of_place(block.sections, ""),
            fields=((SECTION, plain(block.sections[-1])),) if block.sections[is_titled:] else (),
        )
        yield governed(entry, block.sections, label_for(block.governors, text))


def _released_refs(page: Page) -> list[str]:
    """For each line, the ref that release 0.1.0 gave the bullet or the paragraph that it is in.

    A file of Hermes's with no separator was one entry.
    """
    lines, roles = page.lines, page.roles
    if os.path.basename(os.path.dirname(page.path)) == "memories":
        first = _heading("".join(lines)).count("\n")
        return [text_ref("profile", page.path, page.raw(first, len(lines)))] * len(lines)
    refs: list[str] = []
    seen: Counter[str] = Counter()
    while (start := len(refs)) < len(lines):
        end, text = start + 1, ""
        if roles[start] == "bullet":
            bullet = next(page.bullets(start))
            end, text = bullet.end, page.bullet_text(bullet)
        elif roles[start] == "text":
            while end < len(lines) and roles[end] in ("text", "code"):
                end += 1
            text = page.text(range(start, end))
        ref = text and text_ref("profile", page.path, text)
        seen[ref] += 1
        refs += [ref and with_ordinal(ref, seen[ref])] * (end - start)
    return refs


STORE = ProfileStore()
