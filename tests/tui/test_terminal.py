"""Signals and job control, under a real shell on a pseudo-terminal."""

import os
import re
import shlex
import signal
import sys
import termios
import time

import pytest

from benchmarks.terminal import Terminal
from workbench.tui.ui_state import UiState

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="The terminal helper needs Linux")
APP = [sys.executable, "-m", "workbench"]
# The pseudo-terminal becomes the shell's controlling one, which job control needs.
SHELL = ["setsid", "--ctty", "env", "PS1=ready> ", "bash", "--norc", "--noediting"]


def drafts(ws):
    kept = UiState(ws.paths.own.state, lambda save: save()).items()
    return [text for key, notes in kept if key.startswith("draft") for text in notes.values()]


def start_a_draft(app):
    app.until("index current", app.started)
    app.timed("3n", "New entry")
    app.timed("Half a thought", "Half a thought")


def is_restored(terminal):
    switches = dict(re.findall(r"\x1b\[\?(1049|25|1000|2004)([hl])", terminal.written))
    modes = termios.tcgetattr(terminal.fileno())[3]
    is_cooked = modes & termios.ECHO and modes & termios.ICANON
    return is_cooked and switches == {"1049": "l", "25": "h", "1000": "l", "2004": "l"}


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP], ids=lambda n: n.name)
def test_a_signal_restores_the_terminal_and_keeps_the_draft(bakery, repo, number):
    with Terminal(APP, repo) as app:
        start_a_draft(app)
        assert not is_restored(app)
        app.process.send_signal(number)
        assert app.wait() == 128 + number
        assert is_restored(app)
    assert "Half a thought" in drafts(bakery)


def test_a_terminal_that_closes_ends_the_app_and_keeps_the_draft(bakery, repo):
    with Terminal(["setsid", "--ctty", *APP], repo) as app:
        start_a_draft(app)
        with open(os.devnull) as nothing:
            os.dup2(nothing.fileno(), app.fileno())
        assert app.process.wait(20) == 128 + signal.SIGHUP
    assert "Half a thought" in drafts(bakery)


def test_ctrl_z_suspends_the_whole_job_outside_a_field_and_undoes_in_one(bakery, repo):
    with Terminal(SHELL, repo) as shell:
        shell.until("ready> ", time.perf_counter())
        # A launcher that waits for the app, as `uv run` does.
        shell.press(f"sh -c {shlex.quote(shlex.join(APP) + '; echo ended $?')}\n")
        start_a_draft(shell)
        shell.timed("\x1aWhole again", "Whole again")
        shell.timed("\x1b", "draft is kept")
        for opening, shown in (("", "3 Learnings"), ("?", "Keys in Learnings")):
            if opening:
                shell.timed(opening, shown)
            shell.timed("\x1a", r"Stopped[\s\S]*ready> ")
            assert is_restored(shell)
            shell.timed("fg\n", shown)
        [draft] = drafts(bakery)
        assert draft.endswith("Whole again")
        assert "Half a thought" not in draft
        shell.timed("qq", "ended 0")


def test_the_terminal_is_taken_back_whatever_goes_wrong_while_it_is_lent(bakery, repo, monkeypatch):
    monkeypatch.setenv("VISUAL", "rm")
    with Terminal(APP, repo) as app:
        start_a_draft(app)
        app.timed("\x1bOS", "FileNotFoundError")
        assert not is_restored(app)
        app.timed(", finished", "finished")
