"""What every screen needs: the workspace, the keys, workers, and ways to speak and to ask."""

import asyncio
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from textual.message import Message

from workbench.model import Progress
from workbench.model.entry import Entry
from workbench.model.errors import Refusal
from workbench.tui.keys import Binding, Keyboard, KeyedScreen, Keymap
from workbench.tui.ui_state import UiState
from workbench.tui.widgets.bars import StatusLine
from workbench.tui.widgets.viewport import PaintedApp, is_folded
from workbench.tui.work import Stopped, Work
from workbench.workspace import Workspace

T = TypeVar("T")
_STALLED = ("Still working. Your keys will follow; esc drops them", "warn")


class Progressed(Message):
    """For the main screen: `Shell.running` has changed."""


class Shell:
    """It knows no pane. Only `ws`, `post` and `progress` may be used from another thread."""

    def __init__(self, app: PaintedApp, ws: Workspace, bindings: Iterable[Binding]) -> None:
        self.app, self.ws, self.status = app, ws, StatusLine()
        self.keymap = Keymap(bindings, ws.settings.keys)
        self.work = Work(lambda text: self.post(self.say, text, "bad"))
        self.keyboard = Keyboard(app, self.keymap, self.work, self._stalled)
        # This workspace's view and drafts, and what holds for every workspace.
        earlier = [own.state for own in ws.paths.earlier]
        self.memory = UiState(ws.paths.own.state, self._keep, earlier)
        self.preferences = UiState(ws.paths.folders.state, self._keep)
        # By any name: words for the top bar, which shows them when it is next drawn.
        self.banners: dict[str, str] = {}
        # Long work, with its percentage once it has one.
        self.running: dict[str, int | None] = {}
        # The workspace to open once this app has closed, and the entry to show there.
        self.successor: tuple[Workspace, Entry | None] | None = None
        # The drawing thread's, once the app runs.
        self._loop: asyncio.AbstractEventLoop | None = None

    @property
    def folded(self) -> bool:
        return is_folded(self.app.size)

    @property
    def keyed_screen(self) -> KeyedScreen | None:
        """The screen on top. None while the app closes, which work under way may outlast."""
        return next((s for s in self.app.screen_stack[-1:] if isinstance(s, KeyedScreen)), None)

    def say(self, text: str, style: str = "", *more: tuple[str, str]) -> None:
        """On the status line. `style` is "good", "warn", "bad" or none."""
        self.status.say([(text, style), *more] if text else [])
        if screen := self.keyed_screen:
            screen.heard(text, style)

    def open(self, dialog: KeyedScreen) -> None:
        self.keyboard.hold(asyncio.shield(self.app.push_screen(dialog)))

    def leave_for(self, workspace: Workspace, entry: Entry | None = None) -> None:
        """Close as on quitting, with drafts kept and writes finished, and open another project."""
        self.successor = workspace, entry
        self.app.exit()

    def fetch(self, job: Callable[[], T], then: Callable[[T], object]) -> None:
        """Read something short in a worker. Keys wait for `then`, which may open a dialog."""

        async def steps() -> None:
            then(await self.work.write(job))

        self.keyboard.hold(self.work.start(steps()))

    def background(
        self, label: str, job: Callable[[Progress], T], then: Callable[[T], object]
    ) -> None:
        """Long work, shown in the top bar while the app stays usable."""

        def reported() -> T:
            with self.progress(label, at_once=True) as progress:
                return job(progress)

        async def steps() -> None:
            then(await self.work.run(label, reported))

        if label in self.running:
            raise Refusal(f"{label} is already under way", "Wait for it to end")
        self.running[label] = None
        self.work.start(steps())

    @contextmanager
    def progress(self, label: str, at_once: bool = False) -> Iterator[Progress]:
        """A callback for (done, total) in a worker. It raises `Stopped` if the app is closing."""
        shown: list[int | None] = []

        def publish(percent: int | None) -> None:
            shown[:] = [percent]
            self.post(self._progressed, label, percent, True)

        def report(done: int, total: int) -> None:
            if self.work.stopping.is_set():
                raise Stopped
            percent = 100 * done // total if total else None
            if [percent] != shown and (shown or done < total or at_once):
                publish(percent)

        if at_once:
            publish(None)
        try:
            yield report
        finally:
            if shown:
                self.post(self._progressed, label, None, False)

    def post(self, call: Callable[..., object], *args: Any) -> None:
        """From any thread: have the drawing thread call this."""

        def deliver() -> None:
            # Textual would await what `call` returns, and take no key meanwhile.
            with self.work.reporting():
                # A closing app loses its screens before it stops the work.
                if self.app.screen_stack:
                    call(*args)

        if self._loop and not self.work.stopping.is_set():
            # The loop may close between the check and the call.
            with suppress(RuntimeError):
                self._loop.call_soon_threadsafe(self.app.call_next, deliver)

    def _progressed(self, label: str, percent: int | None, running: bool) -> None:
        self.running[label] = percent
        if not running:
            del self.running[label]
        self.app.screen_stack[0].post_message(Progressed())

    def _keep(self, write: Callable[[], None]) -> None:
        self.work.start(self.work.write(write))

    def _stalled(self, stalled: bool) -> None:
        if stalled:
            self.say(*_STALLED)
        elif _STALLED in self.status.messages:
            self.say("")
