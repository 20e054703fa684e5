"""The USER.md and MEMORY.md editor. It keeps its draft, and merges what others write meanwhile."""

from collections.abc import Callable, Iterator, Sequence
from difflib import unified_diff
from functools import partial

from rich.text import Text
from textual.app import ComposeResult

from workbench.actions import profile
from workbench.actions.profile import Sheet
from workbench.model.entry import Entry, Kind
from workbench.model.errors import Conflict, Exposing, Refusal
from workbench.text.three_way import has_markers, merge, moved_row
from workbench.tui.blocks import Block, Heading, budget, notice
from workbench.tui.changes import Changes
from workbench.tui.dialogs.base import Dialog, Shortcut
from workbench.tui.dialogs.fields import Choice, Editor
from workbench.tui.diffs import diff_blocks
from workbench.tui.external_editor import edit_outside
from workbench.tui.keys import Press
from workbench.tui.shell import Shell
from workbench.tui.widgets.bars import Bar, spread
from workbench.tui.widgets.viewport import Page

# The view can open under typing fingers. So printing keys do nothing, and a stray enter takes the
# first choice, which loses nothing.
_CHOICES = {"both": "both, to edit", "mine": "my lines", "theirs": "their lines"}


class MergeView(Dialog):
    """Two changes to the same lines: the person chooses. Only the draft changes, never the file."""

    closing_label = "decide later"

    def __init__(
        self,
        shell: Shell,
        name: str,
        base: str,
        mine: str,
        theirs: str,
        settle: Callable[[str | None], None],
    ) -> None:
        super().__init__(shell, f"Merge {name}")
        self._choice, self._settle = Choice("keep", "Keep", _CHOICES), settle
        self._choice.row.numbered = False
        self._changes = Page(
            [
                notice("Someone changed the lines that you are editing. Nothing is saved yet."),
                *(Heading("Their change"), *_diff(base, theirs)),
                *(Heading("Your change"), *_diff(base, mine)),
            ]
        )

    def body(self) -> ComposeResult:
        yield from (self._choice, self._changes.add_class("below"))

    def shortcuts(self) -> Sequence[Shortcut]:
        return [Shortcut("enter", "merge", self._merge), Shortcut("←→", "choose")]

    def press(self, press: Press) -> bool:
        prints = len(press.key) == 1 or press.key == "space"
        return prints or self._choice.press(press) or super().press(press)

    def _merge(self) -> None:
        self.close()
        self._settle(None if self._choice.value == "both" else self._choice.value)


def _diff(old: str, new: str) -> Iterator[Block]:
    before, after = (text.removesuffix("\n").split("\n") for text in (old, new))
    lines = list(unified_diff(before, after, n=1, lineterm=""))[2:]
    return diff_blocks("\n".join(lines))


_TYPING_PAUSE = 0.15
_NOT_SAVED = ("Not saved yet. If you mean it, save again.", "bad")
_HINTS = {
    "profile": "Who you are, and how you like to work. One thing a line.",
    "memory": "What an agent should remember here. One thing a line.",
}


def open_profile(
    changes: Changes, kind: Kind, entry: Entry | None, covering: bool, outside: bool = False
) -> None:
    """With `covering`, the lists are out of sight, so the editor takes the whole width."""
    shell = changes.shell

    def show(sheet: Sheet) -> None:
        shell.open(ProfileEditor(changes, sheet, entry.line if entry else None, covering, outside))

    shell.fetch(lambda: profile.read(shell.ws, kind, entry.path if entry else None), show)


class ProfileEditor(Dialog):
    closing_label = "leave, keeping the draft"

    def __init__(
        self, changes: Changes, sheet: Sheet, line: int | None, covering: bool, outside: bool
    ) -> None:
        super().__init__(changes.shell, sheet.name, "beside")
        self._changes = changes
        self._key, self._line, self._outside = f"draft {sheet.path}", line, outside
        self._opened, self._covering = sheet, covering
        kept = self.shell.memory.get(self._key)
        # What the text in the editor was made from.
        self._base = sheet._replace(text=kept.get("base", sheet.text))
        self._editor = Editor(kept.get("text", sheet.text), _HINTS[sheet.kind])
        self._gauge, self._notes = Bar(self._gauge_line), Page()
        self._news: list[tuple[str, str]] = []
        # The text that the person was asked about, and the file's text likewise.
        self._doubted: str | None = None
        self._asked: str | None = None
        # The text whose secret the person was warned of.
        self._exposing: str | None = None

    def body(self) -> ComposeResult:
        yield from (self._gauge, self._editor.add_class("below"), self._notes.add_class("fitted"))

    def on_mount(self) -> None:
        editor = self._editor
        row = min(self._line or editor.document.line_count, editor.document.line_count) - 1
        editor.move_cursor((row, len(editor.document[row])))
        self.on_resize()
        self._meet(self._opened)
        self.files_changed()
        if self._outside:
            self.call_after_refresh(self._hand_off)

    def on_resize(self) -> None:
        beside = not (self.shell.folded or self._covering)
        width = self.app.size.width
        self.frame.styles.width = width - min(width * 48 // 100, 92) if beside else width

    def shortcuts(self) -> Sequence[Shortcut]:
        return [
            Shortcut("save", "save", self._save),
            Shortcut("external", "editor", self._hand_off),
        ]

    def close(self) -> None:
        self._keep_draft()
        if self._is_changed:
            words = f"{self._base.name} is not saved. {{edit}} brings your draft back"
            self.shell.say(self.shell.keymap.spell(words), "warn")
        super().close()

    def files_changed(self) -> None:
        base = self._base
        self.shell.work.latest(
            "profile", lambda: profile.read(self.shell.ws, base.kind, base.path), self._meet
        )

    def on_text_area_changed(self) -> None:
        if self.is_active:
            self._keep_draft()
            self._review()

    @property
    def _is_changed(self) -> bool:
        return self._editor.value != self._base.text

    def _keep_draft(self) -> None:
        draft = {"base": self._base.text, "text": self._editor.value}
        self.shell.memory.put(self._key, draft if self._is_changed else {})

    def _gauge_line(self, width: int) -> Text:
        meter = budget(profile.used(self._editor.value), self._base.budget)
        return spread(meter, Text("unsaved" * self._is_changed, "warn"), width)

    def _review(self, *news: tuple[str, str]) -> None:
        self._news = list(news) or [each for each in self._news if each[1] == "good"]
        base, text = self._base, self._editor.value

        def found() -> list[str]:
            return [
                *profile.warnings(base, text),
                *profile.agent_warnings(self.shell.ws, text, base.kind),
            ]

        def show(warnings: list[str]) -> None:
            said = [*((warning, "warn") for warning in dict.fromkeys(warnings)), *self._news]
            self._notes.show(notice(*each) for each in said)

        self._gauge.refresh()
        self.shell.work.latest("profile warnings", found, show, 0 if news else _TYPING_PAUSE)

    def _meet(self, now: Sheet) -> None:
        """Take in the file as it is now."""
        if not self.is_active:
            return
        merged = merge(self._base.text, self._editor.value, now.text)
        if now.text == self._base.text:
            self._review()
        elif not merged.conflicts:
            self._rebase(now, merged.text, "Someone else's change to the file was merged in")
        elif self._asked != now.text:
            self._asked = now.text
            self._ask(now)

    def _rebase(self, now: Sheet, text: str, news: str) -> None:
        self._base, (row, column) = now, self._editor.cursor_location
        row = moved_row(self._editor.value, text, row)
        self._editor.set_value(text)
        self._editor.move_cursor(self._editor.clamp_visitable((row, column)))
        # Undoing past this point would drop the other's lines without anyone having decided to.
        self._editor.history.clear()
        self._keep_draft()
        self._review((news, "good"))

    def _ask(self, now: Sheet) -> None:
        def settle(prefer: str | None) -> None:
            merged = merge(self._base.text, self._editor.value, now.text, prefer)
            self._rebase(now, merged.text, "Merged in the editor. Save to write it")

        base, mine = self._base.text, self._editor.value
        self.shell.open(MergeView(self.shell, now.name, base, mine, now.text, settle))

    def _save(self) -> None:
        text = self._editor.value
        risky = profile.shrinks_sharply(self._base.text, text) or has_markers(text)
        if risky and self._doubted != text:
            self._doubted = text
            self._review(_NOT_SAVED)
        else:
            # Taken together: this text over a later base would undo the change that made that base.
            self.shell.keyboard.hold(self.shell.work.start(self._write(self._base, text)))

    async def _write(self, base: Sheet, text: str) -> None:
        shell = self.shell
        text = text if base.exists or text.endswith("\n") or not text else text + "\n"
        save = partial(profile.save, shell.ws, base, text)
        planner = save if self._exposing == text else shell.ws.guarded(save)
        try:
            plan = await self._changes.perform(planner)
        except Exposing as exposing:
            self._exposing = text
            self._review(*((f"{said}.", "bad") for said in exposing.warnings), _NOT_SAVED)
        except Conflict:
            self._asked = None
            self._meet(await shell.work.write(lambda: profile.read(shell.ws, base.kind, base.path)))
        except Refusal as refusal:
            self._review((str(refusal), "bad"))
        else:
            self._base = base._replace(text=self._editor.value)
            self.close()
            await self._changes.announce(plan)

    def _hand_off(self) -> None:
        try:
            self._editor.set_value(edit_outside(self.shell, self._editor.value))
        except Refusal as refusal:
            self._review((str(refusal), "bad"))
