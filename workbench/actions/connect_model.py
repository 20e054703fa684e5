"""Make a coding agent the user's model command, in their own config.toml, and take that back."""

import os

import tomlkit
from tomlkit.exceptions import TOMLKitError

from workbench.actions.plan_builder import PlanBuilder
from workbench.clients.record import Client
from workbench.disk.reading import read_text
from workbench.model.errors import BadFile, Problem, Refusal, check_version
from workbench.model.plan import Rewrite
from workbench.model.settings import VERSION

_COMMAND, _TIMEOUT = "model_command", "model_timeout"
# An agent's model may think for minutes over a full question.
_AGENT_SECONDS = 600


def plan_model(builder: PlanBuilder, client: Client, home: str) -> None:
    if not client.model_command:
        remedy = f"Leave out --model, and set {_COMMAND} in your own config.toml"
        raise Refusal(f"No command is known that runs {client.title} without its tools", remedy)
    command = list(client.model_command)
    if client.model_options:
        name, options_in = client.model_options
        file = os.path.join(home, name)
        command += options_in(_parsed(read_text(file), file).unwrap())
    file, before = _user_config(builder)
    config = _parsed(before, file)
    if config.get(_COMMAND) == command:
        return
    config[_COMMAND] = tomlkit.item(command).multiline(True)
    config.setdefault(_TIMEOUT, _AGENT_SECONDS)
    builder.write(Rewrite(file, before, config.as_string()))
    builder.warnings.append(
        f"With hooks, reflections and the curator will send parts of your sessions and skills to"
        f" {client.title} by themselves. Set reflections_per_day = 0 and run 'workbench curator"
        " pause' to send only when you ask"
    )


def plan_no_model(builder: PlanBuilder, client: Client) -> None:
    """A command that the person wrote or changed themselves stays."""
    ours, command = client.model_command, builder.reader.settings.model_command
    # The options that were taken from the agent's settings may have changed there since.
    if not ours or (command[: len(ours)] if client.model_options else command) != ours:
        return
    file, before = _user_config(builder)
    config = _parsed(before, file)
    config.pop(_COMMAND, None)
    if config.get(_TIMEOUT) == _AGENT_SECONDS:
        del config[_TIMEOUT]
    builder.write(Rewrite(file, before, config.as_string() or None))


def _user_config(builder: PlanBuilder) -> tuple[str, str | None]:
    file = os.path.join(builder.reader.paths.folders.config, "config.toml")
    # It may be a link into the person's dotfiles.
    builder.reach(os.path.realpath(file), named=True)
    text = builder.overlay.read(file)
    check_version(_parsed(text, file).get("version"), VERSION, file)
    return file, text


def _parsed(text: str | None, file: str) -> tomlkit.TOMLDocument:
    try:
        return tomlkit.parse(text or "")
    except TOMLKitError as error:
        cause, line = f"Not valid TOML ({error})", getattr(error, "line", 1)
        raise BadFile(Problem(file, line, cause, "Correct it, and connect again")) from None
