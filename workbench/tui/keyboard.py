"""Keys, one at a time and in order.

Textual sends each key to whatever has the focus as it arrives, so in a burst the key after `p`
would miss the dialog that `p` opens. Here each key waits until the one before has had its effect.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from textual import events
from textual.message_pump import MessagePump
from textual.screen import Screen

from workbench.tui.table import Action

if TYPE_CHECKING:
    from workbench.tui.ui import Ui

# However slow the disk is, the keyboard comes back.
_LONGEST_HOLD = 5.0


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
        self._waiting: asyncio.Queue[events.Key | events.Paste] = asyncio.Queue()
        self._holds: list[Awaitable[Any]] = []
        self.pending = 0

    def put(self, event: events.Key | events.Paste) -> None:
        self.pending += 1
        self._waiting.put_nowait(event)

    def hold(self, until: Awaitable[Any]) -> None:
        """Keep later keys waiting until this is done."""
        self._holds = [h for h in self._holds if not (asyncio.isfuture(h) and h.done())]
        self._holds.append(asyncio.ensure_future(until))

    async def run(self) -> None:
        while True:
            event = await self._waiting.get()
            while self._holds:
                held = asyncio.ensure_future(self._holds.pop(0))
                await asyncio.wait([held], timeout=_LONGEST_HOLD)
            if not (isinstance(event, events.Key) and self._act(event)):
                await self._pass_on(event)
            self.pending -= 1

    def _act(self, event: events.Key) -> bool:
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
