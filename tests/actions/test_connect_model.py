import json
import tomllib

import pytest

from tests.support import write
from workbench.workspace import Workspace

CONFIG = "workbench/config/config.toml"
OWN = '# Mine\r\nconfirmations = 3  # few\r\n\r\n[keys]\r\nundo = "z"\r\n'


def command(repo):
    workspace = Workspace.open(repo)
    assert workspace.index.problems() == []
    return workspace.settings.model_command


@pytest.mark.parametrize("own", [None, OWN], ids=["no config", "a config"])
def test_the_agent_becomes_the_model_until_it_is_disconnected(cli, repo, home, own):
    write(home, {CONFIG: own} if own else {})
    assert "by themselves" in cli.json("connect", "claude", "--model")["warnings"][-1]
    assert command(repo)[:5] == ("claude", "-p", "--safe-mode", "--tools", "")
    assert not cli.json("connect", "claude", "--model")["applied"]
    cli.json("disconnect", "claude")
    assert (home / CONFIG).read_bytes() == own.encode() if own else not (home / CONFIG).exists()


def test_a_command_of_the_persons_own_is_replaced_only_on_request(cli, repo, home):
    write(home, {CONFIG: 'model_command = [\n  "llm",\n]\nmodel_timeout = 30\n'})
    cli.json("connect", "claude")
    cli.json("disconnect", "claude")
    assert command(repo) == ("llm",)
    cli.json("connect", "codex", "--model")
    assert command(repo)[0] == "codex" and Workspace.open(repo).settings.model_timeout == 30
    cli.json("undo")
    assert command(repo) == ("llm",)


def test_a_command_that_the_person_has_added_to_stays(cli, repo, home):
    cli.json("connect", "claude", "--model")
    own = [*command(repo), "--model", "small"]
    write(home, {CONFIG: f"model_command = {json.dumps(own)}\n"})
    cli.json("disconnect", "claude")
    assert list(command(repo)) == own


def test_doctor_names_the_codex_command_that_the_first_manual_gave(cli, home):
    words = "codex exec --ephemeral --skip-git-repo-check --sandbox read-only"
    words += " -c features.shell_tool=false -c features.hooks=false -"
    write(home, {CONFIG: f"model_command = {json.dumps(words.split())}\n"})
    [problem] = cli.json("doctor")
    assert "MCP servers" in problem["cause"] and "connect codex --model" in problem["remedy"]
    cli.json("connect", "codex", "--model")
    assert cli.json("doctor") == []


PROVIDER = """\
model = "pilot"
model_provider = "harbour"
[model_providers.harbour]
base_url = "https://models.example/v1"
query_params = { "api-version" = "2" }
"""


def test_codex_keeps_its_provider_and_loses_its_servers(cli, repo, home):
    write(home, {".codex/config.toml": PROVIDER + '[mcp_servers.tides]\ncommand = "tides"\n'})
    cli.json("connect", "codex", "--model")
    words = command(repo)
    chosen = [word.removeprefix("--config=") for word in words if word.startswith("--config=model")]
    assert tomllib.loads("\n".join(chosen)) == tomllib.loads(PROVIDER)
    assert "--ignore-user-config" in words and "tides" not in str(words)


@pytest.mark.parametrize(
    ("agent", "files", "cause"),
    [
        ("hermes", {}, "without its tools"),
        ("claude", {CONFIG: "a = 1\nb = [\n"}, "Not valid TOML"),
        ("codex", {".codex/config.toml": PROVIDER + 'http_headers = { k = "v" }'}, "would expose"),
    ],
)
def test_what_is_refused_connects_nothing(cli, repo, home, agent, files, cause):
    write(home, files)
    result = cli("connect", agent, "--model")
    assert result.code == 1 and cause in result.err
    assert Workspace.open(repo).paths.connections.agents == {}
