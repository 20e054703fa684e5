"""The Textual app: it holds the parts together, starts them and stops them."""

import gc
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from textual import events
from textual.app import App
from textual.driver import Driver
from textual.screen import Screen
from textual.worker import WorkerFailed

from workbench.model import Progress
from workbench.model.entry import Entry
from workbench.model.errors import Refusal
from workbench.search.index import Refreshed
from workbench.tui import themes
from workbench.tui.keys import keep_pastes_whole
from workbench.tui.table import actions, features, panes
from workbench.tui.terminal import quit_on_signals
from workbench.tui.themes import Painter
from workbench.tui.ui import Ui, handler
from workbench.tui.widgets.viewport import PaintedApp
from workbench.workspace import Workspace

_BATCH_SECONDS = 0.5
_PROOF_AFTER = 0.05
# A poll that finds nothing draws the lists again only this often, in seconds.
_AGES_MOVE = 60


class Watcher:
    """The thread that follows the files: the first build, then a look after each change."""

    def __init__(self, ui: Ui, showing: Entry | None = None) -> None:
        """`showing` is the entry to go to once the index is built."""
        self._ui, self._showing = ui, showing
        # How many looks have ended. The second comes as soon as the watches are in place.
        self.looks = 0
        self._is_polling, self._reloaded = False, 0.0

    def run(self) -> None:
        from workbench.search.watcher import watch

        ui = self._ui
        self._look()
        with ui.work.reporting():
            for is_news in watch(ui.ws.paths, ui.work.stopping, self._folders, self._polling):
                self._look(is_news)
                if self.looks == 2:
                    self._warm_up()
                    self._offer_to_connect()

    def _look(self, is_news: bool = False) -> None:
        ui, changed = self._ui, True
        with ui.work.reporting(), ui.progress("Indexing") as report:
            changed = self._refresh(is_news, self._in_batches(report))
        if not self.looks:
            ui.post(self._built)
        elif changed or not self._is_polling or time.monotonic() > self._reloaded + _AGES_MOVE:
            self._reloaded = time.monotonic()
            ui.post(ui.reload if changed else ui.lists.reload_soon)
        for feature in self._ui.features:
            if feature.tick and not ui.work.stopping.is_set():
                with ui.work.reporting():
                    feature.tick(ui)
        self.looks += 1

    def _refresh(self, is_news: bool, progress: Progress) -> bool:
        """Whether there is a change that the screen has yet to show."""
        ui = self._ui
        early = ui.ws.index.refresh_hastily(progress) if is_news else Refreshed()
        if early.changed:
            # New lines go on screen first, and the slower proof of the rest follows.
            ui.post(ui.reload_at_once)
            ui.work.stopping.wait(_PROOF_AFTER)
        proved = ui.ws.refresh(progress)
        if early.rebuilt or proved.rebuilt:
            ui.post(ui.say, "The index was damaged, and has been built again", "warn")
        return proved.changed

    def _in_batches(self, report: Progress) -> Progress:
        """`report`, and now and then a reload, so that a long build shows the rows that it has."""
        due = time.monotonic() + _BATCH_SECONDS

        def progress(done: int, total: int) -> None:
            nonlocal due
            report(done, total)
            if time.monotonic() > due:
                due = time.monotonic() + _BATCH_SECONDS
                self._ui.post(self._ui.reload)

        return progress

    def _built(self) -> None:
        lists, home = self._ui.lists, self._ui.home
        lists.goals = {view: "" for view in home.views if view.cursor == 0} | lists.goals
        lists.browsing.built = True
        lists.reload()
        if self._showing:
            home.reveal(self._showing)

    def _polling(self, why: Refusal | None) -> None:
        def show() -> None:
            self._ui.banners.pop("watches", None)
            if why:
                self._ui.banners["watches"] = "no file watches"
                self._ui.say(str(why), "warn")
            self._ui.home.show_state()

        self._is_polling = why is not None
        self._ui.post(show)

    def _folders(self) -> Iterator[str]:
        for feature in self._ui.features:
            with suppress(Refusal):
                yield from feature.folders(self._ui.ws) if feature.folders else ()

    def _offer_to_connect(self) -> None:
        from workbench.tui.verbs.agent_context import offer_once

        offer_once(self._ui)

    def _warm_up(self) -> None:
        """Import the commonest verbs now, so that their first key is as quick as their second."""
        for name in ("reject", "promote", "confirm"):
            handler(self._ui.handlers[name])


def run_app(workspace: Workspace, theme: str | None = None) -> None:
    # A worker that parses files hands the interpreter back to the screen five times sooner.
    sys.setswitchinterval(0.001)
    keep_pastes_whole()
    successor: tuple[Workspace, Entry | None] | None = workspace, None
    while successor:
        app = WorkbenchApp(successor[0], theme, successor[1])
        _run(app)
        if successor := app.ui.successor:
            # The app that has closed may now be collected.
            gc.unfreeze()
            theme = theme and app.theme


def _run(app: "WorkbenchApp") -> None:
    # What is loaded by now stays for good, and need not be walked by each collection.
    gc.freeze()
    # Small collections, since a key that arrives during one must wait for its end.
    gc.set_threshold(5000)
    app.run()
    for fault in dict.fromkeys(app.ui.work.faults):
        print(fault, file=sys.stderr)
    if crash := app._exception:
        raise crash.error if isinstance(crash, WorkerFailed) else crash
    if app.return_code:
        raise SystemExit(app.return_code)


class WorkbenchApp(PaintedApp, inherit_bindings=False):
    TITLE = "workbench"
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False

    def __init__(
        self, workspace: Workspace, theme: str | None = None, showing: Entry | None = None
    ) -> None:
        names = ["app.tcss", *(name for feature in features() for name in feature.styles)]
        super().__init__(
            css_path=[_styles_folder() / name for name in names],
            # Otherwise Textual answers NO_COLOR with shades of grey, which are colours still.
            ansi_color=True if "NO_COLOR" in os.environ else None,
        )
        self.animation_level = "none"
        self.ui = Ui(self, workspace, actions(), features())
        self.watcher = Watcher(self.ui, showing)
        self._watcher_thread = threading.Thread(
            target=self.watcher.run, name="watcher", daemon=True
        )
        self._complaints = list(self.ui.keymap.complaints)
        for known in themes.THEMES.values():
            self.register_theme(known)
        self._open_in(self._first_theme(theme))

    def get_default_screen(self) -> Screen[None]:
        return self.ui.start(panes())

    def _build_driver(self, *args: Any, **options: Any) -> Driver:
        """The last moment before the terminal is taken."""
        driver = super()._build_driver(*args, **options)
        quit_on_signals(self, driver)
        return driver

    def on_mount(self) -> None:
        self.run_worker(self.ui.keyboard.run(super().on_event), "keyboard")

    def on_ready(self) -> None:
        self._watcher_thread.start()
        if self._complaints:
            self.ui.status.say([(complaint, "warn") for complaint in self._complaints])

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            self.ui.keyboard.put(event)
        else:
            await super().on_event(event)

    def _fatal_error(self) -> None:
        """Close without Textual's traceback, which shows local values. `run_app` raises it."""
        self.panic()

    def on_unmount(self) -> None:
        self.ui.home.remember()
        self.ui.work.close()
        if self._watcher_thread.is_alive():
            self._watcher_thread.join(2)

    def _open_in(self, theme: str) -> None:
        """Assigning the theme would have the styles parsed twice before the first frame."""
        self.set_reactive(App.theme, theme)
        self.stylesheet.set_variables(self.get_css_variables())
        dark = self.current_theme.dark
        self.update_classes({"-dark-mode": dark, "-light-mode": not dark}, update=False)
        self.painter = Painter(self.current_theme)
        if self.current_theme.ansi:
            self.mutate_reactive(App.theme)

    def _first_theme(self, asked: str | None) -> str:
        asked = asked and themes.checked(asked)
        if self.no_color:
            return themes.COLOURLESS
        configured, picked = self.ui.ws.settings.theme, self.ui.preferences.get("theme")
        if configured and configured not in themes.THEMES:
            self._complaints.append(f"config.toml: there is no theme '{configured}'")
        # A theme that was picked holds until the setting changes.
        remembered = picked.get("name") if picked.get("over") == (configured or "") else None
        choices = (asked, remembered, configured)
        return next((name for name in choices if name and name in themes.THEMES), themes.DEFAULT)


def _styles_folder() -> Path:
    """Inside the package in a wheel, and beside it in a checkout."""
    package = Path(__file__).resolve().parents[1]
    return next(f for f in (package / "styles", package.parent / "styles") if f.is_dir())
