"""`rules/**/<topic>.local.md`: a team's rules in plain Markdown."""

import posixpath
import re

from workbench.model.entry import Draft, Entry, Fields
from workbench.model.errors import Refusal
from workbench.stores.attic import put_away
from workbench.stores.base import Document, Files, Outcome, Parsed
from workbench.stores.freeform.placing import removal
from workbench.stores.freeform.store import NotesStore

_ATTIC = ".workbench/archived.jsonl"
# Discovery passes over hidden names, so a rule written there would vanish.
_FOUND_AGAIN = re.compile(r"(?:\.(?=\w))?(?:[^\W_][^/\\\0-\x1f]*/)*[^\W_][^/\\\0-\x1f]*\.md")


class RulesStore(NotesStore):
    name = "rules"
    kind = "rule"
    word = "Rule"

    def details(self, draft: Draft) -> Fields:
        return (("Basis", "adopted by decision"),) if draft.by_decision else ()

    def parse(self, document: Document) -> Parsed:
        entries, problems = super().parse(document)
        topic = posixpath.basename(document.path).removesuffix(".md").removesuffix(".local")
        return Parsed([entry._replace(category=topic) for entry in entries], problems)

    def add(self, files: Files, path: str, draft: Draft) -> Outcome:
        if not _FOUND_AGAIN.fullmatch(path):
            raise Refusal(f"'{path}' can't hold rules", "Use rules/common/<topic>.local.md")
        return super().add(files, path, draft)

    def archive(self, files: Files, entry: Entry, reason: str) -> Outcome:
        whole = entry._replace(raw=self.standalone(files, entry))
        return put_away(_ATTIC, whole, reason, [removal(files, entry)])


STORE = RulesStore()
