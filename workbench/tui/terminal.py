"""The terminal is the person's: the app lends it out, and gives it back as it found it."""

import asyncio
import io
import os
import signal
import sys
from collections.abc import Callable
from contextlib import ExitStack, closing
from typing import TYPE_CHECKING, TypeVar

from textual.app import App, SuspendNotSupported
from textual.driver import Driver

from workbench.model.errors import Refusal
from workbench.tui.shell import Shell

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

T = TypeVar("T")
_CANT_SUSPEND = "This system can't suspend a program", "Quit instead: your drafts are kept"


class _Output(io.FileIO):
    """Textual's writer dies when the terminal has gone, and the app would wait for it for ever."""

    def write(self, data: "ReadableBuffer", /) -> int:
        try:
            return super().write(data)
        except OSError:
            return memoryview(data).nbytes


def quit_on_signals(app: App[None], driver: Driver) -> None:
    """SIGTERM and SIGHUP take the usual way out, which keeps the drafts and finishes the writes."""
    if sys.platform != "win32" and not driver.is_headless:
        output = io.BufferedWriter(_Output(2, "w", closefd=False))
        driver._file = io.TextIOWrapper(output, "utf-8", "backslashreplace")  # type: ignore[attr-defined]
        for number in (signal.SIGTERM, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(number, app.exit, None, 128 + number)


def suspend(shell: Shell) -> None:
    """After the queued writes, so that no draft waits and no lock is held while the app sleeps."""
    if sys.platform == "win32" or shell.app.is_headless:
        raise Refusal(*_CANT_SUSPEND)
    shell.fetch(lambda: None, lambda _: lent(shell, _stop_until_continued))


def _stop_until_continued() -> None:
    if sys.platform != "win32":
        # Nothing is left to put away, and a handler would have `kill %1` wait for `fg`.
        numbers = signal.SIGTSTP, signal.SIGTERM, signal.SIGHUP
        handlers = {number: signal.signal(number, signal.SIG_DFL) for number in numbers}
        # The whole job, as a terminal does it: the shell may be waiting for `uv run`, not for us.
        os.killpg(0, signal.SIGTSTP)
        for number, handler in handlers.items():
            signal.signal(number, handler)


def lent(shell: Shell, run: Callable[[], T]) -> T:
    """`run`, with the terminal as it was before the app."""
    if shell.app.is_headless:
        return run()
    loan = ExitStack()
    try:
        loan.enter_context(shell.app.suspend())
    except SuspendNotSupported:
        raise Refusal("This terminal can't be lent to another program", "Work here") from None
    # Textual doesn't take the terminal back if an exception leaves its block, so it is shown none.
    with closing(loan):
        return run()
