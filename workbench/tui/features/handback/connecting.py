"""Connect an agent, over the diff of its settings."""

import os

from workbench.actions.connect import HOOK_FILES, connect
from workbench.model.plan import Plan
from workbench.model.session import AGENTS
from workbench.tui.dialogs.fields import Choice, Line, Values
from workbench.tui.dialogs.preview import Preview
from workbench.tui.features.sessions.following import tick
from workbench.tui.ui import Ui

_HOOKS = {"yes": "hand it the context", "no": "only read its folder"}


def connect_agent(ui: Ui) -> None:
    def plan(values: Values) -> Plan:
        home = values["home"] and ui.ws.site.absolute(os.path.expanduser(values["home"]))
        return connect(
            ui.ws, values["agent"], home, _takes_hooks(values) and values["hooks"] == "yes"
        )

    fields = [
        Choice("agent", "Agent", AGENTS),
        Choice("hooks", "Hooks", _HOOKS, when=_takes_hooks),
        Line("home", "Its folder", hint="the usual one"),
    ]
    ui.open(Preview(ui, "Connect an agent", plan, fields, verb="connect", then=lambda _: tick(ui)))


def _takes_hooks(values: Values) -> bool:
    return values["agent"] in HOOK_FILES
