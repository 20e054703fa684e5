"""Skills as rows, with who made each and when it was last used."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from rich.text import Text

from workbench.model.entry import Entry
from workbench.model.filters import Filter
from workbench.model.times import age
from workbench.search.index import Hits
from workbench.tui import cells
from workbench.tui.blocks import Block, Heading, Labelled, line
from workbench.tui.entries import EntryTab
from workbench.tui.tabs import Column
from workbench.workspace import Workspace

if TYPE_CHECKING:
    from workbench.actions.skills.standing import Standing
    from workbench.tui.ui import Ui


class SkillsTab(EntryTab):
    def __init__(self, name: str, where: Filter, empty: str) -> None:
        super().__init__(name, where, self._skill_columns, empty, ("title", "newest", "oldest"))
        self.verbs = {"new": "features.skills.verbs:new"}
        self._standings: dict[str, Standing] = {}

    def search(self, ws: Workspace, query: str, order: str) -> Hits:
        hits = super().search(ws, query, order)
        # Typing narrows the same skills, so their standing is read only for the whole list.
        if hits and not (query and all(hit.ref in self._standings for hit in hits)):
            from workbench.actions.skills.standing import standings

            self._standings = self._standings | standings(ws, list(hits))
        return hits

    def _skill_columns(self, ui: "Ui") -> Sequence[Column[Entry]]:
        def origin(skill: Entry) -> Text:
            made_by = known.origin if (known := self._standings.get(skill.ref)) else ""
            return line(made_by, "secondary" if made_by == "agent" else "muted")

        def state(skill: Entry) -> Text:
            word = known.state if (known := self._standings.get(skill.ref)) else ""
            return Text(word, "warn" if word == "stale" else "muted")

        def used(skill: Entry) -> Text:
            last = known.last_used if (known := self._standings.get(skill.ref)) else None
            return Text(age(last) or "never", "muted")

        more = Column("ORIGIN", 7, origin), Column("STATE", 8, state), Column("USED", 5, used, True)
        return [*cells.titled(ui, "SKILL"), *more]


def sections(ws: Workspace, skill: Entry) -> Iterator[Block]:
    if skill.kind != "skill":
        return
    from workbench.actions.skills.finding import support_files
    from workbench.actions.skills.standing import standings

    standing = standings(ws, [skill])[skill.ref]
    care = f"leaves it alone: {standing.exempt}" if standing.exempt else "may propose changes"
    yield Heading("Standing", standing.state)
    yield Labelled([("Last used", (standing.last_used or "never")[:10]), ("The curator", care)])
    if files := support_files(ws, skill):
        yield Heading("Support files")
        yield from map(line, files)


def poll_curator(ui: "Ui") -> None:
    from workbench.actions.curator.schedule import start_if_due

    if not ui.ws.read_only:
        start_if_due(ui.ws.site)
