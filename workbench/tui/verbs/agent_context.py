"""The exact text that the hooks would hand over, and connecting an agent so that they do."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from rich.text import Text
from textual.app import ComposeResult
from textual.widgets import Input

from workbench.actions import connect as connecting
from workbench.actions.agent_status import hooked_agents, unconnected
from workbench.actions.context import HOOK_BYTES, context
from workbench.actions.rules_export import exports
from workbench.clients import connectable, with_hooks, with_mcp, with_model
from workbench.disk.folders import user_folders
from workbench.model.errors import Refusal
from workbench.model.plan import Plan
from workbench.text.strings import counted, listed
from workbench.tui.blocks import (
    BLANK,
    Block,
    Heading,
    Labelled,
    budget,
    notice,
    plain,
)
from workbench.tui.changes import Changes
from workbench.tui.detail import ClippedTitle
from workbench.tui.dialogs.base import Dialog, Shortcut
from workbench.tui.dialogs.fields import Choice, Line, Values
from workbench.tui.dialogs.preview import Preview
from workbench.tui.shell import Shell
from workbench.tui.ui import Ui
from workbench.tui.widgets.viewport import Page
from workbench.workspace import Workspace

_TYPING_PAUSE = 0.08
_OFFERED = "offered to connect"


def agent_view(ui: Ui) -> None:
    ui.open(AgentView(ui, partial(ui.run, "connect")))


class AgentView(Dialog):
    def __init__(self, shell: Shell, connect: Callable[[], None]) -> None:
        super().__init__(shell, "What the agent will see")
        self._prompt = Line("prompt", "Prompt", hint="empty is the start of a session")
        self._page, self._on_connect = Page(), connect

    def body(self) -> ComposeResult:
        yield self._prompt
        yield self._page.add_class("below")

    def shortcuts(self) -> Sequence[Shortcut]:
        steps = {"down": 1, "up": -1, "pagedown": 10, "pageup": -10}
        moves = [Shortcut(key, "", partial(self._page.step, by)) for key, by in steps.items()]
        connect = Shortcut("save", "connect an agent", self._connect)
        return [Shortcut("↑↓", "scroll"), connect, *moves]

    def on_mount(self) -> None:
        self.files_changed()

    def on_input_changed(self, event: Input.Changed) -> None:
        self.files_changed(_TYPING_PAUSE)

    def files_changed(self, delay: float = 0) -> None:
        ws, prompt = self.shell.ws, self._prompt.value.strip()
        export_key = self.shell.keymap.key("export")

        def blocks() -> list[Block]:
            return [*_reach(ws, export_key), BLANK, *_given(ws, prompt)]

        self.shell.work.latest("context", blocks, self._page.show, delay)

    def _connect(self) -> None:
        self.close()
        self._on_connect()


def _reach(ws: Workspace, export_key: str) -> Iterator[Block]:
    """Whether any of it really gets to an agent."""
    hooked, exported = hooked_agents(ws), exports(ws)
    if hooked:
        yield notice(f"Hooks hand this to {' and '.join(hooked)}.", "good")
    elif exported:
        yield notice("No agent has the hooks, so agents get only the exported rules.")
    else:
        ways = f"Connect one, or leave this screen and export the rules with {export_key}"
        yield notice(f"No agent gets this yet. {ways}.")
    if current := [path for path, is_current in exported.items() if is_current]:
        yield notice(f"The rules are exported to {', '.join(current)}.", "good")
    if stale := [path for path, is_current in exported.items() if not is_current]:
        yield notice(f"Out of date, until you export again: {', '.join(stale)}.")


def _given(ws: Workspace, prompt: str) -> Iterator[Block]:
    given = context(ws, prompt, most_bytes=HOOK_BYTES)
    left_out = Text(f", {given.left_out_count:,} left out" if given.left_out_count else "", "warn")
    yield budget(len(given.text), given.budget) + left_out
    yield from map(notice, given.warnings)
    yield BLANK
    if given.text:
        yield from map(_styled, given.text.split("\n"))
    elif not given.left_out_count:
        cause = "Nothing bears on this" if prompt else "There is no rule or profile yet"
        yield plain(f"{cause}, so the agent is told nothing.", "muted")
    if given.left_out_count:
        yield Heading("No room for", counted(given.left_out_count, "item"))
        yield Labelled((entry.kind, ClippedTitle(entry)) for entry in given.left_out)


def _styled(text: str) -> Block:
    if text.startswith(("- ", "  ")):  # An item, or one of its later lines.
        return Labelled([(Text(text[0], "muted"), text[2:])])
    return plain(text, "heading" if text.startswith("#") else "muted")


_MODEL = {"no": "leave it as it is", "yes": "let it answer my questions"}
_MCP = {"no": "leave its servers as they are", "yes": "let it search and propose"}
_HOOKS = {"yes": "hand it the context", "no": "only read its folder"}


def connect(ui: Ui) -> None:
    if ui.ws.paths.folders != user_folders():
        raise Refusal("The demo leaves your agents alone", "Connect one from your own project")

    def connected(_: Plan) -> None:
        for feature in ui.features:
            if feature.on_connect:
                feature.on_connect(ui)
        if others := [client.name for client in unconnected(ui.ws) if client.name not in offered]:
            offer(others[0])

    def offer(agent: str | None) -> None:
        offered.add(agent)
        ui.open(_Connect(ui.changes, agent, connected))

    offered: set[str | None] = set()
    offer(next((client.name for client in unconnected(ui.ws)), None))


def offer_once(ui: Ui) -> None:
    """On the status line, so that it hides nothing. It runs in the watcher's thread."""
    ws = ui.ws
    is_first = not (ui.preferences.get(_OFFERED) or ws.paths.connections.agents)
    if not is_first or ws.read_only or ws.paths.folders != user_folders():
        return
    if titles := [client.title for client in unconnected(ws)]:
        keys = f"{ui.keymap.key('agent_view')} then {ui.keymap.key('save')}"
        found = listed(titles) if len(titles) <= 2 else counted(len(titles), "coding agent")

        def show() -> None:
            if ui.status.messages:  # It can wait for the next run.
                return
            ui.preferences.put(_OFFERED, {"agents": found})
            ui.say(f"Found {found}. To hand over your rules, press {keys}")

        ui.post(show)


class _Connect(Preview):
    def __init__(self, changes: Changes, agent: str | None, then: Callable[[Plan], None]) -> None:
        fields = [
            Choice("agent", "Agent", connectable(), agent),
            Choice("hooks", "Hooks", _HOOKS, when=_takes_hooks),
            Choice("mcp", "MCP", _MCP, when=_takes_server),
            Choice("model", "Model", _MODEL, when=_can_answer),
            Line("home", "Folder", hint="the agent's usual one"),
        ]
        heading = "Connect an agent"
        super().__init__(changes, heading, self._connection, fields, verb="connect", then=then)

    def must_be_seen(self, plan: Plan) -> bool:
        """It changes another program's settings."""
        return True

    def _connection(self, values: Values) -> Plan:
        ws, hooks = self.shell.ws, _takes_hooks(values) and values["hooks"] == "yes"
        home = values["home"] and ws.paths.absolute(os.path.expanduser(values["home"]))
        model = _can_answer(values) and values["model"] == "yes"
        mcp = _takes_server(values) and values["mcp"] == "yes"
        return connecting.connect(ws, values["agent"], home, hooks, model=model, mcp=mcp)


def _takes_hooks(values: Values) -> bool:
    return values["agent"] in with_hooks()


def _takes_server(values: Values) -> bool:
    return values["agent"] in with_mcp()


def _can_answer(values: Values) -> bool:
    return values["agent"] in with_model()
