"""Copy by every way there is: the terminal's (OSC 52), tmux's, and the desktop's own tool."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

from workbench.tui.blocks import BLANK, plain
from workbench.tui.dialogs.base import Reader

if TYPE_CHECKING:
    from workbench.tui.ui import Ui

_SECONDS = 2


def copy(ui: "Ui", text: str, what: str) -> None:
    """A terminal never says whether it obeyed, so copying the same text again shows it."""
    data = text.encode(errors="replace")
    again = ui.app.clipboard == data.decode()
    ui.app.copy_to_clipboard(data.decode())

    def copied(confirmed: bool) -> None:
        if confirmed:
            ui.say(f"Copied {what}", "good")
        elif again:
            how = plain("Hold shift (option on a Mac) and drag to select it.", "muted")
            ui.open(Reader(ui, "Copy it by hand", [how, BLANK, plain(text[:100_000])]))
        else:
            ui.say(f"Sent {what} to the terminal. If nothing pastes, copy again to see the text")

    ui.fetch(lambda: any([_feed(command, data) for command in _tools()]), copied)  # noqa: C419


def _tools() -> Iterator[list[str]]:
    env = os.environ
    if env.get("TMUX"):
        # With -w, tmux passes it to the outer terminal whatever set-clipboard allows programs.
        yield ["tmux", "load-buffer", "-w", "-"]
    if env.get("WAYLAND_DISPLAY"):
        yield ["wl-copy"]
    elif env.get("DISPLAY"):
        yield ["xclip", "-selection", "clipboard"] if shutil.which("xclip") else ["xsel", "-ib"]
    elif sys.platform == "darwin" and not env.get("SSH_CONNECTION"):
        yield ["pbcopy"]


def _feed(command: list[str], data: bytes) -> bool:
    quiet = subprocess.DEVNULL
    try:
        done = subprocess.run(command, input=data, stdout=quiet, stderr=quiet, timeout=_SECONDS)
    except (OSError, subprocess.TimeoutExpired):
        return False
    return done.returncode == 0
