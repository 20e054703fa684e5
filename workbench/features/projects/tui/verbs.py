"""Switch project, search them all, and keep what several have learned."""

from collections.abc import Iterator, Sequence
from functools import partial

from rich.text import Text
from textual.app import ComposeResult
from textual.widgets import Input

from workbench.actions.copying import copy_to_project
from workbench.actions.move import Destination
from workbench.actions.status import OPEN_PROPOSALS
from workbench.disk.paths import WorkspacePaths
from workbench.features.projects import finding, lessons, listing
from workbench.features.projects.lessons import Lesson
from workbench.features.projects.listing import Summary
from workbench.model.entry import Entry
from workbench.model.errors import Refusal
from workbench.model.plan import Plan
from workbench.search.hits import Located
from workbench.text.dates import age
from workbench.tui import detail
from workbench.tui.blocks import Block, Heading, Labelled, clipped, line, notice, plain
from workbench.tui.dialogs.base import Shortcut
from workbench.tui.dialogs.lists import Browser
from workbench.tui.dialogs.preview import Preview
from workbench.tui.tabs import FILL, FIT, Column
from workbench.tui.ui import Ui
from workbench.workspace import Workspace

_MOST_HITS, _MOST_WAITING = 200, 8


def projects(ui: Ui) -> None:
    ui.open(Projects(ui))


def all_projects(ui: Ui) -> None:
    ui.open(Everywhere(ui))


def repeated_lessons(ui: Ui) -> None:
    ui.open(Lessons(ui))


def _switch(ui: Ui, root: str, entry: Entry | None = None) -> None:
    def opened() -> Workspace:
        return Workspace(WorkspacePaths(root, ui.ws.paths.folders), ui.ws.read_only)

    # After the queued writes, and so that a project that can't be opened leaves this one open.
    ui.fetch(opened, lambda workspace: ui.leave_for(workspace, entry))


def _warn(ui: Ui, text: str) -> None:
    ui.post(ui.say, text, "warn")


def _offer_copy(ui: Ui, source: str, entry: Entry, target: str, called: str) -> None:
    def plan(_: object) -> Plan:
        found = ui.ws.reader_of(source).find(entry.ref)
        return copy_to_project(ui.ws, [found], target, Destination())

    ui.ws.require_writable()
    ui.open(Preview(ui.changes, f"Copy to {called}", plan, verb="copy"))


class Projects(Browser[Summary]):
    def __init__(self, ui: Ui) -> None:
        columns: list[Column[Summary]] = [
            Column("PROJECT", 24, _project_name),
            Column("WAITING", FILL, _what_waits),
            Column("OLDEST", 6, lambda s: Text(age(s.oldest) if s.oldest else "", "muted"), True),
            Column("ENTRIES", 8, lambda s: Text(f"{s.entries:,}", "muted"), right=True),
        ]
        empty = "No project yet. Run the workbench in one, and it is listed here."
        super().__init__(ui, "Projects", columns, lambda: listing.summaries(ui.ws), empty)
        self._ui = ui

    def shortcuts(self) -> Sequence[Shortcut]:
        return [
            Shortcut("enter", "switch", self.on_row_list_chosen),
            Shortcut("search", "search all", partial(all_projects, self._ui)),
            Shortcut("promote", "repeated lessons", partial(repeated_lessons, self._ui)),
            Shortcut("archive", "forget", self._forget),
        ]

    def about(self, row: Summary) -> Iterator[Block]:
        project = row.project
        worktrees = [root for name, root in project.repository.checkouts().items() if name]
        places = [("Folder", project.root), ("Worktrees", "\n".join(worktrees))]
        yield Labelled(place for place in places if place[1])
        if project.is_missing or row.error:
            yield notice(row.error or "If it has moved, open it there once, and its data follows.")
        elif row.waiting:
            other = listing.read(self.shell.ws, project)
            waiting = other.index.search("", other.own(OPEN_PROPOSALS), order="queue")
            yield Heading("Proposals")
            yield from (clipped(line(f"· {entry.title}")) for entry in waiting[:_MOST_WAITING])

    def on_row_list_chosen(self) -> None:
        if (row := self.list.row) is None:
            return
        if row.project.is_current:
            self.close()
        elif row.project.is_missing:
            self.shell.say(f"{row.project.name} is no longer at {row.project.root}", "warn")
        else:
            _switch(self._ui, row.project.root)

    def _forget(self) -> None:
        if (row := self.list.row) is None:
            return
        if row.project.is_current:
            raise Refusal("That is the project that is open", "Switch to another first")

        def forgotten(summary: str) -> None:
            self.files_changed()
            self.shell.say(summary, "good")

        self.shell.fetch(lambda: listing.forget(self.shell.ws, row.project), forgotten)


def _project_name(summary: Summary) -> Text:
    project = summary.project
    style = "accent" if project.is_current else "muted" if project.is_missing else ""
    return line(project.name + " (open)" * project.is_current, style)


def _what_waits(summary: Summary) -> Text:
    is_calm = summary.project.is_missing or not summary.what_waits
    return line(summary.what_waits or "nothing", "muted" if is_calm else "warn")


class Everywhere(Browser[Located]):
    def __init__(self, ui: Ui) -> None:
        columns: list[Column[Located]] = [
            Column("PROJECT", 18, lambda hit: line(hit.name, "secondary")),
            Column("KIND", 11, lambda hit: line(hit.entry.kind, "muted"), needs=70),
            Column("ENTRY", FILL, lambda hit: line(hit.entry.title)),
        ]
        super().__init__(ui, "All projects", columns, self._hits, "Nothing matches.")
        self._ui, self._text = ui, ""
        self._opened: list[finding.Opened] = []
        self._input = Input(placeholder="type to search every project", compact=True)
        self._input.cursor_blink = self.list.can_focus = False

    def body(self) -> ComposeResult:
        yield self._input
        self.list.add_class("below")
        yield from super().body()

    def shortcuts(self) -> Sequence[Shortcut]:
        steps = {"down": 1, "up": -1, "pagedown": 10, "pageup": -10}
        return [
            Shortcut("enter", "go to it", self.on_row_list_chosen),
            Shortcut("save", "copy here", self._copy_here),
            Shortcut("↑↓", "move"),
            *(Shortcut(key, "", partial(self.list.step, by)) for key, by in steps.items()),
        ]

    def about(self, row: Located) -> Iterator[Block]:
        yield from detail.glance(self.shell.ws.settings, row.entry._replace(path=row.file))

    def on_input_changed(self, event: Input.Changed) -> None:
        self._text, self.list.cursor = event.value, 0
        self.shell.fetch(self._hits, self._loaded)

    def on_row_list_chosen(self) -> None:
        if (hit := self.list.row) is None:
            return
        if hit.entry.personal or hit.root == self.shell.ws.root:
            for dialog in reversed(self.app.screen_stack[1:]):
                if isinstance(dialog, Browser):
                    dialog.close()
            self._ui.home.reveal(hit.entry)
        else:
            _switch(self._ui, hit.root, hit.entry)

    def _hits(self) -> list[Located]:
        self._opened = self._opened or finding.open_all(self.shell.ws, partial(_warn, self._ui))
        return finding.find(self._opened, self._text.lstrip(), typing=True, limit=_MOST_HITS)

    def _copy_here(self) -> None:
        if hit := self.list.row:
            if hit.entry.personal or hit.root == self.shell.ws.root:
                raise Refusal("This project has it already", "Choose one of another project")
            _offer_copy(self._ui, hit.root, hit.entry, self.shell.ws.root, "this project")


class Lessons(Browser[Lesson]):
    def __init__(self, ui: Ui) -> None:
        columns: list[Column[Lesson]] = [
            Column("LESSON", FILL, lambda lesson: line(lesson.entry.title)),
            Column("IN", FIT, lambda lesson: line(lesson.projects, "secondary", 40)),
        ]
        load = partial(lessons.repeated_lessons, ui.ws, partial(_warn, ui))
        empty = "No lesson is in several projects and not yet in your personal workspace."
        super().__init__(ui, "Lessons in several projects", columns, load, empty)
        self._ui = ui

    def shortcuts(self) -> Sequence[Shortcut]:
        keep = Shortcut("enter", "copy to your personal workspace", self.on_row_list_chosen)
        return [keep] if self.list.rows else []

    def about(self, row: Lesson) -> Iterator[Block]:
        for project, entry in row.sightings:
            yield Heading(project.name, f"{entry.path}:{entry.line}")
            yield plain(entry.gist)

    def on_row_list_chosen(self) -> None:
        if lesson := self.list.row:
            project, entry = lesson.sightings[0]
            personal = self.shell.ws.paths.personal_root
            _offer_copy(self._ui, project.root, entry, personal, "your personal workspace")
