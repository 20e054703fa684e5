"""Connect an agent's home, with or without hooks and the MCP server, and take that back."""

import json
import os
import shlex
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from importlib.util import find_spec

from workbench.actions.agent_status import statuses
from workbench.actions.connect_model import plan_model, plan_no_model
from workbench.actions.plan_builder import PlanBuilder
from workbench.actions.reader import WorkspaceReader
from workbench.clients import (
    SELF_EVIDENT,
    client_named,
    hook_settings,
    mcp_settings,
    with_hooks,
    with_mcp,
)
from workbench.clients.hook_trust import carried_over
from workbench.clients.record import Client, Hooks, Mcp
from workbench.disk.config import save_edit
from workbench.disk.detach import is_program, own_command
from workbench.disk.reading import read_text
from workbench.model.errors import BadFile, Problem, Refusal, check_version
from workbench.model.plan import Plan, Rewrite
from workbench.text.strings import listed

_NOTE_VERSION = 1


def connect(
    reader: WorkspaceReader,
    agent: str,
    home: str | None = None,
    hooks: bool = False,
    *,
    model: bool = False,
    mcp: bool = False,
) -> Plan:
    """From then on its memory, skills and sessions are read, in every workspace.

    Hooks and a server that it has from us already are brought up to date.
    """
    client = client_named(agent)
    if not client.home:
        raise Refusal(f"{agent} can't be connected", "Give it the rules with 'workbench export'")
    if hooks and not client.hooks:
        remedy = "Leave out --hooks, and add 'workbench mcp' to its MCP servers"
        raise Refusal(f"Hooks can be installed for {listed(with_hooks())} only", remedy)
    if mcp and not client.mcp:
        remedy = "Leave out --mcp, and add 'workbench mcp' to its MCP servers"
        raise Refusal(f"The server can be registered for {listed(with_mcp())} only", remedy)
    if mcp and not find_spec("mcp"):
        remedy = "Install the extra: pip install 'knowledge-workbench[mcp]'"
        raise Refusal("The server needs the MCP SDK", remedy)
    former = reader.paths.connections.agents.get(agent)
    home = os.path.realpath(home or former or client.home())
    if os.path.lexists(home) and not os.path.isdir(home):
        raise Refusal(f"{home} is not a folder", f"Give {agent}'s own folder with --home")
    builder = _ConnectionPlan(reader, client)
    if not (hooks or mcp or os.path.isdir(home)):
        builder.warnings.append(f"{home} does not exist yet; if {agent} is elsewhere, use --home")
    if former not in (None, home):
        builder.warnings.append(f"{agent} was connected at {former}, which is no longer followed")
        builder.unhook(former)
    builder.save(reader.paths.connections.agents | {agent: home})
    if client.hooks and (hooks := hooks or builder.has_hooks(home, client.hooks)):
        builder.hook(home, client.hooks)
    if client.mcp and (mcp := mcp or builder.has_server(home)):
        builder.serve(home, client.mcp)
    if model:
        plan_model(builder, client, home)
    where = f"{agent} at {home}" + ", with hooks" * hooks + ", with the MCP server" * mcp
    where += ", as your model" * model
    return builder.plan(f"Connected {where}" if builder.edits else f"Already connected: {where}")


def disconnect(reader: WorkspaceReader, agent: str, home: str | None = None) -> Plan:
    """`home` is for hooks in a folder that is not the connected one."""
    agents = dict(reader.paths.connections.agents)
    builder = _ConnectionPlan(reader, client_named(agent))
    home = os.path.realpath(home) if home else agents.get(agent)
    builder.unhook(home, is_noted=agents.get(agent, home) == home)
    if agents.get(agent) == home:
        agents.pop(agent, None)
        plan_no_model(builder, client_named(agent))
    builder.save(agents)
    return builder.plan(f"Disconnected {agent}" if builder.edits else f"{agent} is not connected")


def offers(reader: WorkspaceReader, mcp: bool = False) -> dict[str, Callable[[], Plan]]:
    """How to connect each agent that is installed, with hooks and `mcp` where it takes them."""
    found = (s.client for s in statuses(reader) if s.installed or is_program(s.client.name))
    return {
        each.name: partial(
            connect, reader, each.name, None, bool(each.hooks), mcp=mcp and bool(each.mcp)
        )
        for each in found
    }


def troubles(reader: WorkspaceReader) -> Iterator[tuple[Problem, Plan]]:
    """What keeps a connected agent from getting its due, and any repair."""
    for status in statuses(reader):
        if tuple(reader.settings.model_command) == (client := status.client).unsafe_model_command:
            cause = f"Your model_command lets {client.title}'s model use all of your MCP servers"
            config = os.path.join(reader.paths.folders.config, "config.toml")
            remedy = f"Run 'workbench connect {client.name} --model'"
            yield Problem(config, 1, cause, remedy), Plan("")
        if not status.connected:
            continue
        repair = Plan("")
        if any(trouble.is_outdated for trouble in status.troubles):
            with suppress(Refusal):
                repair = connect(reader, status.client.name)
        changed = {reader.paths.absolute(edit.path) for edit in repair.edits}
        for problem, is_outdated in status.troubles:
            yield problem, repair if is_outdated and problem.path in changed else Plan("")


class _ConnectionPlan(PlanBuilder):
    """Connecting names the agent's files for this one change. It leaves no lasting approval: a
    repository could link to an approved settings file, and those run commands."""

    def __init__(self, reader: WorkspaceReader, client: Client) -> None:
        super().__init__(reader)
        self._client = client
        # What `disconnect` can't tell from the settings alone, to put them back byte for byte:
        # the `empties` that now hold our hooks and, if we listed it, those that hold our `server`.
        self._note = os.path.join(reader.paths.folders.state, f"hooks-{client.name}.json")

    def save(self, agents: dict[str, str]) -> None:
        paths = self.reader.paths
        if agents != paths.connections.agents:
            self.write(save_edit(paths.folders, paths.connections._replace(agents=agents)))

    def hook(self, home: str, hooks: Hooks) -> None:
        path, name = self._shown(home, hooks.file), self._client.name
        before = self._read(path)
        options = "" if hooks.is_standard or name in SELF_EVIDENT else f" --agent {name}"
        program = shlex.join(_program())
        text, empties = hook_settings.with_hooks(before, path, hooks, program, options)
        self._rewrite(path, text)
        if empties:
            self._remember("empties", empties)
        if hook_settings.are_disabled(text, path, hooks):
            self.warnings.append(f"{path} sets disableAllHooks, so no hook will run")
        if hooks.follow_up and text != before:
            self.follow_up.append(hooks.follow_up)

    def has_hooks(self, home: str, hooks: Hooks) -> bool:
        with suppress(Refusal):
            text = read_text(file := os.path.join(home, hooks.file)) or ""
            return "workbench" in text and hook_settings.are_installed(text, file, hooks)
        return False

    def serve(self, home: str, mcp: Mcp) -> None:
        before = self._read(path := self._shown(mcp.file(home)))
        if not self.has_server() and mcp_settings.server_in(before, path, mcp) is not None:
            cause = f"{path} has a server named workbench of your own, which stays as it is"
            self.warnings.append(f"{cause}. Remove it if you want ours")
            return
        text, empties = mcp_settings.with_server(before, path, mcp, _program())
        self._rewrite(path, text)
        if empties or not self.has_server():
            self._remember("server", empties)

    def has_server(self, home: str | None = None) -> bool:
        """Whether we listed it and, given a `home`, it is still there."""
        if "server" not in self._noted() or not (mcp := self._client.mcp):
            return False
        with suppress(Refusal):
            file = mcp.file(home or "")
            return not home or mcp_settings.server_in(read_text(file), file, mcp) is not None
        return False

    def unhook(self, home: str | None, is_noted: bool = True) -> None:
        """The note is about the connected home, and stays if `home` is another."""
        if home is None:
            return
        noted = self._noted() if is_noted else {}
        hooks, mcp = self._client.hooks, self._client.mcp
        of_hooks, of_server = noted.get("empties", {}), noted.get("server", {})
        if hooks and mcp and mcp.file(home) == os.path.join(home, hooks.file):
            of_hooks = of_server = of_hooks | of_server
        if mcp and "server" in noted and (text := self._read(path := self._shown(mcp.file(home)))):
            self._rewrite(path, mcp_settings.without_server(text, path, mcp, of_server))
        if hooks and (text := self._read(path := self._shown(home, hooks.file))):
            left = hook_settings.without_hooks(text, path, hooks, of_hooks)
            self._rewrite(path, left)
            if left != text:
                self._keep_trust(home, hooks, text, left)
        if is_noted:
            self._rewrite(self._note, None)

    def _keep_trust(self, home: str, hooks: Hooks, before: str, after: str | None) -> None:
        if not (trust := hooks.trust):
            return
        try:
            if notes := self._read(path := self._shown(home, trust.file)):
                left = after if after and after.strip() else "{}"
                self._rewrite(path, carried_over(notes, home, hooks, trust, before, left))
        except BadFile as bad:
            self.warnings.append(f"{bad.problem.path}: {bad.problem.cause}")
            self.follow_up.append(f"/hooks, in {self._client.title}: trust your own hooks again")

    def _noted(self) -> dict[str, dict[str, str]]:
        with suppress(ValueError, AttributeError):
            note = json.loads(self._read(self._note) or "")
            check_version(note.get("version"), _NOTE_VERSION, self._note)
            return {key: part for key, part in note.items() if isinstance(part, dict)}
        return {}

    def _remember(self, part: str, empties: dict[str, str]) -> None:
        noted = self._noted()
        noted[part] = noted.get(part, {}) | empties
        self._rewrite(self._note, json.dumps({"version": _NOTE_VERSION, **noted}) + "\n")

    def _shown(self, *parts: str) -> str:
        return self.reader.paths.shown(os.path.join(*parts))

    def _read(self, path: str) -> str | None:
        self.reach(os.path.realpath(self.reader.paths.absolute(path)), named=os.path.isabs(path))
        return self.overlay.read(path)

    def _rewrite(self, path: str, text: str | None) -> None:
        if text != (before := self._read(path)):
            self.write(Rewrite(path, before, text))


def _program() -> list[str]:
    """In full, since an agent's PATH is often not the shell's."""
    script = os.path.join(os.path.dirname(sys.executable), "workbench")
    words = [script] if os.access(script, os.X_OK) else own_command()
    return [word.replace(os.sep, "/") for word in words]
