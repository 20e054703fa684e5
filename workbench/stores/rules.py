"""`rules/**/<topic>.local.md`: a team's rules in plain Markdown."""

import posixpath
import re

from workbench.model.entry import Draft, Entry, Fields
from workbench.model.errors import Refusal
from workbench.model.plan import Append, Replace
from workbench.stores.attic import SHARED_PATH, put_away
from workbench.stores.base import Document, Files, Outcome, Parsed, Whereabouts
from workbench.stores.freeform.excerpt import excerpt
from workbench.stores.freeform.governing import governed, label_for
from workbench.stores.freeform.items import opens_log_line
from workbench.stores.freeform.labels import Lead
from workbench.stores.freeform.notes import Notes
from workbench.stores.freeform.outline import blocks, names_a_part, pieces
from workbench.stores.freeform.store import NotesStore
from workbench.stores.freeform.table import Row, is_table
from workbench.stores.freeform.writing import PLACEHOLDER, removal, required
from workbench.text.markdown import Page, escape, is_placeholder
from workbench.text.strings import one_line

# Whether a file opens with prose shows within so many lines.
_OPENING_LINES = 100
_LOCAL_RULES = re.compile(r"rules/(?:[^./\\\0][^/\\\0]*/)*[^./\\\0][^/\\\0]*\.local\.md")
# Discovery passes over hidden names, so a rule written there would vanish.
_FOUND_AGAIN = re.compile(r"(?:\.(?=\w))?(?:[^\W_][^/\\\0-\x1f]*/)*[^\W_][^/\\\0-\x1f]*\.md")


class RulesStore(NotesStore):
    name = "rules"
    kind = "rule"
    word = "Rule"

    def details(self, draft: Draft) -> Fields:
        return (("Basis", "adopted by decision"),) if draft.by_decision else ()

    def parse(self, document: Document) -> Parsed:
        page = Page(document.text, document.path)
        topic = posixpath.basename(document.path).removesuffix(".md").removesuffix(".local")
        return Parsed([rule._replace(category=topic) for rule in self._rules(page)], page.problems)

    def _rules(self, page: Page) -> list[Entry]:
        notes, lines = Notes(page, self.kind, self.name), _prose_rule(page)
        if not lines:
            return notes.live()
        rule = Row(lines.start, page.text(lines), ())
        whole = notes.of_row(rule, page.raw(lines.start, lines.stop))
        titles = [piece for piece in pieces(page) if piece.start <= lines.start]
        whole = governed(whole, titles[-1].sections, label_for(titles[-1].governors, whole.text))
        return [whole, *(entry for entry in notes.live() if entry.line > lines.stop)]

    def add(self, files: Files, path: str, draft: Draft) -> Outcome:
        if not _FOUND_AGAIN.fullmatch(path):
            raise Refusal(f"'{path}' can't hold rules", "Use rules/common/<topic>.local.md")
        page = excerpt(files, path).layout.page
        if (prose := _prose_rule(page)) and all(b.start < prose.stop for b in blocks(page)):
            # Straight below the prose, a bullet would turn it into an introduction.
            lines = "## Rules\n\n" + self.spelled(draft, "- ", Lead())
            return Outcome([Append(path, lines, gap=True)], self.ref(path, None, draft.text))
        return super().add(files, path, draft)

    def edit(self, files: Files, entry: Entry, text: str) -> Outcome:
        if not _is_prose(files, entry):
            return super().edit(files, entry, text)
        text = required(entry.unlabelled(text))
        bullet = self.spelled(Draft("rule", text), "- ", Lead())
        spellings = (f"{text}\n", f"{escape(text, bullets=True)}\n")
        lines = next((each for each in spellings if self._says(each) == [text]), bullet)
        edit = Replace(entry.path, entry.raw, lines, entry.line)
        return Outcome([edit], self.ref(entry.path, None, text))

    def _says(self, lines: str) -> list[str]:
        return [entry.own_text for entry in self._rules(Page(f"# Topic\n\n{lines}"))]

    def standalone(self, files: Files, entry: Entry) -> str:
        if _is_prose(files, entry):
            return self.spelled(Draft("rule", entry.own_text), "- ", Lead())
        return super().standalone(files, entry)

    def take_out(self, files: Files, entry: Entry) -> Outcome:
        edit, opening = removal(files, entry), files.open(entry.path).part(0, _OPENING_LINES)

        def turns_to_prose(text: str) -> bool:
            after = Page(f"{text}\n".replace(edit.old, edit.new, 1))
            return bool(_prose_rule(after))

        # The last bullet leaves a placeholder, or its introduction would read as a rule.
        text = (files.read(entry.path) or "") if turns_to_prose(opening) else ""
        if turns_to_prose(text) and not _prose_rule(Page(text)):
            edit = edit._replace(new=PLACEHOLDER)
        return Outcome([edit])

    def archive(self, files: Files, entry: Entry, reason: str) -> Outcome:
        whole = entry._replace(raw=self.standalone(files, entry))
        return put_away(SHARED_PATH, whole, reason, self.take_out(files, entry).edits)

    def take_back(self, files: Files, entry: Entry, place: Whereabouts) -> Outcome:
        path, lines = entry.path, entry.raw.rstrip("\n") + "\n"
        # Anyone can commit to a repository's attic, so its rows can't choose just any file.
        if not _LOCAL_RULES.fullmatch(path):
            cause = f"This row names {one_line(path, 80)}, which is not a rules/**/*.local.md file"
            raise Refusal(cause, "Copy its text there by hand if you trust it")
        edits = self.put_back(files, path, lines, place)
        return Outcome(edits, self.ref_of(entry))


def _prose_rule(page: Page) -> range:
    """The lines of a rule written as prose below the title, with parts such as "Why"."""
    headings = page.headings()
    title = headings.pop(0) if headings and headings[0].level == 1 else None
    head = range(
        title.start + 1 if title else 0, headings[0].start if headings else len(page.lines)
    )
    said = [index for index in head if page.roles[index] == "text"]
    if not said or any(page.roles[index] == "bullet" or is_table(page, index) for index in head):
        return range(0)
    found = [b for b in blocks(page, tables=True) if b.marker or opens_log_line(page, b.start)]
    text = page.text(said)
    if is_placeholder(text) or text.endswith(":") or (found and found[0].start < head.stop):
        return range(0)
    # Above topics of its own, the prose only introduces the file.
    after = next((h for h in headings if h.level <= 2 and not names_a_part(h)), None)
    if after and after.text != "Rules":
        return range(0)
    return range(said[0], page.trimmed(said[0], after.start if after else len(page.lines)))


def _is_prose(files: Files, entry: Entry) -> bool:
    opening = files.open(entry.path).part(0, _OPENING_LINES)
    if Page(entry.raw).roles[0] != "text" or not _prose_rule(Page(opening)):
        return False
    page = Page(files.read(entry.path) or "")
    lines = _prose_rule(page)
    return page.raw(lines.start, lines.stop) == entry.raw


STORE = RulesStore()
