"""Keys, one at a time and in order.

Textual sends each key to whatever has the focus as it arrives, so in a burst the key after `p`
would miss the dialog that `p` opens. Here each key waits until the one before has had its effect.
"""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from textual import events
from textual.message_pump import MessagePump
from textual.screen import Screen

from workbench.tui.keymap import RESERVED
from workbench.tui.table import Action

if TYPE_CHECKING:
    from workbench.tui.ui import Ui

# After this many seconds of holding the keys back, the person is told, and can stop waiting.
_PATIENCE = 1.5
_STALLED = "Still working. Your keys will follow; esc drops them"


class Press(NamedTuple):
    key: str
    # What the key means here: nothing, if it belongs to a text field.
    action: Action | None
    typing: bool

    @property
    def id(self) -> str:
        return self.action.id if self.action else ""


class KeyedScreen(Screen[None], inherit_bindings=False):
    def press(self, press: Press) -> bool:
        """Act on a key, or give False to leave it to the focused widget."""
        return False

    def heard(self, text: str, style: str) -> None:
        """Something was said on the status line, which this screen may cover."""

    def files_changed(self) -> None:
        """The lists have just been read again."""


class Keyboard:
    def __init__(self, ui: "Ui", forward: Callable[[events.Event], Awaitable[None]]) -> None:
        self._ui, self._forward = ui, forward
        self._waiting: deque[events.Key | events.Paste] = deque()
        self._arrived = asyncio.Event()
        self._holds: list[asyncio.Future[Any]] = []
        self._stalled = False
        self.received = self.pending = 0

    def put(self, event: events.Key | events.Paste) -> None:
        if self._stalled and isinstance(event, events.Key) and event.key in RESERVED:
            self._give_up()
        self.received += 1
        self.pending += 1
        self._waiting.append(event)
        self._arrived.set()

    def hold(self, until: Awaitable[Any]) -> None:
        """Keep later keys waiting until this is done. It is cancelled if the person gives up."""
        self._holds = [
            *(held for held in self._holds if not held.done()),
            asyncio.ensure_future(until),
        ]

    async def run(self) -> None:
        while True:
            await self._arrived.wait()
            await self._released()
            event = self._waiting.popleft()
            if not self._waiting:
                self._arrived.clear()
            if not (isinstance(event, events.Key) and self._act(event)):
                await self._pass_on(event)
            self.pending -= 1

    async def _released(self) -> None:
        while holds := [held for held in self._holds if not held.done()]:
            _, unfinished = await asyncio.wait(holds, timeout=_PATIENCE)
            if unfinished and not self._stalled:
                self._stalled = True
                self._ui.say(_STALLED, "warn")
        if self._stalled and (_STALLED, "warn") in self._ui.home.status.messages:
            self._ui.say("")
        self._stalled = False

    def _give_up(self) -> None:
        """What was typed for a dialog that never came must not reach the lists."""
        self.pending -= len(self._waiting)
        self._waiting.clear()
        for held in self._holds:
            held.cancel()

    def _act(self, event: events.Key) -> bool:
        # Textual takes the focus from a field while the terminal has none, and a key says it has.
        self._ui.app.app_focus = True
        screen = self._ui.app.screen
        prints = event.is_printable
        key = event.character if prints and event.character and event.key != "space" else event.key
        action = self._ui.keymap.action(key)
        typing = bool(screen.focused and screen.focused.check_consume_key("a", "a"))
        if key == "ctrl+q":
            self._ui.run("quit")
            return True
        if typing and (prints or not (action and action.while_typing)):
            action = None
        with self._ui.work.reporting():
            return isinstance(screen, KeyedScreen) and screen.press(Press(key, action, typing))
        return True

    async def _pass_on(self, event: events.Event) -> None:
        app = self._ui.app
        chain = (app.focused or app.screen).ancestors_with_self
        await self._forward(event)
        # The key bubbles up to the app, which runs the field's binding, whose news bubbles up too.
        for node in (*chain, *chain):
            await _caught_up(node)


async def _caught_up(node: MessagePump) -> None:
    reached = asyncio.Event()
    if node.call_later(reached.set):
        # A widget that is being removed never answers.
        with suppress(TimeoutError):
            await asyncio.wait_for(reached.wait(), 1)
