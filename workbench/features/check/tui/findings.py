"""The findings, each with the keys that settle it."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from rich.text import Text

from workbench.actions.agent_text import statement
from workbench.actions.archive import archive
from workbench.features.check import checking
from workbench.features.check.finding import Finding, Survey
from workbench.model.entry import Entry
from workbench.model.plan import Plan
from workbench.tui.blocks import BLANK, Block, Heading, Labelled, line, notice, plain
from workbench.tui.changes import planner
from workbench.tui.dialogs.base import Shortcut
from workbench.tui.dialogs.fields import Line
from workbench.tui.dialogs.lists import Browser
from workbench.tui.dialogs.preview import Preview
from workbench.tui.diffs import diff_blocks
from workbench.tui.side_by_side import side_by_side
from workbench.tui.tabs import FILL, Column
from workbench.tui.ui import Ui
from workbench.tui.verbs.edit import merge_these
from workbench.workspace import Workspace

_MARKS = {"error": ("✗", "bad"), "warning": ("!", "warn"), "note": ("?", "muted")}
# Where a finding without a repair of its own is settled: an action, and what to call it.
_ELSEWHERE = {"conflict": ("doctor", "resolve it"), "over-budget": ("loads", "see what is largest")}
_PLACE_WIDTH = 24
_LONGEST_TEXT = 3000
_NOTHING = "Nothing is cut off, hidden, out of date or said twice."


def show(ui: Ui) -> None:
    ui.open(Findings(ui))


class Findings(Browser[Finding]):
    def __init__(self, ui: Ui) -> None:
        columns: list[Column[Finding]] = [
            Column("CHECK", 15, _check),
            Column("WHERE", _PLACE_WIDTH, _place, needs=90),
            Column("FINDING", FILL, lambda finding: line(finding.message)),
        ]
        super().__init__(ui, "Check", columns, self._findings, _NOTHING)
        self._ui, self._strict = ui, False
        self._caveats: Sequence[str] = ()

    def _findings(self) -> list[Finding]:
        found = checking.run_checks(survey := Survey(self.shell.ws, strict=self._strict))
        self._caveats = survey.caveats
        self._empty = " ".join([_NOTHING, *(f"{caveat}." for caveat in survey.caveats)])
        return found

    def shortcuts(self) -> Sequence[Shortcut]:
        found = list(self._keys_of(self.list.row)) if self.list.row else []
        if fixable := [finding for finding in self.list.rows if finding.is_fixable]:
            label = f"fix the {len(fixable)} sure"
            found.append(Shortcut("F", label, partial(self._repair, fixable)))
        found.append(Shortcut("undo", "", partial(self._ui.run, "undo")))
        return [*found, Shortcut("s", "facts only" if self._strict else "guesses", self._switch)]

    def _keys_of(self, finding: Finding) -> Iterator[Shortcut]:
        entry, other = finding.entry, finding.other
        if entry and other:
            yield Shortcut("1", "keep left", partial(self._keep, finding.check, entry, other))
            yield Shortcut("2", "keep right", partial(self._keep, finding.check, other, entry))
            yield Shortcut("merge", "merge", partial(self._merge, [other, entry]))
        if finding.is_guess:
            yield Shortcut("confirm", "uphold", partial(self._uphold, finding))
        if finding.repair and not other:
            yield Shortcut("enter", finding.repair.label, partial(self._repair, [finding]))
        elif finding.check in _ELSEWHERE:
            action, label = _ELSEWHERE[finding.check]
            yield Shortcut("enter", label, partial(self._leave, None, action))
        elif entry:
            yield Shortcut("enter", "go to it", partial(self._leave, entry, None))
        if entry and finding.check in ("cut-off", "not-loaded"):
            yield Shortcut("move", "move it", partial(self._leave, entry, "move"))
        elif entry and finding.check == "gone":
            yield Shortcut("edit", "reword", partial(self._leave, entry, "edit"))
            yield Shortcut("archive", "archive", partial(self._archive, entry, finding.message))
        if entry:
            yield Shortcut("reject", "dismiss", partial(self._dismiss, finding))

    def on_row_list_moved(self) -> None:
        self.hints.refresh()

    def about(self, row: Finding) -> Iterator[Block]:
        ws, entry, other = self.shell.ws, row.entry, row.other
        yield from map(notice, self._caveats)
        if entry and other:
            yield from (plain(f"{row.message}."), BLANK)
            columns = {
                f"{key} {each.path}:{each.line} ({each.kind})": statement(each)[:_LONGEST_TEXT]
                for key, each in zip("12", (entry, other), strict=True)
            }
            yield side_by_side(columns, "heading", "added_part")
            return
        yield Labelled(
            [("Where", f"{row.path}:{row.line}"), ("What", row.message), ("Fix", row.fix)]
        )
        if row.repair:
            yield Heading("Its repair")
            yield from diff_blocks(ws.diff(checking.repair(ws, [row])))
        elif entry:
            yield Heading("The first entry that is lost" if row.check != "gone" else "The entry")
            yield plain(statement(entry)[:_LONGEST_TEXT])

    def _switch(self) -> None:
        self._strict = not self._strict
        self.files_changed()

    def _repair(self, chosen: Sequence[Finding]) -> None:
        ws, wanted = self.shell.ws, {(finding.path, finding.key) for finding in chosen}

        def plan(_: object) -> Plan:
            # As they are by now: the files may have changed since they were listed.
            return checking.repair(ws, [f for f in self._findings() if (f.path, f.key) in wanted])

        self._preview(Preview(self._ui.changes, "Fix", plan, verb="fix"))

    def _dismiss(self, finding: Finding) -> None:
        reason = Line("reason", "Reason", hint="why it is wrong; your team will see this")
        self._preview(
            Preview(
                self._ui.changes,
                f"Dismiss this finding of {finding.check}",
                lambda values: checking.dismiss(self.shell.ws, [finding], values["reason"]),
                [reason],
                verb="dismiss",
                diff=False,
            )
        )

    def _preview(self, preview: Preview) -> None:
        self.shell.ws.require_writable()
        self.shell.open(preview)

    def _merge(self, entries: Sequence[Entry]) -> None:
        self.shell.ws.require_writable()
        merge_these(self._ui, entries)

    def _keep(self, check: str, kept: Entry, other: Entry) -> None:
        self._at_once(lambda ws, now: checking.keep(ws, check, *now), kept, other)

    def _uphold(self, finding: Finding) -> None:
        self._at_once(lambda ws, _: checking.uphold(ws, finding), *filter(None, [finding.entry]))
        # It joins the sure findings above, so the next one keeps its place in the list.
        self.list.step(1)

    def _archive(self, entry: Entry, reason: str) -> None:
        self._at_once(lambda ws, now: archive(ws, now, reason), entry)

    def _at_once(self, verb: Callable[[Workspace, list[Entry]], Plan], *entries: Entry) -> None:
        self.shell.ws.require_writable()
        written = self._ui.change(planner(self.shell.ws, verb, entries))

        async def listed_again() -> None:
            await written
            self._loaded(await self.shell.work.write(self._findings))

        # The next key is for the next finding.
        self.shell.keyboard.hold(self.shell.work.start(listed_again()))

    def _leave(self, entry: Entry | None, action: str | None) -> None:
        """Go to an entry in its pane, and run an action there."""
        ui = self._ui

        async def steps() -> None:
            await ui.app.pop_screen()
            if entry:
                ui.home.pane.unmark()
                ui.home.reveal(entry)
                await ui.reload()
            if action and (entry is None or (ui.entries[:1] and ui.entries[0].ref == entry.ref)):
                ui.run(action)

        ui.keyboard.hold(ui.work.start(steps()))


def _check(finding: Finding) -> Text:
    mark, style = _MARKS[finding.severity]
    return Text(f"{mark} {finding.check}", style)


def _place(finding: Finding) -> Text:
    """The end of a path says the most."""
    place = line(f"{finding.path}:{finding.line}").plain
    return Text(place if len(place) <= _PLACE_WIDTH else f"…{place[1 - _PLACE_WIDTH :]}", "muted")
